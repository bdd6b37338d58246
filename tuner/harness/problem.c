#include "problem_state.h"

#include "device.h"
#include "integers.h"
#include "numbers.h"
#include "operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { C_PADDING_ELEMENTS = 3, MOST_POOL_ROWS = 128 };

/* The largest power of two that divides a value. Zero and NaN constrain nothing. */
static double lowest_bit(double value) {
    if (value == 0 || !isfinite(value))
        return INFINITY;
    int exponent;
    uint64_t significand = (uint64_t)(fabs(frexp(value, &exponent)) * 0x1p53);
    return ldexp((double)(significand & -significand), exponent - 53);
}

static void add_products(double a, const double *restrict b, size_t count, double *restrict products,
                         double *restrict magnitudes) {
    for (size_t i = 0; i < count; i++) {
        products[i] += a * b[i];
        magnitudes[i] += fabs(a * b[i]);
    }
}

/* `scratch` holds K values for each pool row of B, and three more. */
static void multiply_pools(problem *self, double *scratch) {
    size_t k = self->spec.k, columns = self->b.pool_rows;
    double *row = scratch, *a_grain = row + k, *b_grain = a_grain + k, *b_by_k = b_grain + k;
    for (size_t i = 0; i < k; i++)
        a_grain[i] = b_grain[i] = INFINITY;
    for (size_t column = 0; column < columns; column++) {
        operand_values(&self->b, column, row);
        for (size_t i = 0; i < k; i++) {
            b_by_k[i * columns + column] = row[i];
            b_grain[i] = fmin(b_grain[i], lowest_bit(row[i]));
        }
    }
    for (size_t a_row = 0; a_row < self->a.pool_rows; a_row++) {
        operand_values(&self->a, a_row, row);
        for (size_t i = 0; i < k; i++) {
            a_grain[i] = fmin(a_grain[i], lowest_bit(row[i]));
            add_products(row[i], b_by_k + i * columns, columns, self->products + a_row * columns,
                         self->magnitudes + a_row * columns);
        }
    }
    double grain = self->spec.bias_type ? 1 : INFINITY;
    for (size_t i = 0; i < k; i++)
        grain = fmin(grain, a_grain[i] * b_grain[i]);
    self->exact_below = self->spec.data == DATA_WIDE ? 0 : 0x1p24 * grain;
}

static bool compute_reference(problem *self, const double *given) {
    size_t pair_bytes = self->a.pool_rows * self->b.pool_rows * sizeof(double);
    self->products = host_allocate(pair_bytes);
    self->magnitudes = host_allocate(pair_bytes);
    double *scratch = host_allocate((self->b.pool_rows + 3) * self->spec.k * sizeof(double));
    bool ok = self->products && self->magnitudes && scratch;
    if (ok)
        multiply_pools(self, scratch);
    if (ok && given)
        memcpy(self->products, given, pair_bytes);
    free(scratch);
    return ok;
}

static bool create_bias(problem *self) {
    const problem_spec *spec = &self->spec;
    self->bias_values = host_allocate(spec->n * sizeof(double));
    if (!self->bias_values || !spec->bias_type)
        return self->bias_values != NULL;
    size_t bytes = spec->n * mxfp4_type_bits(spec->bias_type) / 8;
    uint8_t *image = host_allocate(bytes);
    if (!image)
        return false;
    uint64_t state = spec->seed;
    for (int64_t column = 0; column < spec->n; column++) {
        uint32_t bits = encode_number(spec->bias_type, (double)(next_random(&state) % 2001) - 1000);
        store_element(spec->bias_type, image, column, bits);
        self->bias_values[column] = decode_number(spec->bias_type, bits);
    }
    self->bias = device_duplicate(image, bytes);
    free(image);
    return self->bias != NULL;
}

static bool create_output(problem *self) {
    self->c_type = self->spec.c_type ? self->spec.c_type : MXFP4_TYPE_BF16;
    size_t element = mxfp4_type_bits(self->c_type) / 8;
    self->c_row_bytes = self->spec.n * element;
    self->c_pitch = self->c_row_bytes + (self->spec.strided ? C_PADDING_ELEMENTS * element : 0);
    self->c_offset = GUARD_BYTES + (self->spec.strided ? element : 0);
    self->c_memory = device_allocate(self->c_offset + self->spec.m * self->c_pitch + GUARD_BYTES);
    return self->c_memory != NULL;
}

problem *problem_create_given(const problem_spec *spec, const given_operand *a, const given_operand *b,
                              const double *c) {
    if (spec->m < 1 || spec->n < 1 || spec->k < 32 || spec->k % 32) {
        device_fail("a problem needs positive dimensions, and a K that 32 divides");
        return NULL;
    }
    problem *self = host_allocate(sizeof *self + 2 * (a ? spec->m : MOST_POOL_ROWS) * sizeof(uint8_t *));
    if (!self)
        return NULL;
    self->spec = *spec;
    if (spec->operation != OP_W4A4_PREQUANT)
        self->spec.a_scale_layout = MXFP4_LAYOUT_DEFAULT;
    if (device_stream_create(&self->stream) && create_output(self) && create_bias(self) &&
        operand_create(&self->a, &self->spec, true, a) && operand_create(&self->b, &self->spec, false, b) &&
        compute_reference(self, c))
        return self;
    problem_destroy(self);
    return NULL;
}

problem *problem_create(const problem_spec *spec) {
    return problem_create_given(spec, NULL, NULL, NULL);
}

void problem_destroy(problem *self) {
    if (!self)
        return;
    for (size_t i = 0; i < 2 * self->a.pool_rows; i++)
        free(self->rounded_rows[i]);
    for (size_t i = 0; i < self->workspace_count; i++)
        device_free(self->workspaces[i]);
    operand_free(&self->a);
    operand_free(&self->b);
    device_free(self->c_memory);
    device_free(self->bias);
    device_stream_destroy(self->stream);
    free(self->bias_values);
    free(self->products);
    free(self->magnitudes);
    free(self);
}

const problem_spec *problem_specification(const problem *self) {
    return &self->spec;
}

/* The share of sum |a b| that summation may lose. Tensor cores sum 8-bit floats in fewer bits; random data
 * must stay far inside their worst case, which the contract puts at 2^-6. */
static double summation_error(const problem_spec *spec) {
    double ordinary = fmax(0x1p-18, (double)spec->k * 0x1p-27);
    unsigned a_type = OP_A_TYPE(spec->operation);
    return a_type == TYPE_BF16 || a_type == TYPE_FP4 ? ordinary : fmax(ordinary, 0x1p-10);
}

expectation problem_expect(const problem *self, pool_choice a_row, size_t column) {
    pool_choice b_row = operand_choice(&self->b, column);
    size_t pair = a_row.row * self->b.pool_rows + b_row.row;
    double bias = self->bias_values[column], magnitude = self->magnitudes[pair] + fabs(bias);
    double value = (a_row.negated == b_row.negated ? 1 : -1) * self->products[pair] + bias;
    double unit = self->c_type == TYPE_BF16 ? 0x1p-8 : self->c_type == TYPE_FP16 ? 0x1p-11 : 0x1p-24;
    bool exact = magnitude < self->exact_below;
    return (expectation){value, exact ? 0 : unit * fabs(value) + summation_error(&self->spec) * magnitude};
}

const uint8_t *problem_rounded_row(problem *self, pool_choice a_row) {
    uint8_t **row = &self->rounded_rows[2 * a_row.row + a_row.negated];
    if (*row)
        return *row;
    *row = host_allocate(self->c_row_bytes);
    for (int64_t column = 0; *row && column < self->spec.n; column++)
        store_element(self->c_type, *row, column,
                      encode_number(self->c_type, problem_expect(self, a_row, column).value));
    return *row;
}

void describe_operation(uint32_t operation, mxfp4_gemm_args *args) {
    int32_t group_k = OP_GROUP_K(operation);
    args->a_format = (mxfp4_format){(mxfp4_type)OP_A_TYPE(operation), (mxfp4_type)OP_A_SCALE(operation), 1,
                                    OP_A_SCALE(operation) ? group_k : 0};
    args->b_format = (mxfp4_format){(mxfp4_type)OP_B_TYPE(operation), (mxfp4_type)OP_B_SCALE(operation),
                                    OP_B_GROUP_ROWS(operation), OP_B_SCALE(operation) ? group_k : 0};
    args->b_layout = operation & OP_PACKED ? MXFP4_LAYOUT_PACKED : MXFP4_LAYOUT_PLAIN;
    args->keep_a = !OP_A_ROUNDS_TO(operation);
    args->quantize_a = OP_A_ROUNDS_TO(operation);
}

static uint8_t *workspace_of(problem *self, size_t bytes) {
    if (!self->workspace_count || bytes > self->workspace_capacity) {
        size_t capacity = larger(bytes, 2 * self->workspace_capacity);
        uint8_t *memory = device_allocate(capacity + 2 * GUARD_BYTES);
        if (!memory)
            return NULL;
        self->workspaces[self->workspace_count++] = memory;
        self->workspace_capacity = capacity;
    }
    return self->workspaces[self->workspace_count - 1] + GUARD_BYTES;
}

mxfp4_status problem_arguments(problem *self, const mxfp4_context *context, int64_t m,
                               mxfp4_gemm_args *args) {
    const problem_spec *spec = &self->spec;
    if (m > spec->m)
        return MXFP4_ERROR_DIMENSION;
    *args = (mxfp4_gemm_args){.size = sizeof *args,
                              .m = m,
                              .n = spec->n,
                              .k = spec->k,
                              .a = self->a.data,
                              .b = self->b.data,
                              .b_scale = self->b.scales,
                              .c = self->c_memory + self->c_offset,
                              .stream = self->stream,
                              .a_stride = self->a.stride,
                              .c_stride = spec->strided ? spec->n + C_PADDING_ELEMENTS : 0,
                              .bias = self->bias,
                              .bias_type = spec->bias_type,
                              .c_type = spec->c_type,
                              .scale_rule = spec->scale_rule,
                              .batch_invariant = spec->batch_invariant,
                              .a_scale = self->a.scales,
                              .a_scale_layout = spec->a_scale_layout,
                              .b_stride = self->b.stride,
                              .a_scale_row_stride = self->a.scale_row_stride,
                              .a_scale_group_stride = self->a.scale_group_stride,
                              .b_scale_row_stride = self->b.scale_row_stride,
                              .b_scale_group_stride = self->b.scale_group_stride,
                              .a_scale_bytes = self->a.scale_bytes,
                              .b_scale_bytes = self->b.scale_bytes,
                              .overlap_previous = spec->overlap_previous};
    describe_operation(spec->operation, args);
    mxfp4_status status = mxfp4_workspace_bytes(context, args, &args->workspace_bytes);
    if (status != MXFP4_OK)
        return status;
    args->workspace = workspace_of(self, args->workspace_bytes);
    return args->workspace ? MXFP4_OK : MXFP4_ERROR_OUT_OF_MEMORY;
}
