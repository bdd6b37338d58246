/* Compiles configurations in the background, through a cache that any number of tuners can share, and
 * gates them on what the compiler says they use. */
#ifndef TUNER_COMPILE_H
#define TUNER_COMPILE_H

#include "catalog.h"

/* The line of the kernel compiler's --version that names it. */
const char *compiler_name(void);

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
    resources used;
} compiled;

/* Waits for it. */
const compiled *compile(configuration *kernel);
const compiled *compile_or_exit(configuration *kernel);

/* On the cpu target, the shared object that a worker loads is at this path with this ending added. */
#define LOADABLE_ENDING ".so"

bool passes_gate(const resources *used, const resources *limits, failure *why);

typedef char resources_text[128];
const char *format_resources(const resources *used, resources_text out);

/* Appends the include folder, the definitions and the family's flags. */
void add_kernel_arguments(strings *command, const configuration *kernel);

/* HOST_CC, to which the caller appends. */
strings host_compiler_command(void);

#endif
