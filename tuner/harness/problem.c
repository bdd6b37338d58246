/* What problems of every kind have in common. */
#include "problem_kind.h"

#include "device.h"

#include <stdlib.h>
#include <string.h>

static const problem_kind *kind_of(const problem_spec *spec) {
    static const problem_kind *const kinds[MXFP4_KIND_COUNT] = {[MXFP4_KIND_DENSE] = &dense_kind,
                                                                [MXFP4_KIND_EXPERTS] = &expert_kind};
    return kinds[mxfp4_kind_of(spec->operation)];
}

const char *problem_data_name(problem_data data) {
    static const char *const names[] = {
        [DATA_EXACT] = "exact",     [DATA_WIDE] = "wide", [DATA_NAN] = "NaN",        [DATA_ONES] = "ones",
        [DATA_EXTREME] = "extreme", [DATA_HUGE] = "huge", [DATA_TYPICAL] = "typical"};
    return names[data];
}

problem_spec spec_of_shape(const mxfp4_shape *shape, uint64_t seed) {
    return (problem_spec){
        .operation = shape->operation,
        .m = shape->m,
        .n = shape->n,
        .k = shape->k,
        .seed = seed,
        .batch_invariant = shape->batch_invariant,
        .layer = {.experts = shape->experts, .top_k = shape->top_k, .routing = ROUTING_HOSTILE}};
}

mxfp4_shape shape_of_spec(const problem_spec *spec, int64_t m) {
    return (mxfp4_shape){.operation = spec->operation,
                         .batch_invariant = spec->batch_invariant,
                         .m = m,
                         .n = spec->n,
                         .k = spec->k,
                         .experts = spec->layer.experts,
                         .top_k = spec->layer.top_k};
}

size_t order_probes(const problem_spec *spec, problem_spec probes[MOST_ORDER_PROBES]) {
    return kind_of(spec)->order_probes(spec, probes);
}

problem *problem_create(const problem_spec *spec) {
    return kind_of(spec)->create(spec);
}

void *problem_allocate(const problem_kind *kind, const problem_spec *spec, size_t bytes) {
    if (spec->m < 1 || spec->n < 1 || spec->k < 32 || spec->k % 32) {
        device_fail("a problem needs positive dimensions, and a K that 32 divides");
        return NULL;
    }
    problem *self = host_allocate(bytes);
    if (!self)
        return NULL;
    self->kind = kind;
    self->spec = *spec;
    if (device_own_stream(&self->stream))
        return self;
    free(self);
    return NULL;
}

bool problem_create_output(problem *self, size_t row_bytes, size_t padding, size_t misalignment) {
    self->output.row_bytes = row_bytes;
    self->output.pitch = row_bytes + padding;
    self->output.offset = GUARD_BYTES + misalignment;
    self->output.memory =
        device_allocate(self->output.offset + self->spec.m * self->output.pitch + GUARD_BYTES);
    return self->output.memory != NULL;
}

void problem_destroy(problem *self) {
    if (!self)
        return;
    self->kind->release(self);
    for (size_t i = 0; i < self->workspace_count; i++)
        device_free(self->workspaces[i]);
    device_free(self->output.memory);
    free(self);
}

const problem_spec *problem_specification(const problem *self) {
    return &self->spec;
}

void *problem_workspace(problem *self, size_t bytes) {
    if (!self->workspace_count || bytes > self->workspace_capacity) {
        size_t capacity = larger(bytes, 2 * self->workspace_capacity);
        uint8_t *memory = device_allocate(capacity + 2 * GUARD_BYTES);
        if (!memory)
            return NULL;
        self->workspaces[self->workspace_count++] = memory;
        self->workspace_capacity = capacity;
    }
    self->workspace_bytes = bytes;
    return self->workspaces[self->workspace_count - 1] + GUARD_BYTES;
}

mxfp4_status problem_prepare_call(problem *self, const mxfp4_context *context, int64_t m,
                                  problem_call *call) {
    return m > self->spec.m ? MXFP4_ERROR_DIMENSION : self->kind->prepare_call(self, context, m, call);
}

bool is_poison(const uint8_t *bytes, size_t count) {
    return !count || (bytes[0] == POISON && memcmp(bytes, bytes + 1, count - 1) == 0);
}
