/* What a compiled kernel uses of the device, and the limits that the gate holds it to. */
#ifndef TUNER_RESOURCES_H
#define TUNER_RESOURCES_H

#include "support/script.h"

/* As limits: occupancy is a minimum, and the others are maximums. */
typedef struct resources {
    double registers, spills, scratch_bytes, shared_bytes, occupancy;
} resources;

bool within_limits(const resources *used, const resources *limits, failure *why);

typedef char resources_text[128];
const char *format_resources(const resources *used, resources_text out);

/* For steps of a script. Both overwrite the figures that the table on top of the stack has. The second also
 * refuses any other key, and pops the table. */
void read_resources(lua_State *lua, resources *figures);
void pop_resources(lua_State *lua, const char *what, resources *figures);

#endif
