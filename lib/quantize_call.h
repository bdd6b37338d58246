/* Turns the arguments of mxfp4_quantize into its kernel's, or into the status that says what is wrong with
 * them. */
#ifndef MXFP4_QUANTIZE_CALL_H
#define MXFP4_QUANTIZE_CALL_H

#include "mxfp4.h"
#include "quantize_abi.h"

typedef struct mxfp4_quantize_call {
    mxfp4_quantize_kernel_args args; /* of all the rows, without their number */
    int64_t rows;
    uint32_t launch; /* QUANTIZER_PLAIN, QUANTIZER_GATE or QUANTIZER_NORM */
    void *stream;
} mxfp4_quantize_call;

mxfp4_status mxfp4_read_quantize(const mxfp4_quantize_args *given, mxfp4_quantize_call *call);

/* The arguments of the slab that begins at row `first`, a multiple of MAX_LAUNCH_ROWS. */
mxfp4_quantize_kernel_args mxfp4_quantize_slab(const mxfp4_quantize_call *call, int64_t first);

#endif
