/* The main loop from decoding to prefill, for dense products and experts. Dequantised weights are the tensor
 * cores' register operand, and TILE_M rows of A their narrow one. L is a pipeline_layout.
 *
 *   products wgmma, or with WARP_MMA each warp's own mma.sync. wgmma holds up other instructions for longer
 *            than a few rows are worth, but shares A's reads among four warps.
 *   weights  Each consumer warp has warp_n rows and a ring of its own, which it refills by bulk copies as
 *            soon as it has read a slot. So the only barrier is "full".
 *   A        One ring for the workgroup, in bf16, with "full" and "empty" barriers. Either producer warps
 *            quantise into it, or, if there are none, an earlier launch has prepared all of A in the
 *            workspace and one warp copies from there. The weights' rings fill while that launch runs.
 *   K        The `split` workgroups of a cluster take a run of stages each, and groups_k sets of consumers
 *            take turns at those. output.h adds the parts up. */
#ifndef SM_90_PIPELINE_H
#define SM_90_PIPELINE_H

#include "pipeline_feed.h"
#include "pipeline_weights.h"

template <class L, unsigned ROWS>
DEVICE void multiply_by_warp(float (*sums)[TILE_M / 2], const unsigned (*fragments)[4], unsigned a_slot,
                             unsigned step) {
    unsigned lane = thread_index() % 32;
    UNROLL for (unsigned own = 0; own < L::step_blocks; own++) {
        unsigned block = (step * L::step_blocks + own) % L::slot_blocks;
        unsigned chunk = a_slot + block / 2 * SLAB_BYTES + swizzled_chunk(lane % 8, block % 2 * 4 + lane / 8);
        UNROLL for (unsigned eights = 0; eights < ROWS / 8; eights++) {
            unsigned a[4];
            load_matrices(a, chunk + eights * 1024);
            UNROLL for (unsigned i = 0; i < 2 * L::weight_groups; i++) {
                unsigned group = i % L::weight_groups, half = i / L::weight_groups;
                mma_bf16(sums[group] + 4 * eights, fragments[2 * (group + own) + half], a + 2 * half);
            }
        }
    }
}

template <class L, unsigned ROWS>
DEVICE void multiply_by_warpgroup(float (*sums)[TILE_M / 2], const unsigned (*fragments)[4],
                                  unsigned long long a_slot, unsigned step) {
    wgmma_fence();
    UNROLL for (unsigned i = 0; i < 4; i++) {
        unsigned group = i % L::weight_groups, sixteens = i / L::weight_groups;
        unsigned k = step * L::step_blocks % L::slot_blocks * 32 + 16 * sixteens;
        wgmma_bf16<ROWS>(sums[group], fragments[2 * group + sixteens],
                         a_slot + (k / 64 * SLAB_BYTES + k % 64 * 2) / 16);
    }
    wgmma_commit();
}

/* Multiplies the tile's first ROWS. A step's wgmma run while the next is dequantised, so a slot of A is free
 * one step after its last. STOPS_AT_K leaves out the steps past K, for a test in each. */
template <class L, unsigned ROWS, bool STOPS_AT_K>
DEVICE void consume(float (*sums)[TILE_M / 2], const mxfp4_kernel_args &args, k_share stages,
                    const weight_stream<L> &weights, unsigned warp) {
    unsigned base = shared_base(), turn = warp / L::warps_n, finished_slot = 0, fragments[2][4][4];
    unsigned long long a_ring = swizzled_rows(base);
    ring_cursor<L::stages, L::weights_lap> weights_at = {0, 0};
    typename L::a_cursor a_at = {turn, 0};
    ROLLED for (unsigned stage = turn; stage < stages.count; stage += L::groups_k) {
        unsigned slot = weights.ring + weights_at.slot * L::weight_slot_bytes, codes[2][4];
        unsigned blocks = blocks_left<L>(args, stages, stage);
        stage_scales<L> scales;
        barrier_wait(weights.barriers + 8 * weights_at.slot, weights_at.parity);
        read_codes<L>(codes[0], slot, 0);
        read_scales(scales, weights, slot, blocks);
        UNROLL for (unsigned step = 0; step < L::stage_steps; step++) {
            bool opens_slot = step * L::step_blocks % L::slot_blocks == 0;
            unsigned refill = stage + L::stages * L::groups_k;
            if (STOPS_AT_K && step > 0 && RARELY(step * L::step_blocks >= blocks))
                goto finished; /* a break would join the loop's back edge with other wgmma in flight */
            if (step + 1 < L::stage_steps)
                read_codes<L>(codes[(step + 1) % 2], slot, step + 1);
            dequantize_step(fragments[step % 2], codes[step % 2], scales, step);
            if (opens_slot)
                barrier_wait(base + L::a_full + 8 * a_at.slot, a_at.parity);
            if constexpr (WARP_MMA)
                multiply_by_warp<L, ROWS>(sums, fragments[step % 2], base + a_at.slot * L::a_slot_bytes,
                                          step);
            else
                multiply_by_warpgroup<L, ROWS>(sums, fragments[step % 2],
                                               a_ring + a_at.slot * (L::a_slot_bytes / 16), step);
            if (L::weights_lap && step + 1 == L::stage_steps && refill < stages.count)
                request_weights(weights, weights_at.slot, refill, blocks_left<L>(args, stages, refill));
            if (!WARP_MMA)
                wgmma_wait<1>();
            if (L::a_laps && opens_slot && (step > 0 || stage != turn))
                arrive_as_warp(base + L::a_empty + 8 * finished_slot);
            if ((step + 1) * L::step_blocks % L::slot_blocks == 0) {
                finished_slot = a_at.slot;
                advance(a_at, L::groups_k);
            }
        }
        advance(weights_at, 1);
    }
finished:
    if (!WARP_MMA)
        wgmma_wait<0>();
    UNROLL for (unsigned i = 0; i < L::weight_groups * ROWS / 2; i++)
        pin(sums[i / (ROWS / 2)][i % (ROWS / 2)]);
}

/* An expert's last tile is seldom full, so wgmma takes the fewest of these heights that holds its rows. */
template <class L, unsigned ROWS, unsigned... FEWER>
DEVICE void consume_fewest(float (*sums)[TILE_M / 2], const mxfp4_kernel_args &args, k_share stages,
                           const weight_stream<L> &weights, unsigned warp, unsigned rows) {
    if constexpr (sizeof...(FEWER) > 0) {
        constexpr unsigned heights[] = {FEWER...};
        if (rows <= heights[0])
            return consume_fewest<L, FEWER...>(sums, args, stages, weights, warp, rows);
    }
    consume<L, ROWS, true>(sums, args, stages, weights, warp);
}

template <class L, class Tile>
DEVICE void consume_tile(float (*sums)[TILE_M / 2], const mxfp4_kernel_args &args, const Tile &tile,
                         k_share stages, const weight_stream<L> &weights, unsigned warp) {
    unsigned rows = rows_left(args, tile);
    if constexpr (!Tile::GATHERS)
        consume<L, TILE_M, false>(sums, args, stages, weights, warp);
    else if constexpr (TILE_M == 8)
        consume_fewest<L, 8>(sums, args, stages, weights, warp, rows);
    else if constexpr (TILE_M == 16)
        consume_fewest<L, 16, 8>(sums, args, stages, weights, warp, rows);
    else if constexpr (TILE_M == 32)
        consume_fewest<L, 32, 16, 8>(sums, args, stages, weights, warp, rows);
    else if constexpr (TILE_M % 3 == 0)
        consume_fewest<L, TILE_M, TILE_M / 3 * 2, TILE_M / 3>(sums, args, stages, weights, warp, rows);
    else
        consume_fewest<L, TILE_M, TILE_M / 4 * 3, TILE_M / 2, TILE_M / 4>(sums, args, stages, weights, warp,
                                                                          rows);
}

/* A warp needs nobody else to start its own ring. Only its first slot goes ahead of A, which would otherwise
 * queue behind them all. */
template <unsigned FIRST, unsigned END, class L>
DEVICE void start_weights(const weight_stream<L> &stream, const mxfp4_kernel_args &args, k_share stages,
                          unsigned turn) {
    UNROLL for (unsigned slot = FIRST; slot < END; slot++) {
        unsigned stage = turn + slot * L::groups_k;
        if (stage < stages.count) {
            create_counting_barrier(stream.barriers + 8 * slot);
            request_weights(stream, slot, stage, blocks_left<L>(args, stages, stage));
        }
    }
}

/* The consumers share this out, since a warp creates barriers one at a time. */
template <class L> DEVICE void create_barriers(unsigned warp, unsigned rank) {
    unsigned base = shared_base();
    UNROLL for (unsigned first = 0; first < L::used_slots; first += L::consumers) {
        if (first + warp < L::used_slots && elected()) {
            barrier_init(base + L::a_full + 8 * (first + warp),
                         L::producers ? ARRIVING_LANES * L::a_full_arrivals : 1);
            if (L::a_laps)
                barrier_init(base + L::a_empty + 8 * (first + warp), ARRIVING_LANES * L::warps_n);
            publish_barriers();
        }
    }
    if (L::split > 1 && warp == L::consumers - 1)
        L::output::expect_sums(base + L::inbox_full, rank);
}

template <class L> DEVICE void wait_for_barriers() {
    sync_some<L::threads>(0);
    if (L::split > 1 && !L::remote_sums_wait)
        cluster_arrive();
}

/* Nobody sends sums until every inbox is ready: at once, or when the rings that it replaces are idle. */
template <class L> DEVICE void wait_for_inboxes() {
    if (L::remote_sums_wait)
        cluster_arrive();
    if (L::split > 1)
        cluster_wait();
}

template <class L, class Tile, typename Plan, typename Finish>
DEVICE void run_consumer(const mxfp4_kernel_args &args, const Tile &tile, k_share stages, unsigned warp,
                         Plan plan_output, Finish finish) {
    using output = typename L::output;
    unsigned turn = warp / L::warps_n;
    auto column_of = [&](unsigned group) {
        return column_of_group<L::weight_groups>(tile, warp % L::warps_n, group);
    };
    weight_stream<L> weights = open_weights<L>(args, tile, stages, warp);
    start_weights<0, 1>(weights, args, stages, turn);
    create_barriers<L>(warp, tile.rank);
    wait_for_barriers<L>();
    start_weights<1, L::stages>(weights, args, stages, turn);
    sync_warp();
    if constexpr (L::consumer_registers > 0)
        take_registers<L::consumer_registers>();

    /* Before the operands come this costs no time, but it holds registers. */
    constexpr bool PLANS_EARLY =
        L::weight_groups * TILE_M / 2 + 70 <= 65536 / L::resident / L::threads / 8 * 8;
    decltype(plan_output()) share;
    unsigned places[L::weight_groups];
    auto plan = [&] {
        share = plan_output();
        UNROLL for (unsigned group = 0; group < L::weight_groups; group++) {
            places[group] = output::place_of(tile.rank, turn, column_of(group));
            pin(places[group]);
        }
    };
    if (PLANS_EARLY)
        plan();
    float sums[L::weight_groups][TILE_M / 2] = {};
    consume_tile(sums, args, tile, stages, weights, warp);

    unsigned barrier = shared_base() + L::inbox_full;
    auto deliver = [&](bool staying) {
        UNROLL for (unsigned group = 0; group < L::weight_groups; group++) {
            unsigned owner = output::owner_of(column_of(group));
            if ((owner == tile.rank) == staying)
                output::deliver(places[group], owner, tile.rank, barrier, sums[group]);
        }
    };
    if (!PLANS_EARLY)
        plan();
    wait_for_inboxes<L>();
    deliver(false);
    if (L::own_sums_wait && !L::remote_sums_wait)
        sync_some<32 * L::consumers>(1);
    deliver(true);
    output::wait_for_sums(barrier);
    finish(share);
}

/* Every thread of the workgroup calls this. In each consumer thread, plan_output() works out its share of
 * the output, which needs no sums, and finish(share) takes the sums from there. */
template <class L, class Tile, typename Plan, typename Finish>
DEVICE void run_pipeline(const mxfp4_kernel_args &args, const Tile &tile, unsigned warp, Plan plan_output,
                         Finish finish) {
    k_share stages = share_of_stages<L>(args, tile);
    ASSUME(warp < L::threads / 32);
    if (warp < L::consumers) {
        run_consumer<L>(args, tile, stages, warp, plan_output, finish);
        return;
    }
    auto set_up_barriers = [] {
        wait_for_barriers<L>();
        if constexpr (L::consumer_registers > 0)
            yield_registers<32>();
    };
    if constexpr (L::producers > 0) {
        produce_a<L>(args, tile, stages, warp - L::consumers, set_up_barriers);
    } else {
        set_up_barriers();
        if (warp == L::consumers)
            copy_prepared_a<L>(args, tile, stages);
    }
    wait_for_inboxes<L>();
}

/* For a tile whose sums go to C. */
template <class L, class Tile>
DEVICE void run_pipeline(const mxfp4_kernel_args &args, const Tile &tile, unsigned warp) {
    run_pipeline<L>(
        args, tile, warp, [&] { return L::output::share_out(args, tile); },
        [&](const auto &share) { L::output::store(args, share); });
}

#endif
