/* MXFP4 arithmetic on pairs of bf16. A "word" is 8 consecutive k: 32 bits of codes, or 4 pairs. */
#ifndef SM_90_NUMBERS_H
#define SM_90_NUMBERS_H

#include "instructions.h"

#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define RARELY(condition) __builtin_expect(condition, 0)

struct alignas(16) chunk {
    unsigned words[4];
};

/* Tells the compiler that the warp agrees on a value, so that what follows from it uses uniform registers. */
DEVICE unsigned uniform(unsigned value) {
    return shuffle_from(value, 0);
}

/* ptxas heeds no RARELY in laying code out, but puts the branch for a nonzero register first. */
DEVICE bool falls_through(unsigned condition) {
    pin(condition);
    return condition;
}

DEVICE unsigned warp_index() {
    return uniform(thread_index() / 32);
}

DEVICE unsigned smaller(unsigned a, unsigned b) {
    return a < b ? a : b;
}

DEVICE unsigned larger(unsigned a, unsigned b) {
    return a > b ? a : b;
}

DEVICE unsigned divide_up(unsigned a, unsigned b) {
    return (a + b - 1) / b;
}

DEVICE constexpr unsigned twice(unsigned half) {
    return half * 0x10001;
}

DEVICE constexpr unsigned power_of_two(int exponent) {
    return twice((127 + exponent) << 7);
}

DEVICE unsigned low_halves(unsigned a, unsigned b) {
    return permute_bytes(a, b, 0x5410);
}

DEVICE unsigned high_halves(unsigned a, unsigned b) {
    return permute_bytes(a, b, 0x7632);
}

template <int LENGTH> DEVICE void load_global_or_zero(unsigned *to, const void *from, bool wanted) {
    UNROLL for (int i = 0; i < LENGTH; i++) to[i] = 0;
    if (wanted)
        load_global<LENGTH>(to, from);
}

/* For one arrival, which brings the bytes to expect. The whole warp calls this. */
DEVICE void create_counting_barrier(unsigned barrier) {
    if (elected()) {
        barrier_init(barrier, 1);
        publish_barriers();
    }
}

/* The packed scales of 32 rows are in 256-byte pieces of 8 blocks. */
DEVICE unsigned long long packed_scale_rows(unsigned row, unsigned blocks) {
    return (unsigned long long)(row / 32) * (divide_up(blocks, 8) * 256);
}

DEVICE unsigned packed_scale_in_rows(unsigned row, unsigned block) {
    return block / 8 * 256 + block % 4 * 64 + row % 16 * 4 + block / 4 % 2 * 2 + row / 16 % 2;
}

/* Dequantising. A code whose sign is moved to bit 15 and the rest to bits 8 to 6 is its value times 2^-126,
 * subnormals included. Pair j gets codes j and j + 4, and both operands of a product keep that order. */

DEVICE void unpack_codes(unsigned *pairs, unsigned codes) {
    const unsigned signs = twice(0x8800), fields = twice(0x81C0);
    unsigned low = select_bits(signs, codes << 8, codes << 2), high = select_bits(signs, codes, codes >> 6);
    pairs[0] = low << 4 & fields;
    pairs[1] = low & fields;
    pairs[2] = high << 4 & fields;
    pairs[3] = high & fields;
}

DEVICE void interleave_word(unsigned *pairs, const unsigned *in_order) {
    pairs[0] = low_halves(in_order[0], in_order[2]);
    pairs[1] = high_halves(in_order[0], in_order[2]);
    pairs[2] = low_halves(in_order[1], in_order[3]);
    pairs[3] = high_halves(in_order[1], in_order[3]);
}

template <int PAIRS> DEVICE void multiply_pairs(unsigned *pairs, unsigned factor) {
    UNROLL for (int i = 0; i < PAIRS; i++) pairs[i] = mul_bf16x2(pairs[i], factor);
}

/* Scale bytes below 128, as checkpoints have them, take the 2^126 in, and leave one multiplication. Where
 * there is a larger one, unpacked codes are multiplied by UNPACKED_TO_VALUE and then by the true scale. */
constexpr unsigned LARGE_SCALE_BITS = 0x80808080, UNPACKED_TO_VALUE = (127 + 126) * 0x00800080U;

/* From a word of packed scales, one row's bytes for its `block` and the one four further, in a half each.
 * Those past the first `blocks` become 0, a finite scale: their codes meet zeros in A. */
DEVICE unsigned scale_byte_pair(unsigned word, bool odd_rows, int block, int blocks) {
    unsigned low = block < blocks ? odd_rows : 4, high = block + 4 < blocks ? 2 + odd_rows : 4;
    return permute_bytes(word, 0, low | high << 8 | 0x4040);
}

/* Both take a scale byte in each half. */
DEVICE unsigned folded_scales(unsigned bytes) {
    return bytes * 128 + twice(126 << 7);
}

DEVICE unsigned true_scales(unsigned bytes) {
    unsigned scales = max_u16x2(bytes * 128, twice(0x40)); /* 2^-127 is subnormal */
    return fma_bf16x2(scales, 0, scales);                  /* 0xFF: from infinity to NaN */
}

/* From the four words of codes that ldmatrix gives a lane to wgmma's fragments. Words 0 and 1 (rows g and
 * g + 8) make fragments 0 and 1, and the others 2 and 3. factor_of(word) is a true scale if `large`, and else
 * a folded one. */
template <typename Factor>
DEVICE void dequantize_words(unsigned (*fragments)[4], const unsigned *codes, bool large, Factor factor_of) {
    unsigned pairs[4][4];
    UNROLL for (int word = 0; word < 4; word++) unpack_codes(pairs[word], codes[word]);
    if (RARELY(large)) {
        UNROLL for (int word = 0; word < 4; word++) multiply_pairs<4>(pairs[word], UNPACKED_TO_VALUE);
    }
    UNROLL for (unsigned word = 0; word < 4; word++) {
        multiply_pairs<4>(pairs[word], factor_of(word));
        UNROLL for (unsigned j = 0; j < 4; j++) {
            unsigned &place = fragments[word / 2 * 2 + j / 2][j % 2 * 2 + word % 2];
            place = pairs[word][j];
            pin(place);
        }
    }
}

#endif
