/* The Hopper instructions that only the quantiser uses. */
#ifndef SM_90_QUANTIZE_INSTRUCTIONS_H
#define SM_90_QUANTIZE_INSTRUCTIONS_H

#include "instructions.h"

BINARY_INSTRUCTION(add_bf16x2, "add.rn.bf16x2")
BINARY_INSTRUCTION(min_u16x2, "min.u16x2")

/* Unlike a mask, this leaves the integer pipe free. */
DEVICE unsigned abs_bf16x2(unsigned pair) {
    asm("abs.bf16x2 %0, %0;" : "+r"(pair));
    return pair;
}

/* As permute_bytes, but each chosen byte becomes 0xFF if its top bit is set, and else 0. */
DEVICE unsigned permute_signs(unsigned a, unsigned b, unsigned selector) {
    return permute_bytes(a, b, selector | 0x8888);
}

/* Its relative error is at most 2^-22. */
DEVICE float reciprocal_root(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* Its relative error is at most 2^-11. */
DEVICE float rough_tanh(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE void sync_workgroup(unsigned threads) {
    asm volatile("bar.sync 0, %0;" ::"r"(threads) : "memory");
}

template <int LENGTH> DEVICE void store_global(void *to, const unsigned *from) {
    if constexpr (LENGTH == 1)
        asm volatile("st.global.u32 [%0], %1;" ::"l"(to), "r"(from[0]));
    else if constexpr (LENGTH == 2)
        asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(from[0]), "r"(from[1]));
    else
        asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(from[0]), "r"(from[1]),
                     "r"(from[2]), "r"(from[3]));
}

#endif
