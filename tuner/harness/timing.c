#include "timing.h"

#include "device.h"
#include "integers.h"
#include "problem_state.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_COPIES = 2048, COPY_ALIGNMENT = 256 };

/* Calls this long hide their launch, so they need no graph. That matters where a pass over all the copies
 * would take far longer than a sample should. */
static const double LONG_CALL_US = 50, LONGEST_PASS_IN_SAMPLES = 10;

struct cold_weights {
    problem *problem;
    bool on_real_gpu;
    uint8_t *memory;
    size_t copies, copy_bytes, scale_offset;
    size_t next_copy;
    size_t flush_bytes;
    void *flush_memory; /* made when first needed */
};

struct stopwatch {
    cold_weights *weights;
    mxfp4_context *context;
    mxfp4_gemm_args args;
    size_t calls;
    bool flushes;
    device_graph *graph; /* whole passes over the copies, or NULL */
};

const char *timing_method_name(timing_method method) {
    return method == TIMING_FLUSH ? "flush" : "graph";
}

static bool fill_copies(const cold_weights *self) {
    const operand *b = &self->problem->b;
    bool ok = device_fill(self->memory, 0, self->copy_bytes, self->problem->stream) &&
              device_wait(self->problem->stream) && device_copy(self->memory, b->data, b->data_bytes) &&
              (!b->scales || device_copy(self->memory + self->scale_offset, b->scales, b->scale_bytes));
    for (size_t done = 1; ok && done < self->copies; done *= 2)
        ok = device_copy(self->memory + done * self->copy_bytes, self->memory,
                         smaller(done, self->copies - done) * self->copy_bytes);
    return ok;
}

cold_weights *cold_weights_create(problem *source, const device_facts *facts) {
    cold_weights *self = host_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->problem = source;
    self->on_real_gpu = facts->real_gpu;
    self->scale_offset = round_up(source->b.data_bytes, COPY_ALIGNMENT);
    self->copy_bytes = self->scale_offset + round_up(source->b.scale_bytes, COPY_ALIGNMENT);
    self->flush_bytes = larger(facts->cache_bytes * 5 / 2, COPY_ALIGNMENT);
    self->copies = smaller(self->flush_bytes / self->copy_bytes + 2, MAX_COPIES);
    self->memory = device_allocate(self->copies * self->copy_bytes);
    if (self->memory && fill_copies(self))
        return self;
    cold_weights_destroy(self);
    return NULL;
}

void cold_weights_destroy(cold_weights *self) {
    if (!self)
        return;
    device_free(self->memory);
    device_free(self->flush_memory);
    free(self);
}

static bool flush_caches(cold_weights *self) {
    if (!self->flush_memory)
        self->flush_memory = device_allocate(self->flush_bytes);
    return self->flush_memory &&
           device_fill(self->flush_memory, 0x5A, self->flush_bytes, self->problem->stream);
}

static bool enqueue_calls(void *argument, void *stream) {
    stopwatch *self = argument;
    cold_weights *weights = self->weights;
    mxfp4_gemm_args args = self->args;
    args.stream = stream;
    for (size_t call = 0; call < self->calls; call++) {
        const uint8_t *copy = weights->memory + weights->next_copy * weights->copy_bytes;
        weights->next_copy = (weights->next_copy + 1) % weights->copies;
        args.b = copy;
        args.b_scale = args.b_scale ? copy + weights->scale_offset : NULL;
        mxfp4_status status = mxfp4_gemm(self->context, &args);
        if (status != MXFP4_OK)
            return device_fail("%s", mxfp4_status_string(status));
    }
    return true;
}

/* A graph makes whole passes over the copies, so graphs stay cold in alternation. */
static bool plan_samples(stopwatch *self, double call_us, double sample_us) {
    cold_weights *weights = self->weights;
    double pass_us = call_us * (double)weights->copies;
    if (call_us > LONG_CALL_US && pass_us > LONGEST_PASS_IN_SAMPLES * sample_us) {
        self->calls = (size_t)fmax(1, ceil(sample_us / call_us));
        return true;
    }
    size_t passes = self->flushes ? 1 : (size_t)fmax(1, fmin(ceil(sample_us / pass_us), MAX_COPIES));
    self->calls = weights->copies * smaller(passes, MAX_COPIES / weights->copies);
    weights->next_copy = 0;
    self->graph = device_graph_capture(enqueue_calls, self, self->args.stream);
    return self->graph && device_graph_launch(self->graph, self->args.stream) &&
           device_wait(self->args.stream);
}

stopwatch *stopwatch_create(cold_weights *weights, mxfp4_context *context, int64_t m, timing_method method,
                            double sample_us) {
    stopwatch *self = host_allocate(sizeof *self);
    if (!self)
        return NULL;
    bool copies_fit_cache = weights->copies * weights->copy_bytes < weights->flush_bytes;
    *self = (stopwatch){.weights = weights,
                        .context = context,
                        .calls = 1,
                        .flushes = method == TIMING_FLUSH || copies_fit_cache};
    mxfp4_status status = problem_arguments(weights->problem, context, m, &self->args);
    bool ok = status == MXFP4_OK || device_fail("%s", mxfp4_status_string(status));
    double call_us = 0;
    ok = ok && device_time(enqueue_calls, self, self->args.stream, &call_us);
    if (ok && call_us < sample_us) /* a first call is slow, and a short one is cheap to repeat */
        ok = device_time(enqueue_calls, self, self->args.stream, &call_us);
    if (ok && (method == TIMING_FLUSH || plan_samples(self, call_us, sample_us)))
        return self;
    stopwatch_destroy(self);
    return NULL;
}

/* On an idle GPU the events would take in the host's launching of the graph, which grows with its kernels,
 * and so would count against a call of two launches. A GPU's graph also keeps the copies that it was
 * captured with, so this brings the rotation back to the first, wherever plain calls left it. */
static bool replay_untimed(stopwatch *self) {
    self->weights->next_copy = 0;
    return device_graph_launch(self->graph, self->args.stream);
}

bool stopwatch_sample(stopwatch *self, double *microseconds_a_call) {
    double total;
    if (self->flushes && !flush_caches(self->weights))
        return false;
    if (self->graph && !self->flushes && self->weights->on_real_gpu && !replay_untimed(self))
        return false;
    if (self->graph ? !device_time(device_graph_launch, self->graph, self->args.stream, &total)
                    : !device_time(enqueue_calls, self, self->args.stream, &total))
        return false;
    *microseconds_a_call = total / (double)self->calls;
    return true;
}

void stopwatch_destroy(stopwatch *self) {
    if (self && self->graph)
        device_graph_destroy(self->graph);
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
