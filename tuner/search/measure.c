#include "measure.h"

#include "catalog/compile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_US = 200, SAMPLES = 3, CHECKED_ELEMENTS = 1 << 21, FEWEST_CHECKED_ROWS = 261 };

/* One sample is enough for a candidate that is this much slower than the best. */
static const double HOPELESS_RATIO = 1.5;

typedef struct past_outcome {
    uint64_t source_hash;
    candidate_status status;
    double microseconds;
} past_outcome;

static void note_outcome(const journal_entry *entry, void *argument) {
    map *past = argument;
    if (entry->status == STATUS_OK && strcmp(entry->round, "screen") != 0)
        return;
    past_outcome *known = map_get(past, entry->kernel);
    if (!known)
        map_put(past, entry->kernel, known = allocate(1, sizeof *known));
    *known = (past_outcome){entry->source_hash, entry->status, entry->median_us};
}

static const past_outcome *recall(const screening *round, const candidate *who) {
    const past_outcome *known = map_get(&round->past, who->kernel->name);
    return known && known->source_hash == who->kernel->source_hash ? known : NULL;
}

/* The gate's limits may change between runs, so it is applied anew each time, but a repeated rejection is not
 * journalled again. */
void reject_unrun(screening *round, candidate *who, candidate_status why, const char *reason) {
    const past_outcome *known = recall(round, who);
    who->tried = true;
    who->status = why;
    if (!known || known->status != why || why == STATUS_COMPILE)
        reject_candidate(round->at, who, "screen", why, reason);
}

/* Checking a large output takes far longer than timing it, so the screen checks only its first rows, an odd
 * number. */
static uint32_t checked_rows(const shape *size) {
    uint32_t columns = shape_kind(size) == MXFP4_KIND_EXPERTS ? size->k : size->n;
    uint32_t rows = (CHECKED_ELEMENTS / columns) | 1;
    rows = rows < FEWEST_CHECKED_ROWS ? FEWEST_CHECKED_ROWS : rows;
    return size->m < 2 * rows ? size->m : rows;
}

static void measure(screening *round, candidate *who, bool verify) {
    device_worker *at = round->at;
    uint32_t rows = checked_rows(&at->all->size);
    if (verify && !verify_candidate(at, who, "screen", rows, 1))
        return;
    who->fully_verified = verify && rows == at->all->size.m;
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

static bool still_holds(const screening *round, const past_outcome *known) {
    if (!known || known->status == STATUS_COMPILE || known->status == STATUS_GATE)
        return false;
    return known->status == STATUS_OK || known->status == STATUS_WRONG || !round->at->settings->given->retune;
}

static void count_tried(screening *round, candidate *who) {
    who->tried = true;
    round->tried++;
    if (who->status == STATUS_OK) {
        round->timed++;
        round->best = fmin(round->best, who->microseconds);
    }
}

void screen_candidate(screening *round, candidate *who, bool verify) {
    const compiled *code = compile(who->kernel);
    const past_outcome *known = recall(round, who);
    failure why;
    if (code->error) {
        reject_unrun(round, who, STATUS_COMPILE, code->error);
    } else if ((who != round->at->all->fallback || code->hazard) &&
               !passes_gate(code, &round->at->settings->limits, &why)) {
        reject_unrun(round, who, STATUS_GATE, why.message);
    } else if (still_holds(round, known)) {
        who->status = known->status;
        who->microseconds = known->microseconds;
    } else {
        measure(round, who, verify);
    }
    count_tried(round, who);
}

bool recall_candidate(screening *round, candidate *who) {
    const past_outcome *known = recall(round, who);
    if (!known || known->status == STATUS_COMPILE)
        return false;
    who->status = known->status;
    who->microseconds = known->microseconds;
    count_tried(round, who);
    return true;
}

bool was_close(const screening *round, const candidate *who) {
    const past_outcome *known = recall(round, who);
    return known && known->status == STATUS_OK && known->microseconds < HOPELESS_RATIO * round->best;
}

screening begin_screening(device_worker *at) {
    screening round = {.at = at, .best = INFINITY};
    candidate_set *all = at->all;
    for (candidate *each = all->candidates.items; each < all->candidates.items + all->candidates.count;
         each++) {
        each->proposed = each->tried = each->fully_verified = false; /* another device may have begun on it */
        each->status = STATUS_OK;
    }
    journal_visit_shape(at->log, &all->size, at->setup, note_outcome, &round.past);
    return round;
}

void end_screening(screening *round) {
    map_free(&round->past, free);
}
