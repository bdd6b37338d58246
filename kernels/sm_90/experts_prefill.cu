/* The expert layer for many tokens, on prefill.h's main loop. Its launches, each overlapping the one before:
 *
 *   _sort       groups the slots into tiles.
 *   _prepare    meanwhile quantises each token's x, once for all its experts.
 *   main        the first product, which gathers its rows. Its epilogue applies the gate.
 *   _prepare_h  quantises h, whose rows span several workgroups' tiles.
 *   _down       the second product, to one row for each slot.
 *   _combine    each token's weighted sum of those rows. */
#include "combine.h"
#include "gate.h"
#include "previous_call.h"
#include "tile_queue.h"

PREFILL_PARAMETERS(gate_up_parameters, );
PREFILL_PARAMETERS(down_parameters, DOWN_);
using gate_up_layout = prefill_layout<gate_up_parameters>;
using down_layout = prefill_layout<down_parameters>;

/* The parts of the workspace after the records, in the order and with the sizes that experts_prefill.lua
 * gives them. */
struct layer_workspace {
    unsigned char *h; /* bf16 [tile][row][intermediate] */
    prepared_rows prepared_h, prepared_x;
    unsigned char *slot_results; /* bf16 [slot][hidden] */
};

DEVICE layer_workspace lay_out_workspace(const mxfp4_moe_kernel_args &args) {
    unsigned long long tiles = tile_count(args), tokens = args.tokens;
    layer_workspace parts;
    parts.prepared_h.scales = (float *)record_in_workspace(args, tile_count(args));
    parts.h = args.workspace + tiles * (divide_up(4 * (RECORD_WORDS + TILE_M), 128) * 128);
    parts.prepared_h.values = parts.h + tiles * (TILE_M * 2 * args.intermediate);
    parts.prepared_x.values =
        parts.prepared_h.values + tiles * (divide_up(args.intermediate, RUN_K) * A_RUN_BYTES);
    parts.slot_results = parts.prepared_x.values + tokens * (divide_up(args.hidden, RUN_K) * RUN_SLABS * 128);
    parts.prepared_x.scales = (float *)(parts.slot_results + tokens * (args.top_k * 2 * args.hidden));
    return parts;
}

/* A tile's rows of h as the A or the C of a dense product. */
DEVICE mxfp4_kernel_args rows_of_h(const mxfp4_moe_kernel_args &args, unsigned tile, unsigned rows) {
    mxfp4_kernel_args h = {};
    h.a = h.c = lay_out_workspace(args).h;
    h.a_stride = h.c_stride = 2 * args.intermediate;
    h.m = tile * TILE_M + rows;
    h.n = h.k = args.intermediate;
    h.options = OPTION_ROUNDING(args.options);
    return h;
}

/* A panel makes 32 columns of h. A lane has the gate's and up's sums for this one. */
DEVICE unsigned lane_column_of_h() {
    return thread_index() % 128 / 4;
}

template <unsigned SUMS>
DEVICE void store_gated(float (*totals)[SUMS], const mxfp4_moe_kernel_args &args, const expert_tile &tile,
                        unsigned group) {
    using L = gate_up_layout;
    constexpr unsigned WIDTH = PANEL_N / 2;
    mxfp4_kernel_args h = rows_of_h(args, tile.index, tile.rows);
    dense_tile of_h = {tile.index, tile.index * TILE_M, tile.first_column / 2, 0, false};
    auto bias_of = [&](unsigned panel) {
        return load_bias(gate_up_product(args, tile.expert),
                         of_h.first_column + (group * L::own_panels + panel) * WIDTH + lane_column_of_h(),
                         args.intermediate);
    };
    auto share = share_strips<L, WIDTH>(h, of_h, group);
    unsigned to = place_in_strip<L>(group, thread_index() % 16, thread_index() / 32 % 4);
    auto finish = [&](const float *sums, unsigned panel, unsigned row, unsigned buffer) {
        float values[STRIP_SUMS / 2];
        gate_all<STRIP_SUMS / 2>(args, values,
                                 [&](unsigned i, bool up) { return sums[i / 2 * 4 + 2 * up + i % 2]; });
        UNROLL for (unsigned i = 0; i < STRIP_SUMS / 2; i += 4) {
            const unsigned pairs[2] = {pack_bf16x2(values[i], values[i + 1]),
                                       pack_bf16x2(values[i + 2], values[i + 3])};
            store_transposed(to + buffer + i / 4 * 2048, pairs);
        }
        store_strip(share, panel, row, buffer, group);
    };
    for_each_strip<L>(totals, tile.rows, group, bias_of, finish);
}

KERNEL(_sort, SORT_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    follow_previous_launch();
    reset_counters(args);
    sort_slots(args, record_in_workspace(args, 0));
}

/* It needs nothing of the sort, but must not end before it. */
KERNEL(_prepare, PREPARE_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    start_next_launch();
    prepare_for_gathering(gate_up_product(args, 0), lay_out_workspace(args).prepared_x, workgroup_x());
    if (workgroup_x() == 0)
        wait_for_previous_launch();
}

KERNEL(, gate_up_layout::threads, 1, 1, mxfp4_moe_kernel_args) {
    using L = gate_up_layout;
    bool in_halves = args.options & OPTION_ROWS_HALVES;
    run_prefill<L>(
        [&](L::cursor &at) {
            load_tiles<L, GATE_UP_COUNTER>(args, 2 * args.intermediate, at, [&](expert_tile &tile) {
                tile.rows_in_halves = in_halves;
                tile.top_k = 1;
                load_gathered_tile<L>(gate_up_product(args, tile.expert), tile,
                                      lay_out_workspace(args).prepared_x, at);
            });
        },
        [&](unsigned group, L::cursor &at) {
            unsigned column = lane_column_of_h();
            weight_places places = find_weight_places<L>(
                group, in_halves ? column : column / 16 * 32 + column % 16, in_halves ? 32 : 16);
            consume_tiles<L>(args, at, [&](const expert_tile &tile) {
                request_row_scales<L>(lay_out_workspace(args).prepared_x.scales, tile.rows, group,
                                      [&](unsigned row) { return load_shared(tile.slots + 4 * row); });
                multiply_tile<L, true>(gate_up_product(args, 0), tile.rows, places, group, at,
                                       [&](auto totals) { store_gated(totals, args, tile, group); });
            });
        });
}

/* A warp takes one row at a time, or several short ones. Its teams must stay together, so those past the
 * tile's last row repeat it. */
KERNEL(_prepare_h, 32 * PREPARE_H_WARPS, 1, 1, mxfp4_moe_kernel_args) {
    unsigned team_bits = args.intermediate <= 2 * RUN_K ? 3 : args.intermediate <= 4 * RUN_K ? 4 : 5;
    auto rows_of_tile = [&](unsigned tile) {
        unsigned rows;
        load_global_or_zero<1>(&rows, record_in_workspace(args, tile) + RECORD_ROWS, tile < tile_count(args));
        return rows;
    };
    unsigned first = (workgroup_x() * PREPARE_H_WARPS + warp_index()) << (5 - team_bits),
             rows = rows_of_tile(first / TILE_M);
    follow_previous_launch();
    ROLLED while (rows) {
        unsigned tile = first / TILE_M,
                 next = first + (workgroup_count_x() * PREPARE_H_WARPS << (5 - team_bits));
        unsigned next_rows = rows_of_tile(next / TILE_M);
        unsigned row = smaller(first + (thread_index() % 32 >> team_bits), tile * TILE_M + rows - 1);
        if (first % TILE_M < rows)
            prepare_in_tile<32>(rows_of_h(args, tile, rows), lay_out_workspace(args).prepared_h, row,
                                1 << team_bits);
        first = next;
        rows = next_rows;
    }
}

KERNEL(_down, down_layout::threads, 1, 1, mxfp4_moe_kernel_args) {
    using L = down_layout;
    auto product = [&](const expert_tile &tile) {
        return down_product(args, tile.expert, nullptr, lay_out_workspace(args).slot_results);
    };
    run_prefill<L, true>(
        [&](L::cursor &at) {
            load_tiles<L, DOWN_COUNTER>(args, args.hidden, at, [&](const expert_tile &tile) {
                load_prepared_tile<L>(product(tile), tile, lay_out_workspace(args).prepared_h, at);
            });
        },
        [&](unsigned group, L::cursor &at) {
            weight_places places = find_weight_places<L>(group, lane_column(), 8);
            consume_tiles<L>(args, at, [&](const expert_tile &tile) {
                request_row_scales<L>(lay_out_workspace(args).prepared_h.scales, tile.rows, group,
                                      [&](unsigned row) { return tile.index * TILE_M + row; });
                multiply_tile<L, false>(product(tile), tile.rows, places, group, at, [&](auto totals) {
                    store_tile<L>(totals, product(tile), tile, group);
                });
            });
        });
}

KERNEL(_combine, COMBINE_THREADS, 1, 1, mxfp4_moe_kernel_args) {
    combine_slots(args, lay_out_workspace(args).slot_results);
}
