#include "sections.h"

#include "history.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_REJECTIONS = 50 };

typedef struct cause {
    char name[64];
    size_t count;
    text examples; /* rows of a table */
    shape previous;
} cause;

typedef struct rejection_counts {
    const journal *log;
    map has_row; /* by the shape's name */
    shape_list without_row;
    ARRAY_OF(cause) causes;
} rejection_counts;

static cause *cause_of(rejection_counts *self, const record *rejected) {
    static const char *const names[STATUS_COUNT] = {
        [STATUS_COMPILE] = "Does not compile",  [STATUS_GATE] = "Limit on ", [STATUS_WRONG] = "Wrong result",
        [STATUS_REFUSED] = "Refused at launch", [STATUS_FAULT] = "Fault",    [STATUS_HANG] = "Hang"};
    cause added = {0};
    format_into(added.name, sizeof added.name, "%s%.*s", names[rejected->status],
                rejected->status == STATUS_GATE ? (int)strcspn(rejected->reason, ":") : 0, rejected->reason);
    for (size_t i = 0; i < self->causes.count; i++)
        if (strcmp(self->causes.items[i].name, added.name) == 0)
            return &self->causes.items[i];
    APPEND(&self->causes, added);
    return &self->causes.items[self->causes.count - 1];
}

static void count_rejections(rejection_counts *self, const shape *size, uint64_t setup) {
    history past = load_history(self->log, size, setup);
    for (size_t i = 0; i < past.records.count; i++) {
        const record *each = past.records.items[i];
        cause *why = each->status == STATUS_OK ? NULL : cause_of(self, each);
        if (!why || ++why->count > LISTED_REJECTIONS)
            continue;
        html_begin_shape_row(&why->examples, size, &why->previous);
        html_text_cell(&why->examples, each->kernel);
        html_text_cell(&why->examples, each->reason);
        text_printf(&why->examples, "</tr>\n");
    }
    history_free(&past);
}

static void count_if_without_row(const journal_entry *entry, void *argument) {
    rejection_counts *self = argument;
    char name[SHAPE_NAME_BYTES];
    if (map_get(&self->has_row, shape_name(&entry->size, name)))
        return;
    APPEND(&self->without_row, entry->size);
    count_rejections(self, &entry->size, entry->setup);
}

static void add_shapes_without_row(text *out, shape_list *shapes) {
    if (!shapes->count)
        return;
    remove_repeated_shapes(shapes);
    SORT(shapes, compare_shapes);
    text_printf(out,
                "<p><b class=\"other\">No winner</b>, since the tune stopped or rejected every candidate:");
    char name[SHAPE_NAME_BYTES];
    for (size_t i = 0; i < shapes->count; i++)
        text_printf(out, " %s%c", shape_name(&shapes->items[i], name), i + 1 < shapes->count ? ';' : '.');
    text_printf(out, "</p>\n");
}

static int compare_causes(const void *a, const void *b) {
    const cause *left = a, *right = b;
    return left->count != right->count ? ORDER_OF(right->count, left->count)
                                       : strcmp(left->name, right->name);
}

static void add_cause(text *out, const cause *why) {
    text_printf(out, "<details%s><summary><b>%zu</b> ", why->count <= 3 ? " open" : "", why->count);
    html_text(out, why->name);
    text_printf(out, "</summary>\n");
    html_begin_table(out, (const char *const[]){"Shape", "Kernel", "Detail", NULL});
    text_add(out, why->examples.items, why->examples.count);
    html_end_table(out);
    if (why->count > LISTED_REJECTIONS)
        text_printf(out, "<p>journal.csv has the other %zu.</p>\n", why->count - LISTED_REJECTIONS);
    text_printf(out, "</details>\n");
}

void add_rejections(text *out, const result_list *rows, const journal *log) {
    rejection_counts self = {.log = log};
    char name[SHAPE_NAME_BYTES];
    for (size_t i = 0; i < rows->count; i++) {
        const result *row = &rows->items[i];
        if (row->origin == MXFP4_ORIGIN_DEFAULT)
            continue;
        map_put(&self.has_row, shape_name(&row->size, name), &self);
        count_rejections(&self, &row->size, setup_hash(row));
    }
    journal_list(log, count_if_without_row, &self);
    SORT(&self.causes, compare_causes);
    text_printf(out, "<h2 id=\"rejections\">Rejections</h2>\n");
    add_shapes_without_row(out, &self.without_row);
    if (!self.causes.count)
        text_printf(out, "<p>The folder's journal, if it has one, records none for these shapes.</p>\n");
    for (size_t i = 0; i < self.causes.count; i++) {
        add_cause(out, &self.causes.items[i]);
        free(self.causes.items[i].examples.items);
    }
    map_free(&self.has_row, NULL);
    free(self.without_row.items);
    free(self.causes.items);
}
