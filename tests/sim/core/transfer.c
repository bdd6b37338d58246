#include "transfer.h"

void begin_transfer(const wave *w, transfer *t) {
    t->mask = exec_mask(w);
    t->bytes = w->current->op->parameter & WIDTH_BYTES;
    t->origin = 0;
}

void taint_transfer(transfer *t, origin from) {
    if (!t->origin)
        memset(t->taint, 0, sizeof t->taint);
    t->origin = max_u32(t->origin, from);
}

static void interleave(uint32_t (*restrict to)[4], unsigned dword, const uint32_t *from, unsigned width) {
    unsigned shift = width & WIDTH_HIGH_HALF ? 16 : 0;
    uint32_t mask = low_mask(8 * (width & WIDTH_BYTES));
    EACH_LANE(lane) {
        to[lane][dword] = from[lane] >> shift & mask;
    }
}

void transfer_from_registers(const wave *w, transfer *t, unsigned reg) {
    unsigned width = w->current->op->parameter;
    for (unsigned i = 0; 4 * i < t->bytes; i++) {
        interleave(t->data, i, vector_of(w, reg + i), width);
        if (w->origins[reg + i]) {
            taint_transfer(t, w->source_origin);
            interleave(t->taint, i, taint_of(w, reg + i), width);
        }
    }
}

static void deinterleave(lanes *restrict to, const uint32_t (*from)[4], unsigned width) {
    EACH_LANE(lane) {
        to[0][lane] = from[lane][0], to[1][lane] = from[lane][1];
        to[2][lane] = from[lane][2], to[3][lane] = from[lane][3];
    }
    unsigned bits = 8 * (width & WIDTH_BYTES);
    if (bits < 32)
        EACH_LANE(lane) {
            to[0][lane] = width & WIDTH_SIGNED ? (uint32_t)sign_extend(to[0][lane], bits)
                                               : to[0][lane] & low_mask(bits);
        }
}

void transfer_to_registers(wave *w, const transfer *t, unsigned reg) {
    _Alignas(64) lanes values[4], taint[4];
    deinterleave(values, t->data, w->current->op->parameter);
    if (t->origin)
        deinterleave(taint, t->taint, w->current->op->parameter);
    for (unsigned i = 0; 4 * i < t->bytes; i++)
        write_vector(w, reg + i, t->mask, values[i], t->origin ? taint[i] : NULL, t->origin);
}
