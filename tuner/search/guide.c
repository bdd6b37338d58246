#include "guide.h"

#include <math.h>
#include <stdlib.h>

/* The model works on the logarithms of times, so these standard deviations are relative errors. */
static const float LEVEL_DEVIATION = 0.5F;        /* of the cost model as a whole */
static const float SLOPE_DEVIATION = 0.5F;        /* of how much its differences mean */
static const float FAMILY_DEVIATION = 0.15F;      /* of one family's estimates */
static const float PARAMETER_DEVIATION = 0.05F;   /* of each parameter's own effect */
static const float INTERACTION_DEVIATION = 0.15F; /* of their joint effect */
static const float NOISE_DEVIATION = 0.02F;
static const float OCTAVES_TO_FORGET = 5; /* summed over the parameters */
static const double SLOWEST_RATIO = 2.5;  /* how much slower than the best still tells the model anything */
static const double REJECTION_RATIO = 1.5;

/* Each point that the model takes in costs a row of floats; past these, it stops learning. */
enum { MOST_ROWS = 400, MOST_FLOATS = 1 << 23 };

typedef struct site {
    const void *family;
    size_t parameter_count;
    float octaves[MAX_PARAMETERS];
    float prior, mean, variance;
    bool chosen, observed;
    double log_time;
} site;

/* The Cholesky factorisation of the covariance, one column for each chosen point, extended to every site. */
typedef struct column {
    size_t site;
    float *factors;
} column;

struct guide {
    size_t count;
    site *sites;
    ARRAY_OF(column) columns;
    bool means_are_current;
};

static float squared(float value) {
    return value * value;
}

static float covariance(const site *a, const site *b) {
    float shared = squared(LEVEL_DEVIATION) + squared(SLOPE_DEVIATION) * a->prior * b->prior;
    if (a->family != b->family)
        return shared;
    float distance = 0, alike = 0;
    for (size_t i = 0; i < a->parameter_count; i++) {
        float apart = fabsf(a->octaves[i] - b->octaves[i]);
        distance += apart;
        alike += 1 / (1 + 2 * apart);
    }
    return shared + squared(FAMILY_DEVIATION) + squared(PARAMETER_DEVIATION) * alike +
           squared(INTERACTION_DEVIATION) * expf(-distance / OCTAVES_TO_FORGET);
}

guide *guide_create(const guide_point *points, size_t count) {
    guide *model = allocate(1, sizeof *model);
    model->count = count;
    model->sites = allocate(count, sizeof *model->sites);
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fminf(least, fmaxf(points[i].estimate_ns, 1));
    for (size_t i = 0; i < count; i++) {
        site *each = &model->sites[i];
        each->family = points[i].family;
        each->parameter_count = points[i].parameter_count;
        for (size_t j = 0; j < each->parameter_count; j++)
            each->octaves[j] = points[i].values[j] ? log2f((float)points[i].values[j]) : -1;
        each->prior = logf(fmaxf(points[i].estimate_ns, 1) / least);
        each->variance = covariance(each, each);
    }
    return model;
}

void guide_destroy(guide *model) {
    for (size_t i = 0; i < model->columns.count; i++)
        free(model->columns.items[i].factors);
    free(model->columns.items);
    free(model->sites);
    free(model);
}

static float pivot_of(const site *chosen) {
    return sqrtf(fmaxf(chosen->variance, 0) + squared(NOISE_DEVIATION));
}

void guide_choose(guide *model, size_t index) {
    site *chosen = &model->sites[index];
    chosen->chosen = true;
    if (model->columns.count >= MOST_ROWS || model->columns.count * model->count >= MOST_FLOATS)
        return;
    float *factors = allocate(model->count, sizeof *factors), pivot = pivot_of(chosen);
    for (size_t i = 0; i < model->count; i++)
        factors[i] = covariance(chosen, &model->sites[i]);
    for (size_t j = 0; j < model->columns.count; j++) {
        const float *earlier = model->columns.items[j].factors, weight = earlier[index];
        for (size_t i = 0; i < model->count; i++)
            factors[i] -= weight * earlier[i];
    }
    for (size_t i = 0; i < model->count; i++) {
        factors[i] /= pivot;
        model->sites[i].variance -= squared(factors[i]);
    }
    factors[index] = pivot;
    APPEND(&model->columns, (column){index, factors});
}

void guide_observe(guide *model, size_t index, double microseconds) {
    model->sites[index].observed = true;
    model->sites[index].log_time = microseconds > 0 ? log(microseconds) : INFINITY;
    model->means_are_current = false;
}

/* Takes the points in turn. One that is still being tried is assumed to come out as predicted. */
static void update_means(guide *model) {
    double best = INFINITY;
    for (size_t i = 0; i < model->count; i++)
        if (model->sites[i].observed)
            best = fmin(best, model->sites[i].log_time);
    float *means = allocate(model->count, sizeof *means);
    for (size_t i = 0; i < model->count; i++)
        means[i] = model->sites[i].prior;
    for (size_t j = 0; j < model->columns.count && isfinite(best); j++) {
        const column *each = &model->columns.items[j];
        const site *seen = &model->sites[each->site];
        if (!seen->observed)
            continue;
        double slowdown = isfinite(seen->log_time) ? fmin(seen->log_time - best, log(SLOWEST_RATIO))
                                                   : fmax(means[each->site], log(REJECTION_RATIO));
        float surprise = ((float)slowdown - means[each->site]) / each->factors[each->site];
        for (size_t i = 0; i < model->count; i++)
            means[i] += surprise * each->factors[i];
    }
    for (size_t i = 0; i < model->count; i++)
        model->sites[i].mean = means[i];
    model->means_are_current = true;
    free(means);
}

long guide_propose(guide *model, const bool *allowed, float optimism) {
    if (!model->means_are_current)
        update_means(model);
    long best = -1;
    float best_hope = 0;
    for (size_t i = 0; i < model->count; i++) {
        const site *each = &model->sites[i];
        float hope = each->mean - optimism * sqrtf(fmaxf(each->variance, 0));
        if (!each->chosen && (!allowed || allowed[i]) && (best < 0 || hope < best_hope)) {
            best = (long)i;
            best_hope = hope;
        }
    }
    return best;
}
