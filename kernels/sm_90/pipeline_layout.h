/* How a workgroup of pipeline.h divides its threads, its shared memory and its share of K. */
#ifndef SM_90_PIPELINE_LAYOUT_H
#define SM_90_PIPELINE_LAYOUT_H

#include "output.h"
#include "ring.h"

/* A stage is the 256 k that one piece of packed scales covers. A slab is TILE_M swizzled rows of 64 k. */
constexpr unsigned STAGE_K = 256, STAGE_BLOCKS = STAGE_K / 32, STAGE_SLABS = STAGE_K / 64;
constexpr unsigned SLAB_BYTES = TILE_M * 128, A_STAGE_BYTES = STAGE_SLABS * SLAB_BYTES;
constexpr unsigned GROUP_BYTES = STAGE_BLOCKS * 256; /* a stage's codes for 16 rows of weights */

/* Gathers the definitions that pipeline_plan.lua makes for one product, whose names start with PREFIX. */
#define PIPELINE_PARAMETERS(name, PREFIX)                                                                    \
    struct name {                                                                                            \
        static constexpr unsigned tile_n = PREFIX##TILE_N, warp_n = PREFIX##WARP_N,                          \
                                  groups_k = PREFIX##GROUPS_K, split = PREFIX##SPLIT,                        \
                                  producers = PREFIX##PRODUCERS, stages = PREFIX##STAGES,                    \
                                  resident = PREFIX##RESIDENT, threads = PREFIX##THREADS,                    \
                                  consumer_registers = PREFIX##CONSUMER_REGISTERS, slot_k = PREFIX##SLOT_K,  \
                                  a_slots = PREFIX##A_SLOTS, ahead = PREFIX##AHEAD,                          \
                                  own_sums = PREFIX##OWN_SUMS, remote_sums = PREFIX##REMOTE_SUMS,            \
                                  owned_step = PREFIX##OWNED_STEP, shared_bytes = PREFIX##SHARED_BYTES;      \
    }

/* How many lanes of a warp arrive at A's barriers. One would do, after a sync_warp. But racecheck orders only
 * the accesses of lanes that arrive, and it sees ldmatrix's reads of A, though not wgmma's. */
constexpr unsigned ARRIVING_LANES = WARP_MMA ? 32 : 1;

DEVICE void arrive_as_warp(unsigned barrier) {
    if (ARRIVING_LANES == 32 || elected())
        barrier_arrive(barrier);
}

/* KNOWN_K is K where that is compiled in, else 0. */
template <class P, unsigned KNOWN_K = 0> struct pipeline_layout : P {
    static constexpr unsigned known_k = KNOWN_K;
    static constexpr unsigned weight_groups = P::warp_n / 16, warps_n = P::tile_n / P::warp_n;
    static constexpr unsigned consumers = warps_n * P::groups_k;

    /* A step is one ldmatrix and four wgmma: two blocks of 16 rows, or one block of 32. */
    static constexpr unsigned step_blocks = 2 / weight_groups, stage_steps = STAGE_BLOCKS / step_blocks;

    /* A slot of A holds whole slabs. A slot of weights holds one warp's stage: codes, then scales. */
    static constexpr unsigned slot_blocks = P::slot_k / 32, a_slot_bytes = P::slot_k / 64 * SLAB_BYTES;
    static constexpr unsigned weight_slot_bytes = weight_groups * GROUP_BYTES + 256;

    /* Where K is compiled in, a ring may be known never to wrap, and then needs no upkeep. */
    static constexpr unsigned most_stages = ((KNOWN_K + STAGE_K - 1) / STAGE_K + P::split - 1) / P::split;
    static constexpr bool a_laps = !KNOWN_K || most_stages * STAGE_K > P::a_slots *P::slot_k;
    static constexpr bool weights_lap = !KNOWN_K || most_stages > P::stages *P::groups_k;
    static constexpr unsigned used_slots = a_laps ? P::a_slots : most_stages * STAGE_K / P::slot_k;
    using a_cursor = ring_cursor<P::a_slots, a_laps>;

    /* A stage of A is TILE_M / 4 patches. A slot is full once each producer with a part in it has arrived. */
    static constexpr unsigned a_full_arrivals = !P::producers               ? 1
                                                : P::producers < TILE_M / 4 ? P::producers
                                                                            : TILE_M / 4;

    /* Offsets in shared memory. Sums for which there is no room of their own, at own_sums for this
     * workgroup's and remote_sums for the rest of the cluster's, take the rings' place once those are idle.
     */
    static constexpr unsigned weight_rings = P::a_slots * a_slot_bytes;
    static constexpr unsigned rings_end = weight_rings + consumers * P::stages * weight_slot_bytes;
    static constexpr unsigned inbox_full = P::shared_bytes - 8, a_empty = inbox_full - 8 * P::a_slots;
    static constexpr unsigned a_full = a_empty - 8 * P::a_slots;
    static constexpr unsigned weights_full = a_full - 8 * consumers * P::stages;
    static constexpr bool own_sums_wait = P::own_sums < rings_end;
    static constexpr bool remote_sums_wait = P::split > 1 && P::remote_sums < rings_end;

    using output = tile_output<TILE_M, P::tile_n, P::split, P::groups_k, 32 * consumers, P::own_sums,
                               P::remote_sums, P::owned_step>;

    static_assert(rings_end <= weights_full && output::END <= weights_full,
                  "pipeline_plan.lua lays shared memory out otherwise");
};

template <class L, class Tile>
DEVICE k_share share_of_stages(const mxfp4_kernel_args &args, const Tile &tile) {
    return share_of_k<L::split, L::known_k != 0>(divide_up(args.k, STAGE_K), tile.rank);
}

/* How many blocks K has from one of the share's stages on; exact only below STAGE_BLOCKS. */
template <class L>
DEVICE unsigned blocks_left(const mxfp4_kernel_args &args, k_share stages, unsigned stage) {
    if (L::known_k && L::known_k % STAGE_K == 0)
        return STAGE_BLOCKS;
    return args.k / 32 - (stages.first + stage) * STAGE_BLOCKS;
}

#endif
