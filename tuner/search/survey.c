#include "survey.h"

#include "catalog/compile.h"
#include "fit/selection.h"
#include "fit/sources.h"
#include "measure.h"
#include "strategy.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double EXPLORING_SHARE = 0.62; /* of the budget */

enum {
    VERIFICATIONS = 2,  /* of each kernel; `check` later runs the chosen ones through every case */
    FEWEST_A_VISIT = 8, /* fewer kernels are not worth setting a problem up for */
    REQUESTS_A_VISIT = 8,
    REQUESTS_A_JOB = 2,
    CONFIRMING_PASSES = 3,
    ADDED_SHAPES = 2000, /* few, since the device waits for the choice */
    REPORT_SECONDS = 15
};

/* A kernel is timed where its fitted estimate is within this ratio of the least. */
static const float CLOSE_RATIO = 1.25F;

typedef struct survey_shape {
    shape size;
    bool done; /* in the current phase */
} survey_shape;

typedef struct survey {
    device_worker *device;
    const config *settings;
    const char *folder;
    uint32_t compute_units;
    double deadline, last_report;
    ARRAY_OF(survey_shape) shapes;
    ARRAY_OF(configuration *) compiling;
    map winners;       /* the points that were fastest at some shape, whatever the operation */
    map verifications; /* by kernel: how many it has had */
    size_t timings;
    timing_source prior;
} survey;

static bool is_over(const survey *self) {
    return interrupted || self->device->state == DEVICE_LOST || seconds_now() > self->deadline;
}

static void reopen_journal(survey *self) {
    journal_close(self->device->log);
    self->device->log = journal_open(self->folder, true);
}

static void time_candidate(survey *self, screening *round, candidate *who) {
    size_t *verified = map_get(&self->verifications, who->kernel->name);
    if (!verified)
        map_put(&self->verifications, who->kernel->name, verified = allocate(1, sizeof *verified));
    screen_candidate(round, who, (*verified)++ < VERIFICATIONS);
    self->timings += who->status == STATUS_OK && !is_halted(self->device);
}

static screening begin_visit(survey *self, candidate_set *set) {
    self->device->all = set;
    self->device->state = DEVICE_WORKING;
    return begin_screening(self->device);
}

static void end_visit(survey *self, screening *round, const char *activity) {
    char name[SHAPE_NAME_BYTES];
    if (self->device->state == DEVICE_SETUP_FAILED)
        note("left out %s: %s", shape_name(&self->device->all->size, name), self->device->trouble.message);
    end_screening(round);
    self->device->all = NULL;
    if (seconds_now() > self->last_report + REPORT_SECONDS) {
        note("%s: %zu timings so far", activity, self->timings);
        self->last_report = seconds_now();
    }
}

static const char *point_key(const configuration *kernel, char key[KERNEL_NAME_BYTES]) {
    point any = kernel->at;
    any.operation = operation_for(mxfp4_kind_of(any.operation), OP_W4A16);
    name_configuration(&any, 0, 0, key);
    return key;
}

static size_t count_compiling(survey *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->compiling.count; i++)
        if (!is_compiled(self->compiling.items[i]))
            self->compiling.items[kept++] = self->compiling.items[i];
    return self->compiling.count = kept;
}

static void request(survey *self, configuration *kernel) {
    for (size_t i = 0; i < self->compiling.count; i++)
        if (self->compiling.items[i] == kernel)
            return;
    if (!request_compilation(kernel, COMPILE_LATER))
        APPEND(&self->compiling, kernel);
}

/* On the cpu target a compiler would disturb the timing. */
static void await_compilers_on_host(survey *self) {
    while (target_is_host() && count_compiling(self) && !interrupted)
        await_any_compilation();
}

/* Keeps the compilers busy with what this shape makes look promising, for the shapes to come. What won under
 * another operation comes first. */
static void request_promising(survey *self, candidate_set *set, search *state) {
    size_t busy = count_compiling(self);
    size_t most = smaller(busy + REQUESTS_A_VISIT, REQUESTS_A_JOB * self->settings->given->jobs);
    char key[KERNEL_NAME_BYTES];
    for (size_t i = 0; i < set->candidates.count && self->compiling.count < most; i++) {
        candidate *each = &set->candidates.items[i];
        if (is_open(each) && map_get(&self->winners, point_key(each->kernel, key)))
            request(self, each->kernel);
    }
    for (candidate *next; self->compiling.count < most && (next = search_propose_likeliest(state));)
        request(self, next->kernel);
    await_compilers_on_host(self);
}

static void note_winner(survey *self, const candidate_set *set, const screening *round) {
    char key[KERNEL_NAME_BYTES];
    for (const candidate *each = set->candidates.items; each < set->candidates.items + set->candidates.count;
         each++)
        if (each->tried && each->microseconds == round->best && round->timed >= FEWEST_A_VISIT)
            map_put(&self->winners, point_key(each->kernel, key), self);
}

static size_t count_open(const candidate_set *set, bool only_compiled) {
    size_t count = 0;
    for (const candidate *each = set->candidates.items; each < set->candidates.items + set->candidates.count;
         each++)
        count += is_open(each) && (!only_compiled || is_compiled(each->kernel));
    return count;
}

static void explore_candidate(survey *self, screening *round, search *state, candidate *who) {
    if (!who || who->tried)
        return;
    if (!who->proposed)
        search_include(state, who);
    time_candidate(self, round, who);
    search_observe(state, who);
}

/* Returns whether the shape has had all its trials. */
static bool explore_shape(survey *self, candidate_set *set) {
    screening round = begin_visit(self, set);
    search *state = search_create(self->settings, set);
    for (candidate *each = set->candidates.items; each < set->candidates.items + set->candidates.count;
         each++) {
        each->wanted &= !each->kernel->fixed_n;
        if (!each->kernel->fixed_n && recall_candidate(&round, each)) {
            search_include(state, each);
            search_observe(state, each);
        }
    }
    size_t trials = self->settings->trials;
    size_t wanted = round.timed < trials ? smaller(trials - round.timed, count_open(set, false)) : 0;
    if (wanted && (target_is_host() || count_open(set, true) >= smaller(wanted, FEWEST_A_VISIT))) {
        explore_candidate(self, &round, state, set->fallback);
        explore_candidate(self, &round, state, set->incumbent);
        for (candidate *next; round.timed < trials && !is_over(self) && !is_halted(self->device) &&
                              (next = search_propose_compiled(state));)
            explore_candidate(self, &round, state, next);
    } else if (wanted && count_compiling(self)) {
        await_any_compilation();
    }
    bool explored = round.timed >= trials || !count_open(set, false) || is_halted(self->device);
    note_winner(self, set, &round);
    if (wanted)
        request_promising(self, set, state);
    search_destroy(state);
    end_visit(self, &round, "exploring");
    return explored;
}

/* A shape with too few compiled kernels is passed over, and met again. */
static void explore(survey *self) {
    for (bool more = true; more && !is_over(self); reopen_journal(self)) {
        more = false;
        for (survey_shape *each = self->shapes.items;
             each < self->shapes.items + self->shapes.count && !is_over(self); each++) {
            if (each->done)
                continue;
            shape invariant = each->size;
            invariant.batch_invariant = true;
            batch *planned = plan_batch(self->settings, &each->size, 1, self->compute_units);
            set_incumbent(self->settings, planned->sets,
                          default_kernel(self->settings->catalog, &invariant, self->compute_units),
                          self->compute_units);
            each->done = explore_shape(self, planned->sets);
            more |= !each->done;
            batch_free(planned);
        }
    }
    for (size_t i = 0; i < self->compiling.count; i++)
        withdraw_compilation(self->compiling.items[i]);
    self->compiling.count = 0;
}

/* A fit of one operation, with the kernels that it would choose, and those that it would with more room. */
typedef struct shortlist {
    timings data;
    fitted_costs costs;
    rule_list likely, possible;
} shortlist;

static shortlist *make_shortlist(survey *self, uint32_t operation) {
    shortlist *list = allocate(1, sizeof *list);
    timing_source present = {{&self->device->log, 1, 1}, self->device->setup};
    list->data =
        gather_timings(self->settings->catalog, self->settings->given, &present, &self->prior, operation);
    if (!list->data.kernels.count)
        return list;
    size_t count = list->data.shapes.count;
    bool *training = memset(allocate(count, sizeof(bool)), true, count);
    list->costs = fit_costs(&list->data, training);
    list->likely =
        select_kernels(&list->data, training, &list->costs, (selection_limits){56, 2, ADDED_SHAPES, NULL});
    list->possible =
        select_kernels(&list->data, training, &list->costs, (selection_limits){160, 1, ADDED_SHAPES, NULL});
    for (size_t i = 0; i < list->likely.count; i++)
        request(self, list->data.kernels.items[list->likely.items[i].kernel].kernel);
    for (size_t i = 0; i < list->possible.count; i++)
        request(self, list->data.kernels.items[list->possible.items[i].kernel].kernel);
    free(training);
    return list;
}

static void shortlist_free(void *argument) {
    shortlist *list = argument;
    free(list->likely.items);
    free(list->possible.items);
    fitted_costs_free(&list->costs);
    timings_free(&list->data);
    free(list);
}

/* Adds the library's pick from the rules, then its pick from the rest, and so on. */
static void add_picks(const survey *self, const shortlist *list, const rule_list *rules, const shape *size,
                      size_t count, candidate_set *set) {
    rule_list left = {0};
    for (size_t i = 0; i < rules->count; i++)
        APPEND(&left, rules->items[i]);
    float least = INFINITY;
    for (mxfp4_general *rule;
         count-- > 0 && left.count && (rule = picked_rule(&list->data, &list->costs, &left, size));) {
        float estimate =
            mxfp4_estimate_call_ns(&list->costs.kernels[rule->kernel], self->compute_units, size);
        least = fminf(least, estimate);
        if (estimate <= CLOSE_RATIO * least)
            include_candidate(self->settings, set, list->data.kernels.items[rule->kernel].kernel,
                              self->compute_units);
        *rule = left.items[--left.count];
    }
    free(left.items);
}

/* Times the picks that are compiled and have no timing there, and with them the default, for comparison.
 * Returns whether none is left waiting for a compiler. */
static bool confirm_shape(survey *self, const shortlist *list, const shape *size) {
    enum { LIKELY_PICKS = 6, POSSIBLE_PICKS = 10, INVARIANT_PICKS = 2 };
    candidate_set set = {.size = *size};
    shape invariant = *size;
    invariant.batch_invariant = true;
    include_candidate(self->settings, &set,
                      default_kernel(self->settings->catalog, size, self->compute_units),
                      self->compute_units);
    add_picks(self, list, &list->likely, size, LIKELY_PICKS, &set);
    add_picks(self, list, &list->possible, size, POSSIBLE_PICKS, &set);
    add_picks(self, list, &list->likely, &invariant, INVARIANT_PICKS, &set);
    set.fallback = set.candidates.items;
    screening round = begin_visit(self, &set);
    ARRAY_OF(candidate *) ready = {0};
    size_t waiting = 0;
    for (candidate *each = set.candidates.items; each < set.candidates.items + set.candidates.count; each++) {
        if (recall_candidate(&round, each) || each->over_cap || was_timed(&list->data, each->kernel, size))
            continue;
        if (request_compilation(each->kernel, COMPILE_NOW))
            APPEND(&ready, each);
        else
            waiting++;
    }
    if (waiting && ready.count < FEWEST_A_VISIT)
        ready.count = 0;
    if (ready.count && !set.fallback->tried)
        time_candidate(self, &round, set.fallback);
    for (size_t i = 0; i < ready.count && !is_halted(self->device); i++)
        if (!ready.items[i]->tried)
            time_candidate(self, &round, ready.items[i]);
    end_visit(self, &round, "confirming");
    free((void *)ready.items);
    free(set.candidates.items);
    return !waiting;
}

/* Returns whether it found anything to time. */
static bool confirm(survey *self) {
    size_t before = self->timings;
    map shortlists = {0}; /* by operation */
    for (size_t i = 0; i < self->shapes.count; i++)
        self->shapes.items[i].done = false;
    for (bool more = true; more && !is_over(self); reopen_journal(self)) {
        more = false;
        for (survey_shape *each = self->shapes.items;
             each < self->shapes.items + self->shapes.count && !is_over(self); each++) {
            const char *operation = operation_name(each->size.operation);
            shortlist *list = map_get(&shortlists, operation);
            if (!list)
                map_put(&shortlists, operation, list = make_shortlist(self, each->size.operation));
            await_compilers_on_host(self);
            each->done = each->done || confirm_shape(self, list, &each->size);
            more |= !each->done;
        }
        if (more)
            await_any_compilation();
    }
    map_free(&shortlists, shortlist_free);
    return self->timings > before;
}

/* The layers come shuffled, so that a short budget thins every kind of shape alike. Within a layer the
 * largest M comes first, since its problem serves the others. */
static int compare_for_survey(const void *a, const void *b) {
    const shape *left = &((const survey_shape *)a)->size, *right = &((const survey_shape *)b)->size;
    int order = ORDER_OF(mxfp4_hash_shape(left, 0), mxfp4_hash_shape(right, 0));
    return order ? order : compare_shapes(right, left);
}

size_t survey_shapes(device_worker *device, const char *folder, double start) {
    const config *settings = device->settings;
    survey self = {device,
                   settings,
                   folder,
                   device->runner.greeting.facts.info.compute_units,
                   .last_report = start,
                   .prior = open_source(&settings->given->prior, settings->given->prior != NULL)};
    for (size_t i = 0; i < settings->shapes.count; i++) {
        shape size = settings->shapes.items[i];
        APPEND(&self.shapes, (survey_shape){size, has_operation(&self.prior, size.operation)});
        request(&self, default_kernel(settings->catalog, &size, self.compute_units));
    }
    SORT(&self.shapes, compare_for_survey);
    reopen_journal(&self);
    await_compilers_on_host(&self);
    double budget = settings->budget > 0 ? settings->budget : INFINITY;
    self.deadline = start + EXPLORING_SHARE * budget;
    explore(&self);
    self.deadline = start + budget;
    for (int pass = 0; pass < CONFIRMING_PASSES && confirm(&self); pass++)
        continue;
    journal_close(device->log);
    device->log = NULL;
    close_source(&self.prior);
    map_free(&self.winners, NULL);
    map_free(&self.verifications, free);
    free((void *)self.compiling.items);
    free(self.shapes.items);
    return self.timings;
}
