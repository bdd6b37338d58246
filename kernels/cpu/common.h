/* Conversions that the cpu families share. */
#ifndef MXFP4_CPU_COMMON_H
#define MXFP4_CPU_COMMON_H

#include "entry.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline, unused))

enum { PANEL = 16 /* columns of the output that are summed together */ };

ALWAYS_INLINE unsigned at_most(unsigned value, unsigned limit) {
    return value < limit ? value : limit;
}

ALWAYS_INLINE int clamp(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

ALWAYS_INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ALWAYS_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ALWAYS_INLINE uint16_t load_16_bits(const unsigned char *from, size_t index) {
    uint16_t bits;
    memcpy(&bits, from + 2 * index, sizeof bits);
    return bits;
}

/* Element 2 * pair + odd. Through the pair's word, even and odd elements vectorise without shuffles. */
ALWAYS_INLINE uint32_t load_half_of_pair(const unsigned char *from, size_t pair, bool odd) {
    uint32_t word;
    memcpy(&word, from + 4 * pair, sizeof word);
    return odd == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? word >> 16 : word & 0xFFFF;
}

ALWAYS_INLINE float load_bf16(const unsigned char *from, size_t index) {
    return float_from_bits((uint32_t)load_16_bits(from, index) << 16);
}

ALWAYS_INLINE float load_fp32(const unsigned char *from, size_t index) {
    float value;
    memcpy(&value, from + 4 * index, sizeof value);
    return value;
}

ALWAYS_INLINE float e8m0_value(unsigned byte) {
    return float_from_bits(byte << 23 | (byte == 0 || byte == 0xFF ? 1U << 22 : 0));
}

ALWAYS_INLINE uint16_t round_to_bf16(float value) {
    uint32_t bits = bits_of_float(value);
    return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

ALWAYS_INLINE uint16_t round_to_fp16(float value) {
    uint32_t sign = bits_of_float(value) >> 16 & 0x8000, magnitude = bits_of_float(value) & 0x7FFFFFFF;
    if (magnitude >= bits_of_float(65520.0F))
        return sign | (magnitude > 0x7F800000 ? 0x7E00 : 0x7C00);
    /* Beside 0.5, a float's last place is fp16's smallest subnormal, so the addition does the rounding. */
    if (magnitude < bits_of_float(0x1p-14F))
        return sign | (bits_of_float(float_from_bits(magnitude) + 0.5F) - bits_of_float(0.5F));
    return sign | (magnitude - ((127U - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
}

#endif
