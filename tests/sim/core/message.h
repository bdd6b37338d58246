#ifndef SIM_MESSAGE_H
#define SIM_MESSAGE_H

#include "sim.h"

/* Sets what sim_message returns, and passes the status through. */
__attribute__((format(printf, 2, 3))) sim_status report(sim_status status, const char *format, ...);

/* realloc and calloc that end the process when the host is out of memory. */
__attribute__((returns_nonnull)) void *resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *zeroed(size_t count, size_t size);

#endif
