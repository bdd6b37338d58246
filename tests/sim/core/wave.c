/* The instruction loop, and the ways out of it. */
#include "wave.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "memory.h"
#include "message.h"

enum { DEFAULT_WAVE_INSTRUCTION_LIMIT = 50 * 1000 * 1000, DEFECTIVE_BITS = 0x00100001 };

static _Noreturn void stop(const wave *w, sim_status status, const char *reason) {
    machine *m = w->machine;
    m->status = report(status, "%s `%s` at %s+0x%" PRIx64 ", workgroup (%u, %u, %u), wave %d: %s",
                       status == SIM_FAULT ? "fault in" : "unknown instruction", w->current->text,
                       m->kernel->info.name, w->current->address - m->kernel->entry, m->workgroup[0],
                       m->workgroup[1], m->workgroup[2], w->index, reason);
    longjmp(m->stopped, 1);
}

void fault(const wave *w, const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    stop(w, SIM_FAULT, reason);
}

origin origin_here(const wave *w, taint_cause cause) {
    return (origin)cause << ORIGIN_CAUSE_SHIFT | (origin)(w->current - w->machine->kernel->code + 1);
}

void fault_tainted(const wave *w, const char *what) {
    static const char *const causes[] = {
        [CAUSE_NONE] = "an undefined value",
        [CAUSE_REGISTER] = "an uninitialised register",
        [CAUSE_LDS] = "uninitialised LDS",
        [CAUSE_MEMORY] = "uninitialised memory or arguments",
        [CAUSE_BUFFER_BOUND] =
            "an unconfirmed buffer bounds check (by the scalar offset, a wrap, or part of a dword)",
        [CAUSE_PACKING] =
            "an unconfirmed conversion (of NaN or a subnormal, under scale 0 or 0xFF, or past 8 bits)"};
    const sim_kernel *kernel = w->machine->kernel;
    unsigned index = w->source_origin & low_mask(ORIGIN_CAUSE_SHIFT);
    const instruction *first = index ? &kernel->code[index - 1] : w->current;
    fault(w, "%s depends on %s, met by `%s` at +0x%" PRIx64, what,
          causes[w->source_origin >> ORIGIN_CAUSE_SHIFT], first->text, first->address - kernel->entry);
}

void fault_unconfirmed(const wave *w, const char *behaviour) {
    if (!is_waived(w, SIM_WAIVE_UNCONFIRMED))
        fault(w, "it relies on unconfirmed behaviour: %s", behaviour);
}

static void count_loop_pass(wave *w, unsigned loop) {
    machine *m = w->machine;
    progress *mark = &m->loop_marks[w->index * m->kernel->loop_count + loop];
    if (mark->instructions) {
        loop_counts *counts = &m->loops[loop];
        counts->passes++;
        counts->total.instructions += w->progress.instructions - mark->instructions;
        counts->total.mfmas += w->progress.mfmas - mark->mfmas;
        counts->total.lds_conflicts += w->progress.lds_conflicts - mark->lds_conflicts;
    }
    *mark = w->progress;
}

void run_wave(wave *w) {
    machine *m = w->machine;
    uint64_t limit = m->launch->wave_instruction_limit;
    if (!limit)
        limit = DEFAULT_WAVE_INSTRUCTION_LIMIT;
    memory_switch_to(w->serial);
    while (w->state == WAVE_RUNNING) {
        const instruction *in = w->current = w->next++;
        if (in->problem)
            stop(w, in->op ? SIM_FAULT : SIM_UNKNOWN_INSTRUCTION, in->problem);
        if (++w->progress.instructions > limit)
            fault(w, "the wave has not ended after %" PRIu64 " instructions", limit);
        if (in->loop)
            count_loop_pass(w, in->loop - 1U);
        m->counts.instructions[in->unit]++;
        w->clock++;
        check_operands(w, in);
        in->op->family->run(w, in);
        if (has_defect(w, in->op->name) && in->destinations && is_vector(&in->operands[0]))
            EACH_LANE(lane) {
                w->vectors[in->operands[0].reg - REG_V0][lane] ^= DEFECTIVE_BITS;
            }
        record_writes(w, in);
    }
}
