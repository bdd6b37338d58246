/* What the catalog's own files share. Only steps of its script touch the state, and those run one at a time,
 * so it needs no other lock. */
#ifndef TUNER_CATALOG_STATE_H
#define TUNER_CATALOG_STATE_H

#include "catalog.h"
#include "general_file.h"
#include "support/map.h"

typedef struct general_source {
    char *folder;
    general_rows rows;
} general_source;

typedef struct catalog_state {
    script *sandbox;
    char *folder;
    int description;                          /* target.lua's table, in the Lua registry */
    map configurations;                       /* by name */
    map generals, spaces;                     /* by operation, each from its first use on */
    ARRAY_OF(general_source) general_sources; /* a later one takes precedence */
    family *quantizer_family;
} catalog_state;

/* The arguments and the result of a step. */
typedef struct query {
    const catalog *target;
    shape size;
    uint32_t compute_units;
    size_t index;
    const char *string;
    const configuration *subject;
    void *answer;
    failure *why;
} query;

/* Runs the step on the query, and returns its answer. */
void *catalog_ask(const catalog *target, script_step *step, query question);

void general_set_free(void *set);
void search_space_free(void *space);

/* The rest is for steps. */

/* Pushes target.lua's function of that name and returns true, or pushes nothing. */
bool push_target_function(lua_State *lua, const catalog *target, const char *name);

/* The catalog's one copy of the point's configuration. */
configuration *intern_configuration(lua_State *lua, const point *at, uint32_t n, uint32_t k);

/* Reads { family =, PARAMETER =, ... }. A parameter with one value, and fixed_shape, may be left out. */
configuration *read_named_point(lua_State *lua, const family *owner, uint32_t operation);

#endif
