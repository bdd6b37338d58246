/* From a warp's sums in burst.cu to C. A warp trades sums only with the same warp of the cluster's other
 * workgroups, lane by lane, and meets only its own warpgroup, so warpgroups can finish at different times. */
#ifndef SM_90_BURST_OUTPUT_H
#define SM_90_BURST_OUTPUT_H

#include "burst_layout.h"
#include "epilogue.h"

constexpr unsigned OWN_SUMS = 4 * OWN_FRAGMENTS;
static_assert(OWN_FRAGMENTS * 256 <= WARP_WEIGHT_BYTES, "there is no room to stage the outputs");

DEVICE unsigned inbox_of(unsigned warp) {
    return shared_base() + INBOXES + warp * INBOX_BYTES + thread_index() % 32 * 16;
}

DEVICE unsigned inbox_barrier(unsigned warp) {
    return shared_base() + INBOXES_FULL + 8 * warp;
}

DEVICE void send_sums(const float *sums, const assignment &work) {
    UNROLL for (unsigned apart = 1; apart < SPLIT; apart++) {
        unsigned inbox = in_workgroup(inbox_of(work.warp), work.tile.rank ^ apart);
        unsigned barrier = in_workgroup(inbox_barrier(work.warp), work.tile.rank ^ apart);
        UNROLL for (unsigned i = 0; i < OWN_FRAGMENTS; i++)
            send_four(inbox + ((apart - 1) * OWN_FRAGMENTS + i) * FRAGMENT_BYTES,
                      sums + apart * OWN_SUMS + 4 * i, barrier);
    }
}

/* The parts are added as a tree, which gives the same bits whichever workgroup owns a row. */
DEVICE void receive_sums(float *sums, unsigned warp) {
    barrier_wait(inbox_barrier(warp), 0);
    UNROLL for (unsigned i = 0; i < INBOX_BYTES / FRAGMENT_BYTES; i++) {
        unsigned bits[4];
        load_shared_x4(bits, inbox_of(warp) + i * FRAGMENT_BYTES);
        UNROLL for (unsigned j = 0; j < 4; j++) sums[OWN_SUMS + 4 * i + j] = float_from_bits(bits[j]);
    }
    UNROLL for (unsigned apart = 1; apart < SPLIT; apart *= 2) {
        UNROLL for (unsigned part = 0; part < SPLIT; part += 2 * apart) {
            UNROLL for (unsigned i = part * OWN_SUMS; i < (part + 1) * OWN_SUMS; i++) sums[i] +=
                sums[i + apart * OWN_SUMS];
        }
    }
}

/* The first of a lane's two columns, which are 8 apart. */
DEVICE unsigned lane_column(const assignment &work) {
    return work.tile.first_column + 16 * work.warp + thread_index() % 32 / 4;
}

DEVICE void store_elements(const float *sums, const mxfp4_kernel_args &args, const assignment &work) {
    unsigned first_row = row_at(work, 0) + thread_index() % 4 * 2, first_column = lane_column(work);
    int rows = (int)rows_left(args, work.tile) - (int)first_row;
    dense_rows to = rows_of_c(args, work.tile, first_row, first_column * output_bytes(args));
    UNROLL for (unsigned i = 0; i < OWN_SUMS; i++) {
        unsigned row = i / 4 * 8 + i % 2, column = i / 2 % 2 * 8;
        if ((int)row < rows && first_column + column < args.n)
            store_element(c_row_address(to, row), column, OPTION_C_TYPE(args.options), sums[i]);
    }
}

/* The 16 bytes of a warpgroup's row that are its `chunk`-th, where the weights of their warp were. */
DEVICE unsigned staged_chunk(unsigned warp, unsigned row, unsigned chunk) {
    return weights_of(warp / 4 * 4 + chunk / 2) + row / 8 * 256 + chunk % 2 * 128 + (row % 8 ^ chunk) * 16;
}

/* A lane's place in rows of 128 bytes, which cost L2 a quarter of the requests that a warp's own would. */
struct row_share {
    dense_rows to;
    unsigned staged, gathered;
    int rows; /* from its first to the last that it may write */
};

DEVICE row_share share_rows(const mxfp4_kernel_args &args, const assignment &work) {
    unsigned lane = thread_index() % 32, place = work.warp % 4 * 4 + lane / 8, row = row_at(work, 0) + place;
    unsigned column = work.tile.first_column + work.warp / 4 * 64 + lane % 8 * 8;
    row_share share = {rows_of_c(args, work.tile, row, column * 2),
                       staged_chunk(work.warp, lane % 8, work.warp % 4 * 2 + lane / 8 % 2),
                       staged_chunk(work.warp, place, lane % 8),
                       place < OWN_ROWS && column < args.n ? (int)rows_left(args, work.tile) - (int)row : 0};
    pin(share.staged);
    pin(share.gathered);
    return share;
}

DEVICE void store_rows(const float *sums, const row_share &share, unsigned warp, unsigned type) {
    sync_warp();
    UNROLL for (unsigned i = 0; i < OWN_FRAGMENTS; i++) {
        const float *four = sums + 4 * i;
        const unsigned pairs[2] = {pack_outputs(type, four[0], four[1]),
                                   pack_outputs(type, four[2], four[3])};
        store_transposed(share.staged + i * 256, pairs);
    }
    sync_some<128>(STAGED + warp / 4);
    UNROLL for (unsigned row = 0; row < OWN_ROWS; row += 16) {
        chunk outputs;
        load_shared_x4(outputs.words, share.gathered + row / 8 * 256);
        if ((int)row < share.rows)
            *(chunk *)c_row_address(share.to, row) = outputs;
    }
}

DEVICE void write_tile(float *sums, const mxfp4_kernel_args &args, const assignment &work) {
    send_sums(sums, work);
    row_share share = share_rows(args, work);
    unsigned type = OPTION_C_TYPE(args.options);
    bool in_rows =
        type != TYPE_FP32 && args.n % 8 == 0 && ((unsigned long long)args.c | args.c_stride) % 16 == 0;
    if (falls_through(in_rows && type == TYPE_BF16 && OPTION_BIAS_TYPE(args.options) == TYPE_NONE)) {
        if (SPLIT > 1)
            receive_sums(sums, work.warp);
        store_rows(sums, share, work.warp, TYPE_BF16);
        return;
    }
    bias_pair bias = load_bias(args, lane_column(work), 8);
    if (SPLIT > 1)
        receive_sums(sums, work.warp);
    UNROLL for (unsigned i = 0; i < OWN_FRAGMENTS; i++) add_bias(sums + 4 * i, bias);
    if (in_rows)
        store_rows(sums, share, work.warp, type);
    else
        store_elements(sums, args, work);
}

#endif
