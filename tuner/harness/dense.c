/* The dense product as a kind of problem. */
#include "problem_kind.h"

#include "bias.h"
#include "device.h"
#include "numbers.h"
#include "pool_product.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { C_PADDING_ELEMENTS = 3, MOST_POOL_ROWS = 128 };

typedef struct dense_problem {
    problem base;
    operand a, b;
    bias_array bias;
    pool_product product;
    unsigned c_type;
    uint8_t *rounded_rows[]; /* by pool row and sign: C's row, made when first needed */
} dense_problem;

static bool create_bias(dense_problem *self) {
    const problem_spec *spec = &self->base.spec;
    if (!bias_create(&self->bias, spec->bias_type, spec->n))
        return false;
    uint64_t state = spec->seed;
    for (int64_t column = 0; column < spec->n && spec->bias_type; column++)
        self->bias.values[column] = random_between(&state, -1000, 1000);
    return bias_upload(&self->bias);
}

static bool set_up(dense_problem *self, const given_operand *a, const given_operand *b, const double *c) {
    problem_spec *spec = &self->base.spec;
    if (!mxfp4_a_may_be_packed(spec->operation))
        spec->a_scale_layout = MXFP4_LAYOUT_DEFAULT;
    spec->a_scales_128 &= spec->operation & OP_PACKED && OP_A_TYPE(spec->operation) == TYPE_FP8;
    self->c_type = spec->c_type ? spec->c_type : MXFP4_TYPE_BF16;
    size_t element = mxfp4_type_bits(self->c_type) / 8, slack = spec->strided ? element : 0;
    if (!problem_create_output(&self->base, spec->n * element, C_PADDING_ELEMENTS * slack, slack) ||
        !create_bias(self) || !operand_create(&self->a, spec, &(operand_role){.is_a = true, .given = a}) ||
        !operand_create(&self->b, spec, &(operand_role){.given = b}) ||
        !pool_product_create(&self->product, &self->a, &self->b))
        return false;
    if (c)
        memcpy(self->product.products, c, spec->m * spec->n * sizeof *c);
    self->base.weights[0] = (device_array){self->b.data, self->b.data_bytes};
    self->base.weights[1] = (device_array){self->b.scales, self->b.scale_bytes};
    return true;
}

problem *problem_create_given(const problem_spec *spec, const given_operand *a, const given_operand *b,
                              const double *c) {
    dense_problem *self = problem_allocate(
        &dense_kind, spec, sizeof *self + 2 * (a ? spec->m : MOST_POOL_ROWS) * sizeof(uint8_t *));
    if (self && set_up(self, a, b, c))
        return &self->base;
    problem_destroy((problem *)self);
    return NULL;
}

static problem *create(const problem_spec *spec) {
    return problem_create_given(spec, NULL, NULL, NULL);
}

static void release(problem *base) {
    dense_problem *self = (dense_problem *)base;
    for (size_t i = 0; i < 2 * self->a.pool_rows; i++)
        free(self->rounded_rows[i]);
    operand_free(&self->a);
    operand_free(&self->b);
    bias_free(&self->bias);
    pool_product_free(&self->product);
}

static size_t list_order_probes(const problem_spec *spec, problem_spec *probes) {
    probes[0] = *spec;
    probes[0].data = DATA_WIDE;
    probes[0].c_type = MXFP4_TYPE_FP32;
    return 1;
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

static mxfp4_status prepare_call(problem *base, const mxfp4_context *context, int64_t m, problem_call *call) {
    const dense_problem *self = (dense_problem *)base;
    const problem_spec *spec = &base->spec;
    mxfp4_gemm_args *args = &call->gemm;
    *args = (mxfp4_gemm_args){.size = sizeof *args,
                              .m = m,
                              .n = spec->n,
                              .k = spec->k,
                              .a = self->a.data,
                              .b = self->b.data,
                              .b_scale = self->b.scales,
                              .c = base->output.memory + base->output.offset,
                              .stream = base->stream,
                              .a_stride = self->a.stride,
                              .c_stride = spec->strided ? spec->n + C_PADDING_ELEMENTS : 0,
                              .bias = self->bias.data,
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
    if (spec->a_scales_128)
        args->a_format.group_k = 128;
    mxfp4_status status = mxfp4_workspace_bytes(context, args, &args->workspace_bytes);
    if (status != MXFP4_OK)
        return status;
    args->workspace = problem_workspace(base, args->workspace_bytes);
    return args->workspace ? MXFP4_OK : MXFP4_ERROR_OUT_OF_MEMORY;
}

mxfp4_status problem_arguments(problem *self, const mxfp4_context *context, int64_t m,
                               mxfp4_gemm_args *args) {
    problem_call call = {0};
    mxfp4_status status = problem_prepare_call(self, context, m, &call);
    *args = call.gemm;
    return status;
}

static mxfp4_status run(mxfp4_context *context, const problem_call *call) {
    return mxfp4_gemm(context, &call->gemm);
}

/* With an error of 0, C must be the value, rounded once, to the bit. */
static bounded expect(const dense_problem *self, pool_choice a_row, size_t column) {
    bounded sum =
        biased_sum(&self->product, a_row, operand_choice(&self->b, column), self->bias.values[column]);
    double unit = self->c_type == TYPE_BF16 ? 0x1p-8 : self->c_type == TYPE_FP16 ? 0x1p-11 : 0x1p-24;
    return (bounded){sum.value, sum.error != 0 ? sum.error + unit * fabs(sum.value) : 0};
}

/* The bytes of a row of C if nothing but the last step rounds. NULL without memory. */
static const uint8_t *rounded_row(dense_problem *self, pool_choice a_row) {
    uint8_t **row = &self->rounded_rows[2 * a_row.row + a_row.negated];
    if (*row)
        return *row;
    *row = host_allocate(self->base.output.row_bytes);
    for (int64_t column = 0; *row && column < self->base.spec.n; column++)
        store_element(self->c_type, *row, column,
                      encode_number(self->c_type, expect(self, a_row, column).value));
    return *row;
}

/* The sign of a zero is left open. */
static bool meets(bounded expected, unsigned type, double actual) {
    if (isnan(expected.value))
        return isnan(actual);
    return actual == round_to_type(type, expected.value) ||
           (expected.error > 0 && fabs(actual - expected.value) <= expected.error);
}

static verdict check_row(problem *base, const uint8_t *rows, int64_t row) {
    dense_problem *self = (dense_problem *)base;
    const uint8_t *c = rows + row * base->output.pitch;
    pool_choice a_row = operand_choice(&self->a, row);
    const uint8_t *rounded = base->spec.data == DATA_WIDE ? NULL : rounded_row(self, a_row);
    if (rounded && memcmp(c, rounded, base->output.row_bytes) == 0)
        return (verdict){0};
    size_t element = base->output.row_bytes / base->spec.n;
    for (int64_t column = 0; column < base->spec.n; column++) {
        bounded expected = expect(self, a_row, column);
        double actual = decode_number(self->c_type, load_element(self->c_type, c, column));
        if (meets(expected, self->c_type, actual))
            continue;
        if (is_poison(c + column * element, element))
            return make_verdict(OUTCOME_WRONG, "C[%" PRId64 ",%" PRId64 "] was not written", row, column);
        return make_verdict(OUTCOME_WRONG, "C[%" PRId64 ",%" PRId64 "] is %.9g, not %.9g (tolerance %.3g)",
                            row, column, actual, expected.value, expected.error);
    }
    return (verdict){0};
}

static bool plan_cycle(const problem *self, int64_t m, size_t least_bytes, call_cycle *cycle) {
    (void)m, (void)least_bytes;
    cycle->calls = cycle->copies;
    cycle->bytes_read = cycle->copies * (self->weights[0].bytes + self->weights[1].bytes);
    return true;
}

static void aim_call(problem_call *call, const operand *a, const void *const *weights,
                     const call_cycle *cycle, size_t index) {
    (void)cycle, (void)index;
    call->gemm.a = a->data;
    call->gemm.a_scale = a->scales;
    call->gemm.b = weights[0];
    call->gemm.b_scale = weights[1];
}

const problem_kind dense_kind = {.output_name = "C",
                                 .create = create,
                                 .release = release,
                                 .order_probes = list_order_probes,
                                 .prepare_call = prepare_call,
                                 .run = run,
                                 .check_row = check_row,
                                 .plan_cycle = plan_cycle,
                                 .aim_call = aim_call};
