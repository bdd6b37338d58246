/* For products of a few microseconds, where a workgroup's whole share of K fits in shared memory. Their time
 * goes on issuing instructions, so this is pipeline.cu's arithmetic as straight code, without rings or roles.
 *
 *   Start    Copies go out in the order of need, and only a round or so ahead: more would delay the first.
 *   Middle   Every warp multiplies its 16 columns, and in between prepares its rows of the next round's A.
 *   End      With STAGGER, warpgroups take turns at that many last steps, so that one's sums cross the
 *            cluster while the next multiplies.
 *
 * Branches for unusual numbers, such as weight scales above 127, cost a few percent. With FORK the steps
 * after the first are there twice, with them and without, and each warpgroup chooses. */
#include "burst_output.h"
#include "burst_steps.h"
#include "previous_call.h"

/* Once all have finished with what shared memory holds. */
DEVICE void request_pass(const copy_addresses &from, unsigned warp) {
    sync_some<32 * WARPS>(EVERYONE);
    request_first(from, warp);
    request_second(from, warp);
}

DEVICE void multiply_pass(float *sums, copy_addresses &from, unsigned warp, unsigned lap, unsigned options) {
    step_state state = {};
    begin_pass<false>(state, from, warp, options);
    take_steps<0, STEPS>(sums, state, from, warp, lap, options);
}

/* For a single pass. It also writes the tile. */
DEVICE void multiply_forking(float *sums, copy_addresses &from, const mxfp4_kernel_args &args,
                             const assignment &work) {
    unsigned warp = work.warp, options = args.options;
    bool saturates = A_ROUNDS_TO != TYPE_NONE && OPTION_ROUNDING(options) == 0;
    step_state state = {};
    if (!saturates) {
        begin_pass<true>(state, from, warp, options);
        take_steps<0, 1, false, ROUNDS_FAST>(sums, state, from, warp, 0, options);
        /* The warps of a warpgroup must issue the very same wgmma. */
        if (falls_through(!any_of_some<128>(VOTE + warp / 4, state.large[0] || state.large[1]))) {
            take_steps<1, STEPS, true, ROUNDS_FAST>(sums, state, from, warp, 0, options);
            if (falls_through(!state.spoilt)) {
                write_tile(sums, args, work); /* a copy of its own spares a far jump, into cold code */
                return;
            }
        } else {
            take_steps<1, STEPS, false, ROUNDS_FAST>(sums, state, from, warp, 0, options);
        }
    }
    if (state.spoilt) {
        from = find_addresses(args, work, 0);
        request_pass(from, warp);
    }
    if (saturates || state.spoilt) {
        UNROLL for (unsigned i = 0; i < SUMS; i++) sums[i] = 0;
        multiply_pass(sums, from, warp, state.spoilt, options);
    }
    write_tile(sums, args, work);
}

KERNEL(, 32 * WARPS, ANY_K ? RESIDENT : 1, SPLIT, mxfp4_kernel_args) {
    ASSUME(thread_index() < 32 * WARPS);
    assignment work = {locate_tile<TILE_M, TILE_N, SPLIT>(args), thread_index() / 32};
    /* These are worked out while the arguments for the next branch are on their way. */
    copy_addresses from = find_addresses(args, work, 0);
    UNROLL for (const unsigned char *&row : from.a) pin(row);
    if (FORKS) {
        pin(from.codes);
        pin(from.scales);
    }
    follow_previous_call(args, [&] {
        prefetch_weights(args, work.tile, 16 * work.warp, pass_start(args, work.tile.rank, 0),
                         ROUND_STEPS * STEP_BLOCKS);
    });
    request_first(from, work.warp);
    unsigned warp = work.warp = uniform(work.warp);
    ASSUME(warp < WARPS);
    create_barriers(warp); /* its barrier keeps every warp's first copies ahead of any further ones */
    request_second(from, warp);

    float sums[SUMS] = {};
    if (FORKS) {
        multiply_forking(sums, from, args, work);
        return;
    }
    ROLLED for (unsigned pass = 0;;) {
        multiply_pass(sums, from, warp, pass, args.options);
        if (++pass >= pass_count(args))
            break;
        from = find_addresses(args, work, pass);
        request_pass(from, warp);
    }
    write_tile(sums, args, work);
}
