/* Where the operands lie. A block is 32 consecutive k, and a piece is 16 bytes. */
#ifndef GFX950_OPERANDS_H
#define GFX950_OPERANDS_H

#include "instructions.h"

constexpr u32 BLOCK_K = 32, PIECE_BYTES = 16;

/* Packed scales come in chunks of 32 rows by 8 blocks. */
constexpr u32 CHUNK_ROWS = 32, CHUNK_BLOCKS = 8, CHUNK_BYTES = CHUNK_ROWS * CHUNK_BLOCKS;

/* The call, with N and K as constants where they are compiled in. */
DEVICE mxfp4_kernel_args with_fixed_shape(mxfp4_kernel_args args) {
#ifdef FIXED_K
    args.n = FIXED_N;
    args.k = FIXED_K;
#endif
    return args;
}

/* A packed scale's offset is a row's part plus a block's part. */
DEVICE u32 packed_row_offset(u32 row, u32 blocks) {
    return row / CHUNK_ROWS * ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BYTES + row % 16 * 4 + row / 16 % 2;
}

constexpr u32 packed_block_offset(u32 block) {
    return block / CHUNK_BLOCKS * CHUNK_BYTES + block % 4 * 64 + block / 4 % 2 * 2;
}

/* `rows` rows from `first_row` on. An offset in any later row is past the end. */
DEVICE buffer row_buffer(const u8 *base, u32 stride, u32 first_row, u32 rows, u32 row_bytes) {
    return make_buffer(base + u64(first_row) * stride, (rows - 1) * stride + row_bytes);
}

/* The chunks that hold those rows' packed scales. */
DEVICE buffer chunk_buffer(const u8 *base, u32 blocks, u32 first_row, u32 rows) {
    u32 stride = ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BYTES;
    return row_buffer(base, stride, first_row / CHUNK_ROWS,
                      ceil_div(first_row % CHUNK_ROWS + rows, CHUNK_ROWS), stride);
}

/* The scales of some rows of A, in the layout that the call chose. */
struct ActivationScales {
    buffer memory;
    bool packed;
    u32 blocks, rows, row_stride, first_in_chunk;

    METHOD ActivationScales(const u8 *base, const mxfp4_kernel_args &args, u32 first_row, u32 rows)
        : packed(args.options & OPTION_PACKED_A_SCALES), blocks(args.k / BLOCK_K), rows(rows),
          row_stride(args.a_scale_row_stride), first_in_chunk(first_row % CHUNK_ROWS) {
        memory = packed ? chunk_buffer(base, blocks, first_row, rows)
                        : row_buffer(base, row_stride, first_row, rows, blocks);
    }

    METHOD u32 row_offset(u32 row) const {
        u32 offset = packed ? packed_row_offset(first_in_chunk + row, blocks) : row * row_stride;
        return row < rows ? offset : NOWHERE;
    }

    METHOD u32 block_offset(u32 block) const {
        return packed ? packed_block_offset(block) : block;
    }
};

/* K's tail: a lane that has passed the last block loads zeros from then on. */
template <int COUNT> DEVICE void retire_unless(bool live, u32 (&offsets)[COUNT]) {
    UNROLL for (u32 &offset : offsets) offset = live ? offset : NOWHERE;
}

#endif
