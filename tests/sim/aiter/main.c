/* Runs one of aiter's kernels on the simulator. With MXFP4_SIM_COUNTS=/dev/stdout, it prints the counts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aiter.h"

int main(int argc, char **argv) {
    enum { FORMAT = 1, NUMBERS, ARGUMENTS = NUMBERS + 5 };
    const char *folder = getenv("AITER_KERNELS");
    if (argc != ARGUMENTS || !folder ||
        (strcmp(argv[FORMAT], "fp4") != 0 && strcmp(argv[FORMAT], "fp8") != 0)) {
        fprintf(stderr, "usage: AITER_KERNELS=FOLDER %s fp4|fp8 TILE_M TILE_N M N K\n", argv[0]);
        return 2;
    }
    aiter_gemm gemm = {.format = strcmp(argv[FORMAT], "fp4") == 0 ? AITER_FP4 : AITER_FP8};
    unsigned *numbers[] = {&gemm.tile_m, &gemm.tile_n, &gemm.m, &gemm.n, &gemm.k};
    for (int i = NUMBERS; i < ARGUMENTS; i++)
        *numbers[i - NUMBERS] = (unsigned)strtoul(argv[i], NULL, 10);
    aiter_outcome outcome;
    if (aiter_run(folder, &gemm, &outcome) != SIM_OK) {
        fprintf(stderr, "%s\n", sim_message());
        return 1;
    }
    if (outcome.wrong)
        fprintf(stderr, "%zu elements are wrong\n", outcome.wrong);
    return outcome.wrong != 0;
}
