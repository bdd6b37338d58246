#include "verify.h"

#include "device.h"
#include "numbers.h"
#include "problem_state.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

verdict make_verdict(outcome result, const char *format, ...) {
    verdict made = {.outcome = result};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.reason, sizeof made.reason, format, arguments);
    va_end(arguments);
    return made;
}

verdict device_verdict(void) {
    return make_verdict(OUTCOME_FAULT, "%s", device_error());
}

verdict status_verdict(mxfp4_status status) {
    return make_verdict(status == MXFP4_ERROR_LAUNCH ? OUTCOME_FAULT : OUTCOME_REFUSED, "%s",
                        mxfp4_status_string(status));
}

static bool is_poison(const uint8_t *bytes, size_t count) {
    return !count || (bytes[0] == POISON && memcmp(bytes, bytes + 1, count - 1) == 0);
}

/* The sign of a zero is left open. */
static bool meets(expectation expected, unsigned type, double actual) {
    if (isnan(expected.value))
        return isnan(actual);
    return actual == decode_number(type, encode_number(type, expected.value)) ||
           (expected.tolerance > 0 && fabs(actual - expected.value) <= expected.tolerance);
}

static verdict check_row(problem *self, int64_t row, const uint8_t *c) {
    pool_choice a_row = operand_choice(&self->a, row);
    const uint8_t *rounded = self->spec.data == DATA_WIDE ? NULL : problem_rounded_row(self, a_row);
    if (rounded && memcmp(c, rounded, self->c_row_bytes) == 0)
        return (verdict){0};
    size_t element = self->c_row_bytes / self->spec.n;
    for (int64_t column = 0; column < self->spec.n; column++) {
        expectation expected = problem_expect(self, a_row, column);
        double actual = decode_number(self->c_type, load_element(self->c_type, c, column));
        if (meets(expected, self->c_type, actual))
            continue;
        if (is_poison(c + column * element, element))
            return make_verdict(OUTCOME_WRONG, "C[%" PRId64 ",%" PRId64 "] was not written", row, column);
        return make_verdict(OUTCOME_WRONG, "C[%" PRId64 ",%" PRId64 "] is %.9g, not %.9g (tolerance %.3g)",
                            row, column, actual, expected.value, expected.tolerance);
    }
    return (verdict){0};
}

/* `image` is C with its guards. */
static verdict check_output(problem *self, int64_t m, const uint8_t *image) {
    const uint8_t *c = image + self->c_offset;
    if (!is_poison(image, self->c_offset) || !is_poison(c + m * self->c_pitch, GUARD_BYTES))
        return make_verdict(OUTCOME_WRONG, "guard bytes around C were overwritten");
    for (int64_t row = 0; row < m; row++, c += self->c_pitch) {
        verdict result = check_row(self, row, c);
        if (result.outcome != OUTCOME_OK)
            return result;
        if (!is_poison(c + self->c_row_bytes, self->c_pitch - self->c_row_bytes))
            return make_verdict(OUTCOME_WRONG, "the padding after row %" PRId64 " of C was overwritten", row);
    }
    return (verdict){0};
}

static verdict run_over_poison(problem *self, mxfp4_context *context, const mxfp4_gemm_args *args,
                               uint8_t *image, size_t image_bytes) {
    uint8_t *guarded = (uint8_t *)args->workspace - GUARD_BYTES, guards[2 * GUARD_BYTES];
    if (!device_fill(self->c_memory, POISON, image_bytes, self->stream) ||
        !device_fill(guarded, POISON, args->workspace_bytes + sizeof guards, self->stream))
        return device_verdict();
    mxfp4_status status = mxfp4_gemm(context, args);
    if (!device_wait(self->stream))
        return device_verdict();
    if (status != MXFP4_OK)
        return status_verdict(status);
    if (!device_download(image, self->c_memory, image_bytes) ||
        !device_download(guards, guarded, GUARD_BYTES) ||
        !device_download(guards + GUARD_BYTES, guarded + GUARD_BYTES + args->workspace_bytes, GUARD_BYTES))
        return device_verdict();
    if (!is_poison(guards, sizeof guards))
        return make_verdict(OUTCOME_WRONG, "guard bytes around the workspace were overwritten");
    return (verdict){0};
}

verdict verify_gemm(problem *self, mxfp4_context *context, int64_t m, int runs) {
    mxfp4_gemm_args args;
    mxfp4_status status = problem_arguments(self, context, m, &args);
    if (status != MXFP4_OK)
        return status_verdict(status);
    size_t bytes = self->c_offset + m * self->c_pitch + GUARD_BYTES;
    uint8_t *first = host_allocate(runs > 1 ? 2 * bytes : bytes);
    if (!first)
        return device_verdict();
    verdict result = run_over_poison(self, context, &args, first, bytes);
    if (result.outcome == OUTCOME_OK)
        result = check_output(self, m, first);
    for (int run = 1; run < runs && result.outcome == OUTCOME_OK; run++) {
        result = run_over_poison(self, context, &args, first + bytes, bytes);
        if (result.outcome == OUTCOME_OK && memcmp(first, first + bytes, bytes) != 0)
            result = make_verdict(OUTCOME_WRONG, "a repeat run gave other bits");
    }
    free(first);
    return result;
}

verdict verify_spec(const problem_spec *spec, mxfp4_context *context) {
    problem *made = problem_create(spec);
    if (!made)
        return device_verdict();
    verdict result = verify_gemm(made, context, spec->m, 1);
    problem_destroy(made);
    return result;
}
