/* What hardware leaves to software: waiting for loads, and the wait states between dependent instructions. */
#include <inttypes.h>
#include <stdio.h>

#include "wave.h"

enum { LONGEST_WAIT = 20 };

static sim_unit unit_of(const instruction *in) {
    return in->op->family->unit;
}

static counter counter_of(sim_unit unit) {
    return unit == SIM_LDS ? COUNTER_LDS : unit == SIM_VMEM ? COUNTER_VECTOR : COUNTER_SCALAR;
}

static const char *register_name(unsigned reg) {
    static char name[16];
    if (reg == REG_M0)
        return "m0";
    if (reg / 2 == REG_VCC / 2 || reg / 2 == REG_EXEC / 2)
        return reg < REG_EXEC ? "vcc" : "exec";
    snprintf(name, sizeof name, "%c%u", "sva"[(reg >= REG_V0) + (reg >= REG_A0)],
             reg >= REG_V0 ? (reg - REG_V0) % 256 : reg);
    return name;
}

static unsigned after_mfma(const instruction *writer, const instruction *user, const operand *op,
                           bool writes) {
    if (unit_of(user) != SIM_MFMA)
        return writes && unit_of(user) != SIM_VALU ? 0 : writer->mfma_passes + 4U;
    if (writes)
        return 0;
    if (op != source(user, 2))
        return writer->mfma_passes + 4U;
    /* An accumulator is forwarded only if it is exactly the earlier result. */
    bool same = op->reg == writer->operands[0].reg && op->count == writer->operands[0].count;
    return same ? 0 : writer->mfma_passes + 2U;
}

static unsigned after_valu_vector(const instruction *writer, const instruction *user, bool writes) {
    sim_unit unit = unit_of(user);
    if (!writes && (unit == SIM_MFMA || user->traits & TRAIT_CROSSES_LANES))
        return 2;
    if (unit != SIM_VALU)
        return 0;
    if (writer->traits & TRAIT_PARTIAL_WRITE)
        return 1;
    return !writes &&
           (user->traits & TRAIT_READS_LANE || writer->traits & ~user->traits & TRAIT_TRANSCENDENTAL);
}

static unsigned after_valu_scalar(const instruction *user, const operand *op) {
    if (unit_of(user) == SIM_VMEM)
        return 5;
    if (unit_of(user) != SIM_VALU)
        return 0;
    return user->traits & TRAIT_SELECTS_LANE && op == source(user, 1) ? 4 : 2;
}

static unsigned wait_states(const instruction *writer, const instruction *user, const operand *op,
                            bool writes) {
    switch (unit_of(writer)) {
    case SIM_MFMA: return after_mfma(writer, user, op, writes);
    case SIM_VALU:
        return is_vector(op) ? after_valu_vector(writer, user, writes)
               : writes      ? 0
                             : after_valu_scalar(user, op);
    case SIM_SALU: return op->type == 'M' && user->traits & TRAIT_LOADS_TO_LDS;
    default: return 0;
    }
}

static void fault_too_soon(const wave *w, unsigned reg, unsigned missing, const instruction *earlier) {
    if (!is_waived(w, SIM_WAIVE_WAIT_STATES | (reg == REG_M0 ? SIM_WAIVE_M0_WAIT_STATE : 0)))
        fault(w, "hazard on %s: it needs %u more wait states after `%s` at +0x%" PRIx64, register_name(reg),
              missing, earlier->text, earlier->address - w->machine->kernel->entry);
}

static void check_pending_load(const wave *w, const instruction *in, unsigned reg, bool writes) {
    const register_history *past = &w->history[reg];
    bool overtakes_in_order =
        writes && past->counter != COUNTER_SCALAR && counter_of(unit_of(in)) == past->counter;
    if (!overtakes_in_order)
        fault(w, "%s is %s before any s_waitcnt covers its load, `%s` at +0x%" PRIx64, register_name(reg),
              writes ? "overwritten" : "read", past->writer->text,
              past->writer->address - w->machine->kernel->entry);
}

static inline void check_register(const wave *w, const instruction *in, const operand *op, unsigned reg,
                                  bool writes) {
    const register_history *past = &w->history[reg];
    if (past->ticket > w->done[past->counter])
        check_pending_load(w, in, reg, writes);
    unsigned elapsed = w->clock - past->written_at - 1;
    if (elapsed < LONGEST_WAIT && past->writer) {
        unsigned needed = wait_states(past->writer, in, op, writes);
        if (elapsed < needed)
            fault_too_soon(w, reg, needed - elapsed, past->writer);
    }
    if (writes && w->clock <= past->read_until && unit_of(in) == SIM_VALU)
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
