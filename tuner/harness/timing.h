/* Times a problem's call on random data with cold weights. */
#ifndef HARNESS_TIMING_H
#define HARNESS_TIMING_H

#include "device.h"
#include "problem.h"

typedef enum timing_method {
    TIMING_GRAPH, /* "graph": back-to-back calls in one graph, each on another copy of the weights */
    TIMING_FLUSH  /* "flush", the contest's: flush the caches, event, one call, event */
} timing_method;

const char *timing_method_name(timing_method method);

/* Copies of a problem's weights that fill more than twice the last-level cache. They come with an A of
 * typical values, and serve every M up to the problem's, and every candidate. */
typedef struct cold_weights cold_weights;
cold_weights *cold_weights_create(problem *source, const device_facts *facts);
void cold_weights_destroy(cold_weights *self);

/* One context at one M, warmed up and ready to be sampled, in alternation with others if need be.
 * `sample_us` is roughly how long a graph sample should last: about 200 to screen, 2000 for a final. */
typedef struct stopwatch stopwatch;
stopwatch *stopwatch_create(cold_weights *weights, mxfp4_context *context, int64_t m, timing_method method,
                            double sample_us);
bool stopwatch_sample(stopwatch *self, double *microseconds_a_call);
void stopwatch_destroy(stopwatch *self);

typedef struct summary {
    double median;
    double spread; /* the interquartile range */
} summary;

/* Sorts the samples. */
summary summarize(double *samples, size_t count);

#endif
