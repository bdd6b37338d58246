/* A functional, hostile simulator of gfx950 code objects: see docs/gfx950-verification.md. Not thread-safe.
 */
#ifndef SIM_H
#define SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "counts.h"

enum { SIM_LDS_BYTES = 160 * 1024, SIM_MAX_THREADS = 1024, SIM_MAX_ARGUMENT_BYTES = 4096 };

typedef enum {
    SIM_OK,
    SIM_FAULT,               /* the kernel broke a rule */
    SIM_UNKNOWN_INSTRUCTION, /* the simulator cannot judge the kernel */
    SIM_REFUSED,             /* a bad code object or launch, or no disassembler */
} sim_status;

/* Why the latest call failed. */
const char *sim_message(void);

/* Device memory. Its addresses are not host pointers, and it costs nothing until touched. */
uint64_t sim_allocate(size_t bytes, int device); /* 0 on failure */
bool sim_free(uint64_t address);
int sim_device_of(uint64_t address, size_t bytes); /* -1 unless one allocation holds the whole range */
bool sim_is_device_address(uint64_t address);      /* allocated or not */
size_t sim_allocated_bytes(int device);
/* These fail, and change nothing, unless one allocation holds the whole range. */
bool sim_write(uint64_t address, const void *source, size_t bytes);
bool sim_read(void *destination, uint64_t address, size_t bytes);
bool sim_copy(uint64_t destination, uint64_t source, size_t bytes);
bool sim_fill(uint64_t address, uint8_t value, size_t bytes);

typedef struct sim_module sim_module;
typedef struct sim_kernel sim_kernel;

/* Copies a bare ELF code object or a Clang offload bundle. Like HIP, it is told no length. */
sim_status sim_load(const void *image, int device, sim_module **loaded);
void sim_unload(sim_module *module);
sim_kernel *sim_find_kernel(sim_module *module, const char *name); /* NULL as a name finds the first */

typedef struct {
    const char *name;
    uint32_t max_threads, required_block[3]; /* zeros where any block will do */
    uint32_t lds_bytes, scratch_bytes, registers;
    uint32_t argument_bytes; /* without the hidden ones */
} sim_kernel_info;

const sim_kernel_info *sim_describe(const sim_kernel *kernel);

/* Checks that code written for the real chip, by people who could try it there, may be excused from. */
enum { SIM_WAIVE_UNCONFIRMED = 1, SIM_WAIVE_M0_WAIT_STATE = 2, SIM_WAIVE_WAIT_STATES = 4 };

typedef struct {
    uint32_t grid[3], block[3]; /* in workgroups, and in threads */
    uint32_t dynamic_lds_bytes;
    const void *arguments;
    size_t argument_bytes;
    unsigned waived;
    uint64_t wave_instruction_limit; /* past which a wave counts as hung; 0 for the default */
} sim_launch;

/* Whether the hardware would accept this launch. */
sim_status sim_validate(const sim_kernel *kernel, const sim_launch *launch);
/* Runs it to the end, and appends its counts to the file that MXFP4_SIM_COUNTS names, if any. */
sim_status sim_run(sim_kernel *kernel, const sim_launch *launch, sim_counts *counts);

#endif
