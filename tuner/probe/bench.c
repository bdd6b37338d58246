/* Times each winner through the built archive, in alternation with what an untuned archive would run. */
#include "probe.h"

#include "context.h"
#include "gain.h"
#include "operation.h"
#include "verify.h"

#include <math.h>
#include <stdio.h>

enum { TUNED, UNTUNED, SIDES, SAMPLE_US = 1000, ATTEMPTS = 3 };

/* Each side goes first as often as second. */
static bool sample_in_turn(stopwatch *const watches[SIDES], int count, double samples[SIDES][GAIN_SAMPLES]) {
    for (int i = 0; i < count * SIDES; i++) {
        int side = (i + i / SIDES) % SIDES;
        if (!stopwatch_sample(watches[side], &samples[side][i / SIDES]))
            return false;
    }
    return true;
}

static bool time_sides(problem *made, const probe_options *options, const device_facts *facts,
                       mxfp4_context *const contexts[SIDES], gain *found) {
    cold_weights *weights = cold_weights_create(made, facts);
    stopwatch *watches[SIDES] = {0};
    double samples[SIDES][GAIN_SAMPLES] = {0};
    bool ok = weights != NULL;
    for (int side = 0; side < SIDES && ok; side++) {
        watches[side] = stopwatch_create(weights, contexts[side], problem_specification(made)->m,
                                         options->timing, facts->simulated ? 0 : SAMPLE_US);
        ok = watches[side] != NULL;
    }
    if (ok && facts->simulated) {
        ok = sample_in_turn(watches, 1, samples);
        *found =
            (gain){{samples[TUNED][0], 0}, {samples[UNTUNED][0], 0}, samples[UNTUNED][0] / samples[TUNED][0]};
    }
    for (int attempt = 0; attempt < ATTEMPTS && ok && found->ratio == 0; attempt++) {
        ok = sample_in_turn(watches, GAIN_SAMPLES, samples);
        *found = measure_gain(samples[TUNED], samples[UNTUNED]);
    }
    for (int side = 0; side < SIDES; side++)
        stopwatch_destroy(watches[side]);
    cold_weights_destroy(weights);
    return ok;
}

static verdict bench_row(const mxfp4_row *row, const probe_options *options, const device_facts *facts,
                         mxfp4_context *const contexts[SIDES], gain *found) {
    problem_spec spec = spec_of_row(row);
    problem *made = problem_create(&spec);
    verdict result = made ? (verdict){0} : device_verdict();
    for (int side = 0; side < SIDES && result.outcome == OUTCOME_OK; side++)
        result = verify_problem(made, contexts[side], spec.m, 1);
    if (result.outcome == OUTCOME_OK && !time_sides(made, options, facts, contexts, found))
        result = device_verdict();
    problem_destroy(made);
    return result;
}

static bool is_also_the_default(const mxfp4_row *row, const device_facts *facts) {
    const mxfp4_general *general =
        mxfp4_pick_general(&mxfp4_builtin_table, facts->info.compute_units, &row->shape);
    return general && general->kernel == row->kernel;
}

static void print_row(const mxfp4_row *row, const char *sizes, const char *operation, const gain *found,
                      bool same_kernel) {
    char ratio[16] = "noisy";
    if (found->ratio > 0)
        snprintf(ratio, sizeof ratio, "%.2fx", found->ratio);
    bool loses = found->ratio > 0 && found->ratio < 0.97;
    printf("%-24s %10.2f %8.2f %10.2f %6s  %s%s%s\n", sizes, found->tuned.median, found->tuned.spread,
           found->untuned.median, ratio, operation, row->shape.batch_invariant ? ", batch-invariant" : "",
           same_kernel ? "  (the general kernel)"
           : loses     ? "  (slower here than untuned: retune it)"
                       : "");
}

/* A mean of the quiet rows alone would pass for that of the table. */
static void print_mean(int timed, int noisy, double log_gains) {
    printf("%d of %zu rows timed; ", timed, mxfp4_builtin_table.row_count);
    if (noisy)
        printf("%d too noisy to state a gain: repeat `mxfp4-tune bench` when the machine is idle\n", noisy);
    else
        printf("geometric mean gain %.3fx\n", timed ? exp(log_gains / timed) : 1);
}

static int bench_rows(const probe_options *options, const device_facts *facts,
                      mxfp4_context *const contexts[SIDES]) {
    const mxfp4_table *table = &mxfp4_builtin_table;
    size_t step = options->limit ? (table->row_count + options->limit - 1) / options->limit : 1;
    double log_gains = 0;
    int timed = 0, noisy = 0;
    printf(
        "\nThrough the archive, microseconds a call (%s timing, cold weights%s):\n%-24s %10s %8s %10s %6s  %s\n",
        timing_method_name(options->timing), facts->simulated ? "; simulated, not measurements" : "", "shape",
        "table", "spread", "untuned", "gain", "operation");
    for (size_t i = 0; i < table->row_count; i += step) {
        const mxfp4_row *row = &table->rows[i];
        if (!row_is_live(contexts[TUNED], row))
            continue;
        gain found = {0};
        verdict result = bench_row(row, options, facts, contexts, &found);
        char sizes[MXFP4_SHAPE_TEXT_BYTES], operation[MXFP4_OPERATION_NAME_BYTES];
        mxfp4_sizes_text(&row->shape, ",", sizes);
        mxfp4_operation_name(row->shape.operation, operation);
        if (result.outcome != OUTCOME_OK) {
            fprintf(stderr, "error: %s %s: %s\n", operation, sizes, result.reason);
            return 1;
        }
        bool same_kernel = is_also_the_default(row, facts);
        if (same_kernel)
            found.ratio = 1;
        print_row(row, sizes, operation, &found, same_kernel);
        log_gains += found.ratio > 0 ? log(found.ratio) : 0;
        noisy += found.ratio == 0;
        timed++;
    }
    print_mean(timed, noisy, log_gains);
    return 0;
}

int probe_bench(const probe_options *options, const device_facts *facts, mxfp4_context *context) {
    mxfp4_table without_rows = mxfp4_builtin_table;
    without_rows.row_count = 0;
    mxfp4_context *contexts[SIDES] = {[TUNED] = context};
    mxfp4_status status = mxfp4_open_table(options->device, &without_rows, &contexts[UNTUNED]);
    if (status != MXFP4_OK) {
        fprintf(stderr, "error: %s\n", mxfp4_status_string(status));
        return 1;
    }
    int exit_status = bench_rows(options, facts, contexts);
    mxfp4_close(contexts[UNTUNED]);
    return exit_status;
}
