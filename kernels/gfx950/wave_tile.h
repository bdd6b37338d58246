/* In pipeline.h's loop, a wave has all HEIGHT rows of the tile and WIDTH of its columns. This holds the
 * wave's sums, and takes them through the epilogue. */
#ifndef GFX950_WAVE_TILE_H
#define GFX950_WAVE_TILE_H

#include "lines.h"

template <u32 HEIGHT, u32 WIDTH> struct WaveTile {
    static constexpr int M_FRAGMENTS = HEIGHT / MFMA, N_FRAGMENTS = WIDTH / MFMA;
    static constexpr int ROW_QUADS = N_FRAGMENTS * FRAGMENT_QUADS;

    /* A small tile keeps its sums in vector registers, where clang has no reason to copy them. So does a
     * workgroup of eight waves, to which clang 22 gives too few accumulator registers. */
    static constexpr bool LARGE = HEIGHT * WIDTH > 64 * WAVE;
    static constexpr register_file FILE = LARGE && WAVES <= 4 ? ACCUMULATOR_FILE : VECTOR_FILE;

    typedef Epilogue<ROW_QUADS> OwnEpilogue;

    u32 first_column;
    Sums sums[M_FRAGMENTS][N_FRAGMENTS];

    METHOD WaveTile(u32 tile_column) : first_column(tile_column + wave_index() * WIDTH) {}

    template <class Tile> METHOD OwnEpilogue epilogue_for(const Tile &tile) const {
        return {tile, [&](int quad) INLINE { return first_column + quad_column(quad); }};
    }

    /* Zeroes one of SHARES shares of the sums, by copies of the first, which take half the code of writes. */
    template <int SHARE, int SHARES> METHOD void clear() {
        constexpr int FRAGMENTS = M_FRAGMENTS * N_FRAGMENTS;
        UNROLL for (u32 i = ceil_div(SHARE * FRAGMENTS, SHARES);
                    i < ceil_div((SHARE + 1) * FRAGMENTS, SHARES); i++) {
            Sums &fragment = sums[i / N_FRAGMENTS][i % N_FRAGMENTS];
            fragment = i ? sums[0][0] : Sums{};
            pin_in<FILE>(fragment);
        }
    }

    METHOD void pin_sums() {
        UNROLL for (auto &row : sums) UNROLL for (Sums &fragment : row) pin_in<FILE>(fragment);
    }

    /* Partial sums need no conversion, so they are always written by the unrolled loop. */
    template <class Tile, class Backlog>
    METHOD void write(const OwnEpilogue &epilogue, const Tile &tile, Backlog &backlog) {
        constexpr bool TALL = HEIGHT >= 64 && WIDTH >= 32 && !Tile::PARTIAL;
        auto output = tile.output();
        if constexpr (TALL && output.IS_DENSE) {
            bool whole_pieces = output.type == TYPE_BF16 && output.whole_quads && output.columns % 8 == 0;
            if (__builtin_expect(whole_pieces, true))
                return write_lines(epilogue, output, backlog);
        }
        if constexpr (TALL && MFMA == 16)
            return write_compactly(epilogue, output, tile.row_count());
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
    template <class Output>
    METHOD void write_compactly(const OwnEpilogue &epilogue, const Output &output, u32 rows) {
        f32x4 quads[ROW_QUADS] = {};
        NO_UNROLL for (u32 m = 0; m * MFMA < rows; m++) {
            UNROLL for (u32 which = 0; which < M_FRAGMENTS; which++) {
                m = opaque(m);
                if (__builtin_expect(m == which, false)) /* a branch that is taken costs more */
                    take(which, quads);
            }
            epilogue.finish(output, m * MFMA + lane_row(), quads);
        }
    }

    METHOD void write_lines(const OwnEpilogue &epilogue, const MatrixOutput<> &output, NoBacklog &) {
        Lines<WIDTH, 1> lines;
        pass_through<0>(lines, epilogue, output);
    }

    template <int ROWS>
    METHOD void write_lines(const OwnEpilogue &epilogue, const MatrixOutput<> &output,
                            Backlog<WIDTH, ROWS> &backlog) {
        pass_through<ROWS>(backlog.lines, epilogue, output);
        backlog.begin(output, (M_FRAGMENTS - ROWS) * MFMA);
    }

    /* The last KEPT rows of fragments stay in the slots, and the others are stored by way of the first. */
    template <int KEPT, class Lines>
    METHOD void pass_through(Lines &lines, const OwnEpilogue &epilogue, const MatrixOutput<> &output) {
        constexpr int STORED = M_FRAGMENTS - KEPT;
        lines.aim(output, first_column);
        UNROLL for (int m = 0; m <= M_FRAGMENTS; m++) {
            /* The fragments before are on their way from LDS while these are converted. */
            u32 rounds = m > 0 && m <= STORED ? Lines::ROUNDS : 0;
            UNROLL for (u32 i = 0; i < rounds; i++) lines.read(i, 0);
            memory_order_fence();
            if (m < M_FRAGMENTS) {
                f32x4 quads[ROW_QUADS];
                take(m, quads);
                epilogue.finish(lines.output(max(m, STORED) - STORED), lane_row(), quads);
            }
            memory_order_fence();
            UNROLL for (u32 i = 0; i < rounds; i++) {
                store<OUTPUT_POLICY>(output.memory, lines.offsets[i] + output.row_offset((m - 1) * MFMA),
                                     lines.pieces[i]);
            }
        }
    }
};

#endif
