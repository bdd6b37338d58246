/* Locates a workgroup's tile of an expert's two products, WIDTH columns wide. dense_tile.h says what a tile
 * gives. Rows is an ExpertRows, from window.h or sort.h.
 *
 * The experts' weights are taken as one tall matrix. Only a tile's own rows are addressed in 32 bits. */
#ifndef GFX950_EXPERT_TILE_H
#define GFX950_EXPERT_TILE_H

#include "gate.h"
#include "routing.h"

/* What both products' tiles have. */
template <class Rows> struct ExpertTile {
    static constexpr bool PARTIAL = false;
    static constexpr u32 first_block = 0;

    const Layer &args;
    Workspace workspace;
    Rows rows;
    u32 first_column, columns, end_block; /* `columns` are those of the whole product */
    const u8 *biases;

    METHOD ExpertTile(const Layer &args, const Rows &rows, u32 width, u32 columns, u32 k, const u8 *biases)
        : args(args), workspace(args), rows(rows), first_column(group_x() * width),
          columns(columns / 32 * 32), end_block(k / BLOCK_K), biases(biases) {}

    /* For sorted rows, which are consecutive. */
    METHOD u32 row_count() const {
        return rows.slots.count;
    }

    METHOD u32 rounding() const {
        return OPTION_ROUNDING(args.options);
    }

    METHOD u32 bias_type() const {
        return biases ? OPTION_BIAS_TYPE(args.options) : TYPE_NONE;
    }

    METHOD buffer bias(u32 element_bytes) const {
        return row_buffer(biases, columns * element_bytes, rows.expert, 1, columns * element_bytes);
    }
};

/* The gate's and up's rows of a tile. Each run of columns takes 32 rows from either part. */
struct GateUpWeights {
    PackedWeights parts[2];
    u32 run_rows; /* from one run to the next, within a part */

    METHOD const PackedWeights &holding(u32 column) const {
        return parts[column / CHUNK_ROWS % 2];
    }

    METHOD u32 row_of(u32 column) const {
        return column / GATE_RUN_COLUMNS * run_rows + column % CHUNK_ROWS;
    }
};

template <u32 WIDTH, class Rows> struct GateUpTile : ExpertTile<Rows> {
    static_assert(WIDTH % GATE_RUN_COLUMNS == 0, "a tile must make whole blocks of h");
    typedef ExpertTile<Rows> Base;
    using Base::args, Base::workspace, Base::rows, Base::first_column, Base::columns, Base::end_block;

    METHOD GateUpTile(const Layer &args, const Rows &rows)
        : Base(args, rows, WIDTH, 2 * args.intermediate, args.hidden, args.gate_up_bias) {}

    /* A layer that sorts has quantised x beforehand. */
    METHOD auto a() const {
        if constexpr (SORTS && LAYER_QUANTIZES)
            return workspace.x.values_of(rows.tokens);
        else
            return Activations<TYPE_BF16, decltype(rows.tokens)>(args.x, args.x_stride, end_block,
                                                                 rows.tokens);
    }

    METHOD auto a_scales() const {
        return workspace.x.scales_of(rows.tokens);
    }

    METHOD GateUpWeights b() const {
        u32 runs = min(WIDTH, columns - first_column) / GATE_RUN_COLUMNS;
        u32 run_rows = halves() ? CHUNK_ROWS : GATE_RUN_COLUMNS;
        u32 first = rows.expert * columns + first_column / GATE_RUN_COLUMNS * run_rows;
        auto part = [&](u32 skipped) INLINE {
            RowRange range = {first + skipped, (runs - 1) * run_rows + CHUNK_ROWS};
            return PackedWeights(args.gate_up, args.gate_up_scale, end_block, range);
        };
        return {{part(0), part(halves() ? args.intermediate / CHUNK_ROWS * CHUNK_ROWS : CHUNK_ROWS)},
                run_rows};
    }

    /* The bias is in halves, whatever the rows' order. */
    METHOD u32 bias_index(u32 column) const {
        u32 part = column / 32 % 2, fragment = column / 16 % 2;
        u32 in_h = column / GATE_RUN_COLUMNS * BLOCK_K + (halves() ? fragment : part) * 16 + column % 16;
        return (halves() ? part : fragment) * args.intermediate + in_h;
    }

    /* A large tile's loop leaves no scalar registers to keep the arguments in, so they are loaded again. */
    METHOD GateOutput<decltype(rows.slots)> output() const {
        Layer layer = TILE_M >= 128 ? *arguments_in_memory<Layer>() : args;
        StoredRows h = Workspace(layer).h;
        return {layer, h.values_of(rows.slots), h.scales_of(rows.slots)};
    }

  private:
    METHOD bool halves() const {
        return args.options & OPTION_ROWS_HALVES;
    }
};

template <u32 WIDTH, class Rows> struct DownTile : ExpertTile<Rows> {
    typedef ExpertTile<Rows> Base;
    using Base::args, Base::workspace, Base::rows, Base::first_column, Base::columns, Base::end_block;

    METHOD DownTile(const Layer &args, const Rows &rows)
        : Base(args, rows, WIDTH, args.hidden, args.intermediate, args.down_bias) {}

    METHOD auto a() const {
        return workspace.h.values_of(rows.slots);
    }

    METHOD auto a_scales() const {
        return workspace.h.scales_of(rows.slots);
    }

    METHOD PackedWeights b() const {
        RowRange range = {rows.expert * columns + first_column, min(WIDTH, columns - first_column)};
        return {args.down, args.down_scale, end_block, range};
    }

    DEVICE u32 bias_index(u32 column) {
        return column;
    }

    METHOD MatrixOutput<decltype(rows.slots)> output() const {
        return {workspace.results, columns * 2, TYPE_BF16, rows.slots, columns, true};
    }
};

#endif
