/* Looks for missing wait states in gfx950 machine code, on every path through it. Compilers insert these, but
 * not around inline assembly, and each version arranges the code around it differently. */
#ifndef TUNER_HAZARD_SCAN_H
#define TUNER_HAZARD_SCAN_H

#include "support/support.h"

/* False, with the first hazard in `why`, if there is one or if the code cannot be checked. It takes what
 * `llvm-objdump -d` prints, and cuts that up in place. */
bool scan_listing(char *listing, failure *why);

#endif
