/* From a screened field to its winner: the closest are timed again in alternation, and the winner is checked
 * over all that it will be given. */
#ifndef TUNER_FINALS_H
#define TUNER_FINALS_H

#include "device_worker.h"
#include "store/result_store.h"

/* False where the device worker has halted, or no candidate is left. */
bool run_finals(device_worker *self, result_store *store, result *row);

#endif
