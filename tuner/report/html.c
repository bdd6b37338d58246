#include "html.h"

#include "summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1b2028;--soft:#5d6675;--rule:#dde1e8;--main:#1766c2;"
    "--other:#c75d0a}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171c;--ink:#e4e8ee;--soft:#9aa4b3;--rule:#2f3641;"
    "--main:#62a8ff;--other:#ffa14f}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;background:var(--page);color:var(--ink);max-width:1240px;"
    "margin:2rem auto;padding:0 1rem}\n"
    "h2{margin:2.5rem 0 .3rem}h3{margin:2rem 0 .3rem}p{margin:.3rem 0;color:var(--soft);max-width:70rem}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:1rem 3rem;margin:1rem 0;color:var(--soft)}\n"
    ".figures b{display:block;font-size:1.7rem;color:var(--ink)}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;font-size:14px;margin:.5rem 0}\n"
    "th,td{padding:.25rem .55rem;border-bottom:1px solid var(--rule);text-align:left;vertical-align:top}\n"
    "th{color:var(--soft);font-weight:600}.group{color:var(--ink);padding-top:.8rem}\n"
    ".n{text-align:right;font-variant-numeric:tabular-nums}\n"
    ".n,.s,code,summary{white-space:nowrap}small{color:var(--soft)}code{font-size:12.5px}\n"
    "summary{cursor:pointer}td svg{vertical-align:middle}a{color:var(--main)}body>details{margin:.4rem 0}\n"
    "tr:hover>td{background:#8881}details>small{overflow-wrap:anywhere}td table{font-size:12.5px}td td,td th{padding:.1rem .35rem}\n"
    ".chart{width:100%;max-width:1080px}.chart text{fill:var(--soft);font-size:13px}\n"
    ".grid{stroke:var(--rule)}.minor{opacity:.45}.tick{stroke:var(--soft);opacity:.6}.roof{stroke:var(--ink);fill:none;stroke-width:2}\n"
    ".main{fill:var(--main);color:var(--main)}.other{fill:var(--other);color:var(--other)}\n"
    ".ring{fill:none;stroke:var(--other);stroke-width:1.5}\n";

void html_text(text *out, const char *string) {
    for (; *string; string++) {
        if (strchr("<>&\"'", *string))
            text_printf(out, "&#%d;", *string);
        else
            text_add(out, string, 1);
    }
}

void html_begin(text *out, const char *title) {
    text_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
        "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
        title, style, title);
}

void html_end(text *out) {
    text_printf(out, "</body>\n</html>\n");
}

void html_figure(text *out, double value, int decimals, const char *unit, const char *label) {
    if (value > 0)
        text_printf(out, "<div><b>%.*f%s</b>%s</div>\n", decimals, value, unit, label);
}

void html_begin_table(text *out, const char *const headings[]) {
    text_printf(out, "<div class=\"scroll\"><table>\n<tr>");
    for (; *headings; headings++)
        if (**headings != '-')
            text_printf(out, "<th%s>%s</th>", **headings == '#' ? " class=\"n\"" : "",
                        *headings + (**headings == '#'));
    text_printf(out, "</tr>\n");
}

void html_end_table(text *out) {
    text_printf(out, "</table></div>\n");
}

void html_text_cell(text *out, const char *string) {
    text_printf(out, "<td>");
    html_text(out, string);
    text_printf(out, "</td>");
}

void html_kernel(text *out, const char *name, const result *row) {
    char *start = format_string("mxfp4_%s_", row->architecture);
    char *middle = format_string("_%s_", operation_name(mxfp4_formats_of(row->size.operation)));
    const char *rest = strncmp(name, start, strlen(start)) == 0 ? name + strlen(start) : name;
    const char *operation = strstr(rest, middle);
    char *brief = operation
                      ? format_string("%.*s %s", (int)(operation - rest), rest, operation + strlen(middle))
                      : copy_string(rest);
    text_printf(out, "<code title=\"");
    html_text(out, name);
    text_printf(out, "\">");
    html_text(out, brief);
    text_printf(out, "</code>");
    free(brief);
    free(middle);
    free(start);
}

void html_begin_shape_row(text *out, const shape *size, shape *previous) {
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    if (size->operation != previous->operation || size->batch_invariant != previous->batch_invariant)
        text_printf(out, "<tr><th class=\"group\" colspan=\"8\">%s%s: %s</th></tr>\n",
                    operation_name(size->operation), size->batch_invariant ? ", batch-invariant" : "",
                    size_labels(shape_kind(size), " &times; ", sizes));
    *previous = *size;
    text_printf(out, "<tr><td class=\"s\">%s</td>", mxfp4_sizes_text(size, " &times; ", sizes));
}

void html_number_cell(text *out, double value, int decimals, const char *unit) {
    if (value > 0)
        text_printf(out, "<td class=\"n\">%.*f%s</td>", decimals, value, unit);
    else
        text_printf(out, "<td class=\"n\">&ndash;</td>");
}

void html_ratio_cell(text *out, double ratio) {
    enum { HALF_WIDTH = 40 };
    if (!(ratio > 0)) {
        text_printf(out, "<td>&ndash;</td>");
        return;
    }
    double length = HALF_WIDTH * fmin(fabs(log2(ratio)), 1);
    text_printf(
        out,
        "<td class=\"s\">%.2f&times; <svg width=\"%d\" height=\"12\"><path class=\"tick\" d=\"M%d 0v12\"/>"
        "<rect class=\"%s\" x=\"%.1f\" y=\"1\" width=\"%.1f\" height=\"10\"/></svg></td>",
        ratio, 2 * HALF_WIDTH, HALF_WIDTH, ratio >= 1 ? "main" : "other",
        ratio >= 1 ? HALF_WIDTH : HALF_WIDTH - length, length);
}

enum { STRIP_WIDTH = 180, STRIP_MARGIN = 12, STRIP_OCTAVES = 2 };

static int strip_x(double time, double best) {
    double x = STRIP_MARGIN + log2(time / best) / STRIP_OCTAVES * (STRIP_WIDTH - 2 * STRIP_MARGIN);
    return (int)fmax(0, fmin(x, STRIP_WIDTH - STRIP_MARGIN));
}

void html_strip(text *out, const double *times, size_t count, double best, double marked) {
    bool drawn[STRIP_WIDTH] = {false};
    text_printf(
        out, "<svg width=\"%d\" height=\"16\"><path class=\"grid\" d=\"M%d 8H%d\"/><path class=\"tick\" d=\"",
        STRIP_WIDTH, STRIP_MARGIN, STRIP_WIDTH - STRIP_MARGIN);
    for (size_t i = 0; i < count; i++) {
        int x = strip_x(times[i], best);
        if (!drawn[x])
            text_printf(out, "M%d.5 2v12", x);
        drawn[x] = true;
    }
    text_printf(out, "\"/><circle class=\"main\" cx=\"%d\" cy=\"8\" r=\"3.5\"/>", STRIP_MARGIN);
    if (marked > 0)
        text_printf(out, "<circle class=\"ring\" cx=\"%d\" cy=\"8\" r=\"5\"/>", strip_x(marked, best));
    text_printf(out, "</svg>");
}
