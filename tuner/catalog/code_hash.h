/* What a compiled kernel does, as a hash. */
#ifndef TUNER_CODE_HASH_H
#define TUNER_CODE_HASH_H

#include "support/support.h"

/* Covers an ELF file's instructions, constants, relocations, entry points and what it tells the driver, such
 * as registers and shared memory. It leaves out paths, debugging data, the tools' notes and the names of
 * local symbols. Results store these hashes, so what they cover may never change. The image is spoilt. */
bool hash_machine_code(text *image, uint64_t *hash, failure *why);

#endif
