/* Through the same HIP runtime that the library finds. */
#include "device.h"

#include "dynamic.h"

#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define HIP_FUNCTIONS(X) \
    X(hipGetDeviceCount) X(hipSetDevice) X(hipRuntimeGetVersion) X(hipGetErrorString) X(hipMalloc) \
    X(hipFree) X(hipMemcpy) X(hipMemsetAsync) X(hipStreamCreateWithFlags) X(hipStreamDestroy) \
    X(hipStreamSynchronize) X(hipStreamBeginCapture) X(hipStreamEndCapture) X(hipGraphInstantiate) \
    X(hipGraphLaunch) X(hipGraphDestroy) X(hipGraphExecDestroy) X(hipEventCreate) X(hipEventRecord) \
    X(hipEventSynchronize) X(hipEventElapsedTime) X(hipEventDestroy)
/* clang-format on */

static struct api {
    HIP_FUNCTIONS(DYNAMIC_MEMBER)
} hip;

static bool has_runtime;

/* HIP reports the L2 alone, not the Infinity Cache behind it. A simulator has no cache to defeat. */
enum { INFINITY_CACHE_BYTES = 256 << 20, SIMULATED_CACHE_BYTES = 1 << 10 };

#define CALL(function, ...) succeeded(#function, hip.function(__VA_ARGS__))

static bool succeeded(const char *function, hipError_t error) {
    return error == hipSuccess || device_fail("%s: %s", function, hip.hipGetErrorString(error));
}

static void bind_runtime(void) {
    static const mxfp4_binding bindings[] = {HIP_FUNCTIONS(DYNAMIC_BINDING)};
    has_runtime = mxfp4_bind(mxfp4_runtime_library(), bindings, sizeof bindings / sizeof *bindings, &hip);
}

int device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind_runtime);
    int count;
    if (!has_runtime)
        return device_fail("%s", mxfp4_status_string(MXFP4_ERROR_NO_RUNTIME));
    return CALL(hipGetDeviceCount, &count) ? count : 0;
}

bool device_open(int index, device_facts *facts) {
    int version;
    if (!device_count() || !device_identify(index, facts) || !CALL(hipSetDevice, index) ||
        !CALL(hipRuntimeGetVersion, &version))
        return false;
    snprintf(facts->runtime, sizeof facts->runtime, "HIP %d.%d.%d", version / 10000000,
             version / 100000 % 100, version % 100000);
    facts->simulated = strstr(facts->info.name, "(simulated)") != NULL;
    facts->real_gpu = !facts->simulated;
    facts->cache_bytes = facts->simulated ? SIMULATED_CACHE_BYTES : INFINITY_CACHE_BYTES;
    return true;
}

void *device_allocate(size_t bytes) {
    void *memory;
    return CALL(hipMalloc, &memory, bytes ? bytes : 1) ? memory : NULL;
}

void device_free(void *memory) {
    if (memory)
        (void)hip.hipFree(memory);
}

/* hipMemcpy may return early, and our streams do not wait for the null stream. */
static bool copy(void *destination, const void *source, size_t bytes, hipMemcpyKind kind) {
    return CALL(hipMemcpy, destination, source, bytes, kind) && device_wait(NULL);
}

bool device_upload(void *destination, const void *source, size_t bytes) {
    return copy(destination, source, bytes, hipMemcpyHostToDevice);
}

bool device_download(void *destination, const void *source, size_t bytes) {
    return copy(destination, source, bytes, hipMemcpyDeviceToHost);
}

bool device_copy(void *destination, const void *source, size_t bytes) {
    return copy(destination, source, bytes, hipMemcpyDeviceToDevice);
}

bool device_fill(void *destination, int byte, size_t bytes, void *stream) {
    return CALL(hipMemsetAsync, destination, byte, bytes, stream);
}

bool device_stream_create(void **stream) {
    hipStream_t made = NULL;
    bool ok = CALL(hipStreamCreateWithFlags, &made, hipStreamNonBlocking);
    *stream = made;
    return ok;
}

void device_stream_destroy(void *stream) {
    if (stream)
        (void)hip.hipStreamDestroy(stream);
}

bool device_wait(void *stream) {
    return CALL(hipStreamSynchronize, stream);
}

device_graph *device_graph_capture(device_work *work, void *argument, void *stream) {
    if (!CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeThreadLocal))
        return NULL;
    bool enqueued = work(argument, stream);
    hipGraph_t graph = NULL;
    hipGraphExec_t executable = NULL;
    bool ok = CALL(hipStreamEndCapture, stream, &graph) && enqueued &&
              CALL(hipGraphInstantiate, &executable, graph, NULL, NULL, 0);
    if (graph)
        (void)hip.hipGraphDestroy(graph);
    return ok ? (device_graph *)executable : NULL;
}

bool device_graph_launch(void *graph, void *stream) {
    return CALL(hipGraphLaunch, graph, stream);
}

void device_graph_destroy(device_graph *graph) {
    (void)hip.hipGraphExecDestroy((hipGraphExec_t)graph);
}

bool device_time(device_work *work, void *argument, void *stream, double *microseconds) {
    hipEvent_t start = NULL, stop = NULL;
    float milliseconds = 0;
    bool ok = CALL(hipEventCreate, &start) && CALL(hipEventCreate, &stop) &&
              CALL(hipEventRecord, start, stream) && work(argument, stream) &&
              CALL(hipEventRecord, stop, stream) && CALL(hipEventSynchronize, stop) &&
              CALL(hipEventElapsedTime, &milliseconds, start, stop);
    if (start)
        (void)hip.hipEventDestroy(start);
    if (stop)
        (void)hip.hipEventDestroy(stop);
    *microseconds = 1e3 * milliseconds;
    return ok;
}
