/* The built archive of any target, through its public API, on whatever device is present. */
#include "testing.h"

#include "numbers.h"
#include "random.h"

#include <stdlib.h>

static const uint32_t operations[] = {OP_W4A4, OP_W4A4_PREQUANT, OP_W4A16, OP_W4A8, OP_W4A8_PREQUANT};
static mxfp4_context *context;
static device_facts facts;

static int set_up(void **state) {
    (void)state;
    if (!device_open(0, &facts))
        print_error("%s\n", device_error());
    return mxfp4_open(0, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

static void seeded_shapes_and_options(void **state) {
    (void)state;
    const mxfp4_type c_types[] = {MXFP4_TYPE_BF16, MXFP4_TYPE_FP16, MXFP4_TYPE_FP32};
    const mxfp4_type bias_types[] = {MXFP4_TYPE_DEFAULT, MXFP4_TYPE_BF16, MXFP4_TYPE_FP32};
    int scale = facts.real_gpu ? 10 : 1;
    for (uint64_t seed = 0; seed < (facts.simulated ? 30U : 150U); seed++) {
        uint64_t random = seed;
        problem_spec spec = {.operation = operations[seed % COUNT(operations)],
                             .seed = seed,
                             .data = (problem_data)(seed / COUNT(operations) % 6)};
        spec.m = 1 + (int64_t)(next_random(&random) % (seed % 4 ? 20 : 150 * scale));
        spec.n = 1 + (int64_t)(next_random(&random) % (300 * scale));
        spec.k = 32 * (1 + (int64_t)(next_random(&random) % (24 * scale)));
        spec.c_type = c_types[next_random(&random) % 3];
        spec.bias_type = bias_types[next_random(&random) % 3];
        spec.scale_rule = (mxfp4_scale_rule)(next_random(&random) % 4);
        spec.a_scale_layout = (mxfp4_layout)(next_random(&random) % 3);
        spec.batch_invariant = next_random(&random) % 4 == 0;
        spec.a_scales_128 = next_random(&random) % 2;
        spec.strided = next_random(&random) % 2;
        verdict result = verify_spec(&spec, context);
        if (result.outcome != OUTCOME_OK)
            fail_msg("seed %d, %d,%d,%d: %s", (int)seed, (int)spec.m, (int)spec.n, (int)spec.k,
                     result.reason);
    }
}

static void more_rows_than_one_launch_takes(void **state) {
    (void)state;
    assert_verified(verify_spec(&(problem_spec){.operation = OP_W4A4_PREQUANT,
                                                .m = 32800,
                                                .n = 3,
                                                .k = 32,
                                                .a_scale_layout = MXFP4_LAYOUT_PACKED},
                                context));
}

static void row_zero(problem *made, int64_t m, float *row) {
    mxfp4_gemm_args args;
    assert_status(problem_arguments(made, context, m, &args), MXFP4_OK);
    assert_status(mxfp4_gemm(context, &args), MXFP4_OK);
    assert_true(device_wait(args.stream) && device_download(row, args.c, args.n * sizeof *row));
}

static void a_batch_invariant_row_keeps_its_bits(void **state) {
    (void)state;
    enum { MOST_N = 512 };
    const int64_t batches[] = {17, 64, facts.real_gpu ? 2048 : 260};
    for (size_t i = 0; i < COUNT(operations); i++) {
        problem_spec spec = {.operation = operations[i],
                             .m = batches[2],
                             .n = facts.real_gpu ? MOST_N : 32,
                             .k = facts.real_gpu ? 7168 : 2048,
                             .data = DATA_WIDE,
                             .c_type = MXFP4_TYPE_FP32,
                             .batch_invariant = true};
        problem *made = problem_create(&spec);
        assert_non_null(made);
        float alone[MOST_N], in_batch[MOST_N];
        row_zero(made, 1, alone);
        for (size_t batch = 0; batch < COUNT(batches); batch++) {
            row_zero(made, batches[batch], in_batch);
            assert_memory_equal(alone, in_batch, spec.n * sizeof *alone);
        }
        problem_destroy(made);
    }
}

/* Rows 8 MiB apart reach past 4 GiB with little arithmetic, and few pages touched. */
static void outputs_past_4_gib(void **state) {
    (void)state;
    enum { M = 530, N = 24 };
    uint8_t *c = device_allocate((size_t)M * MXFP4_MAX_ROW_BYTES);
    problem *made = problem_create(&(problem_spec){.operation = OP_W4A4, .m = M, .n = N, .k = 64});
    if (!c || !made) {
        fail_msg("%s", device_error());
        return;
    }
    assert_verified(verify_problem(made, context, M, 1));
    mxfp4_gemm_args args;
    static uint16_t dense[M][N];
    assert_status(problem_arguments(made, context, M, &args), MXFP4_OK);
    assert_true(device_download(dense, args.c, sizeof dense));
    args.c = c;
    args.c_stride = MXFP4_MAX_ROW_BYTES / 2;
    assert_status(mxfp4_gemm(context, &args), MXFP4_OK);
    assert_true(device_wait(args.stream));
    for (size_t row = 0; row < M; row++) {
        uint16_t far[N];
        assert_true(device_download(far, c + row * MXFP4_MAX_ROW_BYTES, sizeof far));
        assert_memory_equal(far, dense[row], sizeof far);
    }
    problem_destroy(made);
    device_free(c);
}

static void whole_prefill_shapes(void **state) {
    (void)state;
    if (!facts.real_gpu)
        skip();
    assert_verified(
        verify_spec(&(problem_spec){.operation = OP_W4A4, .m = 20480, .n = 106496, .k = 256}, context));
    assert_verified(
        verify_spec(&(problem_spec){.operation = OP_W4A4, .m = 32800, .n = 2112, .k = 7168}, context));
    assert_verified(
        verify_spec(&(problem_spec){.operation = OP_W4A16, .m = 8192, .n = 2880, .k = 2880}, context));
}

static void a_refused_call_leaves_c_untouched(void **state) {
    (void)state;
    problem *made = problem_create(&(problem_spec){.operation = OP_W4A4, .m = 4, .n = 16, .k = 64});
    mxfp4_gemm_args args;
    uint8_t before[4 * 16 * 2], after[sizeof before];
    assert_status(problem_arguments(made, context, 4, &args), MXFP4_OK);
    assert_true(device_upload(args.c, memset(before, 0x5A, sizeof before), sizeof before));
    args.k = 48;
    assert_status(mxfp4_gemm(context, &args), MXFP4_ERROR_K_MULTIPLE);
    assert_true(device_wait(args.stream) && device_download(after, args.c, sizeof after));
    assert_memory_equal(before, after, sizeof before);
    problem_destroy(made);
}

static void a_missing_device_is_named(void **state) {
    (void)state;
    mxfp4_context *other = context;
    assert_status(mxfp4_open(1000, &other), MXFP4_ERROR_NO_DEVICE);
    assert_null(other);
    assert_status(mxfp4_open(-1, &other), MXFP4_ERROR_NO_DEVICE);
    assert_status(mxfp4_open(0, NULL), MXFP4_ERROR_NULL_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(seeded_shapes_and_options),
                                       cmocka_unit_test(more_rows_than_one_launch_takes),
                                       cmocka_unit_test(a_batch_invariant_row_keeps_its_bits),
                                       cmocka_unit_test(outputs_past_4_gib),
                                       cmocka_unit_test(whole_prefill_shapes),
                                       cmocka_unit_test(a_refused_call_leaves_c_untouched),
                                       cmocka_unit_test(a_missing_device_is_named)};
    return cmocka_run_group_tests_name("archive", tests, set_up, tear_down);
}
