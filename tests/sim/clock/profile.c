#include "profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/message.h"
#include "trace.h"

enum {
    SURVEYED_LOADS = 40, /* of each workgroup's first wave, to see which workgroups share what */
    FEW_SAMPLES = 32,
    MANY_SAMPLES = 2048,
    SIZED_STEPS = 1 << 21, /* run in all, to see how uneven the workgroups are */
    HISTORY_BITS = 16,
};

static size_t slot_of(line_id line, unsigned bits) {
    return line * 0x9E3779B97F4A7C15 >> (64 - bits);
}

static uint32_t resident_workgroups(const sim_kernel_info *kernel, const sim_launch *launch, uint32_t waves) {
    uint32_t simd_waves = SIMD_LANE_REGISTERS / kernel->registers;
    uint32_t by_registers = (simd_waves < SIMD_WAVES ? simd_waves : SIMD_WAVES) * CU_SIMDS / waves;
    uint32_t units =
        (kernel->lds_bytes + launch->dynamic_lds_bytes + LDS_ALLOCATION_BYTES - 1) / LDS_ALLOCATION_BYTES;
    uint32_t by_lds = units ? SIM_LDS_BYTES / LDS_ALLOCATION_BYTES / units : by_registers;
    return by_lds < by_registers ? by_lds : by_registers;
}

/* When each line last came into L1, counted in lines that have come since. Both caches are taken as FIFOs. */
typedef struct {
    struct {
        line_id line;
        uint64_t arrival;
    } slots[1 << HISTORY_BITS];
    uint64_t arrivals;
} line_history;

static void sort_lines(line_history *history, const line_id *lines, wave_step *load) {
    enum { L1_LINES = L1_BYTES / LINE_BYTES, L2_LINES = L2_BYTES / LINE_BYTES / (CHIP_CUS / CHIP_XCDS) };
    unsigned count = load->new_lines;
    load->new_lines = 0;
    for (const line_id *line = lines; line < lines + count; line++) {
        size_t slot = slot_of(*line, HISTORY_BITS);
        uint64_t age = history->slots[slot].line == *line ? history->arrivals - history->slots[slot].arrival
                                                          : UINT64_MAX;
        if (age < L1_LINES)
            continue;
        load->recent_lines += age < L2_LINES;
        load->new_lines += age >= L2_LINES;
        history->slots[slot].line = *line;
        history->slots[slot].arrival = ++history->arrivals;
    }
}

typedef struct {
    wave_step *next, *end;
    const line_id *lines;
} wave_cursor;

/* Sorts the lines of a wave's next batch of loads, which a wait or a barrier ends. False if it has none. */
static bool sort_batch(line_history *history, wave_cursor *wave) {
    bool loaded = false;
    for (; wave->next < wave->end; wave->next++) {
        wave_step *at = wave->next;
        if (loaded && (at->kind == STEP_BARRIER || (at->kind == STEP_WAIT && at->vmcnt != NO_WAIT)))
            break;
        if (at->kind != STEP_LOAD || !at->new_lines)
            continue;
        const line_id *lines = wave->lines;
        wave->lines += at->new_lines;
        sort_lines(history, lines, at);
        loaded = true;
    }
    return loaded;
}

/* Keeps the record, and finds which loads hit in L1. The waves are taken to alternate, batch by batch. */
static void keep_trace(const workgroup_record *record, uint32_t waves, workgroup_trace *trace) {
    line_history *history = zeroed(1, sizeof *history);
    wave_cursor cursors[PROFILE_WAVES];
    for (uint32_t i = 0; i < waves; i++) {
        size_t count = record->waves[i].step_count;
        wave_step *steps =
            memcpy(zeroed(count, sizeof *steps), record->waves[i].steps, count * sizeof *steps);
        trace->waves[i] = (wave_trace){steps, count};
        cursors[i] = (wave_cursor){steps, steps + count, record->waves[i].lines};
    }
    for (bool any = true; any;) {
        any = false;
        for (uint32_t i = 0; i < waves; i++)
            any |= sort_batch(history, &cursors[i]);
    }
    trace->code_bytes = record->code_bytes;
    free(history);
}

static void keep_working(const workgroup_record *record, double share, launch_profile *profile) {
    workgroup_trace *trace = &profile->working[profile->size_count++];
    keep_trace(record, profile->waves, trace);
    trace->share = share;
}

static void add_up_steps(const workgroup_trace *trace, launch_profile *profile) {
    for (const wave_trace *wave = trace->waves; wave < trace->waves + profile->waves; wave++)
        for (const wave_step *at = wave->steps; at < wave->steps + wave->count; at++)
            if (at->kind == STEP_LOAD)
                profile->buffers[at->buffer].new_bytes += trace->share * at->new_lines * LINE_BYTES;
            else if (at->kind == STEP_STORE)
                profile->buffers[at->buffer].stored_bytes += trace->share * at->stored * STORE_UNIT_BYTES;
            else if (at->kind == STEP_MFMA)
                profile->multiplies = true;
}

/* The lines that the workgroups of the first round begin with, each above the XCD that reads it. */
typedef struct {
    uint64_t *reads;
    size_t count, first_count; /* the first come from the traced workgroup */
    uint64_t workgroups;
} survey;

static void add_to_survey(survey *all, const wave_record *wave, uint64_t workgroup) {
    all->reads = resize(all->reads, all->count + wave->line_count + 1, sizeof *all->reads);
    for (size_t i = 0; i < wave->line_count; i++)
        all->reads[all->count++] = wave->lines[i] * CHIP_XCDS + workgroup % CHIP_XCDS;
    if (all->workgroups++ == 0)
        all->first_count = all->count;
}

static void find_shares(const survey *all, launch_profile *profile) {
    uint64_t own[PROFILE_BUFFERS] = {0}, by_xcd[PROFILE_BUFFERS] = {0}, by_chip[PROFILE_BUFFERS] = {0};
    unsigned bits = 1;
    while ((size_t)1 << bits < 2 * all->count)
        bits++;
    uint64_t *table = zeroed((size_t)1 << bits, sizeof *table); /* a line above a bit for each XCD */
    for (size_t i = 0; i < all->count; i++) {
        line_id line = all->reads[i] / CHIP_XCDS;
        uint64_t xcd = 1U << all->reads[i] % CHIP_XCDS, buffer = line >> LINE_BUFFER_SHIFT;
        size_t slot = slot_of(line, bits);
        while (table[slot] && table[slot] >> CHIP_XCDS != line)
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        own[buffer] += i < all->first_count && !table[slot];
        by_chip[buffer] += !table[slot];
        by_xcd[buffer] += !(table[slot] & xcd);
        table[slot] |= line << CHIP_XCDS | xcd;
    }
    free(table);
    for (uint32_t i = 0; i < profile->buffer_count; i++) {
        double unshared = (double)(own[i] * all->workgroups);
        profile->buffers[i].xcd_share = own[i] ? (double)by_xcd[i] / unshared : 1;
        profile->buffers[i].chip_share = own[i] ? (double)by_chip[i] / unshared : 1;
    }
}

static bool has_step(const wave_record *wave, step_kind kind) {
    for (size_t i = 0; i < wave->step_count; i++)
        if (wave->steps[i].kind == kind)
            return true;
    return false;
}

/* A workgroup's first wave can run alone, which is quicker, unless the others tell it where to read. Waves
 * that meet without multiplying, as a sort's do, may also tell it where to write. */
static bool first_wave_suffices(uint64_t workgroup, const wave_record *in_company) {
    if (has_step(in_company, STEP_BARRIER) && !has_step(in_company, STEP_MFMA))
        return false;
    size_t count = in_company->line_count;
    line_id *expected = zeroed(count + 1, sizeof *expected);
    for (size_t i = 0; i < count; i++)
        expected[i] = in_company->lines[i];
    trace_forget_lds();
    const workgroup_record *alone = trace_workgroup(workgroup, (trace_limits){1, SURVEYED_LOADS});
    bool same = alone && alone->worked && alone->waves[0].line_count <= count;
    for (size_t i = 0; same && i < alone->waves[0].line_count; i++)
        same = alone->waves[0].lines[i] == expected[i];
    free(expected);
    return same;
}

static bool note_if_idle(const workgroup_record *record, uint64_t workgroup, launch_profile *profile) {
    if (record->worked)
        return false;
    record =
        profile->idle.waves[0].count ? NULL : trace_workgroup(workgroup, (trace_limits){profile->waves, 0});
    if (record)
        keep_trace(record, profile->waves, &profile->idle);
    return true;
}

/* One of `count` workgroups from each equal part of a range. Its place in the part varies, so that the
 * samples do not fall in step with a grid's rows. */
static uint64_t sample_of(uint64_t first, uint64_t end, uint64_t index, uint64_t count) {
    uint64_t start = (end - first) * index / count, next = (end - first) * (index + 1) / count;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the range is at least `count` long */
    return first + next - 1 - slot_of(count - 1 - index, 32) % (next - start);
}

/* Adds the idle workgroups from `first` on, by up to `most` samples. */
static sim_status count_idle(uint64_t first, uint64_t most, uint32_t waves, launch_profile *profile) {
    uint64_t rest = profile->workgroups - first, samples = rest < most ? rest : most, idle = 0;
    for (uint64_t i = 0; i < samples; i++) {
        uint64_t workgroup = sample_of(first, profile->workgroups, i, samples);
        const workgroup_record *record = trace_workgroup(workgroup, (trace_limits){waves, 1});
        if (!record)
            return SIM_FAULT;
        idle += note_if_idle(record, workgroup, profile);
    }
    profile->idle_workgroups += samples ? idle * rest / samples : 0;
    return SIM_OK;
}

static void free_trace(workgroup_trace *trace) {
    for (int i = 0; i < PROFILE_WAVES; i++)
        free(trace->waves[i].steps);
}

/* Its steps and the lines that it moves: a tile at an edge runs the same code, but reads and stores less. */
static double size_of(const wave_record *wave) {
    size_t stored = 0;
    for (const wave_step *at = wave->steps; at < wave->steps + wave->step_count; at++)
        stored += at->kind == STEP_STORE ? at->stored : 0;
    return (double)(wave->step_count + wave->line_count) + (double)stored * STORE_UNIT_BYTES / LINE_BYTES;
}

typedef struct {
    uint64_t workgroup;
    double size; /* of its first wave */
} sized_workgroup;

static int by_size(const void *a, const void *b) {
    const sized_workgroup *left = a, *right = b;
    return left->size != right->size
               ? (left->size > right->size) - (left->size < right->size)
               : (left->workgroup > right->workgroup) - (left->workgroup < right->workgroup);
}

static uint64_t nearest_to_mean(const sized_workgroup *samples, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += samples[i].size / (double)count;
    const sized_workgroup *nearest = samples;
    for (size_t i = 1; i < count; i++)
        if (fabs(samples[i].size - mean) < fabs(nearest->size - mean))
            nearest = &samples[i];
    return nearest->workgroup;
}

/* Cuts the range of the samples' sizes into equal parts, and traces a workgroup for each that has any. */
static sim_status trace_each_size(sized_workgroup *samples, size_t count, launch_profile *profile) {
    qsort(samples, count, sizeof *samples, by_size);
    double least = samples[0].size, width = (samples[count - 1].size - least + 1) / PROFILE_SIZES;
    free_trace(&profile->working[0]);
    profile->size_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double part = floor((samples[first].size - least) / width);
        while (end < count && floor((samples[end].size - least) / width) == part)
            end++;
        const workgroup_record *record =
            trace_workgroup(nearest_to_mean(samples + first, end - first), (trace_limits){profile->waves, 0});
        if (!record)
            return SIM_FAULT;
        keep_working(record, (double)(end - first) / (double)count, profile);
    }
    return SIM_OK;
}

/* Where some workgroups are idle, the rest may be uneven too, so the first cannot stand for them. */
static sim_status survey_sizes(uint32_t waves, launch_profile *profile) {
    sized_workgroup samples[MANY_SAMPLES];
    uint64_t tries = SIZED_STEPS / (waves * profile->working[0].waves[0].count);
    tries = tries < FEW_SAMPLES ? FEW_SAMPLES : tries > MANY_SAMPLES ? MANY_SAMPLES : tries;
    tries = tries < profile->workgroups ? tries : profile->workgroups;
    size_t count = 0;
    for (uint64_t i = 0; i < tries; i++) {
        uint64_t workgroup = sample_of(0, profile->workgroups, i, tries);
        const workgroup_record *record = trace_workgroup(workgroup, (trace_limits){waves, 0});
        if (!record)
            return SIM_FAULT;
        if (record->worked)
            samples[count++] = (sized_workgroup){workgroup, size_of(&record->waves[0])};
    }
    return count ? trace_each_size(samples, count, profile) : SIM_OK;
}

/* Most launches have no idle workgroup, which a few samples show. */
static sim_status survey_rest(uint64_t first, uint32_t waves, launch_profile *profile) {
    uint64_t idle_before = profile->idle_workgroups;
    sim_status status = count_idle(first, FEW_SAMPLES, waves, profile);
    if (status != SIM_OK || !profile->idle_workgroups)
        return status;
    profile->idle_workgroups = idle_before;
    status = count_idle(first, MANY_SAMPLES, waves, profile);
    return status == SIM_OK && profile->size_count ? survey_sizes(waves, profile) : status;
}

static sim_status survey_first_round(launch_profile *profile) {
    survey all = {0};
    trace_limits limits = {profile->waves, 0};
    uint64_t next = 0;
    for (; next < profile->workgroups && all.workgroups < (uint64_t)CHIP_CUS * profile->resident; next++) {
        const workgroup_record *record = trace_workgroup(next, limits);
        if (record && record->worked && !limits.loads) {
            keep_working(record, 1, profile);
            limits = (trace_limits){first_wave_suffices(next, &record->waves[0]) ? 1 : profile->waves,
                                    SURVEYED_LOADS};
            record = trace_workgroup(next, limits);
        }
        if (!record) {
            free(all.reads);
            return SIM_FAULT;
        }
        if (note_if_idle(record, next, profile))
            profile->idle_workgroups++;
        else
            add_to_survey(&all, &record->waves[0], next);
    }
    sim_status status = survey_rest(next, limits.waves, profile);
    for (uint32_t i = 0; i < profile->size_count; i++)
        add_up_steps(&profile->working[i], profile);
    find_shares(&all, profile);
    free(all.reads);
    return status;
}

sim_status profile_launch(sim_kernel *kernel, const sim_launch *launch, launch_profile *profile) {
    enum { LANES = 64 };
    *profile = (launch_profile){
        .workgroups = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2],
        .waves = (launch->block[0] * launch->block[1] * launch->block[2] + LANES - 1) / LANES};
    sim_status status = trace_begin(kernel, launch, profile);
    if (status != SIM_OK)
        return status;
    profile->resident = resident_workgroups(sim_describe(kernel), launch, profile->waves);
    status = survey_first_round(profile);
    if (status != SIM_OK)
        profile_free(profile);
    return status;
}

void profile_free(launch_profile *profile) {
    for (uint32_t i = 0; i < profile->size_count; i++)
        free_trace(&profile->working[i]);
    free_trace(&profile->idle);
    *profile = (launch_profile){0};
}
