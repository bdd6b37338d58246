/* Describes each of an expert's two products as a dense one. */
#ifndef SM_90_EXPERT_PRODUCTS_H
#define SM_90_EXPERT_PRODUCTS_H

#include "moe_abi.h"
#include "work.h"

/* One expert's N x K weights and its bias, from the arrays of all. N and K are multiples of 32. */
DEVICE mxfp4_kernel_args expert_product(unsigned options, unsigned long long expert, unsigned n, unsigned k,
                                        const unsigned char *codes, const unsigned char *scales,
                                        const unsigned char *bias) {
    mxfp4_kernel_args product = {};
    product.n = n;
    product.k = k;
    product.b = codes + expert * n * (k / 2);
    product.b_scale = scales + expert * packed_scale_rows(n, k / 32);
    unsigned bias_type = bias ? OPTION_BIAS_TYPE(options) : TYPE_NONE;
    product.bias = bias + (bias ? expert * n * (bias_type == TYPE_FP32 ? 4 : 2) : 0);
    product.options = OPTIONS(OPTION_ROUNDING(options), TYPE_BF16, bias_type);
    return product;
}

DEVICE mxfp4_kernel_args gate_up_product(const mxfp4_moe_kernel_args &args, unsigned expert,
                                         unsigned char *prepared_x = nullptr) {
    mxfp4_kernel_args product = expert_product(args.options, expert, 2 * args.intermediate, args.hidden,
                                               args.gate_up, args.gate_up_scale, args.gate_up_bias);
    product.a = args.x;
    product.a_stride = args.x_stride;
    product.workspace = prepared_x;
    return product;
}

DEVICE mxfp4_kernel_args down_product(const mxfp4_moe_kernel_args &args, unsigned expert,
                                      unsigned char *prepared_h, unsigned char *slot_results) {
    mxfp4_kernel_args product = expert_product(args.options, expert, args.hidden, args.intermediate,
                                               args.down, args.down_scale, args.down_bias);
    product.workspace = prepared_h;
    product.c = slot_results;
    product.c_stride = 2 * args.hidden;
    return product;
}

#endif
