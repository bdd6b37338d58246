/* The rates and latencies of the chip that the clock models. chip.c gives each its meaning and source. */
#ifndef CLOCK_CHIP_H
#define CLOCK_CHIP_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PEAK_GHZ,
    MFMA_SLOWDOWN,
    LAUNCH_NS,
    WAVE_START_CYCLES,
    CODE_NS_PER_KIB,
    LDS_LATENCY_CYCLES,
    BARRIER_CYCLES,
    QUEUED_ACCESSES,
    L1_LATENCY_CYCLES,
    L2_LATENCY_CYCLES,
    INFINITY_CACHE_NS,
    HBM_NS,
    QUEUEING,
    FABRIC_BYTES_PER_NS,
    HBM_BYTES_PER_NS,
    STORE_BYTES_PER_NS,
    CHIP_CONSTANTS
} chip_constant;

typedef struct {
    double of[CHIP_CONSTANTS];
} chip;

typedef struct {
    const char *name;
    double value;
    bool fitted; /* to aiter's published times */
} constant_source;

extern const constant_source mi355x_constants[CHIP_CONSTANTS];
chip mi355x(void);

#endif
