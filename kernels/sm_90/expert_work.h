/* Locates a workgroup's work in the expert layer, as work.h does for a dense product. Each of an expert's two
 * products is then described as a dense one, whose rows of A or of C are gathered. */
#ifndef SM_90_EXPERT_WORK_H
#define SM_90_EXPERT_WORK_H

#include "pipeline_layout.h"
#include "routing.h"

/* The parts of the workspace, in the order and with the sizes that experts.lua gives them. */
struct layer_workspace {
    unsigned char *records;
    unsigned char *x, *h;        /* prepared: x only where a launch does that, h by the first product */
    unsigned char *slot_results; /* bf16 [slot][hidden] */
};

DEVICE layer_workspace lay_out_workspace(const mxfp4_moe_kernel_args &args) {
    unsigned long long tiles = tile_count(args);
    layer_workspace parts;
    parts.records = args.workspace;
    parts.x = parts.records + (SORTS ? tiles * (4 * RECORD_WORDS) : 0);
    parts.h = parts.x + (PRODUCERS ? 0 : tiles * (divide_up(args.hidden, STAGE_K) * A_STAGE_BYTES));
    parts.slot_results = parts.h + tiles * (divide_up(args.intermediate, STAGE_K) * A_STAGE_BYTES);
    return parts;
}

struct expert_tile {
    static constexpr bool GATHERS = true;
    unsigned index, first_column, rank; /* as in a dense_tile */
    unsigned expert, rows;
    unsigned slots; /* their list, in shared memory */
    unsigned top_k;
    bool rows_in_halves; /* of the weights */
};

/* All TEAM threads call this. The grid has each tile's workgroups together, so that they share its rows in
 * L2. A tile's record is left at offset RECORD in shared memory. */
template <unsigned TEAM, unsigned RECORD, unsigned WIDTH, unsigned RANKS>
DEVICE expert_tile locate_expert_tile(const mxfp4_moe_kernel_args &args, unsigned columns) {
    unsigned across = divide_up(columns, WIDTH), cluster = workgroup_x() / RANKS, index = cluster / across;
    unsigned record = shared_base() + RECORD;
    if (SORTS && thread_index() < RECORD_WORDS / 4) {
        unsigned words[4];
        load_global<4>(words,
                       lay_out_workspace(args).records + (4 * RECORD_WORDS * index + 16 * thread_index()));
        store_shared_x4(record + 16 * thread_index(), words);
    } else if (!SORTS && warp_index() == 0) {
        gather_record(args, index, record);
    }
    sync_some<TEAM>(0);
    return {index,
            (cluster - index * across) * WIDTH,
            workgroup_x() % RANKS,
            uniform(load_shared(record + 4 * RECORD_EXPERT)),
            uniform(load_shared(record + 4 * RECORD_ROWS)),
            record + 4 * RECORD_SLOTS,
            args.top_k,
            false};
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

template <unsigned GROUPS>
DEVICE unsigned column_of_group(const expert_tile &tile, unsigned warp, unsigned group) {
    if (GROUPS == 2 && tile.rows_in_halves)
        return warp / 2 * 64 + warp % 2 * 16 + group * 32;
    return (warp * GROUPS + group) * 16;
}

struct gathered_rows {
    unsigned char *column;
    unsigned stride, slots;
};

DEVICE gathered_rows rows_of_c(const mxfp4_kernel_args &product, const expert_tile &tile, unsigned row,
                               unsigned column_bytes) {
    return {product.c + column_bytes, product.c_stride, tile.slots + 4 * row};
}

DEVICE unsigned char *c_row_address(const gathered_rows &rows, unsigned further) {
    return rows.column + (unsigned long long)load_shared(rows.slots + 4 * further) * rows.stride;
}

/* One expert's N x K weights and its bias, from the arrays of all. N and K are multiples of 32. */
DEVICE mxfp4_kernel_args expert_product(unsigned options, unsigned long long expert, unsigned n, unsigned k,
                                        const unsigned char *codes, const unsigned char *scales,
                                        const unsigned char *bias) {
    mxfp4_kernel_args product = {};
    product.n = n;
    product.k = k;
    product.b = codes + expert * n * (k / 2);
    product.b_scale = scales + expert * packed_scale_rows(n, k / 32);
    unsigned bias_type = bias ? OPTION_BIAS_TYPE(options) : TYPE_NONE;
    product.bias = bias + (bias ? expert * n * (bias_type == TYPE_FP32 ? 4 : 2) : 0);
    product.options = OPTIONS(OPTION_ROUNDING(options), TYPE_BF16, bias_type);
    return product;
}

DEVICE mxfp4_kernel_args gate_up_product(const mxfp4_moe_kernel_args &args, unsigned expert) {
    mxfp4_kernel_args product = expert_product(args.options, expert, 2 * args.intermediate, args.hidden,
                                               args.gate_up, args.gate_up_scale, args.gate_up_bias);
    product.a = args.x;
    product.a_stride = args.x_stride;
    product.workspace = lay_out_workspace(args).x;
    return product;
}

DEVICE mxfp4_kernel_args down_product(const mxfp4_moe_kernel_args &args, unsigned expert) {
    mxfp4_kernel_args product = expert_product(args.options, expert, args.hidden, args.intermediate,
                                               args.down, args.down_scale, args.down_bias);
    product.workspace = lay_out_workspace(args).h;
    product.c = lay_out_workspace(args).slot_results;
    product.c_stride = 2 * args.hidden;
    return product;
}

#endif
