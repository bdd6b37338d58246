/* The packed layout of docs/numerics.md. */
#ifndef MXFP4_CPU_LAYOUT_H
#define MXFP4_CPU_LAYOUT_H

#include "common.h"

enum { BLOCK = 32, BLOCK_BYTES = 16, NAN_SCALE = 0xFF };

ALWAYS_INLINE size_t packed_code_offset(size_t row, unsigned block, unsigned blocks) {
    return ((row / PANEL * blocks + block) * PANEL + row % PANEL) * BLOCK_BYTES;
}

ALWAYS_INLINE size_t packed_scale_offset(size_t row, unsigned block, unsigned blocks) {
    return row / 32 * 32 * ((blocks + 7) / 8 * 8) + block / 8 * 256 + block % 4 * 64 + row % 16 * 4 +
           block / 4 % 2 * 2 + row / 16 % 2;
}

/* Of a dense call's A, which may be packed or plain. */
ALWAYS_INLINE size_t a_scale_offset(const mxfp4_kernel_args *args, size_t row, unsigned block) {
    if (args->options & OPTION_PACKED_A_SCALES)
        return packed_scale_offset(row, block, args->k / BLOCK);
    return row * args->a_scale_row_stride + (args->options & OPTION_A_SCALES_128 ? block / 4 : block);
}

#endif
