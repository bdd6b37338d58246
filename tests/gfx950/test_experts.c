/* What the expert layer's conformance cases leave to this target, on each general kernel of the archive. */
#include "../core/testing.h"

#include "archive_kernel.h"

typedef void kernel_check(const mxfp4_general *general, mxfp4_context *context);

/* On those whose names have `part`. */
static void on_each_kernel(const char *part, kernel_check *check) {
    size_t checked = 0;
    for (size_t i = 0; i < mxfp4_builtin_table.general_count; i++) {
        const mxfp4_general *general = &mxfp4_builtin_table.generals[i];
        if (!strstr(general_kernel_name(general), part))
            continue;
        mxfp4_single_table table;
        mxfp4_context *context;
        assert_status(open_general_kernel(general, &table, &context), MXFP4_OK);
        check(general, context);
        mxfp4_close(context);
        checked++;
    }
    assert_true(checked > 0);
}

static void assert_right(const mxfp4_general *general, verdict result) {
    if (result.outcome != OUTCOME_OK)
        fail_msg("%s: %s", general_kernel_name(general), result.reason);
}

static int64_t tile_height(const mxfp4_general *general) {
    return mxfp4_builtin_table.kernels[general->kernel].cost.tile_m;
}

/* The conformance cases have a long K only with few rows, which a tall tile leaves to its short loop. */
static void tall_tile(const mxfp4_general *general, mxfp4_context *context) {
    enum { LONG = 3 * 256 + 160 };
    problem_spec spec = {.operation = general->operation,
                         .m = tile_height(general) - 1,
                         .n = 32,
                         .k = LONG,
                         .layer = {.experts = 1, .top_k = 1}};
    if (tile_height(general) < 128)
        return;
    assert_right(general, verify_spec(&spec, context));
    spec.n = LONG;
    spec.k = 32;
    assert_right(general, verify_spec(&spec, context));
}

static void tall_tiles_go_round_their_pipelines(void **state) {
    (void)state;
    on_each_kernel("_experts_prefill_", tall_tile);
}

/* Three tiles of columns, the last a part of one, in each order of the gate's and up's rows. */
static void many_columns(const mxfp4_general *general, mxfp4_context *context) {
    for (int halves = 0; halves < 2; halves++) {
        problem_spec spec = {.operation = general->operation,
                             .m = 3,
                             .n = 288,
                             .k = 32,
                             .bias_type = MXFP4_TYPE_FP32,
                             .layer = {.experts = 2, .top_k = 1, .rows_in_halves = halves}};
        assert_right(general, verify_spec(&spec, context));
    }
}

static void both_row_orders_span_tiles(void **state) {
    (void)state;
    on_each_kernel("_experts_", many_columns);
}

/* Each of a sort's waves goes round its loop more than once. */
static void many_slots(const mxfp4_general *general, mxfp4_context *context) {
    problem_spec spec = {.operation = general->operation,
                         .m = 150,
                         .n = 32,
                         .k = 32,
                         .layer = {.experts = 5, .top_k = 15, .routing = ROUTING_HOSTILE, .all_experts = 9}};
    assert_right(general, verify_spec(&spec, context));
}

static void a_sort_takes_many_slots(void **state) {
    (void)state;
    on_each_kernel("_experts_prefill_w4a4_m32_", many_slots);
}

/* The kernels of one operation follow one another. The first K is short enough for strip.h. */
static void same_bits(const mxfp4_general *general, mxfp4_context *context) {
    static uint32_t operation;
    static const int64_t lengths[] = {416, 1056};
    static uint64_t expected[COUNT(lengths) * MOST_ORDER_PROBES];
    if (!general->batch_invariant)
        return;
    problem_spec probes[MOST_ORDER_PROBES];
    problem_spec spec = {
        .operation = general->operation, .m = 1, .n = 32, .k = 32, .layer = {.experts = 1, .top_k = 1}};
    for (size_t i = 0, count = order_probes(&spec, probes); i < COUNT(lengths) * count; i++) {
        problem_spec probe = probes[i % count];
        *(probe.layer.cancelled == CANCEL_DOWN ? &probe.n : &probe.k) = lengths[i / count];
        problem *made = problem_create(&probe);
        uint64_t digest = 0;
        assert_non_null(made);
        assert_right(general, digest_first_row(made, context, 1, &digest));
        problem_destroy(made);
        if (general->operation == operation && digest != expected[i])
            fail_msg("%s differs from its operation's first kernel", general_kernel_name(general));
        expected[i] = digest;
    }
    operation = general->operation;
}

static void batch_invariant_kernels_give_the_same_bits(void **state) {
    (void)state;
    on_each_kernel("_experts_", same_bits);
}

static int open_device(void **state) {
    (void)state;
    device_facts facts;
    return !device_open(0, &facts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tall_tiles_go_round_their_pipelines),
        cmocka_unit_test(both_row_orders_span_tiles),
        cmocka_unit_test(a_sort_takes_many_slots),
        cmocka_unit_test(batch_invariant_kernels_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}
