#include "staleness.h"

#include "catalog/compile.h"
#include "released_kernels.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_NAMED = 50 };

static bool claims_a_run(const result *row) {
    return row->origin == MXFP4_ORIGIN_MEASURED || row->origin == MXFP4_ORIGIN_SIMULATED;
}

static bool has_this_compiler(const result *row) {
    return strcmp(row->compiler, compiler_name()) == 0;
}

typedef struct comparison {
    result *row;
    configuration *kernel;   /* as it is now */
    configuration *measured; /* as it was, where the row has no code hash */
} comparison;

/* The configuration with the row's source hash, from today's sources or else the released ones; or NULL. */
static configuration *find_measured(const result *row, configuration *kernel, catalog **released) {
    if (kernel->source_hash == row->source_hash)
        return kernel;
    if (!*released)
        *released = open_released_catalog();
    failure ignored;
    configuration *old = find_configuration(*released, row->kernel, row->size.operation, &ignored);
    return old && old->source_hash == row->source_hash ? old : NULL;
}

/* Returns false where compiling can tell nothing new about the row. */
static bool plan_comparison(const catalog *target, result *row, catalog **released, comparison *planned) {
    failure ignored;
    if (!is_own_architecture(row) || !claims_a_run(row))
        return false;
    *planned =
        (comparison){row, find_configuration(target, row->kernel, row->size.operation, &ignored), NULL};
    if (!planned->kernel)
        return false;
    bool edited = planned->kernel->source_hash != row->source_hash;
    if (row->code_hash)
        return edited && has_this_compiler(row);
    planned->measured = find_measured(row, planned->kernel, released);
    return planned->measured && (edited || has_this_compiler(row));
}

static void compare(const comparison *planned) {
    result *row = planned->row;
    uint64_t before = planned->measured ? code_hash(planned->measured) : row->code_hash;
    row->code_unchanged = before && before == code_hash(planned->kernel);
    if (!has_this_compiler(row)) /* the row's hashes go on describing what was measured */
        return;
    row->code_hash = before;
    if (row->code_unchanged)
        row->source_hash = planned->kernel->source_hash;
}

void refresh_rows(const catalog *target, result_list *rows) {
    catalog *released = NULL;
    ARRAY_OF(comparison) comparisons = {0};
    for (size_t i = 0; i < rows->count; i++) {
        comparison planned;
        if (!plan_comparison(target, &rows->items[i], &released, &planned))
            continue;
        APPEND(&comparisons, planned);
        request_compilation(planned.kernel, COMPILE_NOW);
        if (planned.measured)
            request_compilation(planned.measured, COMPILE_NOW);
    }
    for (size_t i = 0; i < comparisons.count; i++)
        compare(&comparisons.items[i]);
    free(comparisons.items);
    if (released)
        catalog_close(released);
}

row_state judge_row(const catalog *target, const result *row, configuration **kernel, failure *why) {
    const shape *size = &row->size;
    *kernel = find_configuration(target, row->kernel, size->operation, why);
    if (!*kernel)
        return ROW_GONE;
    const configuration *found = *kernel, *general = default_kernel(target, size, target->compute_units);
    const char *obstacle = NULL;
    if (!general)
        obstacle = "the operation has no general kernel for it";
    else if (found->fixed_n && (found->fixed_n != size->n || found->fixed_k != size->k))
        obstacle = "it is compiled for another N and K";
    else if (size->batch_invariant && strcmp(found->order, general->order) != 0)
        obstacle = "its order of summation is no longer that of the batch-invariant general kernel";
    else if (partial_sum_bytes(found, size) > row->partial_sums_limit)
        obstacle = "it needs more partial sums than the row's limit";
    if (obstacle) {
        refuse(why, "%s", obstacle);
        return ROW_GONE;
    }
    if (found->source_hash == row->source_hash || row->code_unchanged || !claims_a_run(row))
        return ROW_CURRENT;
    if (!has_this_compiler(row))
        refuse(why, "its source has changed, and its machine code can be compared only under %s",
               row->compiler);
    else
        refuse(why, "its %s has changed since it was tuned",
               row->code_hash ? "machine code or launch geometry" : "source");
    return ROW_CHANGED;
}

size_t report_outdated(const catalog *target, const result_list *rows, const char *folder) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const result *row = &rows->items[i];
        configuration *kernel = NULL;
        failure why;
        char name[SHAPE_NAME_BYTES];
        if (is_own_architecture(row) && judge_row(target, row, &kernel, &why) != ROW_CURRENT &&
            ++count <= MOST_ROWS_NAMED)
            note("stale: %s%s%s: %s: %s", shape_name(&row->size, name), *row->device ? " on " : "",
                 row->device, row->kernel, why.message);
    }
    if (count)
        note("%s/results.csv has %zu stale row%s. There are two ways out:\n"
             "  retune, on the device:   %s tune --stale --out %s\n"
             "  or demote, with no GPU:  %s emit --demote-stale --out %s",
             folder, count, plural(count), executable_path(), folder, executable_path(), folder);
    return count;
}
