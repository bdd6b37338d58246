/* A stage is 256 k of the tile. This is how its A lies in LDS, and how a wave reads it from there. */
#ifndef GFX950_STAGE_H
#define GFX950_STAGE_H

#include "fragment.h"

constexpr u32 THREADS = WAVES * WAVE;
constexpr u32 STAGE_BLOCKS = CHUNK_BLOCKS;
constexpr int STAGE_STEPS = STAGE_BLOCKS / STEP_BLOCKS;
constexpr u32 LDS_BLOCK_PIECES = block_pieces(PRODUCT_TYPE), LDS_ROW_PIECES = STAGE_BLOCKS * LDS_BLOCK_PIECES;

/* Threads that are left over in a copy write zeros to spare rows, which is cheaper than masking them. */
constexpr u32 LDS_PIECE_BYTES = ceil_div(TILE_M * LDS_ROW_PIECES, THREADS) * THREADS * PIECE_BYTES;
constexpr u32 LDS_SCALE_BYTES = BF16_PRODUCT ? 0 : ceil_div(TILE_M, CHUNK_ROWS *WAVES) * WAVES * CHUNK_BYTES;

/* A slot has its own array: clang 20 waits for every load_to_lds into the array that a read touches. The
 * alignments put the scales first in LDS and the pieces next, where an instruction's 16-bit offset reaches.
 */
template <int SLOT> DEVICE u8 *lds_pieces() {
    SHARED __attribute__((aligned(CHUNK_BYTES / 2))) u8 pieces[LDS_PIECE_BYTES];
    return pieces;
}

template <int SLOT> DEVICE u8 *lds_scales() {
    SHARED __attribute__((aligned(CHUNK_BYTES))) u8 scales[max(LDS_SCALE_BYTES, 1)];
    return scales;
}

/* A row's pieces are permuted, so that each group of 16 lanes that ds_read_b128 serves at once (rows 0-3 and
 * 12-15 of one block with rows 4-11 of the next) finds all 64 banks. The permutation is its own inverse. */
DEVICE u32 swizzle(u32 row, u32 piece) {
    return piece ^ (BF16_PRODUCT ? row % 16 ^ (row & 4) << 1 : FP8_PRODUCT ? row % 16 : row / 2 % 8);
}

DEVICE u32 lds_piece_offset(u32 row, u32 piece) {
    return (row * LDS_ROW_PIECES + swizzle(row, piece)) * PIECE_BYTES;
}

/* The packed layout, permuted so that a wave can write 8 rows of bytes without conflict. */
DEVICE u32 lds_scale_offset(u32 row, u32 block) {
    return (packed_row_offset(row, STAGE_BLOCKS) + packed_block_offset(block)) ^ (block & 2) * 16;
}

/* Reads A's fragments from LDS. Of each step, a lane has a whole block of FP4 or bf16; of FP8, a piece
 * from each half. */
struct OperandReader {
    static constexpr int LANE_PIECES = STAGE_STEPS * LDS_BLOCK_PIECES;

    u32 offsets[STAGES][LANE_PIECES];

    /* An instruction's offset has 16 bits. Slots beyond them get registers that hold most of their address,
     * or clang spends an addition on every read. */
    static constexpr u32 head_start(int slot) {
        return (slot + 1) * LDS_PIECE_BYTES > 48 * 1024 ? slot * LDS_PIECE_BYTES : 0;
    }

    METHOD OperandReader() {
        UNROLL for (int i = 0; i < STAGES * LANE_PIECES; i++) {
            u32 slot = i / LANE_PIECES, piece = i % LANE_PIECES, &offset = offsets[slot][piece];
            u32 in_row = BF16_PRODUCT ? (piece / 4 * STEP_BLOCKS + lane_block()) * 4 + piece % 4
                                      : piece * STEP_BLOCKS + lane_block();
            offset = head_start(slot) + lds_piece_offset(lane_row(), in_row);
            if (head_start(slot))
                pin(offset);
        }
    }

    /* A fragment's operand for the stage's MFMA of that index. */
    template <int SLOT> METHOD Operand read(int index, int fragment) const {
        constexpr int PIECES = sizeof(Operand) / PIECE_BYTES;
        u32x4 pieces[PIECES];
        UNROLL for (int i = 0; i < PIECES; i++) pieces[i] = read_piece<SLOT>(index * PIECES + i, fragment);
        return bits_as<Operand>(pieces);
    }

  private:
    template <int SLOT> METHOD u32x4 read_piece(int piece, int fragment) const {
        return at<u32x4>(lds_pieces<SLOT>(),
                         offsets[SLOT][piece] - head_start(SLOT) + lds_piece_offset(fragment * MFMA, 0));
    }
};

#endif
