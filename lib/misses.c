#include "misses.h"

#include "integers.h"
#include "operation.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum slot_state { SLOT_EMPTY, SLOT_FILLING, SLOT_READY };

typedef struct slot {
    _Atomic int state;
    mxfp4_shape shape;
    _Atomic uint64_t calls;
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

static int compare_shapes(const mxfp4_shape *a, const mxfp4_shape *b) {
    const uint32_t left[] = {a->operation, a->batch_invariant, a->n, a->k, a->m};
    const uint32_t right[] = {b->operation, b->batch_invariant, b->n, b->k, b->m};
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static bool reserve_slot(mxfp4_misses *misses) {
    size_t used = atomic_load(&misses->used);
    while (used < misses->capacity)
        if (atomic_compare_exchange_weak(&misses->used, &used, used + 1))
            return true;
    return false;
}

/* Nobody waits for a slot that is being filled, so a shape may get two. The report adds them up. */
void mxfp4_misses_count(mxfp4_misses *misses, const mxfp4_shape *shape) {
    size_t at =
        scramble(scramble((uint64_t)shape->n << 32 | shape->k) ^ (uint64_t)shape->operation << 32 ^ shape->m);
    for (;; at++) {
        slot *entry = &misses->slots[at & misses->mask];
        int state = atomic_load(&entry->state);
        if (state == SLOT_EMPTY) {
            if (!reserve_slot(misses)) {
                atomic_fetch_add(&misses->dropped_calls, 1);
                return;
            }
            if (atomic_compare_exchange_strong(&entry->state, &state, SLOT_FILLING)) {
                entry->shape = *shape;
                atomic_store(&entry->calls, 1);
                atomic_store(&entry->state, SLOT_READY);
                return;
            }
            atomic_fetch_sub(&misses->used, 1);
        }
        if (state == SLOT_READY && compare_shapes(&entry->shape, shape) == 0) {
            atomic_fetch_add(&entry->calls, 1);
            return;
        }
    }
}

typedef struct tally {
    mxfp4_shape shape;
    uint64_t calls;
} tally;

static int compare_tallies(const void *a, const void *b) {
    return compare_shapes(&((const tally *)a)->shape, &((const tally *)b)->shape);
}

static size_t take_snapshot(mxfp4_misses *misses, tally *tallies) {
    size_t count = 0;
    for (size_t i = 0; i <= misses->mask && count < misses->capacity; i++)
        if (atomic_load(&misses->slots[i].state) == SLOT_READY)
            tallies[count++] = (tally){misses->slots[i].shape, atomic_load(&misses->slots[i].calls)};
    qsort(tallies, count, sizeof *tallies, compare_tallies);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct && compare_tallies(&tallies[distinct - 1], &tallies[i]) == 0)
            tallies[distinct - 1].calls += tallies[i].calls;
        else
            tallies[distinct++] = tallies[i];
    }
    return distinct;
}

/* Returns the text's size with its NUL, and writes it unless `text` is NULL. */
static size_t format_report(const tally *tallies, size_t count, uint64_t dropped_calls, char *text) {
    size_t length = 0;
    for (size_t i = 0; i <= count + (dropped_calls != 0); i++) {
        char line[192], operation[MXFP4_OPERATION_NAME_BYTES];
        if (i == 0) {
            snprintf(line, sizeof line, "M,N,K,operation,batch_invariant,count\n");
        } else if (i <= count) {
            const mxfp4_shape *shape = &tallies[i - 1].shape;
            mxfp4_operation_name(shape->operation, operation);
            snprintf(line, sizeof line, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%s,%d,%" PRIu64 "\n", shape->m,
                     shape->n, shape->k, operation, shape->batch_invariant, tallies[i - 1].calls);
        } else {
            snprintf(line, sizeof line, "# %" PRIu64 " further calls did not fit the record\n",
                     dropped_calls);
        }
        if (text)
            memcpy(text + length, line, strlen(line) + 1);
        length += strlen(line);
    }
    return length + 1;
}

mxfp4_status mxfp4_misses_write(mxfp4_misses *misses, char *text, size_t text_bytes, size_t *needed) {
    tally *tallies = malloc(misses->capacity * sizeof *tallies);
    if (!tallies)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    size_t count = take_snapshot(misses, tallies);
    uint64_t dropped_calls = atomic_load(&misses->dropped_calls);
    *needed = format_report(tallies, count, dropped_calls, NULL);
    bool fits = !text || *needed <= text_bytes;
    if (text && fits)
        format_report(tallies, count, dropped_calls, text);
    free(tallies);
    return fits ? MXFP4_OK : MXFP4_ERROR_BUFFER_TOO_SMALL;
}
