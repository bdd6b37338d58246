/* The parts of the report. Each appends to the page. */
#ifndef TUNER_SECTIONS_H
#define TUNER_SECTIONS_H

#include "catalog/catalog.h"
#include "html.h"
#include "store/journal.h"

/* These two take the rows of one device. */
void add_roofline(text *out, const catalog *target, const result *rows, size_t count);
void add_shape_table(text *out, const catalog *target, const result *rows, size_t count, const journal *log);

/* At the rows' shapes, and at those that the journal has and the rows do not. */
void add_rejections(text *out, const result_list *rows, const journal *log);

/* Sorts `earlier`, which `label` names. */
void add_comparison(text *out, const result_list *rows, result_list *earlier, const char *label);

#endif
