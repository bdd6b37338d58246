/* What the library and the expert layer's kernels agree on. Device code includes this. */
#ifndef MXFP4_MOE_ABI_H
#define MXFP4_MOE_ABI_H

#include "abi.h"

/* The library cuts more tokens into slabs of this many, which take turns with the workspace. */
#define MAX_LAUNCH_TOKENS 16384

/* mxfp4_moe_kernel_args.options has these beside OPTION_ROUNDING, OPTION_OVERLAPS, OPTION_C_TYPE (always
 * bf16) and OPTION_BIAS_TYPE, which is set if either bias is given. */
#define OPTION_IDS_64 (1 << 19)
#define OPTION_ROWS_HALVES (1 << 20) /* else 16 rows of the gate alternate with 16 of up */
#define OPTION_GATE_SITU (1 << 21)

/* Every launch of an expert kernel takes this, by value. Strides are in bytes and at most 2^17. The first
 * 14 dwords are those that gfx950 can preload. y may be x, so only the last launch writes y, and it does
 * not read x. */
typedef struct mxfp4_moe_kernel_args {
    const unsigned char *x, *ids, *gate_up, *gate_up_scale;
    unsigned tokens, top_k, hidden, intermediate, experts, options;
    const int *expert_map; /* or NULL; a value outside 0..experts-1 means another device */
    unsigned char *workspace, *y;
    const unsigned char *down, *down_scale, *gate_up_bias, *down_bias;
    const float *weights;
    unsigned id_limit; /* an id, all 64 bits of it, outside 0..id_limit-1 contributes nothing */
    unsigned x_stride, y_stride;
    /* With G = min(g, gate_limit) and U = clamp(u, -up_limit, up_limit),
     *     h = G * sigmoid(gate_alpha * G) * (U + up_offset),
     * where SiLU has infinite limits. Under OPTION_GATE_SITU,
     *     h = gate_limit * tanh(g / gate_limit) * sigmoid(g) * up_limit * tanh(u / up_limit).
     * A NaN in g or u gives NaN. */
    float gate_limit, up_limit, gate_alpha, up_offset;
    unsigned reserved;
} mxfp4_moe_kernel_args;

#endif
