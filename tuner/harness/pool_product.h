/* The product of two operands, in double precision, for each pair of their pools' rows. */
#ifndef HARNESS_POOL_PRODUCT_H
#define HARNESS_POOL_PRODUCT_H

#include "operand.h"

typedef struct pool_product {
    const operand *a, *b;
    double *products, *magnitudes; /* sum a b and sum |a b| */
    double *shared_scale_errors;   /* what one scale for each row of A may add */
    double grain;                  /* a power of two that divides every product; 0 on wide data */
} pool_product;

/* On failure too, it is to be freed. */
bool pool_product_create(pool_product *self, const operand *a, const operand *b);
void pool_product_free(pool_product *self);

/* A sum in fp32, in any order, lies within `error` of `value`. */
typedef struct bounded {
    double value, error;
} bounded;

bounded biased_sum(const pool_product *self, pool_choice a_row, pool_choice b_row, double bias);

/* The share of sum |a b| that the summation of K products may lose. */
double summation_error(uint32_t operation, int64_t k);

/* How far a value may move from MXFP8's under one scale for its row, whose largest magnitude is given. */
double shared_scale_error(double magnitude, double largest);

#endif
