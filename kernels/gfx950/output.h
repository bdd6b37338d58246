/* From fp32 sums to C. A quad is four neighbouring columns of one row, starting at a multiple of four: what
 * an MFMA leaves in a lane when the weights are its first operand. */
#ifndef GFX950_OUTPUT_H
#define GFX950_OUTPUT_H

#include "operands.h"

/* The bias of some quads. Loading it waits for nothing, so it can travel with the operands. */
template <int COUNT> struct Bias {
    u32 bits[4 * COUNT] = {};
    u32 type;

    /* `starts` holds the quads' first columns. Partial sums take no bias, so are not `final`. */
    METHOD Bias(const mxfp4_kernel_args &args, const u32 (&starts)[COUNT], bool final)
        : type(final ? OPTION_BIAS_TYPE(args.options) : TYPE_NONE) {
        if (__builtin_expect(type == TYPE_NONE, true))
            return;
        /* The pointer is not among the preloaded arguments, and a call without a bias must not wait for it.
         */
        const u8 *base = PRELOAD ? arguments_in_memory()->bias : args.bias;
        if (type == TYPE_BF16)
            request<u16>(make_buffer(base, args.n * sizeof(u16)), starts);
        else
            request<u32>(make_buffer(base, args.n * sizeof(u32)), starts);
    }

    METHOD f32x4 quad(int index) const {
        const u32 *own = bits + 4 * index;
        return bits_as<f32x4>(u32x4{own[0], own[1], own[2], own[3]} << (type == TYPE_BF16 ? 16 : 0));
    }

  private:
    template <class Element> METHOD void request(buffer memory, const u32 (&starts)[COUNT]) {
        UNROLL for (int i = 0; i < 4 * COUNT; i++) {
            bits[i] = load<Element>(memory, (starts[i / 4] + i % 4) * sizeof(Element));
        }
    }
};

/* Up to 256 rows of a matrix. What lies past its last row or column is dropped. */
struct Output {
    buffer memory;
    u32 stride, columns, type;
    bool whole_quads; /* every quad is dword-aligned, and all inside the matrix or all outside */

    METHOD Output(u8 *base, u32 stride, u32 type, u32 first_row, u32 rows, u32 columns)
        : memory(row_buffer(base, stride, first_row, rows, columns * (type == TYPE_FP32 ? 4 : 2))),
          stride(stride), columns(columns), type(type), whole_quads((u64(base) | stride | columns) % 4 == 0) {
    }

    /* Stores quads of one row; `starts` holds their first columns. */
    template <int POLICY, int COUNT>
    METHOD void write(u32 row, const u32 (&starts)[COUNT], const f32x4 (&quads)[COUNT]) const {
        if (__builtin_expect(type == TYPE_FP32, false))
            return put<POLICY, u32>(row, starts, quads);
        u32x2 narrow[COUNT];
        if (__builtin_expect(type == TYPE_FP16, false)) {
            UNROLL for (int i = 0; i < COUNT; i++) {
                narrow[i] = {pack_fp16(quads[i][0], quads[i][1]), pack_fp16(quads[i][2], quads[i][3])};
                pin(narrow[i]); /* keeps the branch, where clang would convert both ways and select */
            }
        } else {
            UNROLL for (int i = 0; i < COUNT; i++) {
                narrow[i] = {pack_bf16(quads[i][0], quads[i][1]), pack_bf16(quads[i][2], quads[i][3])};
            }
        }
        put<POLICY, u16>(row, starts, narrow);
    }

  private:
    template <int POLICY, class Element, class Quad, int COUNT>
    METHOD void put(u32 row, const u32 (&starts)[COUNT], const Quad (&quads)[COUNT]) const {
        auto offset = [&](u32 column) INLINE {
            return row * stride + (column < columns ? column * u32(sizeof(Element)) : NOWHERE);
        };
        if (__builtin_expect(whole_quads, true)) {
            UNROLL for (int i = 0; i < COUNT; i++) store<POLICY>(memory, offset(starts[i]), quads[i]);
            return;
        }
        NO_UNROLL for (u32 element = 0; element < 4; element++) {
            UNROLL for (int i = 0; i < COUNT; i++) {
                store<POLICY>(memory, offset(starts[i] + element),
                              bits_as<vector<Element, 4>>(quads[i])[element]);
            }
        }
    }
};

DEVICE Output final_output(const mxfp4_kernel_args &args, u32 first_row, u32 rows) {
    return Output(args.c, args.c_stride, OPTION_C_TYPE(args.options), first_row, rows, args.n);
}

/* Split-K: each share of K has a matrix of fp32 sums in the workspace, its rows padded to whole quads. */
DEVICE Output partial_output(const mxfp4_kernel_args &args, u32 share, u32 first_row, u32 rows) {
    u32 columns = ceil_div(args.n, 4) * 4;
    Output output(args.workspace, columns * 4, TYPE_FP32, share * args.m + first_row, rows, columns);
    output.whole_quads = true;
    return output;
}

/* The launch that adds the shares in order: a wave to 256 columns of one row. */
template <int SHARES, int POLICY> DEVICE void reduce_shares(const mxfp4_kernel_args &args) {
    u32 row = group_y(), column = (group_x() * WAVE + thread_index()) * 4;
    f32x4 shares[SHARES];
    UNROLL for (int share = 0; share < SHARES; share++) {
        shares[share] = load<f32x4>(partial_output(args, share, row, 1).memory, column * 4);
    }
    Bias<1> bias(args, {column}, true);
    f32x4 sum = shares[0];
    UNROLL for (int share = 1; share < SHARES; share++) sum += shares[share];
    final_output(args, row, 1).write<POLICY>(0, {column}, {sum + bias.quad(0)});
}

#endif
