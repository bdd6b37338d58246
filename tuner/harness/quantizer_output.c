#include "quantizer_output.h"

#include "device.h"
#include "numbers.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 256, POISON = 0xA5 };

static unsigned code_type(const mxfp4_quantize_args *args) {
    return args->type ? args->type : TYPE_FP4;
}

static size_t code_bytes(const mxfp4_quantize_args *args) {
    return args->m * args->k * mxfp4_type_bits(code_type(args)) / 8;
}

static size_t scales_start(const mxfp4_quantize_args *args) {
    return code_bytes(args) + GUARD_BYTES;
}

static size_t image_bytes(const mxfp4_quantize_args *args) {
    return scales_start(args) + packed_scale_bytes(args->m, args->k / 32) + GUARD_BYTES;
}

static uint8_t *poisoned_image(const mxfp4_quantize_args *args) {
    uint8_t *image = host_allocate(image_bytes(args));
    return image ? memset(image, POISON, image_bytes(args)) : NULL;
}

verdict run_quantizer(mxfp4_context *context, mxfp4_quantize_args args, uint8_t **image) {
    *image = poisoned_image(&args);
    uint8_t *output = *image ? device_duplicate(*image, image_bytes(&args)) : NULL;
    verdict result = device_verdict();
    if (output && device_own_stream(&args.stream)) {
        args.size = sizeof args;
        args.codes = output;
        args.scales = output + scales_start(&args);
        mxfp4_status status = mxfp4_quantize(context, &args);
        if (!device_wait(args.stream) || !device_download(*image, output, image_bytes(&args)))
            result = device_verdict();
        else
            result = status == MXFP4_OK ? (verdict){0} : status_verdict(status);
    }
    device_free(output);
    return result;
}

verdict compare_codes(const mxfp4_quantize_args *args, const uint8_t *image, const uint8_t *codes,
                      const uint8_t *scales) {
    uint8_t *expected = poisoned_image(args);
    if (!expected)
        return device_verdict();
    size_t blocks = args->k / 32, start = scales_start(args);
    bool packed = args->scale_layout == MXFP4_LAYOUT_PACKED;
    memcpy(expected, codes, code_bytes(args));
    for (size_t i = 0; i < args->m * blocks; i++)
        expected[start + (packed ? packed_scale_offset(i / blocks, i % blocks, blocks) : i)] = scales[i];
    verdict result = {0};
    for (size_t i = 0; i < image_bytes(args) && result.outcome == OUTCOME_OK; i++)
        if (image[i] != expected[i])
            result = make_verdict(
                OUTCOME_WRONG, "%s, K = %d, rule %d, layout %d: %s byte %zu is %02X, not %02X",
                mxfp4_type_name(code_type(args)), (int)args->k, args->scale_rule, args->scale_layout,
                i < start ? "code" : "scale", i < start ? i : i - start, image[i], expected[i]);
    free(expected);
    return result;
}

verdict compare_quantized(const mxfp4_quantize_args *args, const uint8_t *image, const uint16_t *values,
                          size_t stride) {
    size_t blocks = args->k / 32, block_bytes = (size_t)4 * mxfp4_type_bits(code_type(args));
    uint8_t *codes = host_allocate(args->m * blocks * (block_bytes + 1));
    if (!codes)
        return device_verdict();
    uint8_t *scales = codes + code_bytes(args);
    for (size_t i = 0; i < args->m * blocks; i++)
        scales[i] = reference_quantize(code_type(args), values + i / blocks * stride + i % blocks * 32,
                                       args->scale_rule, codes + i * block_bytes);
    verdict result = compare_codes(args, image, codes, scales);
    free(codes);
    return result;
}
