#include "header.h"

#include "support/system.h"

#include <stdlib.h>
#include <string.h>

void add_string_literal(text *out, const char *string) {
    text_add(out, "\"", 1);
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at)) /* ?? starts a trigraph */
            text_printf(out, "\\%03o", *at);
        else
            text_add(out, (const char *)at, 1);
    }
    text_add(out, "\"", 1);
}

/* With the fewest digits that read back as the same float. */
static void add_float(text *out, float value) {
    char digits[32];
    for (int precision = 6; precision <= 9; precision++) {
        format_into(digits, sizeof digits, "%.*g", precision, (double)value);
        if (strtof(digits, NULL) == value)
            break;
    }
    text_printf(out, ", %s%s", digits, strpbrk(digits, ".e") ? "F" : "");
}

static void add_extents(text *out, const mxfp4_extent *extents, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s{%u, %u, %u, %u, %u}", i ? ", " : "{", extents[i].scale, extents[i].m,
                    extents[i].n, extents[i].k, extents[i].rows);
    text_printf(out, "}");
}

static const char *boolean(bool value) {
    return value ? "true" : "false";
}

static void add_cost(text *out, const mxfp4_cost *cost) {
    if (!cost->tile_m) {
        text_printf(out, ", {0}");
        return;
    }
    text_printf(out, ",\n        {%u, %u, %u, %u, %u, %u, %u, %u", cost->tile_m, cost->tile_n, cost->split_k,
                cost->k_step, cost->resident, cost->idle_units, cost->fast_k, cost->window);
    const float times[] = {cost->fixed_ns,  cost->tile_ns, cost->k_latency_ns, cost->k_busy_ns,
                           cost->weight_ns, cost->a_ns,    cost->c_ns};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        add_float(out, times[i]);
    text_printf(out, "}");
}

static void add_kernel(text *out, const mxfp4_kernel *kernel) {
    text_printf(out, "    [%s_index] = {\n        \"%s\",\n        %s_code,\n        %u,\n", kernel->name,
                kernel->name, kernel->name, kernel->launch_count);
    for (size_t i = 0; i < kernel->launch_count && i < MXFP4_MAX_LAUNCHES; i++) {
        const mxfp4_launch *launch = &kernel->launches[i];
        text_printf(out, "        %c{\"%s\", ", i ? ' ' : '{', launch->symbol);
        add_extents(out, launch->grid, 3);
        text_printf(out, ", %u, %u, %u, %s}%s,\n", launch->threads, launch->shared_bytes, launch->persistent,
                    boolean(launch->overlaps_previous), i + 1 == kernel->launch_count ? "}" : "");
    }
    text_printf(out, "        ");
    size_t terms = MXFP4_WORKSPACE_TERMS;
    while (terms > 1 && !kernel->workspace[terms - 1].scale)
        terms--;
    add_extents(out, kernel->workspace, terms);
    add_cost(out, &kernel->cost);
    add_cost(out, &kernel->down_cost);
    text_printf(out, "},\n");
}

/* A general kernel has the costs that the library picks by. */
static const mxfp4_kernel *table_entry(const table_layout *table, const configuration *kernel) {
    const general_set *generals = general_kernels(table->catalog, kernel->at.operation);
    for (size_t i = 0; i < generals->kernels.count; i++)
        if (generals->kernels.items[i] == kernel)
            return &generals->table_kernels.items[i];
    return &kernel->kernel;
}

/* Rows name their kernels, so that adding one changes no other line. */
static void add_kernels(text *out, const table_layout *table) {
    text_printf(out, "enum {\n");
    for (size_t i = 0; i < table->kernels.count; i++)
        text_printf(out, "    %s_index,\n", table->kernels.items[i]->name);
    text_printf(out, "};\n\n#pragma GCC visibility push(hidden)\n");
    for (size_t i = 0; i < table->kernels.count; i++)
        text_printf(out, "extern const unsigned char %s_code[];\n", table->kernels.items[i]->name);
    text_printf(
        out,
        "#pragma GCC visibility pop\n\n"
        "/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);\n"
        " * workspace; costs. An extent is {scale, m, n, k, rows}. */\n"
        "static const mxfp4_kernel builtin_kernels[] = {\n");
    for (size_t i = 0; i < table->kernels.count; i++)
        add_kernel(out, table_entry(table, table->kernels.items[i]));
    text_printf(out, "};\n\n");
}

static size_t add_generals(text *out, const table_layout *table) {
    if (!table->operations.count)
        return 0;
    text_printf(out, "enum {\n");
    for (size_t i = 0; i < table->operations.count; i++)
        text_printf(out, "    op_%s = %#x,\n", operation_name(table->operations.items[i]),
                    table->operations.items[i]);
    text_printf(
        out,
        "};\n\n/* operation, kernel, min M, max M, min N, max N, batch-invariant, min rows, max rows */\n"
        "static const mxfp4_general builtin_generals[] = {\n");
    size_t count = 0;
    for (size_t i = 0; i < table->operations.count; i++) {
        const general_set *set = general_kernels(table->catalog, table->operations.items[i]);
        for (size_t j = 0; j < set->rules.count; j++, count++) {
            const mxfp4_general *rule = &set->rules.items[j];
            text_printf(out, "    {op_%s, %s_index, %u, %u, %u, %u, %s, %u, %u},\n",
                        operation_name(rule->operation), set->kernels.items[j]->name, rule->min_m,
                        rule->max_m, rule->min_n, rule->max_n, boolean(rule->batch_invariant), rule->min_rows,
                        rule->max_rows);
        }
    }
    text_printf(out, "};\n\n");
    return count;
}

static void add_shape(text *out, const shape *size) {
    const char *separator = "{";
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        char value[MXFP4_OPERATION_NAME_BYTES];
        if (!size->fields[field])
            continue;
        text_printf(out, "%s.%s = %s%s", separator, mxfp4_fields[field].name,
                    mxfp4_fields[field].form == MXFP4_FORM_OPERATION ? "op_" : "",
                    mxfp4_field_text(size, field, value));
        separator = ", ";
    }
    text_printf(out, "}");
}

static void add_rows(text *out, const table_layout *table) {
    static const char *const origins[] = {[MXFP4_ORIGIN_DEFAULT] = "DEFAULT",
                                          [MXFP4_ORIGIN_MEASURED] = "MEASURED",
                                          [MXFP4_ORIGIN_STALE] = "STALE",
                                          [MXFP4_ORIGIN_SIMULATED] = "SIMULATED"};
    if (!table->rows.count)
        return;
    text_printf(out, "/* shape, compute units, first M, last M, kernel, origin, microseconds, device */\n"
                     "static const mxfp4_row builtin_rows[] = {\n");
    for (size_t i = 0; i < table->rows.count; i++) {
        const table_row *row = &table->rows.items[i];
        const result *source = row->source;
        text_printf(out, "    {");
        add_shape(out, &source->size);
        text_printf(out, ", %u, %u, %u, %s_index, MXFP4_ORIGIN_%s, %.3fF, ", source->compute_units,
                    row->range.first, row->range.last, row->kernel->name, origins[source->origin],
                    source->origin == MXFP4_ORIGIN_MEASURED ? source->median_us : 0);
        add_string_literal(out, source->device);
        text_printf(out, "},\n");
    }
    text_printf(out, "};\n\n");
}

text format_header(const table_layout *table) {
    text out = {0};
    text_printf(
        &out,
        "/* The dispatch table for %s, generated from results.csv beside it and from kernels/%s. Do not edit it:\n"
        " *     build/%s/mxfp4-tune emit --out THIS_FOLDER */\n"
        "/* clang-format off */\n"
        "#include \"abi.h\"\n#include \"table.h\"\n\n",
        target_name(), target_name(), target_name());
    add_kernels(&out, table);
    size_t general_count = add_generals(&out, table);
    add_rows(&out, table);
    text_printf(&out,
                "const mxfp4_table mxfp4_builtin_table = {\n"
                "    .kernels = builtin_kernels,\n    .kernel_count = %zu,\n"
                "    .generals = %s,\n    .general_count = %zu,\n"
                "    .rows = %s,\n    .row_count = %zu,\n"
                "    .quantizer = %s_index,\n};\n",
                table->kernels.count, general_count ? "builtin_generals" : "NULL", general_count,
                table->rows.count ? "builtin_rows" : "NULL", table->rows.count,
                table->catalog->quantizer->name);
    return out;
}

bool write_header(const catalog *target, const char *folder, const result_list *rows) {
    if (report_outdated(target, rows, folder))
        return false;
    table_layout table = lay_out_table(target, rows);
    text header = format_header(&table);
    char *path = format_string("%s/dispatch_table.h", folder);
    replace_file(path, &header);
    note("%s has %zu row%s and %zu kernels", path, table.rows.count, plural(table.rows.count),
         table.kernels.count);
    free(path);
    free(header.items);
    table_layout_free(&table);
    return true;
}
