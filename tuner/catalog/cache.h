/* The kernel cache, which any number of tuners can share. An entry is a code object, NAME-KEY.o, and files
 * whose names add an ending to that. */
#ifndef TUNER_CACHE_H
#define TUNER_CACHE_H

#include "family.h"

/* On the cpu target, the shared object that a worker loads. */
#define LOADABLE_ENDING ".so"

/* MXFP4_CACHE, or else build/cache. It is made on first use. */
const char *cache_folder(void);

/* Where the kernel's code object is, or will be. The caller frees it. */
char *cache_path(const configuration *kernel);
bool cache_has(const char *path);

/* Runs a compile_command, which it extends, and fills the entry. `output` gets what the compiler printed.
 * A failure is not cached, since its cause may pass. */
bool cache_compile(strings *command, const char *path, text *output, failure *why);

/* Of an entry that is there. The caller frees the text. */
text cached_compiler_output(const char *path);
uint64_t cached_code_hash(const char *path);

#endif
