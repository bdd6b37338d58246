/* The Hopper instructions that only the block-scaled families use. */
#ifndef SM_90_SCALED_INSTRUCTIONS_H
#define SM_90_SCALED_INSTRUCTIONS_H

#include "instructions.h"

#include "../abi.h"

/* Of the lowest byte. E5M2 is the top half of an fp16. */
DEVICE float bf8_to_fp32(unsigned bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)(bits << 8)));
    return value;
}

/* d (64 x N) = a (64 rows) x b (N rows) over 32 bytes of k, plus d if `accumulate`. Both are descriptors. */
template <unsigned TYPE, int N>
DEVICE void wgmma_shared(float *d, unsigned long long a, unsigned long long b, bool accumulate) {
#define WGMMA_FORM(type, form, tail, n, descriptors, flag)                                                   \
    if constexpr (TYPE == (type) && N == (n))                                                                \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, " flag ", 0; wgmma.mma_async.sync.aligned.m64n" #n form     \
                 " {" WGMMA_TEXT_##n "}, " descriptors ", p, 1, 1" tail "; }"                                \
                 : WGMMA_SUMS_##n(d)                                                                         \
                 : "l"(a), "l"(b), "r"((unsigned)accumulate))
#define WGMMA_FORMS(...)                                                                                     \
    WGMMA_FORM(TYPE_FP8, "k32.f32.e4m3.e4m3", "", __VA_ARGS__);                                              \
    WGMMA_FORM(TYPE_BF8, "k32.f32.e5m2.e5m2", "", __VA_ARGS__);                                              \
    WGMMA_FORM(TYPE_BF16, "k16.f32.bf16.bf16", ", 0, 0", __VA_ARGS__)
    static_assert(N == 8 || N == 16 || N == 32 || N == 64 || N == 96 || N == 128,
                  "no wgmma of that width is listed");
    WGMMA_FORMS(8, "%4, %5", "%6");
    WGMMA_FORMS(16, "%8, %9", "%10");
    WGMMA_FORMS(32, "%16, %17", "%18");
    WGMMA_FORMS(64, "%32, %33", "%34");
    WGMMA_FORMS(96, "%48, %49", "%50");
    WGMMA_FORMS(128, "%64, %65", "%66");
#undef WGMMA_FORMS
#undef WGMMA_FORM
}

#endif
