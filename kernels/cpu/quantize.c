/* mxfp4_quantize: a workgroup takes ROWS whole rows. */
#include "rounding.h"
#include "simd.h"

/* The magnitudes of codes 0 to 7 are 0, 1, 2, 3, 4, 6, 8 and 12. */
ALWAYS_INLINE int32_t fp4_code(const integer_block *block, int i) {
    int32_t magnitude = block->magnitudes[i];
    return (block->signs[i] & 8) | (magnitude < 4   ? magnitude
                                    : magnitude < 8 ? magnitude / 2 + 2
                                                    : magnitude / 4 + 4);
}

ALWAYS_INLINE void quantize(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    unsigned first_row = workgroup[0] * ROWS;
    for (size_t row = first_row; row < at_most(first_row + ROWS, args->m); row++)
        for (unsigned block = 0; block < args->k / BLOCK; block++) {
            integer_block rounded;
            round_block(TYPE_FP4, args->a + row * args->a_stride + 2 * BLOCK * block,
                        OPTION_ROUNDING(args->options), &rounded);
            unsigned char *codes = args->c + row * args->c_stride + BLOCK_BYTES * block;
            for (int i = 0; i < BLOCK_BYTES; i++)
                codes[i] = fp4_code(&rounded, i) | fp4_code(&rounded, BLOCK_BYTES + i) << 4;
            args->workspace[a_scale_offset(args, row, block)] = rounded.scale;
        }
}

VECTORIZED_ENTRY(quantize)

ENTRY_POINTS(ENTRY_POINT(, quantize_entry));
