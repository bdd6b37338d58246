/* mma and wgmma. Each lane works out its own part of the result. */
#include "machine.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

namespace emulator {
namespace {

enum class format : unsigned char { bf16, e5m2, e4m3 };

/* An instruction takes 32 bytes of each row. */
using row = std::array<float, 32>;

struct product {
    float *d;
    const unsigned *a;
    words a_when_issued;
    row rows[2];
    unsigned long long b;
    int columns;
    bool in_fp8, accumulate;
};

struct unfinished {
    std::vector<product> open;
    std::deque<std::vector<product>> committed;
};

unfinished &own_products() {
    static std::map<unsigned, unfinished> of_threads;
    return of_threads[thread_in_cluster()];
}

/* E5M2 is the top half of an fp16. E4M3's fields, placed in one, give a 256th of its value. */
float fp8_value(format type, unsigned byte) {
    static const auto values = [] {
        std::array<float, 512> all;
        for (unsigned i = 0; i < 256; i++) {
            all[i] = (float)std::bit_cast<_Float16>((unsigned short)(i << 8));
            auto half = (unsigned short)((i & 0x80) << 8 | (i & 0x7F) << 7);
            all[256 + i] = (i & 0x7F) == 0x7F ? NAN : 256 * (float)std::bit_cast<_Float16>(half);
        }
        return all;
    }();
    return values[(type == format::e4m3 ? 256 : 0) + byte];
}

/* One of a row's eight words. */
void widen(row &to, format type, unsigned index, unsigned word) {
    if (type == format::bf16) {
        to[2 * index] = std::bit_cast<float>(word << 16);
        to[2 * index + 1] = std::bit_cast<float>(word & 0xFFFF0000);
        return;
    }
    for (unsigned i = 0; i < 4; i++)
        to[4 * index + i] = fp8_value(type, word >> 8 * i & 0xFF);
}

/* What a row's four lanes hold in two of their words. */
row gather_row(format type, const words *lanes, unsigned index, int first_word, int second_word) {
    row values = {};
    for (unsigned t = 0; t < 4; t++) {
        widen(values, type, t, lanes[4 * index + t][first_word]);
        widen(values, type, 4 + t, lanes[4 * index + t][second_word]);
    }
    return values;
}

void gather_a(row *rows, format type, const unsigned *a) {
    const words *lanes = exchange(a, 4);
    for (int half = 0; half < 2; half++)
        rows[half] = gather_row(type, lanes, thread() % 32 / 4, half, half + 2);
}

float exact_sum(double sum, const row &a, const row &b, int length) {
    for (int k = 0; k < length; k++)
        sum += (double)a[k] * b[k];
    return (float)sum;
}

/* The last place that the FP8 accumulator keeps beside a term: the 13th bit below its leading one. */
float last_place(float term) {
    return std::bit_cast<float>(std::bit_cast<unsigned>(term) & 0x7F800000) * 0x1p-13F;
}

/* Every term is cut off towards zero at the largest one's last place, and the sum at its own. */
float short_sum(float earlier, const row &a, const row &b) {
    float unit = last_place(earlier);
    for (int k = 0; k < 32; k++)
        unit = std::max(unit, last_place(a[k] * b[k]));
    if (unit == 0 || !std::isfinite(unit))
        return exact_sum(earlier, a, b, 32);
    float inverse = 1 / unit;
    int units = (int)(earlier * inverse);
    for (int k = 0; k < 32; k++)
        units += (int)(a[k] * b[k] * inverse);
    return std::bit_cast<float>(std::bit_cast<unsigned>((float)units * unit) & ~0x3FFU);
}

void finish(const product &done) {
    if (memcmp(done.a, done.a_when_issued, sizeof(words)) != 0)
        fault("a register changed while wgmma was reading it");
    if (done.b >> 62 != 1)
        fault("only the 128-byte swizzle is modelled");
    unsigned start = (done.b & 0x3FFF) << 4, eight_rows = (done.b >> 32 & 0x3FFF) << 4;
    for (int i = 0; i < done.columns / 4; i++) {
        row column;
        for (unsigned chunk = 0; chunk < 2; chunk++) {
            unsigned address = start + i / 2 * eight_rows + (thread() % 4 * 2 + i % 2) * 128 + 16 * chunk;
            const auto *four = (const unsigned *)shared_memory(address ^ (address >> 3 & 0x70), 16);
            for (unsigned j = 0; j < 4; j++)
                widen(column, done.in_fp8 ? format::e4m3 : format::bf16, 4 * chunk + j, four[j]);
        }
        for (int half = 0; half < 2; half++) {
            float &sum = done.d[i / 2 * 4 + i % 2 + 2 * half], earlier = done.accumulate ? sum : 0;
            sum = done.in_fp8 ? short_sum(earlier, done.rows[half], column)
                              : exact_sum(earlier, done.rows[half], column, 16);
        }
    }
}

void multiply_in_warp(float *d, const unsigned *a, const unsigned *b, bool in_fp8) {
    row rows[2];
    gather_a(rows, in_fp8 ? format::e5m2 : format::bf16, a);
    const words *lanes = exchange(b, 2);
    for (unsigned i = 0; i < 2; i++) {
        row column = gather_row(in_fp8 ? format::e4m3 : format::bf16, lanes, thread() % 4 * 2 + i, 0, 1);
        for (unsigned half = 0; half < 2; half++)
            d[i + 2 * half] = exact_sum(d[i + 2 * half], rows[half], column, in_fp8 ? 32 : 16);
    }
}

void issue(float *d, const unsigned *a, unsigned long long b, int columns, bool in_fp8, bool accumulate) {
    product issued = {d, a, {a[0], a[1], a[2], a[3]}, {}, b, columns, in_fp8, accumulate};
    gather_a(issued.rows, in_fp8 ? format::e5m2 : format::bf16, a);
    own_products().open.push_back(issued);
}

} // namespace

void mma(float *d, const unsigned *a, const unsigned *b) {
    multiply_in_warp(d, a, b, false);
}

void mma_fp8(float *d, const unsigned *a, const unsigned *b) {
    std::fill_n(d, 4, 0.0F);
    multiply_in_warp(d, a, b, true);
}

void wgmma(float *d, const unsigned *a, unsigned long long b, int columns) {
    issue(d, a, b, columns, false, true);
}

void wgmma_fp8(float *d, const unsigned *a, unsigned long long b, int columns, bool accumulate) {
    issue(d, a, b, columns, true, accumulate);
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
