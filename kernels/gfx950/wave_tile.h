/* In the middle and prefill families, a wave has all the tile's rows and WAVE_N of its columns. This holds
 * its sums, and takes them to C. */
#ifndef GFX950_WAVE_TILE_H
#define GFX950_WAVE_TILE_H

#include "tile.h"

constexpr int WAVE_N = TILE_N / WAVES, N_FRAGMENTS = WAVE_N / MFMA, ROW_QUADS = N_FRAGMENTS * FRAGMENT_QUADS;

/* A small tile keeps its sums in vector registers, where clang has no reason to copy them. So does a
 * workgroup of eight waves, to which clang 22 gives too few accumulator registers. */
constexpr bool LARGE_TILE = TILE_M * WAVE_N > 64 * WAVE;
constexpr register_file SUMS_FILE = LARGE_TILE && WAVES <= 4 ? ACCUMULATOR_FILE : VECTOR_FILE;

typedef Sums WaveSums[M_FRAGMENTS][N_FRAGMENTS];

struct WaveColumns {
    u32 first, quads[ROW_QUADS];

    METHOD WaveColumns(const Tile &tile) : first(tile.first_column + wave_index() * WAVE_N) {
        UNROLL for (int i = 0; i < ROW_QUADS; i++) quads[i] = first + quad_column(i);
    }
};

struct WaveTile {
    WaveColumns columns;
    Bias<ROW_QUADS> bias;
    WaveSums sums = {};

    METHOD WaveTile(const mxfp4_kernel_args &args, const Tile &tile)
        : columns(tile), bias(args, columns.quads, SPLIT_K == 1) {
        pin_sums();
    }

    METHOD void write(const Output &output) {
        constexpr bool LARGE = TILE_M >= 64 && WAVE_N >= 32 && SPLIT_K == 1;
        pin_sums();
        if constexpr (LARGE) {
            bool whole_pieces = output.type == TYPE_BF16 && output.whole_quads && output.columns % 8 == 0;
            if (__builtin_expect(whole_pieces, true))
                return write_lines(output);
        }
        if constexpr (LARGE && MFMA == 16)
            return write_compactly(output);
        UNROLL for (int m = 0; m < M_FRAGMENTS; m++) {
            f32x4 quads[ROW_QUADS];
            take(m, quads);
            write_quads(output, m, quads);
        }
    }

  private:
    METHOD void pin_row(int m) {
        UNROLL for (int n = 0; n < N_FRAGMENTS; n++) pin_in<SUMS_FILE>(sums[m][n]);
    }

    METHOD void pin_sums() {
        UNROLL for (int m = 0; m < M_FRAGMENTS; m++) pin_row(m);
    }

    /* The pins make clang copy a row out of the accumulators here, and not all rows at the start. */
    METHOD void take(int m, f32x4 (&quads)[ROW_QUADS]) {
        if (MFMA == 32)
            pin_row(m);
        UNROLL for (int i = 0; i < ROW_QUADS; i++) {
            quads[i] = quad_of(sums[m], i);
            pin(quads[i]);
        }
    }

    METHOD void write_quads(const Output &output, u32 m, f32x4 (&quads)[ROW_QUADS]) const {
        UNROLL for (int i = 0; i < ROW_QUADS; i++) quads[i] += bias.quad(i);
        output.write<OUTPUT_POLICY>(m * MFMA + lane_row(), columns.quads, quads);
    }

    /* A loop, because every type and alignment unrolled over a large tile is a third of the kernel's size. */
    METHOD void write_compactly(const Output &output) {
        f32x4 quads[ROW_QUADS] = {};
        NO_UNROLL for (u32 m = 0; m < M_FRAGMENTS; m++) {
            UNROLL for (u32 which = 0; which < M_FRAGMENTS; which++) {
                if (opaque(m) == which)
                    take(which, quads);
            }
            write_quads(output, m, quads);
        }
    }

    METHOD void write_to_line(int m, void *line) {
        f32x4 quads[ROW_QUADS];
        take(m, quads);
        UNROLL for (int i = 0; i < ROW_QUADS; i++) {
            f32x4 quad = quads[i] + bias.quad(i);
            at<u32x2>(line, quad_column(i) * 2) = {pack_bf16(quad[0], quad[1]), pack_bf16(quad[2], quad[3])};
        }
    }

    /* Neighbouring lanes hold different rows, so each would store to a cache line of its own. The wave turns
     * its fragments round in LDS instead, where its accesses keep their order without a barrier. */
    METHOD void write_lines(const Output &output) {
        constexpr u32 ROW_PIECES = WAVE_N / 8, ROUND_ROWS = WAVE / ROW_PIECES;
        constexpr u32 ROUNDS = ceil_div(MFMA, ROUND_ROWS);
        SHARED u32x4 lines[WAVES][MFMA][ROW_PIECES + 1];
        auto &own = lines[wave_index()];
        u32 row = lane_index() / ROW_PIECES, piece = lane_index() % ROW_PIECES;
        u32 column = columns.first + piece * 8;
        u32 offset = row * output.stride + (column < output.columns ? column * 2 : NOWHERE);
        UNROLL for (int m = 0; m <= M_FRAGMENTS; m++) {
            /* The fragments before are on their way from LDS while these are converted. */
            u32x4 pieces[ROUNDS];
            UNROLL for (u32 i = 0; m > 0 && i < ROUNDS; i++) pieces[i] = own[row + i * ROUND_ROWS][piece];
            memory_order_fence();
            if (m < M_FRAGMENTS)
                write_to_line(m, own[lane_row()]);
            memory_order_fence();
            UNROLL for (u32 i = 0; m > 0 && i < ROUNDS; i++) {
                store<OUTPUT_POLICY>(output.memory,
                                     offset + ((m - 1) * MFMA + i * ROUND_ROWS) * output.stride, pieces[i]);
            }
        }
    }
};

#endif
