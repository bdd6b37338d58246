/* kernels/sm_90/prefill_instructions.h for the emulator. It claims that file's guard. */
#ifndef SM_90_PREFILL_INSTRUCTIONS_H
#define SM_90_PREFILL_INSTRUCTIONS_H

#include "instructions.h"

template <unsigned TAG> DEVICE void keep_branch(float &) {}

/* A 256th of an E4M3 value is an fp16 whose last 7 bits are zero. */
DEVICE unsigned rounded_to_fp8(float value) {
    if (__builtin_isnan(value))
        return 0x7F;
    float magnitude = __builtin_fminf(__builtin_fabsf(value), 448);
    int exponent = magnitude < 0x1p-6F ? -6 : __builtin_ilogbf(magnitude);
    float rounded =
        __builtin_ldexpf(__builtin_rintf(__builtin_ldexpf(magnitude, 3 - exponent)), exponent - 3);
    return __builtin_bit_cast(unsigned short, (_Float16)(rounded / 256)) >> 7 |
           (bits_of_float(value) >> 24 & 0x80);
}

DEVICE unsigned pack_fp8x4(const float *values) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= rounded_to_fp8(values[i]) << 8 * i;
    return result;
}

using emulator::mma_fp8;

template <int N, bool ACCUMULATE> DEVICE void wgmma_fp8(float *d, const unsigned *a, unsigned long long b) {
    emulator::wgmma_fp8(d, a, b, N, ACCUMULATE);
}

#endif
