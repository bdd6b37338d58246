#include "strategy.h"

#include "catalog/compile.h"
#include "guide.h"

#include <stdlib.h>

/* In standard deviations. With less, slow neighbours hide a winner from a search. */
static const float OPTIMISM = 3, SLIGHT_OPTIMISM = 1;

struct search {
    const config *settings;
    candidate_set *all;
    size_t next; /* in the candidates, or in `asked` */
    guide *model;
    bool *allowed;

    /* The config's function runs as a coroutine, which yields where it calls `measure`. */
    int coroutine, tables; /* in the Lua registry; `tables` maps candidates to indices, and back */
    ARRAY_OF(candidate *) asked;
    bool returned;
};

bool is_open(const candidate *each) {
    return each->wanted && !each->over_cap && !each->proposed;
}

static int measure(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    return lua_yield(lua, 1);
}

static void start_script(lua_State *lua, void *argument) {
    enum { TABLES = 1 };
    search *state = argument;
    lua_newtable(lua);
    lua_State *coroutine = lua_newthread(lua);
    state->coroutine = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, state->settings->search_function);
    lua_newtable(lua);
    for (size_t i = 0, listed = 0; i < state->all->candidates.count; i++) {
        const candidate *each = &state->all->candidates.items[i];
        if (!is_open(each))
            continue;
        push_candidate(lua, each->kernel, each->estimate_ns);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, TABLES, (lua_Integer)i);
        lua_pushvalue(lua, -1);
        lua_pushinteger(lua, (lua_Integer)i);
        lua_rawset(lua, TABLES);
        lua_rawseti(lua, -2, (lua_Integer)++listed);
    }
    lua_pushcfunction(lua, measure);
    push_shape(lua, &state->all->size);
    lua_xmove(lua, coroutine, 4);
    state->tables = luaL_ref(lua, LUA_REGISTRYINDEX);
}

/* Puts the outcomes in the candidates' tables, which lie at the bottom of the stack. */
static void publish_outcomes(lua_State *lua, search *state) {
    for (size_t i = 0; i < state->asked.count; i++, lua_pop(lua, 1)) {
        const candidate *each = state->asked.items[i];
        lua_rawgeti(lua, 1, each - state->all->candidates.items);
        if (each->status == STATUS_OK)
            set_number(lua, "microseconds", each->microseconds);
        else
            set_string(lua, "rejected", status_name(each->status));
    }
    state->asked.count = state->next = 0;
}

/* Returns whether any of them is still to be tried. */
static bool read_request(lua_State *lua, search *state) {
    bool any_untried = false;
    for (lua_Integer i = 1, count = list_length(lua, "what measure takes"); i <= count;
         i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        if (lua_rawget(lua, 1) != LUA_TNUMBER)
            script_error(lua, "measure takes a list of the candidates that search was given");
        candidate *each = &state->all->candidates.items[lua_tointeger(lua, -1)];
        APPEND(&state->asked, each);
        any_untried |= !each->tried;
    }
    return any_untried;
}

static void resume_script(lua_State *lua, void *argument) {
    search *state = argument;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, state->tables);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, state->coroutine);
    lua_State *coroutine = lua_tothread(lua, -1);
    do {
        lua_settop(lua, 2);
        publish_outcomes(lua, state);
        int results = 0,
            status = lua_resume(coroutine, lua, lua_status(coroutine) == LUA_YIELD ? 0 : 3, &results);
        state->returned = status == LUA_OK;
        if (state->returned)
            return;
        lua_xmove(coroutine, lua, 1);
        if (status != LUA_YIELD)
            lua_error(lua);
    } while (!read_request(lua, state));
}

static void forget_script(lua_State *lua, void *argument) {
    const search *state = argument;
    luaL_unref(lua, LUA_REGISTRYINDEX, state->coroutine);
    luaL_unref(lua, LUA_REGISTRYINDEX, state->tables);
}

static void run_step(search *state, script_step *step) {
    script_run(state->settings->sandbox, state->settings->path, step, state);
}

static candidate *next_scripted(search *state) {
    while (!state->returned) {
        for (; state->next < state->asked.count; state->next++)
            if (!state->asked.items[state->next]->proposed)
                return state->asked.items[state->next];
        for (size_t i = 0; i < state->asked.count; i++)
            if (!state->asked.items[i]->tried)
                return NULL;
        run_step(state, resume_script);
    }
    return NULL;
}

static void start_guide(search *state) {
    size_t count = state->all->candidates.count;
    guide_point *points = allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        const candidate *each = &state->all->candidates.items[i];
        const point *at = &each->kernel->at;
        points[i] = (guide_point){at->family, at->family->parameter_count, at->values, each->estimate_ns};
    }
    state->model = guide_create(points, count);
    state->allowed = allocate(count, sizeof *state->allowed);
    free(points);
}

static candidate *next_guided(search *state, bool only_compiled, float optimism) {
    candidate *candidates = state->all->candidates.items;
    for (size_t i = 0; i < state->all->candidates.count; i++)
        state->allowed[i] = is_open(&candidates[i]) && (!only_compiled || is_compiled(candidates[i].kernel));
    long index = guide_propose(state->model, state->allowed, optimism);
    return index < 0 ? NULL : &candidates[index];
}

static candidate *next_in_turn(search *state) {
    for (; state->next < state->all->candidates.count; state->next++)
        if (is_open(&state->all->candidates.items[state->next]))
            return &state->all->candidates.items[state->next];
    return NULL;
}

search *search_create(const config *settings, candidate_set *all) {
    search *state = allocate(1, sizeof *state);
    state->settings = settings;
    state->all = all;
    if (settings->search == SEARCH_SCRIPTED)
        run_step(state, start_script);
    if (settings->search == SEARCH_GUIDED)
        start_guide(state);
    return state;
}

void search_destroy(search *state) {
    if (state->coroutine)
        run_step(state, forget_script);
    if (state->model)
        guide_destroy(state->model);
    free(state->asked.items);
    free(state->allowed);
    free(state);
}

void search_include(search *state, candidate *chosen) {
    chosen->proposed = true;
    if (state->model)
        guide_choose(state->model, (size_t)(chosen - state->all->candidates.items));
}

static candidate *included(search *state, candidate *chosen) {
    if (chosen)
        search_include(state, chosen);
    return chosen;
}

candidate *search_propose(search *state) {
    if (state->coroutine)
        return included(state, next_scripted(state));
    return included(state, state->model ? next_guided(state, false, OPTIMISM) : next_in_turn(state));
}

candidate *search_propose_compiled(search *state) {
    return state->model ? included(state, next_guided(state, true, OPTIMISM)) : NULL;
}

candidate *search_propose_likeliest(search *state) {
    return state->model ? included(state, next_guided(state, false, SLIGHT_OPTIMISM)) : NULL;
}

void search_observe(search *state, const candidate *tried) {
    if (state->model)
        guide_observe(state->model, (size_t)(tried - state->all->candidates.items),
                      tried->status == STATUS_OK ? tried->microseconds : 0);
}
