/* layer OPERATION TOKENS I H EXPERTS TOP_K ROUTING [PART]: makes one checked call of an expert layer, for the
 * simulator to count. Without PART it is the library's own choice; with it, the general kernel whose name has
 * PART runs. It prints the kernel's name, and how many tiles of that kernel's height the routing has. */
#include "archive_kernel.h"
#include "device.h"
#include "verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t operation_named(const char *wanted) {
    uint32_t all[MXFP4_MAX_OPERATIONS];
    for (size_t i = 0, count = mxfp4_list_operations(all); i < count; i++) {
        char name[MXFP4_OPERATION_NAME_BYTES];
        mxfp4_operation_name(all[i], name);
        if (strcmp(name, wanted) == 0)
            return all[i];
    }
    give_up("there is no such operation");
}

static routing_pattern routing_named(const char *wanted) {
    for (routing_pattern pattern = 0; pattern < ROUTING_PATTERN_COUNT; pattern++)
        if (strcmp(routing_name(pattern), wanted) == 0)
            return pattern;
    give_up("there is no such routing");
}

static uint32_t tile_height(const char *kernel) {
    for (size_t i = 0; i < mxfp4_builtin_table.kernel_count; i++)
        if (strcmp(mxfp4_builtin_table.kernels[i].name, kernel) == 0)
            return mxfp4_builtin_table.kernels[i].cost.tile_m;
    give_up("the archive lacks the kernel that ran");
}

static size_t count_tiles(const mxfp4_moe_args *args, uint32_t height) {
    size_t slots = (size_t)(args->tokens * args->top_k), rows[MXFP4_MAX_EXPERTS] = {0}, tiles = 0;
    int32_t *ids = malloc(slots * sizeof *ids);
    if (!ids || !device_download(ids, args->expert_ids, slots * sizeof *ids))
        give_up("cannot read the routing");
    for (size_t i = 0; i < slots; i++)
        if (ids[i] >= 0 && ids[i] < args->experts)
            tiles += rows[ids[i]]++ % height == 0;
    free(ids);
    return tiles;
}

int main(int argc, char **argv) {
    if (argc != 8 && argc != 9)
        give_up("usage: layer OPERATION TOKENS I H EXPERTS TOP_K ROUTING [PART]");
    problem_spec spec = {.operation = operation_named(argv[1]),
                         .m = strtoll(argv[2], NULL, 10),
                         .n = strtoll(argv[3], NULL, 10),
                         .k = strtoll(argv[4], NULL, 10),
                         .layer = {.experts = strtoll(argv[5], NULL, 10),
                                   .top_k = strtoll(argv[6], NULL, 10),
                                   .routing = routing_named(argv[7])}};
    mxfp4_single_table table;
    mxfp4_context *context = open_for_counting(argc == 9 ? find_general(argv[8]) : NULL, &table);
    problem *made = problem_create(&spec);
    if (!made)
        give_up(device_error());

    problem_call call;
    mxfp4_explanation explanation = {.size = sizeof explanation};
    mxfp4_status status = problem_prepare_call(made, context, spec.m, &call);
    if (status == MXFP4_OK)
        status = mxfp4_moe_explain(context, &call.moe, &explanation);
    if (status != MXFP4_OK)
        give_up(mxfp4_status_string(status));
    verdict result = verify_problem(made, context, spec.m, 1);
    if (result.outcome != OUTCOME_OK)
        give_up(result.reason);
    printf("%s %zu\n", explanation.kernel, count_tiles(&call.moe, tile_height(explanation.kernel)));
    problem_destroy(made);
    mxfp4_close(context);
    return 0;
}
