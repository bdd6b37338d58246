#include "conformance_cases.h"

#include "device.h"
#include "quantizer_output.h"
#include "random.h"
#include "vectors.h"

#include <stdlib.h>
#include <string.h>

/* args.x is on the host. Without codes and scales, the reference's are expected. */
static verdict check_plain(mxfp4_context *context, mxfp4_quantize_args args, const uint8_t *codes,
                           const uint8_t *scales) {
    const uint16_t *values = args.x;
    void *x = device_duplicate(values, 2 * ((args.m - 1) * args.x_stride + args.k));
    uint8_t *image = NULL;
    args.x = x;
    verdict result = x ? run_quantizer(context, args, &image) : device_verdict();
    if (result.outcome == OUTCOME_OK)
        result = codes ? compare_codes(&args, image, codes, scales)
                       : compare_quantized(&args, image, values, args.x_stride);
    device_free(x);
    free(image);
    return result;
}

static verdict check_vector(mxfp4_context *context, const char *folder) {
    enum { M = 154, K = 256 };
    const char *name = "quant_r154_k256";
    void *x = read_vector(folder, name, "x.bf16", M * K * 2);
    uint8_t *codes = read_vector(folder, name, "x.fp4", M * K / 2);
    uint8_t *scales = read_vector(folder, name, "x.e8m0", M * K / 32);
    verdict result = x && codes && scales
                         ? check_plain(context, (mxfp4_quantize_args){.m = M, .k = K, .x = x, .x_stride = K},
                                       codes, scales)
                         : device_verdict();
    free(x);
    free(codes);
    free(scales);
    return result;
}

/* Each block's largest magnitude takes one exponent, NaN's and infinity's too, and one mantissa beside a
 * rule's threshold. The others lie up to `binades` below it. */
static void fill_thresholds(uint16_t *x, size_t rows, size_t blocks, size_t stride, unsigned binades) {
    static const uint16_t mantissas[] = {0x00, 0x01, 0x40, 0x41, 0x5F, 0x60, 0x61, 0x7F};
    uint64_t state = 1;
    for (size_t i = 0; i < rows * blocks; i++) {
        uint16_t *block = x + i / blocks * stride + i % blocks * 32;
        unsigned largest = i % 256 << 7 | mantissas[i / 256 % 8];
        for (size_t j = 0; j < 32; j++) {
            uint64_t random = next_random(&state);
            unsigned below = j == i % 32 ? 0 : random % (binades << 7);
            block[j] = (below < largest ? largest - below : 0) | (random >> 63) << 15;
        }
    }
}

static verdict check_rules(mxfp4_context *context, mxfp4_type type) {
    enum { M = 187, K = 352, STRIDE = K + 24 };
    uint16_t *x = host_allocate(M * STRIDE * sizeof *x);
    if (!x)
        return device_verdict();
    bool fp4 = type == MXFP4_TYPE_FP4;
    fill_thresholds(memset(x, 0xFF, M * STRIDE * sizeof *x), M, K / 32, STRIDE, fp4 ? 6 : 20);
    mxfp4_quantize_args args = {.m = M, .k = K, .x = x, .x_stride = STRIDE, .type = type};
    verdict result = {0};
    for (int rule = MXFP4_RULE_EVEN; rule <= MXFP4_RULE_CEIL && result.outcome == OUTCOME_OK; rule++) {
        args.scale_rule = (mxfp4_scale_rule)rule;
        args.scale_layout = fp4 && rule % 2 ? MXFP4_LAYOUT_PACKED : MXFP4_LAYOUT_PLAIN;
        result = check_plain(context, args, NULL, NULL);
    }
    free(x);
    return result;
}

verdict check_quantizer(mxfp4_context *context, const char *vectors) {
    verdict result = check_vector(context, vectors);
    if (result.outcome == OUTCOME_OK)
        result = check_rules(context, MXFP4_TYPE_FP4);
    if (result.outcome == OUTCOME_OK)
        result = check_rules(context, MXFP4_TYPE_FP8);
    return result.outcome == OUTCOME_OK ? check_fused_steps(context) : result;
}
