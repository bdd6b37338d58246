/* A cluster of SPLIT workgroups has a tile. With FIXED_SHAPE, N and K are compiled in. */
#ifndef SM_90_SHAPE_H
#define SM_90_SHAPE_H

#include "abi.h"
#include "numbers.h"

#if SPLIT > 1
#define SPLIT_KERNEL(threads, resident) KERNEL(threads, resident) CLUSTER(SPLIT)
#else
#define SPLIT_KERNEL KERNEL
#endif

DEVICE void fix_shape([[maybe_unused]] mxfp4_kernel_args &args) {
#if FIXED_SHAPE
    args.n = FIXED_N;
    args.k = FIXED_K;
    ASSUME(workgroup_x() < divide_up(FIXED_N, TILE_N) * SPLIT);
#endif
}

/* Weights past N repeat the last column's. */
DEVICE unsigned existing_column(const mxfp4_kernel_args &args, unsigned column) {
    return FIXED_SHAPE && args.n % TILE_N == 0 ? column : smaller(column, args.n - 1);
}

#endif
