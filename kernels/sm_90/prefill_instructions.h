/* The Hopper instructions that only prefill.h uses. Weights are E5M2 and A is E4M3. With g = lane / 4 and
 * t = lane % 4, a lane holds k = 4t to 4t + 3 of rows g and g + 8 of the weights, then the same from k = 16.
 */
#ifndef SM_90_PREFILL_INSTRUCTIONS_H
#define SM_90_PREFILL_INSTRUCTIONS_H

#include "instructions.h"

/* Ends a branch that the compiler must not merge with those of other tags. */
template <unsigned TAG> DEVICE void keep_branch(float &value) {
    asm volatile("// %1" : "+f"(value) : "n"(TAG));
}

/* Keeps an address in registers, which would otherwise be worked out again at each use. */
template <typename T> DEVICE void pin(T *&address) {
    asm volatile("" : "+l"(address));
}

/* The opposite: no register keeps what was worked out from an earlier reading. */
DEVICE unsigned reread_thread_index() {
    unsigned index;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    return index;
}

/* Atomic. Returns the word as it was. Without the bound, ptxas would pool the warp's additions, and wait for
 * the result at once. */
DEVICE unsigned increment_global(unsigned *counter) {
    unsigned before;
    asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], 0x7FFFFFFF;"
                 : "=r"(before)
                 : "l"(counter)
                 : "memory");
    return before;
}

/* A shift by 16, as a dot product, which leaves the integer pipe to permutations. */
DEVICE unsigned upper_half(unsigned word) {
    asm("dp2a.lo.u32.u32 %0, %0, 0x100, 0;" : "+r"(word));
    return word;
}

/* d (16 x 8) = a (16 x 32) x b (8 x 32). A lane holds those two runs of k of row g of b. */
DEVICE void mma_fp8(float *d, const unsigned *a, const unsigned *b) {
    asm volatile(
        "mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e4m3.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%10, %10, %10, %10};"
        : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "f"(0.0F));
}

/* As wgmma_bf16, over 32 k. It adds to d only if ACCUMULATE, and keeps about 14 bits of the sum. */
template <int N, bool ACCUMULATE> DEVICE void wgmma_fp8(float *d, const unsigned *a, unsigned long long b) {
#define WGMMA_CASE(n, operands)                                                                              \
    if constexpr (N == (n))                                                                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k32.f32.e5m2.e4m3 {" WGMMA_TEXT_##n "}, " operands  \
                                                                                             ", 1, 1;"       \
                 : WGMMA_SUMS_##n(d)                                                                         \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"((int)ACCUMULATE))
    static_assert(N <= 192 && (N % 32 == 0 || N == 8 || N == 16 || N == 48),
                  "no wgmma of that width is listed");
    WGMMA_CASE(8, "{%4,%5,%6,%7}, %8, %9");
    WGMMA_CASE(16, "{%8,%9,%10,%11}, %12, %13");
    WGMMA_CASE(32, "{%16,%17,%18,%19}, %20, %21");
    WGMMA_CASE(48, "{%24,%25,%26,%27}, %28, %29");
    WGMMA_CASE(64, "{%32,%33,%34,%35}, %36, %37");
    WGMMA_CASE(96, "{%48,%49,%50,%51}, %52, %53");
    WGMMA_CASE(128, "{%64,%65,%66,%67}, %68, %69");
    WGMMA_CASE(160, "{%80,%81,%82,%83}, %84, %85");
    WGMMA_CASE(192, "{%96,%97,%98,%99}, %100, %101");
#undef WGMMA_CASE
}

#endif
