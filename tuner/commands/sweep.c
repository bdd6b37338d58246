/* mxfp4-tune sweep: compiles configurations, and runs the conformance cases on each. */
#include "catalog/compile.h"
#include "commands.h"
#include "operation.h"
#include "random.h"
#include "support/system.h"
#include "worker/worker.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORKERS = 8 };

typedef struct choice {
    const point *at;
    size_t index; /* among the operation's legal points */
    shape size;
} choice;

typedef ARRAY_OF(choice) choice_list;

typedef struct sweep {
    const catalog *catalog;
    const options *given;
    ARRAY_OF(configuration *) kernels;
    atomic_size_t next, workers, passed, failed, skipped;
} sweep;

static shape fixed_shape_for(const options *given, uint32_t operation, size_t index) {
    static const shape ragged[] = {{.n = 72, .k = 2880}, {.n = 40, .k = 96}, {.n = 48, .k = 512}};
    uint64_t state = index + given->seed, pick = next_random(&state);
    if (given->shapes.count)
        return given->shapes.items[pick % given->shapes.count];
    shape size = ragged[pick % COUNT_OF(ragged)];
    size.n = round_up(size.n, mxfp4_fields[MXFP4_FIELD_n].uses[mxfp4_kind_of(operation)].multiple);
    return size;
}

static void list_choices(const options *given, const family *owner, uint32_t operation,
                         choice_list *choices) {
    const point_list *points = legal_points(owner->catalog, operation);
    for (size_t i = 0; i < points->count; i++) {
        choice each = {&points->items[i], i, fixed_shape_for(given, operation, i)};
        if (each.at->family != owner)
            continue;
        char name[KERNEL_NAME_BYTES];
        name_configuration(each.at, each.size.n, each.size.k, name);
        if (wants_kernel(given, name))
            APPEND(choices, each);
    }
}

typedef struct coverage {
    bool values[MAX_PARAMETERS][MAX_VALUES];
    ARRAY_OF(uint32_t) operations;
} coverage;

/* Counts the point's values, its operation among them, that are not covered yet. */
static size_t novelty(coverage *covered, const point *at, bool mark) {
    size_t count = 1;
    for (size_t i = 0; i < covered->operations.count; i++)
        count &= covered->operations.items[i] != at->operation;
    if (count && mark)
        APPEND(&covered->operations, at->operation);
    for (size_t i = 0; i < at->family->parameter_count; i++) {
        bool *seen = &covered->values[i][find_value(&at->family->parameters[i], at->values[i])];
        count += !*seen;
        *seen |= mark;
    }
    return count;
}

static void swap_choices(choice *a, choice *b) {
    choice held = *a;
    *a = *b;
    *b = held;
}

/* Shuffles, and then brings forward whichever covers most until every value is covered. */
static void keep_sample(choice_list *choices, size_t wanted, uint64_t seed) {
    for (size_t i = choices->count; i > 1; i--)
        swap_choices(&choices->items[i - 1], &choices->items[next_random(&seed) % i]);
    coverage covered = {0};
    size_t kept = 0;
    for (; kept < choices->count; kept++) {
        size_t best = kept, most = 0;
        for (size_t i = kept; i < choices->count; i++) {
            size_t count = novelty(&covered, choices->items[i].at, false);
            best = count > most ? i : best;
            most = count > most ? count : most;
        }
        if (!most)
            break;
        novelty(&covered, choices->items[best].at, true);
        swap_choices(&choices->items[kept], &choices->items[best]);
    }
    if (wanted < choices->count)
        choices->count = kept > wanted ? kept : wanted;
    free(covered.operations.items);
}

static void choose_from_family(sweep *run, const family *owner) {
    const options *given = run->given;
    uint32_t all[MXFP4_MAX_OPERATIONS];
    size_t count = given->operations.count ? given->operations.count : mxfp4_list_operations(all);
    choice_list choices = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t operation =
            given->operations.count ? operation_for(owner->kind, given->operations.items[i]) : all[i];
        if (operation && mxfp4_kind_of(operation) == owner->kind)
            list_choices(given, owner, operation, &choices);
    }
    size_t legal = choices.count;
    if (given->sample)
        keep_sample(&choices, given->sample, given->seed);
    if (legal)
        note("%s: %zu of %zu legal configurations", owner->name, choices.count, legal);
    for (size_t i = 0; i < choices.count; i++) {
        const choice *each = &choices.items[i];
        APPEND(&run->kernels, legal_configuration(owner->catalog, each->at->operation, each->index,
                                                  each->size.n, each->size.k));
    }
    free(choices.items);
}

static void choose(sweep *run) {
    const options *given = run->given;
    const catalog *target = run->catalog;
    configuration *quantizer = target->quantizer;
    for (size_t i = 0; i < given->families.count; i++) {
        const char *name = given->families.items[i];
        if (!find_family(target, name) && !(quantizer && strcmp(name, quantizer->at.family->name) == 0))
            fatal("%s has no family '%s'", target_name(), name);
    }
    for (size_t i = 0; i < target->families.count; i++)
        if (wants_family(given, target->families.items[i]->name))
            choose_from_family(run, target->families.items[i]);
    if (quantizer && wants_family(given, quantizer->at.family->name) && !given->operations.count &&
        wants_kernel(given, quantizer->name))
        APPEND(&run->kernels, quantizer);
    if (!run->kernels.count)
        fatal("no legal configuration matches");
}

static void check_one(sweep *run, worker *runner, configuration *kernel) {
    const compiled *code = compile(kernel);
    if (code->error) {
        /* The first one's whole output is enough to go on. */
        printf("FAIL %s: %s\n%s", kernel->name, code->error, run->failed++ ? "" : code->output);
        return;
    }
    resources_text used;
    failure why;
    format_resources(&code->used, used);
    if (code->hazard) {
        printf("FAIL %s %s: rejected by the gate: %s\n", kernel->name, used, code->hazard);
        run->failed++;
        return;
    }
    if (!passes_gate(code, &run->catalog->limits, &why)) {
        printf("skip %s %s: rejected by the gate: %s\n", kernel->name, used, why.message);
        run->skipped++;
        return;
    }
    if (!worker_start(runner, &why))
        fatal("%s", why.message);
    trial_result result = worker_run(
        runner, kernel,
        (trial_request){.kind = kernel == run->catalog->quantizer ? TRIAL_QUANTIZER : TRIAL_CONFORM,
                        .size = {.m = 256, .n = kernel->fixed_n, .k = kernel->fixed_k},
                        .depth = run->given->full ? CONFORMANCE_FULL : CONFORMANCE_QUICK});
    if (result.status == STATUS_OK) {
        printf("ok   %s %s\n", kernel->name, used);
        run->passed++;
        return;
    }
    bool excused = result.unknown_instruction && compiler_is_unvetted();
    printf("%s %s %s: %s: %s\n", excused ? "skip" : "FAIL", kernel->name, used, status_name(result.status),
           result.reason);
    (*(excused ? &run->skipped : &run->failed))++;
}

static void *check_kernels(void *argument) {
    sweep *run = argument;
    const options *given = run->given;
    worker runner = {
        .device = given->devices.count ? given->devices.items[run->workers++ % given->devices.count] : 0,
        .timeout = given->timeout};
    for (size_t i; (i = run->next++) < run->kernels.count;) {
        check_one(run, &runner, run->kernels.items[i]);
        (void)fflush(stdout);
    }
    worker_stop(&runner);
    return NULL;
}

static void check_all(sweep *run) {
    start_compilers((int)run->given->jobs, false);
    for (size_t i = 0; i < run->kernels.count; i++)
        request_compilation(run->kernels.items[i], COMPILE_LATER);
    pthread_t threads[MOST_WORKERS];
    size_t count = run->given->jobs < MOST_WORKERS ? run->given->jobs : MOST_WORKERS;
    for (size_t i = 0; i < count; i++)
        threads[i] = start_thread(check_kernels, run);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    stop_compilers();
    printf("%zu passed, %zu failed, %zu skipped\n", (size_t)run->passed, (size_t)run->failed,
           (size_t)run->skipped);
}

int command_sweep(const catalog *target, const options *given) {
    sweep run = {.catalog = target, .given = given};
    choose(&run);
    if (!given->list)
        check_all(&run);
    for (size_t i = 0; i < run.kernels.count; i++) {
        if (given->list)
            puts(run.kernels.items[i]->name);
        if (run.kernels.items[i]->fixed_n)
            configuration_free(run.kernels.items[i]);
    }
    free(run.kernels.items);
    return run.failed != 0;
}
