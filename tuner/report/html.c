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
    "h2{margin:2.5rem 0 .3rem}h3{margin:2rem 0 .3rem}p{margin:.3rem 0;color:var(--soft);max-width:60rem}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:1rem 3rem;margin:1rem 0;color:var(--soft)}\n"
    ".figures b{display:block;font-size:1.7rem;color:var(--ink)}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;font-size:14px;margin:.5rem 0}\n"
    "th,td{padding:.25rem .55rem;border-bottom:1px solid var(--rule);text-align:left;vertical-align:top}\n"
    "th{color:var(--soft);font-weight:600}.n{text-align:right;font-variant-numeric:tabular-nums}\n"
    ".n,.s,code,summary{white-space:nowrap}small{color:var(--soft)}code{font-size:12.5px}\n"
    "summary{cursor:pointer}td svg{vertical-align:middle}\n"
    ".chart{width:100%;max-width:820px}.chart text{fill:var(--soft);font-size:13px}\n"
    ".grid{stroke:var(--rule)}.tick{stroke:var(--soft);opacity:.6}.roof{stroke:var(--ink);fill:none;stroke-width:2}\n"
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

void html_begin_table(text *out, const char *const headings[]) {
    text_printf(out, "<div class=\"scroll\"><table>\n<tr>");
    for (; *headings; headings++)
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

void html_kernel_cell(text *out, const char *name) {
    text_printf(out, "<td><code>");
    html_text(out, name);
    text_printf(out, "</code></td>");
}

void html_shape_cell(text *out, const shape *size) {
    text_printf(out, "<td class=\"s\">%u &times; %u &times; %u <small>%s%s</small></td>", size->m, size->n,
                size->k, operation_name(size->operation), size->batch_invariant ? ", batch-invariant" : "");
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
        html_number_cell(out, 0, 0, "");
        return;
    }
    double length = HALF_WIDTH * fmin(fabs(log2(ratio)), 1);
    text_printf(
        out,
        "<td class=\"n\">%.2f&times; <svg width=\"%d\" height=\"12\"><path class=\"tick\" d=\"M%d 0v12\"/>"
        "<rect class=\"%s\" x=\"%.1f\" y=\"1\" width=\"%.1f\" height=\"10\"/></svg></td>",
        ratio, 2 * HALF_WIDTH, HALF_WIDTH, ratio >= 1 ? "main" : "other",
        ratio >= 1 ? HALF_WIDTH : HALF_WIDTH - length, length);
}

enum { STRIP_WIDTH = 160, STRIP_MARGIN = 12, STRIP_OCTAVES = 2 };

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

enum { CHART_WIDTH = 820, CHART_HEIGHT = 420, LEFT = 70, RIGHT = 800, TOP = 14, BOTTOM = 372 };

/* Logarithmic, over whole powers of ten. */
typedef struct axis {
    double low, high, from, to;
} axis;

static void widen(axis *scale, double value) {
    scale->low = fmin(scale->low, floor(log10(value)));
    scale->high = fmax(scale->high, floor(log10(value)) + 1);
}

static double place(const axis *scale, double value) {
    return scale->from + (log10(value) - scale->low) / (scale->high - scale->low) * (scale->to - scale->from);
}

static double intensity(const result *row) {
    return shape_flops(&row->size) / shape_bytes(&row->size);
}

static double teraflops(const result *row, double microseconds) {
    return shape_flops(&row->size) / microseconds / 1e6;
}

static void draw_axes(text *out, const axis *x, const axis *y) {
    for (int power = (int)x->low; power <= (int)x->high; power++)
        text_printf(
            out,
            "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n",
            place(x, pow(10, power)), TOP, BOTTOM, place(x, pow(10, power)), BOTTOM + 18, pow(10, power));
    for (int power = (int)y->low; power <= (int)y->high; power++)
        text_printf(
            out,
            "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
            LEFT, place(y, pow(10, power)), RIGHT, LEFT - 6, place(y, pow(10, power)) + 4, pow(10, power));
    text_printf(
        out,
        "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">operations for each byte that must move</text>\n"
        "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">TFLOP/s</text>\n",
        (LEFT + RIGHT) / 2, CHART_HEIGHT - 6, (TOP + BOTTOM) / 2);
}

static double roof_at(const roofline *peaks, double flops_per_byte) {
    return fmin(peaks->flops_per_ns, peaks->bytes_per_ns * flops_per_byte) / 1000;
}

static void draw_roof(text *out, const axis *x, const axis *y, const roofline *peaks) {
    double first = pow(10, x->low), ridge = peaks->flops_per_ns / peaks->bytes_per_ns;
    double height = place(y, roof_at(peaks, ridge));
    text_printf(out,
                "<path class=\"roof\" d=\"M%d %.1fL%.1f %.1fH%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g TB/s, %g TFLOP/s</text>\n",
                LEFT, place(y, roof_at(peaks, first)), place(x, ridge), height, RIGHT, RIGHT - 4, height - 6,
                peaks->bytes_per_ns / 1000, peaks->flops_per_ns / 1000);
}

static void draw_point(text *out, const axis *x, const axis *y, const result *row) {
    char name[SHAPE_NAME_BYTES];
    double across = place(x, intensity(row));
    if (row->default_us > 0)
        text_printf(out, "<circle class=\"ring\" cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\"/>", across,
                    place(y, teraflops(row, row->default_us)));
    text_printf(
        out, "<circle class=\"main\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s: %.2f us</title></circle>\n",
        across, place(y, teraflops(row, row->median_us)), shape_name(&row->size, name), row->median_us);
}

typedef ARRAY_OF(roofline) roof_list;

static void collect_roof(roof_list *roofs, const result *row) {
    roofline peaks = peaks_of(row);
    for (size_t i = 0; i < roofs->count; i++)
        if (roofs->items[i].flops_per_ns == peaks.flops_per_ns)
            return;
    if (peaks.bytes_per_ns > 0 && peaks.flops_per_ns > 0)
        APPEND(roofs, peaks);
}

void html_roofline(text *out, const result *rows, size_t count) {
    axis x = {INFINITY, -INFINITY, LEFT, RIGHT}, y = {INFINITY, -INFINITY, BOTTOM, TOP};
    roof_list roofs = {0};
    for (const result *row = rows; row < rows + count; row++) {
        if (row->origin != MXFP4_ORIGIN_MEASURED)
            continue;
        widen(&x, intensity(row));
        widen(&y, teraflops(row, row->median_us));
        widen(&y, teraflops(row, fmax(row->median_us, row->default_us)));
        collect_roof(&roofs, row);
    }
    if (!isfinite(x.low))
        return;
    for (const roofline *peaks = roofs.items; peaks && peaks < roofs.items + roofs.count; peaks++) {
        widen(&x, peaks->flops_per_ns / peaks->bytes_per_ns);
        widen(&y, 1.3 * roof_at(peaks, INFINITY)); /* with room for its label */
        widen(&y, roof_at(peaks, pow(10, x.low)));
    }
    text_printf(
        out,
        "<h3>Roofline</h3>\n<p><span class=\"main\">&#9679;</span> winner &ensp;<span class=\"other\">&#9675;</span> "
        "default. %s</p>\n<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Roofline\">\n",
        roofs.count ? "The roof is the advertised bandwidth and arithmetic rate; it leaves out the launch."
                    : "No peak rates are known for this device, so no roof is drawn.",
        CHART_WIDTH, CHART_HEIGHT);
    draw_axes(out, &x, &y);
    for (size_t i = 0; i < roofs.count; i++)
        draw_roof(out, &x, &y, &roofs.items[i]);
    for (const result *row = rows; row < rows + count; row++)
        if (row->origin == MXFP4_ORIGIN_MEASURED)
            draw_point(out, &x, &y, row);
    text_printf(out, "</svg>\n");
    free(roofs.items);
}
