/* One device's side of a tune: its worker, kept supplied with the problem of the shape in hand. */
#ifndef TUNER_STATION_H
#define TUNER_STATION_H

#include "candidates.h"
#include "store/journal.h"

#include <stdatomic.h>

/* Set by a signal. Stations then run nothing more, and record nothing more. */
extern atomic_bool interrupted;

typedef enum station_state {
    STATION_WORKING,
    STATION_NO_PROBLEM, /* the shape's operands could not be set up */
    STATION_NO_DEVICE
} station_state;

typedef struct station {
    const config *settings;
    journal *log;
    uint64_t setup;
    worker runner;
    station_state state;
    failure trouble; /* why it is not working */
    field *all;      /* the shape in hand */
} station;

bool station_halted(const station *self);
bool station_simulates(const station *self);

/* Starts the worker and sets up the problem, where they are missing. */
bool station_ready(station *self);

/* These return false where the station has halted, or the candidate has failed: that is then its fate, and
 * is in the journal under `round`. The size in a request is the shape in hand at `m` rows. */
bool station_try(station *self, candidate *who, const char *round, uint32_t m, trial_request request,
                 trial_result *answer);
bool station_verify(station *self, candidate *who, const char *round, uint32_t m, int runs);
bool station_sample(station *self, candidate *who, const char *round, double sample_us, double *microseconds);

void station_record(station *self, const candidate *who, const char *round, summary time);
void station_reject(station *self, candidate *who, const char *round, fate why, const char *reason);

#endif
