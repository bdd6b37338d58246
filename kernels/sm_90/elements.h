/* Elements of the bias and of C, whose types are run-time options. */
#ifndef SM_90_ELEMENTS_H
#define SM_90_ELEMENTS_H

#include "abi.h"
#include "numbers.h"

/* Of a column and the one `apart` from it. Columns past N repeat the last. */
DEVICE void load_bias(float *bias, const mxfp4_kernel_args &args, unsigned column, unsigned apart = 1) {
    unsigned type = OPTION_BIAS_TYPE(args.options);
    if (type == TYPE_NONE)
        return;
    UNROLL for (unsigned i = 0; i < 2; i++) {
        unsigned at = smaller(column + i * apart, args.n - 1);
        bias[i] = type == TYPE_FP32
                      ? ((const float *)args.bias)[at]
                      : float_from_bits((unsigned)((const unsigned short *)args.bias)[at] << 16);
    }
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

#endif
