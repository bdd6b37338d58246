/* kernels/sm_90/prefill_instructions.h for the emulator. It claims that file's guard. */
#ifndef SM_90_PREFILL_INSTRUCTIONS_H
#define SM_90_PREFILL_INSTRUCTIONS_H

#include "instructions.h"

template <unsigned TAG> DEVICE void keep_branch(float &) {}

DEVICE unsigned reread_thread_index() {
    return thread_index();
}

DEVICE unsigned increment_global(unsigned *counter) {
    return (*counter)++;
}

DEVICE unsigned upper_half(unsigned word) {
    return word >> 16;
}

using emulator::mma_fp8;

template <int N, bool ACCUMULATE> DEVICE void wgmma_fp8(float *d, const unsigned *a, unsigned long long b) {
    emulator::wgmma_fp8(d, a, b, N, ACCUMULATE);
}

#endif
