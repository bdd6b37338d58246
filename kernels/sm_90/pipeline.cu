/* From decoding to prefill: wgmma, with dequantised weights as its register operand and TILE_M rows of A as
 * its narrow one.
 *
 *   weights  Each consumer warp has WARP_N rows and a ring of its own, which it refills by bulk copies as
 *            soon as it has read a slot. So the only barrier is "full".
 *   A        One ring for the workgroup, in bf16, with "full" and "empty" barriers. Either PRODUCERS warps
 *            quantise into it, or, if there are none, a first launch prepares all of A in the workspace and
 *            one warp copies from there. The weights' rings fill while that launch runs.
 *   K        A cluster's SPLIT workgroups take a run of stages each, and GROUPS_K sets of consumers take
 *            turns at those. output.h adds the parts up. */
#include "pipeline_feed.h"
#include "pipeline_weights.h"

constexpr unsigned STAGE_STEPS = STAGE_BLOCKS / STEP_BLOCKS, SLOT_BLOCKS = SLOT_K / 32;

DEVICE unsigned cluster_rank() {
    return workgroup_x() % SPLIT;
}

DEVICE void multiply_step(float (*sums)[TILE_M / 2], const unsigned (*fragments)[4],
                          unsigned long long a_slot, unsigned step) {
    wgmma_fence();
    UNROLL for (int i = 0; i < 4; i++) {
        unsigned group = i % WEIGHT_GROUPS, sixteens = i / WEIGHT_GROUPS;
        unsigned k = step * STEP_BLOCKS % SLOT_BLOCKS * 32 + 16 * sixteens;
        wgmma_bf16<TILE_M>(sums[group], fragments[2 * group + sixteens],
                           a_slot + (k / 64 * SLAB_BYTES + k % 64 * 2) / 16);
    }
    wgmma_commit();
}

/* A step's wgmma run while the next is dequantised, so a slot of A is free one step after its last. */
DEVICE void consume(float (*sums)[TILE_M / 2], const mxfp4_kernel_args &args, const assignment &work,
                    const weight_stream &weights, unsigned warp) {
    unsigned base = shared_base(), turn = warp / WARPS_N, finished_slot = 0, fragments[2][4][4];
    unsigned long long a_ring = swizzled_rows(base);
    ring_cursor<STAGES, WEIGHTS_LAP> weights_at = {0, 0};
    a_cursor a_at = {turn, 0};
    ROLLED for (unsigned stage = turn; stage < work.stages; stage += GROUPS_K) {
        unsigned slot = weights.ring + weights_at.slot * WEIGHT_SLOT_BYTES, codes[2][4];
        stage_scales scales;
        barrier_wait(weights.barriers + 8 * weights_at.slot, weights_at.parity);
        read_codes(codes[0], slot, 0);
        read_scales(scales, slot, warp, blocks_left(args, work, stage));
        UNROLL for (unsigned step = 0; step < STAGE_STEPS; step++) {
            bool opens_slot = step * STEP_BLOCKS % SLOT_BLOCKS == 0;
            unsigned refill = stage + STAGES * GROUPS_K;
            if (step + 1 < STAGE_STEPS)
                read_codes(codes[(step + 1) % 2], slot, step + 1);
            dequantize_step(fragments[step % 2], codes[step % 2], scales, step);
            if (opens_slot)
                barrier_wait(base + A_FULL + 8 * a_at.slot, a_at.parity);
            multiply_step(sums, fragments[step % 2], a_ring + a_at.slot * (A_SLOT_BYTES / 16), step);
            if (WEIGHTS_LAP && step + 1 == STAGE_STEPS && refill < work.stages)
                request_weights(weights, weights_at.slot, refill, blocks_left(args, work, refill));
            wgmma_wait<1>();
            if (A_LAPS && opens_slot && (step > 0 || stage != turn) && elected())
                barrier_arrive(base + A_EMPTY + 8 * finished_slot);
            if ((step + 1) * STEP_BLOCKS % SLOT_BLOCKS == 0) {
                finished_slot = a_at.slot;
                advance(a_at, GROUPS_K);
            }
        }
        advance(weights_at, 1);
    }
    wgmma_wait<0>();
    UNROLL for (int i = 0; i < WEIGHT_GROUPS * TILE_M / 2; i++) pin(sums[i / (TILE_M / 2)][i % (TILE_M / 2)]);
}

/* A warp needs nobody else to start its own ring. Only its first slot goes ahead of A, which would otherwise
 * queue behind them all. */
template <unsigned FIRST, unsigned END>
DEVICE void start_weights(const weight_stream &stream, const mxfp4_kernel_args &args, const assignment &work,
                          unsigned turn) {
    UNROLL for (unsigned slot = FIRST; slot < END; slot++) {
        unsigned stage = turn + slot * GROUPS_K;
        if (stage < work.stages) {
            create_counting_barrier(stream.barriers + 8 * slot);
            request_weights(stream, slot, stage, blocks_left(args, work, stage));
        }
    }
}

/* The consumers share this out, since a warp creates barriers one at a time. */
DEVICE void create_barriers(unsigned warp) {
    unsigned base = shared_base();
    UNROLL for (unsigned first = 0; first < USED_SLOTS; first += CONSUMERS) {
        if (first + warp < USED_SLOTS && elected()) {
            barrier_init(base + A_FULL + 8 * (first + warp), A_FULL_ARRIVALS);
            if (A_LAPS)
                barrier_init(base + A_EMPTY + 8 * (first + warp), WARPS_N);
            publish_barriers();
        }
    }
    if (SPLIT > 1 && warp == CONSUMERS - 1)
        output::expect_sums(base + INBOX_FULL, cluster_rank());
}

DEVICE void wait_for_barriers() {
    sync_some<THREADS>(0);
    if (SPLIT > 1 && !REMOTE_SUMS_WAIT)
        cluster_arrive();
}

/* Nobody sends sums until every inbox is ready: at once, or when the rings that it replaces are idle. */
DEVICE void wait_for_inboxes() {
    if (REMOTE_SUMS_WAIT)
        cluster_arrive();
    if (SPLIT > 1)
        cluster_wait();
}

DEVICE void run_consumer(const mxfp4_kernel_args &args, const assignment &work, unsigned warp) {
    unsigned rank = cluster_rank(), turn = warp / WARPS_N, offset = warp % WARPS_N * WARP_N;
    weight_stream weights = open_weights(args, work, warp);
    start_weights<0, 1>(weights, args, work, turn);
    create_barriers(warp);
    wait_for_barriers();
    start_weights<1, STAGES>(weights, args, work, turn);
    sync_warp();
    if constexpr (CONSUMER_REGISTERS > 0)
        take_registers<CONSUMER_REGISTERS>();

    /* Before the operands come this costs no time, but it holds registers. */
    constexpr bool PLANS_EARLY = WEIGHT_GROUPS * TILE_M / 2 + 70 <= 65536 / RESIDENT / THREADS / 8 * 8;
    output_share share;
    unsigned places[WEIGHT_GROUPS];
    auto plan = [&] {
        share = output::share_out(args, rank, work.first_row, work.first_column);
        UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
            places[group] = output::place_of(rank, turn, offset + 16 * group);
            pin(places[group]);
        }
    };
    if (PLANS_EARLY)
        plan();
    float sums[WEIGHT_GROUPS][TILE_M / 2] = {};
    consume(sums, args, work, weights, warp);

    unsigned barrier = shared_base() + INBOX_FULL;
    auto deliver = [&](bool staying) {
        UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
            unsigned owner = output::owner_of(offset + 16 * group);
            if ((owner == rank) == staying)
                output::deliver(places[group], owner, rank, barrier, sums[group]);
        }
    };
    if (!PLANS_EARLY)
        plan();
    wait_for_inboxes();
    deliver(false);
    if (OWN_SUMS_WAIT && !REMOTE_SUMS_WAIT)
        sync_some<32 * CONSUMERS>(1);
    deliver(true);
    output::finish(args, share, barrier);
}

SPLIT_KERNEL(THREADS, RESIDENT) ENTRY()(mxfp4_kernel_args args) {
    fix_shape(args);
    unsigned warp = warp_index(), stages = divide_up(args.k, STAGE_K);
    unsigned first_stage = cluster_rank() * stages / SPLIT, end_stage = (cluster_rank() + 1) * stages / SPLIT;
    if (FIXED_SHAPE && stages % SPLIT == 0) /* the same, in a form whose length the compiler sees */
        end_stage = first_stage + stages / SPLIT;
    assignment work = {workgroup_y() * TILE_M, workgroup_x() / SPLIT * TILE_N, first_stage,
                       end_stage - first_stage};
    ASSUME(warp < THREADS / 32);
    if (PRODUCERS > 0) {
        follow_previous_call(args, [&] {
            UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
                if (warp < WARPS_N)
                    prefetch_weights(args, work.first_column + warp * WARP_N + 16 * group,
                                     first_stage * STAGE_BLOCKS, smaller(work.stages, 4) * STAGE_BLOCKS);
            }
        });
    } else if (args.options & OPTION_OVERLAPS) { /* the first launch has waited */
        start_next_launch();
    }
    if (warp < CONSUMERS) {
        run_consumer(args, work, warp);
        return;
    }
    feed_a(args, work, warp - CONSUMERS, [&] {
        wait_for_barriers();
        if constexpr (CONSUMER_REGISTERS > 0)
            yield_registers<32>();
    });
    wait_for_inboxes();
}
