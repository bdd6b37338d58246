#include "call.h"

#include "checks.h"

mxfp4_status mxfp4_read_shape(const mxfp4_gemm_args **args, mxfp4_gemm_args *copy, mxfp4_shape *shape) {
    if (!*args)
        return MXFP4_ERROR_NULL_ARGUMENT;
    if ((*args)->size != sizeof *copy) {
        RETURN_ON_ERROR(
            resize_struct(*args, (*args)->size, offsetof(mxfp4_gemm_args, a_stride), copy, sizeof *copy));
        *args = copy;
    }
    const mxfp4_gemm_args *given = *args;
    RETURN_ON_ERROR(check_dimensions(given->m, given->n, given->k));
    *shape = (mxfp4_shape){.batch_invariant = given->batch_invariant != 0,
                           .m = smaller(given->m, UINT32_MAX),
                           .n = given->n,
                           .k = given->k};
    return mxfp4_operation_of(given, &shape->operation);
}

typedef struct scale_array {
    const void *data;
    unsigned type;
    bool packed;
    int64_t rows, groups;
    int64_t row_stride, group_stride;
    size_t given_bytes;
} scale_array;

static mxfp4_status check_packed_scales(const scale_array *scales) {
    if (scales->row_stride || scales->group_stride)
        return MXFP4_ERROR_SCALE_STRIDE;
    if (!is_aligned(scales->data, VECTOR_BYTES))
        return MXFP4_ERROR_MISALIGNED_SCALE;
    if (scales->given_bytes &&
        scales->given_bytes < round_up(scales->rows, 32) * packed_scale_row_bytes(32 * scales->groups))
        return MXFP4_ERROR_SCALE_TOO_SMALL;
    return MXFP4_OK;
}

static mxfp4_status read_scales(const scale_array *scales, unsigned *row_bytes, unsigned *group_bytes) {
    if (scales->packed)
        return check_packed_scales(scales);
    int64_t element = mxfp4_type_bits(scales->type) / 8;
    if (!is_aligned(scales->data, element))
        return MXFP4_ERROR_MISALIGNED_SCALE;
    if (scales->row_stride < 0 || scales->group_stride < 0)
        return MXFP4_ERROR_SCALE_STRIDE;
    if (larger(scales->row_stride, scales->group_stride) > MXFP4_MAX_ROW_BYTES || scales->rows > INT32_MAX)
        return MXFP4_ERROR_TOO_LARGE;
    int64_t group_stride = scales->group_stride ? scales->group_stride : 1;
    int64_t row_stride = scales->row_stride ? scales->row_stride : scales->groups * group_stride;
    if (larger(row_stride, group_stride) * element > MXFP4_MAX_ROW_BYTES)
        return MXFP4_ERROR_TOO_LARGE;
    int64_t row_span = (scales->groups - 1) * group_stride, column_span = (scales->rows - 1) * row_stride;
    if (scales->rows > 1 && scales->groups > 1 && row_stride <= row_span && group_stride <= column_span)
        return MXFP4_ERROR_SCALE_STRIDE;
    int64_t span = scales->rows ? (row_span + column_span + 1) * element : 0;
    if (span > INT32_MAX)
        return MXFP4_ERROR_TOO_LARGE;
    if (scales->given_bytes && scales->given_bytes < (size_t)span)
        return MXFP4_ERROR_SCALE_TOO_SMALL;
    *row_bytes = row_stride * element;
    *group_bytes = group_stride * element;
    return MXFP4_OK;
}

static mxfp4_status read_a(const mxfp4_gemm_args *args, uint32_t operation, mxfp4_call *call) {
    if (!args->a && args->m)
        return MXFP4_ERROR_NULL_A;
    RETURN_ON_ERROR(
        read_stride(args->a_stride, args->m, args->k, OP_A_TYPE(operation), &call->args.a_stride));
    if (!rows_are_aligned(args->a, args->a_stride, call->args.a_stride))
        return MXFP4_ERROR_MISALIGNED_A;
    bool packed = args->a_scale_layout == MXFP4_LAYOUT_PACKED;
    if ((unsigned)args->a_scale_layout > MXFP4_LAYOUT_PACKED || (packed && !mxfp4_a_may_be_packed(operation)))
        return MXFP4_ERROR_LAYOUT;
    /* Scales that the format has no use for would be dropped in silence. */
    if (!OP_A_SCALE(operation))
        return args->a_scale ? MXFP4_ERROR_FORMAT : MXFP4_OK;
    if (!args->a_scale && args->m)
        return MXFP4_ERROR_NULL_A_SCALE;
    if (operation & OP_PACKED && args->a_scale_group_stride > 1)
        return MXFP4_ERROR_SCALE_STRIDE;
    int32_t group_k = args->a_format.group_k ? args->a_format.group_k : OP_GROUP_K(operation);
    scale_array scales = {args->a_scale,
                          OP_A_SCALE(operation),
                          packed,
                          args->m,
                          divide_up(args->k, group_k),
                          args->a_scale_row_stride,
                          args->a_scale_group_stride,
                          args->a_scale_bytes};
    RETURN_ON_ERROR(read_scales(&scales, &call->args.a_scale_row_stride, &call->args.a_scale_group_stride));
    call->args.options |= packed ? OPTION_PACKED_A_SCALES : 0;
    call->args.options |= group_k != OP_GROUP_K(operation) ? OPTION_A_SCALES_128 : 0;
    call->a_scale_step = packed ? packed_scale_row_bytes(args->k) : call->args.a_scale_row_stride;
    return MXFP4_OK;
}

static mxfp4_status read_b(const mxfp4_gemm_args *args, uint32_t operation, mxfp4_kernel_args *kernel) {
    bool packed = operation & OP_PACKED;
    if (!args->b)
        return MXFP4_ERROR_NULL_B;
    if (packed && args->b_stride)
        return MXFP4_ERROR_LAYOUT;
    RETURN_ON_ERROR(read_stride(args->b_stride, args->n, args->k, OP_B_TYPE(operation), &kernel->b_stride));
    if (!rows_are_aligned(args->b, args->b_stride, kernel->b_stride))
        return MXFP4_ERROR_MISALIGNED_B;
    if (!OP_B_SCALE(operation))
        return args->b_scale ? MXFP4_ERROR_FORMAT : MXFP4_OK;
    if (!args->b_scale)
        return MXFP4_ERROR_NULL_B_SCALE;
    scale_array scales = {args->b_scale,
                          OP_B_SCALE(operation),
                          packed,
                          divide_up(args->n, OP_B_GROUP_ROWS(operation)),
                          divide_up(args->k, OP_GROUP_K(operation)),
                          args->b_scale_row_stride,
                          args->b_scale_group_stride,
                          args->b_scale_bytes};
    return read_scales(&scales, &kernel->b_scale_row_stride, &kernel->b_scale_group_stride);
}

static mxfp4_status read_output(const mxfp4_gemm_args *args, uint32_t operation, mxfp4_kernel_args *kernel) {
    unsigned c_type = args->c_type ? args->c_type : MXFP4_TYPE_BF16, bias_type;
    if (c_type != TYPE_BF16 && c_type != TYPE_FP16 && c_type != TYPE_FP32)
        return MXFP4_ERROR_OUTPUT_TYPE;
    RETURN_ON_ERROR(read_bias_type(args->bias_type, &bias_type));
    if (!args->c && args->m)
        return MXFP4_ERROR_NULL_C;
    if (!is_aligned(args->c, mxfp4_type_bits(c_type) / 8))
        return MXFP4_ERROR_MISALIGNED_C;
    if (!is_aligned(args->bias, mxfp4_type_bits(bias_type) / 8))
        return MXFP4_ERROR_MISALIGNED_BIAS;
    unsigned rounding;
    RETURN_ON_ERROR(read_rounding(args->scale_rule, operation, &rounding));
    kernel->options |= OPTIONS(rounding, c_type, args->bias ? bias_type : TYPE_NONE);
    return read_stride(args->c_stride, args->m, args->n, c_type, &kernel->c_stride);
}

static mxfp4_status read_operands(const mxfp4_gemm_args *args, uint32_t operation, mxfp4_call *call) {
    RETURN_ON_ERROR(read_a(args, operation, call));
    return read_b(args, operation, &call->args);
}

/* Flattened, so that the default operation gets its own copy of the checks, with its formats folded in. */
__attribute__((flatten)) mxfp4_status mxfp4_read_gemm(const mxfp4_gemm_args *args, const mxfp4_shape *shape,
                                                      mxfp4_call *call) {
    /* Every field is given: GCC would first clear the whole with `rep stos`, which is slow to start. */
    *call = (mxfp4_call){.args = {.a = args->a,
                                  .b = args->b,
                                  .b_scale = args->b_scale,
                                  .c = args->c,
                                  .m = 0,
                                  .n = shape->n,
                                  .k = shape->k,
                                  .a_stride = 0,
                                  .c_stride = 0,
                                  .options = args->overlap_previous ? OPTION_OVERLAPS : 0,
                                  .workspace = args->workspace,
                                  .a_scale = args->a_scale,
                                  .bias = args->bias,
                                  .a_scale_row_stride = 0,
                                  .a_scale_group_stride = 0,
                                  .b_scale_row_stride = 0,
                                  .b_scale_group_stride = 0,
                                  .b_stride = 0,
                                  .reserved = 0},
                         .rows = args->m,
                         .a_scale_step = 0,
                         .stream = args->stream};
    RETURN_ON_ERROR(shape->operation == OP_W4A4 ? read_operands(args, OP_W4A4, call)
                                                : read_operands(args, shape->operation, call));
    RETURN_ON_ERROR(read_output(args, shape->operation, &call->args));
    return is_aligned(args->workspace, VECTOR_BYTES) ? MXFP4_OK : MXFP4_ERROR_MISALIGNED_WORKSPACE;
}
