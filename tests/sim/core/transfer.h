/* The data of one memory instruction, on its way between registers, LDS and global memory. */
#ifndef SIM_TRANSFER_H
#define SIM_TRANSFER_H

#include "wave.h"

/* The `parameter` of a memory opcode: bytes a lane, and these. */
enum { WIDTH_BYTES = 0xFF, WIDTH_SIGNED = 0x100, WIDTH_HIGH_HALF = 0x200 };

enum { TRANSFER_BYTES = 16 };

typedef struct transfer {
    uint64_t mask;
    unsigned bytes; /* a lane */
    origin origin;  /* if zero, `taint` is not filled in */
    _Alignas(64) uint32_t data[LANES][TRANSFER_BYTES / 4];
    uint32_t taint[LANES][TRANSFER_BYTES / 4];
} transfer;

/* An empty transfer for the active lanes of the current instruction. */
void begin_transfer(const wave *w, transfer *t);
/* Readies `taint` to be written. */
void taint_transfer(transfer *t, origin from);
void transfer_from_registers(const wave *w, transfer *t, unsigned reg);
void transfer_to_registers(wave *w, const transfer *t, unsigned reg);

#endif
