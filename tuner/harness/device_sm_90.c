/* Through the CUDA driver, in the primary context that the library uses. */
#include "device.h"

#include "dynamic.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define CUDA_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemcpyAsync) X(cuMemsetD8Async) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) \
    X(cuGraphDestroy) X(cuGraphExecDestroy) X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuEventElapsedTime) X(cuEventDestroy)
/* clang-format on */

static struct api {
    CUDA_FUNCTIONS(DYNAMIC_MEMBER)
} cuda;

static bool has_driver;

#define CALL(function, ...) succeeded(#function, cuda.function(__VA_ARGS__))

static bool succeeded(const char *function, CUresult error) {
    if (error == CUDA_SUCCESS)
        return true;
    const char *text = NULL;
    cuda.cuGetErrorString(error, &text);
    return device_fail("%s: %s", function, text ? text : "unknown error");
}

static void bind_driver(void) {
    static const mxfp4_binding bindings[] = {CUDA_FUNCTIONS(DYNAMIC_BINDING)};
    has_driver = mxfp4_bind(mxfp4_runtime_library(), bindings, sizeof bindings / sizeof *bindings, &cuda);
}

int device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind_driver);
    int count;
    if (!has_driver)
        return device_fail("%s", mxfp4_status_string(MXFP4_ERROR_NO_RUNTIME));
    return CALL(cuInit, 0) && CALL(cuDeviceGetCount, &count) ? count : 0;
}

/* The context is retained first, and for good: starting one takes half a second. */
bool device_open(int index, device_facts *facts) {
    CUdevice device;
    CUcontext context;
    int version, cache_bytes;
    if (!device_count() || !CALL(cuDeviceGet, &device, index) ||
        !CALL(cuDevicePrimaryCtxRetain, &context, device) || !CALL(cuCtxSetCurrent, context) ||
        !device_identify(index, facts) || !CALL(cuDriverGetVersion, &version) ||
        !CALL(cuDeviceGetAttribute, &cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device))
        return false;
    snprintf(facts->runtime, sizeof facts->runtime, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    facts->simulated = strstr(facts->info.name, "emulated") != NULL;
    facts->real_gpu = !facts->simulated;
    facts->cache_bytes = cache_bytes;
    return true;
}

void *device_allocate(size_t bytes) {
    CUdeviceptr memory;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers. */
    return CALL(cuMemAlloc, &memory, bytes ? bytes : 1) ? (void *)(uintptr_t)memory : NULL;
}

void device_free(void *memory) {
    if (memory)
        cuda.cuMemFree((uintptr_t)memory);
}

bool device_copy(void *destination, const void *source, size_t bytes) {
    void *stream;
    return device_own_stream(&stream) &&
           CALL(cuMemcpyAsync, (uintptr_t)destination, (uintptr_t)source, bytes, stream) &&
           device_wait(stream);
}

bool device_upload(void *destination, const void *source, size_t bytes) {
    return device_copy(destination, source, bytes);
}

bool device_download(void *destination, const void *source, size_t bytes) {
    return device_copy(destination, source, bytes);
}

bool device_fill(void *destination, int byte, size_t bytes, void *stream) {
    return CALL(cuMemsetD8Async, (uintptr_t)destination, byte, bytes, stream);
}

bool device_stream_create(void **stream) {
    CUstream made = NULL;
    bool ok = CALL(cuStreamCreate, &made, CU_STREAM_NON_BLOCKING);
    *stream = made;
    return ok;
}

void device_stream_destroy(void *stream) {
    if (stream)
        cuda.cuStreamDestroy(stream);
}

bool device_wait(void *stream) {
    return CALL(cuStreamSynchronize, stream);
}

device_graph *device_graph_capture(device_work *work, void *argument, void *stream) {
    if (!CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
        return NULL;
    bool enqueued = work(argument, stream);
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    bool ok = CALL(cuStreamEndCapture, stream, &graph) && enqueued &&
              CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
    if (graph)
        cuda.cuGraphDestroy(graph);
    return ok ? (device_graph *)executable : NULL;
}

bool device_graph_launch(void *graph, void *stream) {
    return CALL(cuGraphLaunch, graph, stream);
}

void device_graph_destroy(device_graph *graph) {
    cuda.cuGraphExecDestroy((CUgraphExec)graph);
}

bool device_time(device_work *work, void *argument, void *stream, double *microseconds) {
    CUevent start = NULL, stop = NULL;
    float milliseconds = 0;
    bool ok = CALL(cuEventCreate, &start, CU_EVENT_DEFAULT) && CALL(cuEventCreate, &stop, CU_EVENT_DEFAULT) &&
              CALL(cuEventRecord, start, stream) && work(argument, stream) &&
              CALL(cuEventRecord, stop, stream) && CALL(cuEventSynchronize, stop) &&
              CALL(cuEventElapsedTime, &milliseconds, start, stop);
    if (start)
        cuda.cuEventDestroy(start);
    if (stop)
        cuda.cuEventDestroy(stop);
    *microseconds = 1e3 * milliseconds;
    return ok;
}
