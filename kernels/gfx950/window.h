/* Few tokens, without a sort. They are taken in windows of WINDOW, whose routing every wave holds in its
 * registers. Within a window an expert's slots are cut into tiles of TILE_M, and a tile is computed by
 * whoever is given its first slot. */
#ifndef GFX950_WINDOW_H
#define GFX950_WINDOW_H

#include "routing.h"

constexpr u32 WINDOW_SLOTS = WINDOW * MOST_TOP_K;

/* Gathered rows (operands.h), from a list in LDS of a tile's slots within the window. */
struct ListedSlots : RowRange {
    static constexpr bool CONSECUTIVE = false;

    const u32 *list;

    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates call it by its own type. */
    METHOD u32 operator[](u32 row) const {
        return list[min(row, TILE_M)];
    }
};

struct ListedTokens : RowRange {
    ListedSlots slots;
    u32 top_k;

    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates call it by its own type. */
    METHOD u32 operator[](u32 row) const {
        return token_of(slots[row], top_k);
    }
};

typedef ExpertRows<ListedTokens, ListedSlots> WindowRows;

struct Window {
    static constexpr int ROUNDS = WINDOW_SLOTS / WAVE;

    RowRange tokens, slots;
    u32 top_k, experts[ROUNDS];

    METHOD Window(const Layer &args, u32 index)
        : tokens{index * WINDOW, min(WINDOW, args.tokens - index * WINDOW)},
          slots{tokens.first * args.top_k, tokens.count * args.top_k}, top_k(args.top_k) {
        read_experts(args, slots.first, slots.first + slots.count, experts);
    }

    /* experts[index], without putting them in memory. */
    METHOD u32 round(u32 index) const {
        u32 chosen = NO_EXPERT;
        UNROLL for (u32 i = 0; i < ROUNDS; i++) {
            u32 expert = experts[i];
            chosen = index == i ? expert : chosen;
        }
        return chosen;
    }

    /* Calls compute(rows) if a tile starts at this slot of the window. */
    template <class Compute> METHOD void with_tile_at(u32 slot, Compute compute) const {
        u32 expert = from_lane(round(slot / WAVE), slot % WAVE), earlier = 0;
        UNROLL for (u32 i = 0; i < ROUNDS; i++) {
            earlier += count_lanes((experts[i] == expert) & (i * WAVE + lane_index() < slot));
        }
        if (expert == NO_EXPERT || earlier % TILE_M != 0)
            return;
        ListedSlots listed = {slots, list_slots(expert, earlier)};
        compute(WindowRows{expert, {tokens, listed, top_k}, listed});
    }

  private:
    /* Lists the expert's slots but the first `skipped`. Each wave has its own list, which needs no barrier.
     * The entry after the tile's rows names no slot, and the next takes the writes of idle lanes. */
    METHOD const u32 *list_slots(u32 expert, u32 skipped) const {
        constexpr u32 MOST_WAVES = 16, IDLE = TILE_M + 1;
        SHARED u32 lists[MOST_WAVES][IDLE + 1];
        u32 *list = lists[wave_index()], first_row = -skipped;
        memory_order_fence();
        list[min(lane_index(), IDLE)] = slots.count;
        memory_order_fence();
        UNROLL for (u32 i = 0; i < ROUNDS; i++) {
            bool chosen = experts[i] == expert;
            u32 row = first_row + count_lower_lanes(chosen);
            list[chosen && row < TILE_M ? row : IDLE] = i * WAVE + lane_index();
            first_row += count_lanes(chosen);
        }
        memory_order_fence();
        return list;
    }
};

/* A launch with a workgroup for each slot and tile of columns. A grid's side has at most 65,535 workgroups,
 * so the slots take two. */
template <class Compute> DEVICE void with_own_tile(const Layer &args, Compute compute) {
    u32 slot = group_z() * GRID_SLOTS + group_y();
    if (slot >= args.tokens * args.top_k)
        return;
    Window window(args, uniform(token_of(slot, args.top_k)) / WINDOW);
    window.with_tile_at(slot - window.slots.first, compute);
}

#endif
