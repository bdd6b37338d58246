/* model-error SCRIPT CSV: runs model_error.lua, giving it the library's own mxfp4_estimate_ns. */
#include "table.h"

#include <lauxlib.h>
#include <lualib.h>

static float cost_field(lua_State *lua, const char *name) {
    lua_getfield(lua, 1, name);
    float value = (float)lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

/* estimate_ns(cost, compute_units, m, n, k) */
static int estimate_ns(lua_State *lua) {
#define FIELD(name) .name = cost_field(lua, #name)
    mxfp4_cost cost = {FIELD(tile_m),    FIELD(tile_n),    FIELD(split_k), FIELD(k_step),
                       FIELD(resident),  FIELD(fixed_ns),  FIELD(tile_ns), FIELD(k_latency_ns),
                       FIELD(k_busy_ns), FIELD(weight_ns), FIELD(a_ns),    FIELD(c_ns)};
    lua_pushnumber(lua, mxfp4_estimate_ns(&cost, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3),
                                          luaL_checkinteger(lua, 4), luaL_checkinteger(lua, 5)));
    return 1;
}

int main(int argc, char **argv) {
    lua_State *lua = argc == 3 ? luaL_newstate() : NULL;
    if (!lua) {
        fputs("usage: model-error SCRIPT CSV\n", stderr);
        return 2;
    }
    luaL_openlibs(lua);
    int status = luaL_loadfile(lua, argv[1]);
    if (status == LUA_OK) {
        lua_pushcfunction(lua, estimate_ns);
        lua_pushstring(lua, argv[2]);
        status = lua_pcall(lua, 2, 0, 0);
    }
    if (status != LUA_OK)
        fprintf(stderr, "error: %s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status != LUA_OK;
}
