#include "result_store.h"

#include "catalog/compile.h"
#include "header.h"
#include "support/csv.h"
#include "support/map.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct result_store {
    const char *folder;
    const config *settings;
    result blank;
    result_list found;   /* sorted; with those that an interrupted run had finished */
    result_list resumed; /* only those */
    result_list added;
    char *finished_path;
    int finished;
    pthread_mutex_t lock;
    map added_by_shape, held, conforming;
};

static bool is_this_device(const result_store *store, const result *row) {
    return is_own_architecture(row) && row->compute_units == store->blank.compute_units &&
           strcmp(row->device, store->blank.device) == 0;
}

static bool is_current(const result_store *store, const result *row, configuration **kernel) {
    failure ignored;
    return row->origin != MXFP4_ORIGIN_STALE &&
           judge_row(store->settings->catalog, row, kernel, &ignored) == ROW_CURRENT;
}

static const result *find_row(const result_list *rows, const result *key) {
    return rows->count ? bsearch(key, rows->items, rows->count, sizeof *key, compare_result_keys) : NULL;
}

/* Since the interruption its kernel may have changed, or a merge may have brought a later row. */
static bool still_stands(const result_store *store, const result *finished) {
    const result *saved = find_row(&store->found, finished);
    configuration *kernel = NULL;
    return (!is_own_architecture(finished) || is_current(store, finished, &kernel)) &&
           (!saved || strcmp(saved->date, finished->date) <= 0);
}

static void resume_finished(result_store *store) {
    text header = {0};
    format_results_header(&header);
    store->finished_path = format_string("%s/finished.csv", store->folder);
    store->finished = open_log(store->finished_path, &header);
    free(header.items);
    result_list lines = {0};
    read_results(store->finished_path, &lines);
    refresh_rows(store->settings->catalog, &lines);
    size_t kept = 0;
    for (size_t i = 0; i < lines.count; i++)
        if (still_stands(store, &lines.items[i]))
            lines.items[kept++] = lines.items[i];
    lines.count = kept;
    update_results(&store->resumed, &lines);
    update_results(&store->found, &store->resumed);
    free(lines.items);
}

result_store *store_open(const char *folder, const config *settings, const device_facts *facts) {
    result_store *store = allocate(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    store->folder = folder;
    store->settings = settings;
    store->blank = blank_result(&(shape){0}, settings->partial_sums_bytes);
    store->blank.device = csv_stored_text(facts->info.name);
    store->blank.compute_units = facts->info.compute_units;
    store->blank.origin = facts->simulated ? MXFP4_ORIGIN_SIMULATED : MXFP4_ORIGIN_MEASURED;
    store->blank.compiler = compiler_name();
    store->blank.timing = timing_method_name(settings->timing);
    store->found = load_results(folder);
    refresh_rows(settings->catalog, &store->found);
    resume_finished(store);
    for (size_t i = 0; i < store->found.count; i++)
        if (is_own_architecture(&store->found.items[i]) &&
            store->found.items[i].origin != MXFP4_ORIGIN_DEFAULT)
            map_put(&store->held, store->found.items[i].kernel, store);
    return store;
}

void store_close(result_store *store) {
    close(store->finished);
    map_free(&store->added_by_shape, free);
    map_free(&store->held, NULL);
    map_free(&store->conforming, NULL);
    free(store->found.items);
    free(store->resumed.items);
    free(store->added.items);
    free(store->finished_path);
    free(store);
}

result store_blank_row(const result_store *store, const shape *size) {
    result row = store->blank;
    row.size = *size;
    return row;
}

void store_stale_shapes(const result_store *store, shape_list *shapes) {
    for (size_t i = 0; i < store->found.count; i++) {
        const result *row = &store->found.items[i];
        configuration *kernel = NULL;
        if ((is_this_device(store, row) ||
             (is_own_architecture(row) && row->origin == MXFP4_ORIGIN_DEFAULT)) &&
            !is_current(store, row, &kernel))
            APPEND(shapes, row->size);
    }
}

static const result *find_in(const result_store *store, const result_list *rows, const shape *size) {
    result key = store_blank_row(store, size);
    return find_row(rows, &key);
}

bool store_is_settled(const result_store *store, const shape *size) {
    const result *row =
        find_in(store, store->settings->given->retune ? &store->resumed : &store->found, size);
    configuration *kernel = NULL;
    return row && is_current(store, row, &kernel) && row->origin == store->blank.origin &&
           strcmp(row->timing, store->blank.timing) == 0 &&
           strcmp(row->compiler, store->blank.compiler) == 0 &&
           row->partial_sums_limit == store->blank.partial_sums_limit;
}

bool store_find(result_store *store, const shape *size, result *row) {
    char name[SHAPE_NAME_BYTES];
    pthread_mutex_lock(&store->lock);
    const result *known = map_get(&store->added_by_shape, shape_name(size, name));
    pthread_mutex_unlock(&store->lock);
    known = known ? known : find_in(store, &store->found, size);
    configuration *kernel = NULL;
    if (!known || !is_current(store, known, &kernel))
        return false;
    *row = *known;
    return true;
}

static void consider_neighbour(const shape *size, const shape *other, uint32_t *lower_m, uint32_t *higher_m) {
    if (mxfp4_compare_layers(size, other) != 0)
        return;
    if (other->m < size->m && other->m > *lower_m)
        *lower_m = other->m;
    if (other->m > size->m && (!*higher_m || other->m < *higher_m))
        *higher_m = other->m;
}

void store_neighbours(const result_store *store, const shape *size, uint32_t *lower_m, uint32_t *higher_m) {
    *lower_m = *higher_m = 0;
    const shape_list *shapes = &store->settings->shapes;
    size_t at = lower_bound(size, shapes->items, shapes->count, sizeof *size, compare_shapes);
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < shapes->count; i++)
        consider_neighbour(size, &shapes->items[i], lower_m, higher_m);
    result key = store_blank_row(store, size);
    at = lower_bound(&key, store->found.items, store->found.count, sizeof key, compare_result_keys);
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < store->found.count; i++)
        if (is_own_architecture(&store->found.items[i]) &&
            store->found.items[i].compute_units == key.compute_units)
            consider_neighbour(size, &store->found.items[i].size, lower_m, higher_m);
}

static bool contains(result_store *store, const map *names, const configuration *kernel) {
    pthread_mutex_lock(&store->lock);
    bool present = map_get(names, kernel->name);
    pthread_mutex_unlock(&store->lock);
    return present;
}

bool store_holds(result_store *store, const configuration *kernel) {
    return is_general_kernel(kernel) || contains(store, &store->held, kernel);
}

bool store_conforms(result_store *store, const configuration *kernel) {
    return contains(store, &store->conforming, kernel);
}

void store_note_conformance(result_store *store, const configuration *kernel) {
    pthread_mutex_lock(&store->lock);
    map_put(&store->conforming, kernel->name, store);
    pthread_mutex_unlock(&store->lock);
}

void store_add(result_store *store, const result *row) {
    char date[32] = "", name[SHAPE_NAME_BYTES];
    struct tm parts;
    (void)strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    result *dated = allocate(1, sizeof *dated);
    *dated = *row;
    dated->date = keep_string(date);
    text line = {0};
    format_result(&line, dated);
    pthread_mutex_lock(&store->lock);
    append_to_log(store->finished, store->finished_path, &line);
    APPEND(&store->added, *dated);
    map_put(&store->added_by_shape, shape_name(&row->size, name), dated);
    map_put(&store->held, row->kernel, store);
    pthread_mutex_unlock(&store->lock);
    free(line.items);
}

bool store_save(result_store *store, bool complete) {
    update_results(&store->found, &store->added);
    result_list rows = {0};
    for (size_t i = 0; i < store->found.count; i++) {
        const result *row = &store->found.items[i];
        bool superseded = is_own_architecture(row) && row->origin == MXFP4_ORIGIN_DEFAULT &&
                          find_in(store, &store->found, &row->size);
        if (!superseded)
            APPEND(&rows, *row);
    }
    save_results(store->folder, &rows);
    bool written = write_header(store->settings->catalog, store->folder, &rows);
    if (complete)
        unlink(store->finished_path);
    free(rows.items);
    return written;
}
