/* Modules and launches. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/message.h"
#include "runtime.h"

enum { KEPT_COUNTS = 64 };

struct ihipModule_t {
    sim_module *code;
    int device;
};

static sim_counts latest_counts[KEPT_COUNTS];
static size_t launches_counted;

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    ENTER();
    REQUIRE(module && image, hipErrorInvalidValue);
    TRY(forbid_during_capture());
    REQUIRE(is_gfx950(current_device()), hipErrorNoBinaryForGpu);
    sim_module *code;
    if (sim_load(image, current_device(), &code) != SIM_OK)
        return refuse(hipErrorInvalidImage);
    *module = new_handle(HANDLE_MODULE, sizeof **module);
    **module = (struct ihipModule_t){code, current_device()};
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
    ENTER();
    REQUIRE(is_handle(HANDLE_MODULE, module), hipErrorInvalidHandle);
    TRY(synchronize_device(module->device));
    for (hipFunction_t function = next_handle(HANDLE_FUNCTION, NULL), next; function; function = next) {
        next = next_handle(HANDLE_FUNCTION, function);
        if (function->module == module)
            delete_handle(function);
    }
    sim_unload(module->code);
    delete_handle(module);
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname) {
    ENTER();
    REQUIRE(function && kname, hipErrorInvalidValue);
    REQUIRE(is_handle(HANDLE_MODULE, module), hipErrorInvalidHandle);
    sim_kernel *kernel = sim_find_kernel(module->code, kname);
    REQUIRE(kernel, hipErrorNotFound);
    *function = new_handle(HANDLE_FUNCTION, sizeof **function);
    **function = (struct ihipModuleSymbol_t){module, kernel, module->device};
    return hipSuccess;
}

/* Whether the variable is set to a part of the kernel's name. */
static bool is_singled_out(hipFunction_t function, const char *variable) {
    const char *part = getenv(variable);
    return part && *part && strstr(sim_describe(function->kernel)->name, part);
}

static bool read_extra(void **extra, sim_launch *launch) {
    if (extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || !extra[1] ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || !extra[3] || extra[4] != HIP_LAUNCH_PARAM_END)
        return false;
    launch->arguments = extra[1];
    launch->argument_bytes = *(const size_t *)extra[3];
    return true;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                 unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                                 unsigned int blockDimZ, unsigned int sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra) {
    ENTER();
    REQUIRE(is_handle(HANDLE_FUNCTION, f), hipErrorInvalidHandle);
    TRY(resolve_stream(&stream));
    REQUIRE(stream->device == current_device(), hipErrorInvalidHandle);
    REQUIRE(f->device == current_device(), hipErrorInvalidDevice);
    REQUIRE(!kernelParams, extra ? hipErrorInvalidValue : hipErrorNotSupported);
    work item = {.kind = WORK_KERNEL,
                 .function = f,
                 .launch = {.grid = {gridDimX, gridDimY, gridDimZ},
                            .block = {blockDimX, blockDimY, blockDimZ},
                            .dynamic_lds_bytes = sharedMemBytes}};
    REQUIRE(extra ? read_extra(extra, &item.launch) : sim_describe(f->kernel)->argument_bytes == 0,
            hipErrorInvalidValue);
    REQUIRE(!is_singled_out(f, "MXFP4_SIM_REFUSE"), hipErrorInvalidValue);
    if (sim_validate(f->kernel, &item.launch) != SIM_OK)
        return refuse(hipErrorInvalidValue);
    TRY(enqueue(stream, &item));
    return hipSuccess;
}

/* Not an estimate of any chip: just a repeatable figure that grows with the work. */
static uint64_t deemed_nanoseconds(const sim_counts *counts) {
    uint64_t rounds = (counts->workgroups + compute_units() - 1) / compute_units();
    uint64_t per_round = 2 * counts->longest_wave + 500 * counts->round_trips + 200 * counts->argument_trips +
                         (counts->mfma_cycles / 8 + counts->lds_conflicts / 2) / counts->workgroups;
    return 2000 + rounds * per_round + (counts->bytes_loaded + counts->bytes_stored) / 8000;
}

static sim_status run_and_count(const work *item, sim_counts *counts) {
    if (!is_handle(HANDLE_FUNCTION, item->function))
        return report(SIM_FAULT, "a graph launches a kernel whose module has been unloaded");
    const char *name = sim_describe(item->function->kernel)->name;
    if (is_singled_out(item->function, "MXFP4_SIM_ABORT")) {
        fprintf(stderr, "gfx950 simulator: injected abort in %s\n", name);
        abort();
    }
    if (is_singled_out(item->function, "MXFP4_SIM_FAULT"))
        return report(SIM_FAULT, "injected fault in %s", name);
    if (is_singled_out(item->function, "MXFP4_SIM_SKIP"))
        return SIM_OK;
    return sim_run(item->function->kernel, &item->launch, counts);
}

uint64_t run_kernel(const work *item) {
    if (is_handle(HANDLE_FUNCTION, item->function) && is_singled_out(item->function, "MXFP4_SIM_HANG"))
        return 0;
    sim_counts counts = {0};
    if (run_and_count(item, &counts) != SIM_OK)
        kill_device(sim_message());
    latest_counts[launches_counted++ % KEPT_COUNTS] = counts;
    return counts.workgroups ? deemed_nanoseconds(&counts) : 1;
}

sim_take_counts_function mxfp4_sim_take_counts;

int mxfp4_sim_take_counts(sim_counts *counts, int capacity) {
    __attribute__((cleanup(leave))) hipError_t error = enter(__func__);
    if (error != hipSuccess || capacity < 0 || synchronize_device(current_device()) != hipSuccess)
        return 0;
    size_t given = launches_counted < KEPT_COUNTS ? launches_counted : KEPT_COUNTS;
    given = given < (size_t)capacity ? given : (size_t)capacity;
    for (size_t i = 0; i < given; i++)
        counts[i] = latest_counts[(launches_counted - given + i) % KEPT_COUNTS];
    launches_counted = 0;
    return (int)given;
}
