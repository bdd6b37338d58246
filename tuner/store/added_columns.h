/* The columns that a user has added to results.csv, such as notes. A row carries its own cells as one string,
 * "name\nvalue\nname\nvalue\n", which lasts as long as the program. NULL stands for none. */
#ifndef TUNER_ADDED_COLUMNS_H
#define TUNER_ADDED_COLUMNS_H

#include "support/csv.h"

/* The row's cells, but for those at the `known` positions. `header` has the names of the file's columns. */
const char *read_added_cells(const csv_reader *reader, const strings *header, const int *known,
                             size_t known_count);

/* `own`, with `other`'s value wherever it has none. */
const char *join_added_cells(const char *own, const char *other);

/* Appends the names that the list lacks. */
void list_added_columns(const char *cells, strings *names);

void format_added_cells(text *out, const char *cells, const strings *names);

#endif
