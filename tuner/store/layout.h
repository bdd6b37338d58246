/* From results to a dispatch table: which rows and kernels it holds, and which Ms each row serves. */
#ifndef TUNER_LAYOUT_H
#define TUNER_LAYOUT_H

#include "staleness.h"

typedef struct m_range {
    uint32_t first, last;
} m_range;

/* The range of M that the winner at size->m serves. `lower_m` and `higher_m` are the nearest other tuned Ms,
 * or 0. The range ends before the kernel would need more partial sums than the limit. */
m_range serving_range(const shape *size, uint32_t lower_m, uint32_t higher_m, const configuration *kernel,
                      uint64_t partial_sums_limit);

typedef struct table_row {
    const result *source;
    configuration *kernel;
    m_range range;
} table_row;

typedef struct table_layout {
    const catalog *catalog;
    ARRAY_OF(configuration *) kernels; /* sorted by name */
    ARRAY_OF(uint32_t) operations;
    ARRAY_OF(table_row) rows;
} table_layout;

/* The rows are sorted, and none is outdated. */
table_layout lay_out_table(const catalog *target, const result_list *rows);
void table_layout_free(table_layout *table);

#endif
