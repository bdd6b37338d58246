/* A layer's weights and biases. Past a few megabytes, its experts are copies of a few distinct ones, made on
 * the device, so that gigabytes take no longer to set up than those few. */
#ifndef HARNESS_EXPERT_WEIGHTS_H
#define HARNESS_EXPERT_WEIGHTS_H

#include "bias.h"
#include "operand.h"
#include "problem_kind.h"

enum { GATE_UP, GATE_UP_SCALE, DOWN, DOWN_SCALE };

typedef struct expert_weights {
    const problem_spec *spec;
    size_t distinct;
    problem_spec gate_up_spec, down_spec;
    operand gate_up, down;              /* the distinct experts, one after the other, as one matrix */
    bias_array gate_up_bias, down_bias; /* of every expert; the caller fills in and uploads them */
    device_array arrays[MAX_WEIGHT_ARRAYS];
} expert_weights;

/* On failure too, they are to be freed. */
bool expert_weights_create(expert_weights *self, const problem_spec *spec);
void expert_weights_free(expert_weights *self);

/* The distinct expert that this one is a copy of. */
size_t original_of(const expert_weights *self, size_t expert);

/* The pool row of an original's gate (half 0) or up (half 1) row, and of its down row. */
pool_choice gate_up_row(const expert_weights *self, size_t original, size_t half, size_t row);
pool_choice down_row(const expert_weights *self, size_t original, size_t row);

#endif
