/* Loads target.lua, and finds families and configurations by name. */
#include "abi.h"
#include "catalog_state.h"
#include "describe.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INSTRUCTIONS_A_STEP UINT64_C(10000000000)

void *catalog_ask(const catalog *target, script_step *step, query question) {
    question.target = target;
    script_run(target->state->sandbox, target->state->folder, step, &question);
    return question.answer;
}

bool push_target_function(lua_State *lua, const catalog *target, const char *name) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, target->state->description);
    return push_optional(lua, name, LUA_TFUNCTION);
}

configuration *intern_configuration(lua_State *lua, const point *at, uint32_t n, uint32_t k) {
    map *configurations = &at->family->catalog->state->configurations;
    char name[KERNEL_NAME_BYTES];
    name_configuration(at, n, k, name);
    configuration *known = map_get(configurations, name);
    if (!known)
        map_put(configurations, name, known = describe_configuration(lua, at, n, k));
    return known;
}

configuration *read_named_point(lua_State *lua, const family *owner, uint32_t operation) {
    enum { OWN_KEYS = 8 };
    const char *keys[OWN_KEYS + MAX_PARAMETERS + 1] = {"family", "min_m",    "max_m",    "min_n",
                                                       "max_n",  "min_rows", "max_rows", "batch_invariant"};
    point at = {.family = owner, .operation = operation};
    for (size_t i = 0; i < owner->parameter_count; i++) {
        const parameter *each = &owner->parameters[i];
        lua_Integer implied = each->value_count == 1 ? (lua_Integer)each->values[0] : -1;
        lua_Integer value =
            integer_field(lua, each->name, 0, INT32_MAX, (int)i == owner->fixed_shape ? 0 : implied);
        if (value < 0)
            script_error(lua, "a configuration of '%s' lacks '%s'", owner->name, each->name);
        at.values[i] = (uint32_t)value;
        keys[OWN_KEYS + i] = each->name;
    }
    expect_keys(lua, "a configuration", keys);
    char name[KERNEL_NAME_BYTES];
    name_configuration(&at, 0, 0, name);
    failure why;
    if (has_fixed_shape(&at) || !family_supports(lua, owner, operation))
        script_error(lua, "%s cannot serve every shape of that operation", name);
    if (!point_is_legal(lua, &at, &why))
        script_error(lua, "%s is not legal: %s", name, why.message);
    return intern_configuration(lua, &at, 0, 0);
}

static void read_target(lua_State *lua, void *argument) {
    catalog *target = argument;
    catalog_state *state = target->state;
    char *path = format_string("%s/target.lua", state->folder);
    script_push_file(lua, path);
    free(path);
    expect_keys(lua, "the target",
                (const char *const[]){"families", "quantizer", "general", "general_experts", "resources",
                                      "limits", "compute_units", "peak", NULL});
    push_required(lua, "families", LUA_TTABLE);
    for (lua_Integer i = 1, count = list_length(lua, "families"); i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        APPEND(&target->families, load_family(lua, target, state->folder, top_string(lua, "families")));
    }
    lua_pop(lua, 1);
    if (push_optional(lua, "quantizer", LUA_TTABLE)) {
        state->quantizer_family = load_family(lua, target, state->folder, string_field(lua, "family", ""));
        target->quantizer = read_named_point(lua, state->quantizer_family, OP_W4A4);
        lua_pop(lua, 1);
    }
    target->limits = (resources){INFINITY, INFINITY, INFINITY, INFINITY, 0};
    if (push_optional(lua, "limits", LUA_TTABLE))
        pop_resources(lua, "limits", &target->limits);
    target->compute_units = (uint32_t)integer_field(lua, "compute_units", 1, 1 << 20, 1);
    state->description = luaL_ref(lua, LUA_REGISTRYINDEX);
}

catalog *catalog_open(const char *root) {
    catalog *target = allocate(1, sizeof *target);
    catalog_state *state = target->state = allocate(1, sizeof *state);
    state->folder = format_string("%s/kernels/%s", root, target_name());
    state->sandbox = script_open(state->folder, INSTRUCTIONS_A_STEP);
    script_run(state->sandbox, state->folder, read_target, target);
    use_general_file(target, state->folder);
    return target;
}

static void free_configuration(void *kernel) {
    configuration_free(kernel);
}

void catalog_close(catalog *target) {
    catalog_state *state = target->state;
    map_free(&state->generals, general_set_free);
    map_free(&state->spaces, search_space_free);
    map_free(&state->configurations, free_configuration);
    for (size_t i = 0; i < target->families.count; i++)
        family_free(target->families.items[i]);
    if (state->quantizer_family)
        family_free(state->quantizer_family);
    for (size_t i = 0; i < state->general_sources.count; i++) {
        free(state->general_sources.items[i].folder);
        free(state->general_sources.items[i].rows.items);
    }
    free(state->general_sources.items);
    script_close(state->sandbox);
    free(state->folder);
    free(state);
    free(target->families.items);
    free(target);
}

const family *find_family(const catalog *target, const char *name) {
    for (size_t i = 0; i < target->families.count; i++)
        if (strcmp(target->families.items[i]->name, name) == 0)
            return target->families.items[i];
    return NULL;
}

static bool point_exists(lua_State *lua, const point *at, failure *why) {
    for (size_t i = 0; i < at->family->parameter_count; i++)
        if (find_value(&at->family->parameters[i], at->values[i]) < 0)
            return refuse(why, "%s no longer takes the value %u", at->family->parameters[i].name,
                          at->values[i]);
    if (!family_supports(lua, at->family, at->operation))
        return refuse(why, "its family does not support the operation");
    return point_is_legal(lua, at, why);
}

static void look_up_name(lua_State *lua, void *argument) {
    query *question = argument;
    const catalog *target = question->target;
    configuration *known = map_get(&target->state->configurations, question->string);
    if (known && known->at.operation == question->size.operation) {
        question->answer = known;
        return;
    }
    refuse(question->why, "no family has a configuration of that name");
    for (size_t i = 0; i < target->families.count && !question->answer; i++) {
        point at = {.family = target->families.items[i], .operation = question->size.operation};
        uint32_t n = 0, k = 0;
        if (parse_configuration_name(question->string, &at, &n, &k) && point_exists(lua, &at, question->why))
            question->answer = intern_configuration(lua, &at, n, k);
    }
}

configuration *find_configuration(const catalog *target, const char *name, uint32_t operation, failure *why) {
    general_kernels(target, operation); /* they may use values that the search leaves out */
    return catalog_ask(target, look_up_name,
                       (query){.size.operation = operation, .string = name, .why = why});
}

static void call_resources(lua_State *lua, void *argument) {
    query *question = argument;
    const configuration *kernel = question->subject;
    if (!push_target_function(lua, question->target, "resources"))
        return;
    lua_pushstring(lua, question->string);
    push_description(lua, &kernel->at, kernel->fixed_n, kernel->fixed_k);
    lua_getfield(lua, -1, "launches");
    lua_remove(lua, -2);
    lua_call(lua, 2, 1);
    pop_resources(lua, "what resources returns", question->answer);
}

resources parse_resources(const configuration *kernel, const char *compiler_output) {
    resources figures = {.occupancy = 1};
    catalog_ask(kernel->at.family->catalog, call_resources,
                (query){.subject = kernel, .string = compiler_output, .answer = &figures});
    return figures;
}

static void call_peak(lua_State *lua, void *argument) {
    query *question = argument;
    if (!push_target_function(lua, question->target, "peak"))
        return;
    push_operation(lua, question->size.operation);
    lua_pushstring(lua, question->string);
    lua_call(lua, 2, 1);
    if (lua_isnil(lua, -1))
        return;
    expect_keys(lua, "what peak returns", (const char *const[]){"bytes_per_ns", "flops_per_ns", NULL});
    *(roofline *)question->answer =
        (roofline){number_field(lua, "bytes_per_ns", 0), number_field(lua, "flops_per_ns", 0)};
}

roofline device_roofline(const catalog *target, uint32_t operation, const char *device_name) {
    roofline peaks = {0};
    catalog_ask(target, call_peak,
                (query){.size.operation = operation, .string = device_name, .answer = &peaks});
    return peaks;
}
