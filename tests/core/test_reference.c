/* The reference that judges every kernel, against outside vectors and worked examples. */
#include "testing.h"

#include "numbers.h"
#include "pool_product.h"
#include "toolchain.h"
#include "vectors.h"

#include <math.h>
#include <stdlib.h>

static void *vector_file(const char *name, const char *file, size_t bytes) {
    void *data = read_vector(MXFP4_SOURCE_ROOT "/tests/vectors", name, file, bytes);
    if (!data)
        fail_msg("%s", device_error());
    return data;
}

static uint8_t quantize_values(const double *values, size_t count, mxfp4_scale_rule rule, uint8_t codes[16]) {
    uint16_t block[32] = {0};
    for (size_t i = 0; i < count; i++)
        block[i] = encode_number(TYPE_BF16, values[i]);
    return reference_quantize(TYPE_FP4, block, rule, codes);
}

static void quantiser_agrees_with_aiter(void **state) {
    (void)state;
    enum { BLOCKS = 154 * 256 / 32 };
    uint8_t *x = vector_file("quant_r154_k256", "x.bf16", BLOCKS * 64);
    uint8_t *codes = vector_file("quant_r154_k256", "x.fp4", BLOCKS * 16);
    uint8_t *scales = vector_file("quant_r154_k256", "x.e8m0", BLOCKS);
    for (size_t block = 0; block < BLOCKS; block++) {
        uint8_t ours[16];
        assert_int_equal(reference_quantize(TYPE_FP4, x + 64 * block, MXFP4_RULE_EVEN, ours), scales[block]);
        assert_memory_equal(ours, codes + 16 * block, 16);
    }
    free(x);
    free(codes);
    free(scales);
}

static bounded *all_sums(const problem_spec *spec, const given_operand *given_a,
                         const given_operand *given_b) {
    operand a, b;
    pool_product product;
    assert_true(operand_create(&a, spec, &(operand_role){.is_a = true, .given = given_a}));
    assert_true(operand_create(&b, spec, &(operand_role){.given = given_b}));
    assert_true(pool_product_create(&product, &a, &b));
    bounded *sums = test_malloc(spec->m * spec->n * sizeof *sums);
    for (int64_t i = 0; i < spec->m * spec->n; i++)
        sums[i] = biased_sum(&product, operand_choice(&a, i / spec->n), operand_choice(&b, i % spec->n), 0);
    pool_product_free(&product);
    operand_free(&a);
    operand_free(&b);
    return sums;
}

static void product_agrees_with_float64(void **state) {
    (void)state;
    enum { M = 17, N = 48, K = 320 };
    const char *name = "m17_n48_k320";
    void *a = vector_file(name, "a.bf16", M * K * 2), *b = vector_file(name, "b.fp4", N * K / 2);
    void *b_scales = vector_file(name, "b.e8m0", N * K / 32);
    for (int keeps_a = 0; keeps_a <= 1; keeps_a++) {
        double *c = vector_file(name, keeps_a ? "c_a16.f64" : "c.f64", M * N * sizeof *c);
        bounded *sums =
            all_sums(&(problem_spec){.operation = keeps_a ? OP_W4A16 : OP_W4A4, .m = M, .n = N, .k = K},
                     &(given_operand){a, NULL}, &(given_operand){b, b_scales});
        for (size_t i = 0; i < M * N; i++)
            assert_true(fabs(sums[i].value - c[i]) <= 1e-12 * fabs(c[i]));
        test_free(sums);
        free(c);
    }
    free(a);
    free(b);
    free(b_scales);
}

static void ties_go_to_even(void **state) {
    (void)state;
    uint8_t codes[16];
    assert_int_equal(
        quantize_values((double[]){0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5, 6}, 8, MXFP4_RULE_EVEN, codes), 127);
    assert_memory_equal(codes, "\x20\x42\x64\x76", 4);
    assert_int_equal(quantize_values((double[]){-0.625, 3, -0.0, -0.01}, 4, MXFP4_RULE_EVEN, codes), 126);
    assert_memory_equal(codes, "\x7A\x88", 2);
}

static void each_rule_has_its_threshold(void **state) {
    (void)state;
    const mxfp4_scale_rule rules[] = {MXFP4_RULE_FLOOR, MXFP4_RULE_EVEN, MXFP4_RULE_ROUND_UP,
                                      MXFP4_RULE_CEIL};
    const struct {
        double largest;
        uint8_t scales[4];
    } cases[] = {
        {4, {127, 127, 127, 127}},         {5, {127, 127, 127, 128}},        {6, {127, 127, 127, 128}},
        {6.5, {127, 127, 128, 128}},       {7, {127, 128, 128, 128}},        {0, {0, 0, 0, 0}},
        {0x1.Ep127, {252, 254, 254, 254}}, {INFINITY, {255, 255, 255, 255}}, {NAN, {255, 255, 255, 255}}};
    uint8_t codes[16];
    for (size_t i = 0; i < COUNT(cases); i++)
        for (size_t rule = 0; rule < COUNT(rules); rule++)
            assert_int_equal(quantize_values(&cases[i].largest, 1, rules[rule], codes),
                             cases[i].scales[rule]);
}

static void mxfp8_scales_follow_their_rules(void **state) {
    (void)state;
    static const struct {
        double largest;
        uint8_t even, floor, ceil;
    } blocks[] = {{0, 0, 0, 0},         {0x1p-124, 0, 0, 0},  {256, 127, 127, 127}, {258, 127, 127, 128},
                  {448, 127, 127, 128}, {450, 128, 127, 128}, {480, 128, 127, 128}, {1000, 129, 128, 129}};
    for (size_t i = 0; i < COUNT(blocks); i++) {
        assert_int_equal(reference_scale(TYPE_FP8, MXFP4_RULE_EVEN, blocks[i].largest), blocks[i].even);
        assert_int_equal(reference_scale(TYPE_FP8, MXFP4_RULE_ROUND_UP, blocks[i].largest), blocks[i].even);
        assert_int_equal(reference_scale(TYPE_FP8, MXFP4_RULE_FLOOR, blocks[i].largest), blocks[i].floor);
        assert_int_equal(reference_scale(TYPE_FP8, MXFP4_RULE_CEIL, blocks[i].largest), blocks[i].ceil);
    }
}

/* The bound of docs/numerics.md, for each bf16 value beside each largest one of a binade. */
static void mxfp8_stays_within_its_bound_of_the_unquantised_value(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 4 * 128; i++) {
        mxfp4_scale_rule rule = (mxfp4_scale_rule)(i % 4);
        uint32_t top = (127 << 7) + i / 4;
        double largest = decode_number(TYPE_BF16, top), share = rule == MXFP4_RULE_FLOOR ? 0x1p-3 : 0x1p-4;
        uint8_t scale = reference_scale(TYPE_FP8, rule, largest);
        for (uint32_t bits = top - (24 << 7); bits <= top; bits++) {
            double value = decode_number(TYPE_BF16, bits);
            assert_true(fabs(round_under_scale(TYPE_FP8, scale, value) - value) <=
                        fmax(share * value, 0x1p-17 * largest));
        }
    }
}

static void every_finite_code_survives_a_round_trip(void **state) {
    (void)state;
    const unsigned types[][2] = {{TYPE_BF16, 65536}, {TYPE_FP16, 65536}, {TYPE_FP4, 16},  {TYPE_FP8, 256},
                                 {TYPE_BF8, 256},    {TYPE_INT4, 16},    {TYPE_E8M0, 256}};
    for (size_t i = 0; i < COUNT(types); i++)
        for (uint32_t bits = 0; bits < types[i][1]; bits++)
            if (!isnan(decode_number(types[i][0], bits)))
                assert_int_equal(encode_number(types[i][0], decode_number(types[i][0], bits)), bits);
}

/* Otherwise the tuner's bit-for-bit gate would turn into a tolerance without a word. */
static void exact_data_is_exact_at_the_longest_model_k(void **state) {
    (void)state;
    const uint32_t operations[] = {OP_W4A4, OP_W4A4_PREQUANT, OP_W4A16, OP_W4A8, OP_W4A8_PREQUANT};
    for (size_t i = 0; i < 2 * COUNT(operations); i++) {
        bounded *sums = all_sums(&(problem_spec){.operation = operations[i / 2],
                                                 .m = 2,
                                                 .n = 3,
                                                 .k = 53248,
                                                 .data = i % 2 ? DATA_EXTREME : DATA_EXACT},
                                 NULL, NULL);
        for (size_t column = 0; column < 3; column++)
            assert_true(sums[3 + column].error == 0);
        test_free(sums);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiser_agrees_with_aiter),
        cmocka_unit_test(product_agrees_with_float64),
        cmocka_unit_test(ties_go_to_even),
        cmocka_unit_test(each_rule_has_its_threshold),
        cmocka_unit_test(mxfp8_scales_follow_their_rules),
        cmocka_unit_test(mxfp8_stays_within_its_bound_of_the_unquantised_value),
        cmocka_unit_test(every_finite_code_survives_a_round_trip),
        cmocka_unit_test(exact_data_is_exact_at_the_longest_model_k)};
    return cmocka_run_group_tests_name("reference", tests, NULL, NULL);
}
