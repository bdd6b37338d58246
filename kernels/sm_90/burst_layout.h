/* How a workgroup of burst.cu divides its work and its shared memory. */
#ifndef SM_90_BURST_LAYOUT_H
#define SM_90_BURST_LAYOUT_H

#include "work.h"

/* A warp has 16 columns. A step is four wgmma, and a stage the k that one piece of packed scales covers. */
constexpr unsigned WARPS = TILE_N / 16, STEP_BLOCKS = 2, STAGE_STEPS = 4, STAGE_BLOCKS = 8;

/* Shared memory holds STAGES at once. A share of K that is longer takes several passes. */
constexpr unsigned STEPS = STAGES * STAGE_STEPS, PASS_BLOCKS = STAGES * STAGE_BLOCKS;
#if FIXED_SHAPE
constexpr bool ANY_K = false, RAGGED_K = FIXED_K / 32 % (SPLIT * PASS_BLOCKS) != 0;
constexpr bool FORKS = FORK && FIXED_K / 32 <= SPLIT * PASS_BLOCKS;
#else
constexpr bool ANY_K = true, RAGGED_K = true, FORKS = false;
#endif

DEVICE unsigned pass_count(const mxfp4_kernel_args &args) {
    return divide_up(args.k / 32, SPLIT * PASS_BLOCKS);
}

/* Of a pass. In a kernel for any K, a short one leaves the last ones unused. */
DEVICE unsigned stage_count(const mxfp4_kernel_args &args) {
    return ANY_K ? smaller(divide_up(args.k / 32, SPLIT * STAGE_BLOCKS), STAGES) : STAGES;
}

/* In blocks of K. */
DEVICE unsigned pass_start(const mxfp4_kernel_args &args, unsigned rank, unsigned pass) {
    return (rank * pass_count(args) + pass) * (stage_count(args) * STAGE_BLOCKS);
}

/* A step's slab of A is TILE_M swizzled rows. In a round, every warp prepares 16 rows of one slab. */
constexpr unsigned SLAB_BYTES = TILE_M * 128, SLAB_WARPS = TILE_M / 16, ROUND_STEPS = WARPS / SLAB_WARPS;
constexpr unsigned ROUNDS = (STEPS + ROUND_STEPS - 1) / ROUND_STEPS;
constexpr unsigned FIRST_STAGES = ROUNDS > 1 ? (ROUND_STEPS + STAGE_STEPS - 1) / STAGE_STEPS : STAGES;

/* Each workgroup of the cluster stores this many of the tile's rows, in fragments of 8. */
constexpr unsigned OWN_ROWS = TILE_M / SPLIT, OWN_FRAGMENTS = OWN_ROWS / 8, FRAGMENT_BYTES = 32 * 16;

/* Offsets in shared memory. Each warp has its weights, an inbox with its barrier, and a report of extreme
 * blocks. */
constexpr unsigned STEP_BYTES = STEP_BLOCKS * 256, WARP_WEIGHT_BYTES = STEPS * STEP_BYTES + STAGES * 256;
constexpr unsigned INBOX_BYTES = (SPLIT - 1) * OWN_FRAGMENTS * FRAGMENT_BYTES;
constexpr unsigned WEIGHTS = STEPS * SLAB_BYTES, INBOXES = WEIGHTS + WARPS * WARP_WEIGHT_BYTES;
constexpr unsigned INBOXES_FULL = INBOXES + WARPS * INBOX_BYTES, SLABS_READY = INBOXES_FULL + 8 * WARPS;
constexpr unsigned REPORTS_READY = SLABS_READY + 8 * STEPS, REPORTS = REPORTS_READY + 8;
static_assert(REPORTS + 4 * WARPS == SHARED_BYTES, "burst.lua lays shared memory out otherwise");

/* Barriers for sync_some. Warpgroup g adds g to the last three. */
constexpr unsigned EVERYONE = 0, TURNS = 1, STAGED = 5, VOTE = 9;

struct assignment {
    dense_tile tile;
    unsigned warp;
};

/* Of the tile's rows, a workgroup has its own first, and then those of rank ^ 1, rank ^ 2 and so on. */
DEVICE unsigned row_at(const assignment &work, unsigned place) {
    return place ^ work.tile.rank * OWN_ROWS;
}

DEVICE unsigned weights_of(unsigned warp) {
    return shared_base() + WEIGHTS + warp * WARP_WEIGHT_BYTES;
}

DEVICE unsigned scales_of(unsigned warp, unsigned stage) {
    return weights_of(warp) + STEPS * STEP_BYTES + stage * 256;
}

#endif
