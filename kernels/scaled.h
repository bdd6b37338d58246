/* What OPERATION means to the GPU kernels of the `scaled` family. Include the target's instructions first.
 *
 * Matrix cores multiply two operands of one type, MMA_TYPE, to which a narrower operand is widened exactly.
 * E8M0 scales are powers of two, so they are folded into B's values on the way. Any other scale multiplies
 * the fp32 sum of its group of 128. */
#ifndef KERNELS_SCALED_H
#define KERNELS_SCALED_H

#include "abi.h"

constexpr unsigned A_TYPE = OP_A_TYPE(OPERATION), A_SCALE = OP_A_SCALE(OPERATION);
constexpr unsigned B_TYPE = OP_B_TYPE(OPERATION), B_SCALE = OP_B_SCALE(OPERATION);
constexpr unsigned GROUP_ROWS = OP_B_GROUP_ROWS(OPERATION), GROUP_K = OP_GROUP_K(OPERATION);

constexpr unsigned MMA_TYPE = A_TYPE == TYPE_INT4 ? B_TYPE : A_TYPE;
constexpr bool FOLDS_SCALES = B_SCALE == TYPE_E8M0;
constexpr bool SCALES_ROWS = A_SCALE != TYPE_NONE;
constexpr bool SCALES_COLUMNS = B_SCALE != TYPE_NONE && !FOLDS_SCALES;

static_assert(FOLDS_SCALES == (MMA_TYPE == TYPE_BF16) && (FOLDS_SCALES || GROUP_K == 128) &&
                  !(OPERATION & OP_PACKED),
              "the scaled family has no such operation");

template <unsigned TYPE>
constexpr unsigned BITS = TYPE == TYPE_FP32                       ? 32
                          : TYPE == TYPE_BF16                     ? 16
                          : TYPE == TYPE_FP4 || TYPE == TYPE_INT4 ? 4
                                                                  : 8;

/* Bytes 0 to 7 and 8 to 15 of the table from an int4 code to MMA_TYPE: the values -8 to -1, and 0 to 7. */
constexpr unsigned long long INT4_NEGATIVE = MMA_TYPE == TYPE_FP8 ? 0xB8C0C4C8CACCCED0 : 0xBCC0C2C4C5C6C7C8;
constexpr unsigned long long INT4_POSITIVE = MMA_TYPE == TYPE_FP8 ? 0x4E4C4A4844403800 : 0x4746454442403C00;

/* The fp32 bits of an E8M0 scale. Its two ends, 2^-127 and NaN, need the top bit of the mantissa. */
DEVICE unsigned e8m0_to_fp32_bits(unsigned byte) {
    return byte << 23 | (byte == 0 || byte == 0xFF ? 1 << 22 : 0);
}

#endif
