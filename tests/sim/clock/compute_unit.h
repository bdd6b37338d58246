/* Plays traced workgroups on one compute unit, instruction by instruction. Every time here is in cycles. */
#ifndef CLOCK_COMPUTE_UNIT_H
#define CLOCK_COMPUTE_UNIT_H

#include "chip.h"
#include "profile.h"

/* What a wave is doing. */
typedef enum {
    SPENT_LAUNCH,
    SPENT_CODE,
    SPENT_DISPATCH,
    SPENT_SCALAR,
    SPENT_VECTOR,
    SPENT_MFMA,
    SPENT_LDS,
    SPENT_SCALAR_LOADS,
    SPENT_MEMORY_ISSUE,
    SPENT_MEMORY_WAIT,
    SPENT_BARRIER,
    SPENT_STORES,
    SPENT_KINDS
} activity;

/* What a line that is new to the workgroup costs, as the whole chip's traffic decides. */
typedef struct {
    double latency;
    double fabric_cycles, hbm_cycles; /* of this compute unit's share of each */
} line_cost;

typedef struct {
    line_cost first_round[PROFILE_BUFFERS], later_rounds[PROFILE_BUFFERS];
    double store_cycles; /* for STORE_UNIT_BYTES to leave L2 */
    double scalar_latency, wave_start;
} surroundings;

typedef struct {
    double cycles;
    double round_cycles;       /* of the second round, where there is a whole one */
    double spent[SPENT_KINDS]; /* by all waves */
    double spent_in_round[SPENT_KINDS];
} unit_timing;

/* Runs `count` copies of the workgroup, as many at a time as the profile says. */
unit_timing time_compute_unit(const chip *model, const surroundings *around, const launch_profile *profile,
                              const workgroup_trace *trace, uint32_t count);

#endif
