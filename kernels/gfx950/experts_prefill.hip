/* An expert layer for many tokens, on pipeline.h's loop. Its launches sort the slots, quantise x, compute h
 * from gathered rows of x, compute each slot's result, and combine those. */
#include "combine.h"
#include "expert_tile.h"
#include "pipeline.h"
#include "sort.h"

#if OP_A_ROUNDS_TO(OPERATION)
LAYER_KERNEL(_quantize, QUANTIZER_THREADS) {
    StoredRows x = Workspace(args).x;
    RowRange rows = quantizer_rows<QUANTIZER_ROWS>(args.tokens);
    quantize_rows<QUANTIZER_ROWS>({args.x, args.x_stride, x.blocks, rows}, x.blocks,
                                  OPTION_ROUNDING(args.options), x.values_of(rows), x.scales_of(rows));
}
#endif

/* An expert's last tile often has few rows. With up to SHORT_TILE_M, it takes a loop of that height. */
template <template <u32, class> class Tile, u32 WIDTH> DEVICE void compute_sorted_tile(const Layer &args) {
    SortedRows rows = read_sorted_tile(args, group_y());
    if (rows.slots.count == 0)
        return;
    Tile<WIDTH, SortedRows> tile(args, rows);
    if constexpr (SHORT_TILE_M < TILE_M) {
        if (rows.slots.count <= SHORT_TILE_M)
            return pipeline_tile<SHORT_TILE_M, WIDTH, DirectFeed, ScalePairFeed>(tile);
    }
    pipeline_tile<TILE_M, WIDTH, DirectFeed, ScalePairFeed>(tile);
}

LAYER_KERNEL(, THREADS) {
    compute_sorted_tile<GateUpTile, TILE_N>(args);
}

LAYER_KERNEL(_down, THREADS) {
    compute_sorted_tile<DownTile, DOWN_TILE_N>(args);
}
