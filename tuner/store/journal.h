/* journal.csv: every measurement and rejection, appended as it happens (docs/results-format.md). Only the
 * offsets of its lines stay in memory. Any thread may use it. */
#ifndef TUNER_JOURNAL_H
#define TUNER_JOURNAL_H

#include "results.h"
#include "support/csv.h"
#include "worker/worker.h"

typedef struct journal_entry {
    shape size;
    const char *round; /* "screen", "heat", "final" or "check" */
    const char *kernel;
    candidate_status status;
    double median_us, spread_us, estimate_us;
    const char *reason;
    uint64_t source_hash;
    uint64_t setup;         /* see setup_hash */
    uint32_t compute_units; /* 0 where the line does not say */
} journal_entry;

/* What must be the same for an earlier measurement to be used again: the row's device, compiler and timing
 * method. */
uint64_t setup_hash(const result *row);

/* The entry's strings are the reader's. */
bool parse_journal_entry(const csv_reader *reader, journal_entry *entry);

typedef struct journal journal;

/* A folder without a journal has an empty one. */
journal *journal_open(const char *folder, bool writing);
void journal_close(journal *log);
void journal_append(journal *log, const journal_entry *entry);

/* Visits, in order, the entries that were there when it was opened. Damaged lines are skipped. */
typedef void journal_visitor(const journal_entry *entry, void *argument);
void journal_visit_shape(const journal *log, const shape *size, uint64_t setup, journal_visitor *visit,
                         void *argument);

/* Visits one entry for each shape and setup. */
void journal_list(const journal *log, journal_visitor *visit, void *argument);

#endif
