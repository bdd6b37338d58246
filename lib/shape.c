#include "shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FIELD_ENTRY(name, form, ...) {#name, MXFP4_FORM_##form, {__VA_ARGS__}},
const mxfp4_field mxfp4_fields[MXFP4_FIELD_COUNT] = {MXFP4_SHAPE_FIELDS(FIELD_ENTRY)};

static int order_of(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

int mxfp4_compare_layers(const mxfp4_shape *a, const mxfp4_shape *b) {
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (field != MXFP4_FIELD_m && a->fields[field] != b->fields[field])
            return order_of(a->fields[field], b->fields[field]);
    return 0;
}

int mxfp4_compare_shapes(const mxfp4_shape *a, const mxfp4_shape *b) {
    int order = mxfp4_compare_layers(a, b);
    return order ? order : order_of(a->m, b->m);
}

const char *mxfp4_field_text(const mxfp4_shape *shape, int field, char text[MXFP4_OPERATION_NAME_BYTES]) {
    if (mxfp4_fields[field].form == MXFP4_FORM_OPERATION)
        mxfp4_operation_name(shape->fields[field], text);
    else
        snprintf(text, MXFP4_OPERATION_NAME_BYTES, "%" PRIu32, shape->fields[field]);
    return text;
}

const char *mxfp4_sizes_text(const mxfp4_shape *shape, const char *separator,
                             char text[MXFP4_SHAPE_TEXT_BYTES]) {
    *text = '\0';
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        size_t length = strlen(text);
        if (mxfp4_fields[field].form == MXFP4_FORM_SIZE && shape->fields[field])
            snprintf(text + length, MXFP4_SHAPE_TEXT_BYTES - length, "%s%" PRIu32, length ? separator : "",
                     shape->fields[field]);
    }
    return text;
}
