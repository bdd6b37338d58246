#include "quantize_call.h"

#include "checks.h"
#include "gate.h"
#include "overlap.h"

enum { BF16_BYTES = 2 };

static size_t code_row_bytes(const mxfp4_quantize_kernel_args *kernel) {
    return kernel->options & OPTION_TO_FP8 ? kernel->k : kernel->k / 2;
}

/* Of `rows` rows, padding included. */
static size_t scale_bytes(const mxfp4_quantize_kernel_args *kernel, int64_t rows) {
    return kernel->options & OPTION_PACKED_A_SCALES ? round_up(rows, 32) * packed_scale_row_bytes(kernel->k)
                                                    : (size_t)rows * (kernel->k / 32);
}

static mxfp4_status read_format(const mxfp4_quantize_args *args, unsigned *options) {
    if (args->type && args->type != MXFP4_TYPE_FP4 && args->type != MXFP4_TYPE_FP8)
        return MXFP4_ERROR_QUANTIZED_TYPE;
    bool to_fp8 = args->type == MXFP4_TYPE_FP8, packed = args->scale_layout == MXFP4_LAYOUT_PACKED;
    if ((unsigned)args->scale_layout > MXFP4_LAYOUT_PACKED || (packed && to_fp8))
        return MXFP4_ERROR_LAYOUT;
    RETURN_ON_ERROR(read_rounding(args->scale_rule, to_fp8 ? OP_W4A8 : OP_W4A4, options));
    *options |= (packed ? OPTION_PACKED_A_SCALES : 0) | (to_fp8 ? OPTION_TO_FP8 : 0);
    return MXFP4_OK;
}

static mxfp4_status read_plain_buffers(const mxfp4_quantize_args *args, mxfp4_quantize_kernel_args *kernel) {
    RETURN_ON_ERROR(read_stride(args->x_stride, args->m, args->k, TYPE_BF16, &kernel->x_stride));
    if (args->m && !args->x)
        return MXFP4_ERROR_NULL_A;
    if (args->m && (!args->codes || !args->scales))
        return MXFP4_ERROR_NULL_C;
    if (!rows_are_aligned(args->x, args->x_stride, kernel->x_stride))
        return MXFP4_ERROR_MISALIGNED_A;
    if (!is_aligned(args->codes, VECTOR_BYTES))
        return MXFP4_ERROR_MISALIGNED_C;
    return kernel->options & OPTION_PACKED_A_SCALES && !is_aligned(args->scales, VECTOR_BYTES)
               ? MXFP4_ERROR_MISALIGNED_SCALE
               : MXFP4_OK;
}

/* A field of a step that does not run would be dropped in silence. An empty batch's rows may all be null. */
static mxfp4_status check_steps(const mxfp4_quantize_args *args) {
    bool sets_norm = args->epsilon != 0 || args->residual || args->residual_out;
    bool sets_gate = args->gate || args->gate_limit != 0 || args->gate_alpha != 0 || args->up_limit != 0;
    if (args->norm_weight ? args->up || sets_gate : sets_norm)
        return MXFP4_ERROR_FUSED_STEP;
    if (args->m && !args->norm_weight && !args->up && (sets_gate || args->unquantized))
        return MXFP4_ERROR_FUSED_STEP;
    if (args->m && !args->residual != !args->residual_out)
        return MXFP4_ERROR_RESIDUAL;
    if (args->norm_weight && !(args->epsilon >= FLT_MIN && args->epsilon <= FLT_MAX))
        return MXFP4_ERROR_EPSILON;
    return args->norm_weight && args->k > MXFP4_MAX_NORM_K ? MXFP4_ERROR_NORM_TOO_LARGE : MXFP4_OK;
}

static mxfp4_status read_rows(const mxfp4_quantize_args *args, const void *rows, int64_t stride,
                              unsigned *bytes) {
    RETURN_ON_ERROR(read_stride(stride, args->m, args->k, TYPE_BF16, bytes));
    return rows_are_aligned(rows, stride, *bytes) ? MXFP4_OK : MXFP4_ERROR_MISALIGNED_ROWS;
}

static mxfp4_status read_steps(const mxfp4_quantize_args *args, mxfp4_quantize_kernel_args *kernel) {
    RETURN_ON_ERROR(check_steps(args));
    gate_constants gate;
    RETURN_ON_ERROR(read_gate(args->gate, args->gate_limit, args->gate_alpha, args->up_limit, &gate));
    kernel->gate_limit = gate.gate_limit;
    kernel->up_limit = gate.up_limit;
    kernel->gate_alpha = gate.gate_alpha;
    kernel->up_offset = gate.up_offset;
    kernel->options |= gate.options;
    if (!is_aligned(args->up, VECTOR_BYTES) || !is_aligned(args->norm_weight, VECTOR_BYTES))
        return MXFP4_ERROR_MISALIGNED_ROWS;
    RETURN_ON_ERROR(read_rows(args, args->residual, args->residual_stride, &kernel->residual_stride));
    RETURN_ON_ERROR(
        read_rows(args, args->residual_out, args->residual_out_stride, &kernel->residual_out_stride));
    return read_rows(args, args->unquantized, args->unquantized_stride, &kernel->unquantized_stride);
}

static mxfp4_status check_overlaps(const mxfp4_quantize_kernel_args *kernel, int64_t rows) {
    enum { CODES, SCALES, RESIDUAL_OUT, UNQUANTIZED, X, UP, RESIDUAL, WEIGHT, ARRAYS };
    size_t width = (size_t)BF16_BYTES * kernel->k;
    const footprint arrays[ARRAYS] = {
        [CODES] = footprint_of_bytes(kernel->codes, rows * code_row_bytes(kernel)),
        [SCALES] = footprint_of_bytes(kernel->scales, scale_bytes(kernel, rows)),
        [RESIDUAL_OUT] = footprint_of_rows(kernel->residual_out, rows, width, kernel->residual_out_stride),
        [UNQUANTIZED] = footprint_of_rows(kernel->unquantized, rows, width, kernel->unquantized_stride),
        [X] = footprint_of_rows(kernel->x, rows, width, kernel->x_stride),
        [UP] = footprint_of_rows(kernel->up, rows, width, kernel->x_stride),
        [RESIDUAL] = footprint_of_rows(kernel->residual, rows, width, kernel->residual_stride),
        [WEIGHT] = footprint_of_bytes(kernel->norm_weight, width)};
    for (int output = CODES; output < X; output++)
        for (int other = output + 1; other < ARRAYS; other++) {
            bool in_place = output >= RESIDUAL_OUT && other >= X && other != WEIGHT &&
                            same_rows(arrays[output], arrays[other]);
            if (!in_place && overlap(arrays[output], arrays[other]))
                return MXFP4_ERROR_QUANTIZE_OVERLAP;
        }
    return MXFP4_OK;
}

mxfp4_status mxfp4_read_quantize(const mxfp4_quantize_args *given, mxfp4_quantize_call *call) {
    if (!given)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_quantize_args args;
    RETURN_ON_ERROR(
        resize_struct(given, given->size, offsetof(mxfp4_quantize_args, x_stride), &args, sizeof args));
    RETURN_ON_ERROR(check_dimensions(args.m, 1, args.k));
    *call = (mxfp4_quantize_call){.args = {.x = args.x,
                                           .codes = args.codes,
                                           .scales = args.scales,
                                           .k = args.k,
                                           .up = args.up,
                                           .norm_weight = args.norm_weight,
                                           .residual = args.residual,
                                           .residual_out = args.residual_out,
                                           .unquantized = args.unquantized,
                                           .epsilon = args.epsilon},
                                  .rows = args.m,
                                  .launch = args.norm_weight ? QUANTIZER_NORM
                                            : args.up        ? QUANTIZER_GATE
                                                             : QUANTIZER_PLAIN,
                                  .stream = args.stream};
    RETURN_ON_ERROR(read_format(&args, &call->args.options));
    RETURN_ON_ERROR(read_plain_buffers(&args, &call->args));
    RETURN_ON_ERROR(read_steps(&args, &call->args));
    return check_overlaps(&call->args, args.m);
}

mxfp4_quantize_kernel_args mxfp4_quantize_slab(const mxfp4_quantize_call *call, int64_t first) {
    mxfp4_quantize_kernel_args slab = call->args;
    slab.m = smaller(call->rows - first, MAX_LAUNCH_ROWS);
    slab.x += first * slab.x_stride;
    slab.codes += first * code_row_bytes(&slab);
    slab.scales += scale_bytes(&slab, first);
    if (slab.up)
        slab.up += first * slab.x_stride;
    if (slab.residual) {
        slab.residual += first * slab.residual_stride;
        slab.residual_out += first * slab.residual_out_stride;
    }
    if (slab.unquantized)
        slab.unquantized += first * slab.unquantized_stride;
    return slab;
}
