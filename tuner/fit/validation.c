#include "validation.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS = 5, LOW_ONE_IN = 20 };

static int compare_floats(const void *a, const void *b) {
    return ORDER_OF(*(const float *)a, *(const float *)b);
}

/* Where few kernels were timed, the fastest of them says little. So a shape is judged only if it has at least
 * the mean number of timings. */
static bool *find_judged(const timings *data) {
    size_t *counts = allocate(data->shapes.count, sizeof *counts), total = 0, own = 0;
    for (size_t i = 0; i < data->kernels.count; i++)
        for (size_t j = 0; j < data->kernels.items[i].timings.count; j++)
            counts[data->kernels.items[i].timings.items[j].shape]++;
    for (; own < data->shapes.count && !data->shapes.items[own].borrowed; own++)
        total += counts[own];
    bool *judged = allocate(data->shapes.count, sizeof *judged);
    for (size_t i = 0; i < own; i++)
        judged[i] = counts[i] >= total / own;
    free(counts);
    return judged;
}

/* `picked_ns` has a time for each shape, or 0. */
static speeds summarize_speeds(const timings *data, const float *picked_ns) {
    speeds found = {.worst = INFINITY};
    float *shares = allocate(data->shapes.count, sizeof *shares);
    bool *judged = find_judged(data);
    double log_sum = 0;
    for (size_t i = 0; i < data->shapes.count; i++) {
        found.untimed += judged[i] && picked_ns[i] == 0;
        if (!judged[i] || picked_ns[i] == 0)
            continue;
        float share = shares[found.count++] = data->shapes.items[i].best_ns / picked_ns[i];
        log_sum += logf(share);
        found.worst_shape = share < found.worst ? data->shapes.items[i].size : found.worst_shape;
        found.worst = fmin(found.worst, share);
    }
    sort_items(shares, found.count, sizeof *shares, compare_floats);
    found.mean = found.count ? exp(log_sum / (double)found.count) : 0;
    found.low = shares[found.count / LOW_ONE_IN];
    free(judged);
    free(shares);
    return found;
}

/* A layer's Ms are much alike, so they are left out together, and its borrowed timings with them. */
static void leave_out_fold(const timings *data, size_t fold, bool *training) {
    for (size_t i = 0; i < data->shapes.count; i++)
        training[i] = mxfp4_hash_shape(&data->shapes.items[i].size, 0) % FOLDS != fold;
}

speeds held_out_speeds(const timings *data, selection_limits limits) {
    bool *training = allocate(data->shapes.count, sizeof *training);
    float *picked_ns = allocate(data->shapes.count, sizeof *picked_ns);
    for (size_t fold = 0; fold < FOLDS; fold++) {
        leave_out_fold(data, fold, training);
        fitted_costs costs = fit_costs(data, training);
        rule_list rules = select_kernels(data, training, &costs, limits);
        for (size_t i = 0; i < data->shapes.count && rules.count; i++)
            if (!training[i])
                picked_ns[i] = timed_ns(
                    &data->kernels
                         .items[picked_rule(data, &costs, &rules, &data->shapes.items[i].size)->kernel],
                    i);
        free(rules.items);
        fitted_costs_free(&costs);
    }
    speeds found = summarize_speeds(data, picked_ns);
    free(picked_ns);
    free(training);
    return found;
}

speeds present_speeds(const timings *data) {
    float *picked_ns = allocate(data->shapes.count, sizeof *picked_ns);
    for (size_t i = 0; i < data->shapes.count; i++) {
        const configuration *picked =
            default_kernel(data->catalog, &data->shapes.items[i].size, data->compute_units);
        for (size_t j = 0; j < data->kernels.count; j++)
            if (data->kernels.items[j].kernel == picked)
                picked_ns[i] = timed_ns(&data->kernels.items[j], i);
    }
    speeds found = summarize_speeds(data, picked_ns);
    free(picked_ns);
    return found;
}
