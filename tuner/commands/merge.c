/* mxfp4-tune merge: any order of the same inputs gives the same rows. */
#include "commands.h"
#include "store/header.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_outdated(const result *row) {
    configuration *kernel = NULL;
    failure ignored;
    return is_own_architecture(row) && judge_row(row, &kernel, &ignored) != ROW_CURRENT;
}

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
static int compare_merit(const void *a, const void *b) {
    const result *left = a, *right = b;
    int order = compare_result_keys(left, right);
    order = order ? order : (int)is_outdated(left) - (int)is_outdated(right);
    order = order ? order : compare_origins(left, right);
    order = order ? order : strcmp(right->timing, left->timing); /* graph before flush */
    order = order ? order : ORDER_OF(left->median_us, right->median_us);
    return order ? order : compare_as_text(left, right);
}

static void report_conflict(const result *kept, const result *dropped) {
    char name[SHAPE_NAME_BYTES];
    if (strcmp(kept->kernel, dropped->kernel) != 0)
        note("conflict: %s on %s %s: kept %s (%s, %.3f us) over %s (%s, %.3f us)",
             shape_name(&kept->size, name), kept->architecture, kept->device, kept->kernel,
             mxfp4_origin_string(kept->origin), kept->median_us, dropped->kernel,
             is_outdated(dropped) ? "outdated" : mxfp4_origin_string(dropped->origin), dropped->median_us);
}

static void read_input(const char *path, result_list *rows) {
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *file = format_string("%s%s", path, is_folder ? "/results.csv" : "");
    read_results(file, rows);
    free(file);
}

int command_merge(const options *given) {
    result_list rows = {0};
    for (size_t i = 0; i < given->operands.count; i++)
        read_input(given->operands.items[i], &rows);
    const char *folder = table_folder(given->out);
    lock_folder(folder);
    char *existing = format_string("%s/results.csv", folder);
    if (file_exists(existing))
        read_results(existing, &rows);
    SORT(&rows, compare_merit);
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (kept && compare_result_keys(&rows.items[kept - 1], &rows.items[i]) == 0)
            report_conflict(&rows.items[kept - 1], &rows.items[i]);
        else
            rows.items[kept++] = rows.items[i];
    }
    rows.count = kept;
    save_results(folder, &rows);
    note("%s has %zu rows", existing, kept);
    bool written = write_header(folder, &rows);
    free(existing);
    free(rows.items);
    return !written;
}
