/* A kernel family and its configurations, as its Lua description gives them (docs/kernels.md). */
#ifndef TUNER_FAMILY_H
#define TUNER_FAMILY_H

#include "problem/shape.h"
#include "support/script.h"
#include "table.h"

enum { MAX_PARAMETERS = 24, MAX_VALUES = 64, KERNEL_NAME_BYTES = 208, SUFFIX_BYTES = 32 };

typedef struct parameter {
    char *name, *tag; /* only fixed_shape may lack a tag */
    size_t value_count;
    uint32_t values[MAX_VALUES];
} parameter;

typedef struct family {
    const struct catalog *catalog;
    char *name, *description_path, *source_path, *include_folder;
    mxfp4_kind kind;
    uint64_t source_hash;
    size_t parameter_count;
    parameter parameters[MAX_PARAMETERS];
    int fixed_shape; /* that parameter's index, or -1 */
    int description; /* in the Lua registry */
} family;

/* A value for each parameter of a family. */
typedef struct point {
    const family *family;
    uint32_t operation;
    uint32_t values[MAX_PARAMETERS];
} point;

/* A point, with N and K where they are compiled in: one code object. */
typedef struct configuration {
    point at;
    uint32_t fixed_n, fixed_k;
    char *name, *order;
    mxfp4_kernel kernel; /* without its code */
    mxfp4_extent partial_sums;
    strings definitions, flags;
    uint64_t source_hash;          /* of its source, definitions, flags and launch geometry */
    _Atomic(struct build *) build; /* compile.c's */
} configuration;

int find_parameter(const family *owner, const char *name); /* -1 where there is none */
int find_value(const parameter *among, uint32_t value);    /* likewise */
bool has_fixed_shape(const point *at);

/* The symbol, the journal entry, the results key and what a profiler shows. N and K count only where the
 * point has a fixed shape. */
void name_configuration(const point *at, uint32_t n, uint32_t k, char name[KERNEL_NAME_BYTES]);

/* The inverse, for one family and operation. It does not ask whether the point is legal. */
bool parse_configuration_name(const char *name, point *at, uint32_t *n, uint32_t *k);

uint64_t partial_sum_bytes(const configuration *kernel, const shape *size);
void configuration_free(configuration *kernel);
void family_free(family *owner);

/* The rest is for steps of a script. */
family *load_family(lua_State *lua, const struct catalog *catalog, const char *folder, const char *name);
void push_operation(lua_State *lua, uint32_t operation);
void push_parameters(lua_State *lua, const point *at);

/* Pushes the description's function of that name and returns true, or pushes nothing. */
bool push_family_function(lua_State *lua, const family *owner, const char *name);
bool family_supports(lua_State *lua, const family *owner, uint32_t operation);
bool point_is_legal(lua_State *lua, const point *at, failure *why);

#endif
