#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* Shapes are still begun, with hardly any search, until this share of the budget has passed. */
static const double LAST_START = 1.05;

/* A shape whose first candidates are slow to compile may take this many times its share of the budget. */
static const double FIRST_TRIALS_SHARES = 3;

static const double TERMINAL_INTERVAL = 0.2, LOG_INTERVAL = 15;

bool progress_begin(progress *clock, allowance *seconds) {
    pthread_mutex_lock(&clock->lock);
    double elapsed = seconds_now() - clock->start;
    bool in_time = clock->budget == 0 || clock->begun == 0 || elapsed < LAST_START * clock->budget;
    double turns = ceil((double)(clock->total - clock->begun) / (double)clock->devices);
    double search = fmax((clock->budget - elapsed) / turns - clock->overhead, 0);
    double even_share = clock->budget / ceil((double)clock->total / (double)clock->devices);
    double first_trials = fmax(fmin(FIRST_TRIALS_SHARES * search, search + clock->budget / 10), even_share);
    *seconds = clock->budget == 0 ? (allowance){INFINITY, INFINITY}
                                  : (allowance){search, fmax(search, first_trials)};
    clock->begun += in_time;
    pthread_mutex_unlock(&clock->lock);
    return in_time;
}

static const char *time_left(const progress *clock, double fraction, char out[32]) {
    double elapsed = seconds_now() - clock->start, done = fmax((double)clock->done + fraction, 0.01);
    double left = elapsed * fmax((double)clock->total - done, 0) / done;
    if (clock->budget > 0)
        left = fmin(left, fmax(clock->budget - elapsed, 0));
    if (left < 120)
        format_into(out, 32, "about %.0f s left", left);
    else
        format_into(out, 32, "about %.0f min left", left / 60);
    return out;
}

void progress_update(void *argument, double fraction) {
    progress *clock = argument;
    pthread_mutex_lock(&clock->lock);
    double waited = seconds_now() - fmax(clock->last_shown, clock->start);
    if (waited > TERMINAL_INTERVAL && (waited > LOG_INTERVAL || isatty(STDERR_FILENO))) {
        char left[32];
        /* On a terminal the next line, which is longer, overwrites this one. */
        (void)fprintf(stderr, "[%zu/%zu] searching, %-20s%c", clock->done, clock->total,
                      time_left(clock, fraction, left), isatty(STDERR_FILENO) ? '\r' : '\n');
        clock->last_shown = seconds_now();
    }
    pthread_mutex_unlock(&clock->lock);
}

void progress_end(progress *clock, const result *row, double overhead) {
    pthread_mutex_lock(&clock->lock);
    clock->done++;
    clock->overhead += (overhead - clock->overhead) / fmin((double)clock->done, 8);
    clock->last_shown = seconds_now();
    char name[SHAPE_NAME_BYTES], left[32], time[32] = "simulated";
    if (row && row->median_us > 0)
        format_into(time, sizeof time, "%.2f us", row->median_us);
    if (row)
        note("[%zu/%zu] %s: %s, the best of %llu; %s", clock->done, clock->total,
             shape_name(&row->size, name), time, (unsigned long long)row->candidates,
             time_left(clock, 0, left));
    pthread_mutex_unlock(&clock->lock);
}

void progress_give_back(progress *clock) {
    pthread_mutex_lock(&clock->lock);
    clock->begun--;
    pthread_mutex_unlock(&clock->lock);
}

void progress_lose_device(progress *clock) {
    pthread_mutex_lock(&clock->lock);
    clock->devices -= clock->devices > 1;
    pthread_mutex_unlock(&clock->lock);
}
