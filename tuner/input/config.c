#include "config.h"

#include "abi.h"
#include "shape_file.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define INSTRUCTIONS_A_STEP UINT64_C(200000000)

enum { DEEPEST_LIST = 8 };

static uint32_t top_operation(lua_State *lua) {
    uint32_t operation = 0;
    failure why;
    if (!find_operation(top_string(lua, "operation"), &operation, &why))
        script_error(lua, "%s", why.message);
    return operation;
}

static void add_shape(lua_State *lua, shape_list *shapes, shape size, const lua_Integer sizes[3]) {
    failure why;
    if (!set_dimensions(&size, (uint64_t)sizes[0], (uint64_t)sizes[1], (uint64_t)sizes[2], &why))
        script_error(lua, "the shape %I,%I,%I: %s", sizes[0], sizes[1], sizes[2], why.message);
    if (shapes->count >= MAX_SHAPES)
        script_error(lua, "there are more than %d shapes", MAX_SHAPES);
    APPEND(shapes, size);
}

static void read_listed_shape(lua_State *lua, shape_list *shapes) {
    static const char *const names[] = {"M", "N", "K"};
    if (list_length(lua, "a shape that starts with a number") != 3)
        script_error(lua, "a shape is { M, N, K } or { m =, n =, k = }");
    lua_Integer sizes[3];
    for (int i = 0; i < 3; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i + 1);
        sizes[i] = top_integer(lua, names[i], 1, INT32_MAX);
    }
    add_shape(lua, shapes, (shape){0}, sizes);
}

static void read_keyed_shape(lua_State *lua, shape_list *shapes) {
    expect_keys(lua, "a shape", (const char *const[]){"m", "n", "k", "operation", "batch_invariant", NULL});
    shape size = {.batch_invariant = boolean_field(lua, "batch_invariant", false)};
    if (push_optional(lua, "operation", LUA_TSTRING)) {
        size.operation = top_operation(lua);
        lua_pop(lua, 1);
    }
    lua_Integer sizes[3] = {0, integer_field(lua, "n", 1, INT32_MAX, 0),
                            integer_field(lua, "k", 1, INT32_MAX, 0)};
    if (lua_getfield(lua, -1, "m") == LUA_TNIL || !sizes[1] || !sizes[2])
        script_error(lua, "a shape lacks '%s'", !sizes[1] ? "n" : !sizes[2] ? "k" : "m");
    bool several = lua_istable(lua, -1);
    for (lua_Integer i = 1, count = several ? list_length(lua, "m") : 1; i <= count; i++, lua_pop(lua, 1)) {
        if (several)
            lua_rawgeti(lua, -1, i);
        else
            lua_pushvalue(lua, -1);
        sizes[0] = top_integer(lua, "m", 1, INT32_MAX);
        add_shape(lua, shapes, size, sizes);
    }
    lua_pop(lua, 1);
}

/* A shape, or a list of shapes and of such lists. */
static void read_shape_tree(lua_State *lua, shape_list *shapes, int depth) {
    if (!lua_istable(lua, -1))
        script_error(lua, "a shape must be a table, not a %s", luaL_typename(lua, -1));
    if (depth > DEEPEST_LIST)
        script_error(lua, "lists of shapes nest more than %d deep", DEEPEST_LIST);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    int first = lua_rawgeti(lua, -1, 1);
    lua_pop(lua, 1);
    lua_pushnil(lua);
    if (!lua_next(lua, -2))
        return;
    lua_pop(lua, 2);
    if (first == LUA_TNUMBER) {
        read_listed_shape(lua, shapes);
    } else if (first == LUA_TNIL) {
        read_keyed_shape(lua, shapes);
    } else {
        for (lua_Integer i = 1, count = list_length(lua, "shapes"); i <= count; i++, lua_pop(lua, 1)) {
            lua_rawgeti(lua, -1, i);
            read_shape_tree(lua, shapes, depth + 1);
        }
    }
}

static void read_allowed_values(lua_State *lua, restriction *rule, const char *name) {
    int index = find_parameter(rule->family, name);
    if (index < 0)
        script_error(lua, "unknown key '%s' in space: the family '%s' has no such parameter", name,
                     rule->family->name);
    rule->allowed[index] = 0;
    for (lua_Integer i = 1, count = list_length(lua, name); i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        lua_Integer value = top_integer(lua, name, 0, UINT32_MAX);
        int rank = find_value(&rule->family->parameters[index], (uint32_t)value);
        if (rank < 0)
            script_error(lua, "'%s' of the family '%s' does not take the value %I", name, rule->family->name,
                         value);
        rule->allowed[index] |= UINT64_C(1) << rank;
    }
}

static const char *key_below_value(lua_State *lua) {
    if (lua_type(lua, -2) != LUA_TSTRING)
        script_error(lua, "the keys in space must be names: space = { FAMILY = { PARAMETER = { 1, 2 } } }");
    return lua_tostring(lua, -2);
}

static void read_space(lua_State *lua, config *settings) {
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *name = key_below_value(lua);
        restriction rule = {.family = find_family(settings->catalog, name)};
        if (!rule.family)
            script_error(lua, "unknown key '%s' in space: %s has no such family", name, target_name());
        if (!lua_istable(lua, -1))
            script_error(lua, "'%s' in space must be a table; an empty one takes the whole family", name);
        memset(rule.allowed, 0xFF, sizeof rule.allowed);
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
            read_allowed_values(lua, &rule, key_below_value(lua));
        APPEND(&settings->space, rule);
    }
}

/* The build gates a table's kernels on the target's limits, so a config can only tighten those. */
static void read_limits(lua_State *lua, config *settings) {
    expect_keys(lua, "limits",
                (const char *const[]){"registers", "spills", "scratch_bytes", "shared_bytes", "occupancy",
                                      "partial_sums_bytes", NULL});
    read_resources(lua, &settings->limits);
    failure why;
    if (!within_limits(&settings->limits, &settings->catalog->limits, &why))
        script_error(lua, "limits can only be tighter than the target's: %s", why.message);
    settings->partial_sums_bytes = (uint64_t)integer_field(lua, "partial_sums_bytes", 0, (lua_Integer)1 << 48,
                                                           (lua_Integer)settings->partial_sums_bytes);
}

static search_kind search_named(const char *name, const char *where) {
    if (strcmp(name, "guided") != 0 && strcmp(name, "exhaustive") != 0)
        fatal("%s: the search is exhaustive or guided, not '%s'", where, name);
    return strcmp(name, "guided") == 0 ? SEARCH_GUIDED : SEARCH_EXHAUSTIVE;
}

static timing_method timing_named(const char *name, const char *where) {
    if (strcmp(name, "graph") != 0 && strcmp(name, "flush") != 0)
        fatal("%s: the timing is graph or flush, not '%s'", where, name);
    return strcmp(name, "graph") == 0 ? TIMING_GRAPH : TIMING_FLUSH;
}

static void read_search(lua_State *lua, config *settings) {
    settings->trials = (uint64_t)integer_field(lua, "trials", 1, UINT32_MAX, 0);
    settings->budget = number_field(lua, "budget", 0);
    settings->timing = timing_named(string_field(lua, "timing", "graph"), settings->path);
    if (push_optional(lua, "accept", LUA_TFUNCTION))
        settings->accept_function = luaL_ref(lua, LUA_REGISTRYINDEX);
    if (lua_getfield(lua, -1, "search") == LUA_TFUNCTION) {
        settings->search = SEARCH_SCRIPTED;
        settings->search_function = luaL_ref(lua, LUA_REGISTRYINDEX);
    } else {
        lua_pop(lua, 1);
        settings->search = search_named(string_field(lua, "search", "guided"), settings->path);
    }
}

static void read_operations(lua_State *lua, config *settings) {
    for (lua_Integer i = 1, count = list_length(lua, "operations"); i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        APPEND(&settings->operations, top_operation(lua));
    }
}

static void read_own_shapes(lua_State *lua, config *settings) {
    read_shape_tree(lua, &settings->shapes, 0);
}

static void read_config(lua_State *lua, void *argument) {
    static const struct {
        const char *key;
        void (*read)(lua_State *, config *);
    } tables[] = {{"shapes", read_own_shapes},
                  {"operations", read_operations},
                  {"space", read_space},
                  {"limits", read_limits}};
    config *settings = argument;
    lua_pushstring(lua, target_name());
    lua_setglobal(lua, "target");
    script_push_file(lua, settings->path);
    expect_keys(lua, "the config",
                (const char *const[]){"shapes", "operations", "batch_invariant", "space", "accept", "limits",
                                      "search", "trials", "budget", "timing", NULL});
    for (size_t i = 0; i < COUNT_OF(tables); i++, lua_settop(lua, 1))
        if (push_optional(lua, tables[i].key, LUA_TTABLE))
            tables[i].read(lua, settings);
    settings->batch_invariant = boolean_field(lua, "batch_invariant", false);
    read_search(lua, settings);
}

config plain_config(const catalog *target, const options *given) {
    return (config){.given = given,
                    .catalog = target,
                    .limits = target->limits,
                    .partial_sums_bytes = DEFAULT_PARTIAL_SUMS_BYTES};
}

static config run_config(const catalog *target, const char *path, const options *given) {
    config settings = plain_config(target, given);
    settings.path = copy_string(path);
    const char *slash = strrchr(path, '/');
    char *folder = slash ? format_string("%.*s", (int)(slash - path), path) : copy_string(".");
    settings.sandbox = script_open(folder, INSTRUCTIONS_A_STEP);
    free(folder);
    script_run(settings.sandbox, path, read_config, &settings);
    return settings;
}

void config_free(config *settings) {
    if (settings->sandbox)
        script_close(settings->sandbox);
    free(settings->path);
    free(settings->shapes.items);
    free(settings->operations.items);
    free(settings->space.items);
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

void read_shapes(const catalog *target, const char *path, shape_list *shapes) {
    if (!has_extension(path, ".lua")) {
        read_shape_file(path, shapes);
        return;
    }
    config other = run_config(target, path, NULL);
    for (size_t i = 0; i < other.shapes.count; i++)
        APPEND(shapes, other.shapes.items[i]);
    config_free(&other);
}

void keep_shard(shape_list *shapes, const options *given) {
    SORT(shapes, compare_shapes);
    size_t kept = 0;
    uint64_t pair = 0;
    shape previous = {0};
    for (size_t i = 0; i < shapes->count; i++) {
        pair += i > 0 && compare_pairs(&previous, &shapes->items[i]) != 0;
        previous = shapes->items[i];
        if (!given->shard_count || pair % given->shard_count == given->shard)
            shapes->items[kept++] = previous;
    }
    shapes->count = kept;
}

static void give_operations(config *settings) {
    const options *given = settings->given;
    if (!settings->operations.count)
        APPEND(&settings->operations, OP_W4A4);
    const uint32_t *operations =
        given->operations.count ? given->operations.items : settings->operations.items;
    size_t count = given->operations.count ? given->operations.count : settings->operations.count;
    shape_list all = {0};
    for (size_t i = 0; i < settings->shapes.count; i++) {
        shape size = settings->shapes.items[i];
        size.batch_invariant |= settings->batch_invariant || given->batch_invariant;
        for (size_t j = 0, own = size.operation; j < (own ? 1 : count); j++) {
            size.operation = own ? size.operation : operations[j];
            APPEND(&all, size);
        }
        if (all.count > MAX_SHAPES)
            fatal("with their operations, there are more than %d shapes", MAX_SHAPES);
    }
    free(settings->shapes.items);
    settings->shapes = all;
}

static void choose_shapes(config *settings) {
    const options *given = settings->given;
    if (given->shape_files.count || given->shapes.count || given->stale)
        settings->shapes.count = 0;
    for (size_t i = 0; i < given->shape_files.count; i++)
        read_shapes(settings->catalog, given->shape_files.items[i], &settings->shapes);
    for (size_t i = 0; i < given->shapes.count; i++)
        APPEND(&settings->shapes, given->shapes.items[i]);
    if (!settings->shapes.count && !given->stale)
        fatal("%s has no shapes", given->shape_files.count ? given->shape_files.items[0] : settings->path);
    give_operations(settings);
    remove_repeated_shapes(&settings->shapes);
    keep_shard(&settings->shapes, given);
}

config load_config(const catalog *target, const options *given) {
    char *path = given->operands.count ? copy_string(given->operands.items[0])
                                       : format_string("%s/configs/contest.lua", source_root());
    if (has_extension(path, ".csv"))
        fatal("%s is not a Lua config: pass it with --shapes", path);
    config settings = run_config(target, path, given);
    free(path);
    for (size_t i = 0; i < given->families.count; i++)
        if (!find_family(target, given->families.items[i]))
            fatal("%s has no family '%s'", target_name(), given->families.items[i]);
    if (given->search)
        settings.search = search_named(given->search, "--search");
    if (given->search || given->budget > 0 || given->trials) { /* one limit must not hide behind the other */
        settings.budget = given->budget;
        settings.trials = given->trials;
    }
    if (settings.search == SEARCH_GUIDED && !settings.trials && settings.budget == 0)
        settings.search = SEARCH_EXHAUSTIVE;
    if (given->timing)
        settings.timing = timing_named(given->timing, "--timing");
    choose_shapes(&settings);
    return settings;
}

bool config_allows(const config *settings, const point *at) {
    if (!wants_family(settings->given, at->family->name))
        return false;
    for (size_t i = 0; i < settings->space.count; i++) {
        const restriction *rule = &settings->space.items[i];
        if (rule->family != at->family)
            continue;
        for (size_t j = 0; j < at->family->parameter_count; j++)
            if (!(rule->allowed[j] >> find_value(&at->family->parameters[j], at->values[j]) & 1))
                return false;
        return true;
    }
    return !settings->space.count;
}

void push_shape(lua_State *lua, const shape *size) {
    lua_newtable(lua);
    set_integer(lua, "m", size->m);
    set_integer(lua, "n", size->n);
    set_integer(lua, "k", size->k);
    set_string(lua, "operation", operation_name(size->operation));
    set_boolean(lua, "batch_invariant", size->batch_invariant);
}

void push_candidate(lua_State *lua, const configuration *kernel, float estimate_ns) {
    lua_newtable(lua);
    set_string(lua, "name", kernel->name);
    set_string(lua, "family", kernel->at.family->name);
    set_integer(lua, "launches", kernel->kernel.launch_count);
    set_number(lua, "estimate_us", estimate_ns / 1000);
    push_parameters(lua, &kernel->at);
    lua_setfield(lua, -2, "parameters");
}
