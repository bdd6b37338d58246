/* The wait states that gfx950 needs between dependent instructions (CDNA4 ISA, sections 4.5 and 7.6).
 * Hardware does not stall for them: too few give a wrong result. The gate's scan and the simulator both go by
 * these rules. */
#ifndef TUNER_HAZARD_RULES_H
#define TUNER_HAZARD_RULES_H

#include <stdbool.h>
#include <stdio.h>

/* One numbering for all registers. The scalar ones keep their encoding. */
enum {
    REG_VCC = 106,
    REG_M0 = 124,
    REG_EXEC = 126,
    REG_SCC = 128,
    REG_V0,
    REG_A0 = REG_V0 + 256,
    REGISTERS = REG_A0 + 256,
};

typedef enum execution_unit {
    UNIT_SALU,
    UNIT_SMEM,
    UNIT_VALU,
    UNIT_MFMA,
    UNIT_VMEM,
    UNIT_LDS,
    UNIT_CONTROL
} execution_unit;

enum {
    TRAIT_TRANSCENDENTAL = 1,
    TRAIT_PARTIAL_WRITE = 2, /* by SDWA, or by op_sel to any field but the lowest */
    TRAIT_CROSSES_LANES = 4, /* DPP and the permlane swaps */
    TRAIT_READS_LANE = 8,
    TRAIT_SELECTS_LANE = 16, /* by its second source */
    TRAIT_LOADS_TO_LDS = 32,
};

/* What the rules need to know of an instruction. */
typedef struct instruction_class {
    execution_unit unit;
    unsigned traits;
    unsigned mfma_passes; /* of four cycles */
} instruction_class;

/* An operand through which a later instruction touches a register that an earlier one wrote. */
typedef struct register_use {
    unsigned reg;      /* the operand's first */
    int source;        /* its place among the sources, from 0; negative for a destination */
    bool whole_result; /* it is exactly the earlier instruction's first destination */
} register_use;

enum { LONGEST_WAIT = 20, MFMA_ACCUMULATOR = 2 /* its place among the sources */ };

/* For a tile of 16 or 32. An operand of eight registers, which is FP8, takes twice as long. */
static inline unsigned mfma_passes(unsigned tile, unsigned a_registers, unsigned b_registers) {
    return tile / 4 * (a_registers == 8 || b_registers == 8 ? 2 : 1);
}

static inline unsigned wait_after_mfma(instruction_class writer, instruction_class user, register_use use) {
    if (use.source < 0)
        return user.unit == UNIT_VALU ? writer.mfma_passes + 4 : 0;
    if (user.unit != UNIT_MFMA || use.source != MFMA_ACCUMULATOR)
        return writer.mfma_passes + 4;
    return use.whole_result ? 0 : writer.mfma_passes + 2; /* only a whole result is forwarded */
}

static inline unsigned wait_after_valu_vector(instruction_class writer, instruction_class user,
                                              register_use use) {
    bool reads = use.source >= 0;
    if (reads && (user.unit == UNIT_MFMA || user.traits & TRAIT_CROSSES_LANES))
        return 2;
    if (user.unit != UNIT_VALU)
        return 0;
    if (writer.traits & TRAIT_PARTIAL_WRITE)
        return 1;
    return reads && (user.traits & TRAIT_READS_LANE || writer.traits & ~user.traits & TRAIT_TRANSCENDENTAL);
}

static inline unsigned wait_after_valu_scalar(instruction_class user, register_use use) {
    if (use.source < 0)
        return 0;
    if (user.unit == UNIT_VMEM)
        return 5;
    if (user.unit != UNIT_VALU)
        return 0;
    return user.traits & TRAIT_SELECTS_LANE && use.source == 1 ? 4 : 2;
}

/* Between a write to a register and its next use. */
static inline unsigned wait_after_write(instruction_class writer, instruction_class user, register_use use) {
    switch (writer.unit) {
    case UNIT_MFMA: return wait_after_mfma(writer, user, use);
    case UNIT_VALU:
        return use.reg >= REG_V0 ? wait_after_valu_vector(writer, user, use)
                                 : wait_after_valu_scalar(user, use);
    case UNIT_SALU: return use.reg == REG_M0 && user.traits & TRAIT_LOADS_TO_LDS;
    default: return 0;
    }
}

/* The most that wait_after_write can give for this writer and register. */
static inline unsigned longest_wait_after(instruction_class writer, unsigned reg) {
    switch (writer.unit) {
    case UNIT_MFMA: return writer.mfma_passes + 4;
    case UNIT_VALU: return reg >= REG_V0 ? 2 : 5;
    case UNIT_SALU: return reg == REG_M0;
    default: return 0;
    }
}

/* Two kinds of source are still being read after their instruction has issued. The vector ALU must wait so
 * long before it overwrites an MFMA's accumulator, or the data of a store to memory. */
static inline unsigned wait_to_overwrite_accumulator(unsigned passes) {
    return passes - 1;
}

static inline unsigned wait_to_overwrite_store_data(unsigned bytes) {
    return bytes > 8 ? 2 : 0;
}

typedef char register_text[16];

static inline const char *register_name(unsigned reg, register_text name) {
    if (reg == REG_M0)
        return "m0";
    if (reg / 2 == REG_VCC / 2 || reg / 2 == REG_EXEC / 2)
        return reg < REG_EXEC ? "vcc" : "exec";
    (void)snprintf(name, sizeof(register_text), "%c%u", "sva"[(reg >= REG_V0) + (reg >= REG_A0)],
                   reg >= REG_V0 ? (reg - REG_V0) % 256 : reg);
    return name;
}

#endif
