/* The kernels that a target has: its target.lua and the families that it names. Any thread may use a catalog,
 * which owns what it returns unless it says otherwise. */
#ifndef TUNER_CATALOG_H
#define TUNER_CATALOG_H

#include "family.h"
#include "resources.h"

typedef struct catalog {
    ARRAY_OF(family *) families;
    configuration *quantizer;
    resources limits;
    uint32_t compute_units; /* assumed where no device is present */
    struct catalog_state *state;
} catalog;

/* Reads ROOT/kernels/TARGET. */
catalog *catalog_open(const char *root);
void catalog_close(catalog *target);

const family *find_family(const catalog *target, const char *name); /* NULL where there is none */

/* NULL where no such configuration exists any more. */
configuration *find_configuration(const catalog *target, const char *name, uint32_t operation, failure *why);

/* What target.lua reads from the compiler's report on the kernel. */
resources parse_resources(const configuration *kernel, const char *compiler_output);

/* A device's advertised bandwidth and arithmetic rate; 0 where unknown. */
typedef struct roofline {
    double bytes_per_ns, flops_per_ns;
} roofline;

roofline device_roofline(const catalog *target, uint32_t operation, const char *device_name);

/* The general kernels, which serve the shapes that have no row. rules.items[i].kernel is i. */
typedef struct general_set {
    ARRAY_OF(mxfp4_general) rules;
    ARRAY_OF(configuration *) kernels;
    ARRAY_OF(mxfp4_kernel) table_kernels; /* with their fitted costs */
} general_set;

/* FOLDER/general.csv, if there is one, then gives the general kernels of the operations that it has. The
 * others come from the one beside target.lua, or else from target.lua. Call it before general_kernels. */
void use_general_file(const catalog *target, const char *folder);

const general_set *general_kernels(const catalog *target, uint32_t operation);
bool is_general_kernel(const configuration *kernel);

/* The general kernel that the library picks for the shape; NULL where none serves it. */
configuration *default_kernel(const catalog *target, const shape *size, uint32_t compute_units);

/* The search space: every legal point of every family that supports the operation. */
typedef ARRAY_OF(point) point_list;
const point_list *legal_points(const catalog *target, uint32_t operation);

/* Sets suits[i] to whether legal point i is worth trying at the shape. */
void mark_suitable(const catalog *target, const shape *size, uint32_t compute_units, bool *suits);

/* The configuration of a legal point. The caller frees it if it has a fixed shape. */
configuration *legal_configuration(const catalog *target, uint32_t operation, size_t index, uint32_t n,
                                   uint32_t k);

#endif
