/* The HIP module API. A build against any HIP's headers runs on HIP 6 and later. */
#include "dynamic.h"
#include "runtime.h"

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define HIP_FUNCTIONS(X) \
    X(hipGetDeviceCount) X(hipGetDevice) X(hipSetDevice) X(hipDeviceGetAttribute) X(hipModuleLoadData) \
    X(hipModuleGetFunction) X(hipModuleUnload) X(hipModuleLaunchKernel)
/* clang-format on */

struct api {
    HIP_FUNCTIONS(DYNAMIC_MEMBER)
};

static const mxfp4_binding bindings[] = {HIP_FUNCTIONS(DYNAMIC_BINDING)};

/* What hipGetDevicePropertiesR0600 fills. Headers before HIP 6 declare an older layout. */
typedef struct device_properties {
    _Alignas(8) char name[256];
    char before_architecture[904];
    char architecture[256];
    char rest[56];
} device_properties;

#if HIP_VERSION_MAJOR >= 6
_Static_assert(sizeof(device_properties) == sizeof(hipDeviceProp_tR0600) &&
                   offsetof(device_properties, architecture) == offsetof(hipDeviceProp_tR0600, gcnArchName),
               "device_properties mirrors hipDeviceProp_tR0600");
#endif

struct mxfp4_runtime {
    struct api hip;
    int device;
};

const char *mxfp4_target(void) {
    return "gfx950";
}

void *mxfp4_runtime_library(void) {
    /* ROCm's own folder comes before HIP 5, which a distribution may have installed beside it. */
    static const char *const names[] = {
        "libamdhip64.so.7", "libamdhip64.so.6", "/opt/rocm/lib/libamdhip64.so",
        "libamdhip64.so",   "libamdhip64.so.5", NULL};
    return mxfp4_find_library(names, secure_getenv("ROCM_PATH"));
}

static mxfp4_status identify(const struct api *hip, void *library, int device, mxfp4_device_info *info) {
    int count = 0, compute_units = 0;
    if (hip->hipGetDeviceCount(&count) != hipSuccess || device < 0 || device >= count)
        return MXFP4_ERROR_NO_DEVICE;
    hipError_t (*get_properties)(device_properties *, int);
    if (!mxfp4_bind(library, &(mxfp4_binding){"hipGetDevicePropertiesR0600", 0}, 1, (void *)&get_properties))
        return MXFP4_ERROR_NO_RUNTIME;
    device_properties properties = {0};
    if (get_properties(&properties, device) != hipSuccess ||
        hip->hipDeviceGetAttribute(&compute_units, hipDeviceAttributeMultiprocessorCount, device) !=
            hipSuccess)
        return MXFP4_ERROR_NO_DEVICE;
    properties.architecture[strcspn(properties.architecture, ":")] = '\0';
    if (strcmp(properties.architecture, mxfp4_target()) != 0)
        return MXFP4_ERROR_WRONG_DEVICE;
    snprintf(info->name, sizeof info->name, "%.255s", properties.name[0] ? properties.name : mxfp4_target());
    info->compute_units = compute_units;
    return MXFP4_OK;
}

mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info) {
    mxfp4_runtime runtime = {.device = device};
    void *library = mxfp4_runtime_library();
    if (!mxfp4_bind(library, bindings, sizeof bindings / sizeof *bindings, &runtime.hip))
        return MXFP4_ERROR_NO_RUNTIME;
    mxfp4_status status = identify(&runtime.hip, library, device, info);
    if (status != MXFP4_OK)
        return status;
    *result = malloc(sizeof runtime);
    if (!*result)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    **result = runtime;
    return MXFP4_OK;
}

void mxfp4_runtime_close(mxfp4_runtime *runtime) {
    free(runtime);
}

static bool enter_device(const mxfp4_runtime *runtime, int *previous) {
    return runtime->hip.hipGetDevice(previous) == hipSuccess &&
           (*previous == runtime->device || runtime->hip.hipSetDevice(runtime->device) == hipSuccess);
}

static void leave_device(const mxfp4_runtime *runtime, int previous) {
    if (previous != runtime->device)
        (void)runtime->hip.hipSetDevice(previous);
}

mxfp4_status mxfp4_runtime_load(mxfp4_runtime *runtime, const mxfp4_kernel *kernel, mxfp4_module *module) {
    int previous;
    if (!enter_device(runtime, &previous))
        return MXFP4_ERROR_NO_DEVICE;
    hipModule_t handle = NULL;
    hipError_t error = runtime->hip.hipModuleLoadData(&handle, kernel->code);
    module->handle = error == hipSuccess ? handle : NULL;
    for (uint32_t i = 0; i < kernel->launch_count && error == hipSuccess; i++) {
        hipFunction_t function = NULL;
        error = runtime->hip.hipModuleGetFunction(&function, handle, kernel->launches[i].symbol);
        module->functions[i] = function;
    }
    leave_device(runtime, previous);
    return error == hipSuccess ? MXFP4_OK : MXFP4_ERROR_KERNEL_LOAD;
}

void mxfp4_runtime_unload(mxfp4_runtime *runtime, mxfp4_module *module) {
    int previous;
    if (module->handle && enter_device(runtime, &previous)) {
        (void)runtime->hip.hipModuleUnload(module->handle);
        leave_device(runtime, previous);
    }
}

/* A dispatch packet counts work-items, in 32 bits. */
bool mxfp4_runtime_can_launch(const mxfp4_launch *launch, const uint64_t grid[3]) {
    return grid[0] <= INT32_MAX && grid[0] * launch->threads <= UINT32_MAX && grid[1] <= UINT16_MAX &&
           grid[2] <= UINT16_MAX;
}

mxfp4_status mxfp4_runtime_launch(mxfp4_runtime *runtime, void *function, const mxfp4_launch *launch,
                                  const uint64_t grid[3], const void *args, size_t args_bytes, void *stream) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): HIP's markers are integers cast to pointers. */
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)args, HIP_LAUNCH_PARAM_BUFFER_SIZE, &args_bytes,
                     HIP_LAUNCH_PARAM_END};
    int previous;
    if (!enter_device(runtime, &previous))
        return MXFP4_ERROR_LAUNCH;
    hipError_t error =
        runtime->hip.hipModuleLaunchKernel(function, grid[0], grid[1], grid[2], launch->threads, 1, 1,
                                           launch->shared_bytes, stream, NULL, extra);
    leave_device(runtime, previous);
    return error == hipSuccess ? MXFP4_OK : MXFP4_ERROR_LAUNCH;
}
