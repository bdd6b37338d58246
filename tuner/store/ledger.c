#include "ledger.h"

#include "catalog/compile.h"
#include "header.h"
#include "support/csv.h"
#include "support/map.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct ledger {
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

static bool is_this_device(const ledger *book, const result *row) {
    return is_own_architecture(row) && row->compute_units == book->blank.compute_units &&
           strcmp(row->device, book->blank.device) == 0;
}

static bool is_current(const result *row, configuration **kernel) {
    failure ignored;
    return row->origin != MXFP4_ORIGIN_STALE && judge_row(row, kernel, &ignored) == ROW_CURRENT;
}

static const result *find_row(const result_list *rows, const result *key) {
    return rows->count ? bsearch(key, rows->items, rows->count, sizeof *key, compare_result_keys) : NULL;
}

/* Since the interruption its kernel may have changed, or a merge may have brought a later row. */
static bool still_stands(const ledger *book, const result *finished) {
    const result *saved = find_row(&book->found, finished);
    configuration *kernel = NULL;
    return (!is_own_architecture(finished) || is_current(finished, &kernel)) &&
           (!saved || strcmp(saved->date, finished->date) <= 0);
}

static void resume_finished(ledger *book) {
    text header = {0};
    format_results_header(&header);
    book->finished_path = format_string("%s/finished.csv", book->folder);
    book->finished = open_log(book->finished_path, &header);
    free(header.items);
    result_list lines = {0};
    read_results(book->finished_path, &lines);
    size_t kept = 0;
    for (size_t i = 0; i < lines.count; i++)
        if (still_stands(book, &lines.items[i]))
            lines.items[kept++] = lines.items[i];
    lines.count = kept;
    update_results(&book->resumed, &lines);
    update_results(&book->found, &book->resumed);
    free(lines.items);
}

ledger *ledger_open(const char *folder, const config *settings, const device_facts *facts) {
    ledger *book = allocate(1, sizeof *book);
    pthread_mutex_init(&book->lock, NULL);
    book->folder = folder;
    book->settings = settings;
    book->blank = blank_result(&(shape){0}, settings->partial_sums_bytes);
    book->blank.device = csv_stored_text(facts->info.name);
    book->blank.compute_units = facts->info.compute_units;
    book->blank.origin = facts->simulated ? MXFP4_ORIGIN_SIMULATED : MXFP4_ORIGIN_MEASURED;
    book->blank.compiler = compiler_name();
    book->blank.timing = timing_method_name(settings->timing);
    book->found = load_results(folder);
    resume_finished(book);
    for (size_t i = 0; i < book->found.count; i++)
        if (is_own_architecture(&book->found.items[i]) && book->found.items[i].origin != MXFP4_ORIGIN_DEFAULT)
            map_put(&book->held, book->found.items[i].kernel, book);
    return book;
}

void ledger_close(ledger *book) {
    close(book->finished);
    map_free(&book->added_by_shape, free);
    map_free(&book->held, NULL);
    map_free(&book->conforming, NULL);
    free(book->found.items);
    free(book->resumed.items);
    free(book->added.items);
    free(book->finished_path);
    free(book);
}

result ledger_blank_row(const ledger *book, const shape *size) {
    result row = book->blank;
    row.size = *size;
    return row;
}

void ledger_stale_shapes(const ledger *book, shape_list *shapes) {
    for (size_t i = 0; i < book->found.count; i++) {
        const result *row = &book->found.items[i];
        configuration *kernel = NULL;
        if ((is_this_device(book, row) ||
             (is_own_architecture(row) && row->origin == MXFP4_ORIGIN_DEFAULT)) &&
            !is_current(row, &kernel))
            APPEND(shapes, row->size);
    }
}

static const result *find_in(const ledger *book, const result_list *rows, const shape *size) {
    result key = ledger_blank_row(book, size);
    return find_row(rows, &key);
}

bool ledger_is_settled(const ledger *book, const shape *size) {
    const result *row = find_in(book, book->settings->given->retune ? &book->resumed : &book->found, size);
    configuration *kernel = NULL;
    return row && is_current(row, &kernel) && row->origin == book->blank.origin &&
           strcmp(row->timing, book->blank.timing) == 0 && strcmp(row->compiler, book->blank.compiler) == 0 &&
           row->partial_sums_limit == book->blank.partial_sums_limit;
}

bool ledger_find(ledger *book, const shape *size, result *row) {
    char name[SHAPE_NAME_BYTES];
    pthread_mutex_lock(&book->lock);
    const result *known = map_get(&book->added_by_shape, shape_name(size, name));
    pthread_mutex_unlock(&book->lock);
    known = known ? known : find_in(book, &book->found, size);
    configuration *kernel = NULL;
    if (!known || !is_current(known, &kernel))
        return false;
    *row = *known;
    return true;
}

static void consider_neighbour(const shape *size, const shape *other, uint32_t *lower_m, uint32_t *higher_m) {
    if (compare_pairs(size, other) != 0)
        return;
    if (other->m < size->m && other->m > *lower_m)
        *lower_m = other->m;
    if (other->m > size->m && (!*higher_m || other->m < *higher_m))
        *higher_m = other->m;
}

void ledger_neighbours(const ledger *book, const shape *size, uint32_t *lower_m, uint32_t *higher_m) {
    *lower_m = *higher_m = 0;
    const shape_list *shapes = &book->settings->shapes;
    size_t at = lower_bound(size, shapes->items, shapes->count, sizeof *size, compare_shapes);
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < shapes->count; i++)
        consider_neighbour(size, &shapes->items[i], lower_m, higher_m);
    result key = ledger_blank_row(book, size);
    at = lower_bound(&key, book->found.items, book->found.count, sizeof key, compare_result_keys);
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < book->found.count; i++)
        if (is_own_architecture(&book->found.items[i]) &&
            book->found.items[i].compute_units == key.compute_units)
            consider_neighbour(size, &book->found.items[i].size, lower_m, higher_m);
}

static bool contains(ledger *book, const map *names, const configuration *kernel) {
    pthread_mutex_lock(&book->lock);
    bool present = map_get(names, kernel->name);
    pthread_mutex_unlock(&book->lock);
    return present;
}

bool ledger_holds(ledger *book, const configuration *kernel) {
    return is_general_kernel(kernel) || contains(book, &book->held, kernel);
}

bool ledger_conforms(ledger *book, const configuration *kernel) {
    return contains(book, &book->conforming, kernel);
}

void ledger_note_conformance(ledger *book, const configuration *kernel) {
    pthread_mutex_lock(&book->lock);
    map_put(&book->conforming, kernel->name, book);
    pthread_mutex_unlock(&book->lock);
}

void ledger_add(ledger *book, const result *row) {
    char date[32] = "", name[SHAPE_NAME_BYTES];
    struct tm parts;
    (void)strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    result *dated = allocate(1, sizeof *dated);
    *dated = *row;
    dated->date = keep_string(date);
    text line = {0};
    format_result(&line, dated);
    pthread_mutex_lock(&book->lock);
    append_to_log(book->finished, book->finished_path, &line);
    APPEND(&book->added, *dated);
    map_put(&book->added_by_shape, shape_name(&row->size, name), dated);
    map_put(&book->held, row->kernel, book);
    pthread_mutex_unlock(&book->lock);
    free(line.items);
}

bool ledger_save(ledger *book, bool complete) {
    update_results(&book->found, &book->added);
    result_list rows = {0};
    for (size_t i = 0; i < book->found.count; i++) {
        const result *row = &book->found.items[i];
        bool superseded = is_own_architecture(row) && row->origin == MXFP4_ORIGIN_DEFAULT &&
                          find_in(book, &book->found, &row->size);
        if (!superseded)
            APPEND(&rows, *row);
    }
    save_results(book->folder, &rows);
    bool written = write_header(book->folder, &rows);
    if (complete)
        unlink(book->finished_path);
    free(rows.items);
    return written;
}
