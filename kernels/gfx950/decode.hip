/* Decode: a small tile whose waves split K, with both operands going straight into registers.
 *
 * A wave takes WAVE_K of every WAVES * WAVE_K. It issues all of those loads, quantises A while the weights
 * are still on their way, and multiplies. Where one such batch covers K, the kernel makes a single trip to
 * memory. The waves' sums then meet in LDS, behind the only barrier, and are added in the waves' order. */
#include "quantize.h"
#include "weights.h"

constexpr int N_FRAGMENTS = TILE_N / MFMA, STEPS = WAVE_K / BLOCK_K / STEP_BLOCKS;
constexpr u32 WAVE_BLOCKS = WAVE_K / BLOCK_K, BATCH_BLOCKS = WAVES * WAVE_BLOCKS;
constexpr int ROW_QUADS = N_FRAGMENTS * FRAGMENT_QUADS, QUADS = M_FRAGMENTS * ROW_QUADS;
constexpr int OWN_QUADS = ceil_div(QUADS, WAVES); /* wave w finishes quads w, w + WAVES, ... */

#ifdef FIXED_K
constexpr bool ONE_BATCH = FIXED_K <= SPLIT_K * WAVES * WAVE_K;
constexpr bool WHOLE_BATCHES = FIXED_K % (SPLIT_K * WAVES * WAVE_K) == 0;
#else
constexpr bool ONE_BATCH = false, WHOLE_BATCHES = false;
#endif

/* The MFMA wants a whole block in each lane, and different rows in neighbouring lanes. Loading that way takes
 * the fewest instructions, but no two neighbours share a cache line. So BLOCK_LANES neighbours may instead
 * load each of their blocks together, and trade the codes. */
constexpr int LANE_PIECES = 4 / BLOCK_LANES;

/* A batch of A, indexed by step * M_FRAGMENTS + fragment. */
struct Activations {
    static constexpr int COUNT = STEPS * M_FRAGMENTS;

    Fp4Block<4> blocks[COUNT];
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
        UNROLL for (int i = 0; i < COUNT; i++) blocks[i] = quantize_and_deal(values[i], rounding);
    }
#endif
};

struct ActivationReader {
    static constexpr u32 BLOCK_BYTES = A_IS_FP4 ? PIECE_BYTES : 4 * PIECE_BYTES;

    buffer memory;
    ActivationScales scales;
    u32 offsets[M_FRAGMENTS * BLOCK_LANES], scale_offsets[M_FRAGMENTS];

    METHOD ActivationReader(const mxfp4_kernel_args &args, const Tile &tile)
        : memory(
              row_buffer(args.a, args.a_stride, tile.first_row, tile.rows, args.k / BLOCK_K * BLOCK_BYTES)),
          scales(args.a_scale, args, tile.first_row, tile.rows) {
        UNROLL for (int i = 0; i < M_FRAGMENTS; i++) {
            u32 row = i * MFMA + lane_row(), place = row % BLOCK_LANES;
            UNROLL for (int j = 0; j < BLOCK_LANES; j++) {
                offsets[i * BLOCK_LANES + j] =
                    (row - place + j) * args.a_stride + lane_block() * BLOCK_BYTES + place * PIECE_BYTES;
            }
            scale_offsets[i] = scales.row_offset(row) + scales.block_offset(lane_block());
        }
    }

    METHOD void clip(u32 block, u32 end_block) {
        retire_unless(block + lane_block() < end_block, offsets);
        retire_unless(block + lane_block() < end_block, scale_offsets);
    }

    METHOD void request(Activations &a, int step, u32 block) const {
        UNROLL for (int i = 0; i < M_FRAGMENTS; i++) {
            int index = step * M_FRAGMENTS + i;
            if (A_IS_FP4) {
                u32x4 codes = load<u32x4>(memory, offsets[i], block * BLOCK_BYTES);
                a.blocks[index] = {{codes[0], codes[1], codes[2], codes[3]},
                                   load<u8>(scales.memory, scale_offsets[i], scales.block_offset(block))};
                continue;
            }
            UNROLL for (int part = 0; part < 4; part++) {
                u32 offset = offsets[i * BLOCK_LANES + part / LANE_PIECES] + part % LANE_PIECES * PIECE_BYTES;
                a.piece(index, part) = load<u32x4>(memory, offset, block * BLOCK_BYTES);
            }
        }
    }
};

DEVICE void multiply_step(Activations &a, int step, const Weights<N_FRAGMENTS> &weights,
                          Sums (&sums)[M_FRAGMENTS][N_FRAGMENTS]) {
    repeat<N_FRAGMENTS>([&](auto n) INLINE {
        UNROLL for (int m = 0; m < M_FRAGMENTS; m++) {
            int index = step * M_FRAGMENTS + m;
            if (BF16_PRODUCT) {
                UNROLL for (int piece = 0; piece < 4; piece++) {
                    sums[m][n] = mfma_bf16(weights.as_bf16(n, piece), a.piece(index, piece), sums[m][n]);
                }
            } else {
                const Fp4Block<4> &block = a.blocks[index];
                u32x4 codes = {block.codes[0], block.codes[1], block.codes[2], block.codes[3]};
                auto scale = weights.scale<n>();
                sums[m][n] = mfma_scaled<MFMA_FP4, MFMA_FP4, scale.BYTE, 0>(weights.codes[n], scale.word,
                                                                            codes, block.scale, sums[m][n]);
            }
        }
    });
}

DEVICE void multiply_share(const mxfp4_kernel_args &args, const Tile &tile,
                           Sums (&sums)[M_FRAGMENTS][N_FRAGMENTS]) {
    ActivationReader a_reader(args, tile);
    WeightReader<N_FRAGMENTS> b_reader(args, tile, 0);
    NO_UNROLL for (u32 block = tile.first_block + wave_index() * WAVE_BLOCKS;; block += BATCH_BLOCKS) {
        Activations a;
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
        if (OPERATION == OP_W4A4)
            a.make_blocks(OPTION_ROUNDING(args.options));
        UNROLL for (int step = 0; step < STEPS; step++) multiply_step(a, step, weights[step], sums);
        if (!ONE_BATCH) {
            UNROLL for (auto &row : sums) UNROLL for (Sums &fragment : row) pin(fragment);
            finish_mfmas<MFMA_CYCLES>();
        }
        if (ONE_BATCH || block + BATCH_BLOCKS >= tile.end_block)
            return;
    }
}

KERNEL(, THREADS) {
    SHARED f32x4 wave_sums[QUADS][WAVES][WAVE];
    const mxfp4_kernel_args call = with_fixed_shape(args);
    Tile tile(call, 4);
    u32 wave = wave_index(), columns[OWN_QUADS];
    UNROLL for (int i = 0; i < OWN_QUADS; i++) {
        columns[i] = tile.first_column + quad_column((wave + i * WAVES) % ROW_QUADS);
    }
    Bias<OWN_QUADS> bias(call, columns, SPLIT_K == 1);

    Sums sums[M_FRAGMENTS][N_FRAGMENTS] = {};
    multiply_share(call, tile, sums);
    UNROLL for (int quad = 0; quad < QUADS; quad++) {
        wave_sums[quad][wave][lane_index()] = quad_of(sums[quad / ROW_QUADS], quad % ROW_QUADS);
    }
    barrier();

    Output output = tile.output(call);
    UNROLL for (int i = 0; i < OWN_QUADS; i++) {
        u32 quad = wave + i * WAVES;
        if ((i + 1) * WAVES > QUADS && quad >= QUADS)
            return;
        f32x4 sum = wave_sums[quad][0][lane_index()];
        UNROLL for (int other = 1; other < WAVES; other++) sum += wave_sums[quad][other][lane_index()];
        output.write<OUTPUT_POLICY>(quad / ROW_QUADS * MFMA + lane_row(), {columns[i]}, {sum + bias.quad(i)});
    }
}
