/* Weights between the layouts that checkpoints use and the packed one, in host memory. */
#include "checks.h"

enum {
    BLOCK_VALUES = 32,
    BLOCK_BYTES = 16,
    GGUF_BLOCK_BYTES = 17,
    CODE_TILE_ROWS = 16,
    SCALE_TILE_ROWS = 32,
    SCALE_TILE_BLOCKS = 8,
    SCALE_OF_ONE = 127
};

/* One block of weights: its index in a checkpoint, and its byte offsets in the packed layout. */
typedef struct block_place {
    size_t index, packed_codes, packed_scale;
} block_place;

/* A GGUF tensor holds its scales among its codes, and leaves that side's scale pointer null. */
typedef struct buffers {
    const uint8_t *from_codes, *from_scales;
    uint8_t *to_codes, *to_scales;
} buffers;

typedef void block_mover(buffers io, block_place at);

static inline block_place place_of(size_t row, size_t block, size_t blocks) {
    size_t scale_tile = row / 32 * 32 * round_up(blocks, SCALE_TILE_BLOCKS) + block / 8 * 256;
    return (block_place){
        .index = row * blocks + block,
        .packed_codes = (row / 16 * blocks + block) * 256 + row % 16 * 16,
        .packed_scale = scale_tile + block % 4 * 64 + row % 16 * 4 + block / 4 % 2 * 2 + row / 16 % 2,
    };
}

/* Goes by patches of 16 rows and 8 blocks, which use whole cache lines on both sides. It is inlined so
 * that each mover is too. */
__attribute__((always_inline)) static inline void move_blocks(int64_t n, int64_t k, buffers io,
                                                              block_mover *move) {
    size_t rows = (size_t)n, blocks = (size_t)k / BLOCK_VALUES;
    for (size_t first_row = 0; first_row < rows; first_row += CODE_TILE_ROWS) {
        size_t end_row = smaller(first_row + CODE_TILE_ROWS, rows);
        for (size_t first_block = 0; first_block < blocks; first_block += SCALE_TILE_BLOCKS) {
            size_t end_block = smaller(first_block + SCALE_TILE_BLOCKS, blocks);
            for (size_t row = first_row; row < end_row; row++)
                for (size_t block = first_block; block < end_block; block++)
                    move(io, place_of(row, block, blocks));
        }
    }
}

static inline void pack_block(buffers io, block_place at) {
    memcpy(io.to_codes + at.packed_codes, io.from_codes + at.index * BLOCK_BYTES, BLOCK_BYTES);
    io.to_scales[at.packed_scale] = io.from_scales[at.index];
}

static inline void unpack_block(buffers io, block_place at) {
    memcpy(io.to_codes + at.index * BLOCK_BYTES, io.from_codes + at.packed_codes, BLOCK_BYTES);
    io.to_scales[at.index] = io.from_scales[at.packed_scale];
}

/* GGUF's byte j holds elements j and j + 16. So its little-endian word j holds, from the lowest nibble up,
 * elements 2j, 2j + 16, 2j + 1 and 2j + 17: the nibbles of our bytes j and j + 8. Written as loops over
 * bytes, this ran at a third of the speed. */
typedef uint16_t gguf_words __attribute__((vector_size(BLOCK_BYTES)));
typedef uint8_t half_block __attribute__((vector_size(BLOCK_BYTES / 2)));

static inline void pack_gguf_block(buffers io, block_place at) {
    const uint8_t *block = io.from_codes + at.index * GGUF_BLOCK_BYTES;
    gguf_words words;
    memcpy(&words, block + 1, sizeof words);
    half_block halves[2] = {
        __builtin_convertvector((words & 0x0F) | (words >> 4 & 0xF0), half_block),
        __builtin_convertvector((words >> 4 & 0x0F) | (words >> 8 & 0xF0), half_block),
    };
    memcpy(io.to_codes + at.packed_codes, halves, sizeof halves);
    io.to_scales[at.packed_scale] = block[0];
}

static inline void unpack_gguf_block(buffers io, block_place at) {
    uint8_t *block = io.to_codes + at.index * GGUF_BLOCK_BYTES;
    half_block halves[2];
    memcpy(halves, io.from_codes + at.packed_codes, sizeof halves);
    gguf_words first = __builtin_convertvector(halves[0], gguf_words);
    gguf_words second = __builtin_convertvector(halves[1], gguf_words);
    gguf_words words = (first & 0x0F) | (second & 0x0F) << 4 | (first & 0xF0) << 4 | (second & 0xF0) << 8;
    memcpy(block + 1, &words, sizeof words);
    block[0] = io.from_scales[at.packed_scale];
}

static size_t packed_code_bytes(int64_t n, int64_t k) {
    return round_up((size_t)n, CODE_TILE_ROWS) * (size_t)k / 2;
}

static size_t packed_scale_bytes(int64_t n, int64_t k) {
    return round_up((size_t)n, SCALE_TILE_ROWS) * round_up((size_t)k / BLOCK_VALUES, SCALE_TILE_BLOCKS);
}

/* Padding never reaches a result here, but zeros at a scale of one make the output reproducible, and safe
 * for other readers of this layout. The real blocks are then written over it. */
static void fill_padding(int64_t n, int64_t k, uint8_t *codes, uint8_t *scales) {
    size_t whole_tiles = packed_code_bytes(n / CODE_TILE_ROWS * CODE_TILE_ROWS, k);
    memset(codes + whole_tiles, 0, packed_code_bytes(n, k) - whole_tiles);
    memset(scales, SCALE_OF_ONE, packed_scale_bytes(n, k));
}

static mxfp4_status check_shape(int64_t n, int64_t k) {
    if (n < 1 || k < 1)
        return MXFP4_ERROR_DIMENSION;
    if (k % BLOCK_VALUES != 0)
        return MXFP4_ERROR_K_MULTIPLE;
    /* N has no fixed limit here: it may be a batch's M, or the rows of many experts. */
    if (k > MXFP4_MAX_DIMENSION || n > PTRDIFF_MAX / k - SCALE_TILE_ROWS)
        return MXFP4_ERROR_TOO_LARGE;
    return MXFP4_OK;
}

mxfp4_status mxfp4_packed_bytes(int64_t n, int64_t k, size_t *code_bytes, size_t *scale_bytes) {
    if (!code_bytes || !scale_bytes)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_status status = check_shape(n, k);
    if (status != MXFP4_OK)
        return status;
    *code_bytes = packed_code_bytes(n, k);
    *scale_bytes = packed_scale_bytes(n, k);
    return MXFP4_OK;
}

mxfp4_status mxfp4_pack_weights(int64_t n, int64_t k, const void *codes, const void *scales,
                                void *packed_codes, void *packed_scales) {
    if (!codes || !scales || !packed_codes || !packed_scales)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_status status = check_shape(n, k);
    if (status != MXFP4_OK)
        return status;
    fill_padding(n, k, packed_codes, packed_scales);
    move_blocks(n, k, (buffers){codes, scales, packed_codes, packed_scales}, pack_block);
    return MXFP4_OK;
}

mxfp4_status mxfp4_unpack_weights(int64_t n, int64_t k, const void *packed_codes, const void *packed_scales,
                                  void *codes, void *scales) {
    if (!packed_codes || !packed_scales || !codes || !scales)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_status status = check_shape(n, k);
    if (status == MXFP4_OK)
        move_blocks(n, k, (buffers){packed_codes, packed_scales, codes, scales}, unpack_block);
    return status;
}

mxfp4_status mxfp4_pack_gguf(int64_t n, int64_t k, const void *blocks, void *packed_codes,
                             void *packed_scales) {
    if (!blocks || !packed_codes || !packed_scales)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_status status = check_shape(n, k);
    if (status != MXFP4_OK)
        return status;
    fill_padding(n, k, packed_codes, packed_scales);
    move_blocks(n, k, (buffers){blocks, NULL, packed_codes, packed_scales}, pack_gguf_block);
    return MXFP4_OK;
}

mxfp4_status mxfp4_unpack_gguf(int64_t n, int64_t k, const void *packed_codes, const void *packed_scales,
                               void *blocks) {
    if (!packed_codes || !packed_scales || !blocks)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_status status = check_shape(n, k);
    if (status == MXFP4_OK)
        move_blocks(n, k, (buffers){packed_codes, packed_scales, blocks, NULL}, unpack_gguf_block);
    return status;
}

/* Where an order puts row `row` of the gate (half 0) or of up (half 1). */
static size_t row_in_order(mxfp4_row_order order, size_t intermediate, size_t half, size_t row) {
    size_t run = order == MXFP4_ROWS_HALVES ? intermediate : order == MXFP4_ROWS_TILES ? CODE_TILE_ROWS : 1;
    return (row / run * 2 + half) * run + row % run;
}

/* Packs one expert's gate and up rows, a tile of each in turn. */
static void pack_gate_up(const mxfp4_pack_experts_args *args, buffers io) {
    size_t rows = args->intermediate, blocks = args->hidden / BLOCK_VALUES;
    fill_padding(2 * args->intermediate, args->hidden, io.to_codes, io.to_scales);
    for (size_t to = 0; to < 2 * rows; to++) {
        size_t tile = to / CODE_TILE_ROWS, row = tile / 2 * CODE_TILE_ROWS + to % CODE_TILE_ROWS;
        size_t from = row_in_order(args->row_order, rows, tile % 2, row);
        for (size_t block = 0; block < blocks; block++) {
            block_place at = place_of(to, block, blocks);
            at.index = from * blocks + block;
            pack_block(io, at);
        }
    }
}

static void split_bias(const mxfp4_pack_experts_args *args, size_t element) {
    size_t rows = args->intermediate;
    for (size_t to = 0; to < args->experts * 2 * rows; to++) {
        size_t from = to - to % (2 * rows) + row_in_order(args->row_order, rows, to / rows % 2, to % rows);
        memcpy((uint8_t *)args->packed_gate_up_bias + to * element,
               (const uint8_t *)args->gate_up_bias + from * element, element);
    }
}

/* One expert's part of the buffers of them all. */
static buffers part_of(buffers all, size_t expert, int64_t n, int64_t k) {
    size_t blocks = expert * n * (k / BLOCK_VALUES);
    return (buffers){all.from_codes + blocks * BLOCK_BYTES, all.from_scales + blocks,
                     all.to_codes + expert * packed_code_bytes(n, k),
                     all.to_scales + expert * packed_scale_bytes(n, k)};
}

static bool is_complete(buffers io) {
    return io.from_codes && io.from_scales && io.to_codes && io.to_scales;
}

mxfp4_status mxfp4_pack_experts(const mxfp4_pack_experts_args *args) {
    if (!args)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_pack_experts_args copy;
    unsigned bias_type;
    RETURN_ON_ERROR(resize_struct(args, args->size, sizeof copy, &copy, sizeof copy));
    RETURN_ON_ERROR(check_layer_sizes(copy.experts, copy.hidden, copy.intermediate));
    RETURN_ON_ERROR(read_bias_type(copy.bias_type, &bias_type));
    if (copy.row_order == MXFP4_ROWS_UNSTATED || (unsigned)copy.row_order > MXFP4_ROWS_ALTERNATING)
        return MXFP4_ERROR_ROW_ORDER;
    buffers gate_up = {copy.gate_up, copy.gate_up_scale, copy.packed_gate_up, copy.packed_gate_up_scale};
    buffers down = {copy.down, copy.down_scale, copy.packed_down, copy.packed_down_scale};
    if (!is_complete(gate_up) || !is_complete(down) || (copy.gate_up_bias && !copy.packed_gate_up_bias))
        return MXFP4_ERROR_NULL_ARGUMENT;
    for (int64_t expert = 0; expert < copy.experts; expert++) {
        pack_gate_up(&copy, part_of(gate_up, expert, 2 * copy.intermediate, copy.hidden));
        buffers io = part_of(down, expert, copy.hidden, copy.intermediate);
        RETURN_ON_ERROR(mxfp4_pack_weights(copy.hidden, copy.intermediate, io.from_codes, io.from_scales,
                                           io.to_codes, io.to_scales));
    }
    if (copy.gate_up_bias)
        split_bias(&copy, mxfp4_type_bits(bias_type) / 8);
    return MXFP4_OK;
}
