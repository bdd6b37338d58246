#include "ones.h"

#include "device.h"

#include <stdlib.h>
#include <string.h>

static uint16_t bf16_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(bits >> 16);
}

static size_t output_elements(const ones *job) {
    return (size_t)(job->args.m * job->args.n * job->outputs);
}

static bool fill_words(const void *memory, size_t bytes, uint32_t word) {
    uint32_t *words = malloc(bytes + sizeof word);
    for (size_t i = 0; words && i <= bytes / sizeof word; i++)
        words[i] = word;
    bool filled = words && device_upload((void *)memory, words, bytes);
    free(words);
    return filled;
}

static void *allocate_filled(size_t bytes, uint32_t word) {
    void *memory = device_allocate(bytes);
    if (memory && fill_words(memory, bytes, word))
        return memory;
    device_free(memory);
    return NULL;
}

bool ones_create(ones *job, mxfp4_context *context, ones_shape shape, float value) {
    *job = (ones){.context = context,
                  .args = {.size = sizeof job->args, .m = shape.m, .n = shape.n, .k = shape.k},
                  .outputs = shape.outputs,
                  .expected = bf16_bits(value * (float)shape.k)};
    mxfp4_gemm_args *args = &job->args;
    size_t code_bytes, scale_bytes;
    if (mxfp4_packed_bytes(shape.n, shape.k, &code_bytes, &scale_bytes) != MXFP4_OK ||
        mxfp4_workspace_bytes(context, args, &args->workspace_bytes) != MXFP4_OK)
        return false;
    args->b = allocate_filled(code_bytes, 0x22222222);
    args->b_scale = allocate_filled(scale_bytes, 0x7F7F7F7F);
    if (args->m) {
        args->a = allocate_filled((size_t)(args->m * args->k) * 2, bf16_bits(value) * 0x10001U);
        args->c = allocate_filled(output_elements(job) * 2, UINT32_MAX);
    }
    if (args->workspace_bytes)
        args->workspace = allocate_filled(args->workspace_bytes, UINT32_MAX);
    return args->b && args->b_scale && device_stream_create(&args->stream);
}

void ones_destroy(ones *job) {
    const void *buffers[] = {job->args.a, job->args.b, job->args.b_scale, job->args.c, job->args.workspace};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        device_free((void *)buffers[i]);
    device_stream_destroy(job->args.stream);
}

bool ones_enqueue(void *argument, void *stream) {
    const ones *job = argument;
    mxfp4_gemm_args args = job->args;
    args.stream = stream;
    for (int i = 0; i < job->outputs; i++) {
        args.c = args.m ? (uint16_t *)job->args.c + i * args.m * args.n : NULL;
        if (mxfp4_gemm(job->context, &args) != MXFP4_OK)
            return false;
    }
    return true;
}

bool ones_check(const ones *job) {
    size_t count = output_elements(job);
    uint16_t *c = malloc(count * sizeof *c);
    bool right = c && device_wait(job->args.stream) && device_download(c, job->args.c, count * sizeof *c);
    for (size_t i = 0; right && i < count; i++)
        right = c[i] == job->expected;
    free(c);
    return right && device_fill(job->args.c, 0xFF, count * sizeof *c, job->args.stream);
}

bool ones_fill_workspace(const ones *job, uint32_t word) {
    return !job->args.workspace || fill_words(job->args.workspace, job->args.workspace_bytes, word);
}
