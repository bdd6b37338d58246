/* A stage is 256 k of the tile. This is how its A lies in LDS, and how a workgroup reads it from memory. */
#ifndef GFX950_STAGE_H
#define GFX950_STAGE_H

#include "tile.h"

constexpr u32 STAGE_BLOCKS = CHUNK_BLOCKS;
constexpr int STAGE_STEPS = STAGE_BLOCKS / STEP_BLOCKS;
constexpr u32 LDS_BLOCK_PIECES = BF16_PRODUCT ? 4 : 1, LDS_ROW_PIECES = STAGE_BLOCKS * LDS_BLOCK_PIECES;

/* Threads that are left over in a copy write zeros to spare rows, which is cheaper than masking them. */
constexpr u32 LDS_PIECE_BYTES = ceil_div(TILE_M * LDS_ROW_PIECES, THREADS) * THREADS * PIECE_BYTES;
constexpr u32 LDS_SCALE_BYTES = BF16_PRODUCT ? 0 : ceil_div(TILE_M, WAVES *CHUNK_ROWS) * WAVES * CHUNK_BYTES;

/* A slot has its own array: clang 20 waits for every load_to_lds into the array that a read touches. */
template <int SLOT> DEVICE u8 *lds_pieces() {
    SHARED u8 pieces[LDS_PIECE_BYTES];
    return pieces;
}

template <int SLOT> DEVICE u8 *lds_scales() {
    /* The alignment puts them first in LDS, where an instruction's 16-bit offset reaches them. */
    SHARED __attribute__((aligned(CHUNK_BYTES))) u8 scales[max(LDS_SCALE_BYTES, 1)];
    return scales;
}

/* A row's pieces are permuted, so that each group of 16 lanes that ds_read_b128 serves at once (rows 0-3 and
 * 12-15 of one block with rows 4-11 of the next) finds all 64 banks. The permutation is its own inverse. */
DEVICE u32 swizzle(u32 row, u32 piece) {
    return piece ^ (BF16_PRODUCT ? row % 16 ^ (row & 4) << 1 : row / 2 % 8);
}

DEVICE u32 lds_piece_offset(u32 row, u32 piece) {
    return (row * LDS_ROW_PIECES + swizzle(row, piece)) * PIECE_BYTES;
}

/* The packed layout, permuted so that a wave can write 8 rows of bytes without conflict. */
DEVICE u32 lds_scale_offset(u32 row, u32 block) {
    return (packed_row_offset(row, STAGE_BLOCKS) + packed_block_offset(block)) ^ (block & 2) * 16;
}

/* Reads A's fragments from LDS. A lane has STAGE_STEPS blocks of each, which are LANE_PIECES pieces. */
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
            u32 block = piece / LDS_BLOCK_PIECES * STEP_BLOCKS + lane_block();
            offset = head_start(slot) +
                     lds_piece_offset(lane_row(), block * LDS_BLOCK_PIECES + piece % LDS_BLOCK_PIECES);
            if (head_start(slot))
                pin(offset);
        }
    }

    template <int SLOT> METHOD u32x4 read(int piece, int fragment) const {
        return at<u32x4>(lds_pieces<SLOT>(),
                         offsets[SLOT][piece] - head_start(SLOT) + lds_piece_offset(fragment * MFMA, 0));
    }
};

/* Deals the tile's rows out to the threads, ITEMS to a row, in as many rounds as it takes. */
template <u32 ITEMS> struct Deal {
    static constexpr int ROUND_ROWS = THREADS / ITEMS, ROUNDS = ceil_div(TILE_M, ROUND_ROWS);

    DEVICE u32 row(int round) {
        return thread_index() / ITEMS + round * ROUND_ROWS;
    }

    DEVICE u32 item() {
        return thread_index() % ITEMS;
    }
};

/* A's pieces in memory, BLOCK_PIECES to a block. Neighbouring lanes read one row, in whole cache lines.
 * Where SWIZZLED, thread t of a round gets the piece that belongs t pieces into that round's part of LDS. */
template <u32 BLOCK_PIECES, bool SWIZZLED> struct PieceReader : Deal<STAGE_BLOCKS * BLOCK_PIECES> {
    typedef Deal<STAGE_BLOCKS * BLOCK_PIECES> Rows;
    static constexpr u32 BLOCK_BYTES = BLOCK_PIECES * PIECE_BYTES;

    buffer memory;
    u32 offsets[Rows::ROUNDS];

    DEVICE u32 piece(int round) {
        return SWIZZLED ? swizzle(Rows::row(round), Rows::item()) : Rows::item();
    }

    METHOD PieceReader(const mxfp4_kernel_args &args, const Tile &tile)
        : memory(
              row_buffer(args.a, args.a_stride, tile.first_row, tile.rows, args.k / BLOCK_K * BLOCK_BYTES)) {
        UNROLL for (int i = 0; i < Rows::ROUNDS; i++) {
            offsets[i] = Rows::row(i) * args.a_stride + piece(i) * PIECE_BYTES;
        }
    }

    METHOD void clip(u32 block, u32 end_block) {
        UNROLL for (int i = 0; i < Rows::ROUNDS; i++) {
            offsets[i] = block + piece(i) / BLOCK_PIECES < end_block ? offsets[i] : NOWHERE;
        }
    }

    METHOD u32x4 read(int round, u32 block) const {
        return load<u32x4>(memory, offsets[round], block * BLOCK_BYTES);
    }
};

/* A feed brings one part of A's stages to LDS, for pipeline.h. It has:
 *   REQUESTS                          the loads that a stage takes;
 *   clip(block, end_block)            called before those of a stage that may reach the end of K;
 *   request<SLOT>(index, block)       issues one of them;
 *   deliver<SLOT>(block, end_block)   writes to LDS what they brought to registers;
 *   LOADS_TO_LDS                      for a feed of pieces: whether they bypass the registers. */

struct NoFeed {
    static constexpr int REQUESTS = 0;

    METHOD NoFeed(const mxfp4_kernel_args &, const Tile &) {}
    METHOD void clip(u32, u32) {}
    template <int SLOT> METHOD void request(int, u32) {}
    template <int SLOT> METHOD void deliver(u32, u32) {}
};

/* Scales in either layout and at any alignment, byte by byte. */
struct ScaleByteFeed : Deal<STAGE_BLOCKS> {
    static constexpr int REQUESTS = ROUNDS;

    ActivationScales source;
    u32 offsets[ROUNDS];
    u8 bytes[STAGES][ROUNDS];

    METHOD ScaleByteFeed(const mxfp4_kernel_args &args, const Tile &tile)
        : source(args.a_scale, args, tile.first_row, tile.rows) {
        UNROLL for (int i = 0; i < ROUNDS; i++) {
            offsets[i] = source.row_offset(row(i)) + source.block_offset(item());
        }
    }

    METHOD void clip(u32 block, u32 end_block) {
        retire_unless(block + item() < end_block, offsets);
    }

    template <int SLOT> METHOD void request(int round, u32 block) {
        bytes[SLOT][round] = load<u8>(source.memory, offsets[round], source.block_offset(block));
    }

    template <int SLOT> METHOD void deliver(u32, u32) {
        u8 *first = lds_scales<SLOT>() + lds_scale_offset(row(0), item());
        UNROLL for (int i = 0; i < ROUNDS; i++) first[lds_scale_offset(i * ROUND_ROWS, 0)] = bytes[SLOT][i];
    }
};

#endif
