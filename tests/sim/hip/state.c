/* The lock, errors, and the register of live handles. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/message.h"
#include "runtime.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local hipError_t last_error;
static hipError_t sticky_error;

/* MXFP4_SIM_FAIL=NAME fails every call of a function, and NAME:N its Nth call since the setting was made. */
static hipError_t injected_error(const char *function) {
    static char previous[128];
    static long calls;
    const char *wanted = getenv("MXFP4_SIM_FAIL");
    if (!wanted)
        wanted = "";
    if (strncmp(wanted, previous, sizeof previous - 1) != 0) {
        snprintf(previous, sizeof previous, "%s", wanted);
        calls = 0;
    }
    size_t length = strcspn(wanted, ":");
    if (strncmp(wanted, function, length) != 0 || function[length] ||
        (wanted[length] && ++calls != strtol(wanted + length + 1, NULL, 10)))
        return hipSuccess;
    return strstr(function, "Malloc") ? hipErrorOutOfMemory : hipErrorUnknown;
}

hipError_t enter(const char *function) {
    static pid_t owner;
    pthread_mutex_lock(&lock);
    if (!owner)
        owner = getpid();
    if (owner != getpid() && sticky_error == hipSuccess) {
        fputs("stand-in HIP: the runtime does not survive a fork; fork before the first HIP call\n", stderr);
        sticky_error = hipErrorNotInitialized;
    }
    return sticky_error != hipSuccess ? sticky_error : injected_error(function);
}

void leave(const hipError_t *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

hipError_t fail(hipError_t error) {
    return last_error = error;
}

hipError_t refuse(hipError_t error) {
    fprintf(stderr, "gfx950 simulator: %s\n", sim_message());
    return fail(error);
}

void kill_device(const char *message) {
    fprintf(stderr, "gfx950 simulator: %s\n", message);
    sticky_error = hipErrorLaunchFailure;
}

hipError_t device_health(void) {
    return sticky_error;
}

void wait_for_ever(void) {
    pthread_mutex_unlock(&lock);
    for (;;)
        pause();
}

long setting(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    if (!text || !*text)
        return otherwise;
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || value < 0) {
        fprintf(stderr, "stand-in HIP: %s must be a whole number, not '%s'\n", variable, text);
        abort();
    }
    return value;
}

hipError_t hipPeekAtLastError(void) {
    return last_error;
}

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

/* clang-format off */
#define ERRORS(X)                                                                                            \
    X(hipSuccess, "no error")                                                                                \
    X(hipErrorInvalidValue, "an argument is invalid")                                                        \
    X(hipErrorOutOfMemory, "out of memory")                                                                  \
    X(hipErrorNotInitialized, "the runtime is not initialised")                                              \
    X(hipErrorInvalidMemcpyDirection, "the copy's direction does not fit its pointers")                      \
    X(hipErrorNoDevice, "there is no device")                                                                \
    X(hipErrorInvalidDevice, "wrong device")                                                                 \
    X(hipErrorInvalidImage, "the code object is invalid")                                                    \
    X(hipErrorNoBinaryForGpu, "the code object is for another architecture")                                 \
    X(hipErrorInvalidHandle, "a handle is invalid")                                                          \
    X(hipErrorIllegalState, "the call does not fit the stream's state")                                      \
    X(hipErrorNotFound, "no such symbol")                                                                    \
    X(hipErrorNotReady, "the work has not finished")                                                         \
    X(hipErrorLaunchFailure, "a kernel failed (the simulator has printed why)")                              \
    X(hipErrorNotSupported, "the stand-in does not implement this")                                          \
    X(hipErrorStreamCaptureUnsupported, "the call is forbidden during a capture")                            \
    X(hipErrorStreamCaptureInvalidated, "an earlier error spoilt the capture")                               \
    X(hipErrorStreamCaptureImplicit, "the null stream would wait for a capturing stream")                    \
    X(hipErrorStreamCaptureWrongThread, "another thread began the capture")                                  \
    X(hipErrorCapturedEvent, "the event was recorded in a capture")
#define NAME_CASE(name, text) case name: return #name;
#define TEXT_CASE(name, text) case name: return text;
/* clang-format on */

const char *hipGetErrorName(hipError_t hip_error) {
    switch (hip_error) {
        ERRORS(NAME_CASE)
    default: return "hipErrorUnknown";
    }
}

const char *hipGetErrorString(hipError_t hipError) {
    switch (hipError) {
        ERRORS(TEXT_CASE)
    default: return "unknown error";
    }
}

static struct {
    void *address;
    handle_kind kind;
} *handles;
static size_t handle_count;

static size_t index_of(const void *handle) {
    for (size_t i = handle_count; i--;)
        if (handles[i].address == handle)
            return i;
    return handle_count;
}

void *new_handle(handle_kind kind, size_t bytes) {
    handles = resize(handles, handle_count + 1, sizeof *handles);
    handles[handle_count].kind = kind;
    return handles[handle_count++].address = zeroed(1, bytes);
}

bool is_handle(handle_kind kind, const void *handle) {
    size_t index = index_of(handle);
    return index < handle_count && handles[index].kind == kind;
}

void delete_handle(void *handle) {
    size_t index = index_of(handle);
    memmove(handles + index, handles + index + 1, (--handle_count - index) * sizeof *handles);
    free(handle);
}

void *next_handle(handle_kind kind, const void *previous) {
    for (size_t i = previous ? index_of(previous) + 1 : 0; i < handle_count; i++)
        if (handles[i].kind == kind)
            return handles[i].address;
    return NULL;
}
