/* The inside of a problem, for verifying and timing it. */
#ifndef HARNESS_PROBLEM_STATE_H
#define HARNESS_PROBLEM_STATE_H

#include "operand.h"

enum { GUARD_BYTES = 1024, POISON = 0xFF, MAX_WORKSPACES = 48 };

struct problem {
    problem_spec spec;
    operand a, b;
    void *stream;

    unsigned c_type;
    size_t c_row_bytes, c_pitch;
    size_t c_offset; /* the guard before C */
    uint8_t *c_memory;

    /* Outgrown workspaces stay, since a captured graph may still use them. */
    uint8_t *workspaces[MAX_WORKSPACES];
    size_t workspace_count, workspace_capacity;

    double *bias_values; /* N of them, zero without a bias */
    void *bias;
    double *products, *magnitudes; /* sum a b and sum |a b|, for each pair of pool rows */
    double exact_below;            /* the magnitude under which every order of summation is exact */
    uint8_t *rounded_rows[];       /* by pool row and sign: C's row, made when first needed */
};

typedef struct expectation {
    double value;
    double tolerance; /* 0: the value, rounded once, to the bit */
} expectation;

expectation problem_expect(const problem *self, pool_choice a_row, size_t column);

/* The bytes of a row of C if nothing but the last step rounds. NULL without memory. */
const uint8_t *problem_rounded_row(problem *self, pool_choice a_row);

#endif
