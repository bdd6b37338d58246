/* Weights of which a lane holds whole blocks, so that it needs no other lane's scales. */
#ifndef SM_90_BLOCK_WEIGHTS_H
#define SM_90_BLOCK_WEIGHTS_H

#include "numbers.h"

/* In shared memory, where each 16 rows have four blocks. The swizzle spreads those over the banks. */
DEVICE unsigned place_of_codes(unsigned row, unsigned block) {
    return row / 16 * 1024 + block * 256 + (row % 16 ^ 2 * block) * 16;
}

/* One block of each of two rows. */
struct lane_weights {
    unsigned codes[2][4], scales[2];
};

/* A row's codes are multiplied by this, and by a second factor only where a scale is `large`. */
DEVICE unsigned first_factor(unsigned scale, bool large) {
    return large ? UNPACKED_TO_VALUE : folded_scales(twice(scale));
}

DEVICE unsigned second_factor(unsigned scale, bool inside_k) {
    return true_scales(twice(inside_k ? scale : 0));
}

/* Words 2 step and 2 step + 1 of the lane's two blocks, times factor_of(row). Fragment i gets their pairs i.
 */
template <typename Factor>
DEVICE void unpack_step(unsigned (*fragments)[4], const lane_weights &weights, unsigned step,
                        Factor factor_of) {
    UNROLL for (unsigned i = 0; i < 4; i++) {
        unsigned pairs[4];
        unpack_codes(pairs, weights.codes[i % 2][2 * step + i / 2]);
        multiply_pairs<4>(pairs, factor_of(i % 2));
        UNROLL for (unsigned j = 0; j < 4; j++) fragments[j][i] = pairs[j];
    }
}

template <typename Factor> DEVICE void multiply_rows(unsigned (*fragments)[4], Factor factor_of) {
    UNROLL for (unsigned i = 0; i < 16; i++) fragments[i / 4][i % 4] =
        mul_bf16x2(fragments[i / 4][i % 4], factor_of(i % 2));
}

DEVICE void pin_fragments(unsigned (*fragments)[4]) {
    UNROLL for (unsigned i = 0; i < 16; i++) pin(fragments[i / 4][i % 4]);
}

DEVICE void dequantize_step(unsigned (*fragments)[4], const lane_weights &weights, bool large, bool inside_k,
                            unsigned step) {
    unpack_step(fragments, weights, step,
                [&](unsigned row) { return first_factor(weights.scales[row], large); });
    if (RARELY(large))
        multiply_rows(fragments, [&](unsigned row) { return second_factor(weights.scales[row], inside_k); });
    pin_fragments(fragments);
}

#endif
