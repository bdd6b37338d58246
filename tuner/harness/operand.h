/* A or B of a problem: a small pool of distinct rows, and the full operand that repeats them. */
#ifndef HARNESS_OPERAND_H
#define HARNESS_OPERAND_H

#include "problem.h"
#include "random.h"

typedef struct operand_role {
    bool is_a;
    const given_operand *given; /* NULL for random rows */
    int exponent;               /* its scales are multiplied by 2 to this power */
    bool narrow;                /* on wide data, its scales stay near 1 */
} operand_role;

typedef struct operand {
    const problem_spec *spec;
    operand_role role;
    unsigned type, scale_type;
    size_t rows, group_rows, group_k, groups, row_bytes;

    size_t pool_rows;
    uint8_t *pool, *pool_scales; /* dense, a row of scales for each row */

    void *data, *scales; /* on the device, with nothing readable after them */
    size_t data_bytes, scale_bytes;
    int64_t stride, scale_row_stride, scale_group_stride; /* as mxfp4_gemm_args takes them */
} operand;

typedef struct pool_choice {
    size_t row;
    bool negated;
} pool_choice;

/* The spec must outlive it. On failure too, it is to be freed. */
bool operand_create(operand *self, const problem_spec *spec, const operand_role *role);
void operand_free(operand *self);

pool_choice operand_choice(const operand *self, size_t row);

/* The K values that a pool row stands for in the product: quantised where the operation says so, and scaled.
 */
void operand_values(const operand *self, size_t pool_row, double *values);

/* Whether a kernel may give a whole row of A one scale, as docs/numerics.md allows Hopper's W4A8. */
bool shares_row_scale(uint32_t operation);

#endif
