/* A wave's bf16 output on its way through LDS. In a fragment, neighbouring lanes hold different rows, so each
 * would store to a cache line of its own. The wave transposes a row of fragments in a slot of LDS instead,
 * where its accesses keep their order without a barrier. */
#ifndef GFX950_LINES_H
#define GFX950_LINES_H

#include "epilogue.h"
#include "fragment.h"

/* A row of LDS as an output. */
struct LineOutput {
    void *line;

    template <int COUNT> METHOD void write(u32, const u32 (&)[COUNT], const f32x4 (&quads)[COUNT]) const {
        UNROLL for (int i = 0; i < COUNT; i++) at<u32x2>(line, quad_column(i) * 2) = quad_as_bf16(quads[i]);
    }
};

/* Each line is padded by a piece, against bank conflicts. */
constexpr u32 line_slot_bytes(u32 width) {
    return MFMA * (2 * width + PIECE_BYTES);
}

/* A slot is stored in ROUNDS rounds of a piece a lane. */
template <u32 WIDTH, u32 SLOTS> struct Lines {
    static constexpr u32 ROW_PIECES = WIDTH / 8, ROUNDS = MFMA * ROW_PIECES / WAVE;
    static constexpr u32 SLOT_BYTES = line_slot_bytes(WIDTH), LINE_BYTES = SLOT_BYTES / MFMA;
    static_assert(ROUNDS * WAVE == MFMA * ROW_PIECES, "a row of fragments must be whole rounds of pieces");

    u8 *slots = wave_slots();
    u32 offsets[ROUNDS]; /* in the output, for the first row of fragments */
    u32x4 pieces[ROUNDS];

    METHOD void aim(const MatrixOutput<> &output, u32 first_column) {
        UNROLL for (u32 i = 0; i < ROUNDS; i++) {
            u32 column = first_column + piece(i) * 8;
            offsets[i] = output.row_offset(row(i)) + (column < output.columns ? column * 2 : NOWHERE);
        }
    }

    METHOD LineOutput output(u32 slot) const {
        return {slots + slot * SLOT_BYTES + lane_row() * LINE_BYTES};
    }

    METHOD void read(u32 round, u32 slot_offset) {
        pieces[round] = at<u32x4>(slots, slot_offset + row(round) * LINE_BYTES + piece(round) * PIECE_BYTES);
    }

  private:
    DEVICE u8 *wave_slots() {
        SHARED u8 all[WAVES][SLOTS * SLOT_BYTES];
        return all[wave_index()];
    }

    /* LDS serves a read in groups of 16 lanes: in each half of the wave, the fours whose numbers have the
     * same parity of bits. Where a row has 8 pieces, a group takes the same half of rows 4 apart, which share
     * no bank. */
    static constexpr bool SPREAD = ROW_PIECES == 8;

    DEVICE u32 row(u32 round) {
        if (SPREAD)
            return round / 2 * 16 + round % 2 * 2 + lane_index() / 8 % 4 * 4 + lane_index() / 32;
        return (round * WAVE + lane_index()) / ROW_PIECES;
    }

    DEVICE u32 piece(u32 round) {
        if (SPREAD)
            return lane_index() % 8 ^ (lane_index() / 8 ^ lane_index() / 16) % 2 * 4;
        return (round * WAVE + lane_index()) % ROW_PIECES;
    }
};

struct NoBacklog {
    static constexpr int ROWS = 0, STEPS = 0;

    template <int> METHOD void step() {}
    METHOD void flush() {}
};

/* The last ROWS rows of fragments of a persistent workgroup's tile. They wait in LDS, and each stage of the
 * next tile stores one: loads return behind earlier stores, so a whole tile's would stall them for
 * microseconds. Once none is left the steps go on, past the buffer's end, which is cheaper than a branch. */
template <u32 WIDTH, int SLOTS> struct Backlog {
    typedef Lines<WIDTH, SLOTS> Own;
    static constexpr int ROWS = SLOTS, STEPS = 3 * Own::ROUNDS + 1;
    static constexpr u32 END = SLOTS * Own::SLOT_BYTES;

    Own lines; /* its pieces are those of the next row to store */
    buffer memory = make_buffer(nullptr, 0);
    u32 row_step = 0, next_slot = END + Own::SLOT_BYTES; /* both in bytes; the slot is the next to read */

    METHOD Backlog() {
        UNROLL for (u32 &offset : lines.offsets) offset = NOWHERE;
        UNROLL for (u32x4 &piece : lines.pieces) piece = 0;
    }

    /* The slots hold the output's rows from `first_row` on. */
    METHOD void begin(const MatrixOutput<> &output, u32 first_row) {
        memory = output.memory;
        row_step = output.row_offset(MFMA);
        next_slot = Own::SLOT_BYTES;
        UNROLL for (u32 i = 0; i < Own::ROUNDS; i++) {
            lines.offsets[i] = min(lines.offsets[i] + output.row_offset(first_row), NOWHERE);
            lines.read(i, 0);
        }
    }

    /* Storing a row takes STEPS steps, each short enough to hide behind an MFMA. */
    template <int STEP> METHOD void step() {
        constexpr u32 ROUND = STEP / 3;
        if constexpr (STEP == STEPS - 1) {
            next_slot = opaque(next_slot + Own::SLOT_BYTES);
        } else if constexpr (STEP % 3 == 0) {
            store<OUTPUT_POLICY>(memory, lines.offsets[ROUND], lines.pieces[ROUND]);
        } else if constexpr (STEP % 3 == 1) {
            lines.offsets[ROUND] = min(lines.offsets[ROUND] + row_step, NOWHERE);
            pin(lines.offsets[ROUND]);
        } else {
            lines.read(ROUND, min(next_slot, END - Own::SLOT_BYTES));
        }
    }

    METHOD void flush() {
        NO_UNROLL while (next_slot <= END) repeat<STEPS>([&](auto i) INLINE { step<i>(); });
    }
};

#endif
