/* Times each winner through the built archive, in alternation with what an untuned archive would run. */
#include "probe.h"

#include "context.h"
#include "operation.h"
#include "verify.h"

#include <math.h>
#include <stdio.h>

enum { TUNED, UNTUNED, SIDES, SAMPLES = 7, SAMPLE_US = 2000 };

static bool time_sides(problem *made, const probe_options *options, const device_facts *facts,
                       mxfp4_context *const contexts[SIDES], summary times[SIDES]) {
    cold_weights *weights = cold_weights_create(made, facts);
    stopwatch *watches[SIDES] = {0};
    double samples[SIDES][SAMPLES];
    int sample_count = facts->simulated ? 1 : SAMPLES;
    bool ok = weights != NULL;
    for (int side = 0; side < SIDES && ok; side++) {
        watches[side] = stopwatch_create(weights, contexts[side], problem_specification(made)->m,
                                         options->timing, facts->simulated ? 0 : SAMPLE_US);
        ok = watches[side] != NULL;
    }
    for (int i = 0; i < sample_count * SIDES && ok; i++)
        ok = stopwatch_sample(watches[i % SIDES], &samples[i % SIDES][i / SIDES]);
    for (int side = 0; side < SIDES; side++) {
        stopwatch_destroy(watches[side]);
        if (ok)
            times[side] = summarize(samples[side], sample_count);
    }
    cold_weights_destroy(weights);
    return ok;
}

static verdict bench_row(const mxfp4_row *row, const probe_options *options, const device_facts *facts,
                         mxfp4_context *const contexts[SIDES], summary times[SIDES]) {
    problem_spec spec = spec_of_row(row);
    problem *made = problem_create(&spec);
    verdict result = made ? (verdict){0} : device_verdict();
    for (int side = 0; side < SIDES && result.outcome == OUTCOME_OK; side++)
        result = verify_problem(made, contexts[side], spec.m, 1);
    if (result.outcome == OUTCOME_OK && !time_sides(made, options, facts, contexts, times))
        result = device_verdict();
    problem_destroy(made);
    return result;
}

static bool is_also_the_default(const mxfp4_row *row, const device_facts *facts) {
    const mxfp4_general *general =
        mxfp4_pick_general(&mxfp4_builtin_table, facts->info.compute_units, &row->shape);
    return general && general->kernel == row->kernel;
}

static int bench_rows(const probe_options *options, const device_facts *facts,
                      mxfp4_context *const contexts[SIDES]) {
    const mxfp4_table *table = &mxfp4_builtin_table;
    size_t step = options->limit ? (table->row_count + options->limit - 1) / options->limit : 1;
    double log_gains = 0;
    int timed = 0;
    printf(
        "\nThrough the archive, microseconds a call (%s timing, cold weights%s):\n%-22s %10s %8s %10s %6s  %s\n",
        timing_method_name(options->timing), facts->simulated ? "; simulated, not measurements" : "", "M,N,K",
        "table", "spread", "untuned", "gain", "operation");
    for (size_t i = 0; i < table->row_count; i += step) {
        const mxfp4_row *row = &table->rows[i];
        if (!row_is_live(contexts[TUNED], row))
            continue;
        char shape[MXFP4_SHAPE_TEXT_BYTES], operation[MXFP4_OPERATION_NAME_BYTES];
        mxfp4_sizes_text(&row->shape, ",", shape);
        mxfp4_operation_name(row->shape.operation, operation);
        summary times[SIDES] = {0};
        verdict result = bench_row(row, options, facts, contexts, times);
        if (result.outcome != OUTCOME_OK) {
            fprintf(stderr, "error: %s %s: %s\n", operation, shape, result.reason);
            return 1;
        }
        double gain = times[UNTUNED].median / times[TUNED].median;
        bool loses = !is_also_the_default(row, facts) &&
                     times[TUNED].median - times[UNTUNED].median >
                         fmax(times[TUNED].spread + times[UNTUNED].spread, 0.03 * times[UNTUNED].median);
        printf("%-22s %10.2f %8.2f %10.2f %5.2fx  %s%s%s\n", shape, times[TUNED].median, times[TUNED].spread,
               times[UNTUNED].median, gain, operation, row->shape.batch_invariant ? ", batch-invariant" : "",
               loses ? "  (slower here than untuned: retune it)" : "");
        log_gains += log(gain);
        timed++;
    }
    printf("%d of %zu rows timed; geometric mean gain %.3fx\n", timed, table->row_count,
           timed ? exp(log_gains / timed) : 1);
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
