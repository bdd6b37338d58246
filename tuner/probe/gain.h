/* What samples of a tuned and an untuned call, taken in alternation, say about the gain. */
#ifndef PROBE_GAIN_H
#define PROBE_GAIN_H

#include "timing.h"

enum { GAIN_SAMPLES = 15 };

typedef struct gain {
    summary tuned, untuned;
    double ratio; /* untuned over tuned: 1 where they differ by no more than the noise, 0 where it is too
                     noisy to tell */
} gain;

/* Sorts the samples. */
gain measure_gain(double tuned[GAIN_SAMPLES], double untuned[GAIN_SAMPLES]);

#endif
