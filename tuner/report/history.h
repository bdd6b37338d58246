/* What the journal says of each candidate at one shape, in the end. */
#ifndef TUNER_HISTORY_H
#define TUNER_HISTORY_H

#include "store/journal.h"

typedef struct record {
    const char *kernel; /* it lasts as long as the program */
    candidate_status status;
    double screen_us, final_us, estimate_us;
    char reason[400];
} record;

typedef struct history {
    map by_kernel;
    ARRAY_OF(record *) records; /* finalists first, and the fastest first */
} history;

history load_history(const journal *log, const shape *size, uint64_t setup);
void history_free(history *past);

#endif
