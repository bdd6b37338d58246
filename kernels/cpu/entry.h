/* A cpu kernel's "code object": its entry points, each of which does one workgroup's share. */
#ifndef MXFP4_CPU_ENTRY_H
#define MXFP4_CPU_ENTRY_H

#include "abi.h"

typedef struct mxfp4_cpu_entry {
    const char *symbol; /* NULL ends the list */
    /* `args` is an mxfp4_kernel_args, an mxfp4_moe_kernel_args or an mxfp4_quantize_kernel_args. */
    void (*run)(const void *args, const unsigned workgroup[3]);
} mxfp4_cpu_entry;

#define ENTRY_QUOTE(name) #name
#define ENTRY_STRING(name) ENTRY_QUOTE(name)

/* ENTRY_POINTS(ENTRY_POINT(, multiply), ENTRY_POINT(_reduce, reduce)); */
#define ENTRY_POINT(suffix, function) {ENTRY_STRING(ENTRY(suffix)), function}
#define ENTRY_POINTS(...) const mxfp4_cpu_entry ENTRY(_code)[] = {__VA_ARGS__, {0, 0}}

#endif
