#include "moe_call.h"

#include "checks.h"

#include <float.h>
#include <math.h>

enum { BF16_BYTES = 2 };

mxfp4_status mxfp4_read_moe_shape(const mxfp4_moe_args *given, mxfp4_moe_args *args, mxfp4_shape *shape) {
    if (!given)
        return MXFP4_ERROR_NULL_ARGUMENT;
    RETURN_ON_ERROR(resize_struct(given, given->size, sizeof *args, args, sizeof *args));
    if (args->tokens < 0 || args->top_k < 1)
        return MXFP4_ERROR_LAYER_SIZE;
    RETURN_ON_ERROR(check_layer_sizes(args->experts, args->hidden, args->intermediate));
    if (args->top_k > MXFP4_MAX_TOP_K ||
        (uint64_t)args->tokens > LARGEST_ARRAY_BYTES / BF16_BYTES / args->hidden)
        return MXFP4_ERROR_LAYER_TOO_LARGE;
    uint32_t operation = mxfp4_operation_rounding_to(args->quantize_a ? args->quantize_a : MXFP4_TYPE_BF16);
    if (!operation)
        return MXFP4_ERROR_QUANTIZE_A;
    *shape = (mxfp4_shape){.operation = operation | OP_EXPERTS,
                           .batch_invariant = args->batch_invariant != 0,
                           .m = smaller(args->tokens, UINT32_MAX),
                           .n = args->intermediate,
                           .k = args->hidden,
                           .experts = args->experts,
                           .top_k = args->top_k};
    return MXFP4_OK;
}

static mxfp4_status read_rows(const mxfp4_moe_args *args, const void *rows, int64_t stride, unsigned *bytes) {
    stride = stride ? stride : args->hidden;
    if (stride < args->hidden)
        return MXFP4_ERROR_STRIDE;
    if (stride > MXFP4_MAX_EXPERT_DIMENSION)
        return MXFP4_ERROR_LAYER_TOO_LARGE;
    *bytes = BF16_BYTES * stride;
    return (rows || !args->tokens) && is_aligned(rows, VECTOR_BYTES) && *bytes % VECTOR_BYTES == 0
               ? MXFP4_OK
               : MXFP4_ERROR_ACTIVATIONS;
}

static mxfp4_status read_weights(const mxfp4_moe_args *args, mxfp4_moe_kernel_args *kernel) {
    const void *arrays[] = {args->gate_up, args->gate_up_scale, args->down, args->down_scale};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (!arrays[i] || !is_aligned(arrays[i], VECTOR_BYTES))
            return MXFP4_ERROR_EXPERT_WEIGHTS;
    if (args->row_order != MXFP4_ROWS_HALVES && args->row_order != MXFP4_ROWS_TILES)
        return MXFP4_ERROR_ROW_ORDER;
    unsigned bias_type;
    RETURN_ON_ERROR(read_bias_type(args->bias_type, &bias_type));
    size_t element = mxfp4_type_bits(bias_type) / 8;
    if (!is_aligned(args->gate_up_bias, element) || !is_aligned(args->down_bias, element))
        return MXFP4_ERROR_MISALIGNED_BIAS;
    kernel->options |= OPTIONS(0, TYPE_BF16, args->gate_up_bias || args->down_bias ? bias_type : TYPE_NONE) |
                       (args->row_order == MXFP4_ROWS_HALVES ? OPTION_ROWS_HALVES : 0);
    return MXFP4_OK;
}

static mxfp4_status read_routing(const mxfp4_moe_args *args, mxfp4_moe_kernel_args *kernel) {
    if ((args->tokens && (!args->expert_ids || !args->expert_weights)) ||
        !is_aligned(args->expert_ids, args->ids_are_int64 ? sizeof(int64_t) : sizeof(int32_t)) ||
        !is_aligned(args->expert_weights, sizeof(float)))
        return MXFP4_ERROR_ROUTING;
    /* More experts than are here, and no map: the ids would be taken for local ones, in silence. */
    if (args->expert_map ? args->all_experts < 1 || args->all_experts > MXFP4_MAX_ALL_EXPERTS ||
                               !is_aligned(args->expert_map, sizeof(int32_t))
                         : args->all_experts && args->all_experts != args->experts)
        return MXFP4_ERROR_EXPERT_MAP;
    kernel->id_limit = args->expert_map ? args->all_experts : args->experts;
    kernel->options |= args->ids_are_int64 ? OPTION_IDS_64 : 0;
    return MXFP4_OK;
}

/* A `usual` of 0 is a constant that the gate does not have. */
static bool read_constant(float given, float usual, float *value) {
    *value = given != 0 ? given : usual;
    return given == 0 || (usual != 0 && given >= FLT_MIN && given <= FLT_MAX);
}

static mxfp4_status read_gate(const mxfp4_moe_args *args, mxfp4_moe_kernel_args *kernel) {
    static const struct {
        float gate_limit, gate_alpha, up_limit, up_offset;
    } gates[] = {[MXFP4_GATE_SILU] = {0, 0, 0, 0},
                 [MXFP4_GATE_CLAMPED] = {10, 0, 0, 0},
                 [MXFP4_GATE_GPT_OSS] = {7, 1.702F, 0, 1},
                 [MXFP4_GATE_SITU] = {4, 0, 25, 0}};
    float limit, alpha, up_limit;
    if ((unsigned)args->gate >= sizeof gates / sizeof *gates ||
        !read_constant(args->gate_limit, gates[args->gate].gate_limit, &limit) ||
        !read_constant(args->gate_alpha, gates[args->gate].gate_alpha, &alpha) ||
        !read_constant(args->up_limit, gates[args->gate].up_limit, &up_limit))
        return MXFP4_ERROR_GATE;
    kernel->gate_limit = limit != 0 ? limit : INFINITY;
    kernel->gate_alpha = alpha != 0 ? alpha : 1;
    kernel->up_limit = up_limit != 0 ? up_limit : kernel->gate_limit;
    kernel->up_offset = gates[args->gate].up_offset;
    kernel->options |= args->gate == MXFP4_GATE_SITU ? OPTION_GATE_SITU : 0;
    return MXFP4_OK;
}

typedef struct span {
    uintptr_t start, end;
} span;

static span span_of_rows(const mxfp4_moe_args *args, const void *rows, unsigned stride) {
    return (span){(uintptr_t)rows, (uintptr_t)rows + (args->tokens - 1) * stride + BF16_BYTES * args->hidden};
}

static bool overlap(span a, span b) {
    return larger(a.start, b.start) < smaller(a.end, b.end);
}

/* Engines do hand over outputs that share memory with their workspace. x and y may be the same rows, or
 * different columns of the same rows. */
static mxfp4_status check_overlaps(const mxfp4_moe_args *args, uint64_t workspace_bytes,
                                   const mxfp4_moe_kernel_args *kernel) {
    span x = span_of_rows(args, args->x, kernel->x_stride), y = span_of_rows(args, args->y, kernel->y_stride);
    span workspace = {(uintptr_t)args->workspace, (uintptr_t)args->workspace + workspace_bytes};
    if (overlap(workspace, x) || overlap(workspace, y))
        return MXFP4_ERROR_OVERLAP;
    if (!overlap(x, y) || (x.start == y.start && x.end == y.end))
        return MXFP4_OK;
    size_t shift = (larger(x.start, y.start) - smaller(x.start, y.start)) % kernel->x_stride;
    size_t row_bytes = BF16_BYTES * args->hidden;
    return kernel->x_stride == kernel->y_stride && shift >= row_bytes && shift + row_bytes <= kernel->x_stride
               ? MXFP4_OK
               : MXFP4_ERROR_OVERLAP;
}

mxfp4_status mxfp4_read_moe(const mxfp4_moe_args *args, uint32_t operation, uint64_t workspace_bytes,
                            mxfp4_moe_kernel_args *kernel) {
    *kernel = (mxfp4_moe_kernel_args){.x = args->x,
                                      .ids = args->expert_ids,
                                      .gate_up = args->gate_up,
                                      .gate_up_scale = args->gate_up_scale,
                                      .top_k = args->top_k,
                                      .hidden = args->hidden,
                                      .intermediate = args->intermediate,
                                      .experts = args->experts,
                                      .expert_map = args->expert_map,
                                      .workspace = args->workspace,
                                      .y = args->y,
                                      .down = args->down,
                                      .down_scale = args->down_scale,
                                      .gate_up_bias = args->gate_up_bias,
                                      .down_bias = args->down_bias,
                                      .weights = args->expert_weights};
    RETURN_ON_ERROR(read_rounding(args->scale_rule, operation, &kernel->options));
    kernel->options |= args->overlap_previous ? OPTION_OVERLAPS : 0;
    RETURN_ON_ERROR(read_rows(args, args->x, args->x_stride, &kernel->x_stride));
    RETURN_ON_ERROR(read_rows(args, args->y, args->y_stride, &kernel->y_stride));
    RETURN_ON_ERROR(read_weights(args, kernel));
    RETURN_ON_ERROR(read_routing(args, kernel));
    RETURN_ON_ERROR(read_gate(args, kernel));
    if (!is_aligned(args->workspace, VECTOR_BYTES))
        return MXFP4_ERROR_MISALIGNED_WORKSPACE;
    if (!args->tokens)
        return MXFP4_OK;
    if (workspace_bytes > (args->workspace ? args->workspace_bytes : 0))
        return MXFP4_ERROR_WORKSPACE_TOO_SMALL;
    return check_overlaps(args, workspace_bytes, kernel);
}
