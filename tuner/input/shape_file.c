#include "shape_file.h"

#include "support/csv.h"
#include "support/system.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FILE_MIB = 64, MOST_TITLE_LINES = 1000 };
enum { COLUMN_M, COLUMN_N, COLUMN_K, COLUMN_OPERATION, COLUMN_BATCH_INVARIANT, COLUMN_COUNT };

static const char *const column_names[COLUMN_COUNT] = {"M", "N", "K", "operation", "batch_invariant"};

typedef struct layout {
    int columns[COLUMN_COUNT];
    size_t width;
} layout;

static bool read_header(const csv_reader *reader, layout *found, failure *why) {
    found->width = csv_width(reader);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        found->columns[i] = csv_find_column(reader, column_names[i]);
        if (found->columns[i] == CSV_REPEATED_COLUMN)
            return refuse(why, "more than one column is called %s", column_names[i]);
    }
    return true;
}

static const char DIGITS[] = "0123456789";

/* Takes 4.096E+03, but not 4.1E+03, which is how a spreadsheet rounds it. */
static bool parse_scientific(const char *cell, uint64_t *value) {
    const char *exponent = strpbrk(cell, "eE");
    uint64_t power = 0;
    if (!parse_integer(exponent + 1 + (exponent[1] == '+'), 0, 12, &power) || strspn(cell, DIGITS) != 1)
        return false;
    const char *fraction = cell + 1 + (cell[1] == '.' || cell[1] == ',');
    size_t length = strspn(fraction, DIGITS);
    if (fraction + length != exponent || length < power || strspn(fraction + power, "0") != length - power)
        return false;
    *value = (uint64_t)(*cell - '0');
    for (size_t i = 0; i < power; i++)
        *value = 10 * *value + (uint64_t)(fraction[i] - '0');
    return true;
}

/* Takes 4096, 4096.0 and 4,096. It refuses 4,000 and 4.000, which may be 4 or 4000. */
static bool parse_size(const char *cell, uint64_t *value) {
    char digits[24] = "";
    const char *at = cell + (*cell == '+');
    if (strpbrk(at, "eE"))
        return parse_scientific(at, value);
    size_t lead = strspn(at, DIGITS), length = lead;
    if (strlen(at) >= sizeof digits)
        return false;
    memcpy(digits, at, lead);
    at += lead;
    if (strcmp(at, ",000") == 0 || strcmp(at, ".000") == 0)
        return false;
    char mark = *at;
    bool grouped = mark && strchr(",. '_", mark) && lead >= 1 && lead <= 3 && *digits != '0';
    for (; grouped && *at == mark && strspn(at + 1, DIGITS) == 3; at += 4, length += 3)
        memcpy(digits + length, at + 1, 3);
    if ((*at == '.' || *at == ',') && at[1] == '0' && (*at != mark || length == lead))
        at += 1 + strspn(at + 1, "0");
    return !*at && parse_integer(digits, 0, UINT64_MAX, value);
}

static int leading_sizes(const csv_reader *reader) {
    int count = 0;
    for (int i = 0; i <= COLUMN_K; i++)
        count += parse_size(csv_cell(reader, i), &(uint64_t){0});
    return count;
}

static bool starts_with_sizes(const csv_reader *reader) {
    return leading_sizes(reader) == 3;
}

/* A row of M,N,K with one bad cell, which must not pass for a title. */
static bool resembles_sizes(const csv_reader *reader) {
    return leading_sizes(reader) == 2 && csv_width(reader) <= 3 && reader->separator != ' ';
}

static int sizes_named(const csv_reader *reader) {
    int count = 0;
    for (int i = 0; i <= COLUMN_K; i++)
        count += csv_find_column(reader, column_names[i]) != CSV_NO_COLUMN;
    return count;
}

static bool is_header(const csv_reader *reader) {
    return sizes_named(reader) == 3;
}

/* Under a header that names other things, the columns need not be M,N,K. */
static bool resembles_header(const csv_reader *reader) {
    return sizes_named(reader) == 2 ||
           (csv_width(reader) == 3 && (reader->separator != ' ' || sizes_named(reader)));
}

/* A Markdown fence, or the line under a table's header. */
static bool is_ruler(const csv_reader *reader) {
    if (strncmp(csv_cell(reader, 0), "```", 3) == 0)
        return true;
    for (int i = 0; (size_t)i < csv_width(reader); i++)
        if (csv_cell(reader, i)[strspn(csv_cell(reader, i), "-:=")])
            return false;
    return true;
}

/* The separator with which the line at `at` passes the test, or 0. */
static char separator_of(const char *at, bool (*test)(const csv_reader *)) {
    text line = {0};
    text_add(&line, at, strcspn(at, "\n"));
    const char *separator = ",;\t| x";
    for (bool passed = false; *separator; separator++) {
        csv_reader reader = {.at = line.items, .separator = *separator};
        passed = csv_next_row(&reader) && test(&reader);
        csv_reader_free(&reader);
        if (passed)
            break;
    }
    free(line.items);
    return *separator;
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool starts_with_digit(const char *at) {
    return isdigit((unsigned char)at[strspn(at, " \t\"")]);
}

/* Skips title rows. Without a header, the rows must be M,N,K from the first that looks like numbers. */
static bool find_start(csv_reader *reader, const char *path, failure *why) {
    csv_reader numbered = {0};
    size_t other_header = 0;
    for (; *reader->at && reader->lines_read < MOST_TITLE_LINES; reader->at = next_line(reader->at)) {
        reader->separator = separator_of(reader->at, is_header);
        if (reader->separator)
            return true;
        char whole = separator_of(reader->at, starts_with_sizes);
        char partial = separator_of(reader->at, resembles_sizes);
        if (!numbered.at && (whole || partial || starts_with_digit(reader->at)))
            numbered = *reader;
        if (whole || (partial && !numbered.separator))
            numbered.separator = whole ? whole : partial;
        if (whole)
            break;
        reader->lines_read++;
        if (!numbered.at && separator_of(reader->at, resembles_header))
            other_header = reader->lines_read;
    }
    *reader = numbered;
    if (other_header)
        return refuse(why, "%s:%zu: the header row must name M, N and K", path, other_header);
    return numbered.separator ||
           refuse(why, "%s: found no header row that names M, N and K, and no row of M,N,K", path);
}

static bool parse_flag(const char *cell, uint32_t *flag) {
    static const char *const words[] = {"", "1", "0", "1.0", "0.0", "true", "false", "yes", "no"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(cell, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}

static bool read_row(const csv_reader *reader, const layout *header, shape *size, failure *why) {
    if (csv_width(reader) > header->width)
        return refuse(why, "it has %zu cells where %zu were expected (more than M,N,K needs a header row)",
                      csv_width(reader), header->width);
    if (csv_find_column(reader, "total") != CSV_NO_COLUMN)
        return refuse(why, "this row is a total, not a shape; remove it");
    uint64_t sizes[3];
    for (int i = 0; i <= COLUMN_K; i++) {
        const char *cell = csv_cell(reader, header->columns[i]);
        if (!parse_size(cell, &sizes[i]))
            return refuse(why, "%s must be a whole number in plain digits, not '%.40s'", column_names[i],
                          cell);
    }
    const char *operation = csv_cell(reader, header->columns[COLUMN_OPERATION]);
    const char *invariant = csv_cell(reader, header->columns[COLUMN_BATCH_INVARIANT]);
    if (!parse_flag(invariant, &size->batch_invariant))
        return refuse(why, "batch_invariant must be 0 or 1, not '%.40s'", invariant);
    uint32_t invariance = size->batch_invariant;
    if (!make_shape_of_sizes(sizes, 3, size, why))
        return false;
    size->batch_invariant = invariance;
    return !*operation || find_operation(operation, &size->operation, why);
}

static bool read_rows(csv_reader *reader, shape_list *shapes, failure *why) {
    layout header = {{0, 1, 2, CSV_NO_COLUMN, CSV_NO_COLUMN}, 3};
    while (csv_next_row(reader) && !reader->unclosed) {
        bool names_columns = is_header(reader); /* joined files repeat it */
        if (names_columns && !read_header(reader, &header, why))
            return false;
        if (names_columns || is_ruler(reader))
            continue;
        shape size = {0};
        if (!read_row(reader, &header, &size, why))
            return false;
        if (shapes->count >= MAX_SHAPES)
            return refuse(why, "there are more than %d shapes", MAX_SHAPES);
        APPEND(shapes, size);
    }
    return !reader->unclosed || refuse(why, "a quotation mark is never closed");
}

bool parse_shape_file(text *contents, const char *path, shape_list *shapes, failure *why) {
    if (!csv_decode(contents, path, why))
        return false;
    csv_reader reader = {.at = contents->items};
    if (!find_start(&reader, path, why))
        return false;
    failure cause;
    bool valid = read_rows(&reader, shapes, &cause);
    csv_reader_free(&reader);
    return valid || refuse(why, "%s:%zu: %s", path, reader.line, cause.message);
}

void read_shape_file(const char *path, shape_list *shapes) {
    text contents = {0};
    failure why;
    if (!read_file(path, (size_t)FILE_MIB << 20, &contents, &why) ||
        !parse_shape_file(&contents, path, shapes, &why))
        fatal("%s", why.message);
    free(contents.items);
}
