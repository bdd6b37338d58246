/* Tables of shapes: CSV and its relatives. */
#ifndef TUNER_SHAPE_CSV_H
#define TUNER_SHAPE_CSV_H

#include "busy_shapes.h"

typedef struct table_findings {
    size_t foreign;    /* rows of aiter's that are not MXFP4 */
    bool counts_calls; /* it has a count column, so it records traffic */
    size_t line;       /* on failure, the bad one; 0 where the whole file is */
} table_findings;

/* Appends a tally for each row. */
bool read_shape_csv(const char *contents, tally_list *seen, table_findings *found, failure *why);

#endif
