#include "schedule.h"

#include "finals.h"
#include "progress.h"
#include "screen.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES_AHEAD = 3, GUESSES_AHEAD = 6 };

/* A shape whose first candidates are slow to compile may take this many times its share of the budget. */
static const double PATIENCE = 3;

typedef struct schedule {
    const config *settings;
    ledger *book;
    device_facts facts;
    progress clock;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY_OF(batch *) queue;
    atomic_size_t working; /* stations that are alive */
    size_t busy;           /* those that hold a batch */
    bool planned;
    tune_outcome outcome;
} schedule;

typedef struct assignment {
    schedule *plan;
    station *at;
    pthread_t thread;
} assignment;

static void enter_schedule(schedule *plan) {
    pthread_mutex_lock(&plan->lock);
}

static void leave_schedule(schedule *plan) {
    pthread_cond_broadcast(&plan->changed);
    pthread_mutex_unlock(&plan->lock);
}

static bool is_stopping(const schedule *plan) {
    return interrupted || plan->outcome.out_of_time || !plan->working;
}

/* Under a budget, half the compilers stay free for the shapes to come. */
static size_t compile_window(const schedule *plan, size_t stations) {
    size_t jobs = plan->settings->given->jobs;
    if (plan->settings->search != SEARCH_GUIDED)
        return 4 * jobs;
    size_t window = jobs / stations / (plan->settings->budget > 0 && !target_is_host() ? 2 : 1);
    return window ? window : 1;
}

static void count_shape(schedule *plan, const station *at, bool decided) {
    const candidate *fallback = at->all->fallback;
    char name[SHAPE_NAME_BYTES];
    if (!decided)
        note("not tuned: %s: %s", shape_name(&at->all->size, name),
             at->state == STATION_NO_PROBLEM ? at->trouble.message : "every candidate was rejected");
    enter_schedule(plan);
    plan->outcome.tuned += decided;
    plan->outcome.failed += !decided;
    plan->outcome.broken_defaults += fallback->tried && fallback->fate != FATE_OK;
    leave_schedule(plan);
}

/* Returns false where the shape is still to do. `hint` is the kernel that won last. */
static bool tune_shape(schedule *plan, station *at, const char **hint) {
    double seconds = 0, begun = seconds_now();
    if (!progress_begin(&plan->clock, &seconds)) {
        enter_schedule(plan);
        plan->outcome.out_of_time = true;
        leave_schedule(plan);
        return false;
    }
    at->state = STATION_WORKING;
    station_ready(at);
    double ready = seconds_now();
    screen_field(at, &(screen_terms){.deadline = ready + seconds,
                                     .patience = fmin(ready + PATIENCE * seconds,
                                                      seconds + ready + plan->settings->budget / 10),
                                     .window = compile_window(plan, plan->working),
                                     .hint = *hint,
                                     .progress = progress_update,
                                     .progress_argument = &plan->clock});
    double searched = fmin(seconds_now() - ready, seconds);
    result row = ledger_blank_row(plan->book, &at->all->size);
    bool decided = hold_finals(at, plan->book, &row);
    if (!decided && (interrupted || at->state == STATION_NO_DEVICE))
        return false;
    if (decided) {
        ledger_add(plan->book, &row);
        *hint = row.kernel;
    }
    count_shape(plan, at, decided);
    progress_end(&plan->clock, decided ? &row : NULL, seconds_now() - begun - searched);
    return true;
}

/* From the largest M down, since its problem serves the others. What is left stays in the batch. */
static void tune_batch(schedule *plan, station *at, batch *work) {
    const char *hint = NULL;
    for (; work->count && !interrupted; work->count--) {
        at->all = &work->fields[work->count - 1];
        if (!tune_shape(plan, at, &hint))
            return;
        free(at->all->candidates.items);
    }
}

/* Waits while a busy station might still give its batch back. */
static batch *take_batch(schedule *plan) {
    enter_schedule(plan);
    while (!plan->queue.count && (!plan->planned || plan->busy) && !is_stopping(plan))
        pthread_cond_wait(&plan->changed, &plan->lock);
    batch *work = plan->queue.count && !is_stopping(plan) ? plan->queue.items[0] : NULL;
    if (work) {
        memmove(plan->queue.items, plan->queue.items + 1, --plan->queue.count * sizeof(batch *));
        plan->busy++;
    }
    leave_schedule(plan);
    return work;
}

static void return_batch(schedule *plan, batch *work) {
    bool unfinished = work->count;
    if (!unfinished)
        batch_free(work);
    enter_schedule(plan);
    if (unfinished)
        APPEND(&plan->queue, work);
    plan->busy--;
    leave_schedule(plan);
}

static bool join(const schedule *plan, station *at) {
    if (!worker_start(&at->runner, &at->trouble))
        return false;
    const device_facts *facts = &at->runner.greeting.facts, *first = &plan->facts;
    return (strcmp(facts->info.name, first->info.name) == 0 && facts->simulated == first->simulated &&
            facts->info.compute_units == first->info.compute_units) ||
           refuse(&at->trouble,
                  "it is %s with %u compute units, unlike the first; tune it apart, with --devices",
                  facts->info.name, facts->info.compute_units);
}

static void *run_station(void *argument) {
    schedule *plan = ((assignment *)argument)->plan;
    station *at = ((assignment *)argument)->at;
    bool joined = join(plan, at);
    for (batch *work; joined && at->state != STATION_NO_DEVICE && (work = take_batch(plan));) {
        tune_batch(plan, at, work);
        return_batch(plan, work);
    }
    if ((!joined || at->state == STATION_NO_DEVICE) && !interrupted) {
        note("going on without device %d: %s", at->runner.device, at->trouble.message);
        progress_lose_station(&plan->clock, joined);
    }
    worker_stop(&at->runner);
    enter_schedule(plan);
    plan->working--;
    leave_schedule(plan);
    return NULL;
}

typedef struct stretch {
    const shape *shapes;
    size_t count;
} stretch;

/* The largest weights first: devices then end together, and a budget errs on the safe side. */
static int compare_stretches(const void *a, const void *b) {
    const shape *left = ((const stretch *)a)->shapes, *right = ((const stretch *)b)->shapes;
    int order = ORDER_OF((uint64_t)right->n * right->k, (uint64_t)left->n * left->k);
    return order ? order : compare_shapes(left, right);
}

static bool await_room(schedule *plan) {
    enter_schedule(plan);
    while (plan->queue.count >= BATCHES_AHEAD && !is_stopping(plan))
        pthread_cond_wait(&plan->changed, &plan->lock);
    bool wanted = !is_stopping(plan);
    leave_schedule(plan);
    return wanted;
}

static void prefetch_batch(const config *settings, const batch *work) {
    size_t count = settings->trials ? settings->trials : SIZE_MAX;
    if (settings->search != SEARCH_EXHAUSTIVE || settings->budget > 0)
        count = count < GUESSES_AHEAD ? count : GUESSES_AHEAD;
    for (size_t i = work->count; i-- > 0 && !target_is_host();)
        prefetch_field(&work->fields[i], count);
}

static void plan_batches(schedule *plan, const shape_list *shapes) {
    ARRAY_OF(stretch) stretches = {0};
    for (size_t done = 0; done < shapes->count; done += stretches.items[stretches.count - 1].count)
        APPEND(&stretches,
               (stretch){shapes->items + done, batch_length(shapes->items + done, shapes->count - done)});
    SORT(&stretches, compare_stretches);
    for (size_t i = 0; i < stretches.count && await_room(plan); i++) {
        batch *work = plan_batch(plan->settings, stretches.items[i].shapes, stretches.items[i].count,
                                 plan->facts.info.compute_units);
        prefetch_batch(plan->settings, work);
        enter_schedule(plan);
        APPEND(&plan->queue, work);
        leave_schedule(plan);
    }
    enter_schedule(plan);
    plan->planned = true;
    leave_schedule(plan);
    free(stretches.items);
}

tune_outcome tune_shapes(const shape_list *shapes, station *stations, size_t station_count, ledger *book,
                         double start) {
    schedule plan = {.settings = stations->settings,
                     .book = book,
                     .facts = stations->runner.greeting.facts,
                     .clock = {.lock = PTHREAD_MUTEX_INITIALIZER,
                               .start = start,
                               .budget = stations->settings->budget,
                               .total = shapes->count,
                               .stations = station_count},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .working = station_count};
    assignment *assignments = allocate(station_count, sizeof *assignments);
    for (size_t i = 0; i < station_count; i++) {
        assignments[i] = (assignment){.plan = &plan, .at = &stations[i]};
        assignments[i].thread = start_thread(run_station, &assignments[i]);
    }
    plan_batches(&plan, shapes);
    for (size_t i = 0; i < station_count; i++)
        pthread_join(assignments[i].thread, NULL);
    for (size_t i = 0; i < plan.queue.count; i++)
        batch_free(plan.queue.items[i]);
    free(plan.queue.items);
    free(assignments);
    return plan.outcome;
}
