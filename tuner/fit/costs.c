/* Least squares on the logarithm of time, in three levels. One factor for each term corrects a family's own
 * formulas; further ones correct all its kernels that share a parameter's value; and then each kernel departs
 * from that as far as its own measurements warrant. So a kernel with few timings learns from those that are
 * like it. */
#include "costs.h"

#include "catalog/general_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALTERNATIONS = 4, STEPS = 5, HALVINGS = 5 };

/* Standard deviations, of logarithms. */
static const double MEASUREMENT_DEVIATION = 0.03, SHAPE_DEVIATION = 0.03;
static const double FAMILY_DEVIATION = 2, PARAMETER_DEVIATION = 0.1, KERNEL_DEVIATION = 0.1;

static const double DERIVATIVE_STEP = 0.02, LONGEST_STEP = 1;

/* A kernel that both is and seems slower than this, beside the best, is not going to be picked, and counts
 * for less. One that only seems fast is the very one that would be picked wrongly. */
static const double CLOSE_RATIO = 1.2;

static const double BORROWED_WEIGHT = 0.3;

typedef double vector[KERNEL_TERMS];

typedef struct regression {
    const timings *data;
    const bool *training;
    const float *shape_factors;
    const mxfp4_kernel *priors;
    const size_t *members; /* the kernels that share the unknowns, which are the logarithms of factors */
    size_t member_count;
    double deviation;
    bool trusts_priors; /* they are fitted already, so they tell where a kernel would be picked */
} regression;

static mxfp4_kernel scaled(mxfp4_kernel kernel, const vector logarithms) {
    for (size_t term = 0; term < KERNEL_TERMS; term++)
        *cost_term(&kernel, term) *= (float)exp(logarithms[term]);
    return kernel;
}

static float estimate_ns(const timings *data, const mxfp4_kernel *kernel, size_t shape_index) {
    return fmaxf(mxfp4_estimate_call_ns(kernel, data->compute_units, &data->shapes.items[shape_index].size),
                 1);
}

static double log_estimate(const timings *data, const mxfp4_kernel *kernel, size_t shape_index) {
    return logf(estimate_ns(data, kernel, shape_index));
}

static double weight_of(const timings *data, timing time, double expected_ns) {
    const timed_shape *where = &data->shapes.items[time.shape];
    double closeness = fmin(1, CLOSE_RATIO * where->best_ns / fmin(time.ns, expected_ns)),
           squared = closeness * closeness;
    return squared * squared * (where->borrowed ? BORROWED_WEIGHT : 1) /
           (MEASUREMENT_DEVIATION * MEASUREMENT_DEVIATION);
}

/* The loss is pseudo-Huber: quadratic for small errors and linear for outliers. This is its curvature's
 * divisor. */
static double softness(double error) {
    return hypot(1, error / MEASUREMENT_DEVIATION);
}

typedef struct normal_equations {
    vector matrix[KERNEL_TERMS], right;
} normal_equations;

static void add_equation(normal_equations *system, const vector slopes, double error, double weight) {
    for (size_t i = 0; i < KERNEL_TERMS; i++) {
        system->right[i] += weight * slopes[i] * error;
        for (size_t j = 0; j < KERNEL_TERMS && slopes[i] != 0; j++)
            system->matrix[i][j] += weight * slopes[i] * slopes[j];
    }
}

static void differentiate(const timings *data, mxfp4_kernel *kernel, size_t shape_index, double at,
                          vector slopes) {
    for (size_t term = 0; term < KERNEL_TERMS; term++) {
        float *value = cost_term(kernel, term), before = *value;
        *value *= (float)(1 + DERIVATIVE_STEP);
        slopes[term] = before > 0 ? (log_estimate(data, kernel, shape_index) - at) / DERIVATIVE_STEP : 0;
        *value = before;
    }
}

/* Also fills `system`, where there is one, for a Gauss-Newton step from there. */
static double loss_at(const regression *task, const vector unknowns, normal_equations *system) {
    const timings *data = task->data;
    double loss = 0, stiffness = pow(task->deviation, -2);
    for (size_t term = 0; term < KERNEL_TERMS; term++) {
        vector slopes = {0};
        slopes[term] = 1;
        loss += stiffness * unknowns[term] * unknowns[term] / 2;
        if (system)
            add_equation(system, slopes, -unknowns[term], stiffness);
    }
    for (size_t i = 0; i < task->member_count; i++) {
        const timed_kernel *timed = &data->kernels.items[task->members[i]];
        const mxfp4_kernel *prior = &task->priors[task->members[i]];
        mxfp4_kernel kernel = scaled(*prior, unknowns);
        for (const timing *time = timed->timings.items; time < timed->timings.items + timed->timings.count;
             time++) {
            if (!task->training[time->shape])
                continue;
            double estimate = log_estimate(data, &kernel, time->shape);
            double weight = weight_of(data, *time,
                                      task->trusts_priors ? estimate_ns(data, prior, time->shape) : INFINITY);
            double error = logf(time->ns / task->shape_factors[time->shape]) - estimate;
            loss += weight * pow(MEASUREMENT_DEVIATION, 2) * (softness(error) - 1);
            if (!system)
                continue;
            vector slopes;
            differentiate(data, &kernel, time->shape, estimate, slopes);
            add_equation(system, slopes, error, weight / softness(error));
        }
    }
    return loss;
}

/* Leaves the solution in `right`. The matrix is positive definite, so it needs no pivoting. */
static void solve(normal_equations *system) {
    for (size_t pivot = 0; pivot < KERNEL_TERMS; pivot++) {
        for (size_t row = 0; row < KERNEL_TERMS; row++) {
            double factor = row == pivot ? 0 : system->matrix[row][pivot] / system->matrix[pivot][pivot];
            for (size_t column = pivot; column < KERNEL_TERMS; column++)
                system->matrix[row][column] -= factor * system->matrix[pivot][column];
            system->right[row] -= factor * system->right[pivot];
        }
    }
    for (size_t row = 0; row < KERNEL_TERMS; row++)
        system->right[row] /= system->matrix[row][row];
}

/* Returns whether the loss fell. */
static bool take_step(const regression *task, vector unknowns) {
    normal_equations system = {0};
    double loss = loss_at(task, unknowns, &system), longest = LONGEST_STEP;
    solve(&system);
    for (size_t term = 0; term < KERNEL_TERMS; term++)
        longest = fmax(longest, fabs(system.right[term]));
    for (int halving = 0; halving < HALVINGS; halving++) {
        vector moved;
        for (size_t term = 0; term < KERNEL_TERMS; term++)
            moved[term] = unknowns[term] + ldexp(system.right[term] * LONGEST_STEP / longest, -halving);
        if (loss_at(task, moved, NULL) >= loss)
            continue;
        for (size_t term = 0; term < KERNEL_TERMS; term++)
            unknowns[term] = moved[term];
        return true;
    }
    return false;
}

static void regress(const regression *task, int steps, vector unknowns) {
    while (steps-- > 0 && take_step(task, unknowns))
        continue;
}

/* Scales the priors of a family's kernels: of all where `parameter_index` is negative, or else of those that
 * have that value. */
static void correct_group(regression task, const family *owner, int parameter_index, uint32_t value,
                          mxfp4_kernel *priors) {
    ARRAY_OF(size_t) members = {0};
    for (size_t i = 0; i < task.data->kernels.count; i++) {
        const point *at = &task.data->kernels.items[i].kernel->at;
        if (at->family == owner && (parameter_index < 0 || at->values[parameter_index] == value))
            APPEND(&members, i);
    }
    task.members = members.items;
    task.member_count = members.count;
    task.deviation = parameter_index < 0 ? FAMILY_DEVIATION : PARAMETER_DEVIATION;
    task.trusts_priors = parameter_index >= 0;
    vector unknowns = {0};
    regress(&task, parameter_index < 0 ? ALTERNATIONS * STEPS : STEPS, unknowns);
    for (size_t i = 0; i < members.count; i++)
        priors[members.items[i]] = scaled(priors[members.items[i]], unknowns);
    free(members.items);
}

static void correct_families(regression task, mxfp4_kernel *priors) {
    for (size_t index = 0; index < task.data->catalog->families.count; index++) {
        const family *owner = task.data->catalog->families.items[index];
        correct_group(task, owner, -1, 0, priors);
        for (size_t i = 0; i < owner->parameter_count; i++)
            for (size_t j = 0; j < owner->parameters[i].value_count && (int)i != owner->fixed_shape; j++)
                correct_group(task, owner, (int)i, owner->parameters[i].values[j], priors);
    }
}

static float *unit_factors(const timings *data) {
    float *factors = allocate(data->shapes.count, sizeof *factors);
    for (size_t i = 0; i < data->shapes.count; i++)
        factors[i] = 1;
    return factors;
}

void correct_costs(const timings *data, mxfp4_kernel *costs) {
    bool *training = memset(allocate(data->shapes.count, sizeof(bool)), true, data->shapes.count);
    float *factors = unit_factors(data);
    regression task = {.data = data, .training = training, .shape_factors = factors, .priors = costs};
    correct_families(task, costs);
    free(factors);
    free(training);
}

static void fit_shape_factors(const timings *data, const bool *training, fitted_costs *costs) {
    struct {
        double errors, weights;
    } *sums = allocate(data->shapes.count, sizeof *sums);
    for (size_t i = 0; i < data->kernels.count; i++) {
        for (size_t j = 0; j < data->kernels.items[i].timings.count; j++) {
            timing time = data->kernels.items[i].timings.items[j];
            double error = logf(time.ns) - log_estimate(data, &costs->kernels[i], time.shape);
            double weight =
                weight_of(data, time, INFINITY) / softness(error - logf(costs->shape_factors[time.shape]));
            sums[time.shape].errors += weight * error;
            sums[time.shape].weights += weight;
        }
    }
    for (size_t i = 0; i < data->shapes.count; i++)
        if (training[i])
            costs->shape_factors[i] =
                (float)exp(sums[i].errors / (sums[i].weights + pow(SHAPE_DEVIATION, -2)));
    free(sums);
}

fitted_costs fit_costs(const timings *data, const bool *training) {
    size_t count = data->kernels.count;
    fitted_costs costs = {allocate(count, sizeof(mxfp4_kernel)), unit_factors(data)};
    mxfp4_kernel *priors = allocate(count, sizeof *priors);
    vector *departures = allocate(count, sizeof *departures);
    for (size_t i = 0; i < count; i++)
        priors[i] = data->kernels.items[i].kernel->kernel;
    regression task = {data, training, costs.shape_factors, priors, NULL, 1, KERNEL_DEVIATION, true};
    correct_families(task, priors);
    for (int round = 0; round < ALTERNATIONS; round++) {
        for (size_t i = 0; i < count; i++) {
            task.members = &i;
            regress(&task, STEPS, departures[i]);
            costs.kernels[i] = scaled(priors[i], departures[i]);
        }
        fit_shape_factors(data, training, &costs);
    }
    free(departures);
    free(priors);
    return costs;
}

void fitted_costs_free(fitted_costs *costs) {
    free(costs->kernels);
    free(costs->shape_factors);
}
