/* Decoded instructions, and the tables that define them. */
#ifndef SIM_INSTRUCTION_H
#define SIM_INSTRUCTION_H

#include "sim.h"

enum { LANES = 64, MAX_OPERANDS = 6, MAX_SOURCES = 3 };

typedef struct {
    uint64_t value;      /* of a constant */
    uint16_t reg;        /* the first of `count` */
    uint8_t count;       /* 0 for a constant, and for `off` */
    char type;           /* see opcode.types */
    uint8_t shift, bits; /* the field of the register that is used */
    bool negate, absolute, sign_extend;
    bool from_half; /* an f16 that is widened on the way in */
} operand;

typedef enum {
    MOD_OFFSET,
    MOD_OFFSET0,
    MOD_OFFSET1,
    MOD_OFFEN,
    MOD_CACHE, /* any cache policy: none changes a result */
    MOD_LDS,
    MOD_CLAMP,
    MOD_OP_SEL,
    MOD_OP_SEL_HI,
    MOD_NEG_LO,
    MOD_NEG_HI,
    MOD_BITOP3,
    MOD_DST_SEL,
    MOD_DST_UNUSED,
    MOD_SRC0_SEL,
    MOD_SRC1_SEL,
    MOD_DPP, /* any lane pattern, as its dpp_ctrl encoding */
    MOD_ROW_MASK,
    MOD_BANK_MASK,
    MOD_BOUND_CTRL,
    MOD_CBSZ,
    MOD_BLGP,
    MODIFIERS,
} modifier;

#define BIT(n) (1U << (n))

enum { SELECT_BYTE_0, SELECT_WORD_0 = 4, SELECT_DWORD = 6 };
enum { UNUSED_PAD, UNUSED_SEXT, UNUSED_PRESERVE };

/* Beside the traits of hazards/rules.h: it moves less than a dword a lane. */
enum { TRAIT_NARROW_LDS = 1 << 16 };

/* How undefined bits of the sources reach the result. */
typedef enum {
    TAINT_WHOLE,   /* any spoils all */
    TAINT_UPWARD,  /* as carries do */
    TAINT_BITWISE, /* found by running it again with them flipped */
    TAINT_HALVES,  /* each of two sources spoils its half of the result */
} taint_rule;

typedef struct wave wave;
typedef struct instruction instruction;
typedef struct lane_sources lane_sources;
typedef struct lane_results lane_results;

typedef void lane_function(const lane_sources *in, lane_results *restrict out);
typedef void scalar_function(const uint64_t in[MAX_SOURCES], uint64_t out[2]);

/* Instructions that run the same way. */
typedef struct {
    void (*run)(wave *w, const instruction *in);
    bool (*prepare)(instruction *in); /* optional; false for a form that is not implemented */
    sim_unit unit;
    unsigned modifiers; /* those that it understands */
} family;

typedef struct {
    const char *name;
    /* Destinations, '=', sources; a letter each.
     *   u, f  32-bit integer, float      w, h  16-bit integer, float     U  64 bits       m  a bit for each
     * lane b     8 bits     B  two bf16     k     sign-extended 16 bits     x  any registers p     16 bits
     * that leave the other half of the register alone These are not in the assembly text: c  SCC     n  SCC,
     * set if the destination before it is not zero     e  EXEC     v  VCC     M  M0 d, D  the first or second
     * destination, as a source */
    const char *types;
    const family *family;
    unsigned parameter; /* whatever the family makes of it */
    unsigned traits;
    taint_rule taint;
    lane_function *lanes;
    lane_function *unconfirmed; /* optional: not zero in the lanes whose result no source confirms */
    scalar_function *scalar;
} opcode;

#define ROW_WITH(text, operand_types, kind, value, flags)                                                    \
    {.name = (text), .types = (operand_types), .family = &(kind), .parameter = (value), .traits = (flags)}
#define ROW(text, operand_types, kind, value) ROW_WITH(text, operand_types, kind, value, 0)

struct instruction {
    const opcode *op; /* NULL if it is unknown */
    operand operands[MAX_OPERANDS];
    uint8_t operand_count, destinations;
    sim_unit unit;       /* its family's, which is two loads away */
    uint8_t mfma_passes; /* of four cycles */
    uint16_t loop;       /* from 1, if a branch comes back here */
    unsigned traits;
    unsigned present; /* a bit for each modifier */
    int32_t modifiers[MODIFIERS];
    uint32_t encoding; /* its first word */
    uint64_t address;
    const instruction *target;
    const char *problem;        /* why it cannot run, if so */
    int16_t source_lane[LANES]; /* of a fixed permutation; -1 for none */
    char text[160];
};

static inline const operand *source(const instruction *in, int index) {
    return &in->operands[in->destinations + index];
}

static inline bool has(const instruction *in, modifier which) {
    return in->present & BIT(which);
}

static inline bool modifier_bit(const instruction *in, modifier which, int bit) {
    return in->modifiers[which] >> bit & 1;
}

static inline bool is_half_type(char type) {
    return type == 'w' || type == 'h' || type == 'p';
}

static inline bool is_vector(const operand *op) {
    return op->count && op->reg >= REG_V0;
}

/* Each ends with a row of zeros. */
extern const opcode scalar_opcodes[], control_opcodes[], integer_opcodes[], float_opcodes[],
    compare_opcodes[], convert_opcodes[], lane_opcodes[], global_opcodes[], lds_opcodes[], matrix_opcodes[];

/* Fills in the instruction from its text. What is not understood sets `problem`. */
void parse_instruction(instruction *in);

#endif
