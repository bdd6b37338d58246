/* Estimates the time of a call on an MI355X from the profiles of its launches: see docs/gfx950-estimate.md.
 */
#ifndef CLOCK_ESTIMATE_H
#define CLOCK_ESTIMATE_H

#include "compute_unit.h"

/* A resource of the busiest compute unit, or of the chip. */
typedef enum {
    LIMIT_MFMA,
    LIMIT_ISSUE,
    LIMIT_LDS,
    LIMIT_L1,
    LIMIT_IN_FLIGHT,
    LIMIT_FABRIC,
    LIMIT_HBM,
    LIMIT_STORES,
    LIMIT_KINDS
} limit;

extern const char *const activity_names[SPENT_KINDS], *const limit_names[LIMIT_KINDS];

typedef struct {
    double ns, ghz;
    double spent_ns[SPENT_KINDS]; /* by an average wave; they add up to `ns` */
    double limit_ns[LIMIT_KINDS]; /* what each resource would take, were it the only one */
} launch_estimate;

/* The call is taken to be repeated in turn on `copies` sets of buffers, which may stay in the Infinity Cache.
 * With COLD_BUFFERS, all that it has not itself touched comes from HBM. Returns the sum of the launches. */
enum { COLD_BUFFERS = 0 };
double estimate_call(const chip *model, const launch_profile *launches, size_t count, unsigned copies,
                     launch_estimate *estimates);

#endif
