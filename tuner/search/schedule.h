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

/* The shapes are sorted. The first device worker's worker is running, and tells what the others must be like.
 */
tune_outcome tune_shapes(const shape_list *shapes, device_worker *devices, size_t worker_count,
                         result_store *store, double start);

#endif
