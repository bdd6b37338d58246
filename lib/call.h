/* Turns the arguments of mxfp4_gemm into a kernel's, or into the status that says what is wrong with them. */
#ifndef MXFP4_CALL_H
#define MXFP4_CALL_H

#include "shape.h"

/* All of a call's rows. Each launch takes a slab of them. */
typedef struct mxfp4_call {
    mxfp4_kernel_args args;
    int64_t rows;
    size_t a_scale_step; /* bytes that a row moves a_scale on by, over a whole slab */
    void *stream;
} mxfp4_call;

/* Points *args at `copy` where the caller's struct has another size than ours. The shape's M saturates. */
mxfp4_status mxfp4_read_shape(const mxfp4_gemm_args **args, mxfp4_gemm_args *copy, mxfp4_shape *shape);

/* Checks everything but the workspace's size, which depends on the kernel. */
mxfp4_status mxfp4_read_gemm(const mxfp4_gemm_args *args, const mxfp4_shape *shape, mxfp4_call *call);

#endif
