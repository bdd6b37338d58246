/* A patch of A, 8 rows by 128 k, from memory to its place in two slabs. One warp does this, and each lane
 * rounds one block. bf16 values are copied to the very place where their result goes; codes wait in
 * registers. */
#ifndef SM_90_PATCH_H
#define SM_90_PATCH_H

#include "activations.h"

constexpr unsigned PATCH_ROWS = 8, PATCH_BLOCKS = 4;

using patch = a_pieces<4, 1>;

struct patch_place {
    unsigned address, slab_bytes;
};

DEVICE unsigned swizzled_chunk(unsigned row, unsigned chunk) {
    return row * 128 + (chunk ^ row) * 16;
}

/* The rows of A from which a lane requests a patch. */
struct patch_rows {
    unsigned rows[A_IS_QUANTIZED ? 1 : 2];
    int left; /* from the first of them to the last that A has */
};

template <class Tile>
DEVICE patch_rows find_patch_rows(const mxfp4_kernel_args &args, const Tile &tile, unsigned first_row) {
    unsigned lane = thread_index() % 32;
    if constexpr (A_IS_QUANTIZED)
        return {{row_of_a(args, tile, first_row + lane % 8)}, 0};
    else
        return {{row_of_a(args, tile, first_row + lane / 8), row_of_a(args, tile, first_row + lane / 8 + 4)},
                (int)rows_left(args, tile) - (int)(first_row + lane / 8)};
}

/* Only the first `blocks` are not zero. Rows past the last are zeros too: these copies pass L1 by, so
 * repeating a row would have every workgroup queue for the same lines of L2 many times over. */
DEVICE void request_patch(patch &registers, patch_place to, const mxfp4_kernel_args &args, patch_rows from,
                          unsigned first_block, int blocks) {
    unsigned lane = thread_index() % 32;
    if constexpr (A_IS_QUANTIZED) {
        load_piece(registers, 0, args, from.rows[0], 4 * (first_block + lane / 8), (int)(lane / 8) < blocks);
    } else {
        UNROLL for (unsigned row = lane / 8, i = 0; i < 2; i++, row += 4) {
            const unsigned char *source =
                a_row_address(args, from.rows[i]) + (first_block * 64 + lane % 8 * 16);
            UNROLL for (int slab = 0; slab < 2; slab++) copy_chunk_or_zeros(
                to.address + slab * to.slab_bytes + swizzled_chunk(row, lane % 8), source + 128 * slab,
                2 * slab + (int)(lane % 8 / 4) < blocks && (int)(4 * i) < from.left);
        }
    }
}

/* Where a lane's block is, chunk by chunk. */
struct block_place {
    unsigned chunks[4];
};

DEVICE block_place find_block(patch_place at) {
    unsigned lane = thread_index() % 32;
    unsigned block = at.address + lane / 16 * at.slab_bytes + swizzled_chunk(lane % 8, lane / 8 % 2 * 4);
    return {{block, block ^ 16, block ^ 32, block ^ 48}};
}

/* Chunk j of a block gets pair j of each of its words, which is where wgmma looks for the partners of the
 * weights that ldmatrix and unpack_codes put in a lane. The warp's copies must have landed. */
template <bool FAST = false>
DEVICE unsigned finish_patch(patch &registers, const block_place &at, unsigned options, unsigned offset = 0) {
    unsigned pairs[1][16];
    UNROLL for (unsigned word = 0; word < 4 && !A_IS_QUANTIZED; word++)
        load_shared_x4(registers.data[0] + 4 * word, at.chunks[word] + offset);
    unsigned unusual = make_operands<FAST>(pairs, registers, options);
    UNROLL for (unsigned j = 0; j < 4; j++) {
        const unsigned chunk[4] = {pairs[0][j], pairs[0][4 + j], pairs[0][8 + j], pairs[0][12 + j]};
        store_shared_x4(at.chunks[j] + offset, chunk);
    }
    return unusual;
}

#endif
