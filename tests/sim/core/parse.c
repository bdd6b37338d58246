/* From llvm-objdump's text to an instruction. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instruction.h"
#include "message.h"
#include "numbers.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
enum { MAX_TOKENS = 20 };

static int by_name(const void *a, const void *b) {
    return strcmp((*(const opcode *const *)a)->name, (*(const opcode *const *)b)->name);
}

static const opcode *find_opcode(const char *name) {
    static const opcode *const tables[] = {scalar_opcodes,  control_opcodes, integer_opcodes, float_opcodes,
                                           compare_opcodes, convert_opcodes, lane_opcodes,    global_opcodes,
                                           lds_opcodes,     matrix_opcodes};
    static const opcode **sorted;
    static size_t count;
    if (!sorted) {
        for (size_t i = 0; i < COUNT(tables); i++)
            for (const opcode *row = tables[i]; row->name; row++) {
                sorted = resize(sorted, count + 1, sizeof(const opcode *));
                sorted[count++] = row;
            }
        qsort(sorted, count, sizeof(const opcode *), by_name);
    }
    const opcode wanted = {.name = name}, *key = &wanted;
    const opcode *const *found = bsearch(&key, sorted, count, sizeof(const opcode *), by_name);
    return found ? *found : NULL;
}

/* The table's name for a mnemonic: without its encoding, and with "_lds" for a load into LDS. */
static const opcode *opcode_of(const char *mnemonic, bool to_lds) {
    char name[96];
    snprintf(name, sizeof name, "%s%s", mnemonic, to_lds ? "_lds" : "");
    char *suffix = strrchr(name, '_');
    if (suffix && (!strcmp(suffix, "_e32") || !strcmp(suffix, "_e64") || !strcmp(suffix, "_sdwa") ||
                   !strcmp(suffix, "_dpp")))
        *suffix = '\0';
    return find_opcode(name);
}

/* Splits at spaces and commas that are outside brackets. */
static int tokenise(char *text, char *tokens[MAX_TOKENS]) {
    int count = 0, depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (depth == 0 && (*at == ' ' || *at == ','))
            *at = '\0';
        else if ((at == text || at[-1] == '\0') && count < MAX_TOKENS)
            tokens[count++] = at;
    }
    return count;
}

static bool parse_integer(const char *text, int64_t *value) {
    char *end;
    *value = (int64_t)strtoull(text, &end, 0);
    return end != text && *end == '\0';
}

static bool parse_modifier_value(const char *text, unsigned list_bits, int64_t *value) {
    static const struct {
        const char *name;
        int value;
    } names[] = {{"BYTE_0", SELECT_BYTE_0},     {"BYTE_1", SELECT_BYTE_0 + 1},
                 {"BYTE_2", SELECT_BYTE_0 + 2}, {"BYTE_3", SELECT_BYTE_0 + 3},
                 {"WORD_0", SELECT_WORD_0},     {"WORD_1", SELECT_WORD_0 + 1},
                 {"DWORD", SELECT_DWORD},       {"UNUSED_PAD", UNUSED_PAD},
                 {"UNUSED_SEXT", UNUSED_SEXT},  {"UNUSED_PRESERVE", UNUSED_PRESERVE}};
    *value = 0;
    if (*text == '[') {
        for (unsigned shift = 0; *text && isdigit((unsigned char)text[1]); text += 2, shift += list_bits)
            *value |= (int64_t)(text[1] - '0') << shift;
        return true;
    }
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(text, names[i].name) == 0) {
            *value = names[i].value;
            return true;
        }
    /* ds_swizzle reads its pattern from the encoding. */
    return strncmp(text, "swizzle(", strlen("swizzle(")) == 0 || parse_integer(text, value);
}

/* False if the token is no modifier that we know. */
static bool parse_modifier(instruction *in, const char *token) {
    static const struct {
        const char *name;
        modifier which;
        int base; /* added to the value */
    } known[] = {{"offset", MOD_OFFSET, 0},
                 {"offset0", MOD_OFFSET0, 0},
                 {"offset1", MOD_OFFSET1, 0},
                 {"offen", MOD_OFFEN, 0},
                 {"sc0", MOD_CACHE, 0},
                 {"sc1", MOD_CACHE, 0},
                 {"nt", MOD_CACHE, 0},
                 {"glc", MOD_CACHE, 0},
                 {"lds", MOD_LDS, 0},
                 {"clamp", MOD_CLAMP, 0},
                 {"op_sel", MOD_OP_SEL, 0},
                 {"op_sel_hi", MOD_OP_SEL_HI, 0},
                 {"neg_lo", MOD_NEG_LO, 0},
                 {"neg_hi", MOD_NEG_HI, 0},
                 {"bitop3", MOD_BITOP3, 0},
                 {"dst_sel", MOD_DST_SEL, 0},
                 {"src0_sel", MOD_SRC0_SEL, 0},
                 {"dst_unused", MOD_DST_UNUSED, 0},
                 {"src1_sel", MOD_SRC1_SEL, 0},
                 {"row_mask", MOD_ROW_MASK, 0},
                 {"cbsz", MOD_CBSZ, 0},
                 {"bank_mask", MOD_BANK_MASK, 0},
                 {"blgp", MOD_BLGP, 0},
                 {"bound_ctrl", MOD_BOUND_CTRL, 0},
                 {"quad_perm", MOD_DPP, 0},
                 {"row_shl", MOD_DPP, 0x100},
                 {"row_shr", MOD_DPP, 0x110},
                 {"row_ror", MOD_DPP, 0x120},
                 {"wave_shl", MOD_DPP, 0x12F},
                 {"wave_rol", MOD_DPP, 0x133},
                 {"wave_shr", MOD_DPP, 0x137},
                 {"wave_ror", MOD_DPP, 0x13B},
                 {"row_mirror", MOD_DPP, 0x140},
                 {"row_half_mirror", MOD_DPP, 0x141},
                 {"row_bcast", MOD_DPP, 0x200},
                 {"row_newbcast", MOD_DPP, 0x150}};
    size_t length = strcspn(token, ":");
    for (size_t i = 0; i < COUNT(known); i++) {
        if (strncmp(token, known[i].name, length) != 0 || known[i].name[length])
            continue;
        int64_t value = 0;
        if (token[length] &&
            !parse_modifier_value(token + length + 1, known[i].which == MOD_DPP ? 2 : 1, &value))
            return false;
        in->present |= BIT(known[i].which);
        in->modifiers[known[i].which] = (int32_t)value + known[i].base;
        return true;
    }
    return false;
}

static bool parse_register(const char *text, operand *op) {
    static const struct {
        const char *name;
        int reg, count;
    } named[] = {{"vcc", REG_VCC, 2},        {"vcc_lo", REG_VCC, 1},
                 {"vcc_hi", REG_VCC + 1, 1}, {"exec", REG_EXEC, 2},
                 {"exec_lo", REG_EXEC, 1},   {"exec_hi", REG_EXEC + 1, 1},
                 {"m0", REG_M0, 1},          {"off", 0, 0}};
    for (size_t i = 0; i < COUNT(named); i++)
        if (strcmp(text, named[i].name) == 0) {
            op->reg = named[i].reg;
            op->count = named[i].count;
            return true;
        }
    if (!*text || !strchr("sva", *text))
        return false;
    bool range = text[1] == '[';
    if (!isdigit((unsigned char)text[1 + range]))
        return false;
    char *end;
    long first = strtol(text + 1 + range, &end, 10), last = range ? strtol(end + 1, &end, 10) : first;
    op->reg = (*text == 's' ? 0 : *text == 'v' ? REG_V0 : REG_A0) + first;
    op->count = last - first + 1;
    return end[range] == '\0';
}

static bool parse_constant(const char *text, operand *op) {
    int64_t integer;
    if (parse_integer(text, &integer)) {
        op->value = op->type == 'k' ? (uint64_t)(int16_t)integer : (uint64_t)integer;
        return true;
    }
    char *end;
    double real = strtod(text, &end);
    if (op->type == 'U')
        memcpy(&op->value, &real, sizeof real);
    else if (op->type == 'B')
        op->value = to_bf16((float)real);
    else
        op->value = is_half_type(op->type) ? to_f16((float)real) : bits_of((float)real);
    return end != text && *end == '\0';
}

/* Strips `open` and the closing character from the text, if it starts so. */
static bool unwrap(char **text, const char *open) {
    if (strncmp(*text, open, strlen(open)) != 0)
        return false;
    *text += strlen(open);
    (*text)[strlen(*text) - 1] = '\0';
    return true;
}

static bool parse_operand(char *text, operand *op) {
    op->negate = text[0] == '-' && !isdigit((unsigned char)text[1]);
    text += op->negate;
    op->negate |= unwrap(&text, "neg(");
    unwrap(&text, "lit(");
    op->absolute = unwrap(&text, "|");
    op->sign_extend = unwrap(&text, "sext(");
    return parse_register(text, op) || parse_constant(text, op);
}

static bool implicit_operand(const instruction *in, operand *op) {
    switch (op->type) {
    case 'c':
    case 'n': op->reg = REG_SCC, op->count = 1; return true;
    case 'e': op->reg = REG_EXEC, op->count = 2; return true;
    case 'v': op->reg = REG_VCC, op->count = 2; return true;
    case 'M': op->reg = REG_M0, op->count = 1; return true;
    case 'd': *op = in->operands[0]; return true;
    case 'D': *op = in->operands[1]; return true;
    default: return false;
    }
}

static const char *parse_operands(instruction *in, char **tokens, int count) {
    int used = 0;
    for (const char *type = in->op->types; *type; type++) {
        if (*type == '=') {
            in->destinations = in->operand_count;
            continue;
        }
        operand *op = &in->operands[in->operand_count++];
        *op = (operand){.type = *type, .bits = *type == 'b' ? 8 : is_half_type(*type) ? 16 : 32};
        if (implicit_operand(in, op))
            continue;
        if (used == count || !parse_operand(tokens[used], op))
            return "an operand is not implemented";
        used++;
    }
    /* Control instructions take their immediates from the encoding. */
    if (in->unit != SIM_CONTROL && (used < count || in->present & ~in->op->family->modifiers))
        return "a modifier is not implemented";
    return NULL;
}

void parse_instruction(instruction *in) {
    char text[sizeof in->text], *tokens[MAX_TOKENS];
    memcpy(text, in->text, sizeof text);
    int count = tokenise(text, tokens), operands = 0;
    for (int i = 1; i < count; i++)
        if (!parse_modifier(in, tokens[i]))
            tokens[++operands] = tokens[i];
    in->op = count ? opcode_of(tokens[0], has(in, MOD_LDS)) : NULL;
    if (!in->op) {
        in->problem = "the opcode is not implemented";
        return;
    }
    in->unit = in->op->family->unit;
    in->traits = in->op->traits;
    in->problem = parse_operands(in, tokens + 1, operands);
    if (!in->problem && in->op->family->prepare && !in->op->family->prepare(in))
        in->problem = "this form is not implemented";
    if (in->problem)
        in->op = NULL;
}
