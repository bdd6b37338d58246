/* From bf16 to the codes of MXFP4 and MXFP8. A block's `exponent` is that of its largest magnitude, as the
 * scale rule rounds it, in its place in a bf16. Two blocks share a register, with a half each. */
#ifndef SM_90_ENCODING_H
#define SM_90_ENCODING_H

#include "quantize_instructions.h"
#include "rounding.h"

constexpr unsigned BF16_INFINITY = 0x7F80;

DEVICE float half_as_float(unsigned pair, bool high) {
    return float_from_bits(high ? pair & 0xFFFF0000 : pair << 16);
}

template <unsigned TYPE> DEVICE unsigned block_exponents(unsigned peaks, unsigned rounding) {
    unsigned exponents = min_u16x2(peaks + twice(rounding), twice(BF16_INFINITY)) & twice(BF16_INFINITY);
    return max_u16x2(exponents, twice(TOP_EXPONENT<TYPE> << 7));
}

/* Hopper has no conversion to FP4. But with a the magnitude over its scale, the code is the least of 2a,
 * a + 2 and a/2 + 4, rounded to an integer. An FMA that adds 32 to a quarter of each leaves that integer in
 * its low byte, with ties to even. The caller saturates. */
DEVICE unsigned encode_fp4(const unsigned *pairs, unsigned exponents, bool high) {
    constexpr unsigned THIRTY_TWO = 0x4200, LEAST_SLOPE = 0x20; /* 2^-128, for the scale 254 */
    unsigned slopes[3] = {max_u16x2(twice(BF16_INFINITY) - exponents, twice(LEAST_SLOPE))};
    UNROLL for (int line = 1; line < 3; line++) slopes[line] = mul_bf16x2(slopes[0], power_of_two(-line));
    unsigned codes[4];
    UNROLL for (int i = 0; i < 4; i++) {
        UNROLL for (int line = 0; line < 3; line++) {
            unsigned code = fma_bf16x2(abs_bf16x2(pairs[i]), spread_half(slopes[line], high),
                                       twice(THIRTY_TWO + 2 * line));
            codes[i] = line ? min_u16x2(codes[i], code) : code;
        }
    }
    unsigned signed_codes[2]; /* a byte each, for k = 0, 2, 1, 3 and k = 4, 6, 5, 7 */
    UNROLL for (int i = 0; i < 4; i += 2) signed_codes[i / 2] =
        permute_bytes(codes[i], codes[i + 1], 0x6240) |
        (permute_signs(pairs[i], pairs[i + 1], 0x7351) & 0x08080808);
    return low_halves(signed_codes[0], signed_codes[1]) + 16 * high_halves(signed_codes[0], signed_codes[1]);
}

/* Two pairs. */
DEVICE unsigned encode_fp8(const unsigned *pairs, unsigned exponents, bool high) {
    unsigned factor = spread_half(twice((254 + TOP_EXPONENT<TYPE_FP8>) << 7) - exponents, high);
    unsigned first = mul_bf16x2(pairs[0], factor), second = mul_bf16x2(pairs[1], factor);
    return pack_fp8x4(half_as_float(first, false), half_as_float(first, true), half_as_float(second, false),
                      half_as_float(second, true));
}

/* What few of a lane's 4 pairs need before they are encoded: zeros in a block with a NaN or an infinity, and
 * FP4's saturation under the floor rule. */
template <unsigned TYPE> DEVICE void tame_extremes(unsigned *pairs, unsigned peak, unsigned exponent) {
    constexpr unsigned MANTISSA_OF_6 = 0x40;
    UNROLL for (int i = 0; i < 4; i++) {
        if (TYPE == TYPE_FP4)
            pairs[i] =
                min_magnitude_bf16x2(pairs[i], twice(smaller(exponent + MANTISSA_OF_6, BF16_INFINITY)));
        pairs[i] = peak < BF16_INFINITY ? pairs[i] : 0;
    }
}

#endif
