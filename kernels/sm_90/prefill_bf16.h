/* prefill.h's product in bf16. A step's four wgmma run while the next step is dequantised, so a stage is free
 * one step after its last. */
#ifndef SM_90_PREFILL_BF16_H
#define SM_90_PREFILL_BF16_H

#include "prefill_weights.h"

template <unsigned ROWS>
DEVICE void multiply_step(float *totals, const unsigned (*fragments)[4], unsigned long long rows,
                          unsigned step) {
    wgmma_fence();
    UNROLL for (unsigned i = 0; i < 4; i++)
        wgmma_bf16<ROWS>(totals, fragments[i], rows + (i / 2 * SLAB_BYTES / 16 + i % 2 * 4 + 2 * step));
    wgmma_commit();
}

template <class L, bool GATHERED, unsigned ROWS>
DEVICE void multiply_in_bf16(float (*totals)[ROWS / 2], const mxfp4_kernel_args &args,
                             const weight_places &places, typename L::cursor &at) {
    k_share share = own_runs<L>(args);
    unsigned end = share.first + share.count, fragments[2][4][4];
    stage finished = {};
    auto pin_totals = [&] {
        UNROLL for (unsigned i = 0; i < L::own_panels * ROWS / 2; i++)
            pin(totals[i / (ROWS / 2)][i % (ROWS / 2)]);
    };
    ASSUME(share.first < end);
    wait_until_full<GATHERED>(L::stage_at(at), at.parity);
    lane_weights weights = read_weights(L::stage_at(at), places, 0, share.first);
    pin_totals();
    ROLLED for (unsigned run = share.first; run < end; run++) {
        stage from = L::stage_at(at);
        unsigned long long rows = L::rows_at(at);
        advance(at, 1);
        UNROLL for (unsigned panel = 0; panel < L::own_panels; panel++) {
            bool large = any_lane((weights.scales[0] | weights.scales[1]) & LARGE_SCALE_BITS);
            const unsigned firsts[2] = {first_factor(weights.scales[0], large),
                                        first_factor(weights.scales[1], large)};
            UNROLL for (unsigned step = 0; step < 2; step++) {
                unpack_step(fragments[step], weights, step, [&](unsigned row) { return firsts[row]; });
                if (RARELY(large)) { /* both steps find their second factors in the scales' registers */
                    UNROLL for (unsigned row = 0; row < 2 && step == 0; row++) weights.scales[row] =
                        second_factor(weights.scales[row], is_inside_k(args, run));
                    multiply_rows(fragments[step], [&](unsigned row) { return weights.scales[row]; });
                }
                pin_fragments(fragments[step]);
                multiply_step<ROWS>(totals[panel], fragments[step], rows, step);
                if (step == 1 && panel + 1 < L::own_panels) {
                    weights = read_weights(from, places, panel + 1, run);
                } else if (step == 1 && run + 1 < end) {
                    wait_until_full<GATHERED>(L::stage_at(at), at.parity);
                    weights = read_weights(L::stage_at(at), places, 0, run + 1);
                }
                wgmma_wait<1>();
                if (panel == 0 && step == 0 && run > share.first)
                    release(finished);
            }
        }
        finished = from;
    }
    wgmma_wait<0>();
    pin_totals();
    release(finished);
}

#endif
