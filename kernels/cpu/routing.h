/* From the routing to tiles. A slot is one of a token's top_k choices, and a tile holds up to TILE_M slots of
 * one expert. Which tile a slot joins never changes its result. */
#ifndef MXFP4_CPU_ROUTING_H
#define MXFP4_CPU_ROUTING_H

#include "moe_abi.h"
#include "tile.h"

/* The limits that the library checks: see mxfp4.h. */
enum { MAX_EXPERTS = 1024, MAX_TOP_K = 16, NO_EXPERT = MAX_EXPERTS };

ALWAYS_INLINE unsigned slot_count(const mxfp4_moe_kernel_args *args) {
    return args->tokens * args->top_k;
}

/* The most that any routing needs. */
ALWAYS_INLINE unsigned tile_count(const mxfp4_moe_kernel_args *args) {
    return (slot_count(args) + at_most(args->experts, slot_count(args)) * (TILE_M - 1)) / TILE_M;
}

ALWAYS_INLINE unsigned expert_of_slot(const mxfp4_moe_kernel_args *args, size_t slot) {
    uint64_t id = args->options & OPTION_IDS_64 ? ((const uint64_t *)args->ids)[slot]
                                                : ((const uint32_t *)args->ids)[slot];
    if (id >= args->id_limit)
        return NO_EXPERT;
    unsigned expert = args->expert_map ? (unsigned)args->expert_map[id] : (unsigned)id;
    return expert < args->experts ? expert : NO_EXPERT;
}

/* A counting sort. An expert's tiles follow one another, so that its weights are still cached for the next.
 * The tiles that are not needed get no rows. */
static void sort_slots(const mxfp4_moe_kernel_args *args, row_tile *tiles) {
    unsigned slots[NO_EXPERT + 1], open_tile[MAX_EXPERTS];
    memset(slots, 0, args->experts * sizeof *slots);
    slots[NO_EXPERT] = 0;
    for (unsigned slot = 0; slot < slot_count(args); slot++)
        slots[expert_of_slot(args, slot)]++;
    for (unsigned expert = 0, used = 0; expert < args->experts; expert++) {
        open_tile[expert] = used;
        used += (slots[expert] + TILE_M - 1) / TILE_M;
    }
    for (unsigned i = 0; i < tile_count(args); i++)
        tiles[i].count = 0;
    for (unsigned slot = 0; slot < slot_count(args); slot++) {
        unsigned expert = expert_of_slot(args, slot);
        if (expert == NO_EXPERT)
            continue;
        row_tile *joined = &tiles[open_tile[expert]];
        joined->expert = expert;
        joined->rows[joined->count++] = slot;
        open_tile[expert] += joined->count == TILE_M;
    }
}

#endif
