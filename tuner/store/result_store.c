#include "result_store.h"

#include "catalog/compile.h"
#include "header.h"
#include "routing.h"
#include "support/csv.h"
#include "support/map.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A row that does not say how far its search went is taken for a starved one below this many candidates. */
enum { STARVED_CANDIDATES = 6 };

struct result_store {
    const char *folder;
    const config *settings;
    result blank;
    result_list found;   /* sorted; with those that a killed tune had finished */
    result_list retuned; /* sorted; the rows that an unfinished retune has made so far */
    result_list added;
    char *finished_path, *retuned_path;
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

/* Since the tune was killed, the row's kernel may have changed, or a merge may have brought a later row. */
static bool is_still_valid(const result_store *store, const result *finished) {
    const result *saved = find_row(&store->found, finished);
    configuration *kernel = NULL;
    return (!is_own_architecture(finished) || is_current(store, finished, &kernel)) &&
           (!saved || strcmp(saved->date, finished->date) <= 0);
}

static void write_rows(const char *path, const result_list *rows) {
    text contents = format_results(rows);
    replace_file(path, &contents);
    free(contents.items);
}

/* Takes up the rows that a killed tune left in finished.csv, and opens that file for this tune's rows. */
static void resume_finished(result_store *store) {
    text header = {0};
    format_results_header(&header);
    close(open_log(store->finished_path, &header)); /* which drops a line that was cut short */
    result_list lines = {0};
    read_results(store->finished_path, &lines);
    refresh_rows(store->settings->catalog, &lines);
    size_t kept = 0;
    for (size_t i = 0; i < lines.count; i++)
        if (is_still_valid(store, &lines.items[i]))
            lines.items[kept++] = lines.items[i];
    lines.count = kept;
    write_rows(store->finished_path, &lines); /* its columns may have been an earlier release's */
    store->finished = open_log(store->finished_path, &header);
    if (file_exists(store->retuned_path))
        read_results(store->retuned_path, &store->retuned);
    update_results(&store->retuned, &lines);
    update_results(&store->found, &lines);
    free(header.items);
    free(lines.items);
}

static bool is_narrowed(const config *settings) {
    return settings->space.count || settings->accept_function || settings->search == SEARCH_SCRIPTED ||
           settings->given->families.count || settings->given->match;
}

result blank_device_row(const config *settings, const device_facts *facts) {
    result row = blank_result(&(shape){0}, settings->partial_sums_bytes);
    row.device = csv_stored_text(facts->info.name);
    row.compute_units = facts->info.compute_units;
    row.origin = facts->simulated ? MXFP4_ORIGIN_SIMULATED : MXFP4_ORIGIN_MEASURED;
    row.compiler = compiler_name();
    row.timing = timing_method_name(settings->timing);
    row.search = is_narrowed(settings) ? EXTENT_NARROWED : EXTENT_WHOLE;
    return row;
}

result_store *store_open(const char *folder, const config *settings, const device_facts *facts) {
    result_store *store = allocate(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    store->folder = folder;
    store->settings = settings;
    store->blank = blank_device_row(settings, facts);
    store->found = load_results(folder);
    refresh_rows(settings->catalog, &store->found);
    store->finished_path = format_string("%s/finished.csv", folder);
    store->retuned_path = format_string("%s/retuned.csv", folder);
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
    free(store->retuned.items);
    free(store->added.items);
    free(store->finished_path);
    free(store->retuned_path);
    free(store);
}

result store_blank_row(const result_store *store, const shape *size) {
    result row = store->blank;
    row.size = *size;
    row.routing = shape_kind(size) == MXFP4_KIND_EXPERTS ? TIMED_ROUTING : "";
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

static bool searched_enough(const config *settings, const result *row) {
    if (settings->trials && row->candidates >= settings->trials)
        return true;
    switch (row->search) {
    case EXTENT_WHOLE: return true;
    case EXTENT_NARROWED: return is_narrowed(settings);
    case EXTENT_CUT_SHORT: return false;
    default: return row->candidates >= STARVED_CANDIDATES;
    }
}

tuning_state store_state_of(const result_store *store, const shape *size) {
    const result *row = find_in(store, &store->found, size);
    configuration *kernel = NULL;
    if (!row || !is_current(store, row, &kernel) || row->origin != store->blank.origin ||
        strcmp(row->timing, store->blank.timing) != 0 || strcmp(row->compiler, store->blank.compiler) != 0 ||
        row->partial_sums_limit != store->blank.partial_sums_limit)
        return SHAPE_UNTUNED;
    if (store->settings->given->retune)
        return find_in(store, &store->retuned, size) ? SHAPE_SETTLED : SHAPE_UNTUNED;
    return searched_enough(store->settings, row) ? SHAPE_SETTLED : SHAPE_UNFINISHED;
}

/* The first row of the layer from these compute units, this device's name and this M on, or the end. */
static const result *rows_from(const result_store *store, shape size, uint32_t m, uint32_t compute_units,
                               const char *device) {
    size.m = m;
    result key = blank_result(&size, 0);
    key.compute_units = compute_units;
    key.device = device;
    return store->found.items +
           lower_bound(&key, store->found.items, store->found.count, sizeof key, compare_result_keys);
}

/* Among one device's rows, the kernel of the nearest M whose range can include this one. */
static configuration *nearest_serving(const result_store *store, const shape *size, uint32_t compute_units,
                                      const char *device) {
    const result *end = store->found.items + store->found.count;
    const result *row = rows_from(store, *size, size->m / 2, compute_units, device);
    configuration *nearest = NULL;
    double least = INFINITY;
    for (; row < end && is_own_architecture(row) && mxfp4_compare_layers(&row->size, size) == 0 &&
           row->compute_units == compute_units && strcmp(row->device, device) == 0;
         row++) {
        double distance = fabs(log((double)row->size.m / size->m));
        configuration *kernel = NULL;
        failure ignored;
        if (distance > least)
            break;
        if (judge_row(store->settings->catalog, row, &kernel, &ignored) == ROW_GONE)
            continue;
        m_range range = serving_range(&row->size, 0, 0, kernel, row->partial_sums_limit);
        if (range.first <= size->m && size->m <= range.last) {
            nearest = kernel;
            least = distance;
        }
    }
    return nearest;
}

configuration *store_incumbent(const result_store *store, const shape *size) {
    if (!store->found.count)
        return NULL;
    uint32_t units = store->blank.compute_units;
    configuration *tuned = nearest_serving(store, size, units, store->blank.device);
    const result *alike = rows_from(store, *size, 0, units, ""); /* as the library falls back */
    if (!tuned && alike < store->found.items + store->found.count)
        tuned = nearest_serving(store, size, units, alike->device);
    return tuned ? tuned : nearest_serving(store, size, 0, "");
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
        if (is_this_device(store, &store->found.items[i]))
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
    for (size_t i = 0; i < store->added.count; i++) {
        result *row = &store->added.items[i], key = blank_result(&row->size, 0);
        const result *superseded = find_row(&store->found, &key);
        row->added_cells = superseded ? superseded->added_cells : NULL;
    }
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
    if (complete) {
        unlink(store->retuned_path);
    } else if (store->settings->given->retune) {
        update_results(&store->retuned, &store->added);
        write_rows(store->retuned_path, &store->retuned);
    }
    unlink(store->finished_path);
    bool written = write_header(store->settings->catalog, store->folder, &rows);
    free(rows.items);
    return written;
}
