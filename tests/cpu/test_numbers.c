/* The cpu kernels' rounding and gates, against double precision over their whole ranges. */
#include "cpu/gate.h"
#include "cpu/rounding.h"
#include "reference.h"

static double value_at(unsigned type, const integer_block *block, int k) {
    int i = k / 2 + k % 2 * (BLOCK / 2);
    double value = ldexp(block->magnitudes[i], -small_float_of(type).fraction_bits);
    return (block->signs[i] ? -value : value) * decode_number(TYPE_E8M0, block->scale);
}

static void assert_same(double actual, double expected) {
    if (isnan(expected) ? !isnan(actual) : actual != expected)
        fail_msg("%a is not %a", actual, expected);
}

static void any_largest_magnitude_rounds_as_the_reference_does(void **state) {
    (void)state;
    static const struct {
        unsigned type;
        mxfp4_scale_rule rule;
        unsigned rounding;
    } modes[] = {{TYPE_FP4, MXFP4_RULE_EVEN, 0x20},     {TYPE_FP4, MXFP4_RULE_FLOOR, 0},
                 {TYPE_FP4, MXFP4_RULE_ROUND_UP, 0x3F}, {TYPE_FP4, MXFP4_RULE_CEIL, 0x7F},
                 {TYPE_FP8, MXFP4_RULE_EVEN, 0x1F},     {TYPE_FP8, MXFP4_RULE_FLOOR, 0},
                 {TYPE_FP8, MXFP4_RULE_CEIL, 0x7F}};
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++)
        for (int largest = 0; largest <= BF16_INFINITY + 1; largest++) {
            uint16_t bits[BLOCK];
            for (int i = 0; i < BLOCK; i++)
                bits[i] = random_below(2) << 15 |
                          clamp(largest - (int)random_below(i % 8 ? 20 << 7 : 0x7F80), 0, largest);
            bits[largest % BLOCK] = largest;
            integer_block rounded;
            double expected[BLOCK];
            round_block(modes[mode].type, bits, modes[mode].rounding, &rounded);
            rounded_values(modes[mode].type, modes[mode].rule, bits, expected);
            for (int i = 0; i < BLOCK; i++)
                assert_same(value_at(modes[mode].type, &rounded, i), expected[i]);
        }
}

static void every_code_decodes(void **state) {
    (void)state;
    for (unsigned type = TYPE_FP4; type <= TYPE_FP8; type++)
        for (unsigned byte = 0; byte < 256; byte++) {
            unsigned char bytes[BLOCK] = {0};
            int at = (int)byte % BLOCK_BYTES, k = type == TYPE_FP4 ? 2 * at + (int)random_below(2) : at;
            bytes[at] = byte;
            integer_block decoded;
            decode_block(type, bytes, 127, &decoded);
            assert_same(value_at(type, &decoded, k), decode_number(type, load_element(type, bytes, k)));
        }
}

static void assert_close(float x, double actual, double expected) {
    if (!(fabs(actual - expected) <= 0x1p-20 * fabs(expected) + 0x1p-149))
        fail_msg("at %a, %a is not %a", x, actual, expected);
}

static void the_gates_functions_hold_over_every_binade(void **state) {
    (void)state;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 0x2000) {
        float x = float_from_bits(bits);
        if (isnan(x)) {
            assert_true(isnan(sigmoid(x)) && isnan(hyperbolic_tangent(x)));
            continue;
        }
        assert_close(x, sigmoid(x), 1 / (1 + exp(-(double)x)));
        assert_close(x, hyperbolic_tangent(x), tanh((double)x));
        assert_true(x < 20 || sigmoid(x) == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_largest_magnitude_rounds_as_the_reference_does),
        cmocka_unit_test(every_code_decodes),
        cmocka_unit_test(the_gates_functions_hold_over_every_binade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
