/* From a call to its kernel, and on to that kernel's launches. */
#include "context_state.h"
#include "extent.h"
#include "integers.h"
#include "overlap.h"

#include <stdatomic.h>

typedef struct choice {
    const mxfp4_row *row; /* NULL for a general kernel */
    uint32_t kernel;
} choice;

static mxfp4_status choose(const mxfp4_context *context, const mxfp4_shape *shape, choice *chosen) {
    chosen->row = mxfp4_find_row(&context->index, shape);
    if (chosen->row) {
        chosen->kernel = chosen->row->kernel;
        return MXFP4_OK;
    }
    const mxfp4_general *general = mxfp4_picks_find(context->picks, shape);
    if (!general)
        return MXFP4_ERROR_FORMAT_NOT_BUILT;
    chosen->kernel = general->kernel;
    return MXFP4_OK;
}

static mxfp4_status resolve(const mxfp4_context *context, const mxfp4_gemm_args **args, mxfp4_gemm_args *copy,
                            mxfp4_shape *shape, choice *chosen) {
    mxfp4_status status = context ? mxfp4_read_shape(args, copy, shape) : MXFP4_ERROR_NULL_ARGUMENT;
    if (status != MXFP4_OK)
        return status;
    if (shape->m)
        return choose(context, shape, chosen);
    /* An empty batch goes by M = 1, so that an unsupported format is refused at any M. Other calls skip
     * this copy, which stalls on the stores that have just filled the shape. */
    mxfp4_shape one_row = *shape;
    one_row.m = 1;
    return choose(context, &one_row, chosen);
}

/* Sizes every grid before it launches any, so that a refusal writes nothing. */
static mxfp4_status launch_slab(const mxfp4_context *context, uint32_t kernel_index,
                                const mxfp4_kernel_args *args, void *stream) {
    const mxfp4_kernel *kernel = &context->table->kernels[kernel_index];
    const uint32_t launch_count = kernel->launch_count;
    uint64_t grids[MXFP4_MAX_LAUNCHES][3];
    for (uint32_t i = 0; i < launch_count; i++) {
        const mxfp4_launch *launch = &kernel->launches[i];
        for (int axis = 0; axis < 3; axis++)
            grids[i][axis] =
                launch->grid[axis].scale ? mxfp4_extent_at(launch->grid[axis], args->m, args->n, args->k) : 1;
        if (launch->persistent)
            grids[i][0] = smaller(grids[i][0], (uint64_t)launch->persistent * context->device.compute_units);
        if (!mxfp4_runtime_can_launch(launch, grids[i]))
            return MXFP4_ERROR_TOO_LARGE;
    }
    mxfp4_launch first = kernel->launches[0];
    first.overlaps_previous &= (args->options & OPTION_OVERLAPS) != 0;
    mxfp4_status status = MXFP4_OK;
    for (uint32_t i = 0; i < launch_count && status == MXFP4_OK; i++)
        status = mxfp4_runtime_launch(context->runtime, context->modules[kernel_index].functions[i],
                                      i ? &kernel->launches[i] : &first, grids[i], args, stream);
    return status;
}

static mxfp4_status launch_call(const mxfp4_context *context, uint32_t kernel_index, mxfp4_call *call) {
    mxfp4_kernel_args *args = &call->args;
    for (int64_t left = call->rows; left > 0; left -= MAX_LAUNCH_ROWS) {
        args->m = smaller(left, MAX_LAUNCH_ROWS);
        mxfp4_status status = launch_slab(context, kernel_index, args, call->stream);
        if (status != MXFP4_OK || left <= MAX_LAUNCH_ROWS)
            return status;
        args->a += (size_t)MAX_LAUNCH_ROWS * args->a_stride;
        args->c += (size_t)MAX_LAUNCH_ROWS * args->c_stride;
        if (call->a_scale_step)
            args->a_scale += MAX_LAUNCH_ROWS * call->a_scale_step;
        if (call->workspace_step)
            args->workspace += MAX_LAUNCH_ROWS * call->workspace_step;
    }
    return MXFP4_OK;
}

/* Flattened, to spare the calls between its many small steps. */
__attribute__((flatten)) mxfp4_status mxfp4_gemm(mxfp4_context *context, const mxfp4_gemm_args *args) {
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    choice chosen;
    mxfp4_call call;
    mxfp4_status status = resolve(context, &args, &copy, &shape, &chosen);
    if (status == MXFP4_OK)
        status = mxfp4_read_gemm(args, &shape, &call);
    if (status != MXFP4_OK || shape.m == 0)
        return status;
    uint64_t needed =
        mxfp4_kernel_workspace(&context->table->kernels[chosen.kernel], shape.m, shape.n, shape.k);
    if (needed > (args->workspace ? args->workspace_bytes : 0))
        return MXFP4_ERROR_WORKSPACE_TOO_SMALL;
    mxfp4_misses *misses = atomic_load_explicit(&context->misses, memory_order_acquire);
    if (misses && !chosen.row)
        mxfp4_misses_count(misses, &shape);
    return launch_call(context, chosen.kernel, &call);
}

mxfp4_status mxfp4_quantize(mxfp4_context *context, const mxfp4_quantize_args *args) {
    mxfp4_call call;
    mxfp4_status status = context ? mxfp4_read_quantize(args, &call) : MXFP4_ERROR_NULL_ARGUMENT;
    return status == MXFP4_OK ? launch_call(context, context->table->quantizer, &call) : status;
}

/* A workspace grows with M, so a kernel needs most at the largest M that it might be given. */
static uint64_t most_needed(const mxfp4_kernel *kernel, uint32_t first_m, uint32_t last_m,
                            const mxfp4_shape *shape) {
    if (shape->m == 0 || shape->m < first_m)
        return 0;
    return mxfp4_kernel_workspace(kernel, smaller(shape->m, last_m), shape->n, shape->k);
}

mxfp4_status mxfp4_workspace_bytes(const mxfp4_context *context, const mxfp4_gemm_args *args, size_t *bytes) {
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    choice chosen;
    mxfp4_status status = bytes ? resolve(context, &args, &copy, &shape, &chosen) : MXFP4_ERROR_NULL_ARGUMENT;
    if (status != MXFP4_OK)
        return status;
    const mxfp4_table *table = context->table;
    uint64_t most = 0, first_untuned_m = 1;
    mxfp4_row_run run = mxfp4_find_run(&context->index, &shape);
    for (size_t i = 0; i < run.count; i++) {
        const mxfp4_row *row = &run.first[i];
        most = larger(most, most_needed(&table->kernels[row->kernel], row->first_m, row->last_m, &shape));
        if (row->first_m <= first_untuned_m)
            first_untuned_m = (uint64_t)row->last_m + 1;
    }
    for (size_t i = 0; i < table->general_count && first_untuned_m <= shape.m; i++) {
        const mxfp4_general *general = &table->generals[i];
        if (mxfp4_general_serves(general, shape.operation, shape.batch_invariant, shape.n) &&
            general->max_m >= first_untuned_m)
            most = larger(
                most, most_needed(&table->kernels[general->kernel], general->min_m, general->max_m, &shape));
    }
    *bytes = most;
    return MXFP4_OK;
}

static mxfp4_origin origin_here(const mxfp4_context *context, const mxfp4_row *row, uint32_t m) {
    if (row->origin != MXFP4_ORIGIN_MEASURED)
        return row->origin;
    if (row->compute_units != context->device.compute_units)
        return MXFP4_ORIGIN_OTHER_DEVICE;
    return m == row->tuned_m ? MXFP4_ORIGIN_MEASURED : MXFP4_ORIGIN_RANGE;
}

mxfp4_status mxfp4_explain(const mxfp4_context *context, const mxfp4_gemm_args *args,
                           mxfp4_explanation *explanation) {
    if (!explanation)
        return MXFP4_ERROR_NULL_ARGUMENT;
    if (explanation->size < sizeof *explanation)
        return MXFP4_ERROR_STRUCT_SIZE;
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    choice chosen;
    mxfp4_status status = resolve(context, &args, &copy, &shape, &chosen);
    if (status != MXFP4_OK)
        return status;
    const mxfp4_kernel *kernel = &context->table->kernels[chosen.kernel];
    *explanation =
        (mxfp4_explanation){.size = explanation->size,
                            .kernel = kernel->name,
                            .launches = (int)(kernel->launch_count * divide_up(shape.m, MAX_LAUNCH_ROWS)),
                            .device = ""};
    const mxfp4_row *row = chosen.row;
    if (row) {
        explanation->origin = origin_here(context, row, shape.m);
        explanation->tuned_m = row->tuned_m;
        explanation->device = row->device ? row->device : "";
        explanation->microseconds = row->origin == MXFP4_ORIGIN_MEASURED ? row->microseconds : 0;
    }
    return MXFP4_OK;
}
