/* The launch before prefill.h's, which puts A in the form that the tensor cores take.
 *
 * A lane of the main loop holds a whole block of weights, so chunk 4 i + j of a row's run has part i of word
 * j of each of the four blocks. A part is four values in FP8, and one of unpack_codes's pairs in bf16.
 *
 * In FP8 a row's blocks share one scale. E4M3 has as many bits in each of its normal binades, so every value
 * above 2^-13 of the row's largest is the one that MXFP8 would hold. */
#ifndef SM_90_PREFILL_PREPARE_H
#define SM_90_PREFILL_PREPARE_H

#include "prefill_instructions.h"
#include "prefill_layout.h"

constexpr unsigned RUN_PARTS = 2 * RUN_SLABS;

/* The scale byte under which nothing in the row saturates. A team is the whole workgroup, which then needs
 * a word of shared memory for each warp, or else a power of two of a warp's lanes. It has at most MOST. */
template <unsigned MOST>
DEVICE unsigned row_scale_byte(const mxfp4_kernel_args &args, unsigned row, unsigned team) {
    constexpr unsigned BATCH = 8, FITS_448 = 0x1F;
    unsigned peaks = 0;
    ROLLED for (unsigned first = thread_index() & (team - 1); first < args.k / 8; first += BATCH * team) {
        unsigned pairs[4 * BATCH];
        UNROLL for (unsigned i = 0, word = first; i < BATCH; i++, word += team)
            load_global_or_zero<4>(pairs + 4 * i, a_row_address(args, row) + 16 * word, word < args.k / 8);
        peaks = max_magnitude_bf16x2(peaks, largest_magnitudes<4 * BATCH>(pairs));
    }
    UNROLL for (unsigned lanes = 1; lanes < 32 && lanes < team; lanes *= 2) peaks =
        max_magnitude_bf16x2(peaks, shuffle_xor(peaks, lanes));
    if constexpr (MOST > 32) {
        if (elected())
            store_shared(shared_base() + thread_index() / 32 * 4, peaks);
        sync_some<MOST>(EVERYONE);
        unsigned of_warps[MOST / 32];
        UNROLL for (unsigned i = 0; i < MOST / 32; i += 4)
            load_shared_x4(of_warps + i, shared_base() + 4 * i);
        peaks = largest_magnitudes<MOST / 32>(of_warps);
    }
    return scale_byte<TYPE_FP8>(max_magnitude_bf16x2(peaks, peaks >> 16) & 0x7FFF, FITS_448);
}

/* Only the floor rule saturates a block, so only it needs the blocks' own scales. */
template <class Pieces>
DEVICE void round_to_fp8(chunk *parts, Pieces &pieces, unsigned scale, unsigned options) {
    if (RARELY(OPTION_ROUNDING(options) == 0))
        round_blocks<TYPE_FP8, 4, RUN_BLOCKS, false>(pieces.data, 0);
    UNROLL for (unsigned block = 0; block < RUN_BLOCKS; block++) {
        unsigned *pairs = pieces.data[block];
        multiply_pairs<4>(pairs, true_scales(twice(254 - smaller(scale, 254))));
        float values[8];
        UNROLL for (unsigned i = 0; i < 8; i++) values[i] =
            float_from_bits(i % 2 ? pairs[i / 2] & 0xFFFF0000 : pairs[i / 2] << 16);
        UNROLL for (unsigned i = 0; i < 2; i++) parts[i].words[block] =
            pack_fp8x4(values[4 * i], values[4 * i + 1], values[4 * i + 2], values[4 * i + 3]);
    }
}

/* A team prepares a row, with four lanes on each run, and calls store(run, index, chunk). Blocks past K are
 * zero. */
template <unsigned MOST, typename Store>
DEVICE void prepare_row(const mxfp4_kernel_args &args, unsigned row, unsigned team, float *row_scales,
                        Store store) {
    unsigned member = thread_index() & (team - 1), runs = divide_up(args.k, RUN_K), scale = 0;
    if constexpr (IN_FP8) {
        scale = row_scale_byte<MOST>(args, row, team);
        if (member == 0)
            row_scales[row] = float_from_bits(true_scales(twice(scale)) << 16) * ROW_SCALE_FACTOR;
    }
    ROLLED for (unsigned first = member / 32 * 8; first < runs; first += team / 4) {
        unsigned run = first + member % 32 / 4;
        a_pieces<1, RUN_BLOCKS> pieces;
        UNROLL for (unsigned i = 0, block = run * RUN_BLOCKS; i < RUN_BLOCKS; i++, block++)
            load_piece(pieces, (int)i, args, row, 4 * block + member % 4, block < args.k / 32);
        chunk parts[RUN_PARTS];
        if constexpr (IN_FP8) {
            round_to_fp8(parts, pieces, scale, args.options);
        } else {
            unsigned pairs[RUN_BLOCKS][4];
            make_operands(pairs, pieces, args.options);
            UNROLL for (unsigned i = 0; i < RUN_PARTS * RUN_BLOCKS; i++) parts[i / 4].words[i % 4] =
                pairs[i % 4][i / 4];
        }
        UNROLL for (unsigned i = 0; i < RUN_PARTS && run < runs; i++)
            store(run, 4 * i + member % 4, parts[i]);
    }
}

/* A in the workspace. */
struct prepared_rows {
    unsigned char *values;
    float *scales; /* by row, in FP8 */
};

/* Rows that are prepared by tiles lie as the ring will hold them: [tile][run][slab][row]. */
DEVICE unsigned char *prepared_tile(const mxfp4_kernel_args &args, prepared_rows rows, unsigned tile) {
    return rows.values + (unsigned long long)tile * divide_up(args.k, RUN_K) * A_RUN_BYTES;
}

template <unsigned MOST>
DEVICE void prepare_in_tile(const mxfp4_kernel_args &args, prepared_rows to, unsigned row,
                            unsigned team = MOST) {
    unsigned char *eight_rows = prepared_tile(args, to, row / TILE_M) + row % TILE_M / 8 * 1024;
    prepare_row<MOST>(args, row, team, to.scales,
                      [&](unsigned long long run, unsigned index, const chunk &values) {
                          *(chunk *)(eight_rows + run * A_RUN_BYTES +
                                     (index / 8 * SLAB_BYTES + swizzled_chunk(row % 8, index % 8))) = values;
                      });
}

/* Rows that tiles will gather lie unswizzled: [row][run]. */
DEVICE void prepare_for_gathering(const mxfp4_kernel_args &args, prepared_rows to, unsigned row) {
    chunk *chunks = (chunk *)to.values + row * divide_up(args.k, RUN_K) * (4 * RUN_PARTS);
    prepare_row<PREPARE_THREADS>(args, row, PREPARE_THREADS, to.scales,
                                 [&](unsigned run, unsigned index, const chunk &values) {
                                     chunks[run * 4 * RUN_PARTS + index] = values;
                                 });
}

#endif
