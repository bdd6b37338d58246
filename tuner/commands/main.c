#include "commands.h"
#include "support/system.h"
#include "worker/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *name, *operands;
    size_t fewest, most;
    int (*run)(const catalog *target, const options *given); /* NULL where mxfp4-probe does the work */
    const char *accepted, *help;
} command;

#define SHAPE_OPTIONS " shapes shape operation batch-invariant "

static const command commands[] = {
    {"tune", "[CONFIG.lua]", 0, 1, command_tune,
     SHAPE_OPTIONS "stale family match out budget trials search timing retune devices shard timeout jobs ",
     "find the fastest kernel for each shape, and write results.csv and dispatch_table.h"},
    {"survey", "[CONFIG.lua]", 0, 1, command_survey,
     " shapes shape operation like prior family match out budget trials timing devices shard timeout jobs ",
     "time kernels that serve any shape over many shapes (default: configs/survey.lua), for fit"},
    {"fit", "[DIR...]", 0, SIZE_MAX, command_fit, " operation like prior kernels room largest out jobs ",
     "choose the general kernels from the journals in these folders (default: --out); needs no GPU"},
    {"shapes", "FILE", 1, 1, command_shapes, "", "print the shapes of a CSV or Lua file, one M,N,K a line"},
    {"operations", "", 0, 0, command_operations, "", "print the operations that this target has kernels for"},
    {"devices", "", 0, 0, command_devices, "",
     "print the devices that it can tune on, and why it cannot on others"},
    {"compile", "[CONFIG.lua]", 0, 1, command_compile, SHAPE_OPTIONS "family match trials shard jobs ",
     "fill the kernel cache for a tune; needs no GPU"},
    {"emit", "[CONFIG.lua]", 0, 1, command_emit, SHAPE_OPTIONS "out match demote-stale jobs ",
     "write dispatch_table.h from results.csv, with default rows for untuned shapes; needs no GPU"},
    {"merge", "RESULTS...", 1, SIZE_MAX, command_merge, " out ",
     "add results files, or their folders, to the results in the output folder"},
    {"report", "[DIR]", 0, 1, command_report, " compare out ", "write a tune's results as one HTML page"},
    {"check", "...", 0, 0, NULL, "", "run the conformance suite through the built archive"},
    {"bench", "...", 0, 0, NULL, "", "time the built archive"},
    {"embed", "", 0, 0, command_embed, " table out list jobs ",
     "compile a table's kernels into one object file; the build runs this"},
    {"sweep", "", 0, 0, command_sweep,
     " family operation match sample seed shape full list devices timeout jobs ",
     "run the conformance cases on the configurations of the search space"},
    {"kernel", "NAME...", 1, SIZE_MAX, command_kernel, " arguments jobs ",
     "compile a configuration, and print its code object's path and its resources"},
    {"scan", "FILE", 1, 1, command_scan, "", "look for wait-state hazards in a gfx950 code object"},
};

static void print_usage(FILE *stream) {
    (void)fprintf(stream, "usage: mxfp4-tune COMMAND [--help]    (built for %s)\n\n", target_name());
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        (void)fprintf(stream, "  %-11s%s\n", commands[i].name, commands[i].help);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run_probe(char **arguments) {
    arguments[0] = beside_executable("mxfp4-probe");
    execv(arguments[0], arguments);
    fatal("cannot run %s: %s (`make lib TARGET=%s` builds it)", arguments[0], strerror(errno), target_name());
}

static int run(const command *chosen, int count, char **words) {
    static options given;
    for (int i = 0; i < count; i++) {
        if (asks_for_help(words[i])) {
            printf("usage: mxfp4-tune %s %s\n%s\n\n", chosen->name, chosen->operands, chosen->help);
            print_options(chosen->accepted);
            return 0;
        }
    }
    parse_options(count, words, chosen->accepted, &given);
    if (given.operands.count < chosen->fewest || given.operands.count > chosen->most)
        fatal("usage: mxfp4-tune %s %s (--help lists the options)", chosen->name, chosen->operands);
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    catalog *target = catalog_open(source_root());
    use_general_file(target, table_folder(strstr(chosen->accepted, " table ") ? given.table : given.out));
    int status = chosen->run(target, &given);
    catalog_close(target);
    if (fflush(stdout) != 0)
        fatal("cannot write the output: %s", strerror(errno));
    return status;
}

int main(int count, char **arguments) {
    uint64_t device = 0;
    if (count == 3 && strcmp(arguments[1], "worker") == 0 &&
        parse_integer(arguments[2], 0, INT32_MAX, &device))
        return serve_as_worker((int)device);
    if (count < 2 || asks_for_help(arguments[1])) {
        print_usage(count < 2 ? stderr : stdout);
        return count < 2;
    }
    if (strcmp(arguments[1], "--version") == 0)
        return printf("mxfp4-tune %s for %s\n", MXFP4_VERSION, target_name()) < 0;
    for (const command *each = commands; each < commands + COUNT_OF(commands); each++)
        if (strcmp(arguments[1], each->name) == 0)
            return each->run ? run(each, count - 2, arguments + 2) : run_probe(arguments);
    fatal("unknown command '%s' (--help lists them)", arguments[1]);
}
