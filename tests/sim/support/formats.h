/* A few numbers that every MFMA format holds exactly. The codes are written out, not computed by the
 * simulator. */
#ifndef SIM_FORMATS_H
#define SIM_FORMATS_H

#include <stdint.h>
#include <stdlib.h>

/* The first three have the values of cbsz and blgp. */
typedef enum { FP8, BF8, FP4 = 4, BF16, F16 } format;

static inline unsigned bits_of(format type) {
    return type == FP4 ? 4 : type >= BF16 ? 16 : 8;
}

static inline unsigned pick(unsigned limit) {
    return (unsigned)random() % limit;
}

/* Returns the code of a number that it picks. */
static inline uint32_t pick_number(format type, double *value) {
    enum { CHOICES = 6 };
    static const double values[CHOICES] = {0.5, 1, 1.5, 3, -2, -6};
    static const uint16_t codes[][CHOICES] = {[FP8] = {0x30, 0x38, 0x3C, 0x44, 0xC0, 0xCC},
                                              [BF8] = {0x38, 0x3C, 0x3E, 0x42, 0xC0, 0xC6},
                                              [FP4] = {1, 2, 3, 5, 12, 15},
                                              [BF16] = {0x3F00, 0x3F80, 0x3FC0, 0x4040, 0xC000, 0xC0C0},
                                              [F16] = {0x3800, 0x3C00, 0x3E00, 0x4200, 0xC000, 0xC600}};
    unsigned choice = pick(CHOICES);
    *value = values[choice];
    return codes[type][choice];
}

#endif
