#include "guide.h"

#include <math.h>
#include <stdlib.h>

/* The model works on the logarithms of times, so these standard deviations are relative errors. */
static const float LEVEL_DEVIATION = 0.5F;        /* of the cost model as a whole */
static const float SLOPE_DEVIATION = 0.5F;        /* of the scale of its differences between points */
static const float FAMILY_DEVIATION = 0.15F;      /* of one family's estimates */
static const float PARAMETER_DEVIATION = 0.05F;   /* of each parameter's own effect */
static const float INTERACTION_DEVIATION = 0.15F; /* of their joint effect */
static const float NOISE_DEVIATION = 0.02F;
static const float CORRELATION_OCTAVES = 5; /* the length scale: log2 distances, summed over the parameters */
static const double SLOWEST_RATIO = 2.5;    /* to the best; a slower time counts as this */
static const double REJECTION_RATIO = 1.5;  /* a rejected point counts as at least this slow */

/* Each chosen point costs a column of floats. Past these limits the model stops learning. */
enum { MOST_COLUMNS = 400, MOST_FLOATS = 1 << 23 };

typedef struct model_point {
    const void *family;
    size_t parameter_count;
    float octaves[MAX_PARAMETERS];
    float prior, mean, variance;
    bool chosen, observed;
    double log_time;
} model_point;

/* The Cholesky factorisation of the covariance, one column for each chosen point, extended to every point. */
typedef struct column {
    size_t index; /* of its point */
    float *factors;
} column;

struct guide {
    size_t count;
    model_point *points;
    ARRAY_OF(column) columns;
    bool means_are_current;
};

static float squared(float value) {
    return value * value;
}

static float covariance(const model_point *a, const model_point *b) {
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
           squared(INTERACTION_DEVIATION) * expf(-distance / CORRELATION_OCTAVES);
}

guide *guide_create(const guide_point *points, size_t count) {
    guide *model = allocate(1, sizeof *model);
    model->count = count;
    model->points = allocate(count, sizeof *model->points);
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fminf(least, fmaxf(points[i].estimate_ns, 1));
    for (size_t i = 0; i < count; i++) {
        model_point *each = &model->points[i];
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
    free(model->points);
    free(model);
}

static float pivot_of(const model_point *chosen) {
    return sqrtf(fmaxf(chosen->variance, 0) + squared(NOISE_DEVIATION));
}

void guide_choose(guide *model, size_t index) {
    model_point *chosen = &model->points[index];
    chosen->chosen = true;
    if (model->columns.count >= MOST_COLUMNS || model->columns.count * model->count >= MOST_FLOATS)
        return;
    float *factors = allocate(model->count, sizeof *factors), pivot = pivot_of(chosen);
    for (size_t i = 0; i < model->count; i++)
        factors[i] = covariance(chosen, &model->points[i]);
    for (size_t j = 0; j < model->columns.count; j++) {
        const float *earlier = model->columns.items[j].factors, weight = earlier[index];
        for (size_t i = 0; i < model->count; i++)
            factors[i] -= weight * earlier[i];
    }
    for (size_t i = 0; i < model->count; i++) {
        factors[i] /= pivot;
        model->points[i].variance -= squared(factors[i]);
    }
    factors[index] = pivot;
    APPEND(&model->columns, (column){index, factors});
}

void guide_observe(guide *model, size_t index, double microseconds) {
    model->points[index].observed = true;
    model->points[index].log_time = microseconds > 0 ? log(microseconds) : INFINITY;
    model->means_are_current = false;
}

/* Conditions on the observed points in turn. One that is chosen but not yet timed moves no mean. */
static void update_means(guide *model) {
    double best = INFINITY;
    for (size_t i = 0; i < model->count; i++)
        if (model->points[i].observed)
            best = fmin(best, model->points[i].log_time);
    float *means = allocate(model->count, sizeof *means);
    for (size_t i = 0; i < model->count; i++)
        means[i] = model->points[i].prior;
    for (size_t j = 0; j < model->columns.count && isfinite(best); j++) {
        const column *each = &model->columns.items[j];
        const model_point *seen = &model->points[each->index];
        if (!seen->observed)
            continue;
        double slowdown = isfinite(seen->log_time) ? fmin(seen->log_time - best, log(SLOWEST_RATIO))
                                                   : fmax(means[each->index], log(REJECTION_RATIO));
        float innovation = ((float)slowdown - means[each->index]) / each->factors[each->index];
        for (size_t i = 0; i < model->count; i++)
            means[i] += innovation * each->factors[i];
    }
    for (size_t i = 0; i < model->count; i++)
        model->points[i].mean = means[i];
    model->means_are_current = true;
    free(means);
}

long guide_propose(guide *model, const bool *allowed, float optimism) {
    if (!model->means_are_current)
        update_means(model);
    long best = -1;
    float least = 0;
    for (size_t i = 0; i < model->count; i++) {
        const model_point *each = &model->points[i];
        float optimistic = each->mean - optimism * sqrtf(fmaxf(each->variance, 0));
        if (!each->chosen && (!allowed || allowed[i]) && (best < 0 || optimistic < least)) {
            best = (long)i;
            least = optimistic;
        }
    }
    return best;
}
