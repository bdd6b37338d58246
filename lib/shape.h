/* A shape is the key of every table, report and journal: an operation and its sizes. The operation tells
 * the kind of problem, and so what the sizes mean. */
#ifndef MXFP4_SHAPE_H
#define MXFP4_SHAPE_H

#include "integers.h"
#include "operation.h"

/* The largest M that can be tuned. Calls may have more rows. */
#define MXFP4_MAX_TUNED_M (1 << 24)

/* The one list of a shape's fields: comparing, hashing, naming, reading and writing all follow it.
 * Each has its name, its form, and an mxfp4_field_use for a dense product and for an expert layer.
 * A field is 0 where a kind does not use it, and where a file lacks its column. */
/* clang-format off */
#define MXFP4_SHAPE_FIELDS(X) \
    X(operation,       OPERATION, {"operation", 0, 0},            {"operation", 0, 0}) \
    X(batch_invariant, FLAG,      {"batch_invariant", 0, 0},      {"batch_invariant", 0, 0}) \
    X(m,               SIZE,      {"M", 1, MXFP4_MAX_TUNED_M},    {"tokens", 1, MXFP4_MAX_TUNED_M}) \
    X(n,               SIZE,      {"N", 1, MXFP4_MAX_DIMENSION},  {"intermediate", 32, MXFP4_MAX_EXPERT_DIMENSION}) \
    X(k,               SIZE,      {"K", 32, MXFP4_MAX_DIMENSION}, {"hidden", 32, MXFP4_MAX_EXPERT_DIMENSION}) \
    X(experts,         SIZE,      {NULL, 0, 0},                   {"experts", 1, MXFP4_MAX_EXPERTS}) \
    X(top_k,           SIZE,      {NULL, 0, 0},                   {"top_k", 1, MXFP4_MAX_TOP_K})

#define MXFP4_FIELD_INDEX(name, ...) MXFP4_FIELD_##name,
enum { MXFP4_SHAPE_FIELDS(MXFP4_FIELD_INDEX) MXFP4_FIELD_COUNT };

#define MXFP4_FIELD_MEMBER(name, ...) uint32_t name;
typedef struct mxfp4_shape {
    union {
        struct { MXFP4_SHAPE_FIELDS(MXFP4_FIELD_MEMBER) };
        uint32_t fields[MXFP4_FIELD_COUNT];
    };
} mxfp4_shape;
/* clang-format on */

typedef enum mxfp4_field_form { MXFP4_FORM_OPERATION, MXFP4_FORM_FLAG, MXFP4_FORM_SIZE } mxfp4_field_form;

typedef struct mxfp4_field_use {
    const char *label;       /* what users of this kind call it; NULL where the kind has no such field */
    uint32_t multiple, most; /* of a size */
} mxfp4_field_use;

typedef struct mxfp4_field {
    const char *name;
    mxfp4_field_form form;
    mxfp4_field_use uses[MXFP4_KIND_COUNT];
} mxfp4_field;

extern const mxfp4_field mxfp4_fields[MXFP4_FIELD_COUNT];

/* A layer is a shape without its M: the calls that share weights. These two are inline and unrolled, since
 * every call looks its layer up. */
static inline bool mxfp4_same_layer(const mxfp4_shape *a, const mxfp4_shape *b) {
#define MXFP4_FIELD_EQUAL(name, ...) same &= MXFP4_FIELD_##name == MXFP4_FIELD_m || a->name == b->name;
    bool same = true;
    MXFP4_SHAPE_FIELDS(MXFP4_FIELD_EQUAL)
    return same;
}

/* Of the layer, and of `m` in place of the shape's own. */
static inline uint64_t mxfp4_hash_shape(const mxfp4_shape *shape, uint32_t m) {
#define MXFP4_FIELD_TERM(name, ...)                                                                          \
    sum += (MXFP4_FIELD_##name == MXFP4_FIELD_m ? m : shape->name) * (scramble(MXFP4_FIELD_##name + 1) | 1);
    uint64_t sum = 0;
    MXFP4_SHAPE_FIELDS(MXFP4_FIELD_TERM)
    return scramble(sum);
}

/* Both order by the fields in turn. The first ignores M, and the second takes it last. */
int mxfp4_compare_layers(const mxfp4_shape *a, const mxfp4_shape *b);
int mxfp4_compare_shapes(const mxfp4_shape *a, const mxfp4_shape *b);

enum { MXFP4_SHAPE_TEXT_BYTES = 160 };

/* A field as files hold it: an operation's name, or a number. */
const char *mxfp4_field_text(const mxfp4_shape *shape, int field, char text[MXFP4_OPERATION_NAME_BYTES]);

/* The sizes that its kind has, with `separator` between them: "16,2112,7168". */
const char *mxfp4_sizes_text(const mxfp4_shape *shape, const char *separator,
                             char text[MXFP4_SHAPE_TEXT_BYTES]);

/* The M x N x K products of one call. Each slot of a layer has three: gate, up and down. */
static inline uint32_t mxfp4_products_of(const mxfp4_shape *shape) {
    return mxfp4_kind_of(shape->operation) == MXFP4_KIND_EXPERTS ? 3 * shape->top_k : 1;
}

/* The most rows or tokens of one launch. The library cuts a taller call into slabs. */
static inline uint32_t mxfp4_slab_rows(uint32_t operation) {
    return mxfp4_kind_of(operation) == MXFP4_KIND_EXPERTS ? MAX_LAUNCH_TOKENS : MAX_LAUNCH_ROWS;
}

#endif
