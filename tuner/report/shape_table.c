#include "sections.h"

#include "history.h"
#include "summary.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_CANDIDATES = 10 };

static history timed_candidates(const journal *log, const result *row) {
    history past = load_history(log, &row->size, setup_hash(row));
    size_t kept = 0;
    for (size_t i = 0; i < past.records.count; i++) {
        record *each = past.records.items[i];
        if (each->status == STATUS_OK && each->screen_us > 0 && row->origin == MXFP4_ORIGIN_MEASURED)
            past.records.items[kept++] = each;
    }
    past.records.count = kept;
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
    } else if (row->candidates) {
        text_printf(out, "<small>%llu, not in the journal</small>", (unsigned long long)row->candidates);
    }
    text_printf(out, "</td>");
    free(times);
}

static void add_candidates(text *out, const result *row, const history *past) {
    html_begin_table(out, (const char *const[]){"Candidate", "#Final", "#Screen", "#Estimate", NULL});
    for (size_t i = 0; i < past->records.count; i++) {
        const record *each = past->records.items[i];
        bool won = strcmp(each->kernel, row->kernel) == 0,
             is_default = strcmp(each->kernel, row->default_kernel) == 0;
        if (i >= LISTED_CANDIDATES && !won && !is_default)
            continue;
        text_printf(out, "<tr%s><td>", won ? " class=\"main\"" : is_default ? " class=\"other\"" : "");
        html_kernel(out, each->kernel, row);
        text_printf(out, "</td>");
        html_number_cell(out, each->final_us, 2, "");
        html_number_cell(out, each->screen_us, 2, "");
        html_number_cell(out, each->estimate_us, 2, "");
        text_printf(out, "</tr>\n");
    }
    html_end_table(out);
}

static void add_winner_cell(text *out, const result *row, const history *past) {
    text_printf(out, "<td><details><summary>");
    html_kernel(out, row->kernel, row);
    text_printf(out, "</summary><small>%s</small>", row->kernel); /* an identifier */
    if (past->records.count)
        add_candidates(out, row, past);
    text_printf(out, "</details></td>");
}

static void add_floor_cell(text *out, const catalog *target, const result *row) {
    time_floor least = floor_of(target, row);
    if (least.microseconds > 0)
        text_printf(out, "<td class=\"s\">%.0f%% <small>%s</small></td>",
                    100 * least.microseconds / row->median_us, least.bound);
    else
        text_printf(out, "<td>&ndash;</td>");
}

static void add_cells(text *out, const catalog *target, const result *row, const journal *log,
                      bool shows_invariance) {
    history past = timed_candidates(log, row);
    if (row->origin == MXFP4_ORIGIN_MEASURED) {
        html_number_cell(out, row->median_us, 2, "");
        text_printf(out, "<td class=\"n\">%.1f%%</td>", 100 * row->spread_us / row->median_us);
        html_ratio_cell(out, gain_of(row));
        if (shows_invariance)
            html_number_cell(out, invariance_cost_of(row), 2, "&times;");
        add_floor_cell(out, target, row);
    } else {
        text_printf(out, "<td colspan=\"%d\">%s: no measurement</td>", 4 + shows_invariance,
                    mxfp4_origin_string(row->origin));
    }
    add_strip_cell(out, row, &past);
    add_winner_cell(out, row, &past);
    text_printf(out, "</tr>\n");
    history_free(&past);
}

void add_shape_table(text *out, const catalog *target, const result *rows, size_t count, const journal *log) {
    bool shows_invariance = false;
    for (size_t i = 0; i < count; i++)
        shows_invariance |= invariance_cost_of(&rows[i]) > 0;
    text_printf(out, "<h3>Shapes</h3>\n");
    if (rows->compute_units)
        text_printf(
            out,
            "<p>The spread is the interquartile range. The floor is the time that the roof allows. Each tick "
            "is a candidate, from the winner's time <span class=\"main\">&#9679;</span> to four times that or "
            "more; <span class=\"other\">&#9675;</span> is the default. Open a winner to see its rivals.</p>\n");
    html_begin_table(out, (const char *const[]){"Shape", "#&micro;s", "#Spread", "Gain over default",
                                                shows_invariance ? "#Invariance cost" : "-", "Of the floor",
                                                "Candidates", "Winner", NULL});
    shape previous = {0};
    for (size_t i = 0; i < count; i++) {
        html_begin_shape_row(out, &rows[i].size, &previous);
        add_cells(out, target, &rows[i], log, shows_invariance);
    }
    html_end_table(out);
}
