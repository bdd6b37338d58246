/* Operations: which combinations of problem kind and operand formats exist, their traits, and what they are
 * called. */
#ifndef MXFP4_OPERATION_H
#define MXFP4_OPERATION_H

#include "moe_abi.h"
#include "mxfp4.h"

#include <stdbool.h>

enum { MXFP4_OPERATION_NAME_BYTES = 64, MXFP4_MAX_OPERATIONS = 128 };

/* The kind of problem is a bit of the operation. Kernels are compiled without it. */
#define OP_EXPERTS (1 << 27)

typedef enum mxfp4_kind { MXFP4_KIND_DENSE, MXFP4_KIND_EXPERTS, MXFP4_KIND_COUNT } mxfp4_kind;

static inline mxfp4_kind mxfp4_kind_of(uint32_t operation) {
    return operation & OP_EXPERTS ? MXFP4_KIND_EXPERTS : MXFP4_KIND_DENSE;
}

/* The operand formats alone, which are also the dense operation that has them. */
static inline uint32_t mxfp4_formats_of(uint32_t operation) {
    return operation & ~OP_EXPERTS;
}

/* The type of A's elements as they are multiplied. */
static inline unsigned mxfp4_multiplied_a_type(uint32_t operation) {
    return OP_A_ROUNDS_TO(operation) ? OP_A_ROUNDS_TO(operation) : OP_A_TYPE(operation);
}

/* Whether A's scales may come in the packed layout, as mxfp4_quantize can write them. */
static inline bool mxfp4_a_may_be_packed(uint32_t operation) {
    return operation & OP_PACKED && OP_A_TYPE(operation) == TYPE_FP4;
}

/* 0 for TYPE_NONE. */
static inline unsigned mxfp4_type_bits(unsigned type) {
    static const unsigned char bits[] = {[TYPE_BF16] = 16, [TYPE_FP16] = 16, [TYPE_FP32] = 32,
                                         [TYPE_FP4] = 4,   [TYPE_FP8] = 8,   [TYPE_BF8] = 8,
                                         [TYPE_INT4] = 4,  [TYPE_E8M0] = 8};
    return type <= TYPE_E8M0 ? bits[type] : 0;
}

/* "bf16", "fp8", "e8m0" and so on; "" for TYPE_NONE. */
const char *mxfp4_type_name(unsigned type);

bool mxfp4_operation_exists(uint32_t operation);

mxfp4_status mxfp4_operation_of(const mxfp4_gemm_args *args, uint32_t *operation);

/* The dense operation that rounds a bf16 A to that mxfp4_type, against MXFP4 weights; 0 where none does. */
uint32_t mxfp4_operation_rounding_to(int64_t type);

/* "w4a4", "moe_w4a16" and the like, or A_by_B, where an operand is TYPE or TYPE_SCALE_ROWSxK:
 * "fp8_fp32_1x128_by_fp8_fp32_128x128". */
void mxfp4_operation_name(uint32_t operation, char name[MXFP4_OPERATION_NAME_BYTES]);

/* Every operation that exists, those on packed MXFP4 weights first. Returns how many. */
size_t mxfp4_list_operations(uint32_t operations[MXFP4_MAX_OPERATIONS]);

#endif
