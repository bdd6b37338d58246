#include "shape_csv.h"

#include "aiter.h"
#include "support/csv.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_TITLE_LINES = 1000 };

static const char DIGITS[] = "0123456789";

typedef struct layout {
    int columns[MXFP4_FIELD_COUNT];
    const char *names[MXFP4_FIELD_COUNT];
    int aiter_columns[AITER_KEY_COUNT], count_column;
    bool is_aiter;     /* its table of expert layers */
    bool labels_layer; /* its sizes have the names that only a layer's have */
    size_t width;
} layout;

/* Takes 4096, 4096.0, 4,096 and 4.096E+03. It refuses 4,000 and 4.000, which may be 4 or 4000, and 4.1E+03,
 * which is how a spreadsheet rounds. */
static bool parse_size(const char *cell, uint64_t *value) {
    char plain[40];
    cell += *cell == '+';
    size_t lead = strspn(cell, DIGITS), length = lead;
    if (!lead || strlen(cell) >= sizeof plain || strcmp(cell + lead, ",000") == 0 ||
        strcmp(cell + lead, ".000") == 0)
        return false;
    memcpy(plain, cell, lead);
    const char *rest = cell + lead, mark = *rest, *exponent = strpbrk(rest, "eE");
    bool grouped = mark && strchr(",. '_", mark) && lead <= 3 && *cell != '0' && !exponent;
    for (; grouped && *rest == mark && strspn(rest + 1, DIGITS) == 3; rest += 4, length += 3)
        memcpy(plain + length, rest + 1, 3);
    bool has_fraction = (*rest == '.' || *rest == ',') && (*rest != mark || length == lead);
    size_t decimals = has_fraction ? strspn(rest + 1, DIGITS) : 0;
    rest += has_fraction;
    if (exponent ? rest + decimals != exponent || strtol(exponent + 1, NULL, 10) > (long)decimals
                 : rest[decimals])
        return false;
    format_into(plain + length, sizeof plain - length, ".%s", rest);
    char *end;
    double number = strtod(plain, &end);
    *value = number < 0x1p63 ? (uint64_t)number : UINT64_MAX;
    return !*end && number == floor(number);
}

static bool parse_flag(const char *cell, uint64_t *flag) {
    static const char *const words[] = {"", "1", "0", "1.0", "0.0", "true", "false", "yes", "no"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(cell, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}

static bool has_column(const csv_reader *reader, const char *name) {
    return csv_find_column(reader, name) != CSV_NO_COLUMN;
}

static bool is_size_of(int field, mxfp4_kind kind) {
    return mxfp4_fields[field].form == MXFP4_FORM_SIZE && mxfp4_fields[field].uses[kind].label;
}

static bool names_all_sizes(const csv_reader *reader, mxfp4_kind kind) {
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (is_size_of(field, kind) && !has_column(reader, mxfp4_fields[field].uses[kind].label))
            return false;
    return true;
}

static bool is_aiter_header(const csv_reader *reader) {
    for (int i = 0; i < AITER_KEY_COUNT; i++)
        if (!has_column(reader, aiter_key_names[i]))
            return false;
    return true;
}

static bool is_header(const csv_reader *reader) {
    return names_all_sizes(reader, MXFP4_KIND_DENSE) || names_all_sizes(reader, MXFP4_KIND_EXPERTS) ||
           is_aiter_header(reader);
}

static bool starts_with_sizes(const csv_reader *reader) {
    uint64_t ignored;
    return parse_size(csv_cell(reader, 0), &ignored) && parse_size(csv_cell(reader, 1), &ignored) &&
           parse_size(csv_cell(reader, 2), &ignored);
}

/* In these tools' tables, M, N and K do not mean what they do here. */
static bool check_other_tools(const csv_reader *reader, failure *why) {
    static const char blas[] =
        "BLAS libraries are column-major, so that their m is usually the weights' rows. "
        "Give M (rows of A), N and K alone";
    static const char batched[] = "batched products cannot be tuned. Remove it to tune single ones";
    static const char layer[] = "N may mean one projection or two in an expert layer. "
                                "Name the columns tokens, intermediate, hidden, experts and top_k";
    static const char *const columns[][2] = {
        {"transA", blas}, {"trans_a", blas},      {"B", batched}, {"batch_count", batched},
        {"E", layer},     {"num_experts", layer}, {"topk", layer}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (has_column(reader, columns[i][0]))
            return refuse(why, "it has a column %s, and %s", columns[i][0], columns[i][1]);
    return true;
}

static bool find_column(const csv_reader *reader, const char *name, int *column, failure *why) {
    *column = csv_find_column(reader, name);
    return *column != CSV_REPEATED_COLUMN || refuse(why, "more than one column is called %s", name);
}

static bool read_header(const csv_reader *reader, layout *found, failure *why) {
    bool dense = names_all_sizes(reader, MXFP4_KIND_DENSE);
    *found = (layout){.count_column = csv_find_column(reader, "count"),
                      .is_aiter = !dense && is_aiter_header(reader),
                      .labels_layer = !dense,
                      .width = csv_width(reader)};
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        const char *label = mxfp4_fields[field].uses[dense ? MXFP4_KIND_DENSE : MXFP4_KIND_EXPERTS].label;
        found->names[field] = label ? label : mxfp4_fields[field].name;
    }
    for (int i = 0; i < AITER_KEY_COUNT && found->is_aiter; i++) {
        if (i < AITER_SIZE_COUNT)
            found->names[aiter_field(i)] = aiter_key_names[i];
        if (!find_column(reader, aiter_key_names[i], &found->aiter_columns[i], why))
            return false;
    }
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (!find_column(reader, found->names[field], &found->columns[field], why))
            return false;
    return !dense || check_other_tools(reader, why);
}

static layout headless_layout(void) {
    layout plain = {.count_column = CSV_NO_COLUMN};
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        plain.columns[field] = is_size_of(field, MXFP4_KIND_DENSE) ? (int)plain.width++ : CSV_NO_COLUMN;
        plain.names[field] = mxfp4_fields[field].uses[MXFP4_KIND_DENSE].label;
    }
    return plain;
}

static bool read_cell(const char *cell, int field, const layout *header, uint64_t *value, failure *why) {
    uint32_t operation = 0;
    switch (mxfp4_fields[field].form) {
    case MXFP4_FORM_OPERATION:
        if (*cell && !find_operation(cell, &operation, why))
            return false;
        *value = operation;
        return true;
    case MXFP4_FORM_FLAG:
        return parse_flag(cell, value) ||
               refuse(why, "%s must be 0 or 1, not '%.40s'", header->names[field], cell);
    case MXFP4_FORM_SIZE: break;
    }
    return (!*cell && !header->labels_layer && !is_size_of(field, MXFP4_KIND_DENSE)) ||
           parse_size(cell, value) ||
           refuse(why, "%s must be a whole number in plain digits, not '%.40s'", header->names[field], cell);
}

static bool read_row(const csv_reader *reader, const layout *header, tally_list *seen, table_findings *found,
                     failure *why) {
    if (csv_width(reader) > header->width)
        return refuse(why, "it has %zu cells where %zu were expected (more than M,N,K needs a header row)",
                      csv_width(reader), header->width);
    if (has_column(reader, "total"))
        return refuse(why, "this row is a total, not a shape; remove it");
    uint64_t values[MXFP4_FIELD_COUNT] = {0};
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (!read_cell(csv_cell(reader, header->columns[field]), field, header, &values[field], why))
            return false;
    if (header->is_aiter) {
        const char *key[AITER_KEY_COUNT];
        for (int i = 0; i < AITER_KEY_COUNT; i++) {
            key[i] = csv_cell(reader, header->aiter_columns[i]);
            if (!*key[i])
                return refuse(why, "%s is empty", aiter_key_names[i]);
        }
        values[MXFP4_FIELD_operation] = aiter_layer_operation(key);
        found->foreign += !values[MXFP4_FIELD_operation];
        if (!values[MXFP4_FIELD_operation])
            return true;
    }
    mxfp4_tally tally = {0};
    if (!make_shape(values, &tally.shape, why))
        return false;
    if (header->labels_layer ? shape_kind(&tally.shape) != MXFP4_KIND_EXPERTS
                             : shape_kind(&tally.shape) != mxfp4_kind_of(values[MXFP4_FIELD_operation]))
        return refuse(
            why, "an expert layer needs columns tokens, intermediate, hidden, experts and top_k, or else "
                 "an operation such as moe_w4a16, to say that N is the intermediate size");
    if (!parse_size(csv_cell(reader, header->count_column), &tally.calls))
        tally.calls = 1;
    APPEND(seen, tally);
    return seen->count <= MAX_SHAPES || refuse(why, "there are more than %d shapes", MAX_SHAPES);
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

/* Moves to the first line that passes the test with some separator. Lines are tried one by one, so that a
 * stray quotation mark in a title swallows nothing. */
static bool find_line(csv_reader *reader, bool (*test)(const csv_reader *)) {
    for (; *reader->at && reader->lines_read < MOST_TITLE_LINES; reader->lines_read++) {
        text line = {0};
        text_add(&line, reader->at, strcspn(reader->at, "\n"));
        bool passed = false;
        for (const char *separator = ",;\t| x"; *separator && !passed; separator++) {
            csv_reader trial = {.at = line.items, .separator = reader->separator = *separator};
            passed = csv_next_row(&trial) && test(&trial);
            csv_reader_free(&trial);
        }
        free(line.items);
        if (passed)
            return true;
        reader->at += line.count + (reader->at[line.count] == '\n');
    }
    return false;
}

/* Without a header, a title must not look like a row, or a bad row or an unknown header would pass for one.
 */
static bool is_title(const csv_reader *reader) {
    bool in_words = reader->separator == ' ' || reader->separator == 'x';
    return !isdigit((unsigned char)*csv_cell(reader, 0)) && csv_width(reader) != 3 &&
           (in_words || csv_width(reader) == 1);
}

bool read_shape_csv(const char *contents, tally_list *seen, table_findings *found, failure *why) {
    csv_reader reader = {.at = contents}, first_row = reader;
    bool has_rows = find_line(&first_row, starts_with_sizes);
    bool has_header = find_line(&reader, is_header) && (!has_rows || reader.at < first_row.at);
    if (!has_header && !has_rows)
        return refuse(
            why, "found no header row that names M, N and K or an expert layer's sizes, and no row of M,N,K");
    if (!has_header)
        reader = (csv_reader){.at = contents, .separator = first_row.separator};
    layout header = headless_layout();
    bool valid = true;
    while (valid && csv_next_row(&reader) && !reader.unclosed) {
        bool before_rows = !has_header && reader.line <= first_row.lines_read;
        if (is_header(&reader)) /* joined files repeat it */
            valid = read_header(&reader, &header, why);
        else if (!is_ruler(&reader) && !(before_rows && is_title(&reader)))
            valid = read_row(&reader, &header, seen, found, why);
        if (!valid && before_rows && !isdigit((unsigned char)*csv_cell(&reader, 1)) &&
            !isdigit((unsigned char)*csv_cell(&reader, 0)))
            refuse(why,
                   "the header row must name M, N and K, or tokens, intermediate, hidden, experts and top_k");
        found->counts_calls |= header.count_column >= 0;
    }
    found->line = reader.line;
    csv_reader_free(&reader);
    return valid && (!reader.unclosed || refuse(why, "a quotation mark is never closed"));
}
