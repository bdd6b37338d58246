/* A layer whose answers are known by heart, run through the public API alone.
 *
 * H is 256 and x is all 1. Every weight is 1, under scales that make g = 32 and u = 1, so h = 32 with any
 * activations. Expert e then returns 2^(e mod 3) * I / 128 in every column. A test changes what it is about.
 */
#ifndef TESTS_CORE_PLAIN_LAYER_H
#define TESTS_CORE_PLAIN_LAYER_H

#include "mxfp4.h"

#include <stdbool.h>

enum {
    PLAIN_HIDDEN = 256,
    PLAIN_EXPERTS = 8,
    GATE_SCALE = 124,
    UP_SCALE = 119,
    DOWN_SCALE = 115,
    TWO_ONES = 0x22
};

typedef struct plain_layer {
    mxfp4_moe_args args; /* sizes and options; the pointers are set when it runs */
    mxfp4_row_order checkpoint_order;
    bool comes_packed; /* in that order, and not through mxfp4_pack_experts */
    int first_expert;  /* the e of this device's first */
    uint8_t gate_codes, gate_scale, up_scale, down_scale;
    bool odd_rows_double; /* of the down projection */
    float x;
    int64_t nan_tokens; /* the last ones */
    float gate_bias, up_bias, down_bias;

    /* On the host. The tokens take these rows of top_k in turn, and the NaN tokens the last. */
    const int32_t *ids;
    const float *weights; /* default: 0.5 */
    size_t rows;
    const int32_t *expert_map;
} plain_layer;

/* One token, with experts 0 and 3. */
plain_layer make_plain_layer(mxfp4_type quantize_a);

/* Returns y, which lasts until the next run. Scale padding, y and the workspace start as 0xFF, and the guard
 * bytes around y and the workspace must stay so. */
const float *run_plain_layer(mxfp4_context *context, const plain_layer *layer);

#endif
