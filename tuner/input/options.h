/* The command line. Whatever was not given is zero, unless it says otherwise. */
#ifndef TUNER_OPTIONS_H
#define TUNER_OPTIONS_H

#include "problem/shape.h"

typedef ARRAY_OF(const char *) word_list;

typedef struct loan {
    uint32_t borrower, lender; /* operations */
} loan;

typedef struct options {
    word_list operands, shape_files, families;
    ARRAY_OF(uint32_t) operations;
    ARRAY_OF(loan) loans; /* --like */
    ARRAY_OF(int) devices;
    shape_list shapes; /* --shape: sizes alone */
    const char *out, *table, *compare, *prior, *match, *largest, *timing, *search;
    double budget, timeout;
    uint64_t trials, kernels, room, sample, seed;
    uint64_t jobs; /* default: one a processor */
    uint64_t shard, shard_count;
    bool batch_invariant, retune, stale, demote_stale, full, list, arguments;
} options;

/* `accepted` has the names of the options that the command takes, each between spaces. */
void parse_options(int count, char **words, const char *accepted, options *parsed);
void print_options(const char *accepted);

/* `chosen`, or else generated/TARGET. */
const char *table_folder(const char *chosen);

/* By --operation, by --family, and by --match. */
bool wants_operation(const options *given, uint32_t operation);
bool wants_family(const options *given, const char *name);
bool wants_kernel(const options *given, const char *name);

#endif
