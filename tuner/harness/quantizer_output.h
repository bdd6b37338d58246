/* Runs mxfp4_quantize, and checks its codes and scales. They lie in one poisoned image, each before a guard,
 * so that one comparison covers every byte. */
#ifndef HARNESS_QUANTIZER_OUTPUT_H
#define HARNESS_QUANTIZER_OUTPUT_H

#include "verify.h"

/* The bf16 arrays of `args` are on the device. The caller frees *image, whatever the verdict. */
verdict run_quantizer(mxfp4_context *context, mxfp4_quantize_args args, uint8_t **image);

/* Against dense rows of codes and plain scales. */
verdict compare_codes(const mxfp4_quantize_args *args, const uint8_t *image, const uint8_t *codes,
                      const uint8_t *scales);

/* Against the reference's quantising of bf16 rows on the host, `stride` elements apart. */
verdict compare_quantized(const mxfp4_quantize_args *args, const uint8_t *image, const uint16_t *values,
                          size_t stride);

#endif
