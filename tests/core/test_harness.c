/* Verification must catch faulty kernels, and timing must keep the weights cold. The kernels are mocks. */
#include "testing.h"

#include "context.h"
#include "cpu/entry.h"
#include "timing.h"

#include <stdlib.h>
#include <time.h>

enum { M = 70, N = 67, K = 64, WORKSPACE_BYTES = 64, MOST_CALLS = 1 << 16 };

typedef enum fault {
    NO_FAULT,
    WRITES_NOTHING,
    SKIPS_LAST_ROW,
    ONE_BIT_OFF,
    WRITES_BEFORE_C,
    WRITES_AFTER_C,
    WRITES_ROW_PADDING,
    WRITES_AFTER_WORKSPACE,
    TRUSTS_WORKSPACE,
    DIFFERS_ON_REPEAT
} fault;

static struct {
    fault fault;
    bool slow;
    size_t calls;
    const unsigned char *weights[MOST_CALLS], *a;
} mock;

/* Right for data of ones and fp32 output, but for its fault. */
static void run_mock(const void *given, const unsigned workgroup[3]) {
    const mxfp4_kernel_args *args = given;
    (void)workgroup;
    mock.weights[mock.calls++ % MOST_CALLS] = args->b;
    mock.a = args->a;
    if (mock.slow)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    unsigned rows = mock.fault == WRITES_NOTHING ? 0 : args->m - (mock.fault == SKIPS_LAST_ROW);
    for (size_t i = 0; i < rows * args->n; i++)
        ((float *)(args->c + i / args->n * args->c_stride))[i % args->n] =
            (float)args->k + (mock.fault == TRUSTS_WORKSPACE ? *(float *)args->workspace : 0);
    if (mock.fault == ONE_BIT_OFF || (mock.fault == DIFFERS_ON_REPEAT && mock.calls > 1))
        args->c[68 * args->c_stride + 4 * 65] ^= 1;
    if (mock.fault == WRITES_BEFORE_C)
        args->c[-1] = 0;
    if (mock.fault == WRITES_AFTER_C)
        args->c[args->m * args->c_stride] = 0;
    if (mock.fault == WRITES_ROW_PADDING)
        args->c[4 * args->n] = 0;
    if (mock.fault == WRITES_AFTER_WORKSPACE)
        args->workspace[WORKSPACE_BYTES] = 0;
}

typedef struct fixture {
    mxfp4_single_table single;
    mxfp4_context *context;
    problem *problem;
} fixture;

static int set_up(void **state) {
    static const mxfp4_cpu_entry entries[] = {{"mock", run_mock}, {0}};
    static const mxfp4_kernel kernel = {
        .name = "mock",
        .code = entries,
        .launch_count = 1,
        .launches = {{.symbol = "mock"}},
        .workspace = {{.scale = WORKSPACE_BYTES}},
        .cost = {.tile_m = 1, .tile_n = 1, .split_k = 1, .k_step = 1, .resident = 1}};
    static fixture made;
    mxfp4_make_single_table(&made.single, &kernel, OP_W4A4);
    made.problem = problem_create(&(problem_spec){.operation = OP_W4A4,
                                                  .m = M,
                                                  .n = N,
                                                  .k = K,
                                                  .data = DATA_ONES,
                                                  .c_type = MXFP4_TYPE_FP32,
                                                  .strided = true});
    *state = &made;
    return !made.problem || mxfp4_open_table(0, &made.single.table, &made.context) != MXFP4_OK;
}

static int tear_down(void **state) {
    fixture *made = *state;
    mxfp4_close(made->context);
    problem_destroy(made->problem);
    return 0;
}

static void each_fault_is_named_even_after_a_good_kernel(void **state) {
    fixture *made = *state;
    static const char *const reasons[] = {[WRITES_NOTHING] = "C[0,0] was not written",
                                          [SKIPS_LAST_ROW] = "C[69,0] was not written",
                                          [ONE_BIT_OFF] = "C[68,65] is 64.0000076, not 64",
                                          [WRITES_BEFORE_C] = "guard bytes around C",
                                          [WRITES_AFTER_C] = "guard bytes around C",
                                          [WRITES_ROW_PADDING] = "padding after row 0",
                                          [WRITES_AFTER_WORKSPACE] = "guard bytes around the workspace",
                                          [TRUSTS_WORKSPACE] = "C[0,0]",
                                          [DIFFERS_ON_REPEAT] = "a repeat run"};
    for (size_t i = WRITES_NOTHING; i < COUNT(reasons); i++) {
        mock.fault = NO_FAULT;
        assert_verified(verify_problem(made->problem, made->context, M, 2));
        mock.fault = (fault)i;
        mock.calls = 0;
        verdict result = verify_problem(made->problem, made->context, M, 2);
        assert_int_equal(result.outcome, OUTCOME_WRONG);
        assert_contains(result.reason, reasons[i]);
    }
    mock.fault = NO_FAULT;
}

/* Slow calls in short samples get no graph, and endless samples always get one, on any machine. */
static stopwatch *create_stopwatch(const fixture *made, cold_weights *weights, bool graph) {
    mock.slow = !graph;
    stopwatch *watch = stopwatch_create(weights, made->context, 1, TIMING_GRAPH, graph ? 1e9 : 0);
    mock.slow = false;
    return watch;
}

static void assert_cold_in_alternation(const fixture *made, bool first_graph, bool second_graph) {
    enum { CACHE_BYTES = 50000, COPY_BYTES = 80 * K / 2 + 96 * 8 };
    const bool graphs[] = {first_graph, second_graph};
    cold_weights *weights = cold_weights_create(made->problem, &(device_facts){.cache_bytes = CACHE_BYTES});
    stopwatch *watches[] = {create_stopwatch(made, weights, graphs[0]),
                            create_stopwatch(made, weights, graphs[1])};
    mock.calls = 0;
    for (int i = 0; i < (first_graph || second_graph ? 16 : 160); i++) {
        size_t calls_before = mock.calls;
        double microseconds = 0;
        assert_true(stopwatch_sample(watches[i % 2], &microseconds) && microseconds > 0);
        assert_int_equal(mock.calls - calls_before > 1, graphs[i % 2]);
    }
    assert_in_range(mock.calls, 160, MOST_CALLS);
    for (size_t call = 0; call < mock.calls; call++)
        for (size_t back = 1; back <= 2 * CACHE_BYTES / COPY_BYTES + 1 && back <= call; back++)
            assert_ptr_not_equal(mock.weights[call], mock.weights[call - back]);
    stopwatch_destroy(watches[0]);
    stopwatch_destroy(watches[1]);
    cold_weights_destroy(weights);
}

static void weights_return_only_after_twice_the_cache(void **state) {
    assert_cold_in_alternation(*state, true, true);
    assert_cold_in_alternation(*state, false, false);
    assert_cold_in_alternation(*state, false, true);
}

static void the_flush_method_times_one_call(void **state) {
    fixture *made = *state;
    cold_weights *weights = cold_weights_create(made->problem, &(device_facts){.cache_bytes = 4096});
    stopwatch *watch = stopwatch_create(weights, made->context, M, TIMING_FLUSH, 1000);
    double microseconds;
    mock.calls = 0;
    assert_true(stopwatch_sample(watch, &microseconds));
    assert_int_equal(mock.calls, 1);
    stopwatch_destroy(watch);
    cold_weights_destroy(weights);
}

/* The problem's own A is all ones, and a GPU would be quicker on that. */
static void timed_activations_use_all_their_bits(void **state) {
    fixture *made = *state;
    cold_weights *weights = cold_weights_create(made->problem, &(device_facts){.cache_bytes = 4096});
    stopwatch *watch = stopwatch_create(weights, made->context, M, TIMING_FLUSH, 1000);
    assert_non_null(watch);
    /* A bf16's bits that are set about half the time: the significand's low six, the exponent's lowest, and
     * the sign. */
    const int bits[] = {0, 1, 2, 3, 4, 5, 7, 15};
    for (size_t i = 0; i < COUNT(bits); i++) {
        int set = 0;
        for (size_t k = 0; k < K; k++)
            set += ((const uint16_t *)mock.a)[k] >> bits[i] & 1;
        assert_in_range(set, K / 4, 3 * K / 4);
    }
    stopwatch_destroy(watch);
    cold_weights_destroy(weights);
}

static size_t calls_in_a_sample(const fixture *made, timing_method method, bool real_gpu) {
    device_facts facts = {.cache_bytes = 50000, .real_gpu = real_gpu};
    cold_weights *weights = cold_weights_create(made->problem, &facts);
    stopwatch *watch = stopwatch_create(weights, made->context, M, method, 1e9);
    double microseconds;
    mock.calls = 0;
    assert_true(stopwatch_sample(watch, &microseconds));
    stopwatch_destroy(watch);
    cold_weights_destroy(weights);
    return mock.calls;
}

static void a_gpu_replays_its_graph_first_unless_it_flushes(void **state) {
    assert_int_equal(calls_in_a_sample(*state, TIMING_GRAPH, true),
                     2 * calls_in_a_sample(*state, TIMING_GRAPH, false));
    assert_int_equal(calls_in_a_sample(*state, TIMING_FLUSH, true), 1);
}

static void a_summary_shrugs_off_an_outlier(void **state) {
    (void)state;
    summary result = summarize((double[]){12, 900, 10, 13, 11}, 5);
    assert_true(result.median == 12 && result.spread == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_fault_is_named_even_after_a_good_kernel),
                                       cmocka_unit_test(weights_return_only_after_twice_the_cache),
                                       cmocka_unit_test(the_flush_method_times_one_call),
                                       cmocka_unit_test(timed_activations_use_all_their_bits),
                                       cmocka_unit_test(a_gpu_replays_its_graph_first_unless_it_flushes),
                                       cmocka_unit_test(a_summary_shrugs_off_an_outlier)};
    return cmocka_run_group_tests_name("harness", tests, set_up, tear_down);
}
