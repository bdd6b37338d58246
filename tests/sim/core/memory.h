/* Device memory as a running kernel sees it. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "sim.h"

enum { ACCESS_BYTES = 16, FOOTPRINT_ALLOCATIONS = 16 };

typedef enum {
    ACCESS_OK,
    ACCESS_OUTSIDE,
    ACCESS_OTHER_DEVICE,
    ACCESS_WRITTEN_BY_OTHER, /* another wave of this launch */
    ACCESS_READ_BY_OTHER,
} access_result;

/* The allocations that a launch touched, and the version of their contents when it ended. */
typedef struct {
    int count;
    struct {
        uint64_t base, version;
    } allocations[FOOTPRINT_ALLOCATIONS];
} footprint;

void memory_begin_launch(int device);
/* Waves may run in any order, so none may write what another reads or writes. Each gets a serial number. */
uint32_t memory_new_wave(void);
void memory_switch_to(uint32_t wave);
/* True if running the launch again would change nothing for as long as its footprint is unchanged. */
bool memory_end_launch(footprint *touched);
bool memory_unchanged(const footprint *touched);

/* At most ACCESS_BYTES each. A load may fill all of `data`, and sets a bit for each byte never written. */
access_result memory_load(uint64_t address, unsigned bytes, uint8_t data[ACCESS_BYTES], unsigned *undefined);
access_result memory_store(uint64_t address, unsigned bytes, const uint8_t *data);

/* Where an address lies, in relation to the nearest allocation. The text lasts until the next call. */
const char *memory_locate(uint64_t address);

/* The bytes that the launch has loaded from the largest allocation that it touched. */
uint64_t memory_loaded_from_largest(void);

#endif
