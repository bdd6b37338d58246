/* mxfp4-tune report: a folder's results and journal as one self-contained page. */
#include "commands.h"
#include "report/sections.h"
#include "report/summary.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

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
    html_figure(out, mean_value(&time), 2, " &micro;s", "geometric mean time");
    html_figure(out, mean_value(&gain), 2, "&times;", "gain over the default kernels");
    html_figure(out, mean_value(&invariance), 2, "&times;", "cost of batch invariance");
    html_figure(out, candidates, 0, "", "candidates timed");
    text_printf(out, "</div>\n");
}

static void add_method(text *out, const result *rows, size_t count) {
    const char *latest = rows->date;
    for (size_t i = 1; i < count; i++)
        latest = strcmp(rows[i].date, latest) > 0 ? rows[i].date : latest;
    char *method = format_string("%u compute units; %s; %s timing, with cold weights; last tuned on %.10s.",
                                 rows->compute_units, rows->compiler, rows->timing, latest);
    text_printf(out, "<p>");
    html_text(out, method);
    text_printf(out, "</p>\n");
    free(method);
}

static void add_setup(text *out, const catalog *target, const result *rows, size_t count,
                      const journal *log) {
    text_printf(out, "<h2>%s: ", rows->architecture); /* an identifier */
    html_text(out, *rows->device ? rows->device : "chosen by the cost model");
    text_printf(out, "</h2>\n");
    if (rows->compute_units)
        add_method(out, rows, count);
    add_figures(out, rows, count);
    add_roofline(out, target, rows, count);
    add_shape_table(out, target, rows, count, log);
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

static result_list require_results(const char *folder) {
    result_list rows = load_results(folder);
    char *path = format_string("%s/results.csv", folder);
    if (!file_exists(path))
        fatal("there are no results in %s", path);
    free(path);
    return rows;
}

int command_report(const catalog *target, const options *given) {
    const char *folder = table_folder(given->operands.count ? given->operands.items[0] : NULL);
    result_list rows = require_results(folder);
    result_list earlier = given->compare ? require_results(given->compare) : (result_list){0};
    SORT(&rows, compare_by_setup);
    journal *log = journal_open(folder, false);
    text page = {0};
    html_begin(&page, "mxfp4-tuned: tuning report");
    text_printf(&page, "<nav><a href=\"#rejections\">Rejections</a>%s</nav>\n",
                given->compare ? " &middot; <a href=\"#comparison\">Comparison</a>" : "");
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && compare_setups(&rows.items[first], &rows.items[end]) == 0)
            end++;
        add_setup(&page, target, rows.items + first, end - first, log);
    }
    add_rejections(&page, &rows, log);
    if (given->compare)
        add_comparison(&page, &rows, &earlier, given->compare);
    html_end(&page);
    char *path = given->out ? copy_string(given->out) : format_string("%s/report.html", folder);
    replace_file(path, &page);
    note("wrote %s", path);
    free(path);
    journal_close(log);
    free(page.items);
    free(earlier.items);
    free(rows.items);
    return 0;
}
