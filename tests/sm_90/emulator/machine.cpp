/* Threads, barriers and shared memory. */
#undef _FORTIFY_SOURCE /* which forbids jumping between stacks */
#include "machine.h"

#include <csetjmp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <random>
#include <ucontext.h>
#include <vector>

namespace emulator {
namespace {

constexpr unsigned SHARED_START = 1024, STACK_BYTES = 32 << 10, MAX_THREADS = 16 * 1024;

struct meeting {
    unsigned arrived, generation;
};

struct fibre {
    jmp_buf place;
    unsigned rank, index, cluster_generation;
    bool started, ended, waited;
    const unsigned *watched; /* it sleeps while (*watched & mask) == value */
    unsigned mask, value;
};

struct warp {
    meeting lanes;
    words mail[2][32];
};

struct shared_barrier {
    unsigned arrivals, missing, phase;
    int bytes;
};

struct transfer {
    unsigned to, barrier;
    std::vector<unsigned char> bytes;
};

struct workgroup_state {
    std::vector<unsigned char> memory;
    std::vector<warp> warps;
    meeting named[16];
    unsigned running;
};

struct {
    const launch *what;
    unsigned first_x, y;
    bool as_racecheck;
    std::vector<workgroup_state> workgroups;
    std::vector<fibre> fibres;
    std::map<unsigned, shared_barrier> barriers;
    std::deque<transfer> transfers;
    meeting everyone, waiting;
} cluster;

fibre *self;
jmp_buf scheduler;
bool started_next_early;

void sleep_while(const unsigned *watched, unsigned mask, unsigned value) {
    self->watched = watched;
    self->mask = mask;
    self->value = value;
    if (!_setjmp(self->place))
        _longjmp(scheduler, 1);
}

unsigned arrive(meeting &at, unsigned expected) {
    unsigned generation = at.generation;
    if (++at.arrived == expected)
        at = {0, generation + 1};
    return generation;
}

void meet(meeting &at, unsigned expected) {
    sleep_while(&at.generation, ~0U, arrive(at, expected));
}

void fibre_main() {
    cluster.what->entry.body(cluster.what->args);
    self->ended = true;
    cluster.workgroups[self->rank].running--;
    _longjmp(scheduler, 1);
}

void start_fibre() {
    static char stacks[MAX_THREADS][STACK_BYTES];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[self - cluster.fibres.data()], 0, STACK_BYTES};
    makecontext(&context, fibre_main, 0);
    self->started = true;
    setcontext(&context);
}

bool resume(fibre &next) {
    if (next.ended || (next.watched && (*next.watched & next.mask) == next.value))
        return false;
    self = &next;
    if (_setjmp(scheduler))
        return true;
    if (self->started)
        _longjmp(self->place, 1);
    start_fibre();
    return true;
}

shared_barrier &barrier_at(unsigned address) {
    auto found = cluster.barriers.find(address);
    if (found == cluster.barriers.end())
        fault("a barrier was used before it was set up");
    return found->second;
}

void settle(shared_barrier &barrier) {
    if (barrier.missing == 0 && barrier.bytes == 0)
        barrier = {barrier.arrivals, barrier.arrivals, barrier.phase + 1, 0};
}

unsigned char *shared_bytes(unsigned address, unsigned bytes) {
    unsigned rank = address >> 24, offset = (address & 0xFFFFFF) - SHARED_START;
    if (rank >= cluster.workgroups.size() || 1ULL * offset + bytes > cluster.what->shared_bytes)
        fault("an access lies outside shared memory");
    if (address % (bytes < 16 ? bytes : 16))
        fault("an access to shared memory is misaligned");
    if (!cluster.workgroups[rank].running)
        fault("a write arrived after its workgroup had ended");
    return cluster.workgroups[rank].memory.data() + offset;
}

void land_transfer() {
    const transfer &oldest = cluster.transfers.front();
    memcpy(shared_bytes(oldest.to, oldest.bytes.size()), oldest.bytes.data(), oldest.bytes.size());
    shared_barrier &barrier = barrier_at(oldest.barrier);
    barrier.bytes -= (int)oldest.bytes.size();
    settle(barrier);
    cluster.transfers.pop_front();
}

/* A warp runs until it blocks, so that some get far ahead of others. */
bool run_warp(size_t index) {
    for (bool any = false;;) {
        bool moved = false;
        for (unsigned lane = 0; lane < 32; lane++)
            moved |= resume(cluster.fibres[32 * index + lane]);
        if (!moved)
            return any;
        any = true;
    }
}

void create_cluster(const launch &what, unsigned index, bool as_racecheck) {
    workgroup_state fresh = {std::vector<unsigned char>(what.shared_bytes, 0xFF),
                             std::vector<warp>(what.threads / 32),
                             {},
                             what.threads};
    cluster = {&what,
               index % what.grid_x,
               index / what.grid_x,
               as_racecheck,
               {what.entry.cluster_size, fresh},
               {},
               {},
               {},
               {},
               {}};
    cluster.fibres.resize(what.entry.cluster_size * what.threads);
    for (unsigned i = 0; i < cluster.fibres.size(); i++) {
        cluster.fibres[i].rank = i / what.threads;
        cluster.fibres[i].index = i % what.threads;
    }
}

void run_cluster(const launch &what, unsigned index, bool as_racecheck) {
    static std::minstd_rand random;
    create_cluster(what, index, as_racecheck);
    size_t warps = cluster.fibres.size() / 32;
    for (;;) {
        size_t first = random() % warps, tried = 0;
        while (tried < warps && !run_warp((first + tried) % warps))
            tried++;
        if (tried < warps)
            continue;
        if (cluster.transfers.empty())
            break;
        do /* small ones come in thousands */
            land_transfer();
        while (!cluster.transfers.empty() && cluster.transfers.front().bytes.size() < 16);
    }
    for (const workgroup_state &state : cluster.workgroups)
        if (state.running)
            fault(as_racecheck ? "deadlock, at least under racecheck" : "deadlock");
}

} // namespace

void fault(const char *reason) {
    fprintf(stderr, "sm_90 emulator: %s\n", reason);
    abort();
}

bool run(const launch &what) {
    started_next_early = false;
    if (what.threads % 32 || what.threads > 1024 || what.grid_x % what.entry.cluster_size)
        fault("the launch's geometry is illegal");
    if (what.entry.cluster_size > 1)
        run_cluster(what, 0, true);
    for (unsigned index = 0; index < what.grid_x * what.grid_y; index += what.entry.cluster_size)
        run_cluster(what, index, false);
    return started_next_early;
}

const void *global_memory(const void *address, unsigned bytes, unsigned alignment) {
    check_allocated(address, bytes, alignment);
    const unfinished_writes &unfinished = cluster.what->unfinished;
    uintptr_t offset = (uintptr_t)address - (uintptr_t)unfinished.workspace;
    if (!self->waited && (unfinished.anywhere || (offset < unfinished.bytes &&
                                                  memcmp(address, unfinished.settled + offset, bytes) != 0)))
        fault("a read came before the wait for the previous launch");
    return address;
}

void wait_for_previous_launch() {
    self->waited = true;
}

/* A call's second launch relies on this: it reads weights without waiting. */
void start_next_launch() {
    if (!self->waited && cluster.what->unfinished.anywhere)
        fault("the next launch was started before the wait for the previous call");
    started_next_early |= !self->waited;
}

unsigned thread() {
    return self->index;
}

unsigned workgroup(int axis) {
    return axis ? cluster.y : cluster.first_x + self->rank;
}

unsigned workgroups_x() {
    return cluster.what->grid_x;
}

unsigned shared_base() {
    return self->rank << 24 | SHARED_START;
}

void *shared_memory(unsigned address, unsigned bytes) {
    return shared_bytes(self->rank << 24 | (address & 0xFFFFFF), bytes);
}

const words *exchange(const unsigned *mine, int count) {
    warp &ours = cluster.workgroups[self->rank].warps[self->index / 32];
    words *mail = ours.mail[ours.lanes.generation % 2];
    for (int i = 0; i < count; i++)
        mail[self->index % 32][i] = mine[i];
    meet(ours.lanes, 32);
    return mail;
}

void sync(unsigned barrier, unsigned threads) {
    meet(cluster.workgroups[self->rank].named[barrier], threads);
}

void signal(unsigned barrier, unsigned threads) {
    arrive(cluster.workgroups[self->rank].named[barrier], threads);
}

void cluster_arrive() {
    self->cluster_generation = arrive(cluster.everyone, cluster.fibres.size());
}

/* The chip waits for all arrivals, and compute-sanitizer's racecheck for all waits too. */
void cluster_wait() {
    sleep_while(&cluster.everyone.generation, ~0U, self->cluster_generation);
    if (cluster.as_racecheck)
        meet(cluster.waiting, cluster.fibres.size());
}

void barrier_init(unsigned barrier, unsigned arrivals) {
    shared_bytes(barrier, 8);
    cluster.barriers[barrier] = {arrivals, arrivals, 0, 0};
}

void barrier_arrive(unsigned barrier, unsigned expected_bytes) {
    shared_bytes(barrier, 8);
    shared_barrier &state = barrier_at(barrier);
    if (state.missing-- == 0)
        fault("a barrier had too many arrivals");
    state.bytes += (int)expected_bytes;
    settle(state);
}

bool barrier_test(unsigned barrier, unsigned parity) {
    return barrier_at(barrier).phase % 2 != parity;
}

void barrier_wait(unsigned barrier, unsigned parity) {
    sleep_while(&barrier_at(barrier).phase, 1, parity);
}

/* What it overwrites is lost at once. */
void copy_later(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
    const auto *first = (const unsigned char *)from;
    barrier_at(barrier);
    memset(shared_bytes(to, bytes), 0xFF, bytes);
    cluster.transfers.push_back({to, barrier, {first, first + bytes}});
}

} // namespace emulator
