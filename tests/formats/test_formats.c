/* The block-scaled operations of the archive that this is linked with, on its target's device. */
#include "conformance.h"
#include "context.h"
#include "device.h"
#include "numbers.h"
#include "operation.h"
#include "pool_product.h"
#include "product.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define DEEPSEEK OP(TYPE_FP8, TYPE_FP32, TYPE_FP8, TYPE_FP32, 7, 7)

enum { CODES = 256, BLOCK = 32 };

static const mxfp4_table *const table = &mxfp4_builtin_table;
static mxfp4_context *context;
static uint32_t operations[MXFP4_MAX_OPERATIONS];
static size_t operation_count;

static int open_archive(void **state) {
    (void)state;
    for (size_t i = 0; i < table->general_count; i++) {
        uint32_t operation = table->generals[i].operation;
        if (!(operation & OP_PACKED) && (i == 0 || operation != table->generals[i - 1].operation))
            operations[operation_count++] = operation;
    }
    device_facts facts;
    return !operation_count || !device_open(0, &facts) || mxfp4_open(0, &context) != MXFP4_OK;
}

static int close_archive(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

/* A context in which that kernel serves every call. It lasts until the next is asked for. */
static mxfp4_context *only(const mxfp4_general *general) {
    static mxfp4_single_table single;
    mxfp4_context *opened;
    mxfp4_make_single_table(&single, &table->kernels[general->kernel], general->operation);
    assert_int_equal(mxfp4_open_table(0, &single.table, &opened), MXFP4_OK);
    return opened;
}

static void every_general_kernel_conforms(void **state) {
    (void)state;
    for (size_t i = 0; i < table->general_count; i++) {
        const mxfp4_general *general = &table->generals[i];
        if (general->operation & OP_PACKED)
            continue;
        conformance_subject subject = {.kernel = &table->kernels[general->kernel],
                                       .operation = general->operation};
        verdict result = check_kernel(0, &subject, CONFORMANCE_QUICK, NULL);
        if (result.outcome != OUTCOME_OK)
            fail_msg("%s: %s", subject.kernel->name, result.reason);
    }
}

/* Each code in a row of its own, and the 4-bit ones at several places. */
static uint32_t lone_code(unsigned type, size_t row, size_t k) {
    if (k != (row + row / 16) % BLOCK)
        return encode_number(type, 0);
    return type == TYPE_BF16 ? 0x3F00 + row : row % (1U << mxfp4_type_bits(type));
}

/* Subnormals, infinities and NaN among them; a NaN must stay in its own row or column. */
static void every_code_of_every_operand_has_its_value(void **state) {
    (void)state;
    product_operand codes = {CODES, lone_code, all_ones}, ones = {1, all_ones, all_ones};
    for (size_t i = 0; i < operation_count; i++) {
        assert_product_is_exact(context, &(product){operations[i], codes, ones, BLOCK});
        assert_product_is_exact(context, &(product){operations[i], ones, codes, BLOCK});
    }
}

static uint32_t code_by_row(unsigned type, size_t row, size_t group) {
    (void)group;
    return type == TYPE_FP32 ? encode_number(type, 1 + (double)row / 1024) : row;
}

/* One value a row, which keeps both ends of E8M0 within the normal numbers. */
static uint32_t lone_power(unsigned type, size_t row, size_t k) {
    return encode_number(type, k > 0 ? 0 : row < CODES / 2 ? 2 : 1);
}

static void every_code_of_every_scale_has_its_value(void **state) {
    (void)state;
    product_operand ones = {1, all_ones, all_ones};
    for (size_t i = 0; i < operation_count; i++) {
        size_t group_rows = OP_B_SCALE(operations[i]) == TYPE_FP32 ? 1 : OP_B_GROUP_ROWS(operations[i]);
        product_operand a = {CODES, lone_power, code_by_row},
                        b = {CODES * group_rows, lone_power, code_by_row};
        if (OP_A_SCALE(operations[i]))
            assert_product_is_exact(context, &(product){operations[i], a, ones, BLOCK});
        if (OP_B_SCALE(operations[i]))
            assert_product_is_exact(context, &(product){operations[i], ones, b, BLOCK});
    }
}

static uint32_t fp8_landmarks(unsigned type, size_t row, size_t k) {
    (void)type;
    static const uint8_t codes[] = {0x38, 0x7E, 0x01, 0x80, 0x7F};
    return k == 0 ? codes[row] : 0;
}

/* FNUZ would give 0.5, 224, 2^-10, NaN and 240. */
static void fp8_is_ocp_and_not_fnuz(void **state) {
    (void)state;
    float *c = run_product(
        context, &(product){DEEPSEEK, {1, all_ones, all_ones}, {5, fp8_landmarks, all_ones}, BLOCK});
    assert_true(c[0] == 1 && c[1] == 448 && c[2] == 0x1p-9F && c[3] == 0 && isnan(c[4]));
    test_free(c);
}

static void int4_is_offset_binary_with_the_even_k_high(void **state) {
    (void)state;
    static const uint8_t byte = 0x9F;
    assert_true(decode_number(TYPE_INT4, load_element(TYPE_INT4, &byte, 0)) == 1);
    assert_true(decode_number(TYPE_INT4, load_element(TYPE_INT4, &byte, 1)) == 7);
}

/* Row r has r + 1 ones, so C[m][n] is min(m, n) + 1, and A's last row tells every column apart. */
static uint32_t staircase(unsigned type, size_t row, size_t k) {
    return encode_number(type, k <= row);
}

static uint32_t rising_staircase(unsigned type, size_t row, size_t k) {
    return encode_number(type, k >= 7 * row);
}

static uint32_t varied_powers(unsigned type, size_t row, size_t group) {
    return encode_number(type, 1 << (row + group) % 3);
}

static void columns_are_in_order_in_every_tile(void **state) {
    (void)state;
    for (size_t i = 0; i < table->general_count; i++) {
        const mxfp4_general *general = &table->generals[i];
        if (general->operation & OP_PACKED)
            continue;
        mxfp4_context *alone = only(general);
        size_t n = table->kernels[general->kernel].cost.tile_n + 19;
        assert_product_is_exact(alone, &(product){general->operation,
                                                  {3, rising_staircase, varied_powers},
                                                  {n, staircase, varied_powers},
                                                  9 * BLOCK});
        mxfp4_close(alone);
    }
}

/* More tiles than a GPU has compute units, so that a persistent workgroup takes a second. */
static void many_tiles_of_the_largest_kernel_are_right(void **state) {
    (void)state;
    const mxfp4_general *largest = &table->generals[table->general_count - 1];
    while (largest->operation != DEEPSEEK)
        largest--;
    mxfp4_context *alone = only(largest);
    verdict result =
        verify_spec(&(problem_spec){.operation = DEEPSEEK, .m = 2100, .n = 900, .k = 160}, alone);
    if (result.outcome != OUTCOME_OK)
        fail_msg("%s", result.reason);
    mxfp4_close(alone);
}

/* Values with full significands, whose sums depend on their order. */
static uint32_t irregular(unsigned type, size_t row, size_t column) {
    return encode_number(type, 1.75 + sin((double)(row * 7919 + column)));
}

static void batch_invariant_kernels_give_the_same_bits(void **state) {
    (void)state;
    enum { N = 24 };
    for (size_t i = 0; i < operation_count; i++) {
        float *first = NULL;
        for (size_t j = 0, m = 1; j < table->general_count; j++) {
            if (table->generals[j].operation != operations[i] || !table->generals[j].batch_invariant)
                continue;
            mxfp4_context *alone = only(&table->generals[j]);
            float *c = run_product(
                alone, &(product){operations[i], {m, irregular, irregular}, {N, irregular, irregular}, 1056});
            mxfp4_close(alone);
            m += 9;
            if (!first) {
                first = c;
                continue;
            }
            assert_memory_equal(c, first, N * sizeof *c);
            test_free(c);
        }
        assert_non_null(first);
        test_free(first);
    }
}

/* A NaN among the expected values would let any wrong sum pass there. */
static void random_test_data_holds_no_nan(void **state) {
    (void)state;
    static const problem_data kinds[] = {DATA_EXACT, DATA_WIDE, DATA_EXTREME};
    for (size_t i = 0; i < 3 * operation_count; i++) {
        problem_spec spec = {
            .operation = operations[i / 3], .m = 16, .n = 16, .k = 512, .data = kinds[i % 3]};
        operand a = {0}, b = {0};
        pool_product made;
        assert_true(operand_create(&a, &spec, &(operand_role){.is_a = true}) &&
                    operand_create(&b, &spec, &(operand_role){0}));
        assert_true(pool_product_create(&made, &a, &b));
        for (size_t pair = 0; pair < a.pool_rows * b.pool_rows; pair++)
            assert_true(isfinite(made.magnitudes[pair]));
        pool_product_free(&made);
        operand_free(&a);
        operand_free(&b);
    }
}

#define ASSERT_REFUSED(status, change)                                                                       \
    do {                                                                                                     \
        mxfp4_gemm_args args = good;                                                                         \
        change;                                                                                              \
        assert_int_equal(mxfp4_gemm(context, &args), status);                                                \
    } while (0)

/* A has 5 x 3 scales, and B has 2 x 3. */
static void wrong_scale_sizes_and_strides_are_refused(void **state) {
    (void)state;
    problem *made = problem_create(&(problem_spec){.operation = DEEPSEEK, .m = 5, .n = 129, .k = 288});
    mxfp4_gemm_args good;
    assert_int_equal(problem_arguments(made, context, 5, &good), MXFP4_OK);
    assert_int_equal(verify_problem(made, context, 5, 1).outcome, OUTCOME_OK);
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_TOO_SMALL, args.a_scale_bytes = 5 * 2 * sizeof(float));
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_TOO_SMALL, args.b_scale_bytes = 1 * 3 * sizeof(float));
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_TOO_SMALL, args.a_scale_row_stride = 4);
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_STRIDE, args.a_scale_row_stride = 2);
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_STRIDE, (args.a_scale_row_stride = 1, args.a_scale_group_stride = 4));
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_STRIDE, args.b_scale_row_stride = 1);
    ASSERT_REFUSED(MXFP4_ERROR_SCALE_STRIDE, args.b_scale_group_stride = -1);
    ASSERT_REFUSED(MXFP4_ERROR_MISALIGNED_SCALE, args.b_scale = (const char *)good.b_scale + 2);
    ASSERT_REFUSED(MXFP4_ERROR_NULL_A_SCALE, args.a_scale = NULL);
    ASSERT_REFUSED(MXFP4_ERROR_NULL_B_SCALE, args.b_scale = NULL);
    ASSERT_REFUSED(MXFP4_ERROR_FORMAT, args.a_format.group_k = 64);
    ASSERT_REFUSED(MXFP4_ERROR_FORMAT, args.a_format.group_rows = 128);
    ASSERT_REFUSED(MXFP4_ERROR_FORMAT, args.b_format.group_rows = 48);
    ASSERT_REFUSED(MXFP4_ERROR_FORMAT, args.b_format.type = MXFP4_TYPE_BF8);
    ASSERT_REFUSED(MXFP4_ERROR_LAYOUT, args.b_layout = MXFP4_LAYOUT_PACKED);
    problem_destroy(made);
}

static void a_format_that_was_left_out_says_how_to_include_it(void **state) {
    (void)state;
    const mxfp4_general *other = table->generals;
    while (other->operation == DEEPSEEK)
        other++;
    mxfp4_context *without = only(other);
    verdict result = verify_spec(&(problem_spec){.operation = DEEPSEEK, .m = 1, .n = 16, .k = 128}, without);
    assert_int_equal(result.outcome, OUTCOME_REFUSED);
    assert_non_null(strstr(result.reason, "configs/block_scaled.lua"));
    mxfp4_close(without);
}

/* An argument is a pattern for the names of the tests to run. */
int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_general_kernel_conforms),
        cmocka_unit_test(every_code_of_every_operand_has_its_value),
        cmocka_unit_test(every_code_of_every_scale_has_its_value),
        cmocka_unit_test(fp8_is_ocp_and_not_fnuz),
        cmocka_unit_test(int4_is_offset_binary_with_the_even_k_high),
        cmocka_unit_test(columns_are_in_order_in_every_tile),
        cmocka_unit_test(many_tiles_of_the_largest_kernel_are_right),
        cmocka_unit_test(batch_invariant_kernels_give_the_same_bits),
        cmocka_unit_test(random_test_data_holds_no_nan),
        cmocka_unit_test(wrong_scale_sizes_and_strides_are_refused),
        cmocka_unit_test(a_format_that_was_left_out_says_how_to_include_it),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, open_archive, close_archive);
}
