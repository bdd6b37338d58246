/* The block-scaled formats on Hopper, in one launch: wgmma with B as its 64-row operand, so that a few rows
 * of A cost little.
 *
 *   LOADERS warps         take turns to fill the STAGES stages of a ring, which look alike in every format.
 *   GROUPS_N warpgroups   multiply a stage into fresh sums, which they scale and add to their fp32 totals.
 *                         That also keeps the FP8 tensor cores' short accumulator to one group of 128.
 *   SLICES such sets      take turns at the steps of K, which a cluster of SPLIT_K workgroups shares out.
 *
 * A stage's `full` barrier waits for its loader's copies, and its `empty` one for the warps that read it.
 * Where K is split, each warp sends each fragment of its totals to the inbox of the workgroup that owns it,
 * which adds them in a fixed order. A PERSISTENT workgroup loads its next tile while it stores the last. */
#include "previous_call.h"
#include "scaled_output.h"
#include "scaled_stage.h"

constexpr unsigned GROUPS_N = TILE_N > WGMMA_ROWS ? 2 : 1;
constexpr unsigned BLOCKS = TILE_N > 2 * WGMMA_ROWS ? 2 : 1; /* of 64 columns, a warpgroup */
constexpr unsigned SLICE_WARPS = 4 * GROUPS_N, MATH_WARPS = SLICE_WARPS * SLICES;
constexpr unsigned THREADS = (MATH_WARPS + LOADERS) * WARP, PARTS = SPLIT_K * SLICES;
constexpr unsigned FRAGMENTS_M = TILE_M / 8, FRAGMENTS_N = TILE_N / 16, FRAGMENTS = FRAGMENTS_M * FRAGMENTS_N;
constexpr unsigned FRAGMENT_BYTES = 8 * 16 * 4, SUMS = 4 * FRAGMENTS_M;

/* A barrier's phase is one bit, so no warp may come to a stage two rounds early. */
static_assert(STAGES >= LOADERS && STAGES % SLICES == 0 && LOADERS % SLICES == 0, "phases would alias");
static_assert(!PERSISTENT || PARTS == 1, "the inbox is used once");

/* Shared memory: the stages' values, their scales and their barriers, then the inbox and its barrier. */
constexpr unsigned SCALES = STAGES * STAGE_VALUE_BYTES, BARRIERS = SCALES + STAGES * STAGE_SCALE_BYTES;
constexpr unsigned INBOX = BARRIERS + STAGES * 16;
constexpr unsigned DELIVERED =
    INBOX + (PARTS > 1 ? (FRAGMENTS + SPLIT_K - 1) / SPLIT_K * PARTS * FRAGMENT_BYTES : 0);
static_assert(DELIVERED + 8 == SHARED_BYTES, "scaled.lua lays shared memory out otherwise");

DEVICE stage stage_at(unsigned index) {
    unsigned values = shared_base() + index * STAGE_VALUE_BYTES;
    unsigned scales = shared_base() + SCALES + index * STAGE_SCALE_BYTES;
    unsigned barriers = shared_base() + BARRIERS + index * 16;
    return {values + STAGE_B_BYTES, values, scales, scales + 4 * TILE_M, barriers, barriers + 8};
}

/* A tile, this workgroup's share of its steps, and how many steps the ring has carried before. */
struct task {
    dense_tile tile;
    k_share steps;
    unsigned earlier_steps;
};

DEVICE unsigned split_index() {
    return workgroup_x() % SPLIT_K;
}

template <class Body> DEVICE void for_each_task(mxfp4_kernel_args &args, Body body) {
    unsigned steps = divide_up(args.k, STEP_K);
    if constexpr (PERSISTENT) {
        unsigned tiles = divide_up(args.m, TILE_M) * divide_up(args.n, TILE_N);
        for (unsigned number = workgroup_x(), earlier = 0; number < tiles;
             number += workgroup_count_x(), earlier = (earlier + steps) % (2 * STAGES * LOADERS))
            body(task{locate_tile_in_bands<TILE_M, TILE_N>(args, number), {0, steps}, earlier});
    } else {
        dense_tile tile = locate_tile<TILE_M, TILE_N, SPLIT_K>(args);
        body(task{tile, share_of_k<SPLIT_K>(steps, tile.rank), 0});
    }
}

/* Fragment f belongs to workgroup f % SPLIT_K of the cluster. */
DEVICE unsigned owned_fragments() {
    return (FRAGMENTS + SPLIT_K - 1 - split_index()) / SPLIT_K;
}

/* A warp creates its barriers one at a time, so the math warps share them out. */
DEVICE void create_barriers(unsigned warp) {
    if (elected()) {
        if (PARTS > 1 && warp == 0)
            barrier_init(shared_base() + DELIVERED, SPLIT_K > 1 ? 1 : MATH_WARPS * WARP);
        if (SPLIT_K > 1 && warp == 0) {
            barrier_arrive_expecting(shared_base() + DELIVERED, owned_fragments() * PARTS * FRAGMENT_BYTES);
            publish_barriers();
        }
#pragma unroll 1
        for (unsigned index = warp; index < STAGES; index += MATH_WARPS) {
            barrier_init(stage_at(index).full, FULL_ARRIVALS);
            barrier_init(stage_at(index).empty, SLICE_WARPS * WARP);
        }
    }
    sync_warp();
}

DEVICE void wait_until_barriers_exist() {
    sync_some<THREADS>(1);
}

/* A loader's first copies need no barrier, so they are under way while the barriers are created. */
DEVICE void load_tile(const mxfp4_kernel_args &args, const task &work, unsigned loader, bool &has_barriers) {
    operand a = {a_row_address(args, work.tile.first_row),
                 args.a_scale + work.tile.first_row * args.a_scale_row_stride,
                 args.a_stride,
                 args.a_scale_row_stride,
                 args.a_scale_group_stride,
                 smaller(rows_left(args, work.tile), TILE_M)};
    operand b = {args.b + (unsigned long long)work.tile.first_column * args.b_stride,
                 args.b_scale + work.tile.first_column / GROUP_ROWS * args.b_scale_row_stride,
                 args.b_stride,
                 args.b_scale_row_stride,
                 args.b_scale_group_stride,
                 smaller(args.n - work.tile.first_column, TILE_N)};
#pragma unroll 1
    for (unsigned step = (loader - work.earlier_steps) % LOADERS; step < work.steps.count; step += LOADERS) {
        unsigned turn = work.earlier_steps + step;
        stage to = stage_at(turn % STAGES);
        if (has_barriers)
            barrier_wait(to.empty, (turn / STAGES + 1) % 2);
        fill_stage(to, a, b, work.steps.first + step, args.k);
        if (!has_barriers)
            wait_until_barriers_exist();
        has_barriers = true;
        hand_over(to);
    }
}

/* Which 16 columns of the tile a warp holds in one of its blocks. */
DEVICE unsigned fragment_column(unsigned warp, unsigned block) {
    return block * SLICE_WARPS + warp % SLICE_WARPS;
}

DEVICE void multiply_block(float (&sums)[SUMS], const stage &from, unsigned column) {
    unsigned long long a = swizzled_rows(from.a),
                       b = swizzled_rows(from.b + column / 4 * WGMMA_ROWS * ROW_BYTES);
    wgmma_fence();
#pragma unroll
    for (unsigned i = 0; i < 4; i++)
        wgmma_shared<MMA_TYPE, TILE_M>(sums, b + 2 * i, a + 2 * i, i > 0);
    wgmma_commit();
    wgmma_wait<0>();
#pragma unroll
    for (float &sum : sums)
        pin(sum);
}

DEVICE void load_floats(float *two, unsigned address) {
    unsigned bits[2];
    load_shared_x2(bits, address);
    UNROLL for (int i = 0; i < 2; i++) two[i] = float_from_bits(bits[i]);
}

DEVICE void add_scaled(float (&totals)[SUMS], const float (&sums)[SUMS], const stage &from, unsigned column) {
    unsigned n = (16 * column + lane_column()) % TILE_N;
    float of_column[2] = {1, 1}, of_row[2] = {1, 1};
    if constexpr (SCALES_COLUMNS && GROUP_ROWS == 1)
        load_floats(of_column, from.b_scales + 4 * n);
    else if constexpr (SCALES_COLUMNS)
        of_column[0] = of_column[1] = float_from_bits(load_shared(from.b_scales + 4 * (n / GROUP_ROWS)));
#pragma unroll
    for (unsigned i = 0; i < SUMS; i++) {
        if (SCALES_ROWS && i % 4 == 0)
            load_floats(of_row, from.a_scales + 4 * (2 * i + lane_row()));
        totals[i] += sums[i] * (of_row[i % 2] * of_column[i / 2 % 2]);
    }
}

DEVICE void multiply_tile(float (&totals)[BLOCKS][SUMS], const task &work, unsigned warp) {
    float sums[SUMS] = {};
#pragma unroll 1
    for (unsigned turn = work.earlier_steps + warp / SLICE_WARPS;
         turn < work.earlier_steps + work.steps.count; turn += SLICES) {
        stage from = stage_at(turn % STAGES);
        barrier_wait(from.full, turn / STAGES % 2);
        publish_to_async_proxy(); /* for the copies, whose loader does not wait to see them land */
#pragma unroll
        for (unsigned block = 0; block < BLOCKS; block++) {
            multiply_block(sums, from, fragment_column(warp, block));
            add_scaled(totals[block], sums, from, fragment_column(warp, block));
        }
        barrier_arrive(from.empty);
    }
}

/* A lane's first two sums; its other two are half a fragment on. */
DEVICE unsigned inbox_slot(unsigned owned, unsigned part) {
    return shared_base() + INBOX + (owned * PARTS + part) * FRAGMENT_BYTES + 8 * lane_index();
}

DEVICE void send_fragments(const float (&totals)[SUMS], unsigned column, unsigned slice) {
#pragma unroll
    for (unsigned i = 0; i < SUMS; i += 2) {
        unsigned fragment = column * FRAGMENTS_M + i / 4, owner = fragment % SPLIT_K;
        unsigned slot =
            inbox_slot(fragment / SPLIT_K, split_index() * SLICES + slice) + i % 4 * FRAGMENT_BYTES / 4;
        if constexpr (SPLIT_K > 1)
            send_pair(in_workgroup(slot, owner), totals[i], totals[i + 1],
                      in_workgroup(shared_base() + DELIVERED, owner));
        else
            store_shared_pair(slot, totals[i], totals[i + 1]);
    }
}

DEVICE void add_and_store_inbox(const mxfp4_kernel_args &args, const dense_tile &tile, unsigned warp) {
    if constexpr (SPLIT_K == 1)
        barrier_arrive(shared_base() + DELIVERED);
#pragma unroll 1
    for (unsigned owned = warp; owned < owned_fragments(); owned += MATH_WARPS) {
        unsigned fragment = owned * SPLIT_K + split_index();
        lane_output to = find_lane_output(args, tile, fragment / FRAGMENTS_M);
        barrier_wait(shared_base() + DELIVERED, 0);
        float total[4] = {};
#pragma unroll
        for (unsigned i = 0; i < 2 * PARTS; i++) {
            float pair[2];
            load_floats(pair, inbox_slot(owned, i / 2) + i % 2 * FRAGMENT_BYTES / 2);
            total[i % 2 * 2] += pair[0];
            total[i % 2 * 2 + 1] += pair[1];
        }
        store_fragments<1>(args, to, fragment % FRAGMENTS_M, total);
    }
}

DEVICE void compute_tile(const mxfp4_kernel_args &args, const task &work, unsigned warp) {
    float totals[BLOCKS][SUMS] = {};
    multiply_tile(totals, work, warp);
    if constexpr (SPLIT_K > 1) /* for the other workgroups' barriers */
        cluster_wait();
#pragma unroll
    for (unsigned block = 0; block < BLOCKS; block++) {
        unsigned column = fragment_column(warp, block);
        if (column >= FRAGMENTS_N) /* the tile is narrower than wgmma */
            continue;
        if constexpr (PARTS > 1)
            send_fragments(totals[block], column, warp / SLICE_WARPS);
        else
            store_fragments<FRAGMENTS_M>(args, find_lane_output(args, work.tile, column), 0, totals[block]);
    }
    if constexpr (PARTS > 1)
        add_and_store_inbox(args, work.tile, warp);
}

/* 128 totals and 64 sums a lane need more than an even share of the registers. */
constexpr bool TRADES_REGISTERS = BLOCKS * SUMS > 64;

DEVICE void run_loader(mxfp4_kernel_args &args, unsigned loader) {
    if constexpr (TRADES_REGISTERS)
        yield_registers<56>();
    if constexpr (SPLIT_K > 1)
        cluster_arrive();
    bool has_barriers = false;
    for_each_task(args, [&](const task &work) { load_tile(args, work, loader, has_barriers); });
    if (!has_barriers)
        wait_until_barriers_exist();
    if constexpr (SPLIT_K > 1)
        cluster_wait();
    wait_for_all_copies();
}

DEVICE void run_math(mxfp4_kernel_args &args, unsigned warp) {
    create_barriers(warp);
    if constexpr (SPLIT_K > 1)
        cluster_arrive();
    wait_until_barriers_exist();
    if constexpr (TRADES_REGISTERS)
        take_registers<224>();
    for_each_task(args, [&](const task &work) { compute_tile(args, work, warp); });
}

KERNEL(, THREADS, RESIDENT, SPLIT_K, mxfp4_kernel_args) {
    unsigned warp = warp_index();
    follow_previous_call(args, [] {});
    if (warp >= MATH_WARPS)
        run_loader(args, warp - MATH_WARPS);
    else
        run_math(args, warp);
}
