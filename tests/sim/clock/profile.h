/* What a launch does, in the terms that decide its time. A profile is recorded once, by running machine code,
 * and holds none of the chip's rates or latencies, so it can be timed under any of them. */
#ifndef CLOCK_PROFILE_H
#define CLOCK_PROFILE_H

#include "sim.h"

/* The MI355X, from ROCm's table of GPU specifications and the CDNA4 ISA. */
enum {
    CHIP_XCDS = 8,
    CHIP_CUS = 256,
    CHIP_SHADER_ENGINES = 32,
    CU_SIMDS = 4,
    SIMD_WAVES = 8,
    SIMD_LANE_REGISTERS = 512,
    LDS_ALLOCATION_BYTES = 1280,
    LINE_BYTES = 128,
    L1_BYTES = 32 << 10,
    L2_BYTES = 4 << 20, /* an XCD */
    INFINITY_CACHE_BYTES = 256 << 20,
    ISSUE_CYCLES = 4, /* between two instructions of a wave */
};

enum { PROFILE_BUFFERS = 16, PROFILE_WAVES = 16, PROFILE_SIZES = 4, NO_WAIT = 0xFF, STORE_UNIT_BYTES = 16 };

typedef enum {
    STEP_SCALAR, /* nothing but its scalar_slots */
    STEP_VECTOR,
    STEP_MFMA,
    STEP_LDS,
    STEP_LOAD,
    STEP_STORE,
    STEP_ARGUMENT_LOAD,
    STEP_SCALAR_LOAD,
    STEP_WAIT,
    STEP_BARRIER,
    STEP_END,
    STEP_KINDS
} step_kind;

/* An instruction that a wave executed, and the scalar instructions after it. A wave begins with STEP_SCALAR.
 */
typedef struct {
    uint8_t kind;
    uint8_t scalar_slots; /* of ISSUE_CYCLES */
    uint8_t cycles;       /* for which it occupies its unit: the vector ALU, the MFMA pipe, LDS or L1 */
    uint8_t buffer;       /* that a load or a store accesses */
    union {
        struct {
            uint8_t new_lines;    /* that the workgroup has not read lately */
            uint8_t recent_lines; /* that it has, but that have left L1 */
        };
        struct {
            uint8_t vmcnt, lgkmcnt; /* or NO_WAIT */
        };
        uint8_t stored;      /* in STORE_UNIT_BYTES */
        uint8_t issue_slots; /* of an MFMA */
    };
} wave_step;

typedef struct {
    wave_step *steps;
    size_t count;
} wave_trace;

typedef struct {
    wave_trace waves[PROFILE_WAVES];
    uint32_t code_bytes; /* that any of its waves executed */
    double share;        /* of the working workgroups, for which it stands */
} workgroup_trace;

/* An allocation that the launch reads or writes. */
typedef struct {
    uint64_t address, bytes;
    double new_bytes, stored_bytes; /* of a working workgroup, in the mean */
    /* Of its new bytes, the share that a workgroup fetches into its XCD's L2, and into the chip, when the
     * workgroups of a round share what they can. */
    double xcd_share, chip_share;
    bool cached; /* for the caller to set, if work before the call has just touched it */
} buffer_use;

typedef struct {
    uint64_t workgroups, idle_workgroups; /* the idle ones end without multiplying or storing anything */
    uint32_t waves, resident;             /* a workgroup's waves; the workgroups that fit a CU at once */
    workgroup_trace working[PROFILE_SIZES], idle;
    uint32_t size_count; /* the traces in `working`: more than one where workgroups are uneven */
    bool multiplies;
    uint32_t buffer_count;
    buffer_use buffers[PROFILE_BUFFERS];
} launch_profile;

/* Runs one workgroup of each size whole, and the start of those that would run beside it. It checks nothing,
 * computes no MFMA and stores nothing. */
sim_status profile_launch(sim_kernel *kernel, const sim_launch *launch, launch_profile *profile);
void profile_free(launch_profile *profile);

#endif
