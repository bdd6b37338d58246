/* How the `scaled_prefill` family divides C among workgroups, and lays out its memory. */
#ifndef SM_90_SCALED_PREFILL_LAYOUT_H
#define SM_90_SCALED_PREFILL_LAYOUT_H

#include "scaled_instructions.h"
#include "tensor_instructions.h"
#include "work.h"

#include "../scaled.h"

constexpr unsigned WARP = 32, WARP_ROWS = 16, ROW_BYTES = 128, STEP_K = 128;
constexpr unsigned MATH_WARPS = 8, TILE_M = MATH_WARPS * WARP_ROWS, THREADS = (MATH_WARPS + 4) * WARP;

/* A lane has no room for 256 columns of both sums and totals, so that tile is two blocks. */
constexpr unsigned BLOCKS = TILE_N / BLOCK_N;

/* The columns that share a scale, wherever the tile lies. */
constexpr unsigned ALIGNED_N = TILE_N % 128 ? 64 : 128;
constexpr unsigned SPAN_N = SCALES_COLUMNS && GROUP_ROWS < ALIGNED_N ? GROUP_ROWS : ALIGNED_N;
constexpr unsigned SPANS = TILE_N / SPAN_N, MOST_SPANS = 8;
static_assert(SPANS <= MOST_SPANS, "a stage has no room for B's scales");

/* Shared memory: the stages' values, each math warp's outbox, the stages' scales, and their barriers. */
constexpr unsigned STAGE_VALUE_BYTES = (TILE_M + TILE_N) * ROW_BYTES;
constexpr unsigned STAGE_SCALE_BYTES = 4 * (TILE_M + MOST_SPANS) + 16;
constexpr unsigned BOX_N = 64, BOX_BYTES = WARP_ROWS * ROW_BYTES, OUTBOX_BYTES = BLOCK_N / BOX_N * BOX_BYTES;
constexpr unsigned OUTBOXES = STAGES * STAGE_VALUE_BYTES, SCALES = OUTBOXES + MATH_WARPS * OUTBOX_BYTES;
constexpr unsigned BARRIERS = SCALES + STAGES * STAGE_SCALE_BYTES;
static_assert(BARRIERS + STAGES * 16 == SHARED_BYTES, "scaled_prefill.lua lays shared memory out otherwise");

/* The numbers for sync_some. Each math warpgroup has one for its turn. */
constexpr unsigned SETUP_BARRIER = 1, C_MAP_BARRIER = 2, TURN_BARRIERS = 3;

DEVICE unsigned lane_index() {
    return thread_index() % WARP;
}

/* Addresses in shared memory. A tile's first stage brings its corner, so math warps need not divide. */
struct stage {
    unsigned a, b, a_scales, b_scales, corner, full, empty;
};

/* A place in the ring of stages, and the parity of the laps so far. */
struct ring_place {
    unsigned index, lap;
};

DEVICE stage stage_at(unsigned index) {
    unsigned values = shared_base() + index * STAGE_VALUE_BYTES;
    unsigned scales = shared_base() + SCALES + index * STAGE_SCALE_BYTES;
    unsigned barriers = shared_base() + BARRIERS + index * 16;
    return {values,
            values + TILE_M * ROW_BYTES,
            scales,
            scales + 4 * TILE_M,
            scales + 4 * (TILE_M + MOST_SPANS),
            barriers,
            barriers + 8};
}

DEVICE void advance(ring_place &place) {
    bool wraps = place.index == STAGES - 1;
    place = {wraps ? 0 : place.index + 1, place.lap ^ wraps};
}

/* The workspace holds each workgroup's maps. */
enum matrix { MATRIX_A, MATRIX_B, MATRIX_C, MATRICES };

DEVICE unsigned char *map_of(const mxfp4_kernel_args &args, unsigned which) {
    unsigned padding = -(unsigned)(unsigned long long)args.workspace % MAP_BYTES;
    return args.workspace + (padding + (workgroup_x() * MATRICES + which) * MAP_BYTES);
}

/* A cluster takes CLUSTER_M x CLUSTER_N neighbouring tiles at a time. Some may lie outside C. */
DEVICE unsigned cluster_rank() {
    return workgroup_x() % CLUSTER_SIZE;
}

DEVICE unsigned first_task() {
    return workgroup_x() / CLUSTER_SIZE;
}

DEVICE unsigned next_task(unsigned task) {
    return task + workgroup_count_x() / CLUSTER_SIZE;
}

DEVICE unsigned task_count(const mxfp4_kernel_args &args) {
    return divide_up(args.m, CLUSTER_M * TILE_M) * divide_up(args.n, CLUSTER_N * TILE_N);
}

/* A tile's first row and column. */
struct corner {
    unsigned row, column;
};

/* Clusters go through C in bands of BAND_HEIGHT tasks. A tall band has them share more of their operands in
 * L2, and a low one writes longer runs of C. */
DEVICE corner locate_task(const mxfp4_kernel_args &args, unsigned task) {
    unsigned down = divide_up(args.m, CLUSTER_M * TILE_M), across = divide_up(args.n, CLUSTER_N * TILE_N);
    unsigned top = task / (BAND_HEIGHT * across) * BAND_HEIGHT, height = smaller(down - top, BAND_HEIGHT);
    unsigned within = task - top * across;
    return {((top + within % height) * CLUSTER_M + cluster_rank() % CLUSTER_M) * TILE_M,
            (within / height * CLUSTER_N + cluster_rank() / CLUSTER_M) * TILE_N};
}

#endif
