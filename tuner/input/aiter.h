/* What the fields of aiter's tables and logs mean. Its sources are aiter/fused_moe.py and
 * aiter/ops/gemm_op_a4w4.py. */
#ifndef TUNER_AITER_H
#define TUNER_AITER_H

#include "busy_shapes.h"

/* The key of an expert layer, in the order of its tables' columns and of its log. */
enum {
    AITER_TOKEN,
    AITER_MODEL_DIM,
    AITER_INTER_DIM,
    AITER_EXPERT,
    AITER_TOPK,
    AITER_SIZE_COUNT,
    AITER_Q_DTYPE_A = AITER_SIZE_COUNT,
    AITER_Q_DTYPE_W,
    AITER_Q_TYPE,
    AITER_USE_G1U1,
    AITER_KEY_COUNT
};

extern const char *const aiter_key_names[AITER_KEY_COUNT];

/* The shape's field that one of those sizes is. */
int aiter_field(int size);

/* From the key's texts; 0 unless the experts are gated and MXFP4, with activations that we have. */
uint32_t aiter_layer_operation(const char *const key[AITER_KEY_COUNT]);

bool is_aiter_log(const char *contents);

/* Appends a tally for each line with an MXFP4 product or layer, and counts in *foreign those of other
 * formats. On failure, *line is the bad one. */
bool read_aiter_log(const char *contents, tally_list *seen, size_t *foreign, size_t *line, failure *why);

#endif
