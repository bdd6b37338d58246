/* From a 256-byte piece of packed scales to the factors that a warp multiplies its 16 rows of codes by. Four
 * lanes need each factor, so the warp converts them once, and shares them through 256 bytes of its own. */
#ifndef SM_90_WEIGHT_SCALES_H
#define SM_90_WEIGHT_SCALES_H

#include "numbers.h"

/* A lane converts two rows, and of each the blocks lane / 8 and four further, which it gets as a pair of
 * bytes. Those past the first `blocks` become 0, a finite scale: their codes meet zeros in A. */
DEVICE void read_scale_bytes(unsigned *pairs, unsigned piece, bool odd_rows, int blocks) {
    unsigned lane = thread_index() % 32;
    load_shared_x2(pairs, piece + lane * 8);
    int own = (int)(lane / 8);
    unsigned selector = (own < blocks ? odd_rows : 4) | (own + 4 < blocks ? 2 + odd_rows : 4) << 8 | 0x4040;
    UNROLL for (unsigned i = 0; i < 2; i++) pairs[i] = permute_bytes(pairs[i], 0, selector);
}

/* The warp must meet before anybody reads them. */
DEVICE void write_factors(unsigned to, const unsigned *pairs, bool large) {
    unsigned lane = thread_index() % 32;
    UNROLL for (unsigned i = 0; i < 2; i++) {
        unsigned row = lane % 8 * 2 + i;
        store_shared(to + row % 8 * 32 + lane / 8 * 8 + row / 8 * 4,
                     large ? true_scales(pairs[i]) : folded_scales(pairs[i]));
    }
}

/* Pair 2 (b % 4) + r has, in half b / 4, the factor of block b in row g + 8 r. */
DEVICE void read_factors(unsigned *pairs, unsigned from) {
    from += thread_index() % 32 / 4 * 32;
    load_shared_x4(pairs, from);
    load_shared_x4(pairs + 4, from + 16);
}

#endif
