/* Remembers which general kernel a shape got. Every layer of a model repeats its shapes, and estimating a
 * dozen kernels costs more than all the rest of a call. */
#ifndef MXFP4_PICKS_H
#define MXFP4_PICKS_H

#include "table.h"

typedef struct mxfp4_picks mxfp4_picks;

/* Release it with free. */
mxfp4_picks *mxfp4_picks_create(const mxfp4_table *table, uint32_t compute_units);

/* What mxfp4_pick_general gives for a shape with M >= 1. Thread-safe, and never waits. */
const mxfp4_general *mxfp4_picks_find(mxfp4_picks *picks, const mxfp4_shape *shape);

#endif
