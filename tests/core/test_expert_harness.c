/* The check of an expert layer must catch a kernel that skips work, and its timing must be fair. This runs on
 * the cpu target, where a test can reach the operands: a real kernel that is given zeros in place of some
 * weights, or -1 in place of an id, does just what a kernel that skips them would. */
#include "testing.h"

#include "context.h"
#include "cpu/entry.h"
#include "expert_reference.h"
#include "numbers.h"
#include "timing.h"

#include <math.h>

static const uint32_t operations[] = {OP_W4A16 | OP_EXPERTS, OP_W4A8 | OP_EXPERTS, OP_W4A4 | OP_EXPERTS};
static mxfp4_context *context;

static int set_up(void **state) {
    (void)state;
    return mxfp4_open(0, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

typedef void sabotage(const mxfp4_moe_args *args);

/* From that block on, in every row of a packed matrix. */
static void zero_blocks(const void *codes, size_t rows, size_t blocks, size_t first_block) {
    for (size_t row = 0; row < rows; row++)
        for (size_t block = first_block; block < blocks; block++)
            memset((uint8_t *)codes + packed_code_offset(row, block, blocks), 0, 16);
}

static void skip_last_block_of_h(const mxfp4_moe_args *args) {
    zero_blocks(args->down, args->experts * args->hidden, args->intermediate / 32,
                args->intermediate / 32 - 1);
}

static void skip_last_block_of_x(const mxfp4_moe_args *args) {
    zero_blocks(args->gate_up, args->experts * 2 * args->intermediate, args->hidden / 32,
                args->hidden / 32 - 1);
}

static void skip_a_third_of_h(const mxfp4_moe_args *args) {
    zero_blocks(args->down, args->experts * args->hidden, args->intermediate / 32, args->intermediate / 48);
}

static void write_zeros(const mxfp4_moe_args *args) {
    zero_blocks(args->down, args->experts * args->hidden, args->intermediate / 32, 0);
}

static void drop_one_slot(const mxfp4_moe_args *args) {
    ((int32_t *)args->expert_ids)[args->tokens * args->top_k - 1] = -1;
}

static void take_another_expert(const mxfp4_moe_args *args) {
    *(int32_t *)args->expert_ids ^= 1;
}

static void misweigh_by_two_percent(const mxfp4_moe_args *args) {
    for (int64_t slot = 0; slot < args->top_k; slot++)
        ((float *)args->expert_weights)[slot] *= 1.02F;
}

static void assert_caught(const problem_spec *spec, sabotage *spoil) {
    problem *made = problem_create(spec);
    problem_call call;
    assert_non_null(made);
    assert_verified(verify_problem(made, context, spec->m, 1));
    assert_status(problem_prepare_call(made, context, spec->m, &call), MXFP4_OK);
    spoil(&call.moe);
    verdict result = verify_problem(made, context, spec->m, 1);
    assert_int_equal(result.outcome, OUTCOME_WRONG);
    assert_contains(result.reason, "not from");
    problem_destroy(made);
}

static void skipped_work_is_caught(void **state) {
    (void)state;
    static sabotage *const faults[] = {skip_a_third_of_h,    drop_one_slot,       write_zeros,
                                       skip_last_block_of_x, take_another_expert, misweigh_by_two_percent};
    for (size_t i = 0; i < 2 * COUNT(operations) * COUNT(faults); i++) {
        problem_spec spec = {operations[i % 3], 3, 384, 256, .seed = i, .layer = {.experts = 8, .top_k = 2}};
        spec.layer.down_exponent = i % 2 ? -20 : 0; /* small outputs get no absolute tolerance */
        assert_caught(&spec, faults[i / 6]);
    }
}

/* The tolerance is widest where K is longest and the slots are most. */
static void one_skipped_block_of_a_models_is_caught(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(operations); i++) {
        assert_caught(&(problem_spec){operations[i], 1, 3072, 64, .layer = {.experts = 16, .top_k = 16}},
                      skip_last_block_of_h);
        assert_caught(&(problem_spec){operations[i], 1, 64, 7168, .layer = {.experts = 16, .top_k = 16}},
                      skip_last_block_of_x);
    }
}

static void swap_bytes(const void *array, size_t a, size_t b, size_t count) {
    uint8_t *bytes = (uint8_t *)array;
    for (size_t i = 0; i < count; i++) {
        uint8_t held = bytes[a + i];
        bytes[a + i] = bytes[b + i];
        bytes[b + i] = held;
    }
}

static void reverse_blocks(const void *codes, const void *scales, size_t rows, size_t blocks) {
    for (size_t i = 0; i < rows * (blocks / 2); i++) {
        size_t row = i % rows, a = i / rows, b = blocks - 1 - a;
        swap_bytes(codes, packed_code_offset(row, a, blocks), packed_code_offset(row, b, blocks), 16);
        swap_bytes(scales, packed_scale_offset(row, a, blocks), packed_scale_offset(row, b, blocks), 1);
    }
}

/* These two leave a layer of one token and one expert the same in exact arithmetic. */
static void sum_x_backwards(const mxfp4_moe_args *args) {
    size_t blocks = args->hidden / 32;
    reverse_blocks(args->gate_up, args->gate_up_scale, 2 * args->intermediate, blocks);
    for (size_t block = 0; block < blocks / 2; block++)
        swap_bytes(args->x, 64 * block, 64 * (blocks - 1 - block), 64);
}

static void sum_h_backwards(const mxfp4_moe_args *args) {
    size_t blocks = args->intermediate / 32;
    size_t code_bytes = 64 * args->hidden / 2, scale_bytes = packed_scale_bytes(64, args->hidden / 32);
    reverse_blocks(args->down, args->down_scale, args->hidden, blocks);
    for (size_t a = 0, b = blocks - 1; a < b; a++, b--) {
        swap_bytes(args->gate_up, a * code_bytes, b * code_bytes, code_bytes);
        swap_bytes(args->gate_up_scale, a * scale_bytes, b * scale_bytes, scale_bytes);
    }
}

/* Otherwise batch invariance would pass unchecked, since bf16 hides the last bits of an ordinary sum. */
static void each_products_order_of_summation_shows_in_its_probe(void **state) {
    (void)state;
    for (size_t i = 0; i < 8 * COUNT(operations); i++) {
        problem_spec probes[MOST_ORDER_PROBES];
        order_probes(
            &(problem_spec){operations[i % 3], 1, 544, 544, .seed = i, .layer = {.experts = 1, .top_k = 1}},
            probes);
        problem *made = problem_create(&probes[i % 2]);
        problem_call call;
        uint64_t forwards = 0, backwards = 0;
        assert_verified(digest_first_row(made, context, 1, &forwards));
        assert_status(problem_prepare_call(made, context, 1, &call), MXFP4_OK);
        (probes[i % 2].layer.cancelled == CANCEL_DOWN ? sum_h_backwards : sum_x_backwards)(&call.moe);
        assert_verified(verify_problem(made, context, 1, 1));
        assert_verified(digest_first_row(made, context, 1, &backwards));
        if (forwards == backwards)
            fail_msg("the same bits, at seed %zu", i);
        problem_destroy(made);
    }
}

/* A stand-in that passes its call on to the real kernel, changed. */
static struct {
    mxfp4_moe_args real;
    void (*change)(mxfp4_moe_args *args);
} relay;

static void run_relay(const void *given, const unsigned workgroup[3]) {
    (void)workgroup;
    const mxfp4_moe_kernel_args *kernel = given;
    static _Alignas(64) uint8_t workspace[1 << 20];
    mxfp4_moe_args args = relay.real;
    args.tokens = kernel->tokens;
    args.expert_ids = kernel->ids;
    args.expert_weights = kernel->weights;
    args.workspace = workspace;
    args.workspace_bytes = sizeof workspace;
    relay.change(&args);
    mxfp4_moe(context, &args);
}

static mxfp4_context *open_mock(void (*run)(const void *, const unsigned[3]), uint32_t operation) {
    static mxfp4_cpu_entry entries[2];
    static const mxfp4_cost cost = {.tile_m = 1, .tile_n = 1, .split_k = 1, .k_step = 1, .resident = 1};
    static mxfp4_kernel kernel;
    static mxfp4_single_table single;
    entries[0] = (mxfp4_cpu_entry){"mock", run};
    kernel = (mxfp4_kernel){"mock", entries, 1, {{.symbol = "mock"}}, .cost = cost, .down_cost = cost};
    mxfp4_make_single_table(&single, &kernel, operation);
    mxfp4_context *mock;
    assert_status(mxfp4_open_table(0, &single.table, &mock), MXFP4_OK);
    return mock;
}

static verdict verify_changed(problem_spec spec, void (*change)(mxfp4_moe_args *)) {
    mxfp4_context *mock = open_mock(run_relay, spec.operation);
    problem *made = problem_create(&spec);
    problem_call call;
    assert_status(problem_prepare_call(made, context, spec.m, &call), MXFP4_OK);
    relay.real = call.moe;
    relay.change = change;
    verdict result = verify_problem(made, mock, spec.m, 1);
    if (result.outcome == OUTCOME_OK)
        result = verify_hostile_inputs(made, mock, spec.m);
    problem_destroy(made);
    mxfp4_close(mock);
    return result;
}

static void change_nothing(mxfp4_moe_args *args) {
    (void)args;
}

static void forget_the_clamp(mxfp4_moe_args *args) {
    args->gate = MXFP4_GATE_SILU;
}

static void forget_to_quantise(mxfp4_moe_args *args) {
    args->quantize_a = MXFP4_TYPE_BF16;
}

static void take_another_rule(mxfp4_moe_args *args) {
    args->scale_rule = MXFP4_RULE_FLOOR;
}

static void misread_the_rows(mxfp4_moe_args *args) {
    args->row_order = MXFP4_ROWS_HALVES;
}

static void fail_on_a_crowded_expert(mxfp4_moe_args *args) {
    const int32_t *ids = args->expert_ids;
    args->tokens -= memcmp(ids, ids + 1, (args->tokens * args->top_k - 1) * sizeof *ids) == 0;
}

static void a_dropped_option_is_caught(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(operations); i++) {
        problem_spec spec = {operations[i], 4, 96, 128, .layer = {4, 2, .gate = MXFP4_GATE_CLAMPED}};
        assert_verified(verify_changed(spec, change_nothing));
        assert_contains(verify_changed(spec, forget_the_clamp).reason, "not from");
        assert_contains(verify_changed(spec, misread_the_rows).reason, "not from");
        assert_contains(verify_changed(spec, fail_on_a_crowded_expert).reason,
                        "not written, under the one-expert");
        if (!OP_A_ROUNDS_TO(operations[i]))
            continue;
        assert_contains(verify_changed(spec, forget_to_quantise).reason, "not from");
        assert_contains(verify_changed(spec, take_another_rule).reason, "not from");
    }
}

static void the_references_gates_have_their_known_values(void **state) {
    (void)state;
    static const double rows[][6] = {{1, 2, 1.46212, 1.46212, 2.53739, 1.42935},
                                     {12, -12, -143.999, -99.9955, -41.9997, -44.4034},
                                     {32, 32, 1024, 99.9955, 55.9996, 85.6485},
                                     {-12, 3, -2.212e-4, -2.212e-4, -6.475e-8, -7.302e-5}};
    for (size_t i = 0; i < 4 * COUNT(rows); i++) {
        const double *row = rows[i / 4];
        double h = reference_gate(&(layer_spec){.gate = (mxfp4_gate)(i % 4)}, row[0], row[1]);
        assert_true(fabs(h / row[2 + i % 4] - 1) < (row[0] < 0 ? 3e-4 : 5e-6));
    }
}

enum { TOKENS = 64, EXPERTS = 128, TOP_K = 4, MOST_CALLS = 256 };

static struct {
    size_t calls;
    const uint8_t *weights[MOST_CALLS];
    int32_t ids[MOST_CALLS][TOKENS * TOP_K];
} seen;

static void record_call(const void *given, const unsigned workgroup[3]) {
    (void)workgroup;
    const mxfp4_moe_kernel_args *args = given;
    if (seen.calls < MOST_CALLS) {
        seen.weights[seen.calls] = args->gate_up;
        memcpy(seen.ids[seen.calls++], args->ids, args->tokens * args->top_k * sizeof(int32_t));
    }
}

/* Leaves in `seen` the calls of a second sample. */
static void record_sample(cold_weights *weights, int64_t tokens, timing_method method) {
    mxfp4_context *mock = open_mock(record_call, operations[0]);
    stopwatch *watch = stopwatch_create(weights, mock, tokens, method, 0);
    for (int sample = 0; sample < 2; sample++) {
        seen.calls = 0;
        assert_true(stopwatch_sample(watch, &(double){0}));
    }
    assert_in_range(seen.calls, 2, MOST_CALLS - 1);
    stopwatch_destroy(watch);
    mxfp4_close(mock);
}

/* How many experts it has, and the rows of the busiest. */
static void describe_routing(const int32_t *ids, int *experts, int *busiest) {
    int rows[EXPERTS] = {0};
    *experts = *busiest = 0;
    for (size_t slot = 0; slot < TOKENS * TOP_K; slot++) {
        assert_in_range(ids[slot], 0, EXPERTS - 1);
        for (size_t earlier = slot - slot % TOP_K; earlier < slot; earlier++)
            assert_int_not_equal(ids[earlier], ids[slot]);
        *experts += !rows[ids[slot]]++;
        *busiest = rows[ids[slot]] > *busiest ? rows[ids[slot]] : *busiest;
    }
}

/* So a kernel that takes 100 us on one and 300 on the other loses to one that takes 110 and 120. */
static void every_sample_has_the_same_uniform_and_skewed_routings(void **state) {
    (void)state;
    static int32_t first[MOST_CALLS][TOKENS * TOP_K];
    problem *made = problem_create(
        &(problem_spec){operations[0], 2 * TOKENS, 32, 32, .layer = {.experts = EXPERTS, .top_k = TOP_K}});
    cold_weights *weights = cold_weights_create(made, &(device_facts){.cache_bytes = 4096});
    record_sample(weights, TOKENS, TIMING_GRAPH);
    size_t calls = seen.calls;
    memcpy(first, seen.ids, sizeof first);
    assert_int_equal(calls % 2, 0);
    for (size_t call = 0; call < calls; call++) {
        int experts, busiest;
        describe_routing(first[call], &experts, &busiest);
        assert_in_range(experts, call % 2 ? 60 : 101, call % 2 ? 95 : 121); /* 111 on average, if uniform */
        assert_in_range(busiest, call % 2 ? 24 : 3, call % 2 ? TOKENS : 10);
        if (call >= 2)
            assert_memory_not_equal(first[call], first[call - 2], sizeof *first);
    }
    record_sample(weights, TOKENS, TIMING_GRAPH);
    assert_int_equal(seen.calls, calls);
    assert_memory_equal(seen.ids, first, calls * sizeof *first);
    record_sample(weights, TOKENS, TIMING_FLUSH);
    assert_int_equal(seen.calls, calls);
    cold_weights_destroy(weights);
    problem_destroy(made);
}

static bool share_an_expert(size_t a, size_t b, size_t slots) {
    for (size_t i = 0; i < slots * slots; i++)
        if (seen.weights[a] == seen.weights[b] && seen.ids[a][i / slots] == seen.ids[b][i % slots])
            return true;
    return false;
}

/* With caches far smaller than the layer, near its size, and larger. */
static void an_expert_returns_only_after_twice_the_cache(void **state) {
    (void)state;
    enum { EXPERT_BYTES = 3 * 32 * 32 / 2 + 3 * 32 * 8, CALL_BYTES = TOP_K * EXPERT_BYTES };
    problem *made = problem_create(
        &(problem_spec){operations[0], 2, 32, 32, .layer = {.experts = EXPERTS, .top_k = TOP_K}});
    for (size_t cache_bytes = 20000; cache_bytes < 600000; cache_bytes = cache_bytes * 3 / 2) {
        cold_weights *weights = cold_weights_create(made, &(device_facts){.cache_bytes = cache_bytes});
        record_sample(weights, 1, TIMING_GRAPH);
        assert_true(seen.calls * CALL_BYTES > 2 * cache_bytes);
        for (size_t call = 0; call < seen.calls; call++)
            for (size_t back = 1; back <= 2 * cache_bytes / CALL_BYTES; back++)
                assert_false(share_an_expert(call, (call + seen.calls - back) % seen.calls, TOP_K));
        cold_weights_destroy(weights);
    }
    problem_destroy(made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_work_is_caught),
        cmocka_unit_test(one_skipped_block_of_a_models_is_caught),
        cmocka_unit_test(each_products_order_of_summation_shows_in_its_probe),
        cmocka_unit_test(a_dropped_option_is_caught),
        cmocka_unit_test(the_references_gates_have_their_known_values),
        cmocka_unit_test(every_sample_has_the_same_uniform_and_skewed_routings),
        cmocka_unit_test(an_expert_returns_only_after_twice_the_cache)};
    return cmocka_run_group_tests_name("expert harness", tests, set_up, tear_down);
}
