/* Deals an expert product's tiles to prefill.h's persistent workgroups. Tiles differ in height, and
 * multiprocessors in their share of the memory's speed, so each workgroup draws its tiles from a counter.
 * Which one multiplies a tile never changes the result. */
#ifndef SM_90_TILE_QUEUE_H
#define SM_90_TILE_QUEUE_H

#include "expert_work.h"
#include "prefill.h"

/* The two products' counters are the spare words of the first record in the workspace. */
constexpr unsigned GATE_UP_COUNTER = 2, DOWN_COUNTER = 3;

DEVICE void reset_counters(const mxfp4_moe_kernel_args &args) {
    if (workgroup_x() == 0 && thread_index() == 0)
        record_in_workspace(args, 0)[GATE_UP_COUNTER] = record_in_workspace(args, 0)[DOWN_COUNTER] = 0;
}

/* An entry is a tile's record, with its place in the spare words, and then the number of the workgroup's next
 * tile as the counter gives it. A record's tiles are numbered together, to share its rows in L2. */
constexpr unsigned ENTRY_INDEX = 2, ENTRY_COLUMN = 3, ENTRY_NEXT = RECORD_WORDS,
                   ENTRY_WORDS = RECORD_WORDS + 4;

/* The loaders pass each entry on with its tile's first stage, through a ring after the main loop's shared
 * memory. They may be a tile ahead for each stage, and one more, of a consumer that still stores. */
template <class L> using entry_cursor = ring_cursor<L::stages + 2, true>;

template <class L> DEVICE unsigned entry_at(const entry_cursor<L> &at) {
    return shared_base() + L::end + at.slot * (4 * ENTRY_WORDS);
}

DEVICE expert_tile read_entry(const mxfp4_moe_kernel_args &args, unsigned entry) {
    unsigned words[4];
    load_shared_x4(words, entry);
    UNROLL for (unsigned &word : words) word = uniform(word);
    unsigned expert = words[RECORD_EXPERT], rows = words[RECORD_ROWS], slots = entry + 4 * RECORD_SLOTS;
    return {words[ENTRY_INDEX], words[ENTRY_COLUMN], 0, expert, rows, slots, args.top_k, false};
}

/* An entry without rows ends the queue. The first product's entries list tokens, as if top_k were 1.
 *
 * So that no latency shows, a tile's record is fetched one tile ahead and its number drawn two ahead. The
 * first two rounds are therefore fixed, and the counter starts after them. */
template <class L, unsigned COUNTER, typename Load>
DEVICE void load_tiles(const mxfp4_moe_kernel_args &args, unsigned columns, typename L::cursor &at,
                       Load load) {
    constexpr unsigned WORDS = ENTRY_NEXT / LOADER_THREADS + 1;
    start_next_launch();
    unsigned thread = thread_index() % LOADER_THREADS, across = divide_up(columns, L::tile_n), words[WORDS];
    auto fetch = [&](unsigned number, bool draws) {
        unsigned index = number / across, *record = record_in_workspace(args, index);
        UNROLL for (unsigned i = 0, word = thread; i < WORDS; i++, word += LOADER_THREADS) {
            bool is_place = word == ENTRY_INDEX || word == ENTRY_COLUMN;
            words[i] = !is_place ? 0 : word == ENTRY_INDEX ? index : (number - index * across) * L::tile_n;
            if (!is_place && word < RECORD_WORDS && index < tile_count(args))
                load_global<1>(words + i, record + word);
            if (word == ENTRY_NEXT)
                words[i] = draws ? increment_global(record_in_workspace(args, 0) + COUNTER)
                                 : number - workgroup_count_x();
        }
    };
    fetch(workgroup_x(), false);
    ROLLED for (entry_cursor<L> next = {0, 0};; advance(next, 1)) {
        unsigned entry = entry_at<L>(next);
        thread = reread_thread_index() % LOADER_THREADS; /* the loaders have no register to spare */
        UNROLL for (unsigned i = 0, word = thread; i < WORDS && word <= ENTRY_NEXT;
                    i++, word += LOADER_THREADS) {
            if (COUNTER == GATE_UP_COUNTER && word >= RECORD_SLOTS && word < RECORD_WORDS)
                words[i] /= args.top_k;
            store_shared(entry + 4 * word, words[i]);
        }
        sync_some<LOADER_THREADS>(LOADERS);
        expert_tile tile = read_entry(args, entry);
        if (!tile.rows)
            break;
        fetch(2 * workgroup_count_x() + load_shared(entry + 4 * ENTRY_NEXT), true);
        load(tile);
    }
    stage last = L::stage_at(at);
    barrier_wait(last.empty, at.parity ^ 1);
    barrier_arrive(last.full);
    if (thread == 0)
        barrier_arrive(last.full);
}

template <class L, typename Consume>
DEVICE void consume_tiles(const mxfp4_moe_kernel_args &args, const typename L::cursor &at, Consume consume) {
    ROLLED for (entry_cursor<L> next = {0, 0};; advance(next, 1)) {
        barrier_wait(L::stage_at(at).full, at.parity);
        expert_tile tile = read_entry(args, entry_at<L>(next));
        if (!tile.rows)
            return;
        consume(tile);
    }
}

#endif
