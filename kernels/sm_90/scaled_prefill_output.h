/* The `scaled_prefill` family's stores to C. Each warp sends its 16 rows through an outbox of its own in
 * shared memory, so that they leave in whole lines.
 *
 * Of each 8 columns a lane holds two, from 2 (lane % 4) on: in row lane / 4, then in the row 8 below. */
#ifndef SM_90_SCALED_PREFILL_OUTPUT_H
#define SM_90_SCALED_PREFILL_OUTPUT_H

#include "epilogue.h"
#include "scaled_prefill_layout.h"

constexpr unsigned BOXES = BLOCK_N / BOX_N, BOX_SUMS = BOX_N / 2;

/* The copy engine moves whole chunks of 16 bytes. */
DEVICE bool stores_boxes(const mxfp4_kernel_args &args) {
    return output_bytes(args) == 2 && ((unsigned long long)args.c | args.c_stride | 2 * args.n) % 16 == 0;
}

DEVICE void add_bias_to_columns(float *sums, const bias_pair &bias) {
    float four[4] = {sums[0], sums[2], sums[1], sums[3]};
    add_bias(four, bias);
    UNROLL for (unsigned i = 0; i < 4; i++) sums[i] = four[i % 2 * 2 + i / 2];
}

DEVICE void add_bias_to_boxes(const mxfp4_kernel_args &args, unsigned column, float *sums) {
    UNROLL for (unsigned box = 0; box < BOXES; box++) {
        bias_pair loaded = load_bias(args, column + box * BOX_N + 2 * lane_index());
        UNROLL for (unsigned i = 0; i < BOX_SUMS; i += 4) {
            bias_pair own;
            UNROLL for (unsigned j = 0; j < 2; j++) own.values[j] =
                float_from_bits(shuffle_from(bits_of_float(loaded.values[j]), i + lane_index() % 4));
            add_bias_to_columns(sums + box * BOX_SUMS + i, own);
        }
    }
}

template <unsigned TYPE> DEVICE void fill_boxes(unsigned outbox, const float *sums) {
    unsigned lane = lane_index(), first_chunk = lane % 16 * ROW_BYTES + (lane / 16 ^ lane % 8) * 16;
    UNROLL for (unsigned piece = 0; piece < 4 * BOXES; piece++) {
        unsigned pairs[4];
        UNROLL for (unsigned i = 0; i < 4; i++) pairs[i] =
            pack_outputs(TYPE, sums[8 * piece + 2 * i], sums[8 * piece + 2 * i + 1]);
        store_matrices(outbox + piece / 4 * BOX_BYTES + (first_chunk ^ piece % 4 * 32), pairs);
    }
}

DEVICE void wait_for_outbox() {
    if (elected())
        wait_for_box_stores();
    sync_warp();
}

DEVICE void send_boxes(const mxfp4_kernel_args &args, unsigned outbox, unsigned row, unsigned column) {
    publish_to_async_proxy();
    sync_warp();
    if (elected()) {
        UNROLL for (unsigned box = 0; box < BOXES; box++)
            store_box(map_of(args, MATRIX_C), row, 2 * (column + box * BOX_N), outbox + box * BOX_BYTES);
        commit_box_stores();
    }
}

/* Where the outbox holds a pair of a box's fp32 sums. The swizzle spreads rows over the banks. */
DEVICE unsigned pair_address(unsigned outbox, unsigned row, unsigned pair) {
    return outbox + row * 4 * BOX_N + 8 * (pair ^ row % 4 * 4);
}

/* For any C. */
DEVICE void store_elements(const mxfp4_kernel_args &args, unsigned outbox, unsigned row, unsigned column,
                           const float *sums) {
    unsigned lane = lane_index(), type = OPTION_C_TYPE(args.options);
    /* A pair is stored from neighbouring registers. Swapping it puts each total in the other bank of
     * registers from the sum that is added to it, which speeds up the main loop. */
    UNROLL for (unsigned i = 0; i < BOX_SUMS; i += 2) {
        unsigned address = pair_address(outbox, lane / 4 + i % 4 * 4, i / 4 * 4 + lane % 4);
        store_shared_pair(address, sums[i + 1], sums[i]);
    }
    sync_warp();
    ROLLED for (unsigned i = 0; i < 2 * WARP_ROWS && row + i / 2 < args.m; i++) {
        unsigned within = i % 2 * WARP + lane;
        float sum =
            float_from_bits(load_shared(pair_address(outbox, i / 2, within / 2) + (1 - within % 2) * 4));
        if (column + within < args.n)
            store_element(args.c + (unsigned long long)(row + i / 2) * args.c_stride, column + within, type,
                          sum);
    }
    sync_warp();
}

/* Works out once what would otherwise delay every store. */
struct output_path {
    unsigned flags;
    enum { ADDS_BIAS = 1, STORES_BOXES = 2, IS_BF16 = 4 };
};

DEVICE output_path choose_output_path(const mxfp4_kernel_args &args) {
    return {uniform((OPTION_BIAS_TYPE(args.options) != TYPE_NONE ? output_path::ADDS_BIAS : 0) |
                    (stores_boxes(args) ? output_path::STORES_BOXES : 0) |
                    (OPTION_C_TYPE(args.options) == TYPE_BF16 ? output_path::IS_BF16 : 0))};
}

DEVICE void store_block(const mxfp4_kernel_args &args, output_path path, const corner &tile, unsigned warp,
                        unsigned block, float *sums) {
    unsigned outbox = shared_base() + OUTBOXES + warp * OUTBOX_BYTES;
    unsigned row = tile.row + warp * WARP_ROWS, column = tile.column + block * BLOCK_N;
    if (RARELY(path.flags & path.ADDS_BIAS))
        add_bias_to_boxes(args, column, sums);
    if (RARELY(!(path.flags & path.STORES_BOXES))) {
        UNROLL for (unsigned box = 0; box < BOXES; box++)
            store_elements(args, outbox, row, column + box * BOX_N, sums + box * BOX_SUMS);
        return;
    }
    wait_for_outbox();
    if (path.flags & path.IS_BF16)
        fill_boxes<TYPE_BF16>(outbox, sums);
    else
        fill_boxes<TYPE_FP16>(outbox, sums);
    send_boxes(args, outbox, row, column);
}

#endif
