/* dispatch_table.h. The same results and kernels always give the same bytes. */
#ifndef TUNER_HEADER_H
#define TUNER_HEADER_H

#include "layout.h"

text format_header(const table_layout *table);

/* Writes FOLDER/dispatch_table.h, or names the stale rows and returns false. */
bool write_header(const catalog *target, const char *folder, const result_list *rows);

/* A string literal that means the same to a C compiler and to an assembler. */
void add_string_literal(text *out, const char *string);

#endif
