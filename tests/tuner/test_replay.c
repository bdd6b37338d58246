/* The guided search, replayed on the times of exhaustive tunes on a GPU. Its constants were set on
 * recorded.csv. unseen.csv, with another card and other families, is what can show that they fit that file
 * alone. */
#include "core/testing.h"
#include "search/strategy.h"
#include "support/csv.h"
#include "support/map.h"
#include "support/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHAPE, FAMILY, PARAMETERS, ESTIMATE, TIME, IS_DEFAULT };
enum { SHARE_OF_TRIALS = 5, FIXTURE_MIB = 64 };

/* The search needs some trials to learn from, and a shape with few more candidates than that shows nothing.
 */
enum { FEWEST_TRIALS = 20, FEWEST_CANDIDATES = 50 };

static const double MOST_REGRET = 1.02;

/* How many proposals are with the compilers before the first is timed: with a full cache, and on 8 cores. */
static const size_t windows[] = {1, 8};

typedef struct misses {
    size_t guided, by_estimate;
} misses;

static configuration *read_kernel(const csv_reader *reader, map *families) {
    family *owner = map_get(families, csv_cell(reader, FAMILY));
    if (!owner)
        map_put(families, csv_cell(reader, FAMILY), owner = allocate(1, sizeof *owner));
    configuration *kernel = allocate(1, sizeof *kernel);
    kernel->at.family = owner;
    owner->parameter_count = 0;
    for (char *at = (char *)csv_cell(reader, PARAMETERS); (at = strpbrk(at, "0123456789"));) {
        assert_true(owner->parameter_count < MAX_PARAMETERS);
        kernel->at.values[owner->parameter_count++] = (uint32_t)strtoul(at, &at, 10);
    }
    return kernel;
}

static void add_candidate(candidate_set *all, const csv_reader *reader, map *families) {
    double estimate = 0, time = 0;
    assert_true(parse_time(csv_cell(reader, ESTIMATE), &estimate) &&
                parse_time(csv_cell(reader, TIME), &time));
    APPEND(&all->candidates, (candidate){.kernel = read_kernel(reader, families),
                                         .estimate_ns = (float)(1000 * estimate),
                                         .wanted = true,
                                         .status = time > 0 ? STATUS_OK : STATUS_GATE,
                                         .microseconds = time});
}

/* The best time that a search finds. As in a tune, it starts with the default, and a candidate that the gate
 * rejects is no trial. */
static double replay(candidate_set *all, search_kind kind, size_t trials, size_t window) {
    for (size_t i = 0; i < all->candidates.count; i++)
        all->candidates.items[i].proposed = false;
    config settings = {.search = kind};
    search *state = search_create(&settings, all);
    ARRAY_OF(candidate *) proposals = {0};
    search_include(state, all->fallback);
    APPEND(&proposals, all->fallback);
    double best = INFINITY;
    for (size_t tried = 0, timed = 0;; tried++) {
        for (candidate *next; proposals.count - tried < window && timed + proposals.count - tried < trials &&
                              (next = search_propose(state));)
            APPEND(&proposals, next);
        if (tried == proposals.count)
            break;
        const candidate *each = proposals.items[tried];
        search_observe(state, each);
        timed += each->status == STATUS_OK;
        best = each->status == STATUS_OK ? fmin(best, each->microseconds) : best;
    }
    search_destroy(state);
    free(proposals.items);
    return best;
}

/* Prints how far behind the exhaustive best each search ends, and counts those that end too far behind. */
static void judge(candidate_set *all, const char *name, misses *counts) {
    size_t timed = 0;
    for (size_t i = 0; i < all->candidates.count; i++)
        timed += all->candidates.items[i].status == STATUS_OK;
    if (timed < FEWEST_CANDIDATES)
        return;
    size_t trials = larger(timed / SHARE_OF_TRIALS, FEWEST_TRIALS);
    double best = replay(all, SEARCH_EXHAUSTIVE, SIZE_MAX, 1);
    double regret = replay(all, SEARCH_EXHAUSTIVE, trials, 1) / best;
    counts->by_estimate += regret > MOST_REGRET;
    printf("%-30s %4zu of %4zu trials: by estimate +%4.1f%%; guided", name, trials, timed,
           100 * (regret - 1));
    for (size_t i = 0; i < COUNT(windows); i++) {
        regret = replay(all, SEARCH_GUIDED, trials, windows[i]) / best;
        printf(" +%.1f%%", 100 * (regret - 1));
        counts->guided += regret > MOST_REGRET;
    }
    printf("\n");
}

static void a_fifth_of_the_trials_comes_within_two_percent(void **state) {
    char fixture[4096];
    format_into(fixture, sizeof fixture, "%s/tests/tuner/%s", source_root(), (const char *)*state);
    text contents = {0};
    failure why;
    if (!read_file(fixture, (size_t)FIXTURE_MIB << 20, &contents, &why))
        fail_msg("%s", why.message);
    csv_reader reader = {.at = contents.items, .separator = ','};
    map families = {0};
    misses counts = {0};
    csv_next_row(&reader); /* the header */
    for (bool more = csv_next_row(&reader); more;) {
        const char *name = keep_string(csv_cell(&reader, SHAPE));
        candidate_set all = {0};
        size_t fallback = SIZE_MAX;
        for (; more && strcmp(csv_cell(&reader, SHAPE), name) == 0; more = csv_next_row(&reader)) {
            fallback = *csv_cell(&reader, IS_DEFAULT) ? all.candidates.count : fallback;
            add_candidate(&all, &reader, &families);
        }
        assert_true(fallback < all.candidates.count);
        all.fallback = &all.candidates.items[fallback];
        judge(&all, name, &counts);
        for (size_t i = 0; i < all.candidates.count; i++)
            free(all.candidates.items[i].kernel);
        free(all.candidates.items);
    }
    map_free(&families, free);
    csv_reader_free(&reader);
    free(contents.items);
    assert_int_equal(counts.guided, 0);
    assert_true(counts.by_estimate > 0); /* or a search that learns nothing would pass */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_fifth_of_the_trials_comes_within_two_percent, "recorded.csv"),
        cmocka_unit_test_prestate(a_fifth_of_the_trials_comes_within_two_percent, "unseen.csv"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
