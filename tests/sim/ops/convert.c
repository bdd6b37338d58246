/* Conversions between number formats. Of a scale, only the exponent field counts. */
#include "vector.h"

ALWAYS_INLINE uint32_t to_u32(float x) {
    return x >= 0x1p32F ? UINT32_MAX : x >= 1 ? (uint32_t)x : 0;
}

ALWAYS_INLINE int32_t to_i32(float x) {
    return x >= 0x1p31F ? INT32_MAX : x > -0x1p31F ? (int32_t)x : x < 0 ? INT32_MIN : 0;
}

ALWAYS_INLINE float scale_of(uint32_t bits) {
    return from_e8m0(bits >> 23 & 0xFF);
}

/* How far a magnitude is above a limit, if at all. */
ALWAYS_INLINE uint32_t excess(uint32_t magnitude, uint32_t limit) {
    return magnitude - min_u32(magnitude, limit);
}

/* Not zero for the exponents 0 and 0xFF. */
ALWAYS_INLINE uint32_t doubt_scale(uint32_t bits) {
    return excess((bits >> 23 & 0xFF) - 1, 0xFD);
}

/* Not zero for NaN, and for 8-bit overflow, where a mode bit decides whether it saturates. */
#define DOUBT_fp4(value) excess(bits_of(value) & ~F32_SIGN, F32_INFINITY)
#define DOUBT_fp8(value) excess(encode_magnitude(value, 3, 7), 0x7E)
#define DOUBT_bf8(value) excess(encode_magnitude(value, 2, 15), 0x7B)

#define OVER(value, scale) ((value) / scale_of(scale))

/* Whether flushing the value would change its code. */
#define DOUBT_SUBNORMAL(format, value, scale)                                                                \
    (!(bits_of(value) & F32_INFINITY) && to_##format(OVER(__builtin_fabsf(value), scale)))
#define DOUBT(format, value, scale)                                                                          \
    (DOUBT_##format(OVER(value, scale)) | DOUBT_SUBNORMAL(format, value, scale))

#define DEFINE_PACK(name, operand_types, format, bits, first, second, scale)                                 \
    LANE_FUNCTION(name, to_##format(OVER(first, scale)) | to_##format(OVER(second, scale)) << (bits))        \
    LANE_FUNCTION(name##_doubts,                                                                             \
                  doubt_scale(scale) | DOUBT(format, first, scale) | DOUBT(format, second, scale))
#define LIST_PACK(op, operand_types, ...)                                                                    \
    {.name = #op, .types = (operand_types), .family = &packing, .lanes = (op), .unconfirmed = op##_doubts},

/* Arithmetic on 64 bits would not vectorise, so each half of a result has an expression of its own. */
#define DEFINE_UNPACK(name, operand_types, low_half, high_half)                                              \
    static void name(const lane_sources *in, lane_results *restrict out) {                                   \
        const uint32_t *codes = in->low[0], *scales = in->low[1];                                            \
        EACH_LANE(lane) {                                                                                    \
            const uint32_t a = codes[lane], b = scales[lane];                                                \
            out->low[lane] = (low_half), out->high[lane] = (high_half);                                      \
            (void)b;                                                                                         \
        }                                                                                                    \
    }
#define LIST_UNPACK(name, operand_types, ...) VECTOR_ROW(#name, operand_types, unpacking, WHOLE, name),

#define SCALED(format, code) (from_##format(code) * scale_of(b))
#define PAIR(encode, first, second) (encode(first) | encode(second) << 16)

/* clang-format off */
#define PLAIN_OPS(X)                                                                                         \
    X(v_cvt_f32_i32, "f=u", WHOLE, bits_of((float)(int32_t)a))                                               \
    X(v_cvt_f32_u32, "f=u", WHOLE, bits_of((float)a))                                                        \
    X(v_cvt_i32_f32, "u=f", WHOLE, to_i32(x))                                                                \
    X(v_cvt_u32_f32, "u=f", WHOLE, to_u32(x))                                                                \
    X(v_cvt_f32_ubyte0, "f=b", WHOLE, bits_of((float)a))                                                     \
    X(v_cvt_f32_ubyte1, "f=w", WHOLE, bits_of((float)(a >> 8)))                                              \
    X(v_cvt_f32_ubyte2, "f=u", WHOLE, bits_of((float)(a >> 16 & 0xFF)))                                      \
    X(v_cvt_f32_ubyte3, "f=u", WHOLE, bits_of((float)(a >> 24)))                                             \
    X(v_cvt_f16_f32, "h=f", WHOLE, to_f16(x))                                                                \
    X(v_cvt_f32_f16, "f=h", WHOLE, bits_of(from_f16(a)))                                                     \
    X(v_cvt_f32_bf16, "f=h", WHOLE, a << 16)                                                                 \
    X(v_cvt_pk_f16_f32, "u=ff", HALVES, to_f16(x) | to_f16(y) << 16)                                         \
    X(v_cvt_pk_bf16_f32, "u=ff", HALVES, to_bf16(x) | to_bf16(y) << 16)

#define SCALED_PACKS(X, format, result, bits)                                                                \
    X(v_cvt_scalef32_pk_##format##_f32, result "=fff", format, bits, x, y, c)                                \
    X(v_cvt_scalef32_pk_##format##_bf16, result "=Bf", format, bits, from_bf16(a), from_bf16(a >> 16), b)    \
    X(v_cvt_scalef32_pk_##format##_f16, result "=uf", format, bits, from_f16(a), from_f16(a >> 16), b)

#define PACKS(X)                                                                                             \
    SCALED_PACKS(X, fp4, "b", 4) SCALED_PACKS(X, fp8, "w", 8) SCALED_PACKS(X, bf8, "w", 8)                   \
    X(v_cvt_pk_fp8_f32, "w=ff", fp8, 8, x, y, bits_of(1.0F))                                                 \
    X(v_cvt_pk_bf8_f32, "w=ff", bf8, 8, x, y, bits_of(1.0F))

#define SCALED_UNPACKS(X, format, pair, bits)                                                                \
    X(v_cvt_scalef32_pk_f32_##format, "U=" pair "f", bits_of(SCALED(format, a)), bits_of(SCALED(format, a >> (bits)))) \
    X(v_cvt_scalef32_pk_bf16_##format, "u=" pair "f", PAIR(to_bf16, SCALED(format, a), SCALED(format, a >> (bits))), 0) \
    X(v_cvt_scalef32_pk_f16_##format, "u=" pair "f", PAIR(to_f16, SCALED(format, a), SCALED(format, a >> (bits))), 0)

#define BYTE_UNPACKS(X, format)                                                                              \
    X(v_cvt_f32_##format, "f=b", bits_of(from_##format(a)), 0)                                               \
    X(v_cvt_pk_f32_##format, "U=w", bits_of(from_##format(a)), bits_of(from_##format(a >> 8)))               \
    X(v_cvt_scalef32_f32_##format, "f=bf", bits_of(SCALED(format, a)), 0)                                    \
    SCALED_UNPACKS(X, format, "w", 8)

#define UNPACKS(X) SCALED_UNPACKS(X, fp4, "b", 4) BYTE_UNPACKS(X, fp8) BYTE_UNPACKS(X, bf8)

PLAIN_OPS(DEFINE_LANE)
PACKS(DEFINE_PACK)
UNPACKS(DEFINE_UNPACK)

const opcode convert_opcodes[] = {
    PLAIN_OPS(LIST_VECTOR)
    PACKS(LIST_PACK)
    UNPACKS(LIST_UNPACK)
    {0},
};
/* clang-format on */
