#include "scan.h"

#include "listing.h"

#include <inttypes.h>
#include <stdlib.h>

/* A walk forward from one instruction, for as long as anything may have to wait for one of its operands. */
typedef struct walk {
    const instruction_list *code;
    const listed_instruction *earlier;
    listed_operand watched;
    bool is_held;    /* the operand is a source that is still being read, and not a destination */
    unsigned length; /* in wait states */
    failure *why;
} walk;

/* A bit for each of the watched registers that the operand covers. */
static uint64_t overlap(listed_operand watched, listed_operand other) {
    uint64_t bits = 0;
    for (unsigned reg = other.reg; reg < other.reg + other.count; reg++)
        if (reg >= watched.reg && reg < watched.reg + watched.count)
            bits |= UINT64_C(1) << (reg - watched.reg);
    return bits;
}

static unsigned wait_needed(const walk *from, const listed_instruction *user, listed_operand operand) {
    if (from->is_held)
        return operand.source < 0 && user->class.unit == UNIT_VALU ? from->earlier->held_for : 0;
    register_use use = {operand.reg, operand.source,
                        operand.reg == from->watched.reg && operand.count == from->watched.count};
    return wait_after_write(from->earlier->class, user->class, use);
}

/* `live` loses the registers that the instruction overwrites: from there on, its own walk covers them. */
static bool check_user(const walk *from, const listed_instruction *user, unsigned elapsed, uint64_t *live) {
    uint64_t overwritten = 0;
    for (const listed_operand *operand = user->operands; operand < user->operands + user->operand_count;
         operand++) {
        uint64_t touched = overlap(from->watched, *operand) & *live;
        unsigned needed = touched ? wait_needed(from, user, *operand) : 0;
        register_text name;
        if (elapsed < needed)
            return refuse(from->why,
                          "wait-state hazard on %s: `%s` at +0x%" PRIx64
                          " needs %u more wait state%s after `%s` at +0x%" PRIx64 " in %s",
                          register_name(from->watched.reg + (unsigned)__builtin_ctzll(touched), name),
                          user->text, user->offset, needed - elapsed, plural(needed - elapsed),
                          from->earlier->text, from->earlier->offset, user->function);
        overwritten |= operand->source < 0 && !from->is_held ? touched : 0;
    }
    *live &= ~overwritten;
    return true;
}

static int compare_addresses(const void *address, const void *instruction) {
    return ORDER_OF(*(const uint64_t *)address, ((const listed_instruction *)instruction)->address);
}

/* Checks whatever can run after `at`, once `elapsed` wait states have passed. */
static bool follow(const walk *from, const listed_instruction *at, unsigned elapsed, uint64_t live) {
    const instruction_list *code = from->code;
    if (elapsed >= from->length || !live || at->flow == FLOW_END)
        return true;
    const listed_instruction *successors[2] = {NULL, NULL};
    if (at->flow != FLOW_JUMP && at + 1 < code->items + code->count)
        successors[0] = at + 1;
    if (at->flow == FLOW_BRANCH || at->flow == FLOW_JUMP)
        successors[1] = bsearch(&at->target, code->items, code->count, sizeof *at, compare_addresses);
    if (at->flow != FLOW_NEXT && !successors[1])
        return refuse(from->why,
                      "the hazard scan cannot follow `%s` at +0x%" PRIx64 " in %s, so soon after `%s`",
                      at->text, at->offset, at->function, from->earlier->text);
    for (size_t i = 0; i < COUNT_OF(successors); i++) {
        const listed_instruction *next = successors[i];
        uint64_t still_live = live;
        if (next && (!check_user(from, next, elapsed, &still_live) ||
                     !follow(from, next, elapsed + next->wait_states, still_live)))
            return false;
    }
    return true;
}

static bool check_after(const instruction_list *code, const listed_instruction *in, failure *why) {
    for (const listed_operand *written = in->operands; written < in->operands + in->operand_count;
         written++) {
        walk from = {code, in, *written, false, longest_wait_after(in->class, written->reg), why};
        if (written->source < 0 && written->count && !follow(&from, in, 0, UINT64_MAX))
            return false;
    }
    return !in->held.count || follow(&(walk){code, in, in->held, true, in->held_for, why}, in, 0, UINT64_MAX);
}

bool scan_listing(char *listing, failure *why) {
    instruction_list code = {0};
    bool safe = parse_listing(listing, &code, why);
    for (size_t i = 0; safe && i < code.count; i++)
        safe = check_after(&code, &code.items[i], why);
    free(code.items);
    return safe;
}
