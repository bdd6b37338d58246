/* The `scaled` family's stores to C, straight from wgmma's registers.
 *
 * A fragment is a warp's 8 rows by 16 columns of C. Of a lane's four sums, element 2 c + r is r rows and c
 * columns from (lane_row, lane_column), so eight lanes write 32 bytes in a row. */
#ifndef SM_90_SCALED_OUTPUT_H
#define SM_90_SCALED_OUTPUT_H

#include "elements.h"
#include "scaled_stage.h"

struct tile {
    unsigned m, n; /* its first row and column */
};

DEVICE unsigned lane_row() {
    return lane_index() % 4 * 2;
}

DEVICE unsigned lane_column() {
    return lane_index() / 4 * 2;
}

/* A lane's two columns of a tile. */
struct column_pair {
    unsigned char *first_row;
    unsigned stride, type;
    unsigned rows, columns; /* that C has from there on */
    float bias[2];
};

DEVICE column_pair find_columns(const mxfp4_kernel_args &args, tile at, unsigned fragment_column) {
    unsigned n = at.n + 16 * fragment_column + lane_column();
    unsigned type = OPTION_C_TYPE(args.options);
    column_pair pair = {args.c + (unsigned long long)at.m * args.c_stride + n * (type == TYPE_FP32 ? 4 : 2),
                        args.c_stride,
                        type,
                        args.m - at.m,
                        n < args.n ? args.n - n : 0,
                        {}};
    load_bias(pair.bias, args, n);
    return pair;
}

/* Calls store(address, left, right) for the lane's rows of COUNT fragments, one below the other. */
template <unsigned COUNT, class Store>
DEVICE void for_each_row(const column_pair &to, unsigned first_fragment, const float *sums, Store store) {
#pragma unroll
    for (unsigned i = 0; i < 2 * COUNT; i++) {
        unsigned row = 8 * (first_fragment + i / 2) + lane_row() + i % 2, left = i / 2 * 4 + i % 2;
        if (row < to.rows)
            store(to.first_row + row * to.stride, sums[left] + to.bias[0], sums[left + 2] + to.bias[1]);
    }
}

template <unsigned COUNT>
DEVICE void store_fragments(const column_pair &to, unsigned first_fragment, const float *sums) {
    auto rounded = [&](float left, float right) { return pack_outputs(to.type, left, right); };
    bool both = to.columns >= 2;
    if (to.type != TYPE_FP32 && both && ((unsigned long long)to.first_row | to.stride) % 4 == 0) {
        for_each_row<COUNT>(to, first_fragment, sums,
                            [&](void *c, float left, float right) { *(unsigned *)c = rounded(left, right); });
    } else if (to.type != TYPE_FP32 && to.columns) {
        for_each_row<COUNT>(to, first_fragment, sums, [&](void *c, float left, float right) {
            ((unsigned short *)c)[0] = rounded(left, right);
            if (both)
                ((unsigned short *)c)[1] = rounded(left, right) >> 16;
        });
    } else if (to.columns) {
        for_each_row<COUNT>(to, first_fragment, sums, [&](void *c, float left, float right) {
            ((float *)c)[0] = left;
            if (both)
                ((float *)c)[1] = right;
        });
    }
}

#endif
