/* The kernels behind mxfp4_quantize. With a gate or a norm, a wave takes a segment, 2048 values of one row. A
 * lane holds one piece of each quarter of it, so four lanes share a block. The norm's workgroup takes a whole
 * row, which stays in registers while its squares are summed. */
#include "quantize.h"

#include "../quantize_abi.h"
#include "gate_function.h"

typedef mxfp4_quantize_kernel_args Args;

constexpr u32 LANE_PIECES = 4, LANE_VALUES = 8 * LANE_PIECES, MOST_NORM_WAVES = 16;
typedef Bf16Block<1> LanePieces[LANE_PIECES];
typedef vector<float, LANE_VALUES> LaneFloats;

/* Has the arguments that every launch needs loaded here, behind one wait. */
DEVICE void fetch_at_once(const Args &args) {
    asm volatile(""
                 :
                 : "s"(args.x), "s"(args.codes), "s"(args.scales), "s"(args.m), "s"(args.k),
                   "s"(args.x_stride), "s"(args.options));
}

template <u32 TYPE> DEVICE Activations<TYPE> codes_of(const Args &args, RowRange rows) {
    u32 blocks = args.k / BLOCK_K;
    return {args.codes, blocks * block_pieces(TYPE) * PIECE_BYTES, blocks, rows};
}

/* As the product that reads them sees them. */
DEVICE DenseScales scales_of(const Args &args, RowRange rows) {
    mxfp4_kernel_args product = {};
    product.k = args.k;
    product.options = args.options;
    product.a_scale_row_stride = args.k / BLOCK_K;
    return {args.scales, product, rows};
}

/* Calls body(constant<TYPE>) for the codes' type. */
template <class Body> DEVICE void with_code_type(const Args &args, Body body) {
    if (args.options & OPTION_TO_FP8)
        body(constant<TYPE_FP8>());
    else
        body(constant<TYPE_FP4>());
}

ENTRY_POINT(QUANTIZER_THREADS) void ENTRY()(const Args args) {
    fetch_at_once(args);
    RowRange rows = quantizer_rows<ROWS>(args.m);
    u32 blocks = args.k / BLOCK_K;
    with_code_type(args, [&](auto type) INLINE {
        quantize_rows<ROWS>({args.x, args.x_stride, blocks, rows}, blocks, OPTION_ROUNDING(args.options),
                            codes_of<+type>(args, rows), scales_of(args, rows));
    });
}

/* A buffer holds one row, so past its end loads give zeros and stores vanish. */
struct Segment {
    u32 row, index, row_bytes;

    METHOD u32 piece(u32 quarter) const {
        return (index * LANE_PIECES + quarter) * WAVE + lane_index();
    }

    METHOD void load_from(const u8 *rows, u32 stride, LanePieces &values) const {
        buffer memory = row_buffer(rows, stride, row, 1, row_bytes);
        UNROLL for (u32 i = 0; i < LANE_PIECES; i++) {
            values[i].pieces[0] = load<u32x4>(memory, piece(i) * PIECE_BYTES);
        }
    }

    METHOD void store_to(u8 *rows, u32 stride, const LanePieces &values) const {
        buffer memory = row_buffer(rows, stride, row, 1, row_bytes);
        UNROLL for (u32 i = 0; i < LANE_PIECES; i++)
            store(memory, piece(i) * PIECE_BYTES, values[i].pieces[0]);
    }
};

DEVICE LaneFloats widened(const LanePieces &values) {
    LaneFloats floats;
    UNROLL for (u32 i = 0; i < LANE_VALUES; i++) {
        u32 pair = values[i / 8].pieces[0][i / 2 % 4];
        floats[i] = bits_as<float>(i % 2 ? pair & 0xFFFF0000 : pair << 16);
    }
    return floats;
}

DEVICE void round_to_bf16(LaneFloats floats, LanePieces &values) {
    UNROLL for (u32 i = 0; i < LANE_VALUES; i += 2) {
        values[i / 8].pieces[0][i / 2 % 4] = pack_bf16(floats[i], floats[i + 1]);
    }
}

/* Of the four lanes that share four blocks, each stores one's scale. */
DEVICE void store_step(const Args &args, Segment segment, LaneFloats results) {
    LanePieces values;
    round_to_bf16(results, values);
    if (args.unquantized)
        segment.store_to(args.unquantized, args.unquantized_stride, values);
    u32 scale_bytes = 0;
    with_code_type(args, [&](auto type) INLINE {
        typedef CodesOfPiece<+type> Codes;
        QuantizedBlock<1, +type> blocks[LANE_PIECES];
        quantize(values, OPTION_ROUNDING(args.options), blocks);
        buffer codes = codes_of<+type>(args, {segment.row, 1}).memory;
        UNROLL for (u32 i = 0; i < LANE_PIECES; i++) {
            store(codes, segment.piece(i) * u32(sizeof(Codes)), bits_as<Codes>(blocks[i].codes));
            scale_bytes |= blocks[i].scale << 8 * i;
        }
    });
    DenseScales scales = scales_of(args, {segment.row, 1});
    u32 own = lane_index() % 4, block = segment.piece(own) / 4;
    store(scales.memory, block < scales.blocks ? scales.row_offset(0) + scales.block_offset(block) : NOWHERE,
          u8(scale_bytes >> 8 * own));
}

ENTRY_POINT(QUANTIZER_THREADS) void ENTRY(_gate)(const Args args) {
    fetch_at_once(args);
    Segment segment = {group_y() * (QUANTIZER_THREADS / WAVE) + wave_index(), group_x(), 2 * args.k};
    if (segment.row >= args.m)
        return;
    LanePieces gates, ups;
    segment.load_from(args.x, args.x_stride, gates);
    segment.load_from(args.up, args.x_stride, ups);
    store_step(args, segment, gated<LANE_VALUES>(args, widened(gates), widened(ups)));
}

DEVICE float wave_sum(float value) {
    value += bits_as<float>(from_partner<1>(bits_as<u32>(value)));
    value += bits_as<float>(from_partner<2>(bits_as<u32>(value)));
    f32x2 both = bits_as<f32x2>(swap_lane_groups<16>(bits_as<u32>(value)));
    both = bits_as<f32x2>(swap_lane_groups<32>(bits_as<u32>(both[0] + both[1])));
    float sum = 0;
    UNROLL for (u32 lane = 0; lane < 16; lane += 4) {
        sum += bits_as<float>(from_lane(bits_as<u32>(both[0] + both[1]), lane));
    }
    return sum;
}

DEVICE float row_sum_of_squares(const Args &args, LaneFloats values) {
    SHARED float of_waves[MOST_NORM_WAVES];
    float own = 0;
    UNROLL for (u32 i = 0; i < LANE_VALUES; i++) own = __builtin_fmaf(values[i], values[i], own);
    own = wave_sum(own);
    if (lane_index() == 0)
        of_waves[wave_index()] = own;
    barrier();
    return wave_sum(lane_index() < NORM_THREADS(args.k) / WAVE ? of_waves[lane_index()] : 0);
}

extern "C" __attribute__((global, amdgpu_flat_work_group_size(WAVE, MOST_NORM_WAVES *WAVE))) void
ENTRY(_norm)(const Args args) {
    fetch_at_once(args);
    Segment segment = {group_x(), wave_index(), 2 * args.k};
    LanePieces values, weights;
    segment.load_from(args.x, args.x_stride, values);
    segment.load_from(args.norm_weight, 0, weights);
    if (args.residual) {
        LanePieces residual;
        segment.load_from(args.residual, args.residual_stride, residual);
        round_to_bf16(widened(values) + widened(residual), values);
        segment.store_to(args.residual_out, args.residual_out_stride, values);
    }
    float mean = row_sum_of_squares(args, widened(values)) * reciprocal(float(args.k)) + args.epsilon;
    float factor = reciprocal_root(mean) + 0 * mean; /* NaN, not 0, where the squares overflow */
    store_step(args, segment, widened(values) * factor * widened(weights));
}
