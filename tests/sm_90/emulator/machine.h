/* A model of the parts of Hopper that the kernels rely on. It checks their logic, not their machine code.
 *
 * A cluster's threads are fibres, whose warps run in a random order. Whatever is asynchronous happens as late
 * as it may, so a missing wait gives a wrong answer. A stray address or a deadlock ends the process, with a
 * reason. */
#ifndef EMULATOR_MACHINE_H
#define EMULATOR_MACHINE_H

#include "abi.h"

namespace emulator {

struct entry_point {
    void (*body)(const void *args);
    unsigned cluster_size;
    int workspace_offset; /* within the arguments; -1 where they have no workspace */
};

template <typename Args> constexpr int workspace_offset() {
    if constexpr (requires { &Args::workspace; })
        return __builtin_offsetof(Args, workspace);
    else
        return -1;
}

/* Launches run in turn. One that was allowed to overlap may not read, until it has waited, what the launches
 * that might still be running have written. For a call's first launch that could be anything. */
struct unfinished_writes {
    bool anywhere;
    const unsigned char *workspace, *settled; /* a copy of the workspace from before those launches */
    unsigned long bytes;
};

struct launch {
    entry_point entry;
    const void *args;
    unsigned grid_x, grid_y, threads, shared_bytes;
    unfinished_writes unfinished;
};

/* Returns whether a thread started the next launch before it had waited for the previous one. */
bool run(const launch &what);
[[noreturn]] void fault(const char *reason);

/* The bytes must lie in one allocation. */
void check_allocated(const void *address, unsigned bytes, unsigned alignment);

/* The rest is for the running thread. Bits 24 and up of a shared address name a workgroup of the cluster. */
const void *global_memory(const void *address, unsigned bytes, unsigned alignment);
void wait_for_previous_launch();
void start_next_launch();
unsigned thread();
unsigned workgroup(int axis);
unsigned workgroups_x();
unsigned shared_base();
void *shared_memory(unsigned address, unsigned bytes);

inline unsigned thread_in_cluster() {
    return (shared_base() & ~0xFFFFFFU) | thread();
}

/* Each lane of the warp gives up to four words, and gets those of all. */
using words = unsigned[4];
const words *exchange(const unsigned *mine, int count);

void sync(unsigned barrier, unsigned threads);
void signal(unsigned barrier, unsigned threads);
void cluster_arrive();
void cluster_wait();

void barrier_init(unsigned barrier, unsigned arrivals);
void barrier_arrive(unsigned barrier, unsigned expected_bytes);
bool barrier_test(unsigned barrier, unsigned parity);
void barrier_wait(unsigned barrier, unsigned parity);
void copy_later(unsigned to, const void *from, unsigned bytes, unsigned barrier);

/* A thread's groups of copies. Of a copy's `size`, up to 16, all but the first `bytes` are zeros. */
void copy_in_group(unsigned to, unsigned size, const void *from, unsigned bytes);
void barrier_arrive_after_copies(unsigned barrier);
void commit_copies();
void wait_for_groups(unsigned pending);

void mma(float *d, const unsigned *a, const unsigned *b);
void wgmma(float *d, const unsigned *a, unsigned long long b, int columns);
/* a is E5M2 and b is E4M3. wgmma's sums are as short as the chip's. */
void mma_fp8(float *d, const unsigned *a, const unsigned *b);
void wgmma_fp8(float *d, const unsigned *a, unsigned long long b, int columns, bool accumulate);
void wgmma_commit();
void wgmma_wait(unsigned pending);

} // namespace emulator

#endif
