/* Where the sources and the compilers are: all that the tuner and the probe know of the machine. */
#ifndef TUNER_TOOLS_H
#define TUNER_TOOLS_H

typedef enum tool {
    TOOL_SOURCE_ROOT,
    TOOL_HOST_CC,
    TOOL_KERNEL_CC,
    TOOL_KERNEL_CC_VERSION,
    TOOL_DISASSEMBLER
} tool;

/* A variable of the environment, or else what the build found. The programs in a wheel have only the former,
 * which `scripts/detect-toolchain.sh --environment` gives. */
const char *find_tool(tool which);

#endif
