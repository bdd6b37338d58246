/* A W4A4 call whose weights are all 1 and whose A is one value, so every output is that value times K.
 * It has its own stream and workspace, and several copies of C so that calls need not wait for checks. */
#ifndef TESTS_LOAD_ONES_H
#define TESTS_LOAD_ONES_H

#include "mxfp4.h"

#include <stdbool.h>

typedef struct ones_shape {
    int64_t m, n, k;
    int outputs;
} ones_shape;

typedef struct ones {
    mxfp4_context *context;
    mxfp4_gemm_args args; /* `c` is the first output */
    int outputs;
    uint16_t expected;
} ones;

/* On the calling thread's device, with the outputs poisoned. `value` times K must be exact in bf16. */
bool ones_create(ones *job, mxfp4_context *context, ones_shape shape, float value);
void ones_destroy(ones *job);

/* A device_work: one call for each output. */
bool ones_enqueue(void *job, void *stream);

/* Waits, and returns whether every element is right. It then poisons the outputs again. */
bool ones_check(const ones *job);

bool ones_fill_workspace(const ones *job, uint32_t word);

#endif
