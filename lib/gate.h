/* A gate's arguments, which the expert layer and the quantiser share. */
#ifndef MXFP4_GATE_H
#define MXFP4_GATE_H

#include "moe_abi.h"
#include "mxfp4.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* As mxfp4_moe_kernel_args has them. */
typedef struct gate_constants {
    float gate_limit, up_limit, gate_alpha, up_offset;
    unsigned options;
} gate_constants;

/* A `usual` of 0 is a constant that the gate does not have. */
static inline bool read_gate_constant(float given, float usual, float *value) {
    *value = given != 0 ? given : usual;
    return given == 0 || (usual != 0 && given >= FLT_MIN && given <= FLT_MAX);
}

static inline mxfp4_status read_gate(mxfp4_gate gate, float limit, float alpha, float up_limit,
                                     gate_constants *read) {
    static const gate_constants usual[] = {
        [MXFP4_GATE_SILU] = {.gate_limit = 0},
        [MXFP4_GATE_CLAMPED] = {.gate_limit = 10},
        [MXFP4_GATE_GPT_OSS] = {.gate_limit = 7, .gate_alpha = 1.702F, .up_offset = 1},
        [MXFP4_GATE_SITU] = {.gate_limit = 4, .up_limit = 25, .options = OPTION_GATE_SITU}};
    if ((unsigned)gate >= sizeof usual / sizeof *usual ||
        !read_gate_constant(limit, usual[gate].gate_limit, &limit) ||
        !read_gate_constant(alpha, usual[gate].gate_alpha, &alpha) ||
        !read_gate_constant(up_limit, usual[gate].up_limit, &up_limit))
        return MXFP4_ERROR_GATE;
    *read = usual[gate];
    read->gate_limit = limit != 0 ? limit : INFINITY;
    read->gate_alpha = alpha != 0 ? alpha : 1;
    read->up_limit = up_limit != 0 ? up_limit : read->gate_limit;
    return MXFP4_OK;
}

#endif
