#include "context_state.h"

#include <stdatomic.h>
#include <stdlib.h>

mxfp4_status mxfp4_open_table(int device, const mxfp4_table *table, mxfp4_context **result) {
    if (!result)
        return MXFP4_ERROR_NULL_ARGUMENT;
    *result = NULL;
    mxfp4_context *context = calloc(1, sizeof *context + table->kernel_count * sizeof(mxfp4_module));
    if (!context)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    context->table = table;
    mxfp4_status status = mxfp4_runtime_open(device, &context->runtime, &context->device);
    if (status == MXFP4_OK) {
        context->picks = mxfp4_picks_create(table, context->device.compute_units);
        if (!context->picks || !mxfp4_index_rows(&context->index, table, &context->device))
            status = MXFP4_ERROR_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < table->kernel_count && status == MXFP4_OK; i++)
        status = mxfp4_runtime_load(context->runtime, &table->kernels[i], &context->modules[i]);
    if (status == MXFP4_OK)
        *result = context;
    else
        mxfp4_close(context);
    return status;
}

void mxfp4_use_openmp(mxfp4_context *context) {
    if (context && context->device.use_openmp)
        context->device.use_openmp(context->runtime);
}

void mxfp4_close(mxfp4_context *context) {
    if (!context)
        return;
    if (context->runtime) {
        for (size_t i = 0; i < context->table->kernel_count; i++)
            mxfp4_runtime_unload(context->runtime, &context->modules[i]);
        mxfp4_runtime_close(context->runtime);
    }
    mxfp4_free_index(&context->index);
    free(context->picks);
    free(atomic_load(&context->misses));
    free(context);
}

void mxfp4_make_single_table(mxfp4_single_table *single, const mxfp4_kernel *kernel, uint32_t operation) {
    single->general = (mxfp4_general){
        .operation = operation, .max_m = UINT32_MAX, .max_n = UINT32_MAX, .batch_invariant = true};
    single->table =
        (mxfp4_table){.kernels = kernel, .kernel_count = 1, .generals = &single->general, .general_count = 1};
}

const mxfp4_device_info *mxfp4_context_device(const mxfp4_context *context) {
    return &context->device;
}
