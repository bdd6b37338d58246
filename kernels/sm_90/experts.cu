/* The expert layer, on pipeline.h's main loop. Its launches are:
 *
 *   _sort     (many tokens) groups the slots into tiles. Otherwise each workgroup scans the ids itself.
 *   _prepare  (without producer warps) gathers and quantises each tile's rows of x.
 *   main      the first product. Its epilogue applies the gate, and leaves h quantised.
 *   _down     the second product, to one row for each slot.
 *   _combine  each token's weighted sum of those rows.
 *
 * Each launch overlaps the one before, so the products fetch weights while their rows are still being made. A
 * launch lets the next start once the tiles' records are in place, and ends only after the one before. */
#include "gated_output.h"
#include "pipeline.h"
#include "previous_call.h"

PIPELINE_PARAMETERS(gate_up_parameters, );
PIPELINE_PARAMETERS(down_parameters, DOWN_);
using gate_up_layout = pipeline_layout<gate_up_parameters>;
using down_layout = pipeline_layout<down_parameters>;

/* A tile's record follows the main loop's shared memory. */
template <class L>
DEVICE expert_tile locate_product_tile(const mxfp4_moe_kernel_args &args, unsigned columns) {
    return locate_expert_tile<L::threads, (L::shared_bytes + 15) / 16 * 16, L::tile_n, L::split>(args,
                                                                                                 columns);
}

/* Where no slot has an expert here, some workgroup must still wait for the launch before. */
DEVICE bool is_idle(const expert_tile &tile) {
    if (!tile.rows && workgroup_x() == 0)
        wait_for_previous_launch();
    return !tile.rows;
}

#if SORTS
KERNEL(_sort, SORT_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    follow_previous_launch();
    sort_slots(args, (unsigned *)lay_out_workspace(args).records);
}
#endif

#if !PRODUCERS
/* A workgroup has one stage of a tile. */
KERNEL(_prepare, 32 * PREPARE_WARPS, 1, 1, mxfp4_moe_kernel_args) {
    follow_previous_launch();
    expert_tile tile =
        locate_expert_tile<32 * PREPARE_WARPS, PREPARE_WARPS * 2048, STAGE_K, 1>(args, args.hidden);
    ROLLED for (unsigned row = warp_index() / 2 * PATCH_ROWS; row < tile.rows; row += PREPARE_ROWS) {
        prepare_patch(gate_up_product(args, 0), tile, row, tile.first_column / STAGE_K);
        sync_warp();
    }
}
#endif

KERNEL(, THREADS, RESIDENT, SPLIT, mxfp4_moe_kernel_args) {
    using output = gated_output<gate_up_layout>;
    if (PRODUCERS)
        wait_for_previous_launch();
    start_next_launch();
    expert_tile tile = locate_product_tile<gate_up_layout>(args, 2 * args.intermediate);
    if (is_idle(tile))
        return;
    tile.rows_in_halves = args.options & OPTION_ROWS_HALVES;
    mxfp4_kernel_args product = gate_up_product(args, tile.expert);
    run_pipeline<gate_up_layout>(
        product, tile, warp_index(), [&] { return output::share_out(product, tile); },
        [&](const gated_share &share) { output::store(args, tile, share); });
}

KERNEL(_down, DOWN_THREADS, DOWN_RESIDENT, DOWN_SPLIT, mxfp4_moe_kernel_args) {
    start_next_launch();
    expert_tile tile = locate_product_tile<down_layout>(args, args.hidden);
    if (!is_idle(tile))
        run_pipeline<down_layout>(down_product(args, tile.expert), tile, warp_index());
}

/* A thread has 8 columns of one token. Lane j looks slot j up, and the loads of BATCH slots are in flight
 * together. */
KERNEL(_combine, COMBINE_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    constexpr unsigned BATCH = 4;
    unsigned lane = thread_index() % 32, column = (workgroup_x() * COMBINE_THREADS + thread_index()) * 8;
    unsigned first_slot = workgroup_y() * args.top_k, weight = 0;
    if (lane < args.top_k)
        load_global<1>(&weight, args.weights + first_slot + lane);
    unsigned present =
        lanes_where(lane < args.top_k && local_expert(args, load_id(args, first_slot + lane)) != NO_EXPERT);
    const unsigned char *rows =
        lay_out_workspace(args).slot_results + ((unsigned long long)first_slot * args.hidden + column) * 2;
    if (args.options & OPTION_OVERLAPS)
        start_next_launch();
    wait_for_previous_launch();
    float sums[8] = {};
    ROLLED for (unsigned first = 0; present >> first; first += BATCH) {
        unsigned pairs[BATCH][4];
        UNROLL for (unsigned i = 0; i < BATCH; i++)
            load_global_or_zero<4>(pairs[i], rows + (first + i) * 2 * args.hidden,
                                   present >> (first + i) & 1 && column < args.hidden);
        UNROLL for (unsigned i = 0; i < BATCH; i++) {
            float factor = present >> (first + i) & 1 ? float_from_bits(shuffle_from(weight, first + i)) : 0;
            UNROLL for (unsigned j = 0; j < 8; j++) sums[j] +=
                factor * float_from_bits(j % 2 ? pairs[i][j / 2] & 0xFFFF0000 : pairs[i][j / 2] << 16);
        }
    }
    chunk y;
    UNROLL for (unsigned j = 0; j < 4; j++) y.words[j] = pack_bf16x2(sums[2 * j], sums[2 * j + 1]);
    if (column < args.hidden)
        *(chunk *)(args.y + (unsigned long long)workgroup_y() * args.y_stride + 2 * column) = y;
}
