/* From a warpgroup's totals to C, a strip at a time. The totals have C's columns as their rows, so a strip is
 * transposed through shared memory, and leaves it in whole lines. */
#ifndef SM_90_PREFILL_OUTPUT_H
#define SM_90_PREFILL_OUTPUT_H

#include "epilogue.h"
#include "prefill_instructions.h"
#include "prefill_split.h"

/* Starts copying the scales of the tile's rows, which the warpgroup needs only at the end. row_of(row) is the
 * number of a row's scale. A lane finds those of its four rows in each 16 side by side. */
template <class L, typename Row>
DEVICE void request_row_scales(const float *scales, unsigned rows, unsigned group, Row row_of) {
    UNROLL for (unsigned first = 0; first < TILE_M && IN_FP8; first += 128) {
        unsigned row = first + thread_index() % 128;
        unsigned place = group * TILE_M + row / 16 * 16 + row % 8 / 2 * 4 + row / 8 % 2 * 2 + row % 2;
        if (row < smaller(rows, TILE_M))
            copy_word_async(shared_base() + L::row_scales + 4 * place, scales + row_of(row));
    }
    if (IN_FP8)
        commit_copies();
}

DEVICE void scale_rows(float *sums, unsigned lane_scales) {
    UNROLL for (unsigned i = 0; i < STRIP_SUMS; i += 8) {
        unsigned scales[4];
        load_shared_x4(scales, lane_scales + 8 * i);
        UNROLL for (unsigned j = 0; j < 8; j++) sums[i + j] *= float_from_bits(scales[j / 4 * 2 + j % 2]);
    }
}

/* Copies the sums of a strip from FIRST to before END. Registers have no run-time index, so
 * this is a tree of branches. */
template <unsigned PANELS, unsigned FIRST, unsigned END, unsigned SUMS>
DEVICE void pick_strip(float *sums, float (*totals)[SUMS], unsigned strip) {
    constexpr unsigned MIDDLE = (FIRST + END) / 2;
    if constexpr (FIRST + 1 == END) {
        UNROLL for (unsigned i = 0, from = FIRST / PANELS * STRIP_SUMS; i < STRIP_SUMS; i++, from++) sums[i] =
            from < SUMS ? totals[FIRST % PANELS][from] : 0;
        keep_branch<FIRST>(sums[0]);
    } else if (strip < MIDDLE) {
        pick_strip<PANELS, FIRST, MIDDLE>(sums, totals, strip);
    } else {
        pick_strip<PANELS, MIDDLE, END>(sums, totals, strip);
    }
}

/* Calls finish(sums, panel, first row, buffer's offset) for each of the warpgroup's strips that has rows and
 * that the workgroup owns, with the rows' scales and bias_of(panel) applied. finish must synchronise the
 * warpgroup. To keep the code small, only picking the strip's registers is unrolled. */
template <class L, unsigned SUMS, typename Bias, typename Finish>
DEVICE void for_each_strip(float (*totals)[SUMS], unsigned rows, unsigned group, Bias bias_of,
                           Finish finish) {
    constexpr unsigned STRIPS = (SUMS + STRIP_SUMS - 1) / STRIP_SUMS * L::own_panels;
    static_assert(L::own_panels <= 2, "a lane keeps the bias of two panels");
    unsigned strips = divide_up(smaller(rows, TILE_M), STRIP_ROWS) * L::own_panels;
    bias_pair first_bias = bias_of(0), last_bias = L::own_panels > 1 ? bias_of(1) : first_bias;
    unsigned lane_scales = shared_base() + L::row_scales + 4 * TILE_M * group + thread_index() % 4 * 16;
    pin(lane_scales);
    if constexpr (L::split > 1)
        wait_for_free_rings();
    if (IN_FP8)
        wait_for_copies<0>();
    sync_some<128>(STRIP_STORED + group); /* the scales have come, and the last tile's strips have left */
    /* In a cluster, a strip of its own is put off by a round, in which the other parts arrive. */
    constexpr unsigned DELAY = L::split > 1 ? L::split : 0;
    ROLLED for (unsigned step = 0; step < strips + DELAY; step++) {
        unsigned owner = owner_of_strip<L>(group, step), strip = owner == own_rank<L>() ? step - DELAY : step;
        if (strip >= strips)
            continue;
        unsigned panel = strip % L::own_panels, first_row = strip / L::own_panels * STRIP_ROWS;
        float sums[STRIP_SUMS];
        pick_strip<L::own_panels, 0, STRIPS>(sums, totals, strip);
        if constexpr (L::split > 1) {
            if (owner != own_rank<L>()) {
                send_part<L>(sums, inbox_slot<L>(group, strip), owner);
                continue;
            }
            add_parts<L>(sums, inbox_slot<L>(group, strip));
        }
        if (IN_FP8)
            scale_rows(sums, lane_scales + 4 * first_row);
        bias_pair bias = panel ? last_bias : first_bias;
        UNROLL for (unsigned i = 0; i < STRIP_SUMS; i += 4) add_bias(sums + i, bias);
        finish(sums, panel, first_row, strip / L::split % 2 * STRIP_BYTES);
    }
}

/* In the warpgroup's first buffer. */
template <class L> DEVICE unsigned place_in_strip(unsigned group, unsigned row, unsigned chunk) {
    unsigned place =
        shared_base() + L::strips + 2 * STRIP_BYTES * group + row / 8 * 1024 + swizzled_chunk(row % 8, chunk);
    pin(place);
    return place;
}

/* A thread's part in storing strips whose rows have WIDTH 16-bit values: 16 bytes of every so-manyth row. */
template <unsigned WIDTH, class Rows> struct strip_share {
    static constexpr unsigned CHUNKS = WIDTH / 8, PASS_ROWS = 128 / CHUNKS;
    Rows to;
    unsigned from;
    int rows, columns; /* from its first to the tile's last, and to C's last */
    bool aligned;
};

template <class L, unsigned WIDTH, class Tile>
DEVICE auto share_strips(const mxfp4_kernel_args &args, const Tile &tile, unsigned group) {
    unsigned row = thread_index() % 128 / (WIDTH / 8), chunk = thread_index() % (WIDTH / 8);
    unsigned column = tile.first_column + group * L::own_panels * WIDTH + 8 * chunk;
    auto to = rows_of_c(args, tile, row, 2 * column);
    unsigned rows = row < STRIP_ROWS ? smaller(rows_left(args, tile), TILE_M) - row : 0,
             columns = args.n - column;
    pin(to.first);
    pin(rows);
    pin(columns);
    return strip_share<WIDTH, decltype(to)>{to, place_in_strip<L>(group, row % STRIP_ROWS, chunk), (int)rows,
                                            (int)columns,
                                            ((unsigned long long)args.c | args.c_stride) % 16 == 0};
}

/* Once the warpgroup has transposed the strip into its buffer. */
template <unsigned WIDTH, class Rows>
DEVICE void store_strip(const strip_share<WIDTH, Rows> &share, unsigned panel, unsigned first_row,
                        unsigned buffer, unsigned group) {
    constexpr unsigned PASS_ROWS = strip_share<WIDTH, Rows>::PASS_ROWS,
                       PASSES = (STRIP_ROWS + PASS_ROWS - 1) / PASS_ROWS;
    int rows = share.rows - (int)first_row, columns = share.columns - (int)(panel * WIDTH);
    auto address = [&](unsigned row) { return c_row_address(share.to, first_row + row) + 2 * WIDTH * panel; };
    sync_some<128>(STRIP_STORED + group);
    if (share.aligned && columns >= 8 && rows > (int)((PASSES - 1) * PASS_ROWS)) {
        chunk values[PASSES], *to[PASSES];
        UNROLL for (unsigned i = 0; i < PASSES; i++) {
            to[i] = (chunk *)address(i * PASS_ROWS);
            load_shared_x4(values[i].words, share.from + buffer + i * PASS_ROWS * 128);
        }
        UNROLL for (unsigned i = 0; i < PASSES; i++) * to[i] = values[i];
        return;
    }
    ROLLED for (unsigned row = 0; (int)row < rows && row < STRIP_ROWS; row += PASS_ROWS) {
        unsigned from = share.from + buffer + row * 128;
        if (share.aligned && columns >= 8) {
            chunk values;
            load_shared_x4(values.words, from);
            *(chunk *)address(row) = values;
            continue;
        }
        ROLLED for (int i = 0; i < 8 && i < columns; i++)((unsigned short *)address(row))[i] =
            (unsigned short)(load_shared(from + i / 2 * 4) >> i % 2 * 16);
    }
}

/* Eight lanes hold neighbouring columns, which in fp32 fill a sector as they are. */
template <class Tile>
DEVICE void store_fp32_strip(const mxfp4_kernel_args &args, const Tile &tile, const float *sums, unsigned row,
                             unsigned column) {
    row += thread_index() % 4 * 2;
    auto to = rows_of_c(args, tile, row, 0);
    UNROLL for (unsigned i = 0; i < STRIP_SUMS; i++) {
        unsigned further = i / 4 * 8 + i % 2, own_column = column + i / 2 % 2 * 8;
        if (row + further < rows_left(args, tile) && own_column < args.n)
            store_element(c_row_address(to, further), own_column, TYPE_FP32, sums[i]);
    }
}

/* Of a panel's columns a lane has this one, and the one 8 further. */
DEVICE unsigned lane_column() {
    return thread_index() / 32 % 4 * 16 + thread_index() % 32 / 4;
}

template <class L, unsigned SUMS, class Tile>
DEVICE void store_tile(float (*totals)[SUMS], const mxfp4_kernel_args &args, const Tile &tile,
                       unsigned group) {
    unsigned lane = thread_index() % 32, type = OPTION_C_TYPE(args.options);
    auto column_in = [&](unsigned panel) {
        return tile.first_column + (group * L::own_panels + panel) * PANEL_N + lane_column();
    };
    auto share = share_strips<L, PANEL_N>(args, tile, group);
    unsigned to = place_in_strip<L>(group, lane % 8, thread_index() / 32 % 4 * 2 + lane / 8 % 2);
    auto bias_of = [&](unsigned panel) { return load_bias(args, column_in(panel), 8); };
    auto finish = [&](const float *sums, unsigned panel, unsigned row, unsigned buffer) {
        if (RARELY(type == TYPE_FP32)) {
            store_fp32_strip(args, tile, sums, row, column_in(panel));
            return sync_some<128>(STRIP_STORED + group);
        }
        UNROLL for (unsigned i = 0; i < STRIP_SUMS; i += 4) {
            const unsigned pairs[2] = {pack_outputs(type, sums[i], sums[i + 1]),
                                       pack_outputs(type, sums[i + 2], sums[i + 3])};
            store_transposed(to + buffer + i / 4 * 1024, pairs);
        }
        store_strip(share, panel, row, buffer, group);
    };
    for_each_strip<L>(totals, rows_left(args, tile), group, bias_of, finish);
}

#endif
