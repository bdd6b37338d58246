/* From a tile's partial sums to C.
 *
 * LOCAL_PARTS warps in each of a cluster's RANKS workgroups hold sums for the same outputs. Each workgroup
 * owns some of the tile's columns, and has an inbox for them in shared memory, where a part is
 * [pair of rows][column][2]. It adds its own parts and then those of the following ranks, so the result does
 * not depend on timing. */
#ifndef SM_90_OUTPUT_H
#define SM_90_OUTPUT_H

#include "elements.h"

/* What one thread writes: two neighbouring columns, in every so-manyth pair of rows. */
struct output_share {
    unsigned char *to;
    unsigned from;
    int rows; /* from its first to the tile's last */
    float bias[2];
    bool two_columns, one_store;
};

/* TEAM threads, numbered from 0, finish a tile of HEIGHT x WIDTH. The workgroup's own parts are at offset
 * LOCAL in shared memory. The others follow them, unless they have a place APART. */
template <int HEIGHT, int WIDTH, int RANKS, int LOCAL_PARTS, int TEAM, unsigned LOCAL = 0, unsigned APART = 0>
struct tile_output {
    static constexpr unsigned OWNED = (WIDTH / 16 + RANKS - 1) / RANKS * 16;
    static constexpr unsigned PITCH = (OWNED + 4) * 8; /* padded against bank conflicts */
    static constexpr unsigned PART_BYTES = HEIGHT / 2 * PITCH, PARTS = RANKS * LOCAL_PARTS;
    static constexpr unsigned LOCAL_BYTES = LOCAL_PARTS * PART_BYTES,
                              REMOTE = APART ? APART : LOCAL + LOCAL_BYTES;
    static constexpr unsigned END = REMOTE + (RANKS - 1) * LOCAL_BYTES;
    static constexpr unsigned ROW_PAIRS_AT_ONCE = TEAM / (OWNED / 2);
    static constexpr unsigned PASSES = (HEIGHT / 2 + ROW_PAIRS_AT_ONCE - 1) / ROW_PAIRS_AT_ONCE;

    DEVICE unsigned owner_of(unsigned column) {
        return RANKS == 1 ? 0 : column / OWNED;
    }

    DEVICE unsigned owned_columns(unsigned rank) {
        return smaller(OWNED, WIDTH - smaller(WIDTH, rank * OWNED));
    }

    /* One warp calls this, before the cluster's barrier that lets others send. */
    DEVICE void expect_sums(unsigned barrier, unsigned rank) {
        create_counting_barrier(barrier);
        sync_warp();
        if (elected())
            barrier_arrive_expecting(barrier, (PARTS - LOCAL_PARTS) * HEIGHT * 4 * owned_columns(rank));
    }

    /* Where a lane's sums for the 16 columns from `column` on go, in their owner's shared memory. */
    DEVICE unsigned place_of(unsigned rank, unsigned local_part, unsigned column) {
        unsigned lane = thread_index() % 32, owner = owner_of(column);
        unsigned parts =
            RANKS == 1 || owner == rank ? LOCAL : REMOTE + (rank + RANKS - 1 - owner) % RANKS * LOCAL_BYTES;
        return shared_base() + parts + local_part * PART_BYTES + lane % 4 * PITCH +
               (column - owner * OWNED + lane / 4) * 8;
    }

    /* `sums` are HEIGHT / 8 fragments of mma_bf16's d. */
    DEVICE void deliver(unsigned to, unsigned owner, unsigned rank, unsigned barrier, const float *sums) {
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
            load_shared_x4(bits,
                           from + (part < LOCAL_PARTS ? LOCAL : REMOTE - LOCAL_BYTES) + part * PART_BYTES);
            UNROLL for (int i = 0; i < 4; i++) sums[i] =
                part ? sums[i] + float_from_bits(bits[i]) : float_from_bits(bits[i]);
        }
        UNROLL for (int i = 0; i < 4; i++) sums[i] += bias[i / 2];
    }

    /* This needs no sums, so a kernel can do it while it waits for its operands. */
    DEVICE output_share share_out(const mxfp4_kernel_args &args, unsigned rank, unsigned first_row,
                                  unsigned first_column) {
        unsigned row = thread_index() / (OWNED / 2) * 2, offset = thread_index() % (OWNED / 2) * 2;
        unsigned column = first_column + rank * OWNED + offset;
        unsigned element_bytes = OPTION_C_TYPE(args.options) == TYPE_FP32 ? 4 : 2;
        bool idle = row >= 2 * ROW_PAIRS_AT_ONCE || offset >= owned_columns(rank) || column >= args.n;
        bool aligned = ((unsigned long long)args.c | args.c_stride) % 4 == 0;
        output_share share = {args.c + (unsigned long long)(first_row + row) * args.c_stride +
                                  column * element_bytes,
                              shared_base() + row / 2 * PITCH + offset * 8,
                              idle ? 0 : (int)smaller(HEIGHT, args.m - first_row) - (int)row,
                              {0, 0},
                              column + 1 < args.n,
                              column + 1 < args.n && element_bytes == 2 && aligned};
        load_bias(share.bias, args, column);
        return share;
    }

    /* The loads of BATCH passes are in flight together. */
    template <unsigned BATCH, typename Store>
    DEVICE void for_each_row(const output_share &share, unsigned long long stride, Store store) {
        unsigned char *to = share.to;
        ROLLED for (unsigned first = 0; first < PASSES; first += BATCH) {
            float sums[BATCH][4];
            int left = share.rows - (int)(first * 2 * ROW_PAIRS_AT_ONCE);
            UNROLL for (int i = 0; i < (int)BATCH; i++) {
                if (left > i * 2 * (int)ROW_PAIRS_AT_ONCE)
                    add_parts(sums[i], share.from + (first + i) * ROW_PAIRS_AT_ONCE * PITCH, share.bias);
            }
            UNROLL for (float *four : sums) {
                if (left > 0) /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the same test as above */
                    store(to, four[0], four[2]);
                if (left > 1)
                    store(to + stride, four[1], four[3]);
                left -= 2 * (int)ROW_PAIRS_AT_ONCE;
                to += 2 * ROW_PAIRS_AT_ONCE * stride;
            }
        }
    }

    /* Every thread of the team calls this after its warp has delivered. */
    DEVICE void finish(const mxfp4_kernel_args &args, const output_share &share, unsigned barrier) {
        unsigned type = OPTION_C_TYPE(args.options);
        sync_some<TEAM>(1);
        if (RANKS > 1)
            barrier_wait(barrier, 0);
        if (share.one_store) {
            for_each_row<(PASSES < 4 ? PASSES : 4)>(share, args.c_stride,
                                                    [&](unsigned char *to, float first, float second) {
                                                        *(unsigned *)to = pack_outputs(type, first, second);
                                                    });
        } else {
            for_each_row<1>(share, args.c_stride, [&](unsigned char *to, float first, float second) {
                store_element(to, 0, type, first);
                if (share.two_columns)
                    store_element(to, 1, type, second);
            });
        }
    }
};

#endif
