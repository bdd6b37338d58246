/* mxfp4-tune merge: any order of the same inputs gives the same rows. */
#include "catalog/compile.h"
#include "commands.h"
#include "store/header.h"
#include "store/journal.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct offer {
    result row;
    bool outdated;
    size_t source; /* 0 for the output folder's own rows; else the operand, from 1 */
} offer;

static int compare_as_text(const result *a, const result *b) {
    text left = {0}, right = {0};
    format_result(&left, a);
    format_result(&right, b);
    int order = strcmp(left.items, right.items);
    free(left.items);
    free(right.items);
    return order;
}

/* By key, and then the better first. Times by different methods are not compared. */
static int compare_merit(const offer *a, const offer *b) {
    const result *left = &a->row, *right = &b->row;
    int order = compare_result_keys(left, right);
    order = order ? order : ORDER_OF(a->outdated, b->outdated);
    order = order ? order : compare_origins(left, right);
    order = order ? order : strcmp(right->timing, left->timing); /* graph before flush */
    order = order ? order : ORDER_OF(left->median_us, right->median_us);
    return order ? order : compare_as_text(left, right);
}

static void report_conflict(const result *kept, const offer *loser) {
    const result *dropped = &loser->row;
    char name[SHAPE_NAME_BYTES];
    if (strcmp(kept->kernel, dropped->kernel) != 0)
        note("conflict: %s on %s %s: kept %s (%s, %.3f us) over %s (%s, %.3f us)",
             shape_name(&kept->size, name), kept->architecture, kept->device, kept->kernel,
             mxfp4_origin_string(kept->origin), kept->median_us, dropped->kernel,
             loser->outdated ? "outdated" : mxfp4_origin_string(dropped->origin), dropped->median_us);
}

typedef ARRAY_OF(offer) offer_list;

static int compare_sources(const void *a, const void *b) {
    const offer *left = a, *right = b;
    return left->source != right->source ? ORDER_OF(left->source, right->source)
                                         : compare_result_keys(&left->row, &right->row);
}

static int compare_offers(const void *a, const void *b) {
    int order = compare_merit(a, b);
    return order ? order : compare_sources(a, b);
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void read_offers(const catalog *target, const char *path, size_t source, offer_list *offers) {
    char *file = format_string("%s%s", path, is_folder(path) ? "/results.csv" : "");
    result_list rows = {0};
    if (source || file_exists(file))
        read_results(file, &rows);
    refresh_rows(target, &rows);
    for (const result *row = rows.items; row < rows.items + rows.count; row++) {
        configuration *kernel = NULL;
        failure ignored;
        bool outdated = is_own_architecture(row) && judge_row(target, row, &kernel, &ignored) != ROW_CURRENT;
        APPEND(offers, (offer){*row, outdated, source});
    }
    free(rows.items);
    free(file);
}

static void keep_best(offer_list *offers) {
    SORT(offers, compare_offers);
    size_t kept = 0;
    for (size_t i = 0; i < offers->count; i++) {
        if (kept && compare_result_keys(&offers->items[kept - 1].row, &offers->items[i].row) == 0)
            report_conflict(&offers->items[kept - 1].row, &offers->items[i]);
        else
            offers->items[kept++] = offers->items[i];
    }
    offers->count = kept;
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

/* A row that is new here brings its candidates along, for reports and for later tunes. */
static void copy_journals(offer_list *offers, const word_list *operands, const char *folder) {
    SORT(offers, compare_sources);
    destination into = {folder, NULL};
    for (size_t first = 0, end = 0; first < offers->count; first = end) {
        size_t source = offers->items[first].source;
        journal *from = source && is_folder(operands->items[source - 1])
                            ? journal_open(operands->items[source - 1], false)
                            : NULL;
        for (; end < offers->count && offers->items[end].source == source; end++) {
            const result *row = &offers->items[end].row;
            if (from)
                journal_visit_shape(from, &row->size, setup_hash(row), copy_entry, &into);
        }
        journal_close(from);
    }
    journal_close(into.log);
}

int command_merge(const catalog *target, const options *given) {
    offer_list offers = {0};
    start_compilers((int)given->jobs, false);
    for (size_t i = 0; i < given->operands.count; i++)
        read_offers(target, given->operands.items[i], i + 1, &offers);
    const char *folder = table_folder(given->out);
    lock_folder(folder);
    read_offers(target, folder, 0, &offers);
    stop_compilers();
    keep_best(&offers);
    copy_journals(&offers, &given->operands, folder);
    result_list rows = {0};
    for (size_t i = 0; i < offers.count; i++)
        APPEND(&rows, offers.items[i].row);
    save_results(folder, &rows);
    note("%s/results.csv has %zu row%s", folder, rows.count, plural(rows.count));
    bool written = write_header(target, folder, &rows);
    free(offers.items);
    free(rows.items);
    return !written;
}
