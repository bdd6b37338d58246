#include "busy_shapes.h"

#include <stdlib.h>

typedef struct entry {
    mxfp4_tally tally;
    size_t place; /* in the input */
} entry;

static int compare_entries(const void *a, const void *b) {
    return mxfp4_compare_shapes(&((const entry *)a)->tally.shape, &((const entry *)b)->tally.shape);
}

static bool share_octave(const shape *a, const shape *b) {
    return mxfp4_same_layer(a, b) && mxfp4_octave_end(a->m) == mxfp4_octave_end(b->m);
}

/* Of the sorted entries of one octave. Returns how many Ms it leaves out. */
static size_t thin_octave(const entry *octave, size_t count, size_t most_ms, bool *left_out) {
    size_t different = 0, dropped = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        different += !i || octave[i].tally.shape.m != octave[i - 1].tally.shape.m;
        total += (double)octave[i].tally.calls;
    }
    for (size_t first = 0, end = 0; different > most_ms && first < count; first = end) {
        double calls = 0;
        for (; end < count && octave[end].tally.shape.m == octave[first].tally.shape.m; end++)
            calls += (double)octave[end].tally.calls;
        bool idle = end < count && calls * MXFP4_BUSY_SHARE <= total;
        for (size_t i = first; i < end; i++)
            left_out[octave[i].place] = idle;
        dropped += idle;
    }
    return dropped;
}

size_t keep_busy_shapes(const tally_list *seen, size_t most_ms, shape_list *shapes) {
    entry *sorted = allocate(seen->count, sizeof *sorted);
    bool *left_out = allocate(seen->count, sizeof *left_out);
    for (size_t i = 0; i < seen->count; i++)
        sorted[i] = (entry){seen->items[i], i};
    sort_items(sorted, seen->count, sizeof *sorted, compare_entries);
    size_t dropped = 0;
    for (size_t first = 0, end = 0; first < seen->count; first = end) {
        while (end < seen->count && share_octave(&sorted[first].tally.shape, &sorted[end].tally.shape))
            end++;
        dropped += thin_octave(sorted + first, end - first, most_ms, left_out);
    }
    for (size_t i = 0; i < seen->count; i++)
        if (!left_out[i])
            APPEND(shapes, seen->items[i].shape);
    free(sorted);
    free(left_out);
    return dropped;
}
