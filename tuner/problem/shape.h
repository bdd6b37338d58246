/* What is tuned: one operation at one size. The type and the table of its fields are the library's. */
#ifndef TUNER_SHAPE_H
#define TUNER_SHAPE_H

#include "extent.h"
#include "support/support.h"

enum { MAX_SHAPES = 1 << 20, SHAPE_NAME_BYTES = MXFP4_SHAPE_TEXT_BYTES };

/* Its operation is 0 until one is chosen, where a file or a config names none. */
typedef mxfp4_shape shape;
typedef ARRAY_OF(shape) shape_list;

const char *operation_name(uint32_t operation);
bool find_operation(const char *name, uint32_t *operation, failure *why);

/* The operation for that kind of problem: w4a16 gives moe_w4a16 for an expert layer. 0 where none exists. */
uint32_t operation_for(mxfp4_kind kind, uint32_t operation);

/* An expert layer, if its operation or any of its fields is one that only those have. */
mxfp4_kind shape_kind(const shape *size);

/* The field that has this name or label in any letter case, such as "m" or "tokens"; or -1. */
int find_field(const char *name);

/* A value for each field, 0 where none was given, to a shape that the tuner takes. */
bool make_shape(const uint64_t values[MXFP4_FIELD_COUNT], shape *made, failure *why);

/* The same for sizes alone, in the order of their fields: M, N, K, and a layer's experts and top_k. */
bool make_shape_of_sizes(const uint64_t *sizes, size_t count, shape *made, failure *why);

/* make_shape, in place. */
bool check_shape(shape *size, failure *why);

/* The value of a cell that mxfp4_field_text wrote. An empty one is 0. */
bool parse_field(int field, const char *cell, uint32_t *value);

/* "16x2112x7168 w4a4", "16x2880x2880x128x4 moe_w4a16", and " batch-invariant" where it is. */
const char *shape_name(const shape *size, char name[SHAPE_NAME_BYTES]);

/* For sorting. */
int compare_shapes(const void *a, const void *b);

/* Keeps the first of each shape, in order. */
void remove_repeated_shapes(shape_list *shapes);

/* For steps of a script: a table with every field by name. */
struct lua_State;
void push_shape(struct lua_State *lua, const shape *size);

#endif
