/* Reading and writing registers together with their taint. */
#include "wave.h"

_Alignas(64) const lanes zero_lanes;

scalar read_scalar(const wave *w, const operand *op) {
    if (op->count == 0)
        return (scalar){op->type == 'U' || op->type == 'm' ? op->value : (uint32_t)op->value, 0};
    scalar value = {w->scalars[op->reg], w->scalar_taint[op->reg]};
    if (op->count > 1) {
        value.bits |= (uint64_t)w->scalars[op->reg + 1] << 32;
        value.taint |= (uint64_t)w->scalar_taint[op->reg + 1] << 32;
    }
    return value;
}

uint64_t read_defined_scalar(const wave *w, const operand *op, const char *what) {
    scalar value = read_scalar(w, op);
    if (value.taint)
        fault_tainted(w, what);
    return value.bits;
}

void write_scalar(wave *w, unsigned reg, unsigned count, scalar value, origin from) {
    for (unsigned i = 0; i < count; i++, value.bits >>= 32, value.taint >>= 32) {
        w->scalars[reg + i] = (uint32_t)value.bits;
        w->scalar_taint[reg + i] = (uint32_t)value.taint;
        w->origins[reg + i] = (uint32_t)value.taint ? from : 0;
        if ((reg + i) / 2 == REG_EXEC / 2 && (uint32_t)value.taint)
            fault_tainted(w, "the branch (EXEC)");
    }
}

uint64_t nonzero_lanes(const uint32_t *values) {
    uint32_t low = 0, high = 0;
    for (int lane = 0; lane < 32; lane++) {
        low |= (uint32_t)(values[lane] != 0) << lane;
        high |= (uint32_t)(values[lane + 32] != 0) << lane;
    }
    return low | (uint64_t)high << 32;
}

static void merge(uint32_t *restrict into, uint64_t mask, const uint32_t *restrict values) {
    if (mask == ALL_LANES) {
        memcpy(into, values, sizeof(lanes));
        return;
    }
    for (int half = 0; half < LANES; half += 32, mask >>= 32)
        for (int lane = 0; lane < 32; lane++) {
            uint32_t chosen = -((uint32_t)mask >> lane & 1);
            into[half + lane] = (values[half + lane] & chosen) | (into[half + lane] & ~chosen);
        }
}

void write_vector(wave *w, unsigned reg, uint64_t mask, const uint32_t *values, const uint32_t *taint,
                  origin from) {
    merge(w->vectors[reg - REG_V0], mask, values);
    if (!taint && (mask == ALL_LANES || !w->origins[reg])) {
        w->origins[reg] = 0;
        return;
    }
    uint32_t *kept = w->vector_taint[reg - REG_V0];
    if (!w->origins[reg])
        memset(kept, 0, sizeof(lanes));
    merge(kept, mask, taint ? taint : zero_lanes);
    uint64_t tainted = nonzero_lanes(kept);
    w->origins[reg] = max_u32(tainted & mask ? from : 0, tainted & ~mask ? w->origins[reg] : 0);
}

const uint32_t *read_defined_vector(const wave *w, unsigned reg, const char *what) {
    if (w->origins[reg] && nonzero_lanes(taint_of(w, reg)) & exec_mask(w))
        fault_tainted(w, what);
    return vector_of(w, reg);
}
