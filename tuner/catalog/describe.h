/* Turns what a family's `describe` returns into a configuration. For steps of a script. */
#ifndef TUNER_DESCRIBE_H
#define TUNER_DESCRIBE_H

#include "family.h"

/* N and K count only where the point has a fixed shape. */
void push_description(lua_State *lua, const point *at, uint32_t n, uint32_t k);
configuration *describe_configuration(lua_State *lua, const point *at, uint32_t n, uint32_t k);

#endif
