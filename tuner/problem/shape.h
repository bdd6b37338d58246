/* What is tuned: one operation at one size. */
#ifndef TUNER_SHAPE_H
#define TUNER_SHAPE_H

#include "support/support.h"

enum { MAX_SHAPES = 1 << 20, MAX_M = 1 << 24, SHAPE_NAME_BYTES = 128 };

typedef struct shape {
    uint32_t operation;
    bool batch_invariant;
    uint32_t m, n, k;
} shape;

typedef ARRAY_OF(shape) shape_list;

const char *operation_name(uint32_t operation);
bool find_operation(const char *name, uint32_t *operation, failure *why);

/* Fills in M, N and K if the tuner takes them. */
bool set_dimensions(shape *size, uint64_t m, uint64_t n, uint64_t k, failure *why);

/* "16x2112x7168 w4a4", and " batch-invariant" where it is. */
const char *shape_name(const shape *size, char name[SHAPE_NAME_BYTES]);

/* A pair is everything but M: its shapes share their weights, and their rows divide the Ms between them. */
int compare_pairs(const shape *a, const shape *b);
int compare_shapes(const void *a, const void *b);

/* Keeps the first of each shape, in order. */
void remove_repeated_shapes(shape_list *shapes);

/* The rows of one launch. */
uint32_t launch_rows(uint32_t m);

#endif
