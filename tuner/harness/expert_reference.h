/* What an expert makes of a token, in double precision, with the error that the contract allows.
 *
 * Rounding h, and quantising it, are steps: a correct kernel whose h is a hair off may land a whole step
 * away. A tolerance wide enough for that everywhere would pass a kernel that skips work. So each value of h
 * is carried as an interval, whose ends are rounded. Nearly all intervals collapse to a point, and only the
 * few that straddle a step widen the result. */
#ifndef HARNESS_EXPERT_REFERENCE_H
#define HARNESS_EXPERT_REFERENCE_H

#include "expert_weights.h"
#include "pool_product.h"

typedef struct expert_reference expert_reference;

/* x and the weights must outlive it. NULL without memory. */
expert_reference *expert_reference_create(const operand *x, const expert_weights *weights);
void expert_reference_destroy(expert_reference *self);

/* A row of the gate's (half 0) or of up's (half 1) product, without its bias. */
double gate_up_product(const expert_reference *self, pool_choice x_row, size_t expert, size_t half,
                       size_t row);

/* Adds a slot's weighted result to `hidden` values, and what it may add to their errors: all but the last
 * rounding of y. The gate and up biases must be final. False without memory. */
bool add_slot(expert_reference *self, pool_choice x_row, size_t expert, double weight, double *values,
              double *errors);

/* The gate of that layer, exactly. */
double reference_gate(const layer_spec *layer, double gate, double up);

#endif
