#include "verify.h"

#include "device.h"
#include "problem_kind.h"

#include <inttypes.h>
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

static size_t image_bytes(const problem *self, int64_t m) {
    return self->output.offset + m * self->output.pitch + GUARD_BYTES;
}

/* `image` is the output with its guards. */
static verdict check_output(problem *self, int64_t m, const uint8_t *image) {
    const uint8_t *rows = image + self->output.offset;
    const char *name = self->kind->output_name;
    size_t pitch = self->output.pitch, row_bytes = self->output.row_bytes;
    if (!is_poison(image, self->output.offset) || !is_poison(rows + m * pitch, GUARD_BYTES))
        return make_verdict(OUTCOME_WRONG, "guard bytes around %s were overwritten", name);
    for (int64_t row = 0; row < m; row++) {
        verdict result = self->kind->check_row(self, rows, row);
        if (result.outcome != OUTCOME_OK)
            return result;
        if (!is_poison(rows + row * pitch + row_bytes, pitch - row_bytes))
            return make_verdict(OUTCOME_WRONG, "the padding after row %" PRId64 " of %s was overwritten", row,
                                name);
    }
    return (verdict){0};
}

/* As a counter POISON is -1, which may do no harm. This is large, as a number of any type. */
enum { LARGE_FILL = 0x5A };

static bool poison_output(const problem *self, int64_t m) {
    if (!device_fill(self->output.memory, POISON, image_bytes(self, m), self->stream))
        return false;
    size_t input_bytes = (m - 1) * self->output.pitch + self->output.row_bytes;
    return !self->output.input ||
           (device_wait(self->stream) &&
            device_copy(self->output.memory + self->output.offset, self->output.input, input_bytes));
}

/* Leaves the first `bytes` of the output, from its guard on, in `image`. The workspace starts as `fill`. */
static verdict run_into(problem *self, mxfp4_context *context, int64_t m, uint8_t fill, uint8_t *image,
                        size_t bytes) {
    problem_call call;
    mxfp4_status status = problem_prepare_call(self, context, m, &call);
    if (status != MXFP4_OK)
        return status_verdict(status);
    uint8_t *guarded = self->workspaces[self->workspace_count - 1], guards[2 * GUARD_BYTES];
    if (!poison_output(self, m) ||
        !device_fill(guarded, POISON, self->workspace_bytes + sizeof guards, self->stream) ||
        (fill != POISON && self->workspace_bytes &&
         !device_fill(guarded + GUARD_BYTES, fill, self->workspace_bytes, self->stream)))
        return device_verdict();
    status = self->kind->run(context, &call);
    if (!device_wait(self->stream))
        return device_verdict();
    if (status != MXFP4_OK)
        return status_verdict(status);
    if (!device_download(image, self->output.memory, bytes) ||
        !device_download(guards, guarded, GUARD_BYTES) ||
        !device_download(guards + GUARD_BYTES, guarded + GUARD_BYTES + self->workspace_bytes, GUARD_BYTES))
        return device_verdict();
    if (!is_poison(guards, sizeof guards))
        return make_verdict(OUTCOME_WRONG, "guard bytes around the workspace were overwritten");
    return (verdict){0};
}

verdict verify_problem(problem *self, mxfp4_context *context, int64_t m, int runs) {
    size_t bytes = image_bytes(self, m);
    uint8_t *first = host_allocate(runs > 1 ? 2 * bytes : bytes);
    if (!first)
        return device_verdict();
    verdict result = run_into(self, context, m, POISON, first, bytes);
    if (result.outcome == OUTCOME_OK)
        result = check_output(self, m, first);
    for (int run = 1; run < runs && result.outcome == OUTCOME_OK; run++) {
        result = run_into(self, context, m, run % 2 ? LARGE_FILL : POISON, first + bytes, bytes);
        if (result.outcome == OUTCOME_OK && memcmp(first, first + bytes, bytes) != 0)
            result = make_verdict(OUTCOME_WRONG, "a repeat run gave other bits");
    }
    free(first);
    return result;
}

verdict verify_hostile_inputs(problem *self, mxfp4_context *context, int64_t m) {
    verdict result = {0};
    for (size_t way = 1; way < self->kind->hostile_ways && result.outcome == OUTCOME_OK; way++) {
        result = self->kind->turn_hostile(self, way) ? verify_problem(self, context, m, 1) : device_verdict();
        if (!self->kind->turn_hostile(self, 0) && result.outcome == OUTCOME_OK)
            result = device_verdict();
    }
    return result;
}

verdict digest_first_row(problem *self, mxfp4_context *context, int64_t m, uint64_t *digest) {
    size_t bytes = self->output.offset + self->output.row_bytes;
    uint8_t *image = host_allocate(bytes);
    if (!image)
        return device_verdict();
    verdict result = run_into(self, context, m, POISON, image, bytes);
    for (size_t i = self->output.offset; i < bytes; i++)
        *digest = scramble(*digest + image[i] + 1);
    free(image);
    return result;
}

verdict verify_spec(const problem_spec *spec, mxfp4_context *context) {
    problem *made = problem_create(spec);
    if (!made)
        return device_verdict();
    verdict result = verify_problem(made, context, spec->m, 1);
    problem_destroy(made);
    return result;
}
