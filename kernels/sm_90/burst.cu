/* For products of a few microseconds, where a workgroup's whole share of K fits in shared memory. Their time
 * goes on issuing instructions, so this is pipeline.cu's arithmetic as straight code, without rings or roles.
 *
 *   Start    Copies go out in the order of need, and only a round or so ahead: more would delay the first.
 *   Middle   Every warp multiplies its 16 columns, and in between prepares its rows of the next round's A.
 *   End      With STAGGER, warpgroups take turns at that many last steps, so that one's sums cross the
 *            cluster while the next multiplies.
 *
 * That fast path has no branches for unusual numbers, such as weight scales above 127. A workgroup that met
 * one does its part again on a general path, with the same order of summation. */
#include "burst_operands.h"
#include "burst_output.h"
#include "previous_call.h"

constexpr unsigned SUMS = TILE_M / 2;

/* The next round's A is prepared after this one of a round's steps. */
constexpr unsigned PREPARING_STEP = ROUND_STEPS - 2;

/* By this step a warp has prepared all its operands: it can report unusual numbers, and wait for its turn.
 * With ANY_K any stage may be the last, so these three steps stand for their places in that one. */
constexpr unsigned PREPARED = ANY_K         ? STEPS - (ROUND_STEPS % STAGE_STEPS ? 2 : STAGE_STEPS)
                              : ROUNDS == 1 ? 0
                              : ROUNDS == 2 ? ROUND_STEPS
                                            : (ROUNDS - 1) * ROUND_STEPS - 1;
constexpr unsigned WAITING_STEP = PREPARED + STAGGER < STEPS ? STEPS - STAGGER : PREPARED;

/* Late enough for all reports to be in, but not at the very end, where every instruction counts. */
constexpr unsigned CHECKING_STEP = PREPARED + 2 < STEPS ? STEPS - 2 : ANY_K ? STEPS - 1 : PREPARED;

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

DEVICE unsigned publish_a(const copy_addresses &from, unsigned warp, unsigned round, unsigned options) {
    unsigned unusual = prepare_a<true>(from, warp, round, options);
    sync_warp();
    if ((round > 0 || has_rows(warp, 0)) && elected())
        barrier_arrive(shared_base() + SLABS_READY + 8 * (round ? round * ROUND_STEPS : own_step(warp, 0)));
    return unusual;
}

/* Whether a warp met unusual numbers. Unlike a vote at sync_some, this holds no warpgroup back. */
DEVICE void report_unusual(unsigned warp, unsigned unusual) {
    bool any = any_lane(unusual);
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

/* The first round's three groups of copies are on their way, and then A and weights follow by turns. Returns
 * whether the sums hold, the same in every warp. */
DEVICE bool multiply_fast(float *sums, copy_addresses &from, unsigned warp, unsigned options) {
    unsigned fragments[2][4][4], scales[8], codes[2][4];
    bool hold = false;
    UNROLL for (unsigned &chunk : from.block.chunks) pin(chunk);
    wait_for_copies<2>();
    unsigned unusual = publish_a(from, warp, 0, options);
    UNROLL for (unsigned step = 0; step < STEPS; step++) {
        unsigned round = step / ROUND_STEPS, place = step % ROUND_STEPS;
        if (step == 0) {
            wait_for_copies<1>();
            read_codes(codes[0], warp, 0);
            request_a(from, warp, 1);
            unusual |= prepare_scales<true, 0, FIRST_STAGES>(from, warp);
        } else if (place == 0) {
            wait_for_copies<2>();
            read_codes(codes[step % 2], warp, step);
        }
        if (step == ROUND_STEPS)
            unusual |= prepare_scales<true, FIRST_STAGES, STAGES>(from, warp);
        if (is_at(from, step, PREPARED))
            report_unusual(warp, unusual);
        if (step % STAGE_STEPS == 0)
            read_scales(scales, warp, step / STAGE_STEPS);
        if (step > 0 && place + 1 < ROUND_STEPS && step + 1 < STEPS)
            read_codes(codes[(step + 1) % 2], warp, step + 1);
        if (step > 0)
            wgmma_wait<1>();
        dequantize<true>(fragments[step % 2], codes[step % 2], scales, step % STAGE_STEPS);
        if (has_barrier(step))
            barrier_wait(shared_base() + SLABS_READY + 8 * step, 0);
        if (SPLIT > 1 && is_at(from, step, smaller(CHECKING_STEP, WAITING_STEP)))
            cluster_wait();
        if (is_at(from, step, CHECKING_STEP))
            hold = !any_warp_reported();
        take_turns(from, warp, step);
        multiply(sums, fragments[step % 2], step);
        if (step + 1 < STEPS && is_at(from, step, STEPS - 1)) {
            wait_for_copies<0>();
            wait_for_sums(sums);
            return hold;
        }
        if (step == 0) { /* any sooner, and ptxas would dequantise these before the first wgmma */
            wait_for_copies<1>();
            read_codes(codes[1], warp, 1);
            request_scales<FIRST_STAGES, STAGES>(from, warp);
            request_weights(from, warp, 1);
        }
        if (place == PREPARING_STEP && round + 1 < ROUNDS) {
            wait_for_copies<1>();
            unusual |= publish_a(from, warp, round + 1, options);
            request_a(from, warp, round + 2);
        }
        if (place == ROUND_STEPS - 1 && round + 1 < ROUNDS)
            request_weights(from, warp, round + 2);
    }
    wait_for_sums(sums);
    return hold;
}

DEVICE void multiply_any_numbers(float *sums, const mxfp4_kernel_args &args, const assignment &work) {
    unsigned warp = work.warp, fragments[2][4][4], scales[8], codes[4];
    UNROLL for (unsigned i = 0; i < SUMS; i++) sums[i] = 0;
    wait_for_copies<0>();
    ROLLED for (unsigned pass = 0; pass < pass_count(args); pass++) {
        copy_addresses from = find_addresses(args, work, pass);
        sync_some<32 * WARPS>(EVERYONE);
        request_a(from, warp, 0);
        request_scales<FIRST_STAGES, STAGES>(from, warp);
        request_first_weights(from, warp);
        ROLLED for (unsigned round = 0; round < ROUNDS; round++) {
            request_weights(from, warp, round);
            request_a(from, warp, round + 1);
            wait_for_copies<2>();
            prepare_a<false>(from, warp, round, args.options);
        }
        wait_for_copies<0>();
        prepare_scales<false, 0, STAGES>(from, warp);
        sync_some<32 * WARPS>(EVERYONE);
        ROLLED for (unsigned stage = 0; stage < from.stages; stage++) {
            read_scales(scales, warp, stage);
            UNROLL for (unsigned i = 0; i < STAGE_STEPS; i++) {
                read_codes(codes, warp, stage * STAGE_STEPS + i);
                dequantize<false>(fragments[i % 2], codes, scales, i);
                multiply(sums, fragments[i % 2], stage * STAGE_STEPS + i);
                wgmma_wait<1>();
            }
        }
        wait_for_sums(sums);
    }
}

KERNEL(, 32 * WARPS, 1, SPLIT, mxfp4_kernel_args) {
    dense_tile tile = locate_tile<TILE_M, TILE_N, SPLIT>(args);
    follow_previous_call(args, [&] {
        prefetch_weights(args, tile, thread_index() / 32 * 16, pass_start(args, tile.rank, 0),
                         ROUND_STEPS * STEP_BLOCKS);
    });
    unsigned warp = warp_index();
    ASSUME(warp < WARPS);
    assignment work = {tile, warp};
    copy_addresses from = find_addresses(args, work, 0);
    request_a(from, warp, 0);
    request_first_weights(from, warp);
    create_barriers(warp); /* its barrier keeps every warp's first copies ahead of any further ones */
    request_weights(from, warp, 0);

    float sums[SUMS] = {};
    bool fast = pass_count(args) == 1 && !(A_ROUNDS_TO != TYPE_NONE && OPTION_ROUNDING(args.options) == 0);
    if (fast && multiply_fast(sums, from, warp, args.options)) {
        write_tile(sums, args, work); /* a copy of its own spares a far jump, into cold code */
        return;
    }
    if (SPLIT > 1 && !fast)
        cluster_wait();
    if (ANY_K) /* or the fast path would keep registers for this one */
        pin(work.warp);
    multiply_any_numbers(sums, args, work);
    write_tile(sums, args, work);
}
