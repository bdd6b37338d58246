/* The commands that only look: shapes, operations, devices, kernel and scan. */
#include "catalog/compile.h"
#include "commands.h"
#include "device.h"
#include "hazards/disassembler.h"
#include "hazards/scan.h"
#include "input/config.h"
#include "operation.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int command_shapes(const catalog *target, const options *given) {
    shape_list shapes = {0};
    read_shapes(target, given->operands.items[0], &shapes);
    if (!shapes.count)
        note("%s has no shapes", given->operands.items[0]);
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    for (size_t i = 0; i < shapes.count; i++)
        puts(mxfp4_sizes_text(&shapes.items[i], ",", sizes));
    free(shapes.items);
    return 0;
}

int command_operations(const catalog *target, const options *given) {
    (void)given;
    uint32_t operations[MXFP4_MAX_OPERATIONS];
    for (size_t i = 0, count = mxfp4_list_operations(operations); i < count; i++)
        if (general_kernels(target, operations[i])->rules.count)
            puts(operation_name(operations[i]));
    return 0;
}

int command_devices(const catalog *target, const options *given) {
    (void)target;
    (void)given;
    int count = device_count(), usable = 0;
    for (int i = 0; i < count || i == 0; i++) {
        device_facts facts;
        if (!device_open(i, &facts)) {
            printf("%d: cannot be used: %s\n", i, device_error());
            continue;
        }
        printf("%d: %s, %u compute units, %s\n", i, facts.info.name, facts.info.compute_units, facts.runtime);
        usable++;
    }
    return !usable;
}

/* Whether the name holds the operation, after the name of a family of its kind. */
static bool names_operation(const catalog *target, const char *name, uint32_t operation) {
    for (size_t i = 0; i < target->families.count; i++) {
        const family *owner = target->families.items[i];
        char part[KERNEL_NAME_BYTES];
        format_into(part, sizeof part, "_%s_%s", owner->name, operation_name(mxfp4_formats_of(operation)));
        if (owner->kind == mxfp4_kind_of(operation) && strstr(name, part))
            return true;
    }
    return false;
}

static configuration *named_kernel(const catalog *target, const char *name) {
    configuration *found = target->quantizer;
    if (found && strcmp(found->name, name) == 0)
        return found;
    uint32_t operations[MXFP4_MAX_OPERATIONS];
    failure why = {"it names no family and operation"};
    for (size_t i = 0, count = mxfp4_list_operations(operations); i < count; i++) {
        found = names_operation(target, name, operations[i])
                    ? find_configuration(target, name, operations[i], &why)
                    : NULL;
        if (found)
            return found;
    }
    fatal("%s has no kernel %s: %s (sweep --list prints the names)", target_name(), name, why.message);
}

static void print_arguments(const configuration *kernel) {
    strings arguments = {0};
    APPEND(&arguments, copy_string(kernel->at.family->source_path));
    add_kernel_arguments(&arguments, kernel);
    for (size_t i = 0; i < arguments.count; i++)
        printf("%s%c", arguments.items[i], i + 1 < arguments.count ? ' ' : '\n');
    strings_free(&arguments);
}

int command_kernel(const catalog *target, const options *given) {
    if (given->arguments) {
        for (size_t i = 0; i < given->operands.count; i++)
            print_arguments(named_kernel(target, given->operands.items[i]));
        return 0;
    }
    start_compilers((int)given->jobs, false);
    for (size_t i = 0; i < given->operands.count; i++)
        request_compilation(named_kernel(target, given->operands.items[i]), COMPILE_NOW);
    for (size_t i = 0; i < given->operands.count; i++) {
        configuration *kernel = named_kernel(target, given->operands.items[i]);
        const compiled *code = compile_or_exit(kernel);
        resources_text used;
        printf("%s %s %s\n", kernel->name, code->path, format_resources(&code->used, used));
        failure why;
        if (!passes_gate(code, &target->limits, &why))
            note("the gate would reject it: %s", why.message);
    }
    stop_compilers();
    return 0;
}

int command_scan(const catalog *target, const options *given) {
    (void)target;
    const char *path = given->operands.items[0];
    if (strcmp(target_name(), "gfx950") != 0)
        fatal("only the gfx950 tuner has a hazard scan");
    text output = {0};
    char *listing;
    failure why;
    if (!list_code_objects(&path, 1, &output, &listing, &why))
        fatal("%s\n%s", why.message, output.items);
    if (!scan_listing(listing, &why))
        fatal("%s: %s", path, why.message);
    free(output.items);
    return 0;
}
