#include "recording_runtime.h"

#include <string.h>

struct mxfp4_runtime {
    char unused;
};

_Thread_local recorded_launch recorded[RECORDED_LAUNCHES];
_Thread_local size_t launch_count;

mxfp4_kernel tiled_kernel(const char *name, uint32_t tile_m, uint32_t tile_n, float tile_ns) {
    return (mxfp4_kernel){.name = name,
                          .launch_count = 1,
                          .launches = {{.symbol = name,
                                        .grid = {{.scale = 1, .n = tile_n}, {.scale = 1, .m = tile_m}},
                                        .threads = 64}},
                          .cost = {.tile_m = tile_m,
                                   .tile_n = tile_n,
                                   .split_k = 1,
                                   .k_step = 32,
                                   .resident = 1,
                                   .tile_ns = tile_ns}};
}

mxfp4_gemm_args imaginary_call(int64_t m, int64_t n, int64_t k) {
    static _Alignas(16) char memory[5][16];
    return (mxfp4_gemm_args){.size = sizeof(mxfp4_gemm_args),
                             .m = m,
                             .n = n,
                             .k = k,
                             .a = memory[0],
                             .b = memory[1],
                             .b_scale = memory[2],
                             .c = memory[3],
                             .workspace = memory[4],
                             .workspace_bytes = SIZE_MAX};
}

const char *mxfp4_target(void) {
    return "recording";
}

mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info) {
    static mxfp4_runtime only;
    (void)device;
    *result = &only;
    *info = (mxfp4_device_info){.name = "this card", .compute_units = RECORDING_COMPUTE_UNITS};
    return MXFP4_OK;
}

void mxfp4_runtime_close(mxfp4_runtime *runtime) {
    (void)runtime;
}

mxfp4_status mxfp4_runtime_load(mxfp4_runtime *runtime, const mxfp4_kernel *kernel, mxfp4_module *module) {
    (void)runtime;
    (void)module;
    return kernel->launch_count ? MXFP4_OK : MXFP4_ERROR_KERNEL_LOAD;
}

void mxfp4_runtime_unload(mxfp4_runtime *runtime, mxfp4_module *module) {
    (void)runtime;
    (void)module;
}

bool mxfp4_runtime_can_launch(const mxfp4_launch *launch, const uint64_t grid[3]) {
    (void)launch;
    return grid[0] <= UINT16_MAX;
}

mxfp4_status mxfp4_runtime_launch(mxfp4_runtime *runtime, void *function, const mxfp4_launch *launch,
                                  const uint64_t grid[3], const void *args, size_t args_bytes, void *stream) {
    (void)runtime;
    (void)function;
    (void)stream;
    if (launch_count < RECORDED_LAUNCHES) {
        recorded[launch_count] = (recorded_launch){.symbol = launch->symbol,
                                                   .grid = {grid[0], grid[1], grid[2]},
                                                   .overlaps_previous = launch->overlaps_previous};
        memcpy(&recorded[launch_count].moe, args, args_bytes);
    }
    launch_count++;
    return MXFP4_OK;
}
