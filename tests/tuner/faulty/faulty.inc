/* Wraps the main entry point of dot.c, whose problems here are one workgroup each. */
#include "entry.h"

#undef ENTRY_POINTS
#define ENTRY_POINTS(...) static const mxfp4_cpu_entry sound[] = {__VA_ARGS__}
#include "dot.c"

enum { NONE, WRITES_NOTHING, SKIPS_LAST_ROW, ONE_WRONG_ELEMENT, TRAPS, WRITES_PAST_THE_END };

static void run(const void *given, const unsigned workgroup[3]) {
    const mxfp4_kernel_args *args = given;
    mxfp4_kernel_args changed = *args;
    changed.m -= FLAW == SKIPS_LAST_ROW;
    if (FLAW != WRITES_NOTHING)
        sound[1].run(&changed, workgroup);
    if (FLAW == ONE_WRONG_ELEMENT)
        args->c[2 * 3] ^= 1;
    if (FLAW == TRAPS)
        __builtin_trap();
    if (FLAW == WRITES_PAST_THE_END)
        args->c[(size_t)args->m * args->c_stride] = 0;
}

const mxfp4_cpu_entry ENTRY(_code)[] = {ENTRY_POINT(_prepare, prepare_entry), ENTRY_POINT(, run), {0, 0}};
