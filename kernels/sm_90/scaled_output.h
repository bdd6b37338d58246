/* The `scaled` family's stores to C, straight from wgmma's registers.
 *
 * A fragment is a warp's 8 rows by 16 columns of C. Of a lane's four sums, element 2 c + r is r rows and c
 * columns from (lane_row, lane_column), so eight lanes write 32 bytes in a row. */
#ifndef SM_90_SCALED_OUTPUT_H
#define SM_90_SCALED_OUTPUT_H

#include "epilogue.h"
#include "scaled_stage.h"
#include "work.h"

DEVICE unsigned lane_row() {
    return lane_index() % 4 * 2;
}

DEVICE unsigned lane_column() {
    return lane_index() / 4 * 2;
}

/* A lane's two columns of a tile, from the tile's first row on. */
struct lane_output {
    dense_rows to;
    unsigned rows;
    column_pair columns;
};

DEVICE lane_output find_lane_output(const mxfp4_kernel_args &args, const dense_tile &tile,
                                    unsigned fragment_column) {
    unsigned column = tile.first_column + 16 * fragment_column + lane_column();
    column_pair columns = find_columns(args, column);
    if (OPTION_BIAS_TYPE(args.options) == TYPE_NONE)
        columns.bias = {{-0.0F, -0.0F}}; /* which changes no sum, so `scaled_prefill` need add nothing */
    return {rows_of_c(args, tile, 0, column * output_bytes(args)),
            column < args.n ? rows_left(args, tile) : 0, columns};
}

/* COUNT fragments, one below the other. */
template <unsigned COUNT>
DEVICE void store_fragments(const mxfp4_kernel_args &args, const lane_output &output, unsigned first_fragment,
                            float *sums) {
    UNROLL for (unsigned i = 0; i < COUNT; i++) add_bias(sums + 4 * i, output.columns.bias);
    store_columns(args, output.columns, [&](auto, auto store) {
        UNROLL for (unsigned i = 0; i < 2 * COUNT; i++) {
            unsigned row = 8 * (first_fragment + i / 2) + lane_row() + i % 2, left = i / 2 * 4 + i % 2;
            if (row < output.rows)
                store(c_row_address(output.to, row), sums[left], sums[left + 2]);
        }
    });
}

#endif
