/* CSV, as spreadsheets and people write it. */
#ifndef TUNER_CSV_H
#define TUNER_CSV_H

#include "support.h"

/* Makes a file's bytes plain text: UTF-8 from UTF-16, no byte-order mark, and lines that end in \n. */
bool csv_decode(text *contents, const char *path, failure *why);

typedef struct csv_reader {
    const char *at;
    char separator; /* a space stands for any run of spaces and tabs */
    size_t lines_read;
    size_t line;   /* where the current row starts, from 1 */
    bool unclosed; /* the row has a quotation that does not end */
    text cells;
    ARRAY_OF(size_t) starts;
} csv_reader;

/* Whether the line starts with #, other than in a spreadsheet's #N/A, #REF! or ####: those are bad cells. */
bool csv_is_comment(const char *line);

/* Skips blank rows and comments. Empty cells at the end of a row do not count. */
bool csv_next_row(csv_reader *reader);
void csv_reader_free(csv_reader *reader);

size_t csv_width(const csv_reader *reader);

/* Without quotes and the space around it; "" where the row has no such column. */
const char *csv_cell(const csv_reader *reader, int column);

enum { CSV_NO_COLUMN = -1, CSV_REPEATED_COLUMN = -2 };

/* In a header row, in any letter case. */
int csv_find_column(const csv_reader *reader, const char *name);

/* Appends a cell and a comma. A row stays on one line: control characters become spaces. */
void csv_add_text(text *out, const char *cell);
void csv_add_integer(text *out, uint64_t value);
void csv_add_hash(text *out, uint64_t hash);
void csv_add_time(text *out, double microseconds); /* empty where it is not positive */
void csv_end_row(text *out);
void csv_add_header(text *out, const char *const names[], size_t count);

/* The text as it will be read back from a cell. It lasts as long as the program. */
const char *csv_stored_text(const char *cell);

bool parse_hash(const char *cell, uint64_t *hash);

/* An empty cell is 0. The result may be negative, infinite or NaN. */
bool parse_time(const char *cell, double *microseconds);
bool is_time(double microseconds);

#endif
