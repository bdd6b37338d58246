/* A bad call gets the status that names its cause, and launches nothing. */
#include "testing.h"

#include "operation.h"
#include "recording_runtime.h"

static mxfp4_context *context;
static _Alignas(16) char memory[32];

static const uint32_t FP8_OPERATION = OP(TYPE_FP8, TYPE_FP32, TYPE_FP8, TYPE_FP32, 7, 7);

static int set_up(void **state) {
    (void)state;
    static mxfp4_kernel kernel;
    static mxfp4_general generals[4];
    static const mxfp4_table table = {
        .kernels = &kernel, .kernel_count = 1, .generals = generals, .general_count = 4};
    const uint32_t operations[] = {OP_W4A4, OP_W4A4_PREQUANT, OP_W4A16, FP8_OPERATION};
    kernel = tiled_kernel("kernel", 16, 16, 1);
    kernel.workspace[0] = (mxfp4_extent){.scale = 4, .m = 1, .n = 1};
    for (size_t i = 0; i < COUNT(generals); i++)
        generals[i] = (mxfp4_general){.operation = operations[i], .max_m = UINT32_MAX, .max_n = UINT32_MAX};
    return mxfp4_open_table(0, &table, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

/* Applies `change` to a copy of `base`, which is a valid call. */
#define assert_call(function, base, change, status)                                                          \
    do {                                                                                                     \
        __typeof__(base) args = (base);                                                                      \
        change;                                                                                              \
        launch_count = 0;                                                                                    \
        assert_status(function(context, &args), status);                                                     \
        assert_int_equal(launch_count, (status) == MXFP4_OK && args.m > 0);                                  \
    } while (0)

#define assert_gemm(change, status) assert_call(mxfp4_gemm, imaginary_call(8, 40, 256), change, status)

static void dimensions(void **state) {
    (void)state;
    assert_gemm((void)0, MXFP4_OK);
    assert_gemm(args.k = 48, MXFP4_ERROR_K_MULTIPLE);
    assert_gemm(args.m = -1, MXFP4_ERROR_DIMENSION);
    assert_gemm(args.n = 0, MXFP4_ERROR_DIMENSION);
    assert_gemm(args.k = 0, MXFP4_ERROR_DIMENSION);
    assert_gemm(args.k = INT64_MIN, MXFP4_ERROR_DIMENSION);
    assert_gemm(args.m = INT64_MAX, MXFP4_ERROR_TOO_LARGE);
    assert_gemm(args.n = (INT64_C(1) << 32) + 40, MXFP4_ERROR_TOO_LARGE);
    assert_gemm(args.k = MXFP4_MAX_DIMENSION, MXFP4_OK);
    assert_gemm(args.k = MXFP4_MAX_DIMENSION + 32, MXFP4_ERROR_TOO_LARGE);
    assert_gemm(args.n = 16 * 65536, MXFP4_ERROR_TOO_LARGE); /* the recording runtime's grid limit */
}

static void pointers(void **state) {
    (void)state;
    assert_gemm(args.a = NULL, MXFP4_ERROR_NULL_A);
    assert_gemm(args.b = NULL, MXFP4_ERROR_NULL_B);
    assert_gemm(args.b_scale = NULL, MXFP4_ERROR_NULL_B_SCALE);
    assert_gemm(args.c = NULL, MXFP4_ERROR_NULL_C);
    assert_gemm(args.a = memory + 8, MXFP4_ERROR_MISALIGNED_A);
    assert_gemm(args.b = memory + 8, MXFP4_ERROR_MISALIGNED_B);
    assert_gemm(args.b_scale = memory + 4, MXFP4_ERROR_MISALIGNED_SCALE);
    assert_gemm(args.c = memory + 1, MXFP4_ERROR_MISALIGNED_C);
    assert_gemm(args.c = memory + 2, MXFP4_OK);
    assert_gemm((args.c = memory + 2, args.c_type = MXFP4_TYPE_FP32), MXFP4_ERROR_MISALIGNED_C);
    assert_gemm((args.bias = memory + 2, args.bias_type = MXFP4_TYPE_FP32), MXFP4_ERROR_MISALIGNED_BIAS);
    assert_gemm(args.workspace = memory + 8, MXFP4_ERROR_MISALIGNED_WORKSPACE);
    assert_gemm(args.workspace = NULL, MXFP4_ERROR_WORKSPACE_TOO_SMALL);
    assert_gemm(args.workspace_bytes = 4 * 8 * 40 - 1, MXFP4_ERROR_WORKSPACE_TOO_SMALL);
    assert_gemm(args.workspace_bytes = 4 * 8 * 40, MXFP4_OK);

    mxfp4_gemm_args args = imaginary_call(8, 40, 256);
    assert_status(mxfp4_gemm(NULL, &args), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_gemm(context, NULL), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_workspace_bytes(context, &args, NULL), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_explain(context, &args, NULL), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_explain(context, &args, &(mxfp4_explanation){0}), MXFP4_ERROR_STRUCT_SIZE);
}

static void an_empty_batch_needs_no_buffers(void **state) {
    (void)state;
    assert_gemm((args.m = 0, args.a = args.c = args.workspace = NULL), MXFP4_OK);
    assert_gemm((args.m = 0, args.a = args.c = NULL, args.a_format.type = MXFP4_TYPE_FP4), MXFP4_OK);
    assert_gemm((args.m = 0, args.k = 48), MXFP4_ERROR_K_MULTIPLE);
}

static void options(void **state) {
    (void)state;
    assert_gemm(args.a_stride = 248, MXFP4_ERROR_STRIDE);
    assert_gemm(args.a_stride = 260, MXFP4_ERROR_MISALIGNED_A);
    assert_gemm(args.c_stride = -40, MXFP4_ERROR_STRIDE);
    assert_gemm(args.c_stride = (INT64_C(1) << 62) + 40, MXFP4_ERROR_TOO_LARGE);
    assert_gemm(args.b_stride = 256, MXFP4_ERROR_LAYOUT);
    assert_gemm(args.c_type = MXFP4_TYPE_FP8, MXFP4_ERROR_OUTPUT_TYPE);
    assert_gemm(args.bias_type = MXFP4_TYPE_FP16, MXFP4_ERROR_BIAS_TYPE);
    assert_gemm(memset(&args.scale_rule, 0xFF, sizeof args.scale_rule), MXFP4_ERROR_SCALE_RULE);
    assert_gemm(args.a_scale_layout = MXFP4_LAYOUT_PACKED, MXFP4_ERROR_LAYOUT);
    assert_gemm(args.b_scale_bytes = 64 * 8 - 1, MXFP4_ERROR_SCALE_TOO_SMALL);
}

static void no_operation_is_swapped_in(void **state) {
    (void)state;
    assert_gemm(args.a_scale = memory, MXFP4_ERROR_FORMAT);
    assert_gemm(args.a_format.type = MXFP4_TYPE_FP4, MXFP4_ERROR_NULL_A_SCALE);
    assert_gemm(args.a_format.type = MXFP4_TYPE_FP16, MXFP4_ERROR_FORMAT);
    assert_gemm(args.b_format.group_k = 48, MXFP4_ERROR_FORMAT);
    assert_gemm(args.b_layout = MXFP4_LAYOUT_PLAIN, MXFP4_ERROR_FORMAT);
    assert_gemm((args.b_layout = MXFP4_LAYOUT_PLAIN, args.keep_a = 1), MXFP4_ERROR_FORMAT_NOT_BUILT);
    assert_gemm((args.a_format.type = MXFP4_TYPE_FP4, args.a_scale = memory, args.a_stride = 257),
                MXFP4_ERROR_MISALIGNED_A);
}

static void quantize_a_chooses_the_operation(void **state) {
    (void)state;
    assert_gemm(args.quantize_a = MXFP4_TYPE_BF16, MXFP4_OK);
    assert_gemm(args.quantize_a = MXFP4_TYPE_FP4, MXFP4_OK);
    assert_gemm(args.quantize_a = MXFP4_TYPE_FP8, MXFP4_ERROR_FORMAT_NOT_BUILT);
    assert_gemm(args.quantize_a = MXFP4_TYPE_FP16, MXFP4_ERROR_QUANTIZE_A);
    assert_gemm(args.quantize_a = MXFP4_TYPE_FP4 + (INT64_C(1) << 32), MXFP4_ERROR_QUANTIZE_A);
    assert_gemm((args.quantize_a = MXFP4_TYPE_FP8, args.keep_a = 1), MXFP4_ERROR_QUANTIZE_A);
    assert_gemm((args.quantize_a = MXFP4_TYPE_FP8, args.a_format.type = MXFP4_TYPE_FP4),
                MXFP4_ERROR_QUANTIZE_A);
}

static void every_operation_can_be_asked_for(void **state) {
    (void)state;
    uint32_t operations[MXFP4_MAX_OPERATIONS], found;
    size_t count = mxfp4_list_operations(operations);
    assert_int_equal(count, 61);
    for (size_t i = 0; i < count; i++) {
        if (mxfp4_kind_of(operations[i]) != MXFP4_KIND_DENSE)
            continue;
        mxfp4_gemm_args args = {0};
        describe_operation(operations[i], &args);
        assert_status(mxfp4_operation_of(&args, &found), MXFP4_OK);
        assert_int_equal(found, operations[i]);
    }
}

static void defaults_mean_what_they_stand_for(void **state) {
    (void)state;
    for (int keep_a = 0; keep_a <= 2; keep_a++) {
        uint32_t implied, spelt_out;
        mxfp4_gemm_args args = {.keep_a = keep_a};
        assert_status(mxfp4_operation_of(&args, &implied), MXFP4_OK);
        args.b_format = (mxfp4_format){MXFP4_TYPE_FP4, MXFP4_TYPE_E8M0, 1, 32};
        assert_status(mxfp4_operation_of(&args, &spelt_out), MXFP4_OK);
        assert_int_equal(implied, spelt_out);
    }
}

static void scale_arrays(void **state) {
    (void)state;
    mxfp4_gemm_args fp8 = imaginary_call(8, 300, 416);
    describe_operation(FP8_OPERATION, &fp8);
    fp8.a_scale = memory;
    assert_call(mxfp4_gemm, fp8, (args.a_scale_bytes = 8 * 4 * 4, args.b_scale_bytes = 3 * 4 * 4), MXFP4_OK);
    assert_call(mxfp4_gemm, fp8, args.a_scale_bytes = 8 * 3 * 4, MXFP4_ERROR_SCALE_TOO_SMALL);
    assert_call(mxfp4_gemm, fp8, args.b_scale_bytes = 2 * 4 * 4, MXFP4_ERROR_SCALE_TOO_SMALL);
    assert_call(mxfp4_gemm, fp8, args.a_scale = memory + 2, MXFP4_ERROR_MISALIGNED_SCALE);
    assert_call(mxfp4_gemm, fp8, args.a_scale_row_stride = 3, MXFP4_ERROR_SCALE_STRIDE);
    assert_call(mxfp4_gemm, fp8, args.b_scale_group_stride = -1, MXFP4_ERROR_SCALE_STRIDE);
    assert_call(mxfp4_gemm, fp8, (args.a_scale_row_stride = 1, args.a_scale_group_stride = 7),
                MXFP4_ERROR_SCALE_STRIDE);
    assert_call(mxfp4_gemm, fp8, (args.a_scale_row_stride = 1, args.a_scale_group_stride = 8), MXFP4_OK);
    assert_call(mxfp4_gemm, fp8, args.b_scale_row_stride = INT64_MAX, MXFP4_ERROR_TOO_LARGE);
}

static void struct_sizes(void **state) {
    (void)state;
    assert_gemm(args.size = 0, MXFP4_ERROR_STRUCT_SIZE);
    assert_gemm(args.size = offsetof(mxfp4_gemm_args, stream), MXFP4_ERROR_STRUCT_SIZE);
    assert_gemm((args.size = offsetof(mxfp4_gemm_args, a_stride), args.a_stride = -1), MXFP4_OK);
    struct {
        mxfp4_gemm_args known;
        size_t later_field;
    } newer = {imaginary_call(8, 40, 256), 0};
    newer.known.size = sizeof newer;
    assert_status(mxfp4_gemm(context, &newer.known), MXFP4_OK);
    newer.later_field = 1;
    assert_status(mxfp4_gemm(context, &newer.known), MXFP4_ERROR_STRUCT_SIZE);
}

static void each_status_has_its_own_text(void **state) {
    (void)state;
    for (int a = MXFP4_OK; a <= MXFP4_ERROR_QUANTIZE_OVERLAP; a++)
        for (int b = a + 1; b <= MXFP4_ERROR_QUANTIZE_OVERLAP + 1; b++)
            assert_string_not_equal(mxfp4_status_string((mxfp4_status)a),
                                    mxfp4_status_string((mxfp4_status)b));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(dimensions),
                                       cmocka_unit_test(pointers),
                                       cmocka_unit_test(an_empty_batch_needs_no_buffers),
                                       cmocka_unit_test(options),
                                       cmocka_unit_test(no_operation_is_swapped_in),
                                       cmocka_unit_test(quantize_a_chooses_the_operation),
                                       cmocka_unit_test(every_operation_can_be_asked_for),
                                       cmocka_unit_test(defaults_mean_what_they_stand_for),
                                       cmocka_unit_test(scale_arrays),
                                       cmocka_unit_test(struct_sizes),
                                       cmocka_unit_test(each_status_has_its_own_text)};
    return cmocka_run_group_tests_name("arguments", tests, set_up, tear_down);
}
