/* The epilogue of an expert's first product: from output.h's inbox through bias, gate and quantising to h,
 * which is stored prepared, as the second product's ring will hold it.
 *
 * A thread has two neighbouring columns of h, in every so-manyth pair of rows, so 16 lanes share a block. */
#ifndef SM_90_GATED_OUTPUT_H
#define SM_90_GATED_OUTPUT_H

#include "expert_work.h"
#include "experts_workspace.h"
#include "gate.h"
#include "pipeline_feed.h"

struct gated_share {
    unsigned row, from;
    unsigned column; /* of h */
    bias_pair gate_bias, up_bias;
};

template <class L> struct gated_output {
    using output = typename L::output;
    static constexpr unsigned ROW_THREADS = output::OWNED / 4,
                              PASS_ROWS = 2 * 32 * L::consumers / ROW_THREADS;
    static_assert(output::OWNED % 64 == 0 && L::tile_n % output::OWNED == 0,
                  "each workgroup of the cluster must own whole blocks of h");

    DEVICE gated_share share_out(const mxfp4_kernel_args &product, const expert_tile &tile) {
        unsigned row = thread_index() / ROW_THREADS * 2, own_column = thread_index() % ROW_THREADS * 2;
        unsigned column = (tile.first_column + tile.rank * output::OWNED) / 2 + own_column;
        return {row, output::parts_at(row, own_column / 16 * 32 + own_column % 16), column,
                load_bias(product, column), load_bias(product, product.n / 2 + column)};
    }

    /* In the ring, chunk j of a block has each word's values j and j + 4 side by side. So lanes two apart
     * trade a row, and each stores two such pairs of the other. */
    DEVICE void store_prepared(const mxfp4_moe_kernel_args &args, const expert_tile &tile, unsigned row,
                               unsigned column, const unsigned (*pairs)[1]) {
        bool upper = column & 4;
        unsigned other = shuffle_xor(upper ? pairs[0][0] : pairs[1][0], 2);
        unsigned low = upper ? other : pairs[0][0], high = upper ? pairs[1][0] : other;
        row += upper;
        if (row >= tile.rows || column >= args.intermediate)
            return;
        unsigned char *slab = prepared_stage(lay_out_workspace(args).h, args.intermediate, tile.index, 0) +
                              (column / 64 * SLAB_BYTES + row / 8 * 1024 + column / 8 % 4 * 4);
        /* The second product takes whole slabs, so the other half of the last must not hold NaN. */
        bool pads = column / 32 + 1 == args.intermediate / 32 && column % 64 < 32;
        UNROLL for (unsigned i = 0; i < 2; i++) {
            unsigned chunk = column / 32 % 2 * 4 + column % 4 + i;
            *(unsigned *)(slab + swizzled_chunk(row % 8, chunk)) =
                i ? high_halves(low, high) : low_halves(low, high);
            if (pads)
                *(unsigned *)(slab + swizzled_chunk(row % 8, chunk + 4)) = 0;
        }
    }

    DEVICE void store(const mxfp4_moe_kernel_args &args, const expert_tile &tile, const gated_share &share) {
        if (!output::owned_columns(tile.rank))
            return;
        /* A warp stays together, for the shuffles. */
        unsigned warp_row = thread_index() / 32 * 32 / ROW_THREADS * 2;
        ROLLED for (unsigned done = 0; warp_row + done < tile.rows; done += PASS_ROWS) {
            float gate[4] = {}, up[4] = {};
            if (share.row + done < tile.rows) {
                output::add_parts(gate, share.from + done / 2 * output::PITCH, share.gate_bias);
                output::add_parts(up, share.from + done / 2 * output::PITCH + 16 * 8, share.up_bias);
            }
            float h[4];
            gate_all<4>(args, h, [&](unsigned i, bool is_up) { return is_up ? up[i] : gate[i]; });
            unsigned pairs[2][1] = {{pack_bf16x2(h[0], h[2])}, {pack_bf16x2(h[1], h[3])}};
            if constexpr (A_ROUNDS_TO != TYPE_NONE)
                round_blocks<A_ROUNDS_TO, 1, 2, false>(pairs, OPTION_ROUNDING(args.options));
            store_prepared(args, tile, share.row + done, share.column, pairs);
        }
    }
};

#endif
