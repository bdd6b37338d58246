/* Has llvm-objdump disassemble a code object. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "message.h"
#include "module.h"
#include "toolchain.h"

static bool run_objdump(FILE *object, FILE *listing) {
    char *arguments[] = {"llvm-objdump", "-d", "-z", "--mcpu=gfx950", "-", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(object), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);
    pid_t child;
    int status = 0;
    const char *chosen = getenv("MXFP4_SIM_OBJDUMP");
    const char *program = chosen && *chosen ? chosen : KERNEL_DISASSEMBLER;
    bool started = posix_spawnp(&child, program, &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (started)
        (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return started && status == 0;
}

static sim_status list_through(sim_module *module, FILE *object, FILE *listing) {
    if (!object || !listing || fwrite(module->elf, module->elf_bytes, 1, object) != 1 ||
        fseek(object, 0, SEEK_SET) != 0)
        return report(SIM_REFUSED, "cannot write a temporary file for the disassembler");
    size_t capacity = 0;
    if (run_objdump(object, listing) && fseek(listing, 0, SEEK_SET) == 0 &&
        getdelim(&module->listing, &capacity, '\0', listing) > 0)
        return SIM_OK;
    free(module->listing);
    module->listing = NULL;
    return report(SIM_REFUSED,
                  "cannot disassemble: set MXFP4_SIM_OBJDUMP to an llvm-objdump that knows gfx950");
}

sim_status disassemble(sim_module *module) {
    FILE *object = tmpfile(), *listing = tmpfile();
    sim_status status = list_through(module, object, listing);
    if (object)
        fclose(object);
    if (listing)
        fclose(listing);
    return status;
}
