/* How a workgroup of pipeline.cu divides its threads, its shared memory and its share of K. */
#ifndef SM_90_PIPELINE_LAYOUT_H
#define SM_90_PIPELINE_LAYOUT_H

#include "output.h"
#include "shape.h"

/* A stage is the 256 k that one piece of packed scales covers. */
constexpr unsigned STAGE_K = 256, STAGE_BLOCKS = STAGE_K / 32, STAGE_SLABS = STAGE_K / 64;

constexpr int WEIGHT_GROUPS = WARP_N / 16, WARPS_N = TILE_N / WARP_N, CONSUMERS = WARPS_N * GROUPS_K;

/* A slot of A holds SLOT_K / 64 slabs, each TILE_M swizzled rows of 64 k. */
constexpr unsigned SLAB_BYTES = TILE_M * 128, A_SLOT_BYTES = SLOT_K / 64 * SLAB_BYTES;
/* A slot of weights holds one warp's stage: the codes of each 16 rows, then the scales. */
constexpr unsigned GROUP_BYTES = STAGE_BLOCKS * 256, WEIGHT_SLOT_BYTES = WEIGHT_GROUPS * GROUP_BYTES + 256;

/* Where K is compiled in, a ring may be known never to come round, and then needs no upkeep. */
#if FIXED_SHAPE
constexpr unsigned ALL_STAGES = (FIXED_K + STAGE_K - 1) / STAGE_K,
                   MOST_STAGES = (ALL_STAGES + SPLIT - 1) / SPLIT;
constexpr bool A_LAPS = MOST_STAGES * STAGE_K > A_SLOTS *SLOT_K, WEIGHTS_LAP = MOST_STAGES > STAGES *GROUPS_K;
constexpr unsigned USED_SLOTS = A_LAPS ? A_SLOTS : MOST_STAGES * STAGE_K / SLOT_K;
#else
constexpr bool A_LAPS = true, WEIGHTS_LAP = true;
constexpr unsigned USED_SLOTS = A_SLOTS;
#endif

/* Offsets in shared memory. Sums for which there is no room of their own, at OWN_SUMS for this workgroup's
 * and REMOTE_SUMS for the rest of the cluster's, take the rings' place once those are done with. */
constexpr unsigned WEIGHT_RINGS = A_SLOTS * A_SLOT_BYTES;
constexpr unsigned RINGS_END = WEIGHT_RINGS + CONSUMERS * STAGES * WEIGHT_SLOT_BYTES;
constexpr unsigned BARRIERS = CONSUMERS * STAGES + 2 * A_SLOTS + 1;
constexpr unsigned WEIGHTS_FULL = SHARED_BYTES - 8 * BARRIERS, A_FULL = WEIGHTS_FULL + 8 * CONSUMERS * STAGES;
constexpr unsigned A_EMPTY = A_FULL + 8 * A_SLOTS, INBOX_FULL = A_EMPTY + 8 * A_SLOTS;
constexpr bool OWN_SUMS_WAIT = OWN_SUMS < RINGS_END, REMOTE_SUMS_WAIT = SPLIT > 1 && REMOTE_SUMS < RINGS_END;

using output = tile_output<TILE_M, TILE_N, SPLIT, GROUPS_K, 32 * CONSUMERS, OWN_SUMS, REMOTE_SUMS>;

static_assert(RINGS_END <= WEIGHTS_FULL && output::END <= WEIGHTS_FULL,
              "pipeline.lua lays shared memory out otherwise");

struct assignment {
    unsigned first_row, first_column;
    unsigned first_stage, stages;
};

/* How many blocks K has from one of the assignment's stages on; exact only below STAGE_BLOCKS. */
DEVICE unsigned blocks_left(const mxfp4_kernel_args &args, const assignment &work, unsigned stage) {
    if (FIXED_SHAPE && args.k % STAGE_K == 0)
        return STAGE_BLOCKS;
    return args.k / 32 - (work.first_stage + stage) * STAGE_BLOCKS;
}

/* A place in a ring of SLOTS, and the parity of the laps so far. */
template <unsigned SLOTS, bool LAPS> struct ring_cursor {
    unsigned slot, parity;
};

template <unsigned SLOTS, bool LAPS> DEVICE void advance(ring_cursor<SLOTS, LAPS> &cursor, unsigned slots) {
    cursor.slot += slots;
    if (LAPS && cursor.slot >= SLOTS) {
        cursor.slot -= SLOTS;
        cursor.parity ^= 1;
    }
}

using a_cursor = ring_cursor<A_SLOTS, A_LAPS>;

#endif
