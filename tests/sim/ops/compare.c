/* Vector comparisons. A predicate is the set of relations under which it holds. */
#include "vector.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

#define RELATION(p, q) ((p) < (q) ? LESS : (p) == (q) ? EQUAL : (p) > (q) ? GREATER : UNORDERED)

/* The bit that v_cmp_class tests: NaNs, then from negative infinity up to positive infinity. */
ALWAYS_INLINE uint32_t class_bit(uint32_t bits, unsigned mantissa_bits, unsigned sign_bit) {
    uint32_t magnitude = bits & low_mask(sign_bit), infinity = low_mask(sign_bit) & ~low_mask(mantissa_bits);
    uint32_t size = (magnitude != 0) + (magnitude >> mantissa_bits != 0) + (magnitude == infinity);
    return magnitude > infinity ? bits >> (mantissa_bits - 1) & 1 : bits >> sign_bit ? 5 - size : 6 + size;
}

#define PREDICATE(text, type, operand_types, relations)                                                      \
    {.name = "v_cmp_" text "_" #type,                                                                        \
     .types = (operand_types),                                                                               \
     .family = &vector_alu,                                                                                  \
     .parameter = (relations),                                                                               \
     .lanes = compare_##type}

/* clang-format off */
#define ORDERINGS(type, types, unequal)                                                                      \
    PREDICATE("lt", type, types, LESS),                                                                      \
    PREDICATE("eq", type, types, EQUAL),                                                                     \
    PREDICATE("le", type, types, LESS | EQUAL),                                                              \
    PREDICATE("gt", type, types, GREATER),                                                                   \
    PREDICATE("ge", type, types, GREATER | EQUAL),                                                           \
    PREDICATE(unequal, type, types, LESS | GREATER)

#define FLOAT_PREDICATES(type, types)                                                                        \
    ORDERINGS(type, types, "lg"),                                                                            \
    PREDICATE("o", type, types, LESS | EQUAL | GREATER),                                                     \
    PREDICATE("u", type, types, UNORDERED),                                                                  \
    PREDICATE("nge", type, types, UNORDERED | LESS),                                                         \
    PREDICATE("nlg", type, types, UNORDERED | EQUAL),                                                        \
    PREDICATE("ngt", type, types, UNORDERED | LESS | EQUAL),                                                 \
    PREDICATE("nle", type, types, UNORDERED | GREATER),                                                      \
    PREDICATE("neq", type, types, UNORDERED | LESS | GREATER),                                               \
    PREDICATE("nlt", type, types, UNORDERED | GREATER | EQUAL)

LANE_FUNCTION(compare_u32, RELATION(a, b) & parameter)
LANE_FUNCTION(compare_i32, RELATION((int32_t)a, (int32_t)b) & parameter)
LANE_FUNCTION(compare_u16, RELATION(a, b) & parameter)
LANE_FUNCTION(compare_i16, RELATION((int16_t)a, (int16_t)b) & parameter)
WIDE_FUNCTION(compare_u64, d = RELATION(a, b) & in.parameter)
WIDE_FUNCTION(compare_i64, d = RELATION((int64_t)a, (int64_t)b) & in.parameter)
LANE_FUNCTION(compare_f32, RELATION(x, y) & parameter)
LANE_FUNCTION(compare_f16, RELATION(from_f16(a), from_f16(b)) & parameter)
LANE_FUNCTION(class_f32, b >> class_bit(a, 23, 31) & 1)
LANE_FUNCTION(class_f16, b >> class_bit(a, 10, 15) & 1)

const opcode compare_opcodes[] = {
    ORDERINGS(u16, "m=ww", "ne"),
    ORDERINGS(i16, "m=ww", "ne"),
    ORDERINGS(u32, "m=uu", "ne"),
    ORDERINGS(i32, "m=uu", "ne"),
    ORDERINGS(u64, "m=UU", "ne"),
    ORDERINGS(i64, "m=UU", "ne"),
    FLOAT_PREDICATES(f32, "m=ff"),
    FLOAT_PREDICATES(f16, "m=hh"),
    VECTOR_ROW("v_cmp_class_f32", "m=fu", vector_alu, WHOLE, class_f32),
    VECTOR_ROW("v_cmp_class_f16", "m=hu", vector_alu, WHOLE, class_f16),
    {0},
};
/* clang-format on */
