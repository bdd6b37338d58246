/* From results to a dispatch table: which rows and kernels it holds, and which Ms each row serves. */
#ifndef TUNER_LAYOUT_H
#define TUNER_LAYOUT_H

#include "catalog/catalog.h"
#include "results.h"

typedef enum row_state {
    ROW_CURRENT,
    ROW_CHANGED, /* its kernel is not the one that was timed */
    ROW_GONE     /* its kernel no longer exists, or may no longer serve it */
} row_state;

/* For a row of this architecture. Stale and default rows claim no measurement, so they are never changed. */
row_state judge_row(const result *row, configuration **kernel, failure *why);

/* Names the rows that are not current, and the ways out. Returns how many there are. */
size_t report_outdated(const result_list *rows, const char *folder);

typedef struct m_range {
    uint32_t first, last;
} m_range;

/* What the winner at size->m serves, between the nearest tuned Ms, each 0 where there is none. It never
 * needs more partial sums than the limit. */
m_range serving_range(const shape *size, uint32_t lower_m, uint32_t higher_m, const configuration *kernel,
                      uint64_t partial_sums_limit);

typedef struct table_row {
    const result *source;
    configuration *kernel;
    m_range range;
} table_row;

typedef struct table_layout {
    ARRAY_OF(configuration *) kernels; /* sorted by name */
    ARRAY_OF(uint32_t) operations;
    ARRAY_OF(table_row) rows;
} table_layout;

/* The rows are sorted, and none is outdated. */
table_layout lay_out_table(const result_list *rows);
void table_layout_free(table_layout *table);

#endif
