/* From a call to its kernel, and on to that kernel's launches. */
#include "call.h"
#include "checks.h"
#include "context_state.h"
#include "extent.h"
#include "moe_call.h"
#include "quantize_call.h"

#include <stdatomic.h>

typedef struct choice {
    const mxfp4_row *row; /* NULL for a general kernel */
    uint32_t kernel;
} choice;

static mxfp4_status look_up(const mxfp4_context *context, const mxfp4_shape *shape, choice *chosen) {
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

static mxfp4_status choose(const mxfp4_context *context, const mxfp4_shape *shape, choice *chosen) {
    if (!context)
        return MXFP4_ERROR_NULL_ARGUMENT;
    if (shape->m)
        return look_up(context, shape, chosen);
    /* An empty batch goes by M = 1, so that an unsupported format is refused at any M. Other calls skip
     * this copy, which stalls on the stores that have just filled the shape. */
    mxfp4_shape one_row = *shape;
    one_row.m = 1;
    return look_up(context, &one_row, chosen);
}

static mxfp4_origin origin_here(const mxfp4_context *context, const mxfp4_row *row, uint32_t m) {
    if (!row || row->origin != MXFP4_ORIGIN_MEASURED)
        return row ? row->origin : MXFP4_ORIGIN_DEFAULT;
    if (!mxfp4_row_is_from(row, &context->device))
        return MXFP4_ORIGIN_OTHER_DEVICE;
    return m == row->shape.m ? MXFP4_ORIGIN_MEASURED : MXFP4_ORIGIN_RANGE;
}

/* A miss is a call that a tune on this device could speed up. */
static void count_if_missed(mxfp4_context *context, const mxfp4_shape *shape, const mxfp4_row *row) {
    mxfp4_misses *misses = atomic_load_explicit(&context->misses, memory_order_acquire);
    if (!misses)
        return;
    bool tuned_here = row && mxfp4_row_is_from(row, &context->device) && row->origin != MXFP4_ORIGIN_STALE &&
                      row->origin != MXFP4_ORIGIN_DEFAULT;
    if (!tuned_here)
        mxfp4_misses_count(misses, shape);
}

/* The rows or tokens of one call that are launched together. */
typedef struct slab {
    uint32_t rows;
    bool overlaps_previous;
    const void *args;
    size_t args_bytes;
    void *stream;
} slab;

static mxfp4_status size_grid(const mxfp4_context *context, const mxfp4_launch *launch,
                              const mxfp4_shape *shape, uint32_t rows, uint64_t grid[3]) {
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = launch->grid[axis].scale ? mxfp4_extent_at(&launch->grid[axis], shape, rows) : 1;
    if (launch->persistent)
        grid[0] = smaller(grid[0], (uint64_t)launch->persistent * context->device.compute_units);
    return mxfp4_runtime_can_launch(launch, grid) ? MXFP4_OK : MXFP4_ERROR_TOO_LARGE;
}

/* Sizes every grid before it launches any, so that a refusal writes nothing. */
static mxfp4_status launch_slab(const mxfp4_context *context, uint32_t kernel_index, const mxfp4_shape *shape,
                                slab work) {
    const mxfp4_kernel *kernel = &context->table->kernels[kernel_index];
    const uint32_t launch_count = kernel->launch_count;
    uint64_t grids[MXFP4_MAX_LAUNCHES][3];
    for (uint32_t i = 0; i < launch_count; i++)
        RETURN_ON_ERROR(size_grid(context, &kernel->launches[i], shape, work.rows, grids[i]));
    mxfp4_launch first = kernel->launches[0];
    first.overlaps_previous &= work.overlaps_previous;
    for (uint32_t i = 0; i < launch_count; i++)
        RETURN_ON_ERROR(mxfp4_runtime_launch(context->runtime, context->modules[kernel_index].functions[i],
                                             i ? &kernel->launches[i] : &first, grids[i], work.args,
                                             work.args_bytes, work.stream));
    return MXFP4_OK;
}

static mxfp4_status launch_rows(const mxfp4_context *context, uint32_t kernel_index, const mxfp4_shape *shape,
                                mxfp4_call *call) {
    mxfp4_kernel_args *args = &call->args;
    for (int64_t left = call->rows; left > 0; left -= MAX_LAUNCH_ROWS) {
        args->m = smaller(left, MAX_LAUNCH_ROWS);
        slab work = {args->m, args->options & OPTION_OVERLAPS, args, sizeof *args, call->stream};
        mxfp4_status status = launch_slab(context, kernel_index, shape, work);
        if (status != MXFP4_OK || left <= MAX_LAUNCH_ROWS)
            return status;
        args->a += (size_t)MAX_LAUNCH_ROWS * args->a_stride;
        args->c += (size_t)MAX_LAUNCH_ROWS * args->c_stride;
        if (call->a_scale_step)
            args->a_scale += MAX_LAUNCH_ROWS * call->a_scale_step;
    }
    return MXFP4_OK;
}

/* Flattened, to spare the calls between its many small steps. */
__attribute__((flatten)) mxfp4_status mxfp4_gemm(mxfp4_context *context, const mxfp4_gemm_args *args) {
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    choice chosen;
    mxfp4_call call;
    RETURN_ON_ERROR(mxfp4_read_shape(&args, &copy, &shape));
    RETURN_ON_ERROR(choose(context, &shape, &chosen));
    RETURN_ON_ERROR(mxfp4_read_gemm(args, &shape, &call));
    if (shape.m == 0)
        return MXFP4_OK;
    uint64_t needed = mxfp4_kernel_workspace(&context->table->kernels[chosen.kernel], &shape, shape.m);
    if (needed > (args->workspace ? args->workspace_bytes : 0))
        return MXFP4_ERROR_WORKSPACE_TOO_SMALL;
    count_if_missed(context, &shape, chosen.row);
    return launch_rows(context, chosen.kernel, &shape, &call);
}

mxfp4_status mxfp4_quantize(mxfp4_context *context, const mxfp4_quantize_args *args) {
    mxfp4_quantize_call call;
    RETURN_ON_ERROR(context ? mxfp4_read_quantize(args, &call) : MXFP4_ERROR_NULL_ARGUMENT);
    uint32_t quantizer = context->table->quantizer;
    if (call.launch >= context->table->kernels[quantizer].launch_count)
        return MXFP4_ERROR_FORMAT_NOT_BUILT;
    mxfp4_launch launch = context->table->kernels[quantizer].launches[call.launch];
    if (call.launch == QUANTIZER_NORM)
        launch.threads = smaller(launch.threads, NORM_THREADS(call.args.k));
    for (int64_t first = 0; first < call.rows; first += MAX_LAUNCH_ROWS) {
        mxfp4_quantize_kernel_args part = mxfp4_quantize_slab(&call, first);
        uint64_t grid[3];
        RETURN_ON_ERROR(size_grid(context, &launch, &(mxfp4_shape){.n = 1, .k = part.k}, part.m, grid));
        RETURN_ON_ERROR(mxfp4_runtime_launch(context->runtime,
                                             context->modules[quantizer].functions[call.launch], &launch,
                                             grid, &part, sizeof part, call.stream));
    }
    return MXFP4_OK;
}

mxfp4_status mxfp4_moe(mxfp4_context *context, const mxfp4_moe_args *args) {
    mxfp4_moe_args copy;
    mxfp4_shape shape;
    choice chosen;
    mxfp4_moe_kernel_args whole;
    RETURN_ON_ERROR(mxfp4_read_moe_shape(args, &copy, &shape));
    RETURN_ON_ERROR(choose(context, &shape, &chosen));
    uint64_t needed = mxfp4_kernel_workspace(&context->table->kernels[chosen.kernel], &shape, shape.m);
    RETURN_ON_ERROR(mxfp4_read_moe(&copy, shape.operation, needed, &whole));
    if (shape.m)
        count_if_missed(context, &shape, chosen.row);
    for (int64_t first = 0; first < copy.tokens; first += MAX_LAUNCH_TOKENS) {
        mxfp4_moe_kernel_args part = whole;
        part.tokens = smaller(copy.tokens - first, MAX_LAUNCH_TOKENS);
        part.x += first * part.x_stride;
        part.y += first * part.y_stride;
        part.ids += first * part.top_k * (copy.ids_are_int64 ? sizeof(int64_t) : sizeof(int32_t));
        part.weights += first * part.top_k;
        slab work = {part.tokens, copy.overlap_previous, &part, sizeof part, copy.stream};
        RETURN_ON_ERROR(launch_slab(context, chosen.kernel, &shape, work));
    }
    return MXFP4_OK;
}

/* A workspace grows with M, so a kernel needs most at the largest M that it might be given. */
static uint64_t most_needed(const mxfp4_kernel *kernel, mxfp4_m_range range, const mxfp4_shape *shape) {
    uint32_t m = smaller(shape->m, range.last);
    return m && m >= range.first ? mxfp4_kernel_workspace(kernel, shape, m) : 0;
}

static mxfp4_status size_workspace(const mxfp4_context *context, const mxfp4_shape *shape, size_t *bytes) {
    choice chosen;
    RETURN_ON_ERROR(bytes ? choose(context, shape, &chosen) : MXFP4_ERROR_NULL_ARGUMENT);
    const mxfp4_table *table = context->table;
    uint64_t most = 0, first_untuned_m = 1;
    mxfp4_row_run run = mxfp4_find_run(&context->index, shape);
    for (size_t i = 0; i < run.count; i++) {
        const mxfp4_row *row = &run.first[i];
        mxfp4_m_range range = {row->first_m, row->last_m};
        most = larger(most, most_needed(&table->kernels[row->kernel], range, shape));
        if (row->first_m <= first_untuned_m)
            first_untuned_m = (uint64_t)row->last_m + 1;
    }
    for (size_t i = 0; i < table->general_count && first_untuned_m <= shape->m; i++) {
        mxfp4_m_range range = mxfp4_general_range(&table->generals[i], shape);
        if (range.last >= first_untuned_m)
            most = larger(most, most_needed(&table->kernels[table->generals[i].kernel], range, shape));
    }
    *bytes = most;
    return MXFP4_OK;
}

mxfp4_status mxfp4_workspace_bytes(const mxfp4_context *context, const mxfp4_gemm_args *args, size_t *bytes) {
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    RETURN_ON_ERROR(mxfp4_read_shape(&args, &copy, &shape));
    return size_workspace(context, &shape, bytes);
}

mxfp4_status mxfp4_moe_workspace_bytes(const mxfp4_context *context, const mxfp4_moe_args *args,
                                       size_t *bytes) {
    mxfp4_moe_args copy;
    mxfp4_shape shape;
    RETURN_ON_ERROR(mxfp4_read_moe_shape(args, &copy, &shape));
    return size_workspace(context, &shape, bytes);
}

mxfp4_status mxfp4_explain_shape(const mxfp4_context *context, const mxfp4_shape *shape,
                                 mxfp4_explanation *explanation) {
    if (!explanation)
        return MXFP4_ERROR_NULL_ARGUMENT;
    if (explanation->size < sizeof *explanation)
        return MXFP4_ERROR_STRUCT_SIZE;
    choice chosen;
    RETURN_ON_ERROR(choose(context, shape, &chosen));
    const mxfp4_kernel *kernel = &context->table->kernels[chosen.kernel];
    const mxfp4_row *row = chosen.row;
    *explanation = (mxfp4_explanation){
        .size = explanation->size,
        .kernel = kernel->name,
        .origin = origin_here(context, row, shape->m),
        .launches = (int)(kernel->launch_count * divide_up(shape->m, mxfp4_slab_rows(shape->operation))),
        .tuned_m = row ? row->shape.m : 0,
        .device = row && row->device ? row->device : "",
        .microseconds = row && row->origin == MXFP4_ORIGIN_MEASURED ? row->microseconds : 0};
    return MXFP4_OK;
}

mxfp4_status mxfp4_explain(const mxfp4_context *context, const mxfp4_gemm_args *args,
                           mxfp4_explanation *explanation) {
    mxfp4_gemm_args copy;
    mxfp4_shape shape;
    RETURN_ON_ERROR(mxfp4_read_shape(&args, &copy, &shape));
    return mxfp4_explain_shape(context, &shape, explanation);
}

mxfp4_status mxfp4_moe_explain(const mxfp4_context *context, const mxfp4_moe_args *args,
                               mxfp4_explanation *explanation) {
    mxfp4_moe_args copy;
    mxfp4_shape shape;
    RETURN_ON_ERROR(mxfp4_read_moe_shape(args, &copy, &shape));
    return mxfp4_explain_shape(context, &shape, explanation);
}
