#include "disassembler.h"

#include "support/system.h"
#include "support/tools.h"

#include <stdlib.h>
#include <string.h>

/* Each file's part starts with a line that names it. */
static bool find_parts(const char *const paths[], size_t count, char *output, char *listings[],
                       failure *why) {
    for (size_t i = 0; i < count; i++) {
        char *heading = format_string("\n%s:\tfile format ", paths[i]);
        output = strstr(output, heading);
        free(heading);
        if (!output)
            return refuse(why, "the disassembler did not list %s", paths[i]);
        listings[i] = ++output;
    }
    for (size_t i = 0; i < count; i++)
        listings[i][-1] = '\0';
    return true;
}

bool list_code_objects(const char *const paths[], size_t count, text *output, char *listings[],
                       failure *why) {
    const char *const words[] = {find_tool(TOOL_DISASSEMBLER), "-d", "--mcpu=gfx950"};
    strings command = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        APPEND(&command, copy_string(words[i]));
    for (size_t i = 0; i < count; i++)
        APPEND(&command, copy_string(paths[i]));
    failure cause;
    bool listed =
        run_command(&command, output, &cause) && find_parts(paths, count, output->items, listings, &cause);
    strings_free(&command);
    return listed || refuse(why, "the hazard scan could not run: %s", cause.message);
}
