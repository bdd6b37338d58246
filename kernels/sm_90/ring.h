/* Rings of slots in shared memory. */
#ifndef SM_90_RING_H
#define SM_90_RING_H

#include "numbers.h"

/* A place in a ring of SLOTS, and the parity of the laps so far. */
template <unsigned SLOTS, bool LAPS> struct ring_cursor {
    unsigned slot, parity;
};

template <unsigned SLOTS, bool LAPS> DEVICE void advance(ring_cursor<SLOTS, LAPS> &cursor, unsigned slots) {
    cursor.slot += slots;
    if (LAPS && cursor.slot >= SLOTS) {
        cursor.slot -= SLOTS;
        cursor.parity ^= 1;
    }
}

#endif
