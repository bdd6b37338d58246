/* The guided search's model: a Gaussian process over the parameters, which learns how far the measured
 * times lie from the cost model's, and proposes whatever may plausibly be fastest. */
#ifndef TUNER_GUIDE_H
#define TUNER_GUIDE_H

#include "catalog/family.h"

typedef struct guide_point {
    const void *family; /* only compared */
    size_t parameter_count;
    const uint32_t *values;
    float estimate_ns;
} guide_point;

typedef struct guide guide;

guide *guide_create(const guide_point *points, size_t count);
void guide_destroy(guide *model);

/* Of the allowed points that have not been chosen, the fastest if each turned out `optimism` standard
 * deviations better than predicted; or -1. */
long guide_propose(guide *model, const bool *allowed, float optimism);

/* From here on it proposes points unlike this one, even before its time is known. */
void guide_choose(guide *model, size_t index);

/* For a chosen point. A time of 0 means that it was rejected. */
void guide_observe(guide *model, size_t index, double microseconds);

#endif
