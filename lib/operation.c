#include "operation.h"

#include <stdio.h>

_Static_assert(TYPE_BF16 == MXFP4_TYPE_BF16 && TYPE_FP16 == MXFP4_TYPE_FP16 && TYPE_FP32 == MXFP4_TYPE_FP32 &&
                   TYPE_FP4 == MXFP4_TYPE_FP4 && TYPE_FP8 == MXFP4_TYPE_FP8 && TYPE_BF8 == MXFP4_TYPE_BF8 &&
                   TYPE_INT4 == MXFP4_TYPE_INT4 && TYPE_E8M0 == MXFP4_TYPE_E8M0,
               "the kernels number types as the public header does");

const char *mxfp4_type_name(unsigned type) {
    static const char *const names[] = {[TYPE_NONE] = "",     [TYPE_BF16] = "bf16", [TYPE_FP16] = "fp16",
                                        [TYPE_FP32] = "fp32", [TYPE_FP4] = "fp4",   [TYPE_FP8] = "fp8",
                                        [TYPE_BF8] = "bf8",   [TYPE_INT4] = "int4", [TYPE_E8M0] = "e8m0"};
    return type <= TYPE_E8M0 ? names[type] : "";
}

/* The operations on packed MXFP4 weights. */
static const struct {
    uint32_t operation;
    const char *name;
} packed[] = {{OP_W4A4, "w4a4"},
              {OP_W4A4_PREQUANT, "w4a4_prequant"},
              {OP_W4A16, "w4a16"},
              {OP_W4A8, "w4a8"},
              {OP_W4A8_PREQUANT, "w4a8_prequant"},
              {OP_W4A16 | OP_EXPERTS, "moe_w4a16"},
              {OP_W4A8 | OP_EXPERTS, "moe_w4a8"},
              {OP_W4A4 | OP_EXPERTS, "moe_w4a4"}};

enum { PACKED_COUNT = sizeof packed / sizeof *packed };

static const char *packed_name(uint32_t operation) {
    for (size_t i = 0; i < PACKED_COUNT; i++)
        if (packed[i].operation == operation)
            return packed[i].name;
    return NULL;
}

uint32_t mxfp4_operation_rounding_to(int64_t type) {
    for (size_t i = 0; i < PACKED_COUNT; i++)
        if (OP_A_TYPE(packed[i].operation) == TYPE_BF16 &&
            mxfp4_multiplied_a_type(packed[i].operation) == type)
            return packed[i].operation;
    return 0;
}

/* bf16 A, and E8M0 scales on plain weights. */
static bool is_plain_mx(uint32_t operation) {
    unsigned b = OP_B_TYPE(operation), group_k = OP_GROUP_K(operation);
    return (b == TYPE_BF16 || b == TYPE_BF8 || b == TYPE_FP4) && OP_A_SCALE(operation) == TYPE_NONE &&
           OP_B_SCALE(operation) == TYPE_E8M0 && OP_B_GROUP_ROWS(operation) == 1 &&
           (group_k == 32 || group_k == 64 || group_k == 128);
}

/* 8-bit floats on both sides, or on one with int4 on the other, and scales over 128 k. */
static bool is_group_scaled(uint32_t operation) {
    unsigned a = OP_A_TYPE(operation), b = OP_B_TYPE(operation), rows = OP_B_GROUP_ROWS(operation);
    unsigned a_scale = OP_A_SCALE(operation), b_scale = OP_B_SCALE(operation);
    unsigned float_type = a == TYPE_INT4 ? b : a;
    bool has_int4 = a == TYPE_INT4 || b == TYPE_INT4;
    if ((float_type != TYPE_FP8 && float_type != TYPE_BF8) || (!has_int4 && a != b) ||
        OP_GROUP_K(operation) != 128)
        return false;
    if (a_scale && b_scale)
        return !has_int4 && a_scale == TYPE_FP32 && b_scale == TYPE_FP32 && (rows == 1 || rows == 128);
    unsigned scale = a_scale | b_scale;
    if (scale != TYPE_FP32 && !(has_int4 && scale == float_type))
        return false;
    if (a_scale)
        return rows == 1;
    return a != TYPE_INT4 && (rows == 1 || rows == 8 || rows == 32 || rows == 64 || rows == 128);
}

bool mxfp4_operation_exists(uint32_t operation) {
    if (operation >= OP_PACKED)
        return packed_name(operation) != NULL;
    return OP_A_TYPE(operation) == TYPE_BF16 ? is_plain_mx(operation) : is_group_scaled(operation);
}

static bool is_group_size(int32_t size) {
    return size >= 1 && size <= 128 && (size & (size - 1)) == 0;
}

static inline bool fill_defaults(mxfp4_format *format, mxfp4_type default_type) {
    if (!format->type)
        format->type = default_type;
    if (!format->scale_type && format->type == MXFP4_TYPE_FP4)
        format->scale_type = MXFP4_TYPE_E8M0;
    if ((unsigned)format->type > TYPE_E8M0 || (unsigned)format->scale_type > TYPE_E8M0)
        return false;
    if (!format->group_rows)
        format->group_rows = 1;
    if (!format->scale_type)
        return format->group_rows == 1 && format->group_k == 0;
    if (!format->group_k)
        format->group_k = format->scale_type == MXFP4_TYPE_E8M0 ? 32 : 128;
    return is_group_size(format->group_rows) && is_group_size(format->group_k);
}

static bool is_default(const mxfp4_format *format) {
    return !(format->type | format->scale_type | format->group_rows | format->group_k);
}

mxfp4_status mxfp4_operation_of(const mxfp4_gemm_args *args, uint32_t *operation) {
    if (is_default(&args->a_format) && is_default(&args->b_format) && !args->b_layout && !args->quantize_a) {
        *operation = args->keep_a ? OP_W4A16 : OP_W4A4;
        return MXFP4_OK;
    }
    mxfp4_format a = args->a_format, b = args->b_format;
    if (!fill_defaults(&a, MXFP4_TYPE_BF16) || !fill_defaults(&b, MXFP4_TYPE_FP4))
        return MXFP4_ERROR_FORMAT;
    int32_t group_k = b.scale_type ? b.group_k : a.group_k;
    bool b_is_mxfp4 = b.type == MXFP4_TYPE_FP4 && b.scale_type == MXFP4_TYPE_E8M0 && group_k == 32;
    bool a_shares_scales = b_is_mxfp4 && a.type == MXFP4_TYPE_FP8 && a.group_k == 128;
    if (!group_k || a.group_rows != 1 || (a.scale_type && a.group_k != group_k && !a_shares_scales))
        return MXFP4_ERROR_FORMAT;
    if ((unsigned)args->b_layout > MXFP4_LAYOUT_PACKED ||
        (args->b_layout == MXFP4_LAYOUT_PACKED && !b_is_mxfp4))
        return MXFP4_ERROR_LAYOUT;
    *operation =
        OP(a.type, a.scale_type, b.type, b.scale_type, __builtin_ctz(b.group_rows), __builtin_ctz(group_k));
    if (b_is_mxfp4 && args->b_layout != MXFP4_LAYOUT_PLAIN)
        *operation |= OP_PACKED;
    uint32_t rounding = 0;
    if (args->quantize_a) {
        rounding = mxfp4_operation_rounding_to(args->quantize_a);
        if (!rounding || a.type != MXFP4_TYPE_BF16 || (args->keep_a && OP_A_ROUNDS_TO(rounding)))
            return MXFP4_ERROR_QUANTIZE_A;
    } else if (a.type == MXFP4_TYPE_BF16 && b.type == MXFP4_TYPE_FP4 && !args->keep_a) {
        rounding = OP_QUANTIZES;
    }
    *operation |= rounding & (OP_QUANTIZES | OP_QUANTIZES_FP8);
    return mxfp4_operation_exists(*operation) ? MXFP4_OK : MXFP4_ERROR_FORMAT;
}

enum { OPERAND_NAME_BYTES = 28 };

static void operand_name(unsigned type, unsigned scale, int rows, int group_k,
                         char name[OPERAND_NAME_BYTES]) {
    if (scale)
        snprintf(name, OPERAND_NAME_BYTES, "%s_%s_%dx%d", mxfp4_type_name(type), mxfp4_type_name(scale), rows,
                 group_k);
    else
        snprintf(name, OPERAND_NAME_BYTES, "%s", mxfp4_type_name(type));
}

void mxfp4_operation_name(uint32_t operation, char name[MXFP4_OPERATION_NAME_BYTES]) {
    if (packed_name(operation)) {
        snprintf(name, MXFP4_OPERATION_NAME_BYTES, "%s", packed_name(operation));
        return;
    }
    char a[OPERAND_NAME_BYTES], b[OPERAND_NAME_BYTES];
    operand_name(OP_A_TYPE(operation), OP_A_SCALE(operation), 1, OP_GROUP_K(operation), a);
    operand_name(OP_B_TYPE(operation), OP_B_SCALE(operation), OP_B_GROUP_ROWS(operation),
                 OP_GROUP_K(operation), b);
    snprintf(name, MXFP4_OPERATION_NAME_BYTES, "%s_by_%s", a, b);
}

size_t mxfp4_list_operations(uint32_t operations[MXFP4_MAX_OPERATIONS]) {
    enum { TYPES = TYPE_E8M0 + 1 };
    size_t count = 0;
    for (; count < PACKED_COUNT; count++)
        operations[count] = packed[count].operation;
    for (unsigned choice = 0; choice < TYPES * TYPES * TYPES * TYPES; choice++) {
        unsigned a = choice / (TYPES * TYPES * TYPES), b = choice / (TYPES * TYPES) % TYPES;
        unsigned a_scale = choice / TYPES % TYPES, b_scale = choice % TYPES;
        for (unsigned rows_log2 = 0; rows_log2 <= 7; rows_log2++)
            for (unsigned k_log2 = 5; k_log2 <= 7; k_log2++)
                if (mxfp4_operation_exists(OP(a, a_scale, b, b_scale, rows_log2, k_log2)))
                    operations[count++] = OP(a, a_scale, b, b_scale, rows_log2, k_log2);
    }
    return count;
}
