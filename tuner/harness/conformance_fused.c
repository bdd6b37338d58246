/* The quantiser's norm and gates. A case first runs with every array apart: the bf16 outputs must keep their
 * bounds against double precision, and the codes must be exactly those of y. It then runs in place, and must
 * repeat its bits. */
#include "conformance_cases.h"

#include "device.h"
#include "expert_reference.h"
#include "numbers.h"
#include "problem_kind.h"
#include "quantizer_output.h"
#include "random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From docs/quantizing.md: the relative error of y before it is rounded. */
static const double STEP_ERROR = 0x1p-16, SITU_ERROR = 0x1p-9;

typedef enum step { NORM, ADD_AND_NORM, GATE } step;

typedef struct fused_case {
    step step;
    bool keeps_y;             /* in the second run too */
    mxfp4_quantize_args args; /* without arrays and strides */
} fused_case;

/* SECOND is the residual, or up. */
enum { X, SECOND, WEIGHT, SUM, Y, ARRAYS };

typedef struct bf16_array {
    uint16_t *values;
    size_t stride, length;
} bf16_array;

static uint16_t *element(const bf16_array *array, size_t row, size_t column) {
    return array->values + row * array->stride + column;
}

static double value_at(const bf16_array *array, size_t row, size_t column) {
    return decode_number(TYPE_BF16, *element(array, row, column));
}

/* The norm's rows differ in size, from those that epsilon outweighs. A gate's values reach past its limits.
 */
static double random_input(const fused_case *test, int array, size_t row, uint64_t *state) {
    int exponent = test->step == GATE ? random_between(state, -8, 5)
                   : array == WEIGHT  ? 1
                                      : (int)(row * 7 % 32) - 12 + random_between(state, -3, 0);
    return ldexp(2 * random_fraction(state) - 1, exponent);
}

/* From row 2 on, as far as there are rows: zeros, and then one unusual value in each. */
static void add_unusual_rows(const fused_case *test, const bf16_array *arrays) {
    const double unusual[] = {NAN, INFINITY, -INFINITY, 0x1p70};
    size_t m = test->args.m, k = test->args.k;
    for (int array = X; array <= SECOND && m > 2; array++) {
        memset(element(&arrays[array], 2, 0), 0, 2 * k);
        for (size_t i = 0, row = 3 + 4 * array; i < 4 && row < m; i++, row++)
            *element(&arrays[array], row, scramble(row) % k) = encode_number(TYPE_BF16, unusual[i]);
    }
}

/* An input ends with its last row, so that a simulator sees any read past it. */
static bool make_arrays(const fused_case *test, bf16_array *arrays) {
    size_t k = test->args.k;
    uint64_t state = k;
    for (int array = 0; array < ARRAYS; array++) {
        size_t rows = array == WEIGHT ? 1 : test->args.m;
        size_t stride = k + (size_t)8 * (array == SECOND && test->step == GATE ? 1 : array + 1);
        size_t length = (rows - 1) * stride + k + (array >= SUM ? GUARD_BYTES / 2 : 0);
        arrays[array] = (bf16_array){host_allocate(2 * length), stride, length};
        if (!arrays[array].values)
            return false;
        memset(arrays[array].values, POISON, 2 * length);
        for (size_t i = 0; i < rows * k && array < SUM; i++)
            *element(&arrays[array], i / k, i % k) =
                encode_number(TYPE_BF16, random_input(test, array, i / k, &state));
    }
    add_unusual_rows(test, arrays);
    return true;
}

/* Which arrays get s and y; ARRAYS for none. */
typedef struct destinations {
    int sum, y;
} destinations;

static mxfp4_quantize_args point_at(const fused_case *test, const bf16_array *arrays, void *const *device,
                                    destinations to) {
    mxfp4_quantize_args args = test->args;
    args.x = device[X];
    args.x_stride = (int64_t)arrays[X].stride;
    args.up = test->step == GATE ? device[SECOND] : NULL;
    args.norm_weight = test->step == GATE ? NULL : device[WEIGHT];
    if (to.sum != ARRAYS) {
        args.residual = device[SECOND];
        args.residual_stride = (int64_t)arrays[SECOND].stride;
        args.residual_out = device[to.sum];
        args.residual_out_stride = (int64_t)arrays[to.sum].stride;
    }
    if (to.y != ARRAYS) {
        args.unquantized = device[to.y];
        args.unquantized_stride = (int64_t)arrays[to.y].stride;
    }
    return args;
}

/* Takes the rows of a destination from `after`, and then requires that nothing else has changed. */
static verdict take_rows(const fused_case *test, const bf16_array *array, bool written,
                         const uint16_t *after) {
    for (int64_t row = 0; row < test->args.m && written; row++)
        memcpy(element(array, row, 0), after + row * array->stride, 2 * test->args.k);
    return memcmp(array->values, after, 2 * array->length) == 0
               ? (verdict){0}
               : make_verdict(OUTCOME_WRONG, "it wrote outside the rows of its outputs");
}

/* Leaves in `arrays` what the call left on the device. */
static verdict run(mxfp4_context *context, const fused_case *test, const bf16_array *arrays, destinations to,
                   uint8_t **image) {
    void *device[ARRAYS] = {0};
    bool uploaded = true;
    for (int i = 0; i < ARRAYS && uploaded; i++) {
        device[i] = device_duplicate(arrays[i].values, 2 * arrays[i].length);
        uploaded = device[i] != NULL;
    }
    verdict result =
        uploaded ? run_quantizer(context, point_at(test, arrays, device, to), image) : device_verdict();
    for (int i = 0; i < ARRAYS && result.outcome == OUTCOME_OK; i++) {
        uint16_t *after = host_allocate(2 * arrays[i].length);
        result = after && device_download(after, device[i], 2 * arrays[i].length)
                     ? take_rows(test, &arrays[i], i == to.sum || i == to.y, after)
                     : device_verdict();
        free(after);
    }
    for (int i = 0; i < ARRAYS; i++)
        device_free(device[i]);
    return result;
}

/* Whether some value within the relative error of `exact` rounds to `actual`. */
static bool rounds_to(double exact, double error, double actual) {
    double a = round_to_type(TYPE_BF16, exact * (1 - error)),
           b = round_to_type(TYPE_BF16, exact * (1 + error));
    return isnan(exact) ? isnan(actual) : fmin(a, b) <= actual && actual <= fmax(a, b);
}

static double norm_factor(const fused_case *test, const bf16_array *sums, size_t row) {
    double squares = 0;
    for (int64_t column = 0; column < test->args.k; column++)
        squares += pow(value_at(sums, row, column), 2);
    return squares <= FLT_MAX ? 1 / sqrt(squares / (double)test->args.k + test->args.epsilon) : NAN;
}

static verdict check_row(const fused_case *test, const bf16_array *arrays, size_t row) {
    const mxfp4_quantize_args *args = &test->args;
    const layer_spec gate = {.gate = args->gate,
                             .gate_limit = args->gate_limit,
                             .gate_alpha = args->gate_alpha,
                             .up_limit = args->up_limit};
    const bf16_array *sums = &arrays[test->step == ADD_AND_NORM ? SUM : X];
    double factor = norm_factor(test, sums, row);
    for (int column = 0; column < args->k; column++) {
        double x = value_at(&arrays[X], row, column), second = value_at(&arrays[SECOND], row, column);
        double sum = value_at(sums, row, column), y = value_at(&arrays[Y], row, column);
        if (test->step == ADD_AND_NORM && !rounds_to(x + second, 0, sum))
            return make_verdict(OUTCOME_WRONG, "s[%zu, %d] is %g, not %g", row, column, sum, x + second);
        double exact = test->step == GATE ? reference_gate(&gate, x, second)
                                          : sum * factor * value_at(&arrays[WEIGHT], 0, column);
        if (!rounds_to(exact, args->gate == MXFP4_GATE_SITU ? SITU_ERROR : STEP_ERROR, y))
            return make_verdict(OUTCOME_WRONG, "y[%zu, %d] is %g, not %g", row, column, y, exact);
    }
    return (verdict){0};
}

static bool same_values(const fused_case *test, const bf16_array *a, const bf16_array *b) {
    for (int64_t row = 0; row < test->args.m; row++)
        if (memcmp(element(a, row, 0), element(b, row, 0), 2 * test->args.k) != 0)
            return false;
    return true;
}

static verdict check_run(mxfp4_context *context, const fused_case *test, const bf16_array *arrays,
                         destinations to) {
    uint8_t *image = NULL;
    verdict result = run(context, test, arrays, to, &image);
    if (result.outcome == OUTCOME_OK)
        result = compare_quantized(&test->args, image, arrays[Y].values, arrays[Y].stride);
    free(image);
    return result;
}

static verdict check_both_runs(mxfp4_context *context, const fused_case *test, const bf16_array *arrays) {
    bool adds = test->step == ADD_AND_NORM;
    verdict result = check_run(context, test, arrays, (destinations){adds ? SUM : ARRAYS, Y});
    for (int64_t row = 0; row < test->args.m && result.outcome == OUTCOME_OK; row++)
        result = check_row(test, arrays, row);
    destinations in_place = {!adds ? ARRAYS : test->keeps_y ? SECOND : X, test->keeps_y ? X : ARRAYS};
    if (result.outcome == OUTCOME_OK)
        result = check_run(context, test, arrays, in_place);
    if (result.outcome == OUTCOME_OK && ((adds && !same_values(test, &arrays[in_place.sum], &arrays[SUM])) ||
                                         (test->keeps_y && !same_values(test, &arrays[X], &arrays[Y]))))
        return make_verdict(OUTCOME_WRONG, "it gives other bits in place");
    return result;
}

verdict check_fused_steps(mxfp4_context *context) {
    static const char *const names[] = {[NORM] = "norm", [ADD_AND_NORM] = "add and norm", [GATE] = "gate"};
    static const fused_case cases[] = {
        {NORM, true, {.m = 7, .k = 32, .epsilon = 1e-5F}},
        {NORM, false, {.m = 2, .k = 8224, .epsilon = 1e-6F, .type = MXFP4_TYPE_FP8}},
        {NORM, false, {.m = 3, .k = 2048, .epsilon = 0.5F, .scale_rule = MXFP4_RULE_FLOOR}},
        {ADD_AND_NORM, true, {.m = 35, .k = 352, .epsilon = 1e-6F, .scale_layout = MXFP4_LAYOUT_PACKED}},
        {ADD_AND_NORM, false, {.m = 11, .k = 2880, .epsilon = 1e-5F, .type = MXFP4_TYPE_FP8}},
        {ADD_AND_NORM, true, {.m = 1, .k = MXFP4_MAX_NORM_K, .epsilon = 1e-6F}},
        {GATE, true, {.m = 35, .k = 288, .scale_layout = MXFP4_LAYOUT_PACKED}},
        {GATE, false, {.m = 2, .k = 4128, .type = MXFP4_TYPE_FP8, .scale_rule = MXFP4_RULE_FLOOR}},
        {GATE, false, {.m = 11, .k = 32, .gate = MXFP4_GATE_CLAMPED, .scale_rule = MXFP4_RULE_CEIL}},
        {GATE, true, {.m = 11, .k = 352, .gate = MXFP4_GATE_GPT_OSS, .type = MXFP4_TYPE_FP8}},
        {GATE, false, {.m = 2, .k = 352, .gate = MXFP4_GATE_GPT_OSS, .gate_limit = 3.3F, .gate_alpha = 0.7F}},
        {GATE, true, {.m = 11, .k = 352, .gate = MXFP4_GATE_SITU}},
        {GATE, false, {.m = 2, .k = 352, .gate = MXFP4_GATE_SITU, .gate_limit = 9.1F, .up_limit = 1.3F}}};
    for (const fused_case *test = cases; test < cases + sizeof cases / sizeof *cases; test++) {
        bf16_array arrays[ARRAYS] = {0};
        verdict result =
            make_arrays(test, arrays) ? check_both_runs(context, test, arrays) : device_verdict();
        for (int i = 0; i < ARRAYS; i++)
            free(arrays[i].values);
        if (result.outcome != OUTCOME_OK)
            return make_verdict(result.outcome, "%s of %d x %d: %s", names[test->step], (int)test->args.m,
                                (int)test->args.k, result.reason);
    }
    return (verdict){0};
}
