/* cp.async. A copy spoils its destination at once, and lands only when a thread waits for it. */
#include "machine.h"

#include <cstring>
#include <deque>
#include <map>
#include <vector>

namespace emulator {
namespace {

struct copy {
    unsigned to, size;
    words data;
};

struct groups {
    std::vector<copy> open;
    std::deque<std::vector<copy>> committed;
};

/* A thread leaves only empty groups behind, which do its successors no harm. */
groups &own_groups() {
    static std::map<unsigned, groups> of_threads;
    return of_threads[thread_in_cluster()];
}

} // namespace

void copy_in_group(unsigned to, unsigned size, const void *from, unsigned bytes) {
    copy started = {to, size, {}};
    if (bytes)
        memcpy(started.data, global_memory(from, bytes, size), bytes);
    memset(shared_memory(to, size), 0xFF, size);
    own_groups().open.push_back(started);
}

void barrier_arrive_after_copies(unsigned barrier) {
    unsigned bytes = 0;
    for (const copy &started : own_groups().open) {
        copy_later(started.to, started.data, started.size, barrier);
        bytes += started.size;
    }
    own_groups().open.clear();
    barrier_arrive(barrier, bytes);
}

void commit_copies() {
    groups &own = own_groups();
    own.committed.emplace_back().swap(own.open);
}

void wait_for_groups(unsigned pending) {
    for (auto &waiting = own_groups().committed; waiting.size() > pending; waiting.pop_front())
        for (const copy &landed : waiting.front())
            memcpy(shared_memory(landed.to, landed.size), landed.data, landed.size);
}

} // namespace emulator
