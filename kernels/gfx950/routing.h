/* Reads the caller's routing. This alone turns ids into experts, and it lets through only those that this
 * device has, so that no content of the ids or the map reaches an address. */
#ifndef GFX950_ROUTING_H
#define GFX950_ROUTING_H

#include "layer.h"

/* Above every expert, and as an index into the map, past its end. */
constexpr u32 NO_EXPERT = NOWHERE / sizeof(int), MOST_TOP_K = 16;

/* Lane l gets the experts of slots first + l, first + WAVE + l, and so on; from `end` on, NO_EXPERT. */
template <int COUNT> DEVICE void read_experts(const Layer &args, u32 first, u32 end, u32 (&experts)[COUNT]) {
    bool wide = args.options & OPTION_IDS_64;
    u32 shift = wide ? 3 : 2;
    buffer lows = make_buffer(args.ids, end << shift), highs = make_buffer(args.ids, wide ? end << shift : 0);
    UNROLL for (int i = 0; i < COUNT; i++) {
        u32 slot = first + i * WAVE + lane_index();
        u32 low = load<u32>(lows, slot << shift), high = load<u32>(highs, (slot << shift) + 4);
        experts[i] = ((slot < end) & (high == 0) & (low < args.id_limit)) ? low : NO_EXPERT;
    }
    if (!args.expert_map)
        return;
    buffer map = make_buffer(args.expert_map, args.id_limit * sizeof(int));
    UNROLL for (u32 &expert : experts) {
        u32 local = load<u32>(map, expert * sizeof(int));
        expert = ((expert != NO_EXPERT) & (local < args.experts)) ? local : NO_EXPERT;
    }
}

/* slot / top_k. Up to the 2^18 slots of a launch, the quotient's error is below its distance from a whole
 * number. */
DEVICE u32 token_of(u32 slot, u32 top_k) {
    static_assert(MAX_LAUNCH_TOKENS * MOST_TOP_K <= 1 << 18, "fp32 would not be exact enough");
    return u32((float(slot) + 0.5f) * reciprocal(float(top_k)));
}

/* A tile of one expert's slots: their rows of x, and of h and the results. */
template <class TokenRows, class SlotRows> struct ExpertRows {
    u32 expert;
    TokenRows tokens;
    SlotRows slots;
};

#endif
