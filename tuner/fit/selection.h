/* Chooses the general kernels: the set that loses least time over the shapes, when at each shape the library
 * picks by the fitted costs. */
#ifndef TUNER_FIT_SELECTION_H
#define TUNER_FIT_SELECTION_H

#include "costs.h"

/* A rule's `kernel` is an index into the timings' kernels. */
typedef ARRAY_OF(mxfp4_general) rule_list;

typedef struct selection_limits {
    size_t most_kernels;
    size_t fewest_timings; /* of a kernel that may be chosen */
    size_t added_shapes;   /* made up from the timed ones; more choose better, and take longer */
    const char *largest;   /* part of the first kernel's name, or NULL for any */
} selection_limits;

/* The first serves whatever the others do not. Batch-invariant calls
 * keep the order of summation that they have. Empty where no kernel can be that first one. */
rule_list select_kernels(const timings *data, const bool *training, const fitted_costs *costs,
                         selection_limits limits);

/* What the library would pick from the rules; NULL where none serves the shape. */
mxfp4_general *picked_rule(const timings *data, const fitted_costs *costs, const rule_list *rules,
                           const shape *size);

#endif
