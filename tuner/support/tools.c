#include "tools.h"

#include "toolchain.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef PORTABLE
#define BUILT_IN(value) NULL
#else
#define BUILT_IN(value) (value)
#endif

static const struct {
    const char *variable, *built_in;
} tools[] = {
    [TOOL_SOURCE_ROOT] = {"MXFP4_ROOT", BUILT_IN(MXFP4_SOURCE_ROOT)},
    [TOOL_HOST_CC] = {"MXFP4_HOST_CC", BUILT_IN(HOST_CC)},
    [TOOL_KERNEL_CC] = {"MXFP4_KERNEL_CC", BUILT_IN(KERNEL_CC)},
    [TOOL_KERNEL_CC_VERSION] = {"MXFP4_KERNEL_CC_VERSION", BUILT_IN(KERNEL_COMPILER_VERSION)},
    [TOOL_DISASSEMBLER] = {"MXFP4_KERNEL_OBJDUMP", BUILT_IN(KERNEL_DISASSEMBLER)},
};

const char *find_tool(tool which) {
    const char *value = getenv(tools[which].variable);
    value = value && *value ? value : tools[which].built_in;
    if (!value) {
        (void)fprintf(stderr, "error: %s is not set; run this through `python -m mxfp4_tuned`\n",
                      tools[which].variable);
        exit(EXIT_FAILURE);
    }
    return value;
}
