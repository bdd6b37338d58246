/* From the screened candidates to a winner: the fastest are timed again in rotation, and the winner is
 * verified over the range of M that it will serve. */
#ifndef TUNER_FINALS_H
#define TUNER_FINALS_H

#include "device_worker.h"
#include "store/result_store.h"

/* False where the device worker has halted, or no candidate is left. */
bool run_finals(device_worker *self, result_store *store, result *row);

#endif
