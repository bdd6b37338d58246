/* The warpgroup that fills prefill.h's ring. A warp's instructions hold up the consumer warps beside it, and
 * through wgmma all the others, so the four share each stage evenly. */
#ifndef SM_90_PREFILL_LOADER_H
#define SM_90_PREFILL_LOADER_H

#include "prefill_prepare.h"
#include "prefill_split.h"

/* A stage is full once every loader's copies have landed, and one has arrived once more: with the bytes of
 * its bulk copies, and to publish what the loaders have stored. That one is in the last warp, which seldom
 * copies scales. */
constexpr unsigned FULL_ARRIVALS = LOADER_THREADS + 1, LAST_LOADER = LOADER_THREADS / 32 - 1;

/* Loader warp w copies the codes of group w of 16 rows in every panel, and the scales of panels w and w + 4.
 * A lane has one row in two blocks, and 16 bytes of scales. */
struct weight_source {
    const unsigned char *codes, *scales; /* of the first run */
    unsigned panel_bytes;                /* from a panel's codes to the next's */
    unsigned code_places[2], scale_place;
    int columns;           /* that N has from the warp's first group on */
    unsigned scales_apart; /* from the first panel to the second */
    bool has_scales[2];
};

template <class Tile>
DEVICE weight_source find_weights(const mxfp4_kernel_args &args, const Tile &tile, unsigned warp) {
    unsigned lane = thread_index() % 32, row_bytes = args.k / 2, piece = 2 * warp + lane / 16;
    unsigned long long first_row = row_of_piece(args, tile, warp / 2) + warp % 2 * 16;
    int columns = (int)(args.n - tile.first_column);
    weight_source from = {
        args.b + first_row * row_bytes + lane * 16,
        args.b_scale + packed_scale_rows(row_of_piece(args, tile, piece), args.k / 32) + lane % 16 * 16,
        (row_of_piece(args, tile, 2) - row_of_piece(args, tile, 0)) * row_bytes,
        {place_of_codes(16 * warp + lane % 16, lane / 16),
         place_of_codes(16 * warp + lane % 16, lane / 16 + 2)},
        warp * PANEL_SCALE_BYTES + lane * 16,
        columns - (int)(16 * warp),
        (unsigned)packed_scale_rows(row_of_piece(args, tile, 8) - row_of_piece(args, tile, 0), args.k / 32),
        {(int)(32 * piece) < columns, (int)(32 * (piece + 8)) < columns}};
    pin(from.codes); /* or each run would work these out again */
    pin(from.scales);
    pin(from.scale_place);
    UNROLL for (unsigned &place : from.code_places) pin(place);
    return from;
}

/* Unless the run is WHOLE, what lies past N or K becomes zeros. */
template <class L, bool WHOLE>
DEVICE void copy_codes(const stage &to, const mxfp4_kernel_args &args, const weight_source &from,
                       unsigned run) {
    unsigned block = run * RUN_BLOCKS + thread_index() % 32 / 16;
    const unsigned char *codes = from.codes + run * (RUN_BLOCKS * 256);
    UNROLL for (unsigned panel = 0; panel < L::panels; panel++, codes += from.panel_bytes) {
        UNROLL for (unsigned half = 0; half < 2; half++) copy_chunk_or_zeros(
            to.codes + from.code_places[half] + panel * PANEL_CODE_BYTES, codes + half * 512,
            WHOLE || ((int)(panel * PANEL_N) < from.columns && block + 2 * half < args.k / 32));
    }
}

/* copy_a(stage, whether this is the last warp) makes the extra arrival. */
template <class L, class Tile, typename CopyA>
DEVICE void load_tile(const mxfp4_kernel_args &args, const Tile &tile, typename L::cursor &at, CopyA copy_a) {
    unsigned warp = warp_index() % 4;
    unsigned whole_runs = tile.first_column + L::tile_n <= args.n ? args.k / RUN_K : 0;
    weight_source weights = find_weights(args, tile, warp);
    k_share share = own_runs<L>(args);
    ROLLED for (unsigned run = share.first; run < share.first + share.count; run++, advance(at, 1)) {
        stage to = L::stage_at(at);
        barrier_wait(to.empty, at.parity ^ 1);
        if (run < whole_runs)
            copy_codes<L, true>(to, args, weights, run);
        else
            copy_codes<L, false>(to, args, weights, run);
        UNROLL for (unsigned i = 0; 4 * i < L::panels; i++) {
            if (4 * i + warp < L::panels)
                copy_chunk_or_zeros(to.scales + weights.scale_place + 4 * i * PANEL_SCALE_BYTES,
                                    weights.scales + (run / 2 * 256 + i * weights.scales_apart),
                                    weights.has_scales[i]);
        }
        copy_a(to, warp == LAST_LOADER);
        barrier_arrive_after_copies(to.full);
    }
}

/* For rows that were prepared by tiles. What a stage holds past the last of them reaches no stored result.
 * The launch before may still be preparing them, and only their copy waits for it. That launch has itself
 * waited for whatever wrote the weights and the records. */
template <class L, class Tile>
DEVICE void load_prepared_tile(const mxfp4_kernel_args &args, const Tile &tile, prepared_rows prepared,
                               typename L::cursor &at) {
    const unsigned char *from =
        prepared_tile(args, prepared, tile.index) + (unsigned long long)own_runs<L>(args).first * A_RUN_BYTES;
    unsigned bytes = divide_up(smaller(rows_left(args, tile), TILE_M), 8) * 1024;
    load_tile<L>(args, tile, at, [&](const stage &to, bool last_warp) {
        if (last_warp && elected()) {
            wait_for_previous_launch();
            barrier_arrive_expecting(to.full, RUN_SLABS * bytes);
            UNROLL for (unsigned slab = 0; slab < RUN_SLABS; slab++)
                bulk_copy(to.a + slab * SLAB_BYTES, from + slab * SLAB_BYTES, bytes, to.full);
        }
        from += A_RUN_BYTES;
    });
}

/* Eight threads copy a row of a slab. */
template <class L, class Tile>
DEVICE void load_gathered_tile(const mxfp4_kernel_args &args, const Tile &tile, prepared_rows prepared,
                               typename L::cursor &at) {
    constexpr unsigned PASS_ROWS = LOADER_THREADS / 8, PASSES = TILE_M / PASS_ROWS,
                       RUN_BYTES = RUN_SLABS * 128;
    unsigned thread = thread_index() % LOADER_THREADS, offsets[PASSES];
    UNROLL for (unsigned i = 0; i < PASSES; i++) offsets[i] =
        row_of_a(args, tile, i * PASS_ROWS + thread / 8) * (divide_up(args.k, RUN_K) * RUN_BYTES);
    unsigned place = thread / 64 * 1024 + swizzled_chunk(thread / 8 % 8, thread % 8);
    const unsigned char *from = prepared.values + thread % 8 * 16;
    int rows = (int)rows_left(args, tile) - (int)(thread / 8);
    pin(place);
    load_tile<L>(args, tile, at, [&](const stage &to, bool last_warp) {
        pin(from);
        UNROLL for (unsigned i = 0; i < PASSES; i++) {
            UNROLL for (unsigned slab = 0; slab < RUN_SLABS && (int)(i * PASS_ROWS) < rows; slab++)
                copy_chunk_or_zeros(to.a + place + slab * SLAB_BYTES + i * PASS_ROWS * 128,
                                    from + offsets[i] + slab * 128, true);
        }
        from += RUN_BYTES;
        if (last_warp && elected())
            barrier_arrive(to.full);
    });
}

#endif
