/* Device memory, streams, events and graphs, for the tuner and the tests. Each target has one
 * device_TARGET.c. A call that returns false or NULL leaves its cause in device_error(). */
#ifndef HARNESS_DEVICE_H
#define HARNESS_DEVICE_H

#include "runtime.h"

typedef struct device_facts {
    mxfp4_device_info info;
    char runtime[64];   /* "HIP 7.1.0" */
    size_t cache_bytes; /* the last level */
    bool simulated;     /* its times are not measurements */
    bool real_gpu;      /* so it works while the host launches */
} device_facts;

/* 0 where there is no device or no runtime. This starts the runtime, which does not survive fork(). */
int device_count(void);

/* Clears the facts and fills in `info`, if the library accepts the device. */
bool device_identify(int index, device_facts *facts);

/* Makes `index` the calling thread's device. */
bool device_open(int index, device_facts *facts);
const char *device_error(void);

/* Sets the calling thread's device_error(), and returns false. */
__attribute__((format(printf, 1, 2))) bool device_fail(const char *format, ...);

void *device_allocate(size_t bytes); /* 256-byte aligned */
void device_free(void *memory);      /* accepts NULL */

/* A new device copy of host bytes. */
void *device_duplicate(const void *source, size_t bytes);

/* Zeroed host memory, whose lack is reported like the device's. */
void *host_allocate(size_t bytes);

/* These three are complete when they return. Wait for a stream before reading what it writes. */
bool device_upload(void *destination, const void *source, size_t bytes);
bool device_download(void *destination, const void *source, size_t bytes);
bool device_copy(void *destination, const void *source, size_t bytes);

bool device_fill(void *destination, int byte, size_t bytes, void *stream); /* enqueues */

/* The calling thread's stream, which is never destroyed. All of a tune's work goes there: once a process has
 * launched kernels on several streams, Hopper takes 0.3 us longer over every launch of a graph, for good. */
bool device_own_stream(void **stream);

bool device_stream_create(void **stream);
void device_stream_destroy(void *stream);
bool device_wait(void *stream);

/* Enqueues work on the stream, and returns false on failure. */
typedef bool device_work(void *argument, void *stream);

/* Captures what `work` enqueues. The cpu target calls it again at each launch, so `argument` must outlive
 * the graph. */
typedef struct device_graph device_graph;
device_graph *device_graph_capture(device_work *work, void *argument, void *stream);
bool device_graph_launch(void *graph, void *stream); /* a device_work */
void device_graph_destroy(device_graph *graph);

/* Event, work, event, wait. */
bool device_time(device_work *work, void *argument, void *stream, double *microseconds);

#endif
