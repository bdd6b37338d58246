/* How the `scaled` family reads its operands and brings them to the matrix cores' type.
 *
 * In every format, lane l takes from each step of 128 k the run of 32 that starts at 32 (l / 16), of row
 * l % 16. That is not the order in which an MFMA numbers k, but both operands are out of order alike. */
#ifndef GFX950_SCALED_OPERANDS_H
#define GFX950_SCALED_OPERANDS_H

#include "instructions.h"

#include "../scaled.h"

constexpr u32 STEP_K = 128, RUN_K = 32;

template <u32 TYPE> struct Run {
    static constexpr u32 VECTORS = RUN_K * BITS<TYPE> / 128;
    u32x4 vectors[VECTORS];
};

/* An operand's rows from a tile's first. Rows past the last repeat it: their results are never stored. */
template <u32 TYPE> struct ValueReader {
    buffer rows;
    u32 stride, last_row;

    METHOD ValueReader(const u8 *base, u32 stride, u32 first_row, u32 row_count)
        : rows(make_buffer(base + (u64)first_row * stride, NOWHERE)), stride(stride),
          last_row(row_count - 1 - first_row) {}

    /* Zero bytes from `end_k` on. Those are -8 in int4, but then meet the other operand's true zeros. */
    METHOD Run<TYPE> read(u32 row, u32 k, u32 end_k) const {
        u32 offset = min(row, last_row) * stride + (k < end_k ? k / 8 * BITS<TYPE> : NOWHERE);
        Run<TYPE> result;
        UNROLL for (u32 i = 0; i < result.VECTORS; i++) {
            result.vectors[i] = load<u32x4>(rows, offset + 16 * i);
        }
        return result;
    }
};

template <u32 TYPE, u32 ROWS_A_GROUP> struct ScaleReader {
    buffer scales;
    u32 row_stride, group_stride, first_row, last_row;

    METHOD ScaleReader(const u8 *base, u32 row_stride, u32 group_stride, u32 first_row, u32 row_count)
        : scales(make_buffer(base, NOWHERE)), row_stride(row_stride), group_stride(group_stride),
          first_row(first_row), last_row(row_count - 1) {}

    /* The bits alone, since decoding them here would wait for the load. Zero from `end_k` on. */
    METHOD u32 read(u32 row, u32 k, u32 end_k) const {
        u32 offset = min(first_row + row, last_row) / ROWS_A_GROUP * row_stride +
                     (k < end_k ? k / GROUP_K * group_stride : NOWHERE);
        if constexpr (TYPE == TYPE_NONE)
            return 0;
        else if constexpr (TYPE == TYPE_FP32)
            return load<u32>(scales, offset);
        else
            return load<u8>(scales, offset);
    }
};

template <u32 TYPE> DEVICE float decode_scale(u32 bits) {
    if constexpr (TYPE == TYPE_NONE)
        return 1;
    else if constexpr (TYPE == TYPE_FP8)
        return __builtin_amdgcn_cvt_f32_fp8(bits, 0);
    else if constexpr (TYPE == TYPE_BF8)
        return __builtin_amdgcn_cvt_f32_bf8(bits, 0);
    else
        return bits_as<float>(TYPE == TYPE_E8M0 ? e8m0_to_fp32_bits(bits) : bits);
}

/* The int4 codes in the low nibbles of four bytes, as MMA_TYPE. */
DEVICE u32 look_up_int4(u32 codes) {
    u32 within_half = codes & 0x07070707;
    u32 negative = __builtin_amdgcn_perm(INT4_NEGATIVE >> 32, (u32)INT4_NEGATIVE, within_half);
    u32 positive = __builtin_amdgcn_perm(INT4_POSITIVE >> 32, (u32)INT4_POSITIVE, within_half);
    return __builtin_amdgcn_perm(positive, negative, (codes >> 1 & 0x04040404) | 0x03020100);
}

DEVICE Run<MMA_TYPE> widen_int4(u32x4 codes) {
    Run<MMA_TYPE> wide;
    UNROLL for (u32 i = 0; i < 4; i++) {
        u32 even = look_up_int4(codes[i] >> 4), odd = look_up_int4(codes[i]);
        wide.vectors[i / 2][i % 2 * 2] = __builtin_amdgcn_perm(odd, even, 0x05010400);
        wide.vectors[i / 2][i % 2 * 2 + 1] = __builtin_amdgcn_perm(odd, even, 0x07030602);
    }
    return wide;
}

/* Values 2 PAIR and 2 PAIR + 1 of a run, times a power of two, as bf16. */
template <int PAIR, u32 TYPE> DEVICE u32 scaled_pair(const Run<TYPE> &narrow, float scale) {
    constexpr u32 PAIRS_A_WORD = 16 / BITS<TYPE>, WORD = PAIR / PAIRS_A_WORD;
    u32 word = narrow.vectors[WORD / 4][WORD % 4];
    if constexpr (TYPE == TYPE_FP4)
        return unpack_fp4<PAIR % 4>(word, scale);
    f32x2 pair = TYPE == TYPE_BF8 ? __builtin_amdgcn_cvt_pk_f32_bf8(word, PAIR % 2)
                                  : bits_as<f32x2>(u32x2{word << 16, word & 0xFFFF0000});
    return pack_bf16(pair[0] * scale, pair[1] * scale);
}

template <u32 TYPE, u32 SCALE_TYPE> DEVICE Run<MMA_TYPE> widen(const Run<TYPE> &narrow, u32 scale_bits) {
    if constexpr (SCALE_TYPE == TYPE_E8M0) {
        float scale = decode_scale<TYPE_E8M0>(scale_bits);
        Run<MMA_TYPE> wide;
        repeat<RUN_K / 2>([&](auto i) INLINE { wide.vectors[i / 4][i % 4] = scaled_pair<i>(narrow, scale); });
        return wide;
    } else if constexpr (TYPE == TYPE_INT4) {
        return widen_int4(narrow.vectors[0]);
    } else {
        return narrow;
    }
}

/* `sums` plus one step's products, of 16 rows of B by 16 of A. */
DEVICE f32x4 multiply_runs(const Run<MMA_TYPE> &b, const Run<MMA_TYPE> &a, f32x4 sums) {
    if constexpr (MMA_TYPE == TYPE_BF16) {
        UNROLL for (u32 i = 0; i < a.VECTORS; i++) {
            sums = mfma_bf16(b.vectors[i], a.vectors[i], sums);
        }
        return sums;
    } else {
        constexpr int FORMAT = MMA_TYPE == TYPE_FP8 ? MFMA_FP8 : MFMA_BF8;
        auto joined = [](const u32x4 *halves) INLINE {
            return __builtin_shufflevector(halves[0], halves[1], 0, 1, 2, 3, 4, 5, 6, 7);
        };
        return mfma_unscaled<FORMAT, FORMAT>(joined(b.vectors), joined(a.vectors), sums);
    }
}

#endif
