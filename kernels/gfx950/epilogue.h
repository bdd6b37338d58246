/* From fp32 sums to memory, for every family. A quad is four neighbouring columns of one row, starting at a
 * multiple of four: what an MFMA leaves in a lane when the weights are its first operand. */
#ifndef GFX950_EPILOGUE_H
#define GFX950_EPILOGUE_H

#include "operands.h"

#ifndef WRITE_THROUGH_C
#define WRITE_THROUGH_C 0
#endif

constexpr int OUTPUT_POLICY = WRITE_THROUGH_C ? WRITE_THROUGH : CACHED;

/* Finishes the COUNT quads that a lane has in each of its rows. Made before the main loop, it loads their
 * bias along with the operands. */
template <int COUNT> struct Epilogue {
    u32 columns[COUNT], bias[4 * COUNT] = {}, bias_type;

    /* column_of(i) is the first column of quad i. */
    template <class Tile, class Columns>
    METHOD Epilogue(const Tile &tile, Columns column_of) : bias_type(tile.bias_type()) {
        UNROLL for (int i = 0; i < COUNT; i++) columns[i] = column_of(i);
        if (__builtin_expect(bias_type == TYPE_NONE, true))
            return;
        if (bias_type == TYPE_BF16)
            load_bias<u16>(tile);
        else
            load_bias<u32>(tile);
    }

    /* Adds the bias to one row's quads, from quad `first` on, and has the output write them. */
    template <class Output, int SPAN>
    METHOD void finish(const Output &output, u32 row, f32x4 (&quads)[SPAN], int first = 0) const {
        u32 starts[SPAN];
        UNROLL for (int i = 0; i < SPAN; i++) {
            const u32 *own = bias + 4 * (first + i);
            u32x4 bits = u32x4{own[0], own[1], own[2], own[3]} << (bias_type == TYPE_BF16 ? 16 : 0);
            quads[i] += bits_as<f32x4>(bits);
            starts[i] = columns[first + i];
        }
        output.write(row, starts, quads);
    }

  private:
    template <class Element, class Tile> METHOD void load_bias(const Tile &tile) {
        buffer memory = tile.bias(sizeof(Element));
        UNROLL for (int i = 0; i < 4 * COUNT; i++) {
            bias[i] = load<Element>(memory, (tile.bias_index(columns[i / 4]) + i % 4) * sizeof(Element));
        }
    }
};

DEVICE u32x2 quad_as_bf16(f32x4 quad) {
    return {pack_bf16(quad[0], quad[1]), pack_bf16(quad[2], quad[3])};
}

/* An output has write(row, starts, quads), which takes quads of one row and their first columns, in runs of
 * RUN neighbouring fragments' quads. gate.h has another.
 *
 * This one stores them in up to 256 rows of a matrix, and drops what lies past its last row or column. */
template <class Rows = RowRange> struct MatrixOutput : Matrix<Rows> {
    static constexpr int RUN = 1;
    static constexpr bool IS_DENSE = Rows::CONSECUTIVE;

    u32 columns, type;
    bool whole_quads; /* every quad is dword-aligned, and all inside the matrix or all outside */

    METHOD MatrixOutput(u8 *base, u32 stride, u32 type, Rows rows, u32 columns, bool whole_quads)
        : Matrix<Rows>(base, stride, columns * (type == TYPE_FP32 ? 4 : 2), rows), columns(columns),
          type(type), whole_quads(whole_quads) {}

    template <int COUNT>
    METHOD void write(u32 row, const u32 (&starts)[COUNT], const f32x4 (&quads)[COUNT]) const {
        if (__builtin_expect(type == TYPE_FP32, false))
            return put<u32>(row, starts, quads);
        u32x2 narrow[COUNT];
        if (__builtin_expect(type == TYPE_FP16, false)) {
            UNROLL for (int i = 0; i < COUNT; i++) {
                narrow[i] = {pack_fp16(quads[i][0], quads[i][1]), pack_fp16(quads[i][2], quads[i][3])};
                pin(narrow[i]); /* keeps the branch, where clang would convert both ways and select */
            }
        } else {
            UNROLL for (int i = 0; i < COUNT; i++) narrow[i] = quad_as_bf16(quads[i]);
        }
        put<u16>(row, starts, narrow);
    }

  private:
    template <class Element, class Quad, int COUNT>
    METHOD void put(u32 row, const u32 (&starts)[COUNT], const Quad (&quads)[COUNT]) const {
        u32 row_offset = this->row_offset(row);
        auto offset = [&](u32 column) INLINE {
            return row_offset + (column < columns ? column * u32(sizeof(Element)) : NOWHERE);
        };
        if (__builtin_expect(whole_quads, true)) {
            UNROLL for (int i = 0; i < COUNT; i++)
                store<OUTPUT_POLICY>(this->memory, offset(starts[i]), quads[i]);
            return;
        }
        NO_UNROLL for (u32 element = 0; element < 4; element++) {
            UNROLL for (int i = 0; i < COUNT; i++) {
                store<OUTPUT_POLICY>(this->memory, offset(starts[i] + element),
                                     bits_as<vector<Element, 4>>(quads[i])[element]);
            }
        }
    }
};

#endif
