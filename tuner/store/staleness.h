/* Whether a row still describes the kernel that the build would give it (docs/results-format.md). */
#ifndef TUNER_STALENESS_H
#define TUNER_STALENESS_H

#include "catalog/catalog.h"
#include "results.h"

/* Call this on rows that were just read, with the compilers started. It compiles the kernels whose sources
 * were edited, and keeps a row current if its machine code and launch geometry are as they were. Such a row
 * takes the new source hash, so that once it is saved it is current under other compilers too. */
void refresh_rows(const catalog *target, result_list *rows);

typedef enum row_state {
    ROW_CURRENT,
    ROW_CHANGED, /* its kernel is not the one that was timed */
    ROW_GONE     /* its kernel no longer exists, or may no longer serve it */
} row_state;

/* For a row of this architecture. Stale and default rows claim no measurement, so they are never changed. */
row_state judge_row(const catalog *target, const result *row, configuration **kernel, failure *why);

/* Names the rows that are not current, and the ways out. Returns how many there are. */
size_t report_outdated(const catalog *target, const result_list *rows, const char *folder);

#endif
