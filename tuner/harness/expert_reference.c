#include "expert_reference.h"

#include "device.h"
#include "numbers.h"

#include <math.h>
#include <stdlib.h>

/* From docs/experts.md: the relative error of h before it is rounded, of a slot's rounding to bf16, and of
 * each step of the weighted sum. */
static const double GATE_ERROR = 0x1p-16, SLOT_ERROR = 0x1p-8, SUM_ERROR = 0x1p-24;

typedef struct interval {
    double low, high;
} interval;

struct expert_reference {
    const expert_weights *weights;
    pool_product first;
    double *down_by_k;     /* for each k, the down pool's rows */
    uint8_t *down_choices; /* for each original and row: twice its pool row, plus 1 if negated */
    interval *h;           /* scratch */
    size_t cache_size;
    bounded *cache[]; /* by x's pool row, its sign and the expert: the result for each down choice */
};

expert_reference *expert_reference_create(const operand *x, const expert_weights *weights) {
    const problem_spec *spec = weights->spec;
    size_t columns = weights->down.pool_rows, cache_size = 2 * x->pool_rows * spec->layer.experts;
    expert_reference *self = host_allocate(sizeof *self + cache_size * sizeof(bounded *));
    if (!self)
        return NULL;
    self->weights = weights;
    self->cache_size = cache_size;
    self->down_by_k = host_allocate((columns + 1) * spec->n * sizeof(double));
    self->down_choices = host_allocate(weights->distinct * spec->k);
    self->h = host_allocate(spec->n * sizeof *self->h);
    if (!self->down_by_k || !self->down_choices || !self->h ||
        !pool_product_create(&self->first, x, &weights->gate_up)) {
        expert_reference_destroy(self);
        return NULL;
    }
    double *row = self->down_by_k + columns * spec->n;
    for (size_t column = 0; column < columns; column++) {
        operand_values(&weights->down, column, row);
        for (int64_t k = 0; k < spec->n; k++)
            self->down_by_k[k * columns + column] = row[k];
    }
    for (size_t i = 0; i < weights->distinct * spec->k; i++) {
        pool_choice choice = down_row(weights, i / spec->k, i % spec->k);
        self->down_choices[i] = 2 * choice.row + choice.negated;
    }
    return self;
}

void expert_reference_destroy(expert_reference *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->cache_size; i++)
        free(self->cache[i]);
    pool_product_free(&self->first);
    free(self->down_by_k);
    free(self->down_choices);
    free(self->h);
    free(self);
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double or_default(float given, double usual) {
    return given != 0 ? given : usual;
}

static double clamp_limit(const layer_spec *layer) {
    return layer->gate == MXFP4_GATE_SILU
               ? INFINITY
               : or_default(layer->gate_limit, layer->gate == MXFP4_GATE_CLAMPED ? 10 : 7);
}

static double sigmoid_slope(const layer_spec *layer) {
    return layer->gate == MXFP4_GATE_GPT_OSS ? or_default(layer->gate_alpha, 1.702F) : 1;
}

/* Every gate is a function of g times one of u. */
static double gate_factor(const layer_spec *layer, double gate) {
    if (layer->gate == MXFP4_GATE_SITU) {
        double limit = or_default(layer->gate_limit, 4);
        return limit * tanh(gate / limit) * sigmoid(gate);
    }
    gate = gate > clamp_limit(layer) ? clamp_limit(layer) : gate;
    return gate * sigmoid(sigmoid_slope(layer) * gate);
}

static double up_factor(const layer_spec *layer, double up) {
    if (layer->gate == MXFP4_GATE_SITU) {
        double limit = or_default(layer->up_limit, 25);
        return limit * tanh(up / limit);
    }
    double limit = clamp_limit(layer);
    return (up > limit ? limit : up < -limit ? -limit : up) + (layer->gate == MXFP4_GATE_GPT_OSS);
}

double reference_gate(const layer_spec *layer, double gate, double up) {
    return gate_factor(layer, gate) * up_factor(layer, up);
}

/* The gate's factor falls to one minimum, less than 0.28 / slope below zero, and then rises. Where g may be
 * negative, the minimum may lie between its ends: with a curvature below the slope, not far below them. */
static interval gate_range(const layer_spec *layer, bounded g) {
    double left = gate_factor(layer, g.value - g.error);
    if (g.error == 0)
        return (interval){left, left};
    double right = gate_factor(layer, g.value + g.error), slope = sigmoid_slope(layer);
    double dip = g.value < g.error ? fmin(slope * g.error * g.error, 0.28 / slope) : 0;
    return (interval){fmin(left, right) - dip, fmax(left, right)};
}

/* h, rounded to bf16. */
static interval activation(const layer_spec *layer, bounded g, bounded u) {
    if (isnan(g.value) || isnan(u.value))
        return (interval){NAN, NAN};
    interval gate = gate_range(layer, g), up = {up_factor(layer, u.value - u.error), 0};
    up.high = u.error == 0 ? up.low : up_factor(layer, u.value + u.error);
    double a = gate.low * up.low, b = gate.low * up.high, c = gate.high * up.low, d = gate.high * up.high;
    double low = fmin(fmin(a, b), fmin(c, d)), high = fmax(fmax(a, b), fmax(c, d));
    return (interval){round_to_type(TYPE_BF16, low - GATE_ERROR * fabs(low)),
                      round_to_type(TYPE_BF16, high + GATE_ERROR * fabs(high))};
}

/* Each value's range under every scale that the block may get. */
static void quantize_ranges(unsigned type, mxfp4_scale_rule rule, interval block[32]) {
    interval largest = {0, 0};
    bool finite = true;
    for (size_t i = 0; i < 32; i++) {
        finite &= isfinite(block[i].low) && isfinite(block[i].high);
        largest.low = fmax(largest.low, fmax(block[i].low, -block[i].high));
        largest.high = fmax(largest.high, fmax(-block[i].low, block[i].high));
    }
    int first = finite ? reference_scale(type, rule, largest.low) : 1;
    int last = finite ? reference_scale(type, rule, largest.high) : 0;
    for (size_t i = 0; i < 32; i++) {
        interval range = {NAN, NAN};
        for (int scale = first; scale <= last; scale++) {
            double low = round_under_scale(type, scale, block[i].low);
            range.low = fmin(range.low, low);
            range.high =
                fmax(range.high,
                     block[i].high == block[i].low ? low : round_under_scale(type, scale, block[i].high));
        }
        block[i] = range;
    }
}

/* Under one scale for the row, its smallest values are rounded more coarsely. */
static void allow_shared_scale(interval *row, size_t length) {
    double largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = fmax(largest, fmax(-row[i].low, row[i].high));
    for (size_t i = 0; i < length; i++) {
        double error = shared_scale_error(fmax(row[i].low, -row[i].high), largest);
        row[i] = (interval){row[i].low - error, row[i].high + error};
    }
}

static bounded gate_up_sum(const expert_reference *self, pool_choice x_row, size_t expert, size_t half,
                           size_t row, double bias) {
    return biased_sum(&self->first, x_row,
                      gate_up_row(self->weights, original_of(self->weights, expert), half, row), bias);
}

double gate_up_product(const expert_reference *self, pool_choice x_row, size_t expert, size_t half,
                       size_t row) {
    return gate_up_sum(self, x_row, expert, half, row, 0).value;
}

static void compute_h(expert_reference *self, pool_choice x_row, size_t expert) {
    const problem_spec *spec = self->weights->spec;
    const double *bias = self->weights->gate_up_bias.values + expert * 2 * spec->n;
    for (int64_t row = 0; row < spec->n; row++)
        self->h[row] = activation(&spec->layer, gate_up_sum(self, x_row, expert, 0, row, bias[row]),
                                  gate_up_sum(self, x_row, expert, 1, row, bias[spec->n + row]));
    for (int64_t first = 0; first < spec->n && OP_A_ROUNDS_TO(spec->operation); first += 32)
        quantize_ranges(OP_A_ROUNDS_TO(spec->operation), spec->scale_rule, self->h + first);
    if (shares_row_scale(spec->operation))
        allow_shared_scale(self->h, spec->n);
}

static void multiply_down(const expert_reference *self, bounded *restrict sums) {
    enum { MOST_COLUMNS = 64 };
    const problem_spec *spec = self->weights->spec;
    size_t columns = self->weights->down.pool_rows;
    double lost = summation_error(spec->operation, spec->n), values[MOST_COLUMNS] = {0},
           errors[MOST_COLUMNS] = {0};
    for (int64_t k = 0; k < spec->n; k++) {
        double middle = (self->h[k].low + self->h[k].high) / 2, radius = self->h[k].high - middle;
        double error = radius + lost * (fabs(middle) + radius);
        const double *weights = self->down_by_k + k * columns;
        for (size_t column = 0; column < columns; column++) {
            values[column] += middle * weights[column];
            errors[column] += error * fabs(weights[column]);
        }
    }
    for (size_t column = 0; column < columns; column++) {
        sums[2 * column] = (bounded){values[column], errors[column]};
        sums[2 * column + 1] = (bounded){-values[column], errors[column]};
    }
}

bool add_slot(expert_reference *self, pool_choice x_row, size_t expert, double weight, double *values,
              double *errors) {
    const expert_weights *weights = self->weights;
    const problem_spec *spec = weights->spec;
    size_t original = original_of(weights, expert), alike = weights->gate_up_bias.type ? expert : original;
    bounded **sums = &self->cache[(2 * x_row.row + x_row.negated) * spec->layer.experts + alike];
    if (!*sums) {
        *sums = host_allocate(2 * weights->down.pool_rows * sizeof **sums);
        if (!*sums)
            return false;
        compute_h(self, x_row, expert);
        multiply_down(self, *sums);
    }
    const uint8_t *choices = self->down_choices + original * spec->k;
    const double *bias = weights->down_bias.values + expert * spec->k;
    double lost = summation_error(spec->operation, spec->n);
    double rounding = SLOT_ERROR + 2 * (double)spec->layer.top_k * SUM_ERROR;
    for (int64_t column = 0; column < spec->k; column++) {
        bounded sum = (*sums)[choices[column]];
        double value = sum.value + bias[column], error = sum.error + lost * fabs(bias[column]);
        values[column] += weight * value;
        errors[column] += fabs(weight) * (error + rounding * (fabs(value) + error));
    }
    return true;
}
