/* The cases of an expert layer. M is the tokens, N the intermediate size and K the hidden size. Each case is
 * large in one direction at most, so that a simulator gets through them. */
#include "conformance_cases.h"

#include "device.h"

/* Long enough that every split of the product goes round its pipeline, and ending in a tail. */
static int64_t long_k(const mxfp4_cost *tiling) {
    return (int64_t)round_up(smaller(larger(5 * tiling->k_step * tiling->split_k, 1024), 16384), 256) + 96;
}

static int64_t tallest_tile(const mxfp4_kernel *kernel) {
    return (int64_t)larger(kernel->cost.tile_m, kernel->down_cost.tile_m);
}

static verdict check_options(mxfp4_context *context, const conformance_subject *subject) {
    const mxfp4_kernel *kernel = subject->kernel;
    int64_t tile_m = tallest_tile(kernel);
    const problem_spec cases[] = {
        {.m = 3, .n = 128, .k = 256, .layer = {.experts = 4, .top_k = 2}},
        {.m = tile_m + 1,
         .n = 32,
         .k = 96,
         .bias_type = MXFP4_TYPE_BF16,
         .scale_rule = MXFP4_RULE_FLOOR,
         .strided = true,
         .overlap_previous = true,
         .layer = {.experts = 3, .top_k = 2, .routing = ROUTING_ONE_EXPERT, .gate = MXFP4_GATE_GPT_OSS}},
        {.m = 2,
         .n = 96,
         .k = long_k(&kernel->cost),
         .data = DATA_EXTREME,
         .bias_type = MXFP4_TYPE_FP32,
         .layer = {.experts = 2, .top_k = 1, .gate = MXFP4_GATE_CLAMPED, .rows_in_halves = true}},
        {.m = 2,
         .n = long_k(&kernel->down_cost),
         .k = 64,
         .scale_rule = MXFP4_RULE_CEIL,
         .layer = {.experts = 2, .top_k = 1, .gate = MXFP4_GATE_SITU, .ids_are_int64 = true}},
        {.m = 45,
         .n = 64,
         .k = 160,
         .data = DATA_NAN,
         .bias_type = MXFP4_TYPE_BF16,
         .layer = {.experts = 6,
                   .top_k = 3,
                   .routing = ROUTING_HOSTILE,
                   .all_experts = 17,
                   .padded_tokens = 4,
                   .gate = MXFP4_GATE_GPT_OSS,
                   .rows_in_halves = true,
                   .ids_are_int64 = true,
                   .in_place = true}},
        /* The most tiles that these slots can need: each expert's last has one row. */
        {.m = 3 * (tile_m + 1),
         .n = 32,
         .k = 32,
         .layer = {.experts = 3, .top_k = 1, .routing = ROUTING_BALANCED}},
        {.m = 40, .n = 32, .k = 32, .layer = {.experts = 5, .top_k = 2, .routing = ROUTING_HOSTILE}},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

/* Where the second product has a loop of its own up to some K: up to there, and just beyond. */
static verdict check_fast_k(mxfp4_context *context, const conformance_subject *subject) {
    const mxfp4_cost *down = &subject->kernel->down_cost;
    const problem_spec cases[] = {
        {.m = 19, .n = down->fast_k - 96, .k = down->tile_n + 32, .layer = {.experts = 1, .top_k = 1}},
        {.m = 35,
         .n = down->fast_k / 2 + 32,
         .k = 352,
         .bias_type = MXFP4_TYPE_BF16,
         .padding_flips = 0xFF,
         .layer = {.experts = 2, .top_k = 2}},
        {.m = 3, .n = down->fast_k, .k = 64, .data = DATA_EXTREME, .layer = {.experts = 2, .top_k = 1}},
        {.m = 35,
         .n = down->fast_k + 32,
         .k = 160,
         .bias_type = MXFP4_TYPE_FP32,
         .layer = {.experts = 1, .top_k = 1}},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

static bool has_persistent_launch(const mxfp4_kernel *kernel) {
    for (size_t i = 0; i < kernel->launch_count; i++)
        if (kernel->launches[i].persistent)
            return true;
    return false;
}

/* Enough tiles that on a simulated device every persistent launch goes round more than once. */
static verdict check_many_tiles(mxfp4_context *context, const conformance_subject *subject) {
    int64_t experts = 1024 / tallest_tile(subject->kernel) + 2;
    problem_spec spec = fit_case(
        subject, (problem_spec){.m = experts,
                                .n = 288,
                                .k = 32,
                                .layer = {.experts = experts, .top_k = 1, .routing = ROUTING_BALANCED}});
    problem *made = problem_create(&spec);
    verdict result = made ? verify_problem(made, context, spec.m, 2) : device_verdict();
    problem_destroy(made);
    return name_case(&spec, result);
}

static verdict check_edges(mxfp4_context *context, const conformance_subject *subject) {
    const problem_spec cases[] = {
        {.m = 1, .n = 32, .k = 32, .strided = true, .layer = {.experts = 1, .top_k = 1}},
        {.m = 5,
         .n = 32,
         .k = 64,
         .layer = {.experts = 3, .top_k = 2, .routing = ROUTING_NONE, .in_place = true}},
        {.m = 9,
         .n = 32,
         .k = 32,
         .bias_type = MXFP4_TYPE_FP32,
         .layer = {.experts = MXFP4_MAX_EXPERTS,
                   .top_k = MXFP4_MAX_TOP_K,
                   .routing = ROUTING_HOSTILE,
                   .lacks_gate_up_bias = true}},
        {.m = 3,
         .n = 32,
         .k = 32,
         .layer = {.experts = MXFP4_MAX_EXPERTS, .top_k = 5, .routing = ROUTING_ONE_EXPERT}},
        /* More slots than a sort has threads. */
        {.m = 311,
         .n = 32,
         .k = 32,
         .layer = {.experts = 37, .top_k = 7, .routing = ROUTING_HOSTILE, .all_experts = 40}},
        {.m = 7,
         .n = 384,
         .k = 288,
         .bias_type = MXFP4_TYPE_BF16,
         .scale_rule = MXFP4_RULE_ROUND_UP,
         .strided = true,
         .layer = {.experts = 2,
                   .top_k = 3,
                   .gate = MXFP4_GATE_GPT_OSS,
                   .gate_limit = 3,
                   .gate_alpha = 0.75F,
                   .lacks_down_bias = true,
                   .in_place = true}},
        {.m = 5,
         .n = 736,
         .k = 96,
         .data = DATA_NAN,
         .padding_flips = 0x80,
         .layer = {.experts = 2,
                   .top_k = 1,
                   .gate = MXFP4_GATE_SITU,
                   .gate_limit = 2,
                   .up_limit = 100,
                   .rows_in_halves = true}},
        {.m = 4,
         .n = 160,
         .k = 352,
         .data = DATA_WIDE,
         .padding_flips = 0xFF,
         .layer = {.experts = 3, .top_k = 2}},
        {.m = 2, .n = 32, .k = 256, .data = DATA_HUGE, .layer = {.experts = 2, .top_k = 1}},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

static verdict check_first_token(mxfp4_context *context, const problem_spec *spec) {
    problem *made = problem_create(spec);
    uint64_t alone = 0, among_others = 0;
    verdict result = made ? verify_problem(made, context, spec->m, 1) : device_verdict();
    if (result.outcome == OUTCOME_OK)
        result = digest_first_row(made, context, 1, &alone);
    if (result.outcome == OUTCOME_OK)
        result = digest_first_row(made, context, spec->m, &among_others);
    if (result.outcome == OUTCOME_OK && alone != among_others)
        result = make_verdict(OUTCOME_WRONG, "the first token's bits depend on the batch");
    problem_destroy(made);
    return name_case(spec, result);
}

/* A kernel has one order of summation, wherever a token lands in its tiles. */
static verdict check_batch_invariance(mxfp4_context *context, const conformance_subject *subject) {
    problem_spec probes[MOST_ORDER_PROBES];
    problem_spec spec = fit_case(subject, (problem_spec){.m = tallest_tile(subject->kernel) + 6,
                                                         .n = 32,
                                                         .k = 32,
                                                         .layer = {.experts = 1, .top_k = 1}});
    verdict result = {0};
    for (size_t i = 0, count = order_probes(&spec, probes); i < count && result.outcome == OUTCOME_OK; i++) {
        *(probes[i].layer.cancelled == CANCEL_DOWN ? &probes[i].n : &probes[i].k) = 544;
        problem_spec probe = fit_case(subject, probes[i]);
        result = check_first_token(context, &probe);
    }
    return result;
}

verdict check_expert_kernel(mxfp4_context *context, const conformance_subject *subject,
                            conformance_depth depth, const char *vectors) {
    (void)vectors;
    verdict result = check_options(context, subject);
    if (result.outcome == OUTCOME_OK && subject->kernel->down_cost.fast_k)
        result = check_fast_k(context, subject);
    if (result.outcome == OUTCOME_OK && has_persistent_launch(subject->kernel))
        result = check_many_tiles(context, subject);
    /* With its sizes compiled in, a thousand experts would not fit. */
    if (result.outcome == OUTCOME_OK && depth == CONFORMANCE_FULL && !subject->fixed_k)
        result = check_edges(context, subject);
    if (result.outcome == OUTCOME_OK && depth == CONFORMANCE_FULL)
        result = check_batch_invariance(context, subject);
    return result;
}
