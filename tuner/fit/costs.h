/* Fits the times in each kernel's cost model to its measurements. */
#ifndef TUNER_FIT_COSTS_H
#define TUNER_FIT_COSTS_H

#include "timings.h"

typedef struct fitted_costs {
    mxfp4_kernel *kernels; /* for each of the timings' kernels */
    /* For each shape: the factor by which all its kernels are slower than estimated. It changes no choice, so
     * it is kept out of their costs. */
    float *shape_factors;
} fitted_costs;

/* It sees only the shapes that are marked in `training`. */
fitted_costs fit_costs(const timings *data, const bool *training);
void fitted_costs_free(fitted_costs *costs);

/* Scales `costs`, one for each of the timings' kernels, by factors that a whole family shares, or all its
 * kernels with one value of a parameter. So it also moves those that have no timings. */
void correct_costs(const timings *data, mxfp4_kernel *costs);

#endif
