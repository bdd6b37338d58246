/* Blocks of MXFP4 and MXFP8 as integers: rounded from bf16, or decoded. `type` is TYPE_FP4 or TYPE_FP8.
 * Nothing here rounds a float, so a caller's floating-point mode cannot change a result. */
#ifndef MXFP4_CPU_ROUNDING_H
#define MXFP4_CPU_ROUNDING_H

#include "layout.h"

/* The even k come first and then the odd, as the nibbles of 16 bytes of codes do. */
typedef struct integer_block {
    int32_t magnitudes[BLOCK];
    int32_t signs[BLOCK]; /* 0 or -1 */
    unsigned scale;       /* E8M0. A magnitude of 1 is the type's least value, 2^-fraction_bits, times it */
} integer_block;

typedef struct small_float {
    int mantissa_bits, fraction_bits;
    int top_exponent; /* of the largest value, which is 6 or 448 */
    int32_t largest;  /* as a magnitude */
} small_float;

ALWAYS_INLINE small_float small_float_of(unsigned type) {
    return type == TYPE_FP4 ? (small_float){1, 1, 2, 6 << 1} : (small_float){3, 9, 8, 448 << 9};
}

/* A bf16 block's bits, taken apart. */
typedef struct bf16_block {
    int32_t magnitudes[BLOCK], signs[BLOCK], largest;
} bf16_block;

enum { BF16_INFINITY = 0x7F80 };

ALWAYS_INLINE void load_bf16_block(const void *values, bf16_block *block) {
    for (int i = 0; i < BLOCK / 2; i++) {
        uint32_t even = load_half_of_pair(values, i, false), odd = load_half_of_pair(values, i, true);
        block->magnitudes[i] = (int32_t)(even & 0x7FFF);
        block->magnitudes[BLOCK / 2 + i] = (int32_t)(odd & 0x7FFF);
        block->signs[i] = -(int32_t)(even >> 15);
        block->signs[BLOCK / 2 + i] = -(int32_t)(odd >> 15);
    }
    int32_t largest = 0;
    for (int i = 0; i < BLOCK; i++)
        largest = block->magnitudes[i] > largest ? block->magnitudes[i] : largest;
    block->largest = largest;
}

/* A finite bf16 is its significand times 2^(exponent - BF16_BIAS). */
enum { BF16_BIAS = 127 + 7 };

ALWAYS_INLINE int32_t bf16_exponent(int32_t magnitude) {
    return magnitude >> 7 > 1 ? magnitude >> 7 : 1;
}

ALWAYS_INLINE int32_t bf16_significand(int32_t magnitude) {
    return magnitude + 0x80 - (bf16_exponent(magnitude) << 7);
}

/* `rounding` is the scale rule's r. */
ALWAYS_INLINE unsigned scale_byte(unsigned type, unsigned largest, unsigned rounding) {
    int exponent = (int)((largest + rounding) >> 7);
    if (largest >= BF16_INFINITY)
        return NAN_SCALE;
    if (type == TYPE_FP4 && exponent == 255)
        return 254;
    return clamp(exponent - small_float_of(type).top_exponent, 0, 254);
}

ALWAYS_INLINE int32_t round_magnitude(small_float format, int32_t bf16, int scale) {
    /* The value is `fixed` / 2^point of the type's least values. */
    int32_t fixed = bf16_significand(bf16) << 16;
    int32_t point = 16 + BF16_BIAS - 127 - format.fraction_bits + scale - bf16_exponent(bf16);
    int32_t leading_bit = (int32_t)(bits_of_float((float)fixed) >> 23) - 127;
    int32_t excess = leading_bit - format.mantissa_bits;
    int32_t dropped = excess > point ? excess : point, shift = dropped < 30 ? dropped : 30;
    int32_t kept = (fixed + ((1 << shift) >> 1) - 1 + (fixed >> shift & 1)) >> shift;
    int32_t magnitude = kept << (dropped - point);
    return magnitude < format.largest ? magnitude : format.largest;
}

/* To nearest, with ties to even, saturating. A block with a NaN or an infinity becomes zeros. */
ALWAYS_INLINE void round_block(unsigned type, const void *values, unsigned rounding, integer_block *rounded) {
    bf16_block block;
    load_bf16_block(values, &block);
    unsigned scale = scale_byte(type, block.largest, rounding);
    int32_t keep = scale == NAN_SCALE ? 0 : -1;
    for (int i = 0; i < BLOCK; i++) {
        rounded->magnitudes[i] =
            round_magnitude(small_float_of(type), block.magnitudes[i], (int)scale) & keep;
        rounded->signs[i] = block.signs[i] & keep;
    }
    rounded->scale = scale;
}

ALWAYS_INLINE void decode_block(unsigned type, const unsigned char *bytes, unsigned scale,
                                integer_block *decoded) {
    int32_t codes[BLOCK], has_nan = 0;
    for (int i = 0; i < BLOCK / 2; i++) {
        codes[i] = type == TYPE_FP4 ? bytes[i] & 15 : bytes[2 * i];
        codes[BLOCK / 2 + i] = type == TYPE_FP4 ? bytes[i] >> 4 : bytes[2 * i + 1];
    }
    int sign_bit = type == TYPE_FP4 ? 3 : 7, mantissa_bits = small_float_of(type).mantissa_bits;
    for (int i = 0; i < BLOCK; i++) {
        int32_t code = codes[i] & ((1 << sign_bit) - 1);
        int32_t shift = code >> mantissa_bits > 1 ? (code >> mantissa_bits) - 1 : 0;
        decoded->magnitudes[i] = (code - (shift << mantissa_bits)) << shift;
        decoded->signs[i] = -(codes[i] >> sign_bit);
        has_nan |= code == 0x7F;
    }
    decoded->scale = has_nan ? NAN_SCALE : scale;
}

#endif
