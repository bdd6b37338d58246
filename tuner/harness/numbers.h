/* The number formats and the quantiser, written plainly in double precision from the numerical contract.
 * They share no code with any kernel. Types are the TYPE_ values of abi.h. */
#ifndef HARNESS_NUMBERS_H
#define HARNESS_NUMBERS_H

#include "mxfp4.h"

double decode_number(unsigned type, uint32_t bits);

/* To nearest, ties to even. FP4, FP8 and int4 saturate; E8M0 takes powers of two. */
uint32_t encode_number(unsigned type, double value);

/* The type's nearest value. */
double round_to_type(unsigned type, double value);

/* Element `index` of a dense array, in the type's own order of nibbles. */
uint32_t load_element(unsigned type, const void *array, size_t index);
void store_element(unsigned type, void *array, size_t index, uint32_t bits);

/* The scale of an MXFP4 or MXFP8 block (TYPE_FP4 or TYPE_FP8) whose largest magnitude is finite. */
uint8_t reference_scale(unsigned type, mxfp4_scale_rule rule, double largest);

/* What a value dequantises to under that scale. */
double round_under_scale(unsigned type, uint8_t scale, double value);

/* Replaces 32 values by what they dequantise to. */
void round_block(unsigned type, mxfp4_scale_rule rule, double values[32]);

/* 32 bf16 values to the codes of that type. Returns the scale. */
uint8_t reference_quantize(unsigned type, const void *values, mxfp4_scale_rule rule, uint8_t *codes);

/* Where the packed layout keeps a block's 16 bytes, and its scale. */
size_t packed_code_offset(size_t row, size_t block, size_t blocks);
size_t packed_scale_offset(size_t row, size_t block, size_t blocks);
size_t packed_scale_bytes(size_t rows, size_t blocks);

#endif
