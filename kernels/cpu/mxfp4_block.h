/* One MXFP4 block: how it is made, and where the packed layout keeps its scale. */
#ifndef MXFP4_CPU_BLOCK_H
#define MXFP4_CPU_BLOCK_H

#include "common.h"

enum { BLOCK = 32, BLOCK_BYTES = 16, NAN_SCALE = 0xFF };

ALWAYS_INLINE size_t packed_scale_offset(unsigned row, unsigned block, unsigned blocks) {
    return (size_t)(row / 32) * 32 * ((blocks + 7) / 8 * 8) + block / 8 * 256 + block % 4 * 64 +
           row % 16 * 4 + block / 4 % 2 * 2 + row / 16 % 2;
}

/* In integers throughout, so that a caller's flush-to-zero mode cannot change a code. */
ALWAYS_INLINE unsigned fp4_code(unsigned bf16, unsigned scale) {
    int exponent = bf16 >> 7 & 0xFF;
    unsigned significand = (bf16 & 0x7F) | (exponent ? 0x80 : 0);
    /* The value over the scale, in 1024ths; whatever is shifted out lies far below the first tie. */
    int shift = (int)scale + 5 - (exponent ? exponent : 1);
    unsigned x = significand << 8 >> at_most(shift, 31);
    return (bf16 >> 12 & 8) |
           ((x > 256) + (x >= 768) + (x > 1280) + (x >= 1792) + (x > 2560) + (x >= 3584) + (x > 5120));
}

/* Returns the scale. */
ALWAYS_INLINE unsigned quantize_block(const unsigned char *values, unsigned rounding,
                                      unsigned char codes[BLOCK_BYTES]) {
    unsigned largest = 0;
    for (int i = 0; i < BLOCK; i++) {
        unsigned magnitude = load_16_bits(values, i) & 0x7FFFU;
        largest = magnitude > largest ? magnitude : largest;
    }
    if (largest >= 0x7F80) {
        memset(codes, 0, BLOCK_BYTES);
        return NAN_SCALE;
    }
    unsigned exponent = (largest + rounding) >> 7;
    unsigned scale = exponent == 255 ? 254 : exponent > 2 ? exponent - 2 : 0;
    for (int i = 0; i < BLOCK_BYTES; i++)
        codes[i] = fp4_code(load_16_bits(values, 2 * i), scale) |
                   fp4_code(load_16_bits(values, 2 * i + 1), scale) << 4;
    return scale;
}

#endif
