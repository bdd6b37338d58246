/* What a context holds. After mxfp4_open only `picks` and `misses` change, and both atomically. */
#ifndef MXFP4_CONTEXT_STATE_H
#define MXFP4_CONTEXT_STATE_H

#include "context.h"
#include "misses.h"
#include "picks.h"
#include "row_index.h"

struct mxfp4_context {
    const mxfp4_table *table;
    mxfp4_runtime *runtime;
    mxfp4_device_info device;
    mxfp4_row_index index;
    mxfp4_picks *picks;
    mxfp4_misses *_Atomic misses;
    mxfp4_module modules[]; /* one for each kernel of the table */
};

#endif
