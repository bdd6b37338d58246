/* A runtime that runs nothing and remembers its launches. Linked first, it displaces the target's. */
#ifndef TESTS_CORE_RECORDING_RUNTIME_H
#define TESTS_CORE_RECORDING_RUNTIME_H

#include "context.h"
#include "quantize_abi.h"

enum { RECORDED_LAUNCHES = 8, RECORDING_COMPUTE_UNITS = 100 };

typedef struct recorded_launch {
    const char *symbol;
    uint64_t grid[3];
    union {
        mxfp4_kernel_args args;
        mxfp4_moe_kernel_args moe;
        mxfp4_quantize_kernel_args quantize;
    };
    bool overlaps_previous;
} recorded_launch;

/* The calling thread's; the first RECORDED_LAUNCHES are kept. */
extern _Thread_local recorded_launch recorded[RECORDED_LAUNCHES];
extern _Thread_local size_t launch_count;

/* One launch of tile_m x tile_n tiles, each of which takes `tile_ns`. */
mxfp4_kernel tiled_kernel(const char *name, uint32_t tile_m, uint32_t tile_n, float tile_ns);

/* A valid call, on addresses that nothing will touch. */
mxfp4_gemm_args imaginary_call(int64_t m, int64_t n, int64_t k);

#endif
