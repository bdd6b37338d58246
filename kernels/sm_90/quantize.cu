/* mxfp4_quantize. A warp takes a segment, 1024 values of one row. A lane holds one word (8 values, 16 bytes)
 * of each quarter of it, so four lanes share a block, and every load is issued before the first is used.
 *
 * The norm's workgroup takes a whole row, which stays in registers while its squares are summed. The others
 * take a segment of ROWS rows. At the memory's speed there is time for some 18 instructions a value. */
#include "encoding.h"
#include "gate.h"
#include "quantize_abi.h"

typedef mxfp4_quantize_kernel_args Args;

constexpr unsigned WORDS = 4, SEGMENT_WORDS = 32 * WORDS;

/* A lane's share of a segment. */
struct lane_values {
    unsigned pairs[WORDS][4];
};

struct lane_place {
    unsigned row, first_word, row_words;
};

DEVICE lane_place place_in_row(const Args &args, unsigned row, unsigned segment) {
    return {row, segment * SEGMENT_WORDS + thread_index() % 32, args.k / 8};
}

DEVICE bool has_word(lane_place place, unsigned i) {
    return place.first_word + 32 * i < place.row_words;
}

DEVICE unsigned long long first_offset(lane_place place, unsigned stride, unsigned word_bytes) {
    return (unsigned long long)place.row * stride + place.first_word * word_bytes;
}

/* Zeros past the row's end. */
DEVICE lane_values load_values(lane_place place, const unsigned char *rows, unsigned stride) {
    const chunk *first = (const chunk *)(rows + first_offset(place, stride, sizeof(chunk)));
    lane_values values;
    UNROLL for (unsigned long i = 0; i < WORDS; i++)
        load_global_or_zero<4>(values.pairs[i], first + 32 * i, has_word(place, i));
    return values;
}

DEVICE void store_values(lane_place place, unsigned char *rows, unsigned stride, const lane_values &values) {
    chunk *first = (chunk *)(rows + first_offset(place, stride, sizeof(chunk)));
    UNROLL for (unsigned long i = 0; i < WORDS; i++) {
        if (has_word(place, i))
            store_global<4>(first + 32 * i, values.pairs[i]);
    }
}

/* Of the four lanes that share four blocks, each stores one's scale, so that the warp's make one store. */
template <unsigned TYPE> DEVICE void store_scale(const Args &args, lane_place place, const unsigned *peaks) {
    unsigned own = thread_index() % 4, block = place.first_word / 4 + 8 * own, blocks = args.k / 32;
    unsigned peak = permute_bytes(peaks[0], peaks[1], 0x10 + 0x22 * own) & 0xFFFF;
    unsigned long long offset = (unsigned long long)place.row * blocks + block;
    if (TYPE == TYPE_FP4 && args.options & OPTION_PACKED_A_SCALES)
        offset = packed_scale_rows(place.row, blocks) + packed_scale_in_rows(place.row, block);
    if (block < blocks)
        args.scales[offset] = (unsigned char)scale_byte<TYPE>(peak, OPTION_ROUNDING(args.options));
}

template <unsigned TYPE>
DEVICE void store_blocks(const Args &args, lane_place place, lane_values &values, const unsigned *peaks) {
    constexpr unsigned LENGTH = TYPE == TYPE_FP4 ? 1 : 2, WORD_BYTES = 4 * LENGTH;
    unsigned rounding = OPTION_ROUNDING(args.options);
    unsigned exponents[2] = {block_exponents<TYPE>(peaks[0], rounding),
                             block_exponents<TYPE>(peaks[1], rounding)};
    bool not_finite = (max_u16x2(peaks[0], peaks[1]) + twice(0x8000 - BF16_INFINITY)) & twice(0x8000);
    if (RARELY(any_lane(not_finite || (TYPE == TYPE_FP4 && rounding == 0)))) {
        UNROLL for (unsigned i = 0; i < WORDS; i++) tame_extremes<TYPE>(
            values.pairs[i], peaks[i / 2] >> i % 2 * 16 & 0xFFFF, exponents[i / 2] >> i % 2 * 16 & 0xFFFF);
    }
    unsigned codes[WORDS][LENGTH];
    UNROLL for (unsigned i = 0; i < WORDS; i++) {
        UNROLL for (unsigned long j = 0; j < LENGTH; j++) {
            codes[i][j] = TYPE == TYPE_FP4 ? encode_fp4(values.pairs[i], exponents[i / 2], i % 2)
                                           : encode_fp8(values.pairs[i] + 2 * j, exponents[i / 2], i % 2);
            pin(codes[i][j]); /* or each word's work would go behind a branch of its own */
        }
    }
    unsigned char *first = args.codes + first_offset(place, place.row_words * WORD_BYTES, WORD_BYTES);
    UNROLL for (unsigned long i = 0; i < WORDS; i++) {
        if (has_word(place, i))
            store_global<LENGTH>(first + 32 * i * WORD_BYTES, codes[i]);
    }
    store_scale<TYPE>(args, place, peaks);
}

DEVICE void store_quantized(const Args &args, lane_place place, lane_values &values) {
    unsigned peaks[2] = {block_peaks<4>(values.pairs[0], values.pairs[1]),
                         block_peaks<4>(values.pairs[2], values.pairs[3])};
    if (args.options & OPTION_TO_FP8)
        store_blocks<TYPE_FP8>(args, place, values, peaks);
    else
        store_blocks<TYPE_FP4>(args, place, values, peaks);
}

/* combine(a, b) of each two values, rounded to bf16. */
template <typename Combine>
DEVICE lane_values combined(const lane_values &a, const lane_values &b, Combine combine) {
    lane_values result;
    UNROLL for (unsigned i = 0; i < 4 * WORDS; i++) {
        unsigned first = a.pairs[i / 4][i % 4], second = b.pairs[i / 4][i % 4];
        result.pairs[i / 4][i % 4] =
            pack_bf16x2(combine(half_as_float(first, false), half_as_float(second, false)),
                        combine(half_as_float(first, true), half_as_float(second, true)));
    }
    return result;
}

DEVICE void store_step(const Args &args, lane_place place, lane_values values) {
    if (args.unquantized)
        store_values(place, args.unquantized, args.unquantized_stride, values);
    store_quantized(args, place, values);
}

DEVICE lane_place place_in_tile(const Args &args) {
    return place_in_row(args, workgroup_y() * ROWS + warp_index(), workgroup_x());
}

KERNEL(, 32 * ROWS, 48 / ROWS, 1, Args) {
    lane_place place = place_in_tile(args);
    if (place.row >= args.m)
        return;
    lane_values values = load_values(place, args.x, args.x_stride);
    store_quantized(args, place, values);
}

/* The formulas of gate.h's `gated`, whose comparisons and exact tanh would take longer than the memory. */
DEVICE lane_values gated_values(const Args &args, const lane_values &gates, const lane_values &ups) {
    if (args.options & OPTION_GATE_SITU) {
        float gate_scale = reciprocal(args.gate_limit), up_scale = reciprocal(args.up_limit);
        return combined(gates, ups, [&](float gate, float up) {
            return args.gate_limit * rough_tanh(gate * gate_scale) * sigmoid(gate) *
                   (args.up_limit * rough_tanh(up * up_scale));
        });
    }
    return combined(gates, ups, [&](float gate, float up) {
        gate = limit_above(gate, args.gate_limit);
        return gate * sigmoid(args.gate_alpha * gate) * (limit_magnitude(up, args.up_limit) + args.up_offset);
    });
}

KERNEL(_gate, 32 * ROWS, 32 / ROWS, 1, Args) {
    lane_place place = place_in_tile(args);
    if (place.row >= args.m)
        return;
    lane_values gates = load_values(place, args.x, args.x_stride);
    lane_values ups = load_values(place, args.up, args.x_stride);
    store_step(args, place, gated_values(args, gates, ups));
}

DEVICE float warp_sum(float value) {
    UNROLL for (unsigned lanes = 1; lanes < 32; lanes *= 2) value +=
        float_from_bits(shuffle_xor(bits_of_float(value), lanes));
    return value;
}

DEVICE float row_sum_of_squares(const Args &args, const lane_values &values) {
    float sums[2] = {};
    UNROLL for (unsigned i = 0; i < 8 * WORDS; i++) {
        float value = half_as_float(values.pairs[i / 8][i / 2 % 4], i % 2);
        sums[i % 2] += value * value;
    }
    unsigned lane = thread_index() % 32, threads = NORM_THREADS(args.k);
    float own = warp_sum(sums[0] + sums[1]);
    if (lane == 0)
        store_shared(shared_base() + 4 * (thread_index() / 32), bits_of_float(own));
    sync_workgroup(threads);
    return warp_sum(lane < threads / 32 ? float_from_bits(load_shared(shared_base() + 4 * lane)) : 0);
}

/* Without a residual, a compute unit's rows spend so much of their time on arithmetic that too few loads
 * would be in flight. So each row starts a later one on its way to L2. */
DEVICE void prefetch_later_row(const Args &args) {
    constexpr unsigned BYTES_AHEAD = 4 << 20; /* about what the memory delivers within its latency */
    unsigned row = workgroup_x() + BYTES_AHEAD / (2 * args.k);
    if (row < args.m)
        prefetch_to_l2(args.x + (unsigned long long)row * args.x_stride, 2 * args.k);
}

KERNEL(_norm, 1024, 1, 1, Args) {
    lane_place place = place_in_row(args, workgroup_x(), thread_index() / 32);
    lane_values values = load_values(place, args.x, args.x_stride);
    if (args.residual) {
        lane_values residual = load_values(place, args.residual, args.residual_stride);
        UNROLL for (unsigned i = 0; i < 4 * WORDS; i++) values.pairs[i / 4][i % 4] =
            add_bf16x2(values.pairs[i / 4][i % 4], residual.pairs[i / 4][i % 4]);
        store_values(place, args.residual_out, args.residual_out_stride, values);
    } else if (warp_index() == 0 && elected()) {
        prefetch_later_row(args);
    }
    lane_values weights = load_values(place, args.norm_weight, 0);
    float mean = row_sum_of_squares(args, values) * reciprocal((float)args.k) + args.epsilon;
    float factor = reciprocal_root(mean) + 0 * mean; /* NaN, not 0, where the squares overflow */
    store_step(args, place,
               combined(values, weights, [&](float value, float weight) { return value * factor * weight; }));
}
