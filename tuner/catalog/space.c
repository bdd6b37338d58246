/* Each operation's search space: the legal points of its families, and which of them suit a shape. */
#include "catalog_state.h"
#include "describe.h"

#include <stdlib.h>

typedef struct search_space {
    point_list points;
    int parameter_tables;      /* a list in the Lua registry, with a table for each point */
    configuration **described; /* for each point without a fixed shape, once it has been asked for */
} search_space;

/* Counts through the combinations of values, the last parameter fastest. */
static bool advance(const family *owner, size_t digits[MAX_PARAMETERS]) {
    for (size_t i = owner->parameter_count; i-- > 0; digits[i] = 0)
        if (++digits[i] < owner->parameters[i].value_count)
            return true;
    return false;
}

static void enumerate_family(lua_State *lua, const family *owner, uint32_t operation, point_list *points) {
    size_t digits[MAX_PARAMETERS] = {0};
    point at = {.family = owner, .operation = operation};
    do {
        for (size_t i = 0; i < owner->parameter_count; i++)
            at.values[i] = owner->parameters[i].values[digits[i]];
        if (point_is_legal(lua, &at, NULL))
            APPEND(points, at);
    } while (advance(owner, digits));
}

static search_space *space_of(lua_State *lua, const query *question) {
    const catalog *target = question->target;
    uint32_t operation = question->size.operation;
    search_space *space = map_get(&target->state->spaces, operation_name(operation));
    if (space)
        return space;
    map_put(&target->state->spaces, operation_name(operation), space = allocate(1, sizeof *space));
    for (size_t i = 0; i < target->families.count; i++)
        if (family_supports(lua, target->families.items[i], operation))
            enumerate_family(lua, target->families.items[i], operation, &space->points);
    space->described = allocate(space->points.count, sizeof(configuration *));
    return space;
}

void search_space_free(void *space) {
    search_space *whole = space;
    free(whole->points.items);
    free(whole->described);
    free(whole);
}

static void list_points(lua_State *lua, void *argument) {
    query *question = argument;
    question->answer = &space_of(lua, question)->points;
}

const point_list *legal_points(const catalog *target, uint32_t operation) {
    return catalog_ask(target, list_points, (query){.size.operation = operation});
}

static void push_parameter_tables(lua_State *lua, search_space *space) {
    if (!space->parameter_tables) {
        lua_createtable(lua, (int)space->points.count, 0);
        for (size_t i = 0; i < space->points.count; i++) {
            push_parameters(lua, &space->points.items[i]);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        space->parameter_tables = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, space->parameter_tables);
}

static void test_suitability(lua_State *lua, void *argument) {
    enum { TABLES = 1, OPERATION, SHAPE };
    query *question = argument;
    bool *suits = question->answer;
    search_space *space = space_of(lua, question);
    push_parameter_tables(lua, space);
    push_operation(lua, question->size.operation);
    push_shape(lua, &question->size);
    set_integer(lua, "compute_units", question->compute_units);
    for (size_t i = 0; i < space->points.count; i++, lua_settop(lua, SHAPE)) {
        suits[i] = true;
        if (!push_family_function(lua, space->points.items[i].family, "suits"))
            continue;
        lua_rawgeti(lua, TABLES, (lua_Integer)i + 1);
        lua_pushvalue(lua, OPERATION);
        lua_pushvalue(lua, SHAPE);
        lua_call(lua, 3, 1);
        suits[i] = lua_toboolean(lua, -1);
    }
}

void mark_suitable(const catalog *target, const shape *size, uint32_t compute_units, bool *suits) {
    catalog_ask(target, test_suitability,
                (query){.size = *size, .compute_units = compute_units, .answer = suits});
}

static void describe_legal_point(lua_State *lua, void *argument) {
    query *question = argument;
    search_space *space = space_of(lua, question);
    const point *at = &space->points.items[question->index];
    configuration **described = &space->described[question->index];
    if (!has_fixed_shape(at) && !*described)
        *described = intern_configuration(lua, at, 0, 0);
    question->answer =
        *described ? *described : describe_configuration(lua, at, question->size.n, question->size.k);
}

configuration *legal_configuration(const catalog *target, uint32_t operation, size_t index, uint32_t n,
                                   uint32_t k) {
    return catalog_ask(target, describe_legal_point,
                       (query){.size = {.operation = operation, .n = n, .k = k}, .index = index});
}
