/* What journals say about one operation: the screening time of each kernel at each shape. */
#ifndef TUNER_FIT_TIMINGS_H
#define TUNER_FIT_TIMINGS_H

#include "catalog/catalog.h"
#include "store/journal.h"

typedef struct timing {
    size_t shape; /* an index */
    float ns;
} timing;

typedef struct timed_kernel {
    configuration *kernel;
    ARRAY_OF(timing) timings; /* in the order of their shapes */
} timed_kernel;

typedef struct timed_shape {
    shape size;
    float best_ns; /* of any kernel, those with a fixed shape included */
    bool borrowed; /* its timings are another operation's, or a prior survey's */
} timed_shape;

typedef struct timings {
    const catalog *catalog;
    uint32_t operation, compute_units;
    ARRAY_OF(timed_shape) shapes;   /* sorted; then the borrowed ones, sorted */
    ARRAY_OF(timed_kernel) kernels; /* by name; those that serve any shape, and were never rejected */
    map rejected;                   /* by name */
} timings;

/* Only entries of that setup count. Of several for one kernel and shape, the last does. */
timings load_timings(const catalog *target, journal *const *logs, size_t log_count, uint64_t setup,
                     uint32_t operation);
void timings_free(timings *data);

/* Adds another operation's shapes and timings, of the same kind. Each of its kernels becomes the one with the
 * same parameters, where there is one, and its times change in the ratio of the two kernels' estimates. */
void borrow_timings(timings *data, const timings *lender);

/* NULL where it has no timings. */
timed_kernel *find_timed(const timings *data, const configuration *kernel);

/* 0 where it was not timed there. */
float timed_ns(const timed_kernel *kernel, size_t shape_index);

/* Under any version of its source. A borrowed timing does not count. */
bool was_timed(const timings *data, const configuration *kernel, const shape *size);

#endif
