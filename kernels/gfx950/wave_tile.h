/* In pipeline.h's loop, a wave has all HEIGHT rows of the tile and WIDTH of its columns. This holds the
 * wave's sums, and takes them through the epilogue. */
#ifndef GFX950_WAVE_TILE_H
#define GFX950_WAVE_TILE_H

#include "epilogue.h"
#include "fragment.h"

/* A row of LDS as an output, in bf16. */
struct LineOutput {
    void *line;

    template <int COUNT> METHOD void write(u32, const u32 (&)[COUNT], const f32x4 (&quads)[COUNT]) const {
        UNROLL for (int i = 0; i < COUNT; i++) at<u32x2>(line, quad_column(i) * 2) = quad_as_bf16(quads[i]);
    }
};

/* The wave's MFMA rows of LDS, each padded against bank conflicts. */
template <u32 ROW_PIECES> DEVICE auto &lds_lines() {
    SHARED u32x4 lines[WAVES][MFMA][ROW_PIECES + 1];
    return lines[wave_index()];
}

template <u32 HEIGHT, u32 WIDTH> struct WaveTile {
    static constexpr int M_FRAGMENTS = HEIGHT / MFMA, N_FRAGMENTS = WIDTH / MFMA;
    static constexpr int ROW_QUADS = N_FRAGMENTS * FRAGMENT_QUADS;

    /* A small tile keeps its sums in vector registers, where clang has no reason to copy them. So does a
     * workgroup of eight waves, to which clang 22 gives too few accumulator registers. */
    static constexpr bool LARGE = HEIGHT * WIDTH > 64 * WAVE;
    static constexpr register_file FILE = LARGE && WAVES <= 4 ? ACCUMULATOR_FILE : VECTOR_FILE;

    typedef Epilogue<ROW_QUADS> OwnEpilogue;

    u32 first_column;
    Sums sums[M_FRAGMENTS][N_FRAGMENTS] = {};

    METHOD WaveTile(u32 tile_column) : first_column(tile_column + wave_index() * WIDTH) {}

    template <class Tile> METHOD OwnEpilogue epilogue_for(const Tile &tile) const {
        return {tile, [&](int quad) INLINE { return first_column + quad_column(quad); }};
    }

    METHOD void pin_sums() {
        UNROLL for (auto &row : sums) UNROLL for (Sums &fragment : row) pin_in<FILE>(fragment);
    }

    /* Partial sums need no conversion, so they are always written by the unrolled loop. */
    template <bool PARTIAL, class Output>
    METHOD void write(const OwnEpilogue &epilogue, const Output &output) {
        constexpr bool TALL = HEIGHT >= 64 && WIDTH >= 32 && !PARTIAL;
        if constexpr (TALL && Output::IS_DENSE) {
            bool whole_pieces = output.type == TYPE_BF16 && output.whole_quads && output.columns % 8 == 0;
            if (__builtin_expect(whole_pieces, true))
                return write_lines(epilogue, output);
        }
        if constexpr (TALL && MFMA == 16)
            return write_compactly(epilogue, output);
        UNROLL for (int m = 0; m < M_FRAGMENTS; m++) {
            f32x4 quads[ROW_QUADS];
            take(m, quads);
            epilogue.finish(output, m * MFMA + lane_row(), quads);
        }
    }

  private:
    /* Copies a row out of the accumulators here. Left to itself, clang copies all rows at the start. */
    METHOD void take(int m, f32x4 (&quads)[ROW_QUADS]) {
        UNROLL for (int i = 0; i < ROW_QUADS; i++) quads[i] = read_from<FILE>(quad_of(sums[m], i));
    }

    /* A loop, because an output's every case unrolled over a large tile is a third of the kernel's size. */
    template <class Output> METHOD void write_compactly(const OwnEpilogue &epilogue, const Output &output) {
        f32x4 quads[ROW_QUADS] = {};
        NO_UNROLL for (u32 m = 0; m < M_FRAGMENTS; m++) {
            UNROLL for (u32 which = 0; which < M_FRAGMENTS; which++) {
                if (opaque(m) == which)
                    take(which, quads);
            }
            epilogue.finish(output, m * MFMA + lane_row(), quads);
        }
    }

    /* Neighbouring lanes hold different rows, so each would store to a cache line of its own. The wave
     * transposes its fragments in LDS instead, where its accesses keep their order without a barrier. */
    METHOD void write_lines(const OwnEpilogue &epilogue, const MatrixOutput<> &output) {
        constexpr u32 ROW_PIECES = WIDTH / 8, ROUNDS = MFMA * ROW_PIECES / WAVE;
        static_assert(ROUNDS * WAVE == MFMA * ROW_PIECES,
                      "a row of fragments must be whole rounds of pieces");
        auto &lines = lds_lines<ROW_PIECES>();
        auto row = [](u32 round) INLINE { return (round * WAVE + lane_index()) / ROW_PIECES; };
        auto piece = [](u32 round) INLINE { return (round * WAVE + lane_index()) % ROW_PIECES; };
        u32 offsets[ROUNDS];
        UNROLL for (u32 i = 0; i < ROUNDS; i++) {
            u32 column = first_column + piece(i) * 8;
            offsets[i] = output.row_offset(row(i)) + (column < output.columns ? column * 2 : NOWHERE);
        }
        UNROLL for (int m = 0; m <= M_FRAGMENTS; m++) {
            /* The fragments before are on their way from LDS while these are converted. */
            u32x4 pieces[ROUNDS];
            UNROLL for (u32 i = 0; m > 0 && i < ROUNDS; i++) pieces[i] = lines[row(i)][piece(i)];
            memory_order_fence();
            if (m < M_FRAGMENTS) {
                f32x4 quads[ROW_QUADS];
                take(m, quads);
                epilogue.finish(LineOutput{lines[lane_row()]}, lane_row(), quads);
            }
            memory_order_fence();
            UNROLL for (u32 i = 0; m > 0 && i < ROUNDS; i++) {
                store<OUTPUT_POLICY>(output.memory, offsets[i] + output.row_offset((m - 1) * MFMA),
                                     pieces[i]);
            }
        }
    }
};

#endif
