/* bf16 to MXFP4 or MXFP8, by default as the operation says: in registers, and from memory to memory. */
#ifndef GFX950_QUANTIZE_H
#define GFX950_QUANTIZE_H

#include "operands.h"

constexpr u32 MAGNITUDES = 0x7FFF7FFF, BF16_INFINITY = 0x7F80, BF16_BINADE = 0x80, NAN_SCALE = 0xFF;

/* A piece of bf16 becomes this many words of codes, the largest of which has this exponent. */
template <u32 TYPE> constexpr u32 TOP_EXPONENT = TYPE == TYPE_FP8 ? 8 : 2;
template <u32 TYPE> using CodesOfPiece = conditional<TYPE == TYPE_FP8, u32x2, u32>;
template <u32 TYPE> constexpr u32 WORDS_OF_PIECE = TYPE == TYPE_FP8 ? 2 : 1;
typedef CodesOfPiece<PRODUCT_TYPE> PieceCodes;
constexpr u32 CODE_WORDS = WORDS_OF_PIECE<PRODUCT_TYPE>;

/* A lane's share of one block: all 4 pieces, or 1 where four lanes share the block. Those are LANE_STRIDE
 * apart: 1 or 16. */
template <int PIECES, int LANE_STRIDE = 1> struct Bf16Block {
    u32x4 pieces[PIECES];

    /* The bits of the block's largest magnitude. Compared as integers, NaNs come out largest. */
    METHOD u32 peak() const {
        u16x2 peaks = {};
        UNROLL for (int word = 0; word < 4 * PIECES; word++) {
            peaks = __builtin_elementwise_max(peaks, bits_as<u16x2>(pieces[word / 4][word % 4] & MAGNITUDES));
        }
        u32 own = max(peaks[0], peaks[1]);
        return PIECES == 4 ? own : LANE_STRIDE == 1 ? max_of_four_lanes(own) : max_across_lane_groups(own);
    }

    /* Replaces each pair of values with change(pair). */
    template <class Change> METHOD void transform(Change change) {
        UNROLL for (int word = 0; word < 4 * PIECES; word++) {
            pieces[word / 4][word % 4] = change(pieces[word / 4][word % 4]);
        }
    }
};

template <int PIECES, u32 TYPE = PRODUCT_TYPE> struct QuantizedBlock {
    u32 codes[PIECES * WORDS_OF_PIECE<TYPE>];
    u32 scale;
};

/* Under a scale below this, a subnormal can round to more than zero. Such a block is first multiplied by
 * 2^BOOST. */
template <u32 TYPE> constexpr u32 LOWEST_PLAIN_SCALE = TYPE == TYPE_FP8 ? 11 : 3;
constexpr u32 BOOST = 8;

/* Keeps an extreme block within what the conversion is known to do: no subnormal that matters, no exponent of
 * 0 or 255, and zeros for a block with a NaN or an infinity. Returns the exponent to pack it under. */
template <u32 TYPE, class Block>
DEVICE u32 prescale_extreme(Block &block, u32 peak, u32 rounding, u32 &scale) {
    bool finite = peak < BF16_INFINITY;
    u32 boost = scale < LOWEST_PLAIN_SCALE<TYPE> ? BOOST : 0;
    float factor = bits_as<float>((127 + boost) << 23);
    block.transform([&](u32 given) INLINE {
        u32 pair = finite ? given : 0;
        return pack_bf16(bits_as<float>(pair << 16) * factor, bits_as<float>(pair & 0xFFFF0000) * factor);
    });
    u32 exponent = TYPE != TYPE_FP8 && peak + rounding >= BF16_INFINITY ? 254 : scale;
    scale = finite ? exponent : NAN_SCALE;
    return exponent + boost;
}

/* Limits magnitudes to 448 times the scale, since the conversion to FP8 may not saturate. */
template <class Block> DEVICE void saturate_to_fp8(Block &block, u32 exponent) {
    constexpr u32 MANTISSA_OF_448 = 0x60;
    u16x2 limit = u16((exponent + TOP_EXPONENT<TYPE_FP8>)*BF16_BINADE + MANTISSA_OF_448);
    block.transform([&](u32 pair) INLINE {
        return bits_as<u32>(__builtin_elementwise_min(bits_as<u16x2>(pair & MAGNITUDES), limit)) |
               (pair & ~MAGNITUDES);
    });
}

/* Every bit of the codes is replaced, so they start from a dead register, which saves clearing one. */
template <u32 TYPE> DEVICE void pack_piece(u32x4 piece, u32 exponent, u32 *codes) {
    constexpr int WORD_PAIRS = 4 / WORDS_OF_PIECE<TYPE>;
    float scale = bits_as<float>(exponent << 23);
    repeat<4>([&](auto pair) INLINE {
        u32 &word = codes[pair / WORD_PAIRS];
        u32 old = pair % WORD_PAIRS ? word : piece[+pair];
        word = TYPE == TYPE_FP8 ? pack_fp8<pair % 2>(old, piece[+pair], scale)
                                : pack_fp4<pair>(old, piece[+pair], scale);
    });
}

/* Takes several blocks at once so that they share the branch around the extreme cases. Clobbers `values`. */
template <int PIECES, int LANE_STRIDE, int COUNT, u32 TYPE>
DEVICE void quantize(Bf16Block<PIECES, LANE_STRIDE> (&values)[COUNT], u32 rounding,
                     QuantizedBlock<PIECES, TYPE> (&blocks)[COUNT]) {
    u32 peaks[COUNT], exponents[COUNT];
    u32 highest = 0, below_lowest = -1; /* a block of zeros needs no care, and wraps out of the minimum */
    UNROLL for (int i = 0; i < COUNT; i++) {
        peaks[i] = values[i].peak();
        blocks[i].scale =
            __builtin_elementwise_sub_sat((peaks[i] + rounding) / BF16_BINADE, TOP_EXPONENT<TYPE>);
        exponents[i] = max(blocks[i].scale, 1);
        highest = max(highest, peaks[i]);
        below_lowest = min(below_lowest, peaks[i] - 1);
    }
    /* Whether some scale rule could put a block at either end of the scales' range. */
    bool extreme = below_lowest < (LOWEST_PLAIN_SCALE<TYPE> + TOP_EXPONENT<TYPE>)*BF16_BINADE ||
                   highest > BF16_INFINITY - BF16_BINADE;
    /* The fences keep clang from putting off later stages' loads until after a branch, and its wait. */
    if (__builtin_expect(any_lane(extreme), false)) {
        memory_order_fence();
        UNROLL for (int i = 0; i < COUNT; i++) {
            exponents[i] = prescale_extreme<TYPE>(values[i], peaks[i], rounding, blocks[i].scale);
        }
    }
    /* Only the rule that rounds scales down leaves values above 448. */
    if (TYPE == TYPE_FP8 && __builtin_expect(rounding == 0, false)) {
        memory_order_fence();
        UNROLL for (int i = 0; i < COUNT; i++) saturate_to_fp8(values[i], exponents[i]);
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        UNROLL for (int piece = 0; piece < PIECES; piece++) {
            pack_piece<TYPE>(values[i].pieces[piece], exponents[i],
                             blocks[i].codes + piece * WORDS_OF_PIECE<TYPE>);
        }
    }
}

/* Four neighbouring lanes share four blocks, and each leaves with a whole one, in their order. */
DEVICE QuantizedBlock<4> quantize_and_transpose(Bf16Block<1> (&values)[4], u32 rounding) {
    QuantizedBlock<1> shares[4];
    quantize(values, rounding, shares);
    QuantizedBlock<4> own;
    UNROLL for (u32 word = 0; word < CODE_WORDS; word++) {
        u32 words[4];
        UNROLL for (int i = 0; i < 4; i++) words[i] = shares[i].codes[word];
        transpose_four_lanes(words);
        UNROLL for (int i = 0; i < 4; i++) own.codes[i * CODE_WORDS + word] = words[i];
    }
    u32 scales = 0;
    UNROLL for (int i = 0; i < 4; i++) scales |= shares[i].scale << 8 * i;
    own.scale = scales >> lane_index() % 4 * 8 & 0xFF;
    return own;
}

/* A quantising launch. Each workgroup takes GROUP_ROWS rows by 8 blocks, and reads them in whole cache lines.
 */

constexpr u32 QUANTIZER_THREADS = 256;

template <int GROUP_ROWS> DEVICE RowRange quantizer_rows(u32 all_rows) {
    return {group_y() * GROUP_ROWS, min(GROUP_ROWS, all_rows - group_y() * GROUP_ROWS)};
}

template <int GROUP_ROWS, u32 TYPE = PRODUCT_TYPE, class Scales>
DEVICE void quantize_rows(const Activations<TYPE_BF16> &source, u32 row_blocks, u32 rounding,
                          const Activations<TYPE> &codes, const Scales &scales) {
    constexpr u32 ROW_THREADS = 4 * CHUNK_BLOCKS, ROUND_ROWS = QUANTIZER_THREADS / ROW_THREADS;
    constexpr int ROUNDS = GROUP_ROWS / ROUND_ROWS;
    u32 row = thread_index() / ROW_THREADS, piece = group_x() * ROW_THREADS + thread_index() % ROW_THREADS;
    u32 tail = piece / 4 < row_blocks ? 0 : NOWHERE;

    Bf16Block<1> values[ROUNDS];
    UNROLL for (int i = 0; i < ROUNDS; i++) {
        values[i].pieces[0] = load<u32x4>(
            source.memory, (source.row_offset(row + i * ROUND_ROWS) + piece * PIECE_BYTES) | tail);
    }
    QuantizedBlock<1, TYPE> blocks[ROUNDS];
    quantize(values, rounding, blocks);

    u32 scale_skipped = piece % 4 == 0 ? tail : NOWHERE;
    UNROLL for (int i = 0; i < ROUNDS; i++) {
        u32 own_row = row + i * ROUND_ROWS;
        store(codes.memory, (codes.row_offset(own_row) + piece * u32(sizeof(CodesOfPiece<TYPE>))) | tail,
              bits_as<CodesOfPiece<TYPE>>(blocks[i].codes));
        store(scales.memory, (scales.row_offset(own_row) + scales.block_offset(piece / 4)) | scale_skipped,
              u8(blocks[i].scale));
    }
}

#endif
