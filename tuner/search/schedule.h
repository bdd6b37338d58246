/* Shares shapes between devices. The calling thread lists candidates and sets the compilers going, a few
 * batches ahead of one thread a device. */
#ifndef TUNER_SCHEDULE_H
#define TUNER_SCHEDULE_H

#include "station.h"
#include "store/ledger.h"

typedef struct tune_outcome {
    size_t tuned, failed;
    size_t broken_defaults; /* shapes at which the library's general kernel was rejected */
    bool out_of_time;
} tune_outcome;

/* The shapes are sorted. The first station's worker is running, and tells what the others must be like. */
tune_outcome tune_shapes(const shape_list *shapes, station *stations, size_t station_count, ledger *book,
                         double start);

#endif
