/* Finds a shape's rows in constant time, however long the table is. */
#ifndef MXFP4_ROW_INDEX_H
#define MXFP4_ROW_INDEX_H

#include "runtime.h"
#include "table.h"

/* The rows of one layer, by rising M. */
typedef struct mxfp4_row_run {
    const mxfp4_row *first;
    size_t count;
} mxfp4_row_run;

typedef struct mxfp4_row_index {
    mxfp4_row_run *slots;
    size_t mask;
} mxfp4_row_index;

/* By name too: the MI350X and MI355X have the same number of compute units, as do the H100 and H200. */
bool mxfp4_row_is_from(const mxfp4_row *row, const mxfp4_device_info *device);

/* Where a layer was tuned on several devices, only the rows of the one most like `device` are found. */
bool mxfp4_index_rows(mxfp4_row_index *index, const mxfp4_table *table, const mxfp4_device_info *device);
void mxfp4_free_index(mxfp4_row_index *index);

mxfp4_row_run mxfp4_find_run(const mxfp4_row_index *index, const mxfp4_shape *shape);

/* NULL where no row serves the shape's M. */
const mxfp4_row *mxfp4_find_row(const mxfp4_row_index *index, const mxfp4_shape *shape);

#endif
