/* The cases that every kernel must pass. They stop at the first failure, whose reason names the case. */
#ifndef HARNESS_CONFORMANCE_H
#define HARNESS_CONFORMANCE_H

#include "table.h"
#include "verify.h"

typedef enum conformance_depth {
    CONFORMANCE_QUICK, /* a few ragged shapes, which between them use every option */
    CONFORMANCE_FULL   /* also the vectors, the K tails, the padding bytes and the edges of the tile */
} conformance_depth;

typedef struct conformance_subject {
    const mxfp4_kernel *kernel;
    uint32_t operation;
    uint32_t fixed_n, fixed_k; /* 0 unless they are compiled in */
} conformance_subject;

/* `vectors` is the folder tests/vectors, which the full depth reads. */
verdict check_kernel(int device, const conformance_subject *subject, conformance_depth depth,
                     const char *vectors);

/* mxfp4_quantize: the vectors, both types, every scale rule and layout, ties, NaN, strides, the norm and the
 * gates. */
verdict check_quantizer(mxfp4_context *context, const char *vectors);

#endif
