#include "candidates.h"

#include "catalog/compile.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

size_t batch_length(const shape *shapes, size_t count) {
    size_t length = 1;
    while (length < count && length < BATCH_SHAPES && mxfp4_compare_layers(&shapes[0], &shapes[length]) == 0)
        length++;
    return length;
}

static candidate make_candidate(const config *settings, configuration *kernel, const shape *size,
                                uint32_t compute_units) {
    return (candidate){.kernel = kernel,
                       .estimate_ns = mxfp4_estimate_call_ns(&kernel->kernel, compute_units, size),
                       .wanted = true,
                       .over_cap = partial_sum_bytes(kernel, size) > settings->partial_sums_bytes};
}

typedef struct acceptance {
    const config *settings;
    candidate_set *all;
} acceptance;

static void keep_accepted(lua_State *lua, void *argument) {
    const acceptance *question = argument;
    candidate_set *all = question->all;
    size_t kept = 0;
    push_shape(lua, &all->size);
    for (size_t i = 0; i < all->candidates.count; i++, lua_pop(lua, 1)) {
        candidate each = all->candidates.items[i];
        lua_rawgeti(lua, LUA_REGISTRYINDEX, question->settings->accept_function);
        push_candidate(lua, each.kernel, each.estimate_ns);
        lua_pushvalue(lua, 1);
        lua_call(lua, 2, 1);
        if (lua_toboolean(lua, -1))
            all->candidates.items[kept++] = each;
    }
    all->candidates.count = kept;
}

static int compare_estimates(const void *a, const void *b) {
    const candidate *left = a, *right = b;
    if (left->estimate_ns != right->estimate_ns)
        return ORDER_OF(left->estimate_ns, right->estimate_ns);
    return strcmp(left->kernel->name, right->kernel->name);
}

static candidate *find_candidate(const candidate_set *all, const configuration *kernel) {
    for (size_t i = 0; i < all->candidates.count; i++)
        if (strcmp(all->candidates.items[i].kernel->name, kernel->name) == 0)
            return &all->candidates.items[i];
    return NULL;
}

void include_candidate(const config *settings, candidate_set *all, configuration *kernel,
                       uint32_t compute_units) {
    if (find_candidate(all, kernel))
        return;
    candidate added = make_candidate(settings, kernel, &all->size, compute_units);
    added.wanted = false;
    APPEND(&all->candidates, added);
}

void set_incumbent(const config *settings, candidate_set *all, configuration *kernel,
                   uint32_t compute_units) {
    if (!kernel)
        return;
    const configuration *fallback = all->fallback->kernel;
    include_candidate(settings, all, kernel, compute_units);
    all->fallback = find_candidate(all, fallback);
    all->incumbent = find_candidate(all, kernel);
}

static void plan_candidates(const config *settings, batch *planned, candidate_set *all,
                            uint32_t compute_units) {
    const shape *size = &all->size;
    const point_list *points = legal_points(settings->catalog, size->operation);
    configuration *fallback = default_kernel(settings->catalog, size, compute_units);
    bool *suits = allocate(points->count, sizeof *suits);
    mark_suitable(settings->catalog, size, compute_units, suits);
    for (size_t i = 0; i < points->count; i++) {
        if (!suits[i] || !config_allows(settings, &points->items[i]))
            continue;
        if (!planned->described[i])
            planned->described[i] =
                legal_configuration(settings->catalog, size->operation, i, size->n, size->k);
        configuration *kernel = planned->described[i];
        if (wants_kernel(settings->given, kernel->name) &&
            (!size->batch_invariant || strcmp(kernel->order, fallback->order) == 0))
            APPEND(&all->candidates, make_candidate(settings, kernel, size, compute_units));
    }
    free(suits);
    if (settings->accept_function)
        script_run(settings->sandbox, settings->path, keep_accepted, &(acceptance){settings, all});
    include_candidate(settings, all, fallback, compute_units);
    SORT(&all->candidates, compare_estimates);
    all->fallback = find_candidate(all, fallback);
}

batch *plan_batch(const config *settings, const shape *shapes, size_t count, uint32_t compute_units) {
    batch *planned = allocate(1, sizeof *planned);
    planned->count = count;
    planned->point_count = legal_points(settings->catalog, shapes->operation)->count;
    planned->described = allocate(planned->point_count, sizeof(configuration *));
    for (size_t i = 0; i < count; i++) {
        planned->sets[i].size = shapes[i];
        plan_candidates(settings, planned, &planned->sets[i], compute_units);
    }
    return planned;
}

void batch_free(batch *planned) {
    for (size_t i = 0; i < planned->point_count; i++) {
        if (planned->described[i] && planned->described[i]->fixed_n) {
            withdraw_compilation(planned->described[i]);
            configuration_free(planned->described[i]);
        }
    }
    for (size_t i = 0; i < planned->count; i++)
        free(planned->sets[i].candidates.items);
    free(planned->described);
    free(planned);
}

void prefetch_candidates(const candidate_set *all, size_t count) {
    request_compilation(all->fallback->kernel, COMPILE_LATER);
    for (size_t i = 0; i < all->candidates.count && count; i++) {
        if (!all->candidates.items[i].over_cap) {
            request_compilation(all->candidates.items[i].kernel, COMPILE_LATER);
            count--;
        }
    }
}

void require_defaults(const catalog *target, const shape_list *shapes) {
    char name[SHAPE_NAME_BYTES];
    for (size_t i = 0; i < shapes->count; i++)
        if (!default_kernel(target, &shapes->items[i], target->compute_units))
            fatal("%s has no general kernel for %s (mxfp4-tune operations lists what it serves)",
                  target_name(), shape_name(&shapes->items[i], name));
}
