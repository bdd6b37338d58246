/* Counts the calls that had no tuned kernel, without locks and in bounded memory.
 *
 * A server calls each layer with thousands of Ms, and a winner serves from half its M to twice it. So calls
 * are counted by octave of M (5 to 8, 9 to 16 and so on), and an octave is reported as its busiest Ms and
 * its largest. */
#ifndef MXFP4_MISSES_H
#define MXFP4_MISSES_H

#include "shape.h"

/* An M is busy when it has more than one in MXFP4_BUSY_SHARE of its octave's calls. */
enum { MXFP4_BUSY_SHARE = 8, MXFP4_MS_AN_OCTAVE = 5 };

static inline uint32_t mxfp4_octave_end(uint32_t m) {
    return m > 1 ? 2U << (31 - __builtin_clz(m - 1)) : 1;
}

typedef struct mxfp4_misses mxfp4_misses;

/* With room for `capacity` octaves, over all layers. NULL without memory. Release it with free(). */
mxfp4_misses *mxfp4_misses_create(size_t capacity);

void mxfp4_misses_count(mxfp4_misses *misses, const mxfp4_shape *shape);

typedef struct mxfp4_tally {
    mxfp4_shape shape;
    uint64_t calls; /* an octave's largest M also has the calls of those Ms that are not listed */
} mxfp4_tally;

/* The shapes to tune, sorted. NULL without memory. Release them with free(). */
mxfp4_tally *mxfp4_misses_list(mxfp4_misses *misses, size_t *count);

/* The calls that found the record full. */
uint64_t mxfp4_misses_dropped(mxfp4_misses *misses);

#endif
