/* The DS instructions: reads and writes of LDS, and the lane permutations that use its crossbar. */
#include "core/lds.h"

enum { TWO_ADDRESSES = 0x1000, STRIDE_64 = 0x2000 };

static int address_count(const instruction *in) {
    return in->op->parameter & TWO_ADDRESSES ? 2 : 1;
}

static void find_addresses(const wave *w, const instruction *in, lanes addresses[2]) {
    const uint32_t *base = read_defined_vector(w, source(in, 0)->reg, "the LDS address");
    uint32_t unit = (in->op->parameter & WIDTH_BYTES) * (in->op->parameter & STRIDE_64 ? 64 : 1);
    for (int i = 0; i < address_count(in); i++) {
        uint32_t offset = in->modifiers[MOD_OFFSET] + in->modifiers[MOD_OFFSET0 + i] * unit;
        EACH_LANE(lane) {
            addresses[i][lane] = base[lane] + offset;
        }
    }
}

static void run_read(wave *w, const instruction *in) {
    lanes addresses[2];
    find_addresses(w, in, addresses);
    issue(w, in, COUNTER_LDS);
    for (int i = 0; i < address_count(in); i++) {
        transfer t;
        begin_transfer(w, &t);
        lds_read(w, addresses[i], &t);
        w->progress.lds_conflicts += lds_bank_conflicts(addresses[i], &t, false);
        transfer_to_registers(w, &t, in->operands[0].reg + i * t.bytes / 4);
    }
}

static void run_write(wave *w, const instruction *in) {
    lanes addresses[2];
    find_addresses(w, in, addresses);
    issue(w, in, COUNTER_LDS);
    for (int i = 0; i < address_count(in); i++) {
        transfer t;
        begin_transfer(w, &t);
        transfer_from_registers(w, &t, source(in, 1 + i)->reg);
        lds_write(w, addresses[i], &t, COUNTER_LDS);
        w->progress.lds_conflicts += lds_bank_conflicts(addresses[i], &t, true);
    }
}

/* Each lane takes `data` from the lane that `from` names, or zero if that is -1 or inactive. */
static void permute(wave *w, const instruction *in, const operand *data, const int16_t from[LANES]) {
    uint64_t exec = exec_mask(w);
    lanes values, taint;
    EACH_LANE(lane) {
        bool supplied = from[lane] >= 0 && exec >> from[lane] & 1;
        values[lane] = supplied ? vector_of(w, data->reg)[from[lane]] : 0;
        taint[lane] = supplied ? taint_of(w, data->reg)[from[lane]] : 0;
    }
    write_vector(w, in->operands[0].reg, exec, values, w->source_origin ? taint : NULL, w->source_origin);
    issue(w, in, COUNTER_LDS);
}

/* ds_bpermute pulls from the lane addressed; ds_permute pushes to it, and the highest lane wins. */
static void run_permute(wave *w, const instruction *in) {
    const uint32_t *addresses = read_defined_vector(w, source(in, 0)->reg, "the lane");
    bool pushes = in->op->parameter;
    int16_t from[LANES];
    memset(from, -1, sizeof from);
    EACH_LANE_IN(lane, exec_mask(w)) {
        unsigned other = (addresses[lane] + in->modifiers[MOD_OFFSET]) / 4 % LANES;
        from[pushes ? other : lane] = (int16_t)(pushes ? lane : other);
    }
    permute(w, in, source(in, 1), from);
}

static void run_swizzle(wave *w, const instruction *in) {
    permute(w, in, source(in, 0), in->source_lane);
}

static bool prepare_swizzle(instruction *in) {
    enum { QUAD_MODE = 0x8000, ROTATE_AND_FFT_MODES = 0xC000 };
    int pattern = (int)(in->encoding & 0xFFFF);
    EACH_LANE(lane) {
        int in_quad = (lane & ~3) + (pattern >> 2 * (lane & 3) & 3);
        int masked = (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
        in->source_lane[lane] = (int16_t)(pattern & QUAD_MODE ? in_quad : masked);
    }
    return pattern < ROTATE_AND_FFT_MODES;
}

enum { OFFSETS = BIT(MOD_OFFSET) | BIT(MOD_OFFSET0) | BIT(MOD_OFFSET1) };

static const family ds_read = {.run = run_read, .unit = SIM_LDS, .modifiers = OFFSETS};
static const family ds_write = {.run = run_write, .unit = SIM_LDS, .modifiers = OFFSETS};
static const family ds_permute = {.run = run_permute, .unit = SIM_LDS, .modifiers = BIT(MOD_OFFSET)};
static const family ds_swizzle = {run_swizzle, prepare_swizzle, SIM_LDS, BIT(MOD_OFFSET)};

#define WHOLE_DWORDS(size, width)                                                                            \
    ROW("ds_read_" size, "x=x", ds_read, width), ROW("ds_write_" size, "=xx", ds_write, width)
#define PAIRS(size, width)                                                                                   \
    ROW("ds_read2" size, "x=x", ds_read, (width) | TWO_ADDRESSES),                                           \
        ROW("ds_write2" size, "=xxx", ds_write, (width) | TWO_ADDRESSES)

const opcode lds_opcodes[] = {
    ROW_WITH("ds_read_u8", "x=x", ds_read, 1, TRAIT_NARROW_LDS),
    ROW_WITH("ds_read_i8", "x=x", ds_read, 1 | WIDTH_SIGNED, TRAIT_NARROW_LDS),
    ROW_WITH("ds_read_u16", "x=x", ds_read, 2, TRAIT_NARROW_LDS),
    ROW_WITH("ds_read_i16", "x=x", ds_read, 2 | WIDTH_SIGNED, TRAIT_NARROW_LDS),
    ROW_WITH("ds_write_b8", "=xx", ds_write, 1, TRAIT_NARROW_LDS),
    ROW_WITH("ds_write_b8_d16_hi", "=xx", ds_write, 1 | WIDTH_HIGH_HALF, TRAIT_NARROW_LDS),
    ROW_WITH("ds_write_b16", "=xx", ds_write, 2, TRAIT_NARROW_LDS),
    ROW_WITH("ds_write_b16_d16_hi", "=xx", ds_write, 2 | WIDTH_HIGH_HALF, TRAIT_NARROW_LDS),
    WHOLE_DWORDS("b32", 4),
    WHOLE_DWORDS("b64", 8),
    WHOLE_DWORDS("b96", 12),
    WHOLE_DWORDS("b128", 16),
    PAIRS("_b32", 4),
    PAIRS("_b64", 8),
    PAIRS("st64_b32", 4 | STRIDE_64),
    PAIRS("st64_b64", 8 | STRIDE_64),
    ROW("ds_bpermute_b32", "x=xx", ds_permute, false),
    ROW("ds_permute_b32", "x=xx", ds_permute, true),
    ROW("ds_swizzle_b32", "x=x", ds_swizzle, 0),
    {0},
};
