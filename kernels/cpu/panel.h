/* The main loop of the dense product and of the expert layer: up to TILE_M rows of A by one panel of 16
 * weight rows. It unpacks a block of weights once for all the rows, and adds the blocks in ascending order. A
 * row's sums depend on that row alone.
 *
 * It has two forms. Digits are quick to unpack for, which suits few rows and narrow types. Floats take the
 * same time whatever A holds, and are the faster for many rows of bf16. Each form defines a_block,
 * a_block_from_bf16, and the loop for both instruction sets. */
#ifndef MXFP4_CPU_PANEL_H
#define MXFP4_CPU_PANEL_H

#if FLOATS
#include "float_loop.h"
#else
#include "digit_loop.h"
#endif

_Static_assert(sizeof(a_block) == A_BLOCK_BYTES, "panel.lua sizes the workspace");

/* Columns past N get sums of the layout's padding. */
ALWAYS_INLINE void multiply_panel(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    memset(sums, 0, task->rows * sizeof *sums);
#if HAS_AVX2_PATH
    if (has_avx2()) {
        add_panel_avx2(task, first_column, sums);
        restore_column_order(task->rows, sums);
        return;
    }
#endif
    add_panel_portable(task, first_column, sums);
}

#endif
