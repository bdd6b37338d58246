#include "history.h"

#include <stdlib.h>
#include <string.h>

static void add_to_history(const journal_entry *entry, void *argument) {
    history *past = argument;
    record *known = map_get(&past->by_kernel, entry->kernel);
    if (!known) {
        map_put(&past->by_kernel, entry->kernel, known = allocate(1, sizeof *known));
        APPEND(&past->records, known);
    }
    if (strcmp(entry->round, "screen") == 0)
        *known = (record){.screen_us = entry->median_us};
    else if (strcmp(entry->round, "final") == 0)
        known->final_us = entry->median_us;
    known->kernel = keep_string(entry->kernel);
    known->status = entry->status;
    known->estimate_us = entry->estimate_us;
    format_into(known->reason, sizeof known->reason, "%s", entry->reason);
}

static int compare_records(const void *a, const void *b) {
    const record *left = *(const record *const *)a, *right = *(const record *const *)b;
    int order = ORDER_OF(left->final_us == 0, right->final_us == 0);
    order = order ? order : ORDER_OF(left->final_us, right->final_us);
    order = order ? order : ORDER_OF(left->screen_us, right->screen_us);
    return order ? order : strcmp(left->kernel, right->kernel);
}

history load_history(const journal *log, const shape *size, uint64_t setup) {
    history past = {0};
    journal_visit_shape(log, size, setup, add_to_history, &past);
    SORT(&past.records, compare_records);
    return past;
}

void history_free(history *past) {
    map_free(&past->by_kernel, free);
    free(past->records.items);
}
