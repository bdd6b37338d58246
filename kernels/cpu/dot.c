/* The dense product with MXFP4 weights.
 *
 *   _prepare  puts A in the workspace as the main loop takes it, rounded where the operation says so;
 *   the GEMM  gives a workgroup TILE_M x TILE_N outputs over a SPLIT_K-th of K;
 *   _reduce   adds the splits' partial sums in order, where there are several. */
#include "output.h"
#include "panel.h"

ALWAYS_INLINE a_block *blocks_of_row(const mxfp4_kernel_args *args, size_t row) {
    return (a_block *)args->workspace + row * (args->k / BLOCK);
}

/* The partial sums follow A. */
ALWAYS_INLINE output partial_sums(const mxfp4_kernel_args *args, size_t split) {
    size_t stride = args->n * sizeof(float);
    return (output){(unsigned char *)blocks_of_row(args, args->m) + split * args->m * stride, stride, NULL,
                    args->n, OPTIONS(0, TYPE_FP32, TYPE_NONE)};
}

ALWAYS_INLINE void prepare(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    unsigned first_row = workgroup[0] * PREPARE_ROWS;
    for (size_t row = first_row; row < at_most(first_row + PREPARE_ROWS, args->m); row++) {
        const unsigned char *a = args->a + row * args->a_stride;
        a_block *blocks = blocks_of_row(args, row);
        for (unsigned block = 0; block < args->k / BLOCK; block++) {
#if OP_A_TYPE(OPERATION) == TYPE_BF16
            a_block_from_bf16(a + 2 * BLOCK * block, OPTION_ROUNDING(args->options), blocks + block);
#else
            integer_block decoded;
            decode_block(A_VALUES, a + (A_VALUES == TYPE_FP4 ? BLOCK_BYTES : BLOCK) * block,
                         args->a_scale[a_scale_offset(args, row, block)], &decoded);
            a_block_from_integers(&decoded, blocks + block);
#endif
        }
    }
}

ALWAYS_INLINE void multiply(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    tile work = locate_dense(args, workgroup);
    unsigned blocks = args->k / BLOCK, split = workgroup[2];
    panel_task task = {.rows = work.rows.count,
                       .codes = args->b,
                       .scales = args->b_scale,
                       .blocks = blocks,
                       .first_block = blocks * split / SPLIT_K,
                       .end_block = blocks * (split + 1) / SPLIT_K};
    for (unsigned i = 0; i < task.rows; i++)
        task.a[i] = blocks_of_row(args, work.rows.rows[i]);
    output out = SPLIT_K == 1 ? dense_output(args) : partial_sums(args, split);
    for (unsigned column = work.first_column; column < work.end_column; column += PANEL) {
        _Alignas(64) float sums[TILE_M][PANEL];
        multiply_panel(&task, column, sums);
        finish_panel(&out, &work.rows, column, sums);
    }
}

VECTORIZED_ENTRY(prepare)
VECTORIZED_ENTRY(multiply)

#if SPLIT_K == 1
ENTRY_POINTS(ENTRY_POINT(_prepare, prepare_entry), ENTRY_POINT(, multiply_entry));
#else
ALWAYS_INLINE void reduce(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    tile work = locate_dense(args, workgroup);
    output out = dense_output(args);
    for (unsigned column = work.first_column; column < work.end_column; column += PANEL) {
        float sums[TILE_M][PANEL] = {{0}};
        for (unsigned split = 0; split < SPLIT_K; split++) {
            output parts = partial_sums(args, split);
            for (unsigned row = 0; row < work.rows.count; row++)
                for (unsigned i = 0; i < at_most(args->n - column, PANEL); i++)
                    sums[row][i] += load_fp32(parts.c + work.rows.rows[row] * parts.stride, column + i);
        }
        finish_panel(&out, &work.rows, column, sums);
    }
}

VECTORIZED_ENTRY(reduce)

ENTRY_POINTS(ENTRY_POINT(_prepare, prepare_entry), ENTRY_POINT(, multiply_entry),
             ENTRY_POINT(_reduce, reduce_entry));
#endif
