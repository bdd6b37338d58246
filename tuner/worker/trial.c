#include "trial.h"

#include "catalog/compile.h"
#include "context.h"
#include "support/system.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* More than are ever timed in alternation. */
enum { LOADED_KERNELS = 24, CODE_MIB = 64, PROBLEM_SEED = 1 };

typedef struct loaded {
    trial_kernel subject;
    uint64_t last_use; /* 0 in a free slot */
    text code;
    void *library;
    mxfp4_single_table table;
    mxfp4_context *context;
    stopwatch *watch;
    uint32_t watched_m;
    double watched_sample_us;
} loaded;

static struct {
    int device;
    device_facts facts;
    problem *exact, *order_probes[MOST_ORDER_PROBES];
    cold_weights *weights;
    loaded kernels[LOADED_KERNELS];
    uint64_t uses;
} bench;

static verdict judged(outcome result, const char *what, const char *cause) {
    return make_verdict(result, "%s: %s", what, cause);
}

trial_greeting trial_open(int device) {
    trial_greeting greeting = {.device_count = device_count()};
    bench.device = device;
    if (device >= greeting.device_count)
        greeting.verdict = judged(OUTCOME_REFUSED, "there is no such device",
                                  greeting.device_count ? "the index is too high" : "none was found");
    else if (!device_open(device, &bench.facts))
        greeting.verdict = judged(OUTCOME_FAULT, "it does not open", device_error());
    greeting.facts = bench.facts;
    return greeting;
}

static void drop_watch(loaded *slot) {
    stopwatch_destroy(slot->watch);
    slot->watch = NULL;
}

static void unload(loaded *slot) {
    drop_watch(slot);
    mxfp4_close(slot->context);
    if (slot->library)
        dlclose(slot->library);
    free(slot->code.items);
    memset(slot, 0, sizeof *slot);
}

static bool load_code(loaded *slot, failure *why) {
    mxfp4_kernel *kernel = &slot->subject.kernel;
    if (!target_is_host()) {
        bool read = read_file(slot->subject.path, (size_t)CODE_MIB << 20, &slot->code, why);
        kernel->code = slot->code.items;
        return read;
    }
    char *path = format_string("%s" LOADABLE_ENDING, slot->subject.path);
    char *symbol = format_string("%s_code", kernel->name);
    slot->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    kernel->code = slot->library ? dlsym(slot->library, symbol) : NULL;
    free(symbol);
    free(path);
    return kernel->code || refuse(why, "%s", dlerror());
}

static bool load(loaded *slot, const trial_kernel *subject, failure *why) {
    slot->subject = *subject;
    mxfp4_kernel *kernel = &slot->subject.kernel;
    kernel->name = slot->subject.name;
    for (size_t i = 0; i < kernel->launch_count; i++)
        kernel->launches[i].symbol = slot->subject.symbols[i];
    if (!load_code(slot, why))
        return false;
    mxfp4_make_single_table(&slot->table, kernel, subject->operation);
    mxfp4_status status = mxfp4_open_table(bench.device, &slot->table.table, &slot->context);
    return status == MXFP4_OK || refuse(why, "%s", mxfp4_status_string(status));
}

/* Loads it in place of the kernel that has been idle longest, unless it is there already. */
static loaded *find_loaded(const trial_kernel *subject, failure *why) {
    loaded *found = NULL, *oldest = bench.kernels;
    for (loaded *slot = bench.kernels; slot < bench.kernels + LOADED_KERNELS; slot++) {
        if (slot->last_use && strcmp(slot->subject.path, subject->path) == 0)
            found = slot;
        if (slot->last_use < oldest->last_use)
            oldest = slot;
    }
    if (!found) {
        unload(found = oldest);
        if (!load(found, subject, why)) {
            unload(found);
            return NULL;
        }
    }
    found->last_use = ++bench.uses;
    return found;
}

static verdict prepare(const shape *size) {
    for (size_t i = 0; i < LOADED_KERNELS; i++)
        drop_watch(&bench.kernels[i]);
    cold_weights_destroy(bench.weights);
    problem_destroy(bench.exact);
    for (size_t i = 0; i < MOST_ORDER_PROBES; i++) {
        problem_destroy(bench.order_probes[i]);
        bench.order_probes[i] = NULL;
    }
    problem_spec spec = spec_of_shape(size, PROBLEM_SEED);
    bench.exact = problem_create(&spec);
    bench.weights = bench.exact ? cold_weights_create(bench.exact, &bench.facts) : NULL;
    return bench.weights ? (verdict){0} : judged(OUTCOME_FAULT, "cannot set up the problem", device_error());
}

static verdict take_sample(loaded *slot, const trial_request *request, double *microseconds) {
    if (slot->watched_m != request->size.m || slot->watched_sample_us != request->sample_us)
        drop_watch(slot);
    if (!slot->watch)
        slot->watch = stopwatch_create(bench.weights, slot->context, request->size.m, request->timing,
                                       request->sample_us);
    slot->watched_m = request->size.m;
    slot->watched_sample_us = request->sample_us;
    if (!slot->watch || !stopwatch_sample(slot->watch, microseconds))
        return judged(OUTCOME_FAULT, "timing failed", device_error());
    return (verdict){0};
}

static verdict take_digest(const loaded *slot, uint32_t m, uint64_t *digest) {
    problem_spec specs[MOST_ORDER_PROBES];
    size_t count = order_probes(problem_specification(bench.exact), specs);
    verdict result = {0};
    for (size_t i = 0; i < count && result.outcome == OUTCOME_OK; i++) {
        if (!bench.order_probes[i])
            bench.order_probes[i] = problem_create(&specs[i]);
        if (!bench.order_probes[i])
            return judged(OUTCOME_FAULT, "cannot set up the problem", device_error());
        result = digest_first_row(bench.order_probes[i], slot->context, m, digest);
    }
    return result;
}

static verdict verify(const loaded *slot, const trial_request *request) {
    verdict result = verify_problem(bench.exact, slot->context, request->size.m, request->runs);
    if (result.outcome == OUTCOME_OK && request->runs > 1)
        result = verify_hostile_inputs(bench.exact, slot->context, request->size.m);
    return result;
}

static verdict check_conformance(const loaded *slot, const trial_request *request) {
    const trial_kernel *subject = &slot->subject;
    conformance_subject checked = {&subject->kernel, subject->operation, subject->fixed_n, subject->fixed_k};
    char *vectors = format_string("%s/tests/vectors", source_root());
    verdict result = request->kind == TRIAL_QUANTIZER
                         ? check_quantizer(slot->context, vectors)
                         : check_kernel(bench.device, &checked, request->depth, vectors);
    free(vectors);
    return result;
}

trial_reply trial_serve(const trial_request *request) {
    if (request->kind == TRIAL_PREPARE)
        return (trial_reply){.verdict = prepare(&request->size)};
    failure why;
    loaded *slot = find_loaded(&request->subject, &why);
    if (!slot)
        return (trial_reply){.verdict = judged(OUTCOME_REFUSED, "it does not load", why.message)};
    trial_reply reply = {0};
    switch (request->kind) {
    case TRIAL_VERIFY: reply.verdict = verify(slot, request); break;
    case TRIAL_TIME: reply.verdict = take_sample(slot, request, &reply.microseconds); break;
    case TRIAL_DIGEST: reply.verdict = take_digest(slot, request->size.m, &reply.digest); break;
    default: reply.verdict = check_conformance(slot, request);
    }
    return reply;
}
