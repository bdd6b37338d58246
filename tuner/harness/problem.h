/* A seeded problem of any kind and operation: its operands on the device, and its right answer on the host.
 *
 * Past some 60 rows, an operand's rows are drawn at random from a pool, and varied in sign. The reference
 * then costs O(K) a pair of pool rows, and yet every element of the output has a known value. */
#ifndef HARNESS_PROBLEM_H
#define HARNESS_PROBLEM_H

#include "routing.h"
#include "shape.h"

/* In an expert layer, A is x, and B the gate's and up's weights. */
typedef enum problem_data {
    DATA_EXACT,   /* random, but narrow enough that every order of summation gives the same bits */
    DATA_WIDE,    /* random, with scales spread over 2^-10 to 2^10 */
    DATA_NAN,     /* exact, but one row of A and, in a dense B with scales, one of B holds a NaN */
    DATA_ONES,    /* every sum of products is K */
    DATA_EXTREME, /* exact, with blocks of zeros, and scales from 2^-110 to 2^110 that cancel out */
    DATA_HUGE,    /* for MXFP4: exact, but A's last block nearly overflows, and B's scale cancels that */
    DATA_TYPICAL  /* for timing alone: bell-shaped values that use all their bits, under usual scales */
} problem_data;

const char *problem_data_name(problem_data data);

/* Which of a layer's products its bias cancels for the first token, so that the order of summation shows in a
 * bf16 output. Every third token then repeats the first, and must get its bits. */
typedef enum cancelled_product { CANCEL_NEITHER, CANCEL_GATE_UP, CANCEL_DOWN } cancelled_product;

/* What only an expert layer has. */
typedef struct layer_spec {
    int64_t experts, top_k;
    routing_pattern routing;
    int64_t all_experts; /* nonzero: ids go through an expert map of this size, which is at least `experts` */
    int64_t padded_tokens; /* the last ones are NaN, with ids of -1, or of 0 with no weight */
    mxfp4_gate gate;
    float gate_limit, gate_alpha, up_limit;
    bool rows_in_halves, ids_are_int64;
    bool lacks_gate_up_bias, lacks_down_bias; /* in spite of a bias_type */
    bool in_place;                            /* y is x */
    int down_exponent;                        /* the down weights' scales are multiplied by 2 to this power */
    cancelled_product cancelled;
} layer_spec;

/* Zero means the default, as in a call's arguments. */
typedef struct problem_spec {
    uint32_t operation;
    int64_t m, n, k; /* of an expert layer: tokens, intermediate and hidden */
    problem_data data;
    uint64_t seed;
    mxfp4_type c_type;    /* dense alone */
    mxfp4_type bias_type; /* default: no bias */
    mxfp4_scale_rule scale_rule;
    mxfp4_layout a_scale_layout;
    bool a_scales_128; /* an MXFP8 A has a scale for each 128 k */
    bool batch_invariant, overlap_previous;
    bool strided;      /* rows are padded, the output is barely aligned, and non-MXFP4 scales go by columns */
    int padding_flips; /* padding holds 0xFF ^ this */
    layer_spec layer;
} problem_spec;

/* Exact data at that shape, and for a layer the hostile routing. */
problem_spec spec_of_shape(const mxfp4_shape *shape, uint64_t seed);

/* With `m` in place of the spec's own. */
mxfp4_shape shape_of_spec(const problem_spec *spec, int64_t m);

/* The problems of that size on which a kernel's order of summation shows in the first row. Returns how many.
 */
enum { MOST_ORDER_PROBES = 2 };
size_t order_probes(const problem_spec *spec, problem_spec probes[MOST_ORDER_PROBES]);

typedef struct problem problem;

/* On the calling thread's device. NULL on failure, with the cause in device_error(). */
problem *problem_create(const problem_spec *spec);
void problem_destroy(problem *self);

const problem_spec *problem_specification(const problem *self);

typedef union problem_call {
    mxfp4_gemm_args gemm;
    mxfp4_moe_args moe;
} problem_call;

/* A complete call on the first `m` rows or tokens, with a stream and the workspace that `context` needs. */
mxfp4_status problem_prepare_call(problem *self, const mxfp4_context *context, int64_t m, problem_call *call);

/* The rest is for dense problems alone. */
mxfp4_status problem_arguments(problem *self, const mxfp4_context *context, int64_t m, mxfp4_gemm_args *args);

/* Dense, plain rows. */
typedef struct given_operand {
    const void *data, *scales;
} given_operand;

/* problem_create for given operands, and with `c` (M x N) for the answer unless it is NULL. */
problem *problem_create_given(const problem_spec *spec, const given_operand *a, const given_operand *b,
                              const double *c);

/* The operation's formats as a call names them; every other field is left as it is. */
void describe_operation(uint32_t operation, mxfp4_gemm_args *args);

#endif
