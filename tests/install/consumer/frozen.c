/* A C99 program written for version 0.1.0, on the cpu target. Never edit it: every later release must
 * compile and pass it. It pins that release's names, numbers and offsets, and calls every function. */
#include <mxfp4.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition)
#define OFFSET(field) offsetof(mxfp4_gemm_args, field)

enum { M = 2, N = 40, K = 64, GEMM_ARGS_BYTES = 240, BF16_ONE = 0x3F80, BF16_K = 0x4280 };

/* The shortest struct that a caller may pass. */
typedef struct short_args {
    size_t size;
    int64_t m, n, k;
    const void *a, *b, *b_scale;
    void *c, *workspace;
    size_t workspace_bytes;
    void *stream;
} short_args;

static void check(int condition, const char *text) {
    if (!condition) {
        fprintf(stderr, "frozen.c: failed: %s\n", text);
        exit(1);
    }
}

/* One arena, which malloc aligns to 16 bytes. */
static void *filled(size_t bytes, int byte) {
    static unsigned char *arena;
    static size_t used;
    const size_t capacity = 1 << 24;
    if (!arena)
        arena = malloc(capacity);
    size_t start = used;
    used += (bytes + 15) / 16 * 16;
    CHECK(arena && used <= capacity);
    return memset(arena + start, byte, bytes);
}

static void check_numbers(void) {
    CHECK(MXFP4_OK == 0 && MXFP4_ERROR_STRUCT_SIZE == 2 && MXFP4_ERROR_K_MULTIPLE == 4);
    CHECK(MXFP4_ERROR_WORKSPACE_TOO_SMALL == 17 && MXFP4_ERROR_FORMAT_NOT_BUILT == 26);
    CHECK(MXFP4_ERROR_NO_DEVICE == 30 && MXFP4_ERROR_RECORDING == 34);
    CHECK(MXFP4_TYPE_BF16 == 1 && MXFP4_TYPE_FP16 == 2 && MXFP4_TYPE_FP32 == 3 && MXFP4_TYPE_FP4 == 4);
    CHECK(MXFP4_TYPE_FP8 == 5 && MXFP4_TYPE_BF8 == 6 && MXFP4_TYPE_INT4 == 7 && MXFP4_TYPE_E8M0 == 8);
    CHECK(MXFP4_RULE_EVEN == 0 && MXFP4_RULE_FLOOR == 1 && MXFP4_RULE_ROUND_UP == 2 && MXFP4_RULE_CEIL == 3);
    CHECK(MXFP4_LAYOUT_PLAIN == 1 && MXFP4_LAYOUT_PACKED == 2);
    CHECK(MXFP4_ORIGIN_MEASURED == 1 && MXFP4_ORIGIN_RANGE == 2 && MXFP4_ORIGIN_SIMULATED == 5);
    CHECK(OFFSET(a_stride) == 88 && OFFSET(c_stride) == 96 && OFFSET(bias) == 104);
    CHECK(OFFSET(bias_type) == 112 && OFFSET(c_type) == 116 && OFFSET(scale_rule) == 120);
    CHECK(OFFSET(keep_a) == 124 && OFFSET(batch_invariant) == 128 && OFFSET(a_format.type) == 132);
    CHECK(OFFSET(b_format.scale_type) == 152 && OFFSET(b_format.group_rows) == 156);
    CHECK(OFFSET(b_format.group_k) == 160 && OFFSET(a_scale) == 168 && OFFSET(a_scale_layout) == 176);
    CHECK(OFFSET(b_layout) == 180 && OFFSET(b_stride) == 184 && OFFSET(a_scale_row_stride) == 192);
    CHECK(OFFSET(a_scale_group_stride) == 200 && OFFSET(b_scale_row_stride) == 208);
    CHECK(OFFSET(b_scale_group_stride) == 216 && OFFSET(a_scale_bytes) == 224 &&
          OFFSET(b_scale_bytes) == 232);
}

static void pack_ones(mxfp4_gemm_args *args) {
    size_t code_bytes = 0, scale_bytes = 0;
    CHECK(mxfp4_packed_bytes(N, K, &code_bytes, &scale_bytes) == MXFP4_OK);
    unsigned char *codes = filled(N * K / 2, 0x22), *scales = filled(N * K / 32, 127);
    void *b = filled(code_bytes, 0), *b_scale = filled(scale_bytes, 0), *gguf = filled(N * K * 17 / 32, 0);
    CHECK(mxfp4_pack_weights(N, K, codes, scales, b, b_scale) == MXFP4_OK);
    CHECK(mxfp4_unpack_gguf(N, K, b, b_scale, gguf) == MXFP4_OK);
    CHECK(mxfp4_pack_gguf(N, K, gguf, b, b_scale) == MXFP4_OK);
    CHECK(mxfp4_unpack_weights(N, K, b, b_scale, codes, scales) == MXFP4_OK && codes[N * K / 2 - 1] == 0x22);
    args->b = b;
    args->b_scale = b_scale;
}

static void multiply(mxfp4_context *context, const mxfp4_gemm_args *args, uint16_t *c) {
    memset(c, 0xFF, sizeof *c * M * N);
    CHECK(mxfp4_gemm(context, args) == MXFP4_OK);
    for (int i = 0; i < M * N; i++)
        CHECK(c[i] == BF16_K);
}

/* What follows the short struct in memory is not the library's to read. */
static void multiply_with_short_args(mxfp4_context *context, const mxfp4_gemm_args *args) {
    short_args older = {
        sizeof older,          M,   N, K, args->a, args->b, args->b_scale, args->c, args->workspace,
        args->workspace_bytes, NULL};
    multiply(context, memcpy(filled(1024, 0xFF), &older, sizeof older), args->c);
}

static void multiply_quantized(mxfp4_context *context, mxfp4_gemm_args args) {
    mxfp4_quantize_args quantize = {.size = sizeof quantize,
                                    .m = M,
                                    .k = K,
                                    .x = args.a,
                                    .codes = filled(M * K / 2, 0),
                                    .scales = filled(M * K / 32, 0),
                                    .stream = NULL,
                                    .x_stride = K,
                                    .scale_rule = MXFP4_RULE_FLOOR,
                                    .scale_layout = MXFP4_LAYOUT_PLAIN};
    CHECK(mxfp4_quantize(context, &quantize) == MXFP4_OK);
    args.a = quantize.codes;
    args.a_scale = quantize.scales;
    args.a_format.type = MXFP4_TYPE_FP4;
    CHECK(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes) == MXFP4_OK);
    args.workspace = filled(args.workspace_bytes, 0xFF);
    multiply(context, &args, args.c);
}

static void ask_about(const mxfp4_context *context, const mxfp4_gemm_args *args) {
    mxfp4_explanation why = {.size = sizeof why};
    CHECK(mxfp4_explain(context, args, &why) == MXFP4_OK);
    CHECK(why.kernel[0] && why.launches > 0 && why.tuned_m == 0 && !why.device[0] && why.microseconds == 0);
    CHECK(strcmp(mxfp4_origin_string(why.origin), "default") == 0);
    char report[512];
    size_t needed = 0;
    CHECK(mxfp4_miss_report(context, report, sizeof report, &needed) == MXFP4_OK);
    CHECK(needed == strlen(report) + 1 && strstr(report, "2,40,64,"));
}

int main(void) {
    check_numbers();
    CHECK(strcmp(mxfp4_target(), "cpu") == 0 && mxfp4_status_string(MXFP4_ERROR_K_MULTIPLE)[0]);
    mxfp4_context *context = NULL;
    CHECK(mxfp4_open(0, &context) == MXFP4_OK);
    CHECK(mxfp4_record_misses(context, 8) == MXFP4_OK);

    uint16_t *a = filled(sizeof *a * M * K, 0), c[M * N];
    for (int i = 0; i < M * K; i++)
        a[i] = BF16_ONE;
    mxfp4_gemm_args args = {.size = sizeof args, .m = M, .n = N, .k = K, .a = a, .c = c};
    pack_ones(&args);
    CHECK(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes) == MXFP4_OK);
    args.workspace = filled(args.workspace_bytes, 0xFF);
    multiply(context, &args, c);
    args.size = GEMM_ARGS_BYTES;
    multiply(context, &args, c);
    multiply_with_short_args(context, &args);
    multiply_quantized(context, args);
    ask_about(context, &args);
    mxfp4_close(context);
    return 0;
}
