/* Locates a workgroup's tile of a dense product; expert_tile.h does so for an expert's. A tile gives
 *   the main loops   a(), a_scales() and b() (operands.h); its share of K, from first_block to end_block;
 *                    and the rounding() of an A that they quantise;
 *   the epilogue     first_column, row_count() and output(); bias_type(), bias(element_bytes) and
 *                    bias_index(column); and whether its sums are PARTIAL.
 * Neither knows more of the problem than that. */
#ifndef GFX950_DENSE_TILE_H
#define GFX950_DENSE_TILE_H

#include "epilogue.h"

#ifndef XCD_BAND
#define XCD_BAND 0
#endif

#ifdef FIXED_N
constexpr bool WHOLE_TILE_COLUMNS = FIXED_N % TILE_N == 0;
#else
constexpr bool WHOLE_TILE_COLUMNS = false;
#endif

/* The call, with N and K as constants where they are compiled in. */
DEVICE mxfp4_kernel_args with_fixed_shape(mxfp4_kernel_args args) {
#ifdef FIXED_K
    args.n = FIXED_N;
    args.k = FIXED_K;
#endif
    return args;
}

/* Some rows of C, and the bias that they take. */
struct DenseResult {
    mxfp4_kernel_args args;
    RowRange rows;

    METHOD u32 bias_type() const {
        return OPTION_BIAS_TYPE(args.options);
    }

    /* The pointer is not among the preloaded arguments, and a call without a bias must not wait for it. */
    METHOD buffer bias(u32 element_bytes) const {
        return make_buffer(PRELOAD ? arguments_in_memory()->bias : args.bias, args.n * element_bytes);
    }

    DEVICE u32 bias_index(u32 column) {
        return column;
    }

    METHOD MatrixOutput<> output() const {
        bool whole_quads = (u64(args.c) | args.c_stride | args.n) % 4 == 0;
        return {args.c, args.c_stride, OPTION_C_TYPE(args.options), rows, args.n, whole_quads};
    }

    /* Split-K: each share of K has a matrix of fp32 sums in the workspace, its rows padded to whole quads. */
    METHOD MatrixOutput<> partial_sums(u32 share) const {
        u32 columns = ceil_div(args.n, 4) * 4;
        return {args.workspace, columns * 4, TYPE_FP32, {share * args.m + rows.first, rows.count},
                columns,        true};
    }
};

constexpr u32 XCDS = 8;

/* Neighbouring workgroups run on different XCDs, each with its own L2. This gives an XCD one run of tiles
 * instead, which goes down bands of XCD_BAND tile rows, so that its tiles share both operands. */
DEVICE u32x2 tile_for_xcd(u32 flat, u32 tiles_m, u32 tiles_n) {
    constexpr u32 BAND = max(XCD_BAND, 1);
    u32 tiles = tiles_m * tiles_n, xcd = flat % XCDS;
    u32 index = xcd * (tiles / XCDS) + min(xcd, tiles % XCDS) + flat / XCDS;
    u32 band_start = index / (BAND * tiles_n) * BAND, in_band = index - band_start * tiles_n;
    u32 band_rows = min(BAND, tiles_m - band_start);
    return {uniform(band_start + in_band % band_rows), uniform(in_band / band_rows)};
}

/* STORED_TYPE is that of the A in `args`. */
template <u32 STORED_TYPE = INPUT_TYPE> struct DenseTile : DenseResult {
    static constexpr bool PARTIAL = SPLIT_K > 1;

    u32 first_column, share;
    u32 first_block, end_block; /* there may be none between them */

    /* Shares of K start at multiples of `granule` blocks. Under an XCD_BAND, `place` may run past the end of
     * its row of the grid. */
    METHOD DenseTile(const mxfp4_kernel_args &call, u32 granule, u32x2 place = {group_y(), group_x()})
        : DenseResult{with_fixed_shape(call), {}}, share(PARTIAL ? group_z() : 0) {
        u32 tiles_m = ceil_div(args.m, TILE_M), tiles_n = ceil_div(args.n, TILE_N);
        u32x2 tile = XCD_BAND ? tile_for_xcd(place[0] * tiles_n + place[1], tiles_m, tiles_n) : place;
        rows = {tile[0] * TILE_M, min(TILE_M, args.m - tile[0] * TILE_M)};
        first_column = tile[1] * TILE_N;
        u32 share_blocks = ceil_div(blocks(), granule * SPLIT_K) * granule;
        first_block = share * share_blocks;
        end_block = min(blocks(), first_block + share_blocks);
    }

    METHOD Activations<STORED_TYPE> a() const {
        return {args.a, args.a_stride, blocks(), rows};
    }

    METHOD DenseScales a_scales() const {
        return {args.a_scale, args, rows};
    }

    /* As they are if they are not packed. */
    METHOD DenseScales plain_a_scales() const {
        mxfp4_kernel_args plain = args;
        plain.options &= ~OPTION_PACKED_A_SCALES;
        return {args.a_scale, plain, rows};
    }

    METHOD PackedWeights b() const {
        u32 columns = WHOLE_TILE_COLUMNS ? TILE_N : min(TILE_N, args.n - first_column);
        return {args.b, args.b_scale, blocks(), {first_column, columns}};
    }

    METHOD u32 row_count() const {
        return rows.count;
    }

    METHOD u32 rounding() const {
        return OPTION_ROUNDING(args.options);
    }

    /* Partial sums take no bias: the launch that adds them up does. */
    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates call it by its own type. */
    METHOD u32 bias_type() const {
        return PARTIAL ? TYPE_NONE : DenseResult::bias_type();
    }

    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates call it by its own type. */
    METHOD MatrixOutput<> output() const {
        return PARTIAL ? partial_sums(share) : DenseResult::output();
    }

  private:
    METHOD u32 blocks() const {
        return args.k / BLOCK_K;
    }
};

#if SPLIT_K > 1
/* Adds the shares in order: a wave to 256 columns of one row. */
KERNEL(_reduce, WAVE) {
    DenseResult result = {with_fixed_shape(args), {group_y(), 1}};
    u32 column = (group_x() * WAVE + thread_index()) * 4;
    f32x4 shares[SPLIT_K];
    UNROLL for (int share = 0; share < SPLIT_K; share++) {
        shares[share] = load<f32x4>(result.partial_sums(share).memory, column * 4);
    }
    Epilogue<1> epilogue(result, [&](int) INLINE { return column; });
    f32x4 sum[1] = {shares[0]};
    UNROLL for (int share = 1; share < SPLIT_K; share++) sum[0] += shares[share];
    epilogue.finish(result.output(), 0, sum);
}
#endif

#endif
