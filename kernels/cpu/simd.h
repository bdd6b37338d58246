/* Code is compiled twice, portably and for AVX2, and the processor decides at run time. Both give the same
 * bits wherever the numerical contract holds. */
#ifndef MXFP4_CPU_SIMD_H
#define MXFP4_CPU_SIMD_H

#include "common.h"

#if SIMD && defined(__x86_64__)
#include <immintrin.h>
#define HAS_AVX2_PATH 1
#define AVX2 __attribute__((target("avx2,fma")))

ALWAYS_INLINE bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#else
#define HAS_AVX2_PATH 0
#define AVX2

ALWAYS_INLINE bool has_avx2(void) {
    return false;
}
#endif

/* Defines name_entry for an ALWAYS_INLINE function, whose loops the compiler vectorises either way. */
#define VECTORIZED_ENTRY(name)                                                                               \
    AVX2 static void name##_avx2(const void *args, const unsigned workgroup[3]) {                            \
        name(args, workgroup);                                                                               \
    }                                                                                                        \
    static void name##_entry(const void *args, const unsigned workgroup[3]) {                                \
        if (has_avx2())                                                                                      \
            name##_avx2(args, workgroup);                                                                    \
        else                                                                                                 \
            name(args, workgroup);                                                                           \
    }

#endif
