/* The report's page furniture and charts: plain HTML and SVG, with no script and nothing to fetch. */
#ifndef TUNER_HTML_H
#define TUNER_HTML_H

#include "store/results.h"

/* Escaped, so that it stays text in an element or an attribute. */
void html_text(text *out, const char *string);

void html_begin(text *out, const char *title);
void html_end(text *out);

/* Headings that start with # are those of numbers. The list ends with NULL. */
void html_begin_table(text *out, const char *const headings[]);
void html_end_table(text *out);
void html_text_cell(text *out, const char *string);
void html_kernel_cell(text *out, const char *name);
void html_shape_cell(text *out, const shape *size);
void html_number_cell(text *out, double value, int decimals, const char *unit); /* a dash unless positive */

/* A ratio, and a bar that runs right of the middle above 1 and left of it below. */
void html_ratio_cell(text *out, double ratio);

/* A tick for each time, on a scale of ratios to `best`; `marked` stands out where it is positive. */
void html_strip(text *out, const double *times, size_t count, double best, double marked);

/* Rows of one device. */
void html_roofline(text *out, const result *rows, size_t count);

#endif
