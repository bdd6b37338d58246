/* A stand-in for libamdhip64 that runs kernels on the simulator: see docs/gfx950-verification.md.
 *
 * Work waits in its stream until something synchronises with it, so a missing synchronisation shows. */
#ifndef STAND_IN_RUNTIME_H
#define STAND_IN_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <pthread.h>

#include "sim.h"

enum { MAX_DEVICES = 8 };

/* Begins an API function: holds the lock until it returns, and returns any sticky or injected error. */
#define ENTER()                                                                                              \
    __attribute__((cleanup(leave))) hipError_t entry_error = enter(__func__);                                \
    TRY(entry_error)
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        hipError_t error_ = (call);                                                                          \
        if (error_ != hipSuccess)                                                                            \
            return fail(error_);                                                                             \
    } while (0)
#define REQUIRE(condition, error) TRY((condition) ? hipSuccess : (error))

/* state.c */
hipError_t enter(const char *function);
void leave(const hipError_t *unused);
/* Makes it the thread's last error. */
hipError_t fail(hipError_t error);
/* Prints why the simulator refused something, and fails. */
hipError_t refuse(hipError_t error);
/* Prints the message, and makes every later call fail. */
void kill_device(const char *message);
hipError_t device_health(void);
_Noreturn void wait_for_ever(void);
long setting(const char *variable, long otherwise);

typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_GRAPH,
    HANDLE_EXECUTABLE
} handle_kind;

void *new_handle(handle_kind kind, size_t bytes);
bool is_handle(handle_kind kind, const void *handle);
void delete_handle(void *handle);
/* The live handle of this kind after `previous` (NULL for the first), or NULL. */
void *next_handle(handle_kind kind, const void *previous);

/* device.c */
int current_device(void);
bool is_gfx950(int device);
long compute_units(void);
size_t memory_bytes(void);

/* queue.c */
typedef struct {
    enum { WORK_KERNEL, WORK_FILL, WORK_COPY, WORK_EVENT } kind;
    hipFunction_t function;
    sim_launch launch; /* owns its arguments once it is in a list */
    uint64_t destination, source, bytes;
    uint8_t value;
    hipEvent_t event;
} work;

typedef struct {
    work *items;
    size_t count;
} work_list;

struct ihipStream_t {
    int device;
    bool joins_null_stream, hung;
    work_list queue;
    uint64_t nanoseconds;
    hipGraph_t capture;
};

struct ihipEvent_t {
    int device;
    bool timed, captured;
    hipStream_t stream; /* that it is queued in */
    bool reached;
    uint64_t nanoseconds;
};

struct ihipGraph {
    work_list nodes;
    pthread_t thread;
    hipStreamCaptureMode mode;
    bool invalidated;
};

struct ihipModuleSymbol_t {
    hipModule_t module;
    sim_kernel *kernel;
    int device;
};

void append_work(work_list *list, const work *item);
void clear_work(work_list *list);
/* Replaces the null stream by the current device's, and refuses a stream that does not exist. */
hipError_t resolve_stream(hipStream_t *stream);
hipError_t enqueue(hipStream_t stream, const work *item);
/* Runs what is queued, unless the stream hangs. */
void drain(hipStream_t stream);
hipError_t synchronize_stream(hipStream_t stream);
hipError_t synchronize_device(int device);

/* graph.c: these invalidate the captures that they find fault with. */
hipError_t forbid_during_capture(void);
hipError_t forbid_if_capturing(hipStream_t stream);

/* module.c: the time that the launch is deemed to take, or 0 if it hangs. */
uint64_t run_kernel(const work *item);

#endif
