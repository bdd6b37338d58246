/* kernels/sm_90/scaled_instructions.h for the emulator in tests/sm_90/emulator. It claims that file's guard.
 */
#ifndef SM_90_SCALED_INSTRUCTIONS_H
#define SM_90_SCALED_INSTRUCTIONS_H

#include "../sm_90/emulator/instructions.h"

DEVICE float bf8_to_fp32(unsigned bits) {
    return (float)__builtin_bit_cast(_Float16, (unsigned short)(bits << 8));
}

template <unsigned TYPE> struct swizzled_row {
    static constexpr unsigned LENGTH = TYPE == TYPE_BF16 ? 16 : 32;
    float values[LENGTH];

    swizzled_row(unsigned long long descriptor, unsigned row) {
        static float of_byte[256];
        for (unsigned byte = of_byte[1] ? 256 : 0; byte < 256; byte++)
            of_byte[byte] = TYPE == TYPE_FP8 ? fp8_to_fp32(byte) : bf8_to_fp32(byte);
        unsigned char bytes[32];
        for (unsigned offset = 0; offset < 32; offset += 16) {
            unsigned address = (descriptor & 0x3FFF) * 16 + row * 128 + offset;
            __builtin_memcpy(bytes + offset, emulator::shared_memory(address ^ (address >> 3 & 0x70), 16),
                             16);
        }
        for (unsigned k = 0; k < LENGTH; k++)
            values[k] = TYPE == TYPE_BF16
                            ? float_from_bits(bytes[2 * k] << 16 | (unsigned)bytes[2 * k + 1] << 24)
                            : of_byte[bytes[k]];
    }
};

/* It reads its operands at once, and sums in fp32: the FP8 accumulator's shortness is not modelled. */
template <unsigned TYPE, int N>
DEVICE void wgmma_shared(float *d, unsigned long long a, unsigned long long b, bool accumulate) {
    unsigned lane = thread_index() % 32, first_row = thread_index() / 32 % 4 * 16 + lane / 4;
    const swizzled_row<TYPE> rows[2] = {{a, first_row}, {a, first_row + 8}};
    for (unsigned i = 0; i < N / 4; i++) {
        swizzled_row<TYPE> column(b, i / 2 * 8 + lane % 4 * 2 + i % 2);
        float *upper = &d[i / 2 * 4 + i % 2], *lower = upper + 2;
        float sums[2] = {accumulate ? *upper : 0, accumulate ? *lower : 0};
        for (unsigned k = 0; k < column.LENGTH; k++) {
            sums[0] += rows[0].values[k] * column.values[k];
            sums[1] += rows[1].values[k] * column.values[k];
        }
        *upper = sums[0];
        *lower = sums[1];
    }
}

#endif
