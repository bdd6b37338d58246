/* Floating-point arithmetic of the vector ALU. Operations that hardware approximates are correctly rounded
 * here. */
#include <math.h>

#include "vector.h"

/* IEEE minNum and maxNum: a NaN loses, and -0 is below +0. */
ALWAYS_INLINE float lesser(float x, float y) {
    return x == y ? float_of(bits_of(x) | bits_of(y)) : x < y || is_nan(y) ? x : y;
}

ALWAYS_INLINE float greater(float x, float y) {
    return x == y ? float_of(bits_of(x) & bits_of(y)) : x > y || is_nan(y) ? x : y;
}

ALWAYS_INLINE float unless_nan(float result, float x, float y, float z) {
    return is_nan(x) || is_nan(y) || is_nan(z) ? float_of(F32_NAN) : result;
}

ALWAYS_INLINE float median(float x, float y, float z) {
    float middle = greater(lesser(x, y), lesser(greater(x, y), z));
    return is_nan(x) || is_nan(y) || is_nan(z) ? lesser(lesser(x, y), z) : middle;
}

/* The transcendental unit has no subnormals. */
ALWAYS_INLINE float flushed(float x) {
    return bits_of(x) & F32_INFINITY ? x : float_of(bits_of(x) & F32_SIGN);
}

static float split(float x, int *exponent) {
    *exponent = 0;
    return isfinite(x) ? frexpf(x, exponent) : x;
}

static int exponent_of(float x) {
    int exponent;
    split(x, &exponent);
    return exponent;
}

#define H(bits) from_f16(bits)
#define DEFINE_F32(name, operand_types, ...) LANE_FUNCTION(name, bits_of(__VA_ARGS__))
#define DEFINE_F16(name, operand_types, ...) LANE_FUNCTION(name, to_f16(__VA_ARGS__))
#define LIST_FLOAT(name, operand_types, ...) VECTOR_ROW(#name, operand_types, vector_alu, WHOLE, name),
#define LIST_TRANSCENDENTAL(op, operand_types, ...)                                                          \
    {.name = #op,                                                                                            \
     .types = (operand_types),                                                                               \
     .family = &vector_alu,                                                                                  \
     .traits = TRAIT_TRANSCENDENTAL,                                                                         \
     .lanes = (op)},

/* clang-format off */
#define F32_OPS(X)                                                                                           \
    X(v_add_f32, "f=ff", x + y)                                                                              \
    X(v_sub_f32, "f=ff", x - y)                                                                              \
    X(v_subrev_f32, "f=ff", y - x)                                                                           \
    X(v_mul_f32, "f=ff", x * y)                                                                              \
    X(v_fma_f32, "f=fff", fmaf(x, y, z))                                                                     \
    X(v_min_f32, "f=ff", lesser(x, y))                                                                       \
    X(v_max_f32, "f=ff", greater(x, y))                                                                      \
    X(v_min3_f32, "f=fff", lesser(lesser(x, y), z))                                                          \
    X(v_max3_f32, "f=fff", greater(greater(x, y), z))                                                        \
    X(v_med3_f32, "f=fff", median(x, y, z))                                                                  \
    X(v_minimum3_f32, "f=fff", unless_nan(lesser(lesser(x, y), z), x, y, z))                                 \
    X(v_maximum3_f32, "f=fff", unless_nan(greater(greater(x, y), z), x, y, z))                               \
    X(v_trunc_f32, "f=f", truncf(x))                                                                         \
    X(v_floor_f32, "f=f", floorf(x))                                                                         \
    X(v_ceil_f32, "f=f", ceilf(x))                                                                           \
    X(v_rndne_f32, "f=f", rintf(x))                                                                          \
    X(v_ldexp_f32, "f=fu", ldexpf(x, (int32_t)b))                                                            \
    X(v_frexp_mant_f32, "f=f", split(x, &(int){0}))                                                          \
    X(v_div_fixup_f32, "f=fff", z / y)

#define TRANSCENDENTAL_OPS(X)                                                                                \
    X(v_rcp_f32, "f=f", flushed(1 / flushed(x)))                                                             \
    X(v_rcp_iflag_f32, "f=f", flushed(1 / flushed(x)))                                                       \
    X(v_sqrt_f32, "f=f", sqrtf(flushed(x)))                                                                  \
    X(v_rsq_f32, "f=f", (float)(1 / sqrt((double)flushed(x))))                                               \
    X(v_exp_f32, "f=f", flushed(exp2f(x)))                                                                   \
    X(v_log_f32, "f=f", log2f(flushed(x)))

#define F16_OPS(X)                                                                                           \
    X(v_add_f16, "h=hh", H(a) + H(b))                                                                        \
    X(v_sub_f16, "h=hh", H(a) - H(b))                                                                        \
    X(v_mul_f16, "h=hh", H(a) * H(b))                                                                        \
    X(v_min_f16, "h=hh", lesser(H(a), H(b)))                                                                 \
    X(v_max_f16, "h=hh", greater(H(a), H(b)))

F32_OPS(DEFINE_F32)
TRANSCENDENTAL_OPS(DEFINE_F32)
F16_OPS(DEFINE_F16)
LANE_FUNCTION(fma_to_f16, to_f16(fmaf(x, y, z)))
LANE_FUNCTION(frexp_exponent, exponent_of(x))
/* A division is a fixed sequence that ends in v_div_fixup_f32 and yields the correctly rounded quotient.
 * Our fixup computes just that, so the steps before it need not rescale. */
WIDE_FUNCTION(div_scale, d = a)

const opcode float_opcodes[] = {
    F32_OPS(LIST_FLOAT)
    TRANSCENDENTAL_OPS(LIST_TRANSCENDENTAL)
    F16_OPS(LIST_FLOAT)
    VECTOR_ROW("v_fmac_f32", "f=ffd", vector_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_fmamk_f32", "f=fff", vector_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_fmaak_f32", "f=fff", vector_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_frexp_exp_i32_f32", "u=f", vector_alu, WHOLE, frexp_exponent),
    VECTOR_ROW("v_div_scale_f32", "fm=fff", vector_alu, WHOLE, div_scale),
    VECTOR_ROW("v_div_fmas_f32", "f=fff", vector_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_pk_add_f32", "f=ff", packed_alu, WHOLE, v_add_f32),
    VECTOR_ROW("v_pk_mul_f32", "f=ff", packed_alu, WHOLE, v_mul_f32),
    VECTOR_ROW("v_pk_fma_f32", "f=fff", packed_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_pk_add_f16", "h=hh", packed_alu, WHOLE, v_add_f16),
    VECTOR_ROW("v_pk_mul_f16", "h=hh", packed_alu, WHOLE, v_mul_f16),
    VECTOR_ROW("v_pk_min_f16", "h=hh", packed_alu, WHOLE, v_min_f16),
    VECTOR_ROW("v_pk_max_f16", "h=hh", packed_alu, WHOLE, v_max_f16),
    VECTOR_ROW("v_fma_mix_f32", "f=fff", mixed_alu, WHOLE, v_fma_f32),
    VECTOR_ROW("v_fma_mixlo_f16", "h=fff", mixed_alu, WHOLE, fma_to_f16),
    {.name = "v_fma_mixhi_f16", .types = "h=fff", .family = &mixed_alu, .parameter = 1, .lanes = fma_to_f16},
    {0},
};
/* clang-format on */
