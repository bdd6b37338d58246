/* A timing loop repeats the same launches. One whose arguments and memory are as it left them is skipped. */
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "message.h"
#include "module.h"

struct remembered_launch {
    sim_launch launch; /* owns its arguments */
    footprint touched;
    sim_counts counts;
};

static bool same_launch(const sim_launch *a, const sim_launch *b) {
    return a->argument_bytes == b->argument_bytes &&
           (a->argument_bytes == 0 || memcmp(a->arguments, b->arguments, a->argument_bytes) == 0) &&
           memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 && a->dynamic_lds_bytes == b->dynamic_lds_bytes &&
           a->waived == b->waived && a->wave_instruction_limit == b->wave_instruction_limit;
}

static remembered_launch *find(const sim_kernel *kernel, const sim_launch *launch) {
    for (size_t i = 0; i < kernel->remembered_count; i++)
        if (same_launch(&kernel->remembered[i].launch, launch))
            return &kernel->remembered[i];
    return NULL;
}

bool recall_launch(const sim_kernel *kernel, const sim_launch *launch, sim_counts *counts) {
    const remembered_launch *earlier = find(kernel, launch);
    if (!earlier || !memory_unchanged(&earlier->touched))
        return false;
    *counts = earlier->counts;
    return true;
}

void remember_launch(sim_kernel *kernel, const sim_launch *launch, const sim_counts *counts) {
    footprint touched;
    if (!memory_end_launch(&touched))
        return;
    remembered_launch *entry = find(kernel, launch);
    if (!entry) {
        kernel->remembered = resize(kernel->remembered, kernel->remembered_count + 1, sizeof *entry);
        entry = &kernel->remembered[kernel->remembered_count++];
        void *arguments = zeroed(launch->argument_bytes, 1);
        if (launch->argument_bytes)
            memcpy(arguments, launch->arguments, launch->argument_bytes);
        entry->launch = *launch;
        entry->launch.arguments = arguments;
    }
    entry->touched = touched;
    entry->counts = *counts;
}

void forget_launches(sim_kernel *kernel) {
    for (size_t i = 0; i < kernel->remembered_count; i++)
        free((void *)kernel->remembered[i].launch.arguments);
    free(kernel->remembered);
}
