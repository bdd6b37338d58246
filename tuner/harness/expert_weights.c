#include "expert_weights.h"

#include "device.h"

#include <math.h>

enum { LEAST_DISTINCT = 5, DISTINCT_WEIGHTS = 16 << 20, TILE_ROWS = 16 };

size_t original_of(const expert_weights *self, size_t expert) {
    return expert < self->distinct ? expert : scramble(self->spec->seed + expert) % self->distinct;
}

pool_choice gate_up_row(const expert_weights *self, size_t original, size_t half, size_t row) {
    size_t rows = self->spec->n, run = self->spec->layer.rows_in_halves ? rows : TILE_ROWS;
    return operand_choice(&self->gate_up, original * 2 * rows + (row / run * 2 + half) * run + row % run);
}

pool_choice down_row(const expert_weights *self, size_t original, size_t row) {
    return operand_choice(&self->down, original * self->spec->k + row);
}

static bool copy_out(expert_weights *self, size_t index, const uint8_t *originals, size_t bytes) {
    size_t experts = self->spec->layer.experts, each = bytes / self->distinct;
    uint8_t *all = device_allocate(experts * each);
    self->arrays[index] = (device_array){all, experts * each};
    bool ok = all && originals && device_copy(all, originals, bytes);
    for (size_t expert = self->distinct; expert < experts && ok; expert++)
        ok = device_copy(all + expert * each, originals + original_of(self, expert) * each, each);
    return ok;
}

/* The power of two that brings g and u to a deviation near 4: where gates bend, and now and then clamp. */
static int gate_up_exponent(const problem_spec *spec) {
    double sum = spec->data == DATA_ONES ? (double)spec->k / 4 : 3 * sqrt((double)spec->k);
    return -(int)lround(log2(sum));
}

bool expert_weights_create(expert_weights *self, const problem_spec *spec) {
    const layer_spec *layer = &spec->layer;
    size_t distinct =
        smaller(layer->experts, larger(LEAST_DISTINCT, DISTINCT_WEIGHTS / (3 * spec->n * spec->k)));
    *self = (expert_weights){.spec = spec, .distinct = distinct, .gate_up_spec = *spec, .down_spec = *spec};
    self->gate_up_spec.n = (int64_t)distinct * 2 * spec->n;
    self->gate_up_spec.data = spec->data == DATA_NAN ? DATA_EXACT : spec->data;
    self->down_spec.n = (int64_t)distinct * spec->k;
    self->down_spec.k = spec->n;
    self->down_spec.seed = ~spec->seed;
    bool wide = spec->data == DATA_WIDE || spec->data == DATA_EXTREME || layer->cancelled == CANCEL_DOWN;
    self->down_spec.data = wide ? DATA_WIDE : DATA_EXACT;
    bool cancelled = layer->cancelled == CANCEL_GATE_UP;
    operand_role gate_up = {.exponent = cancelled ? 0 : gate_up_exponent(spec), .narrow = !cancelled};
    return operand_create(&self->gate_up, &self->gate_up_spec, &gate_up) &&
           operand_create(&self->down, &self->down_spec, &(operand_role){.exponent = layer->down_exponent}) &&
           copy_out(self, GATE_UP, self->gate_up.data, self->gate_up.data_bytes) &&
           copy_out(self, GATE_UP_SCALE, self->gate_up.scales, self->gate_up.scale_bytes) &&
           copy_out(self, DOWN, self->down.data, self->down.data_bytes) &&
           copy_out(self, DOWN_SCALE, self->down.scales, self->down.scale_bytes) &&
           bias_create(&self->gate_up_bias, layer->lacks_gate_up_bias ? MXFP4_TYPE_DEFAULT : spec->bias_type,
                       layer->experts * 2 * spec->n) &&
           bias_create(&self->down_bias, layer->lacks_down_bias ? MXFP4_TYPE_DEFAULT : spec->bias_type,
                       layer->experts * spec->k);
}

void expert_weights_free(expert_weights *self) {
    operand_free(&self->gate_up);
    operand_free(&self->down);
    bias_free(&self->gate_up_bias);
    bias_free(&self->down_bias);
    for (size_t i = 0; i < MAX_WEIGHT_ARRAYS; i++)
        device_free((void *)self->arrays[i].data);
}
