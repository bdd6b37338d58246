/* What the tests ask a GPU runtime behind the library's back. Each target has one probe_TARGET.c. */
#ifndef TESTS_LOAD_PROBE_H
#define TESTS_LOAD_PROBE_H

#include <stdbool.h>
#include <stdint.h>

/* Makes something other than `device` current in this thread. False where there is nothing else. */
bool probe_leave_device(int device);

/* Stands for what is current in this thread. */
uintptr_t probe_current_device(void);

/* The current device's free memory; 0 where it has none of its own. */
int64_t probe_free_device_bytes(void);

#endif
