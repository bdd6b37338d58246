/* Turns what a family's `describe` returns into a configuration. For steps of a script. */
#ifndef TUNER_DESCRIBE_H
#define TUNER_DESCRIBE_H

#include "family.h"

/* N and K count only where the point has a fixed shape. */
void push_description(lua_State *lua, const point *at, uint32_t n, uint32_t k);
configuration *describe_configuration(lua_State *lua, const point *at, uint32_t n, uint32_t k);

/* Adds the launches and the workspace to a hash. Results store it, so a new field may count only where it is
 * not zero. */
uint64_t hash_geometry(uint64_t hash, const mxfp4_kernel *kernel);

#endif
