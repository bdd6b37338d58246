/* Counts the calls that had no tuned kernel, without locks and in bounded memory.
 *
 * A server calls each layer with thousands of Ms, and a winner serves from half its M to twice it. So calls
 * are counted by octave of M (5 to 8, 9 to 16 and so on), and an octave is reported as its busiest Ms and
 * its largest. */
#ifndef MXFP4_MISSES_H
#define MXFP4_MISSES_H

#include "shape.h"

typedef struct mxfp4_misses mxfp4_misses;

/* With room for `capacity` octaves, over all layers. NULL without memory. Release it with free(). */
mxfp4_misses *mxfp4_misses_create(size_t capacity);

void mxfp4_misses_count(mxfp4_misses *misses, const mxfp4_shape *shape, uint64_t calls);

typedef struct mxfp4_tally {
    mxfp4_shape shape;
    uint64_t calls; /* an octave's largest M also has the calls of those Ms that are not listed */
} mxfp4_tally;

/* The shapes to tune, sorted. NULL without memory. Release them with free(). */
mxfp4_tally *mxfp4_misses_list(mxfp4_misses *misses, size_t *count);

/* The calls that found the record full. */
uint64_t mxfp4_misses_dropped(mxfp4_misses *misses);

#endif
