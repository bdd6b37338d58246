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

/* Words 2 step and 2 step + 1 of the lane's two blocks. Fragment i gets their pairs i. */
DEVICE void dequantize_step(unsigned (*fragments)[4], const lane_weights &weights, bool large, bool inside_k,
                            unsigned step) {
    UNROLL for (unsigned i = 0; i < 4; i++) {
        unsigned pairs[4];
        unpack_codes(pairs, weights.codes[i % 2][2 * step + i / 2]);
        multiply_pairs<4>(pairs, large ? UNPACKED_TO_VALUE : folded_scales(twice(weights.scales[i % 2])));
        UNROLL for (unsigned j = 0; j < 4; j++) fragments[j][i] = pairs[j];
    }
    if (RARELY(large)) {
        UNROLL for (unsigned i = 0; i < 16; i++) fragments[i / 4][i % 4] =
            mul_bf16x2(fragments[i / 4][i % 4], true_scales(twice(inside_k ? weights.scales[i % 2] : 0)));
    }
    UNROLL for (unsigned i = 0; i < 16; i++) pin(fragments[i / 4][i % 4]);
}

#endif
