/* What the simulator's tests share: cmocka, and compiling kernels from text. */
#ifndef SIM_TESTING_H
#define SIM_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "sim.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TABLE_TEST(text, function, row)                                                                      \
    (struct CMUnitTest) {                                                                                    \
        .name = (text), .test_func = (function), .initial_state = (void *)&(row)                             \
    }

enum { BUFFER_BYTES = 64 << 10, TEST_LDS_BYTES = 8 << 10 };

/* HIP source that is being written. */
typedef struct {
    FILE *stream;
    char *text;
    size_t bytes;
} program;

void begin_program(program *p);
/* Adds a kernel (in, out) whose body is assembly, with ';' between instructions. It starts with:
 *   s[4:5] in      s[6:7] out      s8 the workgroup      s[12:15], s[16:19] descriptors of in and out
 *   v0 the thread  v1 = 4 v0       v2 = 16 v0
 * and may use s20 to s39, v3 to v63 and a0 to a15, which are uninitialised. */
void add_assembly(program *p, const char *name, const char *body);
/* Ends the program. The image is to be freed, or NULL. `flags` are added to the build's own. */
void *compile_program(program *p, const char *flags);
sim_module *load_program(program *p, const char *flags);

/* The arguments of such a kernel: two fresh buffers of BUFFER_BYTES. Dword i of `in` is i; `out` is
 * unwritten. */
typedef struct {
    uint64_t in, out;
} buffers;

buffers new_buffers(void);
void free_buffers(buffers b);
uint32_t read_dword(uint64_t address, size_t index);

sim_status run_kernel(sim_module *module, const char *name, unsigned workgroups, unsigned waves, buffers b,
                      sim_counts *counts);
/* Fails the test with the simulator's message; or skips it, if an unvetted compiler chose an unknown
 * instruction. */
void assert_ran(sim_status status);
void assert_contains(const char *text, const char *part);

#endif
