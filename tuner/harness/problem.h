/* A seeded GEMM of any operation: its operands on the device, and its right answer on the host.
 *
 * Past some 60 rows, an operand's rows are drawn at random from a pool, and varied in sign. The reference
 * then costs O(K) a pair of pool rows, and yet every element of C has a known value. */
#ifndef HARNESS_PROBLEM_H
#define HARNESS_PROBLEM_H

#include "mxfp4.h"

#include <stdbool.h>

typedef enum problem_data {
    DATA_EXACT,   /* random, but narrow enough that every order of summation gives the same bits */
    DATA_WIDE,    /* random, with scales spread over 2^-10 to 2^10 */
    DATA_NAN,     /* exact, but one row of A and, where B has scales, one of B holds a NaN */
    DATA_ONES,    /* every output is K, plus the bias */
    DATA_EXTREME, /* exact, with blocks of zeros, and scales from 2^-110 to 2^110 that cancel out */
    DATA_HUGE     /* for MXFP4: exact, but A's last block nearly overflows, and B's scale cancels that */
} problem_data;

/* Zero means the default, as in mxfp4_gemm_args. */
typedef struct problem_spec {
    uint32_t operation;
    int64_t m, n, k;
    problem_data data;
    uint64_t seed;
    mxfp4_type c_type;
    mxfp4_type bias_type; /* default: no bias */
    mxfp4_scale_rule scale_rule;
    mxfp4_layout a_scale_layout;
    bool batch_invariant, overlap_previous;
    bool strided; /* rows are padded, C is aligned only as its type, and non-MXFP4 scales go by columns */
    int padding_flips; /* padding holds 0xFF ^ this */
} problem_spec;

typedef struct problem problem;

/* On the calling thread's device. NULL on failure, with the cause in device_error(). */
problem *problem_create(const problem_spec *spec);

/* Dense, plain rows. */
typedef struct given_operand {
    const void *data, *scales;
} given_operand;

/* The same for given operands, and with `c` (M x N) for the answer unless it is NULL. */
problem *problem_create_given(const problem_spec *spec, const given_operand *a, const given_operand *b,
                              const double *c);
void problem_destroy(problem *self);

const problem_spec *problem_specification(const problem *self);

/* A complete call on the first `m` rows, with a stream, and with the workspace that `context` needs. */
mxfp4_status problem_arguments(problem *self, const mxfp4_context *context, int64_t m, mxfp4_gemm_args *args);

/* The operation's formats as a call names them; every other field is left as it is. */
void describe_operation(uint32_t operation, mxfp4_gemm_args *args);

#endif
