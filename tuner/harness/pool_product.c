#include "pool_product.h"

#include "device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The largest power of two that divides a value. Zero and NaN constrain nothing. */
static double lowest_bit(double value) {
    if (value == 0 || !isfinite(value))
        return INFINITY;
    double magnitude = fabs(value), rest;
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits = bits << 12 ? bits & (bits - 1) : 0; /* without the significand's lowest bit */
    memcpy(&rest, &bits, sizeof rest);
    return magnitude - rest;
}

/* Neither is NaN, so this spares a call to fmin for each element. */
static double finer(double a, double b) {
    return a < b ? a : b;
}

static void add_products(double a, const double *restrict b, size_t count, double *restrict products,
                         double *restrict magnitudes) {
    for (size_t i = 0; i < count; i++) {
        products[i] += a * b[i];
        magnitudes[i] += fabs(a * b[i]);
    }
}

double shared_scale_error(double magnitude, double largest) {
    return magnitude <= 0x1p-13 * largest ? 0x1p-17 * largest : 0;
}

static void add_shared_scale_errors(const double *a, size_t k, const double *b_by_k, size_t columns,
                                    double *errors) {
    double largest = 0;
    for (size_t i = 0; i < k; i++)
        largest = fmax(largest, fabs(a[i]));
    for (size_t i = 0; i < k; i++) {
        double error = shared_scale_error(fabs(a[i]), largest);
        for (size_t column = 0; column < columns && error != 0; column++)
            errors[column] += error * fabs(b_by_k[i * columns + column]);
    }
}

/* `scratch` holds K values for each pool row of B, and three more. */
static void multiply_pools(pool_product *self, double *scratch) {
    size_t k = self->a->spec->k, columns = self->b->pool_rows;
    bool shares_scale = shares_row_scale(self->a->spec->operation);
    double *row = scratch, *a_grain = row + k, *b_grain = a_grain + k, *b_by_k = b_grain + k;
    for (size_t i = 0; i < k; i++)
        a_grain[i] = b_grain[i] = INFINITY;
    for (size_t column = 0; column < columns; column++) {
        operand_values(self->b, column, row);
        for (size_t i = 0; i < k; i++) {
            b_by_k[i * columns + column] = row[i];
            b_grain[i] = finer(b_grain[i], lowest_bit(row[i]));
        }
    }
    for (size_t a_row = 0; a_row < self->a->pool_rows; a_row++) {
        operand_values(self->a, a_row, row);
        for (size_t i = 0; i < k; i++) {
            a_grain[i] = finer(a_grain[i], lowest_bit(row[i]));
            add_products(row[i], b_by_k + i * columns, columns, self->products + a_row * columns,
                         self->magnitudes + a_row * columns);
        }
        if (shares_scale)
            add_shared_scale_errors(row, k, b_by_k, columns, self->shared_scale_errors + a_row * columns);
    }
    /* Only data made for them is exact in the FP8 tensor cores' short sums. */
    self->grain = self->a->spec->data == DATA_WIDE || (shares_scale && self->a->role.given) ? 0 : INFINITY;
    for (size_t i = 0; i < k; i++)
        self->grain = fmin(self->grain, a_grain[i] * b_grain[i]);
}

bool pool_product_create(pool_product *self, const operand *a, const operand *b) {
    size_t pair_bytes = a->pool_rows * b->pool_rows * sizeof(double);
    *self = (pool_product){
        a, b, host_allocate(pair_bytes), host_allocate(pair_bytes), host_allocate(pair_bytes), 0};
    double *scratch = host_allocate((b->pool_rows + 3) * a->spec->k * sizeof(double));
    bool ok = self->products && self->magnitudes && self->shared_scale_errors && scratch;
    if (ok)
        multiply_pools(self, scratch);
    free(scratch);
    return ok;
}

void pool_product_free(pool_product *self) {
    free(self->products);
    free(self->magnitudes);
    free(self->shared_scale_errors);
}

/* Tensor cores sum 8-bit floats in fewer bits. Random data must stay far inside their worst case, which the
 * contract puts at 2^-6. */
double summation_error(uint32_t operation, int64_t k) {
    double ordinary = fmax(0x1p-18, (double)k * 0x1p-27);
    unsigned a_type = mxfp4_multiplied_a_type(operation);
    return a_type == TYPE_BF16 || a_type == TYPE_FP4 ? ordinary : fmax(ordinary, 0x1p-10);
}

bounded biased_sum(const pool_product *self, pool_choice a_row, pool_choice b_row, double bias) {
    size_t pair = a_row.row * self->b->pool_rows + b_row.row;
    double magnitude = self->magnitudes[pair] + fabs(bias);
    double value = (a_row.negated == b_row.negated ? 1 : -1) * self->products[pair] + bias;
    bool exact = magnitude < 0x1p24 * fmin(self->grain, lowest_bit(bias));
    const problem_spec *spec = self->a->spec;
    return (bounded){value, exact ? 0
                                  : summation_error(spec->operation, spec->k) * magnitude +
                                        self->shared_scale_errors[pair]};
}
