/* The main loop for few rows: waves split K, and both operands go straight into registers.
 *
 * Of every batch of K, each wave takes one part. It issues all of that part's loads, quantises A while the
 * weights are still on their way, and multiplies. Where one batch covers K, the kernel makes a single trip to
 * memory. The waves' sums then meet in LDS, behind the only barrier, and are added in the waves' order. */
#ifndef GFX950_DECODE_H
#define GFX950_DECODE_H

#include "epilogue.h"
#include "quantize.h"
#include "weights.h"

#ifndef BLOCK_LANES
#define BLOCK_LANES 1
#endif

#ifdef FIXED_K
constexpr bool ONE_BATCH = FIXED_K <= SPLIT_K * WAVES * WAVE_K;
constexpr bool WHOLE_BATCHES = FIXED_K % (SPLIT_K * WAVES * WAVE_K) == 0;
#else
constexpr bool ONE_BATCH = false, WHOLE_BATCHES = false;
#endif

constexpr int M_FRAGMENTS = TILE_M / MFMA;

/* The MFMA wants a whole block in each lane, and different rows in neighbouring lanes. Loading that way takes
 * the fewest instructions, but no two neighbours share a cache line. So BLOCK_LANES neighbours may instead
 * load each of their bf16 blocks together, and trade the codes. */
constexpr int LANE_PIECES = 4 / BLOCK_LANES;

/* A wave's part of a batch of A, indexed by step * M_FRAGMENTS + fragment. */
template <int COUNT> struct ActivationBatch {
    QuantizedBlock<4> blocks[COUNT];
#if BLOCK_LANES == 1
    Bf16Block<4> values[COUNT];

    METHOD u32x4 &piece(int index, int part) {
        return values[index].pieces[part];
    }

    METHOD void make_blocks(u32 rounding) {
        quantize(values, rounding, blocks);
    }
#else
    Bf16Block<1> values[COUNT][4];

    METHOD u32x4 &piece(int index, int part) {
        return values[index][part].pieces[0];
    }

    METHOD void make_blocks(u32 rounding) {
        UNROLL for (int i = 0; i < COUNT; i++) blocks[i] = quantize_and_transpose(values[i], rounding);
    }
#endif

    /* In FP8 the MFMA wants a piece from each half of the step in a lane, and not the lane's own block. */
    METHOD Operand operand(int index) const {
        Operand codes = bits_as<Operand>(blocks[index].codes);
        UNROLL for (int i = 0; FP8_PRODUCT && i < 4; i++) {
            u32x2 words = {codes[i], codes[i + 4]};
            words = swap_lane_groups<32>(MFMA == 16 ? swap_lane_groups<16>(words) : words);
            codes[i] = words[0];
            codes[i + 4] = words[1];
        }
        return codes;
    }
};

template <class A, class Scales> struct ActivationReader {
    static constexpr u32 PIECES = block_pieces(A::TYPE), BLOCK_BYTES = PIECES * PIECE_BYTES;

    buffer memory;
    Scales scales;
    u32 offsets[M_FRAGMENTS * BLOCK_LANES], scale_offsets[M_FRAGMENTS];

    METHOD ActivationReader(const A &a, const Scales &scales) : memory(a.memory), scales(scales) {
        UNROLL for (int i = 0; i < M_FRAGMENTS; i++) {
            u32 row = i * MFMA + lane_row(), place = row % BLOCK_LANES;
            UNROLL for (int j = 0; j < BLOCK_LANES; j++) {
                offsets[i * BLOCK_LANES + j] =
                    a.row_offset(row - place + j) + lane_block() * BLOCK_BYTES + place * PIECE_BYTES;
            }
            scale_offsets[i] = scales.row_offset(row) + scales.block_offset(lane_block());
        }
    }

    METHOD void clip(u32 block, u32 end_block) {
        mask_unless(block + lane_block() < end_block, offsets);
        mask_unless(block + lane_block() < end_block, scale_offsets);
    }

    template <class Batch> METHOD void request(Batch &batch, int step, u32 block) const {
        UNROLL for (int i = 0; i < M_FRAGMENTS; i++) {
            int index = step * M_FRAGMENTS + i;
            UNROLL for (u32 part = 0; part < PIECES; part++) {
                u32 offset = offsets[i * BLOCK_LANES + part / LANE_PIECES] + part % LANE_PIECES * PIECE_BYTES;
                u32x4 piece = load<u32x4>(memory, offset, block * BLOCK_BYTES);
                if constexpr (A::TYPE == TYPE_BF16)
                    batch.piece(index, part) = piece;
                else
                    UNROLL for (int word = 0; word < 4; word++) batch.blocks[index].codes[4 * part + word] =
                        piece[word];
            }
            if (A::TYPE != TYPE_BF16)
                batch.blocks[index].scale =
                    load<u8>(scales.memory, scale_offsets[i], scales.block_offset(block));
        }
    }
};

/* A tile of TILE_M rows and COLUMNS columns, whose K is split between PARTS waves, PART_K at a time. */
template <u32 COLUMNS, u32 PARTS, u32 PART_K> struct DecodeLoop {
    static constexpr int N_FRAGMENTS = COLUMNS / MFMA, STEPS = PART_K / BLOCK_K / STEP_BLOCKS;
    static constexpr int ROW_QUADS = N_FRAGMENTS * FRAGMENT_QUADS, QUADS = M_FRAGMENTS * ROW_QUADS;
    static constexpr u32 PART_BLOCKS = PART_K / BLOCK_K, BATCH_BLOCKS = PARTS * PART_BLOCKS;
    typedef ActivationBatch<STEPS * M_FRAGMENTS> Batch;

    Sums sums[M_FRAGMENTS][N_FRAGMENTS] = {};

    template <class Tile> METHOD void run(const Tile &tile, u32 part) {
        constexpr bool QUANTIZES = decltype(tile.a())::TYPE != PRODUCT_TYPE;
        ActivationReader a_reader(tile.a(), tile.a_scales());
        WeightReader<N_FRAGMENTS> b_reader(tile.b(), 0);
        NO_UNROLL for (u32 block = tile.first_block + part * PART_BLOCKS;; block += BATCH_BLOCKS) {
            Batch a;
            Weights<N_FRAGMENTS> weights[STEPS];
            /* Loads return in order, so A goes first. */
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (!WHOLE_BATCHES)
                    a_reader.clip(block + step * STEP_BLOCKS, tile.end_block);
                a_reader.request(a, step, block + step * STEP_BLOCKS);
            }
            schedule_fence();
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (!WHOLE_BATCHES)
                    b_reader.clip(block + step * STEP_BLOCKS, tile.end_block);
                UNROLL for (int i = 0; i < weights[step].LOADS; i++) {
                    b_reader.request(weights[step], i, block + step * STEP_BLOCKS);
                }
            }
            schedule_fence();
            if constexpr (QUANTIZES)
                a.make_blocks(tile.rounding());
            UNROLL for (int step = 0; step < STEPS; step++) multiply_step(a, step, weights[step]);
            if (!ONE_BATCH) {
                UNROLL for (auto &row : sums) UNROLL for (Sums &fragment : row) pin(fragment);
                finish_mfmas<MFMA_CYCLES>();
            }
            if (ONE_BATCH || block + BATCH_BLOCKS >= tile.end_block)
                return;
        }
    }

  private:
    METHOD void multiply_step(Batch &a, int step, const Weights<N_FRAGMENTS> &weights) {
        repeat<N_FRAGMENTS>([&](auto n) INLINE {
            UNROLL for (int m = 0; m < M_FRAGMENTS; m++) {
                int index = step * M_FRAGMENTS + m;
                if (BF16_PRODUCT) {
                    UNROLL for (int piece = 0; piece < 4; piece++) {
                        sums[m][n] = mfma_bf16(weights.as_bf16(n, piece), a.piece(index, piece), sums[m][n]);
                    }
                } else {
                    auto scale = weights.template scale<n>();
                    sums[m][n] = mfma_scaled<MFMA_FP4, A_FORMAT, scale.BYTE, 0>(
                        weights.codes[n], scale.word, a.operand(index), a.blocks[index].scale, sums[m][n]);
                }
            }
        });
    }
};

/* A workgroup of PARTS waves computes a tile. Wave w finishes its runs of quads w, w + PARTS, and so on. */
template <u32 COLUMNS, u32 PARTS, u32 PART_K, class Tile> DEVICE void decode_tile(const Tile &tile) {
    typedef DecodeLoop<COLUMNS, PARTS, PART_K> Loop;
    constexpr u32 RUN = decltype(tile.output())::RUN, RUNS = Loop::QUADS / RUN,
                  OWN_RUNS = ceil_div(RUNS, PARTS);
    SHARED f32x4 wave_sums[Loop::QUADS][PARTS][WAVE];
    u32 wave = wave_index();
    Epilogue<OWN_RUNS * RUN> epilogue(tile, [&](int i) INLINE {
        return tile.first_column + quad_column(((wave + i / RUN * PARTS) * RUN + i % RUN) % Loop::ROW_QUADS);
    });

    Loop loop;
    loop.run(tile, wave);
    UNROLL for (int quad = 0; quad < Loop::QUADS; quad++) {
        wave_sums[quad][wave][lane_index()] =
            quad_of(loop.sums[quad / Loop::ROW_QUADS], quad % Loop::ROW_QUADS);
    }
    barrier();

    auto output = tile.output();
    UNROLL for (u32 i = 0; i < OWN_RUNS; i++) {
        u32 run = wave + i * PARTS;
        if ((i + 1) * PARTS > RUNS && run >= RUNS)
            return;
        f32x4 sums[RUN];
        UNROLL for (u32 j = 0; j < RUN; j++) {
            auto &parts = wave_sums[run * RUN + j];
            sums[j] = parts[0][lane_index()];
            UNROLL for (u32 other = 1; other < PARTS; other++) sums[j] += parts[other][lane_index()];
        }
        epilogue.finish(output, run * RUN / Loop::ROW_QUADS * MFMA + lane_row(), sums, i * RUN);
    }
}

#endif
