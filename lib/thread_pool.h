/* The cpu target's threads. A caller offers them a task and works on it too, so it never waits for a thread
 * that has not begun. Waking a thread takes as long as a small product, so whoever waits spins for a while
 * before sleeping. */
#ifndef MXFP4_THREAD_POOL_H
#define MXFP4_THREAD_POOL_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { MAX_THREADS = 256, SPIN_NS = 100000 };

typedef struct pool_task {
    void (*run)(void *argument); /* by several threads at once; returns when nothing is left to begin */
    void *argument;
    atomic_int vacancies; /* for helpers */
} pool_task;

/* Where threads sleep until an atomic changes. */
typedef struct wait_queue {
    pthread_cond_t changed;
    atomic_int sleepers;
} wait_queue;

typedef struct thread_pool {
    atomic_uint offers; /* counts them, and the closing */
    _Atomic(pool_task *) offered;
    atomic_bool closing;
    char apart[64];      /* keeps the line that idle threads spin on from those that busy ones write */
    atomic_uint helpers; /* that may be looking at the offered task */
    atomic_bool taken;   /* by a caller, until its helpers have left */
    pthread_mutex_t lock;
    wait_queue for_offer, for_helpers;
    uint32_t thread_count;
    pthread_t threads[MAX_THREADS];
} thread_pool;

static inline int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Returns the new value. An idle helper yields as it spins, in case its core is wanted. The caller does not,
 * since it might then get its own back late. */
static inline unsigned await_change(thread_pool *pool, wait_queue *queue, atomic_uint *value, unsigned old) {
    unsigned seen;
    for (int64_t end = monotonic_ns() + SPIN_NS; (seen = *value) == old && monotonic_ns() < end;) {
        if (queue == &pool->for_offer)
            sched_yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    if (seen != old)
        return seen;
    pthread_mutex_lock(&pool->lock);
    queue->sleepers++;
    while ((seen = *value) == old)
        pthread_cond_wait(&queue->changed, &pool->lock);
    queue->sleepers--;
    pthread_mutex_unlock(&pool->lock);
    return seen;
}

/* Follows the change. A thread that is not yet counted as a sleeper will see the change itself. */
static inline void wake(thread_pool *pool, wait_queue *queue) {
    if (!queue->sleepers)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&queue->changed);
}

static inline void *help(void *argument) {
    thread_pool *pool = argument;
    for (unsigned seen = 0;
         seen = await_change(pool, &pool->for_offer, &pool->offers, seen), !pool->closing;) {
        if (!pool->offered)
            continue;
        pool->helpers++;
        pool_task *task = pool->offered;
        if (task && task->vacancies-- > 0)
            task->run(task->argument);
        if (--pool->helpers == 0)
            wake(pool, &pool->for_helpers);
    }
    return NULL;
}

/* Starts up to `count` threads, on `cores` if that is not NULL. Fewer than were wanted only costs speed. */
static inline void pool_open(thread_pool *pool, uint32_t count, const cpu_set_t *cores) {
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->for_offer.changed, NULL);
    pthread_cond_init(&pool->for_helpers.changed, NULL);

    /* The program's signals are not for our threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (; pool->thread_count < count; pool->thread_count++) {
        pthread_t *thread = &pool->threads[pool->thread_count];
        if (pthread_create(thread, NULL, help, pool) != 0)
            break;
        pthread_setname_np(*thread, "mxfp4");
        if (cores)
            pthread_setaffinity_np(*thread, sizeof *cores, cores);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static inline void pool_close(thread_pool *pool) {
    pool->closing = true;
    pool->offers++;
    wake(pool, &pool->for_offer);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->for_offer.changed);
    pthread_cond_destroy(&pool->for_helpers.changed);
    pthread_mutex_destroy(&pool->lock);
}

/* Returns false, having done nothing, while another caller has the pool. */
static inline bool pool_try_run(thread_pool *pool, pool_task *task) {
    if (atomic_exchange(&pool->taken, true))
        return false;
    pool->offered = task;
    pool->offers++;
    wake(pool, &pool->for_offer);
    task->run(task->argument);
    pool->offered = NULL;
    for (unsigned helpers = pool->helpers; helpers;)
        helpers = await_change(pool, &pool->for_helpers, &pool->helpers, helpers);
    pool->taken = false;
    return true;
}

#endif
