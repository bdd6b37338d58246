/* One warp's product of one row of A with COUNT groups of 16 rows of weights.
 *
 * A step is 256 k. The warp has its own shared memory: a ring of AHEAD steps of weights, and before it one
 * step of A. It rounds that a word a lane, and reads it back so that every column of mma's b holds the row.
 */
#ifndef SM_90_STREAMED_ROW_H
#define SM_90_STREAMED_ROW_H

#include "activations.h"
#include "block_weights.h"
#include "epilogue.h"
#include "ring.h"

constexpr unsigned STEP_BLOCKS = 8, STEP_CODE_BYTES = STEP_BLOCKS * 256, STEP_BYTES = STEP_CODE_BYTES + 256;
constexpr unsigned STAGED_BLOCK_BYTES = 80; /* padded against bank conflicts */
constexpr unsigned STAGING_BYTES = STEP_BLOCKS * STAGED_BLOCK_BYTES;

/* A block is staged as dequantize_step's fragments meet it: two words at a time, pair by pair. */
DEVICE void stage_a(a_pieces<1, 1> &from, unsigned staging, unsigned options) {
    unsigned lane = thread_index() % 32, pairs[1][4];
    make_operands(pairs, from, options);
    UNROLL for (unsigned i = 0; i < 4; i++) store_shared(
        staging + lane / 4 * STAGED_BLOCK_BYTES + lane % 4 / 2 * 32 + lane % 2 * 4 + 8 * i, pairs[0][i]);
}

template <unsigned COUNT, unsigned AHEAD> struct row_product {
    static constexpr unsigned SLOT_BYTES = COUNT * STEP_BYTES,
                              WARP_BYTES = STAGING_BYTES + AHEAD * SLOT_BYTES;

    /* Of each group, at the next step to request. */
    struct source {
        const unsigned char *codes[COUNT], *scales[COUNT];
    };

    /* K has `blocks` from this step on. */
    DEVICE void request_step(unsigned slot, source &from, unsigned blocks) {
        unsigned lane = thread_index() % 32;
        UNROLL for (unsigned group = 0, to = slot; group < COUNT; group++, to += STEP_BYTES) {
            UNROLL for (unsigned i = 0; i < 4; i++)
                copy_chunk_or_zeros(to + i / 2 * 1024 + place_of_codes(lane % 16, i % 2 * 2 + lane / 16),
                                    from.codes[group] + (i * 512 + lane * 16), 2 * i + lane / 16 < blocks);
            if (lane < 16)
                copy_chunk_or_zeros(to + STEP_CODE_BYTES + lane * 16, from.scales[group] + lane * 16, true);
            from.codes[group] += STEP_CODE_BYTES;
            from.scales[group] += 256;
        }
    }

    /* What the ring cannot take yet starts its way to L2. */
    DEVICE void prefetch(const source &from, int blocks) {
        if (blocks <= 0 || !elected())
            return;
        UNROLL for (unsigned group = 0; group < COUNT; group++) {
            prefetch_to_l2(from.codes[group], blocks * 256);
            prefetch_to_l2(from.scales[group], divide_up(blocks, STEP_BLOCKS) * 256);
        }
    }

    DEVICE void multiply_step(float (*sums)[4], unsigned staging, unsigned slot, const unsigned *rows,
                              unsigned blocks) {
        unsigned g = thread_index() % 32 / 4, t = thread_index() % 4;
        ROLLED for (unsigned half = 0; half < 2 && 4 * half < blocks; half++) {
            lane_weights weights[COUNT];
            unsigned all = 0;
            UNROLL for (unsigned i = 0; i < 2 * COUNT; i++) {
                unsigned group = i / 2, step = slot + group * STEP_BYTES;
                all |= weights[group].scales[i % 2] =
                    load_shared_byte(step + STEP_CODE_BYTES + packed_scale_in_rows(g, t) + i % 2 * 32 +
                                     2 * half + rows[group] / 16 % 2);
                load_shared_x4(weights[group].codes[i % 2],
                               step + half * 1024 + place_of_codes(g, t) + i % 2 * 128);
            }
            bool large = any_lane(all & LARGE_SCALE_BITS);
            UNROLL for (unsigned words = 0; words < 2; words++) {
                unsigned a[8], fragments[4][4],
                    from = staging + (4 * half + t) * STAGED_BLOCK_BYTES + 32 * words;
                load_shared_x4(a, from);
                load_shared_x4(a + 4, from + 16);
                UNROLL for (unsigned group = 0; group < COUNT; group++) {
                    dequantize_step(fragments, weights[group], large, 4 * half + t < blocks, words);
                    UNROLL for (unsigned i = 0; i < 4; i++) mma_bf16(sums[group], fragments[i], a + 2 * i);
                }
            }
        }
    }

    /* Over one of so many parts of K; the first adds the bias. `rows` and `bias_columns` are each group's
     * first. before_a() runs once the weights are on their way. Sums 0 and 2 of a group are then those of
     * rows lane / 4 and the one eight further. */
    template <typename Before>
    DEVICE void multiply(float (*sums)[4], const mxfp4_kernel_args &args, unsigned row, const unsigned *rows,
                         const unsigned *bias_columns, unsigned part, unsigned parts, unsigned warp,
                         Before before_a) {
        unsigned lane = thread_index() % 32, steps = divide_up(args.k / 32, STEP_BLOCKS),
                 step = part * steps / parts;
        int blocks =
            (int)(smaller((part + 1) * steps / parts * STEP_BLOCKS, args.k / 32) - step * STEP_BLOCKS);
        unsigned staging = shared_base() + warp * WARP_BYTES, ring = staging + STAGING_BYTES;
        source from;
        UNROLL for (unsigned group = 0; group < COUNT; group++) {
            from.codes[group] =
                args.b + (unsigned long long)rows[group] * (args.k / 2) + step * STEP_CODE_BYTES;
            from.scales[group] = args.b_scale + packed_scale_rows(rows[group], args.k / 32) + step * 256;
        }
        auto request = [&](unsigned slot, int blocks_left) {
            if (blocks_left > 0)
                request_step(ring + slot * SLOT_BYTES, from, blocks_left);
            commit_copies();
        };
        ROLLED for (unsigned slot = 0; slot < AHEAD; slot++)
            request(slot, blocks - (int)(slot * STEP_BLOCKS));
        prefetch(from, blocks - (int)(AHEAD * STEP_BLOCKS));
        before_a();
        a_pieces<1, 1> a;
        unsigned word = 32 * step + lane;
        load_piece(a, 0, args, row, word, (int)(lane / 4) < blocks);
        UNROLL for (unsigned group = 0; group < COUNT && part == 0; group++)
            add_bias(sums[group], load_bias(args, bias_columns[group] + lane / 4, 8));
        ROLLED for (ring_cursor<AHEAD, true> at = {0, 0}; blocks > 0; blocks -= STEP_BLOCKS, advance(at, 1)) {
            stage_a(a, staging, args.options);
            load_piece(a, 0, args, row, word += 32, (int)(STEP_BLOCKS + lane / 4) < blocks);
            wait_for_copies<AHEAD - 1>();
            multiply_step(sums, staging, ring + at.slot * SLOT_BYTES, rows, blocks);
            sync_warp();
            request(at.slot, blocks - (int)(AHEAD * STEP_BLOCKS));
        }
    }
};

#endif
