#include "screen.h"

#include "catalog/compile.h"
#include "strategy.h"
#include "support/map.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_US = 200,
    SAMPLES = 3,
    FEWEST_TRIALS = 6,
    CHECKED_ELEMENTS = 1 << 21,
    FEWEST_CHECKED_ROWS = 261
};

/* One sample is enough for a candidate that is this much slower than the best. */
static const double HOPELESS_RATIO = 1.5;

typedef struct memory {
    uint64_t source_hash;
    candidate_status status;
    double microseconds;
} memory;

typedef struct screening {
    device_worker *at;
    const screen_terms *terms;
    search *state;
    map memories; /* by kernel */
    ARRAY_OF(candidate *) pending;
    size_t timed, tried, expected;
    double best;
    bool ran_to_end; /* the strategy had nothing more to propose */
} screening;

static void remember(const journal_entry *entry, void *argument) {
    map *memories = argument;
    if (entry->status == STATUS_OK && strcmp(entry->round, "screen") != 0)
        return;
    memory *known = map_get(memories, entry->kernel);
    if (!known)
        map_put(memories, entry->kernel, known = allocate(1, sizeof *known));
    *known = (memory){entry->source_hash, entry->status, entry->median_us};
}

static const memory *recall(const screening *round, const candidate *who) {
    const memory *known = map_get(&round->memories, who->kernel->name);
    return known && known->source_hash == who->kernel->source_hash ? known : NULL;
}

/* Limits change and a failure to compile may pass, so those verdicts are reached anew, but written down only
 * once. */
static void turn_away(screening *round, candidate *who, candidate_status why, const char *reason) {
    const memory *known = recall(round, who);
    who->tried = true;
    who->status = why;
    if (!known || known->status != why || why == STATUS_COMPILE)
        reject_candidate(round->at, who, "screen", why, reason);
}

static void turn_away_over_cap(screening *round) {
    candidate_set *all = round->at->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        round->expected += !each->over_cap;
        if (!each->over_cap || each == all->fallback)
            continue;
        failure why;
        refuse(&why, "partial_sums_bytes: %llu, over the limit of %llu",
               (unsigned long long)partial_sum_bytes(each->kernel, &all->size),
               (unsigned long long)round->at->settings->partial_sums_bytes);
        turn_away(round, each, STATUS_GATE, why.message);
    }
}

/* Checking a large output takes far longer than timing it, so all but the finalists get a ragged part. */
static uint32_t checked_rows(const shape *size) {
    uint32_t columns = shape_kind(size) == MXFP4_KIND_EXPERTS ? size->k : size->n;
    uint32_t rows = (CHECKED_ELEMENTS / columns) | 1;
    rows = rows < FEWEST_CHECKED_ROWS ? FEWEST_CHECKED_ROWS : rows;
    return size->m < 2 * rows ? size->m : rows;
}

static void measure(screening *round, candidate *who) {
    device_worker *at = round->at;
    uint32_t rows = checked_rows(&at->all->size);
    if (!verify_candidate(at, who, "screen", rows, 1))
        return;
    who->fully_verified = rows == at->all->size.m;
    double samples[SAMPLES];
    size_t count = 0;
    do {
        if (!sample_candidate(at, who, "screen", SAMPLE_US, &samples[count++]))
            return;
    } while (count < SAMPLES && samples[0] < HOPELESS_RATIO * round->best && !is_simulated(at));
    summary time = summarize(samples, count);
    who->microseconds = time.median;
    record_time(at, who, "screen", time);
}

static bool stands(const screening *round, const memory *known) {
    if (!known || known->status == STATUS_COMPILE || known->status == STATUS_GATE)
        return false;
    return known->status == STATUS_OK || known->status == STATUS_WRONG || !round->at->settings->given->retune;
}

static void try_candidate(screening *round, candidate *who) {
    const compiled *code = compile(who->kernel);
    const memory *known = recall(round, who);
    failure why;
    if (code->error) {
        turn_away(round, who, STATUS_COMPILE, code->error);
    } else if ((who != round->at->all->fallback || code->hazard) &&
               !passes_gate(code, &round->at->settings->limits, &why)) {
        turn_away(round, who, STATUS_GATE, why.message);
    } else if (stands(round, known)) {
        who->status = known->status;
        who->microseconds = known->microseconds;
    } else {
        measure(round, who);
    }
    who->tried = true;
    round->tried++;
    if (who->status == STATUS_OK) {
        round->timed++;
        round->best = fmin(round->best, who->microseconds);
    }
}

static bool may_propose(const screening *round) {
    uint64_t trials = round->at->settings->trials;
    return !trials || round->timed + round->pending.count < trials;
}

/* Takes it off the list. */
static candidate *take_compiled(screening *round) {
    candidate **pending = round->pending.items, *ready = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < round->pending.count; i++) {
        if (!ready && request_compilation(pending[i]->kernel, COMPILE_NOW))
            ready = pending[i];
        else
            pending[kept++] = pending[i];
    }
    round->pending.count = kept;
    return ready;
}

/* On the cpu target a compiler would disturb the timing. */
static void await_pending(screening *round) {
    for (size_t i = 0; i < round->pending.count; i++)
        request_compilation(round->pending.items[i]->kernel, COMPILE_NOW);
    for (size_t i = 0; i < round->pending.count; i++)
        compile(round->pending.items[i]->kernel);
}

/* Proposes no further ahead than it takes to keep the compilers busy. */
static candidate *next_ready(screening *round) {
    candidate *ready = take_compiled(round);
    while (!ready && round->pending.count < round->terms->window && may_propose(round)) {
        candidate *proposed = search_propose(round->state);
        if (!proposed)
            break;
        if (request_compilation(proposed->kernel, COMPILE_NOW))
            ready = proposed;
        else
            APPEND(&round->pending, proposed);
    }
    if (target_is_host())
        await_pending(round);
    else if (!ready && !round->at->settings->trials)
        ready = search_propose_compiled(round->state);
    return ready;
}

static bool is_out_of_time(const screening *round) {
    return seconds_now() > (round->timed < FEWEST_TRIALS ? round->terms->patience : round->terms->deadline);
}

static void include_first_guesses(screening *round) {
    candidate_set *all = round->at->all;
    search_include(round->state, all->fallback);
    APPEND(&round->pending, all->fallback);
    if (all->incumbent && !all->incumbent->proposed && !all->incumbent->over_cap) {
        search_include(round->state, all->incumbent);
        APPEND(&round->pending, all->incumbent);
    }
    if (!round->terms->hint || round->at->settings->search != SEARCH_GUIDED || !may_propose(round))
        return;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        if (!each->proposed && !each->over_cap && strcmp(each->kernel->name, round->terms->hint) == 0) {
            search_include(round->state, each);
            APPEND(&round->pending, each);
        }
    }
}

static void run_search(screening *round) {
    uint64_t trials = round->at->settings->trials;
    include_first_guesses(round);
    if (target_is_host())
        await_pending(round);
    while (!is_halted(round->at) && !is_out_of_time(round)) {
        candidate *ready = next_ready(round);
        if (ready) {
            try_candidate(round, ready);
            search_observe(round->state, ready);
            round->terms->progress(round->terms->progress_argument,
                                   fmax((double)round->tried / (double)(round->expected + 1),
                                        trials ? (double)round->timed / (double)(trials + 1) : 0));
        } else if (!round->pending.count) {
            round->ran_to_end = may_propose(round);
            break;
        } else if (!target_is_host()) {
            await_any_compilation();
        }
    }
    for (size_t i = 0; i < round->pending.count; i++)
        withdraw_compilation(round->pending.items[i]->kernel);
}

/* An earlier run may have timed candidates that this search did not reach. */
static void finish_screening(screening *round) {
    candidate_set *all = round->at->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        const memory *known = each->tried ? NULL : recall(round, each);
        bool close =
            known && known->status == STATUS_OK && known->microseconds < HOPELESS_RATIO * round->best;
        if ((close || ((each == all->fallback || each == all->incumbent) && !each->tried)) &&
            !is_halted(round->at))
            try_candidate(round, each);
    }
}

static bool has_untried(const candidate_set *all) {
    for (size_t i = 0; i < all->candidates.count; i++)
        if (all->candidates.items[i].wanted && !all->candidates.items[i].tried)
            return true;
    return false;
}

bool screen_candidates(device_worker *self, const screen_terms *terms) {
    screening round = {.at = self, .terms = terms, .best = INFINITY};
    candidate_set *all = self->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        each->proposed = each->tried = each->fully_verified = false; /* another device may have begun on it */
        each->status = STATUS_OK;
    }
    journal_visit_shape(self->log, &all->size, self->setup, remember, &round.memories);
    turn_away_over_cap(&round);
    round.state = search_create(self->settings, all);
    run_search(&round);
    finish_screening(&round);
    search_destroy(round.state);
    map_free(&round.memories, free);
    free(round.pending.items);
    return round.ran_to_end || !has_untried(all);
}
