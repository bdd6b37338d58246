/* The function between an expert's two products; moe_abi.h has its formulas. It has no branch, so that the
 * compiler vectorises it, and needs no libm. Every comparison lets a NaN through. */
#ifndef MXFP4_CPU_GATE_H
#define MXFP4_CPU_GATE_H

#include "common.h"
#include "moe_abi.h"

/* e^-|x|, as 2^n e^r with |r| <= ln(2) / 2, and Taylor's series for e^r. */
ALWAYS_INLINE float decay(float x) {
    const float ln2_high = 0x1.62ep-1F, ln2_low = 0x1.0bfbe8p-15F; /* n times the first is exact */
    const float integer_maker = 0x1.8p23F, vanishes = -104;
    x = -__builtin_fabsf(x);
    x = x < vanishes ? vanishes : x;
    float shifted = x * 1.44269504F + integer_maker, n = shifted - integer_maker;
    float r = x - n * ln2_high - n * ln2_low;
    float series =
        1 + r * (1 + r * (1 / 2.0F + r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F))))));
    /* n is in the low bits of `shifted`. Two factors reach the subnormals. */
    return series * float_from_bits((bits_of_float(shifted) + 127 + 32) << 23) * 0x1p-32F;
}

ALWAYS_INLINE float sigmoid(float x) {
    float small = decay(x);
    return (x < 0 ? small : 1) / (1 + small);
}

/* Near 0 the exponential's form cancels, so a series takes over. */
ALWAYS_INLINE float hyperbolic_tangent(float x) {
    float square = x * x, small = decay(2 * x);
    float near = x * (1 + square * (-1 / 3.0F + square * (2 / 15.0F + square * (-17 / 315.0F))));
    float far = __builtin_copysignf((1 - small) / (1 + small), x);
    return square < 1 / 16.0F ? near : far;
}

ALWAYS_INLINE float soft_limit(float x, float limit) {
    return limit * hyperbolic_tangent(x / limit);
}

ALWAYS_INLINE void apply_gate(const mxfp4_moe_kernel_args *args, const float gate[PANEL],
                              const float up[PANEL], uint16_t h[PANEL]) {
    float gate_limit = args->gate_limit, up_limit = args->up_limit;
    if (args->options & OPTION_GATE_SITU) {
        for (int i = 0; i < PANEL; i++)
            h[i] = round_to_bf16(soft_limit(gate[i], gate_limit) * sigmoid(gate[i]) *
                                 soft_limit(up[i], up_limit));
        return;
    }
    for (int i = 0; i < PANEL; i++) {
        float g = gate[i] > gate_limit ? gate_limit : gate[i];
        float u = up[i] > up_limit ? up_limit : up[i] < -up_limit ? -up_limit : up[i];
        h[i] = round_to_bf16(g * sigmoid(args->gate_alpha * g) * (u + args->up_offset));
    }
}

#endif
