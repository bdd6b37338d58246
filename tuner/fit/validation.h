/* How near the fastest kernel a fit comes at shapes that it has not seen. */
#ifndef TUNER_FIT_VALIDATION_H
#define TUNER_FIT_VALIDATION_H

#include "selection.h"

/* Speeds are shares of the speed of the fastest kernel in the journal. */
typedef struct speeds {
    size_t count;   /* of the shapes with most timings, those at which the picked kernel was timed */
    size_t untimed; /* the others of them, which are left out */
    double mean;    /* geometric */
    double low;     /* one shape in twenty is slower */
    double worst;
    shape worst_shape;
} speeds;

/* Cross-validation: fits five times, each without a fifth of the layers, and judges it on those. */
speeds held_out_speeds(const timings *data, selection_limits limits);

/* Of the general kernels that the catalog has now. */
speeds present_speeds(const timings *data);

#endif
