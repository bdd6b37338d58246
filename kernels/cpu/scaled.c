/* The block-scaled formats on the CPU. A workgroup decodes PANEL rows of B to floats, one group of k at a
 * time, and multiplies TILE_M rows of A by them in loops that the compiler vectorises. */
#include "output.h"

enum {
    A_TYPE = OP_A_TYPE(OPERATION),
    A_SCALE = OP_A_SCALE(OPERATION),
    B_TYPE = OP_B_TYPE(OPERATION),
    B_SCALE = OP_B_SCALE(OPERATION),
    GROUP_ROWS = OP_B_GROUP_ROWS(OPERATION),
    GROUP_K = OP_GROUP_K(OPERATION),
    FOLDS_SCALES = B_SCALE == TYPE_E8M0 /* into B's values; other scales multiply a group's sum */
};

typedef float panel_row __attribute__((vector_size(PANEL * sizeof(float))));

/* A finite 8-bit float. Subnormals go through an integer, since they are slow as floats. */
ALWAYS_INLINE float small_float_value(unsigned byte, unsigned mantissa_bits, unsigned bias) {
    unsigned magnitude = byte & 0x7F;
    float value = magnitude >> mantissa_bits
                      ? float_from_bits((magnitude << (23 - mantissa_bits)) + ((127 - bias) << 23))
                      : (float)magnitude * float_from_bits((128 - bias - mantissa_bits) << 23);
    return float_from_bits(bits_of_float(value) | (byte & 0x80) << 24);
}

ALWAYS_INLINE float value_at(unsigned type, const unsigned char *values, size_t i) {
    static const float FP4[16] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6, -0.0F, -0.5F, -1, -1.5F, -2, -3, -4, -6};
    switch (type) {
    case TYPE_BF16: return load_bf16(values, i);
    case TYPE_FP32: return load_fp32(values, i);
    case TYPE_E8M0: return e8m0_value(values[i]);
    case TYPE_FP4: return FP4[values[i / 2] >> i % 2 * 4 & 15];
    case TYPE_INT4: return (float)(values[i / 2] >> (i + 1) % 2 * 4 & 15) - 8;
    case TYPE_FP8:
        return (values[i] & 0x7F) == 0x7F ? __builtin_nanf("") : small_float_value(values[i], 3, 7);
    default: /* bf8, whose highest exponent is infinity or NaN */
        return (values[i] & 0x7C) == 0x7C
                   ? float_from_bits((uint32_t)values[i] << 24 | 0x7F800000 | (values[i] & 3) << 21)
                   : small_float_value(values[i], 2, 15);
    }
}

ALWAYS_INLINE float scale_at(unsigned type, const unsigned char *scales, size_t offset) {
    return type == TYPE_NONE ? 1 : value_at(type, scales + offset, 0);
}

typedef struct decoded_group {
    panel_row values[GROUP_K], scales;
    unsigned index, length;
} decoded_group;

/* Columns past N repeat the last, and are never stored. */
ALWAYS_INLINE void decode_group(const mxfp4_kernel_args *args, unsigned first_column, decoded_group *group) {
    for (unsigned j = 0; j < PANEL; j++) {
        size_t column = at_most(first_column + j, args->n - 1);
        const unsigned char *b = args->b + column * args->b_stride;
        float scale = scale_at(B_SCALE, args->b_scale,
                               column / GROUP_ROWS * args->b_scale_row_stride +
                                   (size_t)group->index * args->b_scale_group_stride);
        for (unsigned i = 0; i < group->length; i++)
            group->values[i][j] =
                value_at(B_TYPE, b, group->index * GROUP_K + i) * (FOLDS_SCALES ? scale : 1);
        group->scales[j] = FOLDS_SCALES ? 1 : scale;
    }
}

ALWAYS_INLINE void add_group(const mxfp4_kernel_args *args, size_t row, const decoded_group *group,
                             panel_row *total) {
    const unsigned char *a = args->a + row * args->a_stride;
    panel_row sum = {0};
    for (unsigned i = 0; i < group->length; i++)
        sum += value_at(A_TYPE, a, group->index * GROUP_K + i) * group->values[i];
    size_t offset = row * args->a_scale_row_stride + (size_t)group->index * args->a_scale_group_stride;
    *total += sum * (scale_at(A_SCALE, args->a_scale, offset) * group->scales);
}

static void multiply_panel(const mxfp4_kernel_args *args, const row_tile *rows, unsigned first_column) {
    panel_row totals[TILE_M] = {{0}};
    decoded_group group;
    for (group.index = 0; group.index * GROUP_K < args->k; group.index++) {
        group.length = at_most(args->k - group.index * GROUP_K, GROUP_K);
        decode_group(args, first_column, &group);
        for (unsigned row = 0; row < rows->count; row++)
            add_group(args, rows->rows[row], &group, &totals[row]);
    }
    float sums[TILE_M][PANEL];
    memcpy(sums, totals, sizeof sums);
    output out = dense_output(args);
    finish_panel(&out, rows, first_column, sums);
}

static void multiply(const void *args, const unsigned workgroup[3]) {
    tile work = locate_dense(args, workgroup);
    for (unsigned column = work.first_column; column < work.end_column; column += PANEL)
        multiply_panel(args, &work.rows, column);
}

ENTRY_POINTS(ENTRY_POINT(, multiply));
