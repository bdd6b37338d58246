/* A bad call of mxfp4_quantize gets the status that names its cause, and launches nothing. */
#include "testing.h"

#include "recording_runtime.h"

#include <math.h>

enum { M = 3, K = 64, ROW_BYTES = 2 * K };
enum { X = 1, CODES, SCALES, WEIGHT, RESIDUAL, RESIDUAL_OUT, UP, UNQUANTIZED };

static mxfp4_context *context;

/* Arrays are 2^32 bytes apart, and nothing touches them. */
static void *address(uintptr_t array, intptr_t offset) {
    return (void *)((array << 32) + offset); // NOLINT(performance-no-int-to-ptr)
}

static int set_up(void **state) {
    (void)state;
    static const mxfp4_kernel kernel = {
        .launch_count = 3,
        .launches = {{.symbol = "plain", .grid = {{.scale = 1, .m = 4}}, .threads = 128},
                     {.symbol = "gate", .grid = {{.scale = 1, .m = 2}}, .threads = 128},
                     {.symbol = "norm", .grid = {{.scale = 1, .m = 1}}, .threads = 1024}}};
    static const mxfp4_table table = {.kernels = &kernel, .kernel_count = 1};
    return mxfp4_open_table(0, &table, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

static mxfp4_quantize_args plain(void) {
    return (mxfp4_quantize_args){.size = sizeof(mxfp4_quantize_args),
                                 .m = M,
                                 .k = K,
                                 .x = address(X, 0),
                                 .codes = address(CODES, 0),
                                 .scales = address(SCALES, 1)};
}

static mxfp4_quantize_args norm(void) {
    mxfp4_quantize_args args = plain();
    args.norm_weight = address(WEIGHT, 0);
    args.epsilon = 1e-6F;
    args.residual = address(RESIDUAL, 0);
    args.residual_out = address(RESIDUAL_OUT, 0);
    args.unquantized = address(UNQUANTIZED, 0);
    return args;
}

static mxfp4_quantize_args gate(void) {
    mxfp4_quantize_args args = plain();
    args.up = address(UP, 0);
    return args;
}

static void expect(const mxfp4_quantize_args *args, mxfp4_status status, const char *launch) {
    launch_count = 0;
    assert_status(mxfp4_quantize(context, args), status);
    assert_int_equal(launch_count, status == MXFP4_OK && args->m > 0);
    if (launch_count)
        assert_string_equal(recorded[0].symbol, launch);
}

/* Applies `change` to a valid call of that kind. */
#define assert_quantize(kind, change, status) (args = kind(), change, expect(&args, status, #kind))

static void plain_arguments(void **state) {
    (void)state;
    mxfp4_quantize_args args;
    assert_quantize(plain, (void)0, MXFP4_OK);
    assert_quantize(plain, (args.m = 0, args.x = args.codes = args.scales = NULL), MXFP4_OK);
    assert_quantize(plain, args.k = 48, MXFP4_ERROR_K_MULTIPLE);
    assert_quantize(plain, args.x = NULL, MXFP4_ERROR_NULL_A);
    assert_quantize(plain, args.scales = NULL, MXFP4_ERROR_NULL_C);
    assert_quantize(plain, args.x_stride = 68, MXFP4_ERROR_MISALIGNED_A);
    assert_quantize(plain, args.codes = address(CODES, 8), MXFP4_ERROR_MISALIGNED_C);
    assert_quantize(plain, args.scale_layout = MXFP4_LAYOUT_PACKED, MXFP4_ERROR_MISALIGNED_SCALE);
    assert_quantize(plain, args.type = MXFP4_TYPE_BF8, MXFP4_ERROR_QUANTIZED_TYPE);
    assert_quantize(plain, (args.type = MXFP4_TYPE_FP8, args.scale_layout = MXFP4_LAYOUT_PACKED),
                    MXFP4_ERROR_LAYOUT);
}

static void what_lies_past_an_older_struct_is_not_read(void **state) {
    (void)state;
    mxfp4_quantize_args args = norm();
    args.type = MXFP4_TYPE_FP8;
    args.size = offsetof(mxfp4_quantize_args, type);
    expect(&args, MXFP4_OK, "plain");
    assert_int_equal(recorded[0].quantize.options & OPTION_TO_FP8, 0);
    assert_quantize(plain, args.size = 0, MXFP4_ERROR_STRUCT_SIZE);
}

static void steps(void **state) {
    (void)state;
    mxfp4_quantize_args args;
    assert_quantize(norm, args.residual = args.residual_out = args.unquantized = NULL, MXFP4_OK);
    assert_quantize(norm, (args.m = 0, args.x = args.residual = NULL), MXFP4_OK);
    assert_quantize(gate, (args.m = 0, args.up = NULL, args.gate = MXFP4_GATE_SITU), MXFP4_OK);
    assert_quantize(norm, args.up = address(UP, 0), MXFP4_ERROR_FUSED_STEP);
    assert_quantize(norm, args.gate = MXFP4_GATE_SITU, MXFP4_ERROR_FUSED_STEP);
    assert_quantize(norm, (args.norm_weight = NULL, args.epsilon = 0), MXFP4_ERROR_FUSED_STEP);
    assert_quantize(gate, args.epsilon = 1, MXFP4_ERROR_FUSED_STEP);
    assert_quantize(plain, args.gate_limit = 7, MXFP4_ERROR_FUSED_STEP);
    assert_quantize(plain, args.unquantized = address(UNQUANTIZED, 0), MXFP4_ERROR_FUSED_STEP);
    assert_quantize(norm, args.residual = NULL, MXFP4_ERROR_RESIDUAL);
    assert_quantize(norm, args.residual_out = NULL, MXFP4_ERROR_RESIDUAL);
    const float epsilons[] = {0, -1, 1e-40F, INFINITY, NAN};
    for (size_t i = 0; i < COUNT(epsilons); i++)
        assert_quantize(norm, args.epsilon = epsilons[i], MXFP4_ERROR_EPSILON);
    assert_quantize(norm, args.k = MXFP4_MAX_NORM_K, MXFP4_OK);
    assert_quantize(norm, args.k = MXFP4_MAX_NORM_K + 32, MXFP4_ERROR_NORM_TOO_LARGE);
    assert_quantize(gate, args.k = MXFP4_MAX_DIMENSION, MXFP4_OK);
    assert_quantize(gate, args.gate = (mxfp4_gate)4, MXFP4_ERROR_GATE);
    assert_quantize(gate, args.gate_alpha = 2, MXFP4_ERROR_GATE);
}

static void rows(void **state) {
    (void)state;
    mxfp4_quantize_args args;
    assert_quantize(gate, args.up = address(UP, 8), MXFP4_ERROR_MISALIGNED_ROWS);
    assert_quantize(norm, args.norm_weight = address(WEIGHT, 2), MXFP4_ERROR_MISALIGNED_ROWS);
    assert_quantize(norm, args.residual = address(RESIDUAL, 8), MXFP4_ERROR_MISALIGNED_ROWS);
    assert_quantize(norm, args.residual_out_stride = K + 4, MXFP4_ERROR_MISALIGNED_ROWS);
    assert_quantize(norm, args.unquantized_stride = K - 8, MXFP4_ERROR_STRIDE);
    assert_quantize(norm, args.residual_stride = MXFP4_MAX_ROW_BYTES, MXFP4_ERROR_TOO_LARGE);
}

static void overlaps(void **state) {
    (void)state;
    const mxfp4_status refused = MXFP4_ERROR_QUANTIZE_OVERLAP;
    mxfp4_quantize_args args;
    assert_quantize(norm, (args.residual_out = address(RESIDUAL, 0), args.unquantized = address(X, 0)),
                    MXFP4_OK);
    assert_quantize(norm, args.residual = args.x, MXFP4_OK);
    assert_quantize(gate, args.unquantized = address(UP, 0), MXFP4_OK);
    assert_quantize(norm, args.residual_out = args.unquantized = address(X, 0), refused);
    assert_quantize(norm, args.residual_out = address(RESIDUAL, ROW_BYTES), refused);
    assert_quantize(norm, (args.residual_out = address(X, 0), args.x_stride = K + 8), refused);
    assert_quantize(norm, (args.m = 1, args.unquantized = address(WEIGHT, 0)), refused);
    assert_quantize(plain, args.codes = address(X, 0), refused);
    assert_quantize(plain, args.scales = address(CODES, M * K / 2), MXFP4_OK);
    assert_quantize(plain, args.scales = address(CODES, M * K / 2 - 1), refused);
    assert_quantize(plain, (args.scales = address(CODES, M * K / 2), args.type = MXFP4_TYPE_FP8), refused);
    assert_quantize(plain, (args.scales = address(X, -240), args.scale_layout = MXFP4_LAYOUT_PACKED),
                    refused);

    /* In the gaps between rows. */
    assert_quantize(plain, (args.x_stride = K + 48, args.codes = address(X, ROW_BYTES)), MXFP4_OK);
    assert_quantize(plain, (args.x_stride = K + 40, args.codes = address(X, ROW_BYTES)), refused);
    assert_quantize(
        gate, (args.x_stride = args.unquantized_stride = K + K, args.unquantized = address(X, ROW_BYTES)),
        MXFP4_OK);
    assert_quantize(
        gate,
        (args.x_stride = args.unquantized_stride = K + K, args.unquantized = address(X, ROW_BYTES + 16)),
        refused);
}

static void a_later_slab_starts_at_its_own_rows(void **state) {
    (void)state;
    const intptr_t first = MAX_LAUNCH_ROWS;
    mxfp4_quantize_args args = norm();
    args.m = first + 5;
    args.type = MXFP4_TYPE_FP8;
    args.residual_stride = K + 8;
    args.residual_out_stride = K + 16;
    args.unquantized_stride = K + 24;
    launch_count = 0;
    assert_status(mxfp4_quantize(context, &args), MXFP4_OK);
    assert_int_equal(launch_count, 2);
    const mxfp4_quantize_kernel_args *slab = &recorded[1].quantize;
    assert_int_equal(recorded[0].grid[0], first);
    assert_int_equal(slab->m, 5);
    assert_ptr_equal(slab->x, address(X, first * ROW_BYTES));
    assert_ptr_equal(slab->codes, address(CODES, first * K));
    assert_ptr_equal(slab->scales, address(SCALES, 1 + first * K / 32));
    assert_ptr_equal(slab->norm_weight, args.norm_weight);
    assert_ptr_equal(slab->residual, address(RESIDUAL, first * (ROW_BYTES + 16)));
    assert_ptr_equal(slab->residual_out, address(RESIDUAL_OUT, first * (ROW_BYTES + 32)));
    assert_ptr_equal(slab->unquantized, address(UNQUANTIZED, first * (ROW_BYTES + 48)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_arguments), cmocka_unit_test(what_lies_past_an_older_struct_is_not_read),
        cmocka_unit_test(steps),           cmocka_unit_test(rows),
        cmocka_unit_test(overlaps),        cmocka_unit_test(a_later_slab_starts_at_its_own_rows)};
    return cmocka_run_group_tests_name("quantiser's arguments", tests, set_up, tear_down);
}
