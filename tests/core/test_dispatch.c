/* Which kernel a call gets, what is said about it, and how it is launched. */
#include "testing.h"

#include "recording_runtime.h"

#include <pthread.h>
#include <stdlib.h>

enum { SMALL, LARGE, SPLIT, WINNER, OTHER_WINNER, KERNELS };
enum { HERE = RECORDING_COMPUTE_UNITS, ELSEWHERE = 64, ANY = INT32_MAX };

static mxfp4_kernel kernels[KERNELS];

static const mxfp4_general generals[] = {
    {OP_W4A4, SMALL, 0, ANY, 0, ANY, false, 0, 0},
    {OP_W4A4, LARGE, 0, ANY, 0, ANY, true, 0, 0},
    {OP_W4A4, SPLIT, 3, 40, 0, 512, false, 0, 0},
    {OP_W4A4_PREQUANT, LARGE, 0, ANY, 0, ANY, true, 0, 0},
};

#define W4A4(M, N, K) {.operation = OP_W4A4, .m = (M), .n = (N), .k = (K)}

static const mxfp4_row rows[] = {
    {W4A4(1, 512, 4096), HERE, 1, 2, WINNER, MXFP4_ORIGIN_MEASURED, 3, "this card"},
    {W4A4(16, 2112, 7168), 0, 1, 32, SMALL, MXFP4_ORIGIN_DEFAULT, 0, ""},
    {W4A4(16, 2112, 7168), ELSEWHERE, 1, 32, OTHER_WINNER, MXFP4_ORIGIN_MEASURED, 9, "that card"},
    {W4A4(16, 2112, 7168), HERE, 1, 32, OTHER_WINNER, MXFP4_ORIGIN_MEASURED, 8, "its twin"},
    {W4A4(16, 2112, 7168), HERE, 1, 32, WINNER, MXFP4_ORIGIN_MEASURED, 7, "this card"},
    {W4A4(4, 2624, 6144), HERE, 1, 8, WINNER, MXFP4_ORIGIN_STALE, 5, "this card"},
    {W4A4(16, 2624, 6144), HERE, 9, 20, OTHER_WINNER, MXFP4_ORIGIN_SIMULATED, 6, "this card"},
    {W4A4(32, 2624, 6144), HERE, 21, 64, SPLIT, MXFP4_ORIGIN_DEFAULT, 0, "this card"},
    {W4A4(32, 4096, 512), ELSEWHERE, 1, 64, OTHER_WINNER, MXFP4_ORIGIN_MEASURED, 4, "that card"},
    {W4A4(32, 4096, 1024), ELSEWHERE, 1, 64, OTHER_WINNER, MXFP4_ORIGIN_MEASURED, 4, "that card"},
    {W4A4(32, 4096, 1024), HERE, 1, 64, WINNER, MXFP4_ORIGIN_MEASURED, 4, "its twin"},
};

static const mxfp4_table table = {kernels, KERNELS, generals, COUNT(generals), rows, COUNT(rows), SMALL};

static int set_up(void **state) {
    kernels[SMALL] = tiled_kernel("small", 16, 16, 10);
    kernels[LARGE] = tiled_kernel("large", 256, 256, 100);
    kernels[SPLIT] = tiled_kernel("split", 16, 16, 1);
    kernels[WINNER] = tiled_kernel("winner", 16, 32, 1);
    kernels[OTHER_WINNER] = tiled_kernel("other winner", 16, 32, 1);
    kernels[LARGE].workspace[0] = (mxfp4_extent){.scale = 17, .m = 1, .k = 32};
    kernels[SPLIT].workspace[1] = (mxfp4_extent){.scale = 4 * 64, .m = 1, .n = 1};
    kernels[WINNER].launches[0].persistent = 1;
    launch_count = 0;
    return mxfp4_open_table(0, &table, (mxfp4_context **)state) != MXFP4_OK;
}

static int tear_down(void **state) {
    mxfp4_close(*state);
    return 0;
}

/* Also shows that the call does run the kernel that is named. */
static mxfp4_explanation explain(mxfp4_context *context, mxfp4_gemm_args args, const char *kernel,
                                 const char *origin) {
    mxfp4_explanation why = {.size = sizeof why};
    launch_count = 0;
    assert_status(mxfp4_explain(context, &args, &why), MXFP4_OK);
    assert_status(mxfp4_gemm(context, &args), MXFP4_OK);
    assert_string_equal(why.kernel, kernel);
    assert_string_equal(recorded[0].symbol, kernel);
    assert_string_equal(mxfp4_origin_string(why.origin), origin);
    assert_int_equal(why.launches, launch_count);
    return why;
}

static void a_row_serves_its_range_and_no_more(void **state) {
    mxfp4_explanation why = explain(*state, imaginary_call(16, 2112, 7168), "winner", "measured");
    assert_string_equal(why.device, "this card");
    assert_true(why.microseconds == 7);
    assert_int_equal(explain(*state, imaginary_call(1, 2112, 7168), "winner", "range").tuned_m, 16);
    explain(*state, imaginary_call(32, 2112, 7168), "winner", "range");
    assert_int_equal(explain(*state, imaginary_call(33, 2112, 7168), "small", "default").tuned_m, 0);
    explain(*state, imaginary_call(32800, 2112, 7168), "large", "default");
    explain(*state, imaginary_call(16, 2112, 7200), "small", "default");
}

static void only_a_current_measurement_from_here_is_called_measured(void **state) {
    assert_true(explain(*state, imaginary_call(8, 2624, 6144), "winner", "stale").microseconds == 0);
    assert_true(explain(*state, imaginary_call(9, 2624, 6144), "other winner", "simulated").microseconds ==
                0);
    explain(*state, imaginary_call(20, 2624, 6144), "other winner", "simulated");
    explain(*state, imaginary_call(21, 2624, 6144), "split", "default");
    assert_string_equal(explain(*state, imaginary_call(32, 4096, 512), "other winner", "other device").device,
                        "that card");
    assert_string_equal(explain(*state, imaginary_call(32, 4096, 1024), "winner", "other device").device,
                        "its twin");
}

static void the_cheapest_general_kernel_within_bounds_runs(void **state) {
    explain(*state, imaginary_call(2, 512, 64), "small", "default");
    explain(*state, imaginary_call(40, 512, 64), "split", "default");
    explain(*state, imaginary_call(41, 512, 64), "small", "default");
    explain(*state, imaginary_call(40, 513, 64), "small", "default");
    explain(*state, imaginary_call(4096, 512, 64), "large", "default");
}

static void workgroups_that_only_idle_units_could_take_cost_another_round(void **state) {
    (void)state;
    mxfp4_cost cost = tiled_kernel("clustered", 16, 16, 100).cost;
    assert_true(mxfp4_estimate_ns(&cost, 132, 1, 16 * 121, 32) == 100);
    cost.idle_units = 12;
    assert_true(mxfp4_estimate_ns(&cost, 132, 1, 16 * 120, 32) == 100);
    assert_true(mxfp4_estimate_ns(&cost, 132, 1, 16 * 121, 32) == 200);
    assert_true(mxfp4_estimate_ns(&cost, 12, 1, 16 * 3, 32) == 300); /* a slice of a card still has one */
}

static void a_kernel_is_dear_past_its_fast_k(void **state) {
    (void)state;
    mxfp4_cost cost = tiled_kernel("brief", 16, 16, 0).cost;
    cost.k_latency_ns = 1;
    cost.fast_k = 1024;
    assert_true(mxfp4_estimate_ns(&cost, 132, 1, 16, 1024) == 1024);
    assert_true(mxfp4_estimate_ns(&cost, 132, 1, 16, 1280) > 3 * 1280);
}

static void each_window_of_tokens_reads_its_own_experts(void **state) {
    (void)state;
    mxfp4_kernel kernel = tiled_kernel("windows", 16, 16, 0);
    kernel.down_cost = kernel.cost;
    kernel.down_cost.weight_ns = 1;
    mxfp4_shape layer = {
        .operation = OP_W4A16 | OP_EXPERTS, .m = 40, .n = 32, .k = 32, .experts = 4, .top_k = 4};
    assert_true(mxfp4_estimate_call_ns(&kernel, 256, &layer) == 4 * 32 * 32);
    kernel.cost.window = 16;
    assert_true(mxfp4_estimate_call_ns(&kernel, 256, &layer) == 3 * 4 * 32 * 32);
    layer.m = 32;
    assert_true(mxfp4_estimate_call_ns(&kernel, 256, &layer) == 2 * 4 * 32 * 32);
}

static void a_batch_invariant_call_takes_no_other_kernel(void **state) {
    mxfp4_gemm_args args = imaginary_call(16, 2112, 7168);
    args.batch_invariant = 1;
    explain(*state, args, "large", "default");
}

static void only_a_call_that_asks_overlaps_the_previous_one(void **state) {
    kernels[WINNER].launches[0].overlaps_previous = true;
    kernels[WINNER].launches[1] = kernels[WINNER].launches[0];
    kernels[WINNER].launch_count = 2;
    for (int asks = 0; asks < 2; asks++) {
        mxfp4_gemm_args args = imaginary_call(16, 2112, 7168);
        args.overlap_previous = asks;
        explain(*state, args, "winner", "measured");
        assert_int_equal(recorded[0].overlaps_previous, asks);
        assert_int_equal(recorded[0].args.options & OPTION_OVERLAPS, asks * OPTION_OVERLAPS);
        assert_true(recorded[1].overlaps_previous);
        args.m = 33;
        explain(*state, args, "small", "default");
        assert_false(recorded[0].overlaps_previous); /* that kernel would not wait */
    }
}

static void a_struct_from_before_the_overlap_option_asks_for_none(void **state) {
    kernels[WINNER].launches[0].overlaps_previous = true;
    mxfp4_gemm_args args = imaginary_call(16, 2112, 7168);
    args.size = offsetof(mxfp4_gemm_args, overlap_previous);
    args.overlap_previous = 1;
    explain(*state, args, "winner", "measured");
    assert_false(recorded[0].overlaps_previous);
}

static void the_workspace_covers_every_smaller_m(void **state) {
    const int64_t pairs[][2] = {{512, 4096}, {2112, 7168}, {2624, 6144}, {100, 32}};
    for (size_t pair = 0; pair < COUNT(pairs); pair++)
        for (int64_t most = 0; most < 3000; most += 1 + most / 4) {
            mxfp4_gemm_args args = imaginary_call(most, pairs[pair][0], pairs[pair][1]);
            assert_status(mxfp4_workspace_bytes(*state, &args, &args.workspace_bytes), MXFP4_OK);
            for (; args.m >= 0; args.m--)
                assert_status(mxfp4_gemm(*state, &args), MXFP4_OK);
        }
}

static void workspace_sizes_are_tight_and_do_not_wrap(void **state) {
    size_t bytes;
    mxfp4_gemm_args tuned = imaginary_call(32, 2112, 7168), huge = imaginary_call(1 << 20, 1024, 1 << 22);
    assert_status(mxfp4_workspace_bytes(*state, &tuned, &bytes), MXFP4_OK);
    assert_int_equal(bytes, 0);
    assert_status(mxfp4_workspace_bytes(*state, &huge, &bytes), MXFP4_OK);
    assert_int_equal(bytes, UINT64_C(17) * MAX_LAUNCH_ROWS << 17);
}

static void a_tall_call_is_cut_into_slabs(void **state) {
    mxfp4_gemm_args args = imaginary_call(2 * MAX_LAUNCH_ROWS + 5, 106496, 288);
    args.a_format.type = MXFP4_TYPE_FP4;
    args.a_scale = args.b;
    args.a_scale_layout = MXFP4_LAYOUT_PACKED;
    assert_int_equal(explain(*state, args, "large", "default").launches, 3);
    const mxfp4_kernel_args *last = &recorded[2].args;
    assert_int_equal(recorded[1].args.m, MAX_LAUNCH_ROWS);
    assert_int_equal(last->m, 5);
    assert_int_equal((uintptr_t)last->c - (uintptr_t)args.c, UINT64_C(2) * MAX_LAUNCH_ROWS * 106496 * 2);
    assert_int_equal((uintptr_t)last->a - (uintptr_t)args.a, 2 * MAX_LAUNCH_ROWS * 144);
    assert_int_equal((uintptr_t)last->a_scale - (uintptr_t)args.a_scale, 2 * MAX_LAUNCH_ROWS * 16);
    assert_ptr_equal(last->workspace, args.workspace);
    assert_memory_equal(recorded[2].grid, ((uint64_t[]){416, 1, 1}), sizeof recorded[2].grid);
}

static void a_kernel_that_does_not_load_fails_the_open(void **state) {
    mxfp4_context *context = *state;
    kernels[SPLIT].launch_count = 0;
    assert_status(mxfp4_open_table(0, &table, &context), MXFP4_ERROR_KERNEL_LOAD);
    assert_null(context);
}

static void *call_near_miss(void *context) {
    mxfp4_gemm_args miss = imaginary_call(16, 2688, 6144), hit = imaginary_call(16, 2112, 7168);
    for (int i = 0; i < 250; i++)
        if (mxfp4_gemm(context, &miss) != MXFP4_OK || mxfp4_gemm(context, &hit) != MXFP4_OK)
            break;
    return NULL;
}

static void misses_are_counted_across_threads(void **state) {
    char text[256];
    size_t needed;
    call_near_miss(*state);
    assert_status(mxfp4_miss_report(*state, text, sizeof text, &needed), MXFP4_ERROR_RECORDING);
    assert_status(mxfp4_record_misses(*state, 16), MXFP4_OK);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_near_miss, *state), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_status(mxfp4_miss_report(*state, text, sizeof text, &needed), MXFP4_OK);
    assert_string_equal(text, "M,N,K,operation,batch_invariant,count\n16,2688,6144,w4a4,0,1000\n");
    assert_int_equal(needed, strlen(text) + 1);
    assert_status(mxfp4_miss_report(*state, text, needed - 1, &needed), MXFP4_ERROR_BUFFER_TOO_SMALL);
}

static void the_miss_record_is_bounded(void **state) {
    assert_status(mxfp4_record_misses(*state, 0), MXFP4_ERROR_RECORDING);
    assert_status(mxfp4_record_misses(*state, 2), MXFP4_OK);
    assert_status(mxfp4_record_misses(*state, 2), MXFP4_ERROR_RECORDING);
    for (int i = 0; i < 10; i++) {
        mxfp4_gemm_args args = imaginary_call(16 >> i % 5, 64, 32);
        assert_status(mxfp4_gemm(*state, &args), MXFP4_OK);
    }
    char text[256];
    size_t needed;
    assert_status(mxfp4_miss_report(*state, text, sizeof text, &needed), MXFP4_OK);
    assert_contains(text, "count\n8,64,32,w4a4,0,2\n16,64,32,w4a4,0,2\n# 6 further calls");
}

static void call_with_m(mxfp4_context *context, int64_t m, int64_t n, int64_t k, int times) {
    mxfp4_gemm_args args = imaginary_call(m, n, k);
    for (int i = 0; i < times; i++)
        assert_status(mxfp4_gemm(context, &args), MXFP4_OK);
}

static void a_dynamic_m_gives_a_short_report_that_covers_it(void **state) {
    assert_status(mxfp4_record_misses(*state, 32), MXFP4_OK);
    for (int64_t m = 2; m <= 5000; m++)
        call_with_m(*state, m, 64, 32, 1);
    call_with_m(*state, 1, 64, 32, 1000);
    call_with_m(*state, 300, 64, 32, 1000);
    call_with_m(*state, 3, 96, 32, 1);
    char text[1024];
    assert_status(mxfp4_miss_report(*state, text, sizeof text, &(size_t){0}), MXFP4_OK);
    assert_contains(text, "count\n1,64,32,w4a4,0,1000\n");
    assert_contains(text, "\n300,64,32,");
    assert_contains(text, "\n3,96,32,w4a4,0,1\n");
    long lines = 0, calls = 0, previous = 1;
    for (const char *line = strchr(text, '\n') + 1; *line; line = strchr(line, '\n') + 1, lines++) {
        long m = strtol(line, NULL, 10);
        assert_true(m <= 2 * previous); /* a winner serves down to half its M */
        previous = m > previous ? m : previous;
        calls += strtol(strstr(line, "w4a4,0,") + strlen("w4a4,0,"), NULL, 10);
    }
    assert_int_equal(previous, 5000);
    assert_int_equal(calls, 4999 + 2001);
    assert_in_range(lines, 16, 24);
}

static void rows_that_were_not_tuned_here_are_misses(void **state) {
    assert_status(mxfp4_record_misses(*state, 8), MXFP4_OK);
    call_with_m(*state, 17, 2112, 7168, 1); /* in a measured row's range */
    call_with_m(*state, 4, 2624, 6144, 1);  /* stale */
    call_with_m(*state, 32, 2624, 6144, 1); /* default */
    call_with_m(*state, 32, 4096, 512, 1);  /* another device's */
    call_with_m(*state, 32, 4096, 1024, 1); /* that of another with as many compute units */
    char text[256];
    assert_status(mxfp4_miss_report(*state, text, sizeof text, &(size_t){0}), MXFP4_OK);
    assert_string_equal(strchr(text, '\n'),
                        "\n4,2624,6144,w4a4,0,1\n32,2624,6144,w4a4,0,1\n32,4096,512,w4a4,0,1\n"
                        "32,4096,1024,w4a4,0,1\n");
}

static void a_persistent_grid_is_capped(void **state) {
    kernels[WINNER].launches[0].grid[0].n = 8;
    explain(*state, imaginary_call(17, 2112, 7168), "winner", "range");
    assert_memory_equal(recorded[0].grid, ((uint64_t[]){HERE, 2, 1}), sizeof recorded[0].grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_row_serves_its_range_and_no_more),
                                       TEST(only_a_current_measurement_from_here_is_called_measured),
                                       TEST(the_cheapest_general_kernel_within_bounds_runs),
                                       TEST(workgroups_that_only_idle_units_could_take_cost_another_round),
                                       TEST(a_kernel_is_dear_past_its_fast_k),
                                       TEST(each_window_of_tokens_reads_its_own_experts),
                                       TEST(a_batch_invariant_call_takes_no_other_kernel),
                                       TEST(only_a_call_that_asks_overlaps_the_previous_one),
                                       TEST(a_struct_from_before_the_overlap_option_asks_for_none),
                                       TEST(the_workspace_covers_every_smaller_m),
                                       TEST(workspace_sizes_are_tight_and_do_not_wrap),
                                       TEST(a_tall_call_is_cut_into_slabs),
                                       TEST(a_persistent_grid_is_capped),
                                       TEST(a_kernel_that_does_not_load_fails_the_open),
                                       TEST(misses_are_counted_across_threads),
                                       TEST(a_dynamic_m_gives_a_short_report_that_covers_it),
                                       TEST(rows_that_were_not_tuned_here_are_misses),
                                       TEST(the_miss_record_is_bounded)};
    return cmocka_run_group_tests_name("dispatch", tests, NULL, NULL);
}
