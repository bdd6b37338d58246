/* Scalar, buffer and global access to device memory, loads into LDS included. */
#include "core/lds.h"
#include "core/memory.h"

typedef struct {
    uint64_t addresses[LANES];
    uint8_t in_range[LANES]; /* how many of the lane's bytes pass the bounds check */
    uint64_t reaching;       /* lanes where any do */
    uint64_t disputed;       /* lanes where sources disagree on that check */
} addressing;

static _Noreturn void fault_access(const wave *w, access_result result, int lane, uint64_t address) {
    static const char *const reasons[] = {
        [ACCESS_OUTSIDE] = "outside any allocation",
        [ACCESS_OTHER_DEVICE] = "in another device's memory",
        [ACCESS_WRITTEN_BY_OTHER] =
            "which another wave writes, so the result depends on wave or workgroup order",
        [ACCESS_READ_BY_OTHER] =
            "which another wave reads, so the result depends on wave or workgroup order"};
    fault(w, "lane %d accesses %s, %s", lane, memory_locate(address), reasons[result]);
}

static uint32_t bytes_to_bits(unsigned four_flags) {
    return ((four_flags & 15) * 0x00204081 & 0x01010101) * 0xFF;
}

static scalar load_scalar_dword(wave *w, uint64_t address) {
    const machine *m = w->machine;
    scalar dword = {0, 0};
    /* A compiler may widen the last load of the arguments, within their alignment. */
    if (address - ARGUMENT_ADDRESS < (m->kernel->descriptor.kernarg_bytes + 63) / 64 * 64) {
        memcpy(&dword.bits, m->arguments + (address - ARGUMENT_ADDRESS), 4);
        memcpy(&dword.taint, m->argument_taint + (address - ARGUMENT_ADDRESS), 4);
        w->awaits_arguments = true;
        return dword;
    }
    uint8_t data[ACCESS_BYTES];
    unsigned undefined;
    access_result result = memory_load(address, 4, data, &undefined);
    if (result != ACCESS_OK)
        fault_access(w, result, 0, address);
    memcpy(&dword.bits, data, 4);
    dword.taint = bytes_to_bits(undefined);
    w->scalar_trips = w->trips + 1;
    w->machine->counts.bytes_loaded += 4;
    return dword;
}

static void run_scalar_load(wave *w, const instruction *in) {
    const operand *offset = source(in, 1), *result = &in->operands[0];
    uint64_t address = read_defined_scalar(w, source(in, 0), "the address") + in->modifiers[MOD_OFFSET] +
                       (offset->count ? read_defined_scalar(w, offset, "the address") : offset->value);
    if (address % 4)
        fault(w, "a scalar load drops the low bits of its unaligned address, %s", memory_locate(address));
    for (unsigned i = 0; i < result->count; i++)
        write_scalar(w, result->reg + i, 1, load_scalar_dword(w, address + 4 * i),
                     origin_here(w, CAUSE_MEMORY));
    issue(w, in, COUNTER_SCALAR);
}

/* `base` is an SGPR pair to which `vector` adds 32 bits; or it is off, and `vector` has all 64. */
static void address_global(const wave *w, const operand *vector, const operand *base, unsigned bytes,
                           addressing *out) {
    const uint32_t *low = read_defined_vector(w, vector->reg, "the address");
    const uint32_t *high =
        vector->count == 2 ? read_defined_vector(w, vector->reg + 1, "the address") : zero_lanes;
    uint64_t start = read_defined_scalar(w, base, "the address") + w->current->modifiers[MOD_OFFSET];
    EACH_LANE(lane) {
        out->addresses[lane] = start + (low[lane] | (uint64_t)high[lane] << 32);
    }
    memset(out->in_range, (int)bytes, sizeof out->in_range);
    out->reaching = ALL_LANES;
    out->disputed = 0;
}

/* The check is made dword by dword. */
static uint32_t bytes_in_range(uint32_t offset, uint32_t bytes, uint32_t size) {
    uint32_t left = size - min_u32(offset, size);
    return left >= bytes ? bytes : left & ~3U;
}

static void read_descriptor(const wave *w, const operand *resource, uint64_t *base, uint64_t *size) {
    enum { DATA_FORMAT = 0xF << 15, ADD_THREAD_ID = 1 << 23 };
    const uint32_t *words = &w->scalars[resource->reg], *taint = &w->scalar_taint[resource->reg];
    if (taint[0] | taint[1] | taint[2] | taint[3])
        fault_tainted(w, "the buffer descriptor");
    if (words[1] >> 31 || !(words[3] & DATA_FORMAT) || words[3] & ADD_THREAD_ID || words[3] >> 30)
        fault(w, "the descriptor is not a plain buffer: word 1 is 0x%x and word 3 is 0x%x", words[1],
              words[3]);
    *base = words[0] | (uint64_t)(words[1] & 0xFFFF) << 32;
    *size = words[2];
}

/* The operands from `vector` on are the vector offset, the descriptor and the scalar offset. */
static void address_buffer(const wave *w, const operand *vector, unsigned bytes, addressing *restrict out) {
    uint64_t base, size, scalar_offset = read_defined_scalar(w, vector + 2, "the address");
    read_descriptor(w, vector + 1, &base, &size);
    const uint32_t *offsets = vector->count ? read_defined_vector(w, vector->reg, "the address") : zero_lanes;
    uint64_t immediate = w->current->modifiers[MOD_OFFSET];
    if (has_defect(w, w->current->destinations ? "load-bounds" : "store-bounds") &&
        !(w->current->traits & TRAIT_LOADS_TO_LDS))
        size += 64;
    /* The strictest reading of the check is used. It is disputed where the most lenient one differs. */
    uint64_t skipped = scalar_offset + immediate;
    uint32_t end = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, room = skipped < end ? end - skipped : 0;
    lanes in_range, disputed;
    EACH_LANE(lane) {
        uint32_t lenient = min_u32(offsets[lane] + (uint32_t)immediate, offsets[lane] + (uint32_t)skipped);
        in_range[lane] = bytes_in_range(offsets[lane], bytes, room);
        disputed[lane] = (in_range[lane] < bytes) & (lenient < end - in_range[lane]);
    }
    EACH_LANE(lane) {
        out->addresses[lane] = base + skipped + offsets[lane];
        out->in_range[lane] = in_range[lane];
    }
    out->disputed = is_waived(w, SIM_WAIVE_UNCONFIRMED) ? 0 : nonzero_lanes(disputed) & exec_mask(w);
    out->reaching = nonzero_lanes(in_range);
}

static void load(wave *w, const addressing *from, transfer *t) {
    uint64_t loaded = 0;
    if (from->reaching != ALL_LANES)
        memset(t->data, 0, sizeof t->data);
    EACH_LANE_IN(lane, t->mask & (from->reaching | from->disputed)) {
        unsigned bytes = from->in_range[lane], undefined = 0;
        uint8_t *data = (uint8_t *)t->data[lane];
        access_result result =
            bytes ? memory_load(from->addresses[lane], bytes, data, &undefined) : ACCESS_OK;
        if (result != ACCESS_OK)
            fault_access(w, result, (int)lane, from->addresses[lane]);
        loaded += bytes;
        if (bytes < t->bytes)
            memset(data + bytes, 0, t->bytes - bytes);
        bool disputed = from->disputed >> lane & 1;
        if (!undefined && !disputed)
            continue;
        undefined |= disputed ? ~0U << bytes : 0;
        taint_transfer(t, origin_here(w, disputed ? CAUSE_BUFFER_BOUND : CAUSE_MEMORY));
        for (int i = 0; i < 4; i++)
            t->taint[lane][i] = bytes_to_bits(undefined >> 4 * i);
    }
    w->machine->counts.bytes_loaded += loaded;
}

static void store(wave *w, const addressing *to, const transfer *t) {
    if (to->disputed)
        fault_unconfirmed(w,
                          "a buffer bounds check decided by the scalar offset, a wrap, or part of a dword");
    EACH_LANE_IN(lane, t->mask) {
        unsigned bytes = to->in_range[lane];
        if (t->origin && memcmp(t->taint[lane], zero_lanes, bytes) != 0)
            fault_tainted(w, "the stored value");
        const uint8_t *data = (const uint8_t *)t->data[lane];
        access_result result = bytes ? memory_store(to->addresses[lane], bytes, data) : ACCESS_OK;
        if (result != ACCESS_OK)
            fault_access(w, result, (int)lane, to->addresses[lane]);
        w->machine->counts.bytes_stored += bytes;
    }
}

/* Lane l lands at M0 + offset + l times its size, where 12 bytes take the room of 16. */
static void deliver_to_lds(wave *w, const instruction *in, const transfer *t) {
    const operand *m0 = &in->operands[in->operand_count - 1];
    uint32_t start = (uint32_t)read_defined_scalar(w, m0, "the LDS address") + in->modifiers[MOD_OFFSET];
    if (has_defect(w, "lds-load-address"))
        start &= 0xFFFF;
    if (start % 4)
        fault_unconfirmed(w, "a load into LDS at an unaligned address");
    lanes addresses;
    EACH_LANE(lane) {
        addresses[lane] = start + lane * (t->bytes == 4 ? 4 : 16);
    }
    lds_write(w, addresses, t, COUNTER_VECTOR);
}

static void finish_load(wave *w, const instruction *in, const addressing *from) {
    transfer t;
    begin_transfer(w, &t);
    if (w->machine->tracer)
        w->machine->tracer->global(w, from->addresses, from->in_range, &t);
    else
        load(w, from, &t);
    issue(w, in, COUNTER_VECTOR);
    if (in->traits & TRAIT_LOADS_TO_LDS && has_defect(w, "lds-load-bounds"))
        EACH_LANE(lane) {
            t.mask &= ~((uint64_t)!from->in_range[lane] << lane);
        }
    if (in->traits & TRAIT_LOADS_TO_LDS)
        deliver_to_lds(w, in, &t);
    else
        transfer_to_registers(w, &t, in->operands[0].reg);
}

static void finish_store(wave *w, const instruction *in, const addressing *to, const operand *data) {
    if (w->machine->tracer) {
        w->machine->tracer->global(w, to->addresses, to->in_range, NULL);
        return;
    }
    transfer t;
    begin_transfer(w, &t);
    transfer_from_registers(w, &t, data->reg);
    store(w, to, &t);
    issue(w, in, COUNTER_VECTOR);
    if (wait_to_overwrite_store_data(t.bytes))
        hold_source(w, data, wait_to_overwrite_store_data(t.bytes));
}

static unsigned width_of(const instruction *in) {
    return in->op->parameter & WIDTH_BYTES;
}

static void run_global_load(wave *w, const instruction *in) {
    addressing from;
    address_global(w, source(in, 0), source(in, 1), width_of(in), &from);
    finish_load(w, in, &from);
}

static void run_global_store(wave *w, const instruction *in) {
    addressing to;
    address_global(w, source(in, 0), source(in, 2), width_of(in), &to);
    finish_store(w, in, &to, source(in, 1));
}

static void run_buffer_load(wave *w, const instruction *in) {
    addressing from;
    address_buffer(w, source(in, 0), width_of(in), &from);
    finish_load(w, in, &from);
}

static void run_buffer_store(wave *w, const instruction *in) {
    addressing to;
    if (width_of(in) > 8 && source(in, 3)->count)
        fault_unconfirmed(w,
                          "a store of more than 8 bytes with an SGPR offset is reported to corrupt its data");
    address_buffer(w, source(in, 1), width_of(in), &to);
    finish_store(w, in, &to, source(in, 0));
}

static void run_cache_control(wave *w, const instruction *in) {
    (void)w, (void)in; /* there are no caches here, and waves may not share data within a launch */
}

enum { COMMON = BIT(MOD_OFFSET) | BIT(MOD_CACHE), BUFFER = COMMON | BIT(MOD_OFFEN) };

static const family scalar_load = {.run = run_scalar_load, .unit = SIM_SMEM, .modifiers = COMMON};
static const family global_load = {.run = run_global_load, .unit = SIM_VMEM, .modifiers = COMMON};
static const family global_store = {.run = run_global_store, .unit = SIM_VMEM, .modifiers = COMMON};
static const family buffer_load = {
    .run = run_buffer_load, .unit = SIM_VMEM, .modifiers = BUFFER | BIT(MOD_LDS)};
static const family buffer_store = {.run = run_buffer_store, .unit = SIM_VMEM, .modifiers = BUFFER};
static const family cache_control = {.run = run_cache_control, .unit = SIM_VMEM, .modifiers = COMMON};

/* A flat instruction is a global one whose missing base reads as zero. Flat access to LDS is a fault. */
#define LOADS(size, width)                                                                                   \
    ROW("global_load_" size, "x=xU", global_load, width), ROW("flat_load_" size, "x=x", global_load, width), \
        ROW("buffer_load_" size, "x=xxu", buffer_load, width)
#define STORES(size, width)                                                                                  \
    ROW("global_store_" size, "=xxU", global_store, width),                                                  \
        ROW("flat_store_" size, "=xx", global_store, width),                                                 \
        ROW("buffer_store_" size, "=xxxu", buffer_store, width)
#define LOADS_TO_LDS(size, width)                                                                            \
    ROW_WITH("global_load_lds_" size, "=xUM", global_load, width, TRAIT_LOADS_TO_LDS),                       \
        ROW_WITH("buffer_load_" size "_lds", "=xxuM", buffer_load, width, TRAIT_LOADS_TO_LDS)

const opcode global_opcodes[] = {
    ROW("s_load_dword", "x=Uu", scalar_load, 0),
    ROW("s_load_dwordx2", "x=Uu", scalar_load, 0),
    ROW("s_load_dwordx4", "x=Uu", scalar_load, 0),
    ROW("s_load_dwordx8", "x=Uu", scalar_load, 0),
    ROW("s_load_dwordx16", "x=Uu", scalar_load, 0),
    LOADS("ubyte", 1),
    LOADS("sbyte", 1 | WIDTH_SIGNED),
    LOADS("ushort", 2),
    LOADS("sshort", 2 | WIDTH_SIGNED),
    LOADS("dword", 4),
    LOADS("dwordx2", 8),
    LOADS("dwordx3", 12),
    LOADS("dwordx4", 16),
    STORES("byte", 1),
    STORES("byte_d16_hi", 1 | WIDTH_HIGH_HALF),
    STORES("short", 2),
    STORES("short_d16_hi", 2 | WIDTH_HIGH_HALF),
    STORES("dword", 4),
    STORES("dwordx2", 8),
    STORES("dwordx3", 12),
    STORES("dwordx4", 16),
    LOADS_TO_LDS("dword", 4),
    LOADS_TO_LDS("dwordx3", 12),
    LOADS_TO_LDS("dwordx4", 16),
    ROW("buffer_wbl2", "=", cache_control, 0),
    ROW("buffer_inv", "=", cache_control, 0),
    {0},
};
