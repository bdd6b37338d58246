/* A bad call of the expert layer gets the status that names its cause, and launches nothing. A good one
 * reaches its kernel whole. */
#include "testing.h"

#include "extent.h"
#include "recording_runtime.h"

#include <math.h>

enum { TOKENS = 8, HIDDEN = 256, ROW_BYTES = 2 * HIDDEN, TOP_K = 2, SLOT_BYTES = 64 };

static mxfp4_context *context;
static mxfp4_kernel kernel;

static int set_up(void **state) {
    (void)state;
    static const mxfp4_general generals[] = {
        {OP_W4A16 | OP_EXPERTS, .max_m = UINT32_MAX, .max_n = UINT32_MAX},
        {OP_W4A8 | OP_EXPERTS, .max_m = UINT32_MAX, .max_n = UINT32_MAX}};
    static const mxfp4_table table = {&kernel, 1, .generals = generals, .general_count = COUNT(generals)};
    kernel = tiled_kernel("kernel", 16, 16, 1);
    kernel.down_cost = kernel.cost;
    kernel.workspace[0] = (mxfp4_extent){.scale = SLOT_BYTES, .m = 1, .rows = MXFP4_EXTENT_SLOTS};
    return mxfp4_open_table(0, &table, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

/* An address that nothing will touch, a gigabyte from the others. */
static void *address(uintptr_t buffer, intptr_t offset) {
    return (void *)((buffer << 30) + offset); // NOLINT(performance-no-int-to-ptr)
}

enum { X = 1, Y, WORKSPACE, OTHER };

static mxfp4_moe_args imaginary_layer(void) {
    void *other = address(OTHER, 0);
    return (mxfp4_moe_args){sizeof(mxfp4_moe_args),
                            TOKENS,
                            HIDDEN,
                            128,
                            8,
                            TOP_K,
                            .x = address(X, 0),
                            .expert_ids = other,
                            .expert_weights = other,
                            .gate_up = other,
                            .gate_up_scale = other,
                            .down = other,
                            .down_scale = other,
                            .y = address(Y, 0),
                            .workspace = address(WORKSPACE, 0),
                            .workspace_bytes = 1 << 29,
                            .row_order = MXFP4_ROWS_TILES};
}

static void assert_outcome(const mxfp4_moe_args *args, mxfp4_status status, int line) {
    launch_count = 0;
    mxfp4_status actual = mxfp4_moe(context, args);
    if (actual != status || (launch_count > 0) != (status == MXFP4_OK && args->tokens > 0))
        fail_msg("line %d: %zu launches, and: %s", line, launch_count, mxfp4_status_string(actual));
}

#define assert_moe(change, status)                                                                           \
    (args = imaginary_layer(), (change), assert_outcome(&args, status, __LINE__))

static void sizes(void **state) {
    (void)state;
    mxfp4_moe_args args;
    assert_moe((void)0, MXFP4_OK);
    assert_moe(args.tokens = -1, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.top_k = 0, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.experts = 0, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.hidden = 0, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.hidden = 48, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.intermediate = -32, MXFP4_ERROR_LAYER_SIZE);
    assert_moe(args.intermediate = 360, MXFP4_ERROR_LAYER_SIZE);
    assert_moe((args.experts = MXFP4_MAX_EXPERTS, args.top_k = MXFP4_MAX_TOP_K), MXFP4_OK);
    assert_moe(args.experts = MXFP4_MAX_EXPERTS + 1, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.top_k = MXFP4_MAX_TOP_K + 1, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.top_k += INT64_C(1) << 32, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.hidden = MXFP4_MAX_EXPERT_DIMENSION + 32, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.tokens = INT64_MAX, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.x_stride = HIDDEN - 8, MXFP4_ERROR_STRIDE);
    assert_moe(args.y_stride = -HIDDEN, MXFP4_ERROR_STRIDE);
    assert_moe(args.y_stride = MXFP4_MAX_EXPERT_DIMENSION + 8, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_moe(args.size -= sizeof(int64_t), MXFP4_ERROR_STRUCT_SIZE);
    assert_status(mxfp4_moe(context, NULL), MXFP4_ERROR_NULL_ARGUMENT);
    args = imaginary_layer();
    assert_status(mxfp4_moe(NULL, &args), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_moe_workspace_bytes(context, &args, NULL), MXFP4_ERROR_NULL_ARGUMENT);
    assert_status(mxfp4_moe_explain(context, &args, NULL), MXFP4_ERROR_NULL_ARGUMENT);
}

static void pointers(void **state) {
    (void)state;
    mxfp4_moe_args args;
    assert_moe(args.x = NULL, MXFP4_ERROR_ACTIVATIONS);
    assert_moe(args.y = address(Y, 8), MXFP4_ERROR_ACTIVATIONS);
    assert_moe(args.x_stride = HIDDEN + 4, MXFP4_ERROR_ACTIVATIONS);
    assert_moe(args.gate_up = NULL, MXFP4_ERROR_EXPERT_WEIGHTS);
    assert_moe(args.gate_up_scale = address(OTHER, 8), MXFP4_ERROR_EXPERT_WEIGHTS);
    assert_moe(args.down = address(OTHER, 1), MXFP4_ERROR_EXPERT_WEIGHTS);
    assert_moe(args.down_scale = NULL, MXFP4_ERROR_EXPERT_WEIGHTS);
    assert_moe(args.expert_ids = NULL, MXFP4_ERROR_ROUTING);
    assert_moe(args.expert_weights = NULL, MXFP4_ERROR_ROUTING);
    assert_moe(args.expert_ids = address(OTHER, 4), MXFP4_OK);
    assert_moe((args.expert_ids = address(OTHER, 4), args.ids_are_int64 = 1), MXFP4_ERROR_ROUTING);
    assert_moe(args.down_bias = address(OTHER, 2), MXFP4_OK);
    assert_moe((args.down_bias = address(OTHER, 2), args.bias_type = MXFP4_TYPE_FP32),
               MXFP4_ERROR_MISALIGNED_BIAS);
    assert_moe(args.workspace = address(WORKSPACE, 8), MXFP4_ERROR_MISALIGNED_WORKSPACE);
    assert_moe(args.workspace = NULL, MXFP4_ERROR_WORKSPACE_TOO_SMALL);
    assert_moe(args.workspace_bytes = TOKENS * TOP_K * SLOT_BYTES, MXFP4_OK);
    assert_moe(args.workspace_bytes = TOKENS * TOP_K * SLOT_BYTES - 1, MXFP4_ERROR_WORKSPACE_TOO_SMALL);
    assert_moe((args.tokens = 0, args.x = args.expert_ids = args.y = args.workspace = NULL), MXFP4_OK);
}

static void overlaps(void **state) {
    (void)state;
    mxfp4_moe_args args;
    assert_moe(args.y = address(X, 0), MXFP4_OK);
    assert_moe(args.y = address(X, TOKENS * ROW_BYTES), MXFP4_OK);
    assert_moe(args.y = address(X, ROW_BYTES), MXFP4_ERROR_OVERLAP);
    assert_moe((args.y = address(X, 0), args.y_stride = 2 * HIDDEN), MXFP4_ERROR_OVERLAP);
    assert_moe((args.y = address(X, ROW_BYTES), args.x_stride = args.y_stride = 2 * HIDDEN), MXFP4_OK);
    assert_moe(args.workspace = address(Y, 0), MXFP4_ERROR_OVERLAP);
    assert_moe(args.workspace = address(X, -16), MXFP4_ERROR_OVERLAP);
}

static void options(void **state) {
    (void)state;
    mxfp4_moe_args args;
    assert_moe(args.row_order = MXFP4_ROWS_UNSTATED, MXFP4_ERROR_ROW_ORDER);
    assert_moe(args.row_order = MXFP4_ROWS_ALTERNATING, MXFP4_ERROR_ROW_ORDER);
    assert_moe(args.gate = MXFP4_GATE_SITU + 1, MXFP4_ERROR_GATE);
    assert_moe(args.gate_limit = 7, MXFP4_ERROR_GATE); /* SiLU would drop it */
    assert_moe((args.gate = MXFP4_GATE_CLAMPED, args.gate_alpha = 1.702F), MXFP4_ERROR_GATE);
    assert_moe((args.gate = MXFP4_GATE_CLAMPED, args.gate_limit = -1), MXFP4_ERROR_GATE);
    assert_moe((args.gate = MXFP4_GATE_SITU, args.up_limit = NAN), MXFP4_ERROR_GATE);
    assert_moe(args.quantize_a = MXFP4_TYPE_FP16, MXFP4_ERROR_QUANTIZE_A);
    assert_moe(args.quantize_a = MXFP4_TYPE_FP8, MXFP4_OK);
    assert_moe(args.quantize_a = MXFP4_TYPE_FP4, MXFP4_ERROR_FORMAT_NOT_BUILT);
    assert_moe(args.batch_invariant = 1, MXFP4_ERROR_FORMAT_NOT_BUILT);
    assert_moe(args.scale_rule = MXFP4_RULE_CEIL + 1, MXFP4_ERROR_SCALE_RULE);
    assert_moe(args.bias_type = MXFP4_TYPE_FP16, MXFP4_ERROR_BIAS_TYPE);
    assert_moe(args.all_experts = 64, MXFP4_ERROR_EXPERT_MAP);
    assert_moe(args.expert_map = address(OTHER, 0), MXFP4_ERROR_EXPERT_MAP);
    assert_moe((args.expert_map = address(OTHER, 0), args.all_experts = MXFP4_MAX_ALL_EXPERTS + 1),
               MXFP4_ERROR_EXPERT_MAP);
    assert_moe((args.expert_map = address(OTHER, 0), args.all_experts = 64), MXFP4_OK);
    assert_int_equal(recorded[0].moe.id_limit, 64);
}

static void packing(void **state) {
    (void)state;
    void *some = address(OTHER, 0);
    const mxfp4_pack_experts_args good = {
        sizeof good, 2,    64,   32,  MXFP4_ROWS_HALVES, MXFP4_TYPE_BF16, some, some, some, some, some, some,
        some,        some, some, some};
    mxfp4_pack_experts_args args;
#define assert_refused(change, status)                                                                       \
    assert_status((args = good, (change), mxfp4_pack_experts(&args)), status)
    assert_refused(args.row_order = MXFP4_ROWS_UNSTATED, MXFP4_ERROR_ROW_ORDER);
    assert_refused(args.intermediate = 48, MXFP4_ERROR_LAYER_SIZE);
    assert_refused(args.experts = MXFP4_MAX_EXPERTS + 1, MXFP4_ERROR_LAYER_TOO_LARGE);
    assert_refused(args.bias_type = MXFP4_TYPE_FP16, MXFP4_ERROR_BIAS_TYPE);
    assert_refused(args.down_scale = NULL, MXFP4_ERROR_NULL_ARGUMENT);
    assert_refused(args.packed_gate_up_bias = NULL, MXFP4_ERROR_NULL_ARGUMENT);
    assert_refused(args.size = 0, MXFP4_ERROR_STRUCT_SIZE);
}

static void many_tokens_take_turns_with_the_workspace(void **state) {
    (void)state;
    mxfp4_moe_args args;
    assert_moe((args.tokens = MAX_LAUNCH_TOKENS + 5, args.ids_are_int64 = 1), MXFP4_OK);
    const mxfp4_moe_kernel_args *second = &recorded[1].moe;
    assert_true(launch_count == 2 && recorded[0].moe.tokens == MAX_LAUNCH_TOKENS && second->tokens == 5);
    assert_ptr_equal(second->x, address(X, MAX_LAUNCH_TOKENS * ROW_BYTES));
    assert_ptr_equal(second->ids, address(OTHER, MAX_LAUNCH_TOKENS * TOP_K * 8));
    assert_ptr_equal(second->weights, address(OTHER, MAX_LAUNCH_TOKENS * TOP_K * 4));
    assert_ptr_equal(second->workspace, args.workspace);
    mxfp4_explanation why = {.size = sizeof why};
    assert_status(mxfp4_moe_explain(context, &args, &why), MXFP4_OK);
    assert_int_equal(why.launches, 2);
}

/* Against the worst routing, which gives each expert one row, and then spends whole tiles. */
static void a_grid_of_tiles_fits_any_routing_and_no_more(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 40 * 7 * 9; i++) {
        mxfp4_shape shape = {.m = 1 + i % 40, .experts = 1 + i / 40 % 7, .top_k = 3};
        uint32_t tile_m = 1 + i / 280, slots = 3 * shape.m, started = smaller(slots, shape.experts);
        mxfp4_extent tiles = {.scale = 1, .m = tile_m, .rows = MXFP4_EXTENT_TILES};
        assert_int_equal(mxfp4_extent_at(&tiles, &shape, shape.m), started + (slots - started) / tile_m);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes),
                                       cmocka_unit_test(pointers),
                                       cmocka_unit_test(overlaps),
                                       cmocka_unit_test(options),
                                       cmocka_unit_test(packing),
                                       cmocka_unit_test(many_tokens_take_turns_with_the_workspace),
                                       cmocka_unit_test(a_grid_of_tiles_fits_any_routing_and_no_more)};
    return cmocka_run_group_tests_name("expert arguments", tests, set_up, tear_down);
}
