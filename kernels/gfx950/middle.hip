/* A dense product on pipeline.h's loop, with A passing through registers on its way to LDS. A bf16 A is
 * quantised there, once for the whole workgroup, so the product is a single launch. */
#include "dense_tile.h"
#include "pipeline.h"

KERNEL(, THREADS) {
    DenseTile<> tile(args, STAGE_BLOCKS);
#if OP_A_ROUNDS_TO(OPERATION)
    pipeline_tile<TILE_M, TILE_N, QuantizingFeed, NoFeed>(tile);
#else
    pipeline_tile<TILE_M, TILE_N, CopyingFeed, ScaleByteFeed>(tile);
#endif
}
