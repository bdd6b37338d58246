/* Takes the place of kernels/sm_90/quantize_instructions.h, by claiming its guard. */
#ifndef SM_90_QUANTIZE_INSTRUCTIONS_H
#define SM_90_QUANTIZE_INSTRUCTIONS_H

#include "instructions.h"

DEVICE unsigned add_bf16x2(unsigned a, unsigned b) {
    return fma_bf16x2(a, 0x3F803F80, b);
}

DEVICE unsigned min_u16x2(unsigned a, unsigned b) {
    return ~max_u16x2(~a, ~b);
}

DEVICE unsigned abs_bf16x2(unsigned pair) {
    return pair & 0x7FFF7FFF;
}

DEVICE unsigned permute_signs(unsigned a, unsigned b, unsigned selector) {
    return (permute_bytes(a, b, selector) >> 7 & 0x01010101) * 0xFF;
}

DEVICE unsigned rounded_to_fp8(float value) {
    if (__builtin_isnan(value))
        return 0x7F;
    float magnitude = __builtin_fminf(__builtin_fabsf(value), 448);
    int exponent = magnitude < 0x1p-6F ? -6 : __builtin_ilogbf(magnitude);
    auto significand = (unsigned)__builtin_rintf(__builtin_ldexpf(magnitude, 3 - exponent));
    return (8 * (exponent + 6) + significand) | (bits_of_float(value) >> 24 & 0x80);
}

DEVICE unsigned pack_fp8x4(float first, float second, float third, float fourth) {
    return rounded_to_fp8(first) | rounded_to_fp8(second) << 8 | rounded_to_fp8(third) << 16 |
           rounded_to_fp8(fourth) << 24;
}

DEVICE float limit_above(float x, float limit) {
    return x > limit ? limit : x;
}

DEVICE float limit_magnitude(float x, float limit) {
    return __builtin_copysignf(limit_above(__builtin_fabsf(x), limit), x);
}

DEVICE float reciprocal_root(float x) {
    return 1 / __builtin_sqrtf(x);
}

/* As far off as the hardware's may be. */
DEVICE float rough_tanh(float x) {
    return __builtin_tanhf(x) * (1 - 0x1p-11F);
}

DEVICE void sync_workgroup(unsigned threads) {
    emulator::sync(0, threads);
}

template <int LENGTH> DEVICE void store_global(void *to, const unsigned *from) {
    emulator::check_allocated(to, 4 * LENGTH, 4 * LENGTH);
    __builtin_memcpy(to, from, 4 * LENGTH);
}

#endif
