#include "shape.h"

#include "operation.h"
#include "support/map.h"

#include <pthread.h>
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

bool set_dimensions(shape *size, uint64_t m, uint64_t n, uint64_t k, failure *why) {
    if (m < 1 || m > MAX_M)
        return refuse(why, "M must be from 1 to %d, not %llu", MAX_M, (unsigned long long)m);
    if (n < 1 || n > MXFP4_MAX_DIMENSION)
        return refuse(why, "N must be from 1 to %d, not %llu", MXFP4_MAX_DIMENSION, (unsigned long long)n);
    if (k < 32 || k > MXFP4_MAX_DIMENSION || k % 32)
        return refuse(why, "K must be a multiple of 32 from 32 to %d, not %llu", MXFP4_MAX_DIMENSION,
                      (unsigned long long)k);
    size->m = (uint32_t)m;
    size->n = (uint32_t)n;
    size->k = (uint32_t)k;
    return true;
}

const char *shape_name(const shape *size, char name[SHAPE_NAME_BYTES]) {
    format_into(name, SHAPE_NAME_BYTES, "%ux%ux%u %s%s", size->m, size->n, size->k,
                operation_name(size->operation), size->batch_invariant ? " batch-invariant" : "");
    return name;
}

int compare_pairs(const shape *a, const shape *b) {
    if (a->operation != b->operation)
        return ORDER_OF(a->operation, b->operation);
    if (a->batch_invariant != b->batch_invariant)
        return ORDER_OF(a->batch_invariant, b->batch_invariant);
    return a->n != b->n ? ORDER_OF(a->n, b->n) : ORDER_OF(a->k, b->k);
}

int compare_shapes(const void *a, const void *b) {
    const shape *left = a, *right = b;
    int order = compare_pairs(left, right);
    return order ? order : ORDER_OF(left->m, right->m);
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

uint32_t launch_rows(uint32_t m) {
    return m < MAX_LAUNCH_ROWS ? m : MAX_LAUNCH_ROWS;
}
