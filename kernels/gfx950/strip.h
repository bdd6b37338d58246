/* The main loop for a short K, where a tile of pipeline.h would spend its time starting and ending. A strip
 * is a tile of many columns. All of its A stays in LDS, and the waves go along it on their own: each
 * multiplies and stores a run of columns while the weights of its next are on their way.
 *
 * K is added in pipeline.h's order, so the two give the same bits. */
#ifndef GFX950_STRIP_H
#define GFX950_STRIP_H

#include "feeds.h"
#include "lines.h"
#include "weights.h"

constexpr u32 MOST_STRIP_BLOCKS = 2 * STAGE_BLOCKS;

/* For a K of at most STEPS steps, and a bf16 output whose rows are whole pieces. */
template <u32 WIDTH, int STEPS> struct StripLoop {
    static constexpr u32 RUN_COLUMNS = 64; /* a cache line of each row of the output */
    static constexpr int N_FRAGMENTS = RUN_COLUMNS / MFMA, SLOTS = ceil_div(STEPS, STAGE_STEPS);
    static_assert(MFMA == 16 && SLOTS <= STAGES, "a fragment must be one quad, and A must fit the stages");

    typedef conditional<BF16_PRODUCT, NoFeed<TILE_M>, ScalePairFeed<TILE_M>> ScaleFeed;
    typedef Weights<N_FRAGMENTS> Step;

    struct RunWeights {
        Step steps[STEPS];
    };

    template <class Tile> DEVICE void run(const Tile &tile) {
        u32 column = wave_index() * RUN_COLUMNS, end = min(WIDTH, tile.columns - tile.first_column);
        u32 rows = TILE_M == MFMA ? MFMA : tile.row_count();
        RunWeights next = request_weights(tile, column);
        bring_a<0>(tile);
        barrier();
        OperandReader reader;
        Lines<RUN_COLUMNS, 1> lines;
        auto output = tile.output();
        NO_UNROLL for (; column < end; column += WAVES * RUN_COLUMNS) {
            u32 first = tile.first_column + column;
            RunWeights weights = next;
            /* Loads return in order, so the bias goes first. */
            Epilogue<N_FRAGMENTS> epilogue(tile, [&](int quad) INLINE { return first + quad_column(quad); });
            next = request_weights(tile, column + WAVES * RUN_COLUMNS);
            lines.aim(output, first);
            NO_UNROLL for (u32 row = 0; row < rows; row += MFMA) {
                f32x4 sums[N_FRAGMENTS] = {};
                repeat<STEPS>([&](auto i) INLINE { multiply<i>(reader, row, weights.steps[i], sums); });
                epilogue.finish(lines.output(0), lane_row(), sums);
                store_lines(lines, output, row);
            }
        }
    }

  private:
    DEVICE void store_lines(Lines<RUN_COLUMNS, 1> &lines, const MatrixOutput<> &output, u32 first_row) {
        memory_order_fence();
        UNROLL for (u32 i = 0; i < lines.ROUNDS; i++) lines.read(i, 0);
        memory_order_fence();
        UNROLL for (u32 i = 0; i < lines.ROUNDS; i++) {
            store(output.memory, lines.offsets[i] + output.row_offset(first_row), lines.pieces[i]);
        }
    }

    /* Past the strip's end, the loads touch no memory. */
    template <class Tile> DEVICE RunWeights request_weights(const Tile &tile, u32 column) {
        RunWeights weights;
        WeightReader<N_FRAGMENTS> reader(tile.b(), column);
        UNROLL for (int i = 0; i < STEPS; i++) {
            reader.clip(i * STEP_BLOCKS, tile.end_block);
            UNROLL for (int load = 0; load < Step::LOADS; load++) {
                reader.request(weights.steps[i], load, i * STEP_BLOCKS);
            }
        }
        schedule_fence();
        return weights;
    }

    /* Every slot's loads are issued before the one wait. */
    template <int SLOT, class Tile> DEVICE void bring_a(const Tile &tile) {
        constexpr u32 BLOCK = SLOT * STAGE_BLOCKS;
        DirectFeed<TILE_M> pieces(tile);
        ScaleFeed scales(tile);
        UNROLL for (u32 &offset : pieces.offsets) pin(offset); /* or the clip becomes a divergent branch */
        pieces.clip(BLOCK, tile.end_block);
        scales.template clip<SLOT>(BLOCK, tile.end_block);
        UNROLL for (int i = 0; i < scales.REQUESTS; i++) scales.template request<SLOT>(i, BLOCK);
        UNROLL for (int i = 0; i < pieces.REQUESTS; i++) pieces.template request<SLOT>(i, BLOCK);
        if constexpr (SLOT + 1 < SLOTS)
            bring_a<SLOT + 1>(tile);
        else
            wait_for_memory<0>();
        scales.template deliver<SLOT>();
    }

    template <int STEP>
    DEVICE void multiply(const OperandReader &reader, u32 row, Step &weights, f32x4 (&sums)[N_FRAGMENTS]) {
        constexpr int SLOT = STEP / STAGE_STEPS, IN_STAGE = STEP % STAGE_STEPS;
        if constexpr (BF16_PRODUCT) {
            UNROLL for (u32x4 &codes : weights.codes) pin(codes); /* or clang keeps them all unpacked */
            UNROLL for (int piece = 0; piece < 4; piece++) {
                Operand a = reader.read<SLOT>(4 * IN_STAGE + piece, row / MFMA);
                UNROLL for (int n = 0; n < N_FRAGMENTS; n++) {
                    sums[n] = mfma_bf16(weights.as_bf16(n, piece), bits_as<u32x4>(a), sums[n]);
                }
            }
        } else {
            Operand a = reader.read<SLOT>(IN_STAGE, row / MFMA);
            u32 block = IN_STAGE * STEP_BLOCKS + lane_block();
            u32 a_scale = lds_scales<SLOT>()[lds_scale_offset(row, 0) + lds_scale_offset(lane_row(), block)];
            repeat<N_FRAGMENTS>([&](auto n) INLINE {
                auto scale = weights.template scale<n>();
                sums[n] = mfma_scaled<MFMA_FP4, A_FORMAT, scale.BYTE, 0>(weights.codes[n], scale.word, a,
                                                                         a_scale, sums[n]);
            });
        }
    }
};

/* A workgroup computes a strip of TILE_M rows and WIDTH columns, whose K has at most MOST_STRIP_BLOCKS. */
template <u32 WIDTH, class Tile> DEVICE void strip_tile(const Tile &tile) {
    if (tile.end_block <= 2 * STEP_BLOCKS)
        StripLoop<WIDTH, 2>::run(tile);
    else if (tile.end_block <= 3 * STEP_BLOCKS)
        StripLoop<WIDTH, 3>::run(tile);
    else
        StripLoop<WIDTH, 4>::run(tile);
}

#endif
