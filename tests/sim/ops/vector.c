/* Runs a vector ALU instruction: gathers its sources, calls its lane function, and places the result. */
#include "vector.h"

typedef struct {
    _Alignas(64) lanes low[MAX_SOURCES];
    lanes high[MAX_SOURCES];
} source_storage;

static int source_count(const instruction *in) {
    return in->operand_count - in->destinations;
}

static bool is_mask(const operand *op) {
    return op->type == 'm';
}

static const uint32_t *broadcast(uint32_t *restrict to, uint32_t value) {
    EACH_LANE(lane) {
        to[lane] = value;
    }
    return to;
}

static const uint32_t *spread(uint32_t *restrict to, uint64_t mask) {
    for (int lane = 0; lane < 32; lane++) {
        to[lane] = (uint32_t)mask >> lane & 1;
        to[lane + 32] = (uint32_t)(mask >> 32) >> lane & 1;
    }
    return to;
}

/* Applies a source's field selection and sign modifiers, in place. To taint, only the selection matters. */
static void modify(uint32_t *restrict values, const operand *op, bool is_taint) {
    uint32_t sign = op->type == 'h' || op->from_half ? 0x8000 : F32_SIGN, left = 32 - op->shift - op->bits;
    uint32_t kept = op->sign_extend ? ~0U : low_mask(op->bits), right = 32 - op->bits;
    kept &= is_half_type(op->type) ? 0xFFFF : ~0U;
    kept &= op->absolute ? ~sign : ~0U;
    uint32_t flipped = op->negate && !is_taint ? sign : 0;
    EACH_LANE(lane) {
        values[lane] = ((uint32_t)((int32_t)(values[lane] << left) >> right) & kept) ^ flipped;
    }
    if (op->from_half && !is_taint)
        EACH_LANE(lane) {
            values[lane] = bits_of(from_f16(values[lane]));
        }
}

/* The lanes whose DPP source exists and is active. */
static uint64_t dpp_supplied_lanes(const instruction *in, uint64_t exec) {
    uint64_t supplied = 0;
    EACH_LANE(lane) {
        supplied |= (in->source_lane[lane] >= 0 ? exec >> in->source_lane[lane] & 1 : 0) << lane;
    }
    return supplied;
}

static uint64_t written_lanes(const wave *w, const instruction *in) {
    uint64_t exec = exec_mask(w), enabled = 0;
    if (!has(in, MOD_DPP))
        return exec;
    for (int quad = 0; quad < LANES / 4; quad++)
        if (modifier_bit(in, MOD_ROW_MASK, quad / 4) && modifier_bit(in, MOD_BANK_MASK, quad % 4))
            enabled |= 15ULL << 4 * quad;
    return exec & enabled & (has(in, MOD_BOUND_CTRL) ? ALL_LANES : dpp_supplied_lanes(in, exec));
}

static const uint32_t *shuffle(uint32_t *restrict to, const uint32_t *from, const instruction *in,
                               uint64_t exec) {
    EACH_LANE(lane) {
        int other = in->source_lane[lane];
        to[lane] = other >= 0 && exec >> other & 1 ? from[other] : 0;
    }
    return to;
}

static void gather(const wave *w, const instruction *in, bool is_taint, lane_sources *out,
                   source_storage *storage) {
    *out = (lane_sources){{zero_lanes, zero_lanes, zero_lanes},
                          {zero_lanes, zero_lanes, zero_lanes},
                          in->op->parameter | in->modifiers[MOD_BITOP3]};
    for (int i = 0; i < source_count(in); i++) {
        const operand *op = source(in, i);
        uint32_t *own = storage->low[i];
        if (is_vector(op)) {
            out->low[i] = is_taint ? taint_of(w, op->reg) : vector_of(w, op->reg);
            if (op->type == 'U')
                out->high[i] = is_taint ? taint_of(w, op->reg + 1) : vector_of(w, op->reg + 1);
        } else {
            scalar value = read_scalar(w, op);
            uint64_t bits = is_taint ? value.taint : value.bits;
            out->low[i] = is_mask(op) ? spread(own, bits) : broadcast(own, (uint32_t)bits);
            if (op->type == 'U')
                out->high[i] = broadcast(storage->high[i], bits >> 32);
        }
        if (i == 0 && has(in, MOD_DPP))
            out->low[i] = shuffle(own, out->low[i], in, exec_mask(w));
        if (op->bits < 32 || op->negate || op->absolute) {
            if (out->low[i] != own)
                out->low[i] = memcpy(own, out->low[i], sizeof(lanes));
            modify(own, op, is_taint);
        }
    }
}

static void flip(uint32_t *restrict to, const uint32_t *values, const uint32_t *taint) {
    EACH_LANE(lane) {
        to[lane] = values[lane] ^ taint[lane];
    }
}

static void add_differences(uint32_t *restrict to, const uint32_t *a, const uint32_t *b) {
    EACH_LANE(lane) {
        to[lane] |= a[lane] ^ b[lane];
    }
}

static void find_bitwise_taint(const instruction *in, const lane_sources *values, const lane_sources *taints,
                               const lane_results *out, lane_results *taint) {
    source_storage flipped;
    unsigned tainted = 0;
    for (int i = 0; i < source_count(in); i++) {
        flip(flipped.low[i], values->low[i], taints->low[i]);
        flip(flipped.high[i], values->high[i], taints->high[i]);
        tainted |= (unsigned)(nonzero_lanes(taints->low[i]) || nonzero_lanes(taints->high[i])) << i;
    }
    for (unsigned flips = tainted; flips; flips = (flips - 1) & tainted) {
        lane_sources other = *values;
        lane_results other_out;
        for (int i = 0; i < source_count(in); i++)
            if (flips & BIT(i))
                other.low[i] = flipped.low[i], other.high[i] = flipped.high[i];
        in->op->lanes(&other, &other_out);
        add_differences(taint->low, out->low, other_out.low);
        if (in->operands[0].type == 'U')
            add_differences(taint->high, out->high, other_out.high);
    }
    /* A select under a tainted condition is tainted, even if its two sides happen to agree. */
    if (source_count(in) == 3 && is_mask(source(in, 2)))
        EACH_LANE(lane) {
            taint->low[lane] |= -taints->low[2][lane];
        }
}

static void find_arithmetic_taint(taint_rule rule, const lane_sources *taints, lane_results *restrict taint) {
    EACH_LANE(lane) {
        uint32_t low = taints->low[0][lane] | taints->low[1][lane] | taints->low[2][lane];
        uint32_t high = taints->high[0][lane] | taints->high[1][lane] | taints->high[2][lane];
        uint32_t all = low | high ? ~0U : 0;
        uint32_t halves = (taints->low[0][lane] ? 0xFFFF : 0) | (taints->low[1][lane] ? 0xFFFF0000 : 0);
        taint->low[lane] = rule == TAINT_UPWARD ? low | -low : rule == TAINT_HALVES ? halves : all;
        taint->high[lane] = taint->carry[lane] = all;
    }
}

static void clamp_floats(uint32_t *restrict values, bool is_half) {
    uint32_t one = is_half ? 0x3C00 : bits_of(1.0F), infinity = is_half ? 0x7C00 : F32_INFINITY;
    EACH_LANE(lane) { /* negative numbers and NaNs are above infinity, as integers */
        values[lane] = values[lane] > infinity ? 0 : min_u32(values[lane], one);
    }
}

/* Returns the origin of the result's taint. If that is zero, `taint` is not filled in. */
static origin evaluate(const wave *w, const instruction *in, lane_results *out, lane_results *taint) {
    source_storage value_storage, taint_storage;
    lane_sources values, taints;
    origin from = w->source_origin;
    gather(w, in, false, &values, &value_storage);
    in->op->lanes(&values, out);
    if (from) {
        gather(w, in, true, &taints, &taint_storage);
        memset(taint, 0, sizeof *taint);
        if (in->op->taint == TAINT_BITWISE)
            find_bitwise_taint(in, &values, &taints, out, taint);
        else
            find_arithmetic_taint(in->op->taint, &taints, taint);
    }
    if (in->op->unconfirmed && !is_waived(w, SIM_WAIVE_UNCONFIRMED)) {
        lane_results doubts;
        in->op->unconfirmed(&values, &doubts);
        uint64_t doubtful = nonzero_lanes(doubts.low) & exec_mask(w);
        if (doubtful && !from)
            memset(taint, 0, sizeof *taint);
        EACH_LANE_IN(lane, doubtful) {
            taint->low[lane] = ~0U;
        }
        from = doubtful ? origin_here(w, CAUSE_PACKING) : from;
    }
    if (has(in, MOD_CLAMP) && strchr("fh", in->operands[0].type))
        clamp_floats(out->low, in->operands[0].type == 'h');
    return from;
}

/* Moves a narrow result to its field, and fills the rest of the register as the instruction asks. */
static void place(uint32_t *restrict values, const uint32_t *old, const instruction *in) {
    const operand *op = &in->operands[0];
    int unused = in->modifiers[MOD_DST_UNUSED];
    uint32_t field = low_mask(op->bits) << op->shift, left = 32 - op->bits, right = left - op->shift;
    uint32_t fresh = unused == UNUSED_SEXT ? ~0U << op->shift : field,
             kept = unused == UNUSED_PRESERVE ? ~field : 0;
    EACH_LANE(lane) {
        values[lane] = ((uint32_t)((int32_t)(values[lane] << left) >> right) & fresh) | (old[lane] & kept);
    }
}

static void write_mask(wave *w, const operand *op, const uint32_t *values, const uint32_t *taint,
                       origin from) {
    uint64_t exec = exec_mask(w);
    scalar mask = {nonzero_lanes(values) & exec, from ? nonzero_lanes(taint) & exec : 0};
    write_scalar(w, op->reg, 2, mask, from);
}

static void run_vector(wave *w, const instruction *in) {
    lane_results out, taint;
    const operand *result = &in->operands[0];
    origin from = evaluate(w, in, &out, &taint);
    if (is_mask(result)) {
        write_mask(w, result, out.low, taint.low, from);
        return;
    }
    if (result->bits < 32) {
        place(out.low, vector_of(w, result->reg), in);
        if (!from && in->modifiers[MOD_DST_UNUSED] == UNUSED_PRESERVE && w->origins[result->reg]) {
            from = w->origins[result->reg];
            memset(taint.low, 0, sizeof taint.low);
        }
        if (from)
            place(taint.low, taint_of(w, result->reg), in);
    }
    uint64_t mask = written_lanes(w, in);
    write_vector(w, result->reg, mask, out.low, from ? taint.low : NULL, from);
    if (result->type == 'U')
        write_vector(w, result->reg + 1, mask, out.high, from ? taint.high : NULL, from);
    if (in->destinations == 2)
        write_mask(w, &in->operands[1], out.carry, taint.carry, from);
}

/* The instruction that computes one half of a packed one. */
static void select_half(instruction *half, const instruction *in, bool high) {
    for (int i = 0; i < source_count(in); i++) {
        operand *op = &half->operands[1 + i];
        bool upper = modifier_bit(in, high ? MOD_OP_SEL_HI : MOD_OP_SEL, i);
        *op = *source(in, i);
        op->negate = modifier_bit(in, high ? MOD_NEG_HI : MOD_NEG_LO, i);
        if (op->bits == 16)
            op->shift = 16 * upper;
        else if (op->count)
            op->reg += upper, op->count = 1;
        else if (upper)
            op->value = (uint64_t)((int64_t)op->value >> 32);
    }
}

static void join_halves(uint32_t *restrict low, const uint32_t *high) {
    EACH_LANE(lane) {
        low[lane] = (low[lane] & 0xFFFF) | high[lane] << 16;
    }
}

static void run_packed(wave *w, const instruction *in) {
    lane_results out[2], taint[2];
    const operand *result = &in->operands[0];
    instruction half;
    memcpy(&half, in, offsetof(instruction, source_lane));
    origin from = 0;
    for (int i = 0; i < 2; i++) {
        select_half(&half, in, i);
        from = evaluate(w, &half, &out[i], &taint[i]);
    }
    if (result->count == 1) {
        join_halves(out[0].low, out[1].low);
        if (from)
            join_halves(taint[0].low, taint[1].low);
    }
    for (int i = 0; i < result->count; i++)
        write_vector(w, result->reg + i, exec_mask(w), out[i].low, from ? taint[i].low : NULL, from);
    if (source_count(in) == 3 && result->type == 'f' && in->modifiers[MOD_OP_SEL])
        fault_unconfirmed(w, "v_pk_fma_f32 with op_sel is reported to drop terms");
}

static void select_field(operand *op, int selection) {
    op->bits = selection < SELECT_WORD_0 ? 8 : selection < SELECT_DWORD ? 16 : op->bits;
    op->shift = selection < SELECT_DWORD ? selection % 4 * op->bits : 0;
}

static void write_field(instruction *in, int index) {
    in->operands[0].shift = index * in->operands[0].bits;
    in->modifiers[MOD_DST_UNUSED] = UNUSED_PRESERVE;
    in->traits |= index ? TRAIT_PARTIAL_WRITE : 0;
}

static bool apply_clamp(instruction *in) {
    if (!has(in, MOD_CLAMP) || strchr("fh", in->operands[0].type))
        return true;
    in->op = saturating_form(in->op);
    return in->op != NULL;
}

static bool prepare_fields(instruction *in) {
    for (int i = 0; i < 2; i++)
        if (has(in, MOD_SRC0_SEL + i))
            select_field(&in->operands[in->destinations + i], in->modifiers[MOD_SRC0_SEL + i]);
    if (has(in, MOD_DST_SEL)) {
        select_field(&in->operands[0], in->modifiers[MOD_DST_SEL]);
        in->traits |= in->modifiers[MOD_DST_SEL] != SELECT_DWORD ? TRAIT_PARTIAL_WRITE : 0;
    }
    if (has(in, MOD_DPP))
        prepare_dpp(in);
    return (!has(in, MOD_DPP) || in->operands[0].count == 1) && apply_clamp(in);
}

static bool prepare_vector(instruction *in) {
    for (int i = 0; i < source_count(in); i++)
        if (modifier_bit(in, MOD_OP_SEL, i)) {
            if (source(in, i)->bits != 16)
                return false;
            in->operands[in->destinations + i].shift = 16;
        }
    bool high = modifier_bit(in, MOD_OP_SEL, source_count(in));
    if (high && in->operands[0].bits != 16)
        return false;
    if (high || in->operands[0].type == 'p')
        write_field(in, high);
    return prepare_fields(in);
}

static bool prepare_packed(instruction *in) {
    if (!has(in, MOD_OP_SEL_HI))
        in->modifiers[MOD_OP_SEL_HI] = 7;
    return apply_clamp(in);
}

static bool prepare_mixed(instruction *in) {
    for (int i = 0; i < source_count(in); i++)
        if (modifier_bit(in, MOD_OP_SEL_HI, i)) {
            operand *op = &in->operands[1 + i];
            select_field(op, SELECT_WORD_0 + modifier_bit(in, MOD_OP_SEL, i));
            op->from_half = true;
            if (!op->count && op->value > 64) /* an inline float, which was parsed as f32 */
                op->value = to_f16(float_of((uint32_t)op->value));
        }
    if (in->operands[0].bits == 16)
        write_field(in, (int)in->op->parameter);
    return true;
}

static bool prepare_packing(instruction *in) {
    unsigned first_bit = in->operands[0].bits == 8 ? 2 : source_count(in);
    write_field(in, in->modifiers[MOD_OP_SEL] >> first_bit);
    return (in->modifiers[MOD_OP_SEL] & low_mask(first_bit)) == 0;
}

static bool prepare_unpacking(instruction *in) {
    operand *packed = &in->operands[1];
    packed->shift = in->modifiers[MOD_OP_SEL] * packed->bits;
    /* With SDWA, the same selection is spelt differently. */
    return packed->shift < 32 && prepare_fields(in);
}

enum {
    SDWA = BIT(MOD_DST_SEL) | BIT(MOD_DST_UNUSED) | BIT(MOD_SRC0_SEL) | BIT(MOD_SRC1_SEL),
    DPP = BIT(MOD_DPP) | BIT(MOD_ROW_MASK) | BIT(MOD_BANK_MASK) | BIT(MOD_BOUND_CTRL),
    HALVES = BIT(MOD_OP_SEL) | BIT(MOD_OP_SEL_HI),
};

const family vector_alu = {run_vector, prepare_vector, SIM_VALU,
                           SDWA | DPP | BIT(MOD_OP_SEL) | BIT(MOD_CLAMP) | BIT(MOD_BITOP3)};
const family packed_alu = {run_packed, prepare_packed, SIM_VALU,
                           HALVES | BIT(MOD_NEG_LO) | BIT(MOD_NEG_HI) | BIT(MOD_CLAMP)};
const family mixed_alu = {run_vector, prepare_mixed, SIM_VALU, HALVES};
const family packing = {run_vector, prepare_packing, SIM_VALU, BIT(MOD_OP_SEL)};
const family unpacking = {run_vector, prepare_unpacking, SIM_VALU, BIT(MOD_OP_SEL) | BIT(MOD_SRC0_SEL)};
