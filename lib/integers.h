/* Small integer helpers for host code. */
#ifndef MXFP4_INTEGERS_H
#define MXFP4_INTEGERS_H

#include <stdint.h>

static inline uint32_t divide_up(uint32_t value, uint32_t divisor) {
    return value ? (value - 1) / divisor + 1 : 0;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Spreads every bit of `value` over the result. */
static inline uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 32) * 0xD6E8FEB86659FD93U;
    value = (value ^ value >> 32) * 0xD6E8FEB86659FD93U;
    return value ^ value >> 32;
}

#endif
