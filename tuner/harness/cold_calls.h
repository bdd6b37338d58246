/* The calls that a stopwatch times: each on weights that the caches no longer hold. */
#ifndef HARNESS_COLD_CALLS_H
#define HARNESS_COLD_CALLS_H

#include "problem_kind.h"
#include "timing.h"

enum { MAX_COPIES = 2048 };

typedef struct cold_calls {
    cold_weights *weights;
    mxfp4_context *context;
    problem_call call;
    call_cycle cycle;
    void *stream;
    bool fit_cache; /* a whole cycle reads too little to push its own weights out */
    bool on_real_gpu;
} cold_calls;

/* On failure too, they are to be freed. */
bool cold_calls_create(cold_calls *self, cold_weights *weights, mxfp4_context *context, int64_t m,
                       timing_method method);
void cold_calls_free(cold_calls *self);

/* The next `count` calls of the cycle. All that share the weights also share their place in it. */
bool cold_calls_enqueue(cold_calls *self, size_t count);
void cold_calls_rewind(cold_calls *self);

/* Enqueues writes that fill the caches. */
bool flush_caches(cold_weights *self);

#endif
