/* mxfp4-tune tune: from a config to results.csv and dispatch_table.h. */
#include "catalog/compile.h"
#include "commands.h"
#include "report/summary.h"
#include "search/schedule.h"
#include "support/system.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

typedef ARRAY_OF(device_worker) device_worker_list;

static device_worker_list open_devices(const config *settings) {
    const options *given = settings->given;
    device_worker first = open_first_device(settings),
                  blank = {.settings = settings, .runner.timeout = given->timeout};
    int present = first.runner.greeting.device_count;
    device_worker_list devices = {0};
    APPEND(&devices, first);
    for (size_t i = 1; i < (given->devices.count ? given->devices.count : (size_t)present); i++) {
        blank.runner.device = given->devices.count ? given->devices.items[i] : (int)i;
        if (blank.runner.device >= present)
            fatal("there is no device %d: this machine has %d, counted from 0", blank.runner.device, present);
        APPEND(&devices, blank);
    }
    return devices;
}

static void add_stale_shapes(config *settings, const result_store *store) {
    shape_list stale = {0};
    store_stale_shapes(store, &stale);
    keep_shard(&stale, settings->given);
    if (!stale.count)
        note("No row of this device is stale");
    for (size_t i = 0; i < stale.count; i++)
        APPEND(&settings->shapes, stale.items[i]);
    remove_repeated_shapes(&settings->shapes);
    SORT(&settings->shapes, compare_shapes);
    free(stale.items);
}

static workload unsettled_shapes(const config *settings, const result_store *store) {
    workload shapes = {0};
    for (size_t i = 0; i < settings->shapes.count; i++) {
        tuning_state state = store_state_of(store, &settings->shapes.items[i]);
        shape_list *list = state == SHAPE_UNTUNED ? &shapes.untuned : &shapes.unfinished;
        if (state != SHAPE_SETTLED)
            APPEND(list, settings->shapes.items[i]);
    }
    size_t settled = settings->shapes.count - workload_size(&shapes);
    if (settled)
        note("%zu of %zu shapes are already tuned for this device%s", settled, settings->shapes.count,
             settings->given->retune ? "" : "; --retune searches them again");
    if (shapes.unfinished.count)
        note("Going on with the unfinished search of %zu shape%s", shapes.unfinished.count,
             plural(shapes.unfinished.count));
    return shapes;
}

/* A simulator takes seconds over this many weights for each 16 rows, and a search makes dozens of calls. */
static bool is_too_large_to_simulate(const shape *size) {
    enum { TILE_ROWS = 16, MOST_WEIGHTS = 1 << 28 };
    double tiles = (double)mxfp4_products_of(size) * size->m / TILE_ROWS;
    double least_tiles = shape_kind(size) == MXFP4_KIND_EXPERTS ? 3 * mxfp4_expected_experts(size) : 1;
    return (tiles > least_tiles ? tiles : least_tiles) * size->n * size->k > MOST_WEIGHTS;
}

/* A budget is looked at between calls, and one call of these would outlast it. */
static void leave_out_unsimulable(shape_list *shapes) {
    size_t kept = 0, count = shapes->count;
    for (size_t i = 0; i < count; i++)
        if (!is_too_large_to_simulate(&shapes->items[i]))
            shapes->items[kept++] = shapes->items[i];
    shapes->count = kept;
    if (kept < count)
        note("Leaving out %zu shape%s, too large to simulate within a budget", count - kept,
             plural(count - kept));
}

static size_t count_without_ordinary_row(const result_list *rows, result_store *store) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        shape ordinary = rows->items[i].size;
        ordinary.batch_invariant = false;
        count += invariance_cost_of(&rows->items[i]) > 0 && !store_find(store, &ordinary, &(result){0});
    }
    return count;
}

/* The current rows of the config's shapes. */
static result_list tuned_rows(const config *settings, result_store *store) {
    result_list rows = {0};
    result row;
    for (size_t i = 0; i < settings->shapes.count; i++)
        if (store_find(store, &settings->shapes.items[i], &row))
            APPEND(&rows, row);
    return rows;
}

static void summarize_tune(const catalog *target, const result_list *rows, result_store *store) {
    print_summary(target, rows);
    size_t understated = count_without_ordinary_row(rows, store);
    if (understated)
        printf(
            "At %zu shape%s the ordinary call is untuned, which understates that cost. To see it whole, tune "
            "without batch invariance, and then with it and --retune.\n",
            understated, plural(understated));
    (void)fflush(stdout);
}

/* The last line, which `make tune` repeats. */
static void print_coverage(const result_list *rows, size_t shape_count) {
    size_t cut_short = 0;
    for (size_t i = 0; i < rows->count; i++)
        cut_short += rows->items[i].search == EXTENT_CUT_SHORT;
    printf("%zu of %zu shape%s left untuned", shape_count - rows->count, shape_count, plural(shape_count));
    if (cut_short)
        printf("; %zu search%s cut short, and will go on with more time or trials", cut_short,
               cut_short == 1 ? " was" : "es were");
    printf("\n");
}

static int explain_ending(const tune_outcome *ending, size_t wanted) {
    size_t left = wanted - ending->tuned - ending->failed;
    if (left)
        note("%s with %zu shape%s to go; the same command resumes",
             interrupted           ? "Interrupted"
             : ending->out_of_time ? "The budget ran out"
                                   : "Every device was lost",
             left, plural(left));
    if (ending->failed)
        note("%zu shape%s could not be tuned", ending->failed, plural(ending->failed));
    if (ending->broken_defaults)
        note(
            "The library's general kernel was rejected at %zu shape%s, so untuned shapes are not safe on this "
            "device. journal.csv has the reasons; please report them with the output of `mxfp4-tune check`",
            ending->broken_defaults, plural(ending->broken_defaults));
    if (interrupted)
        return INTERRUPTED_STATUS;
    return ending->failed || ending->broken_defaults || (left && !ending->out_of_time);
}

static tune_outcome run_devices(device_worker_list *devices, const workload *shapes, result_store *store,
                                const char *folder, double start) {
    const device_facts facts = devices->items->runner.greeting.facts;
    const config *settings = devices->items->settings;
    const char *timing = timing_method_name(settings->timing);
    note("Tuning %zu shape%s for %s on %zu x %s (%u compute units%s), with %s timing", workload_size(shapes),
         plural(workload_size(shapes)), target_name(), devices->count, facts.info.name,
         facts.info.compute_units, facts.simulated ? ", simulated" : "", timing);
    result blank = store_blank_row(store, &(shape){0});
    journal *log = journal_open(folder, true);
    for (size_t i = 0; i < devices->count; i++) {
        devices->items[i].log = log;
        devices->items[i].setup = setup_hash(&blank);
    }
    catch_interruptions();
    tune_outcome ending = tune_shapes(shapes, devices->items, devices->count, store, start);
    journal_close(log);
    return ending;
}

int command_tune(const catalog *target, const options *given) {
    double start = seconds_now();
    (void)signal(SIGPIPE, SIG_IGN); /* losing whatever reads the log must not lose the tune */
    config settings = load_config(target, given);
    const char *folder = table_folder(given->out);
    require_defaults(target, &settings.shapes);
    device_worker_list devices = open_devices(&settings);
    lock_folder(folder);
    const device_facts *facts = &devices.items->runner.greeting.facts;
    start_compilers((int)given->jobs, !target_is_host() && !facts->simulated);
    result_store *store = store_open(folder, &settings, facts);
    if (given->stale)
        add_stale_shapes(&settings, store);
    workload shapes = unsettled_shapes(&settings, store);
    if (facts->simulated && settings.budget > 0)
        leave_out_unsimulable(&shapes.untuned);
    require_defaults(target, &shapes.untuned);
    size_t wanted = workload_size(&shapes);
    tune_outcome ending = {0};
    if (wanted)
        ending = run_devices(&devices, &shapes, store, folder, start);
    stop_compilers();
    worker_stop(&devices.items->runner);
    result_list rows = tuned_rows(&settings, store);
    summarize_tune(target, &rows, store);
    bool saved = store_save(store, ending.tuned + ending.failed == wanted);
    int status = explain_ending(&ending, wanted);
    print_coverage(&rows, settings.shapes.count);
    store_close(store);
    free(rows.items);
    free(shapes.untuned.items);
    free(shapes.unfinished.items);
    free(devices.items);
    config_free(&settings);
    return status ? status : !saved;
}
