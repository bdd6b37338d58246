#include "row_index.h"

#include <stdlib.h>

/* The shape's slot, or the empty one where it belongs. At least half of them are empty. */
static mxfp4_row_run *slot_of(const mxfp4_row_index *index, const mxfp4_shape *shape) {
    for (size_t at = mxfp4_hash_shape(shape, 0);; at++) {
        mxfp4_row_run *slot = &index->slots[at & index->mask];
        if (!slot->first || mxfp4_same_layer(&slot->first->shape, shape))
            return slot;
    }
}

/* This device's rows, then any other device's, then unmeasured ones. */
static int preference(const mxfp4_row *row, uint32_t compute_units) {
    return row->compute_units == compute_units ? 2 : row->compute_units != 0;
}

bool mxfp4_index_rows(mxfp4_row_index *index, const mxfp4_table *table, uint32_t compute_units) {
    size_t slot_count = 1;
    while (slot_count <= 2 * table->row_count)
        slot_count *= 2;
    *index = (mxfp4_row_index){calloc(slot_count, sizeof *index->slots), slot_count - 1};
    if (!index->slots)
        return false;
    for (size_t at = 0; at < table->row_count;) {
        const mxfp4_row *first = &table->rows[at];
        mxfp4_row_run run = {first, 0};
        for (; at < table->row_count && mxfp4_same_layer(&table->rows[at].shape, &first->shape) &&
               table->rows[at].compute_units == first->compute_units;
             at++)
            run.count++;
        mxfp4_row_run *slot = slot_of(index, &first->shape);
        if (!slot->first || preference(first, compute_units) > preference(slot->first, compute_units))
            *slot = run;
    }
    return true;
}

void mxfp4_free_index(mxfp4_row_index *index) {
    free(index->slots);
}

mxfp4_row_run mxfp4_find_run(const mxfp4_row_index *index, const mxfp4_shape *shape) {
    return *slot_of(index, shape);
}

const mxfp4_row *mxfp4_find_row(const mxfp4_row_index *index, const mxfp4_shape *shape) {
    mxfp4_row_run run = mxfp4_find_run(index, shape);
    if (!run.count)
        return NULL;
    const mxfp4_row *row = run.first;
    for (size_t left = run.count; left > 1; left -= left / 2)
        row += row[left / 2].first_m <= shape->m ? left / 2 : 0;
    return row->first_m <= shape->m && shape->m <= row->last_m ? row : NULL;
}
