#include "resources.h"

static bool at_most(const char *what, double used, double limit, failure *why) {
    return used <= limit || refuse(why, "%s: %g, over the limit of %g", what, used, limit);
}

bool within_limits(const resources *used, const resources *limits, failure *why) {
    return at_most("spills", used->spills, limits->spills, why) &&
           at_most("scratch_bytes", used->scratch_bytes, limits->scratch_bytes, why) &&
           at_most("registers", used->registers, limits->registers, why) &&
           at_most("shared_bytes", used->shared_bytes, limits->shared_bytes, why) &&
           (used->occupancy >= limits->occupancy ||
            refuse(why, "occupancy: %g, under the limit of %g", used->occupancy, limits->occupancy));
}

const char *format_resources(const resources *used, resources_text out) {
    format_into(out, sizeof(resources_text),
                "registers=%g spills=%g scratch_bytes=%g shared_bytes=%g occupancy=%g", used->registers,
                used->spills, used->scratch_bytes, used->shared_bytes, used->occupancy);
    return out;
}

void read_resources(lua_State *lua, resources *figures) {
    figures->registers = number_field(lua, "registers", figures->registers);
    figures->spills = number_field(lua, "spills", figures->spills);
    figures->scratch_bytes = number_field(lua, "scratch_bytes", figures->scratch_bytes);
    figures->shared_bytes = number_field(lua, "shared_bytes", figures->shared_bytes);
    figures->occupancy = number_field(lua, "occupancy", figures->occupancy);
}

void pop_resources(lua_State *lua, const char *what, resources *figures) {
    expect_keys(
        lua, what,
        (const char *const[]){"registers", "spills", "scratch_bytes", "shared_bytes", "occupancy", NULL});
    read_resources(lua, figures);
    lua_pop(lua, 1);
}
