/* Fills pipeline.cu's ring of A. */
#ifndef SM_90_PIPELINE_FEED_H
#define SM_90_PIPELINE_FEED_H

#include "patch.h"
#include "pipeline_layout.h"
#include "previous_call.h"

#if PRODUCERS

/* A producer always has the same OWN_PATCHES, in every STAGE_STRIDE-th stage, and AHEAD of those stages on
 * their way. Patch i is in half i % 2 of its stage. */
constexpr unsigned STAGE_PATCHES = TILE_M / PATCH_ROWS * 2;
constexpr unsigned A_FULL_ARRIVALS = PRODUCERS < STAGE_PATCHES ? PRODUCERS : STAGE_PATCHES;
constexpr unsigned OWN_PATCHES = STAGE_PATCHES / A_FULL_ARRIVALS, STAGE_STRIDE = PRODUCERS / A_FULL_ARRIVALS;
constexpr unsigned REGISTER_SETS = A_IS_FP4 ? AHEAD : 1;

/* Patches wholly past M are left as they are: a row of A reaches only its own row of C. */
template <typename Setup>
DEVICE void feed_a(const mxfp4_kernel_args &args, const assignment &work, unsigned producer,
                   Setup set_up_barriers) {
    unsigned base = shared_base(), first_patch = producer % A_FULL_ARRIVALS * OWN_PATCHES;
    unsigned stage = producer / A_FULL_ARRIVALS;
    bool wanted = work.first_row + first_patch / 2 * PATCH_ROWS < args.m;
    a_cursor at = {stage, 0}, ahead = {stage, 1};
    patch registers[REGISTER_SETS][OWN_PATCHES];
    auto half_of = [&](unsigned i) { return OWN_PATCHES == 1 ? first_patch % 2 : i % 2; };
    auto row_of = [&](unsigned i) { return (first_patch / 2 + i / 2) * PATCH_ROWS; };
    auto place = [&](unsigned slot, unsigned i) {
        return patch_place{base + slot * A_SLOT_BYTES + half_of(i) * 2 * SLAB_BYTES + row_of(i) * 128,
                           SLAB_BYTES};
    };
    auto request = [&](unsigned set, unsigned later_stage) {
        UNROLL for (unsigned i = 0; i < OWN_PATCHES && wanted; i++)
            request_patch(registers[set][i], place(ahead.slot, i), args, work.first_row + row_of(i),
                          (work.first_stage + later_stage) * STAGE_BLOCKS + half_of(i) * PATCH_BLOCKS,
                          (int)blocks_left(args, work, later_stage) - (int)(half_of(i) * PATCH_BLOCKS));
        advance(ahead, STAGE_STRIDE);
    };

    UNROLL for (unsigned i = 0; i < AHEAD; i++) {
        if (stage + i * STAGE_STRIDE < work.stages)
            request(i % REGISTER_SETS, stage + i * STAGE_STRIDE);
        commit_copies();
    }
    set_up_barriers();
    ROLLED while (stage < work.stages) {
        UNROLL for (unsigned set = 0; set < REGISTER_SETS && stage < work.stages; set++) {
            wait_for_copies<AHEAD - 1>();
            UNROLL for (unsigned i = 0; i < OWN_PATCHES && wanted; i++)
                finish_patch(registers[set][i], find_block(place(at.slot, i)), args.options);
            publish_to_async_proxy();
            sync_warp();
            if (elected())
                barrier_arrive(base + A_FULL + 8 * at.slot);
            advance(at, STAGE_STRIDE);
            if (stage + AHEAD * STAGE_STRIDE < work.stages) {
                if (A_LAPS)
                    barrier_wait(base + A_EMPTY + 8 * ahead.slot, ahead.parity);
                request(set, stage + AHEAD * STAGE_STRIDE);
            }
            commit_copies();
            stage += STAGE_STRIDE;
        }
    }
}

#else

constexpr unsigned A_FULL_ARRIVALS = 1, PREPARE_WARPS = 4, PATCH_SLAB_BYTES = PATCH_ROWS * 128;

/* The workspace holds each tile of rows as its slots will: [tile][slab][row]. */
DEVICE unsigned char *prepared_stage(const mxfp4_kernel_args &args, unsigned row, unsigned stage) {
    unsigned long long stages_before =
        (unsigned long long)(row / TILE_M) * divide_up(args.k, STAGE_K) + stage;
    return args.workspace + stages_before * (STAGE_SLABS * SLAB_BYTES) + row % TILE_M * 128;
}

KERNEL(32 * PREPARE_WARPS, 1) ENTRY(_prepare)(const mxfp4_kernel_args args) {
    if (args.options & OPTION_OVERLAPS)
        wait_for_previous_launch();
    start_next_launch();
    unsigned warp = warp_index(), lane = thread_index() % 32, stage = workgroup_x(), half = warp % 2;
    unsigned row = (workgroup_y() * PREPARE_WARPS + warp) / 2 * PATCH_ROWS;
    unsigned block = stage * STAGE_BLOCKS + half * PATCH_BLOCKS;
    if (row >= args.m)
        return;
    patch registers;
    patch_place scratch = {shared_base() + warp * 2 * PATCH_SLAB_BYTES, PATCH_SLAB_BYTES};
    request_patch(registers, scratch, args, row, block, (int)(args.k / 32) - (int)block);
    commit_copies();
    wait_for_copies<0>();
    finish_patch(registers, find_block(scratch), args.options);
    sync_warp();
    unsigned char *to = prepared_stage(args, row, stage) + half * 2 * SLAB_BYTES + 16 * lane;
    UNROLL for (unsigned i = 0; i < 4; i++) {
        chunk moved;
        load_shared_x4(moved.words, scratch.address + 512 * i + 16 * lane);
        *(chunk *)(to + i / 2 * SLAB_BYTES + i % 2 * 512) = moved;
    }
}

template <typename Setup>
DEVICE void feed_a(const mxfp4_kernel_args &args, const assignment &work, unsigned producer,
                   Setup set_up_barriers) {
    set_up_barriers();
    if (producer != 0)
        return;
    unsigned base = shared_base();
    const unsigned char *from = prepared_stage(args, work.first_row, work.first_stage);
    a_cursor at = {0, 1};
    wait_for_previous_launch();
    ROLLED for (unsigned left = work.stages * (STAGE_K / SLOT_K); left; left--, from += A_SLOT_BYTES) {
        unsigned full = base + A_FULL + 8 * at.slot;
        if (A_LAPS)
            barrier_wait(base + A_EMPTY + 8 * at.slot, at.parity);
        if (elected()) {
            barrier_arrive_expecting(full, A_SLOT_BYTES);
            bulk_copy(base + at.slot * A_SLOT_BYTES, from, A_SLOT_BYTES, full);
        }
        advance(at, 1);
    }
}

#endif
#endif
