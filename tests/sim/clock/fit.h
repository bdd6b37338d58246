/* Fits the chip's constants to measured launches. */
#ifndef CLOCK_FIT_H
#define CLOCK_FIT_H

#include "estimate.h"

typedef struct {
    launch_profile profile;
    unsigned copies; /* see estimate_call */
    double ns;
} measured_launch;

/* The logarithm of the estimate over the measurement. */
double log_error(const chip *model, const measured_launch *launch);

/* One step of Levenberg and Marquardt's method on the logarithms of the constants that `varied` marks. The
 * loss grows only linearly past an error of 5%, so that a few odd measurements do not decide. Returns the
 * mean loss, which never rises. */
double improve_fit(chip *model, const bool varied[CHIP_CONSTANTS], const measured_launch *launches,
                   size_t count);

#endif
