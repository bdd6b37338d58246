/* From a gate projection and an up projection to one activation; moe_abi.h has the formulas. */
#ifndef GFX950_GATE_FUNCTION_H
#define GFX950_GATE_FUNCTION_H

#include "../moe_abi.h"
#include "instructions.h"

/* Every kernel must round alike, for batch invariance, so none may fuse what another does not. */
#pragma clang fp contract(off)

DEVICE float sigmoid(float x) {
    constexpr float MINUS_LOG2_E = -1.44269504f;
    return reciprocal(1 + exp2(x * MINUS_LOG2_E));
}

/* limit * tanh(x / limit). Near 0 the sigmoid's form cancels, so a series takes over. */
DEVICE float soft_clamp(float x, float limit) {
    float ratio = x * reciprocal(limit), square = ratio * ratio;
    float series = 1 + square * (-1 / 3.0f + square * (2 / 15.0f + square * (-17 / 315.0f)));
    return square < 1 / 16.0f ? x * series : limit * (2 * sigmoid(2 * ratio) - 1);
}

/* `minimum` and `maximum` keep a NaN, which `min` and `max` would drop. */
template <int COUNT, class Arguments>
DEVICE auto gated(const Arguments &args, vector<float, COUNT> gates, vector<float, COUNT> ups) {
    vector<float, COUNT> h;
    if (__builtin_expect(args.options & OPTION_GATE_SITU, false)) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            h[i] =
                soft_clamp(gates[i], args.gate_limit) * sigmoid(gates[i]) * soft_clamp(ups[i], args.up_limit);
        }
        return h;
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        float gate = __builtin_elementwise_minimum(gates[i], args.gate_limit);
        float up = __builtin_elementwise_maximum(__builtin_elementwise_minimum(ups[i], args.up_limit),
                                                 -args.up_limit);
        h[i] = gate * sigmoid(args.gate_alpha * gate) * (up + args.up_offset);
    }
    return h;
}

#endif
