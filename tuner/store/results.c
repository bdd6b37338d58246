#include "results.h"

#include "added_columns.h"
#include "support/csv.h"
#include "support/script.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, FILE_MIB = 512 };

typedef enum cell_type {
    CELL_VERSION,
    CELL_TEXT,
    CELL_OPTIONAL_TEXT,
    CELL_NAME,
    CELL_SIZE,
    CELL_COUNT,
    CELL_HASH,
    CELL_OPTIONAL_HASH, /* 0 is an empty cell */
    CELL_TIME,
    CELL_SHAPE_FIELD,
    CELL_EXTENT,
    CELL_ORIGIN
} cell_type;

typedef struct column {
    const char *name;
    cell_type type;
    size_t offset;
} column;

#define AT(field) offsetof(result, field)
#define SHAPE_COLUMN(name, ...) {#name, CELL_SHAPE_FIELD, AT(size.name)},

/* clang-format off */
static const column columns[] = {
    {"format", CELL_VERSION, 0},
    {"architecture", CELL_NAME, AT(architecture)},
    {"device", CELL_TEXT, AT(device)},
    {"compute_units", CELL_SIZE, AT(compute_units)},
    MXFP4_SHAPE_FIELDS(SHAPE_COLUMN)
    {"origin", CELL_ORIGIN, AT(origin)},
    {"kernel", CELL_NAME, AT(kernel)},
    {"median_us", CELL_TIME, AT(median_us)},
    {"spread_us", CELL_TIME, AT(spread_us)},
    {"samples", CELL_COUNT, AT(samples)},
    {"timing", CELL_TEXT, AT(timing)},
    {"routing", CELL_OPTIONAL_TEXT, AT(routing)},
    {"default_kernel", CELL_TEXT, AT(default_kernel)},
    {"default_us", CELL_TIME, AT(default_us)},
    {"unconstrained_us", CELL_TIME, AT(unconstrained_us)},
    {"candidates", CELL_COUNT, AT(candidates)},
    {"search", CELL_EXTENT, AT(search)},
    {"partial_sums_limit", CELL_COUNT, AT(partial_sums_limit)},
    {"source_hash", CELL_HASH, AT(source_hash)},
    {"compiler", CELL_TEXT, AT(compiler)},
    {"date", CELL_TEXT, AT(date)},
    {"code_hash", CELL_OPTIONAL_HASH, AT(code_hash)},
};
/* clang-format on */

static const mxfp4_origin origins[] = {MXFP4_ORIGIN_MEASURED, MXFP4_ORIGIN_STALE, MXFP4_ORIGIN_SIMULATED,
                                       MXFP4_ORIGIN_DEFAULT};

static int shape_field(const column *which) {
    return (int)((which->offset - AT(size)) / sizeof(uint32_t));
}

/* A file that lacks such a column reads as if its cells were empty. A row that needs one of the shape's is
 * then refused by name. */
static bool is_optional(const column *which) {
    return which->type == CELL_OPTIONAL_TEXT || which->type == CELL_EXTENT ||
           which->type == CELL_OPTIONAL_HASH || which->type == CELL_SHAPE_FIELD;
}

void add_field_cell(text *out, const shape *size, int field) {
    char cell[MXFP4_OPERATION_NAME_BYTES];
    bool unused = mxfp4_fields[field].form == MXFP4_FORM_SIZE && !size->fields[field];
    csv_add_text(out, unused ? "" : mxfp4_field_text(size, field, cell));
}

static const char *const extent_names[] = {[EXTENT_UNKNOWN] = "",
                                           [EXTENT_WHOLE] = "whole",
                                           [EXTENT_NARROWED] = "narrowed",
                                           [EXTENT_CUT_SHORT] = "cut short"};

result blank_result(const shape *size, uint64_t partial_sums_limit) {
    return (result){.architecture = target_name(),
                    .device = "",
                    .size = *size,
                    .kernel = "",
                    .compiler = "",
                    .timing = "",
                    .routing = "",
                    .default_kernel = "",
                    .partial_sums_limit = partial_sums_limit,
                    .date = ""};
}

bool is_own_architecture(const result *row) {
    return strcmp(row->architecture, target_name()) == 0;
}

map tuned_shapes(const result_list *rows) {
    map tuned = {0};
    char name[SHAPE_NAME_BYTES];
    for (size_t i = 0; i < rows->count; i++)
        if (is_own_architecture(&rows->items[i]) && rows->items[i].origin != MXFP4_ORIGIN_DEFAULT)
            map_put(&tuned, shape_name(&rows->items[i].size, name), &rows->items[i]);
    return tuned;
}

int compare_result_keys(const void *a, const void *b) {
    const result *left = a, *right = b;
    int order = strcmp(left->architecture, right->architecture);
    order = order ? order : mxfp4_compare_layers(&left->size, &right->size);
    order = order ? order : ORDER_OF(left->compute_units, right->compute_units);
    order = order ? order : strcmp(left->device, right->device);
    return order ? order : ORDER_OF(left->size.m, right->size.m);
}

static size_t origin_rank(mxfp4_origin origin) {
    size_t rank = 0;
    while (rank + 1 < COUNT_OF(origins) && origins[rank] != origin)
        rank++;
    return rank;
}

int compare_origins(const result *a, const result *b) {
    return ORDER_OF(origin_rank(a->origin), origin_rank(b->origin));
}

static bool parse_origin(const char *cell, mxfp4_origin *origin) {
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        *origin = origins[i];
        if (strcmp(cell, mxfp4_origin_string(*origin)) == 0)
            return true;
    }
    return false;
}

static bool parse_extent(const char *cell, search_extent *extent) {
    for (*extent = 0; *extent < COUNT_OF(extent_names); ++*extent)
        if (strcmp(cell, extent_names[*extent]) == 0)
            return true;
    return false;
}

/* Spreadsheets that separate cells with semicolons or tabs may write a decimal comma. */
static bool parse_time_cell(const char *cell, char separator, double *microseconds) {
    char *copy = copy_string(cell), *comma = strchr(copy, ',');
    if (comma && separator != ',')
        *comma = '.';
    bool valid = parse_time(copy, microseconds);
    free(copy);
    return valid;
}

static bool parse_cell(const char *cell, char separator, const column *which, result *row) {
    cell_type type = which->type;
    void *field = (char *)row + which->offset;
    uint64_t number = 0;
    bool is_number = parse_integer(cell, 0, UINT32_MAX, &number);
    switch (type) {
    case CELL_VERSION: return is_number && number == FORMAT_VERSION;
    case CELL_TEXT:
    case CELL_OPTIONAL_TEXT:
    case CELL_NAME:
        *(const char **)field = keep_string(cell);
        return type != CELL_NAME || is_identifier(cell);
    case CELL_SIZE: *(uint32_t *)field = (uint32_t)number; return is_number;
    case CELL_COUNT: return parse_integer(cell, 0, INT64_MAX, field);
    case CELL_HASH: return parse_hash(cell, field);
    case CELL_OPTIONAL_HASH: return !*cell || parse_hash(cell, field);
    case CELL_TIME: return parse_time_cell(cell, separator, field);
    case CELL_EXTENT: return parse_extent(cell, field);
    case CELL_SHAPE_FIELD: return parse_field(shape_field(which), cell, field);
    default: return parse_origin(cell, field);
    }
}

static void format_cell(text *out, const column *which, const result *row) {
    const void *field = (const char *)row + which->offset;
    switch (which->type) {
    case CELL_VERSION: csv_add_integer(out, FORMAT_VERSION); break;
    case CELL_TEXT:
    case CELL_OPTIONAL_TEXT:
    case CELL_NAME: csv_add_text(out, *(const char *const *)field); break;
    case CELL_SIZE: csv_add_integer(out, *(const uint32_t *)field); break;
    case CELL_COUNT: csv_add_integer(out, *(const uint64_t *)field); break;
    case CELL_HASH: csv_add_hash(out, *(const uint64_t *)field); break;
    case CELL_OPTIONAL_HASH:
        if (*(const uint64_t *)field)
            csv_add_hash(out, *(const uint64_t *)field);
        else
            csv_add_text(out, "");
        break;
    case CELL_TIME: csv_add_time(out, *(const double *)field); break;
    case CELL_SHAPE_FIELD: add_field_cell(out, &row->size, shape_field(which)); break;
    case CELL_EXTENT: csv_add_text(out, extent_names[*(const search_extent *)field]); break;
    default: csv_add_text(out, mxfp4_origin_string(*(const mxfp4_origin *)field));
    }
}

typedef struct file_header {
    strings names;
    int positions[COUNT_OF(columns)];
} file_header;

static bool parse_row(const csv_reader *reader, const file_header *header, result *row, failure *why) {
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *cell = csv_cell(reader, header->positions[i]);
        if (parse_cell(cell, reader->separator, &columns[i], row))
            continue;
        if (columns[i].type == CELL_VERSION)
            return refuse(why, "the format is '%.40s', but this mxfp4-tune reads format %d", cell,
                          FORMAT_VERSION);
        return refuse(
            why, "'%.80s' is not a valid %s%s", cell, columns[i].name,
            columns[i].type == CELL_HASH || columns[i].type == CELL_OPTIONAL_HASH
                ? ", which has 16 hexadecimal digits (a spreadsheet must import that column as text)"
                : "");
    }
    row->added_cells = read_added_cells(reader, &header->names, header->positions, COUNT_OF(columns));
    if ((row->origin == MXFP4_ORIGIN_DEFAULT) != (row->compute_units == 0))
        return refuse(why, "compute_units must be 0 in a default row, and in no other");
    return check_shape(&row->size, why);
}

static bool has_valid_times(const result *row) {
    bool timed = row->origin == MXFP4_ORIGIN_MEASURED || row->origin == MXFP4_ORIGIN_STALE;
    return is_time(row->median_us) && is_time(row->spread_us) && is_time(row->default_us) &&
           is_time(row->unconstrained_us) && (!timed || row->median_us >= 0.001);
}

/* Reads the row again, from `start`, with each separator that spreadsheets use. Where none makes it a header,
 * the reader is left as it was. */
static bool reread_as_header(csv_reader *reader, const char *start, size_t lines_read) {
    const char separators[] = {',', ';', '\t', reader->separator};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        reader->at = start;
        reader->lines_read = lines_read;
        reader->separator = separators[i];
        reader->unclosed = false;
        if (csv_next_row(reader) && csv_find_column(reader, "format") != CSV_NO_COLUMN &&
            csv_find_column(reader, "architecture") != CSV_NO_COLUMN)
            return true;
    }
    return false;
}

static bool parse_header(const csv_reader *reader, file_header *header, failure *why) {
    strings_free(&header->names);
    header->names = (strings){0};
    for (size_t i = 0; i < csv_width(reader); i++)
        APPEND(&header->names, copy_string(csv_cell(reader, (int)i)));
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        header->positions[i] = csv_find_column(reader, columns[i].name);
        if (header->positions[i] == CSV_REPEATED_COLUMN)
            return refuse(why, "more than one column is called %s", columns[i].name);
        if (header->positions[i] == CSV_NO_COLUMN && !is_optional(&columns[i]))
            return refuse(why, "the header row has no column called %s", columns[i].name);
    }
    return true;
}

/* The character that one of git's conflict markers repeats, or 0 for any other row. */
static char conflict_marker(const csv_reader *reader) {
    const char *cell = csv_cell(reader, 0);
    return *cell && strchr("<|=>", *cell) && strspn(cell, (char[]){*cell, 0}) >= 7 ? *cell : (char)0;
}

/* Files that were joined, by git or by hand, may have further header rows. */
static bool parse_rows(csv_reader *reader, file_header *header, const char *path, result_list *rows,
                       bool *conflicted, failure *why) {
    for (char section = 0;;) {
        const char *start = reader->at;
        size_t lines_read = reader->lines_read;
        if (!csv_next_row(reader))
            return !reader->unclosed || refuse(why, "a quotation mark is never closed");
        char marker = conflict_marker(reader);
        section = marker ? marker : section;
        *conflicted |= marker != 0;
        if (marker || section == '|') /* the common ancestor's rows */
            continue;
        result row = {0};
        if (reader->unclosed)
            return refuse(why, "a quotation mark is never closed");
        if (!header->names.count || !parse_row(reader, header, &row, why)) {
            if (!reread_as_header(reader, start, lines_read) && header->names.count)
                return false;
            if (!parse_header(reader, header, why))
                return false;
        } else if (has_valid_times(&row)) {
            APPEND(rows, row);
        } else {
            note("warning: %s:%zu: left out, since its times are not positive and finite", path,
                 reader->line);
        }
    }
}

bool parse_results(text *contents, const char *path, result_list *rows, bool *conflicted, failure *why) {
    *conflicted = false;
    if (!csv_decode(contents, path, why))
        return false;
    csv_reader reader = {.at = contents->items, .separator = ',', .line = 1};
    file_header header = {0};
    failure cause;
    bool valid = parse_rows(&reader, &header, path, rows, conflicted, &cause);
    strings_free(&header.names);
    csv_reader_free(&reader);
    return valid || refuse(why, "%s:%zu: %s", path, reader.line, cause.message);
}

bool read_results(const char *path, result_list *rows) {
    text contents = {0};
    failure why;
    bool conflicted = false;
    if (!read_file(path, (size_t)FILE_MIB << 20, &contents, &why) ||
        !parse_results(&contents, path, rows, &conflicted, &why))
        fatal("%s", why.message);
    free(contents.items);
    return conflicted;
}

result_list load_results(const char *folder) {
    result_list rows = {0};
    char *path = format_string("%s/results.csv", folder), name[SHAPE_NAME_BYTES];
    if (file_exists(path) && read_results(path, &rows))
        fatal("%s has a git conflict; `mxfp4-tune merge %s --out %s` keeps the better row of either side",
              path, path, folder);
    SORT(&rows, compare_result_keys);
    for (size_t i = 1; i < rows.count; i++)
        if (compare_result_keys(&rows.items[i - 1], &rows.items[i]) == 0)
            fatal("%s has two rows for %s on one device; `mxfp4-tune merge %s --out %s` keeps the better",
                  path, shape_name(&rows.items[i].size, name), path, folder);
    free(path);
    return rows;
}

static void format_header_row(text *out, const strings *added_columns) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_add_text(out, columns[i].name);
    for (size_t i = 0; i < added_columns->count; i++)
        csv_add_text(out, added_columns->items[i]);
    csv_end_row(out);
}

static void format_row(text *out, const result *row, const strings *added_columns) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        format_cell(out, &columns[i], row);
    format_added_cells(out, row->added_cells, added_columns);
    csv_end_row(out);
}

void format_results_header(text *out) {
    format_header_row(out, &(strings){0});
}

void format_result(text *out, const result *row) {
    format_row(out, row, &(strings){0});
}

text format_results(const result_list *rows) {
    text contents = {0};
    format_results_header(&contents);
    for (size_t i = 0; i < rows->count; i++)
        format_result(&contents, &rows->items[i]);
    return contents;
}

static void copy_comments(const char *path, text *out) {
    text old = {0};
    failure ignored;
    if (read_file(path, (size_t)FILE_MIB << 20, &old, &ignored) && csv_decode(&old, path, &ignored))
        for (char *rest = old.items, *line; (line = strsep(&rest, "\n"));)
            if (csv_is_comment(line))
                text_printf(out, "%s\n", line);
    free(old.items);
}

void save_results(const char *folder, result_list *rows) {
    SORT(rows, compare_result_keys);
    strings added_columns = {0};
    for (size_t i = 0; i < rows->count; i++)
        list_added_columns(rows->items[i].added_cells, &added_columns);
    char *path = format_string("%s/results.csv", folder);
    text contents = {0};
    format_header_row(&contents, &added_columns);
    copy_comments(path, &contents);
    for (size_t i = 0; i < rows->count; i++)
        format_row(&contents, &rows->items[i], &added_columns);
    replace_file(path, &contents);
    strings_free(&added_columns);
    free(path);
    free(contents.items);
}

/* By key, and then in the order in which they lie in memory. */
static int compare_stably(const void *a, const void *b) {
    const result *left = *(const result *const *)a, *right = *(const result *const *)b;
    int order = compare_result_keys(left, right);
    return order ? order : ORDER_OF(left, right);
}

void update_results(result_list *rows, const result_list *newer) {
    for (size_t i = 0; i < newer->count; i++)
        APPEND(rows, newer->items[i]);
    ARRAY_OF(const result *) order = {0};
    for (size_t i = 0; i < rows->count; i++)
        APPEND(&order, &rows->items[i]);
    SORT(&order, compare_stably);
    result_list kept = {0};
    for (size_t i = 0; i < order.count; i++) {
        const result *row = order.items[i];
        result *last = kept.count ? &kept.items[kept.count - 1] : NULL;
        if (!last || compare_result_keys(last, row) != 0) {
            APPEND(&kept, *row);
        } else if (row->origin != MXFP4_ORIGIN_SIMULATED || last->origin == MXFP4_ORIGIN_SIMULATED) {
            const char *added_cells = join_added_cells(row->added_cells, last->added_cells);
            *last = *row;
            last->added_cells = added_cells;
        }
    }
    free(order.items);
    free(rows->items);
    *rows = kept;
}
