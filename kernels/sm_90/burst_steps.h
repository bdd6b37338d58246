/* A warp's steps in burst.cu, and how the warps keep in step. FAST steps have no branches for unusual
 * numbers: the caller has ruled out large weight scales and the floor rule, and an extreme block of A is only
 * reported. */
#ifndef SM_90_BURST_STEPS_H
#define SM_90_BURST_STEPS_H

#include "burst_operands.h"

constexpr unsigned SUMS = TILE_M / 2;

/* The next round's A is prepared after this one of a round's steps. */
constexpr unsigned PREPARING_STEP = ROUND_STEPS - 2;

/* By this step a warp has seen all its scales. */
constexpr unsigned SCALES_STEP = FORKS || FIRST_STAGES == STAGES ? 1 : ROUND_STEPS;

/* By this step a warp has prepared all its operands: it can report, and wait for its turn. With ANY_K any
 * stage may be the last, so these steps stand for their places in that one. */
constexpr unsigned PREPARED = ANY_K         ? STEPS - (ROUND_STEPS % STAGE_STEPS ? 2 : STAGE_STEPS)
                              : ROUNDS == 1 ? 0
                              : ROUNDS == 2 ? ROUND_STEPS
                                            : (ROUNDS - 1) * ROUND_STEPS - 1;
constexpr unsigned WAITING_STEP = PREPARED + STAGGER < STEPS ? STEPS - STAGGER : PREPARED;

/* Where it reads the reports, and makes sure that the cluster's inboxes are ready: late, but not at the very
 * end, where every instruction counts. */
constexpr unsigned CHECKING_STEP = PREPARED + 2 < STEPS ? STEPS - 2 : PREPARED;
constexpr unsigned JOINING_STEP = WAITING_STEP < STEPS - 2 ? WAITING_STEP : STEPS - 2;

/* What a warp carries from step to step. */
struct step_state {
    unsigned fragments[2][4][4], scales[8], codes[2][4];
    bool large[2];    /* whether a scale is, in the FIRST_STAGES and in the rest */
    unsigned extreme; /* nonzero: it has rounded a block of A wrongly */
    bool spoilt;      /* some warp has */
};

DEVICE bool is_at(const copy_addresses &from, unsigned step, unsigned mark) {
    if (!ANY_K)
        return step == mark;
    return step % STAGE_STEPS == mark % STAGE_STEPS && step / STAGE_STEPS + 1 == from.stages;
}

/* A round has one barrier, but the first has one a slab, so that its first step starts sooner. */
DEVICE bool has_barrier(unsigned step) {
    return step < ROUND_STEPS || step % ROUND_STEPS == 0;
}

DEVICE void create_barriers(unsigned warp) {
    if (elected()) {
        /* The reports' barrier follows the slabs'. */
        UNROLL for (unsigned first = 0; first <= STEPS; first += WARPS) {
            unsigned step = first + warp;
            if (step <= STEPS)
                barrier_init(shared_base() + SLABS_READY + 8 * step,
                             step < smaller(ROUND_STEPS, STEPS) ? SLAB_WARPS : WARPS);
        }
        if (SPLIT > 1) {
            barrier_init(inbox_barrier(warp), 1);
            publish_barriers();
            barrier_arrive_expecting(inbox_barrier(warp), INBOX_BYTES);
        }
    }
    sync_warp();
    sync_some<32 * WARPS>(EVERYONE);
    if (SPLIT > 1)
        cluster_arrive();
}

template <bool FAST>
DEVICE unsigned publish_a(const copy_addresses &from, unsigned warp, unsigned round, unsigned options) {
    unsigned extreme = prepare_a<FAST>(from, warp, round, options);
    sync_warp();
    if ((round > 0 || has_rows(warp, 0)) && elected())
        barrier_arrive(shared_base() + SLABS_READY + 8 * (round ? round * ROUND_STEPS : own_step(warp, 0)));
    return extreme;
}

/* Unlike a vote at sync_some, this holds no warpgroup back. */
DEVICE void report_extreme(unsigned warp, unsigned extreme) {
    bool any = any_lane(extreme);
    if (elected()) {
        store_shared(shared_base() + REPORTS + 4 * warp, any);
        barrier_arrive(shared_base() + REPORTS_READY);
    }
}

DEVICE bool any_warp_reported() {
    barrier_wait(shared_base() + REPORTS_READY, 0);
    return any_lane(load_shared(shared_base() + REPORTS + 4 * smaller(thread_index() % 32, WARPS - 1)));
}

/* In a CHAIN, each warpgroup waits for the last step of the one before. Otherwise only the last waits, and
 * only until the first is two steps further. */
DEVICE void take_turns(const copy_addresses &from, unsigned warp, unsigned step) {
    unsigned group = warp / 4, last = WARPS / 4 - 1;
    if (!STAGGER)
        return;
    if (is_at(from, step, WAITING_STEP) && (CHAIN ? group > 0 : group == last))
        sync_some<256>(TURNS + (CHAIN ? group : 0));
    if (is_at(from, step, smaller(CHAIN ? STEPS : WAITING_STEP + 2, STEPS - 1)) &&
        (CHAIN ? group < last : group == 0))
        signal_some<256>(TURNS + (CHAIN ? group + 1 : 0));
}

DEVICE void wait_for_sums(float *sums) {
    wgmma_wait<0>();
    UNROLL for (unsigned i = 0; i < SUMS; i++) pin(sums[i]);
}

/* The copies that go out first in a pass. */
DEVICE void request_first(const copy_addresses &from, unsigned warp) {
    request_a(from, warp, 0);
    request_first_weights(from, warp);
}

DEVICE void request_second(const copy_addresses &from, unsigned warp) {
    if (SCALES_STEP == 1)
        request_scales<FIRST_STAGES, STAGES>(from, warp);
    request_weights(from, warp, 0);
}

/* The first round's three groups of copies are on their way, and then A and weights follow by turns. */
template <bool FAST>
DEVICE void begin_pass(step_state &state, copy_addresses &from, unsigned warp, unsigned options) {
    UNROLL for (unsigned &chunk : from.block.chunks) pin(chunk);
    wait_for_copies<2>();
    state.extreme = publish_a<FAST>(from, warp, 0, options);
    wait_for_copies<1>();
    read_codes(state.codes[0], warp, 0);
    request_a(from, warp, 1);
    state.large[0] = prepare_scales<0, FIRST_STAGES>(from, warp);
}

/* What follows a step's wgmma, for the steps to come. */
template <bool FAST>
DEVICE void look_ahead(step_state &state, const copy_addresses &from, unsigned warp, unsigned step,
                       unsigned options) {
    unsigned round = step / ROUND_STEPS, place = step % ROUND_STEPS;
    if (step == 0) { /* any sooner, and ptxas would dequantise these before the first wgmma */
        wait_for_copies<1>();
        read_codes(state.codes[1], warp, 1);
        if (SCALES_STEP > 1)
            request_scales<FIRST_STAGES, STAGES>(from, warp);
        request_weights(from, warp, 1);
    }
    if (place == PREPARING_STEP && round + 1 < ROUNDS) {
        wait_for_copies<1>();
        state.extreme |= publish_a<FAST>(from, warp, round + 1, options);
        request_a(from, warp, round + 2);
    }
    if (place == ROUND_STEPS - 1) {
        request_weights(from, warp, round + 2);
        wait_for_copies<2>();
        read_codes(state.codes[(step + 1) % 2], warp, step + 1);
    }
    if (step + 1 == SCALES_STEP)
        state.large[1] = prepare_scales<FIRST_STAGES, STAGES>(from, warp);
}

/* `lap` counts the passes before this one. The sums are ready after the last step of the pass. */
template <unsigned FIRST, unsigned END, bool FAST = false, bool REPORTING = false>
DEVICE void take_steps(float *sums, step_state &state, const copy_addresses &from, unsigned warp,
                       unsigned lap, unsigned options) {
    UNROLL for (unsigned step = FIRST; step < END; step++) {
        unsigned stage = step / STAGE_STEPS;
        if (REPORTING && step == PREPARED)
            report_extreme(warp, state.extreme);
        if (step % STAGE_STEPS == 0)
            read_scales(state.scales, warp, stage);
        if (step > 0 && (step + 1) % ROUND_STEPS && step + 1 < STEPS)
            read_codes(state.codes[(step + 1) % 2], warp, step + 1);
        if (step > 0)
            wgmma_wait<1>();
        dequantize(state.fragments[step % 2], state.codes[step % 2], state.scales,
                   !FAST && state.large[stage >= FIRST_STAGES], step % STAGE_STEPS);
        if (has_barrier(step))
            barrier_wait(shared_base() + SLABS_READY + 8 * step, lap % 2);
        if (SPLIT > 1 && lap == 0 && is_at(from, step, JOINING_STEP))
            cluster_wait();
        if (REPORTING && step == CHECKING_STEP)
            state.spoilt = any_warp_reported();
        take_turns(from, warp, step);
        multiply(sums, state.fragments[step % 2], step);
        if (step + 1 == STEPS || is_at(from, step, STEPS - 1)) {
            if (step + 1 < STEPS)
                wait_for_copies<0>();
            wait_for_sums(sums);
            return;
        }
        look_ahead<FAST>(state, from, warp, step, options);
    }
}

#endif
