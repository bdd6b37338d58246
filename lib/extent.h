/* What a kernel takes at a shape: workgroups and workspace. Inline, since every call works them out. */
#ifndef MXFP4_EXTENT_H
#define MXFP4_EXTENT_H

#include "abi.h"
#include "integers.h"
#include "table.h"

static inline uint64_t mxfp4_extent_at(mxfp4_extent extent, uint32_t m, uint32_t n, uint32_t k) {
    uint64_t tiles = extent.m ? divide_up(m, extent.m) : 1;
    if (extent.n)
        tiles *= divide_up(n, extent.n);
    if (extent.k)
        tiles *= divide_up(k, extent.k);
    uint64_t value;
    return __builtin_mul_overflow(tiles, extent.scale, &value) || value > INT64_MAX ? INT64_MAX : value;
}

/* M is at most MAX_LAUNCH_ROWS: slabs take turns with one workspace. */
static inline uint64_t mxfp4_kernel_workspace(const mxfp4_kernel *kernel, uint32_t m, uint32_t n,
                                              uint32_t k) {
    uint64_t bytes = 0;
    for (int term = 0; term < MXFP4_WORKSPACE_TERMS; term++)
        if (kernel->workspace[term].scale)
            bytes += mxfp4_extent_at(kernel->workspace[term], smaller(m, MAX_LAUNCH_ROWS), n, k);
    return bytes;
}

#endif
