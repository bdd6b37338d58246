/* What the library and the quantiser's kernels agree on. Device code includes this. */
#ifndef MXFP4_QUANTIZE_ABI_H
#define MXFP4_QUANTIZE_ABI_H

#include "moe_abi.h"

/* The quantiser's launches, in the order of its description. A call runs one of them. */
enum { QUANTIZER_PLAIN, QUANTIZER_GATE, QUANTIZER_NORM };

/* The norm's workgroup holds a row in registers, 32 values a thread. It is launched with this many threads,
 * or with its description's if those are fewer. */
#define NORM_THREADS(k) (((k) + 2047) / 2048 * 64)

/* mxfp4_quantize_kernel_args.options has this beside OPTION_ROUNDING, OPTION_PACKED_A_SCALES and
 * OPTION_GATE_SITU. */
#define OPTION_TO_FP8 (1 << 22)

/* Every launch of the quantiser takes this, by value. Strides are in bytes and at most 2^23; codes and plain
 * scales have dense rows. A bf16 output may be one of the inputs, so a value is read before its place is
 * written, and by the same thread. */
typedef struct mxfp4_quantize_kernel_args {
    const unsigned char *x;
    unsigned char *codes, *scales;
    unsigned m, k, x_stride, options;
    const unsigned char *up; /* has x's stride */
    const unsigned char *norm_weight;
    const unsigned char *residual;             /* or NULL */
    unsigned char *residual_out, *unquantized; /* or NULL */
    unsigned residual_stride, residual_out_stride, unquantized_stride;
    float epsilon;
    float gate_limit, up_limit, gate_alpha, up_offset; /* as in mxfp4_moe_kernel_args */
} mxfp4_quantize_kernel_args;

#endif
