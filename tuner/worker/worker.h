/* Candidates run in worker processes, so that a fault or a hang costs one candidate and nothing else.
 * Only workers start the GPU runtime. A worker belongs to the thread that starts it, and dies with it. */
#ifndef TUNER_WORKER_H
#define TUNER_WORKER_H

#include "trial.h"

#include <sys/types.h>

/* What became of a candidate. The journal stores these by name. */
typedef enum candidate_status {
    STATUS_OK,
    STATUS_COMPILE, /* it does not compile */
    STATUS_GATE,    /* it is over a limit on resources */
    STATUS_WRONG,
    STATUS_REFUSED,
    STATUS_FAULT,
    STATUS_HANG,
    STATUS_COUNT
} candidate_status;

const char *status_name(candidate_status which);

typedef struct worker {
    int device;
    double timeout; /* for one request, in seconds; 0 picks one by its size */
    pid_t process;  /* 0 while there is none */
    int socket, log;
    trial_greeting greeting;
    shape prepared; /* M is 0 while it holds no problem */
} worker;

/* Does nothing where it is running. */
bool worker_start(worker *self, failure *why);
void worker_stop(worker *self);

typedef struct trial_result {
    candidate_status status;
    double microseconds;
    uint64_t digest;
    bool unknown_instruction; /* a simulator met one */
    char reason[640];
} trial_result;

/* The worker must be running, and `kernel` compiled, or NULL to prepare. After a failure it may have
 * stopped, and has no problem: the candidate may have damaged that. */
trial_result worker_run(worker *self, configuration *kernel, trial_request request);

/* The process's side. */
int serve_as_worker(int device);

#endif
