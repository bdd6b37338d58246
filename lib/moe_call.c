#include "moe_call.h"

#include "checks.h"
#include "gate.h"
#include "overlap.h"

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

static mxfp4_status read_layer_gate(const mxfp4_moe_args *args, mxfp4_moe_kernel_args *kernel) {
    gate_constants gate;
    RETURN_ON_ERROR(read_gate(args->gate, args->gate_limit, args->gate_alpha, args->up_limit, &gate));
    kernel->gate_limit = gate.gate_limit;
    kernel->up_limit = gate.up_limit;
    kernel->gate_alpha = gate.gate_alpha;
    kernel->up_offset = gate.up_offset;
    kernel->options |= gate.options;
    return MXFP4_OK;
}

/* Engines do hand over outputs that share memory with their workspace. x and y may be the same rows, or
 * different columns of the same rows. */
static mxfp4_status check_overlaps(const mxfp4_moe_args *args, uint64_t workspace_bytes,
                                   const mxfp4_moe_kernel_args *kernel) {
    footprint x = footprint_of_rows(args->x, args->tokens, BF16_BYTES * args->hidden, kernel->x_stride);
    footprint y = footprint_of_rows(args->y, args->tokens, BF16_BYTES * args->hidden, kernel->y_stride);
    footprint workspace = footprint_of_bytes(args->workspace, workspace_bytes);
    return overlap(workspace, x) || overlap(workspace, y) || (overlap(x, y) && !same_rows(x, y))
               ? MXFP4_ERROR_OVERLAP
               : MXFP4_OK;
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
    RETURN_ON_ERROR(read_layer_gate(args, kernel));
    if (!is_aligned(args->workspace, VECTOR_BYTES))
        return MXFP4_ERROR_MISALIGNED_WORKSPACE;
    if (!args->tokens)
        return MXFP4_OK;
    if (workspace_bytes > (args->workspace ? args->workspace_bytes : 0))
        return MXFP4_ERROR_WORKSPACE_TOO_SMALL;
    return check_overlaps(args, workspace_bytes, kernel);
}
