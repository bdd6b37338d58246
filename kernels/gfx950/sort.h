/* Many tokens: a launch orders the slots by expert, and cuts each expert's into tiles of TILE_M.
 *
 * Each expert has a workgroup, which reads the whole routing twice. It first counts its own slots and those
 * of the experts before it, which place its rows and its tiles; then it lists its slots in their order. So
 * workgroups exchange nothing, and there are no atomics. */
#ifndef GFX950_SORT_H
#define GFX950_SORT_H

#include "routing.h"

/* Calls visit(slot, expert) in every lane, for a wave's slots from `first` to `end`, in order. */
template <class Visit> DEVICE void for_each_slot(const Layer &args, u32 first, u32 end, Visit visit) {
    constexpr u32 IN_FLIGHT = 8;
    NO_UNROLL for (u32 slot = first; slot < end; slot += IN_FLIGHT * WAVE) {
        u32 experts[IN_FLIGHT];
        read_experts(args, slot, end, experts);
        UNROLL for (u32 i = 0; i < IN_FLIGHT; i++) visit(slot + i * WAVE + lane_index(), experts[i]);
    }
}

/* An expert's tiles start after the most that the earlier experts could need. It also writes the empty ones
 * from its own up to the next expert's. */
DEVICE void write_tile_records(const Layer &args, u32 expert, RowRange rows) {
    u32 first = most_tiles(rows.first, expert);
    u32 end = most_tiles(expert + 1 < args.experts ? rows.first + rows.count : args.tokens * args.top_k,
                         expert + 1);
    buffer records = make_buffer(Workspace(args).tiles, end * sizeof(TileRecord));
    NO_UNROLL for (u32 round = first; round < end; round += SORT_WAVES * WAVE) {
        u32 tile = round + thread_index(), skipped = min((tile - first) * TILE_M, rows.count);
        store(records, tile * sizeof(TileRecord),
              TileRecord{expert, {rows.first + skipped, min(TILE_M, rows.count - skipped)}, 0});
    }
}

LAYER_KERNEL(_sort, SORT_WAVES *WAVE) {
    SHARED u32x2 counts[SORT_WAVES];
    u32 expert = group_x(), wave = wave_index(), slots = args.tokens * args.top_k;
    u32 share = ceil_div(slots, SORT_WAVES * WAVE) * WAVE, first = wave * share,
        end = min(slots, first + share);
    u32 earlier = 0, own = 0;
    for_each_slot(args, first, end, [&](u32, u32 chosen) INLINE {
        earlier += count_lanes(chosen < expert);
        own += count_lanes(chosen == expert);
    });
    counts[wave] = {earlier, own};
    barrier();

    RowRange rows = {};
    u32 in_earlier_waves = 0;
    UNROLL for (u32 other = 0; other < SORT_WAVES; other++) {
        rows.first += counts[other][0];
        rows.count += counts[other][1];
        in_earlier_waves += other < wave ? counts[other][1] : 0;
    }
    write_tile_records(args, expert, {uniform(rows.first), uniform(rows.count)});
    if (own == 0)
        return;

    Workspace workspace(args);
    buffer row_tokens = make_buffer(workspace.row_tokens, slots * sizeof(u32));
    buffer slot_rows = make_buffer(workspace.slot_rows, slots * sizeof(u32));
    u32 next_row = rows.first + in_earlier_waves;
    for_each_slot(args, first, end, [&](u32 slot, u32 chosen) INLINE {
        if (!any_lane(chosen == expert))
            return;
        u32 row = next_row + count_lower_lanes(chosen == expert);
        store(row_tokens, chosen == expert ? row * sizeof(u32) : NOWHERE, token_of(slot, args.top_k));
        store(slot_rows, chosen == expert ? slot * sizeof(u32) : NOWHERE, row);
        next_row += count_lanes(chosen == expert);
    });
}

/* Gathered rows (operands.h), from the sort's list of a tile's tokens. */
struct SortedTokens : RowRange {
    buffer list;
    u32 length;

    /* NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates call it by its own type. */
    METHOD u32 operator[](u32 row) const {
        u32 token = load<u32>(list, row * sizeof(u32));
        return row < length ? token : count;
    }
};

typedef ExpertRows<SortedTokens, RowRange> SortedRows;

DEVICE SortedRows read_sorted_tile(const Layer &args, u32 index) {
    Workspace workspace(args);
    auto record =
        load<TileRecord>(make_buffer(workspace.tiles + index * sizeof(TileRecord), sizeof(TileRecord)), 0);
    RowRange rows = {uniform(record.rows.first), uniform(record.rows.count)};
    buffer list = make_buffer(workspace.row_tokens + rows.first * sizeof(u32), rows.count * sizeof(u32));
    return {uniform(record.expert), {{0, args.tokens}, list, rows.count}, rows};
}

#endif
