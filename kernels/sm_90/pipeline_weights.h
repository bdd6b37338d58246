/* A consumer warp's rows of weights: from memory, through its ring, to wgmma's register operand. */
#ifndef SM_90_PIPELINE_WEIGHTS_H
#define SM_90_PIPELINE_WEIGHTS_H

#include "pipeline_layout.h"

/* A step is one ldmatrix and four wgmma: two blocks of 16 rows, or one block of 32. */
constexpr unsigned STEP_BLOCKS = 2 / WEIGHT_GROUPS;

/* From the assignment's first stage on. */
struct weight_stream {
    const unsigned char *codes[WEIGHT_GROUPS], *scales;
    unsigned ring, barriers;
};

/* Groups of rows past N repeat the last. */
DEVICE weight_stream open_weights(const mxfp4_kernel_args &args, const assignment &work, unsigned warp) {
    weight_stream stream;
    unsigned column = work.first_column + warp % WARPS_N * WARP_N;
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
        unsigned long long rows = existing_column(args, column + 16 * group) / 16;
        stream.codes[group] = args.b + rows * (args.k * 8) + work.first_stage * GROUP_BYTES;
    }
    stream.scales =
        args.b_scale + packed_scale_rows(existing_column(args, column), args.k / 32) + work.first_stage * 256;
    stream.ring = shared_base() + WEIGHT_RINGS + warp * STAGES * WEIGHT_SLOT_BYTES;
    stream.barriers = shared_base() + WEIGHTS_FULL + warp * STAGES * 8;
    return stream;
}

/* Once the whole warp has read the slot, or made its barrier. */
DEVICE void request_weights(const weight_stream &stream, unsigned slot, unsigned stage, unsigned blocks) {
    unsigned to = stream.ring + slot * WEIGHT_SLOT_BYTES, full = stream.barriers + 8 * slot;
    unsigned bytes = smaller(STAGE_BLOCKS, blocks) * 256;
    sync_warp();
    if (!elected())
        return;
    barrier_arrive_expecting(full, WEIGHT_GROUPS * bytes + 256);
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++)
        bulk_copy(to + group * GROUP_BYTES, stream.codes[group] + stage * GROUP_BYTES, bytes, full);
    bulk_copy(to + WEIGHT_GROUPS * GROUP_BYTES, stream.scales + stage * 256, 256, full);
}

/* What a lane multiplies a stage's codes by: [group][b % 4][row g or g + 8], with block b in half b / 4. */
struct stage_scales {
    unsigned pairs[WEIGHT_GROUPS][4][2];
    bool large;
};

/* The four lanes that need a row's scales convert a quarter each. */
DEVICE void read_scales(stage_scales &scales, unsigned slot, unsigned warp, unsigned blocks_left) {
    unsigned lane = thread_index() % 32, bytes[WEIGHT_GROUPS][2], all = 0;
    UNROLL for (int row = 0; row < 2; row++) {
        unsigned word = load_shared(slot + WEIGHT_GROUPS * GROUP_BYTES +
                                    packed_scale_in_rows(lane / 4 + 8 * row, lane % 4));
        UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
            bytes[group][row] =
                scale_byte_pair(word, (warp * WEIGHT_GROUPS + group) % 2, (int)(lane % 4), (int)blocks_left);
            all |= bytes[group][row];
        }
    }
    scales.large = any_lane(all & LARGE_SCALE_BITS);
    UNROLL for (int i = 0; i < 2 * WEIGHT_GROUPS; i++) {
        unsigned own = scales.large ? true_scales(bytes[i / 2][i % 2]) : folded_scales(bytes[i / 2][i % 2]);
        UNROLL for (unsigned block = 0; block < 4; block++) scales.pairs[i / 2][block][i % 2] =
            shuffle_in_quad(own, block);
    }
}

DEVICE void read_codes(unsigned *codes, unsigned slot, unsigned step) {
    unsigned lane = thread_index() % 32;
    unsigned second_half = WEIGHT_GROUPS == 1 ? 256 : GROUP_BYTES;
    load_matrices(codes, slot + step * STEP_BLOCKS * 256 + lane / 16 * second_half + lane % 16 * 16);
}

DEVICE void dequantize_step(unsigned (*fragments)[4], const unsigned *codes, const stage_scales &scales,
                            unsigned step) {
    unsigned pairs[4][4];
    UNROLL for (int word = 0; word < 4; word++) unpack_codes(pairs[word], codes[word]);
    if (RARELY(scales.large)) {
        UNROLL for (int word = 0; word < 4; word++) multiply_pairs<4>(pairs[word], UNPACKED_TO_VALUE);
    }
    UNROLL for (int word = 0; word < 4; word++) {
        unsigned group = word / 2 % WEIGHT_GROUPS, block = step * STEP_BLOCKS + word / 2 % STEP_BLOCKS;
        multiply_pairs<4>(pairs[word], spread_half(scales.pairs[group][block % 4][word % 2], block / 4));
        place_word(fragments, word, pairs[word]);
    }
}

#endif
