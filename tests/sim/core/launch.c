/* Sets up a launch as the command processor would, and runs its workgroups. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lds.h"
#include "memory.h"
#include "message.h"
#include "wave.h"

enum { SIMDS = 4, SIMD_REGISTERS = 512, PRELOAD_PROLOGUE_BYTES = 256, KEEP_DENORMALS_ROUND_TO_EVEN = 0xF0 };

static uint32_t thread_count(const sim_launch *launch) {
    return launch->block[0] * launch->block[1] * launch->block[2];
}

sim_status sim_validate(const sim_kernel *kernel, const sim_launch *launch) {
    const sim_kernel_info *info = &kernel->info;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t block = launch->block[axis], threads = block * launch->grid[axis];
        if (threads == 0 || threads > UINT32_MAX || block > SIM_MAX_THREADS)
            return report(SIM_REFUSED, "%s: %u workgroups of %u threads cannot be launched along axis %d",
                          info->name, launch->grid[axis], launch->block[axis], axis);
        if (info->required_block[axis] && info->required_block[axis] != block)
            return report(SIM_REFUSED, "%s requires %u threads along axis %d", info->name,
                          info->required_block[axis], axis);
    }
    uint32_t threads = thread_count(launch), waves_per_simd = (threads + SIMDS * LANES - 1) / (SIMDS * LANES);
    if (threads > info->max_threads || threads > SIM_MAX_THREADS)
        return report(SIM_REFUSED, "%s: %u threads exceed its launch bound of %u", info->name, threads,
                      info->max_threads);
    if (waves_per_simd * info->registers > SIMD_REGISTERS)
        return report(SIM_REFUSED, "%s: %u threads of %u registers do not fit a CU", info->name, threads,
                      info->registers);
    if ((uint64_t)info->lds_bytes + launch->dynamic_lds_bytes > SIM_LDS_BYTES)
        return report(SIM_REFUSED, "%s: its LDS exceeds %d bytes", info->name, SIM_LDS_BYTES);
    if (launch->argument_bytes > SIM_MAX_ARGUMENT_BYTES ||
        kernel->descriptor.kernarg_bytes > SIM_MAX_ARGUMENT_BYTES)
        return report(SIM_REFUSED, "%s: its arguments exceed %d bytes", info->name, SIM_MAX_ARGUMENT_BYTES);
    return SIM_OK;
}

static void set_argument(machine *m, argument_place place, const void *value) {
    if (place.bytes && place.offset + place.bytes <= sizeof m->arguments) {
        memcpy(m->arguments + place.offset, value, place.bytes);
        memset(m->argument_taint + place.offset, 0, place.bytes);
    }
}

void set_arguments(machine *m) {
    const sim_launch *launch = m->launch;
    uint64_t hidden[HIDDEN_KINDS] = {[HIDDEN_DYNAMIC_LDS] = launch->dynamic_lds_bytes};
    for (int axis = 0; axis < 3; axis++) {
        hidden[HIDDEN_BLOCK_COUNT + axis] = launch->grid[axis];
        hidden[HIDDEN_GROUP_SIZE + axis] = launch->block[axis];
    }
    memset(m->argument_taint, 0xFF, sizeof m->argument_taint);
    set_argument(m, (argument_place){0, (uint32_t)launch->argument_bytes}, launch->arguments);
    for (int i = 0; i < HIDDEN_KINDS; i++)
        set_argument(m, m->kernel->hidden[i], &hidden[i]);
}

static void forget_registers(wave *w, unsigned first, unsigned count) {
    memset(w->history + first, 0, count * sizeof *w->history);
    for (unsigned reg = first; reg < first + count; reg++)
        w->origins[reg] = (origin)CAUSE_REGISTER << ORIGIN_CAUSE_SHIFT;
    if (first < REG_V0)
        memset(w->scalar_taint, 0xFF, sizeof w->scalar_taint);
    else
        memset(w->vector_taint + (first - REG_V0), 0xFF, count * sizeof(lanes));
}

static uint8_t previous_arguments[SIM_MAX_ARGUMENT_BYTES];

/* With the defect "preload", one wave of a launch finds the previous launch's arguments past the first two
 * pointers, as ROCm/rocm-systems#10145 reports. */
static bool is_stale(const wave *w, unsigned dword) {
    const machine *m = w->machine;
    return has_defect(w, "preload") && dword >= 4 && w->index == 0 && m->counts.workgroups == 0;
}

/* Of the user SGPRs that a descriptor can ask for, only the arguments are provided; the rest stay tainted. */
static void set_initial_scalars(wave *w) {
    enum { ARGUMENT_POINTER = 3, OPTIONS = 7 };
    static const unsigned sizes[OPTIONS] = {4, 2, 2, 2, 2, 2, 1};
    const machine *m = w->machine;
    const kernel_descriptor *descriptor = &m->kernel->descriptor;
    unsigned reg = 0;
    for (int option = 0; option < OPTIONS; option++)
        if (descriptor->properties & BIT(option)) {
            if (option == ARGUMENT_POINTER)
                write_scalar(w, reg, 2, (scalar){ARGUMENT_ADDRESS, 0}, 0);
            reg += sizes[option];
        }
    for (unsigned i = 0, first = descriptor->preload >> 7; i < (descriptor->preload & 0x1FU); i++) {
        scalar dword = {0, 0};
        memcpy(&dword.bits, (is_stale(w, i) ? previous_arguments : m->arguments) + 4 * (first + i), 4);
        memcpy(&dword.taint, m->argument_taint + 4 * (first + i), 4);
        write_scalar(w, reg++, 1, dword, (origin)CAUSE_MEMORY << ORIGIN_CAUSE_SHIFT);
    }
    reg = descriptor->rsrc2 >> 1 & 31;
    for (int axis = 0; axis < 3; axis++)
        if (descriptor->rsrc2 & BIT(7 + axis))
            write_scalar(w, reg++, 1, (scalar){m->workgroup[axis], 0}, 0);
}

static void set_thread_ids(wave *w) {
    const uint32_t *block = w->machine->launch->block;
    uint32_t first = w->index * LANES, active = thread_count(w->machine->launch) - first;
    uint32_t x = first % block[0], y = first / block[0] % block[1], z = first / block[0] / block[1];
    lanes ids;
    EACH_LANE(lane) {
        ids[lane] = x | y << 10 | z << 20;
        if (++x == block[0])
            x = 0, y++;
        if (y == block[1])
            y = 0, z++;
    }
    uint64_t exec = active >= LANES ? ALL_LANES : (1ULL << active) - 1;
    write_scalar(w, REG_EXEC, 2, (scalar){exec, 0}, 0);
    write_vector(w, REG_V0, exec, ids, NULL, 0);
}

void start_wave(wave *w) {
    const sim_kernel *kernel = w->machine->kernel;
    w->serial = memory_new_wave();
    w->state = WAVE_RUNNING;
    w->next = kernel->code;
    while (kernel->descriptor.preload && w->next->address < kernel->entry + PRELOAD_PROLOGUE_BYTES &&
           w->next < kernel->code + kernel->code_size)
        w->next++;
    w->current = w->next;
    w->clock = w->trips = w->scalar_trips = w->argument_trips = 0;
    w->awaits_arguments = false;
    w->progress = (progress){0};
    /* Tickets run on from the previous workgroup, so that its marks in LDS need no clearing. */
    for (int i = 0; i < COUNTERS; i++)
        w->done[i] = w->published[i] = w->issued[i];
    forget_registers(w, 0, REG_V0);
    forget_registers(w, REG_V0, kernel->vgprs);
    forget_registers(w, REG_A0, min_u32(kernel->agprs, 256));
    set_initial_scalars(w);
    set_thread_ids(w);
    if ((kernel->descriptor.rsrc1 >> 12 & 0xFF) != KEEP_DENORMALS_ROUND_TO_EVEN)
        fault_unconfirmed(w, "a float mode that flushes denormals or does not round to nearest");
}

/* False once all waves have ended. Those that end early do not hold the barrier up. */
static bool release_barrier(machine *m) {
    uint32_t trips = 0;
    bool waiting = false;
    for (wave *w = m->waves; w < m->waves + m->wave_count; w++) {
        memcpy(w->published, w->done, sizeof w->published);
        trips = max_u32(trips, w->trips);
    }
    for (wave *w = m->waves; w < m->waves + m->wave_count; w++)
        if (w->state == WAVE_AT_BARRIER) {
            w->state = WAVE_RUNNING;
            w->trips = trips;
            waiting = true;
        }
    return waiting;
}

static void raise_to(uint64_t *maximum, uint64_t value) {
    *maximum = value > *maximum ? value : *maximum;
}

static void run_workgroup(machine *m) {
    lds_begin_workgroup(&m->lds);
    memset(m->loop_marks, 0, m->wave_count * m->kernel->loop_count * sizeof *m->loop_marks);
    for (int i = 0; i < m->wave_count; i++)
        start_wave(&m->waves[i]);
    do {
        for (int i = 0; i < m->wave_count; i++)
            run_wave(&m->waves[i]);
    } while (release_barrier(m));

    m->counts.workgroups++;
    for (const wave *w = m->waves; w < m->waves + m->wave_count; w++) {
        m->counts.waves++;
        m->counts.lds_conflicts += w->progress.lds_conflicts;
        raise_to(&m->counts.longest_wave, w->progress.instructions);
        raise_to(&m->counts.round_trips, w->trips);
        raise_to(&m->counts.argument_trips, w->argument_trips);
    }
}

static void count_hottest_loop(machine *m) {
    loop_counts best = {0};
    for (const loop_counts *loop = m->loops; loop < m->loops + m->kernel->loop_count; loop++)
        if (loop->total.mfmas != best.total.mfmas ? loop->total.mfmas > best.total.mfmas
                                                  : loop->total.instructions > best.total.instructions)
            best = *loop;
    if (!best.passes)
        return;
    /* Costs round up and work rounds down, so that the average never flatters. */
    m->counts.loop_instructions = (best.total.instructions + best.passes - 1) / best.passes;
    m->counts.loop_lds_conflicts = (best.total.lds_conflicts + best.passes - 1) / best.passes;
    m->counts.loop_mfmas = best.total.mfmas / best.passes;
}

static void run_grid(machine *m) {
    const uint32_t *grid = m->launch->grid;
    if (setjmp(m->stopped))
        return;
    for (m->workgroup[2] = 0; m->workgroup[2] < grid[2]; m->workgroup[2]++)
        for (m->workgroup[1] = 0; m->workgroup[1] < grid[1]; m->workgroup[1]++)
            for (m->workgroup[0] = 0; m->workgroup[0] < grid[0]; m->workgroup[0]++)
                run_workgroup(m);
    count_hottest_loop(m);
}

static sim_status simulate(sim_kernel *kernel, const sim_launch *launch, sim_counts *counts) {
    static wave waves[MAX_WAVES];
    static machine m;
    m.kernel = kernel;
    m.launch = launch;
    m.defect = getenv("MXFP4_SIM_DEFECT");
    m.waves = waves;
    m.wave_count = (int)(thread_count(launch) + LANES - 1) / LANES;
    m.counts = (sim_counts){0};
    m.status = SIM_OK;
    m.loops = zeroed(kernel->loop_count, sizeof *m.loops);
    m.loop_marks = zeroed(m.wave_count * kernel->loop_count, sizeof *m.loop_marks);
    for (int i = 0; i < m.wave_count; i++) {
        waves[i].machine = &m;
        waves[i].index = i;
        memset(waves[i].issued, 0, sizeof waves[i].issued);
    }
    set_arguments(&m);
    lds_begin_launch(&m);
    memory_begin_launch(kernel->module->device);
    run_grid(&m);
    memcpy(previous_arguments, m.arguments, sizeof previous_arguments);
    free(m.loops);
    free(m.loop_marks);
    m.launch = NULL;
    m.counts.largest_array_loaded = memory_loaded_from_largest();
    *counts = m.counts;
    if (m.status == SIM_OK)
        remember_launch(kernel, launch, counts);
    return m.status;
}

static sim_status log_counts(const sim_kernel *kernel, const sim_counts *counts) {
    const char *path = getenv("MXFP4_SIM_COUNTS");
    if (!path || !*path)
        return SIM_OK;
    FILE *file = fopen(path, "a");
    if (!file)
        return report(SIM_REFUSED, "cannot append to %s, which MXFP4_SIM_COUNTS names", path);
    static const char *const units[SIM_UNITS] = {"salu", "smem", "valu", "mfma", "vmem", "lds", "control"};
    fprintf(file, "kernel=%s", kernel->info.name);
#define LOG(field) fprintf(file, " " #field "=%" PRIu64, counts->field)
    LOG(workgroups), LOG(waves);
    for (int unit = 0; unit < SIM_UNITS; unit++)
        fprintf(file, " %s=%" PRIu64, units[unit], counts->instructions[unit]);
    LOG(bytes_loaded), LOG(bytes_stored), LOG(lds_bytes), LOG(lds_conflicts), LOG(mfma_cycles);
    LOG(largest_array_loaded), LOG(longest_wave), LOG(round_trips), LOG(argument_trips);
    LOG(loop_instructions), LOG(loop_mfmas), LOG(loop_lds_conflicts);
#undef LOG
    fputc('\n', file);
    fclose(file);
    return SIM_OK;
}

sim_status sim_run(sim_kernel *kernel, const sim_launch *launch, sim_counts *counts) {
    sim_status status = sim_validate(kernel, launch);
    if (status == SIM_OK && !kernel->code)
        status = decode_kernel(kernel);
    if (status == SIM_OK && !recall_launch(kernel, launch, counts))
        status = simulate(kernel, launch, counts);
    return status == SIM_OK ? log_counts(kernel, counts) : status;
}
