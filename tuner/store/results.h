/* results.csv: the winner for each shape on each device (docs/results-format.md). */
#ifndef TUNER_RESULTS_H
#define TUNER_RESULTS_H

#include "mxfp4.h"
#include "problem/shape.h"
#include "support/map.h"

/* How much of the shape's candidates the search covered. */
typedef enum search_extent {
    EXTENT_UNKNOWN, /* a default row, or a file without the column */
    EXTENT_WHOLE,
    EXTENT_NARROWED, /* all that the config or the command line allowed */
    EXTENT_CUT_SHORT /* by a budget or a number of trials */
} search_extent;

/* Its strings, but for added_cells, are never NULL, and last as long as the program. Times are 0 where there
 * are none. */
typedef struct result {
    const char *architecture, *device;
    uint32_t compute_units;
    shape size;
    mxfp4_origin origin; /* measured, stale, simulated or default */
    const char *kernel;
    uint64_t source_hash, code_hash; /* the second is 0 where it is unknown */
    bool code_unchanged;             /* what refresh_rows found; it is not stored */
    const char *compiler, *timing;
    const char *routing; /* what an expert layer was timed on */
    double median_us, spread_us;
    uint64_t samples;
    const char *default_kernel;
    double default_us;
    double unconstrained_us; /* in a batch-invariant row: what an ordinary call takes */
    uint64_t candidates;     /* how many were timed */
    search_extent search;
    uint64_t partial_sums_limit;
    const char *date;
    const char *added_cells; /* see added_columns.h */
} result;

typedef ARRAY_OF(result) result_list;

/* A default row for this target. */
result blank_result(const shape *size, uint64_t partial_sums_limit);
bool is_own_architecture(const result *row);

/* By their names, the shapes that some device of this architecture has a row for. */
map tuned_shapes(const result_list *rows);

/* Orders by architecture, then the shape without its M, then compute units, M and device. */
int compare_result_keys(const void *a, const void *b);

/* Measured before stale before simulated before default. */
int compare_origins(const result *a, const result *b);

/* Appends the rows, leaving out with a warning those whose times are invalid. Of a git conflict it takes both
 * sides, and sets `conflicted`. Decodes `contents` in place. */
bool parse_results(text *contents, const char *path, result_list *rows, bool *conflicted, failure *why);

/* Likewise, from a file. Returns whether it has a git conflict. */
bool read_results(const char *path, result_list *rows);

/* FOLDER/results.csv, sorted; empty where there is no such file. */
result_list load_results(const char *folder);

/* A field of the shape as a CSV cell, empty where its kind has no such size. */
void add_field_cell(text *out, const shape *size, int field);

/* These three write the tuner's own columns alone. */
void format_results_header(text *out);
void format_result(text *out, const result *row);
text format_results(const result_list *rows); /* the header, and the rows */

/* Sorts the rows, and replaces FOLDER/results.csv. The user's columns and comments stay. */
void save_results(const char *folder, result_list *rows);

/* Each new row replaces the one with its key, unless that would put a simulation over a measurement.
 * It takes over the old row's added cells. Leaves `rows` sorted. */
void update_results(result_list *rows, const result_list *newer);

#endif
