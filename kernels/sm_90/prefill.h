/* The main loop for many rows, in dense products and experts. An earlier launch has prepared A. A workgroup
 * stays on its multiprocessor and takes tile after tile, so the next tile's operands arrive while the last
 * one is stored. Or else a cluster splits the K of its only tile. L is a prefill_layout.
 *
 *   loader     One warpgroup copies runs of A and of the weights into a ring, with "full" and "empty"
 *              barriers.
 *   consumers  Each other warpgroup has its own panels of weights, which it dequantises into the tensor
 *              cores' register operand, and multiplies by all the tile's rows. */
#ifndef SM_90_PREFILL_H
#define SM_90_PREFILL_H

#include "prefill_bf16.h"
#include "prefill_fp8.h"
#include "prefill_loader.h"
#include "prefill_output.h"

/* Multiplies the tile's first `rows`, and calls finish(totals), which are an array by panel. GATHERED: the
 * loader has used load_gathered_tile. Each height has its own finish: where their totals met, ptxas would
 * find no registers for them, and serialise wgmma. */
template <class L, bool GATHERED, typename Finish>
DEVICE void multiply_tile(const mxfp4_kernel_args &args, unsigned rows, const weight_places &places,
                          unsigned group, typename L::cursor &at, Finish finish) {
    with_height(rows, [&](auto tall) {
        constexpr unsigned ROWS = decltype(tall)::value;
        float totals[L::own_panels][ROWS / 2] = {};
        if (L::split == 1 || own_runs<L>(args).count) {
            if constexpr (IN_FP8)
                multiply_in_fp8<L, GATHERED, ROWS>(totals, args, places, group, at);
            else
                multiply_in_bf16<L, GATHERED, ROWS>(totals, args, places, at);
        }
        finish(totals);
    });
}

/* Every thread of the workgroup calls this. Once the launch before has ended, the loaders call load(cursor),
 * and the consumers consume(warpgroup, cursor). With EARLY_WEIGHTS the loaders start at once: see
 * load_prepared_tile. */
template <class L, bool EARLY_WEIGHTS = false, typename Load, typename Consume>
DEVICE void run_prefill(Load load, Consume consume) {
    unsigned group = warp_index() / 4;
    typename L::cursor at = {{0, 0}, uniform(shared_base())};
    if (thread_index() < L::stages) {
        stage own = L::stage_at({{thread_index(), 0}, at.base});
        barrier_init(own.full, FULL_ARRIVALS);
        barrier_init(own.empty, L::consumers);
        publish_barriers();
    }
    unsigned slot = thread_index() - 32; /* the next warp opens a cluster's inbox */
    bool opens_slot = L::split > 1 && slot < L::inbox_slots;
    if (opens_slot) {
        barrier_init(inbox_barrier<L>(slot), 1);
        publish_barriers();
    }
    sync_some<L::threads>(EVERYONE);
    if (opens_slot)
        expect_parts<L>(slot);
    if (!EARLY_WEIGHTS || group != L::groups)
        wait_for_previous_launch();
    if (group == L::groups) {
        yield_registers<L::loader_registers>();
        load(at);
        wait_for_all_copies();
        if (L::split > 1)
            wait_for_free_rings();
    } else {
        take_registers<L::consumer_registers>();
        if (group + 1 == L::groups)
            pass_turn<L>(group);
        consume(group, at);
        if (group == 0)
            await_turn<L>(group);
    }
}

#endif
