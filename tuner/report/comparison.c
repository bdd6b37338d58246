#include "sections.h"

#include "summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A change counts beyond both rows' spreads together, and beyond this share of the time. */
static const double SMALLEST_CHANGE = 0.01;

typedef struct totals {
    geometric_mean speedup, default_speedup;
    size_t faster, slower;
} totals;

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

/* The same kernel in both runs shows how much of a change is the machine's. */
static double default_speedup(const result *row, const result *before) {
    bool comparable = row->default_us > 0 && strcmp(row->default_kernel, before->default_kernel) == 0;
    return comparable ? before->default_us / row->default_us : 0;
}

static void count_change(totals *sums, const result *row, const result *before) {
    double noise = fmax(row->spread_us + before->spread_us, SMALLEST_CHANGE * before->median_us);
    sums->faster += before->median_us - row->median_us > noise;
    sums->slower += row->median_us - before->median_us > noise;
    mean_add(&sums->speedup, before->median_us / row->median_us);
    mean_add(&sums->default_speedup, default_speedup(row, before));
}

static void add_cells(text *out, const result *row, const result *before) {
    html_number_cell(out, before->median_us, 2, "");
    html_number_cell(out, row->median_us, 2, "");
    html_ratio_cell(out, before->median_us / row->median_us);
    html_number_cell(out, default_speedup(row, before), 2, "&times;");
    text_printf(out, "<td>");
    html_kernel(out, row->kernel, row);
    if (strcmp(before->kernel, row->kernel) != 0) {
        text_printf(out, "<br><small>was ");
        html_kernel(out, before->kernel, before);
        text_printf(out, "</small>");
    }
    if (strcmp(before->device, row->device) != 0 || strcmp(before->timing, row->timing) != 0) {
        char *setup = format_string("before, on %s with %s timing", before->device, before->timing);
        text_printf(out, "<br><small class=\"other\">");
        html_text(out, setup);
        text_printf(out, "</small>");
        free(setup);
    }
    text_printf(out, "</td></tr>\n");
}

static void add_totals(text *out, const totals *sums) {
    text_printf(out, "<div class=\"figures\">\n<div><b>%zu</b>shapes timed in both</div>\n",
                sums->speedup.count);
    html_figure(out, mean_value(&sums->speedup), 2, "&times;", "speed-up, geometric mean");
    html_figure(out, mean_value(&sums->default_speedup), 2, "&times;", "speed-up of the default kernels");
    text_printf(
        out,
        "<div><b>%zu</b>faster</div>\n<div><b>%zu</b>slower</div>\n<div><b>%zu</b>within the noise</div>\n</div>\n",
        sums->faster, sums->slower, sums->speedup.count - sums->faster - sums->slower);
}

void add_comparison(text *out, const result_list *rows, result_list *earlier, const char *label) {
    SORT(earlier, compare_by_shape);
    totals sums = {0};
    text body = {0};
    shape previous = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const result *row = &rows->items[i];
        const result *before = row->origin == MXFP4_ORIGIN_MEASURED ? counterpart(earlier, row) : NULL;
        if (before) {
            count_change(&sums, row, before);
            html_begin_shape_row(&body, &row->size, &previous);
            add_cells(&body, row, before);
        }
    }
    text_printf(out, "<h2 id=\"comparison\">Compared with ");
    html_text(out, label);
    text_printf(out, "</h2>\n");
    if (!body.count) {
        text_printf(out, "<p>No shape was timed in both runs.</p>\n");
        return;
    }
    add_totals(out, &sums);
    text_printf(out,
                "<p>Where the default kernel has changed speed too, look to the machine, the compiler or the "
                "kernels' source, and not to the search.</p>\n");
    html_begin_table(out, (const char *const[]){"Shape", "#Before, &micro;s", "#Now, &micro;s", "Speed-up",
                                                "#Default's speed-up", "Winner", NULL});
    text_add(out, body.items, body.count);
    html_end_table(out);
    free(body.items);
}
