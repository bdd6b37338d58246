/* An expert layer for many tokens, on pipeline.h's loop. Its launches sort the slots, quantise x, compute h
 * from gathered rows of x, compute each slot's result, and combine those. */
#include "combine.h"
#include "expert_tile.h"
#include "pipeline.h"
#include "sort.h"
#include "strip.h"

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

#if STRIPS
/* Where K is too long for strip.h, the strip is taken in tiles so small that they need no more registers. */
DEVICE void compute_in_small_tiles(const Layer &args, const SortedRows &rows) {
    constexpr u32 HEIGHT = min(TILE_M, 32), WIDTH = 32 * WAVES;
    u32 first = group_x() * DOWN_TILE_N, end = min(first + DOWN_TILE_N, args.hidden);
    NO_UNROLL for (u32 column = first; column < end; column += WIDTH) {
        NO_UNROLL for (u32 row = 0; row < rows.slots.count; row += HEIGHT) {
            RowRange slots = {rows.slots.first + row, min(HEIGHT, rows.slots.count - row)};
            Layer again = *arguments_in_memory<Layer>(); /* the loop has no registers to keep them in */
            DownTile<WIDTH, SortedRows> tile(again, {rows.expert, rows.tokens, slots});
            tile.first_column = column;
            pipeline_tile<HEIGHT, WIDTH, DirectFeed, ScalePairFeed>(tile);
            barrier(); /* the next tile's loads overwrite the stages */
        }
    }
}

LAYER_KERNEL(_down, THREADS) {
    SortedRows rows = read_sorted_tile(args, group_y());
    if (rows.slots.count == 0)
        return;
    if (args.intermediate <= MOST_STRIP_BLOCKS * BLOCK_K)
        strip_tile<DOWN_TILE_N>(DownTile<DOWN_TILE_N, SortedRows>(args, rows));
    else
        compute_in_small_tiles(args, rows);
}
#else
LAYER_KERNEL(_down, THREADS) {
    compute_sorted_tile<DownTile, DOWN_TILE_N>(args);
}
#endif
