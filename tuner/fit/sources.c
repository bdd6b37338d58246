#include "sources.h"

#include "costs.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef ARRAY_OF(uint64_t) setup_list;

static void note_setup(const journal_entry *entry, void *argument) {
    APPEND((setup_list *)argument, entry->setup);
}

static int compare_setups(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t main_setup(const timing_source *source) {
    setup_list setups = {0};
    for (size_t i = 0; i < source->logs.count; i++)
        journal_list(source->logs.items[i], note_setup, &setups);
    SORT(&setups, compare_setups);
    uint64_t commonest = 0;
    size_t most = 0;
    for (size_t i = 0, run = 0; i < setups.count; i++) {
        run = i > 0 && setups.items[i] == setups.items[i - 1] ? run + 1 : 1;
        commonest = run > most ? setups.items[i] : commonest;
        most = larger(most, run);
    }
    if (most < setups.count)
        note("warning: left out %zu shape%s timed with another device, compiler or method than the other %zu",
             setups.count - most, plural(setups.count - most), most);
    free(setups.items);
    return commonest;
}

timing_source open_source(const char *const *folders, size_t count) {
    timing_source source = {0};
    for (size_t i = 0; i < count; i++) {
        char *path = format_string("%s/journal.csv", folders[i]);
        if (!file_exists(path))
            fatal("there is no %s; `mxfp4-tune survey --out %s` makes one", path, folders[i]);
        APPEND(&source.logs, journal_open(folders[i], false));
        free(path);
    }
    source.setup = main_setup(&source);
    return source;
}

void close_source(timing_source *source) {
    for (size_t i = 0; i < source->logs.count; i++)
        journal_close(source->logs.items[i]);
    free((void *)source->logs.items);
}

static timings load_with_loans(const catalog *target, const options *given, const timing_source *source,
                               uint32_t operation) {
    timings data = load_timings(target, source->logs.items, source->logs.count, source->setup, operation);
    for (const loan *each = given->loans.items; each < given->loans.items + given->loans.count; each++) {
        if (each->borrower != operation)
            continue;
        timings lender =
            load_timings(target, source->logs.items, source->logs.count, source->setup, each->lender);
        borrow_timings(&data, &lender);
        timings_free(&lender);
    }
    return data;
}

/* The costs of the earlier kernels, after the present timings have corrected them group by group. */
static mxfp4_kernel *present_costs(const timings *earlier, const fitted_costs *costs,
                                   const timings *present) {
    timings view = *present;
    view.kernels.count = earlier->kernels.count;
    view.kernels.items = allocate(view.kernels.count, sizeof *view.kernels.items);
    mxfp4_kernel *corrected = allocate(view.kernels.count, sizeof *corrected);
    for (size_t i = 0; i < view.kernels.count; i++) {
        configuration *kernel = earlier->kernels.items[i].kernel;
        const timed_kernel *timed = find_timed(present, kernel);
        view.kernels.items[i] = timed ? *timed : (timed_kernel){.kernel = kernel};
        corrected[i] = costs->kernels[i];
    }
    correct_costs(&view, corrected);
    free(view.kernels.items);
    return corrected;
}

/* Each earlier time changes as its kernel's estimate does. So a few timings can tell that memory is now
 * slower, or a family faster, and what the many said about each kernel still holds. */
static void bring_up_to_date(timings *earlier, const timings *present) {
    size_t count = earlier->shapes.count;
    bool *training = memset(allocate(count, sizeof(bool)), true, count);
    fitted_costs costs = fit_costs(earlier, training);
    mxfp4_kernel *corrected = present_costs(earlier, &costs, present);
    for (size_t i = 0; i < earlier->kernels.count; i++) {
        timed_kernel *timed = &earlier->kernels.items[i];
        for (timing *time = timed->timings.items; time < timed->timings.items + timed->timings.count;
             time++) {
            const shape *size = &earlier->shapes.items[time->shape].size;
            time->ns *= fmaxf(mxfp4_estimate_call_ns(&corrected[i], present->compute_units, size), 1) /
                        fmaxf(mxfp4_estimate_call_ns(&costs.kernels[i], earlier->compute_units, size), 1);
        }
    }
    earlier->compute_units = present->compute_units;
    free(corrected);
    fitted_costs_free(&costs);
    free(training);
}

timings gather_timings(const catalog *target, const options *given, const timing_source *present,
                       const timing_source *prior, uint32_t operation) {
    timings data = load_with_loans(target, given, present, operation);
    timings earlier = load_with_loans(target, given, prior, operation);
    if (earlier.kernels.count && data.kernels.count)
        bring_up_to_date(&earlier, &data);
    borrow_timings(&data, &earlier);
    timings_free(&earlier);
    return data;
}

typedef struct operation_query {
    uint64_t setup;
    uint32_t operation;
    bool found;
} operation_query;

static void note_operation(const journal_entry *entry, void *argument) {
    operation_query *query = argument;
    query->found |= entry->setup == query->setup && entry->size.operation == query->operation;
}

bool has_operation(const timing_source *source, uint32_t operation) {
    operation_query query = {source->setup, operation, false};
    for (size_t i = 0; i < source->logs.count; i++)
        journal_list(source->logs.items[i], note_operation, &query);
    return query.found;
}
