/* The general kernels of each operation: those that were fitted, or else those that target.lua lists. */
#include "catalog_state.h"

#include <stdlib.h>
#include <string.h>

static uint32_t bound_field(lua_State *lua, const char *key, uint32_t absent) {
    return (uint32_t)integer_field(lua, key, 0, UINT32_MAX, absent);
}

static void read_general(lua_State *lua, const catalog *target, uint32_t operation, general_set *set) {
    luaL_checktype(lua, -1, LUA_TTABLE);
    const char *name = string_field(lua, "family", "");
    const family *owner = find_family(target, name);
    if (!owner)
        script_error(lua, "general names the family '%s', which is not in 'families'", name);
    configuration *kernel = read_named_point(lua, owner, operation);
    APPEND(&set->rules, (mxfp4_general){operation, (uint32_t)set->kernels.count, bound_field(lua, "min_m", 0),
                                        bound_field(lua, "max_m", UINT32_MAX), bound_field(lua, "min_n", 0),
                                        bound_field(lua, "max_n", UINT32_MAX),
                                        boolean_field(lua, "batch_invariant", false),
                                        bound_field(lua, "min_rows", 0), bound_field(lua, "max_rows", 0)});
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

void use_general_file(const catalog *target, const char *folder) {
    APPEND(&target->state->general_sources, (general_source){copy_string(folder), load_general_rows(folder)});
}

static configuration *find_general(lua_State *lua, const catalog *target, const general_row *row) {
    for (size_t i = 0; i < target->families.count; i++) {
        point at = {.family = target->families.items[i], .operation = row->rule.operation};
        uint32_t n = 0, k = 0;
        if (parse_configuration_name(row->kernel, &at, &n, &k) && !has_fixed_shape(&at) &&
            family_supports(lua, at.family, at.operation) && point_is_legal(lua, &at, NULL))
            return intern_configuration(lua, &at, 0, 0);
    }
    return NULL;
}

static void add_fitted(general_set *set, const general_row *row, configuration *kernel) {
    mxfp4_general rule = row->rule;
    rule.kernel = (uint32_t)set->kernels.count;
    mxfp4_kernel fitted = kernel->kernel;
    for (size_t term = 0; term < KERNEL_TERMS; term++)
        if (row->terms[term] > 0)
            *cost_term(&fitted, term) = (float)row->terms[term];
    APPEND(&set->rules, rule);
    APPEND(&set->kernels, kernel);
    APPEND(&set->table_kernels, fitted);
}

/* Returns false where the file has no rows for the operation, or an upgrade has outdated them. */
static bool read_fitted(lua_State *lua, const catalog *target, const general_source *source,
                        uint32_t operation, general_set *set) {
    bool invariant = false;
    for (const general_row *row = source->rows.items; row < source->rows.items + source->rows.count; row++) {
        if (!is_row_for(row, operation))
            continue;
        configuration *kernel = find_general(lua, target, row);
        if (!kernel) {
            note(
                "warning: %s/general.csv is not used for %s, since %s no longer exists; `mxfp4-tune fit` chooses anew",
                source->folder, operation_name(operation), row->kernel);
            set->rules.count = set->kernels.count = set->table_kernels.count = 0;
            return false;
        }
        add_fitted(set, row, kernel);
        invariant |= row->rule.batch_invariant;
    }
    uint64_t unserved = first_unserved_m(set->rules.items, set->rules.count, invariant);
    if (set->rules.count && unserved <= UINT32_MAX)
        fatal("%s/general.csv leaves some calls of %s at M = %llu without a kernel", source->folder,
              operation_name(operation), (unsigned long long)unserved);
    check_invariant_orders(lua, set);
    return set->rules.count;
}

static void list_generals(lua_State *lua, void *argument) {
    query *question = argument;
    uint32_t operation = question->size.operation;
    map *sets = &question->target->state->generals;
    question->answer = map_get(sets, operation_name(operation));
    if (question->answer)
        return;
    general_set *set = question->answer = allocate(1, sizeof *set);
    map_put(sets, operation_name(operation), set);
    const catalog_state *state = question->target->state;
    for (size_t i = state->general_sources.count; i-- > 0;)
        if (read_fitted(lua, question->target, &state->general_sources.items[i], operation, set))
            return;
    static const char *const listers[] = {[MXFP4_KIND_DENSE] = "general",
                                          [MXFP4_KIND_EXPERTS] = "general_experts"};
    if (!push_target_function(lua, question->target, listers[mxfp4_kind_of(operation)]))
        return;
    push_operation(lua, operation);
    lua_call(lua, 1, 1);
    lua_Integer count = lua_isnil(lua, -1) ? 0 : list_length(lua, "what general returns");
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        read_general(lua, question->target, operation, set);
    }
    check_invariant_orders(lua, set);
}

void general_set_free(void *set) {
    general_set *generals = set;
    free(generals->rules.items);
    free(generals->kernels.items);
    free(generals->table_kernels.items);
    free(generals);
}

const general_set *general_kernels(const catalog *target, uint32_t operation) {
    return catalog_ask(target, list_generals, (query){.size.operation = operation});
}

bool is_general_kernel(const configuration *kernel) {
    const general_set *generals = general_kernels(kernel->at.family->catalog, kernel->at.operation);
    for (size_t i = 0; i < generals->kernels.count; i++)
        if (generals->kernels.items[i] == kernel)
            return true;
    return false;
}

configuration *default_kernel(const catalog *target, const shape *size, uint32_t compute_units) {
    const general_set *set = general_kernels(target, size->operation);
    if (!set->rules.count)
        return NULL;
    mxfp4_table table = {.kernels = set->table_kernels.items,
                         .kernel_count = set->table_kernels.count,
                         .generals = set->rules.items,
                         .general_count = set->rules.count};
    const mxfp4_general *picked = mxfp4_pick_general(&table, compute_units, size);
    return picked ? set->kernels.items[picked->kernel] : NULL;
}
