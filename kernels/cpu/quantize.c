/* mxfp4_quantize: a workgroup takes ROWS whole rows. */
#include "gate.h"
#include "quantize_abi.h"
#include "rounding.h"
#include "simd.h"

typedef mxfp4_quantize_kernel_args arguments;

enum { BF16_BLOCK_BYTES = 2 * BLOCK };

/* Each binade above the first two drops one more low bit of the magnitude. */
ALWAYS_INLINE int32_t code_of(unsigned type, const integer_block *block, int i) {
    int32_t magnitude = block->magnitudes[i], mantissa_bits = small_float_of(type).mantissa_bits;
    int32_t excess = (int32_t)(bits_of_float((float)magnitude) >> 23) - 127 - mantissa_bits;
    int32_t dropped = excess > 0 ? excess : 0;
    return (block->signs[i] & (type == TYPE_FP4 ? 8 : 0x80)) |
           ((magnitude >> dropped) + (dropped << mantissa_bits));
}

/* Returns the scale. */
ALWAYS_INLINE unsigned encode_block(unsigned type, const void *values, unsigned rounding,
                                    unsigned char *codes) {
    integer_block rounded;
    round_block(type, values, rounding, &rounded);
    for (size_t i = 0; i < BLOCK / 2; i++) {
        int32_t even = code_of(type, &rounded, (int)i), odd = code_of(type, &rounded, BLOCK / 2 + (int)i);
        if (type == TYPE_FP4) {
            codes[i] = even | odd << 4;
        } else {
            codes[2 * i] = even;
            codes[2 * i + 1] = odd;
        }
    }
    return rounded.scale;
}

ALWAYS_INLINE void store_quantized(const arguments *args, size_t row, unsigned block, const void *values) {
    unsigned blocks = args->k / BLOCK, rounding = OPTION_ROUNDING(args->options);
    size_t index = row * blocks + block;
    args->scales[args->options & OPTION_PACKED_A_SCALES ? packed_scale_offset(row, block, blocks) : index] =
        args->options & OPTION_TO_FP8
            ? encode_block(TYPE_FP8, values, rounding, args->codes + index * BLOCK)
            : encode_block(TYPE_FP4, values, rounding, args->codes + index * BLOCK_BYTES);
}

ALWAYS_INLINE size_t block_offset(size_t row, unsigned stride, unsigned block) {
    return row * stride + (size_t)block * BF16_BLOCK_BYTES;
}

ALWAYS_INLINE void store_step(const arguments *args, size_t row, unsigned block, const uint16_t y[BLOCK]) {
    if (args->unquantized)
        memcpy(args->unquantized + block_offset(row, args->unquantized_stride, block), y, BF16_BLOCK_BYTES);
    store_quantized(args, row, block, y);
}

ALWAYS_INLINE void plain_row(const arguments *args, size_t row) {
    for (unsigned block = 0; block < args->k / BLOCK; block++)
        store_quantized(args, row, block, args->x + block_offset(row, args->x_stride, block));
}

ALWAYS_INLINE void gate_row(const arguments *args, size_t row) {
    const mxfp4_moe_kernel_args constants = {.options = args->options,
                                             .gate_limit = args->gate_limit,
                                             .up_limit = args->up_limit,
                                             .gate_alpha = args->gate_alpha,
                                             .up_offset = args->up_offset};
    for (unsigned block = 0; block < args->k / BLOCK; block++) {
        size_t offset = block_offset(row, args->x_stride, block);
        float gates[BLOCK], ups[BLOCK];
        uint16_t y[BLOCK];
        for (size_t i = 0; i < BLOCK; i++) {
            gates[i] = load_bf16(args->x + offset, i);
            ups[i] = load_bf16(args->up + offset, i);
        }
        for (size_t i = 0; i < BLOCK; i += PANEL)
            apply_gate(&constants, gates + i, ups + i, y + i);
        store_step(args, row, block, y);
    }
}

/* Returns the row that is to be normalised. */
ALWAYS_INLINE const unsigned char *add_residual(const arguments *args, size_t row) {
    const unsigned char *x = args->x + row * args->x_stride;
    if (!args->residual)
        return x;
    for (unsigned block = 0; block < args->k / BLOCK; block++) {
        const unsigned char *residual = args->residual + block_offset(row, args->residual_stride, block);
        uint16_t sums[BLOCK];
        for (size_t i = 0; i < BLOCK; i++)
            sums[i] = round_to_bf16(load_bf16(x, (size_t)block * BLOCK + i) + load_bf16(residual, i));
        memcpy(args->residual_out + block_offset(row, args->residual_out_stride, block), sums, sizeof sums);
    }
    return args->residual_out + row * args->residual_out_stride;
}

/* In double precision, since a lane's sum is too long for fp32 to keep the error bound. */
ALWAYS_INLINE float sum_of_squares(const unsigned char *values, unsigned k) {
    double sums[PANEL] = {0}, sum = 0;
    for (size_t first = 0; first < k; first += PANEL)
        for (size_t i = 0; i < PANEL; i++) {
            double value = load_bf16(values, first + i);
            sums[i] += value * value;
        }
    for (size_t i = 0; i < PANEL; i++)
        sum += sums[i];
    return (float)sum;
}

ALWAYS_INLINE void norm_row(const arguments *args, size_t row) {
    const unsigned char *values = add_residual(args, row);
    float mean = sum_of_squares(values, args->k) / (float)args->k + args->epsilon;
    float factor = 1 / __builtin_sqrtf(mean) + 0 * mean; /* NaN, not 0, where the squares overflow */
    for (unsigned block = 0; block < args->k / BLOCK; block++) {
        uint16_t y[BLOCK];
        for (size_t i = 0, first = (size_t)block * BLOCK; i < BLOCK; i++)
            y[i] = round_to_bf16(load_bf16(values, first + i) * factor *
                                 load_bf16(args->norm_weight, first + i));
        store_step(args, row, block, y);
    }
}

#define ROWS_ENTRY(name)                                                                                     \
    ALWAYS_INLINE void name(const arguments *args, const unsigned workgroup[3]) {                            \
        unsigned first_row = workgroup[0] * ROWS;                                                            \
        for (size_t row = first_row; row < at_most(first_row + ROWS, args->m); row++)                        \
            name##_row(args, row);                                                                           \
    }                                                                                                        \
    VECTORIZED_ENTRY(name)

ROWS_ENTRY(plain)
ROWS_ENTRY(gate)
ROWS_ENTRY(norm)

ENTRY_POINTS(ENTRY_POINT(, plain_entry), ENTRY_POINT(_gate, gate_entry), ENTRY_POINT(_norm, norm_entry));
