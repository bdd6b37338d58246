#include "screen.h"

#include "catalog/compile.h"
#include "measure.h"
#include "strategy.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_TRIALS = 6 };

typedef struct search_run {
    screening screen;
    const screen_settings *limits;
    search *state;
    ARRAY_OF(candidate *) pending; /* proposed, and with the compilers */
    size_t expected;
    bool ran_to_end; /* the strategy had nothing more to propose */
} search_run;

static void reject_over_cap(search_run *run) {
    candidate_set *all = run->screen.at->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        run->expected += !each->over_cap;
        if (!each->over_cap || each == all->fallback)
            continue;
        failure why;
        refuse(&why, "partial_sums_bytes: %llu, over the limit of %llu",
               (unsigned long long)partial_sum_bytes(each->kernel, &all->size),
               (unsigned long long)run->screen.at->settings->partial_sums_bytes);
        reject_unrun(&run->screen, each, STATUS_GATE, why.message);
    }
}

static bool may_propose(const search_run *run) {
    uint64_t trials = run->screen.at->settings->trials;
    return !trials || run->screen.timed + run->pending.count < trials;
}

/* Takes it off the list. */
static candidate *take_compiled(search_run *run) {
    candidate **pending = run->pending.items, *ready = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < run->pending.count; i++) {
        if (!ready && request_compilation(pending[i]->kernel, COMPILE_NOW))
            ready = pending[i];
        else
            pending[kept++] = pending[i];
    }
    run->pending.count = kept;
    return ready;
}

/* On the cpu target a compiler would disturb the timing. */
static void await_pending(search_run *run) {
    for (size_t i = 0; i < run->pending.count; i++)
        request_compilation(run->pending.items[i]->kernel, COMPILE_NOW);
    for (size_t i = 0; i < run->pending.count; i++)
        compile(run->pending.items[i]->kernel);
}

/* Proposes no further ahead than it takes to keep the compilers busy. */
static candidate *next_ready(search_run *run) {
    candidate *ready = take_compiled(run);
    while (!ready && run->pending.count < run->limits->window && may_propose(run)) {
        candidate *proposed = search_propose(run->state);
        if (!proposed)
            break;
        if (request_compilation(proposed->kernel, COMPILE_NOW))
            ready = proposed;
        else
            APPEND(&run->pending, proposed);
    }
    if (target_is_host())
        await_pending(run);
    else if (!ready && !run->screen.at->settings->trials)
        ready = search_propose_compiled(run->state);
    return ready;
}

static bool is_out_of_time(const search_run *run) {
    return seconds_now() >
           (run->screen.timed < FEWEST_TRIALS ? run->limits->first_trials_deadline : run->limits->deadline);
}

static void include_first_guesses(search_run *run) {
    candidate_set *all = run->screen.at->all;
    search_include(run->state, all->fallback);
    APPEND(&run->pending, all->fallback);
    if (all->incumbent && !all->incumbent->proposed && !all->incumbent->over_cap) {
        search_include(run->state, all->incumbent);
        APPEND(&run->pending, all->incumbent);
    }
    if (!run->limits->hint || run->screen.at->settings->search != SEARCH_GUIDED || !may_propose(run))
        return;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        if (!each->proposed && !each->over_cap && strcmp(each->kernel->name, run->limits->hint) == 0) {
            search_include(run->state, each);
            APPEND(&run->pending, each);
        }
    }
}

static void run_search(search_run *run) {
    uint64_t trials = run->screen.at->settings->trials;
    include_first_guesses(run);
    if (target_is_host())
        await_pending(run);
    while (!is_halted(run->screen.at) && !is_out_of_time(run)) {
        candidate *ready = next_ready(run);
        if (ready) {
            screen_candidate(&run->screen, ready, true);
            search_observe(run->state, ready);
            run->limits->progress(run->limits->progress_argument,
                                  fmax((double)run->screen.tried / (double)(run->expected + 1),
                                       trials ? (double)run->screen.timed / (double)(trials + 1) : 0));
        } else if (!run->pending.count) {
            run->ran_to_end = may_propose(run);
            break;
        } else if (!target_is_host()) {
            await_any_compilation();
        }
    }
    for (size_t i = 0; i < run->pending.count; i++)
        withdraw_compilation(run->pending.items[i]->kernel);
}

/* An earlier run may have timed candidates that this search did not reach. */
static void finish_screening(search_run *run) {
    candidate_set *all = run->screen.at->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        bool needed = each == all->fallback || each == all->incumbent || was_close(&run->screen, each);
        if (needed && !each->tried && !is_halted(run->screen.at))
            screen_candidate(&run->screen, each, true);
    }
}

static bool has_untried(const candidate_set *all) {
    for (size_t i = 0; i < all->candidates.count; i++)
        if (all->candidates.items[i].wanted && !all->candidates.items[i].tried)
            return true;
    return false;
}

bool screen_candidates(device_worker *self, const screen_settings *limits) {
    search_run run = {.screen = begin_screening(self), .limits = limits};
    candidate_set *all = self->all;
    reject_over_cap(&run);
    run.state = search_create(self->settings, all);
    run_search(&run);
    finish_screening(&run);
    search_destroy(run.state);
    end_screening(&run.screen);
    free(run.pending.items);
    return run.ran_to_end || !has_untried(all);
}
