/* Locates a workgroup's work: its tile, the rows of A, B and C behind that tile, and its share of K.
 *
 * Main loops and the epilogue reach rows only through these functions. expert_work.h overloads them for a
 * tile of one expert's gathered rows. */
#ifndef SM_90_WORK_H
#define SM_90_WORK_H

#include "abi.h"
#include "numbers.h"

struct dense_tile {
    static constexpr bool GATHERS = false;
    unsigned index; /* among the tiles of rows */
    unsigned first_row, first_column;
    unsigned rank;        /* in the cluster that splits the tile's K */
    bool has_all_columns; /* known at compile time, or else false */
};

/* With FIXED_SHAPE, N and K are compiled in. */
template <unsigned HEIGHT, unsigned WIDTH, unsigned RANKS>
DEVICE dense_tile locate_tile([[maybe_unused]] mxfp4_kernel_args &args) {
    bool has_all_columns = false;
#if FIXED_SHAPE
    args.n = FIXED_N;
    args.k = FIXED_K;
    has_all_columns = FIXED_N % WIDTH == 0;
    ASSUME(workgroup_x() < divide_up(FIXED_N, WIDTH) * RANKS);
#endif
    return {workgroup_y(), workgroup_y() * HEIGHT, workgroup_x() / RANKS * WIDTH, workgroup_x() % RANKS,
            has_all_columns};
}

/* For persistent workgroups. They go through C in bands of rows, so that the tiles in progress share their
 * operands in L2. */
template <unsigned HEIGHT, unsigned WIDTH>
DEVICE dense_tile locate_tile_in_bands(const mxfp4_kernel_args &args, unsigned number) {
    constexpr unsigned BAND = 16;
    unsigned tiles_m = divide_up(args.m, HEIGHT), tiles_n = divide_up(args.n, WIDTH);
    unsigned first = number / (BAND * tiles_n) * BAND, height = smaller(tiles_m - first, BAND);
    unsigned within = number - first * tiles_n, index = first + within % height;
    return {index, index * HEIGHT, within / height * WIDTH, 0, false};
}

/* From the tile's first row to the last of C; it may exceed the tile's height. */
DEVICE unsigned rows_left(const mxfp4_kernel_args &args, const dense_tile &tile) {
    return args.m - tile.first_row;
}

/* Rows past M repeat the last. */
DEVICE unsigned row_of_a(const mxfp4_kernel_args &args, const dense_tile &tile, unsigned row) {
    return smaller(tile.first_row + row, args.m - 1);
}

DEVICE const unsigned char *a_row_address(const mxfp4_kernel_args &args, unsigned row) {
    return args.a + (unsigned long long)row * args.a_stride;
}

/* The weights of one of the tile's columns. Columns past N repeat the last. */
DEVICE unsigned row_of_b(const mxfp4_kernel_args &args, const dense_tile &tile, unsigned column) {
    column += tile.first_column;
    return tile.has_all_columns ? column : smaller(column, args.n - 1);
}

/* The weights of the tile's piece of 32 columns, which share their words of scales. It may lie past N. */
DEVICE unsigned row_of_piece(const mxfp4_kernel_args &, const dense_tile &tile, unsigned piece) {
    return tile.first_column + 32 * piece;
}

/* The tile's column at which one of a warp's GROUPS of 16 rows of weights begins. Two groups share their
 * words of scales, so they must be neighbours in memory. */
template <unsigned GROUPS>
DEVICE unsigned column_of_group(const dense_tile &, unsigned warp, unsigned group) {
    return (warp * GROUPS + group) * 16;
}

/* A place in C, from which a thread goes down the tile. */
struct dense_rows {
    unsigned char *first;
    unsigned stride;
};

DEVICE dense_rows rows_of_c(const mxfp4_kernel_args &args, const dense_tile &tile, unsigned row,
                            unsigned column_bytes) {
    return {args.c + (unsigned long long)(tile.first_row + row) * args.c_stride + column_bytes,
            args.c_stride};
}

DEVICE unsigned char *c_row_address(const dense_rows &rows, unsigned further) {
    return rows.first + (unsigned long long)further * rows.stride;
}

/* A run of the steps into which a family divides K. */
struct k_share {
    unsigned first, count;
};

template <unsigned RANKS, bool FIXED = false> DEVICE k_share share_of_k(unsigned steps, unsigned rank) {
    unsigned first = rank * steps / RANKS;
    if (FIXED && steps % RANKS == 0) /* the same, in a form whose length the compiler sees */
        return {first, steps / RANKS};
    return {first, (rank + 1) * steps / RANKS - first};
}

#endif
