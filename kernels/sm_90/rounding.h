/* Rounds pairs of bf16 to the values of MXFP4 or MXFP8. TYPE is TYPE_FP4 or TYPE_FP8. */
#ifndef SM_90_ROUNDING_H
#define SM_90_ROUNDING_H

#include "abi.h"
#include "numbers.h"

/* The exponent of the type's largest value, which is 6 or 448. */
template <unsigned TYPE> constexpr unsigned TOP_EXPONENT = TYPE == TYPE_FP4 ? 2 : 8;

template <int PAIRS> DEVICE unsigned largest_magnitudes(const unsigned *pairs) {
    if constexpr (PAIRS == 1)
        return pairs[0];
    else
        return max_magnitude_bf16x2(largest_magnitudes<PAIRS / 2>(pairs),
                                    largest_magnitudes<PAIRS / 2>(pairs + PAIRS / 2));
}

/* The largest magnitudes of two blocks, one in each half. Neighbouring lanes hold PAIRS of each. */
template <int PAIRS> DEVICE unsigned block_peaks(const unsigned *first, const unsigned *second) {
    unsigned a = largest_magnitudes<PAIRS>(first), b = largest_magnitudes<PAIRS>(second);
    unsigned peaks = max_magnitude_bf16x2(low_halves(a, b), high_halves(a, b));
    UNROLL for (int lanes = 1; lanes < 16 / PAIRS; lanes *= 2) peaks =
        max_magnitude_bf16x2(peaks, shuffle_xor(peaks, lanes));
    return peaks & twice(0x7FFF);
}

template <unsigned TYPE> DEVICE unsigned scale_byte(unsigned peak, unsigned rounding) {
    unsigned exponent = (peak + rounding) >> 7;
    if (peak >= 0x7F80)
        return 255;
    if (TYPE == TYPE_FP4 && exponent >= 255)
        return 254;
    return exponent < TOP_EXPONENT<TYPE> ? 0 : exponent - TOP_EXPONENT<TYPE>;
}

/* round_pair's threshold, over the power of two that the largest value of the block's scale begins with. */
template <unsigned TYPE>
constexpr unsigned THRESHOLD = TYPE == TYPE_FP4 ? 0x3E823E82 /* 65/256 */ : 0x38803880 /* 2^-14 */;

/* Rounds to the type's values under one scale, ties to even, without saturating, by adding and taking away a
 * number so large that the unwanted bits fall off. Below the type's normal range, where the spacing is fixed,
 * `threshold` stands in for x.
 *   FP4  x - 64 x keeps two bits. The threshold is 65/64 of the scale, which keeps that in one binade.
 *   FP8  x + 24 p keeps four, where p is the power of two that x begins with. */
template <unsigned TYPE> DEVICE unsigned round_pair(unsigned pair, unsigned threshold) {
    unsigned guide =
        TYPE == TYPE_FP4 ? max_magnitude_bf16x2(pair, threshold) : max_u16x2(pair & twice(0x7F80), threshold);
    unsigned factor = TYPE == TYPE_FP4 ? power_of_two(6) : twice(0x41C0);
    return fma_bf16x2(guide, factor, fma_bf16x2(guide, factor | twice(0x8000), pair));
}

/* The significand of the type's largest value. */
template <unsigned TYPE> constexpr unsigned TOP_SIGNIFICAND = TYPE == TYPE_FP4 ? 0x00400040 : 0x00600060;

/* The type's nearest values to a pair over its scale, for any scale byte but 0xFF. */
template <unsigned TYPE> DEVICE unsigned unscaled_values(unsigned pair, unsigned byte) {
    const unsigned largest = power_of_two(TOP_EXPONENT<TYPE>) | TOP_SIGNIFICAND<TYPE>;
    unsigned scaled = mul_bf16x2(pair, true_scales(twice(254 - smaller(byte, 254))));
    return round_pair<TYPE>(min_magnitude_bf16x2(scaled, largest),
                            THRESHOLD<TYPE> + twice(TOP_EXPONENT<TYPE> << 7));
}

/* Replaces a lane's PAIRS of each of COUNT blocks by what they dequantise to. Most blocks need neither
 * saturating, which only the floor rule leaves to do, nor scaling into round_pair's range. A
 * FAST caller has ruled the first out, and must discard the pairs if this returns nonzero. */
template <unsigned TYPE, int PAIRS, int COUNT, bool FAST>
DEVICE unsigned round_blocks(unsigned (*pairs)[PAIRS], unsigned rounding) {
    unsigned peaks[(COUNT + 1) / 2], exponents[(COUNT + 1) / 2], extreme = 0;
    UNROLL for (unsigned i = 0; i < COUNT; i += 2) {
        peaks[i / 2] = block_peaks<PAIRS>(pairs[i], pairs[smaller(i + 1, COUNT - 1)]);
        exponents[i / 2] =
            max_u16x2((peaks[i / 2] + twice(rounding)) & twice(0xFF80), twice(TOP_EXPONENT<TYPE> << 7));
        extreme |= exponents[i / 2] + twice(0x0800);
        if (TYPE == TYPE_FP8) /* a peak between 0 and 2^-112, whose threshold would be subnormal */
            extreme |= (peaks[i / 2] + twice(0x7FFF)) ^ (peaks[i / 2] + twice(0x8000 - (15 << 7)));
    }
    extreme &= twice(0x8000);
    if (!FAST && RARELY(any_lane(extreme))) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            unsigned byte = scale_byte<TYPE>(peaks[i / 2] >> i % 2 * 16 & 0xFFFF, rounding);
            UNROLL for (unsigned &pair : pairs[i]) pair = unscaled_values<TYPE>(pair, byte);
            multiply_pairs<PAIRS>(pairs[i], true_scales(twice(byte)));
        }
        return 0;
    }
    if (!FAST && RARELY(rounding == 0)) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            unsigned limit = spread_half(exponents[i / 2] | TOP_SIGNIFICAND<TYPE>, i % 2);
            UNROLL for (unsigned &pair : pairs[i]) pair = min_magnitude_bf16x2(pair, limit);
        }
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        unsigned thresholds = mul_bf16x2(exponents[i / 2], THRESHOLD<TYPE>);
        UNROLL for (unsigned &pair : pairs[i]) pair = round_pair<TYPE>(pair, spread_half(thresholds, i % 2));
    }
    return FAST ? extreme : 0;
}

#endif
