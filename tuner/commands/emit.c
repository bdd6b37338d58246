/* mxfp4-tune emit: writes the header from the results, after demoting stale rows and adding default ones. */
#include "catalog/compile.h"
#include "commands.h"
#include "search/candidates.h"
#include "store/header.h"
#include "support/map.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

static bool is_usable(configuration *kernel, const resources *limits, failure *why) {
    return passes_gate(compile_or_exit(kernel), limits, why);
}

static result default_row(const config *settings, const candidate_set *all) {
    const candidate *chosen = NULL;
    failure why;
    for (size_t i = 0; i < all->candidates.count && !chosen; i++) {
        const candidate *each = &all->candidates.items[i];
        if (each->wanted && !each->over_cap && is_usable(each->kernel, &settings->limits, &why))
            chosen = each;
    }
    chosen = chosen ? chosen : all->fallback;
    char name[SHAPE_NAME_BYTES];
    if (chosen->over_cap)
        fatal("every kernel for %s needs more partial sums than the limit", shape_name(&all->size, name));
    result row = blank_result(&all->size, settings->partial_sums_bytes);
    row.kernel = keep_string(chosen->kernel->name);
    row.source_hash = chosen->kernel->source_hash;
    return row;
}

/* For those of the config's shapes that no device has a row for. */
static void add_default_rows(config *settings, result_list *rows) {
    const catalog *target = settings->catalog;
    map tuned = tuned_shapes(rows);
    char name[SHAPE_NAME_BYTES];
    shape_list shapes = {0};
    for (size_t i = 0; i < settings->shapes.count; i++)
        if (!map_get(&tuned, shape_name(&settings->shapes.items[i], name)))
            APPEND(&shapes, settings->shapes.items[i]);
    require_defaults(target, &shapes);
    result_list added = {0};
    while (added.count < shapes.count) {
        size_t length = batch_length(shapes.items + added.count, shapes.count - added.count);
        batch *planned = plan_batch(settings, shapes.items + added.count, length, target->compute_units);
        for (size_t i = 0; i < length; i++)
            APPEND(&added, default_row(settings, &planned->sets[i]));
        batch_free(planned);
    }
    update_results(rows, &added);
    free(added.items);
    free(shapes.items);
    map_free(&tuned, NULL);
}

/* Returns false where the row cannot stay. */
static bool demote_row(const catalog *target, result *row) {
    configuration *kernel = NULL;
    failure why;
    char name[SHAPE_NAME_BYTES];
    row_state state = judge_row(target, row, &kernel, &why);
    if (state == ROW_GONE || (!is_usable(kernel, &target->limits, &why) && !is_general_kernel(kernel)) ||
        (state == ROW_CHANGED && row->origin == MXFP4_ORIGIN_SIMULATED)) {
        note("dropped: %s: %s: %s", shape_name(&row->size, name), row->kernel, why.message);
        return false;
    }
    if (state == ROW_CHANGED) {
        note("demoted: %s: %s", shape_name(&row->size, name), row->kernel);
        row->origin = MXFP4_ORIGIN_STALE;
    }
    return true;
}

/* A dropped row's shape gets a default row, so that its operation stays in the archive. */
static void demote_stale_rows(const catalog *target, const options *given, result_list *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        configuration *kernel = NULL;
        failure why;
        if (is_own_architecture(&rows->items[i]) &&
            judge_row(target, &rows->items[i], &kernel, &why) != ROW_GONE)
            request_compilation(kernel, COMPILE_LATER);
    }
    config orphans = plain_config(target, given);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        result row = rows->items[i];
        if (!is_own_architecture(&row) || demote_row(target, &row))
            rows->items[kept++] = row;
        else if (default_kernel(target, &row.size, target->compute_units))
            APPEND(&orphans.shapes, row.size);
    }
    rows->count = kept;
    remove_repeated_shapes(&orphans.shapes);
    SORT(&orphans.shapes, compare_shapes);
    add_default_rows(&orphans, rows);
    config_free(&orphans);
}

int command_emit(const catalog *target, const options *given) {
    bool has_shapes = given->operands.count || given->shape_files.count || given->shapes.count ||
                      given->operations.count || given->batch_invariant;
    config settings = has_shapes ? load_config(target, given) : plain_config(target, given);
    const char *folder = table_folder(given->out);
    lock_folder(folder);
    result_list rows = load_results(folder);
    start_compilers((int)given->jobs, false);
    text found = format_results(&rows);
    refresh_rows(target, &rows);
    if (given->demote_stale)
        demote_stale_rows(target, given, &rows);
    add_default_rows(&settings, &rows);
    stop_compilers();
    text now = format_results(&rows);
    if (strcmp(found.items, now.items) != 0) /* else the file stays as its owner wrote it */
        save_results(folder, &rows);
    free(found.items);
    free(now.items);
    bool written = write_header(target, folder, &rows);
    free(rows.items);
    config_free(&settings);
    return !written;
}
