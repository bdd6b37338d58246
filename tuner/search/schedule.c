#include "schedule.h"

#include "finals.h"
#include "progress.h"
#include "screen.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES_AHEAD = 3, GUESSES_AHEAD = 6 };

typedef struct job {
    batch *work;
    bool *setup_failed; /* for each device worker: it could not set up the shape that is next */
} job;

typedef struct schedule {
    const config *settings;
    result_store *store;
    device_facts facts;
    progress clock;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY_OF(job) queue;
    size_t worker_count;
    bool *retired;         /* for each device worker: its thread has ended */
    atomic_size_t working; /* devices that have not retired */
    size_t busy;           /* devices that hold a batch */
    bool planned;
    tune_outcome outcome;
} schedule;

typedef struct device_thread {
    schedule *plan;
    device_worker *at;
    size_t index;
    bool has_left_shapes;
    pthread_t thread;
} device_thread;

static void lock_schedule(schedule *plan) {
    pthread_mutex_lock(&plan->lock);
}

static void unlock_and_signal(schedule *plan) {
    pthread_cond_broadcast(&plan->changed);
    pthread_mutex_unlock(&plan->lock);
}

static bool is_stopping(const schedule *plan) {
    return interrupted || plan->outcome.out_of_time || !plan->working;
}

/* Under a budget, half the compilers stay free for the shapes to come. */
static size_t compile_window(const schedule *plan, size_t devices) {
    size_t jobs = plan->settings->given->jobs;
    if (plan->settings->search != SEARCH_GUIDED)
        return 4 * jobs;
    size_t window = jobs / devices / (plan->settings->budget > 0 && !target_is_host() ? 2 : 1);
    return window ? window : 1;
}

static void count_shape(schedule *plan, const device_worker *at, bool decided) {
    const candidate *fallback = at->all->fallback;
    char name[SHAPE_NAME_BYTES];
    if (!decided)
        note("not tuned: %s: %s", shape_name(&at->all->size, name),
             at->state == DEVICE_SETUP_FAILED
                 ? at->trouble.message
                 : "every candidate was rejected; --retune tries those that crashed or hung again");
    lock_schedule(plan);
    plan->outcome.tuned += decided;
    plan->outcome.failed += !decided;
    plan->outcome.broken_defaults += fallback->tried && fallback->status != STATUS_OK;
    unlock_and_signal(plan);
}

static bool some_device_may_set_up(const schedule *plan, const job *task) {
    for (size_t i = 0; i < plan->worker_count; i++)
        if (!plan->retired[i] && !task->setup_failed[i])
            return true;
    return false;
}

/* Leaves a shape that this device cannot set up to the others, and returns whether any is left. Otherwise a
 * device without free memory would fail its way through the whole queue. */
static bool leave_to_others(device_thread *self, job *task) {
    lock_schedule(self->plan);
    task->setup_failed[self->index] = true;
    bool passed = some_device_may_set_up(self->plan, task);
    unlock_and_signal(self->plan);
    char name[SHAPE_NAME_BYTES];
    if (passed && !self->has_left_shapes)
        note("device %d leaves %s, and any other shape that it cannot set up, to the others: %s",
             self->at->runner.device, shape_name(&self->at->all->size, name), self->at->trouble.message);
    self->has_left_shapes |= passed;
    return passed;
}

/* Returns false where the shape is still to do. `hint` is the kernel that won last. */
static bool tune_shape(device_thread *self, job *task, const char **hint) {
    schedule *plan = self->plan;
    device_worker *at = self->at;
    allowance seconds;
    double begun = seconds_now();
    if (!progress_begin(&plan->clock, &seconds)) {
        lock_schedule(plan);
        plan->outcome.out_of_time = true;
        unlock_and_signal(plan);
        return false;
    }
    at->state = DEVICE_WORKING;
    prepare_device(at);
    double ready = seconds_now();
    bool finished =
        screen_candidates(at, &(screen_settings){.deadline = ready + seconds.search,
                                                 .first_trials_deadline = ready + seconds.first_trials,
                                                 .window = compile_window(plan, plan->working),
                                                 .hint = *hint,
                                                 .progress = progress_update,
                                                 .progress_argument = &plan->clock});
    double searched = fmin(seconds_now() - ready, seconds.search);
    result row = store_blank_row(plan->store, &at->all->size);
    if (!finished)
        row.search = EXTENT_CUT_SHORT;
    bool decided = run_finals(at, plan->store, &row);
    if (!decided && (interrupted || at->state == DEVICE_LOST ||
                     (at->state == DEVICE_SETUP_FAILED && leave_to_others(self, task)))) {
        progress_give_back(&plan->clock);
        return false;
    }
    if (decided) {
        store_add(plan->store, &row);
        *hint = row.kernel;
    }
    count_shape(plan, at, decided);
    progress_end(&plan->clock, decided ? &row : NULL, seconds_now() - begun - searched);
    return true;
}

/* From the last shape to the first. Unfinished shapes stay in the batch. */
static void tune_batch(device_thread *self, job *task) {
    const char *hint = NULL;
    for (batch *work = task->work; work->count && !interrupted; work->count--) {
        self->at->all = &work->sets[work->count - 1];
        self->at->largest_m = larger(work->sets[0].size.m, self->at->all->size.m);
        if (!tune_shape(self, task, &hint))
            return;
        free(self->at->all->candidates.items);
        memset(task->setup_failed, 0, self->plan->worker_count * sizeof(bool));
    }
}

static void job_free(job *task) {
    batch_free(task->work);
    free(task->setup_failed);
}

/* Takes the first job that this device has not failed to set up. A job that every device has failed goes to
 * any, which then reports it. */
static bool remove_job(schedule *plan, size_t worker_index, job *task) {
    for (size_t i = 0; i < plan->queue.count; i++) {
        job *each = &plan->queue.items[i];
        if (each->setup_failed[worker_index] && some_device_may_set_up(plan, each))
            continue;
        *task = *each;
        memmove(each, each + 1, (--plan->queue.count - i) * sizeof *each);
        return true;
    }
    return false;
}

/* Waits while another device worker might still give a batch back. */
static bool take_job(schedule *plan, size_t worker_index, job *task) {
    lock_schedule(plan);
    bool taken = false;
    while (!is_stopping(plan) && (plan->queue.count || !plan->planned || plan->busy)) {
        taken = remove_job(plan, worker_index, task);
        if (taken)
            break;
        pthread_cond_wait(&plan->changed, &plan->lock);
    }
    plan->busy += taken;
    unlock_and_signal(plan);
    return taken;
}

static void return_job(schedule *plan, job *task) {
    bool unfinished = task->work->count;
    if (!unfinished)
        job_free(task);
    lock_schedule(plan);
    if (unfinished)
        APPEND(&plan->queue, *task);
    plan->busy--;
    unlock_and_signal(plan);
}

static bool start_like_first(const schedule *plan, device_worker *at) {
    if (!worker_start(&at->runner, &at->trouble))
        return false;
    const device_facts *facts = &at->runner.greeting.facts, *first = &plan->facts;
    return (strcmp(facts->info.name, first->info.name) == 0 && facts->simulated == first->simulated &&
            facts->info.compute_units == first->info.compute_units) ||
           refuse(&at->trouble,
                  "it is %s with %u compute units, unlike the first; tune it apart, with --devices",
                  facts->info.name, facts->info.compute_units);
}

static void *run_device(void *argument) {
    device_thread *self = argument;
    schedule *plan = self->plan;
    device_worker *at = self->at;
    bool joined = start_like_first(plan, at);
    for (job task; joined && at->state != DEVICE_LOST && take_job(plan, self->index, &task);) {
        tune_batch(self, &task);
        return_job(plan, &task);
    }
    if ((!joined || at->state == DEVICE_LOST) && !interrupted) {
        note("going on without device %d: %s", at->runner.device, at->trouble.message);
        progress_lose_device(&plan->clock);
    }
    worker_stop(&at->runner);
    lock_schedule(plan);
    plan->retired[self->index] = true;
    plan->working--;
    unlock_and_signal(plan);
    return NULL;
}

typedef struct shape_group {
    const shape *shapes;
    size_t count;
    bool has_rows;
} shape_group;

static uint64_t weight_count(const shape *size) {
    return (uint64_t)size->n * size->k * (size->experts ? 3 * size->experts : 1);
}

/* Shapes without a row come first, so that repeating a short budget reaches them all. Then the largest
 * weights come first, so that the devices end together. */
static int compare_groups(const void *a, const void *b) {
    const shape *left = ((const shape_group *)a)->shapes, *right = ((const shape_group *)b)->shapes;
    int order = ORDER_OF(((const shape_group *)a)->has_rows, ((const shape_group *)b)->has_rows);
    order = order ? order : ORDER_OF(weight_count(right), weight_count(left));
    return order ? order : compare_shapes(left, right);
}

static bool await_room(schedule *plan) {
    lock_schedule(plan);
    while (plan->queue.count >= BATCHES_AHEAD && !is_stopping(plan))
        pthread_cond_wait(&plan->changed, &plan->lock);
    bool wanted = !is_stopping(plan);
    unlock_and_signal(plan);
    return wanted;
}

static void prefetch_batch(const config *settings, const batch *work) {
    size_t count = settings->trials ? settings->trials : SIZE_MAX;
    if (settings->search != SEARCH_EXHAUSTIVE || settings->budget > 0)
        count = count < GUESSES_AHEAD ? count : GUESSES_AHEAD;
    for (size_t i = work->count; i-- > 0 && !target_is_host();)
        prefetch_candidates(&work->sets[i], count);
}

typedef ARRAY_OF(shape_group) group_list;

static void add_groups(group_list *groups, const shape_list *shapes, bool have_rows) {
    for (size_t done = 0, length = 0; done < shapes->count; done += length) {
        length = batch_length(shapes->items + done, shapes->count - done);
        APPEND(groups, (shape_group){shapes->items + done, length, have_rows});
    }
}

/* A budget that runs out should leave the large Ms untuned, since decoding gains most from a tune. */
static void tune_small_m_first(batch *work) {
    for (size_t i = 0; i < work->count / 2; i++) {
        candidate_set swapped = work->sets[i];
        work->sets[i] = work->sets[work->count - 1 - i];
        work->sets[work->count - 1 - i] = swapped;
    }
}

static void plan_batches(schedule *plan, const workload *shapes) {
    group_list groups = {0};
    add_groups(&groups, &shapes->untuned, false);
    add_groups(&groups, &shapes->unfinished, true);
    SORT(&groups, compare_groups);
    for (size_t i = 0; i < groups.count && await_room(plan); i++) {
        batch *work = plan_batch(plan->settings, groups.items[i].shapes, groups.items[i].count,
                                 plan->facts.info.compute_units);
        for (candidate_set *set = work->sets; set < work->sets + work->count; set++)
            set_incumbent(plan->settings, set, store_incumbent(plan->store, &set->size),
                          plan->facts.info.compute_units);
        if (plan->settings->budget > 0)
            tune_small_m_first(work);
        prefetch_batch(plan->settings, work);
        lock_schedule(plan);
        APPEND(&plan->queue, (job){work, allocate(plan->worker_count, sizeof(bool))});
        unlock_and_signal(plan);
    }
    lock_schedule(plan);
    plan->planned = true;
    unlock_and_signal(plan);
    free(groups.items);
}

size_t workload_size(const workload *shapes) {
    return shapes->untuned.count + shapes->unfinished.count;
}

tune_outcome tune_shapes(const workload *shapes, device_worker *devices, size_t worker_count,
                         result_store *store, double start) {
    schedule plan = {.settings = devices->settings,
                     .store = store,
                     .facts = devices->runner.greeting.facts,
                     .clock = {.lock = PTHREAD_MUTEX_INITIALIZER,
                               .start = start,
                               .budget = devices->settings->budget,
                               .total = workload_size(shapes),
                               .devices = worker_count},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .worker_count = worker_count,
                     .retired = allocate(worker_count, sizeof(bool)),
                     .working = worker_count};
    device_thread *threads = allocate(worker_count, sizeof *threads);
    for (size_t i = 0; i < worker_count; i++) {
        threads[i] = (device_thread){.plan = &plan, .at = &devices[i], .index = i};
        threads[i].thread = start_thread(run_device, &threads[i]);
    }
    plan_batches(&plan, shapes);
    for (size_t i = 0; i < worker_count; i++)
        pthread_join(threads[i].thread, NULL);
    for (size_t i = 0; i < plan.queue.count; i++)
        job_free(&plan.queue.items[i]);
    free(plan.retired);
    free(plan.queue.items);
    free(threads);
    return plan.outcome;
}
