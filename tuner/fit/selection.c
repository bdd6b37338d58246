#include "selection.h"

#include "catalog/general_file.h"
#include "input/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXCHANGE_PASSES = 3 };

/* A kernel's bounds take in the shapes where it was within this ratio of the best. */
static const float CLOSE_RATIO = 1.2F;

/* A kernel whose estimate is further than this behind the best is taken never to be picked there. */
static const float HOPELESS_RATIO = 1.6F;

/* Of many uncertain estimates the least is likely too low. So where a kernel was not timed, it is taken to be
 * slower than estimated by this share, over the root of its number of timings. */
static const float DOUBT = 0.1F;

/* A slowdown of this much, as a logarithm, counts double, and one of twice as much ninefold: one large loss
 * is worse than several small ones. */
static const float LARGE_SLOWDOWN = 0.08F;

/* Batch-invariant calls are the rarer ones. */
static const float INVARIANT_WEIGHT = 0.04F;

/* A kernel must save at least this share of the time, in the mean over the shapes. */
static const double SMALLEST_GAIN = 1e-4;

/* A call is a shape, ordinary or batch-invariant: calls 2i and 2i + 1 are those of shape i. A prospect is
 * what a call would get from one kernel. */
typedef struct prospect {
    uint32_t call;
    float estimate_ns;
    float loss;
} prospect;

typedef struct choice {
    mxfp4_general rule;
    ARRAY_OF(prospect) prospects; /* at the calls where it might be picked */
    bool chosen;
} choice;

typedef struct selection {
    const timings *data;
    const bool *training;
    const fitted_costs *costs;
    const char *order; /* of batch-invariant calls; NULL where the operation has none */
    shape_list shapes; /* the timed ones, and then the recombined ones */
    size_t call_count;
    float *best_ns; /* for each call; infinite where it does not count */
    ARRAY_OF(choice) choices;
    ARRAY_OF(choice *) chosen;
} selection;

static const char *invariant_order(const timings *data) {
    shape size = data->shapes.items->size;
    size.batch_invariant = true;
    const configuration *kernel = default_kernel(data->catalog, &size, data->compute_units);
    return kernel ? kernel->order : NULL;
}

static bool is_invariant(const selection *self, const timed_kernel *timed) {
    return self->order && strcmp(timed->kernel->order, self->order) == 0;
}

static void find_best_times(selection *self) {
    const timings *data = self->data;
    for (size_t call = 0; call < self->call_count; call++)
        self->best_ns[call] = INFINITY;
    for (const timed_kernel *timed = data->kernels.items; timed < data->kernels.items + data->kernels.count;
         timed++) {
        for (size_t i = 0; i < timed->timings.count; i++) {
            timing time = timed->timings.items[i];
            if (!self->training[time.shape])
                continue;
            self->best_ns[2 * time.shape] = data->shapes.items[time.shape].best_ns;
            if (is_invariant(self, timed))
                self->best_ns[2 * time.shape + 1] = fminf(self->best_ns[2 * time.shape + 1], time.ns);
        }
    }
}

static uint32_t mean_rows(const shape *size) {
    return size->experts ? divide_up(size->m * size->top_k, size->experts) : 0;
}

static void widen(mxfp4_m_range *range, uint32_t value) {
    *range = (mxfp4_m_range){smaller(range->first, value), larger(range->last, value)};
}

/* From half the least value to just under twice the greatest; open at an end that reaches that of `all`. */
static void set_bounds(mxfp4_m_range seen, mxfp4_m_range all, uint32_t *least, uint32_t *most) {
    if (seen.first / 2 >= all.first)
        *least = seen.first / 2 + 1;
    if (seen.last <= all.last / 2)
        *most = 2 * seen.last - 1;
}

/* A workspace is sized for every kernel that a call might get, so none may need too many partial sums. */
static void bound_partial_sums(const configuration *kernel, shape largest, mxfp4_general *rule) {
    largest.m = rule->max_m = smaller(rule->max_m, largest.m);
    uint32_t fits = 0, exceeds = MXFP4_MAX_DIMENSION + 1;
    while (fits + 1 < exceeds) {
        largest.n = fits + (exceeds - fits) / 2;
        *(partial_sum_bytes(kernel, &largest) <= DEFAULT_PARTIAL_SUMS_BYTES ? &fits : &exceeds) = largest.n;
    }
    rule->max_n = fits;
}

/* Returns false where the kernel has too few timings, or was never close to the best. */
static bool make_rule(const selection *self, size_t index, size_t fewest_timings, mxfp4_general *rule) {
    const timed_kernel *timed = &self->data->kernels.items[index];
    *rule = unbounded_rule(self->data->operation);
    rule->kernel = (uint32_t)index;
    rule->batch_invariant = is_invariant(self, timed);
    const mxfp4_m_range empty = {UINT32_MAX, 0};
    mxfp4_m_range all_m = empty, all_rows = empty, m = empty, rows = empty;
    shape largest = {.operation = rule->operation};
    size_t count = 0;
    for (size_t i = 0; i < self->data->shapes.count; i++) {
        const shape *size = &self->data->shapes.items[i].size;
        float ns = self->training[i] ? timed_ns(timed, i) : 0;
        widen(&all_m, size->m);
        widen(&all_rows, mean_rows(size));
        count += ns > 0;
        if (ns == 0 || ns > CLOSE_RATIO * self->best_ns[2 * i + rule->batch_invariant])
            continue;
        widen(&m, size->m);
        widen(&rows, mean_rows(size));
        for (int field = 0; field < MXFP4_FIELD_COUNT; field++)
            largest.fields[field] = larger(largest.fields[field], size->fields[field]);
    }
    if (count < fewest_timings || !m.last)
        return false;
    set_bounds(m, all_m, &rule->min_m, &rule->max_m);
    if (rows.last) { /* tokens matter only where there are too many for it */
        rule->min_m = 0;
        set_bounds(rows, all_rows, &rule->min_rows, &rule->max_rows);
    }
    if (timed->kernel->partial_sums.scale && !rule->batch_invariant)
        bound_partial_sums(timed->kernel, largest, rule);
    return true;
}

static double products_of(const shape *size) {
    return (double)size->m * size->n * size->k * larger(size->top_k, 1);
}

static double weights_of(const shape *size) {
    return (double)size->n * size->k * larger(size->experts, 1);
}

/* Which kernel is best turns on how its tiles happen to fill the device, so a survey's few shapes would
 * choose a set that suits only them. This adds shapes that take their M, their N and the rest from three
 * different ones. */
static void list_shapes(selection *self, size_t added) {
    shape_list seen = {0};
    double most_products = 0, most_weights = 0;
    for (size_t i = 0; i < self->data->shapes.count; i++) {
        const shape *size = &self->data->shapes.items[i].size;
        APPEND(&self->shapes, *size);
        if (self->training[i])
            APPEND(&seen, *size);
        most_products = fmax(most_products, products_of(size));
        most_weights = fmax(most_weights, weights_of(size));
    }
    for (uint64_t i = 0; i < added && seen.count; i++) {
        shape size = seen.items[scramble(3 * i + 1) % seen.count];
        size.m = seen.items[scramble(3 * i + 2) % seen.count].m;
        const shape *other = &seen.items[scramble(3 * i + 3) % seen.count];
        /* Half of a model's dense layers write its hidden size, which is the K of the other half. */
        size.n = i % 2 && shape_kind(&size) == MXFP4_KIND_DENSE ? other->k : other->n;
        if (products_of(&size) <= most_products && weights_of(&size) <= most_weights)
            APPEND(&self->shapes, size);
    }
    self->call_count = 2 * self->shapes.count;
    free(seen.items);
}

/* Infinite outside the rule's bounds. */
static float estimate_at(const selection *self, const mxfp4_general *rule, size_t call) {
    shape size = self->shapes.items[call / 2];
    size.batch_invariant = call % 2;
    mxfp4_m_range range = mxfp4_general_range(rule, &size);
    if (size.m < range.first || size.m > range.last)
        return INFINITY;
    return mxfp4_estimate_call_ns(&self->costs->kernels[rule->kernel], self->data->compute_units, &size);
}

/* The factor by which an estimate is raised before it is believed. */
static float doubt_of(const selection *self, const mxfp4_general *rule) {
    return 1 + DOUBT / sqrtf((float)self->data->kernels.items[rule->kernel].timings.count + 1);
}

/* At a recombined shape the best time is the least estimate. */
static void lower_best_times(selection *self, const mxfp4_general *rule) {
    float doubt = doubt_of(self, rule);
    for (size_t call = 2 * self->data->shapes.count; call < self->call_count; call++)
        self->best_ns[call] = fminf(self->best_ns[call], doubt * estimate_at(self, rule, call));
}

static float expected_ns(const selection *self, const mxfp4_general *rule, size_t call, float estimate_ns) {
    if (call / 2 >= self->data->shapes.count)
        return doubt_of(self, rule) * estimate_ns;
    float ns = timed_ns(&self->data->kernels.items[rule->kernel], call / 2);
    return ns > 0 ? ns
                  : fmaxf(doubt_of(self, rule) * estimate_ns * self->costs->shape_factors[call / 2],
                          self->best_ns[call]);
}

/* A batch-invariant call's few kernels leave it large slowdowns, which would outweigh all else if they
 * counted as steeply. */
static float loss_of(float slowdown, bool invariant) {
    float size = fmaxf(slowdown, 0) / LARGE_SLOWDOWN;
    return slowdown * (invariant ? INVARIANT_WEIGHT * (1 + size) : 1 + size * size * size);
}

/* Leaves out the calls at which its estimate is more than `most_ratio` times the best time. */
static void find_prospects(const selection *self, choice *option, float most_ratio) {
    option->prospects.count = 0;
    for (uint32_t call = 0; call < self->call_count; call++) {
        float estimate = isinf(self->best_ns[call]) ? INFINITY : estimate_at(self, &option->rule, call);
        if (isinf(estimate) || estimate > most_ratio * self->best_ns[call])
            continue;
        float slowdown = logf(expected_ns(self, &option->rule, call, estimate) / self->best_ns[call]);
        APPEND(&option->prospects, (prospect){call, estimate, loss_of(slowdown, call % 2)});
    }
}

static void choose(selection *self, choice *option) {
    option->chosen = true;
    APPEND(&self->chosen, option);
}

static mxfp4_general without_bounds(const mxfp4_general *rule) {
    mxfp4_general open = unbounded_rule(rule->operation);
    open.kernel = rule->kernel;
    open.batch_invariant = rule->batch_invariant;
    return open;
}

static double loss_at_large_m(const selection *self, const mxfp4_general *rule, uint32_t least_m) {
    choice trial = {.rule = without_bounds(rule)};
    find_prospects(self, &trial, INFINITY);
    double loss = 0;
    for (size_t i = 0; i < trial.prospects.count; i++)
        if (self->shapes.items[trial.prospects.items[i].call / 2].m >= least_m)
            loss += trial.prospects.items[i].loss;
    free(trial.prospects.items);
    return loss;
}

/* The first kernel has no bounds. It is the one that does best where M is largest, since it also serves every
 * M beyond, and since the estimates keep a tall tile away from few rows. */
static bool choose_first(selection *self, const char *name_part) {
    uint32_t top_m = 0;
    for (size_t i = 0; i < self->shapes.count; i++)
        top_m = larger(top_m, self->shapes.items[i].m);
    choice *best = NULL;
    double least = INFINITY;
    for (choice *each = self->choices.items; each < self->choices.items + self->choices.count; each++) {
        if (self->order ? !each->rule.batch_invariant : each->rule.max_n != UINT32_MAX)
            continue;
        if (name_part && !strstr(self->data->kernels.items[each->rule.kernel].kernel->name, name_part))
            continue;
        double loss = loss_at_large_m(self, &each->rule, top_m / 4);
        best = loss < least ? each : best;
        least = fmin(least, loss);
    }
    if (!best)
        return false;
    best->rule = without_bounds(&best->rule);
    find_prospects(self, best, INFINITY);
    choose(self, best);
    return true;
}

/* What each call gets from the chosen kernels. */
static void pick_for_calls(const selection *self, prospect *picks) {
    for (size_t i = 0; i < self->chosen.count; i++) {
        for (size_t j = 0; j < self->chosen.items[i]->prospects.count; j++) {
            prospect each = self->chosen.items[i]->prospects.items[j];
            if (i == 0 || each.estimate_ns < picks[each.call].estimate_ns)
                picks[each.call] = each;
        }
    }
}

/* Adds the kernel that saves most, if any saves enough. */
static bool choose_next(selection *self) {
    prospect *picks = allocate(self->call_count, sizeof *picks);
    pick_for_calls(self, picks);
    choice *best = NULL;
    double most = SMALLEST_GAIN * (double)self->shapes.count;
    for (choice *each = self->choices.items; each < self->choices.items + self->choices.count; each++) {
        double gain = 0;
        for (size_t i = 0; i < each->prospects.count && !each->chosen; i++) {
            prospect offer = each->prospects.items[i];
            gain +=
                offer.estimate_ns < picks[offer.call].estimate_ns ? picks[offer.call].loss - offer.loss : 0;
        }
        best = gain > most ? each : best;
        most = fmax(most, gain);
    }
    free(picks);
    if (best)
        choose(self, best);
    return best;
}

static void fill(selection *self, size_t most_kernels) {
    while (self->chosen.count < most_kernels && choose_next(self))
        continue;
}

/* Early choices are compromises, which later ones make needless. So each in turn gives up its place to
 * whichever kernel then saves most. */
static void exchange(selection *self, size_t most_kernels) {
    for (size_t turns = self->chosen.count - 1; turns > 0 && self->chosen.count > 1; turns--) {
        choice **second = &self->chosen.items[1];
        (*second)->chosen = false;
        memmove((void *)second, (void *)(second + 1), (--self->chosen.count - 1) * sizeof(choice *));
        choose_next(self);
    }
    fill(self, most_kernels);
}

/* Tall tiles need large workspaces, so the first kernel leaves small Ms to the others where it can. */
static void raise_first_bound(const selection *self, rule_list *rules) {
    mxfp4_general own;
    make_rule(self, rules->items->kernel, 0, &own);
    rules->items->min_m =
        smaller(own.min_m, first_unserved_m(rules->items + 1, rules->count - 1, self->order));
}

rule_list select_kernels(const timings *data, const bool *training, const fitted_costs *costs,
                         selection_limits limits) {
    selection self = {.data = data, .training = training, .costs = costs, .order = invariant_order(data)};
    list_shapes(&self, limits.added_shapes);
    self.best_ns = allocate(self.call_count, sizeof *self.best_ns);
    find_best_times(&self);
    for (size_t i = 0; i < data->kernels.count; i++) {
        choice option = {0};
        if (!make_rule(&self, i, limits.fewest_timings, &option.rule))
            continue;
        lower_best_times(&self, &option.rule);
        APPEND(&self.choices, option);
    }
    for (size_t i = 0; i < self.choices.count; i++)
        find_prospects(&self, &self.choices.items[i], HOPELESS_RATIO);
    rule_list rules = {0};
    if (choose_first(&self, limits.largest)) {
        APPEND(&rules, self.chosen.items[0]->rule);
        fill(&self, limits.most_kernels);
        for (int pass = 0; pass < EXCHANGE_PASSES; pass++)
            exchange(&self, limits.most_kernels);
        for (size_t i = 1; i < self.chosen.count; i++)
            APPEND(&rules, self.chosen.items[i]->rule);
        raise_first_bound(&self, &rules);
    }
    for (size_t i = 0; i < self.choices.count; i++)
        free(self.choices.items[i].prospects.items);
    free(self.choices.items);
    free((void *)self.chosen.items);
    free(self.best_ns);
    free(self.shapes.items);
    return rules;
}

mxfp4_general *picked_rule(const timings *data, const fitted_costs *costs, const rule_list *rules,
                           const shape *size) {
    mxfp4_table table = {.kernels = costs->kernels,
                         .kernel_count = data->kernels.count,
                         .generals = rules->items,
                         .general_count = rules->count};
    const mxfp4_general *picked = mxfp4_pick_general(&table, data->compute_units, size);
    return picked ? rules->items + (picked - table.generals) : NULL;
}
