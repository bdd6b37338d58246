#include "chip.h"

#define GIVEN(constant, number) [constant] = {#constant, (number), false}
#define FITTED(constant, number) [constant] = {#constant, (number), true}

const constant_source mi355x_constants[CHIP_CONSTANTS] = {
    /* Advertised. */
    GIVEN(PEAK_GHZ, 2.4),
    /* Between the eight L2s and the Infinity Cache, as advertised for the MI300X. */
    GIVEN(FABRIC_BYTES_PER_NS, 17200),

    /* Assumed: round figures of the size that microbenchmarks show on earlier CDNA chips. The published times
     * hardly depend on them, so they neither fit nor check them. */
    GIVEN(LDS_LATENCY_CYCLES, 64),
    GIVEN(L1_LATENCY_CYCLES, 120),
    GIVEN(L2_LATENCY_CYCLES, 220),
    GIVEN(INFINITY_CACHE_NS, 220),
    GIVEN(BARRIER_CYCLES, 16),
    GIVEN(WAVE_START_CYCLES, 4), /* of a shader engine's dispatcher */
    GIVEN(QUEUED_ACCESSES, 16),  /* that may wait for a compute unit's L1 before a wave stalls */

    /* What `tests/gfx950/estimates.py fit` prints. */
    FITTED(LAUNCH_NS, 1927),          /* a kernel that does nothing, as a profiler times it */
    FITTED(CODE_NS_PER_KIB, 119.7),   /* fetching each instruction for the first time */
    FITTED(HBM_NS, 503.2),            /* a read on an idle chip, with the translation of a new address */
    FITTED(QUEUEING, 0.7897),         /* the share by which latencies grow when the fabric is full */
    FITTED(HBM_BYTES_PER_NS, 6204),   /* read; 8000 are advertised */
    FITTED(STORE_BYTES_PER_NS, 4742), /* written */
    FITTED(MFMA_SLOWDOWN, 1.249), /* the share by which a cycle would lengthen at the advertised MFMA rate */
};

chip mi355x(void) {
    chip model;
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        model.of[i] = mi355x_constants[i].value;
    return model;
}
