/* A loaded code object and its kernels. */
#ifndef SIM_MODULE_H
#define SIM_MODULE_H

#include "instruction.h"
#include "sim.h"

/* The amdhsa kernel descriptor, as the code object stores it. */
typedef struct {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved2;
} kernel_descriptor;

/* The hidden arguments that a launch fills in. The others stay uninitialised. */
typedef enum {
    HIDDEN_BLOCK_COUNT,
    HIDDEN_GROUP_SIZE = HIDDEN_BLOCK_COUNT + 3,
    HIDDEN_REMAINDER = HIDDEN_GROUP_SIZE + 3,
    HIDDEN_DYNAMIC_LDS = HIDDEN_REMAINDER + 3,
    HIDDEN_KINDS,
} hidden_argument;

typedef struct {
    uint32_t offset, bytes;
} argument_place;

typedef struct remembered_launch remembered_launch;

struct sim_kernel {
    sim_kernel_info info;
    sim_module *module;
    kernel_descriptor descriptor;
    argument_place hidden[HIDDEN_KINDS];
    uint64_t entry, end; /* addresses in the code object */
    unsigned vgprs, agprs;

    instruction *code; /* decoded at the first launch */
    size_t code_size;
    unsigned loop_count;
    bool has_narrow_lds_access;

    remembered_launch *remembered;
    size_t remembered_count;
};

struct sim_module {
    uint8_t *elf;
    size_t elf_bytes;
    char *listing; /* disassembled at the first launch */
    int device;
    uint64_t address; /* of its copy in device memory, where kernels find their constant tables */
    sim_kernel *kernels;
    size_t kernel_count;
};

/* Reads the launch bounds and arguments of the module's kernels from its MessagePack note. */
bool read_metadata(sim_module *module, const uint8_t *note, size_t bytes);
sim_status disassemble(sim_module *module);
sim_status decode_kernel(sim_kernel *kernel);

/* A launch that is known to change nothing need not run again. */
bool recall_launch(const sim_kernel *kernel, const sim_launch *launch, sim_counts *counts);
void remember_launch(sim_kernel *kernel, const sim_launch *launch, const sim_counts *counts);
void forget_launches(sim_kernel *kernel);

#endif
