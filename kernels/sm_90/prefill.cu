/* The dense product on prefill.h's main loop. */
#include "prefill.h"
#include "previous_call.h"

PREFILL_PARAMETERS(parameters, );
using layout = prefill_layout<parameters>;

/* The workspace has the values, and then the scales. */
DEVICE prepared_rows prepared_a(const mxfp4_kernel_args &args) {
    return {args.workspace,
            (float *)prepared_tile(args, {args.workspace, nullptr}, divide_up(args.m, TILE_M))};
}

KERNEL(_prepare, PREPARE_THREADS, 1, 1, mxfp4_kernel_args) {
    follow_previous_launch();
    prepare_in_tile<PREPARE_THREADS>(args, prepared_a(args), workgroup_x());
}

template <typename Body> DEVICE void for_each_tile(const mxfp4_kernel_args &args, Body body) {
    if constexpr (SPLIT > 1)
        return body(locate_tile_in_bands<TILE_M, TILE_N>(args, workgroup_x() / SPLIT));
    unsigned tiles = divide_up(args.m, TILE_M) * divide_up(args.n, TILE_N);
    ROLLED for (unsigned number = workgroup_x(); number < tiles; number += workgroup_count_x())
        body(locate_tile_in_bands<TILE_M, TILE_N>(args, number));
}

KERNEL(, layout::threads, 1, SPLIT, mxfp4_kernel_args) {
    if (args.options & OPTION_OVERLAPS) /* the first launch has waited */
        start_next_launch();
    run_prefill<layout, true>(
        [&](layout::cursor &at) {
            for_each_tile(args, [&](const dense_tile &tile) {
                load_prepared_tile<layout>(args, tile, prepared_a(args), at);
            });
        },
        [&](unsigned group, layout::cursor &at) {
            weight_places places = find_weight_places<layout>(group, lane_column(), 8);
            for_each_tile(args, [&](const dense_tile &tile) {
                request_row_scales<layout>(prepared_a(args).scales, rows_left(args, tile), group,
                                           [&](unsigned row) { return tile.first_row + row; });
                multiply_tile<layout, false>(args, TILE_M, places, group, at, [&](auto totals) {
                    store_tile<layout>(totals, args, tile, group);
                });
            });
        });
}
