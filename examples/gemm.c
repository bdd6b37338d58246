/* Packs weights, multiplies and checks the result.
 *
 *   cpu:     cc -Ilib examples/gemm.c build/cpu/libmxfp4_tuned.a -pthread -ldl
 *   gfx950:  add -DUSE_HIP -D__HIP_PLATFORM_AMD__ -I/opt/rocm/include -L/opt/rocm/lib -lamdhip64
 *   sm_90:   add -DUSE_CUDA -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcudart */
#include "device.h"

enum { M = 4, N = 2880, K = 512 };

int main(void) {
    /* Row i of A holds 2^i in bf16. Row j of B holds code 2, which means 1, under a scale of 2^(j % 3). */
    static uint16_t a[M][K];
    static uint8_t codes[N][K / 2], scales[N][K / 32];
    for (int i = 0; i < M * K; i++)
        a[i / K][i % K] = (127 + i / K) << 7;
    memset(codes, 0x22, sizeof codes);
    for (int j = 0; j < N; j++)
        memset(scales[j], 127 + j % 3, K / 32);

    size_t code_bytes, scale_bytes;
    check(mxfp4_packed_bytes(N, K, &code_bytes, &scale_bytes));
    uint8_t *packed = malloc(code_bytes + scale_bytes);
    require(packed != NULL, "no host memory");
    check(mxfp4_pack_weights(N, K, codes, scales, packed, packed + code_bytes));

    mxfp4_context *context;
    check(mxfp4_open(0, &context));
    static float c[M][N];
    mxfp4_gemm_args args = {.size = sizeof args, .m = M, .n = N, .k = K, .c_type = MXFP4_TYPE_FP32};
    check(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes));
    args.workspace = to_device(NULL, args.workspace_bytes);
    args.a = to_device(a, sizeof a);
    args.b = to_device(packed, code_bytes);
    args.b_scale = to_device(packed + code_bytes, scale_bytes);
    args.c = to_device(NULL, sizeof c);
    check(mxfp4_gemm(context, &args));
    require(COPY(c, args.c, sizeof c), "the device failed");

    for (int i = 0; i < M * N; i++)
        require(c[i / N][i % N] == (float)(K << (i / N + i % N % 3)), "a wrong output");
    mxfp4_explanation why = {.size = sizeof why};
    check(mxfp4_explain(context, &args, &why));
    printf("All %d outputs are right, from %s (%s).\n", M * N, why.kernel, mxfp4_origin_string(why.origin));
    mxfp4_close(context);
    free(packed);
    return 0;
}
