/* Fills pipeline.cu's ring of A. A warp prepares a "patch" at a time: four rows of one stage. */
#ifndef SM_90_PIPELINE_FEED_H
#define SM_90_PIPELINE_FEED_H

#include "activations.h"
#include "pipeline_layout.h"

constexpr unsigned PATCH_ROWS = 4, STAGE_SLABS = STAGE_K / 64, STAGE_PATCHES = TILE_M / PATCH_ROWS;

using patch = a_pieces<1, STAGE_SLABS>;

DEVICE void load_patch(patch &to, const mxfp4_kernel_args &args, unsigned first_row, unsigned stage) {
    unsigned lane = thread_index() % 32, row = first_row + lane / 8, word = stage * (STAGE_K / 8) + lane % 8;
    if (RARELY(stage == args.k / STAGE_K)) {
        UNROLL for (unsigned slab = 0; slab < STAGE_SLABS; slab++)
            load_piece(to, slab, args, row, word, 8 * slab);
    } else {
        UNROLL for (unsigned slab = 0; slab < STAGE_SLABS; slab++)
            load_piece<false>(to, slab, args, row, word, 8 * slab);
    }
}

/* Chunk j of a block gets pair j of each of its words, which is where wgmma looks for the partners of the
 * weights that ldmatrix and unpack_codes put in a lane. */
DEVICE void store_patch(unsigned to, unsigned slab_bytes, patch &from, unsigned options, unsigned first_row) {
    unsigned pairs[STAGE_SLABS][4];
    make_operands(pairs, from, options);
    unsigned lane = thread_index() % 32, row = lane % 8 / 2, chunk = lane % 2 * 4 + lane / 8;
    to += row * 128 + (chunk ^ (first_row % 8 + row)) * 16;
    UNROLL for (unsigned slab = 0; slab < STAGE_SLABS; slab++)
        store_matrices(to + slab * slab_bytes, pairs[slab]);
}

#if PRODUCERS

/* A producer always has the same rows: OWN_PATCHES of them in every STAGE_STRIDE-th stage. */
constexpr unsigned A_FULL_ARRIVALS = PRODUCERS < STAGE_PATCHES ? PRODUCERS : STAGE_PATCHES;
constexpr unsigned OWN_PATCHES = STAGE_PATCHES / A_FULL_ARRIVALS, STAGE_STRIDE = PRODUCERS / A_FULL_ARRIVALS;
constexpr unsigned STAGES_AHEAD = OWN_PATCHES == 1 ? 2 : 1;

/* Patches wholly past M are left as they are: a row of A reaches only its own row of C. */
template <typename Setup>
DEVICE void feed_a(const mxfp4_kernel_args &args, const assignment &work, unsigned producer,
                   Setup set_up_barriers) {
    unsigned base = shared_base(), row = producer % A_FULL_ARRIVALS * OWN_PATCHES * PATCH_ROWS;
    unsigned stage = producer / A_FULL_ARRIVALS;
    bool wanted = work.first_row + row < args.m;
    ring_cursor<A_SLOTS> at = {stage, 1};
    patch in_flight[STAGES_AHEAD][OWN_PATCHES];
    auto load = [&](unsigned buffer, unsigned i, unsigned strides) {
        if (wanted && stage + strides * STAGE_STRIDE < work.stages)
            load_patch(in_flight[buffer][i], args, work.first_row + row + i * PATCH_ROWS,
                       work.first_stage + stage + strides * STAGE_STRIDE);
    };

    UNROLL for (unsigned i = 0; i < STAGES_AHEAD * OWN_PATCHES; i++)
        load(i / OWN_PATCHES, i % OWN_PATCHES, i / OWN_PATCHES);
    set_up_barriers();
    ROLLED while (stage < work.stages) {
        UNROLL for (unsigned buffer = 0; buffer < STAGES_AHEAD && stage < work.stages; buffer++) {
            barrier_wait(base + A_EMPTY + 8 * at.slot, at.parity);
            UNROLL for (unsigned i = 0; i < OWN_PATCHES && wanted; i++) {
                unsigned first_row = row + i * PATCH_ROWS;
                store_patch(base + at.slot * A_SLOT_BYTES + first_row * 128, SLAB_BYTES, in_flight[buffer][i],
                            args.options, first_row);
                if (FENCE != 0)
                    load(buffer, i, STAGES_AHEAD);
            }
            if (FENCE == 0)
                publish_to_async_proxy();
            sync_warp();
            if (elected())
                barrier_arrive(base + A_FULL + 8 * at.slot);
            UNROLL for (unsigned i = 0; i < OWN_PATCHES && FENCE == 0; i++) load(buffer, i, STAGES_AHEAD);
            advance(at, STAGE_STRIDE);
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
    start_next_launch();
    unsigned warp = warp_index(), lane = thread_index() % 32, stage = workgroup_x();
    unsigned row = (workgroup_y() * PREPARE_WARPS + warp) * PATCH_ROWS;
    if (row >= args.m)
        return;
    patch loaded;
    load_patch(loaded, args, row, stage);
    unsigned scratch = shared_base() + warp * STAGE_SLABS * PATCH_SLAB_BYTES;
    store_patch(scratch, PATCH_SLAB_BYTES, loaded, args.options, row);
    sync_warp();
    unsigned char *to = prepared_stage(args, row, stage) + 16 * lane;
    UNROLL for (unsigned slab = 0; slab < STAGE_SLABS; slab++) {
        chunk moved;
        load_shared_x4(moved.words, scratch + slab * PATCH_SLAB_BYTES + 16 * lane);
        *(chunk *)(to + slab * SLAB_BYTES) = moved;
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
    ring_cursor<A_SLOTS> at = {0, 1};
    wait_for_previous_launch();
    ROLLED for (unsigned left = work.stages * (STAGE_K / SLOT_K); left; left--, from += A_SLOT_BYTES) {
        unsigned full = base + A_FULL + 8 * at.slot;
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
