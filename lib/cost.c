/* A kernel's estimated time at a shape, and the general kernel for which it is least. */
#include "abi.h"
#include "integers.h"
#include "table.h"

/* The main launch ends when the slowest of three things does: memory, the chain of workgroups that follow
 * one another on a compute unit, and that unit's own throughput. */
float mxfp4_estimate_ns(const mxfp4_cost *cost, uint32_t compute_units, uint32_t m, uint32_t n, uint32_t k) {
    uint64_t workgroups = (uint64_t)divide_up(m, cost->tile_m) * divide_up(n, cost->tile_n) * cost->split_k;
    uint32_t units = compute_units > cost->idle_units ? compute_units - cost->idle_units : 1;
    uint32_t per_unit = divide_up(smaller(workgroups, UINT32_MAX), units);
    uint32_t rounds = divide_up(per_unit, cost->resident);
    float share_of_k = (float)divide_up(k, cost->split_k * cost->k_step) * (float)cost->k_step;

    float memory = cost->tile_ns + cost->weight_ns * (float)n * (float)k;
    float latency = (float)rounds * (cost->tile_ns + share_of_k * cost->k_latency_ns);
    float throughput = cost->tile_ns + (float)per_unit * share_of_k * cost->k_busy_ns;
    float slowest = memory > latency ? memory : latency;
    return cost->fixed_ns + (float)m * (cost->a_ns * (float)k + cost->c_ns * (float)n) +
           (slowest > throughput ? slowest : throughput);
}

/* Flattened, so that what depends on the shape alone is worked out once. */
__attribute__((flatten)) const mxfp4_general *mxfp4_pick_general(const mxfp4_table *table,
                                                                 uint32_t compute_units, uint32_t operation,
                                                                 bool batch_invariant, uint32_t m, uint32_t n,
                                                                 uint32_t k) {
    const mxfp4_general *best = NULL;
    float best_ns = 0;
    for (size_t i = 0; i < table->general_count; i++) {
        const mxfp4_general *general = &table->generals[i];
        if (!mxfp4_general_serves(general, operation, batch_invariant, n) || m < general->min_m ||
            m > general->max_m)
            continue;
        float ns = mxfp4_estimate_ns(&table->kernels[general->kernel].cost, compute_units,
                                     smaller(m, MAX_LAUNCH_ROWS), n, k);
        if (!best || ns < best_ns) {
            best = general;
            best_ns = ns;
        }
    }
    return best;
}
