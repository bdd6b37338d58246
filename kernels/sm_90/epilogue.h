/* The last steps of every sum: bias, rounding and store. The types of the bias and of C are run-time options.
 *
 * Families differ in how finished sums reach a thread. All hand them over in fours: two rows of one column,
 * then the same rows of a second column. */
#ifndef SM_90_EPILOGUE_H
#define SM_90_EPILOGUE_H

#include "abi.h"
#include "numbers.h"

struct bias_pair {
    float values[2];
};

/* Of a column and the one `apart` from it. Columns past N repeat the last. */
DEVICE bias_pair load_bias(const mxfp4_kernel_args &args, unsigned column, unsigned apart = 1) {
    unsigned type = OPTION_BIAS_TYPE(args.options);
    bias_pair bias = {};
    UNROLL for (unsigned i = 0; i < 2 && type != TYPE_NONE; i++) {
        unsigned at = smaller(column + i * apart, args.n - 1);
        bias.values[i] = type == TYPE_FP32
                             ? ((const float *)args.bias)[at]
                             : float_from_bits((unsigned)((const unsigned short *)args.bias)[at] << 16);
    }
    return bias;
}

DEVICE void add_bias(float *four, const bias_pair &bias) {
    UNROLL for (int i = 0; i < 4; i++) four[i] += bias.values[i / 2];
}

DEVICE unsigned output_bytes(const mxfp4_kernel_args &args) {
    return OPTION_C_TYPE(args.options) == TYPE_FP32 ? 4 : 2;
}

DEVICE unsigned pack_outputs(unsigned type, float low, float high) {
    return type == TYPE_BF16 ? pack_bf16x2(low, high) : pack_fp16x2(low, high);
}

DEVICE void store_element(unsigned char *row, unsigned column, unsigned type, float value) {
    if (type == TYPE_FP32)
        ((float *)row)[column] = value;
    else
        ((unsigned short *)row)[column] = (unsigned short)pack_outputs(type, value, 0);
}

/* A thread's two neighbouring columns of C, of which the first is even. */
struct column_pair {
    bias_pair bias;
    bool has_both, one_store;
};

DEVICE column_pair find_columns(const mxfp4_kernel_args &args, unsigned column) {
    bool has_both = column + 1 < args.n, aligned = ((unsigned long long)args.c | args.c_stride) % 4 == 0;
    return {load_bias(args, column), has_both, has_both && output_bytes(args) == 2 && aligned};
}

template <bool VALUE> struct is_usual {
    static constexpr bool value = VALUE;
};

/* Picks a store once for all rows, and calls for_each_row(is_usual, store), which calls store(address, left,
 * right). The usual store is the one worth unrolling. */
template <typename Rows>
DEVICE void store_columns(const mxfp4_kernel_args &args, const column_pair &columns, Rows for_each_row) {
    unsigned type = OPTION_C_TYPE(args.options);
    if (columns.one_store) {
        for_each_row(is_usual<true>{}, [&](unsigned char *to, float left, float right) {
            *(unsigned *)to = pack_outputs(type, left, right);
        });
    } else {
        for_each_row(is_usual<false>{}, [&](unsigned char *to, float left, float right) {
            store_element(to, 0, type, left);
            if (columns.has_both)
                store_element(to, 1, type, right);
        });
    }
}

#endif
