/* The CUDA driver API, in the device's primary context, which the CUDA runtime and PyTorch use too. */
#include "dynamic.h"
#include "runtime.h"

#include <cuda.h>
#include <stdlib.h>

/* clang-format off */
#define CUDA_FUNCTIONS(X) \
    X(cuInit) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuModuleLoadData) \
    X(cuModuleGetFunction) X(cuModuleUnload) X(cuFuncSetAttribute) X(cuLaunchKernelEx)
/* clang-format on */

struct api {
    CUDA_FUNCTIONS(DYNAMIC_MEMBER)
};

static const mxfp4_binding bindings[] = {CUDA_FUNCTIONS(DYNAMIC_BINDING)};

struct mxfp4_runtime {
    struct api cuda;
    CUdevice device;
    CUcontext context;
};

const char *mxfp4_target(void) {
    return "sm_90";
}

void *mxfp4_runtime_library(void) {
    static const char *const names[] = {"libcuda.so.1", NULL};
    return mxfp4_find_library(names, NULL);
}

static int attribute(const mxfp4_runtime *runtime, CUdevice_attribute which) {
    int value;
    return runtime->cuda.cuDeviceGetAttribute(&value, which, runtime->device) == CUDA_SUCCESS ? value : -1;
}

static mxfp4_status connect_device(mxfp4_runtime *runtime, int device, mxfp4_device_info *info) {
    const struct api *cuda = &runtime->cuda;
    if (!mxfp4_bind(mxfp4_runtime_library(), bindings, sizeof bindings / sizeof *bindings, &runtime->cuda))
        return MXFP4_ERROR_NO_RUNTIME;
    if (cuda->cuInit(0) != CUDA_SUCCESS || cuda->cuDeviceGet(&runtime->device, device) != CUDA_SUCCESS ||
        cuda->cuDeviceGetName(info->name, sizeof info->name, runtime->device) != CUDA_SUCCESS)
        return MXFP4_ERROR_NO_DEVICE;
    if (attribute(runtime, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) != 9 ||
        attribute(runtime, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) != 0)
        return MXFP4_ERROR_WRONG_DEVICE;
    info->compute_units = attribute(runtime, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    return cuda->cuDevicePrimaryCtxRetain(&runtime->context, runtime->device) == CUDA_SUCCESS
               ? MXFP4_OK
               : MXFP4_ERROR_KERNEL_LOAD;
}

mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info) {
    mxfp4_runtime *runtime = calloc(1, sizeof *runtime);
    mxfp4_status status = runtime ? connect_device(runtime, device, info) : MXFP4_ERROR_OUT_OF_MEMORY;
    if (status == MXFP4_OK)
        *result = runtime;
    else
        free(runtime);
    return status;
}

void mxfp4_runtime_close(mxfp4_runtime *runtime) {
    runtime->cuda.cuDevicePrimaryCtxRelease(runtime->device);
    free(runtime);
}

static bool enter_context(const mxfp4_runtime *runtime, CUcontext *previous) {
    return runtime->cuda.cuCtxGetCurrent(previous) == CUDA_SUCCESS &&
           (*previous == runtime->context || runtime->cuda.cuCtxSetCurrent(runtime->context) == CUDA_SUCCESS);
}

static void leave_context(const mxfp4_runtime *runtime, CUcontext previous) {
    if (previous != runtime->context)
        runtime->cuda.cuCtxSetCurrent(previous);
}

static CUresult load_function(const struct api *cuda, CUmodule module, const mxfp4_launch *launch,
                              void **result) {
    CUfunction function = NULL;
    CUresult error = cuda->cuModuleGetFunction(&function, module, launch->symbol);
    if (error == CUDA_SUCCESS && launch->shared_bytes)
        error = cuda->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         (int)launch->shared_bytes);
    if (error == CUDA_SUCCESS)
        error = cuda->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    *result = function;
    return error;
}

mxfp4_status mxfp4_runtime_load(mxfp4_runtime *runtime, const mxfp4_kernel *kernel, mxfp4_module *module) {
    CUcontext previous;
    if (!enter_context(runtime, &previous))
        return MXFP4_ERROR_NO_DEVICE;
    CUmodule handle = NULL;
    CUresult error = runtime->cuda.cuModuleLoadData(&handle, kernel->code);
    module->handle = error == CUDA_SUCCESS ? handle : NULL;
    for (uint32_t i = 0; i < kernel->launch_count && error == CUDA_SUCCESS; i++)
        error = load_function(&runtime->cuda, handle, &kernel->launches[i], &module->functions[i]);
    leave_context(runtime, previous);
    return error == CUDA_SUCCESS ? MXFP4_OK : MXFP4_ERROR_KERNEL_LOAD;
}

void mxfp4_runtime_unload(mxfp4_runtime *runtime, mxfp4_module *module) {
    CUcontext previous;
    if (module->handle && enter_context(runtime, &previous)) {
        runtime->cuda.cuModuleUnload(module->handle);
        leave_context(runtime, previous);
    }
}

bool mxfp4_runtime_can_launch(const mxfp4_launch *launch, const uint64_t grid[3]) {
    (void)launch;
    return grid[0] <= INT32_MAX && grid[1] <= UINT16_MAX && grid[2] <= UINT16_MAX;
}

mxfp4_status mxfp4_runtime_launch(mxfp4_runtime *runtime, void *function, const mxfp4_launch *launch,
                                  const uint64_t grid[3], const void *args, size_t args_bytes, void *stream) {
    (void)args_bytes; /* the driver knows it from the kernel */
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = grid[0],
                             .gridDimY = grid[1],
                             .gridDimZ = grid[2],
                             .blockDimX = launch->threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = launch->shared_bytes,
                             .hStream = stream,
                             .attrs = &overlap,
                             .numAttrs = launch->overlaps_previous};
    void *parameters[] = {(void *)args};
    CUcontext previous;
    if (!enter_context(runtime, &previous))
        return MXFP4_ERROR_LAUNCH;
    CUresult error = runtime->cuda.cuLaunchKernelEx(&config, function, parameters, NULL);
    leave_context(runtime, previous);
    return error == CUDA_SUCCESS ? MXFP4_OK : MXFP4_ERROR_LAUNCH;
}
