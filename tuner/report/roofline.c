#include "sections.h"

#include "summary.h"

#include <math.h>
#include <stdlib.h>

enum { CHART_WIDTH = 1000, CHART_HEIGHT = 470, LEFT = 70, RIGHT = 976, TOP = 14, BOTTOM = 422 };

/* Logarithmic: `low` and `high` are powers of ten, and `from` and `to` their places. */
typedef struct axis {
    double low, high, from, to;
} axis;

/* At least this ratio lies between a point and the edge, so an axis always has a label. */
static const double MARGIN = 1.7;

static void widen(axis *scale, double value) {
    scale->low = fmin(scale->low, log10(value / MARGIN));
    scale->high = fmax(scale->high, log10(value * MARGIN));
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

static void draw_gridline(text *out, const axis *scale, double value, bool major) {
    const char *kind = major ? "grid" : "grid minor";
    double at = place(scale, value);
    if (scale->from == LEFT)
        text_printf(out,
                    "<path class=\"%s\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
                    kind, at, TOP, BOTTOM, at, BOTTOM + 18);
    else
        text_printf(out,
                    "<path class=\"%s\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                    kind, LEFT, at, RIGHT, LEFT - 6, at + 4);
    text_printf(out, "%g</text>\n", value);
}

static void draw_grid(text *out, const axis *scale) {
    static const double steps[] = {1, 2, 5};
    size_t step_count = scale->high - scale->low > 6 ? 1 : COUNT_OF(steps);
    for (int power = (int)floor(scale->low); power <= scale->high; power++) {
        for (size_t i = 0; i < step_count; i++) {
            double exponent = power + log10(steps[i]);
            if (exponent >= scale->low && exponent <= scale->high)
                draw_gridline(out, scale, steps[i] * pow(10, power), i == 0);
        }
    }
}

static void draw_axes(text *out, const axis *x, const axis *y) {
    draw_grid(out, x);
    draw_grid(out, y);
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
    double height = place(y, teraflops(row, row->median_us));
    if (row->default_us > 0) {
        double before = place(y, teraflops(row, row->default_us));
        text_printf(
            out,
            "<path class=\"tick\" d=\"M%.1f %.1fV%.1f\"/><circle class=\"ring\" cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\"/>",
            across, before, height, across, before);
    }
    text_printf(
        out, "<circle class=\"main\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s: %.2f us</title></circle>\n",
        across, height, shape_name(&row->size, name), row->median_us);
}

typedef ARRAY_OF(roofline) roof_list;

static void collect_roof(const catalog *target, roof_list *roofs, const result *row) {
    roofline peaks = peaks_of(target, row);
    for (size_t i = 0; i < roofs->count; i++)
        if (roofs->items[i].flops_per_ns == peaks.flops_per_ns)
            return;
    if (peaks.bytes_per_ns > 0 && peaks.flops_per_ns > 0)
        APPEND(roofs, peaks);
}

void add_roofline(text *out, const catalog *target, const result *rows, size_t count) {
    axis x = {INFINITY, -INFINITY, LEFT, RIGHT}, y = {INFINITY, -INFINITY, BOTTOM, TOP};
    roof_list roofs = {0};
    for (const result *row = rows; row < rows + count; row++) {
        if (row->origin != MXFP4_ORIGIN_MEASURED)
            continue;
        widen(&x, intensity(row));
        widen(&y, teraflops(row, row->median_us));
        widen(&y, teraflops(row, fmax(row->median_us, row->default_us)));
        collect_roof(target, &roofs, row);
    }
    if (!isfinite(x.low))
        return;
    for (const roofline *peaks = roofs.items; peaks && peaks < roofs.items + roofs.count; peaks++) {
        widen(&x, peaks->flops_per_ns / peaks->bytes_per_ns);
        widen(&y, roof_at(peaks, INFINITY));
    }
    for (size_t i = 0; i < roofs.count; i++)
        y.low = fmin(y.low, log10(roof_at(&roofs.items[i], pow(10, x.low))));
    text_printf(
        out,
        "<h3>Roofline</h3>\n<p><span class=\"main\">&#9679;</span> winner &ensp;<span class=\"other\">&#9675;</span> "
        "default. %s</p>\n<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Roofline\">\n",
        roofs.count
            ? "The roof is the advertised bandwidth and arithmetic rate; it leaves out the launch. Point at a winner for its shape."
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
