/* An expert layer for few tokens (window.h), on pipeline.h's loop. It sums in the order of
 * experts_prefill.hip, so the two serve batch-invariant calls together. The first launch quantises x on its
 * way to LDS. */
#include "combine.h"
#include "expert_tile.h"
#include "pipeline.h"
#include "window.h"

LAYER_KERNEL(, THREADS) {
    with_own_tile(args, [&](const WindowRows &rows) INLINE {
        GateUpTile<TILE_N, WindowRows> tile(args, rows);
#if OP_A_ROUNDS_TO(OPERATION)
        pipeline_tile<TILE_M, TILE_N, QuantizingFeed, NoFeed>(tile);
#else
        pipeline_tile<TILE_M, TILE_N, CopyingFeed, NoFeed>(tile);
#endif
    });
}

LAYER_KERNEL(_down, THREADS) {
    with_own_tile(args, [&](const WindowRows &rows) INLINE {
        pipeline_tile<TILE_M, DOWN_TILE_N, CopyingFeed, ScalePairFeed>(
            DownTile<DOWN_TILE_N, WindowRows>(args, rows));
    });
}
