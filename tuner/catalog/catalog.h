/* The kernels that this target has: kernels/TARGET/target.lua and its families. It is read on first use,
 * serves any thread, and owns what it returns unless it says otherwise. */
#ifndef TUNER_CATALOG_H
#define TUNER_CATALOG_H

#include "family.h"

/* What a compiled kernel uses, or the gate's limits: occupancy at least, the others at most. */
typedef struct resources {
    double registers, spills, scratch_bytes, shared_bytes, occupancy;
} resources;

typedef struct catalog {
    ARRAY_OF(family *) families;
    configuration *quantizer;
    resources limits;
    uint32_t compute_units; /* assumed where no device is present */
} catalog;

const catalog *target_catalog(void);
const family *find_family(const char *name); /* NULL where there is none */

/* For steps of a script: overwrites the figures that the table on top has. */
void read_resources(lua_State *lua, resources *figures);

/* An operation's general kernels: rules.items[i].kernel is i. */
typedef struct general_set {
    ARRAY_OF(mxfp4_general) rules;
    ARRAY_OF(configuration *) kernels;
    ARRAY_OF(mxfp4_kernel) table_kernels;
} general_set;

const general_set *general_kernels(uint32_t operation);
bool is_general_kernel(const configuration *kernel);

/* What the library runs where the table has no row; NULL where nothing would. */
configuration *default_kernel(const shape *size, uint32_t compute_units);

/* Every legal point of every family that supports an operation. */
typedef ARRAY_OF(point) point_list;
const point_list *legal_points(uint32_t operation);

/* Sets suits[i] for each of the legal points. */
void mark_suitable(const shape *size, uint32_t compute_units, bool *suits);

/* The configuration of a legal point. It is the caller's, to free, where it has a fixed shape. */
configuration *legal_configuration(uint32_t operation, size_t index, uint32_t n, uint32_t k);

/* NULL where no such configuration exists any more. */
configuration *find_configuration(const char *name, uint32_t operation, failure *why);

resources parse_resources(const configuration *kernel, const char *compiler_output);

/* The least time that the advertised bandwidth and arithmetic rate allow. */
typedef struct roofline {
    double bytes_per_ns, flops_per_ns; /* 0 where unknown */
} roofline;

roofline device_roofline(uint32_t operation, const char *device_name);

#endif
