#include "selection.h"

#include "catalog/general_file.h"
#include "input/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXCHANGE_PASSES = 3 };

/* A kernel's bounds take in the shapes where it was within this ratio of the best. */
static const float CLOSE_RATIO = 1.2F;

/* Where a kernel was not timed, it is taken to be this much slower than estimated. */
static const float DOUBT = 1.05F;

/* A slowdown of this much, as a logarithm, counts double: one large loss is worse than several small ones. */
static const float LARGE_SLOWDOWN = 0.1F;

static const float INVARIANT_WEIGHT = 0.1F;

/* A kernel must save at least this share of the time, in the mean over the shapes. */
static const double SMALLEST_GAIN = 1e-4;

/* A call is a shape, ordinary or batch-invariant: calls 2i and 2i + 1 are those of shape i. */
typedef struct prospect {
    float estimate_ns; /* infinite outside the kernel's bounds */
    float loss;
} prospect;

typedef struct choice {
    mxfp4_general rule;
    prospect *prospects; /* for each call */
    bool chosen;
} choice;

typedef struct selection {
    const timings *data;
    const bool *training;
    const fitted_costs *costs;
    const char *order; /* of batch-invariant calls; NULL where the operation has none */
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

static void find_prospects(const selection *self, choice *option) {
    const timings *data = self->data;
    for (size_t call = 0; call < self->call_count; call++) {
        shape size = data->shapes.items[call / 2].size;
        size.batch_invariant = call % 2;
        mxfp4_m_range range = mxfp4_general_range(&option->rule, &size);
        option->prospects[call] = (prospect){INFINITY, 0};
        if (size.m < range.first || size.m > range.last || isinf(self->best_ns[call]))
            continue;
        float estimate =
            mxfp4_estimate_call_ns(&self->costs->kernels[option->rule.kernel], data->compute_units, &size);
        float ns = timed_ns(&data->kernels.items[option->rule.kernel], call / 2);
        if (ns == 0)
            ns = DOUBT * fmaxf(estimate * self->costs->shape_factors[call / 2], self->best_ns[call]);
        float slowdown = logf(ns / self->best_ns[call]);
        option->prospects[call] = (prospect){estimate, slowdown * (1 + slowdown / LARGE_SLOWDOWN) *
                                                           (call % 2 ? INVARIANT_WEIGHT : 1)};
    }
}

static void choose(selection *self, choice *option) {
    option->chosen = true;
    APPEND(&self->chosen, option);
}

/* The first kernel has no bounds. It is the one that does best where M is largest, since it also serves every
 * M beyond, and since the estimates keep a tall tile away from few rows. */
static bool choose_first(selection *self) {
    uint32_t top_m = 0;
    for (size_t i = 0; i < self->data->shapes.count; i++)
        top_m = larger(top_m, self->data->shapes.items[i].size.m);
    choice *best = NULL, unbounded = {.prospects = allocate(self->call_count, sizeof(prospect))};
    double least = INFINITY;
    for (choice *each = self->choices.items; each < self->choices.items + self->choices.count; each++) {
        if (self->order ? !each->rule.batch_invariant : each->rule.max_n != UINT32_MAX)
            continue;
        unbounded.rule = unbounded_rule(each->rule.operation);
        unbounded.rule.kernel = each->rule.kernel;
        find_prospects(self, &unbounded);
        double loss = 0;
        for (size_t i = 0; i < self->data->shapes.count; i++)
            loss += self->data->shapes.items[i].size.m >= top_m / 4 ? unbounded.prospects[2 * i].loss : 0;
        best = loss < least ? each : best;
        least = fmin(least, loss);
    }
    free(unbounded.prospects);
    if (!best)
        return false;
    unbounded.rule.kernel = best->rule.kernel;
    unbounded.rule.batch_invariant = best->rule.batch_invariant;
    best->rule = unbounded.rule;
    find_prospects(self, best);
    choose(self, best);
    return true;
}

/* What each call gets from the chosen kernels. */
static void pick_for_calls(const selection *self, prospect *picks) {
    memcpy(picks, self->chosen.items[0]->prospects, self->call_count * sizeof *picks);
    for (size_t i = 1; i < self->chosen.count; i++)
        for (size_t call = 0; call < self->call_count; call++)
            if (self->chosen.items[i]->prospects[call].estimate_ns < picks[call].estimate_ns)
                picks[call] = self->chosen.items[i]->prospects[call];
}

/* Adds the kernel that saves most, if any saves enough. */
static bool choose_next(selection *self) {
    prospect *picks = allocate(self->call_count, sizeof *picks);
    pick_for_calls(self, picks);
    choice *best = NULL;
    double most = SMALLEST_GAIN * (double)self->data->shapes.count;
    for (choice *each = self->choices.items; each < self->choices.items + self->choices.count; each++) {
        double gain = 0;
        for (size_t call = 0; call < self->call_count && !each->chosen; call++)
            if (each->prospects[call].estimate_ns < picks[call].estimate_ns)
                gain += picks[call].loss - each->prospects[call].loss;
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
    selection self = {data, training, costs, invariant_order(data), .call_count = 2 * data->shapes.count};
    self.best_ns = allocate(self.call_count, sizeof *self.best_ns);
    find_best_times(&self);
    for (size_t i = 0; i < data->kernels.count; i++) {
        choice option = {0};
        if (!make_rule(&self, i, limits.fewest_timings, &option.rule))
            continue;
        option.prospects = allocate(self.call_count, sizeof(prospect));
        find_prospects(&self, &option);
        APPEND(&self.choices, option);
    }
    rule_list rules = {0};
    if (choose_first(&self)) {
        APPEND(&rules, self.chosen.items[0]->rule);
        fill(&self, limits.most_kernels);
        for (int pass = 0; pass < EXCHANGE_PASSES; pass++)
            exchange(&self, limits.most_kernels);
        for (size_t i = 1; i < self.chosen.count; i++)
            APPEND(&rules, self.chosen.items[i]->rule);
        raise_first_bound(&self, &rules);
    }
    for (size_t i = 0; i < self.choices.count; i++)
        free(self.choices.items[i].prospects);
    free(self.choices.items);
    free((void *)self.chosen.items);
    free(self.best_ns);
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
