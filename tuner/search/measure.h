/* Screens one candidate at a time, at the device worker's shape: it is compiled, gated, verified and timed,
 * unless the journal has its outcome already. */
#ifndef TUNER_MEASURE_H
#define TUNER_MEASURE_H

#include "device_worker.h"

typedef struct screening {
    device_worker *at;
    map past; /* the journal's outcomes, by kernel */
    size_t tried, timed;
    double best; /* in microseconds */
} screening;

/* Marks every candidate as untried. */
screening begin_screening(device_worker *at);
void end_screening(screening *round);

/* Sets its status and time. */
void screen_candidate(screening *round, candidate *who, bool verify);

/* The same from the journal alone, without compiling. Returns false where that has nothing. */
bool recall_candidate(screening *round, candidate *who);

/* Whether the journal has a time for it that is not far behind the best so far. */
bool was_close(const screening *round, const candidate *who);

/* Rejects a candidate that never reached the device. */
void reject_unrun(screening *round, candidate *who, candidate_status why, const char *reason);

#endif
