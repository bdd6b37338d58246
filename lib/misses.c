#include "misses.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COUNTERS = MXFP4_MS_AN_OCTAVE - 1, M_BITS = 25, M_MASK = (1 << M_BITS) - 1 };

_Static_assert(MXFP4_MAX_TUNED_M <= M_MASK, "a counter holds any M");

enum slot_state { SLOT_EMPTY, SLOT_FILLING, SLOT_READY };

typedef struct slot {
    _Atomic int state;
    mxfp4_shape octave; /* its M is the power of two that ends the octave */
    _Atomic uint32_t largest_m;
    _Atomic uint64_t calls;
    _Atomic uint64_t counters[COUNTERS]; /* a count, above the M_BITS of its M; free at a count of 0 */
} slot;

struct mxfp4_misses {
    size_t capacity, mask;
    _Atomic size_t used;
    _Atomic uint64_t dropped_calls;
    slot slots[];
};

mxfp4_misses *mxfp4_misses_create(size_t capacity) {
    size_t slot_count = 2;
    while (slot_count < 2 * capacity)
        slot_count *= 2;
    mxfp4_misses *misses = calloc(1, sizeof *misses + slot_count * sizeof(slot));
    if (misses) {
        misses->capacity = capacity;
        misses->mask = slot_count - 1;
    }
    return misses;
}

static bool reserve_slot(mxfp4_misses *misses) {
    size_t used = atomic_load(&misses->used);
    while (used < misses->capacity)
        if (atomic_compare_exchange_weak(&misses->used, &used, used + 1))
            return true;
    return false;
}

/* NULL where the record is full. Nobody waits for a slot that is being filled, so an octave may get two. */
static slot *slot_of(mxfp4_misses *misses, const mxfp4_shape *shape, uint32_t octave_end) {
    for (size_t at = mxfp4_hash_shape(shape, octave_end);; at++) {
        slot *entry = &misses->slots[at & misses->mask];
        int state = atomic_load(&entry->state);
        if (state == SLOT_EMPTY) {
            if (!reserve_slot(misses))
                return NULL;
            if (atomic_compare_exchange_strong(&entry->state, &state, SLOT_FILLING)) {
                entry->octave = *shape;
                entry->octave.m = octave_end;
                atomic_store(&entry->state, SLOT_READY);
                return entry;
            }
            atomic_fetch_sub(&misses->used, 1);
        }
        if (state == SLOT_READY && entry->octave.m == octave_end && mxfp4_same_layer(&entry->octave, shape))
            return entry;
    }
}

/* Adds to a counter that is m's, or else one that is free. */
static bool add_to_counter(slot *entry, uint32_t m, bool takes_free) {
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t seen = atomic_load(&entry->counters[i]);
        while ((seen & M_MASK) == m || (takes_free && seen >> M_BITS == 0)) {
            uint64_t count = smaller((seen >> M_BITS) + 1, UINT64_MAX >> M_BITS);
            if (atomic_compare_exchange_weak(&entry->counters[i], &seen, count << M_BITS | m))
                return true;
        }
    }
    return false;
}

/* Misra and Gries's count of frequent items. It is exact for up to COUNTERS different Ms. A further M
 * cancels a call of every counter, so no count is ever too high, and only frequent Ms keep one. */
static void count_m(slot *entry, uint32_t m) {
    if (add_to_counter(entry, m, false) || add_to_counter(entry, m, true))
        return;
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t seen = atomic_load(&entry->counters[i]);
        if (seen >> M_BITS)
            atomic_compare_exchange_strong(&entry->counters[i], &seen, seen - (UINT64_C(1) << M_BITS));
    }
}

void mxfp4_misses_count(mxfp4_misses *misses, const mxfp4_shape *shape) {
    uint32_t m = smaller(shape->m, MXFP4_MAX_TUNED_M);
    slot *entry = slot_of(misses, shape, mxfp4_octave_end(m));
    if (!entry) {
        atomic_fetch_add(&misses->dropped_calls, 1);
        return;
    }
    uint32_t largest = atomic_load(&entry->largest_m);
    while (largest < m && !atomic_compare_exchange_weak(&entry->largest_m, &largest, m))
        ;
    atomic_fetch_add(&entry->calls, 1);
    count_m(entry, m);
}

/* Appends up to COUNTERS + 1 tallies, and returns the end. It reads in the reverse of the order in which
 * a call writes, so the total covers the counters. */
static mxfp4_tally *list_octave(slot *entry, mxfp4_tally *next) {
    uint64_t counters[COUNTERS];
    for (int i = 0; i < COUNTERS; i++)
        counters[i] = atomic_load(&entry->counters[i]);
    uint64_t calls = atomic_load(&entry->calls), unlisted = calls;
    for (int i = 0; i < COUNTERS; i++) {
        if (counters[i] >> M_BITS <= calls / MXFP4_BUSY_SHARE)
            continue;
        *next = (mxfp4_tally){entry->octave, counters[i] >> M_BITS};
        next->shape.m = counters[i] & M_MASK;
        unlisted -= next++->calls;
    }
    *next = (mxfp4_tally){entry->octave, unlisted};
    next->shape.m = atomic_load(&entry->largest_m);
    return next + (unlisted != 0);
}

static int compare_tallies(const void *a, const void *b) {
    return mxfp4_compare_shapes(&((const mxfp4_tally *)a)->shape, &((const mxfp4_tally *)b)->shape);
}

mxfp4_tally *mxfp4_misses_list(mxfp4_misses *misses, size_t *count) {
    mxfp4_tally *tallies = malloc(misses->capacity * (COUNTERS + 1) * sizeof *tallies), *end = tallies;
    if (!tallies)
        return NULL;
    for (size_t i = 0; i <= misses->mask; i++)
        if (atomic_load(&misses->slots[i].state) == SLOT_READY)
            end = list_octave(&misses->slots[i], end);
    qsort(tallies, end - tallies, sizeof *tallies, compare_tallies);
    *count = 0;
    for (const mxfp4_tally *each = tallies; each < end; each++) {
        if (*count && compare_tallies(&tallies[*count - 1], each) == 0)
            tallies[*count - 1].calls += each->calls;
        else
            tallies[(*count)++] = *each;
    }
    return tallies;
}

uint64_t mxfp4_misses_dropped(mxfp4_misses *misses) {
    return atomic_load(&misses->dropped_calls);
}
