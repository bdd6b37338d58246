#include "compiler.h"

#include "support/csv.h"
#include "support/system.h"
#include "support/tools.h"
#include "toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const kernel_flags[] = {KERNEL_FLAGS};

static struct {
    char name[160];
    uint64_t hash;
} compiler;

static bool has_version_number(const char *line) {
    for (const char *dot = strchr(line, '.'); dot; dot = strchr(dot + 1, '.'))
        if (dot > line && isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]))
            return true;
    return false;
}

static void identify_compiler(void) {
    strings command = {0};
    APPEND(&command, copy_string(find_tool(TOOL_KERNEL_CC)));
    APPEND(&command, copy_string("--version"));
    text output = {0};
    failure why;
    if (!run_command(&command, &output, &why))
        fatal("the kernel compiler does not work: %s", why.message);
    compiler.hash = hash_string(HASH_START, target_name());
    char *rest = NULL;
    for (char *line = strtok_r(output.items, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (!has_version_number(line) || strstr(line, ": /"))
            continue;
        if (!*compiler.name)
            format_into(compiler.name, sizeof compiler.name, "%s", csv_stored_text(line));
        compiler.hash = hash_string(compiler.hash, line);
    }
    for (size_t i = 0; i < COUNT_OF(kernel_flags); i++)
        compiler.hash = hash_string(compiler.hash, kernel_flags[i]);
    free(output.items);
    strings_free(&command);
}

const char *compiler_name(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_compiler);
    return compiler.name;
}

uint64_t compiler_hash(void) {
    compiler_name();
    return compiler.hash;
}

strings host_compiler_command(void) {
    strings command = {0};
    APPEND(&command, copy_string(find_tool(TOOL_HOST_CC)));
    return command;
}

void add_kernel_arguments(strings *command, const configuration *kernel) {
    APPEND(command, format_string("-I%s", kernel->at.family->include_folder));
    for (size_t i = 0; i < kernel->definitions.count; i++)
        APPEND(command, copy_string(kernel->definitions.items[i]));
    for (size_t i = 0; i < kernel->flags.count; i++)
        APPEND(command, copy_string(kernel->flags.items[i]));
}

strings compile_command(const configuration *kernel) {
    strings command = {0};
    APPEND(&command, copy_string(find_tool(TOOL_KERNEL_CC)));
    for (size_t i = 0; i < COUNT_OF(kernel_flags); i++)
        APPEND(&command, copy_string(kernel_flags[i]));
    add_kernel_arguments(&command, kernel);
    APPEND(&command, copy_string(kernel->at.family->source_path));
    return command;
}
