/* The plain data that dispatch_table.h fills in, and that the tuner builds for each candidate. */
#ifndef MXFP4_TABLE_H
#define MXFP4_TABLE_H

#include "shape.h"

enum { MXFP4_MAX_LAUNCHES = 6, MXFP4_WORKSPACE_TERMS = 6 };

/* What an extent's `m` divides. A slot is one of a token's top_k choices. */
typedef enum mxfp4_extent_rows {
    MXFP4_EXTENT_M,
    MXFP4_EXTENT_SLOTS,
    MXFP4_EXTENT_EXPERTS,
    MXFP4_EXTENT_TILES /* the slots of each expert apart: the most tiles that any routing can need */
} mxfp4_extent_rows;

/* scale * ceil(M / m) * ceil(N / n) * ceil(K / k), where a divisor of 0 leaves its factor out. */
typedef struct mxfp4_extent {
    uint32_t scale, m, n, k;
    mxfp4_extent_rows rows;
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
    uint32_t fast_k;     /* the longest K before it takes a much slower path; 0: it has none */
    uint32_t window;     /* an expert layer's tokens that share one reading of the weights; 0: all do */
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
    mxfp4_cost cost;                               /* of a dense product, or of an expert layer's first */
    mxfp4_cost down_cost;                          /* of an expert layer's second */
} mxfp4_kernel;

/* A kernel for shapes without a row: of those whose inclusive bounds hold, the cheapest runs. Those marked
 * batch_invariant serve both kinds of call, and at any one N they share their order of summation. */
typedef struct mxfp4_general {
    uint32_t operation;
    uint32_t kernel;
    uint32_t min_m, max_m, min_n, max_n;
    bool batch_invariant;
    uint32_t min_rows, max_rows; /* on an expert's mean rows, ceil(tokens * top_k / experts); 0: no bound */
} mxfp4_general;

/* Serves first_m <= M <= last_m. `origin` is measured, stale, simulated or default. */
typedef struct mxfp4_row {
    mxfp4_shape shape;      /* with the M that it was tuned at */
    uint32_t compute_units; /* 0 in a default row */
    uint32_t first_m, last_m;
    uint32_t kernel;
    mxfp4_origin origin;
    float microseconds;
    const char *device;
} mxfp4_row;

/* Rows are sorted by layer, compute units and M. The ranges of one layer and number of compute units do not
 * overlap. General kernels are grouped by operation. */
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
float mxfp4_estimate_call_ns(const mxfp4_kernel *kernel, uint32_t compute_units, const mxfp4_shape *shape);

/* The same for one slab of a dense product. */
float mxfp4_estimate_ns(const mxfp4_cost *cost, uint32_t compute_units, uint32_t m, uint32_t n, uint32_t k);

/* How many of a layer's experts get a token, on average, where tokens choose them uniformly. */
float mxfp4_expected_experts(const mxfp4_shape *shape);

typedef struct mxfp4_m_range {
    uint32_t first, last;
} mxfp4_m_range;

/* The Ms at which it serves the shape's layer. Where there is none, first > last. */
mxfp4_m_range mxfp4_general_range(const mxfp4_general *general, const mxfp4_shape *shape);

/* NULL where no general kernel of the table serves the shape. */
const mxfp4_general *mxfp4_pick_general(const mxfp4_table *table, uint32_t compute_units,
                                        const mxfp4_shape *shape);

#endif
