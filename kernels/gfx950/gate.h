/* The output of an expert's first product: the gate (moe_abi.h), rounded to bf16 and quantised, into h. */
#ifndef GFX950_GATE_H
#define GFX950_GATE_H

#include "epilogue.h"
#include "fragment.h"
#include "gate_function.h"
#include "layer.h"
#include "quantize.h"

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
