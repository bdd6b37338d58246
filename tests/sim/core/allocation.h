/* What allocation.c (the host's side of device memory) shares with memory.c (the kernel's side). */
#ifndef SIM_ALLOCATION_H
#define SIM_ALLOCATION_H

#include "sim.h"

enum { PAGE_BYTES = 4096, GRANULE_BYTES = 16 };

/* A page has no storage until it is first used, so that filling gigabytes costs next to nothing. */
enum {
    PAGE_UNTOUCHED,
    PAGE_MIXED, /* its granules say which bytes were written */
    PAGE_DEFINED,
    PAGE_FILLED = 0x100, /* plus the byte that it is to hold */
};

/* One bit for each of 16 bytes. "Now" is by the latest wave to touch them, and "before" by earlier ones. */
typedef struct {
    uint32_t wave; /* its serial number */
    uint16_t read_now, written_now, read_before, written_before;
    uint16_t defined;
} granule;

typedef struct {
    uint64_t base, bytes;
    uint64_t version; /* changes with the contents, and never repeats */
    int device;
    uint8_t *data;
    granule *granules;
    uint16_t *pages;
    size_t mapped_bytes;
    uint32_t launch; /* the latest to touch it, and what that launch did */
    uint64_t bytes_loaded;
    bool changed;
} allocation;

allocation *allocation_holding(uint64_t address, size_t bytes);
const allocation *allocation_nearest(uint64_t address);
void allocation_back_page(allocation *memory, size_t page);
void allocation_mark_changed(allocation *memory);

static inline void allocation_back(allocation *memory, size_t page) {
    if (memory->pages[page] != PAGE_DEFINED && memory->pages[page] != PAGE_MIXED)
        allocation_back_page(memory, page);
}

#endif
