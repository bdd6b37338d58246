#include "csv.h"

#include "map.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool convert_from_utf16(text *contents) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t input_left = contents->count, room = 2 * contents->count, output_left = room;
    char *input = contents->items, *converted = allocate(room + 1, 1), *output = converted;
    bool valid = iconv(converter, &input, &input_left, &output, &output_left) != (size_t)-1;
    iconv_close(converter);
    contents->count = 0;
    text_add(contents, converted, room - output_left);
    free(converted);
    return valid;
}

bool csv_decode(text *contents, const char *path, failure *why) {
    bool wide = strncmp(contents->items, "\xFF\xFE", 2) == 0 || strncmp(contents->items, "\xFE\xFF", 2) == 0;
    if (wide && !convert_from_utf16(contents))
        return refuse(why, "%s: it starts as UTF-16 text, but is not", path);
    if (strlen(contents->items) != contents->count)
        return refuse(why, "%s: it is not a text file; save it as CSV", path);
    char *end = contents->items;
    for (const char *at = contents->items; *at; at++) {
        if (strncmp(at, "\xEF\xBB\xBF", 3) == 0) { /* joined files have several */
            at += 2;
        } else if (strncmp(at, "\xC2\xA0", 2) == 0) { /* a no-break space */
            *end++ = ' ';
            at++;
        } else if (at[0] != '\r') {
            *end++ = *at;
        } else if (at[1] != '\n') {
            *end++ = '\n';
        }
    }
    *end = '\0';
    contents->count = (size_t)(end - contents->items);
    return true;
}

static bool is_padding(const csv_reader *reader, char c) {
    return c == ' ' || (c == '\t' && reader->separator != '\t');
}

static bool ends_cell(const csv_reader *reader, char c) {
    return !c || c == '\n' || c == reader->separator || (reader->separator == ' ' && c == '\t');
}

static void read_quotation(csv_reader *reader) {
    for (reader->at++; *reader->at && (reader->at[0] != '"' || reader->at[1] == '"'); reader->at++) {
        reader->at += *reader->at == '"';
        reader->lines_read += *reader->at == '\n';
        text_add(&reader->cells, reader->at, 1);
    }
    reader->unclosed = !*reader->at;
    reader->at += !reader->unclosed;
}

static void read_cell(csv_reader *reader) {
    text *cells = &reader->cells;
    size_t start = cells->count;
    while (is_padding(reader, *reader->at))
        reader->at++;
    if (*reader->at == '"')
        read_quotation(reader);
    const char *rest = reader->at;
    while (!ends_cell(reader, *reader->at))
        reader->at++;
    text_add(cells, rest, (size_t)(reader->at - rest));
    while (cells->count > start && is_padding(reader, cells->items[cells->count - 1]))
        cells->count--;
    while (start < cells->count && is_padding(reader, cells->items[start]))
        start++;
    text_add(cells, "", 1);
    APPEND(&reader->starts, start);
}

bool csv_is_comment(const char *line) {
    line += strspn(line, " ");
    if (*line != '#')
        return false;
    size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    return length < 3 || !line[length] || !strchr(",;\t", line[length]);
}

bool csv_next_row(csv_reader *reader) {
    reader->starts.count = 0;
    while (*reader->at && !reader->starts.count && !reader->unclosed) {
        reader->cells.count = 0;
        reader->line = ++reader->lines_read;
        if (csv_is_comment(reader->at))
            reader->at += strcspn(reader->at, "\n");
        for (read_cell(reader); *reader->at && *reader->at != '\n'; read_cell(reader))
            reader->at++;
        reader->at += *reader->at == '\n';
        while (reader->starts.count && !*csv_cell(reader, (int)reader->starts.count - 1))
            reader->starts.count--;
    }
    return reader->starts.count > 0;
}

void csv_reader_free(csv_reader *reader) {
    free(reader->cells.items);
    free(reader->starts.items);
}

size_t csv_width(const csv_reader *reader) {
    return reader->starts.count;
}

const char *csv_cell(const csv_reader *reader, int column) {
    return column >= 0 && (size_t)column < reader->starts.count
               ? reader->cells.items + reader->starts.items[column]
               : "";
}

int csv_find_column(const csv_reader *reader, const char *name) {
    int found = CSV_NO_COLUMN;
    for (int column = 0; (size_t)column < csv_width(reader); column++)
        if (strcasecmp(csv_cell(reader, column), name) == 0)
            found = found == CSV_NO_COLUMN ? column : CSV_REPEATED_COLUMN;
    return found;
}

void csv_add_text(text *out, const char *cell) {
    bool quoted = strpbrk(cell, ",\"#");
    text_add(out, "\"", quoted);
    for (; *cell; cell++) {
        text_add(out, "\"", *cell == '"');
        text_add(out, (unsigned char)*cell < ' ' ? " " : cell, 1);
    }
    text_add(out, "\"", quoted);
    text_add(out, ",", 1);
}

void csv_add_integer(text *out, uint64_t value) {
    text_printf(out, "%llu,", (unsigned long long)value);
}

void csv_add_hash(text *out, uint64_t hash) {
    text_printf(out, "%016llx,", (unsigned long long)hash);
}

void csv_add_time(text *out, double microseconds) {
    if (microseconds > 0)
        text_printf(out, "%.3f", microseconds);
    text_add(out, ",", 1);
}

void csv_end_row(text *out) {
    out->items[out->count - 1] = '\n';
}

void csv_add_header(text *out, const char *const names[], size_t count) {
    for (size_t i = 0; i < count; i++)
        csv_add_text(out, names[i]);
    csv_end_row(out);
}

const char *csv_stored_text(const char *cell) {
    text row = {0};
    csv_add_integer(&row, 0); /* so that the cell is not taken for a comment or a byte-order mark */
    csv_add_text(&row, cell);
    failure ignored;
    csv_decode(&row, "", &ignored);
    csv_reader reader = {.at = row.items, .separator = ','};
    csv_next_row(&reader);
    const char *stored = keep_string(csv_cell(&reader, 1));
    csv_reader_free(&reader);
    free(row.items);
    return stored;
}

bool parse_hash(const char *cell, uint64_t *hash) {
    *hash = strtoull(cell, NULL, 16);
    return strspn(cell, "0123456789abcdefABCDEF") == 16 && !cell[16];
}

bool parse_time(const char *cell, double *microseconds) {
    char *end = NULL;
    *microseconds = strtod(cell, &end);
    return !*end;
}

bool is_time(double microseconds) {
    return microseconds >= 0 && microseconds < 1e12;
}
