/* llvm-objdump's listing of gfx950 code, as the hazard scan needs it. An instruction is classed by the form
 * of its name, so that one which a new compiler starts to use is still checked. */
#ifndef TUNER_HAZARD_LISTING_H
#define TUNER_HAZARD_LISTING_H

#include "rules.h"
#include "support/support.h"

enum { MOST_LISTED_OPERANDS = 10 };

typedef struct listed_operand {
    unsigned reg, count; /* the count is 0 for anything but a register */
    int source;          /* as in register_use */
} listed_operand;

typedef enum control_flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* to the target, or to the next */
    FLOW_JUMP,
    FLOW_INDIRECT, /* to an address that the listing does not tell */
    FLOW_END
} control_flow;

typedef struct listed_instruction {
    const char *text, *function; /* they point into the listing */
    uint64_t address, offset;    /* in the code object, and in the function */
    instruction_class class;
    unsigned wait_states; /* that it fills: 1, or more for s_nop */
    control_flow flow;
    uint64_t target;
    size_t operand_count;
    listed_operand operands[MOST_LISTED_OPERANDS]; /* the destinations come first */
    listed_operand held;                           /* a source that it goes on reading */
    unsigned held_for;
} listed_instruction;

typedef ARRAY_OF(listed_instruction) instruction_list;

/* Cuts the listing up in place. False where the disassembler did not know an instruction. */
bool parse_listing(char *listing, instruction_list *code, failure *why);

#endif
