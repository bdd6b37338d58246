#include "conformance.h"

#include "device.h"
#include "numbers.h"
#include "operand.h"
#include "vectors.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 256, POISON = 0xA5 };

/* Codes, a guard, scales and a guard lie in one buffer, so that one comparison covers them all. */
typedef struct quantizer_case {
    mxfp4_quantize_args args;      /* x is on the host */
    const uint8_t *codes, *scales; /* plain; NULL for the reference's */
} quantizer_case;

static size_t scales_start(const mxfp4_quantize_args *args) {
    return args->m * args->k / 2 + GUARD_BYTES;
}

static void fill_expected(const quantizer_case *test, uint8_t *image) {
    const mxfp4_quantize_args *args = &test->args;
    size_t blocks = args->k / 32;
    for (size_t i = 0; i < args->m * blocks; i++) {
        size_t row = i / blocks, block = i % blocks;
        uint8_t *scale =
            image + scales_start(args) +
            (args->scale_layout == MXFP4_LAYOUT_PACKED ? packed_scale_offset(row, block, blocks) : i);
        if (test->codes) {
            memcpy(image + 16 * i, test->codes + 16 * i, 16);
            *scale = test->scales[i];
        } else {
            *scale = reference_quantize((const uint16_t *)args->x + row * args->x_stride + 32 * block,
                                        args->scale_rule, image + 16 * i);
        }
    }
}

static verdict quantize_on_device(mxfp4_context *context, mxfp4_quantize_args args, uint8_t *image,
                                  size_t bytes) {
    void *x = device_duplicate(args.x, 2 * ((args.m - 1) * args.x_stride + args.k));
    uint8_t *output = device_duplicate(image, bytes);
    verdict result = device_verdict();
    if (x && output && device_own_stream(&args.stream)) {
        args.size = sizeof args;
        args.x = x;
        args.codes = output;
        args.scales = output + scales_start(&args);
        mxfp4_status status = mxfp4_quantize(context, &args);
        if (!device_wait(args.stream) || !device_download(image, output, bytes))
            result = device_verdict();
        else
            result = status == MXFP4_OK ? (verdict){0} : status_verdict(status);
    }
    device_free(x);
    device_free(output);
    return result;
}

static verdict check_case(mxfp4_context *context, const quantizer_case *test) {
    const mxfp4_quantize_args *args = &test->args;
    size_t bytes = scales_start(args) + packed_scale_bytes(args->m, args->k / 32) + GUARD_BYTES;
    uint8_t *actual = host_allocate(2 * bytes);
    if (!actual)
        return device_verdict();
    uint8_t *expected = (uint8_t *)memset(actual, POISON, 2 * bytes) + bytes;
    fill_expected(test, expected);
    verdict result = quantize_on_device(context, *args, actual, bytes);
    for (size_t i = 0; i < bytes && result.outcome == OUTCOME_OK; i++)
        if (actual[i] != expected[i])
            result = make_verdict(
                OUTCOME_WRONG, "quantiser, K = %d, rule %d, layout %d: %s byte %zu is %02X, not %02X",
                (int)args->k, args->scale_rule, args->scale_layout, i < scales_start(args) ? "code" : "scale",
                i < scales_start(args) ? i : i - scales_start(args), actual[i], expected[i]);
    free(actual);
    return result;
}

static verdict check_vector(mxfp4_context *context, const char *folder) {
    enum { M = 154, K = 256 };
    const char *name = "quant_r154_k256";
    void *x = read_vector(folder, name, "x.bf16", M * K * 2);
    uint8_t *codes = read_vector(folder, name, "x.fp4", M * K / 2);
    uint8_t *scales = read_vector(folder, name, "x.e8m0", M * K / 32);
    verdict result =
        x && codes && scales
            ? check_case(context, &(quantizer_case){{.m = M, .k = K, .x = x, .x_stride = K}, codes, scales})
            : device_verdict();
    free(x);
    free(codes);
    free(scales);
    return result;
}

/* Each block's largest magnitude takes one exponent, NaN's and infinity's too, and one mantissa beside a
 * rule's threshold. The others lie up to six binades below it. */
static void fill_thresholds(uint16_t *x, size_t rows, size_t blocks, size_t stride) {
    static const uint16_t mantissas[] = {0x00, 0x01, 0x40, 0x41, 0x5F, 0x60, 0x7F};
    uint64_t state = 1;
    for (size_t i = 0; i < rows * blocks; i++) {
        uint16_t *block = x + i / blocks * stride + i % blocks * 32;
        unsigned largest = i % 256 << 7 | mantissas[i / 256 % 7];
        for (size_t j = 0; j < 32; j++) {
            uint64_t random = next_random(&state);
            unsigned below = j == i % 32 ? 0 : random % (6 << 7);
            block[j] = (below < largest ? largest - below : 0) | (random >> 63) << 15;
        }
    }
}

verdict check_quantizer(mxfp4_context *context, const char *vectors) {
    enum { M = 163, K = 352, STRIDE = K + 24 };
    uint16_t *x = host_allocate(M * STRIDE * sizeof *x);
    if (!x)
        return device_verdict();
    fill_thresholds(memset(x, 0xFF, M * STRIDE * sizeof *x), M, K / 32, STRIDE);
    verdict result = check_vector(context, vectors);
    for (int rule = MXFP4_RULE_EVEN; rule <= MXFP4_RULE_CEIL && result.outcome == OUTCOME_OK; rule++)
        result = check_case(
            context,
            &(quantizer_case){.args = {.m = M,
                                       .k = K,
                                       .x = x,
                                       .x_stride = STRIDE,
                                       .scale_rule = (mxfp4_scale_rule)rule,
                                       .scale_layout = rule % 2 ? MXFP4_LAYOUT_PACKED : MXFP4_LAYOUT_PLAIN}});
    free(x);
    return result;
}
