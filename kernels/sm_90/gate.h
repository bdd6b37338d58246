/* The function between an expert's two products; moe_abi.h has its formulas. */
#ifndef SM_90_GATE_H
#define SM_90_GATE_H

#include "moe_abi.h"
#include "numbers.h"

DEVICE float sigmoid(float x) {
    return reciprocal(1 + two_to_the(x * -1.44269504F));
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

/* The comparisons let a NaN through, which min and max would drop. */
DEVICE float gated(const mxfp4_moe_kernel_args &args, float gate, float up) {
    if (RARELY(args.options & OPTION_GATE_SITU))
        return soft_limit(gate, args.gate_limit) * sigmoid(gate) * soft_limit(up, args.up_limit);
    gate = gate > args.gate_limit ? args.gate_limit : gate;
    up = up > args.up_limit ? args.up_limit : up < -args.up_limit ? -args.up_limit : up;
    return gate * sigmoid(args.gate_alpha * gate) * (up + args.up_offset);
}

#endif
