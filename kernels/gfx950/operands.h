/* The operands' layouts in memory. A block is 32 consecutive k, which share a scale; a piece is 16 bytes. */
#ifndef GFX950_OPERANDS_H
#define GFX950_OPERANDS_H

#include "instructions.h"

constexpr u32 BLOCK_K = 32, PIECE_BYTES = 16;

/* A's type as the caller passes it, and as the MFMA takes it. */
constexpr u32 INPUT_TYPE = OP_A_TYPE(OPERATION);
constexpr u32 PRODUCT_TYPE = OP_A_ROUNDS_TO(OPERATION) ? OP_A_ROUNDS_TO(OPERATION) : INPUT_TYPE;

constexpr u32 block_pieces(u32 type) {
    return type == TYPE_BF16 ? 4 : type == TYPE_FP8 ? 2 : 1;
}

/* A load's offset is set to NOWHERE once its lane has passed the end of K, so that it gives zeros. */
template <int COUNT> DEVICE void mask_unless(bool in_range, u32 (&offsets)[COUNT]) {
    UNROLL for (u32 &offset : offsets) offset = in_range ? offset : NOWHERE;
}

/* Rows */

/* The rows of a matrix that a tile uses. rows[i] is the tile's row i, counted from `first`; it is `count` or
 * more where the tile has no such row. These are consecutive; window.h and sort.h have gathered ones. */
struct RowRange {
    static constexpr bool CONSECUTIVE = true;

    u32 first, count;

    METHOD u32 operator[](u32 row) const {
        return row;
    }
};

/* `count` rows from `first` on. An offset in any later row is past the end. */
DEVICE buffer row_buffer(const u8 *base, u32 stride, u32 first, u32 count, u32 row_bytes) {
    return make_buffer(base + u64(first) * stride, (count - 1) * stride + row_bytes);
}

template <class Rows> struct Matrix {
    buffer memory;
    Rows rows;
    u32 stride;

    METHOD Matrix(const u8 *base, u32 stride, u32 row_bytes, Rows rows)
        : memory(row_buffer(base, stride, rows.first, rows.count, row_bytes)), rows(rows), stride(stride) {}

    METHOD u32 row_offset(u32 row) const {
        return rows[row] * stride;
    }
};

template <u32 ELEMENT_TYPE, class Rows = RowRange> struct Activations : Matrix<Rows> {
    static constexpr u32 TYPE = ELEMENT_TYPE;

    METHOD Activations(const u8 *base, u32 stride, u32 blocks, Rows rows)
        : Matrix<Rows>(base, stride, blocks * block_pieces(TYPE) * PIECE_BYTES, rows) {}
};

/* Scales. In every layout, a scale's offset is its row's part plus its block's part. */

/* Packed scales come in chunks of 32 rows by 8 blocks. */
constexpr u32 CHUNK_ROWS = 32, CHUNK_BLOCKS = 8, CHUNK_BYTES = CHUNK_ROWS * CHUNK_BLOCKS;

DEVICE u32 packed_row_offset(u32 row, u32 blocks) {
    return row / CHUNK_ROWS * ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BYTES + row % 16 * 4 + row / 16 % 2;
}

constexpr u32 packed_block_offset(u32 block) {
    return block / CHUNK_BLOCKS * CHUNK_BYTES + block % 4 * 64 + block / 4 % 2 * 2;
}

/* The chunks that hold the packed scales of some rows. */
DEVICE buffer chunk_buffer(const u8 *base, u32 blocks, RowRange rows) {
    u32 stride = ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BYTES;
    return row_buffer(base, stride, rows.first / CHUNK_ROWS,
                      ceil_div(rows.first % CHUNK_ROWS + rows.count, CHUNK_ROWS), stride);
}

/* A dense A's scales, in the layout that the call chose. */
struct DenseScales {
    buffer memory, chunks; /* the same where they are packed */
    bool packed;
    u32 blocks, rows, row_stride, first_in_chunk;
    u32 sharing_log2; /* of the blocks that share a plain scale */

    METHOD DenseScales(const u8 *base, const mxfp4_kernel_args &args, RowRange range)
        : packed(INPUT_TYPE != TYPE_FP8 && args.options & OPTION_PACKED_A_SCALES), blocks(args.k / BLOCK_K),
          rows(range.count), row_stride(args.a_scale_row_stride), first_in_chunk(range.first % CHUNK_ROWS),
          sharing_log2(INPUT_TYPE == TYPE_FP8 && args.options & OPTION_A_SCALES_128 ? 2 : 0) {
        u32 row_bytes = ((blocks - 1) >> sharing_log2) + 1;
        chunks = chunk_buffer(base, blocks, range);
        memory = packed ? chunks : row_buffer(base, row_stride, range.first, rows, row_bytes);
    }

    METHOD u32 row_offset(u32 row) const {
        u32 offset = packed ? packed_row_offset(first_in_chunk + row, blocks) : row * row_stride;
        return row < rows ? offset : NOWHERE;
    }

    METHOD u32 block_offset(u32 block) const {
        return packed ? packed_block_offset(block) : block >> sharing_log2;
    }
};

/* Scales in the expert layer's workspace. Rows are apart, so that they can be gathered. Within each 8 blocks,
 * block b is next to block b + 4, since one lane multiplies both. */
template <class Rows> struct PairedScales : Matrix<Rows> {
    DEVICE u32 row_bytes(u32 blocks) {
        return ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BLOCKS;
    }

    METHOD PairedScales(const u8 *base, u32 blocks, Rows rows)
        : Matrix<Rows>(base, row_bytes(blocks), row_bytes(blocks), rows) {}

    DEVICE u32 block_offset(u32 block) {
        return block / CHUNK_BLOCKS * CHUNK_BLOCKS + block % 4 * 2 + block / 4 % 2;
    }
};

/* Weights. A row of them makes one column of the product. */

/* Packed codes come in panels of 16 rows, block after block. */
constexpr u32 PANEL_ROWS = 16, PANEL_BLOCK_BYTES = PANEL_ROWS * PIECE_BYTES;

/* Consecutive rows of packed weights. */
struct PackedWeights {
    buffer codes, scales;
    u32 blocks, first_in_chunk;

    METHOD PackedWeights(const u8 *all_codes, const u8 *all_scales, u32 blocks, RowRange rows)
        : codes(row_buffer(all_codes, blocks * PANEL_BLOCK_BYTES, rows.first / PANEL_ROWS,
                           ceil_div(rows.count, PANEL_ROWS), blocks * PANEL_BLOCK_BYTES)),
          scales(chunk_buffer(all_scales, blocks, rows)), blocks(blocks),
          first_in_chunk(rows.first % CHUNK_ROWS) {}

    /* The rows that have a tile's column, and which of them it is. */
    METHOD const PackedWeights &holding(u32) const {
        return *this;
    }

    METHOD u32 row_of(u32 column) const {
        return column;
    }
};

#endif
