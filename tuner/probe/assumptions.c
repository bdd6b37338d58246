/* Runs the probes of kernels/gfx950/assumptions.hip. The other targets have run on their own hardware. */
#include "probe.h"

#include "gfx950/assumptions.h"
#include "verify.h"

#include <stdio.h>
#include <string.h>

/* The code object is empty on the other targets. */
__asm__(".pushsection .rodata\n.balign 16\nprobe_code:\n.incbin \"probe/assumptions.co\"\n.popsection");
extern const unsigned char probe_code[] __attribute__((visibility("hidden")));

typedef struct assumption {
    const char *symbol, *relied_on_by, *claim;
} assumption;

#define LIST(name, relied_on_by, claim) {"probe_" #name, relied_on_by, claim},
static const assumption assumptions[] = {GFX950_ASSUMPTIONS(LIST)};

/* Stale arguments strike single waves, so that probe runs many, with new arguments at each launch. */
enum { MOST_WAVES = 8192, SIMULATED_WAVES = 16, PRELOAD_LAUNCHES = 64 };

typedef struct probe_memory {
    uint32_t input[PROBE_WORDS], output[PROBE_WORDS], verdicts[MOST_WAVES * PROBE_THREADS];
} probe_memory;

static verdict launch_once(mxfp4_runtime *runtime, void *function, uint32_t waves, uint32_t serial,
                           probe_memory *on_device) {
    static probe_memory host;
    size_t threads = (size_t)waves * PROBE_THREADS, bytes = offsetof(probe_memory, verdicts) + 4 * threads;
    memset(&host, 0, bytes);
    for (uint32_t i = 0; i < PROBE_WORDS; i++)
        host.input[i] = i + 1;
    mxfp4_kernel_args args = {.workspace = (unsigned char *)on_device->verdicts,
                              .a_scale = (unsigned char *)on_device->input,
                              .bias = (unsigned char *)on_device->output};
    memset(&args, (int)serial + 1, offsetof(mxfp4_kernel_args, workspace));
    if (!device_upload(on_device, &host, bytes))
        return device_verdict();
    mxfp4_status status = mxfp4_runtime_launch(runtime, function, &(mxfp4_launch){.threads = PROBE_THREADS},
                                               (uint64_t[3]){waves, 1, 1}, &args, sizeof args, NULL);
    if (status != MXFP4_OK)
        return status_verdict(status);
    if (!device_wait(NULL) || !device_download(&host, on_device, bytes))
        return device_verdict();
    size_t failures = 0;
    for (size_t i = 0; i < threads; i++)
        failures += host.verdicts[i] != PROBE_HOLDS;
    return failures ? make_verdict(OUTCOME_WRONG, "it is false in %zu of %zu threads", failures, threads)
                    : (verdict){OUTCOME_OK, ""};
}

static verdict run_probe(mxfp4_runtime *runtime, const assumption *subject, bool simulated) {
    bool intermittent = strcmp(subject->symbol, "probe_preload") == 0;
    uint32_t waves = !intermittent ? 1 : simulated ? SIMULATED_WAVES : MOST_WAVES;
    mxfp4_kernel kernel = {.code = probe_code, .launch_count = 1, .launches = {{.symbol = subject->symbol}}};
    mxfp4_module module = {0};
    probe_memory *memory = device_allocate(sizeof *memory);
    if (!memory)
        return device_verdict();
    mxfp4_status status = mxfp4_runtime_load(runtime, &kernel, &module);
    verdict result = status == MXFP4_OK ? (verdict){OUTCOME_OK, ""} : status_verdict(status);
    for (uint32_t i = 0; i < (intermittent ? PRELOAD_LAUNCHES : 1) && result.outcome == OUTCOME_OK; i++)
        result = launch_once(runtime, module.functions[0], waves, i, memory);
    mxfp4_runtime_unload(runtime, &module);
    device_free(memory);
    return result;
}

static bool archive_relies_on(const assumption *subject) {
    for (size_t i = 0; i < mxfp4_builtin_table.kernel_count; i++)
        if (strstr(mxfp4_builtin_table.kernels[i].name, subject->relied_on_by))
            return true;
    return false;
}

bool check_assumptions(int device, const device_facts *facts) {
    if (strcmp(mxfp4_target(), "gfx950") != 0)
        return true;
    mxfp4_runtime *runtime;
    mxfp4_status status = mxfp4_runtime_open(device, &runtime, &(mxfp4_device_info){0});
    if (status != MXFP4_OK) {
        printf("FAILED    to open the device: %s\n", mxfp4_status_string(status));
        return false;
    }
    size_t count = sizeof assumptions / sizeof *assumptions, held = 0;
    bool safe = true, device_lost = false;
    for (const assumption *each = assumptions; each < assumptions + count && !device_lost; each++) {
        verdict result = run_probe(runtime, each, facts->simulated);
        device_lost = result.outcome == OUTCOME_FAULT;
        if (result.outcome == OUTCOME_OK) {
            held++;
        } else if (device_lost || archive_relies_on(each)) {
            printf("FAILED    %s, the assumption that %s: %s\n", each->symbol, each->claim, result.reason);
            if (*each->relied_on_by)
                printf("          Kernels named *%s* rely on it. Tune here with --retune to replace them.\n",
                       each->relied_on_by);
            safe = false;
        } else {
            printf("note      %s, the assumption that %s: %s. No kernel of this archive relies on it.\n",
                   each->symbol, each->claim, result.reason);
        }
    }
    mxfp4_runtime_close(runtime);
    printf("hardware: %zu of %zu assumptions hold\n", held, count);
    return safe;
}
