/* A kernel's estimated time at a shape, and the general kernel for which it is least. */
#include "table.h"

enum { SLOW_PATH = 4 }; /* times as long; it need only keep such a kernel from being picked */

/* A product of `rows` rows, in `row_tiles` tiles, with `matrices` different N x K weight matrices. */
typedef struct product {
    uint32_t rows, row_tiles, n, k;
    float matrices;
} product;

/* The time of two activities that overlap. Where they take about as long, neither quite hides the other. */
static float overlapped_ns(float a, float b) {
    float longer = a > b ? a : b, ratio = longer > 0 ? (a > b ? b : a) / longer : 0;
    return longer * (1 + 0.2F * ratio * ratio * ratio);
}

/* The main launch ends when the slowest of three things does: memory, the chain of workgroups that follow
 * one another on a compute unit, and that unit's own throughput. */
static float product_ns(const mxfp4_cost *cost, uint32_t compute_units, product work) {
    uint64_t workgroups = (uint64_t)work.row_tiles * divide_up(work.n, cost->tile_n) * cost->split_k;
    uint32_t units = compute_units > cost->idle_units ? compute_units - cost->idle_units : 1;
    uint32_t per_unit = divide_up(smaller(workgroups, UINT32_MAX), units);
    uint32_t rounds = divide_up(per_unit, cost->resident);
    float share_of_k = (float)divide_up(work.k, cost->split_k * cost->k_step) * (float)cost->k_step;
    if (cost->fast_k && work.k > cost->fast_k)
        share_of_k *= SLOW_PATH;

    float memory = cost->weight_ns * (float)work.n * (float)work.k * work.matrices;
    float latency = ((float)rounds - 1) * cost->tile_ns + (float)rounds * share_of_k * cost->k_latency_ns;
    float throughput = (float)per_unit * share_of_k * cost->k_busy_ns;
    return cost->fixed_ns + cost->tile_ns +
           (float)work.rows * (cost->a_ns * (float)work.k + cost->c_ns * (float)work.n) +
           overlapped_ns(memory, latency > throughput ? latency : throughput);
}

float mxfp4_estimate_ns(const mxfp4_cost *cost, uint32_t compute_units, uint32_t m, uint32_t n, uint32_t k) {
    return product_ns(cost, compute_units, (product){m, divide_up(m, cost->tile_m), n, k, 1});
}

float mxfp4_expected_experts(const mxfp4_shape *shape) {
    float passed_over = 1 - (float)smaller(shape->top_k, shape->experts) / (float)shape->experts, idle = 1;
    for (uint32_t tokens = shape->m; tokens; tokens /= 2, passed_over *= passed_over)
        if (tokens % 2)
            idle *= passed_over;
    return (float)shape->experts * (1 - idle);
}

/* An expert with any rows has a tile. With many, its last tile is half empty on average. */
static float grouped_ns(const mxfp4_cost *cost, uint32_t compute_units, product work) {
    float tiles = ((float)work.rows + work.matrices * (float)(cost->tile_m - 1) / 2) / (float)cost->tile_m;
    work.row_tiles = (uint32_t)((tiles > work.matrices ? tiles : work.matrices) + 0.5F);
    return product_ns(cost, compute_units, work);
}

/* How many times an expert's weights are read, over all the experts. */
static float expert_reads(uint32_t window, mxfp4_shape shape) {
    if (!window || shape.m <= window)
        return mxfp4_expected_experts(&shape);
    uint32_t whole_windows = shape.m / window;
    shape.m %= window;
    float in_last = mxfp4_expected_experts(&shape);
    shape.m = window;
    return (float)whole_windows * mxfp4_expected_experts(&shape) + in_last;
}

static float slab_ns(const mxfp4_kernel *kernel, uint32_t compute_units, const mxfp4_shape *shape,
                     uint32_t m) {
    if (mxfp4_kind_of(shape->operation) == MXFP4_KIND_DENSE)
        return mxfp4_estimate_ns(&kernel->cost, compute_units, m, shape->n, shape->k);
    uint32_t slots = m * shape->top_k;
    float experts = expert_reads(kernel->cost.window, *shape);
    return grouped_ns(&kernel->cost, compute_units, (product){slots, 0, 2 * shape->n, shape->k, experts}) +
           grouped_ns(&kernel->down_cost, compute_units, (product){slots, 0, shape->k, shape->n, experts});
}

float mxfp4_estimate_call_ns(const mxfp4_kernel *kernel, uint32_t compute_units, const mxfp4_shape *shape) {
    uint32_t rows = smaller(shape->m, mxfp4_slab_rows(shape->operation));
    return slab_ns(kernel, compute_units, shape, rows) * ((float)shape->m / (float)rows);
}

mxfp4_m_range mxfp4_general_range(const mxfp4_general *general, const mxfp4_shape *shape) {
    if (general->operation != shape->operation || (shape->batch_invariant && !general->batch_invariant) ||
        shape->n < general->min_n || shape->n > general->max_n)
        return (mxfp4_m_range){1, 0};
    mxfp4_m_range range = {general->min_m, general->max_m};
    if (general->min_rows && shape->top_k)
        range.first =
            larger(range.first, smaller((uint64_t)(general->min_rows - 1) * shape->experts / shape->top_k + 1,
                                        UINT32_MAX));
    if (general->max_rows && shape->top_k)
        range.last = smaller(range.last, (uint64_t)general->max_rows * shape->experts / shape->top_k);
    return range;
}

/* Flattened, so that what depends on the shape alone is worked out once. */
__attribute__((flatten)) const mxfp4_general *
mxfp4_pick_general(const mxfp4_table *table, uint32_t compute_units, const mxfp4_shape *shape) {
    const mxfp4_general *best = NULL;
    float best_ns = 0;
    uint32_t rows = smaller(shape->m, mxfp4_slab_rows(shape->operation));
    for (size_t i = 0; i < table->general_count; i++) {
        const mxfp4_general *general = &table->generals[i];
        mxfp4_m_range range = mxfp4_general_range(general, shape);
        if (shape->m < range.first || shape->m > range.last)
            continue;
        float ns = slab_ns(&table->kernels[general->kernel], compute_units, shape, rows);
        if (!best || ns < best_ns) {
            best = general;
            best_ns = ns;
        }
    }
    return best;
}
