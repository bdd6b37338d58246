/* A routing as a layer's call takes it: ids, their weights and the expert map, on the device. */
#ifndef HARNESS_EXPERT_ROUTING_H
#define HARNESS_EXPERT_ROUTING_H

#include "problem.h"

typedef struct expert_routing {
    int32_t *experts; /* on the host: each slot's expert here, or ABSENT_SLOT */
    float *weights;   /* on the host; NaN in an absent slot */
    void *device_ids, *device_weights, *device_map;
} expert_routing;

/* An absent slot's id is -1, or a wild one, or that of an expert on another device. On failure too, the
 * routing is to be freed. */
bool expert_routing_create(expert_routing *self, const problem_spec *spec, routing_pattern pattern);
void expert_routing_free(expert_routing *self);

bool is_padded_token(const problem_spec *spec, int64_t token);
bool repeats_first_token(const problem_spec *spec, int64_t token);

#endif
