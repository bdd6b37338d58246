/* What the launches of an expert layer share: their entry points, and the workspace between them. A slot is
 * one of a token's top_k choices; h is the gate's result, and the first product's output. */
#ifndef GFX950_LAYER_H
#define GFX950_LAYER_H

#include "../moe_abi.h"
#include "operands.h"

typedef mxfp4_moe_kernel_args Layer;

DEVICE void fetch_at_once(const Layer &args) {
    asm volatile(""
                 :
                 : "s"(args.x), "s"(args.ids), "s"(args.gate_up), "s"(args.gate_up_scale), "s"(args.tokens),
                   "s"(args.top_k), "s"(args.hidden), "s"(args.intermediate), "s"(args.experts),
                   "s"(args.options), "s"(args.expert_map), "s"(args.workspace), "s"(args.y), "s"(args.down),
                   "s"(args.down_scale), "s"(args.gate_up_bias), "s"(args.down_bias), "s"(args.weights),
                   "s"(args.id_limit), "s"(args.x_stride), "s"(args.y_stride), "s"(args.gate_limit),
                   "s"(args.up_limit), "s"(args.gate_alpha), "s"(args.up_offset));
}

/* LAYER_KERNEL(_suffix, threads) { ... } defines an entry point whose body sees `args`. */
#define LAYER_KERNEL(suffix, threads)                                                                        \
    DEVICE void ENTRY(suffix##_body)(const Layer &args);                                                     \
    ENTRY_POINT(threads) void ENTRY(suffix)(const Layer args) {                                              \
        fetch_at_once(args);                                                                                 \
        ENTRY(suffix##_body)(args);                                                                          \
    }                                                                                                        \
    DEVICE void ENTRY(suffix##_body)(const Layer &args)

constexpr bool LAYER_QUANTIZES = PRODUCT_TYPE != TYPE_BF16;

/* Quantised or bf16 rows in the workspace, each padded to whole chunks. */
struct StoredRows {
    u8 *codes, *scales;
    u32 blocks;

    METHOD u32 padded_blocks() const {
        return ceil_div(blocks, CHUNK_BLOCKS) * CHUNK_BLOCKS;
    }

    METHOD u32 stride() const {
        return padded_blocks() * block_pieces(PRODUCT_TYPE) * PIECE_BYTES;
    }

    template <class Rows> METHOD Activations<PRODUCT_TYPE, Rows> values_of(Rows rows) const {
        return {codes, stride(), blocks, rows};
    }

    template <class Rows> METHOD PairedScales<Rows> scales_of(Rows rows) const {
        return {scales, blocks, rows};
    }
};

/* What the sort tells a tile. Its rows of h and of the results are consecutive. */
struct TileRecord {
    u32 expert;
    RowRange rows; /* none in a tile that this routing does not need */
    u32 unused;
};

/* The most tiles that `slots` slots can need, if they go to `experts` experts. */
DEVICE u32 most_tiles(u32 slots, u32 experts) {
    return (slots + min(experts, slots) * (TILE_M - 1)) / TILE_M;
}

/* experts.lua adds up the same sizes. h and the results have a row for each slot: in the slots' own order, or
 * under SORTS expert by expert. A FUSED second product keeps its results in LDS. */
struct Workspace {
    StoredRows h, x;
    u8 *results;
    u8 *tiles, *row_tokens, *slot_rows; /* the sort's: TileRecords, each row's token, and each slot's row */

    METHOD Workspace(const Layer &args) {
        u8 *next = args.workspace;
        auto take = [&](u32 count, u32 bytes)
                        INLINE { return (next += u64(count) * bytes) - u64(count) * bytes; };
        u32 slots = args.tokens * args.top_k, x_rows = SORTS && LAYER_QUANTIZES ? args.tokens : 0;
        h.blocks = args.intermediate / BLOCK_K;
        x.blocks = args.hidden / BLOCK_K;
        h.codes = take(slots, h.stride());
        x.codes = take(x_rows, x.stride());
        results = take(FUSED ? 0 : slots, args.hidden * 2);
        tiles = take(SORTS ? most_tiles(slots, args.experts) : 0, sizeof(TileRecord));
        row_tokens = take(SORTS ? slots : 0, sizeof(u32));
        slot_rows = take(SORTS ? slots : 0, sizeof(u32));
        h.scales = take(slots, h.padded_blocks());
        x.scales = next;
    }
};

#endif
