/* The library's inner interface. The tuner opens a table that holds one candidate, and then calls
 * mxfp4_gemm or mxfp4_moe like any user: what is measured is what ships. */
#ifndef MXFP4_CONTEXT_H
#define MXFP4_CONTEXT_H

#include "runtime.h"
#include "table.h"

/* mxfp4_open, for any table. The table and its code must outlive the context. */
mxfp4_status mxfp4_open_table(int device, const mxfp4_table *table, mxfp4_context **result);

/* A table in which `kernel` serves every call of `operation`, and is the quantiser too. */
typedef struct mxfp4_single_table {
    mxfp4_table table;
    mxfp4_general general;
} mxfp4_single_table;

void mxfp4_make_single_table(mxfp4_single_table *single, const mxfp4_kernel *kernel, uint32_t operation);

const mxfp4_device_info *mxfp4_context_device(const mxfp4_context *context);

/* mxfp4_explain, for a shape of any kind. */
mxfp4_status mxfp4_explain_shape(const mxfp4_context *context, const mxfp4_shape *shape,
                                 mxfp4_explanation *explanation);

#endif
