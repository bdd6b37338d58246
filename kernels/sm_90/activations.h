/* A, from memory to the bf16 pairs that the tensor cores take: the one place where the operations differ. */
#ifndef SM_90_ACTIVATIONS_H
#define SM_90_ACTIVATIONS_H

#include "rounding.h"
#include "work.h"

constexpr unsigned A_TYPE = OP_A_TYPE(OPERATION), A_ROUNDS_TO = OP_A_ROUNDS_TO(OPERATION);
constexpr bool A_IS_QUANTIZED = A_TYPE != TYPE_BF16;
constexpr int A_WORD_REGISTERS = A_TYPE == TYPE_FP4 ? 1 : A_TYPE == TYPE_FP8 ? 2 : 4;

/* COUNT pieces on their way from memory. A piece is LENGTH consecutive words of one block. */
template <int LENGTH, int COUNT> struct a_pieces {
    unsigned data[COUNT][A_WORD_REGISTERS * LENGTH];
    unsigned scale[COUNT];
};

DEVICE unsigned long long a_scale_offset(const mxfp4_kernel_args &args, unsigned row, unsigned block) {
    if (A_TYPE == TYPE_FP8)
        return row * args.a_scale_row_stride + (args.options & OPTION_A_SCALES_128 ? block / 4 : block);
    if (args.options & OPTION_PACKED_A_SCALES)
        return packed_scale_rows(row, args.k / 32) + packed_scale_in_rows(row, block);
    return row * args.a_scale_row_stride + block;
}

/* From a row that A has. A piece that is not `inside` K is zero. */
template <int LENGTH, int COUNT>
DEVICE void load_piece(a_pieces<LENGTH, COUNT> &pieces, int piece, const mxfp4_kernel_args &args,
                       unsigned row, unsigned word, bool inside) {
    constexpr int REGISTERS = A_WORD_REGISTERS * LENGTH, AT_ONCE = REGISTERS < 4 ? REGISTERS : 4;
    const unsigned char *from = a_row_address(args, row) + word * 4 * A_WORD_REGISTERS;
    UNROLL for (int i = 0; i < REGISTERS; i += AT_ONCE)
        load_global_or_zero<AT_ONCE>(pieces.data[piece] + i, from + 4 * i, inside);
    if constexpr (A_IS_QUANTIZED)
        pieces.scale[piece] =
            inside ? load_global_byte(args.a_scale + a_scale_offset(args, row, word / 4)) : 0;
}

/* The whole warp calls this. FAST and the result are those of round_blocks. */
template <bool FAST = false, int LENGTH, int COUNT>
DEVICE unsigned make_operands(unsigned (*pairs)[4 * LENGTH], a_pieces<LENGTH, COUNT> &pieces,
                              unsigned options) {
    unsigned unusual = 0;
    if constexpr (A_ROUNDS_TO != TYPE_NONE)
        unusual = round_blocks<A_ROUNDS_TO, 4 * LENGTH, COUNT, FAST>(pieces.data, OPTION_ROUNDING(options));
    UNROLL for (int piece = 0; piece < COUNT; piece++) {
        UNROLL for (int word = 0; word < LENGTH; word++) {
            const unsigned *from = pieces.data[piece] + A_WORD_REGISTERS * word;
            unsigned *to = pairs[piece] + 4 * word;
            if constexpr (A_TYPE == TYPE_FP4) {
                unpack_codes(to, *from);
                multiply_pairs<4>(to, UNPACKED_TO_VALUE);
            } else if constexpr (A_TYPE == TYPE_FP8) {
                UNROLL for (int j = 0; j < 4; j++) to[j] =
                    pack_bf16x2(fp8_to_fp32(from[0] >> 8 * j), fp8_to_fp32(from[1] >> 8 * j));
            } else {
                interleave_word(to, from);
            }
            if constexpr (A_IS_QUANTIZED)
                multiply_pairs<4>(to, true_scales(twice(pieces.scale[piece])));
        }
    }
    return unusual;
}

#endif
