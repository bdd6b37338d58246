/* What hardware leaves to software: waiting for loads, and the wait states between dependent instructions. */
#include <inttypes.h>
#include <stdio.h>

#include "wave.h"

static counter counter_of(sim_unit unit) {
    return unit == SIM_LDS ? COUNTER_LDS : unit == SIM_VMEM ? COUNTER_VECTOR : COUNTER_SCALAR;
}

static instruction_class class_of(const instruction *in) {
    return (instruction_class){(execution_unit)in->unit, in->traits, in->mfma_passes};
}

static unsigned wait_states(const instruction *writer, const instruction *user, const operand *op) {
    const operand *result = &writer->operands[0];
    register_use use = {op->reg, (int)(op - source(user, 0)),
                        op->reg == result->reg && op->count == result->count};
    return wait_after_write(class_of(writer), class_of(user), use);
}

static void fault_too_soon(const wave *w, unsigned reg, unsigned missing, const instruction *earlier) {
    if (!is_waived(w, SIM_WAIVE_WAIT_STATES | (reg == REG_M0 ? SIM_WAIVE_M0_WAIT_STATE : 0)))
        fault(w, "hazard on %s: it needs %u more wait states after `%s` at +0x%" PRIx64,
              register_name(reg, (register_text){0}), missing, earlier->text,
              earlier->address - w->machine->kernel->entry);
}

static void check_pending_load(const wave *w, const instruction *in, unsigned reg, bool writes) {
    const register_history *past = &w->history[reg];
    bool overtakes_in_order =
        writes && past->counter != COUNTER_SCALAR && counter_of(in->unit) == past->counter;
    if (!overtakes_in_order)
        fault(w, "%s is %s before any s_waitcnt covers its load, `%s` at +0x%" PRIx64,
              register_name(reg, (register_text){0}), writes ? "overwritten" : "read", past->writer->text,
              past->writer->address - w->machine->kernel->entry);
}

static inline void check_register(const wave *w, const instruction *in, const operand *op, unsigned reg,
                                  bool writes) {
    const register_history *past = &w->history[reg];
    if (past->ticket > w->done[past->counter])
        check_pending_load(w, in, reg, writes);
    unsigned elapsed = w->clock - past->written_at - 1;
    if (elapsed < LONGEST_WAIT && past->writer) {
        unsigned needed = wait_states(past->writer, in, op);
        if (elapsed < needed)
            fault_too_soon(w, reg, needed - elapsed, past->writer);
    }
    if (writes && w->clock <= past->read_until && in->unit == SIM_VALU)
        fault_too_soon(w, reg, past->read_until - w->clock + 1, past->reader);
}

void check_operands(wave *w, const instruction *in) {
    origin worst = 0;
    for (int i = 0; i < in->operand_count; i++) {
        const operand *op = &in->operands[i];
        bool writes = i < in->destinations;
        for (unsigned reg = op->reg; reg < op->reg + op->count; reg++) {
            check_register(w, in, op, reg, writes);
            worst = writes ? worst : max_u32(worst, w->origins[reg]);
        }
    }
    w->source_origin =
        worst == (origin)CAUSE_REGISTER << ORIGIN_CAUSE_SHIFT ? origin_here(w, CAUSE_REGISTER) : worst;
}

void record_writes(wave *w, const instruction *in) {
    for (const operand *op = in->operands; op < in->operands + in->destinations; op++)
        for (unsigned reg = op->reg; reg < op->reg + op->count; reg++) {
            w->history[reg].writer = in;
            w->history[reg].written_at = w->clock;
        }
}

uint32_t issue(wave *w, const instruction *in, counter which) {
    uint32_t ticket = ++w->issued[which];
    for (const operand *op = in->operands; op < in->operands + in->destinations; op++)
        for (unsigned reg = op->reg; reg < op->reg + op->count; reg++) {
            w->history[reg].ticket = ticket;
            w->history[reg].counter = which;
        }
    if (which == COUNTER_VECTOR)
        w->vector_trips[ticket % TRACKED_LOADS] = w->trips + 1;
    return ticket;
}

void hold_source(wave *w, const operand *op, unsigned states) {
    for (unsigned reg = op->reg; reg < op->reg + op->count; reg++) {
        w->history[reg].reader = w->current;
        w->history[reg].read_until = w->clock + states;
    }
}
