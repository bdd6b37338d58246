/* From a tile's partial sums to C.
 *
 * LOCAL_PARTS warps in each of a cluster's RANKS workgroups hold sums for the same outputs. Each workgroup
 * owns some of the tile's columns, and has an inbox for them in shared memory: [part][pair of
 * rows][column][2]. It adds the parts in order, so the result does not depend on timing. */
#ifndef SM_90_OUTPUT_H
#define SM_90_OUTPUT_H

#include "abi.h"
#include "numbers.h"

DEVICE float bias_at(const mxfp4_kernel_args &args, unsigned column) {
    unsigned type = OPTION_BIAS_TYPE(args.options);
    if (type == TYPE_NONE || column >= args.n)
        return 0;
    if (type == TYPE_FP32)
        return ((const float *)args.bias)[column];
    return float_from_bits((unsigned)((const unsigned short *)args.bias)[column] << 16);
}

DEVICE unsigned pack_outputs(unsigned type, float low, float high) {
    return type == TYPE_BF16 ? pack_bf16x2(low, high) : pack_fp16x2(low, high);
}

DEVICE void store_element(unsigned char *row, unsigned column, unsigned type, float value) {
    if (type == TYPE_FP32)
        ((float *)row)[column] = value;
    else
        ((unsigned short *)row)[column] = (unsigned short)pack_outputs(type, value, 0);
}

/* What one thread writes: two neighbouring columns, in every so-manyth pair of rows. */
struct output_share {
    unsigned char *to;
    unsigned from;
    int rows; /* from its first to the tile's last */
    float bias[2];
    bool two_columns, one_store;
};

/* TEAM threads, numbered from 0, finish a tile of HEIGHT x WIDTH. */
template <int HEIGHT, int WIDTH, int RANKS, int LOCAL_PARTS, int TEAM> struct tile_output {
    static constexpr unsigned OWNED = (WIDTH / 16 + RANKS - 1) / RANKS * 16;
    static constexpr unsigned PITCH = (OWNED + 4) * 8; /* padded against bank conflicts */
    static constexpr unsigned PART_BYTES = HEIGHT / 2 * PITCH, PARTS = RANKS * LOCAL_PARTS;
    static constexpr unsigned INBOX_BYTES = PARTS * PART_BYTES;
    static constexpr unsigned ROW_PAIRS_AT_ONCE = TEAM / (OWNED / 2);

    DEVICE unsigned owned_columns(unsigned rank) {
        return smaller(OWNED, WIDTH - smaller(WIDTH, rank * OWNED));
    }

    /* One thread calls this, before the cluster's barrier that lets others send. */
    DEVICE void expect_sums(unsigned barrier, unsigned rank) {
        barrier_arrive_expecting(barrier, (PARTS - LOCAL_PARTS) * HEIGHT * 4 * owned_columns(rank));
    }

    /* A warp's sums for 16 columns from `column` on: HEIGHT / 8 fragments of mma_bf16's d. */
    DEVICE void deliver(unsigned inbox, unsigned barrier, unsigned rank, unsigned local_part, unsigned column,
                        const float *sums) {
        unsigned lane = thread_index() % 32, owner = RANKS == 1 ? 0 : column / OWNED;
        unsigned to = inbox + (rank * LOCAL_PARTS + local_part) * PART_BYTES + lane % 4 * PITCH +
                      (column - owner * OWNED + lane / 4) * 8;
        if (RANKS == 1 || owner == rank) {
            UNROLL for (int i = 0; i < HEIGHT / 4; i++)
                store_shared_pair(to + i / 2 * 4 * PITCH + i % 2 * 64, sums[2 * i], sums[2 * i + 1]);
        } else {
            to = in_workgroup(to, owner);
            barrier = in_workgroup(barrier, owner);
            UNROLL for (int i = 0; i < HEIGHT / 4; i++)
                send_pair(to + i / 2 * 4 * PITCH + i % 2 * 64, sums[2 * i], sums[2 * i + 1], barrier);
        }
    }

    /* Two rows of one column, then of the next. */
    DEVICE void add_parts(float *sums, unsigned from, const float *bias) {
        UNROLL for (unsigned part = 0; part < PARTS; part++) {
            unsigned bits[4];
            load_shared_x4(bits, from + part * PART_BYTES);
            UNROLL for (int i = 0; i < 4; i++) sums[i] =
                part ? sums[i] + float_from_bits(bits[i]) : float_from_bits(bits[i]);
        }
        UNROLL for (int i = 0; i < 4; i++) sums[i] += bias[i / 2];
    }

    /* This needs no sums, so a kernel can do it while it waits for its operands. */
    DEVICE output_share share_out(const mxfp4_kernel_args &args, unsigned inbox, unsigned rank,
                                  unsigned first_row, unsigned first_column) {
        unsigned row = thread_index() / (OWNED / 2) * 2, offset = thread_index() % (OWNED / 2) * 2;
        unsigned column = first_column + rank * OWNED + offset;
        unsigned element_bytes = OPTION_C_TYPE(args.options) == TYPE_FP32 ? 4 : 2;
        bool idle = row >= 2 * ROW_PAIRS_AT_ONCE || offset >= owned_columns(rank) || column >= args.n;
        bool aligned = ((unsigned long long)args.c | args.c_stride) % 4 == 0;
        return {args.c + (unsigned long long)(first_row + row) * args.c_stride + column * element_bytes,
                inbox + row / 2 * PITCH + offset * 8,
                idle ? 0 : (int)smaller(HEIGHT, args.m - first_row) - (int)row,
                {bias_at(args, column), bias_at(args, column + 1)},
                column + 1 < args.n,
                column + 1 < args.n && element_bytes == 2 && aligned};
    }

    /* Every thread of the team calls this after its warp has delivered. */
    DEVICE void finish(const mxfp4_kernel_args &args, const output_share &share, unsigned barrier) {
        unsigned type = OPTION_C_TYPE(args.options);
        auto for_each_row = [&](auto store) {
            unsigned char *to = share.to;
            unsigned from = share.from;
            int left = share.rows;
            ROLLED while (left > 0) {
                float sums[4];
                add_parts(sums, from, share.bias);
                store(to, sums[0], sums[2]);
                if (left > 1)
                    store(to + args.c_stride, sums[1], sums[3]);
                left = HEIGHT > 2 * ROW_PAIRS_AT_ONCE ? left - 2 * (int)ROW_PAIRS_AT_ONCE : 0;
                from += ROW_PAIRS_AT_ONCE * PITCH;
                to += 2ULL * ROW_PAIRS_AT_ONCE * args.c_stride;
            }
        };
        sync_some<TEAM>(1);
        if (RANKS > 1)
            barrier_wait(barrier, 0);
        if (share.one_store) {
            for_each_row([&](unsigned char *to, float first, float second) {
                *(unsigned *)to = pack_outputs(type, first, second);
            });
        } else {
            for_each_row([&](unsigned char *to, float first, float second) {
                store_element(to, 0, type, first);
                if (share.two_columns)
                    store_element(to, 1, type, second);
            });
        }
    }
};

#endif
