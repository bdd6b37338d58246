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
    unsigned runs = divide_up(args.k, RUN_K), fragments[2][4][4];
    stage finished = {};
    auto pin_totals = [&] {
        UNROLL for (unsigned i = 0; i < L::own_panels * ROWS / 2; i++)
            pin(totals[i / (ROWS / 2)][i % (ROWS / 2)]);
    };
    ASSUME(runs != 0);
    wait_until_full<GATHERED>(L::stage_at(at), at.parity);
    lane_weights weights = read_weights(L::stage_at(at), places, 0, 0);
    pin_totals();
    ROLLED for (unsigned run = 0; run < runs; run++) {
        stage from = L::stage_at(at);
        unsigned long long rows = L::rows_at(at);
        advance(at, 1);
        UNROLL for (unsigned panel = 0; panel < L::own_panels; panel++) {
            bool large = any_lane((weights.scales[0] | weights.scales[1]) & LARGE_SCALE_BITS);
            UNROLL for (unsigned step = 0; step < 2; step++) {
                dequantize_step(fragments[step], weights, large, is_inside_k(args, run), step);
                multiply_step<ROWS>(totals[panel], fragments[step], rows, step);
                if (step == 1 && panel + 1 < L::own_panels) {
                    weights = read_weights(from, places, panel + 1, run);
                } else if (step == 1 && run + 1 < runs) {
                    wait_until_full<GATHERED>(L::stage_at(at), at.parity);
                    weights = read_weights(L::stage_at(at), places, 0, run + 1);
                }
                wgmma_wait<1>();
                if (panel == 0 && step == 0 && run > 0)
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
