/* A as digit_loop.h takes it. A byte multiply-add does four times the work of a float's, and
 * FP4 weights are small integers. So a block of A is written exactly in fixed point, and its 32 numbers are
 * cut into planes of signed 8-bit digits:
 *
 *     a = unit * (256 digits[0] - digits[1] + digits[2] / 2^7 + digits[3] / 2^14)
 *
 * Planes 2 and 3 count only where the block's values spread far enough to need them, and a block that needs
 * still more stays in floats. MXFP4 has one plane: a = unit * digits[0].
 *
 * Each term takes its bits from the magnitude, so no term exceeds the value, and the error bound holds. */
#ifndef MXFP4_CPU_DIGITS_H
#define MXFP4_CPU_DIGITS_H

#include "rounding.h"
#include "weights.h"

/* What is multiplied: TYPE_BF16, TYPE_FP8 or TYPE_FP4. */
#if OP_A_ROUNDS_TO(OPERATION) == TYPE_FP4
enum { A_VALUES = TYPE_FP4 };
#elif OP_A_ROUNDS_TO(OPERATION) == TYPE_FP8
enum { A_VALUES = TYPE_FP8 };
#else
enum { A_VALUES = OP_A_TYPE(OPERATION) };
#endif

enum {
    MAIN_PLANES = A_VALUES == TYPE_FP4 ? 1 : 2,
    MAX_PLANES = A_VALUES == TYPE_FP4   ? 1
                 : A_VALUES == TYPE_FP8 ? 3
                                        : 4,
    IN_FLOATS = 0, /* as a count of planes */
    LOW_PLANE_BITS = 7,
    LOW_BITS = (MAX_PLANES - MAIN_PLANES) * LOW_PLANE_BITS,
    FIXED_BITS = 15 + LOW_BITS,
    /* AVX2 multiplies signed bytes by unsigned ones, so it adds this to each doubled weight. */
    WEIGHT_OFFSET = 12
};

struct a_block {
    float half_unit; /* since the weights are doubled */
    uint32_t planes;
    /* What takes WEIGHT_OFFSET out again: for digits 0 and 1 of every four, and for digits 2 and 3. */
    int16_t corrections[MAX_PLANES][2];
    int8_t digits[MAX_PLANES][BLOCK]; /* in integer_block's order; or as many floats, in their place */
};

ALWAYS_INLINE bool is_in_floats(const a_block *block) {
    return __builtin_expect(A_VALUES == TYPE_BF16 && block->planes == IN_FLOATS, false);
}

ALWAYS_INLINE float float_at(const a_block *block, int i) {
    return load_fp32((const unsigned char *)block->digits, i);
}

/* The exponent is from -149 to 127. A block of zeros gets no subnormal, which some processors are slow at. */
ALWAYS_INLINE float unit_value(int exponent, bool is_zero) {
    if (is_zero)
        return 0;
    return float_from_bits(exponent >= -126 ? (uint32_t)(exponent + 127) << 23 : 1U << (exponent + 149));
}

ALWAYS_INLINE int32_t with_sign(int32_t magnitude, int32_t sign) {
    return (magnitude ^ sign) - sign;
}

ALWAYS_INLINE void store_plane(const int32_t digits[BLOCK], int plane, a_block *block) {
    int32_t both_sums = 0; /* in one integer, so that one reduction makes them */
    for (int i = 0; i < BLOCK; i++) {
        block->digits[plane][i] = (int8_t)digits[i];
        both_sums += digits[i] * (i & 2 ? 0x10000 : 1);
    }
    int16_t first_sum = (int16_t)both_sums;
    block->corrections[plane][0] = (int16_t)(-WEIGHT_OFFSET * first_sum);
    block->corrections[plane][1] = (int16_t)(-WEIGHT_OFFSET * ((both_sums - first_sum) >> 16));
}

/* The magnitudes have FIXED_BITS, of which at most 8 are significant. */
ALWAYS_INLINE void cut_into_planes(const int32_t magnitudes[BLOCK], const int32_t signs[BLOCK],
                                   a_block *block) {
    int32_t high[BLOCK], low[BLOCK], used_bits = 0;
    for (int i = 0; i < BLOCK; i++) {
        /* The low digit is subtracted, since 255 * 128 would otherwise carry the high one to 128. */
        int32_t value = with_sign(magnitudes[i] >> LOW_BITS, signs[i]);
        high[i] = (value + 127) >> 8;
        low[i] = 256 * high[i] - value;
        used_bits |= magnitudes[i];
    }
    store_plane(high, 0, block);
    store_plane(low, MAIN_PLANES - 1, block);
    int plane = MAIN_PLANES;
    for (int bits = LOW_BITS; plane < MAX_PLANES && used_bits & ((1 << bits) - 1); plane++) {
        bits -= LOW_PLANE_BITS;
        for (int i = 0; i < BLOCK; i++)
            low[i] = with_sign(magnitudes[i] >> bits & ((1 << LOW_PLANE_BITS) - 1), signs[i]);
        store_plane(low, plane, block);
    }
    block->planes = plane;
}

ALWAYS_INLINE void a_block_from_integers(const integer_block *integers, a_block *block) {
    small_float format = small_float_of(A_VALUES);
    int exponent = (int)integers->scale - 127 - format.fraction_bits;
    int32_t values[BLOCK], any = 0;
    for (int i = 0; i < BLOCK; i++)
        any |= integers->magnitudes[i];
    if (A_VALUES == TYPE_FP4) {
        for (int i = 0; i < BLOCK; i++)
            values[i] = with_sign(integers->magnitudes[i], integers->signs[i]);
        store_plane(values, 0, block);
        block->planes = 1;
    } else {
        int spare_bits = FIXED_BITS - (format.fraction_bits + format.top_exponent + 1);
        for (int i = 0; i < BLOCK; i++)
            values[i] = integers->magnitudes[i] << spare_bits;
        cut_into_planes(values, integers->signs, block);
        exponent += LOW_BITS - spare_bits;
    }
    block->half_unit = integers->scale == NAN_SCALE ? __builtin_nanf("") : unit_value(exponent - 1, !any);
}

ALWAYS_INLINE void a_block_from_unrounded(const void *values, a_block *block) {
    bf16_block bf16;
    load_bf16_block(values, &bf16);
    int32_t top = bf16_exponent(bf16.largest), magnitudes[BLOCK], lost = bf16.largest >= BF16_INFINITY;
    for (int i = 0; i < BLOCK; i++) {
        int32_t whole = bf16_significand(bf16.magnitudes[i]) << (FIXED_BITS - 8);
        int32_t distance = top - bf16_exponent(bf16.magnitudes[i]), shift = distance < 31 ? distance : 31;
        magnitudes[i] = whole >> shift;
        lost |= whole ^ magnitudes[i] << shift;
    }
    if (lost) {
        uint32_t floats[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            floats[i] = (uint32_t)(bf16.magnitudes[i] | (bf16.signs[i] & 0x8000)) << 16;
        memcpy(block->digits, floats, sizeof block->digits);
        block->planes = IN_FLOATS;
        return;
    }
    cut_into_planes(magnitudes, bf16.signs, block);
    block->half_unit = unit_value(top - BF16_BIAS - (FIXED_BITS - 8) + LOW_BITS - 1, !bf16.largest);
}

/* Rounds as the operation says; `rounding` is the scale rule's r. */
ALWAYS_INLINE void a_block_from_bf16(const void *values, unsigned rounding, a_block *block) {
    if (A_VALUES == TYPE_BF16) {
        a_block_from_unrounded(values, block);
    } else {
        integer_block rounded;
        round_block(A_VALUES, values, rounding, &rounded);
        a_block_from_integers(&rounded, block);
    }
}

#endif
