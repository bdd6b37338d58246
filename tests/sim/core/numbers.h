/* Number formats. Free of branches, so that loops over lanes vectorise. */
#ifndef SIM_NUMBERS_H
#define SIM_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define F32_SIGN 0x80000000U
#define F32_INFINITY 0x7F800000U
#define F32_NAN 0x7FC00000U

ALWAYS_INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ALWAYS_INLINE float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ALWAYS_INLINE bool is_nan(float value) {
    return (bits_of(value) & ~F32_SIGN) > F32_INFINITY;
}

ALWAYS_INLINE uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

ALWAYS_INLINE uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

ALWAYS_INLINE uint32_t low_mask(unsigned bits) {
    return bits >= 32 ? ~0U : (1U << bits) - 1;
}

ALWAYS_INLINE int32_t sign_extend(uint32_t value, unsigned bits) {
    return bits ? (int32_t)(value << (32 - bits)) >> (32 - bits) : 0;
}

ALWAYS_INLINE uint32_t reverse_bits(uint32_t x) {
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    return __builtin_bswap32((x >> 4 & 0x0F0F0F0F) | (x & 0x0F0F0F0F) << 4);
}

/* How many bits from the top equal the sign bit; all ones if every bit does. */
ALWAYS_INLINE uint32_t leading_sign_bits(uint32_t x) {
    return x == 0 || x == ~0U ? ~0U : (uint32_t)__builtin_clrsb((int32_t)x) + 1;
}

/* The nearest-even code of a magnitude in a small float whose exponent has no upper limit. */
ALWAYS_INLINE uint32_t encode_magnitude(float value, unsigned mantissa_bits, unsigned bias) {
    uint32_t bits = bits_of(value) & ~F32_SIGN, dropped = 23 - mantissa_bits;
    uint32_t rounded = (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    /* Adding a number whose last place is the subnormal step makes the host round to that step. */
    uint32_t anchor = (128 - bias + dropped) << 23;
    uint32_t subnormal = bits_of(float_of(bits) + float_of(anchor)) - anchor;
    return bits < (128 - bias) << 23 ? subnormal : rounded - ((127 - bias) << mantissa_bits);
}

ALWAYS_INLINE uint32_t decode_magnitude(uint32_t code, unsigned mantissa_bits, unsigned bias) {
    float subnormal = (float)(int32_t)code * float_of((128 - bias - mantissa_bits) << 23);
    return code >> mantissa_bits ? (code << (23 - mantissa_bits)) + ((127 - bias) << 23) : bits_of(subnormal);
}

ALWAYS_INLINE float from_fp4(uint32_t code) {
    return float_of(decode_magnitude(code & 7, 1, 1) | (code & 8) << 28);
}

ALWAYS_INLINE uint32_t to_fp4(float value) {
    return min_u32(encode_magnitude(value, 1, 1), 7) | bits_of(value) >> 31 << 3;
}

/* OCP E4M3: no infinity, and one NaN. */
ALWAYS_INLINE float from_fp8(uint32_t code) {
    uint32_t magnitude = code & 0x7F;
    return float_of((magnitude == 0x7F ? F32_NAN : decode_magnitude(magnitude, 3, 7)) | (code & 0x80) << 24);
}

ALWAYS_INLINE uint32_t to_fp8(float value) {
    return min_u32(encode_magnitude(value, 3, 7), 0x7F) | bits_of(value) >> 31 << 7;
}

ALWAYS_INLINE float from_f16(uint32_t code) {
    uint32_t magnitude = code & 0x7FFF;
    uint32_t bits =
        magnitude >= 0x7C00 ? F32_INFINITY | magnitude << 13 : decode_magnitude(magnitude, 10, 15);
    return float_of(bits | (code & 0x8000) << 16);
}

ALWAYS_INLINE uint32_t to_f16(float value) {
    return (is_nan(value) ? 0x7E00 : min_u32(encode_magnitude(value, 10, 15), 0x7C00)) |
           bits_of(value) >> 31 << 15;
}

/* E5M2: the top byte of an f16. */
ALWAYS_INLINE float from_bf8(uint32_t code) {
    return from_f16((code & 0xFF) << 8);
}

ALWAYS_INLINE uint32_t to_bf8(float value) {
    return (is_nan(value) ? 0x7E : min_u32(encode_magnitude(value, 2, 15), 0x7C)) | bits_of(value) >> 31 << 7;
}

ALWAYS_INLINE float from_bf16(uint32_t code) {
    return float_of(code << 16);
}

ALWAYS_INLINE uint32_t to_bf16(float value) {
    uint32_t bits = bits_of(value);
    return is_nan(value) ? bits >> 16 | 0x40 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

ALWAYS_INLINE float from_e8m0(uint32_t code) {
    return float_of(code == 0xFF ? F32_NAN : code == 0 ? 1U << 22 : code << 23);
}

#endif
