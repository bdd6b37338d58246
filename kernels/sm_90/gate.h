/* The function between an expert's two products; moe_abi.h has its formulas. */
#ifndef SM_90_GATE_H
#define SM_90_GATE_H

#include "moe_abi.h"
#include "numbers.h"

DEVICE float sigmoid(float x, float slope = 1) {
    return reciprocal(1 + two_to_the(x * (slope * -1.44269504F)));
}

/* Near 0 the sigmoid's form cancels, so a series takes over. */
DEVICE float hyperbolic_tangent(float x) {
    float square = x * x;
    if (square < 1 / 16.0F)
        return x * (1 + square * (-1 / 3.0F + square * (2 / 15.0F + square * (-17 / 315.0F))));
    return 2 * sigmoid(2 * x) - 1;
}

DEVICE float soft_limit(float x, float limit) {
    return limit * hyperbolic_tangent(x * reciprocal(limit));
}

DEVICE float situ_gated(const mxfp4_moe_kernel_args &args, float gate, float up) {
    return soft_limit(gate, args.gate_limit) * sigmoid(gate) * soft_limit(up, args.up_limit);
}

DEVICE float clamp_gated(const mxfp4_moe_kernel_args &args, float gate, float up) {
    gate = limit_above(gate, args.gate_limit);
    return gate * sigmoid(gate, args.gate_alpha) * (limit_magnitude(up, args.up_limit) + args.up_offset);
}

/* COUNT values of h, from sum_of(index, whether it is up's). */
template <unsigned COUNT, typename Sum>
DEVICE void gate_all(const mxfp4_moe_kernel_args &args, float *h, Sum sum_of) {
    if (RARELY(args.options & OPTION_GATE_SITU)) {
        UNROLL for (unsigned i = 0; i < COUNT; i++) h[i] =
            situ_gated(args, sum_of(i, false), sum_of(i, true));
    } else {
        UNROLL for (unsigned i = 0; i < COUNT; i++) h[i] =
            clamp_gated(args, sum_of(i, false), sum_of(i, true));
    }
}

#endif
