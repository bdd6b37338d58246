#include "timings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Choosing kernels takes memory for each kernel at each shape, so more shapes than this are thinned evenly.
 */
enum { MOST_SHAPES = 2048 };

typedef struct seen_kernel {
    timed_kernel timed; /* its kernel is NULL where the catalog no longer has it */
    bool rejected;
} seen_kernel;

typedef struct loading {
    timings *data;
    uint64_t setup;
    shape_list shapes;
    map by_name;
    ARRAY_OF(seen_kernel *) seen;
} loading;

static void note_shape(const journal_entry *entry, void *argument) {
    loading *self = argument;
    if (entry->setup != self->setup || entry->size.operation != self->data->operation)
        return;
    shape ordinary = entry->size;
    ordinary.batch_invariant = false;
    APPEND(&self->shapes, ordinary);
    if (entry->compute_units)
        self->data->compute_units = entry->compute_units;
}

static seen_kernel *find_seen(loading *self, const char *name) {
    seen_kernel *seen = map_get(&self->by_name, name);
    if (seen)
        return seen;
    failure ignored;
    map_put(&self->by_name, name, seen = allocate(1, sizeof *seen));
    seen->timed.kernel = find_configuration(self->data->catalog, name, self->data->operation, &ignored);
    APPEND(&self->seen, seen);
    return seen;
}

/* For the shape that will be appended next. */
static void note_entry(const journal_entry *entry, void *argument) {
    loading *self = argument;
    seen_kernel *seen = find_seen(self, entry->kernel);
    /* The cap on partial sums holds at one shape. Every other rejection is the kernel's own. */
    if (entry->status != STATUS_OK && !strstr(entry->reason, "partial_sums_bytes"))
        seen->rejected |= !seen->timed.kernel || entry->source_hash == seen->timed.kernel->source_hash;
    if (entry->status != STATUS_OK || strcmp(entry->round, "screen") != 0)
        return;
    timing time = {self->data->shapes.count, (float)(1000 * entry->median_us)};
    if (timed_ns(&seen->timed, time.shape) > 0)
        seen->timed.timings.count--;
    APPEND(&seen->timed.timings, time);
}

static void load_shape(loading *self, journal *const *logs, size_t log_count, shape size) {
    shape invariant = size;
    invariant.batch_invariant = true;
    for (size_t i = 0; i < log_count; i++) {
        journal_visit_shape(logs[i], &invariant, self->setup, note_entry, self);
        journal_visit_shape(logs[i], &size, self->setup, note_entry, self);
    }
    for (size_t i = 0; i < self->seen.count; i++) {
        if (timed_ns(&self->seen.items[i]->timed, self->data->shapes.count) > 0) {
            APPEND(&self->data->shapes, (timed_shape){size, INFINITY, false});
            return;
        }
    }
}

static void keep_if_general(timings *data, seen_kernel *seen) {
    const timed_kernel *timed = &seen->timed;
    for (size_t i = 0; i < timed->timings.count && !seen->rejected; i++) {
        float *best = &data->shapes.items[timed->timings.items[i].shape].best_ns;
        *best = fminf(*best, timed->timings.items[i].ns);
    }
    if (timed->kernel && seen->rejected)
        map_put(&data->rejected, timed->kernel->name, data);
    if (timed->kernel && !timed->kernel->fixed_n && !seen->rejected && timed->timings.count)
        APPEND(&data->kernels, *timed);
    else
        free(timed->timings.items);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const timed_kernel *)a)->kernel->name, ((const timed_kernel *)b)->kernel->name);
}

timings load_timings(const catalog *target, journal *const *logs, size_t log_count, uint64_t setup,
                     uint32_t operation) {
    timings data = {.catalog = target, .operation = operation, .compute_units = target->compute_units};
    loading self = {.data = &data, .setup = setup};
    for (size_t i = 0; i < log_count; i++)
        journal_list(logs[i], note_shape, &self);
    remove_repeated_shapes(&self.shapes);
    SORT(&self.shapes, compare_shapes);
    for (size_t i = 0, count = smaller(self.shapes.count, MOST_SHAPES); i < count; i++)
        load_shape(&self, logs, log_count, self.shapes.items[i * self.shapes.count / count]);
    for (size_t i = 0; i < self.seen.count; i++)
        keep_if_general(&data, self.seen.items[i]);
    SORT(&data.kernels, compare_names);
    map_free(&self.by_name, free);
    free(self.seen.items);
    free(self.shapes.items);
    return data;
}

timed_kernel *find_timed(const timings *data, const configuration *kernel) {
    for (size_t i = 0; i < data->kernels.count; i++)
        if (data->kernels.items[i].kernel == kernel)
            return &data->kernels.items[i];
    return NULL;
}

static timed_kernel *find_or_add(timings *data, configuration *kernel) {
    timed_kernel *found = find_timed(data, kernel);
    if (found)
        return found;
    APPEND(&data->kernels, (timed_kernel){.kernel = kernel});
    return &data->kernels.items[data->kernels.count - 1];
}

static void borrow_kernel(timings *data, const timed_kernel *lent, size_t first_shape) {
    point at = lent->kernel->at;
    at.operation = data->operation;
    char name[KERNEL_NAME_BYTES];
    name_configuration(&at, 0, 0, name);
    failure ignored;
    configuration *twin = find_configuration(data->catalog, name, data->operation, &ignored);
    if (!twin || map_get(&data->rejected, name))
        return;
    timed_kernel *own = find_or_add(data, twin);
    for (size_t i = 0; i < lent->timings.count; i++) {
        timing time = {first_shape + lent->timings.items[i].shape, lent->timings.items[i].ns};
        timed_shape *where = &data->shapes.items[time.shape];
        time.ns *= fmaxf(mxfp4_estimate_call_ns(&twin->kernel, data->compute_units, &where->size), 1) /
                   fmaxf(mxfp4_estimate_call_ns(&lent->kernel->kernel, data->compute_units, &where->size), 1);
        where->best_ns = fminf(where->best_ns, time.ns);
        APPEND(&own->timings, time);
    }
}

void borrow_timings(timings *data, const timings *lender) {
    size_t first_shape = data->shapes.count;
    if (!first_shape && lender->shapes.count)
        data->compute_units = lender->compute_units;
    for (size_t i = 0; i < lender->shapes.count; i++) {
        timed_shape added = {lender->shapes.items[i].size, INFINITY, true};
        added.size.operation = data->operation;
        APPEND(&data->shapes, added);
    }
    for (size_t i = 0; i < lender->kernels.count; i++)
        borrow_kernel(data, &lender->kernels.items[i], first_shape);
    SORT(&data->kernels, compare_names);
}

void timings_free(timings *data) {
    for (size_t i = 0; i < data->kernels.count; i++)
        free(data->kernels.items[i].timings.items);
    free(data->kernels.items);
    free(data->shapes.items);
    map_free(&data->rejected, NULL);
}

static int compare_timings(const void *a, const void *b) {
    return ORDER_OF(((const timing *)a)->shape, ((const timing *)b)->shape);
}

float timed_ns(const timed_kernel *kernel, size_t shape_index) {
    const timing *found = kernel->timings.count
                              ? bsearch(&(timing){.shape = shape_index}, kernel->timings.items,
                                        kernel->timings.count, sizeof *found, compare_timings)
                              : NULL;
    return found ? found->ns : 0;
}

bool was_timed(const timings *data, const configuration *kernel, const shape *size) {
    const timed_kernel *timed = find_timed(data, kernel);
    for (size_t i = 0; timed && i < data->shapes.count && !data->shapes.items[i].borrowed; i++)
        if (compare_shapes(&data->shapes.items[i].size, size) == 0)
            return timed_ns(timed, i) > 0;
    return false;
}
