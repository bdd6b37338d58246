/* All that a fit knows of an operation: its own timings, those of the operations that it is --like, and those
 * of a --prior survey. */
#ifndef TUNER_FIT_SOURCES_H
#define TUNER_FIT_SOURCES_H

#include "input/options.h"
#include "timings.h"

/* Times from different devices, compilers or methods cannot be compared, so only one setup's count. */
typedef struct timing_source {
    ARRAY_OF(journal *) logs;
    uint64_t setup;
} timing_source;

/* The journals of these folders, with the setup that has most shapes. A folder without one is fatal. */
timing_source open_source(const char *const *folders, size_t count);
void close_source(timing_source *source);

/* The prior's timings come last, as borrowed ones, moved to where the present ones say that they would be. */
timings gather_timings(const catalog *target, const options *given, const timing_source *present,
                       const timing_source *prior, uint32_t operation);

bool has_operation(const timing_source *source, uint32_t operation);

#endif
