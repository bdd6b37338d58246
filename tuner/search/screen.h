/* The first, cheap round: each candidate that the search proposes is compiled, gated, checked and timed. */
#ifndef TUNER_SCREEN_H
#define TUNER_SCREEN_H

#include "device_worker.h"

typedef struct screen_settings {
    double deadline;              /* on the clock of seconds_now; infinite without a budget */
    double first_trials_deadline; /* until then, a few candidates are tried whatever the deadline */
    size_t window;                /* how many may be with the compilers at once */
    const char *hint;             /* the name of a kernel that won nearby, or NULL */
    void (*progress)(void *, double fraction); /* of this shape */
    void *progress_argument;
} screen_settings;

/* Sets the status and time of the candidates that it tries. What the journal has is not measured again.
 * Returns false where the deadline or the number of trials cut the search short. */
bool screen_candidates(device_worker *self, const screen_settings *limits);

#endif
