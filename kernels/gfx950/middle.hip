/* Middle M: pipeline.h, with A passing through registers on its way to LDS. A bf16 A is quantised there,
 * once for the whole workgroup, so the product is a single launch. */
#include "pipeline.h"
#include "quantize.h"

/* Four lanes share a block, and each of them writes its scale. */
struct QuantizingFeed : PieceReader<4, false> {
    static constexpr int REQUESTS = ROUNDS;
    static constexpr bool LOADS_TO_LDS = false;

    Bf16Block<1> values[STAGES][ROUNDS];
    u32 rounding;

    METHOD QuantizingFeed(const mxfp4_kernel_args &args, const Tile &tile)
        : PieceReader(args, tile), rounding(OPTION_ROUNDING(args.options)) {}

    template <int SLOT> METHOD void request(int round, u32 block) {
        values[SLOT][round].pieces[0] = read(round, block);
    }

    template <int SLOT> METHOD void deliver(u32 block, u32 end_block) {
        if (block >= end_block)
            return; /* no stage will multiply it */
        Fp4Block<1> blocks[ROUNDS];
        quantize(values[SLOT], rounding, blocks);
        UNROLL for (int i = 0; i < ROUNDS; i++) {
            at<u32>(lds_pieces<SLOT>(), lds_piece_offset(row(i), item() / 4) + item() % 4 * 4) =
                blocks[i].codes[0];
            lds_scales<SLOT>()[lds_scale_offset(row(i), item() / 4)] = blocks[i].scale;
        }
    }
};

struct CopyingFeed : PieceReader<LDS_BLOCK_PIECES, true> {
    static constexpr int REQUESTS = ROUNDS;
    static constexpr bool LOADS_TO_LDS = false;

    u32x4 pieces[STAGES][ROUNDS];

    using PieceReader::PieceReader;

    template <int SLOT> METHOD void request(int round, u32 block) {
        pieces[SLOT][round] = read(round, block);
    }

    template <int SLOT> METHOD void deliver(u32, u32) {
        UNROLL for (int i = 0; i < ROUNDS; i++) {
            at<u32x4>(lds_pieces<SLOT>(), (i * THREADS + thread_index()) * PIECE_BYTES) = pieces[SLOT][i];
        }
    }
};

KERNEL(, THREADS) {
#if OPERATION == OP_W4A4
    compute_tile<QuantizingFeed, NoFeed>(with_fixed_shape(args));
#elif OPERATION == OP_W4A4_PREQUANT
    compute_tile<CopyingFeed, ScaleByteFeed>(with_fixed_shape(args));
#else
    compute_tile<CopyingFeed, NoFeed>(with_fixed_shape(args));
#endif
}
