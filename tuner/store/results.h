/* results.csv: the winner for each shape on each device (docs/results-format.md). */
#ifndef TUNER_RESULTS_H
#define TUNER_RESULTS_H

#include "mxfp4.h"
#include "problem/shape.h"
#include "support/map.h"

/* Its strings are never NULL, and last as long as the program. Times are 0 where there are none. */
typedef struct result {
    const char *architecture, *device;
    uint32_t compute_units;
    shape size;
    mxfp4_origin origin; /* measured, stale, simulated or default */
    const char *kernel;
    uint64_t source_hash, code_hash; /* the second is 0 where it is unknown */
    bool code_unchanged;             /* what refresh_rows found; it is not stored */
    const char *compiler, *timing;
    double median_us, spread_us;
    uint64_t samples;
    const char *default_kernel;
    double default_us;
    double unconstrained_us; /* in a batch-invariant row: what an ordinary call takes */
    uint64_t candidates;     /* how many were timed */
    uint64_t partial_sums_limit;
    const char *date;
} result;

typedef ARRAY_OF(result) result_list;

/* A default row for this target. */
result blank_result(const shape *size, uint64_t partial_sums_limit);
bool is_own_architecture(const result *row);

/* By their names, the shapes that some device of this architecture has a row for. */
map tuned_shapes(const result_list *rows);

/* The key: architecture, pair, compute units, M and device, in that order. */
int compare_result_keys(const void *a, const void *b);

/* Measured before stale before simulated before default. */
int compare_origins(const result *a, const result *b);

/* Appends the rows, but for those whose time is no time, which it warns of. Decodes `contents` in place. */
bool parse_results(text *contents, const char *path, result_list *rows, failure *why);
void read_results(const char *path, result_list *rows);

/* FOLDER/results.csv, sorted; empty where there is no such file. */
result_list load_results(const char *folder);

void format_results_header(text *out);
void format_result(text *out, const result *row);
text format_results(const result_list *rows); /* the header, and the rows */
void save_results(const char *folder, result_list *rows);

/* Each new row replaces the one with its key, unless that would put a simulation over a measurement.
 * Leaves `rows` sorted. */
void update_results(result_list *rows, const result_list *newer);

#endif
