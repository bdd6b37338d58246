/* mxfp4-tune survey: from a config to the journal that `fit` needs. */
#include "search/survey.h"

#include "catalog/compile.h"
#include "commands.h"
#include "store/result_store.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>

/* One config serves every target, so operations without a general kernel are left out rather than refused. */
static void keep_wanted_shapes(config *settings) {
    const catalog *target = settings->catalog;
    size_t kept = 0;
    for (size_t i = 0; i < settings->shapes.count; i++) {
        shape size = settings->shapes.items[i];
        if (wants_operation(settings->given, size.operation) &&
            default_kernel(target, &size, target->compute_units))
            settings->shapes.items[kept++] = size;
    }
    if (!kept)
        fatal("%s has no shape of those operations that %s has kernels for", settings->path, target_name());
    settings->shapes.count = kept;
}

int command_survey(const catalog *target, const options *given) {
    double start = seconds_now();
    char *usual = format_string("%s/configs/survey.lua", source_root());
    options completed = *given;
    if (!given->operands.count)
        completed.operands = (word_list){(const char **)&usual, 1, 1};
    config settings = load_config(target, &completed);
    settings.search = SEARCH_GUIDED;
    if (!settings.trials)
        settings.trials = SURVEY_TRIALS;
    keep_wanted_shapes(&settings);
    const char *folder = table_folder(given->out);
    device_worker device = open_first_device(&settings);
    const device_facts facts = device.runner.greeting.facts;
    if (facts.simulated)
        fatal("%s is simulated, and a survey needs real times", facts.info.name);
    lock_folder(folder);
    result blank = blank_device_row(&settings, &facts);
    device.setup = setup_hash(&blank);
    note("Surveying %zu shape%s for %s on %s", settings.shapes.count, plural(settings.shapes.count),
         target_name(), facts.info.name);
    start_compilers((int)given->jobs, !target_is_host());
    catch_interruptions();
    size_t count = survey_shapes(&device, folder, start);
    stop_compilers();
    worker_stop(&device.runner);
    if (device.state == DEVICE_LOST && !interrupted)
        note("The device was lost: %s", device.trouble.message);
    printf("%zu timing%s added to %s/journal.csv; `mxfp4-tune fit --out %s` chooses the general kernels\n",
           count, plural(count), folder, folder);
    config_free(&settings);
    free(usual);
    return interrupted ? INTERRUPTED_STATUS : device.state == DEVICE_LOST;
}
