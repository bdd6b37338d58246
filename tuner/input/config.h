/* What to tune and how hard: a Lua config (docs/configs.md), as the command line amends it. */
#ifndef TUNER_CONFIG_H
#define TUNER_CONFIG_H

#include "catalog/catalog.h"
#include "options.h"
#include "timing.h"

#define DEFAULT_PARTIAL_SUMS_BYTES (UINT64_C(16) << 20)

typedef enum search_kind { SEARCH_EXHAUSTIVE, SEARCH_GUIDED, SEARCH_SCRIPTED } search_kind;

/* The values that a family may take, as a bit for each. */
typedef struct restriction {
    const family *family;
    uint64_t allowed[MAX_PARAMETERS];
} restriction;

typedef struct config {
    const options *given;
    const catalog *catalog;
    char *path;
    script *sandbox;
    shape_list shapes;
    ARRAY_OF(uint32_t) operations;
    bool batch_invariant;
    ARRAY_OF(restriction) space; /* empty: every family, whole */
    resources limits;
    uint64_t partial_sums_bytes;
    search_kind search;
    uint64_t trials; /* 0: no limit */
    double budget;   /* likewise */
    timing_method timing;
    int accept_function, search_function; /* in the Lua registry, or 0 */
} config;

/* Every setting at its default, and no shapes. */
config plain_config(const catalog *target, const options *given);

/* The first operand, or configs/contest.lua. Its shapes come sorted, each once, with their operations, and
 * only those of this shard. */
config load_config(const catalog *target, const options *given);
void config_free(config *settings);

/* A Lua or CSV file's shapes, as it gives them. */
void read_shapes(const catalog *target, const char *path, shape_list *shapes);

/* Sorts them, and keeps this shard's. The Ms of one layer stay together. */
void keep_shard(shape_list *shapes, const options *given);

bool config_allows(const config *settings, const point *at);

/* For steps of its script: what `accept` and `search` are given. */
void push_candidate(lua_State *lua, const configuration *kernel, float estimate_ns);

#endif
