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
#include "combine.h"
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
    sort_slots(args, record_in_workspace(args, 0));
}
#endif

#if !PRODUCERS
/* A workgroup has one stage of a tile. */
KERNEL(_prepare, 32 * PREPARE_WARPS, 1, 1, mxfp4_moe_kernel_args) {
    follow_previous_launch();
    expert_tile tile =
        locate_expert_tile<32 * PREPARE_WARPS, PREPARE_WARPS * 2048, STAGE_K, 1>(args, args.hidden);
    ROLLED for (unsigned row = warp_index() / 2 * PATCH_ROWS; row < tile.rows; row += PREPARE_ROWS) {
        prepare_patch(gate_up_product(args, 0, lay_out_workspace(args).x), tile, row,
                      tile.first_column / STAGE_K);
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
    mxfp4_kernel_args product = gate_up_product(args, tile.expert, lay_out_workspace(args).x);
    run_pipeline<gate_up_layout>(
        product, tile, warp_index(), [&] { return output::share_out(product, tile); },
        [&](const gated_share &share) { output::store(args, tile, share); });
}

KERNEL(_down, DOWN_THREADS, DOWN_RESIDENT, DOWN_SPLIT, mxfp4_moe_kernel_args) {
    start_next_launch();
    expert_tile tile = locate_product_tile<down_layout>(args, args.hidden);
    layer_workspace parts = lay_out_workspace(args);
    if (!is_idle(tile))
        run_pipeline<down_layout>(down_product(args, tile.expert, parts.h, parts.slot_results), tile,
                                  warp_index());
}

KERNEL(_combine, COMBINE_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    combine_slots(args, lay_out_workspace(args).slot_results);
}
