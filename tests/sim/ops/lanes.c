/* Moves between lanes and between registers. */
#include "vector.h"

/* The lane that DPP reads for `lane`, or -1. `control` is the dpp_ctrl field; row_bcast:N is 0x200 + N. */
static int dpp_source(int control, int lane) {
    int row = lane & ~15, column = lane & 15, amount = control & 15;
    if (control < 0x100)
        return (lane & ~3) + (control >> 2 * (lane & 3) & 3);
    switch (control & ~15) {
    case 0x100: return column + amount < 16 ? lane + amount : -1;
    case 0x110: return column >= amount ? lane - amount : -1;
    case 0x120: return row + ((column - amount) & 15);
    case 0x150: return row + amount;
    default: break;
    }
    switch (control) {
    case 0x130: return lane + 1 < LANES ? lane + 1 : -1;
    case 0x134: return (lane + 1) % LANES;
    case 0x138: return lane - 1;
    case 0x13C: return (lane + LANES - 1) % LANES;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x200 + 15: return row - 1;
    default: return lane >= 32 ? 31 : -1;
    }
}

void prepare_dpp(instruction *in) {
    in->traits |= TRAIT_CROSSES_LANES;
    EACH_LANE(lane) {
        in->source_lane[lane] = (int16_t)dpp_source(in->modifiers[MOD_DPP], lane);
    }
}

static unsigned selected_lane(const wave *w, const instruction *in) {
    if (in->traits & TRAIT_SELECTS_LANE)
        return read_defined_scalar(w, source(in, 1), "the lane") % LANES;
    return exec_mask(w) ? __builtin_ctzll(exec_mask(w)) : 0;
}

static void run_read_lane(wave *w, const instruction *in) {
    unsigned lane = selected_lane(w, in), reg = source(in, 0)->reg;
    scalar value = {vector_of(w, reg)[lane], taint_of(w, reg)[lane]};
    write_scalar(w, in->operands[0].reg, 1, value, w->source_origin);
}

static void run_write_lane(wave *w, const instruction *in) {
    unsigned lane = selected_lane(w, in);
    scalar value = read_scalar(w, source(in, 0));
    lanes values = {0}, taint = {0};
    values[lane] = (uint32_t)value.bits, taint[lane] = (uint32_t)value.taint;
    write_vector(w, in->operands[0].reg, 1ULL << lane, values, taint, w->source_origin);
}

typedef struct {
    lanes values, taint;
} snapshot;

static void take(snapshot *copy, const wave *w, const operand *op, unsigned index) {
    if (is_vector(op)) {
        memcpy(copy->values, vector_of(w, op->reg + index), sizeof(lanes));
        memcpy(copy->taint, taint_of(w, op->reg + index), sizeof(lanes));
        return;
    }
    scalar value = read_scalar(w, op);
    EACH_LANE(lane) {
        copy->values[lane] = value.bits >> 32 * index, copy->taint[lane] = value.taint >> 32 * index;
    }
}

static void put(wave *w, unsigned reg, const snapshot *copy) {
    write_vector(w, reg, exec_mask(w), copy->values, w->source_origin ? copy->taint : NULL, w->source_origin);
}

static void exchange(uint32_t *a, uint32_t *b, size_t count) {
    lanes kept;
    memcpy(kept, a, count * sizeof *a);
    memcpy(a, b, count * sizeof *a);
    memcpy(b, kept, count * sizeof *a);
}

/* Swaps the odd groups of lanes of the first register with the even groups of the second. */
static void run_permlane_swap(wave *w, const instruction *in) {
    unsigned group = in->op->parameter;
    snapshot first, second;
    if (exec_mask(w) != ALL_LANES && exec_mask(w) != 0)
        fault_unconfirmed(w, "a permlane swap with some lanes inactive");
    take(&first, w, source(in, 0), 0);
    take(&second, w, source(in, 1), 0);
    for (unsigned even = 0; even < LANES; even += 2 * group) {
        exchange(first.values + even + group, second.values + even, group);
        exchange(first.taint + even + group, second.taint + even, group);
    }
    put(w, in->operands[0].reg, &first);
    put(w, in->operands[1].reg, &second);
}

static void run_swap(wave *w, const instruction *in) {
    snapshot first, second;
    take(&first, w, source(in, 0), 0);
    take(&second, w, source(in, 1), 0);
    put(w, in->operands[0].reg, &second);
    put(w, in->operands[1].reg, &first);
}

/* Each result dword comes from its own source, and op_sel alone says from which half. */
static void run_packed_move(wave *w, const instruction *in) {
    snapshot halves[2];
    for (int i = 0; i < 2; i++)
        take(&halves[i], w, source(in, i), modifier_bit(in, MOD_OP_SEL, i));
    for (int i = 0; i < 2; i++)
        put(w, in->operands[0].reg + i, &halves[i]);
}

static const family read_lane = {.run = run_read_lane, .unit = SIM_VALU};
static const family write_lane = {.run = run_write_lane, .unit = SIM_VALU};
static const family permlane_swap = {
    .run = run_permlane_swap, .unit = SIM_VALU, .modifiers = BIT(MOD_BOUND_CTRL)};
static const family swap = {.run = run_swap, .unit = SIM_VALU};
static const family packed_move = {
    .run = run_packed_move, .unit = SIM_VALU, .modifiers = BIT(MOD_OP_SEL) | BIT(MOD_OP_SEL_HI)};

const opcode lane_opcodes[] = {
    ROW_WITH("v_readfirstlane_b32", "u=u", read_lane, 0, TRAIT_READS_LANE),
    ROW_WITH("v_readlane_b32", "u=uu", read_lane, 0, TRAIT_READS_LANE | TRAIT_SELECTS_LANE),
    ROW_WITH("v_writelane_b32", "u=uu", write_lane, 0, TRAIT_SELECTS_LANE),
    ROW_WITH("v_permlane16_swap_b32", "uu=dD", permlane_swap, 16, TRAIT_CROSSES_LANES),
    ROW_WITH("v_permlane32_swap_b32", "uu=dD", permlane_swap, 32, TRAIT_CROSSES_LANES),
    ROW("v_swap_b32", "uu=dD", swap, 0),
    ROW("v_pk_mov_b32", "U=uu", packed_move, 0),
    {0},
};
