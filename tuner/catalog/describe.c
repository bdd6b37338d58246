#include "describe.h"

#include <ctype.h>
#include <string.h>

void push_description(lua_State *lua, const point *at, uint32_t n, uint32_t k) {
    if (!push_family_function(lua, at->family, "describe"))
        script_error(lua, "the family '%s' has no 'describe'", at->family->name);
    push_parameters(lua, at);
    push_operation(lua, at->operation);
    if (has_fixed_shape(at)) {
        lua_newtable(lua);
        set_integer(lua, "n", n);
        set_integer(lua, "k", k);
    } else {
        lua_pushnil(lua);
    }
    lua_call(lua, 3, 1);
}

static uint32_t count_field(lua_State *lua, const char *key, uint32_t minimum, uint32_t absent) {
    return (uint32_t)integer_field(lua, key, minimum, UINT32_MAX, absent);
}

static mxfp4_extent_rows read_extent_rows(lua_State *lua) {
    static const char *const names[] = {[MXFP4_EXTENT_M] = "m",
                                        [MXFP4_EXTENT_SLOTS] = "slots",
                                        [MXFP4_EXTENT_EXPERTS] = "experts",
                                        [MXFP4_EXTENT_TILES] = "tiles"};
    const char *name = string_field(lua, "rows", names[MXFP4_EXTENT_M]);
    for (mxfp4_extent_rows rows = 0; rows < COUNT_OF(names); rows++)
        if (strcmp(name, names[rows]) == 0)
            return rows;
    script_error(lua, "an extent's rows are m, slots, experts or tiles, not '%s'", name);
}

static mxfp4_extent read_extent(lua_State *lua) {
    expect_keys(lua, "an extent", (const char *const[]){"scale", "m", "n", "k", "rows", NULL});
    mxfp4_extent_rows rows = read_extent_rows(lua);
    return (mxfp4_extent){count_field(lua, "scale", 0, 1), count_field(lua, "m", 1, rows != MXFP4_EXTENT_M),
                          count_field(lua, "n", 1, 0), count_field(lua, "k", 1, 0), rows};
}

static void read_extents(lua_State *lua, const char *key, mxfp4_extent *extents, int most) {
    if (!push_optional(lua, key, LUA_TTABLE))
        return;
    lua_Integer count = list_length(lua, key);
    if (count > most)
        script_error(lua, "'%s' has more than %d extents", key, most);
    for (lua_Integer i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i + 1);
        extents[i] = read_extent(lua);
    }
    lua_pop(lua, 1);
}

static mxfp4_launch read_launch(lua_State *lua, const char *kernel_name) {
    expect_keys(lua, "a launch",
                (const char *const[]){"suffix", "threads", "grid", "shared_bytes", "persistent",
                                      "overlaps_previous", NULL});
    const char *suffix = string_field(lua, "suffix", "");
    if ((*suffix && !is_identifier(suffix)) || strlen(suffix) >= SUFFIX_BYTES)
        script_error(lua, "a suffix has fewer than %d letters, digits and underscores: '%s'", SUFFIX_BYTES,
                     suffix);
    mxfp4_launch launch = {.grid = {{.scale = 1}, {.scale = 1}, {.scale = 1}},
                           .threads = count_field(lua, "threads", 1, 1),
                           .shared_bytes = count_field(lua, "shared_bytes", 0, 0),
                           .persistent = count_field(lua, "persistent", 0, 0),
                           .overlaps_previous = boolean_field(lua, "overlaps_previous", false)};
    read_extents(lua, "grid", launch.grid, 3);
    launch.symbol = format_string("%s%s", kernel_name, suffix);
    return launch;
}

static void read_launches(lua_State *lua, mxfp4_kernel *kernel) {
    push_required(lua, "launches", LUA_TTABLE);
    lua_Integer count = list_length(lua, "launches");
    if (count < 1 || count > MXFP4_MAX_LAUNCHES)
        script_error(lua, "there must be 1 to %d launches", MXFP4_MAX_LAUNCHES);
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        kernel->launches[kernel->launch_count++] = read_launch(lua, kernel->name);
    }
    lua_pop(lua, 1);
}

/* Overwrites the coefficients that the table on top has. */
static void read_cost(lua_State *lua, mxfp4_cost *cost) {
    expect_keys(lua, "cost",
                (const char *const[]){"tile_m", "tile_n", "split_k", "k_step", "resident", "idle_units",
                                      "fast_k", "window", "fixed_ns", "tile_ns", "k_latency_ns", "k_busy_ns",
                                      "weight_ns", "a_ns", "c_ns", "down", NULL});
    cost->tile_m = count_field(lua, "tile_m", 1, cost->tile_m);
    cost->tile_n = count_field(lua, "tile_n", 1, cost->tile_n);
    cost->split_k = count_field(lua, "split_k", 1, cost->split_k);
    cost->k_step = count_field(lua, "k_step", 1, cost->k_step);
    cost->resident = count_field(lua, "resident", 1, cost->resident);
    cost->idle_units = count_field(lua, "idle_units", 0, cost->idle_units);
    cost->fast_k = count_field(lua, "fast_k", 0, cost->fast_k);
    cost->window = count_field(lua, "window", 0, cost->window);
    cost->fixed_ns = (float)number_field(lua, "fixed_ns", cost->fixed_ns);
    cost->tile_ns = (float)number_field(lua, "tile_ns", cost->tile_ns);
    cost->k_latency_ns = (float)number_field(lua, "k_latency_ns", cost->k_latency_ns);
    cost->k_busy_ns = (float)number_field(lua, "k_busy_ns", cost->k_busy_ns);
    cost->weight_ns = (float)number_field(lua, "weight_ns", cost->weight_ns);
    cost->a_ns = (float)number_field(lua, "a_ns", cost->a_ns);
    cost->c_ns = (float)number_field(lua, "c_ns", cost->c_ns);
}

static void read_costs(lua_State *lua, mxfp4_kind kind, mxfp4_kernel *kernel) {
    int top = lua_gettop(lua);
    kernel->cost = (mxfp4_cost){.tile_m = 1, .tile_n = 1, .split_k = 1, .k_step = 1, .resident = 1};
    bool given = push_optional(lua, "cost", LUA_TTABLE);
    if (given)
        read_cost(lua, &kernel->cost);
    if (kind == MXFP4_KIND_EXPERTS) {
        kernel->down_cost = kernel->cost;
        if (given && push_optional(lua, "down", LUA_TTABLE))
            read_cost(lua, &kernel->down_cost);
    }
    lua_settop(lua, top);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void read_definitions(lua_State *lua, configuration *made) {
    strings *list = &made->definitions;
    APPEND(list, format_string("-DKERNEL_NAME=%s", made->name));
    APPEND(list, format_string("-DOPERATION=%u", mxfp4_formats_of(made->at.operation)));
    for (size_t i = 0; i < made->at.family->parameter_count; i++) {
        char *definition = format_string("-D%s=%u", made->at.family->parameters[i].name, made->at.values[i]);
        for (char *c = definition; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        APPEND(list, definition);
    }
    if (made->fixed_n) {
        APPEND(list, format_string("-DFIXED_N=%u", made->fixed_n));
        APPEND(list, format_string("-DFIXED_K=%u", made->fixed_k));
    }
    if (push_optional(lua, "defines", LUA_TTABLE)) {
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
            if (lua_type(lua, -2) != LUA_TSTRING || !is_identifier(lua_tostring(lua, -2)))
                script_error(lua, "the keys of 'defines' must be names");
            const char *key = lua_tostring(lua, -2);
            long long value = top_integer(lua, key, LUA_MININTEGER, LUA_MAXINTEGER);
            APPEND(list, format_string("-D%s=%lld", key, value));
        }
        lua_pop(lua, 1);
    }
    SORT(list, compare_strings); /* Lua's order of keys changes from run to run */
}

static void read_flags(lua_State *lua, strings *flags) {
    if (!push_optional(lua, "flags", LUA_TTABLE))
        return;
    for (lua_Integer i = 1, count = list_length(lua, "flags"); i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        APPEND(flags, copy_string(top_string(lua, "flags")));
    }
    lua_pop(lua, 1);
}

static uint64_t hash_extents(uint64_t hash, const mxfp4_extent *extents, size_t count) {
    for (const mxfp4_extent *extent = extents; extent < extents + count; extent++) {
        hash = hash_integer(hash, (uint64_t)extent->scale << 32 | extent->m);
        hash = hash_integer(hash, (uint64_t)extent->n << 32 | extent->k);
        hash = extent->rows ? hash_integer(hash, extent->rows) : hash;
    }
    return hash;
}

uint64_t hash_geometry(uint64_t hash, const mxfp4_kernel *kernel) {
    for (size_t i = 0; i < kernel->launch_count; i++) {
        const mxfp4_launch *launch = &kernel->launches[i];
        hash = hash_extents(hash_string(hash, launch->symbol), launch->grid, 3);
        hash = hash_integer(hash, (uint64_t)launch->threads << 32 | launch->shared_bytes);
        hash = hash_integer(hash, (uint64_t)launch->persistent << 32 | launch->overlaps_previous);
    }
    size_t terms = MXFP4_WORKSPACE_TERMS;
    while (terms > 2 && !kernel->workspace[terms - 1].scale) /* stored hashes count the first two always */
        terms--;
    return hash_extents(hash, kernel->workspace, terms);
}

/* All that decides what runs, and nothing that only guides the search. */
static uint64_t hash_configuration(const configuration *made) {
    uint64_t hash = made->at.family->source_hash;
    for (size_t i = 0; i < made->definitions.count; i++)
        hash = hash_string(hash, made->definitions.items[i]);
    for (size_t i = 0; i < made->flags.count; i++)
        hash = hash_string(hash, made->flags.items[i]);
    return hash_geometry(hash, &made->kernel);
}

configuration *describe_configuration(lua_State *lua, const point *at, uint32_t n, uint32_t k) {
    char name[KERNEL_NAME_BYTES];
    name_configuration(at, n, k, name);
    push_description(lua, at, n, k);
    expect_keys(lua, "what describe returns",
                (const char *const[]){"launches", "workspace", "partial_sums", "defines", "flags", "order",
                                      "cost", NULL});
    configuration *made = allocate(1, sizeof *made);
    made->at = *at;
    made->fixed_n = has_fixed_shape(at) ? n : 0;
    made->fixed_k = has_fixed_shape(at) ? k : 0;
    made->kernel.name = made->name = copy_string(name);
    made->order = copy_string(string_field(lua, "order", name));
    read_launches(lua, &made->kernel);
    read_extents(lua, "workspace", made->kernel.workspace, MXFP4_WORKSPACE_TERMS);
    if (push_optional(lua, "partial_sums", LUA_TTABLE)) {
        made->partial_sums = read_extent(lua);
        lua_pop(lua, 1);
    }
    read_costs(lua, at->family->kind, &made->kernel);
    read_definitions(lua, made);
    read_flags(lua, &made->flags);
    made->source_hash = hash_configuration(made);
    lua_pop(lua, 1);
    return made;
}
