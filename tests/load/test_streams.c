/* What a server does all day: empty batches, graph replays, and threads on their own streams. */
#include "context.h"
#include "device.h"
#include "ones.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct workload {
    ones_shape graph_shape, thread_shape;
    int replays, thread_rounds;
    bool every_kernel; /* or only the first that splits K */
} workload;

static const workload on_gpu = {{64, 256, 5120, 2}, {16, 512, 7168, 100}, 100, 100, true};
static const workload on_cpu = {{16, 128, 1280, 2}, {4, 256, 896, 20}, 20, 20, false};
static const workload on_simulator = {{16, 64, 1280, 2}, {16, 64, 1792, 2}, 2, 2, false};
static const workload *load;

static void empty_batch_is_accepted_eagerly_and_in_a_graph(void **state) {
    (void)state;
    mxfp4_context *context;
    assert_int_equal(mxfp4_open(0, &context), MXFP4_OK);
    ones empty, full;
    assert_true(ones_create(&empty, context, (ones_shape){0, 7168, 2048, 1}, 1));
    assert_null(empty.args.a);
    assert_null(empty.args.c);
    assert_true(ones_enqueue(&empty, empty.args.stream));
    device_graph *graph = device_graph_capture(ones_enqueue, &empty, empty.args.stream);
    assert_non_null(graph);
    assert_true(device_graph_launch(graph, empty.args.stream));

    mxfp4_gemm_args quantized = empty.args;
    quantized.a_format.type = MXFP4_TYPE_FP4;
    assert_int_equal(mxfp4_gemm(context, &quantized), MXFP4_OK);
    mxfp4_quantize_args nothing = {.size = sizeof nothing, .k = 2048, .stream = empty.args.stream};
    assert_int_equal(mxfp4_quantize(context, &nothing), MXFP4_OK);
    assert_true(device_wait(empty.args.stream));

    /* No error is left behind for the next call. */
    assert_true(ones_create(&full, context, (ones_shape){1, 32, 256, 1}, 1));
    assert_true(ones_enqueue(&full, full.args.stream));
    assert_true(ones_check(&full));
    device_graph_destroy(graph);
    ones_destroy(&empty);
    ones_destroy(&full);
    mxfp4_close(context);
}

/* No eager call comes first. 2s would trip a leftover counter, and NaNs a sum that is not cleared. */
static void replay_over_poison(mxfp4_context *context) {
    ones job;
    assert_true(ones_create(&job, context, load->graph_shape, 1));
    device_graph *graph = device_graph_capture(ones_enqueue, &job, job.args.stream);
    assert_non_null(graph);
    for (int replay = 0; replay < 2 * load->replays; replay++) {
        assert_true(ones_fill_workspace(&job, replay < load->replays ? 2 : UINT32_MAX));
        assert_true(device_graph_launch(graph, job.args.stream));
        assert_true(ones_check(&job));
    }
    assert_true(ones_enqueue(&job, job.args.stream));
    assert_true(ones_check(&job));
    device_graph_destroy(graph);
    ones_destroy(&job);
}

/* Returns its argument if every result was right. cmocka's assertions belong to the main thread. */
static void *call_repeatedly(void *argument) {
    ones *job = argument;
    device_facts facts;
    bool right = device_open(0, &facts);
    for (int round = 0; right && round < load->thread_rounds; round++)
        right = ones_enqueue(job, job->args.stream) && ones_check(job);
    return right ? job : NULL;
}

static void call_from_two_threads(mxfp4_context *context) {
    ones jobs[2];
    pthread_t threads[2];
    void *results[2];
    assert_int_equal(mxfp4_record_misses(context, 16), MXFP4_OK);
    for (int i = 0; i < 2; i++)
        assert_true(ones_create(&jobs[i], context, load->thread_shape, (float)(i + 1)));
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_repeatedly, &jobs[i]), 0);
    char report[1024];
    size_t needed;
    mxfp4_status reported = mxfp4_miss_report(context, report, sizeof report, &needed);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_join(threads[i], &results[i]), 0);
    assert_int_equal(reported, MXFP4_OK);
    for (int i = 0; i < 2; i++) {
        assert_non_null(results[i]);
        ones_destroy(&jobs[i]);
    }
}

/* Runs the check with the archive's own dispatch, and then with its general kernels forced. */
static void with_each_kernel(void (*check)(mxfp4_context *)) {
    mxfp4_context *context;
    assert_int_equal(mxfp4_open(0, &context), MXFP4_OK);
    check(context);
    mxfp4_close(context);

    const mxfp4_table *table = &mxfp4_builtin_table;
    bool split = false;
    for (size_t i = 0; i < table->general_count; i++) {
        const mxfp4_kernel *kernel = &table->kernels[table->generals[i].kernel];
        bool first_split = !split && kernel->cost.split_k > 1;
        if (table->generals[i].operation != OP_W4A4 || !(load->every_kernel || first_split))
            continue;
        print_message("forcing %s\n", kernel->name);
        mxfp4_single_table single;
        mxfp4_make_single_table(&single, kernel, OP_W4A4);
        assert_int_equal(mxfp4_open_table(0, &single.table, &context), MXFP4_OK);
        check(context);
        mxfp4_close(context);
        split |= first_split;
    }
    assert_true(split || load == &on_cpu);
}

static void graphs_replay_over_a_poisoned_workspace(void **state) {
    (void)state;
    with_each_kernel(replay_over_poison);
}

static void two_threads_on_two_streams_keep_their_results(void **state) {
    (void)state;
    print_message("%d calls a thread\n", load->thread_rounds * load->thread_shape.outputs);
    with_each_kernel(call_from_two_threads);
}

int main(void) {
    device_facts facts;
    if (!device_open(0, &facts)) {
        print_error("%s\n", device_error());
        return 1;
    }
    load = strcmp(mxfp4_target(), "cpu") == 0 ? &on_cpu : facts.simulated ? &on_simulator : &on_gpu;
    print_message("%s on %s\n", mxfp4_target(), facts.info.name);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_batch_is_accepted_eagerly_and_in_a_graph),
        cmocka_unit_test(graphs_replay_over_a_poisoned_workspace),
        cmocka_unit_test(two_threads_on_two_streams_keep_their_results),
    };
    return cmocka_run_group_tests_name("streams", tests, NULL, NULL);
}
