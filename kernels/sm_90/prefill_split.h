/* A cluster of prefill.h's workgroups that shares one tile's K.
 *
 * The tile's strips are dealt out among them in turn. Once all have multiplied, their rings are free, and
 * each sends its part of a strip to an inbox in the owner's. The owner adds the parts in the order of K. */
#ifndef SM_90_PREFILL_SPLIT_H
#define SM_90_PREFILL_SPLIT_H

#include "prefill_layout.h"

template <class L> DEVICE unsigned own_rank() {
    return workgroup_x() % L::split;
}

/* It is empty where K has fewer runs than the cluster has workgroups. */
template <class L> DEVICE k_share own_runs(const mxfp4_kernel_args &args) {
    return share_of_k<L::split>(divide_up(args.k, RUN_K), own_rank<L>());
}

template <class L> DEVICE unsigned owner_of_strip(unsigned group, unsigned strip) {
    return (group * L::own_strips + strip) % L::split;
}

/* An owner's inbox has a slot and a barrier for each of its strips. */
template <class L> DEVICE unsigned inbox_slot(unsigned group, unsigned strip) {
    return (group * L::own_strips + strip) / L::split;
}

template <class L> DEVICE unsigned inbox_barrier(unsigned slot) {
    return shared_base() + L::inbox_barriers + 8 * slot;
}

/* Of the thread's first sums from another rank. Each four of them lie beside the other threads'. */
template <class L> DEVICE unsigned place_in_inbox(unsigned slot, unsigned owner, unsigned rank) {
    unsigned part = slot * (L::split - 1) + rank - (rank > owner);
    return shared_base() + L::inbox + part * STRIP_PART_BYTES + thread_index() % 128 * 16;
}

template <class L> DEVICE void expect_parts(unsigned slot) {
    barrier_arrive_expecting(inbox_barrier<L>(slot), (L::split - 1) * STRIP_PART_BYTES);
}

/* Every thread of the cluster calls this once it is done with its ring. */
DEVICE void wait_for_free_rings() {
    cluster_arrive();
    cluster_wait();
}

template <class L> DEVICE void send_part(const float *sums, unsigned slot, unsigned owner) {
    unsigned to = in_workgroup(place_in_inbox<L>(slot, owner, own_rank<L>()), owner);
    UNROLL for (unsigned i = 0; i < STRIP_SUMS; i += 4)
        send_four(to + i * 512, sums + i, in_workgroup(inbox_barrier<L>(slot), owner));
}

/* `sums` come as the workgroup's own part of a strip. */
template <class L> DEVICE void add_parts(float *sums, unsigned slot) {
    barrier_wait(inbox_barrier<L>(slot), 0);
    UNROLL for (unsigned i = 0; i < STRIP_SUMS; i += 4) {
        float totals[4] = {};
        UNROLL for (unsigned rank = 0; rank < L::split; rank++) {
            unsigned own = own_rank<L>(), part[4];
            UNROLL for (unsigned j = 0; j < 4; j++) part[j] = bits_of_float(sums[i + j]);
            if (rank != own)
                load_shared_x4(part, place_in_inbox<L>(slot, own, rank) + i * 512);
            UNROLL for (unsigned j = 0; j < 4; j++) totals[j] += float_from_bits(part[j]);
        }
        UNROLL for (unsigned j = 0; j < 4; j++) sums[i + j] = totals[j];
    }
}

#endif
