/* A call that overlaps the stream's previous kernel. That kernel may be writing any operand, or reading C, so
 * until it has ended a thread may only prefetch: L2 is coherent. */
#ifndef SM_90_PREVIOUS_CALL_H
#define SM_90_PREVIOUS_CALL_H

#include "work.h"

/* Up to `most` blocks of packed weights, for 16 of the tile's columns. The whole warp calls this. */
DEVICE void prefetch_weights(const mxfp4_kernel_args &args, const dense_tile &tile, unsigned column,
                             unsigned first_block, unsigned most) {
    unsigned blocks = args.k / 32, count = smaller(most, blocks - first_block);
    unsigned row = tile.first_column + column;
    if (row >= args.n || first_block >= blocks || !count || !elected())
        return;
    prefetch_to_l2(args.b + ((unsigned long long)(row / 16) * blocks + first_block) * 256, count * 256);
    prefetch_to_l2(args.b_scale + packed_scale_rows(row, blocks) + first_block / 8 * 256,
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

/* The same for a launch that its call's next one always overlaps. The wait costs nothing where the launch
 * does not itself overlap another. */
DEVICE void follow_previous_launch() {
    wait_for_previous_launch();
    start_next_launch();
}

#endif
