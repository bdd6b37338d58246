/* Picks a winner from finalists that were timed in alternation, and takes no difference within the noise for
 * a gain. */
#ifndef TUNER_CHOICE_H
#define TUNER_CHOICE_H

#include "support/support.h"
#include "timing.h"

typedef struct contender {
    summary time;
    bool eligible;
    bool is_default;
    bool held; /* the archive holds it already */
} contender;

/* Whether the samples agree well enough to state a ratio with their median. On a busy machine they do not. */
bool is_steady(summary time);

/* Whether `a` is faster than `b` beyond the noise, where each was timed `samples` times. */
bool is_faster(summary a, summary b, size_t samples);

/* The default, unless another beats it beyond the noise; then the fastest, or a held one that is as good.
 * Returns -1 where none is eligible. Each was timed `samples` times. */
int choose_winner(const contender *contenders, size_t count, size_t samples);

#endif
