/* Packs a mixture-of-experts layer as gpt-oss's checkpoint holds it, runs three tokens and checks the result.
 * Build it as gemm.c. */
#include "device.h"

enum { TOKENS = 3, HIDDEN = 256, INTERMEDIATE = 128, EXPERTS = 4, TOP_K = 2 };
enum { BF16_ONE = 0x3F80, TWO_ONES = 0x22 /* code 2 means 1 */ };

static void *on_host(size_t bytes) {
    void *memory = malloc(bytes);
    require(memory != NULL, "no host memory");
    return memory;
}

/* Frees the host's copy. */
static void *move_to_device(void *host, size_t bytes) {
    void *device = to_device(host, bytes);
    free(host);
    return device;
}

/* For an x of ones, these make g = 32 and u = 1. gpt-oss's gate turns that into 14, and expert e gives 14 *
 * 2^e. */
static void load_weights(mxfp4_moe_args *args) {
    static uint8_t gate_up[EXPERTS][2 * INTERMEDIATE][HIDDEN / 2], down[EXPERTS][HIDDEN][INTERMEDIATE / 2];
    static uint8_t gate_up_scale[EXPERTS][2 * INTERMEDIATE][HIDDEN / 32];
    static uint8_t down_scale[EXPERTS][HIDDEN][INTERMEDIATE / 32];
    memset(gate_up, TWO_ONES, sizeof gate_up);
    memset(down, TWO_ONES, sizeof down);
    for (int e = 0; e < EXPERTS; e++) {
        for (int row = 0; row < 2 * INTERMEDIATE; row++)
            memset(gate_up_scale[e][row], row % 2 ? 127 - 8 : 127 - 3, HIDDEN / 32);
        memset(down_scale[e], 127 - 7 + e, sizeof down_scale[e]);
    }

    size_t gate_up_bytes, gate_up_scale_bytes, down_bytes, down_scale_bytes; /* of one expert */
    check(mxfp4_packed_bytes(2 * INTERMEDIATE, HIDDEN, &gate_up_bytes, &gate_up_scale_bytes));
    check(mxfp4_packed_bytes(HIDDEN, INTERMEDIATE, &down_bytes, &down_scale_bytes));
    mxfp4_pack_experts_args pack = {.size = sizeof pack,
                                    .experts = EXPERTS,
                                    .hidden = HIDDEN,
                                    .intermediate = INTERMEDIATE,
                                    .row_order = MXFP4_ROWS_ALTERNATING,
                                    .gate_up = gate_up,
                                    .gate_up_scale = gate_up_scale,
                                    .down = down,
                                    .down_scale = down_scale,
                                    .packed_gate_up = on_host(EXPERTS * gate_up_bytes),
                                    .packed_gate_up_scale = on_host(EXPERTS * gate_up_scale_bytes),
                                    .packed_down = on_host(EXPERTS * down_bytes),
                                    .packed_down_scale = on_host(EXPERTS * down_scale_bytes)};
    check(mxfp4_pack_experts(&pack));
    args->row_order = MXFP4_ROWS_TILES; /* what packing makes of any order */
    args->gate_up = move_to_device(pack.packed_gate_up, EXPERTS * gate_up_bytes);
    args->gate_up_scale = move_to_device(pack.packed_gate_up_scale, EXPERTS * gate_up_scale_bytes);
    args->down = move_to_device(pack.packed_down, EXPERTS * down_bytes);
    args->down_scale = move_to_device(pack.packed_down_scale, EXPERTS * down_scale_bytes);
}

int main(void) {
    mxfp4_context *context;
    check(mxfp4_open(0, &context));
    mxfp4_moe_args args = {.size = sizeof args,
                           .tokens = TOKENS,
                           .hidden = HIDDEN,
                           .intermediate = INTERMEDIATE,
                           .experts = EXPERTS,
                           .top_k = TOP_K,
                           .gate = MXFP4_GATE_GPT_OSS};
    load_weights(&args);
    check(mxfp4_moe_workspace_bytes(context, &args, &args.workspace_bytes));
    args.workspace = to_device(NULL, args.workspace_bytes);

    /* The router's choices. An id of -1 is no expert. */
    const int32_t ids[TOKENS][TOP_K] = {{0, 3}, {2, -1}, {-1, -1}};
    const float weights[TOKENS][TOP_K] = {{0.5F, 0.5F}, {1, 0}, {0, 0}}, expected[TOKENS] = {63, 56, 0};
    static uint16_t rows[TOKENS][HIDDEN];
    for (int i = 0; i < TOKENS * HIDDEN; i++)
        rows[i / HIDDEN][i % HIDDEN] = BF16_ONE;
    args.expert_ids = to_device(ids, sizeof ids);
    args.expert_weights = to_device(weights, sizeof weights);
    args.x = args.y = to_device(rows, sizeof rows); /* y may be x */
    check(mxfp4_moe(context, &args));
    require(COPY(rows, args.y, sizeof rows), "the device failed");

    for (int i = 0; i < TOKENS * HIDDEN; i++) {
        union {
            uint32_t bits;
            float value;
        } y = {(uint32_t)rows[i / HIDDEN][i % HIDDEN] << 16};
        require(y.value == expected[i / HIDDEN], "a wrong output");
    }
    mxfp4_explanation why = {.size = sizeof why};
    check(mxfp4_moe_explain(context, &args, &why));
    printf("All %d outputs are right, from %s (%s).\n", TOKENS * HIDDEN, why.kernel,
           mxfp4_origin_string(why.origin));
    mxfp4_close(context);
    return 0;
}
