#include "script.h"

#include "system.h"

#include <errno.h>
#include <lualib.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MEMORY_MIB = 256, FILE_MIB = 16, HOOK_INTERVAL = 10000 };

/* The instruction count misses time inside Lua's own functions, such as a pattern that backtracks. */
enum { INSTRUCTIONS_A_SECOND = 10000000 };

struct script {
    lua_State *lua;
    pthread_mutex_t turn;
    char *folder;
    size_t bytes;
    uint64_t instructions, instruction_limit;
    script_step *step;
    void *argument;
};

static script *script_of(lua_State *lua) {
    void *sandbox = NULL;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

static void *limited_allocator(void *owner, void *block, size_t old_size, size_t size) {
    script *sandbox = owner;
    size_t others = sandbox->bytes - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        sandbox->bytes = others;
        return NULL;
    }
    void *moved = size <= ((size_t)MEMORY_MIB << 20) - others ? realloc(block, size) : NULL;
    if (moved)
        sandbox->bytes = others + size;
    return moved;
}

static void count_instructions(lua_State *lua, lua_Debug *place) {
    script *sandbox = script_of(lua);
    sandbox->instructions += HOOK_INTERVAL;
    if (sandbox->instructions <= sandbox->instruction_limit)
        return;
    /* Not a Lua error, which pcall could swallow. */
    lua_getinfo(lua, "Sl", place);
    fatal("%s:%d: the script ran past its limit of %llu instructions", place->short_src, place->currentline,
          (unsigned long long)sandbox->instruction_limit);
}

static void out_of_time(int signal_number) {
    static const char message[] = "mxfp4-tune: a Lua script ran past its limit of processor time\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

void script_error(lua_State *lua, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_error(lua);
    abort();
}

static void run_file(lua_State *lua, const char *path) {
    text source = {0};
    failure why;
    const char *chunk = lua_pushfstring(lua, "@%s", path);
    if (!read_file(path, (size_t)FILE_MIB << 20, &source, &why)) {
        free(source.items);
        script_error(lua, "%s", why.message);
    }
    size_t mark = strncmp(source.items, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    int status = luaL_loadbufferx(lua, source.items + mark, source.count - mark, chunk, "t");
    free(source.items);
    if (status != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
    lua_call(lua, 0, 1);
}

void script_push_file(lua_State *lua, const char *path) {
    run_file(lua, path);
    if (!lua_istable(lua, -1))
        script_error(lua, "the file must return a table, not %s", luaL_typename(lua, -1));
}

static int require_module(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    luaL_argcheck(lua, is_identifier(name), 1, "a module's name has only letters, digits and underscores");
    if (lua_getfield(lua, lua_upvalueindex(1), name) == LUA_TNIL) {
        const char *own = lua_pushfstring(lua, "%s/%s.lua", script_of(lua)->folder, name);
        const char *shipped = lua_pushfstring(lua, "%s/configs/%s.lua", source_root(), name);
        run_file(lua, !file_exists(own) && file_exists(shipped) ? shipped : own);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, lua_upvalueindex(1), name);
    }
    return 1;
}

/* Standard output carries results, so a script prints to the other one. */
static int print_values(lua_State *lua) {
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        (void)fprintf(stderr, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(lua, i, NULL));
        lua_pop(lua, 1);
    }
    (void)fputc('\n', stderr);
    return 0;
}

static void open_libraries(lua_State *lua, void *unused) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    static const char *const removed[] = {"dofile", "loadfile", "load", "collectgarbage", "warn"};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
    lua_getfield(lua, -1, "randomseed"); /* a resumed tune must see the same config */
    lua_pushinteger(lua, 0);
    lua_call(lua, 1, 0);
    for (size_t i = 0; i < COUNT_OF(removed); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, removed[i]);
    }
    lua_newtable(lua);
    lua_pushcclosure(lua, require_module, 1);
    lua_setglobal(lua, "require");
    lua_register(lua, "print", print_values);
}

script *script_open(const char *folder, uint64_t instructions) {
    script *sandbox = allocate(1, sizeof *sandbox);
    pthread_mutex_init(&sandbox->turn, NULL);
    sandbox->folder = copy_string(folder);
    sandbox->instruction_limit = instructions;
    sandbox->lua = lua_newstate(limited_allocator, sandbox);
    if (!sandbox->lua)
        fatal("out of memory");
    lua_sethook(sandbox->lua, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
    (void)signal(SIGVTALRM, out_of_time);
    script_run(sandbox, "Lua", open_libraries, NULL);
    return sandbox;
}

static timer_t start_watchdog(const script *sandbox) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};
    struct itimerspec limit = {.it_value.tv_sec =
                                   (time_t)(sandbox->instruction_limit / INSTRUCTIONS_A_SECOND + 1)};
    timer_t watchdog;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog) || timer_settime(watchdog, 0, &limit, NULL))
        fatal("cannot set a timer: %s", strerror(errno));
    return watchdog;
}

void script_close(script *sandbox) {
    timer_t watchdog = start_watchdog(sandbox); /* finalisers run now */
    lua_close(sandbox->lua);
    timer_delete(watchdog);
    free(sandbox->folder);
    free(sandbox);
}

static int take_step(lua_State *lua) {
    script *sandbox = script_of(lua);
    sandbox->step(lua, sandbox->argument);
    return 0;
}

void script_run(script *sandbox, const char *label, script_step *step, void *argument) {
    pthread_mutex_lock(&sandbox->turn);
    sandbox->instructions = 0;
    sandbox->step = step;
    sandbox->argument = argument;
    timer_t watchdog = start_watchdog(sandbox);
    lua_pushcfunction(sandbox->lua, take_step);
    int status = lua_pcall(sandbox->lua, 0, 0, 0);
    timer_delete(watchdog);
    if (status == LUA_ERRMEM)
        fatal("%s: the script ran past its limit of %d MiB of memory", label, MEMORY_MIB);
    if (status != LUA_OK) {
        const char *message = lua_isstring(sandbox->lua, -1) ? lua_tostring(sandbox->lua, -1) : "it failed";
        if (strncmp(message, label, strlen(label)) == 0)
            fatal("%s", message);
        fatal("%s: %s", label, message);
    }
    pthread_mutex_unlock(&sandbox->turn);
}

static void expect_table(lua_State *lua, const char *what) {
    if (!lua_istable(lua, -1))
        script_error(lua, "%s must be a table, not %s", what, luaL_typename(lua, -1));
}

void expect_keys(lua_State *lua, const char *what, const char *const keys[]) {
    expect_table(lua, what);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *const *key = keys;
        while (*key && (lua_type(lua, -2) != LUA_TSTRING || strcmp(*key, lua_tostring(lua, -2)) != 0))
            key++;
        if (*key)
            continue;
        const char *unknown = luaL_tolstring(lua, -2, NULL);
        char known[512] = "";
        for (key = keys; *key; key++)
            format_into(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? ", " : "",
                        *key);
        script_error(lua, "unknown key '%s' in %s, which takes: %s", unknown, what, known);
    }
}

lua_Integer list_length(lua_State *lua, const char *what) {
    expect_table(lua, what);
    lua_Integer length = (lua_Integer)lua_rawlen(lua, -1), entries = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), entries++)
        if (!lua_isinteger(lua, -2))
            script_error(lua, "%s must be a list, but has the key '%s'", what, luaL_tolstring(lua, -2, NULL));
    if (entries != length)
        script_error(lua, "%s must be a list, but has a gap", what);
    return length;
}

bool push_optional(lua_State *lua, const char *key, int type) {
    int found = lua_getfield(lua, -1, key);
    if (found == LUA_TNIL)
        lua_pop(lua, 1);
    else if (found != type)
        script_error(lua, "'%s' must be a %s, not a %s", key, lua_typename(lua, type),
                     luaL_typename(lua, -1));
    return found != LUA_TNIL;
}

void push_required(lua_State *lua, const char *key, int type) {
    if (!push_optional(lua, key, type))
        script_error(lua, "'%s' is missing: it must be a %s", key, lua_typename(lua, type));
}

lua_Integer top_integer(lua_State *lua, const char *what, lua_Integer minimum, lua_Integer maximum) {
    int whole = 0;
    lua_Integer value = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointegerx(lua, -1, &whole) : 0;
    if (!whole || value < minimum || value > maximum)
        script_error(lua, "'%s' must be an integer from %I to %I, not %s", what, minimum, maximum,
                     lua_type(lua, -1) == LUA_TSTRING ? "a string" : luaL_tolstring(lua, -1, NULL));
    return value;
}

const char *top_string(lua_State *lua, const char *what) {
    if (lua_type(lua, -1) != LUA_TSTRING || strlen(lua_tostring(lua, -1)) != lua_rawlen(lua, -1))
        script_error(lua, "'%s' must be text, not %s", what, luaL_typename(lua, -1));
    return lua_tostring(lua, -1);
}

lua_Integer integer_field(lua_State *lua, const char *key, lua_Integer minimum, lua_Integer maximum,
                          lua_Integer absent) {
    lua_Integer value =
        lua_getfield(lua, -1, key) == LUA_TNIL ? absent : top_integer(lua, key, minimum, maximum);
    lua_pop(lua, 1);
    return value;
}

double number_field(lua_State *lua, const char *key, double absent) {
    if (!push_optional(lua, key, LUA_TNUMBER))
        return absent;
    double value = lua_tonumber(lua, -1);
    if (!(value >= 0 && value < 1e30))
        script_error(lua, "'%s' must be finite and not negative, not %f", key, value);
    lua_pop(lua, 1);
    return value;
}

bool boolean_field(lua_State *lua, const char *key, bool absent) {
    if (!push_optional(lua, key, LUA_TBOOLEAN))
        return absent;
    bool value = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return value;
}

const char *string_field(lua_State *lua, const char *key, const char *absent) {
    lua_pushstring(lua, key); /* raw, so that the table holds on to the string */
    const char *value = lua_rawget(lua, -2) == LUA_TNIL ? absent : top_string(lua, key);
    lua_pop(lua, 1);
    return value;
}

void set_integer(lua_State *lua, const char *key, lua_Integer value) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

void set_number(lua_State *lua, const char *key, double value) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
}

void set_boolean(lua_State *lua, const char *key, bool value) {
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

void set_string(lua_State *lua, const char *key, const char *value) {
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

bool is_identifier(const char *name) {
    return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}
