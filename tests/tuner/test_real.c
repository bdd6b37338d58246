/* The real tuner on the cpu kernels, and its tables in the real library. */
#include "context.h"
#include "scenario.h"

#include <dlfcn.h>
#include <stdlib.h>

#define TUNE "tune tune plain.lua --timing flush --trials 2 --out out "

/* Builds out/ as the archive's build does. The module stays loaded, and its context is the caller's. */
static mxfp4_context *open_table(void) {
    static int serial;
    char path[32];
    format_into(path, sizeof path, "./table%d.so", serial++);
    succeeds("tune embed --table out --out kernels.o; cc -shared -fPIC -Wl,--fatal-warnings -I$SOURCE/lib "
             "-I$SOURCE/kernels kernels.o -xc out/dispatch_table.h -lm -o %s",
             path);
    void *module = dlopen(path, RTLD_NOW);
    assert_non_null(module);
    mxfp4_context *context = NULL;
    assert_status(mxfp4_open_table(0, dlsym(module, "mxfp4_builtin_table"), &context), MXFP4_OK);
    return context;
}

static mxfp4_origin origin_at(const mxfp4_context *context, int64_t m, int64_t n, int64_t k) {
    mxfp4_explanation explanation = {.size = sizeof explanation};
    mxfp4_gemm_args args = {.size = sizeof args, .m = m, .n = n, .k = k};
    assert_status(mxfp4_explain(context, &args, &explanation), MXFP4_OK);
    return explanation.origin;
}

static void broken_candidates_are_rejected_by_name(void **state) {
    (void)state;
    const char *printed = succeeds(
        "cp $SOURCE/tests/tuner/faulty/* root/kernels/cpu;"
        "sed -i 's/families = {/& \"faulty\",/' root/kernels/cpu/target.lua;"
        "tune tune plain.lua --timing flush --family faulty --operation w4a16 --shape 5,40,96 --out out");
    omits(printed, "_f0: ");
    says(printed, "_f1: wrong: C[0,0] was not written");
    says(printed, "_f2: wrong: C[4,0] was not written");
    says(printed, "_f3: wrong: C[0,3] is ");
    says(printed, "_f4: fault: the worker died of signal");
    says(printed, "_f5: wrong: guard bytes around C");
    assert_int_equal(row_in("out", 5, 40).candidates, 2);
}

static void an_untuned_shape_is_served_and_says_so(void **state) {
    (void)state;
    succeeds(TUNE "--shape 16,40,96");
    mxfp4_context *context = open_table();
    assert_int_equal(origin_at(context, 16, 40, 96), MXFP4_ORIGIN_MEASURED);
    assert_int_equal(origin_at(context, 32, 40, 96), MXFP4_ORIGIN_RANGE);
    assert_int_equal(origin_at(context, 32800, 40, 96), MXFP4_ORIGIN_DEFAULT);
    assert_verified(verify_spec(&(problem_spec){OP_W4A4, 32800, 40, 96, .data = DATA_ONES}, context));
    mxfp4_close(context);

    succeeds("sed -i -E 's/,[0-9]+,w4a4,/,999,w4a4,/' out/results.csv; tune emit --out out");
    context = open_table();
    assert_int_equal(origin_at(context, 16, 40, 96), MXFP4_ORIGIN_OTHER_DEVICE);
    mxfp4_close(context);
}

static void two_devices_of_one_size_each_keep_their_rows(void **state) {
    (void)state;
    succeeds(TUNE
             "--shape 16,40,96;"
             "sed -i -E 's/^1,cpu,(\"[^\"]*\"|[^,]*),/1,cpu,A twin,/' out/results.csv; tune emit --out out");
    mxfp4_context *context = open_table();
    assert_int_equal(origin_at(context, 16, 40, 96), MXFP4_ORIGIN_OTHER_DEVICE);
    mxfp4_close(context);

    succeeds(TUNE "--shape 8,40,96; grep -q '\"A twin\"' out/dispatch_table.h");
    context = open_table();
    assert_int_equal(origin_at(context, 8, 40, 96), MXFP4_ORIGIN_MEASURED);
    assert_int_equal(origin_at(context, 16, 40, 96), MXFP4_ORIGIN_RANGE);
    mxfp4_close(context);
}

static void the_record_of_misses_can_be_tuned_unedited(void **state) {
    (void)state;
    succeeds(TUNE "--shape 1,2624,6144");
    mxfp4_context *context = open_table();
    assert_status(mxfp4_record_misses(context, 8), MXFP4_OK);
    assert_verified(verify_spec(&(problem_spec){OP_W4A4, 2, 2624, 6144, .data = DATA_ONES}, context));
    problem *fused = problem_create(&(problem_spec){OP_W4A4, 1, 2688, 6144, .data = DATA_ONES});
    assert_verified(verify_problem(fused, context, 1, 1000));
    problem_destroy(fused);
    char report[256];
    assert_status(mxfp4_miss_report(context, report, sizeof report, &(size_t){0}), MXFP4_OK);
    assert_string_equal(report, "M,N,K,operation,batch_invariant,count\n1,2688,6144,w4a4,0,1000\n");
    mxfp4_close(context);

    write_text("misses.csv", report);
    succeeds(TUNE "--shapes misses.csv");
    context = open_table();
    assert_int_equal(origin_at(context, 1, 2688, 6144), MXFP4_ORIGIN_MEASURED);
    mxfp4_close(context);
}

static void a_missed_layer_is_tuned_and_found_again_under_its_map(void **state) {
    (void)state;
    const problem_spec spec = {OP_W4A8 | OP_EXPERTS, 5, 64, 96,
                               .layer = {4, 2, ROUTING_HOSTILE, .all_experts = 16}};
    succeeds(TUNE "--operation w4a8 --shape 1,32,32,2,1");
    mxfp4_context *context = open_table();
    assert_status(mxfp4_record_misses(context, 8), MXFP4_OK);
    assert_verified(verify_spec(&spec, context));
    char report[256];
    assert_status(mxfp4_miss_report(context, report, sizeof report, &(size_t){0}), MXFP4_OK);
    assert_string_equal(report,
                        "M,N,K,experts,top_k,operation,batch_invariant,count\n5,64,96,4,2,moe_w4a8,0,1\n");
    mxfp4_close(context);

    write_text("misses.csv", report);
    succeeds(TUNE "--shapes misses.csv;" TUNE "--shapes misses.csv --batch-invariant");
    assert_string_equal(row_in("out", 5, 64).routing, "uniform+skewed");
    context = open_table();
    assert_status(mxfp4_record_misses(context, 8), MXFP4_OK);
    assert_verified(verify_spec(&spec, context));
    assert_status(mxfp4_miss_report(context, report, sizeof report, &(size_t){0}), MXFP4_OK);
    assert_string_equal(report, "M,N,K,operation,batch_invariant,count\n");
    mxfp4_close(context);
}

/* Whether the first row has the same bits in every batch. */
static bool first_row_is_steady(mxfp4_context *context, bool batch_invariant) {
    enum { N = 512, K = 7168 };
    static const int64_t batches[] = {1, 17, 64, 2048};
    problem *wide =
        problem_create(&(problem_spec){OP_W4A4, batch_invariant ? 2048 : 64, N, K, .data = DATA_WIDE,
                                       .c_type = MXFP4_TYPE_FP32, .batch_invariant = batch_invariant});
    uint32_t rows[COUNT(batches)][N];
    bool steady = true;
    for (size_t i = 0; i < COUNT(batches) && steady; i++) {
        mxfp4_gemm_args args;
        assert_status(problem_arguments(wide, context, batches[i], &args), MXFP4_OK);
        assert_verified(verify_problem(wide, context, batches[i], 1));
        assert_true(device_download(rows[i], args.c, sizeof rows[i]));
        steady = memcmp(rows[i], rows[0], sizeof rows[i]) == 0;
    }
    problem_destroy(wide);
    return steady;
}

/* The table also has an ordinary row that splits K, to show that the order of summation does tell. */
static void a_batch_invariant_table_never_changes_a_row(void **state) {
    (void)state;
    succeeds("tune emit plain.lua --shape 17,512,7168 --out out;"
             "sed -i s/_sk1_/_sk2_/ out/results.csv;" TUNE
             "--batch-invariant --shape 1,512,7168 --shape 17,512,7168");
    assert_int_equal(count_lines("out/dispatch_table.h", "invariant = 1, .*MEASURED"), 2);
    mxfp4_context *context = open_table();
    assert_false(first_row_is_steady(context, false));
    assert_true(first_row_is_steady(context, true));
    mxfp4_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_SCENARIO(broken_candidates_are_rejected_by_name),
        REAL_SCENARIO(an_untuned_shape_is_served_and_says_so),
        REAL_SCENARIO(two_devices_of_one_size_each_keep_their_rows),
        REAL_SCENARIO(the_record_of_misses_can_be_tuned_unedited),
        REAL_SCENARIO(a_missed_layer_is_tuned_and_found_again_under_its_map),
        REAL_SCENARIO(a_batch_invariant_table_never_changes_a_row),
    };
    return device_open(0, &(device_facts){0}) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
