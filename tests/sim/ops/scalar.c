/* The scalar ALU. */
#include "core/wave.h"

/* `d` is the first destination, and `flag` the second: SCC, or EXEC where that is saved. */
#define SCALAR_FUNCTION(name, operand_types, rule, ...)                                                      \
    static void name(const uint64_t in[MAX_SOURCES], uint64_t out[2]) {                                      \
        uint64_t a = in[0], b = in[1], c = in[2], d = 0, flag = 0;                                           \
        __VA_ARGS__;                                                                                         \
        out[0] = d, out[1] = flag;                                                                           \
        (void)a, (void)b, (void)c;                                                                           \
    }
#define SCALAR_ROW(op, operand_types, rule, ...)                                                             \
    {.name = #op, .types = (operand_types), .family = &scalar_alu, .taint = TAINT_##rule, .scalar = (op)},

#define I32(x) ((int64_t)(int32_t)(x))
#define LOW(bits) ((bits) >= 64 ? ~0ULL : (1ULL << (bits)) - 1)

static uint64_t signed_field(int64_t value, unsigned offset, unsigned width) {
    if (width == 0 || width >= 64)
        return width ? (uint64_t)(value >> offset) : 0;
    return (uint64_t)((int64_t)((uint64_t)(value >> offset) << (64 - width)) >> (64 - width));
}

/* clang-format off */
#define LOGIC(X, name, expression)                                                                           \
    X(s_##name##_b32, "un=uu", BITWISE, d = (expression))                                                    \
    X(s_##name##_b64, "Un=UU", BITWISE, d = (expression))                                                    \
    X(s_##name##_saveexec_b64, "Uen=Ue", BITWISE, d = b, flag = (expression))

#define COMPARISON(X, name, relation)                                                                        \
    X(s_cmp_##name##_i32, "c=uu", WHOLE, d = I32(a) relation I32(b))                                         \
    X(s_cmp_##name##_u32, "c=uu", WHOLE, d = a relation b)                                                   \
    X(s_cmpk_##name##_i32, "c=uk", WHOLE, d = I32(a) relation I32(b))                                        \
    X(s_cmpk_##name##_u32, "c=uk", WHOLE, d = a relation (b & 0xFFFF))

#define SHIFT_AND_ADD(X, n) X(s_lshl##n##_add_u32, "uc=uu", UPWARD, d = (a << (n)) + b, flag = d >> 32 != 0)

#define SCALAR_OPS(X)                                                                                        \
    X(s_mov_b32, "u=u", BITWISE, d = a)                                                                      \
    X(s_mov_b64, "U=U", BITWISE, d = a)                                                                      \
    X(s_movk_i32, "u=k", BITWISE, d = a)                                                                     \
    X(s_cmov_b32, "u=udc", BITWISE, d = c ? a : b)                                                           \
    X(s_cmov_b64, "U=Udc", BITWISE, d = c ? a : b)                                                           \
    X(s_cmovk_i32, "u=kdc", BITWISE, d = c ? a : b)                                                          \
    X(s_cselect_b32, "u=uuc", BITWISE, d = c ? a : b)                                                        \
    X(s_cselect_b64, "U=UUc", BITWISE, d = c ? a : b)                                                        \
    X(s_add_u32, "uc=uu", UPWARD, d = a + b, flag = d >> 32)                                                 \
    X(s_sub_u32, "uc=uu", UPWARD, d = a - b, flag = b > a)                                                   \
    X(s_addc_u32, "uc=uuc", UPWARD, d = a + b + c, flag = d >> 32)                                           \
    X(s_subb_u32, "uc=uuc", UPWARD, d = a - b - c, flag = b + c > a)                                         \
    X(s_add_i32, "uc=uu", UPWARD, d = I32(a) + I32(b), flag = (int64_t)d != I32(d))                          \
    X(s_sub_i32, "uc=uu", UPWARD, d = I32(a) - I32(b), flag = (int64_t)d != I32(d))                          \
    X(s_addk_i32, "uc=dk", UPWARD, d = I32(a) + I32(b), flag = (int64_t)d != I32(d))                         \
    SHIFT_AND_ADD(X, 1) SHIFT_AND_ADD(X, 2) SHIFT_AND_ADD(X, 3) SHIFT_AND_ADD(X, 4)                          \
    X(s_mul_i32, "u=uu", UPWARD, d = a * b)                                                                  \
    X(s_mulk_i32, "u=dk", UPWARD, d = a * b)                                                                 \
    X(s_mul_hi_u32, "u=uu", WHOLE, d = a * b >> 32)                                                          \
    X(s_mul_hi_i32, "u=uu", WHOLE, d = I32(a) * I32(b) >> 32)                                                \
    X(s_min_i32, "uc=uu", WHOLE, flag = I32(a) < I32(b), d = flag ? a : b)                                   \
    X(s_min_u32, "uc=uu", WHOLE, flag = a < b, d = flag ? a : b)                                             \
    X(s_max_i32, "uc=uu", WHOLE, flag = I32(a) > I32(b), d = flag ? a : b)                                   \
    X(s_max_u32, "uc=uu", WHOLE, flag = a > b, d = flag ? a : b)                                             \
    X(s_abs_i32, "un=u", WHOLE, d = I32(a) < 0 ? -a : a)                                                     \
    X(s_absdiff_i32, "un=uu", WHOLE, d = I32(a - b) < 0 ? b - a : a - b)                                     \
    LOGIC(X, and, a & b) LOGIC(X, or, a | b) LOGIC(X, xor, a ^ b)                                            \
    LOGIC(X, nand, ~(a & b)) LOGIC(X, nor, ~(a | b)) LOGIC(X, xnor, ~(a ^ b))                                \
    LOGIC(X, andn2, a & ~b) LOGIC(X, orn2, a | ~b)                                                           \
    X(s_not_b32, "un=u", BITWISE, d = ~a)                                                                    \
    X(s_not_b64, "Un=U", BITWISE, d = ~a)                                                                    \
    X(s_lshl_b32, "un=uu", BITWISE, d = a << (b & 31))                                                       \
    X(s_lshl_b64, "Un=Uu", BITWISE, d = a << (b & 63))                                                       \
    X(s_lshr_b32, "un=uu", BITWISE, d = a >> (b & 31))                                                       \
    X(s_lshr_b64, "Un=Uu", BITWISE, d = a >> (b & 63))                                                       \
    X(s_ashr_i32, "un=uu", BITWISE, d = I32(a) >> (b & 31))                                                  \
    X(s_ashr_i64, "Un=Uu", BITWISE, d = (int64_t)a >> (b & 63))                                              \
    X(s_bfm_b32, "u=uu", WHOLE, d = LOW(a & 31) << (b & 31))                                                 \
    X(s_bfm_b64, "U=uu", WHOLE, d = LOW(a & 63) << (b & 63))                                                 \
    X(s_bfe_u32, "un=uu", BITWISE, d = a >> (b & 31) & LOW(b >> 16 & 127))                                   \
    X(s_bfe_u64, "Un=Uu", BITWISE, d = a >> (b & 63) & LOW(b >> 16 & 127))                                   \
    X(s_bfe_i32, "un=uu", BITWISE, d = signed_field(I32(a), b & 31, b >> 16 & 127))                          \
    X(s_bfe_i64, "Un=Uu", BITWISE, d = signed_field((int64_t)a, b & 63, b >> 16 & 127))                      \
    X(s_sext_i32_i8, "u=u", BITWISE, d = signed_field((int64_t)a, 0, 8))                                     \
    X(s_sext_i32_i16, "u=u", BITWISE, d = signed_field((int64_t)a, 0, 16))                                   \
    X(s_brev_b32, "u=u", BITWISE, d = reverse_bits(a))                                                       \
    X(s_brev_b64, "U=U", BITWISE, d = (uint64_t)reverse_bits(a) << 32 | reverse_bits(a >> 32))               \
    X(s_bitset0_b32, "u=ud", BITWISE, d = b & ~(1ULL << (a & 31)))                                           \
    X(s_bitset1_b32, "u=ud", BITWISE, d = b | 1ULL << (a & 31))                                              \
    X(s_bitset0_b64, "U=ud", BITWISE, d = b & ~(1ULL << (a & 63)))                                           \
    X(s_bitset1_b64, "U=ud", BITWISE, d = b | 1ULL << (a & 63))                                              \
    X(s_pack_ll_b32_b16, "u=uu", BITWISE, d = (a & 0xFFFF) | b << 16)                                        \
    X(s_pack_lh_b32_b16, "u=uu", BITWISE, d = (a & 0xFFFF) | (b & 0xFFFF0000))                               \
    X(s_pack_hh_b32_b16, "u=uu", BITWISE, d = a >> 16 | (b & 0xFFFF0000))                                    \
    X(s_bcnt1_i32_b32, "un=u", WHOLE, d = __builtin_popcountll(a))                                           \
    X(s_bcnt1_i32_b64, "un=U", WHOLE, d = __builtin_popcountll(a))                                           \
    X(s_ff1_i32_b32, "u=u", WHOLE, d = __builtin_ffsll((int64_t)a) - 1)                                      \
    X(s_ff1_i32_b64, "u=U", WHOLE, d = __builtin_ffsll((int64_t)a) - 1)                                      \
    X(s_flbit_i32_b32, "u=u", WHOLE, d = a ? __builtin_clzll(a) - 32 : -1)                                   \
    X(s_flbit_i32_b64, "u=U", WHOLE, d = a ? __builtin_clzll(a) : -1)                                        \
    X(s_flbit_i32, "u=u", WHOLE, d = leading_sign_bits(a))                                                   \
    COMPARISON(X, eq, ==) COMPARISON(X, lg, !=) COMPARISON(X, gt, >)                                         \
    COMPARISON(X, ge, >=) COMPARISON(X, lt, <) COMPARISON(X, le, <=)                                         \
    X(s_cmp_eq_u64, "c=UU", WHOLE, d = a == b)                                                               \
    X(s_cmp_lg_u64, "c=UU", WHOLE, d = a != b)                                                               \
    X(s_bitcmp0_b32, "c=uu", BITWISE, d = ~a >> (b & 31))                                                    \
    X(s_bitcmp1_b32, "c=uu", BITWISE, d = a >> (b & 31))                                                     \
    X(s_bitcmp0_b64, "c=Uu", BITWISE, d = ~a >> (b & 63))                                                    \
    X(s_bitcmp1_b64, "c=Uu", BITWISE, d = a >> (b & 63))

SCALAR_OPS(SCALAR_FUNCTION)

static void find_taint(const opcode *op, const uint64_t in[MAX_SOURCES], const uint64_t in_taint[MAX_SOURCES],
                       const uint64_t out[2], uint64_t taint[2]) {
    /* clang-format on */
    uint64_t any = in_taint[0] | in_taint[1] | in_taint[2];
    if (op->taint != TAINT_BITWISE) {
        taint[1] = any ? ~0ULL : 0;
        taint[0] = op->taint == TAINT_UPWARD ? any | -any : taint[1];
        return;
    }
    for (unsigned flips = 1; flips < BIT(MAX_SOURCES); flips++) {
        uint64_t other_in[MAX_SOURCES], other_out[2];
        for (int i = 0; i < MAX_SOURCES; i++)
            other_in[i] = flips & BIT(i) ? in[i] ^ in_taint[i] : in[i];
        op->scalar(other_in, other_out);
        taint[0] |= out[0] ^ other_out[0];
        taint[1] |= out[1] ^ other_out[1];
    }
}

static void run_scalar(wave *w, const instruction *in) {
    uint64_t values[MAX_SOURCES] = {0}, taints[MAX_SOURCES] = {0}, out[2], taint[2] = {0};
    for (int i = 0; i < in->operand_count - in->destinations; i++) {
        scalar value = read_scalar(w, source(in, i));
        values[i] = value.bits, taints[i] = value.taint;
    }
    in->op->scalar(values, out);
    if (w->source_origin)
        find_taint(in->op, values, taints, out, taint);
    scalar result = {0, 0};
    for (int i = 0; i < in->destinations; i++) {
        const operand *op = &in->operands[i];
        uint64_t mask = op->reg == REG_SCC ? 1 : LOW(32U * op->count);
        result = op->type == 'n' ? (scalar){result.bits != 0, zeroness_is_tainted(result)}
                                 : (scalar){out[i % 2] & mask, taint[i % 2] & mask};
        write_scalar(w, op->reg, op->count, result, w->source_origin);
    }
}

static const family scalar_alu = {.run = run_scalar, .unit = SIM_SALU};

const opcode scalar_opcodes[] = {SCALAR_OPS(SCALAR_ROW){0}};
