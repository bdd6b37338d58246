/* bf16 to MXFP4: in registers, and from memory to memory. */
#ifndef GFX950_QUANTIZE_H
#define GFX950_QUANTIZE_H

#include "operands.h"

constexpr u32 MAGNITUDES = 0x7FFF7FFF, BF16_INFINITY = 0x7F80, BF16_BINADE = 0x80, NAN_SCALE = 0xFF;

/* A lane's share of one block: all 4 pieces, or 1 where four neighbouring lanes share the block. */
template <int PIECES> struct Bf16Block {
    u32x4 pieces[PIECES];
};

/* Each piece becomes one word of codes. */
template <int PIECES> struct Fp4Block {
    u32 codes[PIECES];
    u32 scale;
};

/* The bits of the block's largest magnitude. Compared as integers, NaNs come out largest. */
template <int PIECES> DEVICE u32 peak_of(const Bf16Block<PIECES> &block) {
    u16x2 peaks = {};
    UNROLL for (int word = 0; word < 4 * PIECES; word++) {
        peaks =
            __builtin_elementwise_max(peaks, bits_as<u16x2>(block.pieces[word / 4][word % 4] & MAGNITUDES));
    }
    u32 peak = max(peaks[0], peaks[1]);
    return PIECES == 1 ? max_of_four_lanes(peak) : peak;
}

/* Under a scale below this, a subnormal can round to more than zero. Such a block is packed BOOST binades up.
 */
constexpr u32 LOWEST_PLAIN_SCALE = 3, BOOST = 8;

/* Keeps an extreme block within what the conversion is known to do: no subnormal that matters, no exponent of
 * 0 or 255, and zeros for a block with a NaN or an infinity. Returns the exponent to pack it under. */
template <int PIECES> DEVICE u32 tame(Bf16Block<PIECES> &block, u32 peak, u32 rounding, u32 &scale) {
    bool finite = peak < BF16_INFINITY;
    u32 boost = scale < LOWEST_PLAIN_SCALE ? BOOST : 0;
    float factor = bits_as<float>((127 + boost) << 23);
    UNROLL for (int word = 0; word < 4 * PIECES; word++) {
        u32 pair = finite ? block.pieces[word / 4][word % 4] : 0;
        block.pieces[word / 4][word % 4] =
            pack_bf16(bits_as<float>(pair << 16) * factor, bits_as<float>(pair & 0xFFFF0000) * factor);
    }
    u32 exponent = peak + rounding >= BF16_INFINITY ? 254 : scale;
    scale = finite ? exponent : NAN_SCALE;
    return exponent + boost;
}

DEVICE u32 pack_piece(u32x4 piece, u32 exponent) {
    u32 codes = piece[0]; /* every byte is replaced; a dead register saves clearing one */
    repeat<4>([&](auto byte)
                  INLINE { codes = pack_fp4<byte>(codes, piece[+byte], bits_as<float>(exponent << 23)); });
    return codes;
}

/* Takes several blocks at once so that they share the branch around the extreme cases. Clobbers `values`. */
template <int PIECES, int COUNT>
DEVICE void quantize(Bf16Block<PIECES> (&values)[COUNT], u32 rounding, Fp4Block<PIECES> (&blocks)[COUNT]) {
    u32 peaks[COUNT], exponents[COUNT];
    u32 highest = 0, below_lowest = -1; /* a block of zeros needs no care, and wraps out of the minimum */
    UNROLL for (int i = 0; i < COUNT; i++) {
        peaks[i] = peak_of(values[i]);
        blocks[i].scale = __builtin_elementwise_sub_sat((peaks[i] + rounding) / BF16_BINADE, 2u);
        exponents[i] = max(blocks[i].scale, 1);
        highest = max(highest, peaks[i]);
        below_lowest = min(below_lowest, peaks[i] - 1);
    }
    /* Whether some scale rule could put a block at either end of the scales' range. */
    bool extreme =
        below_lowest < (LOWEST_PLAIN_SCALE + 2) * BF16_BINADE || highest > BF16_INFINITY - BF16_BINADE;
    if (__builtin_expect(any_lane(extreme), false)) {
        memory_order_fence(); /* or clang puts off later stages' loads until after this branch, and its wait
                               */
        UNROLL for (int i = 0; i < COUNT; i++) {
            exponents[i] = tame(values[i], peaks[i], rounding, blocks[i].scale);
        }
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        UNROLL for (int piece = 0; piece < PIECES; piece++) {
            blocks[i].codes[piece] = pack_piece(values[i].pieces[piece], exponents[i]);
        }
    }
}

/* Four neighbouring lanes share four blocks, and each leaves with a whole one, in their order. */
DEVICE Fp4Block<4> quantize_and_deal(Bf16Block<1> (&values)[4], u32 rounding) {
    Fp4Block<1> shares[4];
    quantize(values, rounding, shares);
    Fp4Block<4> own;
    u32 scales = 0;
    UNROLL for (int i = 0; i < 4; i++) {
        own.codes[i] = shares[i].codes[0];
        scales |= shares[i].scale << 8 * i;
    }
    transpose_four_lanes(own.codes);
    own.scale = scales >> lane_index() % 4 * 8 & 0xFF;
    return own;
}

constexpr u32 QUANTIZER_THREADS = 256;

/* One workgroup's part of the quantising launch: GROUP_ROWS rows by 8 blocks, read in whole cache lines. It
 * writes codes to `c` and scales to `workspace`. */
template <int GROUP_ROWS> DEVICE void quantize_rows(const mxfp4_kernel_args &args) {
    constexpr u32 ROW_THREADS = 4 * CHUNK_BLOCKS, ROUND_ROWS = QUANTIZER_THREADS / ROW_THREADS;
    constexpr int ROUNDS = GROUP_ROWS / ROUND_ROWS;
    u32 first_row = group_y() * GROUP_ROWS, rows = min(GROUP_ROWS, args.m - first_row);
    u32 row = thread_index() / ROW_THREADS, piece = group_x() * ROW_THREADS + thread_index() % ROW_THREADS;
    u32 tail = piece / 4 < args.k / BLOCK_K ? 0 : NOWHERE;

    buffer source = row_buffer(args.a, args.a_stride, first_row, rows, args.k * 2);
    Bf16Block<1> values[ROUNDS];
    UNROLL for (int i = 0; i < ROUNDS; i++) {
        values[i].pieces[0] =
            load<u32x4>(source, ((row + i * ROUND_ROWS) * args.a_stride + piece * PIECE_BYTES) | tail);
    }
    Fp4Block<1> blocks[ROUNDS];
    quantize(values, OPTION_ROUNDING(args.options), blocks);

    buffer codes = row_buffer(args.c, args.k / 2, first_row, rows, args.k / 2);
    ActivationScales scales(args.workspace, args, first_row, rows);
    u32 scale_skipped = piece % 4 == 0 ? tail : NOWHERE;
    UNROLL for (int i = 0; i < ROUNDS; i++) {
        u32 own_row = row + i * ROUND_ROWS;
        store(codes, (own_row * (args.k / 2) + piece * 4) | tail, blocks[i].codes[0]);
        store(scales.memory, (scales.row_offset(own_row) + scales.block_offset(piece / 4)) | scale_skipped,
              u8(blocks[i].scale));
    }
}

#endif
