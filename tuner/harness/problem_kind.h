/* What a kind of problem supplies, so that verifying and timing serve them all. */
#ifndef HARNESS_PROBLEM_KIND_H
#define HARNESS_PROBLEM_KIND_H

#include "operand.h"
#include "verify.h"

enum { GUARD_BYTES = 1024, POISON = 0xFF, MAX_WORKSPACES = 48, MAX_WEIGHT_ARRAYS = 4 };

typedef struct device_array {
    const void *data; /* NULL for one that this problem lacks */
    size_t bytes;
} device_array;

/* Each kind's own struct begins with this. */
struct problem {
    const struct problem_kind *kind;
    problem_spec spec;
    void *stream;
    device_array weights[MAX_WEIGHT_ARRAYS]; /* what timing keeps cold */

    struct {
        uint8_t *memory;
        size_t offset; /* the guard before the first row */
        size_t row_bytes, pitch;
        const void *input; /* where the call works in place: the rows to start from, at the same pitch */
    } output;

    /* Outgrown workspaces stay, since a captured graph may still use them. */
    uint8_t *workspaces[MAX_WORKSPACES];
    size_t workspace_count, workspace_capacity;
    size_t workspace_bytes; /* of the last call prepared, in the last workspace */
};

/* The calls that are timed in turn: call i takes copy i % copies of the weights, and inputs of its own where
 * those decide the time. */
typedef struct call_cycle {
    size_t copies;
    bool brief;   /* as few calls as will do, for a simulator */
    size_t calls; /* a multiple of `copies` */
    size_t bytes_read;
    void *inputs; /* on the device; NULL where one call is as good as another */
} call_cycle;

typedef struct problem_kind {
    const char *output_name;
    bool has_staged_weights; /* a call reads one part of its weights after the other */
    problem *(*create)(const problem_spec *spec);
    void (*release)(problem *self); /* frees what the kind has added to the struct */
    size_t (*order_probes)(const problem_spec *spec, problem_spec *probes);
    mxfp4_status (*prepare_call)(problem *self, const mxfp4_context *context, int64_t m, problem_call *call);
    mxfp4_status (*run)(mxfp4_context *context, const problem_call *call);

    /* `rows` is the whole output, on the host. */
    verdict (*check_row)(problem *self, const uint8_t *rows, int64_t row);

    /* Makes the inputs hostile way number `way`; 0 is the spec's own. There are `hostile_ways` of them. */
    size_t hostile_ways;
    bool (*turn_hostile)(problem *self, size_t way);

    /* Given cycle->copies and cycle->brief, fills in the rest, so that a cycle reads `least_bytes` of weights
     * if it can. */
    bool (*plan_cycle)(const problem *self, int64_t m, size_t least_bytes, call_cycle *cycle);
    void (*aim_call)(problem_call *call, const operand *a, const void *const *weights,
                     const call_cycle *cycle, size_t index);
} problem_kind;

extern const problem_kind dense_kind, expert_kind;

/* A zeroed struct of `bytes` bytes, with its problem part set up but for the output and the weights. */
void *problem_allocate(const problem_kind *kind, const problem_spec *spec, size_t bytes);

/* Rows of `row_bytes`, each followed by `padding`, that start `misalignment` bytes off a cache line. */
bool problem_create_output(problem *self, size_t row_bytes, size_t padding, size_t misalignment);

/* Between guards. NULL without memory. */
void *problem_workspace(problem *self, size_t bytes);

bool is_poison(const uint8_t *bytes, size_t count);

#endif
