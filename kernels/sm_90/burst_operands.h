/* A warp's part in bringing burst.cu's operands from memory to the tensor cores. */
#ifndef SM_90_BURST_OPERANDS_H
#define SM_90_BURST_OPERANDS_H

#include "burst_layout.h"
#include "patch.h"

/* Whether FAST code rounds A, so that extreme blocks must be reported. */
constexpr bool ROUNDS_FAST = FORKS && A_ROUNDS_TO != TYPE_NONE;

/* What a lane copies from in a pass, and its places in the first round's A. Columns past N repeat the last.
 * Rows past M are zeros, as in request_patch; with ROUNDS_FAST they repeat too, which measured 1% faster. */
struct copy_addresses {
    const unsigned char *a[4], *codes, *scales;
    bool has_row[4];
    unsigned stages;
    int blocks;    /* that the pass may read */
    bool odd_rows; /* of the 32 that share their words of scales, the warp has the second 16 */
    unsigned a_places[2];
    block_place block;
};

DEVICE copy_addresses find_addresses(const mxfp4_kernel_args &args, const assignment &work, unsigned pass) {
    unsigned lane = thread_index() % 32, blocks = args.k / 32;
    unsigned block = pass_start(args, work.tile.rank, pass);
    unsigned slab = work.warp / SLAB_WARPS, first_place = work.warp % SLAB_WARPS * 16;
    unsigned own_rows = shared_base() + slab * SLAB_BYTES + first_place * 128;
    unsigned column = row_of_b(args, work.tile, 16 * work.warp);
    copy_addresses from;
    UNROLL for (unsigned i = 0; i < 4; i++) {
        unsigned row = row_at(work, first_place + 4 * i + lane / 8);
        from.has_row[i] = ROUNDS_FAST || row < rows_left(args, work.tile);
        from.a[i] =
            a_row_address(args, ROUNDS_FAST ? row_of_a(args, work.tile, row) : work.tile.first_row + row) +
            (block * 64 + slab * 128 + lane % 8 * 16);
    }
    from.codes = args.b + (unsigned long long)(column / 16) * (blocks * 256) + (block * 256 + lane * 16);
    from.scales = args.b_scale + packed_scale_rows(column, blocks) + (block * 32 + lane * 16);
    from.stages = stage_count(args);
    from.blocks = (int)blocks - (int)block;
    if (ANY_K && from.blocks > (int)(from.stages * STAGE_BLOCKS))
        from.blocks = (int)(from.stages * STAGE_BLOCKS);
    from.odd_rows = column / 16 % 2;
    UNROLL for (unsigned i = 0; i < 2; i++) {
        from.a_places[i] = own_rows + swizzled_chunk(4 * i + lane / 8, lane % 8);
        pin(from.a_places[i]); /* or it would be worked out again in every round */
    }
    /* The warp's 16 rows by 64 k are a patch whose second half is the lower 8 rows. */
    from.block = find_block({own_rows, 1024});
    return from;
}

DEVICE bool inside_k(const copy_addresses &from, unsigned block) {
    return !RAGGED_K || (int)block < from.blocks;
}

DEVICE unsigned own_step(unsigned warp, unsigned round) {
    return round * ROUND_STEPS + warp / SLAB_WARPS;
}

DEVICE bool has_rows(unsigned warp, unsigned round) {
    return (round + 1) * ROUND_STEPS <= STEPS || (round < ROUNDS && own_step(warp, round) < STEPS);
}

/* This and request_weights make one group of copies, even for a round past the last. */
DEVICE void request_a(const copy_addresses &from, unsigned warp, unsigned round) {
    bool inside = inside_k(from, own_step(warp, round) * STEP_BLOCKS + thread_index() % 8 / 4);
    UNROLL for (unsigned i = 0; i < 4; i++) {
        if (has_rows(warp, round))
            copy_chunk_or_zeros(from.a_places[i % 2] + i / 2 * 1024 + round * ROUND_STEPS * SLAB_BYTES,
                                from.a[i] + round * ROUND_STEPS * 128, inside && from.has_row[i]);
    }
    commit_copies();
}

template <unsigned FIRST, unsigned END>
DEVICE void request_scales(const copy_addresses &from, unsigned warp) {
    unsigned lane = thread_index() % 32, to = scales_of(warp, 0) + lane * 16;
    UNROLL for (unsigned stage = FIRST; stage < END; stage += 2) {
        if (stage + 1 < END || lane < 16)
            copy_chunk_or_zeros(to + stage * 256, from.scales + stage * 256,
                                inside_k(from, (stage + lane / 16) * STAGE_BLOCKS));
    }
}

DEVICE void request_codes(const copy_addresses &from, unsigned warp, unsigned step) {
    unsigned lane = thread_index() % 32;
    if (step < STEPS)
        copy_chunk_or_zeros(weights_of(warp) + lane * 16 + step * STEP_BYTES, from.codes + step * STEP_BYTES,
                            inside_k(from, step * STEP_BLOCKS + lane / 16));
}

/* As little as the first wgmma needs, in a group of its own. */
DEVICE void request_first_weights(const copy_addresses &from, unsigned warp) {
    request_scales<0, FIRST_STAGES>(from, warp);
    request_codes(from, warp, 0);
    commit_copies();
}

DEVICE void request_weights(const copy_addresses &from, unsigned warp, unsigned round) {
    UNROLL for (unsigned i = 0; i < ROUND_STEPS; i++) {
        if (round > 0 || i > 0)
            request_codes(from, warp, round * ROUND_STEPS + i);
    }
    commit_copies();
}

/* FAST and the result are those of round_blocks. */
template <bool FAST>
DEVICE unsigned prepare_a(const copy_addresses &from, unsigned warp, unsigned round, unsigned options) {
    if (!has_rows(warp, round) || (ANY_K && round > 0 && round * ROUND_STEPS >= from.stages * STAGE_STEPS))
        return 0;
    patch registers;
    unsigned extreme = finish_patch<FAST>(registers, from.block, options, round * ROUND_STEPS * SLAB_BYTES);
    publish_to_async_proxy();
    return extreme;
}

/* Four lanes need each factor, so the warp converts the scales once, in place. A stage then has
 * [row % 8][block % 4][row / 8], with a block in half block / 4. Returns whether a scale is large. */
template <unsigned FIRST, unsigned END>
DEVICE bool prepare_scales(const copy_addresses &from, unsigned warp) {
    unsigned lane = thread_index() % 32, words[STAGES][2], all = 0;
    UNROLL for (unsigned stage = FIRST; stage < END; stage++)
        load_shared_x2(words[stage], scales_of(warp, stage) + lane * 8);
    sync_warp();
    UNROLL for (unsigned i = 2 * FIRST; i < 2 * END; i++) {
        int blocks = RAGGED_K ? from.blocks - (int)(i / 2 * STAGE_BLOCKS) : 8;
        unsigned &bytes = words[i / 2][i % 2];
        bytes = scale_byte_pair(bytes, from.odd_rows, (int)(lane / 8), blocks);
        all |= bytes;
    }
    bool large = FIRST < END && any_lane(all & LARGE_SCALE_BITS);
    UNROLL for (unsigned i = 2 * FIRST; i < 2 * END; i++) {
        unsigned stage = i / 2, row = lane % 8 * 2 + i % 2, bytes = words[stage][i % 2];
        store_shared(scales_of(warp, stage) + row % 8 * 32 + lane / 8 * 8 + row / 8 * 4,
                     large ? true_scales(bytes) : folded_scales(bytes));
    }
    sync_warp();
    return large;
}

DEVICE void read_scales(unsigned *scales, unsigned warp, unsigned stage) {
    unsigned from = scales_of(warp, stage) + thread_index() % 32 / 4 * 32;
    load_shared_x4(scales, from);
    load_shared_x4(scales + 4, from + 16);
}

DEVICE void read_codes(unsigned *codes, unsigned warp, unsigned step) {
    load_matrices(codes, weights_of(warp) + thread_index() % 32 * 16 + step * STEP_BYTES);
}

/* For a stage's `step`. */
DEVICE void dequantize(unsigned (*fragments)[4], const unsigned *codes, const unsigned *scales, bool large,
                       unsigned step) {
    dequantize_words(fragments, codes, large,
                     [&](unsigned word) { return spread_half(scales[step % 2 * 4 + word], step / 2); });
}

DEVICE void multiply(float *sums, const unsigned (*fragments)[4], unsigned step) {
    wgmma_fence();
    UNROLL for (unsigned i = 0; i < 4; i++) wgmma_bf16<TILE_M>(
        sums, fragments[i], swizzled_rows(shared_base()) + (step * SLAB_BYTES + 32 * i) / 16);
    wgmma_commit();
}

#endif
