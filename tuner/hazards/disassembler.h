/* Lists gfx950 code objects with the toolchain's llvm-objdump. */
#ifndef TUNER_HAZARD_DISASSEMBLER_H
#define TUNER_HAZARD_DISASSEMBLER_H

#include "support/support.h"

/* One run lists them all, since starting it takes longer than listing a kernel. Each of `listings` then
 * points at one file's part of `output`. On a failure, `output` is all that the disassembler printed. */
bool list_code_objects(const char *const paths[], size_t count, text *output, char *listings[], failure *why);

#endif
