#include "routing.h"

#include "mxfp4.h"
#include "random.h"

const char *routing_name(routing_pattern pattern) {
    static const char *const names[] = {[ROUTING_UNIFORM] = "uniform",   [ROUTING_SKEWED] = "skewed",
                                        [ROUTING_HOSTILE] = "hostile",   [ROUTING_ONE_EXPERT] = "one-expert",
                                        [ROUTING_BALANCED] = "balanced", [ROUTING_NONE] = "empty"};
    return names[pattern];
}

typedef struct popularity {
    size_t count;
    int32_t experts[MXFP4_MAX_EXPERTS];   /* by rank */
    double cumulative[MXFP4_MAX_EXPERTS]; /* the weights up to each rank */
} popularity;

static void shuffle_experts(size_t count, uint64_t *state, int32_t *experts) {
    for (size_t i = 0; i < count; i++) {
        size_t other = next_random(state) % (i + 1);
        experts[i] = (int32_t)i;
        experts[i] = experts[other];
        experts[other] = (int32_t)i;
    }
}

static void rank_experts(routing_pattern pattern, size_t experts, uint64_t *state, popularity *ranks) {
    shuffle_experts(experts, state, ranks->experts);
    ranks->count = pattern == ROUTING_HOSTILE ? experts - experts / 4 : experts;
    double total = 0;
    for (size_t rank = 0; rank < ranks->count; rank++)
        ranks->cumulative[rank] = total += pattern == ROUTING_UNIFORM ? 1 : 1 / (double)(rank + 1);
}

static int32_t draw_expert(const popularity *ranks, uint64_t *state) {
    double point = random_fraction(state) * ranks->cumulative[ranks->count - 1];
    size_t low = 0, high = ranks->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranks->cumulative[middle] > point)
            high = middle;
        else
            low = middle + 1;
    }
    return ranks->experts[low];
}

static bool contains(const int32_t *slots, size_t count, int32_t expert) {
    for (size_t i = 0; i < count; i++)
        if (slots[i] == expert)
            return true;
    return false;
}

/* Experts repeat only once there are no others. */
static void draw_token(const popularity *ranks, size_t top_k, uint64_t *state, int32_t *slots) {
    for (size_t j = 0; j < top_k; j++)
        do
            slots[j] = draw_expert(ranks, state);
        while (j < ranks->count && contains(slots, j, slots[j]));
}

static void spoil_token(size_t top_k, uint64_t *state, int32_t *slots) {
    enum { ONE_REPEAT, ALL_THE_SAME, SOME_ABSENT, ALL_ABSENT, WAYS = 12 };
    int way = random_between(state, 0, WAYS - 1);
    for (size_t j = 0; j < top_k; j++) {
        if (way == ALL_THE_SAME || (way == ONE_REPEAT && j + 1 == top_k))
            slots[j] = slots[0];
        if (way == ALL_ABSENT || (way == SOME_ABSENT && next_random(state) % 2))
            slots[j] = ABSENT_SLOT;
    }
}

void draw_routing(routing_pattern pattern, routing_size size, uint64_t seed, int32_t *slots) {
    if (pattern > ROUTING_HOSTILE) {
        for (size_t slot = 0; slot < size.tokens * size.top_k; slot++)
            slots[slot] =
                pattern == ROUTING_NONE
                    ? ABSENT_SLOT
                    : (int32_t)(pattern == ROUTING_BALANCED ? slot % size.experts : size.experts - 1);
        return;
    }
    uint64_t state = scramble(seed);
    popularity ranks = {0};
    rank_experts(pattern, size.experts, &state, &ranks);
    for (size_t token = 0; token < size.tokens; token++, slots += size.top_k) {
        draw_token(&ranks, size.top_k, &state, slots);
        if (pattern == ROUTING_HOSTILE && token)
            spoil_token(size.top_k, &state, slots);
    }
}

size_t draw_timed_routing(routing_size size, size_t index, size_t *turn, int32_t *slots) {
    int32_t order[MXFP4_MAX_EXPERTS], names[MXFP4_MAX_EXPERTS];
    uint64_t state = 0;
    shuffle_experts(size.experts, &state, order);
    for (size_t expert = 0; expert < size.experts; expert++)
        names[expert] = ABSENT_SLOT;
    draw_routing(index % 2 ? ROUTING_SKEWED : ROUTING_UNIFORM, size, index + 1, slots);
    size_t used = 0;
    for (size_t slot = 0; slot < size.tokens * size.top_k; slot++) {
        if (names[slots[slot]] == ABSENT_SLOT)
            names[slots[slot]] = order[(*turn + used++) % size.experts];
        slots[slot] = names[slots[slot]];
    }
    *turn += used;
    return used;
}
