#include "journal.h"

#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUND = 5, KERNEL, STATUS, MEDIAN, SPREAD, ESTIMATE, REASON, HASH, SETUP, UNITS, FIRST_COLUMNS };

/* A journal grows by whole lines, so these keep their places. The shape's other fields follow them. */
static const char *const first_columns[FIRST_COLUMNS] = {
    "m",           "n",      "k",           "operation", "batch_invariant",
    "round",       "kernel", "status",      "median_us", "spread_us",
    "estimate_us", "reason", "source_hash", "setup",     "compute_units"};

static struct {
    int count;
    const char *names[FIRST_COLUMNS + MXFP4_FIELD_COUNT];
    int fields[FIRST_COLUMNS + MXFP4_FIELD_COUNT]; /* -1 in a column that is not the shape's */
} columns;

static void add_column(const char *name) {
    columns.names[columns.count] = name;
    columns.fields[columns.count++] = find_field(name);
}

__attribute__((constructor)) static void lay_out_columns(void) {
    for (int i = 0; i < FIRST_COLUMNS; i++)
        add_column(first_columns[i]);
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        bool placed = false;
        for (int i = 0; i < FIRST_COLUMNS; i++)
            placed |= columns.fields[i] == field;
        if (!placed)
            add_column(mxfp4_fields[field].name);
    }
}

/* Consecutive lines of one shape. */
typedef struct span {
    uint64_t key;
    off_t start;
    size_t bytes;
} span;

struct journal {
    char *path;
    int file;
    pthread_mutex_t lock;
    ARRAY_OF(span) spans; /* sorted */
};

uint64_t setup_hash(const result *row) {
    uint64_t hash =
        hash_string(hash_string(hash_string(HASH_START, row->device), row->compiler), row->timing);
    return hash_integer(hash, (uint64_t)row->compute_units << 1 | (row->origin == MXFP4_ORIGIN_SIMULATED));
}

static uint64_t key_of(const shape *size, uint64_t setup) {
    return hash_bytes(setup, size->fields, sizeof size->fields);
}

static bool parse_journal_time(const char *cell, double *microseconds) {
    return parse_time(cell, microseconds) && is_time(*microseconds);
}

bool parse_journal_entry(const csv_reader *reader, journal_entry *entry) {
    *entry = (journal_entry){.round = csv_cell(reader, ROUND),
                             .kernel = csv_cell(reader, KERNEL),
                             .reason = csv_cell(reader, REASON)};
    while (entry->status < STATUS_COUNT && strcmp(status_name(entry->status), csv_cell(reader, STATUS)) != 0)
        entry->status++;
    for (int i = 0; i < columns.count; i++) {
        int field = columns.fields[i];
        if (field >= 0 && !parse_field(field, csv_cell(reader, i), &entry->size.fields[field]))
            return false;
    }
    uint64_t units = 0;
    if (parse_integer(csv_cell(reader, UNITS), 1, UINT32_MAX, &units))
        entry->compute_units = (uint32_t)units;
    failure ignored;
    return entry->status < STATUS_COUNT && check_shape(&entry->size, &ignored) &&
           parse_journal_time(csv_cell(reader, MEDIAN), &entry->median_us) &&
           parse_journal_time(csv_cell(reader, SPREAD), &entry->spread_us) &&
           parse_journal_time(csv_cell(reader, ESTIMATE), &entry->estimate_us) &&
           (entry->status != STATUS_OK || entry->median_us > 0) &&
           parse_hash(csv_cell(reader, HASH), &entry->source_hash) &&
           parse_hash(csv_cell(reader, SETUP), &entry->setup);
}

static int compare_spans(const void *a, const void *b) {
    const span *left = a, *right = b;
    return left->key != right->key ? ORDER_OF(left->key, right->key) : ORDER_OF(left->start, right->start);
}

static void index_lines(journal *log) {
    FILE *stream = fopen(log->path, "re");
    if (!stream)
        fatal("cannot read %s: %s", log->path, strerror(errno));
    csv_reader reader = {.separator = ','};
    char *line = NULL;
    size_t room = 0;
    off_t start = 0;
    for (ssize_t length; (length = getline(&line, &room, stream)) > 0; start += length) {
        journal_entry entry;
        reader.at = line;
        reader.unclosed = false;
        if (!csv_next_row(&reader) || !parse_journal_entry(&reader, &entry))
            continue;
        span *last = log->spans.count ? &log->spans.items[log->spans.count - 1] : NULL;
        uint64_t key = key_of(&entry.size, entry.setup);
        if (last && last->key == key && last->start + (off_t)last->bytes == start)
            last->bytes += (size_t)length;
        else
            APPEND(&log->spans, (span){key, start, (size_t)length});
    }
    SORT(&log->spans, compare_spans);
    free(line);
    csv_reader_free(&reader);
    (void)fclose(stream);
}

journal *journal_open(const char *folder, bool writing) {
    journal *log = allocate(1, sizeof *log);
    log->path = format_string("%s/journal.csv", folder);
    pthread_mutex_init(&log->lock, NULL);
    text header = {0};
    csv_add_header(&header, columns.names, (size_t)columns.count);
    log->file = writing ? open_log(log->path, &header) : open(log->path, O_RDONLY | O_CLOEXEC);
    free(header.items);
    if (file_exists(log->path))
        index_lines(log);
    return log;
}

void journal_close(journal *log) {
    if (!log)
        return;
    if (log->file >= 0)
        close(log->file);
    free(log->spans.items);
    free(log->path);
    free(log);
}

static void add_shape_cells(text *line, const shape *size, int first_column, int end_column) {
    for (int i = first_column; i < end_column; i++)
        add_field_cell(line, size, columns.fields[i]);
}

void journal_append(journal *log, const journal_entry *entry) {
    text line = {0};
    add_shape_cells(&line, &entry->size, 0, ROUND);
    text_printf(&line, "%s,%s,%s,", entry->round, entry->kernel, status_name(entry->status));
    csv_add_time(&line, entry->median_us);
    csv_add_time(&line, entry->spread_us);
    csv_add_time(&line, entry->estimate_us);
    csv_add_text(&line, entry->reason);
    csv_add_hash(&line, entry->source_hash);
    csv_add_hash(&line, entry->setup);
    csv_add_integer(&line, entry->compute_units);
    add_shape_cells(&line, &entry->size, FIRST_COLUMNS, columns.count);
    csv_end_row(&line);
    pthread_mutex_lock(&log->lock);
    append_to_log(log->file, log->path, &line);
    pthread_mutex_unlock(&log->lock);
    free(line.items);
}

static void visit_span(const journal *log, const span *lines, size_t most, journal_visitor *visit,
                       void *argument) {
    char *bytes = allocate(lines->bytes + 1, 1);
    if (pread(log->file, bytes, lines->bytes, lines->start) < 0)
        fatal("cannot read %s: %s", log->path, strerror(errno));
    csv_reader reader = {.at = bytes, .separator = ','};
    for (journal_entry entry; most > 0 && csv_next_row(&reader); most--)
        if (parse_journal_entry(&reader, &entry))
            visit(&entry, argument);
    csv_reader_free(&reader);
    free(bytes);
}

typedef struct shape_filter {
    const shape *size;
    journal_visitor *visit;
    void *argument;
} shape_filter;

/* Two shapes may share a key. */
static void visit_if_same_shape(const journal_entry *entry, void *argument) {
    const shape_filter *filter = argument;
    if (compare_shapes(&entry->size, filter->size) == 0)
        filter->visit(entry, filter->argument);
}

void journal_visit_shape(const journal *log, const shape *size, uint64_t setup, journal_visitor *visit,
                         void *argument) {
    uint64_t key = key_of(size, setup);
    size_t first =
        lower_bound(&(span){.key = key}, log->spans.items, log->spans.count, sizeof(span), compare_spans);
    for (size_t i = first; i < log->spans.count && log->spans.items[i].key == key; i++)
        visit_span(log, &log->spans.items[i], SIZE_MAX, visit_if_same_shape,
                   &(shape_filter){size, visit, argument});
}

void journal_list(const journal *log, journal_visitor *visit, void *argument) {
    for (size_t i = 0; i < log->spans.count; i++)
        if (i == 0 || log->spans.items[i].key != log->spans.items[i - 1].key)
            visit_span(log, &log->spans.items[i], 1, visit, argument);
}
