/* Estimates kernels' times on an MI355X with the simulator's clock: see docs/gfx950-estimate.md. */
#include "catalog/compile.h"
#include "device.h"
#include "estimated_call.h"
#include "support/system.h"

#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: estimate.sh [OPTION]... SHAPE...\n"
    "Estimates a kernel's time on an MI355X. A shape is M,N,K or TOKENS,INTERMEDIATE,HIDDEN,EXPERTS,TOP_K.\n\n"
    "  --operation NAME  default: w4a4; `quantize` is mxfp4_quantize on M x K\n"
    "  --kernel NAME     in place of the general kernel; may be repeated. With a *, all that match and suit\n"
    "  --trials N        of each family's matches, only the N that the cost model likes best (default: 8)\n"
    "  --copies N        the call is repeated in turn on N sets of buffers (default: nothing is cached)\n"
    "  --csv             a line for each kernel and shape, without the breakdown\n";

typedef struct {
    uint32_t operation;
    bool quantizer, csv;
    ARRAY_OF(const char *) kernels;
    uint64_t trials, copies;
} request;

typedef struct {
    configuration *kernel;
    float cost;
} candidate;

typedef ARRAY_OF(candidate) candidates;

static request read_request(int argc, char **argv) {
    static const struct option options[] = {{"operation", required_argument, NULL, 'o'},
                                            {"kernel", required_argument, NULL, 'k'},
                                            {"trials", required_argument, NULL, 't'},
                                            {"copies", required_argument, NULL, 'c'},
                                            {"csv", no_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    request given = {.operation = OP_W4A4, .trials = 8, .copies = COLD_BUFFERS};
    failure why;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            given.quantizer = strcmp(optarg, "quantize") == 0;
            if (!given.quantizer && !find_operation(optarg, &given.operation, &why))
                fatal("--operation: %s", why.message);
            break;
        case 'k': APPEND(&given.kernels, optarg); break;
        case 't':
        case 'c':
            if (!parse_integer(optarg, 1, INT32_MAX, option == 't' ? &given.trials : &given.copies))
                fatal("--%s takes a positive integer, not '%s'", option == 't' ? "trials" : "copies", optarg);
            break;
        case 'v': given.csv = true; break;
        case 'h': fputs(usage, stdout), exit(0);
        default: exit(2);
        }
    }
    if (optind == argc)
        fputs(usage, stderr), exit(2);
    return given;
}

static shape read_shape(const char *word, uint32_t operation) {
    uint64_t sizes[MXFP4_FIELD_COUNT];
    size_t count = 0;
    char *copy = copy_string(word);
    for (char *rest = copy; rest; count++)
        if (count == COUNT_OF(sizes) || !parse_integer(strsep(&rest, ",x"), 0, INT32_MAX, &sizes[count]))
            fatal("'%s' is not a shape such as 16,2112,7168", word);
    free(copy);
    shape size = {0};
    failure why;
    if (!make_shape_of_sizes(sizes, count, &size, &why))
        fatal("%s: %s", word, why.message);
    size.operation = operation_for(shape_kind(&size), operation);
    if (!size.operation)
        fatal("%s does not serve a shape such as %s", operation_name(operation), word);
    return size;
}

static int by_cost(const void *a, const void *b) {
    const candidate *left = a, *right = b;
    return left->cost != right->cost ? ORDER_OF(left->cost, right->cost)
                                     : strcmp(left->kernel->name, right->kernel->name);
}

static bool matches_pattern(const request *given, const char *name) {
    for (size_t i = 0; i < given->kernels.count; i++)
        if (strchr(given->kernels.items[i], '*') && fnmatch(given->kernels.items[i], name, 0) == 0)
            return true;
    return false;
}

static configuration *named_kernel(const catalog *target, const char *name, const shape *size) {
    failure why;
    configuration *kernel = find_configuration(target, name, size->operation, &why);
    if (!kernel)
        fatal("%s has no kernel %s: %s", operation_name(size->operation), name, why.message);
    if (kernel->fixed_n && (kernel->fixed_n != size->n || kernel->fixed_k != size->k))
        fatal("%s is compiled for another N and K", name);
    return kernel;
}

static void add_matches(const catalog *target, const request *given, const shape *size, candidates *chosen) {
    const point_list *points = legal_points(target, size->operation);
    bool *suits = allocate(points->count, sizeof *suits);
    mark_suitable(target, size, CHIP_CUS, suits);
    for (size_t f = 0; f < target->families.count; f++) {
        candidates matches = {0};
        for (size_t i = 0; i < points->count; i++) {
            char name[KERNEL_NAME_BYTES];
            if (!suits[i] || points->items[i].family != target->families.items[f])
                continue;
            name_configuration(&points->items[i], size->n, size->k, name);
            if (!matches_pattern(given, name))
                continue;
            configuration *kernel = named_kernel(target, name, size);
            APPEND(&matches, (candidate){kernel, mxfp4_estimate_call_ns(&kernel->kernel, CHIP_CUS, size)});
        }
        SORT(&matches, by_cost);
        for (size_t i = 0; i < matches.count && i < given->trials; i++)
            APPEND(chosen, matches.items[i]);
        free(matches.items);
    }
    free(suits);
}

static candidates choose_kernels(const catalog *target, const request *given, const shape *size) {
    candidates chosen = {0};
    configuration *usual = given->quantizer ? target->quantizer : default_kernel(target, size, CHIP_CUS);
    if (usual && (given->quantizer || !given->kernels.count)) {
        APPEND(&chosen, (candidate){usual, 0});
        return chosen;
    }
    for (size_t i = 0; i < given->kernels.count; i++)
        if (!strchr(given->kernels.items[i], '*'))
            APPEND(&chosen, (candidate){named_kernel(target, given->kernels.items[i], size), 0});
    if (chosen.count < given->kernels.count)
        add_matches(target, given, size, &chosen);
    return chosen;
}

static void print_times(const char *title, const char *const *names, const double *ns, int count) {
    const char *separator = "";
    printf("    %s", title);
    for (int i = 0; i < count; i++)
        if (ns[i] >= 5)
            printf("%s %s %.2f", separator, names[i], ns[i] / 1000), separator = ",";
    putchar('\n');
}

static void print_breakdown(const estimated_call *call) {
    const mxfp4_kernel *kernel = &call->kernel->kernel;
    for (uint32_t i = 0; i < kernel->launch_count && i < (uint32_t)call->launch_count; i++) {
        const launch_estimate *estimate = &call->launches[i].estimate;
        const char *suffix = kernel->launches[i].symbol + strlen(call->kernel->name);
        printf("  %s: %.2f us at %.2f GHz; %" PRIu64 " workgroups (%" PRIu64
               " idle) of %u waves, %u fit a CU\n",
               *suffix ? suffix + 1 : "main launch", estimate->ns / 1000, estimate->ghz,
               call->launches[i].workgroups, call->launches[i].idle_workgroups, call->launches[i].waves,
               call->launches[i].resident);
        print_times("spent:", activity_names, estimate->spent_ns, SPENT_KINDS);
        print_times("limits:", limit_names, estimate->limit_ns, LIMIT_KINDS);
    }
    if ((uint32_t)call->launch_count > kernel->launch_count)
        printf("  and %u launches on further slabs\n", (uint32_t)call->launch_count - kernel->launch_count);
}

static int by_time(const void *a, const void *b) {
    const estimated_call *left = a, *right = b;
    return left->ns != right->ns ? ORDER_OF(left->ns, right->ns)
                                 : strcmp(left->kernel->name, right->kernel->name);
}

static void estimate_shape(const catalog *target, const request *given, const shape *size) {
    char name[SHAPE_NAME_BYTES];
    candidates chosen = choose_kernels(target, given, size);
    ARRAY_OF(estimated_call) calls = {0};
    for (size_t i = 0; i < chosen.count; i++)
        request_compilation(chosen.items[i].kernel, COMPILE_NOW);
    for (size_t i = 0; i < chosen.count; i++) {
        configuration *kernel = chosen.items[i].kernel;
        failure why;
        if (passes_gate(compile_or_exit(kernel), &target->limits, &why))
            APPEND(&calls, estimate_kernel(kernel, size, (unsigned)given->copies));
        else
            note("left out %s: %s", kernel->name, why.message);
    }
    if (!calls.count)
        fatal("no such kernel suits %s", shape_name(size, name));
    SORT(&calls, by_time);
    if (!given->csv)
        printf("%s, estimated for an MI355X (not measured)\n",
               given->quantizer ? "mxfp4_quantize" : shape_name(size, name));
    for (const estimated_call *call = calls.items; call < calls.items + calls.count; call++) {
        if (given->csv)
            printf("%s,%s,%.3f\n", mxfp4_sizes_text(size, "x", name), call->kernel->name, call->ns / 1000);
        else
            printf("%.2f us  %s\n", call->ns / 1000, call->kernel->name);
        if (!given->csv && (call == calls.items || calls.count <= given->kernels.count))
            print_breakdown(call);
    }
    free(calls.items);
    free(chosen.items);
}

int main(int argc, char **argv) {
    request given = read_request(argc, argv);
    shape_list shapes = {0};
    for (int i = optind; i < argc; i++)
        APPEND(&shapes, read_shape(argv[i], given.operation));
    device_facts facts;
    if (!device_open(0, &facts) || !facts.simulated)
        fatal("this needs the simulator's stand-in for HIP, which tests/gfx950/estimate.sh supplies");
    catalog *target = catalog_open(source_root());
    start_compilers(processor_count(), false);
    if (given.csv)
        puts("shape,kernel,estimated_us");
    for (size_t i = 0; i < shapes.count; i++)
        estimate_shape(target, &given, &shapes.items[i]);
    stop_compilers();
    free(shapes.items);
    free((void *)given.kernels.items);
    return fflush(stdout) != 0;
}
