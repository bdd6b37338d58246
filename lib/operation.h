/* Operations: which combinations of operand formats exist, and what they are called. */
#ifndef MXFP4_OPERATION_H
#define MXFP4_OPERATION_H

#include "abi.h"
#include "mxfp4.h"

#include <stdbool.h>

enum { MXFP4_OPERATION_NAME_BYTES = 64, MXFP4_MAX_OPERATIONS = 128 };

/* 0 for TYPE_NONE. */
static inline unsigned mxfp4_type_bits(unsigned type) {
    static const unsigned char bits[] = {[TYPE_BF16] = 16, [TYPE_FP16] = 16, [TYPE_FP32] = 32,
                                         [TYPE_FP4] = 4,   [TYPE_FP8] = 8,   [TYPE_BF8] = 8,
                                         [TYPE_INT4] = 4,  [TYPE_E8M0] = 8};
    return type <= TYPE_E8M0 ? bits[type] : 0;
}

/* "bf16", "fp8", "e8m0" and so on; "" for TYPE_NONE. */
const char *mxfp4_type_name(unsigned type);

mxfp4_status mxfp4_operation_of(const mxfp4_gemm_args *args, uint32_t *operation);

/* "w4a4", "w4a4_prequant", "w4a16", or A_by_B, where an operand is TYPE or TYPE_SCALE_ROWSxK:
 * "fp8_fp32_1x128_by_fp8_fp32_128x128". */
void mxfp4_operation_name(uint32_t operation, char name[MXFP4_OPERATION_NAME_BYTES]);

/* Every operation that exists, the three MXFP4 ones first. Returns how many. */
size_t mxfp4_list_operations(uint32_t operations[MXFP4_MAX_OPERATIONS]);

#endif
