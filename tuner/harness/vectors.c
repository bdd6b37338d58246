#include "vectors.h"

#include "device.h"
#include "integers.h"
#include "numbers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct gemm_vector {
    const char *name;
    int64_t m, n, k;
} gemm_vector;

void *read_vector(const char *folder, const char *name, const char *file, size_t bytes) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%s", folder, name, file);
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        device_fail("%s: %s", path, strerror(errno));
        return NULL;
    }
    void *data = host_allocate(bytes + 1);
    if (data && fread(data, 1, bytes + 1, stream) != bytes) {
        device_fail("%s does not hold %zu bytes", path, bytes);
        free(data);
        data = NULL;
    }
    fclose(stream);
    return data;
}

static problem *load_problem(const gemm_vector *vector, uint32_t operation, const char *folder) {
    size_t a_count = vector->m * vector->k, b_count = vector->n * vector->k;
    bool a_is_fp4 = OP_A_TYPE(operation) == TYPE_FP4;
    unsigned multiplied = mxfp4_multiplied_a_type(operation);
    enum { A, A_SCALES, B, B_SCALES, C, FILES };
    void *files[FILES] = {read_vector(folder, vector->name, a_is_fp4 ? "a.fp4" : "a.bf16",
                                      a_is_fp4 ? a_count / 2 : a_count * 2),
                          read_vector(folder, vector->name, "a.e8m0", a_count / 32),
                          read_vector(folder, vector->name, "b.fp4", b_count / 2),
                          read_vector(folder, vector->name, "b.e8m0", b_count / 32),
                          read_vector(folder, vector->name, multiplied == TYPE_BF16 ? "c_a16.f64" : "c.f64",
                                      vector->m * vector->n * sizeof(double))};
    problem *loaded = NULL;
    if (files[A] && files[A_SCALES] && files[B] && files[B_SCALES] && files[C])
        loaded = problem_create_given(
            &(problem_spec){.operation = operation, .m = vector->m, .n = vector->n, .k = vector->k},
            &(given_operand){files[A], files[A_SCALES]}, &(given_operand){files[B], files[B_SCALES]},
            multiplied == TYPE_FP8 ? NULL : files[C]); /* the files have no answer for MXFP8 */
    for (int i = 0; i < FILES; i++)
        free(files[i]);
    return loaded;
}

/* Puts aiter's own packed bytes in place of the harness's. */
static bool use_their_packing(problem *loaded, const mxfp4_context *context, const gemm_vector *vector,
                              const char *folder) {
    mxfp4_gemm_args args;
    mxfp4_status status = problem_arguments(loaded, context, vector->m, &args);
    if (status != MXFP4_OK)
        return device_fail("%s", mxfp4_status_string(status));
    size_t code_bytes = vector->n * vector->k / 2;
    void *codes = read_vector(folder, vector->name, "b_shuffled.fp4", code_bytes);
    void *scales = read_vector(folder, vector->name, "b_shuffled.e8m0",
                               packed_scale_bytes(round_up(vector->n, 256), vector->k / 32));
    bool ok = codes && scales && device_upload((void *)args.b, codes, code_bytes) &&
              device_upload((void *)args.b_scale, scales, args.b_scale_bytes);
    free(codes);
    free(scales);
    return ok;
}

verdict check_vectors(mxfp4_context *context, uint32_t operation, const char *folder) {
    static const gemm_vector vectors[] = {{"m4_n64_k512", 4, 64, 512},
                                          {"m8_n32_k256_zeros", 8, 32, 256},
                                          {"m17_n48_k320", 17, 48, 320},
                                          {"m33_n96_k2880", 33, 96, 2880}};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        problem *loaded = load_problem(&vectors[i], operation, folder);
        verdict result = loaded && use_their_packing(loaded, context, &vectors[i], folder)
                             ? verify_problem(loaded, context, vectors[i].m, 1)
                             : device_verdict();
        problem_destroy(loaded);
        if (result.outcome != OUTCOME_OK)
            return make_verdict(result.outcome, "vector %s: %s", vectors[i].name, result.reason);
    }
    return (verdict){0};
}
