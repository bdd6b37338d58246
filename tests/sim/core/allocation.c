#include "allocation.h"

#include <string.h>
#include <sys/mman.h>

#include "message.h"

/* Where Linux maps nothing, so that host code which follows a device pointer crashes. */
static const uint64_t lowest_address = 0xB10000000000, highest_address = 0xF00000000000;
static const uint64_t four_gib = 1ULL << 32;
enum { ALIGNMENT = 256, UNWRITTEN_BYTE = 0xFF /* NaN in every format */ };

static allocation *table; /* sorted by address */
static size_t table_size;
static uint64_t next_address, latest_version;

static size_t first_above(uint64_t address) {
    size_t low = 0, high = table_size;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table[middle].base > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

allocation *allocation_holding(uint64_t address, size_t bytes) {
    size_t above = first_above(address);
    if (above == 0)
        return NULL;
    allocation *memory = &table[above - 1];
    return bytes <= memory->bytes && address - memory->base <= memory->bytes - bytes ? memory : NULL;
}

const allocation *allocation_nearest(uint64_t address) {
    size_t above = first_above(address + four_gib / 2);
    return above && address < table[above - 1].base + table[above - 1].bytes + 2 * four_gib
               ? &table[above - 1]
               : NULL;
}

void allocation_mark_changed(allocation *memory) {
    memory->version = ++latest_version;
}

/* Each allocation straddles a multiple of 4 GiB, which exposes a lost carry, and has gigabytes of nothing on
 * both sides. An address comes round again only after thousands of others. */
static uint64_t choose_address(size_t bytes) {
    for (size_t tries = 0; tries <= 2 * table_size + 2; tries++) {
        if (next_address < lowest_address || next_address + bytes > highest_address)
            next_address = lowest_address;
        uint64_t start = next_address, end = start + (bytes / four_gib + 3) * four_gib;
        size_t above = first_above(end);
        uint64_t taken = above ? table[above - 1].base + table[above - 1].bytes : 0;
        if (taken <= start) {
            next_address = end;
            return start + 2 * four_gib - bytes / 2 % four_gib / ALIGNMENT * ALIGNMENT;
        }
        next_address = (taken / four_gib + 1) * four_gib;
    }
    return 0;
}

uint64_t sim_allocate(size_t bytes, int device) {
    uint64_t base = bytes && bytes < highest_address - lowest_address ? choose_address(bytes) : 0;
    if (!base)
        return 0;
    size_t pages = (bytes + GRANULE_BYTES) / PAGE_BYTES + 1; /* loads copy 16 bytes, whatever they need */
    size_t data_bytes = pages * PAGE_BYTES, granule_bytes = data_bytes / GRANULE_BYTES * sizeof(granule);
    size_t mapped_bytes = data_bytes + granule_bytes + pages * sizeof(uint16_t);
    uint8_t *data =
        mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return 0;
    size_t at = first_above(base);
    table = resize(table, table_size + 1, sizeof *table);
    memmove(table + at + 1, table + at, (table_size++ - at) * sizeof *table);
    table[at] = (allocation){.base = base,
                             .bytes = bytes,
                             .version = ++latest_version,
                             .device = device,
                             .data = data,
                             .granules = (granule *)(data + data_bytes),
                             .pages = (uint16_t *)(data + data_bytes + granule_bytes),
                             .mapped_bytes = mapped_bytes};
    return base;
}

bool sim_free(uint64_t address) {
    allocation *memory = allocation_holding(address, 1);
    if (!memory || memory->base != address)
        return false;
    munmap(memory->data, memory->mapped_bytes);
    memmove(memory, memory + 1, (size_t)(table + --table_size - memory) * sizeof *table);
    return true;
}

int sim_device_of(uint64_t address, size_t bytes) {
    const allocation *memory = allocation_holding(address, bytes);
    return memory ? memory->device : -1;
}

bool sim_is_device_address(uint64_t address) {
    return address >= lowest_address && address < highest_address;
}

size_t sim_allocated_bytes(int device) {
    size_t total = 0;
    for (size_t i = 0; i < table_size; i++)
        total += table[i].device == device ? table[i].bytes : 0;
    return total;
}

static uint8_t pending_byte(uint16_t state) {
    return state == PAGE_UNTOUCHED ? UNWRITTEN_BYTE : (uint8_t)state;
}

void allocation_back_page(allocation *memory, size_t page) {
    uint16_t state = memory->pages[page];
    memset(memory->data + page * PAGE_BYTES, pending_byte(state), PAGE_BYTES);
    memory->pages[page] = state == PAGE_UNTOUCHED ? PAGE_MIXED : PAGE_DEFINED;
}

static size_t span_in_page(size_t offset, size_t end) {
    size_t room = PAGE_BYTES - offset % PAGE_BYTES;
    return end - offset < room ? end - offset : room;
}

/* Readies a span within one page to be overwritten. */
static uint8_t *define_span(allocation *memory, size_t offset, size_t bytes) {
    size_t page = offset / PAGE_BYTES;
    if (bytes == PAGE_BYTES)
        memory->pages[page] = PAGE_DEFINED;
    allocation_back(memory, page);
    if (memory->pages[page] == PAGE_MIXED)
        for (size_t at = offset; at < offset + bytes; at++)
            memory->granules[at / GRANULE_BYTES].defined |= 1U << at % GRANULE_BYTES;
    return memory->data + offset;
}

/* Stores the bytes at `source`, or `value` everywhere if that is NULL. */
static bool overwrite(uint64_t address, const uint8_t *source, uint8_t value, size_t bytes) {
    allocation *memory = allocation_holding(address, bytes);
    if (!memory)
        return false;
    size_t start = address - memory->base;
    for (size_t at = start, span; at < start + bytes; at += span) {
        span = span_in_page(at, start + bytes);
        if (source)
            memcpy(define_span(memory, at, span), source + (at - start), span);
        else if (span == PAGE_BYTES)
            memory->pages[at / PAGE_BYTES] = PAGE_FILLED | value;
        else
            memset(define_span(memory, at, span), value, span);
    }
    allocation_mark_changed(memory);
    return true;
}

bool sim_write(uint64_t address, const void *source, size_t bytes) {
    return overwrite(address, source, 0, bytes);
}

bool sim_fill(uint64_t address, uint8_t value, size_t bytes) {
    return overwrite(address, NULL, value, bytes);
}

bool sim_read(void *destination, uint64_t address, size_t bytes) {
    const allocation *memory = allocation_holding(address, bytes);
    if (!memory)
        return false;
    size_t start = address - memory->base;
    for (size_t at = start, span; at < start + bytes; at += span) {
        span = span_in_page(at, start + bytes);
        uint16_t state = memory->pages[at / PAGE_BYTES];
        if (state == PAGE_MIXED || state == PAGE_DEFINED)
            memcpy((uint8_t *)destination + (at - start), memory->data + at, span);
        else
            memset((uint8_t *)destination + (at - start), pending_byte(state), span);
    }
    return true;
}

bool sim_copy(uint64_t destination, uint64_t source, size_t bytes) {
    const allocation *target = allocation_holding(destination, bytes);
    if (!target || !allocation_holding(source, bytes))
        return false;
    size_t start = destination - target->base;
    for (size_t done = 0, span; done < bytes; done += span) {
        uint8_t buffer[PAGE_BYTES];
        span = span_in_page(start + done, start + bytes);
        sim_read(buffer, source + done, span);
        sim_write(destination + done, buffer, span);
    }
    return true;
}
