/* mxfp4-tuned: C[M,N] = quantise(A[M,K]) x B[N,K]^T, and whole mixture-of-experts layers, with kernels
 * tuned for each shape.
 *
 *     mxfp4_context *context;
 *     mxfp4_open(0, &context);
 *     mxfp4_gemm(context, &(mxfp4_gemm_args){.size = sizeof(mxfp4_gemm_args), .m = m, .n = n, .k = k,
 *         .a = a, .b = b, .b_scale = b_scale, .c = c, .workspace = w, .workspace_bytes = w_bytes});
 *
 * Every failure is a status; the library never prints or aborts, and a refused call writes nothing.
 * Structs begin with their own size so that they can grow, and a field left zero takes its default. */
#ifndef MXFP4_H
#define MXFP4_H

#include <stddef.h>
#include <stdint.h>

#define MXFP4_VERSION "0.1.0"

/* The limits of one call, beyond which it returns MXFP4_ERROR_TOO_LARGE. M has none but memory. */
#define MXFP4_MAX_DIMENSION 4194304 /* N and K */
#define MXFP4_MAX_ROW_BYTES 8388608 /* from one row of A, C or a scale array to the next */
#define MXFP4_MAX_NORM_K 32768      /* K, where mxfp4_quantize normalises */

/* Those of the expert layer. The number of tokens has none but memory. */
#define MXFP4_MAX_EXPERTS 1024        /* on one device */
#define MXFP4_MAX_ALL_EXPERTS 1048576 /* in an expert map */
#define MXFP4_MAX_TOP_K 16
#define MXFP4_MAX_EXPERT_DIMENSION 65536 /* hidden, intermediate, and the strides of x and y */

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Values never change; new ones are added at the end. */
typedef enum mxfp4_status {
    MXFP4_OK = 0,
    MXFP4_ERROR_NULL_ARGUMENT,
    MXFP4_ERROR_STRUCT_SIZE,
    MXFP4_ERROR_DIMENSION,
    MXFP4_ERROR_K_MULTIPLE,
    MXFP4_ERROR_TOO_LARGE,
    MXFP4_ERROR_NULL_A,
    MXFP4_ERROR_NULL_A_SCALE,
    MXFP4_ERROR_NULL_B,
    MXFP4_ERROR_NULL_B_SCALE,
    MXFP4_ERROR_NULL_C,
    MXFP4_ERROR_MISALIGNED_A,
    MXFP4_ERROR_MISALIGNED_B,
    MXFP4_ERROR_MISALIGNED_C,
    MXFP4_ERROR_MISALIGNED_SCALE,
    MXFP4_ERROR_MISALIGNED_BIAS,
    MXFP4_ERROR_MISALIGNED_WORKSPACE,
    MXFP4_ERROR_WORKSPACE_TOO_SMALL,
    MXFP4_ERROR_STRIDE,
    MXFP4_ERROR_SCALE_STRIDE,
    MXFP4_ERROR_SCALE_TOO_SMALL,
    MXFP4_ERROR_OUTPUT_TYPE,
    MXFP4_ERROR_BIAS_TYPE,
    MXFP4_ERROR_SCALE_RULE,
    MXFP4_ERROR_LAYOUT,
    MXFP4_ERROR_FORMAT,
    MXFP4_ERROR_FORMAT_NOT_BUILT,
    MXFP4_ERROR_BUFFER_TOO_SMALL,
    MXFP4_ERROR_OUT_OF_MEMORY,
    MXFP4_ERROR_NO_RUNTIME,
    MXFP4_ERROR_NO_DEVICE,
    MXFP4_ERROR_WRONG_DEVICE,
    MXFP4_ERROR_KERNEL_LOAD,
    MXFP4_ERROR_LAUNCH,
    MXFP4_ERROR_RECORDING,
    MXFP4_ERROR_QUANTIZE_A,
    MXFP4_ERROR_LAYER_SIZE,
    MXFP4_ERROR_LAYER_TOO_LARGE,
    MXFP4_ERROR_ACTIVATIONS,
    MXFP4_ERROR_EXPERT_WEIGHTS,
    MXFP4_ERROR_ROUTING,
    MXFP4_ERROR_EXPERT_MAP,
    MXFP4_ERROR_ROW_ORDER,
    MXFP4_ERROR_GATE,
    MXFP4_ERROR_OVERLAP,
    MXFP4_ERROR_QUANTIZED_TYPE,
    MXFP4_ERROR_FUSED_STEP,
    MXFP4_ERROR_RESIDUAL,
    MXFP4_ERROR_EPSILON,
    MXFP4_ERROR_NORM_TOO_LARGE,
    MXFP4_ERROR_MISALIGNED_ROWS,
    MXFP4_ERROR_QUANTIZE_OVERLAP
} mxfp4_status;

/* A static sentence that names the cause, for any value. */
const char *mxfp4_status_string(mxfp4_status status);

/* What this archive was built for: "gfx950", "sm_90" or "cpu". */
const char *mxfp4_target(void);

typedef enum mxfp4_type {
    MXFP4_TYPE_DEFAULT = 0,
    MXFP4_TYPE_BF16 = 1,
    MXFP4_TYPE_FP16 = 2,
    MXFP4_TYPE_FP32 = 3,
    MXFP4_TYPE_FP4 = 4,  /* E2M1; the even k is the low nibble */
    MXFP4_TYPE_FP8 = 5,  /* OCP E4M3 */
    MXFP4_TYPE_BF8 = 6,  /* OCP E5M2 */
    MXFP4_TYPE_INT4 = 7, /* nibble - 8; the even k is the high nibble */
    MXFP4_TYPE_E8M0 = 8  /* 2^(byte - 127); 0xFF is NaN */
} mxfp4_type;

/* How a block's largest magnitude becomes its scale. Use the rule that the checkpoint was calibrated with. */
typedef enum mxfp4_scale_rule {
    MXFP4_RULE_EVEN = 0, /* Quark, and aiter's Triton quantiser */
    MXFP4_RULE_FLOOR,    /* the OCP specification */
    MXFP4_RULE_ROUND_UP, /* aiter's HIP quantiser */
    MXFP4_RULE_CEIL
} mxfp4_scale_rule;

typedef enum mxfp4_layout {
    MXFP4_LAYOUT_DEFAULT = 0,
    MXFP4_LAYOUT_PLAIN, /* row by row */
    MXFP4_LAYOUT_PACKED /* aiter's preshuffled order, as mxfp4_pack_weights writes it */
} mxfp4_layout;

/* An operand's elements, and which of them share a scale. */
typedef struct mxfp4_format {
    mxfp4_type type;       /* default: bf16 for A, FP4 for B */
    mxfp4_type scale_type; /* default: E8M0 for FP4, no scale for the other types */
    int32_t group_rows;    /* default: 1 */
    int32_t group_k;       /* default: 32 under E8M0, else 128; the last group may be short */
} mxfp4_format;

typedef struct mxfp4_context mxfp4_context;

/* Checks the device's architecture and loads every kernel. Nothing touches the GPU before this.
 * The cpu target has device 0 alone. On failure *context is NULL. */
mxfp4_status mxfp4_open(int device, mxfp4_context **context);

/* On the cpu target, later calls run on the threads of the program's OpenMP runtime, which would otherwise
 * spin on the cores that ours need. Call it before sharing the context, and not in a process forked from one
 * that used OpenMP, where OpenMP hangs. It does nothing on a GPU, without OpenMP, or under MXFP4_NUM_THREADS.
 */
void mxfp4_use_openmp(mxfp4_context *context);

/* Accepts NULL. Work enqueued through the context, and graphs that captured it, must be done with. */
void mxfp4_close(mxfp4_context *context);

/* Pointers are to device memory, and strides count elements. C may not overlap any other buffer. */
typedef struct mxfp4_gemm_args {
    size_t size;         /* sizeof(mxfp4_gemm_args) */
    int64_t m, n, k;     /* M >= 0, N >= 1, K a positive multiple of 32 */
    const void *a;       /* M rows of K; each row is 16-byte aligned */
    const void *b;       /* N rows of K; 16-byte aligned */
    const void *b_scale; /* 16-byte aligned where packed, else as its type */
    void *c;             /* M rows of N, aligned as its type */
    void *workspace;     /* 16-byte aligned; its contents never matter; one for each concurrent call */
    size_t workspace_bytes;
    void *stream; /* hipStream_t or cudaStream_t, of the context's device; the cpu target ignores it */

    int64_t a_stride, c_stride; /* from row to row; default: K and N */
    const void *bias;           /* N values, added once before rounding; default: none */
    mxfp4_type bias_type;       /* bf16 (default) or fp32 */
    mxfp4_type c_type;          /* bf16 (default), fp16 or fp32 */
    mxfp4_scale_rule scale_rule;
    int keep_a;          /* nonzero: a bf16 A is not quantised against FP4 weights (W4A16) */
    int batch_invariant; /* nonzero: a row's bits do not depend on M, at some cost in speed */

    mxfp4_format a_format, b_format;
    const void *a_scale;         /* where a_format has scales; aligned as b_scale is */
    mxfp4_layout a_scale_layout; /* default: plain. Packed is for MXFP4 alone */
    mxfp4_layout b_layout;       /* of b and b_scale. Default: packed for MXFP4, else plain */
    int64_t b_stride;            /* plain layout alone; default: K */
    /* Plain scales: that of row group r and K group g is at r * row_stride + g * group_stride.
     * Default: dense rows. An MXFP4 or MXFP8 A needs a group stride of 1. */
    int64_t a_scale_row_stride, a_scale_group_stride, b_scale_row_stride, b_scale_group_stride;
    size_t a_scale_bytes, b_scale_bytes; /* where given, checked against the shape and strides */

    /* Nonzero: on sm_90 the call starts while the stream's previous kernel ends, and waits for it before it
     * reads or writes anything. Results are the same. Other targets ignore it. */
    int64_t overlap_previous;

    /* An mxfp4_type: what a bf16 A is rounded to against MXFP4 weights. FP4 is MXFP4 (W4A4), FP8 is MXFP8
     * (W4A8) and BF16 leaves it (W4A16). Default: as keep_a says. */
    int64_t quantize_a;
} mxfp4_gemm_args;

/* On a GPU this only enqueues: no allocation, lock or synchronisation, so a graph can capture it.
 * On the cpu target it returns when C is written. Thread-safe. M = 0 launches nothing, and accepts
 * null A, A scales, C and workspace. */
mxfp4_status mxfp4_gemm(mxfp4_context *context, const mxfp4_gemm_args *args);

/* The workspace that is enough for every M up to args->m. Pointers in args are not looked at. */
mxfp4_status mxfp4_workspace_bytes(const mxfp4_context *context, const mxfp4_gemm_args *args, size_t *bytes);

typedef enum mxfp4_origin {
    MXFP4_ORIGIN_DEFAULT = 0,  /* chosen by the cost model; nothing was measured */
    MXFP4_ORIGIN_MEASURED,     /* the winner at this very shape */
    MXFP4_ORIGIN_RANGE,        /* the winner at this N and K, and a nearby M */
    MXFP4_ORIGIN_STALE,        /* it won, but its source has changed since */
    MXFP4_ORIGIN_OTHER_DEVICE, /* it won on a device of another name or number of compute units */
    MXFP4_ORIGIN_SIMULATED     /* it won under a simulator, whose times mean nothing */
} mxfp4_origin;

/* "default", "measured", "range", "stale", "other device" or "simulated". */
const char *mxfp4_origin_string(mxfp4_origin origin);

/* Its strings are static. */
typedef struct mxfp4_explanation {
    size_t size;        /* set by the caller: sizeof(mxfp4_explanation) */
    const char *kernel; /* as a profiler and results.csv name it */
    mxfp4_origin origin;
    int launches;
    int64_t tuned_m;     /* the M that the table's row was made for; 0 where the table has no row */
    const char *device;  /* what it was measured on, or "" */
    double microseconds; /* measured there, at tuned_m; 0 where there is no current measurement */
} mxfp4_explanation;

/* The kernel that mxfp4_gemm would run, and why. Pointers in args are not looked at. */
mxfp4_status mxfp4_explain(const mxfp4_context *context, const mxfp4_gemm_args *args,
                           mxfp4_explanation *explanation);

/* How a gate projection g and an up projection u become one activation. s is the sigmoid, G = min(g, L) and
 * U = clamp(u, -L, L). */
typedef enum mxfp4_gate {
    MXFP4_GATE_SILU = 0, /* g s(g) u */
    MXFP4_GATE_CLAMPED,  /* G s(G) U, with L = 10: DeepSeek-V4 */
    MXFP4_GATE_GPT_OSS,  /* G s(a G) (U + 1), with L = 7 and a = 1.702 */
    MXFP4_GATE_SITU      /* b tanh(g / b) s(g) c tanh(u / c), with b = 4 and c = 25: Kimi-K3 */
} mxfp4_gate;

/* Quantises y, which is x itself or the result of one of two steps:
 *
 *     with norm_weight   s = bf16(x + residual), or x;  y = bf16(s / sqrt(mean(s^2) + epsilon) * norm_weight)
 *     with up            y = bf16(gate(x, up))
 *
 * Every bf16 row is 16-byte aligned. residual_out and unquantized may each be the very rows of x, up or
 * residual. No output overlaps anything otherwise. */
typedef struct mxfp4_quantize_args {
    size_t size;   /* sizeof(mxfp4_quantize_args) */
    int64_t m, k;  /* M >= 0, K a positive multiple of 32 */
    const void *x; /* bf16, M rows of K */
    void *codes;   /* M dense rows of K/2 bytes, or of K for MXFP8; 16-byte aligned */
    void *scales;  /* plain: M dense rows of K/32 bytes. Packed: 16-byte aligned, and of the size that
                      mxfp4_packed_bytes gives for M rows; its padding is left as it was */
    void *stream;
    int64_t x_stride; /* default: K */
    mxfp4_scale_rule scale_rule;
    mxfp4_layout scale_layout; /* default: plain. Packed is for MXFP4 alone */

    mxfp4_type type; /* of the codes: FP4 for MXFP4 (default), or FP8 for MXFP8 */

    float epsilon;           /* positive; it has no default */
    const void *norm_weight; /* K bf16 values; K is at most MXFP4_MAX_NORM_K */
    const void *residual;    /* bf16, M rows of K; default: none */
    void *residual_out;      /* gets s; needed with a residual */

    const void *up; /* laid out as x is. For rows of gate and then up: x + K, with an x_stride of 2K */
    mxfp4_gate gate;
    float gate_limit, gate_alpha, up_limit; /* as in mxfp4_moe_args */

    void *unquantized; /* gets either step's y; default: none */
    int64_t residual_stride, residual_out_stride, unquantized_stride; /* default: K */
} mxfp4_quantize_args;

/* bf16 to MXFP4 or MXFP8 in device memory, as one launch; enqueues as mxfp4_gemm does. A block that holds a
 * NaN or an infinity gets scale 0xFF and codes of 0. */
mxfp4_status mxfp4_quantize(mxfp4_context *context, const mxfp4_quantize_args *args);

/* The sizes of the packed codes and scales of N x K weights. */
mxfp4_status mxfp4_packed_bytes(int64_t n, int64_t k, size_t *code_bytes, size_t *scale_bytes);

/* A checkpoint's weights (Quark, gpt-oss: N rows of K/2 code bytes, and N rows of K/32 scales) to the
 * packed layout, in host memory. The buffers may not overlap, and need no alignment. */
mxfp4_status mxfp4_pack_weights(int64_t n, int64_t k, const void *codes, const void *scales,
                                void *packed_codes, void *packed_scales);

/* The inverse of mxfp4_pack_weights. */
mxfp4_status mxfp4_unpack_weights(int64_t n, int64_t k, const void *packed_codes, const void *packed_scales,
                                  void *codes, void *scales);

/* GGUF's MXFP4 tensor (type 39: N rows of K/32 blocks of 17 bytes) to the packed layout. */
mxfp4_status mxfp4_pack_gguf(int64_t n, int64_t k, const void *blocks, void *packed_codes,
                             void *packed_scales);

/* The inverse of mxfp4_pack_gguf. */
mxfp4_status mxfp4_unpack_gguf(int64_t n, int64_t k, const void *packed_codes, const void *packed_scales,
                               void *blocks);

/* The order of an expert's gate and up rows. The bytes do not tell, so it has no default. */
typedef enum mxfp4_row_order {
    MXFP4_ROWS_UNSTATED = 0,
    MXFP4_ROWS_HALVES,     /* all of the gate's, then all of up's: aiter's separated weights */
    MXFP4_ROWS_TILES,      /* 16 of the gate's, 16 of up's, and so on: aiter's interleaved weights */
    MXFP4_ROWS_ALTERNATING /* one of each, the gate's first: gpt-oss's checkpoint */
} mxfp4_row_order;

/* For each token t, and each of its slots j whose expert e is on this device, in the order of j:
 *
 *     g, u  = Q(x[t]) gate_up[e]^T + gate_up_bias[e]
 *     y[t] += expert_weights[t, j] * (Q(bf16(gate(g, u))) down[e]^T + down_bias[e])
 *
 * Below, E is `experts`, H is `hidden` and I is `intermediate`. Pointers are to device memory. */
typedef struct mxfp4_moe_args {
    size_t size;                                          /* sizeof(mxfp4_moe_args) */
    int64_t tokens, hidden, intermediate, experts, top_k; /* tokens >= 0; 32 divides H and I */
    const void *x;                                        /* bf16 [tokens, H]; each row is 16-byte aligned */
    /* Dense [tokens, top_k]. An id that names no expert, such as -1, contributes nothing, whatever its
     * weight holds. An id may repeat within a token. */
    const void *expert_ids;
    const float *expert_weights;
    /* Expert after expert, each packed and of the sizes that mxfp4_packed_bytes gives; 16-byte aligned. */
    const void *gate_up, *gate_up_scale; /* 2I rows of H */
    const void *down, *down_scale;       /* H rows of I */
    void *y;                             /* laid out as x is. It may be x, and overlaps nothing else */
    void *workspace;                     /* 16-byte aligned; its contents never matter */
    size_t workspace_bytes;
    void *stream;
    mxfp4_row_order row_order; /* of gate_up: TILES, as mxfp4_pack_experts writes it, or HALVES */

    mxfp4_gate gate;
    /* Zero: the constants above. gate_limit is L, or SiTU's b; gate_alpha is a; up_limit is SiTU's c. */
    float gate_limit, gate_alpha, up_limit;
    mxfp4_type quantize_a; /* Q: nothing (default, or BF16), MXFP8 (FP8) or MXFP4 (FP4) */
    mxfp4_scale_rule scale_rule;
    int ids_are_int64;        /* default: int32 */
    int batch_invariant;      /* nonzero: a token's bits do not depend on the batch, at some cost in speed */
    mxfp4_type bias_type;     /* of both biases: bf16 (default) or fp32 */
    const void *gate_up_bias; /* [E, 2I]: the gate's half and then up's, whatever row_order is; or NULL */
    const void *down_bias;    /* [E, H], or NULL */
    /* For expert parallelism: ids then index this array of `all_experts` values, each an expert's index on
     * this device, or -1. */
    const int32_t *expert_map;
    int64_t all_experts;
    int64_t x_stride, y_stride; /* from row to row, in elements; default: H */
    int64_t overlap_previous;   /* as in mxfp4_gemm_args */
} mxfp4_moe_args;

/* Enqueues as mxfp4_gemm does. The host never reads the routing, so one captured graph serves every
 * routing. A token without an expert gets zeros. */
mxfp4_status mxfp4_moe(mxfp4_context *context, const mxfp4_moe_args *args);

/* Enough for every number of tokens up to args->tokens. Pointers in args are not looked at. */
mxfp4_status mxfp4_moe_workspace_bytes(const mxfp4_context *context, const mxfp4_moe_args *args,
                                       size_t *bytes);

/* The kernel that mxfp4_moe would run, and why. Pointers in args are not looked at. */
mxfp4_status mxfp4_moe_explain(const mxfp4_context *context, const mxfp4_moe_args *args,
                               mxfp4_explanation *explanation);

/* All in host memory. The buffers may not overlap, and need no alignment. */
typedef struct mxfp4_pack_experts_args {
    size_t size; /* sizeof(mxfp4_pack_experts_args) */
    int64_t experts, hidden, intermediate;
    mxfp4_row_order row_order;           /* of gate_up, its scales and its bias, as they are given */
    mxfp4_type bias_type;                /* bf16 (default) or fp32 */
    const void *gate_up, *gate_up_scale; /* bytes [E, 2I, H/2] and [E, 2I, H/32] */
    const void *down, *down_scale;       /* bytes [E, H, I/2] and [E, H, I/32] */
    const void *gate_up_bias;            /* [E, 2I], or NULL. The down bias needs no packing */
    /* E times the sizes that mxfp4_packed_bytes gives for (2I, H) and for (H, I). */
    void *packed_gate_up, *packed_gate_up_scale, *packed_down, *packed_down_scale;
    void *packed_gate_up_bias; /* [E, 2I], where gate_up_bias is given */
} mxfp4_pack_experts_args;

/* A checkpoint's experts to what mxfp4_moe takes with MXFP4_ROWS_TILES. */
mxfp4_status mxfp4_pack_experts(const mxfp4_pack_experts_args *args);

/* From now on, counts the calls whose kernel was not tuned on this device. They are counted by layer and
 * octave of M, for up to `capacity` octaves in all (1 to 1,048,576); a layer rarely has more than 16.
 * Once a context. Calls stay free of locks and allocation. */
mxfp4_status mxfp4_record_misses(mxfp4_context *context, size_t capacity);

/* The misses so far as CSV text that the tuner reads (--shapes): each octave's busiest Ms and its largest.
 * *needed gets its size, the final NUL included; with a null `text` that is all it does. Calls that no
 * longer fitted are counted in a comment. */
mxfp4_status mxfp4_miss_report(const mxfp4_context *context, char *text, size_t text_bytes, size_t *needed);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
