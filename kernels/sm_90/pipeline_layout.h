/* How a workgroup of pipeline.cu divides its threads, its shared memory and its share of K. */
#ifndef SM_90_PIPELINE_LAYOUT_H
#define SM_90_PIPELINE_LAYOUT_H

#include "output.h"

/* A stage is the 256 k that one piece of packed scales covers. */
constexpr unsigned STAGE_K = 256, STAGE_BLOCKS = STAGE_K / 32;

constexpr int WEIGHT_GROUPS = WARP_N / 16, WARPS_N = TILE_N / WARP_N, CONSUMERS = WARPS_N * GROUPS_K;

using output = tile_output<TILE_M, TILE_N, SPLIT, GROUPS_K, 32 * CONSUMERS>;

/* A slot of A holds SLOT_K / 64 slabs, each TILE_M swizzled rows of 64 k. */
constexpr unsigned SLAB_BYTES = TILE_M * 128, A_SLOT_BYTES = SLOT_K / 64 * SLAB_BYTES;
/* A slot of weights holds one warp's stage: the codes of each 16 rows, then the scales. */
constexpr unsigned GROUP_BYTES = STAGE_BLOCKS * 256, WEIGHT_SLOT_BYTES = WEIGHT_GROUPS * GROUP_BYTES + 256;

/* Offsets in shared memory. An inbox at offset 0 takes the rings' place once they are done with. */
constexpr unsigned WEIGHT_RINGS = A_SLOTS * A_SLOT_BYTES;
constexpr unsigned RINGS_END = WEIGHT_RINGS + CONSUMERS * STAGES * WEIGHT_SLOT_BYTES;
constexpr unsigned BARRIERS = CONSUMERS * STAGES + 2 * A_SLOTS + 1;
constexpr unsigned WEIGHTS_FULL = SHARED_BYTES - 8 * BARRIERS, A_FULL = WEIGHTS_FULL + 8 * CONSUMERS * STAGES;
constexpr unsigned A_EMPTY = A_FULL + 8 * A_SLOTS, INBOX_FULL = A_EMPTY + 8 * A_SLOTS;

static_assert(RINGS_END <= WEIGHTS_FULL && INBOX + output::INBOX_BYTES <= WEIGHTS_FULL &&
                  (INBOX == 0 || INBOX >= RINGS_END),
              "pipeline.lua lays shared memory out otherwise");

struct assignment {
    unsigned first_row, first_column;
    unsigned first_stage, stages;
};

/* A place in a ring of SLOTS, and the parity of the laps so far. */
template <unsigned SLOTS> struct ring_cursor {
    unsigned slot, parity;
};

template <unsigned SLOTS> DEVICE void advance(ring_cursor<SLOTS> &cursor, unsigned slots) {
    cursor.slot += slots;
    if (cursor.slot >= SLOTS) {
        cursor.slot -= SLOTS;
        cursor.parity ^= 1;
    }
}

#endif
