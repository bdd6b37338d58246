/* Host memory and the monotonic clock. Work is done by the time it is enqueued. */
#include "device.h"

#include "integers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Some systems report no cache, and others the sum over a socket of what no one core can use. */
enum { LEAST_CACHE_BYTES = 8 << 20, MOST_CACHE_BYTES = 128 << 20 };

struct device_graph {
    device_work *work;
    void *argument;
};

int device_count(void) {
    return 1;
}

bool device_open(int index, device_facts *facts) {
    if (!device_identify(index, facts))
        return false;
    long cache_bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    facts->cache_bytes =
        cache_bytes < LEAST_CACHE_BYTES ? LEAST_CACHE_BYTES : smaller(cache_bytes, MOST_CACHE_BYTES);
    snprintf(facts->runtime, sizeof facts->runtime, "POSIX threads");
    return true;
}

void *device_allocate(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, 256, larger(bytes, 1)) == 0)
        return memory;
    device_fail("no memory for %zu bytes", bytes);
    return NULL;
}

void device_free(void *memory) {
    free(memory);
}

bool device_copy(void *destination, const void *source, size_t bytes) {
    memcpy(destination, source, bytes);
    return true;
}

bool device_upload(void *destination, const void *source, size_t bytes) {
    return device_copy(destination, source, bytes);
}

bool device_download(void *destination, const void *source, size_t bytes) {
    return device_copy(destination, source, bytes);
}

/* In pieces, since one long memset would go round the caches that a flush is meant to fill. */
bool device_fill(void *destination, int byte, size_t bytes, void *stream) {
    enum { PIECE_BYTES = 1024 };
    (void)stream;
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
        memset((char *)destination + done, byte, smaller(bytes - done, PIECE_BYTES));
    return true;
}

bool device_stream_create(void **stream) {
    *stream = NULL;
    return true;
}

void device_stream_destroy(void *stream) {
    (void)stream;
}

bool device_wait(void *stream) {
    (void)stream;
    return true;
}

device_graph *device_graph_capture(device_work *work, void *argument, void *stream) {
    (void)stream;
    device_graph *graph = host_allocate(sizeof *graph);
    if (graph)
        *graph = (device_graph){work, argument};
    return graph;
}

bool device_graph_launch(void *graph, void *stream) {
    const device_graph *self = graph;
    return self->work(self->argument, stream);
}

void device_graph_destroy(device_graph *graph) {
    free(graph);
}

bool device_time(device_work *work, void *argument, void *stream, double *microseconds) {
    struct timespec start, stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    bool ok = work(argument, stream);
    clock_gettime(CLOCK_MONOTONIC, &stop);
    *microseconds =
        1e6 * (double)(stop.tv_sec - start.tv_sec) + 1e-3 * (double)(stop.tv_nsec - start.tv_nsec);
    return ok;
}
