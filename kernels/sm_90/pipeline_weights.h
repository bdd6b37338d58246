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

/* Blocks past K get a finite scale: their stale codes meet zeros in A. */
DEVICE void read_scales(stage_scales &scales, unsigned slot, unsigned column, unsigned blocks_left) {
    unsigned from = slot + WEIGHT_GROUPS * GROUP_BYTES + thread_index() % 32 / 4 * 4, words[8], all = 0;
    UNROLL for (int i = 0; i < 8; i++) words[i] = load_shared(from + 32 * i);
    if (RARELY(blocks_left < STAGE_BLOCKS)) {
        UNROLL for (unsigned i = 0; i < 8; i++) words[i] &= i / 2 >= blocks_left       ? 0
                                                            : i / 2 + 4 >= blocks_left ? 0xFFFF
                                                                                       : ~0U;
    }
    UNROLL for (unsigned word : words) all |= word;
    scales.large = any_lane(all & LARGE_SCALE_BITS);
    auto convert = [&](auto to_scales) {
        UNROLL for (int i = 0; i < 8 * WEIGHT_GROUPS; i++) {
            bool odd_group = WEIGHT_GROUPS == 1 ? column / 16 % 2 : i / 8;
            scales.pairs[i / 8][i % 8 / 2][i % 2] =
                to_scales(permute_bytes(words[i % 8], 0, odd_group ? 0x4341 : 0x4240));
        }
    };
    if (RARELY(scales.large))
        convert([](unsigned bytes) { return true_scales(bytes); });
    else
        convert([](unsigned bytes) { return folded_scales(bytes); });
}

DEVICE void read_codes(unsigned *codes, unsigned slot, unsigned step) {
    unsigned lane = thread_index() % 32;
    unsigned second_half = WEIGHT_GROUPS == 1 ? 256 : GROUP_BYTES;
    load_matrices(codes, slot + step * STEP_BLOCKS * 256 + lane / 16 * second_half + lane % 16 * 16);
}

/* Words 0 and 1 (rows g and g + 8) make fragments 0 and 1, and words 2 and 3 the other two. */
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
        UNROLL for (int j = 0; j < 4; j++) {
            unsigned &place = fragments[word / 2 * 2 + j / 2][j % 2 * 2 + word % 2];
            place = pairs[word][j];
            pin(place);
        }
    }
}

#endif
