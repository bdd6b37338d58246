/* The MFMA's view of a tile of MXFP4 weights times A. A fragment is MFMA rows of an operand, and a step is
 * the blocks of K that one scaled MFMA multiplies. */
#ifndef GFX950_FRAGMENT_H
#define GFX950_FRAGMENT_H

#include "operands.h"

constexpr bool BF16_PRODUCT = PRODUCT_TYPE == TYPE_BF16, FP8_PRODUCT = PRODUCT_TYPE == TYPE_FP8;
constexpr u32 STEP_BLOCKS = WAVE / MFMA;
constexpr int FRAGMENT_QUADS = MFMA * MFMA / WAVE / 4;
constexpr int MFMA_CYCLES = FP8_PRODUCT ? 2 * MFMA : MFMA, A_FORMAT = FP8_PRODUCT ? MFMA_FP8 : MFMA_FP4;

/* What a lane holds of A for one MFMA, and of that MFMA's result. */
typedef vector<u32, FP8_PRODUCT ? 8 : 4> Operand;
typedef vector<float, 4 * FRAGMENT_QUADS> Sums;

/* A lane holds this row of a fragment, at this block of a step. */
DEVICE u32 lane_row() {
    return lane_index() % MFMA;
}

DEVICE u32 lane_block() {
    return lane_index() / MFMA;
}

/* A row of fragments' sums, seen as quads (epilogue.h): the value of one, and its first column. */
DEVICE f32x4 quad_of(const Sums *fragments, int quad) {
    Sums sums = fragments[quad / FRAGMENT_QUADS];
    int first = quad % FRAGMENT_QUADS * 4;
    return {sums[first], sums[first + 1], sums[first + 2], sums[first + 3]};
}

DEVICE u32 quad_column(u32 quad) {
    return (quad * STEP_BLOCKS + lane_block()) * 4;
}

#endif
