#include "results.h"

#include "support/csv.h"
#include "support/script.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, FILE_MIB = 512 };

typedef enum cell_type {
    CELL_VERSION,
    CELL_TEXT,
    CELL_NAME,
    CELL_SIZE,
    CELL_COUNT,
    CELL_FLAG,
    CELL_HASH,
    CELL_OPTIONAL_HASH, /* 0 is an empty cell, and older files lack the column */
    CELL_TIME,
    CELL_OPERATION,
    CELL_ORIGIN
} cell_type;

typedef struct column {
    const char *name;
    cell_type type;
    size_t offset;
} column;

#define AT(field) offsetof(result, field)

static const column columns[] = {
    {"format", CELL_VERSION, 0},
    {"architecture", CELL_NAME, AT(architecture)},
    {"device", CELL_TEXT, AT(device)},
    {"compute_units", CELL_SIZE, AT(compute_units)},
    {"operation", CELL_OPERATION, AT(size.operation)},
    {"batch_invariant", CELL_FLAG, AT(size.batch_invariant)},
    {"m", CELL_SIZE, AT(size.m)},
    {"n", CELL_SIZE, AT(size.n)},
    {"k", CELL_SIZE, AT(size.k)},
    {"origin", CELL_ORIGIN, AT(origin)},
    {"kernel", CELL_NAME, AT(kernel)},
    {"median_us", CELL_TIME, AT(median_us)},
    {"spread_us", CELL_TIME, AT(spread_us)},
    {"samples", CELL_COUNT, AT(samples)},
    {"timing", CELL_TEXT, AT(timing)},
    {"default_kernel", CELL_TEXT, AT(default_kernel)},
    {"default_us", CELL_TIME, AT(default_us)},
    {"unconstrained_us", CELL_TIME, AT(unconstrained_us)},
    {"candidates", CELL_COUNT, AT(candidates)},
    {"partial_sums_limit", CELL_COUNT, AT(partial_sums_limit)},
    {"source_hash", CELL_HASH, AT(source_hash)},
    {"compiler", CELL_TEXT, AT(compiler)},
    {"date", CELL_TEXT, AT(date)},
    {"code_hash", CELL_OPTIONAL_HASH,
     AT(code_hash)}, /* last, so that rows can be added to an older finished.csv */
};

static const mxfp4_origin origins[] = {MXFP4_ORIGIN_MEASURED, MXFP4_ORIGIN_STALE, MXFP4_ORIGIN_SIMULATED,
                                       MXFP4_ORIGIN_DEFAULT};

result blank_result(const shape *size, uint64_t partial_sums_limit) {
    return (result){.architecture = target_name(),
                    .device = "",
                    .size = *size,
                    .kernel = "",
                    .compiler = "",
                    .timing = "",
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
    order = order ? order : ORDER_OF(left->size.m, right->size.m);
    return order ? order : strcmp(left->device, right->device);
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

static bool parse_cell(const char *cell, cell_type type, void *field) {
    uint64_t number = 0;
    bool is_number = parse_integer(cell, 0, UINT32_MAX, &number);
    failure ignored;
    switch (type) {
    case CELL_VERSION: return is_number && number == FORMAT_VERSION;
    case CELL_TEXT:
    case CELL_NAME:
        *(const char **)field = keep_string(cell);
        return type == CELL_TEXT || is_identifier(cell);
    case CELL_SIZE: *(uint32_t *)field = (uint32_t)number; return is_number;
    case CELL_COUNT: return parse_integer(cell, 0, INT64_MAX, field);
    case CELL_FLAG: *(bool *)field = number; return is_number && number <= 1;
    case CELL_HASH: return parse_hash(cell, field);
    case CELL_OPTIONAL_HASH: return !*cell || parse_hash(cell, field);
    case CELL_TIME: return parse_time(cell, field);
    case CELL_OPERATION: return find_operation(cell, field, &ignored);
    default: return parse_origin(cell, field);
    }
}

static void format_cell(text *out, cell_type type, const void *field) {
    switch (type) {
    case CELL_VERSION: csv_add_integer(out, FORMAT_VERSION); break;
    case CELL_TEXT:
    case CELL_NAME: csv_add_text(out, *(const char *const *)field); break;
    case CELL_SIZE: csv_add_integer(out, *(const uint32_t *)field); break;
    case CELL_COUNT: csv_add_integer(out, *(const uint64_t *)field); break;
    case CELL_FLAG: csv_add_integer(out, *(const bool *)field); break;
    case CELL_HASH: csv_add_hash(out, *(const uint64_t *)field); break;
    case CELL_OPTIONAL_HASH:
        if (*(const uint64_t *)field)
            csv_add_hash(out, *(const uint64_t *)field);
        else
            csv_add_text(out, "");
        break;
    case CELL_TIME: csv_add_time(out, *(const double *)field); break;
    case CELL_OPERATION: csv_add_text(out, operation_name(*(const uint32_t *)field)); break;
    default: csv_add_text(out, mxfp4_origin_string(*(const mxfp4_origin *)field));
    }
}

static bool parse_row(const csv_reader *reader, const int *positions, result *row, failure *why) {
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *cell = csv_cell(reader, positions[i]);
        if (parse_cell(cell, columns[i].type, (char *)row + columns[i].offset))
            continue;
        if (columns[i].type == CELL_VERSION)
            return refuse(why, "the format is '%.40s', but this mxfp4-tune reads format %d", cell,
                          FORMAT_VERSION);
        return refuse(why, "'%.80s' is not a valid %s", cell, columns[i].name);
    }
    if ((row->origin == MXFP4_ORIGIN_DEFAULT) != (row->compute_units == 0))
        return refuse(why, "compute_units must be 0 in a default row, and in no other");
    return check_shape(&row->size, why);
}

static bool has_valid_times(const result *row) {
    bool timed = row->origin == MXFP4_ORIGIN_MEASURED || row->origin == MXFP4_ORIGIN_STALE;
    return is_time(row->median_us) && is_time(row->spread_us) && is_time(row->default_us) &&
           is_time(row->unconstrained_us) && (!timed || row->median_us >= 0.001);
}

static bool parse_rows(csv_reader *reader, const char *path, result_list *rows, failure *why) {
    int positions[COUNT_OF(columns)];
    csv_next_row(reader);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        positions[i] = csv_find_column(reader, columns[i].name);
        if (positions[i] < 0 && (positions[i] != CSV_NO_COLUMN || columns[i].type != CELL_OPTIONAL_HASH))
            return refuse(why, "a results file has one column called %s", columns[i].name);
    }
    while (csv_next_row(reader) && !reader->unclosed) {
        result row = {0};
        if (!parse_row(reader, positions, &row, why))
            return false;
        if (has_valid_times(&row))
            APPEND(rows, row);
        else
            note("warning: %s:%zu: left out, since its times are not positive and finite", path,
                 reader->line);
    }
    return !reader->unclosed || refuse(why, "a quotation mark is never closed");
}

bool parse_results(text *contents, const char *path, result_list *rows, failure *why) {
    if (!csv_decode(contents, path, why))
        return false;
    csv_reader reader = {.at = contents->items, .separator = ',', .line = 1};
    failure cause;
    bool valid = parse_rows(&reader, path, rows, &cause);
    csv_reader_free(&reader);
    return valid || refuse(why, "%s:%zu: %s", path, reader.line, cause.message);
}

void read_results(const char *path, result_list *rows) {
    text contents = {0};
    failure why;
    if (!read_file(path, (size_t)FILE_MIB << 20, &contents, &why) ||
        !parse_results(&contents, path, rows, &why))
        fatal("%s", why.message);
    free(contents.items);
}

result_list load_results(const char *folder) {
    result_list rows = {0};
    char *path = format_string("%s/results.csv", folder), name[SHAPE_NAME_BYTES];
    if (file_exists(path))
        read_results(path, &rows);
    SORT(&rows, compare_result_keys);
    for (size_t i = 1; i < rows.count; i++)
        if (compare_result_keys(&rows.items[i - 1], &rows.items[i]) == 0)
            fatal("%s has two rows for %s on one device; `mxfp4-tune merge %s --out %s` keeps the better",
                  path, shape_name(&rows.items[i].size, name), path, folder);
    free(path);
    return rows;
}

void format_results_header(text *out) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_add_text(out, columns[i].name);
    csv_end_row(out);
}

void format_result(text *out, const result *row) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        format_cell(out, columns[i].type, (const char *)row + columns[i].offset);
    csv_end_row(out);
}

text format_results(const result_list *rows) {
    text contents = {0};
    format_results_header(&contents);
    for (size_t i = 0; i < rows->count; i++)
        format_result(&contents, &rows->items[i]);
    return contents;
}

void save_results(const char *folder, result_list *rows) {
    SORT(rows, compare_result_keys);
    text contents = format_results(rows);
    char *path = format_string("%s/results.csv", folder);
    replace_file(path, &contents);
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
        if (!last || compare_result_keys(last, row) != 0)
            APPEND(&kept, *row);
        else if (row->origin != MXFP4_ORIGIN_SIMULATED || last->origin == MXFP4_ORIGIN_SIMULATED)
            *last = *row;
    }
    free(order.items);
    free(rows->items);
    *rows = kept;
}
