/* A call that overlaps the stream's previous kernel. That kernel may be writing any operand, or reading C, so
 * until it has ended a thread may only prefetch: L2 is coherent. */
#ifndef SM_90_PREVIOUS_CALL_H
#define SM_90_PREVIOUS_CALL_H

#include "../overlap.h"
#include "abi.h"
#include "numbers.h"

/* Up to `most` blocks of packed weights, for the 16 rows around `column`. The whole warp calls this. */
DEVICE void prefetch_weights(const mxfp4_kernel_args &args, unsigned column, unsigned first_block,
                             unsigned most) {
    unsigned blocks = args.k / 32, count = smaller(most, blocks - first_block);
    if (column >= args.n || first_block >= blocks || !count || !elected())
        return;
    prefetch_to_l2(args.b + ((unsigned long long)(column / 16) * blocks + first_block) * 256, count * 256);
    prefetch_to_l2(args.b_scale + packed_scale_rows(column, blocks) + first_block / 8 * 256,
                   divide_up(count, 8) * 256);
}

/* Every thread of a call's first launch must wait so before it touches global memory. The next launch may
 * start only afterwards, so that it has no more than this one to wait for. */
template <typename Prefetch>
DEVICE void follow_previous_call(const mxfp4_kernel_args &args, Prefetch prefetch) {
    if (args.options & OPTION_OVERLAPS) {
        prefetch();
        wait_for_previous_launch();
        start_next_launch();
    }
}

#endif
