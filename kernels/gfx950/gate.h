/* The output of an expert's first product: the gate (moe_abi.h), rounded to bf16 and quantised, into h. */
#ifndef GFX950_GATE_H
#define GFX950_GATE_H

#include "epilogue.h"
#include "fragment.h"
#include "layer.h"
#include "quantize.h"

/* Every kernel must round alike, for batch invariance, so none may fuse what another does not. */
#pragma clang fp contract(off)

DEVICE float sigmoid(float x) {
    constexpr float MINUS_LOG2_E = -1.44269504f;
    return reciprocal(1 + exp2(x * MINUS_LOG2_E));
}

/* limit * tanh(x / limit). Near 0 the sigmoid's form cancels, so a series takes over. */
DEVICE float soft_clamp(float x, float limit) {
    float ratio = x * reciprocal(limit), square = ratio * ratio;
    float series = 1 + square * (-1 / 3.0f + square * (2 / 15.0f + square * (-17 / 315.0f)));
    return square < 1 / 16.0f ? x * series : limit * (2 * sigmoid(2 * ratio) - 1);
}

/* `minimum` and `maximum` keep a NaN, which `min` and `max` would drop. */
template <int COUNT>
DEVICE auto gated(const Layer &args, vector<float, COUNT> gates, vector<float, COUNT> ups) {
    vector<float, COUNT> h;
    if (__builtin_expect(args.options & OPTION_GATE_SITU, false)) {
        UNROLL for (int i = 0; i < COUNT; i++) {
            h[i] =
                soft_clamp(gates[i], args.gate_limit) * sigmoid(gates[i]) * soft_clamp(ups[i], args.up_limit);
        }
        return h;
    }
    UNROLL for (int i = 0; i < COUNT; i++) {
        float gate = __builtin_elementwise_minimum(gates[i], args.gate_limit);
        float up = __builtin_elementwise_maximum(__builtin_elementwise_minimum(ups[i], args.up_limit),
                                                 -args.up_limit);
        h[i] = gate * sigmoid(args.gate_alpha * gate) * (up + args.up_offset);
    }
    return h;
}

/* The product's columns go in runs of four fragments, which make one block of h. In the rows' order HALVES
 * the fragments are gate, gate, up, up; in TILES they are gate, up, gate, up. */
constexpr u32 GATE_RUN_COLUMNS = 2 * BLOCK_K;

template <class Rows> struct GateOutput {
    static_assert(MFMA == 16, "a run of columns must be four quads in a lane");
    static constexpr int RUN = 4;
    static constexpr bool IS_DENSE = false;

    Layer args;
    Activations<PRODUCT_TYPE, Rows> h;
    PairedScales<Rows> scales;

    template <int COUNT>
    METHOD void write(u32 row, const u32 (&starts)[COUNT], const f32x4 (&quads)[COUNT]) const {
        Bf16Block<1, 16> values[COUNT / RUN];
        UNROLL for (int i = 0; i < COUNT / RUN; i++) values[i].pieces[0] = piece_of_h(quads + i * RUN);
        QuantizedBlock<1> blocks[COUNT / RUN];
        if constexpr (LAYER_QUANTIZES)
            quantize(values, OPTION_ROUNDING(args.options), blocks);
        u32 piece = lane_block() % 2 * 2 + lane_block() / 2;
        UNROLL for (int i = 0; i < COUNT / RUN; i++) {
            u32 block = starts[i * RUN] / GATE_RUN_COLUMNS;
            u32 tail = block < args.intermediate / BLOCK_K ? 0 : NOWHERE;
            u32 offset = (h.row_offset(row) + (4 * block + piece) * 4 * block_pieces(PRODUCT_TYPE)) | tail;
            if constexpr (LAYER_QUANTIZES) {
                store(h.memory, offset, bits_as<PieceCodes>(blocks[i].codes));
                store(scales.memory,
                      (scales.row_offset(row) + scales.block_offset(block)) | (piece ? NOWHERE : tail),
                      u8(blocks[i].scale));
            } else {
                store(h.memory, offset, values[i].pieces[0]);
            }
        }
    }

  private:
    /* A lane computes 4 values in each half of the block, and trades them for 8 neighbouring ones. The four
     * lanes of a row then have pieces 0, 2, 1 and 3. */
    METHOD u32x4 piece_of_h(const f32x4 *run) const {
        auto join = [](f32x4 a, f32x4 b)
                        INLINE { return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7); };
        bool halves = args.options & OPTION_ROWS_HALVES;
        auto values =
            gated<8>(args, join(run[0], halves ? run[1] : run[2]), join(halves ? run[2] : run[1], run[3]));
        u32x2 first = quad_as_bf16(values.lo), second = quad_as_bf16(values.hi);
        u32x2 even = swap_lane_groups<16>(u32x2{first[0], second[0]});
        u32x2 odd = swap_lane_groups<16>(u32x2{first[1], second[1]});
        return {even[0], odd[0], even[1], odd[1]};
    }
};

#endif
