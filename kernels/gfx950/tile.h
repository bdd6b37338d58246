/* What the decode, middle and prefill families share: a workgroup's part of the problem, and the MFMA's
 * view of it. A fragment is MFMA rows of an operand; a step is the blocks that one FP4 MFMA multiplies. */
#ifndef GFX950_TILE_H
#define GFX950_TILE_H

#include "output.h"

constexpr bool A_IS_FP4 = OP_A_TYPE(OPERATION) == TYPE_FP4; /* as the caller passes it */
constexpr bool BF16_PRODUCT = OPERATION == OP_W4A16;
constexpr u32 THREADS = WAVES * WAVE;
constexpr u32 STEP_BLOCKS = WAVE / MFMA;
constexpr int M_FRAGMENTS = TILE_M / MFMA, FRAGMENT_QUADS = MFMA * MFMA / WAVE / 4;
constexpr int MFMA_CYCLES = MFMA;
constexpr int WEIGHT_POLICY = STREAM_WEIGHTS ? STREAMING : CACHED;
constexpr int OUTPUT_POLICY = WRITE_THROUGH_C ? WRITE_THROUGH : CACHED;

typedef vector<float, 4 * FRAGMENT_QUADS> Sums;

/* A lane holds this row of a fragment, at this block of a step. */
DEVICE u32 lane_row() {
    return lane_index() % MFMA;
}

DEVICE u32 lane_block() {
    return lane_index() / MFMA;
}

/* A row of fragments' sums, seen as quads: the value of one, and its first column. */
DEVICE f32x4 quad_of(const Sums *fragments, int quad) {
    Sums sums = fragments[quad / FRAGMENT_QUADS];
    int first = quad % FRAGMENT_QUADS * 4;
    return {sums[first], sums[first + 1], sums[first + 2], sums[first + 3]};
}

DEVICE u32 quad_column(u32 quad) {
    return (quad * STEP_BLOCKS + lane_block()) * 4;
}

/* Neighbouring workgroups run on different XCDs, each with its own L2. This gives an XCD one run of tiles
 * instead, which goes down bands of XCD_BAND tile rows, so that its tiles share both operands. */
DEVICE u32x2 tile_for_xcd(u32 tiles_m, u32 tiles_n) {
    constexpr u32 XCDS = 8, BAND = max(XCD_BAND, 1);
    u32 tiles = tiles_m * tiles_n, flat = group_y() * tiles_n + group_x(), xcd = flat % XCDS;
    u32 index = xcd * (tiles / XCDS) + min(xcd, tiles % XCDS) + flat / XCDS;
    u32 band_start = index / (BAND * tiles_n) * BAND, in_band = index - band_start * tiles_n;
    u32 band_rows = min(BAND, tiles_m - band_start);
    return {uniform(band_start + in_band % band_rows), uniform(in_band / band_rows)};
}

struct Tile {
    u32 first_row, rows, first_column;
    u32 first_block, end_block; /* the share of K, which may be empty */

    /* Shares of K start at multiples of `granule` blocks. */
    METHOD Tile(const mxfp4_kernel_args &args, u32 granule) {
        u32x2 tile = XCD_BAND ? tile_for_xcd(ceil_div(args.m, TILE_M), ceil_div(args.n, TILE_N))
                              : u32x2{group_y(), group_x()};
        first_row = tile[0] * TILE_M;
        rows = min(TILE_M, args.m - first_row);
        first_column = tile[1] * TILE_N;
        u32 blocks = args.k / BLOCK_K, share = ceil_div(blocks, granule * SPLIT_K) * granule;
        first_block = SPLIT_K > 1 ? group_z() * share : 0;
        end_block = min(blocks, first_block + share);
    }

    METHOD Output output(const mxfp4_kernel_args &args) const {
        return SPLIT_K == 1 ? final_output(args, first_row, rows)
                            : partial_output(args, group_z(), first_row, rows);
    }
};

#if SPLIT_K > 1
KERNEL(_reduce, WAVE) {
    reduce_shares<SPLIT_K, OUTPUT_POLICY>(with_fixed_shape(args));
}
#endif

#endif
