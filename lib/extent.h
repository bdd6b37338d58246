/* What a kernel takes at a shape: workgroups and workspace. Inline, since every call works them out. */
#ifndef MXFP4_EXTENT_H
#define MXFP4_EXTENT_H

#include "table.h"

static inline uint32_t mxfp4_row_tiles(const mxfp4_extent *extent, const mxfp4_shape *shape, uint32_t m) {
    if (extent->rows == MXFP4_EXTENT_M)
        return divide_up(m, extent->m);
    if (extent->rows == MXFP4_EXTENT_EXPERTS)
        return divide_up(shape->experts, extent->m);
    uint32_t slots = m * shape->top_k;
    if (extent->rows == MXFP4_EXTENT_SLOTS)
        return divide_up(slots, extent->m);
    /* Each expert that has a row may leave all but one row of its last tile empty. */
    return (slots + smaller(shape->experts, slots) * (extent->m - 1)) / extent->m;
}

/* For a slab of `m` rows or tokens, in place of the shape's M. */
static inline uint64_t mxfp4_extent_at(const mxfp4_extent *extent, const mxfp4_shape *shape, uint32_t m) {
    uint64_t tiles = extent->m ? mxfp4_row_tiles(extent, shape, m) : 1;
    if (extent->n)
        tiles *= divide_up(shape->n, extent->n);
    if (extent->k)
        tiles *= divide_up(shape->k, extent->k);
    uint64_t value, most = UINT64_MAX / MXFP4_WORKSPACE_TERMS; /* so that the terms' sum cannot wrap */
    return __builtin_mul_overflow(tiles, extent->scale, &value) || value > most ? most : value;
}

/* For a call of `m` rows or tokens, whose slabs take turns with one workspace. */
static inline uint64_t mxfp4_kernel_workspace(const mxfp4_kernel *kernel, const mxfp4_shape *shape,
                                              uint32_t m) {
    uint32_t rows = smaller(m, mxfp4_slab_rows(shape->operation));
    uint64_t bytes = 0;
    for (int term = 0; term < MXFP4_WORKSPACE_TERMS; term++)
        if (kernel->workspace[term].scale)
            bytes += mxfp4_extent_at(&kernel->workspace[term], shape, rows);
    return bytes;
}

#endif
