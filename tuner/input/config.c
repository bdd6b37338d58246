#include "config.h"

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

static void add_shape(lua_State *lua, shape_list *shapes, const uint64_t values[MXFP4_FIELD_COUNT]) {
    shape size;
    failure why;
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    if (!make_shape(values, &size, &why))
        script_error(lua, "the shape %s: %s", mxfp4_sizes_text(&size, ",", sizes), why.message);
    if (shapes->count >= MAX_SHAPES)
        script_error(lua, "there are more than %d shapes", MAX_SHAPES);
    APPEND(shapes, size);
}

static void read_listed_shape(lua_State *lua, shape_list *shapes) {
    static const int fields[] = {MXFP4_FIELD_m, MXFP4_FIELD_n, MXFP4_FIELD_k};
    if (list_length(lua, "a shape that starts with a number") != COUNT_OF(fields))
        script_error(lua, "a shape is { M, N, K }, or has keys: { m =, n =, k = }");
    uint64_t values[MXFP4_FIELD_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        values[fields[i]] =
            top_integer(lua, mxfp4_fields[fields[i]].uses[MXFP4_KIND_DENSE].label, 1, INT32_MAX);
    }
    add_shape(lua, shapes, values);
}

static uint64_t top_field_value(lua_State *lua, int field, const char *key) {
    if (mxfp4_fields[field].form == MXFP4_FORM_OPERATION)
        return top_operation(lua);
    if (mxfp4_fields[field].form == MXFP4_FORM_SIZE)
        return top_integer(lua, key, 1, INT32_MAX);
    if (!lua_isboolean(lua, -1))
        script_error(lua, "'%s' must be true or false", key);
    return lua_toboolean(lua, -1);
}

/* M may be a list. */
static void read_keyed_shape(lua_State *lua, shape_list *shapes) {
    uint64_t values[MXFP4_FIELD_COUNT] = {0};
    const char *keys[MXFP4_FIELD_COUNT] = {0};
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : luaL_typename(lua, -2);
        int field = find_field(key);
        if (field < 0)
            script_error(lua, "unknown key '%s' in a shape", key);
        if (keys[field])
            script_error(lua, "a shape has both '%s' and '%s', which mean the same", keys[field], key);
        keys[field] = key;
        if (field != MXFP4_FIELD_m)
            values[field] = top_field_value(lua, field, key);
    }
    const char *m = keys[MXFP4_FIELD_m];
    if (!m)
        script_error(lua, "a shape lacks 'm', or 'tokens'");
    bool several = lua_getfield(lua, -1, m) == LUA_TTABLE;
    for (lua_Integer i = 1, count = several ? list_length(lua, m) : 1; i <= count; i++, lua_pop(lua, 1)) {
        if (several)
            lua_rawgeti(lua, -1, i);
        else
            lua_pushvalue(lua, -1);
        values[MXFP4_FIELD_m] = top_field_value(lua, MXFP4_FIELD_m, m);
        add_shape(lua, shapes, values);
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
    uint64_t layer = 0;
    shape previous = {0};
    for (size_t i = 0; i < shapes->count; i++) {
        layer += i > 0 && mxfp4_compare_layers(&previous, &shapes->items[i]) != 0;
        previous = shapes->items[i];
        if (!given->shard_count || layer % given->shard_count == given->shard)
            shapes->items[kept++] = previous;
    }
    shapes->count = kept;
}

/* A shape that names no operation gets each of the command's, or else of the config's, that its kind has. */
static void add_with_operations(const config *settings, shape size, shape_list *all) {
    static const uint32_t usual[] = {[MXFP4_KIND_DENSE] = OP_W4A4, [MXFP4_KIND_EXPERTS] = OP_W4A16};
    const options *given = settings->given;
    const mxfp4_kind kind = shape_kind(&size);
    const uint32_t own = size.operation, *operations = own ? &own : &usual[kind];
    size_t count = 1, before = all->count;
    if (!own && (given->operations.count || settings->operations.count)) {
        operations = given->operations.count ? given->operations.items : settings->operations.items;
        count = given->operations.count ? given->operations.count : settings->operations.count;
    }
    size.batch_invariant |= settings->batch_invariant || given->batch_invariant;
    for (size_t i = 0; i < count; i++) {
        size.operation = operation_for(kind, operations[i]);
        if (size.operation)
            APPEND(all, size);
    }
    char name[SHAPE_NAME_BYTES];
    if (all->count == before)
        fatal("%s is %s, which has no operation %s", shape_name(&size, name),
              kind == MXFP4_KIND_DENSE ? "a dense product" : "an expert layer",
              operation_name(operations[0]));
}

static void give_operations(config *settings) {
    shape_list all = {0};
    for (size_t i = 0; i < settings->shapes.count; i++) {
        add_with_operations(settings, settings->shapes.items[i], &all);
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

void push_candidate(lua_State *lua, const configuration *kernel, float estimate_ns) {
    lua_newtable(lua);
    set_string(lua, "name", kernel->name);
    set_string(lua, "family", kernel->at.family->name);
    set_integer(lua, "launches", kernel->kernel.launch_count);
    set_number(lua, "estimate_us", estimate_ns / 1000);
    lua_pushboolean(lua, is_general_kernel(kernel));
    lua_setfield(lua, -2, "general");
    push_parameters(lua, &kernel->at);
    lua_setfield(lua, -2, "parameters");
}
