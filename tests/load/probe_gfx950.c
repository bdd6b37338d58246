#include "dynamic.h"
#include "probe.h"
#include "runtime.h"

#include <hip/hip_runtime_api.h>
#include <stdlib.h>

#define HIP_FUNCTIONS(X) X(hipGetDevice) X(hipSetDevice) X(hipMemGetInfo)

struct api {
    HIP_FUNCTIONS(DYNAMIC_MEMBER)
};

static struct api hip(void) {
    static const mxfp4_binding bindings[] = {HIP_FUNCTIONS(DYNAMIC_BINDING)};
    struct api api;
    if (!mxfp4_bind(mxfp4_runtime_library(), bindings, sizeof bindings / sizeof *bindings, &api))
        abort();
    return api;
}

bool probe_leave_device(int device) {
    return hip().hipSetDevice(device == 0 ? 1 : 0) == hipSuccess;
}

uintptr_t probe_current_device(void) {
    int device;
    if (hip().hipGetDevice(&device) != hipSuccess)
        abort();
    return (uintptr_t)device;
}

int64_t probe_free_device_bytes(void) {
    size_t free_bytes, total_bytes;
    if (hip().hipMemGetInfo(&free_bytes, &total_bytes) != hipSuccess)
        abort();
    return (int64_t)free_bytes;
}
