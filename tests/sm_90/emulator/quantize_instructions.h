/* Takes the place of kernels/sm_90/quantize_instructions.h, by claiming its guard. */
#ifndef SM_90_QUANTIZE_INSTRUCTIONS_H
#define SM_90_QUANTIZE_INSTRUCTIONS_H

#include "instructions.h"

DEVICE unsigned add_bf16x2(unsigned a, unsigned b) {
    return fma_bf16x2(a, 0x3F803F80, b);
}

DEVICE unsigned min_u16x2(unsigned a, unsigned b) {
    return ~max_u16x2(~a, ~b);
}

DEVICE unsigned abs_bf16x2(unsigned pair) {
    return pair & 0x7FFF7FFF;
}

DEVICE unsigned permute_signs(unsigned a, unsigned b, unsigned selector) {
    return (permute_bytes(a, b, selector) >> 7 & 0x01010101) * 0xFF;
}

DEVICE float reciprocal_root(float x) {
    return 1 / __builtin_sqrtf(x);
}

/* As far off as the hardware's may be. */
DEVICE float rough_tanh(float x) {
    return __builtin_tanhf(x) * (1 - 0x1p-11F);
}

DEVICE void sync_workgroup(unsigned threads) {
    emulator::sync(0, threads);
}

template <int LENGTH> DEVICE void store_global(void *to, const unsigned *from) {
    emulator::check_allocated(to, 4 * LENGTH, 4 * LENGTH);
    __builtin_memcpy(to, from, 4 * LENGTH);
}

#endif
