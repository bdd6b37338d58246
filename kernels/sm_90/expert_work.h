/* Locates a workgroup's work in the expert layer, as work.h does for a dense product. Each of an expert's two
 * products is then described as a dense one, whose rows of A or of C are gathered. */
#ifndef SM_90_EXPERT_WORK_H
#define SM_90_EXPERT_WORK_H

#include "expert_products.h"
#include "routing.h"

struct expert_tile {
    static constexpr bool GATHERS = true;
    unsigned index, first_column, rank; /* as in a dense_tile */
    unsigned expert, rows;
    unsigned slots; /* their list, in shared memory */
    unsigned top_k;
    bool rows_in_halves; /* of the weights */
};

/* The records open the workspace. */
DEVICE unsigned *record_in_workspace(const mxfp4_moe_kernel_args &args, unsigned index) {
    return (unsigned *)(args.workspace + 4 * RECORD_WORDS * index);
}

/* From a record in shared memory. Workgroups are numbered with each tile's together, so that they share its
 * rows in L2, and `across` clusters cover its columns. */
template <unsigned WIDTH, unsigned RANKS>
DEVICE expert_tile read_expert_tile(const mxfp4_moe_kernel_args &args, unsigned record, unsigned number,
                                    unsigned across) {
    unsigned cluster = number / RANKS, index = cluster / across;
    return {index,
            (cluster - index * across) * WIDTH,
            number % RANKS,
            uniform(load_shared(record + 4 * RECORD_EXPERT)),
            uniform(load_shared(record + 4 * RECORD_ROWS)),
            record + 4 * RECORD_SLOTS,
            args.top_k,
            false};
}

/* For a workgroup that has one tile. All TEAM threads call this. The record is left at offset RECORD in
 * shared memory. */
template <unsigned TEAM, unsigned RECORD, unsigned WIDTH, unsigned RANKS>
DEVICE expert_tile locate_expert_tile(const mxfp4_moe_kernel_args &args, unsigned columns) {
    unsigned across = divide_up(columns, WIDTH), index = workgroup_x() / RANKS / across;
    unsigned record = shared_base() + RECORD;
    if (SORTS && thread_index() < RECORD_WORDS / 4) {
        unsigned words[4];
        load_global<4>(words, record_in_workspace(args, index) + 4 * thread_index());
        store_shared_x4(record + 16 * thread_index(), words);
    } else if (!SORTS && warp_index() == 0) {
        gather_record(args, index, record);
    }
    sync_some<TEAM>(0);
    return read_expert_tile<WIDTH, RANKS>(args, record, workgroup_x(), across);
}

DEVICE unsigned rows_left(const mxfp4_kernel_args &, const expert_tile &tile) {
    return tile.rows;
}

/* The row's token. Rows past the last repeat it. */
DEVICE unsigned row_of_a(const mxfp4_kernel_args &, const expert_tile &tile, unsigned row) {
    return load_shared(tile.slots + 4 * smaller(row, tile.rows - 1)) / tile.top_k;
}

/* The first product's columns are always 16 of the gate, then the same 16 of up, and so on. This is where
 * such a column lies when the gate's half comes first. */
DEVICE unsigned place_in_halves(const mxfp4_kernel_args &product, unsigned column) {
    return column / 16 % 2 * (product.n / 2) + column / 32 * 16 + column % 16;
}

DEVICE unsigned row_of_b(const mxfp4_kernel_args &product, const expert_tile &tile, unsigned column) {
    column = smaller(tile.first_column + column, product.n - 1);
    return tile.rows_in_halves ? place_in_halves(product, column) : column;
}

/* In halves, the gate's pieces alternate with up's. */
DEVICE unsigned row_of_piece(const mxfp4_kernel_args &product, const expert_tile &tile, unsigned piece) {
    return tile.rows_in_halves ? piece % 2 * (product.n / 2) + tile.first_column / 2 + piece / 2 * 32
                               : tile.first_column + 32 * piece;
}

template <unsigned GROUPS>
DEVICE unsigned column_of_group(const expert_tile &tile, unsigned warp, unsigned group) {
    if (GROUPS == 2 && tile.rows_in_halves)
        return warp / 2 * 64 + warp % 2 * 16 + group * 32;
    return (warp * GROUPS + group) * 16;
}

struct gathered_rows {
    unsigned char *first; /* in row 0 of C */
    unsigned stride, slots;
};

DEVICE gathered_rows rows_of_c(const mxfp4_kernel_args &product, const expert_tile &tile, unsigned row,
                               unsigned column_bytes) {
    return {product.c + column_bytes, product.c_stride, tile.slots + 4 * row};
}

DEVICE unsigned char *c_row_address(const gathered_rows &rows, unsigned further) {
    return rows.first + (unsigned long long)load_shared(rows.slots + 4 * further) * rows.stride;
}

#endif
