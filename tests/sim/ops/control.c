/* Branches, waits and barriers. */
#include <inttypes.h>

#include "core/wave.h"

static void run_branch(wave *w, const instruction *in) {
    bool taken = true;
    if (in->operand_count) {
        scalar condition = read_scalar(w, source(in, 0));
        if (zeroness_is_tainted(condition))
            fault_tainted(w, "the branch");
        taken = (condition.bits != 0) == in->op->parameter;
    }
    if (taken)
        w->next = in->target;
}

static void run_get_pc(wave *w, const instruction *in) {
    uint64_t next = w->machine->kernel->module->address + in->address + 4;
    write_scalar(w, in->operands[0].reg, 2, (scalar){next, 0}, 0);
}

/* Compilers jump like this where a branch cannot reach. */
static void run_set_pc(wave *w, const instruction *in) {
    const sim_kernel *kernel = w->machine->kernel;
    uint64_t address = read_defined_scalar(w, source(in, 0), "the branch") - kernel->module->address;
    for (w->next = kernel->code; w->next->address != address; w->next++)
        if (w->next == kernel->code + kernel->code_size)
            fault(w, "it branches out of the kernel, to 0x%" PRIx64, address);
}

/* True if the wait covers operations that no earlier one did. */
static bool wait_until(wave *w, counter which, uint32_t outstanding) {
    if (w->issued[which] - w->done[which] <= outstanding)
        return false;
    w->done[which] = w->issued[which] - outstanding;
    return true;
}

static void run_waitcnt(wave *w, const instruction *in) {
    enum { NO_VECTOR_WAIT = 63, NO_LGKM_WAIT = 15 };
    uint32_t vector = (in->encoding & 15) | (in->encoding >> 14 & 3) << 4, lgkm = in->encoding >> 8 & 15;
    if (vector != NO_VECTOR_WAIT && wait_until(w, COUNTER_VECTOR, vector))
        w->trips = max_u32(w->trips, w->vector_trips[w->done[COUNTER_VECTOR] % TRACKED_LOADS]);
    if (lgkm != NO_LGKM_WAIT)
        wait_until(w, COUNTER_LDS, lgkm);
    /* Scalar loads return in any order, so only a count of zero says anything about them. */
    if (lgkm == 0 && wait_until(w, COUNTER_SCALAR, 0)) {
        w->argument_trips += w->awaits_arguments && w->trips == 0;
        w->trips = max_u32(w->trips, w->scalar_trips);
        w->awaits_arguments = false;
    }
}

static void run_nop(wave *w, const instruction *in) {
    w->clock += in->encoding & 15;
}

static void run_hint(wave *w, const instruction *in) {
    (void)w, (void)in;
}

static void run_pause(wave *w, const instruction *in) {
    w->state = in->op->parameter;
}

static void run_trap(wave *w, const instruction *in) {
    (void)in;
    fault(w, "the kernel trapped");
}

static const family branch = {.run = run_branch, .unit = SIM_CONTROL};
static const family get_pc = {.run = run_get_pc, .unit = SIM_SALU};
static const family set_pc = {.run = run_set_pc, .unit = SIM_CONTROL};
static const family waitcnt = {.run = run_waitcnt, .unit = SIM_CONTROL};
static const family nop = {.run = run_nop, .unit = SIM_CONTROL};
static const family hint = {.run = run_hint, .unit = SIM_CONTROL};
static const family pause = {.run = run_pause, .unit = SIM_CONTROL};
static const family trap = {.run = run_trap, .unit = SIM_CONTROL};

const opcode control_opcodes[] = {
    ROW("s_branch", "=", branch, 0),
    ROW("s_cbranch_scc0", "=c", branch, false),
    ROW("s_cbranch_scc1", "=c", branch, true),
    ROW("s_cbranch_vccz", "=v", branch, false),
    ROW("s_cbranch_vccnz", "=v", branch, true),
    ROW("s_cbranch_execz", "=e", branch, false),
    ROW("s_cbranch_execnz", "=e", branch, true),
    ROW("s_getpc_b64", "U=", get_pc, 0),
    ROW("s_setpc_b64", "=U", set_pc, 0),
    ROW("s_waitcnt", "=", waitcnt, 0),
    ROW("s_nop", "=", nop, 0),
    ROW("v_nop", "=", hint, 0),
    ROW("s_setprio", "=", hint, 0),
    ROW("s_sleep", "=", hint, 0),
    ROW("s_barrier", "=", pause, WAVE_AT_BARRIER),
    ROW("s_endpgm", "=", pause, WAVE_ENDED),
    ROW("s_trap", "=", trap, 0),
    {0},
};
