/* FP8 by FP8 with fp32 scales, for many rows of A: persistent workgroups, fed by the copy engine. The sums
 * are those of `scaled` with K left whole, bit for bit.
 *
 *   4 helper warps   make the copy engine's maps in the workspace, and fill a ring of STAGES steps of k.
 *   8 math warps     each keep 16 rows of a tile. A is wgmma's 64-row operand, so a lane has two row scales.
 *
 * A stage's `full` barrier waits for its copies, and its `empty` one for the whole cluster's math warps. */
#include "previous_call.h"
#include "scaled_prefill_feed.h"
#include "scaled_prefill_math.h"
#include "scaled_prefill_output.h"

/* The first three helpers are numbered as their matrices are. */
constexpr unsigned SCALES_HELPER = MATRICES;

DEVICE void create_barriers() {
    if (elected()) {
        UNROLL for (unsigned index = 0; index < STAGES; index++) {
            barrier_init(stage_at(index).full, FULL_ARRIVALS);
            barrier_init(stage_at(index).empty, EMPTY_ARRIVALS);
        }
        publish_barriers();
    }
    sync_warp();
}

DEVICE void wait_until_barriers_exist() {
    if constexpr (CLUSTER_SIZE > 1)
        cluster_wait();
    sync_some<THREADS>(SETUP_BARRIER);
}

DEVICE void create_map_of(const mxfp4_kernel_args &args, unsigned which) {
    unsigned draft = shared_base() + OUTBOXES + which * MAP_BYTES;
    if (which == MATRIX_A)
        create_map(map_of(args, which), draft, args.a, args.m, args.k, args.a_stride, A_BOX_ROWS);
    else if (which == MATRIX_B)
        create_map(map_of(args, which), draft, args.b, args.n, args.k, args.b_stride, B_BOX_ROWS);
    else if (which == MATRIX_C && stores_boxes(args))
        create_map(map_of(args, which), draft, args.c, args.m, 2 * args.n, args.c_stride, WARP_ROWS);
}

DEVICE void run_helper(const mxfp4_kernel_args &args, unsigned helper, const corner &first_tile) {
    yield_registers<40>();
    if (helper == SCALES_HELPER) {
        feed_scales(args);
    } else if (helper == MATRIX_C) {
        if (stores_boxes(args))
            acquire_map(map_of(args, MATRIX_C));
        signal_some<(MATH_WARPS + 1) * WARP>(C_MAP_BARRIER);
    } else {
        acquire_map(map_of(args, helper));
        if (!elected())
            return;
        if (helper == MATRIX_A)
            feed_values<MATRIX_A>(args, first_tile);
        else
            feed_values<MATRIX_B>(args, first_tile);
    }
}

DEVICE corner read_corner(const stage &first) {
    unsigned words[2];
    load_shared_x2(words, first.corner);
    return {words[MATRIX_A], words[MATRIX_B]};
}

/* Every store is made beside a product. A tile's last block waits for the next tile's first step. Of two
 * blocks the first goes a step before that, so that it has left the outbox by then. */
DEVICE void run_math(const mxfp4_kernel_args &args, unsigned index) {
    take_registers<232>();
    math_warp warp = {};
    warp.index = index;
    describe_stage(warp);
    if (index >= MATH_WARPS / 2)
        pass_turn(warp);
    output_path path = choose_output_path(args);
    corner tile = {};
    auto store = [&](unsigned block) {
        store_block(args, path, tile, index, block, warp.totals + block * BLOCK_N / 2);
    };
    int steps = divide_up(args.k, STEP_K);
    sync_some<(MATH_WARPS + 1) * WARP>(C_MAP_BARRIER);
    ROLLED for (unsigned task = first_task(); task < task_count(args); task = next_task(task)) {
        multiply_step<true>(warp, [&](const stage &from) {
            if (task != first_task())
                store(BLOCKS - 1);
            tile = read_corner(from);
        });
        multiply_steps(warp, steps - BLOCKS);
        if (BLOCKS > 1 && steps > 1)
            multiply_step<false>(warp, [&](const stage &) { store(0); });
        else if (BLOCKS > 1)
            store(0);
    }
    store(BLOCKS - 1);
    if (index < MATH_WARPS / 2) /* takes up the last turn that was passed */
        wait_for_turn(warp);
    wait_for_outbox();
}

KERNEL(, THREADS, 1, CLUSTER_SIZE, mxfp4_kernel_args) {
    unsigned warp = warp_index();
    if (warp == MATH_WARPS + SCALES_HELPER)
        create_barriers();
    if constexpr (CLUSTER_SIZE > 1)
        cluster_arrive();
    if constexpr (PREFETCH > 0)
        prefetch_first_steps(args, warp);
    follow_previous_call(args, [] {});
    corner first_tile = {};
    if (warp >= MATH_WARPS) {
        create_map_of(args, warp - MATH_WARPS);
        first_tile = locate_task(args, first_task());
    }
    wait_until_barriers_exist();
    if (warp >= MATH_WARPS)
        run_helper(args, warp - MATH_WARPS, first_tile);
    else
        run_math(args, warp);
}
