#include "family.h"

#include "extent.h"
#include "operation.h"
#include "source_hash.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {[MXFP4_KIND_DENSE] = "dense", [MXFP4_KIND_EXPERTS] = "experts"};

int find_parameter(const family *owner, const char *name) {
    for (size_t i = 0; i < owner->parameter_count; i++)
        if (strcmp(owner->parameters[i].name, name) == 0)
            return (int)i;
    return -1;
}

int find_value(const parameter *among, uint32_t value) {
    for (size_t i = 0; i < among->value_count; i++)
        if (among->values[i] == value)
            return (int)i;
    return -1;
}

bool has_fixed_shape(const point *at) {
    return at->family->fixed_shape >= 0 && at->values[at->family->fixed_shape] == 1;
}

static size_t write_name_prefix(const point *at, char name[KERNEL_NAME_BYTES]) {
    format_into(name, KERNEL_NAME_BYTES, "mxfp4_%s_%s_%s", target_name(), at->family->name,
                operation_name(mxfp4_formats_of(at->operation)));
    return strlen(name);
}

void name_configuration(const point *at, uint32_t n, uint32_t k, char name[KERNEL_NAME_BYTES]) {
    size_t length = write_name_prefix(at, name);
    for (size_t i = 0; i < at->family->parameter_count; i++) {
        const char *tag = at->family->parameters[i].tag;
        if (tag)
            format_into(name + length, KERNEL_NAME_BYTES - length, "_%s%u", tag, at->values[i]);
        length += strlen(name + length);
    }
    if (has_fixed_shape(at))
        format_into(name + length, KERNEL_NAME_BYTES - length, "_n%uk%u", n, k);
    if (strlen(name) + 1 == KERNEL_NAME_BYTES)
        fatal("%s: names must be shorter than %d characters", at->family->description_path,
              KERNEL_NAME_BYTES - 1);
}

static bool take_tagged(const char **rest, const char *separator, const char *tag, uint32_t *value) {
    size_t skip = strlen(separator), length = strlen(tag);
    if (strncmp(*rest, separator, skip) != 0 || strncmp(*rest + skip, tag, length) != 0)
        return false;
    const char *digits = *rest + skip + length;
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 9 || (count > 1 && *digits == '0'))
        return false;
    *value = 0;
    for (size_t i = 0; i < count; i++)
        *value = *value * 10 + (uint32_t)(digits[i] - '0');
    *rest = digits + count;
    return true;
}

bool parse_configuration_name(const char *name, point *at, uint32_t *n, uint32_t *k) {
    char prefix[KERNEL_NAME_BYTES];
    size_t length = write_name_prefix(at, prefix);
    if (strncmp(name, prefix, length) != 0 || strlen(name) + 1 >= KERNEL_NAME_BYTES)
        return false;
    const char *rest = name + length;
    const family *owner = at->family;
    for (size_t i = 0; i < owner->parameter_count; i++)
        if (owner->parameters[i].tag && !take_tagged(&rest, "_", owner->parameters[i].tag, &at->values[i]))
            return false;
    if (owner->fixed_shape >= 0 && !owner->parameters[owner->fixed_shape].tag)
        at->values[owner->fixed_shape] = *rest != '\0';
    *n = *k = 0;
    if (!has_fixed_shape(at))
        return !*rest;
    failure ignored;
    return take_tagged(&rest, "_", "n", n) && take_tagged(&rest, "", "k", k) && !*rest &&
           check_shape(&(shape){.m = 1, .n = *n, .k = *k}, &ignored);
}

uint64_t partial_sum_bytes(const configuration *kernel, const shape *size) {
    return mxfp4_extent_at(&kernel->partial_sums, size, smaller(size->m, mxfp4_slab_rows(size->operation)));
}

void configuration_free(configuration *kernel) {
    for (size_t i = 0; i < kernel->kernel.launch_count; i++)
        free((char *)kernel->kernel.launches[i].symbol);
    strings_free(&kernel->definitions);
    strings_free(&kernel->flags);
    free(kernel->name);
    free(kernel->order);
    free(kernel);
}

void family_free(family *owner) {
    for (size_t i = 0; i < owner->parameter_count; i++) {
        free(owner->parameters[i].name);
        free(owner->parameters[i].tag);
    }
    free(owner->name);
    free(owner->description_path);
    free(owner->source_path);
    free(owner->include_folder);
    free(owner);
}

static void read_parameter(lua_State *lua, family *owner) {
    expect_keys(lua, "a parameter", (const char *const[]){"name", "tag", "values", NULL});
    const char *name = string_field(lua, "name", ""), *tag = string_field(lua, "tag", NULL);
    bool fixes_shape = strcmp(name, "fixed_shape") == 0;
    if (!is_identifier(name) || find_parameter(owner, name) >= 0)
        script_error(lua, "a parameter needs a name of its own, of letters, digits and underscores: '%s'",
                     name);
    if (tag ? !is_identifier(tag) : !fixes_shape)
        script_error(lua, "the parameter '%s' needs a tag of letters", name);
    if (fixes_shape && owner->kind != MXFP4_KIND_DENSE)
        script_error(lua, "only a dense family may have fixed_shape");
    if (fixes_shape)
        owner->fixed_shape = (int)owner->parameter_count;
    parameter *added = &owner->parameters[owner->parameter_count++];
    added->name = copy_string(name);
    added->tag = tag ? copy_string(tag) : NULL;
    push_required(lua, "values", LUA_TTABLE);
    lua_Integer count = list_length(lua, "values");
    if (count < 1 || count > MAX_VALUES)
        script_error(lua, "the parameter '%s' needs 1 to %d values", name, MAX_VALUES);
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        uint32_t value = (uint32_t)top_integer(lua, name, 0, fixes_shape ? 1 : 999999999);
        if (find_value(added, value) < 0)
            added->values[added->value_count++] = value;
    }
    lua_pop(lua, 1);
}

static mxfp4_kind read_kind(lua_State *lua) {
    const char *name = string_field(lua, "kind", kind_names[MXFP4_KIND_DENSE]);
    for (mxfp4_kind kind = 0; kind < MXFP4_KIND_COUNT; kind++)
        if (strcmp(name, kind_names[kind]) == 0)
            return kind;
    script_error(lua, "a family's kind is dense or experts, not '%s'", name);
}

family *load_family(lua_State *lua, const struct catalog *catalog, const char *folder, const char *name) {
    if (!is_identifier(name))
        script_error(lua, "a family's name has only letters, digits and underscores: '%s'", name);
    family *loaded = allocate(1, sizeof *loaded);
    loaded->catalog = catalog;
    loaded->name = copy_string(name);
    loaded->description_path = format_string("%s/%s.lua", folder, name);
    loaded->fixed_shape = -1;
    script_push_file(lua, loaded->description_path);
    expect_keys(lua, loaded->description_path, /* `general` is for target.lua to call */
                (const char *const[]){"source", "parameters", "supports", "legal", "suits", "describe",
                                      "general", "general_experts", "kind", NULL});
    loaded->kind = read_kind(lua);
    push_required(lua, "source", LUA_TSTRING);
    loaded->source_path = format_string("%s/%s", folder, top_string(lua, "source"));
    lua_pop(lua, 1);
    loaded->include_folder = format_string("%.*s", (int)(strrchr(folder, '/') - folder), folder);
    loaded->source_hash = hash_source(loaded->source_path, loaded->include_folder);
    if (push_optional(lua, "parameters", LUA_TTABLE)) {
        lua_Integer count = list_length(lua, "parameters");
        if (count > MAX_PARAMETERS)
            script_error(lua, "%s has more than %d parameters", name, MAX_PARAMETERS);
        for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
            lua_rawgeti(lua, -1, i);
            read_parameter(lua, loaded);
        }
        lua_pop(lua, 1);
    }
    loaded->description = luaL_ref(lua, LUA_REGISTRYINDEX);
    return loaded;
}

static void set_operand(lua_State *lua, const char *key, unsigned type, unsigned scale, int group_rows) {
    lua_newtable(lua);
    set_string(lua, "type", mxfp4_type_name(type));
    set_integer(lua, "bits", mxfp4_type_bits(type));
    set_string(lua, "scale", scale == TYPE_NONE ? NULL : mxfp4_type_name(scale));
    set_integer(lua, "group_rows", group_rows);
    lua_setfield(lua, -2, key);
}

void push_operation(lua_State *lua, uint32_t operation) {
    const char *name = operation_name(operation);
    if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, name))
        return;
    set_string(lua, "name", operation_name(mxfp4_formats_of(operation)));
    set_string(lua, "kind", kind_names[mxfp4_kind_of(operation)]);
    set_string(lua, "quantize_a",
               OP_A_ROUNDS_TO(operation) ? mxfp4_type_name(OP_A_ROUNDS_TO(operation)) : NULL);
    set_boolean(lua, "mxfp8", operation & OP_PACKED && mxfp4_multiplied_a_type(operation) == TYPE_FP8);
    set_boolean(lua, "packed", operation & OP_PACKED);
    set_boolean(lua, "quantizes", operation & OP_QUANTIZES);
    set_integer(lua, "group_k", OP_GROUP_K(operation));
    set_operand(lua, "a", OP_A_TYPE(operation), OP_A_SCALE(operation), 1);
    set_operand(lua, "b", OP_B_TYPE(operation), OP_B_SCALE(operation), OP_B_GROUP_ROWS(operation));
}

void push_parameters(lua_State *lua, const point *at) {
    lua_createtable(lua, 0, (int)at->family->parameter_count);
    for (size_t i = 0; i < at->family->parameter_count; i++)
        set_integer(lua, at->family->parameters[i].name, at->values[i]);
}

bool push_family_function(lua_State *lua, const family *owner, const char *name) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, owner->description);
    bool found = push_optional(lua, name, LUA_TFUNCTION);
    lua_remove(lua, found ? -2 : -1);
    return found;
}

bool family_supports(lua_State *lua, const family *owner, uint32_t operation) {
    if (mxfp4_kind_of(operation) != owner->kind)
        return false;
    if (!push_family_function(lua, owner, "supports"))
        return true;
    push_operation(lua, operation);
    lua_call(lua, 1, 1);
    bool supported = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return supported;
}

bool point_is_legal(lua_State *lua, const point *at, failure *why) {
    if (!push_family_function(lua, at->family, "legal"))
        return true;
    push_parameters(lua, at);
    push_operation(lua, at->operation);
    lua_call(lua, 2, 2);
    bool legal = lua_toboolean(lua, -2);
    if (!legal && why)
        refuse(why, "%s", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "its family rules it out");
    lua_pop(lua, 2);
    return legal;
}
