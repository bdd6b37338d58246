/* Checks that the arguments of every call share. */
#ifndef MXFP4_CHECKS_H
#define MXFP4_CHECKS_H

#include "integers.h"
#include "operation.h"

#include <string.h>

#define RETURN_ON_ERROR(expression)                                                                          \
    do {                                                                                                     \
        mxfp4_status status_ = (expression);                                                                 \
        if (status_ != MXFP4_OK)                                                                             \
            return status_;                                                                                  \
    } while (0)

enum { VECTOR_BYTES = 16, LARGEST_STRUCT_BYTES = 4096 };

/* No address space is larger. */
#define LARGEST_ARRAY_BYTES (UINT64_C(1) << 48)

static inline bool is_aligned(const void *pointer, size_t alignment) {
    return ((uintptr_t)pointer & (alignment - 1)) == 0;
}

/* An older caller's struct is zero-extended. A newer one's is accepted while the fields we lack are zero. */
static inline mxfp4_status resize_struct(const void *given, size_t given_bytes, size_t least_bytes,
                                         void *ours, size_t our_bytes) {
    if (given_bytes < least_bytes || given_bytes > LARGEST_STRUCT_BYTES || given_bytes % sizeof(size_t))
        return MXFP4_ERROR_STRUCT_SIZE;
    for (size_t i = our_bytes; i < given_bytes; i++)
        if (((const unsigned char *)given)[i])
            return MXFP4_ERROR_STRUCT_SIZE;
    memset(ours, 0, our_bytes);
    memcpy(ours, given, smaller(given_bytes, our_bytes));
    return MXFP4_OK;
}

static inline mxfp4_status check_dimensions(int64_t m, int64_t n, int64_t k) {
    if (m < 0 || n < 1 || k < 1)
        return MXFP4_ERROR_DIMENSION;
    if (k % 32)
        return MXFP4_ERROR_K_MULTIPLE;
    uint64_t elements;
    if (n > MXFP4_MAX_DIMENSION || k > MXFP4_MAX_DIMENSION ||
        __builtin_mul_overflow((uint64_t)m, larger(n, k), &elements) || elements > LARGEST_ARRAY_BYTES)
        return MXFP4_ERROR_TOO_LARGE;
    return MXFP4_OK;
}

static inline mxfp4_status read_stride(int64_t stride, int64_t rows, int64_t columns, unsigned type,
                                       unsigned *bytes) {
    if (!stride)
        stride = columns;
    if (stride < columns)
        return MXFP4_ERROR_STRIDE;
    uint64_t row_bytes = smaller(stride, UINT32_MAX) * mxfp4_type_bits(type) / 8, array_bytes;
    if (row_bytes > MXFP4_MAX_ROW_BYTES || __builtin_mul_overflow((uint64_t)rows, row_bytes, &array_bytes) ||
        array_bytes > LARGEST_ARRAY_BYTES)
        return MXFP4_ERROR_TOO_LARGE;
    *bytes = row_bytes;
    return MXFP4_OK;
}

/* The stride is tested in elements too, since an odd count of nibbles rounds down to whole bytes. */
static inline bool rows_are_aligned(const void *pointer, int64_t stride, unsigned stride_bytes) {
    return is_aligned(pointer, VECTOR_BYTES) && stride_bytes % VECTOR_BYTES == 0 && stride % 2 == 0;
}

static inline size_t packed_scale_row_bytes(int64_t k) {
    return round_up(k / 32, 8);
}

/* The addend r that turns a block's largest magnitude into its scale: see docs/numerics.md. */
static inline mxfp4_status read_rounding(mxfp4_scale_rule rule, uint32_t operation, unsigned *rounding) {
    static const struct {
        unsigned char fp4, fp8;
    } addends[] = {[MXFP4_RULE_EVEN] = {0x20, 0x1F},
                   [MXFP4_RULE_FLOOR] = {0, 0},
                   [MXFP4_RULE_ROUND_UP] = {0x3F, 0x1F},
                   [MXFP4_RULE_CEIL] = {0x7F, 0x7F}};
    if ((unsigned)rule >= sizeof addends / sizeof *addends)
        return MXFP4_ERROR_SCALE_RULE;
    *rounding = OP_A_ROUNDS_TO(operation) == TYPE_FP8 ? addends[rule].fp8 : addends[rule].fp4;
    return MXFP4_OK;
}

static inline mxfp4_status read_bias_type(mxfp4_type given, unsigned *type) {
    *type = given ? given : MXFP4_TYPE_BF16;
    return *type == TYPE_BF16 || *type == TYPE_FP32 ? MXFP4_OK : MXFP4_ERROR_BIAS_TYPE;
}

static inline mxfp4_status check_layer_sizes(int64_t experts, int64_t hidden, int64_t intermediate) {
    if (experts < 1 || hidden < 1 || intermediate < 1 || hidden % 32 || intermediate % 32)
        return MXFP4_ERROR_LAYER_SIZE;
    return experts > MXFP4_MAX_EXPERTS || larger(hidden, intermediate) > MXFP4_MAX_EXPERT_DIMENSION
               ? MXFP4_ERROR_LAYER_TOO_LARGE
               : MXFP4_OK;
}

#endif
