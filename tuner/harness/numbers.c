#include "numbers.h"

#include "integers.h"
#include "operation.h"

#include <math.h>
#include <string.h>

typedef struct float_layout {
    int exponent_bits, mantissa_bits;
    uint32_t largest; /* the largest finite magnitude's bits */
    bool has_infinity;
} float_layout;

static const float_layout layouts[] = {
    [TYPE_BF16] = {8, 7, 0x7F7F, true},      [TYPE_FP16] = {5, 10, 0x7BFF, true},
    [TYPE_FP32] = {8, 23, 0x7F7FFFFF, true}, [TYPE_FP4] = {2, 1, 7, false},
    [TYPE_FP8] = {4, 3, 0x7E, false},        [TYPE_BF8] = {5, 2, 0x7B, true},
};

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* ilogb of a positive number, without the call; below every format's range for zero. */
static int exponent_of(double magnitude) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return (int)(bits >> 52) - 1023;
}

static int smallest_exponent(const float_layout *layout) {
    return 2 - (1 << (layout->exponent_bits - 1));
}

static uint32_t sign_bit(const float_layout *layout) {
    return 1U << (layout->exponent_bits + layout->mantissa_bits);
}

double decode_number(unsigned type, uint32_t bits) {
    if (type == TYPE_INT4)
        return (int)bits - 8;
    if (type == TYPE_E8M0)
        return bits == 0xFF ? NAN : power_of_two((int)bits - 127);
    const float_layout *layout = &layouts[type];
    uint32_t magnitude = bits & (sign_bit(layout) - 1), one = 1U << layout->mantissa_bits;
    double sign = bits & sign_bit(layout) ? -1 : 1;
    if (magnitude > layout->largest)
        return layout->has_infinity && magnitude == layout->largest + 1 ? sign * INFINITY : NAN;
    int field = (int)(magnitude >> layout->mantissa_bits);
    return sign * ((magnitude & (one - 1)) + (field ? one : 0)) *
           power_of_two(smallest_exponent(layout) + (field ? field - 1 : 0) - layout->mantissa_bits);
}

uint32_t encode_number(unsigned type, double value) {
    if (type == TYPE_INT4)
        return (uint32_t)(fmin(fmax(rint(value), -8), 7) + 8);
    if (type == TYPE_E8M0)
        return isnan(value) ? 0xFF : ilogb(value) + 127;
    const float_layout *layout = &layouts[type];
    if (isnan(value))
        return sign_bit(layout) - 1;
    double magnitude = fabs(value) < 0x1p130 ? fabs(value) : 0x1p130;
    int least = smallest_exponent(layout), exponent = exponent_of(magnitude);
    exponent = exponent < least ? least : exponent;
    /* A significand that rounds up to 2 carries into the exponent field. */
    uint64_t bits = ((uint64_t)(exponent - least) << layout->mantissa_bits) +
                    (uint64_t)rint(magnitude * power_of_two(layout->mantissa_bits - exponent));
    return smaller(bits, layout->largest + layout->has_infinity) | (signbit(value) ? sign_bit(layout) : 0);
}

double round_to_type(unsigned type, double value) {
    return decode_number(type, encode_number(type, value));
}

static unsigned nibble_shift(unsigned type, size_t index) {
    return (index % 2 == 0) == (type == TYPE_INT4) ? 4 : 0;
}

uint32_t load_element(unsigned type, const void *array, size_t index) {
    const uint8_t *bytes = array;
    size_t size = mxfp4_type_bits(type) / 8;
    if (!size)
        return bytes[index / 2] >> nibble_shift(type, index) & 15;
    uint32_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint32_t)bytes[index * size + i] << 8 * i;
    return bits;
}

void store_element(unsigned type, void *array, size_t index, uint32_t bits) {
    uint8_t *bytes = array;
    size_t size = mxfp4_type_bits(type) / 8;
    if (!size)
        bytes[index / 2] =
            (bytes[index / 2] & ~(15 << nibble_shift(type, index))) | bits << nibble_shift(type, index);
    for (size_t i = 0; i < size; i++)
        bytes[index * size + i] = bits >> 8 * i;
}

/* By each rule's meaning, rather than by the kernels' trick of adding to the bits. */
static bool rounds_up(unsigned type, mxfp4_scale_rule rule, double significand) {
    switch (rule) {
    case MXFP4_RULE_EVEN: return type == TYPE_FP4 ? significand >= 1.75 : significand > 1.75;
    case MXFP4_RULE_ROUND_UP: return significand > (type == TYPE_FP4 ? 1.5 : 1.75);
    case MXFP4_RULE_CEIL: return significand > 1;
    case MXFP4_RULE_FLOOR: break;
    }
    return false;
}

uint8_t reference_scale(unsigned type, mxfp4_scale_rule rule, double largest) {
    if (largest == 0)
        return 0;
    int exponent = ilogb(largest) + rounds_up(type, rule, largest / power_of_two(ilogb(largest)));
    if (type == TYPE_FP4 && exponent == 128)
        return 254;
    int scale = exponent + 127 - (type == TYPE_FP4 ? 2 : 8);
    return scale > 0 ? scale : 0;
}

double round_under_scale(unsigned type, uint8_t scale, double value) {
    return round_to_type(type, value * power_of_two(127 - scale)) * power_of_two(scale - 127);
}

/* 0xFF for a block that holds a NaN or an infinity. */
static uint8_t block_scale(unsigned type, mxfp4_scale_rule rule, const double values[32]) {
    double largest = 0;
    for (size_t i = 0; i < 32; i++) {
        if (!isfinite(values[i]))
            return 0xFF;
        largest = fmax(largest, fabs(values[i]));
    }
    return reference_scale(type, rule, largest);
}

void round_block(unsigned type, mxfp4_scale_rule rule, double values[32]) {
    uint8_t scale = block_scale(type, rule, values);
    for (size_t i = 0; i < 32; i++)
        values[i] = scale == 0xFF ? NAN : round_under_scale(type, scale, values[i]);
}

uint8_t reference_quantize(unsigned type, const void *values, mxfp4_scale_rule rule, uint8_t *codes) {
    double block[32];
    for (size_t i = 0; i < 32; i++)
        block[i] = decode_number(TYPE_BF16, load_element(TYPE_BF16, values, i));
    uint8_t scale = block_scale(type, rule, block);
    memset(codes, 0, (size_t)4 * mxfp4_type_bits(type));
    for (size_t i = 0; i < 32 && scale != 0xFF; i++)
        store_element(type, codes, i, encode_number(type, block[i] * power_of_two(127 - scale)));
    return scale;
}

size_t packed_code_offset(size_t row, size_t block, size_t blocks) {
    return (row / 16 * blocks + block) * 256 + row % 16 * 16;
}

size_t packed_scale_offset(size_t row, size_t block, size_t blocks) {
    return packed_scale_bytes(row - row % 32, blocks) + block / 8 * 256 + block % 4 * 64 + row % 16 * 4 +
           block / 4 % 2 * 2 + row / 16 % 2;
}

size_t packed_scale_bytes(size_t rows, size_t blocks) {
    return round_up(rows, 32) * round_up(blocks, 8);
}
