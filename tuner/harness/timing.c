#include "timing.h"

#include "cold_calls.h"
#include "integers.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* Calls this long hide their launch, so they need no graph. That matters where a pass over all the copies
 * would take far longer than a sample should. */
static const double LONG_CALL_US = 50, LONGEST_PASS_IN_SAMPLES = 10;

struct stopwatch {
    cold_calls source;
    size_t calls;
    bool flushes;
    device_graph *graph; /* whole passes over the copies, or NULL */
};

const char *timing_method_name(timing_method method) {
    return method == TIMING_FLUSH ? "flush" : "graph";
}

static bool enqueue_calls(void *argument, void *stream) {
    stopwatch *self = argument;
    (void)stream; /* the problem's */
    return cold_calls_enqueue(&self->source, self->calls);
}

/* A graph makes whole passes over the calls, so graphs stay cold in alternation. Where the calls differ, as a
 * layer's routings do, only a whole pass is a fair sample. */
static bool plan_samples(stopwatch *self, double call_us, double sample_us) {
    size_t pass = self->source.cycle.calls;
    double pass_us = call_us * (double)pass;
    if (!self->source.cycle.inputs && call_us > LONG_CALL_US &&
        pass_us > LONGEST_PASS_IN_SAMPLES * sample_us) {
        self->calls = (size_t)fmax(1, ceil(sample_us / call_us));
        return true;
    }
    size_t passes = self->flushes ? 1 : (size_t)fmax(1, fmin(ceil(sample_us / pass_us), MAX_COPIES));
    self->calls = pass * smaller(passes, larger(MAX_COPIES / pass, 1));
    cold_calls_rewind(&self->source);
    self->graph = device_graph_capture(enqueue_calls, self, self->source.stream);
    return self->graph && device_graph_launch(self->graph, self->source.stream) &&
           device_wait(self->source.stream);
}

stopwatch *stopwatch_create(cold_weights *weights, mxfp4_context *context, int64_t m, timing_method method,
                            double sample_us) {
    stopwatch *self = host_allocate(sizeof *self);
    if (!self)
        return NULL;
    bool ok = cold_calls_create(&self->source, weights, context, m, method);
    self->calls = 1;
    self->flushes = method == TIMING_FLUSH || self->source.fit_cache;
    double call_us = 0;
    ok = ok && device_time(enqueue_calls, self, self->source.stream, &call_us);
    if (ok && call_us < sample_us) /* a first call is slow, and a short one is cheap to repeat */
        ok = device_time(enqueue_calls, self, self->source.stream, &call_us);
    if (ok && (method == TIMING_FLUSH || plan_samples(self, call_us, sample_us)))
        return self;
    stopwatch_destroy(self);
    return NULL;
}

/* On an idle GPU the events would take in the host's launching of the graph, which grows with its kernels,
 * and so would count against a call of two launches. A GPU's graph also keeps the copies that it was
 * captured with, so this brings the rotation back to the first, wherever plain calls left it. */
static bool replay_untimed(stopwatch *self) {
    cold_calls_rewind(&self->source);
    return device_graph_launch(self->graph, self->source.stream);
}

/* Large products without a break take a GPU to its power limit within 0.1 s, and its clock then wanders up to
 * 15% lower, for the next candidates too. So it rests for as long as it has worked. */
static struct timespec rested_at;

static void wait_until_rested(void) {
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &rested_at, NULL);
}

static void start_rest(double busy_us) {
    clock_gettime(CLOCK_MONOTONIC, &rested_at);
    long long nanoseconds = rested_at.tv_nsec + llround(1e3 * busy_us);
    rested_at.tv_sec += nanoseconds / 1000000000;
    rested_at.tv_nsec = nanoseconds % 1000000000;
}

static bool time_calls(stopwatch *self, double *total) {
    if (self->flushes && !flush_caches(self->source.weights))
        return false;
    if (self->graph && !self->flushes && self->source.on_real_gpu && !replay_untimed(self))
        return false;
    return self->graph ? device_time(device_graph_launch, self->graph, self->source.stream, total)
                       : device_time(enqueue_calls, self, self->source.stream, total);
}

bool stopwatch_sample(stopwatch *self, double *microseconds_a_call) {
    /* Calls that differ, and are timed one at a time, all take their turn. */
    size_t rounds = self->source.cycle.inputs && !self->graph ? self->source.cycle.calls : 1;
    double total = 0;
    wait_until_rested();
    for (size_t round = 0; round < rounds; round++) {
        double microseconds;
        if (!time_calls(self, &microseconds))
            return false;
        total += microseconds;
    }
    if (self->source.on_real_gpu)
        start_rest(self->graph ? 2 * total : total);
    *microseconds_a_call = total / (double)(rounds * self->calls);
    return true;
}

void stopwatch_destroy(stopwatch *self) {
    if (!self)
        return;
    if (self->graph)
        device_graph_destroy(self->graph);
    cold_calls_free(&self->source);
    free(self);
}

static int compare_samples(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const double *sorted, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position, above = smaller(below + 1, count - 1);
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

summary summarize(double *samples, size_t count) {
    if (!count)
        return (summary){NAN, NAN};
    qsort(samples, count, sizeof *samples, compare_samples);
    return (summary){quantile(samples, count, 0.5),
                     quantile(samples, count, 0.75) - quantile(samples, count, 0.25)};
}
