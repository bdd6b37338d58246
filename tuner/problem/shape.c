#include "shape.h"

#include "operation.h"
#include "support/map.h"
#include "support/script.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

static struct {
    size_t count;
    uint32_t codes[MXFP4_MAX_OPERATIONS];
    char names[MXFP4_MAX_OPERATIONS][MXFP4_OPERATION_NAME_BYTES];
} operations;

static void name_operations(void) {
    operations.count = mxfp4_list_operations(operations.codes);
    for (size_t i = 0; i < operations.count; i++)
        mxfp4_operation_name(operations.codes[i], operations.names[i]);
}

static size_t operation_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_operations);
    return operations.count;
}

const char *operation_name(uint32_t operation) {
    for (size_t i = 0, count = operation_count(); i < count; i++)
        if (operations.codes[i] == operation)
            return operations.names[i];
    fatal("no operation has the code %#x", operation);
}

bool find_operation(const char *name, uint32_t *operation, failure *why) {
    for (size_t i = 0, count = operation_count(); i < count; i++) {
        if (strcasecmp(operations.names[i], name) == 0) {
            *operation = operations.codes[i];
            return true;
        }
    }
    return refuse(why, "unknown operation '%.80s' (mxfp4-tune operations lists them)", name);
}

uint32_t operation_for(mxfp4_kind kind, uint32_t operation) {
    operation |= kind == MXFP4_KIND_EXPERTS ? OP_EXPERTS : 0;
    return mxfp4_kind_of(operation) == kind && mxfp4_operation_exists(operation) ? operation : 0;
}

mxfp4_kind shape_kind(const shape *size) {
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (size->fields[field] && !mxfp4_fields[field].uses[MXFP4_KIND_DENSE].label)
            return MXFP4_KIND_EXPERTS;
    return mxfp4_kind_of(size->operation);
}

int find_field(const char *name) {
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        const mxfp4_field *each = &mxfp4_fields[field];
        for (int kind = 0; kind < MXFP4_KIND_COUNT; kind++)
            if (strcasecmp(name, each->name) == 0 ||
                (each->uses[kind].label && strcasecmp(name, each->uses[kind].label) == 0))
                return field;
    }
    return -1;
}

static bool check_field(const mxfp4_field *field, mxfp4_kind kind, unsigned long long value, failure *why) {
    const mxfp4_field_use *use = &field->uses[kind];
    if (field->form == MXFP4_FORM_FLAG && value > 1)
        return refuse(why, "%s must be 0 or 1, not %llu", field->name, value);
    if (field->form != MXFP4_FORM_SIZE || !use->label ||
        (value && value <= use->most && value % use->multiple == 0))
        return true;
    if (use->multiple == 1)
        return refuse(why, "%s must be from 1 to %u, not %llu", use->label, use->most, value);
    return refuse(why, "%s must be a multiple of %u from %u to %u, not %llu", use->label, use->multiple,
                  use->multiple, use->most, value);
}

bool make_shape(const uint64_t values[MXFP4_FIELD_COUNT], shape *made, failure *why) {
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        made->fields[field] = smaller(values[field], UINT32_MAX);
    mxfp4_kind kind = shape_kind(made);
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        if (!check_field(&mxfp4_fields[field], kind, values[field], why))
            return false;
    if (!made->operation)
        return true;
    const char *named = operation_name(made->operation);
    made->operation = operation_for(kind, made->operation);
    return made->operation || refuse(why, "an expert layer has no operation %s", named);
}

bool make_shape_of_sizes(const uint64_t *sizes, size_t count, shape *made, failure *why) {
    uint64_t values[MXFP4_FIELD_COUNT] = {0};
    size_t used = 0;
    for (int field = 0; field < MXFP4_FIELD_COUNT && used < count; field++)
        if (mxfp4_fields[field].form == MXFP4_FORM_SIZE)
            values[field] = sizes[used++];
    return used == count ? make_shape(values, made, why) : refuse(why, "no shape has %zu sizes", count);
}

bool check_shape(shape *size, failure *why) {
    uint64_t values[MXFP4_FIELD_COUNT];
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
        values[field] = size->fields[field];
    return make_shape(values, size, why);
}

bool parse_field(int field, const char *cell, uint32_t *value) {
    uint64_t number = 0;
    failure ignored;
    if (mxfp4_fields[field].form == MXFP4_FORM_OPERATION)
        return find_operation(cell, value, &ignored);
    bool valid = !*cell || parse_integer(cell, 0, UINT32_MAX, &number);
    *value = (uint32_t)number;
    return valid;
}

const char *shape_name(const shape *size, char name[SHAPE_NAME_BYTES]) {
    mxfp4_sizes_text(size, "x", name);
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        const mxfp4_field *each = &mxfp4_fields[field];
        char *end = name + strlen(name);
        if (each->form == MXFP4_FORM_SIZE || !size->fields[field])
            continue;
        format_into(end, SHAPE_NAME_BYTES - (size_t)(end - name), " %s",
                    each->form == MXFP4_FORM_FLAG ? each->name : operation_name(size->fields[field]));
        while (each->form == MXFP4_FORM_FLAG && (end = strchr(end, '_')))
            *end = '-';
    }
    return name;
}

int compare_shapes(const void *a, const void *b) {
    return mxfp4_compare_shapes(a, b);
}

void remove_repeated_shapes(shape_list *shapes) {
    map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        char name[SHAPE_NAME_BYTES];
        if (map_get(&seen, shape_name(&shapes->items[i], name)))
            continue;
        map_put(&seen, name, shapes);
        shapes->items[kept++] = shapes->items[i];
    }
    shapes->count = kept;
    map_free(&seen, NULL);
}

void push_shape(lua_State *lua, const shape *size) {
    lua_newtable(lua);
    for (int field = 0; field < MXFP4_FIELD_COUNT; field++) {
        const mxfp4_field *each = &mxfp4_fields[field];
        if (each->form == MXFP4_FORM_OPERATION)
            set_string(lua, each->name, operation_name(size->fields[field]));
        else if (each->form == MXFP4_FORM_FLAG)
            set_boolean(lua, each->name, size->fields[field]);
        else if (size->fields[field])
            set_integer(lua, each->name, size->fields[field]);
    }
}
