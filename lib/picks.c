#include "picks.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SLOTS = 8192 };

/* A sequence lock that nobody waits for: `version` is odd while a thread writes the slot, and whoever finds
 * it so, or finds it changed after reading, does without the slot. A newer shape replaces an older one. */
typedef struct slot {
    _Atomic uint32_t version;
    _Atomic uint32_t general; /* its index in the table */
    _Atomic uint32_t shape[MXFP4_FIELD_COUNT];
} slot;

struct mxfp4_picks {
    const mxfp4_table *table;
    uint32_t compute_units;
    slot slots[SLOTS];
};

mxfp4_picks *mxfp4_picks_create(const mxfp4_table *table, uint32_t compute_units) {
    mxfp4_picks *picks = calloc(1, sizeof *picks);
    if (picks) {
        picks->table = table;
        picks->compute_units = compute_units;
    }
    return picks;
}

static uint32_t load(_Atomic uint32_t *word) {
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(_Atomic uint32_t *word, uint32_t value) {
    atomic_store_explicit(word, value, memory_order_release);
}

const mxfp4_general *mxfp4_picks_find(mxfp4_picks *picks, const mxfp4_shape *shape) {
    slot *entry = &picks->slots[mxfp4_hash_shape(shape, shape->m) % SLOTS];
    uint32_t version = load(&entry->version), index = load(&entry->general), differences = version % 2;
#define ADD_DIFFERENCE(name, ...) differences |= load(&entry->shape[MXFP4_FIELD_##name]) ^ shape->name;
    MXFP4_SHAPE_FIELDS(ADD_DIFFERENCE)
    if (!differences && load(&entry->version) == version)
        return &picks->table->generals[index];

    const mxfp4_general *general = mxfp4_pick_general(picks->table, picks->compute_units, shape);
    if (general && version % 2 == 0 &&
        atomic_compare_exchange_strong(&entry->version, &(uint32_t){version}, version + 1)) {
        store(&entry->general, general - picks->table->generals);
        for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
            store(&entry->shape[field], shape->fields[field]);
        store(&entry->version, version + 2);
    }
    return general;
}
