/* How a math warp of the `scaled_prefill` family takes steps of k from the ring into its totals.
 *
 * Scaling a product takes nearly as long as making it, and the other warpgroup's product must hide that. So
 * whatever else a step needs is done while the warp's own product is under way. */
#ifndef SM_90_SCALED_PREFILL_MATH_H
#define SM_90_SCALED_PREFILL_MATH_H

#include "scaled_prefill_layout.h"

/* One lane's arrival would do, but racecheck orders only the reads of lanes that arrive. */
constexpr unsigned EMPTY_ARRIVALS = MATH_WARPS * (WARP + CLUSTER_SIZE - 1);

/* Where registers allow, two products are under way at once, and the first is scaled beside the second. They
 * are two steps of 128 columns, or the halves of 192. */
constexpr bool PAIRS_STEPS = TILE_N == 128, HALVES_BLOCK = TILE_N == 192;
constexpr unsigned PRODUCT_N = HALVES_BLOCK ? BLOCK_N / 2 : BLOCK_N, PRODUCT_SUMS = PRODUCT_N / 2;

struct math_warp {
    unsigned index;
    ring_place place;
    bool knows_full;         /* of the stage at that place */
    unsigned long long a, b; /* wgmma's descriptors for it */
    float sums[BLOCKS == 1 ? 2 : 1][PRODUCT_SUMS], totals[TILE_N / 2];
};

/* Left to themselves, the two warpgroups may interleave their products, and then both scale at once. */
DEVICE void wait_for_turn(const math_warp &warp) {
    if constexpr (TURNS)
        sync_some<MATH_WARPS * WARP>(TURN_BARRIERS + warp.index / 4);
}

DEVICE void pass_turn(const math_warp &warp) {
    if constexpr (TURNS)
        signal_some<MATH_WARPS * WARP>(TURN_BARRIERS + (warp.index / 4 ^ 1));
}

DEVICE void describe_stage(math_warp &warp) {
    unsigned offset = warp.place.index * (STAGE_VALUE_BYTES / 16);
    warp.a = swizzled_rows(stage_at(0).a + warp.index / 4 * 4 * WARP_ROWS * ROW_BYTES) + offset;
    warp.b = swizzled_rows(stage_at(0).b) + offset;
}

DEVICE stage open_stage(const math_warp &warp) {
    stage from = stage_at(warp.place.index);
    if (RARELY(!warp.knows_full))
        barrier_wait(from.full, warp.place.lap);
    return from;
}

DEVICE void look_ahead(math_warp &warp) {
    advance(warp.place);
    describe_stage(warp);
    warp.knows_full = barrier_test(stage_at(warp.place.index).full, warp.place.lap);
}

DEVICE void release(const stage &done) {
    barrier_arrive(done.empty);
    if (CLUSTER_SIZE > 1 && elected())
        barrier_arrive_in_cluster(in_workgroup(done.empty, cluster_rank() ^ 1));
}

struct step_scales {
    float of_row[2], of_span[SPANS];
};

DEVICE float load_scale(bool exists, unsigned address) {
    return exists ? float_from_bits(load_shared(address)) : 1;
}

DEVICE step_scales load_scales(const math_warp &warp, const stage &from) {
    unsigned row = warp.index * WARP_ROWS + lane_index() / 4;
    step_scales scales;
    UNROLL for (unsigned i = 0; i < 2; i++) scales.of_row[i] =
        load_scale(SCALES_ROWS, from.a_scales + 4 * (row + 8 * i));
    UNROLL for (unsigned i = 0; i < SPANS; i++) scales.of_span[i] =
        load_scale(SCALES_COLUMNS, from.b_scales + 4 * i);
    return scales;
}

DEVICE void start_product(float *sums, unsigned long long a, unsigned long long b, unsigned column) {
    wgmma_fence();
    UNROLL for (unsigned i = 0; i < 4; i++)
        wgmma_shared<MMA_TYPE, PRODUCT_N>(sums, a + 2 * i, b + column * ROW_BYTES / 16 + 2 * i, i > 0);
    wgmma_commit();
}

/* Waits for all but LATER products, and adds this one to the totals. If it was the last to read a stage,
 * `done` is that stage. */
template <bool FIRST_STEP, unsigned LATER>
DEVICE void finish_product(float *totals, float *sums, const step_scales &scales, unsigned column,
                           const stage *done) {
    float factors[SPANS][2];
    UNROLL for (unsigned span = column / SPAN_N; span * SPAN_N < column + PRODUCT_N; span++) {
        UNROLL for (unsigned i = 0; i < 2; i++)
            pin(factors[span][i] = scales.of_row[i] * scales.of_span[span]);
    }
    wgmma_wait<LATER>();
    UNROLL for (unsigned i = 0; i < PRODUCT_SUMS; i++) pin(sums[i]);
    if (done)
        release(*done);
    UNROLL for (unsigned i = 0; i < PRODUCT_SUMS; i++) {
        float &total = totals[column / 2 + i];
        pin(total = (FIRST_STEP ? 0 : total) + sums[i] * factors[(column + 2 * i) / SPAN_N][i / 2 % 2]);
    }
}

/* Calls beside_last_block(stage) while the last block's products are under way. The totals of the blocks
 * before it then include this step, and its own do not. */
template <bool FIRST_STEP, typename Other>
DEVICE void multiply_step(math_warp &warp, Other beside_last_block) {
    stage from = open_stage(warp);
    step_scales scales = load_scales(warp, from);
    UNROLL for (unsigned column = 0; column < TILE_N; column += BLOCK_N) {
        const stage *done = column + BLOCK_N == TILE_N ? &from : nullptr;
        wait_for_turn(warp);
        start_product(warp.sums[0], warp.a, warp.b, column);
        if constexpr (HALVES_BLOCK)
            start_product(warp.sums[HALVES_BLOCK], warp.a, warp.b, PRODUCT_N);
        pass_turn(warp);
        if (done) {
            beside_last_block(from);
            look_ahead(warp);
        }
        if constexpr (HALVES_BLOCK)
            finish_product<FIRST_STEP, 1>(warp.totals, warp.sums[0], scales, 0, nullptr);
        finish_product<FIRST_STEP, 0>(warp.totals, warp.sums[HALVES_BLOCK], scales,
                                      column + BLOCK_N - PRODUCT_N, done);
    }
}

DEVICE void multiply_two_steps(math_warp &warp) {
    stage first = open_stage(warp);
    step_scales first_scales = load_scales(warp, first);
    unsigned long long first_a = warp.a, first_b = warp.b;
    look_ahead(warp);
    wait_for_turn(warp);
    start_product(warp.sums[0], first_a, first_b, 0);
    stage second = open_stage(warp);
    step_scales second_scales = load_scales(warp, second);
    start_product(warp.sums[PAIRS_STEPS], warp.a, warp.b, 0);
    pass_turn(warp);
    finish_product<false, 1>(warp.totals, warp.sums[0], first_scales, 0, &first);
    look_ahead(warp);
    finish_product<false, 0>(warp.totals, warp.sums[PAIRS_STEPS], second_scales, 0, &second);
}

DEVICE void multiply_steps(math_warp &warp, int count) {
    ROLLED for (; PAIRS_STEPS && count > 1; count -= 2) multiply_two_steps(warp);
    ROLLED for (; count > 0; count--) multiply_step<false>(warp, [](const stage &) {});
}

#endif
