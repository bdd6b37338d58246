/* Has llvm-objdump disassemble one kernel, and links the result into a program. */
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "message.h"
#include "module.h"

/* Starts the disassembler that MXFP4_SIM_OBJDUMP names, or else the first of the usual ones that exists. */
static bool start_objdump(pid_t *child, const posix_spawn_file_actions_t *actions, char **arguments) {
    const char *chosen = getenv("MXFP4_SIM_OBJDUMP"), *rocm = getenv("ROCM_PATH");
    char in_rocm[4096];
    snprintf(in_rocm, sizeof in_rocm, "%s/llvm/bin/llvm-objdump", rocm ? rocm : "/opt/rocm");
    const char *usual[] = {"llvm-objdump-22", "llvm-objdump-21", in_rocm,
                           "llvm-objdump-20", "llvm-objdump",    NULL};
    const char *only[] = {chosen, NULL};
    for (const char **program = chosen && *chosen ? only : usual; *program; program++)
        if (posix_spawnp(child, *program, actions, NULL, arguments, environ) == 0)
            return true;
    return false;
}

static bool run_objdump(const sim_kernel *kernel, FILE *object, FILE *listing) {
    char start[48], stop[48];
    snprintf(start, sizeof start, "--start-address=%" PRIu64, kernel->entry);
    snprintf(stop, sizeof stop, "--stop-address=%" PRIu64, kernel->end);
    char *arguments[] = {"llvm-objdump", "-d", "-z", "--mcpu=gfx950", start, stop, "-", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(object), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);
    pid_t child;
    int status = 0;
    bool started = start_objdump(&child, &actions, arguments);
    posix_spawn_file_actions_destroy(&actions);
    if (started)
        (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return started && status == 0;
}

/* An instruction's line is "\tTEXT // ADDRESS: WORD...". */
static void read_listing(sim_kernel *kernel, FILE *listing) {
    char line[512];
    size_t capacity = 0;
    while (fgets(line, sizeof line, listing)) {
        char *comment = strstr(line, "//"), *end;
        if (line[0] != '\t' || !comment)
            continue;
        if (kernel->code_size + 2 > capacity) {
            capacity = 2 * capacity + 256;
            kernel->code = resize(kernel->code, capacity, sizeof *kernel->code);
        }
        instruction *in = &kernel->code[kernel->code_size++];
        *in = (instruction){.address = strtoull(comment + 2, &end, 16)};
        in->encoding = (uint32_t)strtoul(end + 1, NULL, 16);
        while (comment[-1] == ' ')
            comment--;
        snprintf(in->text, sizeof in->text, "%.*s", (int)(comment - line - 1), line + 1);
        parse_instruction(in);
    }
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

static sim_status disassemble(sim_kernel *kernel, FILE *object, FILE *listing) {
    if (!object || !listing || fwrite(kernel->module->elf, kernel->module->elf_bytes, 1, object) != 1 ||
        fseek(object, 0, SEEK_SET) != 0)
        return report(SIM_REFUSED, "cannot write a temporary file for the disassembler");
    if (run_objdump(kernel, object, listing) && fseek(listing, 0, SEEK_SET) == 0)
        read_listing(kernel, listing);
    if (!kernel->code)
        return report(SIM_REFUSED,
                      "cannot disassemble %s: set MXFP4_SIM_OBJDUMP to an llvm-objdump that knows gfx950",
                      kernel->info.name);
    link_program(kernel);
    return SIM_OK;
}

sim_status decode_kernel(sim_kernel *kernel) {
    FILE *object = tmpfile(), *listing = tmpfile();
    sim_status status = disassemble(kernel, object, listing);
    if (object)
        fclose(object);
    if (listing)
        fclose(listing);
    return status;
}
