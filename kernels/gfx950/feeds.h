/* The ways in which a workgroup brings a stage of A, of HEIGHT rows, from memory to LDS. pipeline.h takes one
 * feed for the pieces and one for the scales. A feed is made from a tile, and has:
 *   REQUESTS                     the loads that a stage takes;
 *   clip(block, end_block)       called before those of each stage that may reach the end of K;
 *   request<SLOT>(index, block)  issues one of them;
 *   deliver<SLOT>(...)           writes to LDS what they brought to registers;
 *   LOADS_TO_LDS                 for a feed of pieces: whether they bypass the registers. */
#ifndef GFX950_FEEDS_H
#define GFX950_FEEDS_H

#include "quantize.h"
#include "stage.h"

/* A feed of scales that takes the same path in every call. */
struct RegularFeed {
    static constexpr bool ALWAYS_REGULAR = true;

    DEVICE bool is_regular() {
        return true;
    }
};

template <u32> struct NoFeed : RegularFeed {
    static constexpr int REQUESTS = 0;

    template <class Tile> METHOD NoFeed(const Tile &) {}
    template <int SLOT> METHOD void clip(u32, u32) {}
    template <int SLOT> METHOD void request(int, u32) {}
    template <int SLOT> METHOD void deliver() {}
};

/* Gives each thread one of a row's ITEMS, in as many rounds as it takes to cover the rows. */
template <u32 HEIGHT, u32 ITEMS> struct ThreadMap {
    static constexpr int ROUND_ROWS = THREADS / ITEMS, ROUNDS = ceil_div(HEIGHT, ROUND_ROWS);

    DEVICE u32 row(int round) {
        return thread_index() / ITEMS + round * ROUND_ROWS;
    }

    DEVICE u32 item() {
        return thread_index() % ITEMS;
    }
};

/* Pieces */

/* Neighbouring lanes read one row, in whole cache lines. Where SWIZZLED, thread t of a round gets the piece
 * that belongs t pieces into that round's part of LDS. */
template <u32 HEIGHT, u32 TYPE, bool SWIZZLED> struct PieceReader {
    static constexpr u32 BLOCK_PIECES = block_pieces(TYPE), BLOCK_BYTES = BLOCK_PIECES * PIECE_BYTES;
    typedef ThreadMap<HEIGHT, STAGE_BLOCKS * BLOCK_PIECES> Map;
    static constexpr int REQUESTS = Map::ROUNDS;

    buffer memory;
    u32 offsets[REQUESTS];

    DEVICE u32 piece(int round) {
        return SWIZZLED ? swizzle(Map::row(round), Map::item()) : Map::item();
    }

    template <class Rows> METHOD PieceReader(const Activations<TYPE, Rows> &a) : memory(a.memory) {
        UNROLL for (int i = 0; i < REQUESTS; i++) offsets[i] =
            a.row_offset(Map::row(i)) + piece(i) * PIECE_BYTES;
    }

    METHOD void clip(u32 block, u32 end_block) {
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            offsets[i] = block + piece(i) / BLOCK_PIECES < end_block ? offsets[i] : NOWHERE;
        }
    }

    METHOD u32x4 read(int round, u32 block) const {
        return load<u32x4>(memory, offsets[round], block * BLOCK_BYTES);
    }
};

/* Straight into LDS. */
template <u32 HEIGHT> struct DirectFeed : PieceReader<HEIGHT, PRODUCT_TYPE, true> {
    static constexpr bool LOADS_TO_LDS = true;

    u32 wave_offset = wave_index() * WAVE * PIECE_BYTES;

    template <class Tile> METHOD DirectFeed(const Tile &tile) : DirectFeed::PieceReader(tile.a()) {}

    template <int SLOT> METHOD void request(int round, u32 block) {
        if (round == 0)
            wave_offset = opaque(wave_offset); /* or clang keeps every round's address in a scalar register */
        load_to_lds(lds_pieces<SLOT>(), round * THREADS * PIECE_BYTES + wave_offset, this->memory,
                    this->offsets[round], block * this->BLOCK_BYTES);
    }

    template <int SLOT> METHOD void deliver(u32, u32) {}
};

/* Through registers. */
template <u32 HEIGHT> struct CopyingFeed : PieceReader<HEIGHT, PRODUCT_TYPE, true> {
    static constexpr int ROUNDS = CopyingFeed::REQUESTS;
    static constexpr bool LOADS_TO_LDS = false;

    u32x4 pieces[STAGES][ROUNDS];

    template <class Tile> METHOD CopyingFeed(const Tile &tile) : CopyingFeed::PieceReader(tile.a()) {}

    template <int SLOT> METHOD void request(int round, u32 block) {
        pieces[SLOT][round] = this->read(round, block);
    }

    template <int SLOT> METHOD void deliver(u32, u32) {
        UNROLL for (int i = 0; i < ROUNDS; i++) {
            at<u32x4>(lds_pieces<SLOT>(), (i * THREADS + thread_index()) * PIECE_BYTES) = pieces[SLOT][i];
        }
    }
};

/* From bf16, quantised in registers. Four lanes share a block, and each of them writes its scale. */
template <u32 HEIGHT> struct QuantizingFeed : PieceReader<HEIGHT, TYPE_BF16, false> {
    typedef typename QuantizingFeed::Map Map;
    static constexpr bool LOADS_TO_LDS = false;

    Bf16Block<1> values[STAGES][Map::ROUNDS];
    u32 rounding;

    template <class Tile>
    METHOD QuantizingFeed(const Tile &tile)
        : QuantizingFeed::PieceReader(tile.a()), rounding(tile.rounding()) {}

    template <int SLOT> METHOD void request(int round, u32 block) {
        values[SLOT][round].pieces[0] = this->read(round, block);
    }

    template <int SLOT> METHOD void deliver(u32 block, u32 end_block) {
        constexpr u32 PIECE_LANES = 4 / CODE_WORDS;
        if (block >= end_block)
            return; /* no stage will multiply it */
        QuantizedBlock<1> blocks[Map::ROUNDS];
        quantize(values[SLOT], rounding, blocks);
        UNROLL for (int i = 0; i < Map::ROUNDS; i++) {
            u32 piece_offset = lds_piece_offset(Map::row(i), Map::item() / PIECE_LANES);
            at<PieceCodes>(lds_pieces<SLOT>(),
                           piece_offset + Map::item() % PIECE_LANES * sizeof(PieceCodes)) =
                bits_as<PieceCodes>(blocks[i].codes);
            lds_scales<SLOT>()[lds_scale_offset(Map::row(i), Map::item() / 4)] = blocks[i].scale;
        }
    }
};

/* Scales */

/* A dense A's, in any layout and at any alignment, byte by byte. */
template <u32 HEIGHT> struct ScaleByteFeed : RegularFeed {
    typedef ThreadMap<HEIGHT, STAGE_BLOCKS> Map;
    static constexpr int REQUESTS = Map::ROUNDS;

    DenseScales source;
    u32 offsets[REQUESTS];
    u8 bytes[STAGES][REQUESTS];

    METHOD ScaleByteFeed(DenseScales scales) : source(scales) {
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            offsets[i] = source.row_offset(Map::row(i)) + source.block_offset(Map::item());
        }
    }

    template <class Tile> METHOD ScaleByteFeed(const Tile &tile) : ScaleByteFeed(tile.a_scales()) {}

    template <int SLOT> METHOD void clip(u32 block, u32 end_block) {
        mask_unless(block + Map::item() < end_block, offsets);
    }

    template <int SLOT> METHOD void request(int round, u32 block) {
        bytes[SLOT][round] = load<u8>(source.memory, offsets[round], source.block_offset(block));
    }

    template <int SLOT> METHOD void deliver() {
        u8 *first = lds_scales<SLOT>() + lds_scale_offset(Map::row(0), Map::item());
        UNROLL for (int i = 0; i < REQUESTS; i++) first[lds_scale_offset(i * Map::ROUND_ROWS, 0)] =
            bytes[SLOT][i];
    }
};

/* Gives each wave a chunk of scales a round, and each lane a word of it. The word holds this row and the one
 * 16 on, at this block and the one 4 on. */
template <u32 HEIGHT> struct ChunkMap {
    static constexpr int ROUNDS = ceil_div(HEIGHT, CHUNK_ROWS *WAVES);

    DEVICE u32 row(int round) {
        return (round * WAVES + thread_index() / WAVE) * CHUNK_ROWS + lane_index() % 16;
    }

    DEVICE u32 block() {
        return lane_index() / 16;
    }

    template <int SLOT> DEVICE u32 &word(int round) {
        return at<u32>(lds_scales<SLOT>() + round * WAVES * CHUNK_BYTES, lds_scale_offset(row(0), block()));
    }
};

/* What clip() leaves for deliver() is kept for each slot. But with two, a stage is delivered before the next
 * is clipped, and the largest tiles need the register. */
constexpr int CLIPPED_SLOTS = STAGES > 2 ? STAGES : 1;

/* Packed scales. They pass through registers, where padding is cleared. */
template <u32 HEIGHT> struct ScaleChunkFeed : RegularFeed {
    typedef ChunkMap<HEIGHT> Map;
    static constexpr int REQUESTS = Map::ROUNDS;

    buffer memory;
    u32 offsets[REQUESTS], words[STAGES][REQUESTS];
    u32 live_bytes[CLIPPED_SLOTS];

    template <class Tile> METHOD ScaleChunkFeed(const Tile &tile) : memory(tile.a_scales().chunks) {
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            offsets[i] =
                packed_row_offset(Map::row(i), tile.a_scales().blocks) + packed_block_offset(Map::block());
        }
        UNROLL for (u32 &mask : live_bytes) mask = 0xFFFFFFFF;
    }

    template <int SLOT> METHOD void clip(u32 block, u32 end_block) {
        mask_unless(block + Map::block() < end_block, offsets);
        live_bytes[SLOT % CLIPPED_SLOTS] = block + Map::block() + 4 < end_block ? 0xFFFFFFFF : 0xFFFF;
    }

    template <int SLOT> METHOD void request(int round, u32 block) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): pipeline.h keeps `round` below REQUESTS. */
        words[SLOT][round] = load<u32>(memory, offsets[round], block * CHUNK_ROWS);
    }

    template <int SLOT> METHOD void deliver() {
        hold(words[SLOT][REQUESTS - 1]); /* the newest: its wait covers the rest */
        schedule_fence();
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            Map::template word<SLOT>(i) = words[SLOT][i] & live_bytes[SLOT % CLIPPED_SLOTS];
        }
    }
};

/* Packed or plain scales, as the call chose. Plain ones are irregular: they take loads that REQUESTS leaves
 * out, which only makes the counted waits stricter, while the packed path reads nothing. */
template <u32 HEIGHT> struct EitherScaleFeed {
    static constexpr int REQUESTS = ScaleChunkFeed<HEIGHT>::REQUESTS;
    static constexpr bool ALWAYS_REGULAR = false;

    ScaleChunkFeed<HEIGHT> packed;
    ScaleByteFeed<HEIGHT> plain;
    u32 layout;

    template <class Tile>
    METHOD EitherScaleFeed(const Tile &tile)
        : packed(tile), plain(tile.plain_a_scales()), layout(tile.args.options & OPTION_PACKED_A_SCALES) {
        mask_unless(layout, packed.offsets);
    }

    /* Opaque, or clang joins the tests into branches that the packed path must take. */
    METHOD bool is_regular() {
        layout = opaque(layout);
        return layout != 0;
    }

    template <int SLOT> METHOD void clip(u32 block, u32 end_block) {
        packed.template clip<SLOT>(block, end_block);
        plain.template clip<SLOT>(block, end_block);
    }

    template <int SLOT> METHOD void request(int index, u32 block) {
        packed.template request<SLOT>(index, block);
    }

    template <int SLOT> METHOD void request_irregular(u32 block) {
        if (__builtin_expect(is_regular(), true))
            return;
        UNROLL for (int i = 0; i < plain.REQUESTS; i++) plain.template request<SLOT>(i, block);
    }

    template <int SLOT> METHOD void deliver() {
        if (__builtin_expect(is_regular(), true))
            packed.template deliver<SLOT>();
    }

    template <int SLOT> METHOD void deliver_irregular() {
        if (__builtin_expect(!is_regular(), false))
            plain.template deliver<SLOT>();
    }
};

/* PairedScales, whose rows may be gathered. For each of its word's two rows, a lane loads the dword that
 * holds its pair: a narrower load would cost an instruction to widen. It then interleaves the pairs. */
template <u32 HEIGHT> struct ScalePairFeed : RegularFeed {
    typedef ChunkMap<HEIGHT> Map;
    static constexpr int REQUESTS = 2 * Map::ROUNDS;

    buffer memory;
    u32 offsets[REQUESTS], pairs[STAGES][REQUESTS];
    u32 selectors[CLIPPED_SLOTS]; /* past the end of K, the second block's bytes become zeros */

    template <class Tile> METHOD ScalePairFeed(const Tile &tile) : memory(tile.a_scales().memory) {
        auto scales = tile.a_scales();
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            offsets[i] =
                scales.row_offset(Map::row(i / 2) + i % 2 * 16) + scales.block_offset(Map::block() & ~1);
        }
        UNROLL for (u32 &selector : selectors) selector = 0x05010400 + Map::block() % 2 * 0x02020202;
    }

    template <int SLOT> METHOD void clip(u32 block, u32 end_block) {
        mask_unless(block + Map::block() < end_block, offsets);
        u32 &selector = selectors[SLOT % CLIPPED_SLOTS];
        selector = block + Map::block() + 4 < end_block ? selector : 0x0C0C0000 | (selector & 0xFFFF);
    }

    template <int SLOT> METHOD void request(int index, u32 block) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): pipeline.h keeps `index` below REQUESTS. */
        pairs[SLOT][index] = load<u32>(memory, offsets[index], block);
    }

    template <int SLOT> METHOD void deliver() {
        hold(pairs[SLOT][REQUESTS - 1]); /* the newest: its wait covers the rest */
        schedule_fence();
        UNROLL for (int i = 0; i < Map::ROUNDS; i++) {
            Map::template word<SLOT>(i) =
                select_bytes(pairs[SLOT][2 * i], pairs[SLOT][2 * i + 1], selectors[SLOT % CLIPPED_SLOTS]);
        }
    }
};

#endif
