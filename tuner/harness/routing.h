/* Seeded routings of an expert layer. */
#ifndef HARNESS_ROUTING_H
#define HARNESS_ROUTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum routing_pattern {
    ROUTING_UNIFORM,    /* each token draws distinct experts, all equally likely */
    ROUTING_SKEWED,     /* likewise, but the expert of rank r has a weight of 1/r */
    ROUTING_HOSTILE,    /* skewed, with empty experts; after the first token, also repeats and absent slots */
    ROUTING_ONE_EXPERT, /* every slot takes the last expert */
    ROUTING_BALANCED,   /* the slots take the experts in turn */
    ROUTING_NONE,       /* every slot is absent */
    ROUTING_PATTERN_COUNT
} routing_pattern;

const char *routing_name(routing_pattern pattern);

/* A slot whose id names no expert on this device. */
enum { ABSENT_SLOT = -1 };

typedef struct routing_size {
    size_t tokens, experts, top_k;
} routing_size;

/* Fills tokens x top_k slots. Fewer tokens get the start of the same routing. */
void draw_routing(routing_pattern pattern, routing_size size, uint64_t seed, int32_t *slots);

/* What is timed, as results record it: uniform and skewed routings in alternation. */
#define TIMED_ROUTING "uniform+skewed"

/* Draws routing number `index` of those, and renames its experts to those that *turn reaches next, so that
 * successive calls keep off each other's weights. Returns how many experts it has. */
size_t draw_timed_routing(routing_size size, size_t index, size_t *turn, int32_t *slots);

#endif
