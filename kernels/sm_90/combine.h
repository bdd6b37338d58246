/* An expert layer's last launch: each token's weighted sum of its slots' rows. */
#ifndef SM_90_COMBINE_H
#define SM_90_COMBINE_H

#include "expert_ids.h"

constexpr unsigned COMBINE_THREADS = 128;

/* A thread has 8 columns of one token. Lane j looks slot j up, and the loads of BATCH slots are in flight
 * together. */
DEVICE void combine_slots(const mxfp4_moe_kernel_args &args, const unsigned char *slot_results) {
    constexpr unsigned BATCH = 4;
    unsigned lane = thread_index() % 32, column = (workgroup_x() * COMBINE_THREADS + thread_index()) * 8;
    unsigned first_slot = workgroup_y() * args.top_k, weight = 0;
    if (lane < args.top_k)
        load_global<1>(&weight, args.weights + first_slot + lane);
    unsigned present =
        lanes_where(lane < args.top_k && local_expert(args, load_id(args, first_slot + lane)) != NO_EXPERT);
    const unsigned char *rows = slot_results + ((unsigned long long)first_slot * args.hidden + column) * 2;
    if (args.options & OPTION_OVERLAPS)
        start_next_launch();
    wait_for_previous_launch();
    float sums[8] = {};
    ROLLED for (unsigned first = 0; present >> first; first += BATCH) {
        unsigned pairs[BATCH][4];
        UNROLL for (unsigned i = 0; i < BATCH; i++)
            load_global_or_zero<4>(pairs[i], rows + (first + i) * 2 * args.hidden,
                                   present >> (first + i) & 1 && column < args.hidden);
        UNROLL for (unsigned i = 0; i < BATCH; i++) {
            float factor = present >> (first + i) & 1 ? float_from_bits(shuffle_from(weight, first + i)) : 0;
            UNROLL for (unsigned j = 0; j < 8; j++) sums[j] +=
                factor * float_from_bits(j % 2 ? pairs[i][j / 2] & 0xFFFF0000 : pairs[i][j / 2] << 16);
        }
    }
    chunk y;
    UNROLL for (unsigned j = 0; j < 4; j++) y.words[j] = pack_bf16x2(sums[2 * j], sums[2 * j + 1]);
    if (column < args.hidden)
        *(chunk *)(args.y + (unsigned long long)workgroup_y() * args.y_stride + 2 * column) = y;
}

#endif
