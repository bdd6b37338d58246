/* What the simulator counts in one launch. These are counts, not times. */
#ifndef SIM_COUNTS_H
#define SIM_COUNTS_H

#include <stdint.h>

#include "hazards/rules.h"

typedef enum {
    SIM_SALU = UNIT_SALU,
    SIM_SMEM = UNIT_SMEM,
    SIM_VALU = UNIT_VALU,
    SIM_MFMA = UNIT_MFMA,
    SIM_VMEM = UNIT_VMEM,
    SIM_LDS = UNIT_LDS,
    SIM_CONTROL = UNIT_CONTROL,
    SIM_UNITS
} sim_unit;

typedef struct {
    uint64_t workgroups, waves;
    uint64_t instructions[SIM_UNITS];    /* by class, summed over all waves */
    uint64_t bytes_loaded, bytes_stored; /* of global memory, as the lanes ask for them */
    uint64_t largest_array_loaded;       /* of those, from the largest allocation that was touched */
    uint64_t lds_bytes, lds_conflicts;   /* a conflict is one extra cycle of an LDS instruction */
    uint64_t mfma_cycles;                /* summed over all waves */
    uint64_t longest_wave;               /* its instructions */
    uint64_t round_trips,
        argument_trips; /* the longest chain of waits for global memory, and for arguments */
    /* One pass, averaged, of the loop that ran the most MFMAs (else instructions). Zero if nothing repeats.
     */
    uint64_t loop_instructions, loop_mfmas, loop_lds_conflicts;
} sim_counts;

/* The stand-in HIP library exports a function of this type and name, for dlsym. It finishes all queued work,
 * gives the counts of the latest launches, oldest first, and forgets them. It returns how many it gave. */
typedef int sim_take_counts_function(sim_counts *counts, int capacity);
#define SIM_TAKE_COUNTS "mxfp4_sim_take_counts"

#endif
