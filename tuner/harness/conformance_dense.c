/* The cases of a dense product. */
#include "conformance_cases.h"

#include "vectors.h"

static verdict check_ragged_shapes(mxfp4_context *context, const conformance_subject *subject) {
    const mxfp4_cost *tiling = &subject->kernel->cost;
    int64_t tile_m = tiling->tile_m, tile_n = tiling->tile_n;
    /* Long enough that every split goes round its pipeline, and ending in a tail. */
    int64_t long_k =
        (int64_t)larger(2880, round_up(smaller(5 * tiling->k_step * tiling->split_k, 16384), 256) + 96);
    const problem_spec cases[] = {
        {.m = tile_m + 1,
         .n = 4 * tile_n + 9,
         .k = 96,
         .bias_type = MXFP4_TYPE_BF16,
         .strided = true,
         .overlap_previous = true,
         .scale_rule = MXFP4_RULE_FLOOR},
        {.m = 3,
         .n = 40,
         .k = long_k,
         .data = DATA_EXTREME,
         .c_type = MXFP4_TYPE_FP32,
         .bias_type = MXFP4_TYPE_FP32,
         .a_scale_layout = MXFP4_LAYOUT_PACKED},
        {.m = 5,
         .n = 23,
         .k = 352,
         .data = DATA_NAN,
         .c_type = MXFP4_TYPE_FP16,
         .scale_rule = MXFP4_RULE_CEIL},
        {.m = tile_m, .n = tile_n, .k = 768, .data = DATA_WIDE, .a_scale_layout = MXFP4_LAYOUT_PACKED},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

/* Each ragged case has something that may take an MXFP4 kernel off its fastest path. Of these, the first has
 * nothing unusual, and the second only one block. */
static verdict check_fastest_path(mxfp4_context *context, const conformance_subject *subject) {
    int64_t tile_m = subject->kernel->cost.tile_m;
    const problem_spec cases[] = {
        {.m = tile_m + 3, .n = 48, .k = 256, .c_type = MXFP4_TYPE_FP16, .bias_type = MXFP4_TYPE_BF16},
        {.m = 2, .n = 16, .k = 256, .data = DATA_HUGE},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

static verdict check_edges(mxfp4_context *context, const conformance_subject *subject) {
    int64_t tile_m = subject->kernel->cost.tile_m, tile_n = subject->kernel->cost.tile_n;
    const problem_spec cases[] = {
        {.m = 1, .n = 1, .k = 32, .c_type = MXFP4_TYPE_FP32, .strided = true},
        {.m = 2 * tile_m + 3,
         .n = 2 * tile_n + 8,
         .k = 288,
         .c_type = MXFP4_TYPE_FP16,
         .bias_type = MXFP4_TYPE_FP32,
         .scale_rule = MXFP4_RULE_ROUND_UP,
         .a_scale_layout = MXFP4_LAYOUT_PACKED},
        {.m = 7, .n = 33, .k = 1312, .data = DATA_WIDE, .c_type = MXFP4_TYPE_FP32, .strided = true},
        {.m = 2, .n = 16, .k = 14368},
        {.m = 5, .n = 40, .k = 2880, .data = DATA_ONES, .padding_flips = 0xFF},
        {.m = 5, .n = 40, .k = 2880, .data = DATA_ONES, .padding_flips = 0x80},
        {.m = 5, .n = 40, .k = 2880, .data = DATA_NAN, .strided = true},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

/* K that 32 divides and 256 does not, where other libraries have given garbage. */
static verdict check_k_tails(mxfp4_context *context, const conformance_subject *subject) {
    static const int64_t tails[] = {32, 96, 1664, 1824, 1856, 2880};
    verdict result = {0};
    for (size_t i = 0; i < sizeof tails / sizeof *tails && result.outcome == OUTCOME_OK; i++)
        result =
            check_case(context, subject, (problem_spec){.m = 64, .n = 64, .k = tails[i], .data = DATA_ONES});
    return result;
}

/* An MXFP8 A may come with a scale for each 128 k. */
static verdict check_shared_scales(mxfp4_context *context, const conformance_subject *subject) {
    const problem_spec cases[] = {
        {.m = subject->kernel->cost.tile_m + 1,
         .n = 24,
         .k = 1312,
         .data = DATA_EXTREME,
         .a_scales_128 = true},
        {.m = 5, .n = 40, .k = 352, .data = DATA_NAN, .a_scales_128 = true, .strided = true},
    };
    return check_cases(context, subject, cases, sizeof cases / sizeof *cases);
}

verdict check_dense_kernel(mxfp4_context *context, const conformance_subject *subject,
                           conformance_depth depth, const char *vectors) {
    bool packed = subject->operation & OP_PACKED,
         given_mxfp8 = packed && OP_A_TYPE(subject->operation) == TYPE_FP8;
    verdict result = check_ragged_shapes(context, subject);
    if (result.outcome == OUTCOME_OK && packed)
        result = check_fastest_path(context, subject);
    if (result.outcome == OUTCOME_OK && given_mxfp8)
        result = check_shared_scales(context, subject);
    /* With N and K compiled in, the further cases would only repeat those. */
    if (depth == CONFORMANCE_FULL && !subject->fixed_k) {
        if (result.outcome == OUTCOME_OK)
            result = check_edges(context, subject);
        if (result.outcome == OUTCOME_OK)
            result = check_k_tails(context, subject);
        if (result.outcome == OUTCOME_OK && packed && !given_mxfp8)
            result = check_vectors(context, subject->operation, vectors);
    }
    return result;
}
