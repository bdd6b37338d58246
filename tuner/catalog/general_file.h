/* general.csv: the general kernels that `mxfp4-tune fit` chose, and their costs (docs/results-format.md). */
#ifndef TUNER_GENERAL_FILE_H
#define TUNER_GENERAL_FILE_H

#include "problem/shape.h"

/* The times in an mxfp4_cost. A kernel has those of its cost, and then those of its down_cost. */
enum { COST_TERMS = 7, KERNEL_TERMS = 2 * COST_TERMS };

float *cost_term(mxfp4_kernel *kernel, size_t index);

typedef struct general_row {
    const char *kernel; /* it lasts as long as the program */
    mxfp4_general rule;
    double terms[KERNEL_TERMS]; /* 0 where the family's own figure holds */
} general_row;

typedef ARRAY_OF(general_row) general_rows;

/* A rule without bounds. */
mxfp4_general unbounded_rule(uint32_t operation);

/* FOLDER/general.csv; empty where there is no such file. */
general_rows load_general_rows(const char *folder);
void save_general_rows(const char *folder, const general_rows *rows);

/* A folder may hold the rows of several targets. */
bool is_row_for(const general_row *row, uint32_t operation);

/* The least M that the rules do not serve at every layer; above UINT32_MAX where there is none. */
uint64_t first_unserved_m(const mxfp4_general *rules, size_t count, bool batch_invariant);

#endif
