/* mxfp4-tune compile: fills the cache, so that a tune elsewhere spends its time on the device. */
#include "catalog/compile.h"
#include "commands.h"
#include "search/candidates.h"
#include "store/layout.h"
#include "support/map.h"

#include <stdio.h>

typedef struct tally {
    map seen;
    size_t passed, gated, failed;
} tally;

static void count_kernel(tally *counts, configuration *kernel, const resources *limits) {
    if (map_get(&counts->seen, kernel->name))
        return;
    map_put(&counts->seen, kernel->name, counts);
    const compiled *code = compile(kernel);
    failure why;
    if (code->error) {
        note("%s does not compile: %s", kernel->name, code->error);
        counts->failed++;
    } else if (passes_gate(code, limits, &why)) {
        counts->passed++;
    } else {
        counts->gated++;
    }
}

static void compile_batch(tally *counts, const config *settings, const batch *planned) {
    size_t most = settings->given->trials ? settings->given->trials : SIZE_MAX;
    const general_set *generals = general_kernels(settings->catalog, planned->sets[0].size.operation);
    for (size_t i = 0; i < generals->kernels.count; i++)
        request_compilation(generals->kernels.items[i], COMPILE_LATER);
    for (size_t i = 0; i < planned->count; i++)
        prefetch_candidates(&planned->sets[i], most);
    for (size_t i = 0; i < generals->kernels.count; i++)
        count_kernel(counts, generals->kernels.items[i], &settings->limits);
    for (const candidate_set *all = planned->sets; all < planned->sets + planned->count; all++)
        for (size_t i = 0; i < all->candidates.count; i++)
            if (all->candidates.items[i].kernel->build) /* it was asked for */
                count_kernel(counts, all->candidates.items[i].kernel, &settings->limits);
}

/* The kernels that every archive holds. */
static void compile_bare_table(tally *counts, const config *settings) {
    table_layout table = lay_out_table(settings->catalog, &(result_list){0});
    for (size_t i = 0; i < table.kernels.count; i++)
        request_compilation(table.kernels.items[i], COMPILE_LATER);
    for (size_t i = 0; i < table.kernels.count; i++)
        count_kernel(counts, table.kernels.items[i], &settings->limits);
    table_layout_free(&table);
}

int command_compile(const catalog *target, const options *given) {
    config settings = load_config(target, given);
    const shape_list *shapes = &settings.shapes;
    require_defaults(target, shapes);
    start_compilers((int)given->jobs, false);
    tally counts = {0};
    compile_bare_table(&counts, &settings);
    for (size_t done = 0; done < shapes->count;) {
        size_t length = batch_length(shapes->items + done, shapes->count - done);
        batch *planned = plan_batch(&settings, shapes->items + done, length, target->compute_units);
        compile_batch(&counts, &settings, planned);
        batch_free(planned);
        done += length;
        note("[%zu/%zu] %zu kernels so far", done, shapes->count,
             counts.passed + counts.gated + counts.failed);
    }
    stop_compilers();
    printf("%zu kernels are ready, %zu fail the gate, %zu do not compile\n", counts.passed, counts.gated,
           counts.failed);
    map_free(&counts.seen, NULL);
    config_free(&settings);
    return counts.failed != 0;
}
