/* The work locator: which outputs a workgroup makes, of a dense product or of an expert's. */
#ifndef MXFP4_CPU_TILE_H
#define MXFP4_CPU_TILE_H

#include "common.h"

/* Up to TILE_M rows that share their weights. */
typedef struct row_tile {
    uint32_t expert; /* 0 in a dense product */
    uint32_t count;
    uint32_t rows[TILE_M]; /* of C, or an expert's slots */
} row_tile;

typedef struct tile {
    row_tile rows;
    unsigned first_column, end_column;
} tile;

/* A grid's first extent counts tiles of `width` columns, and its second tiles of rows. */
ALWAYS_INLINE tile locate_gathered(const row_tile *rows, unsigned columns, unsigned width,
                                   const unsigned workgroup[3]) {
    return (tile){*rows, workgroup[0] * width, at_most((workgroup[0] + 1) * width, columns)};
}

ALWAYS_INLINE tile locate_dense(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    row_tile rows = {.count = at_most(args->m - workgroup[1] * TILE_M, TILE_M)};
    for (unsigned i = 0; i < TILE_M; i++)
        rows.rows[i] = workgroup[1] * TILE_M + i;
    return locate_gathered(&rows, args->n, TILE_N, workgroup);
}

#endif
