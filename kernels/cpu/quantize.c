/* mxfp4_quantize: a workgroup takes ROWS whole rows. */
#include "mxfp4_block.h"

static void quantize(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    unsigned blocks = args->k / BLOCK, first_row = workgroup[0] * ROWS;
    for (unsigned row = first_row; row < at_most(first_row + ROWS, args->m); row++)
        for (unsigned block = 0; block < blocks; block++) {
            size_t scale_at = args->options & OPTION_PACKED_A_SCALES
                                  ? packed_scale_offset(row, block, blocks)
                                  : (size_t)row * args->a_scale_row_stride + block;
            args->workspace[scale_at] = quantize_block(
                args->a + (size_t)row * args->a_stride + 2 * BLOCK * block, OPTION_ROUNDING(args->options),
                args->c + (size_t)row * args->c_stride + BLOCK_BYTES * block);
        }
}

ENTRY_POINTS(ENTRY_POINT(, quantize));
