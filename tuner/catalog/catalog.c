#include "catalog.h"

#include "abi.h"
#include "describe.h"
#include "support/map.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INSTRUCTIONS_A_STEP UINT64_C(10000000000)

/* What is known of one operation, each part from its first use on. */
typedef struct operation_space {
    bool has_generals, has_points;
    general_set generals;
    point_list points;
    int parameter_tables;      /* a list in the Lua registry, one table a point */
    configuration **described; /* one a point, for those without a fixed shape */
} operation_space;

/* Only steps of `sandbox` touch this once it is loaded, so they need no other lock. */
static struct {
    catalog facts;
    script *sandbox;
    char *folder, *path;
    int description;
    map spaces, configurations;
} target;

/* The arguments and results of every step. */
typedef struct query {
    shape size;
    uint32_t compute_units;
    size_t index;
    const char *string;
    const configuration *subject;
    void *answer;
    failure *why;
} query;

static operation_space *space_of(uint32_t operation) {
    operation_space *space = map_get(&target.spaces, operation_name(operation));
    if (!space)
        map_put(&target.spaces, operation_name(operation), space = allocate(1, sizeof *space));
    return space;
}

static configuration *intern(lua_State *lua, const point *at, uint32_t n, uint32_t k) {
    char name[KERNEL_NAME_BYTES];
    name_configuration(at, n, k, name);
    configuration *known = map_get(&target.configurations, name);
    if (!known)
        map_put(&target.configurations, name, known = describe_configuration(lua, at, n, k));
    return known;
}

static const family *listed_family(const char *name) {
    for (size_t i = 0; i < target.facts.families.count; i++)
        if (strcmp(target.facts.families.items[i]->name, name) == 0)
            return target.facts.families.items[i];
    return NULL;
}

/* Reads { family =, PARAMETER =, ... }. A parameter with one value, and fixed_shape, may be left out. */
static configuration *read_named_point(lua_State *lua, const family *owner, uint32_t operation) {
    const char *keys[MAX_PARAMETERS + 7] = {"family", "min_m", "max_m", "min_n", "max_n", "batch_invariant"};
    point at = {.family = owner, .operation = operation};
    for (size_t i = 0; i < owner->parameter_count; i++) {
        const parameter *each = &owner->parameters[i];
        lua_Integer implied = each->value_count == 1 ? (lua_Integer)each->values[0] : -1;
        lua_Integer value =
            integer_field(lua, each->name, 0, INT32_MAX, (int)i == owner->fixed_shape ? 0 : implied);
        if (value < 0)
            script_error(lua, "a configuration of '%s' lacks '%s'", owner->name, each->name);
        at.values[i] = (uint32_t)value;
        keys[6 + i] = each->name;
    }
    expect_keys(lua, "a configuration", keys);
    char name[KERNEL_NAME_BYTES];
    name_configuration(&at, 0, 0, name);
    failure why;
    if (has_fixed_shape(&at) || !family_supports(lua, owner, operation))
        script_error(lua, "%s cannot serve every shape of that operation", name);
    if (!point_is_legal(lua, &at, &why))
        script_error(lua, "%s is not legal: %s", name, why.message);
    return intern(lua, &at, 0, 0);
}

void read_resources(lua_State *lua, resources *figures) {
    figures->registers = number_field(lua, "registers", figures->registers);
    figures->spills = number_field(lua, "spills", figures->spills);
    figures->scratch_bytes = number_field(lua, "scratch_bytes", figures->scratch_bytes);
    figures->shared_bytes = number_field(lua, "shared_bytes", figures->shared_bytes);
    figures->occupancy = number_field(lua, "occupancy", figures->occupancy);
}

static void pop_resources(lua_State *lua, const char *what, resources *figures) {
    expect_keys(
        lua, what,
        (const char *const[]){"registers", "spills", "scratch_bytes", "shared_bytes", "occupancy", NULL});
    read_resources(lua, figures);
    lua_pop(lua, 1);
}

static void read_target(lua_State *lua, void *unused) {
    (void)unused;
    script_push_file(lua, target.path);
    expect_keys(lua, "the target",
                (const char *const[]){"families", "quantizer", "general", "resources", "limits",
                                      "compute_units", "peak", NULL});
    push_required(lua, "families", LUA_TTABLE);
    for (lua_Integer i = 1, count = list_length(lua, "families"); i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        APPEND(&target.facts.families, load_family(lua, target.folder, top_string(lua, "families")));
    }
    lua_pop(lua, 1);
    if (push_optional(lua, "quantizer", LUA_TTABLE)) {
        const family *owner = load_family(lua, target.folder, string_field(lua, "family", ""));
        target.facts.quantizer = read_named_point(lua, owner, OP_W4A4);
        lua_pop(lua, 1);
    }
    target.facts.limits = (resources){INFINITY, INFINITY, INFINITY, INFINITY, 0};
    if (push_optional(lua, "limits", LUA_TTABLE))
        pop_resources(lua, "limits", &target.facts.limits);
    target.facts.compute_units = (uint32_t)integer_field(lua, "compute_units", 1, 1 << 20, 1);
    target.description = luaL_ref(lua, LUA_REGISTRYINDEX);
}

static void load_target(void) {
    target.folder = format_string("%s/kernels/%s", source_root(), target_name());
    target.path = format_string("%s/target.lua", target.folder);
    target.sandbox = script_open(target.folder, INSTRUCTIONS_A_STEP);
    script_run(target.sandbox, target.folder, read_target, NULL);
}

const catalog *target_catalog(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_target);
    return &target.facts;
}

static void *ask(script_step *step, query question) {
    target_catalog();
    script_run(target.sandbox, target.folder, step, &question);
    return question.answer;
}

const family *find_family(const char *name) {
    target_catalog();
    return listed_family(name);
}

static bool push_target_function(lua_State *lua, const char *name) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, target.description);
    return push_optional(lua, name, LUA_TFUNCTION);
}

static uint32_t bound_field(lua_State *lua, const char *key, uint32_t absent) {
    return (uint32_t)integer_field(lua, key, 0, UINT32_MAX, absent);
}

static void read_general(lua_State *lua, uint32_t operation, general_set *set) {
    luaL_checktype(lua, -1, LUA_TTABLE);
    const char *name = string_field(lua, "family", "");
    const family *owner = listed_family(name);
    if (!owner)
        script_error(lua, "general names the family '%s', which is not in 'families'", name);
    configuration *kernel = read_named_point(lua, owner, operation);
    APPEND(&set->rules, (mxfp4_general){operation, (uint32_t)set->kernels.count, bound_field(lua, "min_m", 0),
                                        bound_field(lua, "max_m", UINT32_MAX), bound_field(lua, "min_n", 0),
                                        bound_field(lua, "max_n", UINT32_MAX),
                                        boolean_field(lua, "batch_invariant", false)});
    APPEND(&set->kernels, kernel);
    APPEND(&set->table_kernels, kernel->kernel);
}

static void check_invariant_orders(lua_State *lua, const general_set *set) {
    for (size_t i = 0; i < set->rules.count; i++) {
        for (size_t j = 0; j < i; j++) {
            const mxfp4_general *a = &set->rules.items[i], *b = &set->rules.items[j];
            if (a->batch_invariant && b->batch_invariant && a->min_n <= b->max_n && b->min_n <= a->max_n &&
                strcmp(set->kernels.items[i]->order, set->kernels.items[j]->order) != 0)
                script_error(lua, "the batch-invariant general kernels %s and %s differ in their order",
                             set->kernels.items[i]->name, set->kernels.items[j]->name);
        }
    }
}

static void list_generals(lua_State *lua, void *argument) {
    query *question = argument;
    operation_space *space = space_of(question->size.operation);
    question->answer = &space->generals;
    if (space->has_generals || !push_target_function(lua, "general"))
        return;
    space->has_generals = true;
    push_operation(lua, question->size.operation);
    lua_call(lua, 1, 1);
    lua_Integer count = lua_isnil(lua, -1) ? 0 : list_length(lua, "what general returns");
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        read_general(lua, question->size.operation, &space->generals);
    }
    check_invariant_orders(lua, &space->generals);
}

const general_set *general_kernels(uint32_t operation) {
    return ask(list_generals, (query){.size.operation = operation});
}

bool is_general_kernel(const configuration *kernel) {
    const general_set *generals = general_kernels(kernel->at.operation);
    for (size_t i = 0; i < generals->kernels.count; i++)
        if (generals->kernels.items[i] == kernel)
            return true;
    return false;
}

configuration *default_kernel(const shape *size, uint32_t compute_units) {
    const general_set *set = general_kernels(size->operation);
    if (!set->rules.count)
        return NULL;
    mxfp4_table table = {.kernels = set->table_kernels.items,
                         .kernel_count = set->table_kernels.count,
                         .generals = set->rules.items,
                         .general_count = set->rules.count};
    const mxfp4_general *picked = mxfp4_pick_general(&table, compute_units, size->operation,
                                                     size->batch_invariant, size->m, size->n, size->k);
    return picked ? set->kernels.items[picked->kernel] : NULL;
}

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

static operation_space *enumerated_space(lua_State *lua, uint32_t operation) {
    operation_space *space = space_of(operation);
    if (space->has_points)
        return space;
    space->has_points = true;
    for (size_t i = 0; i < target.facts.families.count; i++)
        if (family_supports(lua, target.facts.families.items[i], operation))
            enumerate_family(lua, target.facts.families.items[i], operation, &space->points);
    space->described = allocate(space->points.count, sizeof(configuration *));
    return space;
}

static void list_points(lua_State *lua, void *argument) {
    query *question = argument;
    question->answer = &enumerated_space(lua, question->size.operation)->points;
}

const point_list *legal_points(uint32_t operation) {
    return ask(list_points, (query){.size.operation = operation});
}

static void push_parameter_tables(lua_State *lua, operation_space *space) {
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
    operation_space *space = enumerated_space(lua, question->size.operation);
    push_parameter_tables(lua, space);
    push_operation(lua, question->size.operation);
    lua_newtable(lua);
    set_integer(lua, "m", question->size.m);
    set_integer(lua, "n", question->size.n);
    set_integer(lua, "k", question->size.k);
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

void mark_suitable(const shape *size, uint32_t compute_units, bool *suits) {
    ask(test_suitability, (query){.size = *size, .compute_units = compute_units, .answer = suits});
}

static void describe_legal_point(lua_State *lua, void *argument) {
    query *question = argument;
    operation_space *space = enumerated_space(lua, question->size.operation);
    const point *at = &space->points.items[question->index];
    configuration **described = &space->described[question->index];
    if (!has_fixed_shape(at) && !*described)
        *described = intern(lua, at, 0, 0);
    question->answer =
        *described ? *described : describe_configuration(lua, at, question->size.n, question->size.k);
}

configuration *legal_configuration(uint32_t operation, size_t index, uint32_t n, uint32_t k) {
    return ask(describe_legal_point,
               (query){.size = {.operation = operation, .n = n, .k = k}, .index = index});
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
    configuration *known = map_get(&target.configurations, question->string);
    if (known && known->at.operation == question->size.operation) {
        question->answer = known;
        return;
    }
    refuse(question->why, "no family has a configuration of that name");
    for (size_t i = 0; i < target.facts.families.count && !question->answer; i++) {
        point at = {.family = target.facts.families.items[i], .operation = question->size.operation};
        uint32_t n = 0, k = 0;
        if (parse_configuration_name(question->string, &at, &n, &k) && point_exists(lua, &at, question->why))
            question->answer = intern(lua, &at, n, k);
    }
}

configuration *find_configuration(const char *name, uint32_t operation, failure *why) {
    general_kernels(operation); /* they may use values that the search leaves out */
    return ask(look_up_name, (query){.size.operation = operation, .string = name, .why = why});
}

static void call_resources(lua_State *lua, void *argument) {
    query *question = argument;
    const configuration *kernel = question->subject;
    if (!push_target_function(lua, "resources"))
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
    ask(call_resources, (query){.subject = kernel, .string = compiler_output, .answer = &figures});
    return figures;
}

static void call_peak(lua_State *lua, void *argument) {
    query *question = argument;
    if (!push_target_function(lua, "peak"))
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

roofline device_roofline(uint32_t operation, const char *device_name) {
    roofline peaks = {0};
    ask(call_peak, (query){.size.operation = operation, .string = device_name, .answer = &peaks});
    return peaks;
}
