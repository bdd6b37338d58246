/* A consumer warp's rows of weights: from memory, through its ring, to wgmma's register operand. */
#ifndef SM_90_PIPELINE_WEIGHTS_H
#define SM_90_PIPELINE_WEIGHTS_H

#include "pipeline_layout.h"

/* From the first stage of the workgroup's share on. */
template <class L> struct weight_stream {
    const unsigned char *codes[L::weight_groups], *scales;
    bool odd_rows; /* of the 32 rows that share their words of scales, a lone group has the second 16 */
    unsigned ring, barriers;
};

template <class L, class Tile>
DEVICE weight_stream<L> open_weights(const mxfp4_kernel_args &args, const Tile &tile, k_share stages,
                                     unsigned warp) {
    weight_stream<L> stream;
    auto row_of = [&](unsigned group) {
        return row_of_b(args, tile, column_of_group<L::weight_groups>(tile, warp % L::warps_n, group));
    };
    unsigned first_row = row_of(0);
    UNROLL for (unsigned group = 0; group < L::weight_groups; group++) {
        unsigned long long rows = row_of(group) / 16;
        stream.codes[group] = args.b + rows * (args.k * 8) + stages.first * GROUP_BYTES;
    }
    stream.scales = args.b_scale + packed_scale_rows(first_row, args.k / 32) + stages.first * 256;
    stream.odd_rows = first_row / 16 % 2;
    stream.ring = shared_base() + L::weight_rings + warp * L::stages * L::weight_slot_bytes;
    stream.barriers = shared_base() + L::weights_full + warp * L::stages * 8;
    return stream;
}

/* An expert with few rows has one tile, which reads its weights once. They should not push the layer's
 * intermediate results out of L2. */
DEVICE void copy_codes(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
#if STREAMS_WEIGHTS
    bulk_copy_streaming(to, from, bytes, barrier);
#else
    bulk_copy(to, from, bytes, barrier);
#endif
}

/* Once the whole warp has read the slot, or made its barrier. */
template <class L>
DEVICE void request_weights(const weight_stream<L> &stream, unsigned slot, unsigned stage, unsigned blocks) {
    unsigned to = stream.ring + slot * L::weight_slot_bytes, full = stream.barriers + 8 * slot;
    unsigned bytes = smaller(STAGE_BLOCKS, blocks) * 256;
    sync_warp();
    if (!elected())
        return;
    barrier_arrive_expecting(full, L::weight_groups * bytes + 256);
    UNROLL for (unsigned group = 0; group < L::weight_groups; group++)
        copy_codes(to + group * GROUP_BYTES, stream.codes[group] + stage * GROUP_BYTES, bytes, full);
    bulk_copy(to + L::weight_groups * GROUP_BYTES, stream.scales + stage * 256, 256, full);
}

/* What a lane multiplies a stage's codes by: [group][b % 4][row g or g + 8], with block b in half b / 4. */
template <class L> struct stage_scales {
    unsigned pairs[L::weight_groups][4][2];
    bool large;
};

/* The four lanes that need a row's scales convert a quarter each. */
template <class L>
DEVICE void read_scales(stage_scales<L> &scales, const weight_stream<L> &stream, unsigned slot,
                        unsigned blocks_left) {
    unsigned lane = thread_index() % 32, bytes[L::weight_groups][2], all = 0;
    UNROLL for (int row = 0; row < 2; row++) {
        unsigned word = load_shared(slot + L::weight_groups * GROUP_BYTES +
                                    packed_scale_in_rows(lane / 4 + 8 * row, lane % 4));
        UNROLL for (unsigned group = 0; group < L::weight_groups; group++) {
            bytes[group][row] = scale_byte_pair(word, L::weight_groups == 1 ? stream.odd_rows : group,
                                                (int)(lane % 4), (int)blocks_left);
            all |= bytes[group][row];
        }
    }
    scales.large = any_lane(all & LARGE_SCALE_BITS);
    UNROLL for (unsigned i = 0; i < 2 * L::weight_groups; i++) {
        unsigned own = scales.large ? true_scales(bytes[i / 2][i % 2]) : folded_scales(bytes[i / 2][i % 2]);
        UNROLL for (unsigned block = 0; block < 4; block++) scales.pairs[i / 2][block][i % 2] =
            shuffle_in_quad(own, block);
    }
}

template <class L> DEVICE void read_codes(unsigned *codes, unsigned slot, unsigned step) {
    unsigned lane = thread_index() % 32;
    unsigned second_half = L::weight_groups == 1 ? 256 : GROUP_BYTES;
    load_matrices(codes, slot + step * L::step_blocks * 256 + lane / 16 * second_half + lane % 16 * 16);
}

template <class L>
DEVICE void dequantize_step(unsigned (*fragments)[4], const unsigned *codes, const stage_scales<L> &scales,
                            unsigned step) {
    dequantize_words(fragments, codes, scales.large, [&](unsigned word) {
        unsigned group = word / 2 % L::weight_groups;
        unsigned block = step * L::step_blocks + word / 2 % L::step_blocks;
        return spread_half(scales.pairs[group][block % 4][word % 2], block / 4);
    });
}

#endif
