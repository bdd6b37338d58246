/* From a screened field to its winner: the closest are timed again in alternation, and the winner is checked
 * over all that it will be given. */
#ifndef TUNER_FINALS_H
#define TUNER_FINALS_H

#include "station.h"
#include "store/ledger.h"

/* False where the station has halted, or no candidate is left. */
bool hold_finals(station *self, ledger *book, result *row);

#endif
