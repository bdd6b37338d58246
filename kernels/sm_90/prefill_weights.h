/* What prefill.h's two kinds of product share: a lane's weights in a stage, and the choice of a height. */
#ifndef SM_90_PREFILL_WEIGHTS_H
#define SM_90_PREFILL_WEIGHTS_H

#include "prefill_split.h"

/* Where a lane finds block lane % 4 of its two rows, in the first of its warpgroup's panels. */
struct weight_places {
    unsigned codes, scales;
    unsigned codes_apart, scales_apart; /* from the first row to the second */
};

DEVICE unsigned place_of_scale(unsigned row, unsigned block) {
    return row / 32 * 256 + packed_scale_in_rows(row, block);
}

/* Of a panel's rows, the lane has `row` and the one `apart` from it: 8, 16 or 32, a bit that `row` lacks. */
template <class L> DEVICE weight_places find_weight_places(unsigned group, unsigned row, unsigned apart) {
    unsigned block = thread_index() % 4, panel = group * L::own_panels;
    return {panel * PANEL_CODE_BYTES + place_of_codes(row, block),
            panel * PANEL_SCALE_BYTES + place_of_scale(row, block), place_of_codes(apart, 0),
            place_of_scale(apart, 0)};
}

/* These two are for row 0 or 1 of the lane. */
DEVICE unsigned read_scale(const stage &from, const weight_places &places, unsigned panel, unsigned row,
                           unsigned run) {
    return load_shared_byte(from.scales + places.scales + row * places.scales_apart +
                            panel * PANEL_SCALE_BYTES + run % 2 * 2);
}

DEVICE unsigned address_of_codes(const stage &from, const weight_places &places, unsigned panel,
                                 unsigned row) {
    return from.codes + places.codes + row * places.codes_apart + panel * PANEL_CODE_BYTES;
}

DEVICE lane_weights read_weights(const stage &from, const weight_places &places, unsigned panel,
                                 unsigned run) {
    lane_weights weights;
    UNROLL for (unsigned i = 0; i < 2; i++) weights.scales[i] = read_scale(from, places, panel, i, run);
    UNROLL for (unsigned i = 0; i < 2; i++)
        load_shared_x4(weights.codes[i], address_of_codes(from, places, panel, i));
    return weights;
}

/* Past K a scale may be anything, and the codes are zero. */
DEVICE bool is_inside_k(const mxfp4_kernel_args &args, unsigned run) {
    return run * RUN_BLOCKS + thread_index() % 4 < args.k / 32;
}

/* A stage that threads have copied must be published to wgmma. */
template <bool GATHERED> DEVICE void wait_until_full(const stage &next, unsigned parity) {
    barrier_wait(next.full, parity);
    if (GATHERED)
        publish_to_async_proxy();
}

/* Every lane arrives: racecheck orders only the reads of those that do, and it costs no time. */
DEVICE void release(const stage &done) {
    barrier_arrive(done.empty);
}

template <unsigned ROWS> struct height {
    static constexpr unsigned value = ROWS;
};

/* Calls body(height) with the least of the heights that holds the rows, or else with TILE_M. A height of 0 is
 * not offered. */
template <typename Body> DEVICE void with_height(unsigned rows, Body body) {
    if constexpr (LOW_HEIGHT > 0) {
        if (rows <= LOW_HEIGHT)
            return body(height<LOW_HEIGHT>{});
    }
    if constexpr (MIDDLE_HEIGHT > 0) {
        if (rows <= MIDDLE_HEIGHT)
            return body(height<MIDDLE_HEIGHT>{});
    }
    body(height<TILE_M>{});
}

#endif
