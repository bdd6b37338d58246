#include "cold_calls.h"

#include "operation.h"

#include <stdlib.h>
#include <string.h>

enum { COPY_ALIGNMENT = 256 };

struct cold_weights {
    problem *problem;
    bool on_real_gpu, simulated;
    problem_spec typical;
    operand a, b; /* of that spec; b only where it has more than 4 bits */
    device_array originals[MAX_WEIGHT_ARRAYS];
    uint8_t *memory; /* NULL where the originals are the only copy */
    size_t copies, copy_bytes, offsets[MAX_WEIGHT_ARRAYS];
    size_t next_call;
    size_t flush_bytes;
    void *flush_memory; /* made when first needed */
};

/* A problem's exact data leaves most bits of a wide type at zero. That saves power, and so makes a large
 * product on a GPU some 5% faster than it is in a model. Codes of 4 bits are all in use already. */
static bool make_typical_operands(cold_weights *self) {
    self->typical = self->problem->spec;
    self->typical.data = DATA_TYPICAL;
    memcpy(self->originals, self->problem->weights, sizeof self->originals);
    if (mxfp4_type_bits(OP_B_TYPE(self->typical.operation)) > 4) {
        if (!operand_create(&self->b, &self->typical, &(operand_role){0}))
            return false;
        self->originals[0].data = self->b.data;
        self->originals[1].data = self->b.scales;
    }
    return operand_create(&self->a, &self->typical, &(operand_role){.is_a = true});
}

static bool make_copies(cold_weights *self) {
    const problem *source = self->problem;
    self->memory = device_allocate(self->copies * self->copy_bytes);
    bool ok = self->memory && device_fill(self->memory, 0, self->copy_bytes, source->stream) &&
              device_wait(source->stream);
    for (size_t i = 0; i < MAX_WEIGHT_ARRAYS && ok; i++)
        ok = !self->originals[i].data ||
             device_copy(self->memory + self->offsets[i], self->originals[i].data, self->originals[i].bytes);
    for (size_t done = 1; ok && done < self->copies; done *= 2)
        ok = device_copy(self->memory + done * self->copy_bytes, self->memory,
                         smaller(done, self->copies - done) * self->copy_bytes);
    return ok;
}

cold_weights *cold_weights_create(problem *source, const device_facts *facts) {
    cold_weights *self = host_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->problem = source;
    self->on_real_gpu = facts->real_gpu;
    self->simulated = facts->simulated;
    for (size_t i = 0; i < MAX_WEIGHT_ARRAYS; i++) {
        self->offsets[i] = self->copy_bytes;
        self->copy_bytes += round_up(source->weights[i].bytes, COPY_ALIGNMENT);
    }
    self->flush_bytes = larger(facts->cache_bytes * 5 / 2, COPY_ALIGNMENT);
    /* Weights so large need no second copy: a third of them, such as a layer's down projections, is a flush.
     */
    bool evict_themselves = self->copy_bytes >= 3 * self->flush_bytes && source->kind->has_staged_weights;
    self->copies = evict_themselves ? 1 : smaller(self->flush_bytes / self->copy_bytes + 2, MAX_COPIES);
    if (make_typical_operands(self) && (self->copies == 1 || make_copies(self)))
        return self;
    cold_weights_destroy(self);
    return NULL;
}

void cold_weights_destroy(cold_weights *self) {
    if (!self)
        return;
    operand_free(&self->a);
    operand_free(&self->b);
    device_free(self->memory);
    device_free(self->flush_memory);
    free(self);
}

bool flush_caches(cold_weights *self) {
    if (!self->flush_memory)
        self->flush_memory = device_allocate(self->flush_bytes);
    return self->flush_memory &&
           device_fill(self->flush_memory, 0x5A, self->flush_bytes, self->problem->stream);
}

bool cold_calls_create(cold_calls *self, cold_weights *weights, mxfp4_context *context, int64_t m,
                       timing_method method) {
    bool flushed = method == TIMING_FLUSH; /* then the cycle need not be long enough to empty the caches */
    problem *source = weights->problem;
    *self = (cold_calls){.weights = weights,
                         .context = context,
                         .cycle = {.copies = flushed ? 1 : weights->copies, .brief = weights->simulated},
                         .stream = source->stream,
                         .on_real_gpu = weights->on_real_gpu};
    mxfp4_status status = problem_prepare_call(source, context, m, &self->call);
    if (status != MXFP4_OK)
        return device_fail("%s", mxfp4_status_string(status));
    bool planned = source->kind->plan_cycle(source, m, flushed ? 0 : weights->flush_bytes, &self->cycle);
    self->fit_cache = self->cycle.bytes_read < weights->flush_bytes;
    return planned;
}

void cold_calls_free(cold_calls *self) {
    device_free(self->cycle.inputs);
}

bool cold_calls_enqueue(cold_calls *self, size_t count) {
    cold_weights *weights = self->weights;
    const problem *source = weights->problem;
    for (size_t call = 0; call < count; call++) {
        size_t index = weights->next_call++ % self->cycle.calls;
        const void *arrays[MAX_WEIGHT_ARRAYS];
        for (size_t i = 0; i < MAX_WEIGHT_ARRAYS; i++)
            arrays[i] =
                weights->memory && weights->originals[i].data
                    ? weights->memory + index % self->cycle.copies * weights->copy_bytes + weights->offsets[i]
                    : weights->originals[i].data;
        source->kind->aim_call(&self->call, &weights->a, arrays, &self->cycle, index);
        mxfp4_status status = source->kind->run(self->context, &self->call);
        if (status != MXFP4_OK)
            return device_fail("%s", mxfp4_status_string(status));
    }
    return true;
}

void cold_calls_rewind(cold_calls *self) {
    self->weights->next_call = 0;
}
