/* From the routing to tiles. A tile holds up to TILE_M slots of
 * one expert. Which tile a slot joins, and where, never changes its result. */
#ifndef SM_90_ROUTING_H
#define SM_90_ROUTING_H

#include "expert_ids.h"

/* A tile's record, in words, in the workspace or in shared memory. A tile that is not needed has no rows. */
constexpr unsigned RECORD_EXPERT = 0, RECORD_ROWS = 1, RECORD_SLOTS = 4, RECORD_WORDS = RECORD_SLOTS + TILE_M;

/* The most that any routing needs. Without a sort, each slot may lead a tile. */
DEVICE unsigned tile_count(const mxfp4_moe_kernel_args &args) {
    unsigned slots = slot_count(args);
    return SORTS ? (slots + smaller(args.experts, slots) * (TILE_M - 1)) / TILE_M : slots;
}

/* For few tokens, one warp makes a tile's record in shared memory straight from the ids. An expert's slots
 * form tiles in their order, and a tile has the number of its first slot. */
DEVICE void gather_record(const mxfp4_moe_kernel_args &args, unsigned leader, unsigned record) {
    constexpr unsigned BATCH = 4;
    unsigned lane = thread_index() % 32, before = 0, rows = 0;
    loaded_id of_leader = request_id(args, leader, slot_count(args)), ids[BATCH];
    UNROLL for (unsigned i = 0; i < BATCH; i++) ids[i] = request_id(args, 32 * i + lane, slot_count(args));
    unsigned own_id = checked_id(args, of_leader), expert = local_expert(args, own_id);
    ROLLED for (unsigned first = 0; first < slot_count(args) && rows < TILE_M; first += 32 * BATCH) {
        UNROLL for (unsigned i = 0; i < BATCH; i++) {
            unsigned slot = first + 32 * i + lane;
            bool matches = checked_id(args, ids[i]) == own_id;
            unsigned joining = lanes_where(matches && slot >= leader);
            unsigned row = rows + count_bits(joining & ((1U << lane) - 1));
            ids[i] = request_id(args, slot + 32 * BATCH, slot_count(args));
            if (joining >> lane & 1 && row < TILE_M)
                store_shared(record + 4 * (RECORD_SLOTS + row), slot);
            before += count_bits(lanes_where(matches && slot < leader));
            rows += count_bits(joining);
        }
    }
    bool leads = expert != NO_EXPERT && before % TILE_M == 0;
    if (lane == 0) {
        store_shared(record + 4 * RECORD_EXPERT, expert);
        store_shared(record + 4 * RECORD_ROWS, leads ? smaller(rows, TILE_M) : 0);
    }
}

constexpr unsigned SORT_THREADS = 1024; /* one for each expert */
constexpr unsigned SORT_SHARE = 1024;   /* the slots that one workgroup places, at over 1 ns each */

/* Calls visit(slot, expert) for the thread's slots before `end` that have an expert here. */
template <unsigned BATCH, typename Visit>
DEVICE void for_each_slot(const mxfp4_moe_kernel_args &args, unsigned begin, unsigned end, Visit visit) {
    ROLLED for (unsigned first = begin + thread_index(); first < end; first += BATCH * SORT_THREADS) {
        loaded_id ids[BATCH];
        unsigned experts[BATCH];
        UNROLL for (unsigned i = 0; i < BATCH; i++) ids[i] = request_id(args, first + i * SORT_THREADS, end);
        UNROLL for (unsigned i = 0; i < BATCH; i++) {
            experts[i] = checked_id(args, ids[i]);
            if (args.expert_map && experts[i] != NO_EXPERT)
                load_global<1>(experts + i, args.expert_map + experts[i]);
        }
        UNROLL for (unsigned i = 0; i < BATCH; i++) {
            if (experts[i] < args.experts)
                visit(first + i * SORT_THREADS, experts[i]);
        }
    }
}

/* Replaces each lane's value by the warp's total, and returns the sum of the lanes before it. */
DEVICE unsigned scan_warp(unsigned &value) {
    unsigned before = 0;
    UNROLL for (unsigned distance = 1; distance < 32; distance *= 2) {
        unsigned other = shuffle_xor(value, distance);
        before += thread_index() & distance ? other : 0;
        value += other;
    }
    return before;
}

/* For many tokens, a counting sort writes every tile's record. Each workgroup counts all the slots, and
 * places its share of them. Shared memory has two words for each expert, its next row and its end, and one
 * for each warp. */
DEVICE void sort_slots(const mxfp4_moe_kernel_args &args, unsigned *records) {
    constexpr unsigned COUNTING_BATCH = 8, SHARE_BATCH = SORT_SHARE / SORT_THREADS;
    unsigned thread = thread_index(), next_rows = shared_base(), end_rows = next_rows + 4 * SORT_THREADS;
    unsigned warp_tiles = end_rows + 4 * SORT_THREADS, share = workgroup_x() * SORT_SHARE;
    store_shared(next_rows + 4 * thread, 0);
    store_shared(end_rows + 4 * thread, 0);
    sync_some<SORT_THREADS>(0);
    for_each_slot<COUNTING_BATCH>(args, 0, slot_count(args), [&](unsigned slot, unsigned expert) {
        increment_shared((slot < share ? next_rows : end_rows) + 4 * expert);
    });
    sync_some<SORT_THREADS>(0);

    unsigned earlier_rows = load_shared(next_rows + 4 * thread);
    unsigned rows = earlier_rows + load_shared(end_rows + 4 * thread), tiles = divide_up(rows, TILE_M);
    unsigned first_tile = scan_warp(tiles);
    if (thread % 32 == 0)
        store_shared(warp_tiles + thread / 32 * 4, tiles);
    sync_some<SORT_THREADS>(0);
    unsigned used_tiles = load_shared(warp_tiles + thread % 32 * 4);
    unsigned of_earlier_warps = thread % 32 < thread / 32 ? used_tiles : 0;
    scan_warp(used_tiles);
    scan_warp(of_earlier_warps);
    unsigned first_row = (first_tile + of_earlier_warps) * TILE_M;
    store_shared(next_rows + 4 * thread, first_row + earlier_rows);
    store_shared(end_rows + 4 * thread, first_row + rows);
    sync_some<SORT_THREADS>(0);

    for_each_slot<SHARE_BATCH>(
        args, share, smaller(share + SORT_SHARE, slot_count(args)), [&](unsigned slot, unsigned expert) {
            unsigned row = increment_shared(next_rows + 4 * expert),
                     *record = records + row / TILE_M * RECORD_WORDS;
            record[RECORD_SLOTS + row % TILE_M] = slot;
            if (row % TILE_M == 0) {
                record[RECORD_EXPERT] = expert;
                record[RECORD_ROWS] = smaller(TILE_M, load_shared(end_rows + 4 * expert) - row);
            }
        });
    ROLLED for (unsigned tile = used_tiles + thread; tile < tile_count(args) && !share; tile += SORT_THREADS)
        records[tile * RECORD_WORDS + RECORD_ROWS] = 0;
}

#endif
