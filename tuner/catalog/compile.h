/* Compiles configurations in the background, through the cache, and gates them. */
#ifndef TUNER_COMPILE_H
#define TUNER_COMPILE_H

#include "cache.h"
#include "catalog.h"
#include "compiler.h"

/* `yielding` compilers leave the processor to whatever is being timed. */
void start_compilers(int jobs, bool yielding);

/* Drops what has not started, and waits for the rest. */
void stop_compilers(void);

typedef enum urgency { COMPILE_LATER, COMPILE_NOW } urgency;

/* Both return whether the compilation is over, well or badly. A request can be repeated. */
bool request_compilation(configuration *kernel, urgency when);
bool is_compiled(const configuration *kernel);

void withdraw_compilation(const configuration *kernel);

/* Returns when some compilation ends, or shortly. */
void await_any_compilation(void);

typedef struct compiled {
    const char *error;  /* NULL if it compiled */
    const char *output; /* all that the compiler printed, if it did not */
    const char *path;   /* the code object */
    const char *hazard; /* NULL, or why the code may never run, whatever the limits */
    resources used;
} compiled;

/* Waits for it. */
const compiled *compile(configuration *kernel);
const compiled *compile_or_exit(configuration *kernel);

/* Covers the kernel's machine code and launch geometry. It waits for the compiler, and is 0 where that fails.
 */
uint64_t code_hash(configuration *kernel);

/* The resource gate, for a kernel that compiled: no hazard, and within the limits. */
bool passes_gate(const compiled *code, const resources *limits, failure *why);

#endif
