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

/* Keeps an extreme block within what the conversion is known to do. Scale 0 is packed under exponent 1, so
 * its values are doubled; a block with a NaN or an infinity becomes zeros. Returns whether it has one. */
template <int PIECES> DEVICE bool tame(Bf16Block<PIECES> &block, u32 peak, u32 rounding, u32 &scale) {
    bool finite = peak < BF16_INFINITY;
    u16 binade = scale == 0 ? BF16_BINADE : 0;
    UNROLL for (int word = 0; word < 4 * PIECES; word++) {
        u32 pair = block.pieces[word / 4][word % 4];
        pin(pair); /* or the common path keeps every magnitude alive for this one */
        /* Doubling adds a binade to a normal number's bits, and a subnormal's bits to themselves. */
        pair += bits_as<u32>(__builtin_elementwise_min(bits_as<u16x2>(pair & MAGNITUDES), u16x2(binade)));
        block.pieces[word / 4][word % 4] = finite ? pair : 0;
    }
    scale = peak + rounding >= BF16_INFINITY ? 254 : scale;
    return !finite;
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
    bool extreme = below_lowest < 3 * BF16_BINADE || highest > BF16_INFINITY - BF16_BINADE;
    if (__builtin_expect(any_lane(extreme), false)) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            bool is_nan = tame(values[i], peaks[i], rounding, blocks[i].scale);
            exponents[i] = max(blocks[i].scale, 1);
            blocks[i].scale = is_nan ? NAN_SCALE : blocks[i].scale;
        }
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        UNROLL for (int piece = 0; piece < PIECES; piece++) {
            blocks[i].codes[piece] = pack_piece(values[i].pieces[piece], exponents[i]);
        }
    }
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
