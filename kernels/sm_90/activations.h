/* A, from memory to the bf16 pairs that the tensor cores take: the one place where the operations differ. */
#ifndef SM_90_ACTIVATIONS_H
#define SM_90_ACTIVATIONS_H

#include "abi.h"
#include "numbers.h"

constexpr bool A_IS_FP4 = OP_A_TYPE(OPERATION) == TYPE_FP4;

/* COUNT pieces on their way from memory. A piece is LENGTH consecutive words of one block. */
template <int LENGTH, int COUNT> struct a_pieces {
    unsigned data[COUNT][A_IS_FP4 ? LENGTH : 4 * LENGTH];
    unsigned scale[COUNT];
};

DEVICE unsigned long long a_scale_offset(const mxfp4_kernel_args &args, unsigned row, unsigned block) {
    if (args.options & OPTION_PACKED_A_SCALES)
        return packed_scale_rows(row, args.k / 32) + packed_scale_in_rows(row, block);
    return row * args.a_scale_row_stride + block;
}

/* Rows past M repeat the last, and a piece that is not `inside` K is zero. */
template <int LENGTH, int COUNT>
DEVICE void load_piece(a_pieces<LENGTH, COUNT> &pieces, int piece, const mxfp4_kernel_args &args,
                       unsigned row, unsigned word, bool inside) {
    row = smaller(row, args.m - 1);
    const unsigned char *from = args.a + (unsigned long long)row * args.a_stride;
    if constexpr (A_IS_FP4) {
        load_global_or_zero<LENGTH>(pieces.data[piece], from + word * 4, inside);
        pieces.scale[piece] =
            inside ? load_global_byte(args.a_scale + a_scale_offset(args, row, word / 4)) : 0;
    } else {
        UNROLL for (int i = 0; i < LENGTH; i++)
            load_global_or_zero<4>(pieces.data[piece] + 4 * i, from + word * 16 + i * 16, inside);
    }
}

/* The whole warp calls this. HOPEFUL and the result are those of round_blocks. */
template <bool HOPEFUL = false, int LENGTH, int COUNT>
DEVICE unsigned make_operands(unsigned (*pairs)[4 * LENGTH], a_pieces<LENGTH, COUNT> &pieces,
                              unsigned options) {
    unsigned spoilt = 0;
    if constexpr (OPERATION & OP_QUANTIZES)
        spoilt = round_blocks<LENGTH, COUNT, HOPEFUL>(pieces.data, OPTION_ROUNDING(options));
    UNROLL for (int piece = 0; piece < COUNT; piece++) {
        UNROLL for (int word = 0; word < LENGTH; word++) {
            unsigned *to = pairs[piece] + 4 * word;
            if constexpr (A_IS_FP4) {
                unpack_codes(to, pieces.data[piece][word]);
                multiply_pairs<4>(to, UNPACKED_TO_VALUE);
                multiply_pairs<4>(to, true_scales(twice(pieces.scale[piece])));
            } else {
                interleave_word(to, pieces.data[piece] + 4 * word);
            }
        }
    }
    return spoilt;
}

#endif
