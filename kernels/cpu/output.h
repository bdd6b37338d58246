/* The epilogue of every family: a panel's sums get their bias, and are rounded once and stored. */
#ifndef MXFP4_CPU_OUTPUT_H
#define MXFP4_CPU_OUTPUT_H

#include "tile.h"

typedef struct output {
    unsigned char *c;
    size_t stride;
    const unsigned char *bias; /* a row of `columns` for each expert, or NULL */
    unsigned columns;
    unsigned options;
} output;

ALWAYS_INLINE output dense_output(const mxfp4_kernel_args *args) {
    return (output){args->c, args->c_stride, args->bias, args->n, args->options};
}

ALWAYS_INLINE void add_bias(const output *out, const row_tile *rows, unsigned first_column,
                            float sums[][PANEL]) {
    if (!out->bias)
        return;
    size_t first = (size_t)rows->expert * out->columns + first_column;
    float bias[PANEL] = {0};
    for (unsigned i = 0; i < at_most(out->columns - first_column, PANEL); i++)
        bias[i] = OPTION_BIAS_TYPE(out->options) == TYPE_FP32 ? load_fp32(out->bias, first + i)
                                                              : load_bf16(out->bias, first + i);
    for (unsigned row = 0; row < rows->count; row++)
        for (int i = 0; i < PANEL; i++)
            sums[row][i] += bias[i];
}

ALWAYS_INLINE void store_row(unsigned type, const float sums[PANEL], unsigned count, unsigned char *c) {
    if (type == TYPE_FP32) {
        memcpy(c, sums, count * sizeof *sums);
        return;
    }
    uint16_t rounded[PANEL];
    for (int i = 0; i < PANEL && type == TYPE_FP16; i++)
        rounded[i] = round_to_fp16(sums[i]);
    for (int i = 0; i < PANEL && type != TYPE_FP16; i++)
        rounded[i] = round_to_bf16(sums[i]);
    if (count == PANEL) /* a constant size needs no call */
        memcpy(c, rounded, sizeof rounded);
    else
        memcpy(c, rounded, count * sizeof *rounded);
}

ALWAYS_INLINE void finish_panel(const output *out, const row_tile *rows, unsigned first_column,
                                float sums[][PANEL]) {
    unsigned type = OPTION_C_TYPE(out->options), count = at_most(out->columns - first_column, PANEL);
    unsigned char *c = out->c + (size_t)first_column * (type == TYPE_FP32 ? 4 : 2);
    add_bias(out, rows, first_column, sums);
    for (unsigned row = 0; row < rows->count; row++)
        store_row(type, sums[row], count, c + rows->rows[row] * out->stride);
}

#endif
