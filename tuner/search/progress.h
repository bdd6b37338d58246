/* A tune's clock: how the budget is shared between shapes, and how long is left. Any thread may use it. */
#ifndef TUNER_PROGRESS_H
#define TUNER_PROGRESS_H

#include "store/results.h"

#include <pthread.h>

typedef struct progress {
    pthread_mutex_t lock;
    double start, budget; /* 0: none */
    size_t total, begun, done, devices;
    double overhead; /* what a shape has lately taken besides its search */
    double last_shown;
} progress;

/* In seconds; infinite without a budget. */
typedef struct allowance {
    double search;
    double first_trials; /* a longer limit, for the first few candidates */
} allowance;

/* Begins a shape. False once the budget is spent. */
bool progress_begin(progress *clock, allowance *seconds);

/* Shows how far the current shape is. It takes a `progress`. */
void progress_update(void *argument, double fraction);

/* `row` is NULL where the shape has failed. */
void progress_end(progress *clock, const result *row, double overhead);

/* A shape that was begun is still to do. */
void progress_give_back(progress *clock);

/* A device is lost, or was never usable. */
void progress_lose_device(progress *clock);

#endif
