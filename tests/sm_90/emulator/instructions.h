/* Takes the place of kernels/sm_90/instructions.h, which explains each function, by claiming its guard. */
#ifndef SM_90_INSTRUCTIONS_H
#define SM_90_INSTRUCTIONS_H

#include "machine.h"

#define DEVICE static inline
/* Leaves the driver a description of the entry point, under its name. */
#define KERNEL(suffix, threads, resident, split, Args)                                                       \
    static void ENTRY(suffix##_body)(Args);                                                                  \
    extern "C" const emulator::entry_point ENTRY(suffix) = {                                                 \
        [](const void *given) { ENTRY(suffix##_body)(*(const Args *)given); }, split,                        \
        emulator::workspace_offset<Args>()};                                                                 \
    static void ENTRY(suffix##_body)(Args args)

using emulator::barrier_arrive_after_copies, emulator::barrier_init, emulator::barrier_wait,
    emulator::cluster_arrive, emulator::cluster_wait, emulator::commit_copies, emulator::shared_base,
    emulator::start_next_launch, emulator::wait_for_previous_launch, emulator::wgmma_commit;

DEVICE unsigned thread_index() {
    return emulator::thread();
}
DEVICE unsigned workgroup_x() {
    return emulator::workgroup(0);
}
DEVICE unsigned workgroup_y() {
    return emulator::workgroup(1);
}

DEVICE unsigned workgroup_count_x() {
    return emulator::workgroups_x();
}

DEVICE unsigned shuffle_from(unsigned value, unsigned lane) {
    return emulator::exchange(&value, 1)[lane][0];
}

DEVICE unsigned shuffle_xor(unsigned value, unsigned mask) {
    return emulator::exchange(&value, 1)[thread_index() % 32 ^ mask][0];
}

DEVICE unsigned shuffle_in_quad(unsigned value, unsigned member) {
    return emulator::exchange(&value, 1)[thread_index() % 32 / 4 * 4 + member][0];
}

DEVICE unsigned lanes_where(bool condition) {
    unsigned own = condition, mask = 0;
    const emulator::words *lanes = emulator::exchange(&own, 1);
    for (int lane = 0; lane < 32; lane++)
        mask |= lanes[lane][0] << lane;
    return mask;
}

DEVICE bool any_lane(bool condition) {
    return lanes_where(condition);
}

DEVICE void sync_warp() {
    shuffle_from(0, 0);
}

/* On the chip, an election that some lanes never reach hangs. */
DEVICE bool elected() {
    const unsigned ballot = 0xE1EC7ED;
    const emulator::words *lanes = emulator::exchange(&ballot, 1);
    for (int lane = 0; lane < 32; lane++)
        if (lanes[lane][0] != ballot)
            emulator::fault("only a part of a warp held an election");
    return thread_index() % 32 == 0;
}

template <int COUNT> DEVICE void sync_some(unsigned barrier) {
    emulator::sync(barrier, COUNT);
}
template <int COUNT> DEVICE bool any_of_some(unsigned barrier, bool condition) {
    static bool votes[256][16];
    bool &shared = votes[emulator::shared_base() >> 24][barrier];
    shared |= condition;
    emulator::sync(barrier, COUNT);
    bool any = shared;
    emulator::sync(barrier, COUNT);
    shared = false;
    emulator::sync(barrier, COUNT);
    return any;
}
template <int COUNT> DEVICE void signal_some(unsigned barrier) {
    emulator::signal(barrier, COUNT);
}

/* Registers are no limit, and memory is always coherent. */
template <int COUNT> DEVICE void take_registers() {}
template <int COUNT> DEVICE void yield_registers() {}
DEVICE void publish_to_async_proxy() {}
DEVICE void publish_barriers() {}
DEVICE void wgmma_fence() {}
template <typename T> DEVICE void pin(T &) {}

DEVICE float float_from_bits(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}

DEVICE unsigned bits_of_float(float value) {
    return __builtin_bit_cast(unsigned, value);
}
DEVICE unsigned count_bits(unsigned bits) {
    return __builtin_popcount(bits);
}

DEVICE unsigned rounded_to_fp8(float value) {
    if (__builtin_isnan(value))
        return 0x7F;
    float magnitude = __builtin_fminf(__builtin_fabsf(value), 448);
    int exponent = magnitude < 0x1p-6F ? -6 : __builtin_ilogbf(magnitude);
    auto significand = (unsigned)__builtin_rintf(__builtin_ldexpf(magnitude, 3 - exponent));
    return (8 * (exponent + 6) + significand) | (bits_of_float(value) >> 24 & 0x80);
}

DEVICE unsigned pack_fp8x4(float first, float second, float third, float fourth) {
    return rounded_to_fp8(first) | rounded_to_fp8(second) << 8 | rounded_to_fp8(third) << 16 |
           rounded_to_fp8(fourth) << 24;
}

DEVICE float limit_above(float x, float limit) {
    return x > limit ? limit : x;
}

DEVICE float limit_magnitude(float x, float limit) {
    return __builtin_copysignf(limit_above(__builtin_fabsf(x), limit), x);
}

DEVICE float two_to_the(float x) {
    return __builtin_exp2f(x);
}
DEVICE float reciprocal(float x) {
    return 1 / x;
}

/* E4M3's fields, placed in an fp16, give a 256th of its value. */
DEVICE float fp8_to_fp32(unsigned bits) {
    auto half = (unsigned short)((bits & 0x80) << 8 | (bits & 0x7F) << 7);
    return (bits & 0x7F) == 0x7F ? __builtin_nanf("") : 256 * (float)__builtin_bit_cast(_Float16, half);
}

DEVICE unsigned rounded_to_bf16(float value) {
    unsigned bits = __builtin_bit_cast(unsigned, value);
    return __builtin_isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

DEVICE unsigned pack_bf16x2(float low, float high) {
    return rounded_to_bf16(low) | rounded_to_bf16(high) << 16;
}

DEVICE unsigned pack_fp16x2(float low, float high) {
    return __builtin_bit_cast(unsigned short, (_Float16)low) |
           (unsigned)__builtin_bit_cast(unsigned short, (_Float16)high) << 16;
}

DEVICE unsigned fma_bf16x2(unsigned a, unsigned b, unsigned c) {
    auto half = [&](int shift) {
        auto value = [&](unsigned pair) { return (double)float_from_bits(pair >> shift << 16); };
        return (float)(value(a) * value(b) + value(c));
    };
    return pack_bf16x2(half(0), half(16));
}

DEVICE unsigned mul_bf16x2(unsigned a, unsigned b) {
    return fma_bf16x2(a, b, 0x80008000);
}

DEVICE unsigned max_u16x2(unsigned a, unsigned b) {
    return (a >> 16 > b >> 16 ? a : b) >> 16 << 16 | ((a << 16 > b << 16 ? a : b) & 0xFFFF);
}

DEVICE unsigned pick_magnitudes(unsigned a, unsigned b, bool larger) {
    auto half = [&](int shift) {
        unsigned x = a >> shift & 0x7FFF, y = b >> shift & 0x7FFF;
        return x > 0x7F80 || y > 0x7F80 ? 0x7FFF : ((x > y) == larger ? x : y) | ((a ^ b) >> shift & 0x8000);
    };
    return half(0) | half(16) << 16;
}

DEVICE unsigned max_magnitude_bf16x2(unsigned a, unsigned b) {
    return pick_magnitudes(a, b, true);
}
DEVICE unsigned min_magnitude_bf16x2(unsigned a, unsigned b) {
    return pick_magnitudes(a, b, false);
}
DEVICE unsigned spread_half(unsigned pair, bool high) {
    return (high ? pair >> 16 : pair & 0xFFFF) * 0x10001;
}
DEVICE unsigned select_bits(unsigned mask, unsigned a, unsigned b) {
    return (a & mask) | (b & ~mask);
}

DEVICE unsigned permute_bytes(unsigned a, unsigned b, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        unsigned nibble = selector >> 4 * i,
                 byte = (a | (unsigned long long)b << 32) >> 8 * (nibble & 7) & 0xFF;
        result |= (nibble & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

template <int LENGTH> DEVICE void load_global(unsigned *to, const void *from) {
    __builtin_memcpy(to, emulator::global_memory(from, 4 * LENGTH, 4 * LENGTH), 4 * LENGTH);
}

DEVICE unsigned load_global_byte(const void *from) {
    return *(const unsigned char *)emulator::global_memory(from, 1, 1);
}

DEVICE void prefetch_to_l2(const void *from, unsigned bytes) {
    emulator::check_allocated(from, bytes, 16);
}

DEVICE unsigned load_shared(unsigned address) {
    return *(const unsigned *)emulator::shared_memory(address, 4);
}

DEVICE unsigned load_shared_byte(unsigned address) {
    return *(const unsigned char *)emulator::shared_memory(address, 1);
}

DEVICE void load_shared_x2(unsigned *to, unsigned address) {
    __builtin_memcpy(to, emulator::shared_memory(address, 8), 8);
}

DEVICE void load_shared_x4(unsigned *to, unsigned address) {
    __builtin_memcpy(to, emulator::shared_memory(address, 16), 16);
}

DEVICE void store_shared(unsigned address, unsigned value) {
    *(unsigned *)emulator::shared_memory(address, 4) = value;
}

DEVICE unsigned increment_shared(unsigned address) {
    return (*(unsigned *)emulator::shared_memory(address, 4))++;
}

DEVICE void store_shared_x4(unsigned address, const unsigned *from) {
    __builtin_memcpy(emulator::shared_memory(address, 16), from, 16);
}

DEVICE void store_shared_pair(unsigned address, float first, float second) {
    const float pair[2] = {first, second};
    __builtin_memcpy(emulator::shared_memory(address, 8), pair, 8);
}

DEVICE void load_matrices(unsigned *to, unsigned row) {
    const emulator::words *rows = emulator::exchange(&row, 1);
    unsigned lane = thread_index() % 32;
    for (unsigned i = 0; i < 4; i++)
        to[i] = ((unsigned *)emulator::shared_memory(rows[8 * i + lane / 4][0], 16))[lane % 4];
}

DEVICE void store_transposed(unsigned row, const unsigned *from) {
    const emulator::words *rows = emulator::exchange(&row, 1);
    unsigned lane = thread_index() % 32;
    for (unsigned i = 0; i < 4; i++)
        ((unsigned short *)emulator::shared_memory(rows[i / 2 * 8 + lane % 4 * 2 + i % 2][0], 16))[lane / 4] =
            from[i / 2] >> i % 2 * 16;
}

DEVICE void copy_chunk_async(unsigned to, const void *from, unsigned bytes) {
    emulator::copy_in_group(to, 16, from, bytes);
}
DEVICE void copy_chunk_or_zeros(unsigned to, const void *from, bool wanted) {
    copy_chunk_async(to, from, wanted ? 16 : 0);
}
DEVICE void copy_word_async(unsigned to, const void *from) {
    emulator::copy_in_group(to, 4, from, 4);
}

/* The emulator faults by itself if a copy that a barrier counts outlives its workgroup. */
DEVICE void wait_for_all_copies() {}

template <int PENDING> DEVICE void wait_for_copies() {
    emulator::wait_for_groups(PENDING);
    sync_warp();
}

DEVICE void barrier_arrive(unsigned barrier) {
    emulator::barrier_arrive(barrier, 0);
}
DEVICE void barrier_arrive_expecting(unsigned barrier, unsigned bytes) {
    emulator::barrier_arrive(barrier, bytes);
}

DEVICE void bulk_copy(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
    emulator::copy_later(to, emulator::global_memory(from, bytes, 16), bytes, barrier);
}

DEVICE void bulk_copy_streaming(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
    bulk_copy(to, from, bytes, barrier);
}

DEVICE unsigned in_workgroup(unsigned address, unsigned rank) {
    return rank << 24 | (address & 0xFFFFFF);
}

DEVICE void send_pair(unsigned address, float first, float second, unsigned barrier) {
    const float pair[2] = {first, second};
    emulator::copy_later(address, pair, 8, barrier);
}

DEVICE void send_four(unsigned address, const float *values, unsigned barrier) {
    emulator::copy_later(address, values, 16, barrier);
}

DEVICE void mma_bf16(float *d, const unsigned *a, const unsigned *b) {
    emulator::mma(d, a, b);
}
template <int PENDING> DEVICE void wgmma_wait() {
    emulator::wgmma_wait(PENDING);
}

DEVICE unsigned long long swizzled_rows(unsigned address) {
    return (address & 0x3FFFF) >> 4 | (1024ULL >> 4) << 32 | 1ULL << 62;
}

template <int N> DEVICE void wgmma_bf16(float *d, const unsigned *a, unsigned long long b) {
    emulator::wgmma(d, a, b, N);
}

#endif
