/* Shares shapes between devices. The calling thread lists candidates and sets the compilers going, a few
 * batches ahead of one thread a device. */
#ifndef TUNER_SCHEDULE_H
#define TUNER_SCHEDULE_H

#include "device_worker.h"
#include "store/result_store.h"

typedef struct tune_outcome {
    size_t tuned, failed;
    size_t broken_defaults; /* shapes at which the library's general kernel was rejected */
    bool out_of_time;
} tune_outcome;

/* Both are sorted. */
typedef struct workload {
    shape_list untuned;
    shape_list unfinished; /* they have rows, from searches that are to go on */
} workload;

size_t workload_size(const workload *shapes);

/* The first device's worker is running. Devices that are unlike it are left out. */
tune_outcome tune_shapes(const workload *shapes, device_worker *devices, size_t worker_count,
                         result_store *store, double start);

#endif
