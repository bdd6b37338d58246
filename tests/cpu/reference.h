/* The harness's plain numbers, beside kernel headers that use some of the same names. */
#ifndef TESTS_CPU_REFERENCE_H
#define TESTS_CPU_REFERENCE_H

#include "integers.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define round_block reference_round_block
#define packed_code_offset reference_code_offset
#define packed_scale_offset reference_scale_offset
#include "numbers.h"
#undef round_block
#undef packed_code_offset
#undef packed_scale_offset

static inline unsigned random_below(unsigned limit) {
    static uint64_t state;
    return scramble(state += 0x9E3779B97F4A7C15U) % limit;
}

/* Exponents from `top` down to `spread` below it, and some zeros. */
static inline void random_bf16_block(int top, int spread, uint16_t values[32]) {
    for (int i = 0; i < 32; i++) {
        int exponent = top - (int)random_below(spread + 1);
        values[i] = random_below(2) << 15 |
                    (random_below(16) ? (exponent > 0 ? exponent : 0) << 7 | random_below(128) : 0);
    }
}

/* What a bf16 block dequantises to; a `type` of TYPE_NONE leaves it as it is. */
static inline void rounded_values(unsigned type, mxfp4_scale_rule rule, const uint16_t bits[32],
                                  double values[32]) {
    double largest = 0;
    for (int i = 0; i < 32; i++) {
        values[i] = decode_number(TYPE_BF16, bits[i]);
        largest = isfinite(values[i]) ? fmax(largest, fabs(values[i])) : INFINITY;
    }
    for (int i = 0; i < 32 && type != TYPE_NONE; i++)
        values[i] =
            isinf(largest) ? NAN : round_under_scale(type, reference_scale(type, rule, largest), values[i]);
}

#endif
