/* The clock on aiter's fp4 kernels, for tests/gfx950/estimates.py. Each line of the input is
 * "TILE_M TILE_N M N K MICROSECONDS".
 *
 *   estimate   prints each line's estimate, in microseconds
 *   quantized  the same, where an earlier launch has just written A
 *   fit        fits the constants to the lines' times, from a rough start, and prints them */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aiter.h"
#include "clock/fit.h"
#include "core/message.h"

enum { TILE_UNIT = 32, TILE_SIZES = 33, MOST_FIT_STEPS = 12 };

static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "error: %s\n", reason);
    exit(1);
}

static bool read_launch(const char *folder, bool a_is_cached, measured_launch *launch) {
    static sim_module *modules[TILE_SIZES][TILE_SIZES];
    char line[256], *at = line;
    if (!fgets(line, sizeof line, stdin))
        return false;
    aiter_gemm gemm = {.format = AITER_FP4};
    unsigned *numbers[] = {&gemm.tile_m, &gemm.tile_n, &gemm.m, &gemm.n, &gemm.k};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = (unsigned)strtoul(at, &at, 10);
    *launch = (measured_launch){.ns = 1000 * strtod(at, NULL), .copies = AITER_COPIES};
    if (gemm.tile_m % TILE_UNIT || gemm.tile_m / TILE_UNIT >= TILE_SIZES || gemm.tile_n % TILE_UNIT ||
        gemm.tile_n / TILE_UNIT >= TILE_SIZES)
        give_up("aiter has no such tile");
    sim_module **module = &modules[gemm.tile_m / TILE_UNIT][gemm.tile_n / TILE_UNIT];
    if ((!*module && aiter_load(folder, &gemm, module) != SIM_OK) ||
        aiter_profile(*module, &gemm, a_is_cached, &launch->profile) != SIM_OK)
        give_up(sim_message());
    return true;
}

static void print_estimates(const char *folder, bool a_is_cached) {
    chip model = mi355x();
    for (measured_launch launch; read_launch(folder, a_is_cached, &launch); profile_free(&launch.profile))
        printf("%.3f\n",
               estimate_call(&model, &launch.profile, 1, launch.copies, &(launch_estimate){0}) / 1000);
}

static void print_fit(const char *folder) {
    static const double start[CHIP_CONSTANTS] = {
        [LAUNCH_NS] = 2000,        [CODE_NS_PER_KIB] = 100,     [HBM_NS] = 600,     [QUEUEING] = 0.5,
        [HBM_BYTES_PER_NS] = 6000, [STORE_BYTES_PER_NS] = 6000, [MFMA_SLOWDOWN] = 1};
    measured_launch *launches = NULL;
    size_t count = 0;
    for (measured_launch launch; read_launch(folder, false, &launch); launches[count++] = launch) {
        if (!(launch.ns > 0))
            give_up("a line has no time");
        launches = resize(launches, count + 1, sizeof *launches);
    }
    if (!count)
        give_up("there is nothing to fit");
    chip model = mi355x();
    bool varied[CHIP_CONSTANTS];
    for (int i = 0; i < CHIP_CONSTANTS; i++) {
        varied[i] = mi355x_constants[i].fitted;
        model.of[i] = varied[i] ? start[i] : model.of[i];
    }
    double previous = 1;
    for (int i = 0; i < MOST_FIT_STEPS; i++) {
        double loss = improve_fit(&model, varied, launches, count);
        if (loss > 0.9999 * previous)
            break;
        previous = loss;
    }
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        if (varied[i])
            printf("FITTED(%s, %.4g)\n", mi355x_constants[i].name, model.of[i]);
    while (count)
        profile_free(&launches[--count].profile);
    free(launches);
}

int main(int argc, char **argv) {
    const char *folder = getenv("AITER_KERNELS"), *mode = argc == 2 && folder ? argv[1] : "";
    if (strcmp(mode, "fit") == 0)
        print_fit(folder);
    else if (strcmp(mode, "estimate") == 0 || strcmp(mode, "quantized") == 0)
        print_estimates(folder, strcmp(mode, "quantized") == 0);
    else
        give_up("usage: AITER_KERNELS=FOLDER clock-aiter estimate|quantized|fit <LINES");
    return 0;
}
