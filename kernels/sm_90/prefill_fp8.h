/* prefill.h's product on the FP8 tensor cores.
 *
 * A block's scale is folded into a table of its eight magnitudes in E5M2, which holds them exactly over 27
 * binades of scales. A block outside those, an outlier, is multiplied apart. The tensor cores' accumulator
 * is short, so each run starts fresh sums, which are added to fp32 totals. Where the registers cannot hold
 * such sums for all the rows, a run takes two parts. While one warpgroup adds, the others multiply. */
#ifndef SM_90_PREFILL_FP8_H
#define SM_90_PREFILL_FP8_H

#include "prefill_instructions.h"
#include "prefill_weights.h"

/* Weights are multiplied 2^5 times too large, which centres the window on the scales of checkpoints. */
constexpr unsigned WEIGHT_SHIFT = 5;
constexpr float SUMS_TO_TOTALS = 1 / (ROW_SCALE_FACTOR * (1 << WEIGHT_SHIFT));

/* The scale byte that gives 0.5 the least normal exponent of E5M2; 6 then has room for 26 more. */
constexpr unsigned LEAST_FOLDED = 127 - 13 - WEIGHT_SHIFT, FOLDED_SCALES = 27;

/* Below FOLDED_SCALES for all but outliers. */
DEVICE unsigned place_in_window(unsigned scale) {
    return scale - LEAST_FOLDED;
}

/* Four of a word's codes in E5M2. Under any scale, a magnitude of 0 gives 0.
 *
 * As a selector, a negative code gives 0. So the positive codes look their values up, and with signs flipped
 * the negative ones do. Their table is halved, or its sign bits would give 0xFF instead. */
DEVICE unsigned fold_codes(unsigned word, unsigned half, unsigned scale) {
    constexpr unsigned BIAS = LEAST_FOLDED - 1;
    auto look_up = [&](unsigned codes, unsigned signs, unsigned divisor) {
        unsigned low_steps = 0x04040400 / divisor, high_steps = 0x04040404 / divisor;
        return permute_bytes(scale * low_steps + ((signs | 0x06040000) / divisor - BIAS * low_steps),
                             scale * high_steps + ((signs | 0x0E0C0A08) / divisor - BIAS * high_steps),
                             half ? upper_half(codes) : codes);
    };
    return look_up(word ^ 0x88888888, 0x80808080, 2) * 2 + look_up(word, 0, 1);
}

/* One block of the warp's 16 rows, unscaled, times each row's factor. Here a lane holds word lane % 4. */
template <unsigned ROWS>
DEVICE void add_block(float *totals, const stage &from, unsigned block, const unsigned *words,
                      const float *factors) {
    unsigned lane = thread_index() % 32, weights[4];
    UNROLL for (unsigned i = 0; i < 4; i++) weights[i] = fold_codes(words[i % 2], i / 2, 127);
    unsigned first = from.a + swizzled_chunk(lane / 4, lane % 4) + 4 * block;
    UNROLL for (unsigned fragment = 0; fragment < ROWS / 8; fragment++) {
        const unsigned a[2] = {load_shared(first + fragment * 1024),
                               load_shared((first ^ 64) + fragment * 1024)};
        float sums[4];
        mma_fp8(sums, weights, a);
        UNROLL for (unsigned i = 0; i < 4; i++) totals[4 * fragment + i] += sums[i] * factors[i / 2];
    }
}

/* Adds the outliers among the warp's rows of a panel to the totals, and leaves zeros in their place in the
 * stage. Blocks of zeros often have a scale of 0, and are passed over. */
template <unsigned ROWS>
DEVICE void add_outliers(float *totals, const stage &from, const weight_places &places, unsigned panel,
                         unsigned run, bool inside_k) {
    const unsigned zeros[4] = {};
    lane_weights weights = read_weights(from, places, panel, run);
    unsigned factors[2] = {};
    UNROLL for (unsigned i = 0; i < 2; i++) {
        const unsigned *codes = weights.codes[i];
        bool counts = (codes[0] | codes[1] | codes[2] | codes[3]) & 0x77777777 || weights.scales[i] == 255;
        if (place_in_window(weights.scales[i]) >= FOLDED_SCALES && counts && inside_k) {
            factors[i] =
                bits_of_float(float_from_bits(true_scales(twice(weights.scales[i])) << 16) * SUMS_TO_TOTALS);
            store_shared_x4(address_of_codes(from, places, panel, i), zeros);
        }
    }
    unsigned lanes = lanes_where(factors[0] | factors[1]);
    ROLLED for (unsigned block = 0; lanes; block++, lanes = (lanes & 0xEEEEEEEE) >> 1) {
        if (!(lanes & 0x11111111))
            continue;
        unsigned words[2] = {};
        float row_factors[2];
        UNROLL for (unsigned i = 0; i < 2; i++) {
            row_factors[i] = float_from_bits(shuffle_in_quad(factors[i], block));
            UNROLL for (unsigned j = 0; j < 4; j++) {
                unsigned word = shuffle_in_quad(weights.codes[i][j], block);
                words[i] = thread_index() % 4 == j ? word : words[i];
            }
        }
        add_block<ROWS>(totals, from, block, words, row_factors);
    }
}

/* With TURNS the warpgroups issue their products in rotation, so that they do not all add at once. */
template <class L> DEVICE void await_turn(unsigned group) {
    if (TURNS)
        sync_some<256>(TURN + group);
}

template <class L> DEVICE void pass_turn(unsigned group) {
    if (TURNS)
        signal_some<256>(TURN + (group + 1) % L::groups);
}

/* Fragment i has half i / 2 of words 2 (i % 2) and 2 (i % 2) + 1 of the lane's blocks. */
DEVICE void fold_weights(unsigned (*fragments)[4], const lane_weights &weights) {
    UNROLL for (unsigned i = 0; i < 16; i++) {
        fragments[i / 4][i % 4] = fold_codes(weights.codes[i % 2][i / 2 % 4], i / 8, weights.scales[i % 2]);
        pin(fragments[i / 4][i % 4]);
    }
}

/* Multiplies a run of ROWS rows, and adds the sums to the totals. while_busy() runs while the tensor cores
 * do, and when_read() once they are done. */
template <class L, unsigned ROWS, typename Busy, typename Read>
DEVICE void add_part(float *totals, const unsigned (*fragments)[4], unsigned long long rows, unsigned group,
                     Busy while_busy, Read when_read) {
    float sums[ROWS / 2];
    await_turn<L>(group);
    wgmma_fence();
    wgmma_fp8<ROWS, false>(sums, fragments[0], rows);
    UNROLL for (unsigned i = 1; i < 4; i++) wgmma_fp8<ROWS, true>(sums, fragments[i], rows + 2 * i);
    wgmma_commit();
    pass_turn<L>(group);
    while_busy();
    wgmma_wait<0>();
    when_read();
    UNROLL for (unsigned i = 0; i < ROWS / 2; i++) {
        pin(sums[i]);
        totals[i] += sums[i] * SUMS_TO_TOTALS;
    }
}

template <class L, bool GATHERED, unsigned ROWS>
DEVICE void multiply_in_fp8(float (*totals)[ROWS / 2], const mxfp4_kernel_args &args,
                            const weight_places &places, unsigned group, typename L::cursor &at) {
    constexpr unsigned PARTS = (L::own_panels + 1) * ROWS / 2 > L::sum_registers ? 2 : 1;
    constexpr unsigned PART_ROWS = ROWS / PARTS, STEPS = L::own_panels * PARTS;
    k_share share = own_runs<L>(args);
    unsigned end = share.first + share.count, run = share.first, fragments[4][4];
    unsigned furthest; /* place in the window, of the lane's scales in the run; past it after the last run */
    lane_weights weights;
    auto open_run = [&] {
        stage next = L::stage_at(at);
        wait_until_full<GATHERED>(next, at.parity);
        weights = read_weights(next, places, 0, run);
        furthest = 0;
        UNROLL for (unsigned i = 0; i < 2 * L::own_panels; i++) furthest =
            larger(furthest,
                   place_in_window(i < 2 ? weights.scales[i] : read_scale(next, places, i / 2, i % 2, run)));
    };
    auto read_after = [&](unsigned panel) {
        if (panel + 1 < L::own_panels) {
            weights = read_weights(L::stage_at(at), places, panel + 1, run);
            return;
        }
        advance(at, 1);
        furthest = FOLDED_SCALES;
        if (++run < end)
            open_run();
    };
    open_run();
    /* The inner loop keeps the outliers' long code out of the way. */
    ROLLED do {
        if (RARELY(any_lane(furthest >= FOLDED_SCALES))) {
            UNROLL for (unsigned panel = 0; panel < L::own_panels; panel++) add_outliers<ROWS>(
                totals[panel], L::stage_at(at), places, panel, run, is_inside_k(args, run));
            weights = read_weights(L::stage_at(at), places, 0, run);
        }
        ROLLED do {
            stage from = L::stage_at(at);
            unsigned long long rows = L::rows_at(at);
            UNROLL for (unsigned step = 0; step < STEPS; step++) {
                unsigned panel = step / PARTS, first_row = step % PARTS * PART_ROWS;
                if (first_row == 0)
                    fold_weights(fragments, weights);
                add_part<L, PART_ROWS>(
                    totals[panel] + first_row / 2, fragments, rows + first_row * 128 / 16, group,
                    [&] {
                        if (first_row == 0)
                            read_after(panel);
                    },
                    [&] {
                        if (step + 1 == STEPS)
                            release(from);
                    });
            }
        }
        while (!any_lane(furthest >= FOLDED_SCALES))
            ;
    }
    while (run < end)
        ;
}

#endif
