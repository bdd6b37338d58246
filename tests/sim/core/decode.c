/* From a module's disassembly to one kernel's program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "message.h"
#include "module.h"

/* The disassembler remarks on an operand that its own LLVM would not have chosen, as an older one may. */
static void remove_remarks(char *line) {
    for (char *start, *end; (start = strstr(line, "/*")) && (end = strstr(start, "*/"));)
        memmove(start, end + 2, strlen(end + 2) + 1);
}

/* An instruction's line is "\tTEXT // ADDRESS: WORD...". */
static void read_line(sim_kernel *kernel, const char *line, const char *line_end) {
    enum { GROWTH = 1024 };
    const char *comment = memmem(line, line_end - line, "//", 2);
    if (line[0] != '\t' || !comment)
        return;
    char *colon;
    uint64_t address = strtoull(comment + 2, &colon, 16);
    if (address < kernel->entry || address >= kernel->end)
        return;
    if (kernel->code_size % GROWTH == 0) /* one more, to stop a wave that runs past the end */
        kernel->code = resize(kernel->code, kernel->code_size + GROWTH + 1, sizeof *kernel->code);
    instruction *in = &kernel->code[kernel->code_size++];
    *in = (instruction){.address = address, .encoding = (uint32_t)strtoul(colon + 1, NULL, 16)};
    while (comment[-1] == ' ')
        comment--;
    char text[2 * sizeof in->text];
    snprintf(text, sizeof text, "%.*s", (int)(comment - line - 1), line + 1);
    remove_remarks(text);
    memcpy(in->text, text, strnlen(text, sizeof in->text - 1));
    parse_instruction(in);
}

static int by_address(const void *address, const void *in) {
    uint64_t a = *(const uint64_t *)address, b = ((const instruction *)in)->address;
    return (a > b) - (a < b);
}

static void link_branch(sim_kernel *kernel, instruction *in) {
    uint64_t address = in->address + 4 + 4 * (int64_t)(int16_t)in->encoding;
    instruction *target = bsearch(&address, kernel->code, kernel->code_size, sizeof *in, by_address);
    in->target = target;
    if (!target)
        in->problem = "it branches out of the kernel";
    else if (target <= in && !target->loop)
        target->loop = ++kernel->loop_count;
}

static void check_registers(const sim_kernel *kernel, instruction *in) {
    for (const operand *op = in->operands; op < in->operands + in->operand_count; op++) {
        unsigned limit = op->reg >= REG_A0 ? REG_A0 + kernel->agprs : REG_V0 + kernel->vgprs;
        if (is_vector(op) && op->reg + op->count > limit)
            in->problem = "it uses a register beyond those that the kernel descriptor allocates";
    }
}

static void link_program(sim_kernel *kernel) {
    static const opcode past_the_end = {.name = "", .types = "="};
    for (instruction *in = kernel->code; in < kernel->code + kernel->code_size; in++) {
        if (!in->op)
            continue;
        check_registers(kernel, in);
        if (strstr(in->op->name, "branch"))
            link_branch(kernel, in);
        kernel->has_narrow_lds_access |= (in->traits & TRAIT_NARROW_LDS) != 0;
    }
    kernel->code[kernel->code_size] = (instruction){
        .op = &past_the_end, .address = kernel->end, .problem = "the wave ran past the end of the kernel"};
}

sim_status decode_kernel(sim_kernel *kernel) {
    if (!kernel->module->listing && disassemble(kernel->module) != SIM_OK)
        return SIM_REFUSED;
    for (const char *line = kernel->module->listing, *end; (end = strchr(line, '\n')); line = end + 1)
        read_line(kernel, line, end);
    if (!kernel->code)
        return report(SIM_REFUSED, "the disassembler found no instructions in %s", kernel->info.name);
    link_program(kernel);
    return SIM_OK;
}
