/* The plain data that dispatch_table.h fills in, and that the tuner builds for each candidate. */
#ifndef MXFP4_TABLE_H
#define MXFP4_TABLE_H

#include "mxfp4.h"

#include <stdbool.h>

enum { MXFP4_MAX_LAUNCHES = 3, MXFP4_WORKSPACE_TERMS = 2 };

/* scale * ceil(M / m) * ceil(N / n) * ceil(K / k), where a divisor of 0 leaves its factor out. */
typedef struct mxfp4_extent {
    uint32_t scale, m, n, k;
} mxfp4_extent;

typedef struct mxfp4_launch {
    const char *symbol;
    mxfp4_extent grid[3];  /* in workgroups */
    uint32_t threads;      /* a workgroup */
    uint32_t shared_bytes; /* dynamic shared memory; gfx950 kernels declare theirs statically */
    uint32_t persistent;   /* nonzero: grid[0] is capped at this many workgroups a compute unit */
    /* sm_90: may start before the previous launch ends. A call's first does so only under OPTION_OVERLAPS. */
    bool overlaps_previous;
} mxfp4_launch;

/* The cost model's coefficients for one kernel; see mxfp4_estimate_ns. */
typedef struct mxfp4_cost {
    uint32_t tile_m, tile_n;
    uint32_t split_k;    /* workgroups that share a tile */
    uint32_t k_step;     /* a workgroup's share of K is rounded up to this */
    uint32_t resident;   /* workgroups that fit a compute unit at once */
    uint32_t idle_units; /* compute units that are left over when its clusters fill the device */
    float fixed_ns;      /* launches */
    float tile_ns;       /* a workgroup's start and end */
    float k_latency_ns;  /* each k of a workgroup that has its compute unit to itself */
    float k_busy_ns;     /* the compute unit's time that each k of a workgroup takes up */
    float weight_ns;     /* reading one weight from memory */
    float a_ns, c_ns;    /* what the other launches, and the output, cost an element of A and of C */
} mxfp4_cost;

typedef struct mxfp4_kernel {
    const char *name;
    const void *code; /* a code object; on the cpu target, an array of mxfp4_cpu_entry */
    uint32_t launch_count;
    mxfp4_launch launches[MXFP4_MAX_LAUNCHES];
    mxfp4_extent workspace[MXFP4_WORKSPACE_TERMS]; /* bytes; the terms add up */
    mxfp4_cost cost;
} mxfp4_kernel;

/* A kernel for shapes without a row: of those whose inclusive bounds hold, the cheapest runs. Those marked
 * batch_invariant serve both kinds of call, and at any one N they share their order of summation. */
typedef struct mxfp4_general {
    uint32_t operation;
    uint32_t kernel;
    uint32_t min_m, max_m, min_n, max_n;
    bool batch_invariant;
} mxfp4_general;

/* Serves first_m <= M <= last_m. `origin` is measured, stale, simulated or default. */
typedef struct mxfp4_row {
    uint32_t operation;
    bool batch_invariant;
    uint32_t n, k;
    uint32_t compute_units; /* 0 in a default row */
    uint32_t first_m, last_m, tuned_m;
    uint32_t kernel;
    mxfp4_origin origin;
    float microseconds;
    const char *device;
} mxfp4_row;

/* Rows are sorted by their fields, in order, and the ranges of one (operation, batch_invariant, n, k,
 * compute_units) do not overlap. General kernels are grouped by operation. */
typedef struct mxfp4_table {
    const mxfp4_kernel *kernels;
    size_t kernel_count;
    const mxfp4_general *generals;
    size_t general_count;
    const mxfp4_row *rows;
    size_t row_count;
    uint32_t quantizer; /* an index into kernels */
} mxfp4_table;

/* The archive's own table. The tuner is linked without it. */
extern const mxfp4_table mxfp4_builtin_table;

/* An estimate, never a measurement: it picks among general kernels, and orders the tuner's candidates. */
float mxfp4_estimate_ns(const mxfp4_cost *cost, uint32_t compute_units, uint32_t m, uint32_t n, uint32_t k);

/* Whether it serves such calls at some M. */
static inline bool mxfp4_general_serves(const mxfp4_general *general, uint32_t operation,
                                        bool batch_invariant, uint32_t n) {
    return general->operation == operation && (general->batch_invariant || !batch_invariant) &&
           n >= general->min_n && n <= general->max_n;
}

/* NULL where no general kernel of the table serves the call. */
const mxfp4_general *mxfp4_pick_general(const mxfp4_table *table, uint32_t compute_units, uint32_t operation,
                                        bool batch_invariant, uint32_t m, uint32_t n, uint32_t k);

#endif
