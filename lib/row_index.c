#include "row_index.h"

#include <stdlib.h>
#include <string.h>

/* The shape's slot, or the empty one where it belongs. At least half of them are empty. */
static mxfp4_row_run *slot_of(const mxfp4_row_index *index, const mxfp4_shape *shape) {
    for (size_t at = mxfp4_hash_shape(shape, 0);; at++) {
        mxfp4_row_run *slot = &index->slots[at & index->mask];
        if (!slot->first || mxfp4_same_layer(&slot->first->shape, shape))
            return slot;
    }
}

bool mxfp4_row_is_from(const mxfp4_row *row, const mxfp4_device_info *device) {
    return row->compute_units == device->compute_units && strcmp(row->device, device->name) == 0;
}

/* This device's rows, then those of a device of its size, then any other's, then unmeasured ones. */
static int preference(const mxfp4_row *row, const mxfp4_device_info *device) {
    return mxfp4_row_is_from(row, device) + (row->compute_units == device->compute_units) +
           (row->compute_units != 0);
}

static bool share_run(const mxfp4_row *a, const mxfp4_row *b) {
    return mxfp4_same_layer(&a->shape, &b->shape) && a->compute_units == b->compute_units &&
           strcmp(a->device, b->device) == 0;
}

bool mxfp4_index_rows(mxfp4_row_index *index, const mxfp4_table *table, const mxfp4_device_info *device) {
    size_t slot_count = 1;
    while (slot_count <= 2 * table->row_count)
        slot_count *= 2;
    *index = (mxfp4_row_index){calloc(slot_count, sizeof *index->slots), slot_count - 1};
    if (!index->slots)
        return false;
    for (size_t at = 0; at < table->row_count;) {
        const mxfp4_row *first = &table->rows[at];
        mxfp4_row_run run = {first, 0};
        for (; at < table->row_count && share_run(&table->rows[at], first); at++)
            run.count++;
        mxfp4_row_run *slot = slot_of(index, &first->shape);
        if (!slot->first || preference(first, device) > preference(slot->first, device))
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
