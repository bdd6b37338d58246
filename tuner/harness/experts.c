/* The expert layer as a kind of problem. */
#include "problem_kind.h"

#include "device.h"
#include "expert_reference.h"
#include "expert_routing.h"
#include "numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BF16_BYTES = 2, Y_PADDING_BYTES = 48, Y_MISALIGNMENT = 16, MOST_TIMED_ROUTINGS = 2048 };

/* The least and the greatest bf16 that an element of y may be; NaN where it must be NaN. */
typedef struct allowed_range {
    uint16_t low, high;
} allowed_range;

/* A routing, and y's ranges under it. Those are worked out as far as they are needed, and kept, since every
 * candidate is held to the same. */
typedef struct routed {
    expert_routing routing;
    allowed_range *ranges;
    int64_t known_tokens;
} routed;

typedef struct expert_problem {
    problem base;
    operand x;
    expert_weights weights;
    expert_reference *reference;
    double *values, *errors; /* scratch, for one token */
    routing_pattern pattern;
    routed by_pattern[ROUTING_PATTERN_COUNT];
} expert_problem;

static pool_choice x_row_of(const expert_problem *self, int64_t token) {
    return operand_choice(&self->x, repeats_first_token(&self->base.spec, token) ? 0 : token);
}

static void clear_sums(expert_problem *self) {
    memset(self->values, 0, self->base.spec.k * sizeof(double));
    memset(self->errors, 0, self->base.spec.k * sizeof(double));
}

static bool create_x(expert_problem *self) {
    const problem_spec *spec = &self->base.spec;
    operand_role role = {.is_a = true, .narrow = spec->layer.cancelled != CANCEL_GATE_UP};
    if (!operand_create(&self->x, spec, &role))
        return false;
    size_t pitch = BF16_BYTES * larger(self->x.stride, spec->k), row_bytes = self->x.row_bytes;
    uint8_t *rows = self->x.data;
    bool ok = true;
    for (int64_t token = 0; token < spec->m && ok; token++) {
        if (is_padded_token(spec, token))
            ok = device_fill(rows + token * pitch, 0xFF, row_bytes, self->base.stream);
        else if (repeats_first_token(spec, token))
            ok = device_copy(rows + token * pitch, rows, row_bytes);
    }
    size_t padding = spec->layer.in_place ? pitch - row_bytes : spec->strided ? Y_PADDING_BYTES : 0;
    self->base.output.input = spec->layer.in_place ? rows : NULL;
    return ok && device_wait(self->base.stream) &&
           problem_create_output(&self->base, row_bytes, padding, spec->strided ? Y_MISALIGNMENT : 0);
}

static bool create_gate_up_bias(expert_problem *self, uint64_t *state) {
    const problem_spec *spec = &self->base.spec;
    bias_array *bias = &self->weights.gate_up_bias;
    for (size_t i = 0; i < bias->count && bias->type; i++) {
        bias->values[i] = random_between(state, -512, 512) / 256.0;
        if (spec->layer.cancelled == CANCEL_GATE_UP)
            bias->values[i] -= gate_up_product(self->reference, x_row_of(self, 0), i / (2 * spec->n),
                                               i / spec->n % 2, i % spec->n);
    }
    return bias_upload(bias);
}

static bool create_down_bias(expert_problem *self, uint64_t *state) {
    const problem_spec *spec = &self->base.spec;
    bias_array *bias = &self->weights.down_bias;
    bool cancels = spec->layer.cancelled == CANCEL_DOWN;
    for (int64_t expert = 0; expert < spec->layer.experts && bias->type; expert++) {
        clear_sums(self);
        if (cancels && !add_slot(self->reference, x_row_of(self, 0), expert, -1, self->values, self->errors))
            return false;
        for (int64_t column = 0; column < spec->k; column++)
            bias->values[expert * spec->k + column] =
                cancels ? self->values[column] : random_between(state, -1000, 1000) / 16.0;
    }
    return bias_upload(bias);
}

static bool use_routing(expert_problem *self, routing_pattern pattern) {
    const problem_spec *spec = &self->base.spec;
    routed *chosen = &self->by_pattern[pattern];
    self->pattern = pattern;
    if (chosen->ranges)
        return true;
    expert_routing_free(&chosen->routing);
    return expert_routing_create(&chosen->routing, spec, pattern) &&
           (chosen->ranges = host_allocate(spec->m * spec->k * sizeof *chosen->ranges));
}

static bool turn_hostile(problem *base, size_t way) {
    const routing_pattern patterns[] = {base->spec.layer.routing, ROUTING_ONE_EXPERT, ROUTING_BALANCED};
    return use_routing((expert_problem *)base, patterns[way]);
}

static bool set_up(expert_problem *self) {
    const problem_spec *spec = &self->base.spec;
    const layer_spec *layer = &spec->layer;
    if (spec->n % 32 || layer->experts < 1 || layer->experts > MXFP4_MAX_EXPERTS || layer->top_k < 1 ||
        (layer->all_experts && layer->all_experts < layer->experts))
        return device_fail("%s", mxfp4_status_string(MXFP4_ERROR_LAYER_SIZE));
    uint64_t state = spec->seed;
    bool ok = create_x(self) && expert_weights_create(&self->weights, spec) &&
              (self->reference = expert_reference_create(&self->x, &self->weights)) &&
              (self->values = host_allocate(spec->k * sizeof(double))) &&
              (self->errors = host_allocate(spec->k * sizeof(double))) && create_gate_up_bias(self, &state) &&
              create_down_bias(self, &state) && use_routing(self, layer->routing);
    memcpy(self->base.weights, self->weights.arrays, sizeof self->base.weights);
    return ok;
}

static problem *create(const problem_spec *spec) {
    expert_problem *self = problem_allocate(&expert_kind, spec, sizeof *self);
    if (self && set_up(self))
        return &self->base;
    problem_destroy((problem *)self);
    return NULL;
}

static void release(problem *base) {
    expert_problem *self = (expert_problem *)base;
    for (size_t i = 0; i < ROUTING_PATTERN_COUNT; i++) {
        expert_routing_free(&self->by_pattern[i].routing);
        free(self->by_pattern[i].ranges);
    }
    expert_reference_destroy(self->reference);
    expert_weights_free(&self->weights);
    operand_free(&self->x);
    free(self->values);
    free(self->errors);
}

static size_t list_order_probes(const problem_spec *spec, problem_spec *probes) {
    for (size_t i = 0; i < 2; i++) {
        probes[i] = *spec;
        probes[i].data = i ? DATA_EXACT : DATA_WIDE; /* to cancel the second, the reference must know h */
        probes[i].bias_type = MXFP4_TYPE_FP32;
        probes[i].layer.cancelled = i ? CANCEL_DOWN : CANCEL_GATE_UP;
        probes[i].layer.lacks_gate_up_bias = i;
        probes[i].layer.lacks_down_bias = !i;
    }
    return 2;
}

static mxfp4_status prepare_call(problem *base, const mxfp4_context *context, int64_t m, problem_call *call) {
    const expert_problem *self = (expert_problem *)base;
    const problem_spec *spec = &base->spec;
    const layer_spec *layer = &spec->layer;
    const expert_routing *routing = &self->by_pattern[self->pattern].routing;
    uint8_t *y = base->output.memory + base->output.offset;
    call->moe = (mxfp4_moe_args){.size = sizeof call->moe,
                                 .tokens = m,
                                 .hidden = spec->k,
                                 .intermediate = spec->n,
                                 .experts = layer->experts,
                                 .top_k = layer->top_k,
                                 .x = layer->in_place ? y : self->x.data,
                                 .expert_ids = routing->device_ids,
                                 .expert_weights = routing->device_weights,
                                 .gate_up = base->weights[GATE_UP].data,
                                 .gate_up_scale = base->weights[GATE_UP_SCALE].data,
                                 .down = base->weights[DOWN].data,
                                 .down_scale = base->weights[DOWN_SCALE].data,
                                 .y = y,
                                 .stream = base->stream,
                                 .row_order = layer->rows_in_halves ? MXFP4_ROWS_HALVES : MXFP4_ROWS_TILES,
                                 .gate = layer->gate,
                                 .gate_limit = layer->gate_limit,
                                 .gate_alpha = layer->gate_alpha,
                                 .up_limit = layer->up_limit,
                                 .quantize_a = (mxfp4_type)OP_A_ROUNDS_TO(spec->operation),
                                 .scale_rule = spec->scale_rule,
                                 .ids_are_int64 = layer->ids_are_int64,
                                 .batch_invariant = spec->batch_invariant,
                                 .bias_type = spec->bias_type,
                                 .gate_up_bias = self->weights.gate_up_bias.data,
                                 .down_bias = self->weights.down_bias.data,
                                 .expert_map = routing->device_map,
                                 .all_experts = layer->all_experts,
                                 .x_stride = self->x.stride,
                                 .y_stride = spec->strided ? (int64_t)base->output.pitch / BF16_BYTES : 0,
                                 .overlap_previous = spec->overlap_previous};
    mxfp4_status status = mxfp4_moe_workspace_bytes(context, &call->moe, &call->moe.workspace_bytes);
    if (status != MXFP4_OK)
        return status;
    call->moe.workspace = problem_workspace(base, call->moe.workspace_bytes);
    return call->moe.workspace ? MXFP4_OK : MXFP4_ERROR_OUT_OF_MEMORY;
}

static mxfp4_status run(mxfp4_context *context, const problem_call *call) {
    return mxfp4_moe(context, &call->moe);
}

/* numbers.h does the same for any type, but a large y has a hundred million elements. */
static uint16_t to_bf16(double value) {
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return isnan(single) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

static float from_bf16(uint16_t value) {
    uint32_t bits = (uint32_t)value << 16;
    float single;
    memcpy(&single, &bits, sizeof single);
    return single;
}

/* Rounding keeps order, so y lies between the rounded ends of its sum's interval. */
static bool work_out_token(expert_problem *self, routed *under, int64_t token) {
    const problem_spec *spec = &self->base.spec;
    bool is_nan = false;
    clear_sums(self);
    for (int64_t slot = token * spec->layer.top_k; slot < (token + 1) * spec->layer.top_k; slot++) {
        int32_t expert = under->routing.experts[slot];
        if (expert == ABSENT_SLOT)
            continue;
        is_nan = is_padded_token(spec, token);
        if (!is_nan && !add_slot(self->reference, x_row_of(self, token), expert, under->routing.weights[slot],
                                 self->values, self->errors))
            return false;
    }
    allowed_range *ranges = under->ranges + token * spec->k;
    for (int64_t column = 0; column < spec->k; column++) {
        double value = is_nan ? NAN : self->values[column], error = self->errors[column];
        ranges[column] = (allowed_range){to_bf16(value - error), to_bf16(value + error)};
    }
    return true;
}

static bool is_allowed(uint16_t bits, allowed_range range) {
    float actual = from_bf16(bits), low = from_bf16(range.low), high = from_bf16(range.high);
    return ((actual >= low) & (actual <= high)) | ((isnan(low) != 0) & (isnan(actual) != 0));
}

static verdict check_row(problem *base, const uint8_t *rows, int64_t token) {
    expert_problem *self = (expert_problem *)base;
    routed *under = &self->by_pattern[self->pattern];
    for (; under->known_tokens <= token; under->known_tokens++)
        if (!work_out_token(self, under, under->known_tokens))
            return device_verdict();
    const uint16_t *y = (const uint16_t *)(rows + token * base->output.pitch);
    const allowed_range *ranges = under->ranges + token * base->spec.k;
    int64_t allowed = 0;
    for (int64_t column = 0; column < base->spec.k; column++)
        allowed += is_allowed(y[column], ranges[column]);
    const char *routing = routing_name(self->pattern);
    for (int64_t column = 0; allowed < base->spec.k; column++) {
        if (is_allowed(y[column], ranges[column]))
            continue;
        if (is_poison((const uint8_t *)&y[column], BF16_BYTES))
            return make_verdict(OUTCOME_WRONG,
                                "y[%" PRId64 ",%" PRId64 "] was not written, under the %s routing", token,
                                column, routing);
        return make_verdict(OUTCOME_WRONG,
                            "y[%" PRId64 ",%" PRId64 "] is %g, not from %g to %g, under the %s routing",
                            token, column, from_bf16(y[column]), from_bf16(ranges[column].low),
                            from_bf16(ranges[column].high), routing);
    }
    if (repeats_first_token(&base->spec, token) && memcmp(y, rows, base->output.row_bytes) != 0)
        return make_verdict(OUTCOME_WRONG, "token %" PRId64 " is the same as token 0, but got other bits",
                            token);
    return (verdict){0};
}

/* The fewer the slots, the more one routing differs from the next, and the more of them a sample takes. */
static size_t least_timed_routings(routing_size size) {
    size_t slots = size.tokens * size.top_k;
    return size.tokens == 1 || slots >= 8 * size.experts ? 2 : slots >= size.experts / 2 ? 4 : 8;
}

/* The inputs are each call's ids, and then weights that serve them all. */
static bool plan_cycle(const problem *self, int64_t m, size_t least_bytes, call_cycle *cycle) {
    routing_size size = {m, self->spec.layer.experts, self->spec.layer.top_k};
    size_t slots = m * size.top_k, expert_bytes = 0, step = cycle->copies * (1 + cycle->copies % 2);
    for (size_t i = 0; i < MAX_WEIGHT_ARRAYS; i++)
        expert_bytes += self->weights[i].bytes / size.experts;
    /* Any call reads one token's experts at least, and half as many as a uniform routing's on average. */
    mxfp4_shape shape = shape_of_spec(&self->spec, m);
    size_t experts_a_call =
        larger(smaller(size.top_k, size.experts), (size_t)(mxfp4_expected_experts(&shape) / 2));
    size_t for_cache = smaller(least_bytes / (experts_a_call * expert_bytes) + 2, MOST_TIMED_ROUTINGS);
    cycle->calls = cycle->brief ? step : round_up(larger(least_timed_routings(size), for_cache), step);
    size_t bytes = (cycle->calls + 1) * slots * sizeof(int32_t);
    int32_t *ids = host_allocate(bytes);
    size_t *turns = host_allocate(cycle->copies * sizeof *turns);
    if (ids && turns) {
        for (size_t call = 0; call < cycle->calls; call++)
            draw_timed_routing(size, call, &turns[call % cycle->copies], ids + call * slots);
        for (size_t copy = 0; copy < cycle->copies; copy++)
            cycle->bytes_read += smaller(turns[copy], size.experts) * expert_bytes;
        float weight = 1 / (float)size.top_k;
        for (size_t slot = 0; slot < slots; slot++)
            memcpy(ids + cycle->calls * slots + slot, &weight, sizeof weight);
        cycle->inputs = device_duplicate(ids, bytes);
    }
    free(ids);
    free(turns);
    return cycle->inputs != NULL;
}

static void aim_call(problem_call *call, const operand *a, const void *const *weights,
                     const call_cycle *cycle, size_t index) {
    mxfp4_moe_args *args = &call->moe;
    size_t slots = args->tokens * args->top_k;
    args->x = a->data;
    args->gate_up = weights[GATE_UP];
    args->gate_up_scale = weights[GATE_UP_SCALE];
    args->down = weights[DOWN];
    args->down_scale = weights[DOWN_SCALE];
    args->expert_ids = (const int32_t *)cycle->inputs + index * slots;
    args->expert_weights = (const float *)cycle->inputs + cycle->calls * slots;
    args->ids_are_int64 = false;
    args->expert_map = NULL;
    args->all_experts = 0;
}

const problem_kind expert_kind = {.output_name = "y",
                                  .has_staged_weights = true,
                                  .create = create,
                                  .release = release,
                                  .order_probes = list_order_probes,
                                  .prepare_call = prepare_call,
                                  .run = run,
                                  .check_row = check_row,
                                  .hostile_ways = 3,
                                  .turn_hostile = turn_hostile,
                                  .plan_cycle = plan_cycle,
                                  .aim_call = aim_call};
