/* mxfp4-tune report: a folder's results and journal as one self-contained page. */
#include "commands.h"
#include "report/html.h"
#include "report/summary.h"
#include "store/journal.h"
#include "support/map.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_CANDIDATES = 10 };

/* All that the journal says of one kernel at one shape. */
typedef struct record {
    const char *kernel;
    fate fate;
    double screen_us, final_us, estimate_us;
    char reason[200];
} record;

typedef struct history {
    map by_kernel;
    ARRAY_OF(record *) records;
} history;

typedef struct rejection {
    char cause[64];
    size_t count;
    shape size;
    record example;
} rejection;

typedef struct report {
    text page;
    journal *log;
    ARRAY_OF(rejection) rejections;
} report;

static void add_to_history(const journal_entry *entry, void *argument) {
    history *past = argument;
    record *known = map_get(&past->by_kernel, entry->kernel);
    if (!known) {
        map_put(&past->by_kernel, entry->kernel, known = allocate(1, sizeof *known));
        APPEND(&past->records, known);
    }
    if (strcmp(entry->round, "screen") == 0)
        *known = (record){.screen_us = entry->median_us};
    else if (strcmp(entry->round, "final") == 0)
        known->final_us = entry->median_us;
    known->kernel = keep_string(entry->kernel);
    known->fate = entry->fate;
    known->estimate_us = entry->estimate_us;
    format_into(known->reason, sizeof known->reason, "%s", entry->reason);
}

static void count_rejection(report *self, const shape *size, const record *rejected) {
    static const char *const causes[FATE_COUNT] = {
        [FATE_COMPILE] = "Does not compile",  [FATE_GATE] = "Limit on ", [FATE_WRONG] = "Wrong result",
        [FATE_REFUSED] = "Refused at launch", [FATE_FAULT] = "Fault",    [FATE_HANG] = "Hang"};
    rejection added = {.count = 1, .size = *size, .example = *rejected};
    format_into(added.cause, sizeof added.cause, "%s%.*s", causes[rejected->fate],
                rejected->fate == FATE_GATE ? (int)strcspn(rejected->reason, ":") : 0, rejected->reason);
    for (size_t i = 0; i < self->rejections.count; i++) {
        if (strcmp(self->rejections.items[i].cause, added.cause) == 0) {
            self->rejections.items[i].count++;
            return;
        }
    }
    APPEND(&self->rejections, added);
}

static int compare_records(const void *a, const void *b) {
    const record *left = *(const record *const *)a, *right = *(const record *const *)b;
    int order = ORDER_OF(left->final_us == 0, right->final_us == 0);
    order = order ? order : ORDER_OF(left->final_us, right->final_us);
    order = order ? order : ORDER_OF(left->screen_us, right->screen_us);
    return order ? order : strcmp(left->kernel, right->kernel);
}

/* Those that were timed, finalists first. The others are counted as rejections. */
static history recall_shape(report *self, const result *row) {
    history past = {0};
    uint64_t setup = setup_hash(row);
    journal_recall(self->log, &row->size, setup, add_to_history, &past);
    size_t kept = 0;
    for (size_t i = 0; i < past.records.count; i++) {
        record *each = past.records.items[i];
        if (each->fate != FATE_OK)
            count_rejection(self, &row->size, each);
        else if (each->screen_us > 0 && row->origin == MXFP4_ORIGIN_MEASURED)
            past.records.items[kept++] = each;
    }
    past.records.count = kept;
    SORT(&past.records, compare_records);
    return past;
}

static void add_strip_cell(text *out, const result *row, const history *past) {
    double *times = allocate(past->records.count, sizeof *times);
    for (size_t i = 0; i < past->records.count; i++)
        times[i] = past->records.items[i]->screen_us;
    text_printf(out, "<td class=\"s\">");
    if (past->records.count) {
        html_strip(out, times, past->records.count, row->median_us, row->default_us);
        text_printf(out, "<small>%zu</small>", past->records.count);
    }
    text_printf(out, "</td>");
    free(times);
}

static void add_winner_cell(text *out, const result *row, const history *past) {
    if (!past->records.count) {
        html_kernel_cell(out, row->kernel);
        return;
    }
    text_printf(out, "<td><details><summary><code>%s</code></summary>", row->kernel); /* an identifier */
    html_begin_table(out, (const char *const[]){"Candidate", "#Final", "#Screen", "#Estimate", "", NULL});
    for (size_t i = 0; i < past->records.count; i++) {
        const record *each = past->records.items[i];
        bool won = strcmp(each->kernel, row->kernel) == 0,
             is_default = strcmp(each->kernel, row->default_kernel) == 0;
        if (i >= LISTED_CANDIDATES && !won && !is_default)
            continue;
        text_printf(out, "<tr>");
        html_kernel_cell(out, each->kernel);
        html_number_cell(out, each->final_us, 2, "");
        html_number_cell(out, each->screen_us, 2, "");
        html_number_cell(out, each->estimate_us, 2, "");
        html_text_cell(out, won ? "winner" : is_default ? "default" : "");
        text_printf(out, "</tr>\n");
    }
    html_end_table(out);
    text_printf(out, "</details></td>");
}

static void add_shape(report *self, const result *row) {
    text *out = &self->page;
    history past = recall_shape(self, row);
    text_printf(out, "<tr>");
    html_shape_cell(out, &row->size);
    if (row->origin == MXFP4_ORIGIN_MEASURED) {
        html_number_cell(out, row->median_us, 2, "");
        html_number_cell(out, 100 * row->spread_us / row->median_us, 1, "%");
        html_ratio_cell(out, gain_of(row));
        html_number_cell(out, 100 * floor_of(row).microseconds / row->median_us, 0, "%");
    } else {
        text_printf(out, "<td colspan=\"4\">%s: no measurement</td>", mxfp4_origin_string(row->origin));
    }
    add_strip_cell(out, row, &past);
    add_winner_cell(out, row, &past);
    text_printf(out, "</tr>\n");
    map_free(&past.by_kernel, free);
    free(past.records.items);
}

static void add_figure(text *out, double value, int decimals, const char *unit, const char *label) {
    if (value > 0)
        text_printf(out, "<div><b>%.*f%s</b>%s</div>\n", decimals, value, unit, label);
}

static void add_figures(text *out, const result *rows, size_t count) {
    geometric_mean time = {0}, gain = {0}, invariance = {0};
    double candidates = 0;
    for (const result *row = rows; row < rows + count; row++) {
        if (row->origin != MXFP4_ORIGIN_MEASURED)
            continue;
        mean_add(&time, row->median_us);
        mean_add(&gain, gain_of(row));
        mean_add(&invariance, invariance_cost_of(row));
        candidates += (double)row->candidates;
    }
    text_printf(out, "<div class=\"figures\">\n<div><b>%zu of %zu</b>shapes measured</div>\n", time.count,
                count);
    add_figure(out, mean_value(&time), 2, " &micro;s", "geometric mean time");
    add_figure(out, mean_value(&gain), 2, "&times;", "gain over the default kernels");
    add_figure(out, mean_value(&invariance), 2, "&times;", "cost of batch invariance");
    add_figure(out, candidates, 0, "", "candidates timed");
    text_printf(out, "</div>\n");
}

static void add_setup(report *self, const result *rows, size_t count) {
    text *out = &self->page;
    text_printf(out, "<h2>%s: ", rows->architecture); /* an identifier */
    html_text(out, *rows->device ? rows->device : "chosen by the cost model");
    text_printf(out, "</h2>\n");
    if (rows->compute_units) {
        text_printf(out, "<p>%u compute units; ", rows->compute_units);
        html_text(out, rows->compiler);
        text_printf(out, "; ");
        html_text(out, rows->timing);
        text_printf(out, " timing, with cold weights.</p>\n");
    }
    add_figures(out, rows, count);
    html_roofline(out, rows, count);
    text_printf(
        out, "<h3>Shapes</h3>\n<p>The spread is the interquartile range. Each tick is a candidate, from the "
             "winner's time <span class=\"main\">&#9679;</span> to four times that or more; "
             "<span class=\"other\">&#9675;</span> is the default. Open a winner to see its rivals.</p>\n");
    html_begin_table(out,
                     (const char *const[]){"M &times; N &times; K", "#&micro;s", "#Spread",
                                           "#Gain over default", "#Of floor", "Candidates", "Winner", NULL});
    for (size_t i = 0; i < count; i++)
        add_shape(self, &rows[i]);
    html_end_table(out);
}

static int compare_setups(const result *a, const result *b) {
    int order = strcmp(a->architecture, b->architecture);
    order = order ? order : strcmp(b->device, a->device); /* default rows, which have none, go last */
    order = order ? order : ORDER_OF(a->compute_units, b->compute_units);
    order = order ? order : strcmp(a->compiler, b->compiler);
    return order ? order : strcmp(a->timing, b->timing);
}

static int compare_by_setup(const void *a, const void *b) {
    int order = compare_setups(a, b);
    return order ? order : compare_result_keys(a, b);
}

static int compare_rejections(const void *a, const void *b) {
    const rejection *left = a, *right = b;
    return left->count != right->count ? ORDER_OF(right->count, left->count)
                                       : strcmp(left->cause, right->cause);
}

static void add_rejections(report *self) {
    text *out = &self->page;
    text_printf(out, "<h2>Rejections</h2>\n");
    if (!self->rejections.count) {
        text_printf(out, "<p>The folder's journal, if it has one, records none for these shapes.</p>\n");
        return;
    }
    SORT(&self->rejections, compare_rejections);
    html_begin_table(
        out, (const char *const[]){"Reason", "#Candidates", "For example, at", "Kernel", "Detail", NULL});
    for (size_t i = 0; i < self->rejections.count; i++) {
        const rejection *each = &self->rejections.items[i];
        text_printf(out, "<tr>");
        html_text_cell(out, each->cause);
        html_number_cell(out, (double)each->count, 0, "");
        html_shape_cell(out, &each->size);
        html_kernel_cell(out, each->example.kernel);
        html_text_cell(out, each->example.reason);
        text_printf(out, "</tr>\n");
    }
    html_end_table(out);
}

static int compare_by_shape(const void *a, const void *b) {
    return compare_shapes(&((const result *)a)->size, &((const result *)b)->size);
}

/* The same device's row, or else any device's. `earlier` is sorted by shape. */
static const result *counterpart(const result_list *earlier, const result *row) {
    const result *found = NULL;
    for (size_t i = lower_bound(row, earlier->items, earlier->count, sizeof *row, compare_by_shape);
         i < earlier->count && compare_by_shape(&earlier->items[i], row) == 0; i++)
        if (earlier->items[i].median_us > 0 && (!found || compare_result_keys(&earlier->items[i], row) == 0))
            found = &earlier->items[i];
    return found;
}

static void add_compared_row(text *out, const result *row, const result *before) {
    text_printf(out, "<tr>");
    html_shape_cell(out, &row->size);
    html_number_cell(out, before->median_us, 2, "");
    html_number_cell(out, row->median_us, 2, "");
    html_ratio_cell(out, before->median_us / row->median_us);
    html_kernel_cell(out, strcmp(before->kernel, row->kernel) ? before->kernel : "the same");
    if (strcmp(before->device, row->device) != 0 || strcmp(before->timing, row->timing) != 0) {
        char *setup = format_string("%s, %s timing", before->device, before->timing);
        html_text_cell(out, setup);
        free(setup);
    }
    text_printf(out, "</tr>\n");
}

static result_list require_results(const char *folder) {
    result_list rows = load_results(folder);
    if (!rows.count)
        fatal("there are no results in %s/results.csv", folder);
    return rows;
}

static void add_comparison(text *out, const result_list *rows, const char *folder) {
    result_list earlier = require_results(folder);
    SORT(&earlier, compare_by_shape);
    geometric_mean speedup = {0};
    text body = {0};
    for (const result *row = rows->items; row < rows->items + rows->count; row++) {
        const result *before = row->origin == MXFP4_ORIGIN_MEASURED ? counterpart(&earlier, row) : NULL;
        if (before) {
            mean_add(&speedup, before->median_us / row->median_us);
            add_compared_row(&body, row, before);
        }
    }
    text_printf(out, "<h2>Compared with ");
    html_text(out, folder);
    text_printf(out, "</h2>\n<div class=\"figures\">\n<div><b>%zu</b>shapes timed in both</div>\n",
                speedup.count);
    add_figure(out, mean_value(&speedup), 2, "&times;", "speed-up, geometric mean");
    text_printf(out, "</div>\n");
    if (speedup.count) {
        html_begin_table(out,
                         (const char *const[]){"M &times; N &times; K", "#Before, &micro;s", "#Now, &micro;s",
                                               "#Speed-up", "Winner before", "", NULL});
        text_add(out, body.items, body.count);
        html_end_table(out);
    }
    free(body.items);
    free(earlier.items);
}

int command_report(const options *given) {
    const char *folder = table_folder(given->operands.count ? given->operands.items[0] : NULL);
    result_list rows = require_results(folder);
    SORT(&rows, compare_by_setup);
    report self = {.log = journal_open(folder, false)};
    html_begin(&self.page, "mxfp4-tuned: tuning report");
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && compare_setups(&rows.items[first], &rows.items[end]) == 0)
            end++;
        add_setup(&self, rows.items + first, end - first);
    }
    add_rejections(&self);
    if (given->compare)
        add_comparison(&self.page, &rows, given->compare);
    html_end(&self.page);
    char *path = given->out ? copy_string(given->out) : format_string("%s/report.html", folder);
    replace_file(path, &self.page);
    note("wrote %s", path);
    free(path);
    journal_close(self.log);
    free(self.rejections.items);
    free(self.page.items);
    free(rows.items);
    return 0;
}
