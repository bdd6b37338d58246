/* Checks a context's answers, element by element, against the plain reference. */
#ifndef HARNESS_VERIFY_H
#define HARNESS_VERIFY_H

#include "problem.h"

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_WRONG,   /* a wrong or unwritten element, a damaged guard, or a repeat that differs */
    OUTCOME_REFUSED, /* the library returned a status */
    OUTCOME_FAULT    /* the device failed, and may be unusable in this process */
} outcome;

typedef struct verdict {
    outcome outcome;
    char reason[256];
} verdict;

__attribute__((format(printf, 2, 3))) verdict make_verdict(outcome result, const char *format, ...);

/* OUTCOME_FAULT with device_error(). */
verdict device_verdict(void);

/* OUTCOME_FAULT where the status says that the device failed, else OUTCOME_REFUSED. */
verdict status_verdict(mxfp4_status status);

/* Runs the first `m` rows of the problem `runs` times, each over a poisoned output and workspace between
 * guard bytes. The first run must match the reference: bit for bit where the data is exact, else within the
 * numerical contract. Later runs must repeat its bits, also over other contents of the workspace. */
verdict verify_problem(problem *self, mxfp4_context *context, int64_t m, int runs);

/* One run on each further input that is hard for the problem's kind, such as all tokens on one expert. */
verdict verify_hostile_inputs(problem *self, mxfp4_context *context, int64_t m);

/* Runs `m` rows, and mixes the bits of the first into *digest. */
verdict digest_first_row(problem *self, mxfp4_context *context, int64_t m, uint64_t *digest);

/* Makes the problem, verifies one run of all its rows, and frees it. */
verdict verify_spec(const problem_spec *spec, mxfp4_context *context);

#endif
