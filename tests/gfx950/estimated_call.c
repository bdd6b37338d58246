#include "estimated_call.h"

#include "catalog/compile.h"
#include "clock/queued.h"
#include "context.h"
#include "device.h"
#include "problem.h"
#include "support/system.h"

#include <dlfcn.h>
#include <stdlib.h>

/* An ordinary number in every format, and a scale of 1. */
enum { VALUE_BYTE = 0x3C, SCALE_BYTE = 127, CODE_MIB = 64 };

typedef struct {
    configuration *kernel;
    mxfp4_kernel with_code;
    mxfp4_single_table table;
    mxfp4_context *context;
} loaded_kernel;

static ARRAY_OF(void *) allocations;

static void require(mxfp4_status status) {
    if (status != MXFP4_OK)
        fatal("%s", mxfp4_status_string(status));
}

/* Disassembling takes longer than an estimate, so kernels stay loaded. */
static mxfp4_context *context_for(configuration *kernel, uint32_t operation) {
    static ARRAY_OF(loaded_kernel *) loaded;
    for (size_t i = 0; i < loaded.count; i++)
        if (loaded.items[i]->kernel == kernel)
            return loaded.items[i]->context;
    text code = {0};
    failure why;
    if (!read_file(compile_or_exit(kernel)->path, (size_t)CODE_MIB << 20, &code, &why))
        fatal("%s", why.message);
    loaded_kernel *added = allocate(1, sizeof *added);
    *added = (loaded_kernel){.kernel = kernel, .with_code = kernel->kernel};
    added->with_code.code = code.items;
    mxfp4_make_single_table(&added->table, &added->with_code, operation);
    require(mxfp4_open_table(0, &added->table.table, &added->context));
    APPEND(&loaded, added);
    return added->context;
}

/* The simulator keeps no storage for memory that is only filled. */
static void *filled(size_t bytes, int byte) {
    void *memory = bytes ? device_allocate(bytes) : NULL;
    if (bytes && (!memory || !device_fill(memory, byte, bytes, NULL) || !device_wait(NULL)))
        fatal("%s", device_error());
    APPEND(&allocations, memory);
    return memory;
}

typedef struct {
    size_t codes, scales;
} operand_bytes;

static operand_bytes packed_bytes(int64_t rows, int64_t k) {
    operand_bytes bytes;
    require(mxfp4_packed_bytes(rows, k, &bytes.codes, &bytes.scales));
    return bytes;
}

static operand_bytes plain_bytes(size_t rows, size_t k, unsigned type, unsigned scale_type, size_t group_k) {
    return (operand_bytes){rows * k * mxfp4_type_bits(type) / 8,
                           rows * ((k + group_k - 1) / group_k) * mxfp4_type_bits(scale_type) / 8};
}

static void enqueue_quantizer(mxfp4_context *context, const shape *size) {
    size_t values = (size_t)size->m * size->k;
    require(mxfp4_quantize(context,
                           &(mxfp4_quantize_args){.size = sizeof(mxfp4_quantize_args),
                                                  .m = size->m,
                                                  .k = size->k,
                                                  .x = filled(2 * values, VALUE_BYTE),
                                                  .codes = filled(values / 2, 0),
                                                  .scales = filled(packed_bytes(size->m, size->k).scales, 0),
                                                  .scale_layout = MXFP4_LAYOUT_PACKED}));
}

static void enqueue_product(mxfp4_context *context, const shape *size) {
    uint32_t op = size->operation;
    mxfp4_gemm_args args = {.size = sizeof args, .m = size->m, .n = size->n, .k = size->k};
    describe_operation(op, &args);
    operand_bytes a = plain_bytes(size->m, size->k, OP_A_TYPE(op), OP_A_SCALE(op), OP_GROUP_K(op));
    operand_bytes b = op & OP_PACKED
                          ? packed_bytes(size->n, size->k)
                          : plain_bytes(size->n, size->k, OP_B_TYPE(op), OP_B_SCALE(op), OP_GROUP_K(op));
    if (mxfp4_a_may_be_packed(op)) {
        args.a_scale_layout = MXFP4_LAYOUT_PACKED;
        a.scales = packed_bytes(size->m, size->k).scales;
    }
    args.a = filled(a.codes, VALUE_BYTE);
    args.a_scale = filled(a.scales, OP_A_SCALE(op) == TYPE_E8M0 ? SCALE_BYTE : VALUE_BYTE);
    args.b = filled(b.codes, VALUE_BYTE);
    args.b_scale = filled(b.scales, OP_B_SCALE(op) == TYPE_E8M0 ? SCALE_BYTE : VALUE_BYTE);
    args.c = filled((size_t)2 * size->m * size->n, 0);
    require(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes));
    args.workspace = filled(args.workspace_bytes, 0);
    require(mxfp4_gemm(context, &args));
}

static void *uniform_routing(const shape *size) {
    size_t slots = (size_t)size->m * size->top_k;
    int32_t *ids = allocate(slots, sizeof *ids);
    draw_routing(ROUTING_UNIFORM, (routing_size){size->m, size->experts, size->top_k}, 1, ids);
    void *memory = filled(slots * sizeof *ids, 0);
    if (!device_upload(memory, ids, slots * sizeof *ids))
        fatal("%s", device_error());
    free(ids);
    return memory;
}

static void enqueue_layer(mxfp4_context *context, const shape *size) {
    operand_bytes gate_up = packed_bytes(2 * (int64_t)size->n, size->k),
                  down = packed_bytes(size->k, size->n);
    size_t activations = (size_t)2 * size->m * size->k;
    mxfp4_moe_args args = {.size = sizeof args,
                           .tokens = size->m,
                           .hidden = size->k,
                           .intermediate = size->n,
                           .experts = size->experts,
                           .top_k = size->top_k,
                           .x = filled(activations, VALUE_BYTE),
                           .expert_ids = uniform_routing(size),
                           .expert_weights = filled(sizeof(float) * size->m * size->top_k, VALUE_BYTE),
                           .gate_up = filled(size->experts * gate_up.codes, VALUE_BYTE),
                           .gate_up_scale = filled(size->experts * gate_up.scales, SCALE_BYTE),
                           .down = filled(size->experts * down.codes, VALUE_BYTE),
                           .down_scale = filled(size->experts * down.scales, SCALE_BYTE),
                           .y = filled(activations, 0),
                           .row_order = MXFP4_ROWS_TILES,
                           .gate = MXFP4_GATE_SILU,
                           .quantize_a = (mxfp4_type)OP_A_ROUNDS_TO(size->operation)};
    require(mxfp4_moe_workspace_bytes(context, &args, &args.workspace_bytes));
    args.workspace = filled(args.workspace_bytes, 0);
    require(mxfp4_moe(context, &args));
}

static int profile_queued(launch_profile *profiles, bool routes) {
    void *runtime = dlopen("libamdhip64.so", RTLD_NOW | RTLD_NOLOAD);
    sim_profile_queued_function *profile = NULL;
    *(void **)&profile = runtime ? dlsym(runtime, SIM_PROFILE_QUEUED) : NULL;
    if (!profile)
        fatal("the HIP runtime is not the simulator's stand-in");
    return profile(profiles, MOST_ESTIMATED_LAUNCHES, routes);
}

estimated_call estimate_kernel(configuration *kernel, const shape *size, unsigned copies) {
    static launch_profile profiles[MOST_ESTIMATED_LAUNCHES];
    static launch_estimate estimates[MOST_ESTIMATED_LAUNCHES];
    mxfp4_context *context = context_for(kernel, size->operation);
    bool is_layer = shape_kind(size) == MXFP4_KIND_EXPERTS;
    if (kernel == kernel->at.family->catalog->quantizer)
        enqueue_quantizer(context, size);
    else
        (is_layer ? enqueue_layer : enqueue_product)(context, size);
    estimated_call call = {.kernel = kernel, .launch_count = profile_queued(profiles, is_layer)};
    if (call.launch_count < 0)
        fatal("%s cannot be estimated", kernel->name);
    chip model = mi355x();
    call.ns = estimate_call(&model, profiles, (size_t)call.launch_count, copies, estimates);
    for (int i = 0; i < call.launch_count; i++) {
        launch_profile *profile = &profiles[i];
        if (i < MXFP4_MAX_LAUNCHES)
            call.launches[i] =
                (__typeof__(call.launches[i])){profile->workgroups, profile->idle_workgroups, profile->waves,
                                               profile->resident, estimates[i]};
        profile_free(profile);
    }
    while (allocations.count)
        device_free(allocations.items[--allocations.count]);
    return call;
}
