#include "memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "allocation.h"

static struct {
    int device;
    uint32_t first_wave, wave, last_wave; /* serial numbers, which run on from launch to launch */
    allocation *latest, *largest;
    allocation *touched[FOOTPRINT_ALLOCATIONS];
    int touched_count;
} launch;

void memory_begin_launch(int device) {
    launch.device = device;
    launch.first_wave = ++launch.last_wave;
    launch.latest = launch.largest = NULL;
    launch.touched_count = 0;
}

uint32_t memory_new_wave(void) {
    return ++launch.last_wave;
}

void memory_switch_to(uint32_t wave) {
    launch.wave = wave;
}

uint64_t memory_loaded_from_largest(void) {
    return launch.largest ? launch.largest->bytes_loaded : 0;
}

bool memory_end_launch(footprint *touched) {
    if (launch.touched_count > FOOTPRINT_ALLOCATIONS)
        return false;
    bool repeatable = true;
    touched->count = launch.touched_count;
    for (int i = 0; i < touched->count; i++) {
        const allocation *memory = launch.touched[i];
        touched->allocations[i].base = memory->base;
        touched->allocations[i].version = memory->version;
        repeatable &= !(memory->bytes_loaded && memory->changed);
    }
    return repeatable;
}

bool memory_unchanged(const footprint *touched) {
    for (int i = 0; i < touched->count; i++) {
        const allocation *memory = allocation_holding(touched->allocations[i].base, 1);
        if (!memory || memory->version != touched->allocations[i].version)
            return false;
    }
    return true;
}

static access_result select_allocation(uint64_t address, unsigned bytes) {
    allocation *memory = allocation_holding(address, bytes);
    if (!memory)
        return ACCESS_OUTSIDE;
    if (memory->device != launch.device)
        return ACCESS_OTHER_DEVICE;
    if (memory->launch != launch.first_wave) {
        memory->launch = launch.first_wave;
        memory->bytes_loaded = 0;
        memory->changed = false;
        if (!launch.largest || memory->bytes > launch.largest->bytes)
            launch.largest = memory;
        if (launch.touched_count < FOOTPRINT_ALLOCATIONS)
            launch.touched[launch.touched_count] = memory;
        launch.touched_count++;
    }
    launch.latest = memory;
    return ACCESS_OK;
}

static inline access_result reach(uint64_t address, unsigned bytes) {
    const allocation *memory = launch.latest;
    if (memory && address - memory->base < memory->bytes && address - memory->base + bytes <= memory->bytes)
        return ACCESS_OK;
    return select_allocation(address, bytes);
}

/* The granule at an offset, brought up to the running wave. */
static inline granule *enter_granule(allocation *memory, size_t offset) {
    allocation_back(memory, offset / PAGE_BYTES);
    granule *cell = &memory->granules[offset / GRANULE_BYTES];
    if (cell->wave != launch.wave) {
        bool same_launch = cell->wave >= launch.first_wave;
        cell->read_before = same_launch ? cell->read_before | cell->read_now : 0;
        cell->written_before = same_launch ? cell->written_before | cell->written_now : 0;
        cell->read_now = cell->written_now = 0;
        cell->wave = launch.wave;
    }
    return cell;
}

static inline unsigned undefined_bytes(const allocation *memory, size_t offset, const granule *cell) {
    return memory->pages[offset / PAGE_BYTES] == PAGE_DEFINED ? 0 : cell->defined ^ 0xFFFFU;
}

access_result memory_load(uint64_t address, unsigned bytes, uint8_t data[ACCESS_BYTES], unsigned *undefined) {
    access_result result = reach(address, bytes);
    if (result != ACCESS_OK)
        return result;
    allocation *memory = launch.latest;
    size_t offset = address - memory->base, at = offset;
    unsigned skipped = offset % GRANULE_BYTES, missing = 0;
    for (unsigned mask = ((1U << bytes) - 1) << skipped, shift = 0; mask; mask >>= GRANULE_BYTES) {
        granule *cell = enter_granule(memory, at);
        if (cell->written_before & mask)
            return ACCESS_WRITTEN_BY_OTHER;
        cell->read_now |= mask;
        missing |= (undefined_bytes(memory, at, cell) & mask) << shift;
        at += GRANULE_BYTES, shift += GRANULE_BYTES;
    }
    memory->bytes_loaded += bytes;
    memcpy(data, memory->data + offset, ACCESS_BYTES);
    *undefined = missing >> skipped;
    return ACCESS_OK;
}

static access_result store_in_granule(allocation *memory, size_t offset, unsigned bytes,
                                      const uint8_t *data) {
    granule *cell = enter_granule(memory, offset);
    unsigned skipped = offset % GRANULE_BYTES, mask = ((1U << bytes) - 1) << skipped;
    unsigned changed = undefined_bytes(memory, offset, cell) & mask;
    for (unsigned i = 0; i < bytes; i++) {
        changed |= (unsigned)(memory->data[offset + i] != data[i]) << (skipped + i);
        memory->data[offset + i] = data[i];
    }
    /* Two waves may store the same value: their order cannot matter. */
    if (cell->written_before & changed)
        return ACCESS_WRITTEN_BY_OTHER;
    if (cell->read_before & mask)
        return ACCESS_READ_BY_OTHER;
    cell->written_now |= mask;
    cell->defined |= mask;
    if (changed) {
        memory->changed = true;
        allocation_mark_changed(memory);
    }
    return ACCESS_OK;
}

access_result memory_store(uint64_t address, unsigned bytes, const uint8_t *data) {
    access_result result = reach(address, bytes);
    for (unsigned done = 0, span; result == ACCESS_OK && done < bytes; done += span) {
        size_t offset = address - launch.latest->base + done;
        unsigned room = GRANULE_BYTES - offset % GRANULE_BYTES;
        span = bytes - done < room ? bytes - done : room;
        result = store_in_granule(launch.latest, offset, span, data + done);
    }
    return result;
}

const char *memory_locate(uint64_t address) {
    static char text[128];
    const allocation *memory = allocation_nearest(address);
    if (memory)
        snprintf(text, sizeof text, "offset %" PRId64 " of the %" PRIu64 " bytes at %#" PRIx64,
                 (int64_t)(address - memory->base), memory->bytes, memory->base);
    else
        snprintf(text, sizeof text, "address 0x%" PRIx64, address);
    return text;
}
