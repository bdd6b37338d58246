/* A dense product on pipeline.h's loop, with A loaded straight into LDS. Where A must be quantised, an
 * earlier launch writes its codes and packed scales to the workspace, after any partial sums. */
#include "dense_tile.h"
#include "pipeline.h"

#if OP_A_ROUNDS_TO(OPERATION)
/* The call as the launch that multiplies sees it. */
DEVICE mxfp4_kernel_args after_quantizing(const mxfp4_kernel_args &call) {
    mxfp4_kernel_args args = with_fixed_shape(call);
    u64 partial_bytes = SPLIT_K > 1 ? u64(SPLIT_K * args.m) * ceil_div(args.n, 4) * sizeof(f32x4) : 0;
    args.a = args.workspace + partial_bytes;
    args.a_stride = args.k / 2 * CODE_WORDS;
    args.a_scale = args.a + u64(args.m) * args.a_stride;
    args.options |= OPTION_PACKED_A_SCALES;
    return args;
}

KERNEL(_quantize, QUANTIZER_THREADS) {
    mxfp4_kernel_args product = after_quantizing(args);
    RowRange rows = quantizer_rows<QUANTIZER_ROWS>(args.m);
    u32 blocks = product.k / BLOCK_K;
    quantize_rows<QUANTIZER_ROWS>({args.a, args.a_stride, blocks, rows}, blocks,
                                  OPTION_ROUNDING(args.options), {product.a, product.a_stride, blocks, rows},
                                  DenseScales(product.a_scale, product, rows));
}
#endif

/* The tile at a place in the grid. */
template <class Backlog>
DEVICE void compute_tile(const mxfp4_kernel_args &args, u32x2 place, Backlog &backlog) {
#if OP_A_ROUNDS_TO(OPERATION)
    pipeline_tile<TILE_M, TILE_N, DirectFeed, ScaleChunkFeed>(
        DenseTile<PRODUCT_TYPE>(after_quantizing(args), STAGE_BLOCKS, place), backlog);
#elif OPERATION == OP_W4A4_PREQUANT
    pipeline_tile<TILE_M, TILE_N, DirectFeed, EitherScaleFeed>(DenseTile<>(args, STAGE_BLOCKS, place),
                                                               backlog);
#else
    pipeline_tile<TILE_M, TILE_N, DirectFeed, ScaleByteFeed>(DenseTile<>(args, STAGE_BLOCKS, place), backlog);
#endif
}

#ifdef BACKLOG_ROWS
/* The persistent family: a workgroup a compute unit, which takes tile after tile. As few of them work as take
 * the same number of rounds, so that every round asks as much of memory. */
KERNEL(, THREADS) {
    static_assert(XCD_BAND && SPLIT_K == 1, "the tiles are counted along one row of the grid");
    u32 tiles = ceil_div(args.m, TILE_M) * ceil_div(args.n, TILE_N), rounds = ceil_div(tiles, groups_x());
    u32 working = uniform(min(groups_x(), ceil_div(tiles, rounds * XCDS) * XCDS));
    if (group_x() >= working)
        return;
    Backlog<TILE_N / WAVES, BACKLOG_ROWS> backlog;
    for (u32 index = group_x();;) {
        mxfp4_kernel_args again = *arguments_in_memory(); /* the loop has no registers to keep them in */
        fetch_at_once(again);
        compute_tile(again, u32x2{0, index}, backlog);
        index += working;
        if (index >= tiles)
            return backlog.flush();
        barrier(); /* the next tile's loads overwrite the stages */
    }
}
#else
KERNEL(, THREADS) {
    NoBacklog none;
    compute_tile(args, u32x2{group_y(), group_x()}, none);
}
#endif
