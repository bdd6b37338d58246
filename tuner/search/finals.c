#include "finals.h"

#include "catalog/compile.h"
#include "choice.h"
#include "store/layout.h"
#include "support/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEAT_SIZE = 12, HEAT_SAMPLES = 5, HEAT_SAMPLE_US = 500 };
enum {
    CHALLENGERS = 4,
    FINAL_SAMPLES = 21,
    FEWEST_FINAL_SAMPLES = 7,
    FINAL_SAMPLE_US = 1000,
    FINALIST_US = 60000
};

/* How far behind the best of the screening a candidate may be, and go on. */
static const double HEAT_RATIO = 1.25, HELD_RATIO = 1.05;

typedef struct member {
    candidate *who;
    double samples[FINAL_SAMPLES];
    summary time;
} member;

typedef struct timing_round {
    member members[HEAT_SIZE];
    size_t count, samples;
} timing_round;

typedef ARRAY_OF(candidate *) ranking;

static void add_member(timing_round *group, candidate *who) {
    for (size_t i = 0; i < group->count; i++)
        if (group->members[i].who == who)
            return;
    group->members[group->count++].who = who;
}

/* Each pass over the members starts one place further on, so that neither a drifting clock nor the kernel
 * that ran before favours any. Members that fail are dropped. */
static void time_in_rotation(device_worker *self, timing_round *group, const char *round, double sample_us) {
    for (size_t sample = 0; sample < group->samples; sample++) {
        for (size_t i = 0; i < group->count; i++) {
            member *each = &group->members[(i + sample) % group->count];
            if (each->who->status == STATUS_OK)
                sample_candidate(self, each->who, round, sample_us, &each->samples[sample]);
        }
    }
    size_t kept = 0;
    for (member *each = group->members; each < group->members + group->count; each++) {
        if (each->who->status != STATUS_OK || is_halted(self))
            continue;
        each->time = summarize(each->samples, group->samples);
        record_time(self, each->who, round, each->time);
        group->members[kept++] = *each;
    }
    group->count = kept;
}

static int compare_screened(const void *a, const void *b) {
    const candidate *left = *(const candidate *const *)a, *right = *(const candidate *const *)b;
    int order = ORDER_OF(left->microseconds, right->microseconds);
    return order ? order : ORDER_OF(left, right);
}

static int compare_medians(const void *a, const void *b) {
    const member *left = a, *right = b;
    int order = ORDER_OF(left->time.median, right->time.median);
    return order ? order : ORDER_OF(left->who, right->who);
}

static ranking rank_challengers(const candidate_set *all) {
    ranking ranked = {0};
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++)
        if (each->tried && each->status == STATUS_OK && each != all->fallback)
            APPEND(&ranked, each);
    SORT(&ranked, compare_screened);
    return ranked;
}

static bool is_within(const ranking *ranked, size_t index, double ratio) {
    return index < ranked->count &&
           ranked->items[index]->microseconds <= ratio * ranked->items[0]->microseconds;
}

/* Where more candidates are close than the final has places, times them again to rank them better. */
static void run_heat(device_worker *self, ranking *ranked) {
    timing_round heat = {.samples = HEAT_SAMPLES};
    while (heat.count < HEAT_SIZE && is_within(ranked, heat.count, HEAT_RATIO))
        add_member(&heat, ranked->items[heat.count]);
    if (heat.count <= CHALLENGERS || is_simulated(self))
        return;
    size_t started = heat.count;
    time_in_rotation(self, &heat, "heat", HEAT_SAMPLE_US);
    sort_items(heat.members, heat.count, sizeof(member), compare_medians);
    for (size_t i = 0; i < heat.count; i++)
        ranked->items[i] = heat.members[i].who;
    memmove(ranked->items + heat.count, ranked->items + started,
            (ranked->count - started) * sizeof(candidate *));
    ranked->count -= started - heat.count;
}

static bool verify_in_full(device_worker *self, candidate *who) {
    if (who->status == STATUS_OK && !who->fully_verified)
        who->fully_verified = verify_candidate(self, who, "final", self->all->size.m, 1);
    return who->status == STATUS_OK && who->fully_verified;
}

static void add_finalists(device_worker *self, result_store *store, const ranking *ranked,
                          timing_round *final) {
    size_t places = is_simulated(self) ? 1 : CHALLENGERS, next = 0;
    for (; next < ranked->count && final->count < places; next++) {
        candidate *each = ranked->items[next];
        if (final->count && each->microseconds > HEAT_RATIO * final->members[0].who->microseconds)
            break;
        if (verify_in_full(self, each))
            add_member(final, each);
    }
    for (; next < ranked->count && !is_simulated(self); next++) {
        if (is_within(ranked, next, HELD_RATIO) && store_holds(store, ranked->items[next]->kernel) &&
            verify_in_full(self, ranked->items[next])) {
            add_member(final, ranked->items[next]);
            break;
        }
    }
    candidate *incumbent = self->all->incumbent;
    if (incumbent && incumbent != self->all->fallback && verify_in_full(self, incumbent))
        add_member(final, incumbent);
    if (verify_in_full(self, self->all->fallback))
        add_member(final, self->all->fallback);
}

static size_t final_samples(const device_worker *self, const timing_round *final) {
    if (is_simulated(self) || !final->count)
        return 1;
    double affordable = FINALIST_US / final->members[0].who->microseconds;
    return (size_t)fmax(FEWEST_FINAL_SAMPLES, fmin(FINAL_SAMPLES, affordable));
}

/* What an ordinary call of a batch-invariant shape runs. */
static configuration *unconstrained_kernel(const device_worker *self, result_store *store) {
    shape ordinary = self->all->size;
    ordinary.batch_invariant = false;
    result row;
    failure why;
    configuration *kernel =
        store_find(store, &ordinary, &row)
            ? find_configuration(self->settings->catalog, row.kernel, ordinary.operation, &why)
            : default_kernel(self->settings->catalog, &ordinary,
                             self->runner.greeting.facts.info.compute_units);
    return kernel && !compile(kernel)->error && !compile(kernel)->hazard ? kernel : NULL;
}

static const member *find_member(const timing_round *group, const configuration *kernel) {
    for (size_t i = 0; kernel && i < group->count; i++)
        if (strcmp(group->members[i].who->kernel->name, kernel->name) == 0)
            return &group->members[i];
    return NULL;
}

static bool conforms(device_worker *self, result_store *store, candidate *who) {
    trial_result answer;
    if (store_conforms(store, who->kernel))
        return true;
    if (!run_trial(self, who, "check", self->all->size.m, (trial_request){.kind = TRIAL_CONFORM}, &answer))
        return false;
    store_note_conformance(store, who->kernel);
    return true;
}

/* Tests the family's claim that it sums in the default's order. */
static bool matches_default_bits(device_worker *self, candidate *who) {
    trial_request request = {.kind = TRIAL_DIGEST};
    trial_result own, expected;
    if (!run_trial(self, self->all->fallback, "check", 1, request, &expected) ||
        !run_trial(self, who, "check", self->all->size.m, request, &own))
        return false;
    if (own.digest != expected.digest)
        reject_candidate(self, who, "check", STATUS_WRONG,
                         "its bits differ from those of the batch-invariant default, whose order it claims");
    return own.digest == expected.digest;
}

/* Verifies it at the ends of the range of M that its row will serve, and of the wider range that it would get
 * if the neighbouring rows were deleted. */
static bool serves_its_range(device_worker *self, const result_store *store, candidate *who) {
    const shape *size = &self->all->size;
    uint32_t lower_m = 0, higher_m = 0;
    store_neighbours(store, size, &lower_m, &higher_m);
    uint64_t limit = self->settings->partial_sums_bytes;
    m_range range = serving_range(size, lower_m, higher_m, who->kernel, limit);
    m_range widest = serving_range(size, 0, 0, who->kernel, limit);
    uint32_t ragged = (range.first + (range.last - range.first) / 3) | 1;
    const uint32_t rows[] = {size->m,      range.first,
                             range.last,   ragged <= range.last ? ragged : range.last,
                             widest.first, widest.last};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool repeated = false;
        for (size_t j = 0; j < i; j++)
            repeated |= rows[j] == rows[i];
        if (!repeated && !verify_candidate(self, who, "check", rows[i], i == 0 ? 2 : 1))
            return false;
    }
    return true;
}

static bool passes_checks(device_worker *self, result_store *store, candidate *who) {
    return serves_its_range(self, store, who) && conforms(self, store, who) &&
           (!self->all->size.batch_invariant || matches_default_bits(self, who));
}

static const member *pick(const device_worker *self, result_store *store, const timing_round *final,
                          const candidate *ordinary_call) {
    contender contenders[HEAT_SIZE];
    for (size_t i = 0; i < final->count; i++) {
        const candidate *who = final->members[i].who;
        contenders[i] = (contender){.time = final->members[i].time,
                                    .held = store_holds(store, who->kernel),
                                    .eligible = !who->over_cap && who != ordinary_call,
                                    .is_default = who == self->all->fallback};
    }
    int index = choose_winner(contenders, final->count, final->samples);
    return index >= 0 && (size_t)index < final->count ? &final->members[index] : NULL;
}

static void fill_row(const device_worker *self, const timing_round *final, const member *winner,
                     const candidate *ordinary_call, result *row) {
    const candidate_set *all = self->all;
    row->kernel = keep_string(winner->who->kernel->name);
    row->source_hash = winner->who->kernel->source_hash;
    row->code_hash = code_hash(winner->who->kernel);
    row->default_kernel = keep_string(all->fallback->kernel->name);
    for (size_t i = 0; i < all->candidates.count; i++)
        row->candidates += all->candidates.items[i].tried && all->candidates.items[i].status == STATUS_OK;
    if (is_simulated(self))
        return;
    const member *fallback = find_member(final, all->fallback->kernel);
    const member *ordinary = find_member(final, ordinary_call->kernel);
    row->median_us = winner->time.median;
    row->spread_us = winner->time.spread;
    row->samples = final->samples;
    /* These two only serve to state ratios, which a busy machine would make up. */
    bool steady = is_steady(winner->time);
    row->default_us = steady && fallback && is_steady(fallback->time) ? fallback->time.median : 0;
    row->unconstrained_us = steady && ordinary && is_steady(ordinary->time) ? ordinary->time.median : 0;
}

/* A batch-invariant winner is compared with the default, bit for bit, so that must be sound. */
static bool can_go_on(const device_worker *self) {
    return !is_halted(self) && (!self->all->size.batch_invariant || self->all->fallback->status == STATUS_OK);
}

bool run_finals(device_worker *self, result_store *store, result *row) {
    ranking ranked = rank_challengers(self->all);
    run_heat(self, &ranked);
    candidate ordinary_call = {0};
    if (self->all->size.batch_invariant && !is_simulated(self))
        ordinary_call.kernel = unconstrained_kernel(self, store);
    bool decided = false;
    while (!decided && can_go_on(self)) { /* repeats only after rejecting a candidate */
        timing_round final = {0};
        add_finalists(self, store, &ranked, &final);
        final.samples = final_samples(self, &final);
        if (ordinary_call.kernel && !find_member(&final, ordinary_call.kernel) &&
            verify_in_full(self, &ordinary_call))
            add_member(&final, &ordinary_call);
        size_t started = final.count;
        time_in_rotation(self, &final, "final", FINAL_SAMPLE_US);
        if (final.count < started)
            continue;
        const member *winner = pick(self, store, &final, &ordinary_call);
        if (!winner)
            break;
        decided = passes_checks(self, store, winner->who);
        if (decided)
            fill_row(self, &final, winner, &ordinary_call, row);
    }
    free(ranked.items);
    return decided;
}
