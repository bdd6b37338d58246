#include "plain_layer.h"

#include "testing.h"

#include "numbers.h"

#include <math.h>
#include <stdlib.h>

enum { GUARD_BYTES = 256, POISON = 0xFF, PADDING_SCALE = 127, MOST_BUFFERS = 32 };

static struct {
    void *host[MOST_BUFFERS], *device[MOST_BUFFERS];
    size_t host_count, device_count;
} buffers;

static void *on_host(size_t bytes, int fill) {
    void *memory = malloc(bytes);
    if (!memory)
        abort();
    return buffers.host[buffers.host_count++] = memset(memory, fill, bytes);
}

static void *on_device(const void *source, size_t bytes) {
    void *memory = device_duplicate(source, bytes);
    assert_non_null(memory);
    return buffers.device[buffers.device_count++] = memory;
}

static void free_buffers(void) {
    while (buffers.host_count)
        free(buffers.host[--buffers.host_count]);
    while (buffers.device_count)
        device_free(buffers.device[--buffers.device_count]);
}

plain_layer make_plain_layer(mxfp4_type quantize_a) {
    static const int32_t ids[] = {0, 3};
    return (plain_layer){.args = {.size = sizeof(mxfp4_moe_args),
                                  .tokens = 1,
                                  .hidden = PLAIN_HIDDEN,
                                  .intermediate = 128,
                                  .experts = PLAIN_EXPERTS,
                                  .top_k = 2,
                                  .quantize_a = quantize_a,
                                  .bias_type = MXFP4_TYPE_FP32},
                         .checkpoint_order = MXFP4_ROWS_HALVES,
                         .gate_codes = TWO_ONES,
                         .gate_scale = GATE_SCALE,
                         .up_scale = UP_SCALE,
                         .down_scale = DOWN_SCALE,
                         .x = 1,
                         .ids = ids,
                         .rows = 1};
}

/* `row` counts through all the experts. */
static bool is_up_row(const plain_layer *layer, mxfp4_row_order order, size_t row) {
    return row /
           (order == MXFP4_ROWS_HALVES  ? layer->args.intermediate
            : order == MXFP4_ROWS_TILES ? 16
                                        : 1) %
           2;
}

static void *with_nan_padding(uint8_t *scales, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        scales[i] = scales[i] == PADDING_SCALE ? POISON : scales[i];
    return on_device(scales, bytes);
}

static void set_weights(const plain_layer *layer, mxfp4_moe_args *args) {
    size_t hidden = args->hidden, intermediate = args->intermediate;
    size_t rows = args->experts * 2 * intermediate, down_rows = args->experts * hidden;
    uint8_t *codes = on_host(rows * hidden / 2, TWO_ONES),
            *scales = on_host(rows * hidden / 32, layer->up_scale);
    uint8_t *down_scales = on_host(down_rows * intermediate / 32, 0);
    float *bias = on_host(rows * sizeof(float), 0), *bias_halves = on_host(rows * sizeof(float), 0);
    for (size_t row = 0; row < rows; row++) {
        bool is_up = is_up_row(layer, layer->checkpoint_order, row);
        bias[row] = is_up ? layer->up_bias : layer->gate_bias;
        if (is_up)
            continue;
        memset(codes + row * hidden / 2, layer->gate_codes, hidden / 2);
        memset(scales + row * hidden / 32, layer->gate_scale, hidden / 32);
    }
    for (size_t row = 0; row < down_rows; row++)
        memset(down_scales + row * intermediate / 32,
               layer->down_scale + (layer->first_expert + (int)(row / hidden)) % 3 +
                   (layer->odd_rows_double && row % 2),
               intermediate / 32);

    size_t bytes[4];
    assert_status(mxfp4_packed_bytes(rows, hidden, &bytes[0], &bytes[1]), MXFP4_OK);
    assert_status(mxfp4_packed_bytes(down_rows, intermediate, &bytes[2], &bytes[3]), MXFP4_OK);
    mxfp4_pack_experts_args pack = {.size = sizeof pack,
                                    .experts = args->experts,
                                    .hidden = args->hidden,
                                    .intermediate = args->intermediate,
                                    .row_order = layer->checkpoint_order,
                                    .bias_type = MXFP4_TYPE_FP32,
                                    .gate_up = codes,
                                    .gate_up_scale = scales,
                                    .down = on_host(bytes[2], TWO_ONES),
                                    .down_scale = down_scales,
                                    .gate_up_bias = bias,
                                    .packed_gate_up_bias = bias_halves};
    pack.packed_gate_up = on_host(bytes[0], 0);
    pack.packed_gate_up_scale = on_host(bytes[1], 0);
    pack.packed_down = on_host(bytes[2], 0);
    pack.packed_down_scale = on_host(bytes[3], 0);
    assert_status(mxfp4_pack_experts(&pack), MXFP4_OK);
    if (layer->comes_packed)
        assert_status(
            mxfp4_pack_weights(rows, hidden, codes, scales, pack.packed_gate_up, pack.packed_gate_up_scale),
            MXFP4_OK);
    args->row_order = layer->comes_packed ? layer->checkpoint_order : MXFP4_ROWS_TILES;
    args->gate_up = on_device(pack.packed_gate_up, bytes[0]);
    args->gate_up_scale = with_nan_padding(pack.packed_gate_up_scale, bytes[1]);
    args->down = on_device(pack.packed_down, bytes[2]);
    args->down_scale = with_nan_padding(pack.packed_down_scale, bytes[3]);
    if (layer->gate_bias != 0 || layer->up_bias != 0)
        args->gate_up_bias = on_device(bias_halves, rows * sizeof(float));
    float *down_bias = on_host(down_rows * sizeof(float), 0);
    for (size_t row = 0; row < down_rows; row++)
        down_bias[row] = layer->down_bias;
    if (layer->down_bias != 0)
        args->down_bias = on_device(down_bias, down_rows * sizeof(float));
}

static void set_tokens(const plain_layer *layer, mxfp4_moe_args *args) {
    size_t slots = args->tokens * args->top_k, elements = args->tokens * args->hidden;
    int64_t real_tokens = args->tokens - layer->nan_tokens;
    uint16_t *x = on_host(elements * sizeof *x, POISON);
    int32_t *ids = on_host(slots * sizeof *ids, 0);
    float *weights = on_host(slots * sizeof *weights, 0);
    for (int64_t i = 0; i < real_tokens * args->hidden; i++)
        x[i] = encode_number(MXFP4_TYPE_BF16, layer->x);
    for (size_t slot = 0; slot < slots; slot++) {
        int64_t token = (int64_t)slot / args->top_k;
        size_t given =
            (token < real_tokens ? token % layer->rows : layer->rows - 1) * args->top_k + slot % args->top_k;
        ids[slot] = layer->ids[given];
        weights[slot] = layer->weights ? layer->weights[given] : 0.5F;
    }
    args->x = on_device(x, elements * sizeof *x);
    args->expert_ids = on_device(ids, slots * sizeof *ids);
    args->expert_weights = on_device(weights, slots * sizeof *weights);
    if (layer->expert_map)
        args->expert_map = on_device(layer->expert_map, args->all_experts * sizeof(int32_t));
}

static void *guarded(size_t bytes) {
    return (uint8_t *)on_device(on_host(bytes + 2 * GUARD_BYTES, POISON), bytes + 2 * GUARD_BYTES) +
           GUARD_BYTES;
}

static const void *read_guarded(const void *memory, size_t bytes) {
    uint8_t *image = on_host(bytes + 2 * GUARD_BYTES, 0);
    assert_true(device_download(image, (const uint8_t *)memory - GUARD_BYTES, bytes + 2 * GUARD_BYTES));
    for (size_t i = 0; i < GUARD_BYTES; i++)
        assert_true(image[i] == POISON && image[GUARD_BYTES + bytes + i] == POISON);
    return image + GUARD_BYTES;
}

const float *run_plain_layer(mxfp4_context *context, const plain_layer *layer) {
    free_buffers();
    mxfp4_moe_args args = layer->args;
    size_t elements = args.tokens * args.hidden;
    set_weights(layer, &args);
    set_tokens(layer, &args);
    assert_status(mxfp4_moe_workspace_bytes(context, &args, &args.workspace_bytes), MXFP4_OK);
    args.workspace = guarded(args.workspace_bytes);
    args.y = guarded(2 * elements);
    assert_status(mxfp4_moe(context, &args), MXFP4_OK);
    if (!device_wait(NULL))
        fail_msg("%s", device_error());
    read_guarded(args.workspace, args.workspace_bytes);
    const uint16_t *bits = read_guarded(args.y, 2 * elements);
    float *y = on_host(elements * sizeof *y, 0);
    for (size_t i = 0; i < elements; i++)
        y[i] = (float)decode_number(MXFP4_TYPE_BF16, bits[i]);
    return y;
}
