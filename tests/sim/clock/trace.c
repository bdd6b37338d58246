#include "trace.h"

#include <stdlib.h>
#include <string.h>

#include "core/allocation.h"
#include "core/memory.h"
#include "core/message.h"
#include "core/transfer.h"

enum {
    WAVE_INSTRUCTION_LIMIT = 50 * 1000 * 1000,
    TAKEN_BRANCH_SLOTS = 4, /* assumed: the instruction buffer refills */
    L1_BYTES_PER_CYCLE = 64,
    L1_LANES_PER_CYCLE = 16,
    LDS_READ_BYTES_PER_CYCLE = 256, /* 64 banks; writes and single dwords see 32 */
    /* Neighbouring instructions make one step, but not so many that other waves would notice. */
    MERGED_VECTOR_CYCLES = 32,
    MERGED_SCALAR_SLOTS = 16,
};

static struct {
    machine machine;
    wave waves[MAX_WAVES];
    launch_profile *profile;
    workgroup_record record;
    uint8_t *executed;   /* for each instruction */
    unsigned lds_cycles; /* of the current instruction, without conflicts */
} tracing;

static uint8_t saturated(uint64_t count) {
    return count < UINT8_MAX ? (uint8_t)count : UINT8_MAX;
}

static wave_step *add_step(wave_record *record, step_kind kind, unsigned cycles) {
    if (record->step_count == record->step_capacity) {
        record->step_capacity = 2 * record->step_capacity + 1024;
        record->steps = resize(record->steps, record->step_capacity, sizeof *record->steps);
    }
    wave_step *added = &record->steps[record->step_count++];
    *added = (wave_step){.kind = kind, .cycles = saturated(cycles)};
    return added;
}

static void add_scalar_slots(wave_record *record, unsigned slots) {
    wave_step *last = &record->steps[record->step_count - 1];
    if (last->scalar_slots + slots > MERGED_SCALAR_SLOTS)
        last = add_step(record, STEP_SCALAR, 0);
    last->scalar_slots += slots;
}

static void add_vector_cycles(wave_record *record, unsigned cycles) {
    wave_step *last = &record->steps[record->step_count - 1];
    if (last->kind == STEP_VECTOR && !last->scalar_slots && last->cycles < MERGED_VECTOR_CYCLES)
        last->cycles += cycles;
    else
        add_step(record, STEP_VECTOR, cycles);
}

static unsigned buffer_index(const wave *w, const allocation *memory) {
    launch_profile *profile = tracing.profile;
    for (unsigned i = 0; i < profile->buffer_count; i++)
        if (profile->buffers[i].address == memory->base)
            return i;
    if (profile->buffer_count == PROFILE_BUFFERS)
        fault(w, "the clock follows at most %d allocations", PROFILE_BUFFERS);
    profile->buffers[profile->buffer_count] = (buffer_use){.address = memory->base, .bytes = memory->bytes};
    return profile->buffer_count++;
}

/* A page that was only filled stays without storage, so that weights of any size cost nothing. */
static void peek(const allocation *memory, uint64_t offset, uint32_t data[4]) {
    unsigned state = memory->pages[offset / PAGE_BYTES];
    if (state != PAGE_MIXED && state != PAGE_DEFINED)
        memset(data, (uint8_t)state, TRANSFER_BYTES);
    else
        memcpy(data, memory->data + offset, TRANSFER_BYTES);
}

/* Adds a value to a short list, unless it is there. Neighbouring lanes mostly repeat the latest. */
static bool include(uint64_t *list, unsigned *count, uint64_t value) {
    for (unsigned i = *count; i-- > 0;)
        if (list[i] == value)
            return false;
    list[(*count)++] = value;
    return true;
}

static void trace_global(wave *w, const uint64_t *addresses, const uint8_t *in_range, transfer *loaded) {
    wave_record *record = &tracing.record.waves[w->index];
    const allocation *memory = NULL;
    uint64_t lines[LANES], sectors[LANES];
    unsigned line_count = 0, sector_count = 0, bytes = 0, buffer = 0;
    EACH_LANE_IN(lane, exec_mask(w)) {
        uint64_t address = addresses[lane];
        if (!in_range[lane]) {
            if (loaded)
                memset(loaded->data[lane], 0, TRANSFER_BYTES);
            continue;
        }
        if (!memory || address - memory->base >= memory->bytes) {
            memory = allocation_holding(address, 1);
            if (!memory)
                fault(w, "lane %d accesses %s, outside any allocation", (int)lane, memory_locate(address));
            buffer = buffer_index(w, memory);
        }
        if (loaded)
            peek(memory, address - memory->base, loaded->data[lane]);
        bytes += in_range[lane];
        if (include(sectors, &sector_count, address / L1_BYTES_PER_CYCLE))
            include(lines, &line_count, address / LINE_BYTES | (line_id)buffer << LINE_BUFFER_SHIFT);
    }
    /* L1 moves 64 aligned bytes a cycle, and takes as long over lanes that are out of range. */
    unsigned width = w->current->op->parameter & WIDTH_BYTES;
    unsigned cycles = max_u32(LANES / L1_LANES_PER_CYCLE, LANES * width / L1_BYTES_PER_CYCLE);
    wave_step *access = add_step(record, loaded ? STEP_LOAD : STEP_STORE, max_u32(cycles, sector_count));
    access->buffer = buffer;
    if (!loaded) {
        access->stored = (bytes + STORE_UNIT_BYTES - 1) / STORE_UNIT_BYTES;
        tracing.record.worked = true;
        return;
    }
    access->new_lines = line_count;
    record->loads++;
    if (record->line_count + LANES > record->line_capacity) {
        record->line_capacity = 2 * record->line_capacity + 1024;
        record->lines = resize(record->lines, record->line_capacity, sizeof *record->lines);
    }
    memcpy(record->lines + record->line_count, lines, line_count * sizeof *lines);
    record->line_count += line_count;
}

static void trace_local(wave *w, const lanes addresses, transfer *read, const transfer *written) {
    const transfer *t = read ? read : written;
    uint8_t *lds = w->machine->lds.data;
    EACH_LANE_IN(lane, t->mask) {
        uint8_t *at = lds + min_u32(addresses[lane], SIM_LDS_BYTES);
        if (read)
            memcpy(read->data[lane], at, TRANSFER_BYTES);
        else if (t->bytes == TRANSFER_BYTES)
            memcpy(at, written->data[lane], TRANSFER_BYTES);
        else
            memcpy(at, written->data[lane], t->bytes);
    }
    unsigned rate = read && t->bytes >= 8 ? LDS_READ_BYTES_PER_CYCLE : LDS_READ_BYTES_PER_CYCLE / 2;
    tracing.lds_cycles += LANES * max_u32(t->bytes, 4) / rate;
}

static void add_wait(wave_record *record, const instruction *in) {
    enum { NO_VECTOR_WAIT = 63, NO_LGKM_WAIT = 15 };
    uint32_t vmcnt = (in->encoding & 15) | (in->encoding >> 14 & 3) << 4, lgkmcnt = in->encoding >> 8 & 15;
    wave_step *wait = add_step(record, STEP_WAIT, 0);
    wait->vmcnt = vmcnt == NO_VECTOR_WAIT ? NO_WAIT : vmcnt;
    wait->lgkmcnt = lgkmcnt == NO_LGKM_WAIT ? NO_WAIT : lgkmcnt;
}

static void run_control(wave *w, const instruction *in, wave_record *record) {
    uint32_t clock = w->clock;
    in->op->family->run(w, in);
    if (w->state != WAVE_RUNNING)
        add_step(record, w->state == WAVE_ENDED ? STEP_END : STEP_BARRIER, 0);
    else if (strcmp(in->op->name, "s_waitcnt") == 0)
        add_wait(record, in);
    else /* s_nop advances the clock by its further wait states */
        add_scalar_slots(record, w->next != in + 1 ? TAKEN_BRANCH_SLOTS : 1 + w->clock - clock);
}

static void run_instruction(wave *w, const instruction *in, wave_record *record) {
    const family *kind = in->op->family;
    uint64_t conflicts = w->progress.lds_conflicts;
    switch (kind->unit) {
    case SIM_CONTROL: run_control(w, in, record); break;
    case SIM_MFMA:
        /* A scaled MFMA is two instructions, of which the first loads the scales. */
        add_step(record, STEP_MFMA, ISSUE_CYCLES * in->mfma_passes)->issue_slots =
            in->operand_count > 4 ? 2 : 1;
        tracing.record.worked = true;
        break;
    case SIM_VALU:
        kind->run(w, in);
        add_vector_cycles(record, in->traits & TRAIT_TRANSCENDENTAL ? 2 * ISSUE_CYCLES : ISSUE_CYCLES);
        break;
    case SIM_LDS:
        tracing.lds_cycles = 0;
        kind->run(w, in);
        add_step(record, STEP_LDS, max_u32(tracing.lds_cycles, 2) + w->progress.lds_conflicts - conflicts);
        break;
    case SIM_SMEM:
        w->awaits_arguments = false;
        kind->run(w, in);
        add_step(record, w->awaits_arguments ? STEP_ARGUMENT_LOAD : STEP_SCALAR_LOAD, 0);
        break;
    case SIM_VMEM: kind->run(w, in); break;
    default: kind->run(w, in), add_scalar_slots(record, 1);
    }
}

static bool has_seen_enough(trace_limits limits) {
    return limits.loads && tracing.record.worked && tracing.record.waves[0].loads >= limits.loads;
}

static void run_to_barrier(wave *w, trace_limits limits) {
    const instruction *code = w->machine->kernel->code;
    memory_switch_to(w->serial);
    while (w->state == WAVE_RUNNING && !has_seen_enough(limits)) {
        const instruction *in = w->current = w->next++;
        if (in->problem)
            fault(w, "%s", in->problem);
        if (++w->progress.instructions > WAVE_INSTRUCTION_LIMIT)
            fault(w, "the wave has not ended after %d instructions", WAVE_INSTRUCTION_LIMIT);
        if (!tracing.executed[in - code]) {
            tracing.executed[in - code] = true;
            tracing.record.code_bytes += in[1].address - in->address;
        }
        run_instruction(w, in, &tracing.record.waves[w->index]);
    }
}

static void run_waves(trace_limits limits) {
    wave *waves = tracing.waves, *end = waves + limits.waves;
    for (wave *w = waves; w < end; w++) {
        wave_record *record = &tracing.record.waves[w->index];
        record->step_count = record->line_count = record->loads = 0;
        add_step(record, STEP_SCALAR, 0);
        start_wave(w);
        memset(w->origins, 0, sizeof w->origins);
    }
    for (bool waiting = true; waiting && !has_seen_enough(limits);) {
        waiting = false;
        for (wave *w = waves; w < end; w++) {
            run_to_barrier(w, limits);
            if (w->state == WAVE_AT_BARRIER)
                w->state = WAVE_RUNNING, waiting = true;
        }
    }
}

sim_status trace_begin(sim_kernel *kernel, const sim_launch *launch, launch_profile *profile) {
    static const access_tracer tracer = {trace_global, trace_local};
    sim_status status = sim_validate(kernel, launch);
    if (status == SIM_OK && !kernel->code)
        status = decode_kernel(kernel);
    if (status != SIM_OK)
        return status;
    machine *m = &tracing.machine;
    m->tracer = &tracer;
    m->kernel = kernel;
    m->launch = launch;
    m->waves = tracing.waves;
    for (int i = 0; i < MAX_WAVES; i++) {
        tracing.waves[i].machine = m;
        tracing.waves[i].index = i;
    }
    tracing.profile = profile;
    tracing.executed = resize(tracing.executed, kernel->code_size, 1);
    set_arguments(m);
    memory_begin_launch(kernel->module->device);
    return SIM_OK;
}

const workgroup_record *trace_workgroup(uint64_t index, trace_limits limits) {
    machine *m = &tracing.machine;
    const uint32_t *grid = m->launch->grid;
    m->workgroup[0] = index % grid[0];
    m->workgroup[1] = index / grid[0] % grid[1];
    m->workgroup[2] = index / grid[0] / grid[1];
    memset(tracing.executed, 0, m->kernel->code_size);
    tracing.record.code_bytes = 0;
    tracing.record.worked = false;
    if (setjmp(m->stopped))
        return NULL;
    run_waves(limits);
    return &tracing.record;
}

void trace_forget_lds(void) {
    memset(tracing.machine.lds.data, 0xFF, sizeof tracing.machine.lds.data);
}
