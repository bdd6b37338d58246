/* Integer and bit operations of the vector ALU. */
#include "vector.h"

#define S32(x) ((int32_t)(x))
#define S16(x) ((int32_t)(int16_t)(x))
#define S24(x) ((int64_t)sign_extend(x, 24))
#define U24(x) ((uint64_t)((x) & 0xFFFFFF))
#define MIN(p, q) ((p) < (q) ? (p) : (q))
#define MAX(p, q) ((p) > (q) ? (p) : (q))
#define MEDIAN(p, q, r) MAX(MIN(p, q), MIN(MAX(p, q), r))

/* Bit 4a + 2b + c of the table is the result for those bits of the sources. */
ALWAYS_INLINE uint32_t truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
#pragma GCC unroll 8
    for (unsigned row = 0; row < 8; row++)
        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
}

ALWAYS_INLINE uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selector) {
    uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3) & 0xFF;
    uint32_t sign = (selector & 2 ? high : low) >> (selector & 1 ? 31 : 15) & 1;
    return selector < 8 ? byte : selector < 12 ? sign * 0xFF : selector == 12 ? 0 : 0xFF;
}

ALWAYS_INLINE uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t c) {
    return permuted_byte(a, b, c & 0xFF) | permuted_byte(a, b, c >> 8 & 0xFF) << 8 |
           permuted_byte(a, b, c >> 16 & 0xFF) << 16 | permuted_byte(a, b, c >> 24) << 24;
}

ALWAYS_INLINE uint32_t funnel(uint32_t high, uint32_t low, uint32_t shift) {
    return high << 1 << (31 - shift) | low >> shift;
}

ALWAYS_INLINE uint32_t saturate(int64_t value, int64_t lowest, int64_t highest) {
    return (uint32_t)MIN(MAX(value, lowest), highest);
}

/* clang-format off */
#define EXTREMES(X, type, types2, types3, CAST)                                                              \
    X(v_min_##type, types2, WHOLE, MIN(CAST(a), CAST(b)))                                                    \
    X(v_max_##type, types2, WHOLE, MAX(CAST(a), CAST(b)))                                                    \
    X(v_min3_##type, types3, WHOLE, MIN(MIN(CAST(a), CAST(b)), CAST(c)))                                     \
    X(v_max3_##type, types3, WHOLE, MAX(MAX(CAST(a), CAST(b)), CAST(c)))                                     \
    X(v_med3_##type, types3, WHOLE, MEDIAN(CAST(a), CAST(b), CAST(c)))

#define NARROW_OPS(X)                                                                                        \
    X(v_mov_b32, "u=u", BITWISE, a)                                                                          \
    X(v_cndmask_b32, "u=uum", BITWISE, c ? b : a)                                                            \
    X(v_not_b32, "u=u", BITWISE, ~a)                                                                         \
    X(v_and_b32, "u=uu", BITWISE, a & b)                                                                     \
    X(v_or_b32, "u=uu", BITWISE, a | b)                                                                      \
    X(v_xor_b32, "u=uu", BITWISE, a ^ b)                                                                     \
    X(v_xnor_b32, "u=uu", BITWISE, ~(a ^ b))                                                                 \
    X(v_or3_b32, "u=uuu", BITWISE, a | b | c)                                                                \
    X(v_and_or_b32, "u=uuu", BITWISE, (a & b) | c)                                                           \
    X(v_lshl_or_b32, "u=uuu", BITWISE, a << (b & 31) | c)                                                    \
    X(v_bitop3_b32, "u=uuu", BITWISE, truth_table(a, b, c, parameter))                                       \
    X(v_lshlrev_b32, "u=uu", BITWISE, b << (a & 31))                                                         \
    X(v_lshrrev_b32, "u=uu", BITWISE, b >> (a & 31))                                                         \
    X(v_ashrrev_i32, "u=uu", BITWISE, S32(b) >> (a & 31))                                                    \
    X(v_lshlrev_b16, "w=ww", BITWISE, b << (a & 15))                                                         \
    X(v_lshrrev_b16, "w=ww", BITWISE, b >> (a & 15))                                                         \
    X(v_ashrrev_i16, "w=ww", BITWISE, S16(b) >> (a & 15))                                                    \
    X(v_bfe_u32, "u=uuu", BITWISE, a >> (b & 31) & low_mask(c & 31))                                         \
    X(v_bfe_i32, "u=uuu", BITWISE, sign_extend(S32(a) >> (b & 31), c & 31))                                  \
    X(v_bfi_b32, "u=uuu", BITWISE, (a & b) | (~a & c))                                                       \
    X(v_bfm_b32, "u=uu", WHOLE, low_mask(a & 31) << (b & 31))                                                \
    X(v_bfrev_b32, "u=u", BITWISE, reverse_bits(a))                                                          \
    X(v_alignbit_b32, "u=uuu", BITWISE, funnel(a, b, c & 31))                                                \
    X(v_alignbyte_b32, "u=uuu", BITWISE, funnel(a, b, 8 * (c & 3)))                                          \
    X(v_perm_b32, "u=uuu", BITWISE, permute_bytes(a, b, c))                                                  \
    X(v_pack_b32_f16, "u=hh", BITWISE, a | b << 16)                                                          \
    X(v_bcnt_u32_b32, "u=uu", WHOLE, __builtin_popcount(a) + b)                                              \
    X(v_mbcnt_lo_u32_b32, "u=uu", WHOLE, __builtin_popcount(a & low_mask(lane)) + b)                         \
    X(v_mbcnt_hi_u32_b32, "u=uu", WHOLE, __builtin_popcount(a & low_mask(MAX(lane, 32) - 32)) + b)           \
    X(v_ffbh_u32, "u=u", WHOLE, a ? __builtin_clz(a) : -1)                                                   \
    X(v_ffbh_i32, "u=u", WHOLE, leading_sign_bits(a))                                                        \
    X(v_ffbl_b32, "u=u", WHOLE, __builtin_ffs(S32(a)) - 1)                                                   \
    X(v_add_u32, "u=uu", UPWARD, a + b)                                                                      \
    X(v_sub_u32, "u=uu", UPWARD, a - b)                                                                      \
    X(v_subrev_u32, "u=uu", UPWARD, b - a)                                                                   \
    X(v_add3_u32, "u=uuu", UPWARD, a + b + c)                                                                \
    X(v_xad_u32, "u=uuu", UPWARD, (a ^ b) + c)                                                               \
    X(v_lshl_add_u32, "u=uuu", UPWARD, (a << (b & 31)) + c)                                                  \
    X(v_add_lshl_u32, "u=uuu", UPWARD, (a + b) << (c & 31))                                                  \
    X(v_sad_u32, "u=uuu", WHOLE, MAX(a, b) - MIN(a, b) + c)                                                  \
    X(v_mul_lo_u32, "u=uu", UPWARD, a * b)                                                                   \
    X(v_mul_hi_u32, "u=uu", WHOLE, (uint64_t)a * b >> 32)                                                    \
    X(v_mul_hi_i32, "u=uu", WHOLE, (int64_t)S32(a) * S32(b) >> 32)                                           \
    X(v_mul_u32_u24, "u=uu", UPWARD, U24(a) * U24(b))                                                        \
    X(v_mul_i32_i24, "u=uu", UPWARD, S24(a) * S24(b))                                                        \
    X(v_mul_hi_u32_u24, "u=uu", WHOLE, U24(a) * U24(b) >> 32)                                                \
    X(v_mul_hi_i32_i24, "u=uu", WHOLE, S24(a) * S24(b) >> 32)                                                \
    X(v_mad_u32_u24, "u=uuu", UPWARD, U24(a) * U24(b) + c)                                                   \
    X(v_mad_i32_i24, "u=uuu", UPWARD, S24(a) * S24(b) + c)                                                   \
    X(v_mad_u32_u16, "u=wwu", UPWARD, a * b + c)                                                             \
    X(v_mad_i32_i16, "u=wwu", UPWARD, S16(a) * S16(b) + c)                                                   \
    X(v_cvt_pk_u16_u32, "u=uu", WHOLE, MIN(a, 0xFFFFU) | MIN(b, 0xFFFFU) << 16)                              \
    EXTREMES(X, u32, "u=uu", "u=uuu", +) EXTREMES(X, i32, "u=uu", "u=uuu", S32)                              \
    EXTREMES(X, u16, "w=ww", "p=www", +) EXTREMES(X, i16, "w=ww", "p=www", S16)

#define WIDE_OPS(X)                                                                                          \
    X(v_mov_b64, "U=U", BITWISE, d = a)                                                                      \
    X(v_lshlrev_b64, "U=uU", BITWISE, d = b << (a & 63))                                                     \
    X(v_lshrrev_b64, "U=uU", BITWISE, d = b >> (a & 63))                                                     \
    X(v_ashrrev_i64, "U=uU", BITWISE, d = (int64_t)b >> (a & 63))                                            \
    X(v_lshl_add_u64, "U=UuU", UPWARD, d = (a << (b & 7)) + c)                                               \
    X(v_add_co_u32, "um=uu", UPWARD, d = a + b, carry = d >> 32)                                             \
    X(v_sub_co_u32, "um=uu", UPWARD, d = a - b, carry = d >> 63)                                             \
    X(v_subrev_co_u32, "um=uu", UPWARD, d = b - a, carry = d >> 63)                                          \
    X(v_addc_co_u32, "um=uum", UPWARD, d = a + b + c, carry = d >> 32)                                       \
    X(v_subb_co_u32, "um=uum", UPWARD, d = a - b - c, carry = d >> 63)                                       \
    X(v_subbrev_co_u32, "um=uum", UPWARD, d = b - a - c, carry = d >> 63)                                    \
    X(v_mad_u64_u32, "Um=uuU", UPWARD, d = a * b + c, carry = d < c)                                         \
    X(v_mad_i64_i32, "Um=uuU", UPWARD, uint64_t product = (uint64_t)((int64_t)S32(a) * S32(b));              \
      d = product + c, carry = (d < c) ^ product >> 63 ^ c >> 63)

NARROW_OPS(DEFINE_LANE)
WIDE_OPS(DEFINE_WIDE)
LANE_FUNCTION(multiply_add, a * b + c)

#define ALIAS(text, operand_types, rule, function) VECTOR_ROW(text, operand_types, vector_alu, rule, function)
#define PACKED(text, operand_types, rule, function) VECTOR_ROW(text, operand_types, packed_alu, rule, function)

const opcode integer_opcodes[] = {
    NARROW_OPS(LIST_VECTOR)
    WIDE_OPS(LIST_VECTOR)
    ALIAS("v_accvgpr_read_b32", "u=u", BITWISE, v_mov_b32),
    ALIAS("v_accvgpr_write_b32", "u=u", BITWISE, v_mov_b32),
    ALIAS("v_accvgpr_mov_b32", "u=u", BITWISE, v_mov_b32),
    ALIAS("v_bitop3_b16", "p=www", BITWISE, v_bitop3_b32),
    ALIAS("v_add_i32", "u=uu", UPWARD, v_add_u32),
    ALIAS("v_sub_i32", "u=uu", UPWARD, v_sub_u32),
    ALIAS("v_add_u16", "w=ww", UPWARD, v_add_u32),
    ALIAS("v_sub_u16", "w=ww", UPWARD, v_sub_u32),
    ALIAS("v_subrev_u16", "w=ww", UPWARD, v_subrev_u32),
    ALIAS("v_add_i16", "p=ww", UPWARD, v_add_u32),
    ALIAS("v_sub_i16", "p=ww", UPWARD, v_sub_u32),
    ALIAS("v_mul_lo_u16", "w=ww", UPWARD, v_mul_lo_u32),
    ALIAS("v_mad_legacy_u16", "w=www", UPWARD, multiply_add),
    ALIAS("v_mad_legacy_i16", "w=www", UPWARD, multiply_add),
    ALIAS("v_mad_u16", "p=www", UPWARD, multiply_add),
    ALIAS("v_mad_i16", "p=www", UPWARD, multiply_add),
    PACKED("v_pk_add_u16", "w=ww", UPWARD, v_add_u32),
    PACKED("v_pk_add_i16", "w=ww", UPWARD, v_add_u32),
    PACKED("v_pk_sub_u16", "w=ww", UPWARD, v_sub_u32),
    PACKED("v_pk_sub_i16", "w=ww", UPWARD, v_sub_u32),
    PACKED("v_pk_mul_lo_u16", "w=ww", UPWARD, v_mul_lo_u32),
    PACKED("v_pk_mad_u16", "w=www", UPWARD, multiply_add),
    PACKED("v_pk_mad_i16", "w=www", UPWARD, multiply_add),
    PACKED("v_pk_min_u16", "w=ww", WHOLE, v_min_u16),
    PACKED("v_pk_max_u16", "w=ww", WHOLE, v_max_u16),
    PACKED("v_pk_min_i16", "w=ww", WHOLE, v_min_i16),
    PACKED("v_pk_max_i16", "w=ww", WHOLE, v_max_i16),
    PACKED("v_pk_lshlrev_b16", "w=ww", BITWISE, v_lshlrev_b16),
    PACKED("v_pk_lshrrev_b16", "w=ww", BITWISE, v_lshrrev_b16),
    PACKED("v_pk_ashrrev_i16", "w=ww", BITWISE, v_ashrrev_i16),
    {0},
};

LANE_FUNCTION(add_u32_clamped, a + MIN(b, ~a))
LANE_FUNCTION(add_u16_clamped, MIN(a + b, 0xFFFFU))
LANE_FUNCTION(sub_clamped, a - MIN(a, b))
LANE_FUNCTION(subrev_clamped, b - MIN(a, b))
LANE_FUNCTION(add_i32_clamped, saturate((int64_t)S32(a) + S32(b), INT32_MIN, INT32_MAX))
LANE_FUNCTION(sub_i32_clamped, saturate((int64_t)S32(a) - S32(b), INT32_MIN, INT32_MAX))
LANE_FUNCTION(add_i16_clamped, saturate(S16(a) + S16(b), INT16_MIN, INT16_MAX))
LANE_FUNCTION(sub_i16_clamped, saturate(S16(a) - S16(b), INT16_MIN, INT16_MAX))

static const opcode saturating_opcodes[] = {
    ALIAS("v_add_u32", "u=uu", WHOLE, add_u32_clamped),
    ALIAS("v_sub_u32", "u=uu", WHOLE, sub_clamped),
    ALIAS("v_subrev_u32", "u=uu", WHOLE, subrev_clamped),
    ALIAS("v_add_i32", "u=uu", WHOLE, add_i32_clamped),
    ALIAS("v_sub_i32", "u=uu", WHOLE, sub_i32_clamped),
    ALIAS("v_add_u16", "w=ww", WHOLE, add_u16_clamped),
    ALIAS("v_sub_u16", "w=ww", WHOLE, sub_clamped),
    ALIAS("v_subrev_u16", "w=ww", WHOLE, subrev_clamped),
    ALIAS("v_add_i16", "p=ww", WHOLE, add_i16_clamped),
    ALIAS("v_sub_i16", "p=ww", WHOLE, sub_i16_clamped),
    PACKED("v_pk_add_u16", "w=ww", WHOLE, add_u16_clamped),
    PACKED("v_pk_sub_u16", "w=ww", WHOLE, sub_clamped),
    PACKED("v_pk_add_i16", "w=ww", WHOLE, add_i16_clamped),
    PACKED("v_pk_sub_i16", "w=ww", WHOLE, sub_i16_clamped),
    {0},
};
/* clang-format on */

const opcode *saturating_form(const opcode *op) {
    for (const opcode *row = saturating_opcodes; row->name; row++)
        if (strcmp(row->name, op->name) == 0)
            return row;
    return NULL;
}
