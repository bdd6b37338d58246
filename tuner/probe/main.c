#include "probe.h"

#include "context.h"
#include "support/tools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: mxfp4-tune check [--device N]\n"
                            "       mxfp4-tune bench [--device N] [--timing graph|flush] [--limit ROWS]\n";

problem_spec spec_of_row(const mxfp4_row *row) {
    return spec_of_shape(&row->shape, row->shape.m);
}

bool row_is_live(const mxfp4_context *context, const mxfp4_row *row) {
    mxfp4_explanation explanation = {.size = sizeof explanation};
    return mxfp4_explain_shape(context, &row->shape, &explanation) == MXFP4_OK &&
           explanation.tuned_m == row->shape.m &&
           explanation.kernel == mxfp4_builtin_table.kernels[row->kernel].name;
}

static bool read_option(const char *flag, const char *value, probe_options *options) {
    char *end;
    long number = strtol(value, &end, 10);
    bool is_count = *value && !*end && number >= 0 && number <= INT32_MAX;
    if (strcmp(flag, "--device") == 0 && is_count)
        options->device = (int)number;
    else if (strcmp(flag, "--limit") == 0 && is_count)
        options->limit = number;
    else if (strcmp(flag, "--timing") == 0 && strcmp(value, timing_method_name(TIMING_FLUSH)) == 0)
        options->timing = TIMING_FLUSH;
    else
        return strcmp(flag, "--timing") == 0 && strcmp(value, timing_method_name(TIMING_GRAPH)) == 0;
    return true;
}

int main(int argc, char **argv) {
    char vectors[4096];
    snprintf(vectors, sizeof vectors, "%s/tests/vectors", find_tool(TOOL_SOURCE_ROOT));
    probe_options options = {.vectors = vectors};
    bool checks = argc > 1 && strcmp(argv[1], "check") == 0;
    if (!checks && (argc < 2 || strcmp(argv[1], "bench") != 0)) {
        fputs(usage, stderr);
        return 2;
    }
    for (int i = 2; i < argc; i += 2) {
        const char *value = i + 1 < argc ? argv[i + 1] : "";
        if (!read_option(argv[i], value, &options)) {
            fprintf(stderr, "error: cannot use '%s %s'\n%s", argv[i], value, usage);
            return 2;
        }
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    device_facts facts;
    if (!device_open(options.device, &facts)) {
        fprintf(stderr, "error: no %s device to use: %s\n", mxfp4_target(), device_error());
        return 1;
    }
    /* First, so that it is there to paste even if a kernel takes the process down. */
    printf("library:  mxfp4-tuned %s for %s\ndevice:   %s, %u compute units\nruntime:  %s\ncompiler: %s\n",
           MXFP4_VERSION, mxfp4_target(), facts.info.name, facts.info.compute_units, facts.runtime,
           find_tool(TOOL_KERNEL_CC_VERSION));
    mxfp4_context *context;
    mxfp4_status status = mxfp4_open(options.device, &context);
    if (status != MXFP4_OK) {
        fprintf(stderr, "error: mxfp4_open: %s\n", mxfp4_status_string(status));
        return 1;
    }
    int exit_status = (checks ? probe_check : probe_bench)(&options, &facts, context);
    mxfp4_close(context);
    return exit_status;
}
