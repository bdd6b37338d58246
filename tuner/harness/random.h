/* The seeded stream that all of a problem's randomness comes from. */
#ifndef HARNESS_RANDOM_H
#define HARNESS_RANDOM_H

#include "integers.h"

static inline uint64_t next_random(uint64_t *state) {
    return scramble(*state += 0x9E3779B97F4A7C15U);
}

static inline int random_between(uint64_t *state, int least, int most) {
    return least + (int)(next_random(state) % (most - least + 1));
}

static inline double random_fraction(uint64_t *state) {
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

#endif
