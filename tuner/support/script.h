/* A Lua state without io, os or load, under limits on memory, instructions and processor time, and strict
 * readers for its tables. Threads take turns in it. */
#ifndef TUNER_SCRIPT_H
#define TUNER_SCRIPT_H

#include "support.h"

#include <lauxlib.h>
#include <lua.h>

typedef struct script script;

/* `require "name"` loads FOLDER/name.lua, or else configs/name.lua. The limit holds for each step. */
script *script_open(const char *folder, uint64_t instructions);
void script_close(script *sandbox);

/* Runs protected, on an empty stack. An error ends the program, with `label` before its message. */
typedef void script_step(lua_State *lua, void *argument);
void script_run(script *sandbox, const char *label, script_step *step, void *argument);

/* The rest is for steps. Formats are lua_pushfstring's. */
__attribute__((noreturn)) void script_error(lua_State *lua, const char *format, ...);

/* Runs a file, and pushes the table that it returns. */
void script_push_file(lua_State *lua, const char *path);

/* These read the table on top of the stack, which messages call `what`. `keys` ends with NULL. */
void expect_keys(lua_State *lua, const char *what, const char *const keys[]);
lua_Integer list_length(lua_State *lua, const char *what);

/* Pushes the field and returns true, or pushes nothing where it is nil. */
bool push_optional(lua_State *lua, const char *key, int type);
void push_required(lua_State *lua, const char *key, int type);

/* The value on top, which stays there. */
lua_Integer top_integer(lua_State *lua, const char *what, lua_Integer minimum, lua_Integer maximum);
const char *top_string(lua_State *lua, const char *what);

/* `absent` is the result where the field is nil. Strings live as long as their table. */
lua_Integer integer_field(lua_State *lua, const char *key, lua_Integer minimum, lua_Integer maximum,
                          lua_Integer absent);
double number_field(lua_State *lua, const char *key, double absent); /* finite, and not negative */
bool boolean_field(lua_State *lua, const char *key, bool absent);
const char *string_field(lua_State *lua, const char *key, const char *absent);

void set_integer(lua_State *lua, const char *key, lua_Integer value);
void set_number(lua_State *lua, const char *key, double value);
void set_boolean(lua_State *lua, const char *key, bool value);
void set_string(lua_State *lua, const char *key, const char *value);

/* Letters, digits and underscores: safe in a symbol, a path and a command line. */
bool is_identifier(const char *name);

#endif
