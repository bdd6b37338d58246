#include "mxfp4.h"

const char *mxfp4_status_string(mxfp4_status status) {
    switch (status) {
    case MXFP4_OK: return "success";
    case MXFP4_ERROR_NULL_ARGUMENT: return "a context, struct, buffer or result pointer is null";
    case MXFP4_ERROR_STRUCT_SIZE:
        return "the struct's size field is not its sizeof, or it sets fields that this library predates";
    case MXFP4_ERROR_DIMENSION: return "M is negative, or N or K is not positive";
    case MXFP4_ERROR_K_MULTIPLE: return "K is not a multiple of 32";
    case MXFP4_ERROR_TOO_LARGE: return "a dimension or stride is too large for the kernels to address";
    case MXFP4_ERROR_NULL_A: return "A is null";
    case MXFP4_ERROR_NULL_A_SCALE: return "A's scales are null";
    case MXFP4_ERROR_NULL_B: return "B is null";
    case MXFP4_ERROR_NULL_B_SCALE: return "B's scales are null";
    case MXFP4_ERROR_NULL_C: return "the output is null";
    case MXFP4_ERROR_MISALIGNED_A: return "A's rows are not 16-byte aligned";
    case MXFP4_ERROR_MISALIGNED_B: return "B or its rows are not 16-byte aligned";
    case MXFP4_ERROR_MISALIGNED_C:
        return "the output is not aligned to its element's size (16 bytes for quantised codes)";
    case MXFP4_ERROR_MISALIGNED_SCALE:
        return "scales are not aligned to their element's size (16 bytes where packed)";
    case MXFP4_ERROR_MISALIGNED_BIAS: return "the bias is not aligned to its element's size";
    case MXFP4_ERROR_MISALIGNED_WORKSPACE: return "the workspace is not 16-byte aligned";
    case MXFP4_ERROR_WORKSPACE_TOO_SMALL:
        return "the workspace is null or too small; mxfp4_workspace_bytes or mxfp4_moe_workspace_bytes "
               "gives its size";
    case MXFP4_ERROR_STRIDE: return "a row stride is negative or shorter than the row";
    case MXFP4_ERROR_SCALE_STRIDE:
        return "scale strides are negative, make scales overlap, or do not apply to this layout";
    case MXFP4_ERROR_SCALE_TOO_SMALL: return "a scale array is smaller than its shape and strides need";
    case MXFP4_ERROR_OUTPUT_TYPE: return "the output type is not bf16, fp16 or fp32";
    case MXFP4_ERROR_BIAS_TYPE: return "the bias type is not bf16 or fp32";
    case MXFP4_ERROR_SCALE_RULE: return "the scale rule is not even, floor, round-up or ceil";
    case MXFP4_ERROR_LAYOUT:
        return "the layout is unknown, or is packed for an operand that is not MXFP4 or has a stride";
    case MXFP4_ERROR_FORMAT:
        return "no operation has these operand formats (FP4 weights that are not packed MXFP4 need keep_a)";
    case MXFP4_ERROR_FORMAT_NOT_BUILT:
        return "this archive holds no kernel for these formats: name the operation in a config, as "
               "configs/block_scaled.lua does, and run make tune CONFIG=FILE";
    case MXFP4_ERROR_BUFFER_TOO_SMALL: return "the text buffer is too small for the report";
    case MXFP4_ERROR_OUT_OF_MEMORY: return "out of host memory or threads";
    case MXFP4_ERROR_NO_RUNTIME:
        return "the GPU runtime (libamdhip64 or libcuda) is missing, or too old for this target";
    case MXFP4_ERROR_NO_DEVICE: return "there is no device with that index";
    case MXFP4_ERROR_WRONG_DEVICE:
        return "the GPU is not of the architecture that this archive was built for";
    case MXFP4_ERROR_KERNEL_LOAD:
        return "the GPU runtime could not load a kernel: it is out of memory, or older than the compiler";
    case MXFP4_ERROR_LAUNCH:
        return "the GPU runtime refused the launch: the stream is not this device's, or earlier work faulted";
    case MXFP4_ERROR_RECORDING:
        return "recording misses must be started once, before any report, with a capacity of 1 to 1048576";
    case MXFP4_ERROR_QUANTIZE_A:
        return "quantize_a is not bf16, FP8 or FP4, contradicts keep_a, or is set for an A that is not bf16";
    case MXFP4_ERROR_LAYER_SIZE:
        return "tokens is negative, experts or top_k is not positive, or hidden or intermediate is not a "
               "positive multiple of 32";
    case MXFP4_ERROR_LAYER_TOO_LARGE:
        return "the layer is past a limit: 1024 experts, a top_k of 16, 65536 for hidden, intermediate and "
               "the strides, or more tokens than memory can hold";
    case MXFP4_ERROR_ACTIVATIONS: return "x or y is null, or its rows are not 16-byte aligned";
    case MXFP4_ERROR_EXPERT_WEIGHTS:
        return "gate_up, down or one of their scale arrays is null or not 16-byte aligned";
    case MXFP4_ERROR_ROUTING:
        return "expert_ids or expert_weights is null, or not aligned to its element's size";
    case MXFP4_ERROR_EXPERT_MAP:
        return "expert_map must be 4-byte aligned and come with an all_experts of 1 to 1048576; without a "
               "map, all_experts is 0 or equals experts";
    case MXFP4_ERROR_ROW_ORDER:
        return "row_order must state the order of the gate and up rows; only mxfp4_pack_experts takes "
               "alternating rows";
    case MXFP4_ERROR_GATE:
        return "the gate is unknown, or is given a constant that it does not have or that is not positive "
               "and finite";
    case MXFP4_ERROR_OVERLAP:
        return "the workspace overlaps x or y, or y overlaps x without being the same rows";
    case MXFP4_ERROR_QUANTIZED_TYPE: return "the type to quantise to is not FP4 or FP8";
    case MXFP4_ERROR_FUSED_STEP:
        return "epsilon and a residual need norm_weight, a gate needs up, and unquantized needs either; a "
               "call cannot both normalise and gate";
    case MXFP4_ERROR_RESIDUAL:
        return "residual and residual_out must be given together; they may be the same";
    case MXFP4_ERROR_EPSILON: return "the norm's epsilon is not a positive, finite and normal float";
    case MXFP4_ERROR_NORM_TOO_LARGE: return "K is above 32768, the longest row that can be normalised";
    case MXFP4_ERROR_MISALIGNED_ROWS:
        return "norm_weight, or the rows of up, residual, residual_out or unquantized, are not 16-byte aligned";
    case MXFP4_ERROR_QUANTIZE_OVERLAP:
        return "an output of the quantiser overlaps another array; only residual_out and unquantized may be "
               "the very rows of x, up or residual";
    }
    return "unknown status";
}

const char *mxfp4_origin_string(mxfp4_origin origin) {
    switch (origin) {
    case MXFP4_ORIGIN_DEFAULT: return "default";
    case MXFP4_ORIGIN_MEASURED: return "measured";
    case MXFP4_ORIGIN_RANGE: return "range";
    case MXFP4_ORIGIN_STALE: return "stale";
    case MXFP4_ORIGIN_OTHER_DEVICE: return "other device";
    case MXFP4_ORIGIN_SIMULATED: return "simulated";
    }
    return "unknown origin";
}
