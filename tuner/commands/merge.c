/* mxfp4-tune merge: any order of the same inputs gives the same rows. */
#include "catalog/compile.h"
#include "commands.h"
#include "store/added_columns.h"
#include "store/header.h"
#include "store/journal.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct input_row {
    result row;
    bool outdated;
    size_t source; /* 0 for the output folder's own rows; else the operand, from 1 */
} input_row;

static int compare_as_text(const result *a, const result *b) {
    text left = {0}, right = {0};
    format_result(&left, a);
    format_result(&right, b);
    text_printf(&left, "%s", a->added_cells ? a->added_cells : "");
    text_printf(&right, "%s", b->added_cells ? b->added_cells : "");
    int order = strcmp(left.items, right.items);
    free(left.items);
    free(right.items);
    return order;
}

/* By key, and within a key the row to keep first. Times by different methods are not compared. */
static int compare_merit(const input_row *a, const input_row *b) {
    const result *left = &a->row, *right = &b->row;
    int order = compare_result_keys(left, right);
    order = order ? order : ORDER_OF(a->outdated, b->outdated);
    order = order ? order : compare_origins(left, right);
    order = order ? order : strcmp(right->timing, left->timing); /* graph before flush */
    order = order ? order : ORDER_OF(left->median_us, right->median_us);
    return order ? order : compare_as_text(left, right);
}

static void report_conflict(const result *kept, const input_row *loser) {
    const result *dropped = &loser->row;
    char name[SHAPE_NAME_BYTES];
    if (strcmp(kept->kernel, dropped->kernel) != 0)
        note("conflict: %s on %s %s: kept %s (%s, %.3f us) over %s (%s, %.3f us)",
             shape_name(&kept->size, name), kept->architecture, kept->device, kept->kernel,
             mxfp4_origin_string(kept->origin), kept->median_us, dropped->kernel,
             loser->outdated ? "outdated" : mxfp4_origin_string(dropped->origin), dropped->median_us);
}

typedef ARRAY_OF(input_row) input_list;

static int compare_sources(const void *a, const void *b) {
    const input_row *left = a, *right = b;
    return left->source != right->source ? ORDER_OF(left->source, right->source)
                                         : compare_result_keys(&left->row, &right->row);
}

static int compare_inputs(const void *a, const void *b) {
    int order = compare_merit(a, b);
    return order ? order : compare_sources(a, b);
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void read_input(const catalog *target, const char *path, size_t source, input_list *inputs) {
    char *file = format_string("%s%s", path, is_folder(path) ? "/results.csv" : "");
    result_list rows = {0};
    if (source || file_exists(file))
        read_results(file, &rows);
    refresh_rows(target, &rows);
    for (const result *row = rows.items; row < rows.items + rows.count; row++) {
        configuration *kernel = NULL;
        failure ignored;
        bool outdated = is_own_architecture(row) && judge_row(target, row, &kernel, &ignored) != ROW_CURRENT;
        APPEND(inputs, (input_row){*row, outdated, source});
    }
    free(rows.items);
    free(file);
}

static void keep_best(input_list *inputs) {
    SORT(inputs, compare_inputs);
    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        result *best = kept ? &inputs->items[kept - 1].row : NULL, *row = &inputs->items[i].row;
        if (best && compare_result_keys(best, row) == 0) {
            report_conflict(best, &inputs->items[i]);
            best->added_cells = join_added_cells(best->added_cells, row->added_cells);
        } else {
            inputs->items[kept++] = inputs->items[i];
        }
    }
    inputs->count = kept;
}

typedef struct destination {
    const char *folder;
    journal *log; /* from the first entry on */
} destination;

static void copy_entry(const journal_entry *entry, void *argument) {
    destination *into = argument;
    if (!into->log)
        into->log = journal_open(into->folder, true);
    journal_append(into->log, entry);
}

/* Copies the journal entries of the rows that were taken from other folders, for reports and later tunes. */
static void copy_journals(input_list *inputs, const word_list *operands, const char *folder) {
    SORT(inputs, compare_sources);
    destination into = {folder, NULL};
    for (size_t first = 0, end = 0; first < inputs->count; first = end) {
        size_t source = inputs->items[first].source;
        journal *from = source && is_folder(operands->items[source - 1])
                            ? journal_open(operands->items[source - 1], false)
                            : NULL;
        for (; end < inputs->count && inputs->items[end].source == source; end++) {
            const result *row = &inputs->items[end].row;
            if (from)
                journal_visit_shape(from, &row->size, setup_hash(row), copy_entry, &into);
        }
        journal_close(from);
    }
    journal_close(into.log);
}

int command_merge(const catalog *target, const options *given) {
    input_list inputs = {0};
    start_compilers((int)given->jobs, false);
    for (size_t i = 0; i < given->operands.count; i++)
        read_input(target, given->operands.items[i], i + 1, &inputs);
    const char *folder = table_folder(given->out);
    lock_folder(folder);
    read_input(target, folder, 0, &inputs);
    stop_compilers();
    keep_best(&inputs);
    copy_journals(&inputs, &given->operands, folder);
    result_list rows = {0};
    for (size_t i = 0; i < inputs.count; i++)
        APPEND(&rows, inputs.items[i].row);
    save_results(folder, &rows);
    note("%s/results.csv has %zu row%s", folder, rows.count, plural(rows.count));
    bool written = write_header(target, folder, &rows);
    free(inputs.items);
    free(rows.items);
    return !written;
}
