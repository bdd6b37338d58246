/* mxfp4-tune embed: the kernels of a table, as one object file for the archive. */
#include "catalog/compile.h"
#include "commands.h"
#include "store/header.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_MIB = 1024 };

static void check_header(const char *folder, const table_layout *table) {
    char *path = format_string("%s/dispatch_table.h", folder);
    text expected = format_header(table), found = {0};
    failure why;
    if (!read_file(path, (size_t)FILE_MIB << 20, &found, &why) || strcmp(found.items, expected.items) != 0)
        fatal("%s is %s; to write it anew, run\n  %s emit --out %s", path,
              file_exists(path) ? "not what its results and the kernels now give" : "missing",
              executable_path(), folder);
    free(found.items);
    free(expected.items);
    free(path);
}

static void warn_of_other_compilers(const table_layout *table) {
    size_t count = 0;
    const char *other = NULL;
    for (size_t i = 0; i < table->rows.count; i++) {
        const result *row = table->rows.items[i].source;
        if (row->origin == MXFP4_ORIGIN_MEASURED && strcmp(row->compiler, compiler_name()) != 0) {
            other = row->compiler;
            count++;
        }
    }
    if (count)
        note(
            "warning: %zu rows were measured with another compiler (%s), and this is %s; their times may differ",
            count, other, compiler_name());
}

/* Whether a tune chose it over the general kernels, which are all there is to fall back on. */
static bool is_tuned_choice(const table_layout *table, const configuration *kernel) {
    if (is_general_kernel(kernel))
        return false;
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i].kernel == kernel &&
            table->rows.items[i].source->origin != MXFP4_ORIGIN_DEFAULT)
            return true;
    return false;
}

/* A hazard gives wrong results, so unlike a limit it is never waived. */
static void refuse_hazards(const table_layout *table) {
    size_t count = 0;
    bool in_general_kernel = false;
    for (size_t i = 0; i < table->kernels.count; i++) {
        configuration *kernel = table->kernels.items[i];
        const char *hazard = compile_or_exit(kernel)->hazard;
        if (!hazard)
            continue;
        note("%s fails the resource gate: %s", kernel->name, hazard);
        in_general_kernel |= is_general_kernel(kernel) || kernel == table->catalog->quantizer;
        count++;
    }
    if (count)
        fatal("%zu of %zu kernels could give wrong results as %s compiles them. %s", count,
              table->kernels.count, compiler_name(),
              in_general_kernel ? "Name another compiler in KERNEL_CC, and please report this"
                                : "`emit --demote-stale` replaces their rows");
}

static void compile_and_gate(const table_layout *table) {
    for (size_t i = 0; i < table->kernels.count; i++)
        request_compilation(table->kernels.items[i], COMPILE_NOW);
    refuse_hazards(table);
    for (size_t i = 0; i < table->kernels.count; i++) {
        const char *name = table->kernels.items[i]->name;
        const compiled *code = compile_or_exit(table->kernels.items[i]);
        failure why;
        if (passes_gate(code, &table->catalog->limits, &why))
            continue;
        if (is_tuned_choice(table, table->kernels.items[i]) && !compiler_is_unvetted())
            fatal("%s fails the resource gate: %s. `emit --demote-stale` replaces such rows, and "
                  "MXFP4_UNVETTED_COMPILER=1 accepts them",
                  name, why.message);
        note("warning: with this compiler %s may be slow: %s", name, why.message);
    }
}

/* A response file for the linker on the cpu target, and an assembly file on the others. */
static text list_inputs(const table_layout *table) {
    text out = {0};
    if (!target_is_host())
        text_printf(&out, ".section .note.GNU-stack,\"\",%%progbits\n.section .rodata\n");
    for (size_t i = 0; i < table->kernels.count; i++) {
        const char *name = table->kernels.items[i]->name, *path = compile(table->kernels.items[i])->path;
        if (target_is_host()) {
            for (; *path; path++)
                text_printf(&out, "\\%c", *path);
            text_printf(&out, "\n");
            continue;
        }
        text_printf(&out,
                    ".globl %s_code\n.hidden %s_code\n.type %s_code,%%object\n.balign 16\n%s_code:\n.incbin ",
                    name, name, name, name);
        add_string_literal(&out, path);
        text_printf(&out, "\n.size %s_code,.-%s_code\n", name, name);
    }
    return out;
}

static void write_object(const table_layout *table, const char *path) {
    static const char *const linking[] = {"-r", "-nostdlib", "-Wl,-z,noexecstack", "-o", NULL};
    static const char *const assembling[] = {"-c", "-x", "assembler", "-o", NULL};
    char *listing = temporary_name(path), *temporary = temporary_name(path);
    text inputs = list_inputs(table), output = {0}, object = {0};
    replace_file(listing, &inputs);
    strings command = host_compiler_command();
    for (const char *const *flag = target_is_host() ? linking : assembling; *flag; flag++)
        APPEND(&command, copy_string(*flag));
    APPEND(&command, temporary);
    APPEND(&command, format_string("%s%s", target_is_host() ? "@" : "", listing));
    failure why;
    bool made =
        run_command(&command, &output, &why) && read_file(temporary, (size_t)FILE_MIB << 20, &object, &why);
    unlink(listing);
    unlink(temporary);
    if (!made)
        fatal("cannot make %s: %s\n%s", path, why.message, output.items);
    replace_file(path, &object);
    strings_free(&command);
    free(object.items);
    free(output.items);
    free(inputs.items);
    free(listing);
}

int command_embed(const catalog *target, const options *given) {
    if (!given->out && !given->list)
        fatal("embed needs --out FILE or --list");
    const char *folder = table_folder(given->table);
    result_list rows = load_results(folder);
    start_compilers((int)given->jobs, false);
    refresh_rows(target, &rows);
    if (report_outdated(target, &rows, folder))
        fatal("a table with stale rows cannot be built");
    table_layout table = lay_out_table(target, &rows);
    check_header(folder, &table);
    warn_of_other_compilers(&table);
    compile_and_gate(&table);
    if (given->out)
        write_object(&table, given->out);
    for (size_t i = 0; given->list && i < table.kernels.count; i++)
        printf("%s %s\n", table.kernels.items[i]->name, compile(table.kernels.items[i])->path);
    stop_compilers();
    table_layout_free(&table);
    free(rows.items);
    return 0;
}
