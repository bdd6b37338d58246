#include "expert_routing.h"

#include "device.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_padded_token(const problem_spec *spec, int64_t token) {
    return token >= spec->m - spec->layer.padded_tokens;
}

bool repeats_first_token(const problem_spec *spec, int64_t token) {
    return spec->layer.cancelled && token && token % 3 == 0;
}

static void draw_slots(expert_routing *self, const problem_spec *spec, routing_pattern pattern,
                       uint64_t *state) {
    size_t top_k = spec->layer.top_k;
    draw_routing(pattern, (routing_size){spec->m, spec->layer.experts, top_k}, spec->seed, self->experts);
    for (size_t slot = 0; slot < spec->m * top_k; slot++) {
        int64_t token = (int64_t)(slot / top_k);
        double weight = 0.5 + random_fraction(state) / 2;
        self->weights[slot] = (float)(next_random(state) % 8 ? weight : -weight);
        if (repeats_first_token(spec, token)) {
            self->experts[slot] = self->experts[slot % top_k];
            self->weights[slot] = self->weights[slot % top_k];
        }
        if (is_padded_token(spec, token)) {
            self->experts[slot] = token % 2 ? ABSENT_SLOT : 0;
            self->weights[slot] = 0;
        }
        if (self->experts[slot] == ABSENT_SLOT)
            self->weights[slot] = NAN;
    }
}

/* Under a map, this device's experts are the last of all, in reverse. */
static int64_t id_of(const layer_spec *layer, int32_t expert) {
    return layer->all_experts ? layer->all_experts - 1 - expert : expert;
}

static int64_t absent_id(const layer_spec *layer, uint64_t *state) {
    int64_t valid = id_of(layer, 0), limit = layer->all_experts ? layer->all_experts : layer->experts;
    if (limit > layer->experts && next_random(state) % 2)
        return (int64_t)(next_random(state) % (limit - layer->experts));
    /* Some look valid once cut to 16 or 32 bits. */
    const int64_t ids[] = {-1,
                           -1,
                           -1,
                           limit,
                           -2,
                           INT32_MAX,
                           INT32_MIN,
                           valid + (INT64_C(1) << 24),
                           valid + (INT64_C(1) << 32),
                           valid + INT64_MIN};
    return ids[next_random(state) % (sizeof ids / sizeof *ids - (layer->ids_are_int64 ? 0 : 2))];
}

static bool upload_ids(expert_routing *self, const layer_spec *layer, size_t slots, uint64_t *state) {
    size_t bytes = slots * (layer->ids_are_int64 ? sizeof(int64_t) : sizeof(int32_t));
    void *ids = host_allocate(bytes);
    if (!ids)
        return false;
    for (size_t slot = 0; slot < slots; slot++) {
        int64_t id =
            self->experts[slot] == ABSENT_SLOT ? absent_id(layer, state) : id_of(layer, self->experts[slot]);
        if (layer->ids_are_int64)
            ((int64_t *)ids)[slot] = id;
        else
            ((int32_t *)ids)[slot] = (int32_t)id;
    }
    self->device_ids = device_duplicate(ids, bytes);
    free(ids);
    return self->device_ids != NULL;
}

static bool upload_map(expert_routing *self, const layer_spec *layer) {
    const int32_t elsewhere[] = {-1, (int32_t)layer->experts, -1, INT32_MIN, 1 << 16};
    int32_t *map = host_allocate(layer->all_experts * sizeof *map);
    if (!map)
        return false;
    for (int64_t id = 0; id < layer->all_experts; id++)
        map[id] = elsewhere[id % (sizeof elsewhere / sizeof *elsewhere)];
    for (int32_t expert = 0; expert < layer->experts; expert++)
        map[id_of(layer, expert)] = expert;
    self->device_map = device_duplicate(map, layer->all_experts * sizeof *map);
    free(map);
    return self->device_map != NULL;
}

bool expert_routing_create(expert_routing *self, const problem_spec *spec, routing_pattern pattern) {
    size_t slots = spec->m * spec->layer.top_k;
    *self = (expert_routing){.experts = host_allocate(slots * sizeof(int32_t)),
                             .weights = host_allocate(slots * sizeof(float))};
    if (!self->experts || !self->weights)
        return false;
    uint64_t state = spec->seed + pattern;
    draw_slots(self, spec, pattern, &state);
    self->device_weights = device_duplicate(self->weights, slots * sizeof(float));
    return self->device_weights && upload_ids(self, &spec->layer, slots, &state) &&
           (!spec->layer.all_experts || upload_map(self, &spec->layer));
}

void expert_routing_free(expert_routing *self) {
    free(self->experts);
    free(self->weights);
    device_free(self->device_ids);
    device_free(self->device_weights);
    device_free(self->device_map);
    memset(self, 0, sizeof *self);
}
