/* Runs candidates on one device: it restarts the worker process when that dies, keeps the current shape's
 * operands set up in it, and journals every outcome. */
#ifndef TUNER_DEVICE_WORKER_H
#define TUNER_DEVICE_WORKER_H

#include "candidates.h"
#include "store/journal.h"

#include <stdatomic.h>

/* Set by a signal. Device workers then run nothing more, and record nothing more. */
extern atomic_bool interrupted;

enum { INTERRUPTED_STATUS = 130 };

/* The first signal sets `interrupted`; the same signal again ends the tuner at once. */
void catch_interruptions(void);

typedef enum device_state {
    DEVICE_WORKING,
    DEVICE_SETUP_FAILED, /* the shape's operands could not be set up */
    DEVICE_LOST
} device_state;

typedef struct device_worker {
    const config *settings;
    journal *log;
    uint64_t setup;
    worker runner;
    device_state state;
    failure trouble;    /* why it is not working */
    candidate_set *all; /* the current shape */
    uint32_t largest_m; /* of the shapes of its layer that are to come, which can share its operands */
} device_worker;

/* The first of --devices, or device 0, with its worker running. */
device_worker open_first_device(const config *settings);

bool is_halted(const device_worker *self);
bool is_simulated(const device_worker *self);

/* Starts the worker and sets up the problem, where they are missing. */
bool prepare_device(device_worker *self);

/* These return false where the device worker has halted, or the candidate has failed: that is then its
 * status, and is in the journal under `round`. The size in a request is the current shape at `m` rows. */
bool run_trial(device_worker *self, candidate *who, const char *round, uint32_t m, trial_request request,
               trial_result *answer);
bool verify_candidate(device_worker *self, candidate *who, const char *round, uint32_t m, int runs);
bool sample_candidate(device_worker *self, candidate *who, const char *round, double sample_us,
                      double *microseconds);

void record_time(device_worker *self, const candidate *who, const char *round, summary time);
void reject_candidate(device_worker *self, candidate *who, const char *round, candidate_status why,
                      const char *reason);

#endif
