/* The record of misses as CSV, which the tuner reads. */
#include "context_state.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CAPACITY = 1 << 20 };

/* Measures the text, and writes it unless `text` is NULL. */
typedef struct writer {
    char *text;
    size_t length;
} writer;

static void add(writer *out, const char *string) {
    if (out->text)
        memcpy(out->text + out->length, string, strlen(string) + 1);
    out->length += strlen(string);
}

static void add_number(writer *out, uint64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    add(out, digits);
}

/* Sizes come first. A field that dense products lack has a column only where some shape uses it. */
static int choose_columns(const mxfp4_tally *tallies, size_t count, int fields[MXFP4_FIELD_COUNT]) {
    int columns = 0;
    for (int sizes = 1; sizes >= 0; sizes--) {
        for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
            bool used = mxfp4_fields[field].uses[MXFP4_KIND_DENSE].label;
            for (size_t i = 0; i < count && !used; i++)
                used = tallies[i].shape.fields[field];
            if (used && (mxfp4_fields[field].form == MXFP4_FORM_SIZE) == sizes)
                fields[columns++] = field;
        }
    }
    return columns;
}

/* Returns the text's size with its NUL. */
static size_t format_report(const mxfp4_tally *tallies, size_t count, uint64_t dropped_calls, writer out) {
    int fields[MXFP4_FIELD_COUNT], columns = choose_columns(tallies, count, fields);
    for (int column = 0; column < columns; column++) {
        const mxfp4_field *field = &mxfp4_fields[fields[column]];
        add(&out, field->uses[MXFP4_KIND_DENSE].label ? field->uses[MXFP4_KIND_DENSE].label : field->name);
        add(&out, ",");
    }
    add(&out, "count\n");
    for (size_t i = 0; i < count; i++) {
        for (int column = 0; column < columns; column++) {
            char cell[MXFP4_OPERATION_NAME_BYTES];
            add(&out, mxfp4_field_text(&tallies[i].shape, fields[column], cell));
            add(&out, ",");
        }
        add_number(&out, tallies[i].calls);
        add(&out, "\n");
    }
    if (dropped_calls) {
        add(&out, "# ");
        add_number(&out, dropped_calls);
        add(&out, " further calls did not fit the record\n");
    }
    return out.length + 1;
}

mxfp4_status mxfp4_record_misses(mxfp4_context *context, size_t capacity) {
    if (!context)
        return MXFP4_ERROR_NULL_ARGUMENT;
    if (capacity < 1 || capacity > MAX_CAPACITY)
        return MXFP4_ERROR_RECORDING;
    mxfp4_misses *misses = mxfp4_misses_create(capacity), *none = NULL;
    if (!misses)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    if (atomic_compare_exchange_strong(&context->misses, &none, misses))
        return MXFP4_OK;
    free(misses);
    return MXFP4_ERROR_RECORDING;
}

mxfp4_status mxfp4_miss_report(const mxfp4_context *context, char *text, size_t text_bytes, size_t *needed) {
    if (!context || !needed)
        return MXFP4_ERROR_NULL_ARGUMENT;
    mxfp4_misses *misses = atomic_load(&context->misses);
    if (!misses)
        return MXFP4_ERROR_RECORDING;
    size_t count = 0;
    mxfp4_tally *tallies = mxfp4_misses_list(misses, &count);
    if (!tallies)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    uint64_t dropped_calls = mxfp4_misses_dropped(misses);
    *needed = format_report(tallies, count, dropped_calls, (writer){NULL, 0});
    bool fits = !text || *needed <= text_bytes;
    if (text && fits)
        format_report(tallies, count, dropped_calls, (writer){text, 0});
    free(tallies);
    return fits ? MXFP4_OK : MXFP4_ERROR_BUFFER_TOO_SMALL;
}
