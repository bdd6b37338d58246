/* mxfp4-tune fit: from journals to general.csv, and the header that follows from it. */
#include "catalog/compile.h"
#include "catalog/general_file.h"
#include "commands.h"
#include "fit/sources.h"
#include "fit/validation.h"
#include "store/header.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPERATION_BYTES = 512 << 10, ARCHIVE_BYTES = 4 << 20 };

/* Of the default archive: for the library's own code, and for tuned kernels. */
enum { RESERVED_BYTES = 3 << 19 };

enum { SAMPLED_KERNELS = 8, MOST_KERNELS = 96, FEWEST_TIMINGS = 3, ADDED_SHAPES = 8000 };

/* General kernels serve every shape, so a journal must have seen a fair range of them. */
enum { FEWEST_LAYERS = 10, LOW_M = 4, HIGH_M = 256 };

typedef ARRAY_OF(timings) timings_list;

static bool is_wide_enough(const timings *data) {
    size_t layers = 0;
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < data->shapes.count; i++) {
        const shape *size = &data->shapes.items[i].size;
        layers += i == 0 || !mxfp4_same_layer(&data->shapes.items[i - 1].size, size);
        least = smaller(least, size->m);
        most = larger(most, size->m);
    }
    bool wide = layers >= FEWEST_LAYERS && least <= LOW_M && most >= HIGH_M;
    if (layers && !wide)
        note(
            "%s keeps its general kernels: it was timed on %zu layer%s at M from %u to %u, and a fit needs %d "
            "layers and M from %d to %d",
            operation_name(data->operation), layers, plural(layers), least, most, FEWEST_LAYERS, LOW_M,
            HIGH_M);
    return wide;
}

static bool is_all_borrowed(const timings *data) {
    return data->shapes.items->borrowed;
}

static uint64_t code_bytes(configuration *kernel) {
    struct stat status;
    const char *path = compile_or_exit(kernel)->path;
    if (stat(path, &status) != 0)
        fatal("cannot read %s", path);
    return (uint64_t)status.st_size;
}

/* The operations of the default archive share it. One that has only borrowed timings gets half a share, since
 * fine distinctions between its kernels would be guesses. */
static uint64_t room_for(const options *given, const timings_list *all, const timings *data) {
    if (given->room)
        return smaller(given->room, OPERATION_BYTES >> 10) << 10;
    uint32_t operations[MXFP4_MAX_OPERATIONS];
    size_t halves = 0;
    for (size_t i = 0, count = mxfp4_list_operations(operations); i < count; i++)
        halves +=
            operations[i] & OP_PACKED && general_kernels(data->catalog, operations[i])->rules.count ? 2 : 0;
    for (size_t i = 0; i < all->count; i++)
        halves -= all->items[i].operation & OP_PACKED && is_all_borrowed(&all->items[i]);
    uint64_t half = (ARCHIVE_BYTES - RESERVED_BYTES) / larger(halves, 1);
    if (!(data->operation & OP_PACKED))
        return OPERATION_BYTES;
    return smaller(is_all_borrowed(data) ? half : 2 * half, OPERATION_BYTES);
}

static uint64_t bytes_of(const timings *data, const rule_list *rules) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < rules->count; i++)
        bytes += code_bytes(data->kernels.items[rules->items[i].kernel].kernel);
    return bytes;
}

/* A kernel may have changed since it was timed, or have been lent. Returns whether all pass the gate; those
 * that do not lose their timings. */
static bool gate_chosen(timings *data, const rule_list *rules) {
    bool passed = true;
    for (size_t i = 0; i < rules->count; i++)
        request_compilation(data->kernels.items[rules->items[i].kernel].kernel, COMPILE_NOW);
    for (size_t i = 0; i < rules->count; i++) {
        timed_kernel *timed = &data->kernels.items[rules->items[i].kernel];
        failure why;
        if (passes_gate(compile_or_exit(timed->kernel), &data->catalog->limits, &why))
            continue;
        note("left out %s: %s", timed->kernel->name, why.message);
        timed->timings.count = 0;
        passed = false;
    }
    return passed;
}

static rule_list select_gated(timings *data, const bool *training, const fitted_costs *costs,
                              selection_limits limits) {
    for (;;) {
        rule_list rules = select_kernels(data, training, costs, limits);
        if (gate_chosen(data, &rules))
            return rules;
        free(rules.items);
    }
}

/* Only a compiler tells a kernel's size. So a small set shows about how many fit, and the limit then falls
 * until they do. */
static rule_list select_within(timings *data, const bool *training, const fitted_costs *costs, uint64_t room,
                               selection_limits *limits) {
    size_t most = limits->most_kernels;
    limits->most_kernels = smaller(SAMPLED_KERNELS, most);
    for (bool sample = true;; sample = false) {
        rule_list rules = select_gated(data, training, costs, *limits);
        uint64_t bytes = bytes_of(data, &rules);
        if (rules.count <= 1 || (bytes <= room && !sample))
            return rules;
        limits->most_kernels = smaller(rules.count * room / bytes + sample, most);
        free(rules.items);
    }
}

/* One operation's fit, which has a thread of its own. */
typedef struct fit_job {
    timings *data;
    uint64_t room;
    selection_limits limits;
    pthread_t thread;
    fitted_costs costs;
    rule_list rules;
    speeds before, held_out;
} fit_job;

static void *run_fit(void *argument) {
    fit_job *job = argument;
    timings *data = job->data;
    bool *training = memset(allocate(data->shapes.count, sizeof(bool)), true, data->shapes.count);
    selection_limits limits = job->limits;
    job->costs = fit_costs(data, training);
    job->rules = select_within(data, training, &job->costs, job->room, &limits);
    if (job->rules.count && !is_all_borrowed(data)) {
        job->before = present_speeds(data);
        job->held_out = held_out_speeds(data, limits);
    }
    free(training);
    return NULL;
}

static int compare_rules(const void *a, const void *b) {
    const mxfp4_general *left = a, *right = b;
    int order = ORDER_OF(left->min_m + left->min_rows, right->min_m + right->min_rows);
    return order ? order : ORDER_OF(left->kernel, right->kernel);
}

static void replace_rows(general_rows *rows, const timings *data, const fitted_costs *costs,
                         rule_list *rules) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (!is_row_for(&rows->items[i], data->operation))
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
    SORT(rules, compare_rules);
    for (const mxfp4_general *rule = rules->items; rule < rules->items + rules->count; rule++) {
        general_row row = {keep_string(data->kernels.items[rule->kernel].kernel->name), *rule, {0}};
        for (size_t term = 0; term < KERNEL_TERMS; term++)
            row.terms[term] = *cost_term(&costs->kernels[rule->kernel], term);
        APPEND(rows, row);
    }
}

static void print_speeds(const char *label, speeds found) {
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    printf("  %-22s%4zu shapes: ", label, found.count);
    if (found.count)
        printf("%5.1f%% in the geometric mean, 19 in 20 at %.1f%% or more, %.1f%% at worst (%s)",
               100 * found.mean, 100 * found.low, 100 * found.worst,
               mxfp4_sizes_text(&found.worst_shape, ",", sizes));
    if (found.untimed)
        printf("%sat %zu more the pick was never timed", found.count ? "; " : "", found.untimed);
    printf("\n");
}

static void print_fit(const fit_job *job) {
    const timings *data = job->data;
    const rule_list *rules = &job->rules;
    size_t count = 0;
    for (size_t i = 0; i < data->kernels.count; i++)
        count += data->kernels.items[i].timings.count;
    printf("%s: %zu kernels in %llu KiB, from %zu timings of %zu kernels at %zu shapes",
           operation_name(data->operation), rules->count, (unsigned long long)bytes_of(data, rules) >> 10,
           count, data->kernels.count, data->shapes.count);
    if (is_all_borrowed(data)) {
        printf(", all borrowed, so their own speed is not known\n");
    } else {
        printf("\n  Beside the fastest kernel that was timed at each shape:\n");
        print_speeds("before", job->before);
        print_speeds("now, on unseen layers", job->held_out);
    }
    (void)fflush(stdout);
}

/* Of each operation that is wanted, and that the journals cover widely enough. */
static timings_list load_operations(const catalog *target, const options *given, const char *folder) {
    const word_list *named = &given->operands;
    timing_source present = open_source(named->count ? named->items : &folder, larger(named->count, 1));
    timing_source prior = open_source(&given->prior, given->prior != NULL);
    uint32_t operations[MXFP4_MAX_OPERATIONS];
    timings_list all = {0};
    for (size_t i = 0, count = mxfp4_list_operations(operations); i < count; i++) {
        if (!wants_operation(given, operations[i]) || !general_kernels(target, operations[i])->rules.count)
            continue;
        timings data = gather_timings(target, given, &present, &prior, operations[i]);
        if (is_wide_enough(&data))
            APPEND(&all, data);
        else
            timings_free(&data);
    }
    close_source(&present);
    close_source(&prior);
    return all;
}

/* Returns how many it could fit. */
static size_t fit_operations(const options *given, timings_list *all, general_rows *rows) {
    selection_limits limits = {given->kernels ? given->kernels : MOST_KERNELS, FEWEST_TIMINGS, ADDED_SHAPES,
                               given->largest};
    fit_job *jobs = allocate(all->count, sizeof *jobs);
    for (size_t i = 0; i < all->count; i++)
        jobs[i] =
            (fit_job){.data = &all->items[i], .room = room_for(given, all, &all->items[i]), .limits = limits};
    for (size_t i = 0; i < all->count; i++)
        jobs[i].thread = start_thread(run_fit, &jobs[i]);
    size_t fitted = 0;
    for (fit_job *job = jobs; job < jobs + all->count; job++) {
        pthread_join(job->thread, NULL);
        if (job->rules.count) {
            print_fit(job);
            replace_rows(rows, job->data, &job->costs, &job->rules);
            fitted++;
        } else {
            note(
                "%s keeps its general kernels: the journal has no sound kernel that can serve all its calls%s",
                operation_name(job->data->operation), given->largest ? " and that --largest names" : "");
        }
        free(job->rules.items);
        fitted_costs_free(&job->costs);
    }
    free(jobs);
    return fitted;
}

/* A catalog reads its general kernels once, so this takes a new one. */
static bool rewrite_header(const char *folder) {
    catalog *refitted = catalog_open(source_root());
    use_general_file(refitted, folder);
    result_list rows = load_results(folder);
    refresh_rows(refitted, &rows);
    bool written = write_header(refitted, folder, &rows);
    free(rows.items);
    catalog_close(refitted);
    return written;
}

int command_fit(const catalog *target, const options *given) {
    const char *folder = table_folder(given->out);
    timings_list all = load_operations(target, given, folder);
    lock_folder(folder);
    general_rows rows = load_general_rows(folder);
    start_compilers((int)given->jobs, false);
    size_t fitted = fit_operations(given, &all, &rows);
    if (fitted)
        save_general_rows(folder, &rows);
    else
        note("No operation was fitted; `mxfp4-tune survey` times what a fit needs");
    bool written = fitted && rewrite_header(folder);
    stop_compilers();
    for (size_t i = 0; i < all.count; i++)
        timings_free(&all.items[i]);
    free(all.items);
    free(rows.items);
    return !written;
}
