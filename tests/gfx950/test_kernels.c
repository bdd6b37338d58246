/* What the conformance cases leave to this target, on each dense general kernel of the archive. */
#include "../core/testing.h"

#include "abi.h"
#include "archive_kernel.h"
#include "operation.h"

#include <stdlib.h>

/* One kernel, opened. */
typedef struct subject {
    const mxfp4_general *general;
    const mxfp4_cost *tiling;
    mxfp4_single_table table;
    mxfp4_context *context;
} subject;

static void open_subject(subject *kernel, const mxfp4_general *general) {
    kernel->general = general;
    kernel->tiling = &mxfp4_builtin_table.kernels[general->kernel].cost;
    assert_status(open_general_kernel(general, &kernel->table, &kernel->context), MXFP4_OK);
}

static void on_each_kernel(void (*check)(const subject *)) {
    assert_true(mxfp4_builtin_table.general_count > 0);
    for (size_t i = 0; i < mxfp4_builtin_table.general_count; i++) {
        if (mxfp4_kind_of(mxfp4_builtin_table.generals[i].operation) != MXFP4_KIND_DENSE)
            continue;
        subject kernel;
        open_subject(&kernel, &mxfp4_builtin_table.generals[i]);
        check(&kernel);
        mxfp4_close(kernel.context);
    }
}

static void assert_right(const subject *kernel, verdict result) {
    if (result.outcome != OUTCOME_OK)
        fail_msg("%s: %s", general_kernel_name(kernel->general), result.reason);
}

/* Verifies a call, and leaves its arguments in `args` and its first `bytes` of C in `c`. */
static problem *solve(const subject *kernel, problem_spec spec, mxfp4_gemm_args *args, void *c,
                      size_t bytes) {
    spec.operation = kernel->general->operation;
    problem *made = problem_create(&spec);
    assert_non_null(made);
    assert_right(kernel, verify_problem(made, kernel->context, spec.m, 1));
    assert_status(problem_arguments(made, kernel->context, spec.m, args), MXFP4_OK);
    assert_true(device_download(c, args->c, bytes));
    return made;
}

static void check_far_rows(const subject *kernel, mxfp4_type c_type, size_t c_bytes) {
    enum { M = 530, N = 24, K = 64, STRIDE = MXFP4_MAX_ROW_BYTES };
    static uint8_t dense[M * N * sizeof(float)];
    size_t a_bits = mxfp4_type_bits(OP_A_TYPE(kernel->general->operation));
    size_t a_row = K * a_bits / 8, c_row = N * c_bytes;
    mxfp4_gemm_args args;
    problem *made =
        solve(kernel, (problem_spec){.m = M, .n = N, .k = K, .c_type = c_type}, &args, dense, M * c_row);

    uint8_t *a = device_allocate((size_t)M * STRIDE), *c = device_allocate((size_t)M * STRIDE);
    if (!a || !c) {
        fail_msg("%s", device_error());
        return;
    }
    for (size_t row = 0; row < M; row++)
        assert_true(device_copy(a + row * STRIDE, (const uint8_t *)args.a + row * a_row, a_row));
    args.a = a;
    args.a_stride = (int64_t)(8 * (size_t)STRIDE / a_bits);
    args.c = c;
    args.c_stride = (int64_t)(STRIDE / c_bytes);
    assert_status(mxfp4_gemm(kernel->context, &args), MXFP4_OK);
    assert_true(device_wait(args.stream));
    for (size_t row = 0; row < M; row++) {
        uint8_t far[N * sizeof(float)];
        assert_true(device_download(far, c + row * STRIDE, c_row));
        if (memcmp(far, dense + row * c_row, c_row) != 0)
            fail_msg("%s: row %zu differs", general_kernel_name(kernel->general), row);
    }
    device_free(a);
    device_free(c);
    problem_destroy(made);
}

static void far_rows(const subject *kernel) {
    check_far_rows(kernel, MXFP4_TYPE_BF16, 2);
    check_far_rows(kernel, MXFP4_TYPE_FP32, 4);
}

static void a_and_c_are_addressed_past_4_gib(void **state) {
    (void)state;
    on_each_kernel(far_rows);
}

/* Up to a whole turn of the deepest pipeline and its drain, with a tail that moves through a stage. */
static void stage_counts(const subject *kernel) {
    for (int64_t stages = 0; stages < 12 && kernel->general->batch_invariant; stages++) {
        problem_spec spec = {.operation = kernel->general->operation,
                             .m = 2,
                             .n = 8,
                             .k = 256 * stages + 32 * (1 + stages % 8),
                             .seed = stages,
                             .a_scales_128 = stages % 2,
                             .a_scale_layout = stages % 2 ? MXFP4_LAYOUT_PACKED : MXFP4_LAYOUT_PLAIN};
        assert_right(kernel, verify_spec(&spec, kernel->context));
    }
}

static void pipelines_drain_at_every_length_of_k(void **state) {
    (void)state;
    on_each_kernel(stage_counts);
}

/* Two bands and a part of one, in a number of tiles that the XCDs do not share evenly. */
static void many_tiles(const subject *kernel) {
    problem_spec spec = {.operation = kernel->general->operation,
                         .m = 8 * kernel->tiling->tile_m + 1,
                         .n = kernel->tiling->tile_n + 8,
                         .k = 32,
                         .bias_type = MXFP4_TYPE_BF16};
    assert_right(kernel, verify_spec(&spec, kernel->context));
}

static void every_tile_is_computed(void **state) {
    (void)state;
    on_each_kernel(many_tiles);
}

static bool is_persistent(const mxfp4_general *general) {
    const mxfp4_kernel *kernel = &mxfp4_builtin_table.kernels[general->kernel];
    return kernel->launches[kernel->launch_count - 1].persistent;
}

static void check_tiles_in_turn(const mxfp4_general *general, const char *compute_units, problem_spec spec) {
    subject kernel;
    setenv("MXFP4_SIM_CUS", compute_units, 1);
    open_subject(&kernel, general);
    unsetenv("MXFP4_SIM_CUS");
    assert_int_equal(mxfp4_context_device(kernel.context)->compute_units, strtol(compute_units, NULL, 10));
    spec.operation = general->operation;
    assert_right(&kernel, verify_spec(&spec, kernel.context));
    mxfp4_close(kernel.context);
}

/* Only bf16 rows of whole pieces wait in LDS, and each stage of the next tile stores some (lines.h). So that
 * tile has too few stages for them, and then too many. Of 12 units, 8 take the 13 tiles. */
static void a_persistent_workgroup_stores_one_tile_during_the_next(void **state) {
    (void)state;
    size_t checked = 0;
    for (size_t i = 0; i < mxfp4_builtin_table.general_count; i++) {
        const mxfp4_general *general = &mxfp4_builtin_table.generals[i];
        if (!is_persistent(general))
            continue;
        const mxfp4_cost *tiling = &mxfp4_builtin_table.kernels[general->kernel].cost;
        int64_t tile_m = tiling->tile_m, tile_n = tiling->tile_n;
        check_tiles_in_turn(general, "1",
                            (problem_spec){.m = 2 * tile_m - 7,
                                           .n = tile_n + 8,
                                           .k = 544,
                                           .bias_type = MXFP4_TYPE_BF16,
                                           .a_scale_layout = MXFP4_LAYOUT_PACKED});
        check_tiles_in_turn(general, "1", (problem_spec){.m = tile_m + 20, .n = 72, .k = 3616});
        check_tiles_in_turn(general, "12", (problem_spec){.m = 12 * tile_m + 1, .n = 8, .k = 32});
        checked++;
    }
    assert_true(checked > 0);
}

/* Row 0 has a block of scale 0 and row 1 one of scale 254; the weights' scales bring both back into range. */
static void extreme_scales(const subject *kernel) {
    enum { M = 2, N = 1, K = 64, BLOCK = 32 };
    static const uint16_t tiny[] = {0x0080, 0x80C0, 0x0100, 0x0140, 0x0150};
    static const uint16_t huge[] = {0x7F70, 0x7E90, 0xFF10};
    if (kernel->general->operation != OP_W4A4)
        return;
    uint16_t a[M][K] = {0};
    uint8_t b[K / 2], b_scales[] = {227, 27};
    memset(b, 0x22, sizeof b);
    for (size_t k = 0; k < BLOCK; k++) {
        a[0][k] = tiny[k % COUNT(tiny)];
        a[1][BLOCK + k] = huge[k % COUNT(huge)];
    }
    problem_spec spec = {.operation = OP_W4A4, .m = M, .n = N, .k = K, .c_type = MXFP4_TYPE_FP32};
    problem *made =
        problem_create_given(&spec, &(given_operand){a, NULL}, &(given_operand){b, b_scales}, NULL);
    assert_non_null(made);
    assert_right(kernel, verify_problem(made, kernel->context, M, 1));
    problem_destroy(made);
}

static void both_ends_of_the_scale_range_are_quantized(void **state) {
    (void)state;
    on_each_kernel(extreme_scales);
}

static void batch_invariant_kernels_give_the_same_bits(void **state) {
    (void)state;
    enum { M = 3, N = 40 };
    const problem_spec spec = {.m = M, .n = N, .k = 2880, .data = DATA_WIDE, .c_type = MXFP4_TYPE_FP32};
    float first[M * N], other[M * N];
    size_t compared = 0;
    uint32_t operation = 0;
    for (size_t i = 0; i < mxfp4_builtin_table.general_count; i++) {
        const mxfp4_general *general = &mxfp4_builtin_table.generals[i];
        if (!general->batch_invariant || mxfp4_kind_of(general->operation) != MXFP4_KIND_DENSE)
            continue;
        subject kernel;
        mxfp4_gemm_args args;
        bool is_first = general->operation != operation;
        operation = general->operation;
        open_subject(&kernel, general);
        problem_destroy(solve(&kernel, spec, &args, is_first ? first : other, sizeof first));
        mxfp4_close(kernel.context);
        if (!is_first) {
            assert_memory_equal(first, other, sizeof first);
            compared++;
        }
    }
    assert_true(compared >= 3);
}

static int open_device(void **state) {
    (void)state;
    device_facts facts;
    return !device_open(0, &facts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_and_c_are_addressed_past_4_gib),
        cmocka_unit_test(pipelines_drain_at_every_length_of_k),
        cmocka_unit_test(every_tile_is_computed),
        cmocka_unit_test(a_persistent_workgroup_stores_one_tile_during_the_next),
        cmocka_unit_test(both_ends_of_the_scale_range_are_quantized),
        cmocka_unit_test(batch_invariant_kernels_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}
