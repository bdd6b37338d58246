/* mxfp4_quantize. A lane takes one word, so four lanes share a block, and a workgroup THREADS words of ROWS
 * rows. */
#include "activations.h"

/* The codes of two consecutive k, in the low byte. The signs come from the inputs, so zeros keep theirs. */
DEVICE unsigned encode_pair(unsigned pair, unsigned byte) {
    unsigned magnitudes =
        mul_bf16x2(unscaled_values<TYPE_FP4>(pair, byte), power_of_two(-126)) >> 6 & twice(7);
    unsigned codes = magnitudes | (pair >> 12 & twice(8));
    return (codes | codes >> 12) & 0xFF;
}

KERNEL(, THREADS, 1, 1, mxfp4_kernel_args) {
    unsigned word = workgroup_x() * THREADS + thread_index(), first_row = workgroup_y() * ROWS;
    a_pieces<1, ROWS> pieces;
    UNROLL for (int i = 0; i < ROWS; i++)
        load_piece(pieces, i, args, smaller(first_row + i, args.m - 1), word, word < args.k / 8);
    UNROLL for (int i = 0; i < ROWS; i++) {
        const unsigned *pairs = pieces.data[i];
        unsigned row = first_row + i, codes = 0;
        unsigned byte =
            scale_byte<TYPE_FP4>(block_peaks<4>(pairs, pairs) & 0xFFFF, OPTION_ROUNDING(args.options));
        UNROLL for (int j = 0; j < 4; j++) codes |= encode_pair(pairs[j], byte) << 8 * j;
        if (row >= args.m || word >= args.k / 8)
            continue;
        ((unsigned *)(args.c + (unsigned long long)row * args.c_stride))[word] = byte == 0xFF ? 0 : codes;
        if (word % 4 == 0)
            args.workspace[a_scale_offset(args, row, word / 4)] = (unsigned char)byte;
    }
}
