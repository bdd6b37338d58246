/* The expert layer of any target's built archive, through its public API, on whatever device is present. Each
 * test runs with bf16, MXFP8 and MXFP4 activations. An argument picks tests by a pattern with * and ?. */
#include "testing.h"

#include "numbers.h"
#include "plain_layer.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static mxfp4_context *context;
static device_facts facts;
static mxfp4_type quantize_a;

/* Tokens enough for the kernels that sort, and on real devices for a second launch. */
static int64_t many_tokens;

static uint32_t operation(void) {
    return mxfp4_operation_rounding_to(quantize_a) | OP_EXPERTS;
}

static void assert_row(const float *y, int64_t token, double even, double odd) {
    for (int column = 0; column < PLAIN_HIDDEN; column++)
        if (y[token * PLAIN_HIDDEN + column] != (column % 2 ? odd : even))
            fail_msg("y[%d,%d] is %g, not %g", (int)token, column, y[token * PLAIN_HIDDEN + column],
                     column % 2 ? odd : even);
}

/* Tokens get these values in turn. */
static void assert_rows(const plain_layer *layer, const double *expected) {
    const float *y = run_plain_layer(context, layer);
    for (int64_t token = 0; token < layer->args.tokens; token++)
        assert_row(y, token, expected[token % layer->rows], expected[token % layer->rows]);
}

static void assert_gives(const plain_layer *layer, double expected) {
    assert_rows(layer, &expected);
}

static void an_id_of_minus_one_contributes_nothing(void **state) {
    (void)state;
    const int64_t batches[] = {3, 24, many_tokens};
    for (size_t i = 0; i < COUNT(batches); i++) {
        plain_layer layer = make_plain_layer(quantize_a);
        layer.args.tokens = batches[i];
        layer.ids = (int32_t[]){1, -1, -1, -1, 2, 0};
        layer.weights = (float[]){0.5F, NAN, NAN, NAN, 0.5F, 0.5F};
        layer.rows = 3;
        assert_rows(&layer, (double[]){1, 0, 2.5});

        layer.ids += 2;
        layer.weights += 2;
        layer.rows = 1;
        assert_gives(&layer, 0);

        layer.args.experts = layer.first_expert = 4;
        layer.args.all_experts = 8;
        layer.expert_map = (int32_t[]){-1, -1, -1, -1, 0, 1, 2, 3};
        layer.ids = (int32_t[]){1, 5};
        layer.weights = NULL;
        assert_gives(&layer, 2);
    }
}

static void padded_rows_and_repeated_ids_harm_nobody(void **state) {
    (void)state;
    plain_layer layer = make_plain_layer(quantize_a);
    layer.ids = (int32_t[]){1, 1, 0, 0};
    layer.weights = (float[]){0.25F, 0.5F, 0, 0};
    assert_gives(&layer, 1.5);
    layer.args.tokens = 64;
    layer.nan_tokens = 63;
    layer.rows = 2;
    assert_row(run_plain_layer(context, &layer), 0, 1.5, 1.5);
}

static void each_order_of_rows_is_read_as_stated(void **state) {
    (void)state;
    plain_layer layer = make_plain_layer(quantize_a);
    for (int order = MXFP4_ROWS_HALVES; order <= MXFP4_ROWS_ALTERNATING; order++) {
        for (int packed = 0; packed <= (order != MXFP4_ROWS_ALTERNATING); packed++) {
            layer.checkpoint_order = (mxfp4_row_order)order;
            layer.comes_packed = packed;
            layer.gate_bias = layer.up_bias = 0;
            assert_gives(&layer, 1);
            layer.gate_bias = 32;
            layer.up_bias = 2;
            assert_gives(&layer, 6);
        }
    }
}

static double as_activation(double h, mxfp4_scale_rule rule) {
    double block[32];
    for (size_t i = 0; i < COUNT(block); i++)
        block[i] = round_to_type(MXFP4_TYPE_BF16, h);
    if (quantize_a != MXFP4_TYPE_BF16)
        round_block(quantize_a, rule, block);
    return block[0];
}

static void every_gate_keeps_its_limits(void **state) {
    (void)state;
    static const double rows[][6] = {/* g, u, and h by SiLU, clamped, gpt-oss and SiTU */
                                     {1, 2, 1.46212, 1.46212, 2.53739, 1.42935},
                                     {12, -12, -143.999, -99.9955, -41.9997, -44.4034},
                                     {32, 32, 1024, 99.9955, 55.9996, 85.6485},
                                     {-12, 3, -2.212e-4, -2.212e-4, -6.475e-8, -7.302e-5}};
    for (size_t i = 0; i < 4 * COUNT(rows); i++) {
        const double *row = rows[i / 4];
        plain_layer layer = make_plain_layer(quantize_a);
        layer.args.tokens = facts.simulated || i % 5 ? 1 : many_tokens;
        layer.args.gate = (mxfp4_gate)(i % 4);
        layer.x = 0;
        layer.gate_bias = (float)row[0];
        layer.up_bias = (float)row[1];
        assert_gives(&layer, as_activation(row[2 + i % 4], MXFP4_RULE_EVEN) / 32);
    }
}

static void the_down_bias_is_weighted_and_counted_once(void **state) {
    (void)state;
    plain_layer layer = make_plain_layer(quantize_a);
    layer.ids = (int32_t[]){0, 1};
    layer.weights = (float[]){0.25F, 0.5F};
    layer.down_bias = 8;
    assert_gives(&layer, 7.25);
    layer.args.intermediate = 64; /* two ranks, of which the first has the bias */
    assert_gives(&layer, 6.625);
    layer.down_bias = 0;
    assert_gives(&layer, 7.25 - 6.625);
}

static void mxfp8_keeps_to_its_range_in_both_products(void **state) {
    (void)state;
    static const struct {
        double value, rounded_up, floored;
    } blocks[] = {{0, 0, 0},
                  {0x1p-124, 0x1p-124, 0x1p-124},
                  {6e-38, 0x1.4p-124, 0x1.4p-124},
                  {480, 480, 448},
                  {1000, 1024, 896}};
    for (size_t i = 0; i < 2 * COUNT(blocks); i++) {
        double value = blocks[i / 2].value,
               rounded = i % 2 ? blocks[i / 2].floored : blocks[i / 2].rounded_up;
        int lift = value > 0 && value < 1 ? 120 : 0; /* keeps the results of tiny values normal */
        plain_layer input = make_plain_layer(MXFP4_TYPE_FP8);
        input.args.scale_rule = i % 2 ? MXFP4_RULE_FLOOR : MXFP4_RULE_ROUND_UP;
        plain_layer between = input;

        input.x = (float)value;
        input.gate_codes = 0;
        input.gate_bias = 32;
        input.up_scale += lift;
        assert_gives(&input, ldexp(rounded, lift));

        between.x = 0;
        between.gate_bias = lift ? 0x1p-61F : 32; /* SiLU halves the one, and keeps the other */
        between.up_bias = (float)(value / (lift ? 0x1p-62 : 32));
        between.down_scale += lift;
        assert_gives(&between, ldexp(rounded, lift) / 32);
    }
}

/* Among them, what ranks hold of 1536 and of 2880. */
static void any_intermediate_size_reads_its_own_scales(void **state) {
    (void)state;
    static const int64_t sizes[] = {96, 384, 672, 736};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        plain_layer layer = make_plain_layer(quantize_a);
        layer.args.intermediate = sizes[i];
        layer.odd_rows_double = true;
        assert_row(run_plain_layer(context, &layer), 0, (double)sizes[i] / 128, (double)sizes[i] / 64);
    }
}

/* Only the last expert's part is ever touched. */
static uint8_t *last_expert_filled(size_t experts, size_t bytes, int fill) {
    uint8_t *all = device_allocate(experts * bytes);
    if (!all || !device_fill(all + (experts - 1) * bytes, fill, bytes, NULL))
        fail_msg("%s", device_error());
    return all;
}

static void run_last_expert(int32_t experts, int64_t hidden, int64_t intermediate) {
    size_t bytes[4];
    assert_status(mxfp4_packed_bytes(2 * intermediate, hidden, &bytes[0], &bytes[1]), MXFP4_OK);
    assert_status(mxfp4_packed_bytes(hidden, intermediate, &bytes[2], &bytes[3]), MXFP4_OK);
    assert_true((experts - 1) * bytes[0] > UINT32_MAX);
    uint16_t *row = test_calloc(hidden, sizeof *row);
    for (int i = 0; i < PLAIN_HIDDEN; i++)
        row[i] = encode_number(MXFP4_TYPE_BF16, 1);
    /* With g = u = 32, h is 32 times the plain layer's. */
    void *buffers[] = {last_expert_filled(experts, bytes[0], TWO_ONES),
                       last_expert_filled(experts, bytes[1], GATE_SCALE),
                       last_expert_filled(experts, bytes[2], TWO_ONES),
                       last_expert_filled(experts, bytes[3], DOWN_SCALE - 5),
                       device_duplicate(row, hidden * sizeof *row),
                       device_duplicate(&(int32_t){experts - 1}, sizeof experts),
                       device_duplicate(&(float){1}, sizeof(float))};
    mxfp4_moe_args args = {sizeof args,
                           1,
                           hidden,
                           intermediate,
                           experts,
                           1,
                           .gate_up = buffers[0],
                           .gate_up_scale = buffers[1],
                           .down = buffers[2],
                           .down_scale = buffers[3],
                           .x = buffers[4],
                           .y = buffers[4],
                           .expert_ids = buffers[5],
                           .expert_weights = buffers[6],
                           .row_order = MXFP4_ROWS_TILES,
                           .quantize_a = quantize_a};
    assert_status(mxfp4_moe_workspace_bytes(context, &args, &args.workspace_bytes), MXFP4_OK);
    args.workspace = device_allocate(args.workspace_bytes);
    assert_status(mxfp4_moe(context, &args), MXFP4_OK);
    assert_true(device_wait(NULL) && device_download(row, args.y, hidden * sizeof *row));
    for (int64_t i = 0; i < hidden; i++)
        assert_true(decode_number(MXFP4_TYPE_BF16, row[i]) == (double)intermediate / 128);
    for (size_t i = 0; i < COUNT(buffers); i++)
        device_free(buffers[i]);
    device_free(args.workspace);
    test_free(row);
}

static void an_expert_past_4_gib_reads_its_own_weights(void **state) {
    (void)state;
    if (facts.simulated)
        run_last_expert(1024, 4096, 1056); /* the least work that gets there */
    else
        run_last_expert(385, 7168, 2048);
    if (facts.real_gpu)
        run_last_expert(640, 7168, 2048); /* where the down weights do too */
}

/* The whole pages of the first `bytes`. */
static void protect(const void *memory, size_t bytes, int protection) {
    size_t page = sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)memory % page;
    assert_int_equal(mprotect((char *)memory + skipped, (bytes - skipped) / page * page, protection), 0);
}

/* On the cpu and in the Hopper emulator, a device address is the host's, and a read of a protected page ends
 * the test. */
static void an_expert_that_no_token_chose_is_never_read(void **state) {
    (void)state;
    enum { EXPERTS = 9, SIZE = 256, IDLE_DOWN_BYTES = (EXPERTS - 1) * SIZE * SIZE / 2 };
    if (facts.real_gpu || strcmp(mxfp4_target(), "gfx950") == 0)
        skip();
    for (int i = 0; i < 4; i++) {
        problem_spec spec = {operation(), i % 2 ? 70 : 2, SIZE, SIZE,
                             .layer = {EXPERTS, 2, .routing = i / 2 ? ROUTING_NONE : ROUTING_ONE_EXPERT}};
        problem *made = problem_create(&spec);
        problem_call call;
        assert_status(problem_prepare_call(made, context, spec.m, &call), MXFP4_OK);
        protect(call.moe.gate_up, 2 * IDLE_DOWN_BYTES, PROT_NONE);
        protect(call.moe.down, IDLE_DOWN_BYTES, PROT_NONE);
        verdict result = verify_problem(made, context, spec.m, 1);
        protect(call.moe.gate_up, 2 * IDLE_DOWN_BYTES, PROT_READ | PROT_WRITE);
        protect(call.moe.down, IDLE_DOWN_BYTES, PROT_READ | PROT_WRITE);
        problem_destroy(made);
        assert_verified(result);
    }
}

static size_t workspace_of(int64_t tokens, int64_t top_k) {
    mxfp4_moe_args args = {sizeof args, tokens, 4096, 1024, 512, top_k, .quantize_a = quantize_a};
    size_t bytes = 0;
    assert_status(mxfp4_moe_workspace_bytes(context, &args, &bytes), MXFP4_OK);
    return bytes;
}

/* A slot's x, h and result take 18 KiB in bf16. Each expert that gets a token may pad a tile of up to 256
 * rows. */
static void the_workspace_grows_as_the_slots_do(void **state) {
    (void)state;
    for (int64_t top_k = 1; top_k <= MXFP4_MAX_TOP_K; top_k += 3) {
        size_t previous = 0;
        for (int64_t tokens = 1; tokens <= 65536; tokens *= 2) {
            size_t bytes = workspace_of(tokens, top_k), slots = smaller(tokens, 16384) * top_k;
            assert_in_range(bytes, larger(previous, 1), (slots + 256 * smaller(slots, 512)) * 20 << 10);
            previous = bytes;
        }
        assert_int_equal(workspace_of(INT64_C(1) << 33, top_k), previous);
    }
    assert_int_equal(workspace_of(0, 1), 0);
}

static int64_t random_size(uint64_t *random, int64_t most) {
    return 1 + (int64_t)(next_random(random) % most);
}

static bool one_in(uint64_t *random, int count) {
    return next_random(random) % count == 0;
}

static problem_spec random_layer(uint64_t seed) {
    static const problem_data data[] = {DATA_EXACT, DATA_EXACT, DATA_NAN, DATA_EXTREME, DATA_WIDE};
    static const mxfp4_type bias_types[] = {MXFP4_TYPE_DEFAULT, MXFP4_TYPE_BF16, MXFP4_TYPE_FP32};
    uint64_t random = seed + 1000 * quantize_a;
    int64_t scale = facts.real_gpu ? 12 : facts.simulated ? 1 : 2;
    problem_spec spec = {.operation = operation(), .seed = seed, .data = data[seed % COUNT(data)]};
    layer_spec *layer = &spec.layer;
    spec.m = random_size(&random, one_in(&random, 3) ? 40 * scale * scale / (facts.real_gpu ? 2 : 1) : 8);
    spec.n = 32 * random_size(&random, 5 * scale);
    spec.k = 32 * random_size(&random, 7 * scale);
    spec.bias_type = bias_types[next_random(&random) % COUNT(bias_types)];
    spec.scale_rule = (mxfp4_scale_rule)(next_random(&random) % 4);
    spec.batch_invariant = one_in(&random, 4);
    spec.overlap_previous = one_in(&random, 2);
    spec.strided = one_in(&random, 2);
    layer->experts = random_size(&random, one_in(&random, 4) ? (spec.bias_type ? 64 : MXFP4_MAX_EXPERTS) : 9);
    layer->top_k = random_size(&random, one_in(&random, 4) && spec.m < 20 * scale ? MXFP4_MAX_TOP_K : 4);
    layer->routing = (routing_pattern)(seed % ROUTING_PATTERN_COUNT);
    layer->all_experts = one_in(&random, 3) ? layer->experts * random_size(&random, 8) : 0;
    layer->padded_tokens = one_in(&random, 3) ? spec.m / 3 : 0;
    layer->gate = (mxfp4_gate)(next_random(&random) % 4);
    layer->rows_in_halves = one_in(&random, 2);
    layer->ids_are_int64 = one_in(&random, 2);
    layer->in_place = one_in(&random, 3);
    return spec;
}

static void seeded_sizes_and_routings(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (facts.simulated ? 12U : 60U); seed++) {
        problem_spec spec = random_layer(seed);
        verdict result = verify_spec(&spec, context);
        if (result.outcome != OUTCOME_OK)
            fail_msg("seed %d, %d,%d,%d,%d,%d: %s", (int)seed, (int)spec.m, (int)spec.n, (int)spec.k,
                     (int)spec.layer.experts, (int)spec.layer.top_k, result.reason);
    }
}

static void more_tokens_than_one_launch_takes(void **state) {
    (void)state;
    problem_spec spec = {
        operation(),
        16384 + 70,
        32,
        32,
        .strided = true,
        .layer = {3, facts.simulated ? 1 : 2, ROUTING_HOSTILE, .ids_are_int64 = true, .in_place = true}};
    assert_verified(verify_spec(&spec, context));
}

static void a_batch_invariant_token_keeps_its_bits(void **state) {
    (void)state;
    const int64_t batches[] = {1, 9, 40, facts.simulated ? 130 : facts.real_gpu ? 3000 : 300};
    problem_spec spec = {operation(),
                         batches[3],
                         facts.real_gpu ? 1056 : 160,
                         facts.real_gpu ? 2080 : 288,
                         .batch_invariant = true,
                         .layer = {.experts = 4, .top_k = 2}};
    problem_spec probes[MOST_ORDER_PROBES];
    for (size_t i = 0, count = order_probes(&spec, probes); i < count; i++) {
        problem *made = problem_create(&probes[i]);
        uint64_t digests[COUNT(batches)] = {0};
        assert_non_null(made);
        for (size_t batch = 0; batch < COUNT(batches); batch++) {
            assert_verified(digest_first_row(made, context, batches[batch], &digests[batch]));
            assert_int_equal(digests[batch], digests[0]);
        }
        problem_destroy(made);
    }
}

static bool enqueue_layer(void *args, void *stream) {
    (void)stream;
    return mxfp4_moe(context, args) == MXFP4_OK;
}

static void assert_graph_follows_routings(int64_t tokens) {
    enum { HIDDEN = 64, EXPERTS = 6, TOP_K = 2 };
    size_t y_bytes = tokens * HIDDEN * 2, id_bytes = tokens * TOP_K * sizeof(int32_t);
    problem *made = problem_create(
        &(problem_spec){operation(), tokens, 32, HIDDEN, .layer = {.experts = EXPERTS, .top_k = TOP_K}});
    problem_call call;
    assert_status(problem_prepare_call(made, context, tokens, &call), MXFP4_OK);
    mxfp4_moe_args *args = &call.moe;
    device_graph *graph = device_graph_capture(enqueue_layer, args, args->stream);
    assert_non_null(graph);
    int32_t *ids = test_malloc(id_bytes);
    uint8_t *replayed = test_malloc(y_bytes), *called = test_calloc(y_bytes, 1);
    for (int pattern = 0; pattern < ROUTING_PATTERN_COUNT; pattern++) {
        draw_routing((routing_pattern)pattern, (routing_size){tokens, EXPERTS, TOP_K}, pattern, ids);
        assert_true(device_upload((void *)args->expert_ids, ids, id_bytes));
        assert_true(device_graph_launch(graph, args->stream) && device_wait(args->stream) &&
                    device_download(replayed, args->y, y_bytes));
        assert_memory_not_equal(replayed, called, y_bytes);
        assert_true(enqueue_layer(args, NULL) && device_wait(args->stream) &&
                    device_download(called, args->y, y_bytes));
        assert_memory_equal(replayed, called, y_bytes);
    }
    test_free(ids);
    test_free(replayed);
    test_free(called);
    device_graph_destroy(graph);
    problem_destroy(made);
}

static void one_graph_serves_every_routing(void **state) {
    (void)state;
    if (facts.simulated && strcmp(mxfp4_target(), "sm_90") == 0)
        skip(); /* its emulator has no graphs */
    assert_graph_follows_routings(3);
    assert_graph_follows_routings(facts.simulated ? 70 : 700);
}

static void a_refused_or_empty_call_leaves_y_untouched(void **state) {
    (void)state;
    problem *made =
        problem_create(&(problem_spec){operation(), 4, 32, 32, .layer = {.experts = 2, .top_k = 2}});
    problem_call call;
    uint8_t before[4 * 32 * 2], after[sizeof before];
    assert_status(problem_prepare_call(made, context, 4, &call), MXFP4_OK);
    assert_true(device_upload(call.moe.y, memset(before, 0x5A, sizeof before), sizeof before));
    call.moe.workspace_bytes = 1;
    assert_status(mxfp4_moe(context, &call.moe), MXFP4_ERROR_WORKSPACE_TOO_SMALL);
    call.moe.tokens = 0;
    assert_status(mxfp4_moe(context, &call.moe), MXFP4_OK);
    assert_true(device_wait(call.moe.stream) && device_download(after, call.moe.y, sizeof after));
    assert_memory_equal(before, after, sizeof before);
    problem_destroy(made);
}

static void whole_layers_of_models(void **state) {
    (void)state;
    if (!facts.real_gpu)
        skip();
    const problem_spec layers[] = {
        {operation(), 2048, 2880, 2880, .layer = {128, 4, ROUTING_HOSTILE, .gate = MXFP4_GATE_GPT_OSS}},
        {operation(), 512, 384, 3584, .layer = {896, 16, ROUTING_HOSTILE, .gate = MXFP4_GATE_SITU}}};
    for (size_t i = 0; i < COUNT(layers); i++) {
        problem *made = problem_create(&layers[i]);
        assert_non_null(made);
        for (int64_t tokens = layers[i].m; tokens; tokens /= 4)
            assert_verified(verify_problem(made, context, tokens, 2));
        assert_verified(verify_hostile_inputs(made, context, layers[i].m));
        problem_destroy(made);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_id_of_minus_one_contributes_nothing),
                                       cmocka_unit_test(padded_rows_and_repeated_ids_harm_nobody),
                                       cmocka_unit_test(each_order_of_rows_is_read_as_stated),
                                       cmocka_unit_test(every_gate_keeps_its_limits),
                                       cmocka_unit_test(the_down_bias_is_weighted_and_counted_once),
                                       cmocka_unit_test(any_intermediate_size_reads_its_own_scales),
                                       cmocka_unit_test(an_expert_past_4_gib_reads_its_own_weights),
                                       cmocka_unit_test(an_expert_that_no_token_chose_is_never_read),
                                       cmocka_unit_test(the_workspace_grows_as_the_slots_do),
                                       cmocka_unit_test(seeded_sizes_and_routings),
                                       cmocka_unit_test(more_tokens_than_one_launch_takes),
                                       cmocka_unit_test(a_batch_invariant_token_keeps_its_bits),
                                       cmocka_unit_test(one_graph_serves_every_routing),
                                       cmocka_unit_test(a_refused_or_empty_call_leaves_y_untouched),
                                       cmocka_unit_test(whole_layers_of_models)};
    const struct CMUnitTest mxfp8_tests[] = {cmocka_unit_test(mxfp8_keeps_to_its_range_in_both_products)};
    if (!device_open(0, &facts) || mxfp4_open(0, &context) != MXFP4_OK) {
        print_error("no device: %s\n", device_error());
        return 1;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    many_tokens = facts.real_gpu ? 16500 : facts.simulated ? 150 : 600;
    static const mxfp4_type types[] = {MXFP4_TYPE_BF16, MXFP4_TYPE_FP8, MXFP4_TYPE_FP4};
    int failed = cmocka_run_group_tests_name("MXFP8's range", mxfp8_tests, NULL, NULL);
    for (size_t i = 0; i < COUNT(types); i++) {
        quantize_a = types[i];
        print_message("With %s activations:\n", mxfp4_type_name(quantize_a));
        failed += cmocka_run_group_tests_name("experts", tests, NULL, NULL);
    }
    mxfp4_close(context);
    return failed != 0;
}
