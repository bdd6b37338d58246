#include "dynamic.h"
#include "probe.h"
#include "runtime.h"

#include <cuda.h>
#include <stdlib.h>

#define CUDA_FUNCTIONS(X) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuMemGetInfo)

struct api {
    CUDA_FUNCTIONS(DYNAMIC_MEMBER)
};

static struct api cuda(void) {
    static const mxfp4_binding bindings[] = {CUDA_FUNCTIONS(DYNAMIC_BINDING)};
    struct api api;
    if (!mxfp4_bind(mxfp4_runtime_library(), bindings, sizeof bindings / sizeof *bindings, &api))
        abort();
    return api;
}

/* Having no context is as different as having another GPU's, and needs only one GPU. */
bool probe_leave_device(int device) {
    (void)device;
    return cuda().cuCtxSetCurrent(NULL) == CUDA_SUCCESS;
}

uintptr_t probe_current_device(void) {
    CUcontext context;
    if (cuda().cuCtxGetCurrent(&context) != CUDA_SUCCESS)
        abort();
    return (uintptr_t)context;
}

int64_t probe_free_device_bytes(void) {
    size_t free_bytes, total_bytes;
    if (cuda().cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS)
        abort();
    return (int64_t)free_bytes;
}
