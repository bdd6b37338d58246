/* The kernel compiler: what identifies it, and how it is run. */
#ifndef TUNER_COMPILER_H
#define TUNER_COMPILER_H

#include "family.h"

/* The line of its --version that names it. */
const char *compiler_name(void);

/* Covers its version and flags but no path, so that a cache can be carried to another checkout or machine. */
uint64_t compiler_hash(void);

/* Without the output's name. */
strings compile_command(const configuration *kernel);

/* Appends the include folder, the definitions and the family's flags. */
void add_kernel_arguments(strings *command, const configuration *kernel);

/* The host's C compiler, to which the caller appends. */
strings host_compiler_command(void);

#endif
