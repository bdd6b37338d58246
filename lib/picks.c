#include "picks.h"

#include "integers.h"

#include <stdatomic.h>
#include <stdlib.h>

/* An entry is one word, so that no thread can see half of it: the whole shape, and above that 1 more than
 * the general kernel's index, which also tells the operation. A newer shape takes an older one's slot. */
enum { M_BITS = 15, N_BITS = 22, BLOCK_BITS = 17, SHAPE_BITS = M_BITS + N_BITS + BLOCK_BITS + 1 };
enum { SLOTS = 8192, MOST_GENERALS = (1 << (64 - SHAPE_BITS)) - 1 };

_Static_assert(MXFP4_MAX_DIMENSION <= 1 << N_BITS && MXFP4_MAX_DIMENSION / 32 <= 1 << BLOCK_BITS,
               "an entry holds any N and K");

struct mxfp4_picks {
    const mxfp4_table *table;
    uint32_t compute_units;
    _Atomic uint64_t slots[SLOTS];
};

mxfp4_picks *mxfp4_picks_create(const mxfp4_table *table, uint32_t compute_units) {
    mxfp4_picks *picks = calloc(1, sizeof *picks);
    if (picks) {
        picks->table = table;
        picks->compute_units = compute_units;
    }
    return picks;
}

static uint64_t key_of(const mxfp4_shape *shape) {
    uint64_t key = shape->batch_invariant;
    key = key << M_BITS | (shape->m - 1);
    key = key << N_BITS | (shape->n - 1);
    return key << BLOCK_BITS | (shape->k / 32 - 1);
}

static const mxfp4_general *pick_anew(const mxfp4_picks *picks, const mxfp4_shape *shape) {
    return mxfp4_pick_general(picks->table, picks->compute_units, shape->operation, shape->batch_invariant,
                              shape->m, shape->n, shape->k);
}

const mxfp4_general *mxfp4_picks_find(mxfp4_picks *picks, const mxfp4_shape *shape) {
    if (shape->m > 1 << M_BITS)
        return pick_anew(picks, shape);
    const mxfp4_general *generals = picks->table->generals;
    uint64_t key = key_of(shape);
    _Atomic uint64_t *slot = &picks->slots[scramble(key) % SLOTS];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed), number = entry >> SHAPE_BITS;
    if (number && entry == (number << SHAPE_BITS | key) && generals[number - 1].operation == shape->operation)
        return &generals[number - 1];

    const mxfp4_general *general = pick_anew(picks, shape);
    if (general && general - generals < MOST_GENERALS)
        atomic_store_explicit(slot, (uint64_t)(general - generals + 1) << SHAPE_BITS | key,
                              memory_order_relaxed);
    return general;
}
