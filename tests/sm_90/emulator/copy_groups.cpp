/* cp.async. A copy spoils its destination at once, and lands only when its thread waits for it. */
#include "machine.h"

#include <cstring>
#include <deque>
#include <map>
#include <vector>

namespace emulator {
namespace {

struct copy {
    unsigned to;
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

void copy_in_group(unsigned to, const void *from) {
    copy started = {to, {}};
    memcpy(started.data, from, sizeof started.data);
    memset(shared_memory(to, sizeof started.data), 0xFF, sizeof started.data);
    own_groups().open.push_back(started);
}

void commit_copies() {
    groups &own = own_groups();
    own.committed.emplace_back().swap(own.open);
}

void wait_for_groups(unsigned pending) {
    for (auto &waiting = own_groups().committed; waiting.size() > pending; waiting.pop_front())
        for (const copy &landed : waiting.front())
            memcpy(shared_memory(landed.to, sizeof landed.data), landed.data, sizeof landed.data);
}

} // namespace emulator
