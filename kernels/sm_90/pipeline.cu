/* The dense product on pipeline.h's main loop. Without producer warps, a first launch prepares A. */
#include "pipeline.h"
#include "previous_call.h"

PIPELINE_PARAMETERS(parameters, );
#if FIXED_SHAPE
using layout = pipeline_layout<parameters, FIXED_K>;
#else
using layout = pipeline_layout<parameters>;
#endif

#if !PRODUCERS
KERNEL(_prepare, 32 * PREPARE_WARPS, 1, 1, mxfp4_kernel_args) {
    follow_previous_launch();
    unsigned row = workgroup_y() * PREPARE_ROWS + warp_index() / 2 * PATCH_ROWS;
    if (row < args.m)
        prepare_patch(args, dense_tile{row / TILE_M, row - row % TILE_M, 0, 0, false}, row % TILE_M,
                      workgroup_x());
}
#endif

KERNEL(, THREADS, RESIDENT, SPLIT, mxfp4_kernel_args) {
    dense_tile tile = locate_tile<TILE_M, TILE_N, SPLIT>(args);
    unsigned warp = warp_index();
    if (PRODUCERS > 0) {
        follow_previous_call(args, [&] {
            k_share stages = share_of_stages<layout>(args, tile);
            UNROLL for (unsigned group = 0; group < layout::weight_groups; group++) {
                if (warp < layout::warps_n)
                    prefetch_weights(args, tile, warp * WARP_N + 16 * group, stages.first * STAGE_BLOCKS,
                                     smaller(stages.count, 4) * STAGE_BLOCKS);
            }
        });
    } else if (args.options & OPTION_OVERLAPS) { /* the first launch has waited */
        start_next_launch();
    }
    run_pipeline<layout>(args, tile, warp);
}
