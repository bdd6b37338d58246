#include "listing.h"

#include "support/map.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Patterns are the shell's, with @(a|b) for a choice. */
static bool matches(const char *name, const char *pattern) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

typedef struct form {
    const char *pattern;
    execution_unit unit;
    int destinations;
    unsigned traits;
    bool reads_destinations;
} form;

/* The first that matches counts. An atomic's result is taken for a source, which can only ask for more
 * waiting. */
static const form forms[] = {
    {"v_mfma_*", UNIT_MFMA, 1, 0, false},
    {"v_nop*", UNIT_CONTROL, 0, 0, false},
    {"v_permlane*_swap_*", UNIT_VALU, 2, TRAIT_CROSSES_LANES, true},
    {"v_swap_*", UNIT_VALU, 2, 0, true},
    {"v_readfirstlane_*", UNIT_VALU, 1, TRAIT_READS_LANE, false},
    {"v_readlane_*", UNIT_VALU, 1, TRAIT_READS_LANE | TRAIT_SELECTS_LANE, false},
    {"v_writelane_*", UNIT_VALU, 1, TRAIT_SELECTS_LANE, false},
    {"v_@(exp|log|rcp|rsq|sqrt|sin|cos)_*", UNIT_VALU, 1, TRAIT_TRANSCENDENTAL, false},
    {"v_@(*_co|div_scale|mad_[ui]64)_*", UNIT_VALU, 2, 0, false},
    {"v_@(fmac|mac|pk_fmac|dot[248]c)_*", UNIT_VALU, 1, 0, true},
    {"v_*_mixhi_*", UNIT_VALU, 1, TRAIT_PARTIAL_WRITE, false},
    {"v_!(smfmac_*)", UNIT_VALU, 1, 0, false},
    {"ds_@(read*|*permute*|swizzle*|*_rtn_*)", UNIT_LDS, 1, 0, false},
    {"ds_*", UNIT_LDS, 0, 0, false},
    {"@(global|scratch)_load_lds_*", UNIT_VMEM, 0, TRAIT_LOADS_TO_LDS, false},
    {"@(buffer|tbuffer|global|flat|scratch)_load_*", UNIT_VMEM, 1, 0, false},
    {"@(buffer|tbuffer|global|flat|scratch)_*", UNIT_VMEM, 0, 0, false},
    {"s_@(load_*|buffer_load_*|mem*time)", UNIT_SMEM, 1, 0, false},
    {"s_@(*store_*|*atomic_*|?cache_*)", UNIT_SMEM, 0, 0, false},
    {"s_@(*branch*|nop|waitcnt|barrier|endpgm|trap|sleep|setprio|setpc_b64|sendmsg*)", UNIT_CONTROL, 0, 0,
     false},
    {"s_@(cmp_*|cmpk_*|bitcmp*|set*)", UNIT_SALU, 0, 0, false},
    {"s_*", UNIT_SALU, 1, 0, false},
};

/* Matching is slow, and a listing has few names, so `known` keeps their forms. */
static const form *form_of(const char *name, map *known) {
    const form *found = map_get(known, name);
    for (const form *each = forms; !found && each < forms + COUNT_OF(forms); each++)
        if (matches(name, each->pattern))
            map_put(known, name, (void *)(found = each));
    return found;
}

/* Such as v3, -|v3|, sext(v3), a[4:7] or vcc_lo. */
static listed_operand parse_operand(const char *word) {
    static const struct {
        const char *name;
        unsigned reg, count;
    } named[] = {{"vcc_lo", REG_VCC, 1},   {"vcc_hi", REG_VCC + 1, 1},   {"vcc", REG_VCC, 2},
                 {"exec_lo", REG_EXEC, 1}, {"exec_hi", REG_EXEC + 1, 1}, {"exec", REG_EXEC, 2},
                 {"m0", REG_M0, 1}};
    const char *bracket = memchr(word, '(', strcspn(word, " ,"));
    word = bracket ? bracket + 1 : word;
    word += strspn(word, "-|");
    bool range = *word && word[1] == '[';
    bool numbered = *word && strchr("sva", *word) && isdigit((unsigned char)word[1 + range]);
    for (size_t i = 0; !numbered && i < COUNT_OF(named); i++)
        if (strncmp(word, named[i].name, strlen(named[i].name)) == 0)
            return (listed_operand){.reg = named[i].reg, .count = named[i].count};
    if (!numbered)
        return (listed_operand){0};
    char *end = NULL;
    unsigned first = (unsigned)strtoul(word + 1 + range, &end, 10);
    unsigned last = range ? (unsigned)strtoul(end + 1, NULL, 10) : first;
    return (listed_operand){.reg = first + (*word == 's'   ? 0
                                            : *word == 'v' ? REG_V0
                                                           : REG_A0),
                            .count = last - first + 1};
}

static void add_operand(listed_instruction *in, listed_operand operand, int source) {
    operand.source = source;
    if (in->operand_count < MOST_LISTED_OPERANDS)
        in->operands[in->operand_count++] = operand;
}

/* A comma and a space part the operands. Modifiers follow the last, and have no space in their own lists. */
static void parse_operands(listed_instruction *in, const form *kind, int destinations) {
    int index = 0;
    for (const char *space = strchr(in->text, ' '); space; index++) {
        add_operand(in, parse_operand(space + 1), index - destinations);
        space = strstr(space, ", ");
        space += space != NULL;
    }
    for (int i = 0; kind->reads_destinations && i < destinations; i++)
        add_operand(in, in->operands[i], index++ - destinations);
    if (in->class.traits & TRAIT_LOADS_TO_LDS)
        add_operand(in, (listed_operand){.reg = REG_M0, .count = 1}, index - destinations);
}

/* The last bit of op_sel picks the destination's half. A conversion to one byte picks it with the last two of
 * four. */
static bool writes_part(const char *name, const char *line) {
    if (strstr(line, "dst_sel:"))
        return !strstr(line, "dst_sel:DWORD");
    const char *list = strstr(line, "op_sel:["), *end = list ? strchr(list, ']') : NULL;
    if (!end || matches(name, "v_@(pk_*|*_mix*|dot*)"))
        return false;
    return end[-1] == '1' || (matches(name, "v_cvt_*") && matches(list, "op_sel:\\[?,?,1,0*"));
}

static void note_held_source(listed_instruction *in, const char *name) {
    const listed_operand *operands = in->operands;
    if (in->class.unit == UNIT_MFMA) {
        const char *tile = strchr(name, 'x');
        while (isdigit((unsigned char)tile[-1]))
            tile--;
        in->class.mfma_passes =
            mfma_passes((unsigned)strtoul(tile, NULL, 10), operands[1].count, operands[2].count);
        in->held = operands[1 + MFMA_ACCUMULATOR];
        in->held_for = wait_to_overwrite_accumulator(in->class.mfma_passes);
    } else if (in->class.unit == UNIT_VMEM && strstr(name, "_store_")) {
        in->held = operands[strstr(name, "buffer_") ? 0 : 1];
        in->held_for = wait_to_overwrite_store_data(4 * in->held.count);
    }
}

/* A branch too far for 16 bits is s_getpc_b64, s_add_u32 of the distance, s_addc_u32 and s_setpc_b64. */
static bool find_far_target(const instruction_list *code, uint64_t *target) {
    const listed_instruction *get = code->count >= 3 ? &code->items[code->count - 3] : NULL;
    if (!get || !matches(get->text, "s_getpc_b64 *") || !matches(get[1].text, "s_add_u32 *"))
        return false;
    *target = get[1].address + (uint64_t)(int32_t)strtoll(strrchr(get[1].text, ' '), NULL, 0);
    return true;
}

static void note_control_flow(listed_instruction *in, const char *name, uint32_t encoding,
                              const instruction_list *code) {
    if (strcmp(name, "s_nop") == 0) {
        in->wait_states += encoding & 15;
    } else if (strcmp(name, "s_endpgm") == 0) {
        in->flow = FLOW_END;
    } else if (strcmp(name, "s_setpc_b64") == 0) {
        in->flow = find_far_target(code, &in->target) ? FLOW_JUMP : FLOW_INDIRECT;
    } else if (strcmp(name, "s_swappc_b64") == 0 || strcmp(name, "s_call_b64") == 0 ||
               strcmp(name, "s_cbranch_join") == 0 || matches(name, "s_cbranch_?_fork")) {
        in->flow = FLOW_INDIRECT;
    } else if (strstr(name, "branch")) {
        in->flow = strcmp(name, "s_branch") == 0 ? FLOW_JUMP : FLOW_BRANCH;
        in->target = in->address + 4 + (uint64_t)(4 * (int64_t)(int16_t)encoding);
    }
}

static bool classify(listed_instruction *in, uint32_t encoding, const instruction_list *code, map *known) {
    char name[96] = "";
    size_t length = strcspn(in->text, " ");
    memcpy(name, in->text, length < sizeof name ? length : sizeof name - 1);
    const form *kind = form_of(name, known);
    if (!kind)
        return false;
    in->class = (instruction_class){.unit = kind->unit, .traits = kind->traits};
    if (kind->unit == UNIT_VMEM && strstr(in->text, " lds"))
        in->class.traits |= TRAIT_LOADS_TO_LDS;
    if (kind->unit == UNIT_VALU && strstr(name, "_dpp"))
        in->class.traits |= TRAIT_CROSSES_LANES;
    if (kind->unit == UNIT_VALU && writes_part(name, in->text))
        in->class.traits |= TRAIT_PARTIAL_WRITE;
    parse_operands(in, kind, in->class.traits & TRAIT_LOADS_TO_LDS ? 0 : kind->destinations);
    note_held_source(in, name);
    if (*name == 's')
        note_control_flow(in, name, encoding, code);
    return true;
}

/* A function starts with "ADDRESS <NAME>:", and an instruction is "\tTEXT // ADDRESS: WORD...". */
static bool parse_lines(char *listing, instruction_list *code, map *known, failure *why) {
    const char *function = "";
    uint64_t start = 0;
    char *rest = NULL;
    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *comment = strstr(line, "//"), *after = NULL;
        if (*line != '\t' && matches(line, "* <*>:")) {
            start = strtoull(line, NULL, 16);
            function = strchr(line, '<') + 1;
            *strrchr(line, '>') = '\0';
        } else if (*line == '\t' && comment) {
            uint64_t address = strtoull(comment + 2, &after, 16);
            while (comment[-1] == ' ')
                comment--;
            *comment = '\0';
            listed_instruction in = {.text = line + 1,
                                     .function = function,
                                     .address = address,
                                     .offset = address - start,
                                     .wait_states = 1};
            if (!classify(&in, (uint32_t)strtoul(after + (*after == ':'), NULL, 16), code, known))
                return refuse(why, "the hazard scan does not know `%s` at +0x%" PRIx64, in.text, in.offset);
            APPEND(code, in);
        }
    }
    return code->count || refuse(why, "the disassembler listed no instruction for the hazard scan");
}

bool parse_listing(char *listing, instruction_list *code, failure *why) {
    map known = {0};
    bool parsed = parse_lines(listing, code, &known, why);
    map_free(&known, NULL);
    return parsed;
}
