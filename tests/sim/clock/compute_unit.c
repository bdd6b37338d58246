/* A wave issues in order. Each unit that waves share is a queue, described by when it is next free, and the
 * wave that is furthest behind always goes next, so that they reach the queues in the order of time. */
#include "compute_unit.h"

#include <math.h>
#include <string.h>

enum { UNIT_WAVES = CU_SIMDS * SIMD_WAVES, VMCNT_RANGE = 64, LGKMCNT_RANGE = 16, ACCESS_HISTORY = 1024 };

typedef struct {
    double scalar_free, vector_free, mfma_free;
} simd;

typedef struct {
    int running, arrived;
    double latest; /* arrival at the barrier, or end of a wave */
    const line_cost *costs;
    double *spent;
} workgroup_state;

typedef struct {
    const wave_step *next;
    simd *simd;
    workgroup_state *group;
    double now;
    double youth; /* a sliver of a cycle, which grows with the order of launch */
    bool at_barrier;
    uint32_t accesses, lds_accesses;
    double access_done[VMCNT_RANGE], lds_done[LGKMCNT_RANGE], scalar_done;
} wave_state;

/* Vector accesses pass through L1 in order, and return in order: a hit waits for the misses before it. */
typedef struct {
    uint32_t count, oldest; /* the oldest may still be in flight */
    struct {
        double admitted, done, lines;
    } history[ACCESS_HISTORY];
    double lines_in_flight, l1_free, fabric_free, hbm_free, stores_free, latest_done;
} memory_path;

typedef struct {
    const double *constants;
    const surroundings *around;
    const workgroup_trace *trace;
    uint32_t group_waves, wave_count, resident, started, finished, count;
    wave_state waves[UNIT_WAVES];
    double ready[UNIT_WAVES]; /* each wave's `now`; infinite unless it can run */
    workgroup_state groups[UNIT_WAVES];
    simd simds[CU_SIMDS];
    double lds_free, dispatch_free, first_round_end;
    memory_path memory;
    unit_timing result;
} compute_unit;

static inline double later(double a, double b) {
    return a > b ? a : b;
}

static inline void advance(wave_state *wave, double until, activity doing) {
    until = later(until, wave->now);
    wave->group->spent[doing] += until - wave->now;
    wave->now = until;
}

static inline void run_scalars(wave_state *wave, const wave_step *after) {
    if (!after->scalar_slots)
        return;
    wave->simd->scalar_free = later(wave->now, wave->simd->scalar_free) + after->scalar_slots * ISSUE_CYCLES;
    advance(wave, wave->simd->scalar_free, SPENT_SCALAR);
}

static void start_workgroup(compute_unit *unit, workgroup_state *group, double now) {
    uint32_t round = unit->started++ / unit->resident,
             first = (uint32_t)(group - unit->groups) * unit->group_waves;
    *group = (workgroup_state){.running = (int)unit->group_waves,
                               .costs = round ? unit->around->later_rounds : unit->around->first_round,
                               .spent = round == 1 ? unit->result.spent_in_round : unit->result.spent};
    for (uint32_t i = first; i < first + unit->group_waves; i++) {
        wave_state *wave = &unit->waves[i];
        *wave = (wave_state){.next = unit->trace->waves[i - first].steps,
                             .simd = &unit->simds[i % CU_SIMDS],
                             .group = group,
                             .now = now,
                             .youth = 1e-3 * ((unit->started - 1) * unit->group_waves + i - first)};
        unit->dispatch_free = later(unit->dispatch_free, now) + unit->around->wave_start;
        advance(wave, unit->dispatch_free, SPENT_DISPATCH);
        unit->ready[i] = wave->now;
    }
}

/* Releases the barrier, or ends the workgroup, if no wave of it is still on its way. */
static void synchronize(compute_unit *unit, wave_state *last) {
    workgroup_state *group = last->group;
    unit->ready[last - unit->waves] = INFINITY;
    group->latest = later(group->latest, last->now);
    if (group->arrived < group->running)
        return;
    if (group->running == 0) {
        unit->result.cycles = later(unit->result.cycles, group->latest);
        if (++unit->finished == unit->resident)
            unit->first_round_end = unit->result.cycles;
        if (unit->finished == 2 * unit->resident)
            unit->result.round_cycles = unit->result.cycles - unit->first_round_end;
        if (unit->started < unit->count)
            start_workgroup(unit, group, group->latest);
        return;
    }
    uint32_t first = (uint32_t)(group - unit->groups) * unit->group_waves;
    for (uint32_t i = first; i < first + unit->group_waves; i++)
        if (unit->waves[i].at_barrier) {
            unit->waves[i].at_barrier = false;
            advance(&unit->waves[i], group->latest + unit->constants[BARRIER_CYCLES], SPENT_BARRIER);
            run_scalars(&unit->waves[i], unit->waves[i].next++);
            unit->ready[i] = unit->waves[i].now;
        }
    group->arrived = 0;
}

/* When L1 takes up an access. Each line in flight holds its place in L1, so a full L1 waits for the oldest.
 */
static double admit(memory_path *path, double now, double lines) {
    double start = later(now, path->l1_free), room = (double)L1_BYTES / LINE_BYTES;
    path->lines_in_flight += lines;
    while (path->oldest != path->count &&
           (path->lines_in_flight > room || path->count - path->oldest == ACCESS_HISTORY)) {
        start = later(start, path->history[path->oldest % ACCESS_HISTORY].done);
        double *oldest = &path->history[path->oldest % ACCESS_HISTORY].lines,
               excess = path->lines_in_flight - room;
        if (excess > 0 && excess < *oldest) {
            *oldest -= excess;
            path->lines_in_flight = room;
            break;
        }
        path->lines_in_flight -= *oldest;
        path->oldest++;
    }
    return start;
}

/* Stalls the wave until the queue in front of L1 has room. Of those that wait for it, a SIMD's oldest gets
 * it. */
static void await_queue(const compute_unit *unit, wave_state *wave) {
    uint32_t ahead = unit->memory.count - (uint32_t)unit->constants[QUEUED_ACCESSES];
    double room = unit->memory.history[ahead % ACCESS_HISTORY].admitted;
    if (room > wave->now)
        advance(wave, room + wave->youth, SPENT_MEMORY_ISSUE);
}

static void access_memory(compute_unit *unit, wave_state *wave, const wave_step *access) {
    memory_path *path = &unit->memory;
    const double *constants = unit->constants;
    advance(wave, wave->now + ISSUE_CYCLES, SPENT_MEMORY_ISSUE);

    bool stores = access->kind == STEP_STORE;
    double lines = stores ? (double)access->stored * STORE_UNIT_BYTES / LINE_BYTES
                          : access->new_lines + access->recent_lines;
    double start = admit(path, wave->now, lines);
    path->l1_free = start + access->cycles;
    double done = path->l1_free + constants[lines > 0 ? L2_LATENCY_CYCLES : L1_LATENCY_CYCLES];
    if (stores) {
        path->stores_free = later(path->stores_free, start) + access->stored * unit->around->store_cycles;
        done = later(done, path->stores_free);
    } else if (access->new_lines) {
        const line_cost *cost = &wave->group->costs[access->buffer];
        path->fabric_free = later(path->fabric_free, start) + access->new_lines * cost->fabric_cycles;
        path->hbm_free = later(path->hbm_free, start) + access->new_lines * cost->hbm_cycles;
        done = later(path->l1_free, later(path->fabric_free, path->hbm_free)) + cost->latency;
    }
    done = path->latest_done = later(done, path->latest_done + access->cycles);
    path->history[path->count % ACCESS_HISTORY].admitted = start;
    path->history[path->count % ACCESS_HISTORY].done = done;
    path->history[path->count++ % ACCESS_HISTORY].lines = lines;
    wave->access_done[wave->accesses++ % VMCNT_RANGE] = done;
}

static void access_lds(compute_unit *unit, wave_state *wave, const wave_step *access) {
    double *slot = &wave->lds_done[wave->lds_accesses++ % LGKMCNT_RANGE]; /* the counter may not overflow */
    advance(wave, later(wave->now, *slot) + ISSUE_CYCLES, SPENT_LDS);
    unit->lds_free = later(unit->lds_free, wave->now) + access->cycles;
    *slot = unit->lds_free + unit->constants[LDS_LATENCY_CYCLES];
}

static void load_scalars(wave_state *wave, double latency) {
    advance(wave, wave->now + ISSUE_CYCLES, SPENT_SCALAR);
    wave->scalar_done = later(wave->scalar_done, wave->now + latency);
}

static void wait_for(wave_state *wave, const wave_step *wait) {
    advance(wave, wave->now + ISSUE_CYCLES, SPENT_SCALAR);
    if (wait->lgkmcnt != NO_WAIT)
        advance(wave, wave->lds_done[(wave->lds_accesses - 1 - wait->lgkmcnt) % LGKMCNT_RANGE], SPENT_LDS);
    if (wait->lgkmcnt == 0)
        advance(wave, wave->scalar_done, SPENT_SCALAR_LOADS);
    if (wait->vmcnt != NO_WAIT)
        advance(wave, wave->access_done[(wave->accesses - 1 - wait->vmcnt) % VMCNT_RANGE], SPENT_MEMORY_WAIT);
}

static inline void run_step(compute_unit *unit, wave_state *wave, const wave_step *at) {
    simd *own = wave->simd;
    switch ((step_kind)at->kind) {
    case STEP_VECTOR:
        own->vector_free = later(wave->now, own->vector_free) + at->cycles;
        advance(wave, own->vector_free, SPENT_VECTOR);
        break;
    case STEP_MFMA: {
        double start = later(later(wave->now, own->vector_free), own->mfma_free);
        own->mfma_free = start + at->cycles;
        own->vector_free = later(wave->now, own->vector_free) + at->issue_slots * ISSUE_CYCLES;
        advance(wave, start + at->issue_slots * ISSUE_CYCLES, SPENT_MFMA);
        break;
    }
    case STEP_LDS: access_lds(unit, wave, at); break;
    case STEP_LOAD:
    case STEP_STORE: access_memory(unit, wave, at); break;
    case STEP_ARGUMENT_LOAD: load_scalars(wave, unit->constants[L2_LATENCY_CYCLES]); break;
    case STEP_SCALAR_LOAD: load_scalars(wave, unit->around->scalar_latency); break;
    case STEP_WAIT: wait_for(wave, at); break;
    default: break;
    }
}

/* Runs a wave until it stops, or is ahead of `others` and about to use something that they share. */
static void run_wave(compute_unit *unit, wave_state *wave, double others) {
    enum { SHARED_BY_UNIT = 1 << STEP_LDS | 1 << STEP_LOAD | 1 << STEP_STORE };
    unsigned shared =
        SHARED_BY_UNIT |
        (unit->wave_count > CU_SIMDS ? 1 << STEP_SCALAR | 1 << STEP_VECTOR | 1 << STEP_MFMA : 0);
    const wave_step *at = wave->next;
    while (at->kind != STEP_BARRIER && at->kind != STEP_END) {
        if (at->kind == STEP_LOAD || at->kind == STEP_STORE)
            await_queue(unit, wave);
        if (wave->now > others && shared >> at->kind & 1) {
            wave->next = at;
            unit->ready[wave - unit->waves] = wave->now;
            return;
        }
        run_step(unit, wave, at);
        run_scalars(wave, at++);
    }
    wave->next = at;
    if (at->kind == STEP_BARRIER) {
        wave->at_barrier = true;
        wave->group->arrived++;
    } else {
        advance(wave, wave->access_done[(wave->accesses - 1) % VMCNT_RANGE], SPENT_STORES);
        wave->group->running--;
    }
    synchronize(unit, wave);
}

unit_timing time_compute_unit(const chip *model, const surroundings *around, const launch_profile *profile,
                              const workgroup_trace *trace, uint32_t count) {
    static compute_unit unit;
    uint32_t resident = count < profile->resident ? count : profile->resident;
    unit = (compute_unit){.constants = model->of,
                          .around = around,
                          .trace = trace,
                          .group_waves = profile->waves,
                          .wave_count = resident * profile->waves,
                          .resident = resident,
                          .count = count};
    for (uint32_t i = 0; i < resident; i++)
        start_workgroup(&unit, &unit.groups[i], 0);
    while (unit.waves[0].next && unit.finished < count) { /* a launch may have no waves */
        uint32_t first = 0;
        double earliest = unit.ready[0], second = INFINITY;
        for (uint32_t i = 1; i < unit.wave_count; i++) {
            double ready = unit.ready[i], loser = later(ready, earliest);
            second = loser < second ? loser : second;
            first = ready < earliest ? i : first;
            earliest = ready < earliest ? ready : earliest;
        }
        run_wave(&unit, &unit.waves[first], second);
    }
    return unit.result;
}
