/* The report's elements: plain HTML and SVG, with no script and nothing to fetch. */
#ifndef TUNER_HTML_H
#define TUNER_HTML_H

#include "store/results.h"

/* Escaped, so that it stays text in an element or an attribute. */
void html_text(text *out, const char *string);

void html_begin(text *out, const char *title);
void html_end(text *out);

/* One of the large figures in a div of the class "figures"; nothing unless it is positive. */
void html_figure(text *out, double value, int decimals, const char *unit, const char *label);

/* Headings that start with # are those of numbers, and "-" is left out. The list ends with NULL. */
void html_begin_table(text *out, const char *const headings[]);
void html_end_table(text *out);
void html_text_cell(text *out, const char *string);
void html_number_cell(text *out, double value, int decimals, const char *unit); /* a dash unless positive */

/* Under a heading where its operation is not that of `previous`, which starts as zero and becomes `size`. */
void html_begin_shape_row(text *out, const shape *size, shape *previous);

/* Its family and parameters, since the row tells the rest. The whole name shows under the pointer. */
void html_kernel(text *out, const char *name, const result *row);

/* A ratio, and a bar that runs right of the middle above 1 and left of it below. */
void html_ratio_cell(text *out, double ratio);

/* A tick for each time, on a scale of ratios to `best`; `marked` stands out where it is positive. */
void html_strip(text *out, const double *times, size_t count, double best, double marked);

#endif
