/* mma and wgmma. Each lane works out its own part of the result. */
#include "machine.h"

#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

namespace emulator {
namespace {

struct product {
    float *d;
    const unsigned *a;
    words a_when_issued;
    float rows[2][16];
    unsigned long long b;
    int columns;
};

struct unfinished {
    std::vector<product> open;
    std::deque<std::vector<product>> committed;
};

unfinished &own_products() {
    static std::map<unsigned, unfinished> of_threads;
    return of_threads[thread_in_cluster()];
}

void widen(float *to, unsigned pair) {
    to[0] = std::bit_cast<float>(pair << 16);
    to[1] = std::bit_cast<float>(pair & 0xFFFF0000);
}

/* The 16 k that a row's four lanes hold in two of their words. */
void gather_row(float *to, const words *lanes, unsigned row, int first_word, int second_word) {
    for (unsigned t = 0; t < 4; t++) {
        widen(to + 2 * t, lanes[4 * row + t][first_word]);
        widen(to + 2 * t + 8, lanes[4 * row + t][second_word]);
    }
}

void gather_a(float (*rows)[16], const unsigned *a) {
    const words *lanes = exchange(a, 4);
    for (int half = 0; half < 2; half++)
        gather_row(rows[half], lanes, thread() % 32 / 4, half, half + 2);
}

void add_column(float *d, const float (*rows)[16], const float *column) {
    for (int half = 0; half < 2; half++) {
        double sum = d[2 * half];
        for (int k = 0; k < 16; k++)
            sum += (double)rows[half][k] * column[k];
        d[2 * half] = (float)sum;
    }
}

void finish(const product &done) {
    if (memcmp(done.a, done.a_when_issued, sizeof(words)) != 0)
        fault("a register changed while wgmma was reading it");
    if (done.b >> 62 != 1)
        fault("only the 128-byte swizzle is modelled");
    unsigned start = (done.b & 0x3FFF) << 4, eight_rows = (done.b >> 32 & 0x3FFF) << 4;
    for (int i = 0; i < done.columns / 4; i++) {
        float column[16];
        for (unsigned chunk = 0; chunk < 2; chunk++) {
            unsigned address = start + i / 2 * eight_rows + (thread() % 4 * 2 + i % 2) * 128 + 16 * chunk;
            const auto *pairs = (const unsigned *)shared_memory(address ^ (address >> 3 & 0x70), 16);
            for (int j = 0; j < 4; j++)
                widen(column + 8 * chunk + 2 * j, pairs[j]);
        }
        add_column(done.d + i / 2 * 4 + i % 2, done.rows, column);
    }
}

} // namespace

void mma(float *d, const unsigned *a, const unsigned *b) {
    float rows[2][16], column[16];
    gather_a(rows, a);
    const words *lanes = exchange(b, 2);
    for (unsigned i = 0; i < 2; i++) {
        gather_row(column, lanes, thread() % 4 * 2 + i, 0, 1);
        add_column(d + i, rows, column);
    }
}

void wgmma(float *d, const unsigned *a, unsigned long long b, int columns) {
    product issued = {d, a, {a[0], a[1], a[2], a[3]}, {}, b, columns};
    gather_a(issued.rows, a);
    own_products().open.push_back(issued);
}

void wgmma_commit() {
    unfinished &own = own_products();
    own.committed.emplace_back().swap(own.open);
}

void wgmma_wait(unsigned pending) {
    for (auto &batches = own_products().committed; batches.size() > pending; batches.pop_front())
        for (const product &done : batches.front())
            finish(done);
    exchange(nullptr, 0);
}

} // namespace emulator
