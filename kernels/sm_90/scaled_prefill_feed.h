/* How three warps of the `scaled_prefill` family fill its ring: with A, with B, and with their scales. */
#ifndef SM_90_SCALED_PREFILL_FEED_H
#define SM_90_SCALED_PREFILL_FEED_H

#include "scaled_prefill_layout.h"

/* Workgroups that need the same rows load a share each, for all. */
constexpr unsigned A_BOX_ROWS = TILE_M / CLUSTER_N, B_BOX_ROWS = TILE_N / CLUSTER_M;
static_assert(CLUSTER_M == 1 || CLUSTER_N == 1, "a box goes to one workgroup, or to all");

constexpr unsigned FULL_ARRIVALS = 2 + WARP;

/* Memory's latency then passes while the maps are made. Each line is asked for once in the whole grid. */
DEVICE void prefetch_first_steps(const mxfp4_kernel_args &args, unsigned warp) {
    unsigned row = workgroup_x() * WARP + lane_index(), k = warp / 2 * STEP_K;
    if (k >= smaller(args.k, PREFETCH * STEP_K))
        return;
    if (warp % 2 == 0 && row < args.m)
        prefetch_line(a_row_address(args, row) + k);
    if (warp % 2 == 1 && row < args.n)
        prefetch_line(args.b + (unsigned long long)row * args.b_stride + k);
}

DEVICE stage claim_stage(ring_place &place) {
    stage next = stage_at(place.index);
    barrier_wait(next.empty, place.lap ^ 1);
    advance(place);
    return next;
}

/* One lane calls this. `tile` is that of the first task. */
template <matrix WHICH> DEVICE void feed_values(const mxfp4_kernel_args &args, corner tile) {
    constexpr bool IS_A = WHICH == MATRIX_A;
    constexpr unsigned ROWS = IS_A ? TILE_M : TILE_N, SHARERS = IS_A ? CLUSTER_N : CLUSTER_M;
    unsigned share = cluster_rank() % SHARERS * (ROWS / SHARERS);
    ring_place place = {};
    ROLLED for (unsigned task = first_task(); task < task_count(args); task = next_task(task)) {
        unsigned first = IS_A ? tile.row : tile.column;
        ROLLED for (unsigned k = 0; k < args.k; k += STEP_K) {
            stage to = claim_stage(place);
            if (k == 0)
                store_shared(to.corner + 4 * WHICH, first);
            barrier_arrive_expecting(to.full, ROWS * ROW_BYTES);
            load_box<SHARERS>((IS_A ? to.a : to.b) + share * ROW_BYTES, map_of(args, WHICH), first + share, k,
                              to.full);
        }
        if (next_task(task) < task_count(args))
            tile = locate_task(args, next_task(task));
    }
    /* The workgroup must outlive the other's arrivals at its barriers. */
    ROLLED for (unsigned i = 0; i < STAGES && SHARERS > 1; i++) claim_stage(place);
}

/* Scales may have any strides, which the copy engine does not take. Rows past an operand repeat its last. */
DEVICE void feed_scales(const mxfp4_kernel_args &args) {
    unsigned lane = lane_index();
    ring_place place = {};
    ROLLED for (unsigned task = first_task(); task < task_count(args); task = next_task(task)) {
        corner tile = locate_task(args, task);
        unsigned b_offset =
            smaller(tile.column + lane * SPAN_N, args.n - 1) / GROUP_ROWS * args.b_scale_row_stride;
        ROLLED for (unsigned step = 0; step * STEP_K < args.k; step++) {
            stage to = claim_stage(place);
            UNROLL for (unsigned row = 0; row < TILE_M && SCALES_ROWS; row += WARP) {
                unsigned offset = smaller(tile.row + row + lane, args.m - 1) * args.a_scale_row_stride;
                copy_word_async(to.a_scales + 4 * (row + lane),
                                args.a_scale + (offset + step * args.a_scale_group_stride));
            }
            if (SCALES_COLUMNS && lane < SPANS)
                copy_word_async(to.b_scales + 4 * lane,
                                args.b_scale + (b_offset + step * args.b_scale_group_stride));
            barrier_arrive_after_copies(to.full);
        }
    }
    wait_for_all_copies();
}

#endif
