/* The conformance suite over the built archive: the hardware, the quantiser, every kernel, then the table's
 * rows. */
#include "probe.h"

#include "conformance.h"
#include "integers.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* Rows were verified when they were tuned, so they get only the time that the kernels leave. A simulator
 * takes the small ones alone. */
enum { ROW_DEADLINE_SECONDS = 40, LARGEST_SIMULATED_PRODUCTS = 1 << 28 };

typedef struct tally {
    int passed, failed, skipped;
    bool device_lost;
} tally;

static void record(tally *totals, const char *subject, verdict result) {
    if (result.outcome == OUTCOME_OK) {
        totals->passed++;
        return;
    }
    printf("FAILED    %s: %s\n", subject, result.reason);
    totals->failed++;
    totals->device_lost = result.outcome == OUTCOME_FAULT;
}

/* False for a kernel that only quantises. A name ends in the N and K that are compiled in. */
static bool find_subject(const mxfp4_table *table, uint32_t kernel, conformance_subject *subject) {
    *subject = (conformance_subject){.kernel = &table->kernels[kernel]};
    for (size_t i = 0; i < table->general_count; i++)
        if (table->generals[i].kernel == kernel)
            subject->operation = table->generals[i].operation;
    for (size_t i = 0; i < table->row_count && !subject->operation; i++) {
        const mxfp4_row *row = &table->rows[i];
        if (row->kernel != kernel)
            continue;
        char suffix[32];
        snprintf(suffix, sizeof suffix, "_n%uk%u", row->shape.n, row->shape.k);
        bool fixed = strstr(subject->kernel->name, suffix) != NULL;
        *subject = (conformance_subject){subject->kernel, row->shape.operation, fixed ? row->shape.n : 0,
                                         fixed ? row->shape.k : 0};
    }
    return subject->operation != 0;
}

static verdict check_row(mxfp4_context *context, const mxfp4_row *row) {
    problem_spec spec = spec_of_row(row);
    problem *made = problem_create(&spec);
    verdict result = made ? verify_problem(made, context, spec.m, 1) : device_verdict();
    if (result.outcome == OUTCOME_OK && row->first_m < row->shape.m)
        result = verify_problem(made, context, larger(row->first_m, 1), 1);
    problem_destroy(made);
    return result;
}

/* An expert that no token chooses costs no product, but its three matrices must still be made. */
static bool is_slow_to_simulate(const mxfp4_shape *shape) {
    uint64_t matrices = larger((uint64_t)mxfp4_products_of(shape) * shape->m, 3 * (uint64_t)shape->experts);
    return (double)matrices * shape->n * shape->k > LARGEST_SIMULATED_PRODUCTS;
}

static void check_rows(const device_facts *facts, mxfp4_context *context, time_t start, tally *totals) {
    int left_out = 0;
    for (size_t i = 0; i < mxfp4_builtin_table.row_count && !totals->device_lost; i++) {
        const mxfp4_row *row = &mxfp4_builtin_table.rows[i];
        if (facts->simulated ? is_slow_to_simulate(&row->shape) : time(NULL) - start > ROW_DEADLINE_SECONDS) {
            left_out++;
            continue;
        }
        char subject[MXFP4_SHAPE_TEXT_BYTES + 4], sizes[MXFP4_SHAPE_TEXT_BYTES];
        snprintf(subject, sizeof subject, "row %s", mxfp4_sizes_text(&row->shape, ",", sizes));
        record(totals, subject, check_row(context, row));
    }
    if (left_out)
        printf("skipped   %d table rows at full size, to keep the check short\n", left_out);
    totals->skipped += left_out;
}

int probe_check(const probe_options *options, const device_facts *facts, mxfp4_context *context) {
    const mxfp4_table *table = &mxfp4_builtin_table;
    time_t start = time(NULL);
    tally totals = {0};
    printf("archive:  %zu kernels, %zu table rows\n", table->kernel_count, table->row_count);
    if (!check_assumptions(options->device, facts)) {
        puts("check: stopped, since this device does not do what the kernels rely on");
        return 1;
    }
    record(&totals, table->kernels[table->quantizer].name, check_quantizer(context, options->vectors));
    for (uint32_t i = 0; i < table->kernel_count && !totals.device_lost; i++) {
        conformance_subject subject;
        if (find_subject(table, i, &subject))
            record(&totals, subject.kernel->name,
                   check_kernel(options->device, &subject, CONFORMANCE_FULL, options->vectors));
    }
    check_rows(facts, context, start, &totals);
    if (totals.device_lost)
        puts("The device failed, so the check stopped there.");
    printf("check: %d passed, %d failed, %d skipped\n", totals.passed, totals.failed, totals.skipped);
    return totals.failed != 0;
}
