/* Runs single workgroups of a launch without the simulator's checks, and records what their waves do. */
#ifndef CLOCK_TRACE_H
#define CLOCK_TRACE_H

#include "profile.h"

/* A cache line's number, under the index of its buffer. */
typedef uint64_t line_id;
enum { LINE_BUFFER_SHIFT = 48 };

typedef struct {
    wave_step *steps; /* a load's new_lines counts all its lines, which follow each other in `lines` */
    line_id *lines;
    size_t step_count, step_capacity, line_count, line_capacity;
    uint32_t loads;
} wave_record;

typedef struct {
    wave_record waves[PROFILE_WAVES];
    uint32_t code_bytes;
    bool worked; /* some wave multiplied or stored */
} workgroup_record;

typedef struct {
    uint32_t waves; /* the first so many run */
    uint32_t loads; /* if not 0, it stops once it has worked and its first wave has made this many */
} trace_limits;

/* Buffers are added to the profile as they are met. */
sim_status trace_begin(sim_kernel *kernel, const sim_launch *launch, launch_profile *profile);
/* The record lasts until the next call. NULL after a fault, which sim_message describes. */
const workgroup_record *trace_workgroup(uint64_t index, trace_limits limits);
/* Otherwise LDS holds what the previous workgroup left. */
void trace_forget_lds(void);

#endif
