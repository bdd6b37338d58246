#include "layout.h"

#include "abi.h"
#include "support/map.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

/* Up to here every M fits the smallest matrix-core tile, so a winner suits all smaller ones. */
enum { ONE_TILE_M = 16 };

static uint32_t lowest_served(uint32_t m, uint32_t lower_m) {
    uint32_t above = m <= ONE_TILE_M ? 0 : m / 2;
    return (above > lower_m ? above : lower_m) + 1;
}

m_range serving_range(const shape *size, uint32_t lower_m, uint32_t higher_m, const configuration *kernel,
                      uint64_t partial_sums_limit) {
    uint32_t last = size->m, beyond = 2 * size->m + 1;
    if (higher_m && lowest_served(higher_m, size->m) < beyond)
        beyond = lowest_served(higher_m, size->m);
    while (last + 1 < beyond) {
        shape middle = *size;
        middle.m = last + (beyond - last) / 2;
        if (partial_sum_bytes(kernel, &middle) <= partial_sums_limit)
            last = middle.m;
        else
            beyond = middle.m;
    }
    return (m_range){lowest_served(size->m, lower_m), last};
}

static bool share_ranges(const result *a, const result *b) {
    return mxfp4_compare_layers(&a->size, &b->size) == 0 && a->compute_units == b->compute_units &&
           strcmp(a->device, b->device) == 0;
}

/* A shape that was tuned gets no default row. */
static void choose_rows(table_layout *table, const result_list *rows) {
    map tuned = tuned_shapes(rows);
    char name[SHAPE_NAME_BYTES];
    for (size_t i = 0; i < rows->count; i++) {
        const result *row = &rows->items[i];
        if (is_own_architecture(row) &&
            (row->origin != MXFP4_ORIGIN_DEFAULT || !map_get(&tuned, shape_name(&row->size, name))))
            APPEND(&table->rows, (table_row){.source = row});
    }
    map_free(&tuned, NULL);
}

static uint32_t neighbour_m(const table_layout *table, const result *row, size_t index) {
    const result *other = index < table->rows.count ? table->rows.items[index].source : NULL;
    return other && share_ranges(row, other) ? other->size.m : 0;
}

static void include_operation(table_layout *table, uint32_t operation) {
    for (size_t i = 0; i < table->operations.count; i++)
        if (table->operations.items[i] == operation)
            return;
    const general_set *generals = general_kernels(table->catalog, operation);
    if (generals->kernels.count)
        APPEND(&table->operations, operation);
    for (size_t i = 0; i < generals->kernels.count; i++)
        APPEND(&table->kernels, generals->kernels.items[i]);
}

static int compare_kernels(const void *a, const void *b) {
    return strcmp((*(const configuration *const *)a)->name, (*(const configuration *const *)b)->name);
}

table_layout lay_out_table(const catalog *target, const result_list *rows) {
    table_layout table = {.catalog = target};
    if (!target->quantizer)
        fatal("kernels/%s/target.lua names no quantizer", target_name());
    APPEND(&table.kernels, target->quantizer);
    uint32_t operations[MXFP4_MAX_OPERATIONS];
    for (size_t i = 0, count = mxfp4_list_operations(operations); i < count; i++)
        if (operations[i] & OP_PACKED) /* every archive has those on MXFP4 weights */
            include_operation(&table, operations[i]);
    choose_rows(&table, rows);
    for (size_t i = 0; i < table.rows.count; i++) {
        table_row *row = &table.rows.items[i];
        const result *source = row->source;
        failure why;
        if (judge_row(target, source, &row->kernel, &why) != ROW_CURRENT)
            fatal("%s: %s", source->kernel, why.message);
        row->range =
            serving_range(&source->size, neighbour_m(&table, source, i - 1),
                          neighbour_m(&table, source, i + 1), row->kernel, source->partial_sums_limit);
        include_operation(&table, source->size.operation);
        APPEND(&table.kernels, row->kernel);
    }
    SORT(&table.kernels, compare_kernels);
    size_t distinct = 1;
    for (size_t i = 1; i < table.kernels.count; i++)
        if (table.kernels.items[i] != table.kernels.items[distinct - 1])
            table.kernels.items[distinct++] = table.kernels.items[i];
    table.kernels.count = distinct;
    return table;
}

void table_layout_free(table_layout *table) {
    free(table->kernels.items);
    free(table->operations.items);
    free(table->rows.items);
}
