#include "general_file.h"

#include "support/csv.h"
#include "support/map.h"
#include "support/script.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { FILE_MIB = 16 };

typedef struct member {
    const char *name;
    size_t offset;
} member;

#define MEMBER(type, name) {#name, offsetof(type, name)}

static const member terms[COST_TERMS] = {MEMBER(mxfp4_cost, fixed_ns),     MEMBER(mxfp4_cost, tile_ns),
                                         MEMBER(mxfp4_cost, k_latency_ns), MEMBER(mxfp4_cost, k_busy_ns),
                                         MEMBER(mxfp4_cost, weight_ns),    MEMBER(mxfp4_cost, a_ns),
                                         MEMBER(mxfp4_cost, c_ns)};

static const member bounds[] = {MEMBER(mxfp4_general, min_m), MEMBER(mxfp4_general, max_m),
                                MEMBER(mxfp4_general, max_n), MEMBER(mxfp4_general, min_rows),
                                MEMBER(mxfp4_general, max_rows)};

enum {
    OPERATION,
    KERNEL,
    INVARIANT,
    BOUNDS,
    TERMS = BOUNDS + COUNT_OF(bounds),
    COLUMNS = TERMS + KERNEL_TERMS
};

static const char *column_name(size_t column) {
    static const char *const first[BOUNDS] = {"operation", "kernel", "batch_invariant"};
    if (column < TERMS)
        return column < BOUNDS ? first[column] : bounds[column - BOUNDS].name;
    char name[32];
    format_into(name, sizeof name, "%s%s", column < TERMS + COST_TERMS ? "" : "down_",
                terms[(column - TERMS) % COST_TERMS].name);
    return keep_string(name);
}

float *cost_term(mxfp4_kernel *kernel, size_t index) {
    mxfp4_cost *cost = index < COST_TERMS ? &kernel->cost : &kernel->down_cost;
    return (float *)((char *)cost + terms[index % COST_TERMS].offset);
}

static uint32_t *bound_of(mxfp4_general *rule, size_t column) {
    return (uint32_t *)((char *)rule + bounds[column - BOUNDS].offset);
}

mxfp4_general unbounded_rule(uint32_t operation) {
    return (mxfp4_general){.operation = operation, .max_m = UINT32_MAX, .max_n = UINT32_MAX};
}

static bool parse_cell(const char *cell, size_t column, general_row *row) {
    failure ignored;
    uint64_t number = 0;
    if (column == OPERATION)
        return find_operation(cell, &row->rule.operation, &ignored);
    if (column == KERNEL)
        return is_identifier(row->kernel = keep_string(cell));
    if (column >= TERMS)
        return parse_time(cell, &row->terms[column - TERMS]) && is_time(row->terms[column - TERMS]);
    if (!*cell)
        return true;
    if (!parse_integer(cell, 0, column == INVARIANT ? 1 : UINT32_MAX, &number))
        return false;
    if (column == INVARIANT)
        row->rule.batch_invariant = number;
    else
        *bound_of(&row->rule, column) = (uint32_t)number;
    return true;
}

static void parse_rows(const char *contents, const char *path, general_rows *rows) {
    csv_reader reader = {.at = contents, .separator = ','};
    int positions[COLUMNS];
    csv_next_row(&reader);
    for (size_t column = 0; column < COLUMNS; column++) {
        positions[column] = csv_find_column(&reader, column_name(column));
        if (positions[column] == CSV_REPEATED_COLUMN || (positions[column] < 0 && column < TERMS))
            fatal("%s: its first row, with commas between cells, must have one column called %s", path,
                  column_name(column));
    }
    while (csv_next_row(&reader)) {
        general_row row = {.rule = unbounded_rule(0)};
        for (size_t column = 0; column < COLUMNS; column++)
            if (!parse_cell(csv_cell(&reader, positions[column]), column, &row))
                fatal("%s:%zu: '%.80s' is not a valid %s", path, reader.line,
                      csv_cell(&reader, positions[column]), column_name(column));
        APPEND(rows, row);
    }
    csv_reader_free(&reader);
}

general_rows load_general_rows(const char *folder) {
    general_rows rows = {0};
    char *path = format_string("%s/general.csv", folder);
    text contents = {0};
    failure why;
    if (file_exists(path)) {
        if (!read_file(path, (size_t)FILE_MIB << 20, &contents, &why) || !csv_decode(&contents, path, &why))
            fatal("%s", why.message);
        parse_rows(contents.items, path, &rows);
    }
    free(contents.items);
    free(path);
    return rows;
}

static void format_row(text *out, general_row row) {
    mxfp4_general unbounded = unbounded_rule(0);
    csv_add_text(out, operation_name(row.rule.operation));
    csv_add_text(out, row.kernel);
    csv_add_integer(out, row.rule.batch_invariant);
    for (size_t column = BOUNDS; column < TERMS; column++) {
        if (*bound_of(&row.rule, column) != *bound_of(&unbounded, column))
            csv_add_integer(out, *bound_of(&row.rule, column));
        else
            csv_add_text(out, "");
    }
    for (size_t term = 0; term < KERNEL_TERMS; term++) {
        if (row.terms[term] > 0)
            text_printf(out, "%.4g", row.terms[term]);
        csv_add_text(out, "");
    }
    csv_end_row(out);
}

void save_general_rows(const char *folder, const general_rows *rows) {
    text contents = {0};
    text_printf(&contents, "# Written by `mxfp4-tune fit`.\n");
    for (size_t column = 0; column < COLUMNS; column++)
        csv_add_text(&contents, column_name(column));
    csv_end_row(&contents);
    for (size_t i = 0; i < rows->count; i++)
        format_row(&contents, rows->items[i]);
    char *path = format_string("%s/general.csv", folder);
    replace_file(path, &contents);
    free(path);
    free(contents.items);
}

bool is_row_for(const general_row *row, uint32_t operation) {
    char start[32];
    format_into(start, sizeof start, "mxfp4_%s_", target_name());
    return row->rule.operation == operation && strncmp(row->kernel, start, strlen(start)) == 0;
}

uint64_t first_unserved_m(const mxfp4_general *rules, size_t count, bool batch_invariant) {
    uint64_t m = 1;
    for (size_t pass = 0; pass < count; pass++)
        for (const mxfp4_general *rule = rules; rule < rules + count; rule++)
            if ((rule->batch_invariant || !batch_invariant) && !rule->min_n && rule->max_n == UINT32_MAX &&
                !rule->min_rows && !rule->max_rows && rule->min_m <= m && m <= rule->max_m)
                m = (uint64_t)rule->max_m + 1;
    return m;
}
