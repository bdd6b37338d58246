/* A small product whose every element and scale the test chooses, checked to the bit. It shares nothing with
 * the harness's problems but the decoders. */
#ifndef TESTS_FORMATS_PRODUCT_H
#define TESTS_FORMATS_PRODUCT_H

#include "mxfp4.h"

/* The bits of the element at (row, k), or of the scale at (row group, K group). */
typedef uint32_t pattern(unsigned type, size_t row, size_t column);

pattern all_ones;

typedef struct product_operand {
    size_t rows;
    pattern *values, *scales;
} product_operand;

typedef struct product {
    uint32_t operation;
    product_operand a, b;
    size_t k;
} product;

/* The fp32 result, for test_free. */
float *run_product(mxfp4_context *context, const product *given);

/* The patterns must leave nothing to round. */
void assert_product_is_exact(mxfp4_context *context, const product *given);

#endif
