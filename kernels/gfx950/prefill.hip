/* Prefill: pipeline.h, with A loaded straight into LDS. Where A must be quantised, an earlier launch writes
 * its codes and packed scales to the workspace, after any partial sums. */
#include "pipeline.h"
#include "quantize.h"

struct DirectFeed : PieceReader<LDS_BLOCK_PIECES, true> {
    static constexpr int REQUESTS = ROUNDS;
    static constexpr bool LOADS_TO_LDS = true;

    u32 wave_offset = wave_index() * WAVE * PIECE_BYTES;

    using PieceReader::PieceReader;

    template <int SLOT> METHOD void request(int round, u32 block) {
        load_to_lds(lds_pieces<SLOT>(), round * THREADS * PIECE_BYTES + wave_offset, memory, offsets[round],
                    block * BLOCK_BYTES);
    }

    template <int SLOT> METHOD void deliver(u32, u32) {}
};

/* Packed scales, a chunk to a wave. They pass through registers, where padding is cleared. */
struct ScaleChunkFeed {
    static constexpr int REQUESTS = ceil_div(TILE_M, WAVES *CHUNK_ROWS);

    buffer memory;
    u32 offsets[REQUESTS], words[STAGES][REQUESTS];

    /* A lane's word holds this row and the one 16 on, at this block and the one 4 on. */
    DEVICE u32 row(int round) {
        return (round * WAVES + thread_index() / WAVE) * CHUNK_ROWS + lane_index() % 16;
    }

    DEVICE u32 first_block() {
        return lane_index() / 16;
    }

    METHOD ScaleChunkFeed(const mxfp4_kernel_args &args, const Tile &tile)
        : memory(chunk_buffer(args.a_scale, args.k / BLOCK_K, tile.first_row, tile.rows)) {
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            offsets[i] = packed_row_offset(row(i), args.k / BLOCK_K) + packed_block_offset(first_block());
        }
    }

    METHOD void clip(u32 block, u32 end_block) {
        retire_unless(block + first_block() < end_block, offsets);
    }

    template <int SLOT> METHOD void request(int round, u32 block) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): pipeline.h keeps `round` below REQUESTS. */
        words[SLOT][round] = load<u32>(memory, offsets[round], block * CHUNK_ROWS);
    }

    template <int SLOT> METHOD void deliver(u32 block, u32 end_block) {
        u32 live = block + first_block() + 4 < end_block ? 0xFFFFFFFF : 0xFFFF;
        UNROLL for (int i = 0; i < REQUESTS; i++) {
            at<u32>(lds_scales<SLOT>() + i * WAVES * CHUNK_BYTES, lds_scale_offset(row(0), first_block())) =
                words[SLOT][i] & live;
        }
    }
};

/* Scales in the layout that the call chose. Plain ones take more loads than REQUESTS says, which only makes
 * the counted waits stricter. */
struct EitherScaleFeed {
    static constexpr int REQUESTS = ScaleChunkFeed::REQUESTS;

    ScaleChunkFeed packed;
    ScaleByteFeed plain;
    u32 layout;

    METHOD EitherScaleFeed(const mxfp4_kernel_args &args, const Tile &tile)
        : packed(args, tile), plain(args, tile), layout(args.options & OPTION_PACKED_A_SCALES) {
        retire_unless(plain.source.packed, packed.offsets);
    }

    METHOD void clip(u32 block, u32 end_block) {
        packed.clip(block, end_block);
        plain.clip(block, end_block);
    }

    /* The packed path is unconditional, and under plain scales it reads nothing. */
    template <int SLOT> METHOD void request(int index, u32 block) {
        if (index == 0 && is_plain()) {
            UNROLL for (int i = 0; i < plain.REQUESTS; i++) plain.request<SLOT>(i, block);
        }
        packed.request<SLOT>(index, block);
    }

    template <int SLOT> METHOD void deliver(u32 block, u32 end_block) {
        if (is_plain())
            plain.deliver<SLOT>(block, end_block);
        else
            packed.deliver<SLOT>(block, end_block);
    }

  private:
    METHOD bool is_plain() const {
        return __builtin_expect(opaque(layout) == 0, false);
    }
};

#if OPERATION == OP_W4A4
/* The call as the launch that multiplies sees it. */
DEVICE mxfp4_kernel_args after_quantizing(mxfp4_kernel_args args) {
    u64 partial_bytes = SPLIT_K > 1 ? u64(SPLIT_K * args.m) * ceil_div(args.n, 4) * sizeof(f32x4) : 0;
    args.a = args.workspace + partial_bytes;
    args.a_stride = args.k / 2;
    args.a_scale = args.a + u64(args.m) * args.a_stride;
    args.options |= OPTION_PACKED_A_SCALES;
    return args;
}

KERNEL(_quantize, QUANTIZER_THREADS) {
    mxfp4_kernel_args call = with_fixed_shape(args);
    const mxfp4_kernel_args product = after_quantizing(call);
    call.c = const_cast<u8 *>(product.a);
    call.workspace = const_cast<u8 *>(product.a_scale);
    call.options = product.options;
    quantize_rows<QUANTIZER_ROWS>(call);
}
#endif

KERNEL(, THREADS) {
#if OPERATION == OP_W4A4
    compute_tile<DirectFeed, ScaleChunkFeed>(after_quantizing(with_fixed_shape(args)));
#elif OPERATION == OP_W4A4_PREQUANT
    compute_tile<DirectFeed, EitherScaleFeed>(with_fixed_shape(args));
#else
    compute_tile<DirectFeed, NoFeed>(with_fixed_shape(args));
#endif
}
