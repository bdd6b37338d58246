/* How fast one core packs and unpacks weights that are far larger than its caches. */
#include "mxfp4.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Llama 70B's gate and up projections. */
enum { N = 57344, K = 8192, REPEATS = 5 };

static const size_t BLOCKS = (size_t)N * K / 32;
static const double GOAL_GB_PER_SECOND = 1.0;

typedef struct weights {
    uint8_t *plain, *packed; /* the codes, then the scales; or GGUF's blocks, which are as large */
} weights;

static mxfp4_status pack(weights w) {
    return mxfp4_pack_weights(N, K, w.plain, w.plain + 16 * BLOCKS, w.packed, w.packed + 16 * BLOCKS);
}

static mxfp4_status unpack(weights w) {
    return mxfp4_unpack_weights(N, K, w.packed, w.packed + 16 * BLOCKS, w.plain, w.plain + 16 * BLOCKS);
}

static mxfp4_status pack_gguf(weights w) {
    return mxfp4_pack_gguf(N, K, w.plain, w.packed, w.packed + 16 * BLOCKS);
}

static mxfp4_status unpack_gguf(weights w) {
    return mxfp4_unpack_gguf(N, K, w.packed, w.packed + 16 * BLOCKS, w.plain);
}

/* Prints the rate in checkpoint bytes a second of processor time, and returns 1 if it misses the goal. */
static int measure(const char *name, mxfp4_status (*convert)(weights), weights w) {
    clock_t start = clock();
    for (int repeat = 0; repeat < REPEATS; repeat++)
        if (convert(w) != MXFP4_OK)
            return 1;
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC / REPEATS;
    double rate = 17e-9 * (double)BLOCKS / seconds;
    printf("%-22s %5.2f GB/s%s\n", name, rate, rate < GOAL_GB_PER_SECOND ? "  (below the goal)" : "");
    return rate < GOAL_GB_PER_SECOND;
}

int main(void) {
    uint8_t *memory = malloc(BLOCKS * 17 * 2);
    if (!memory) {
        fputs("bench_pack: out of memory\n", stderr);
        return 1;
    }
    memset(memory, 0x5A, BLOCKS * 17 * 2);
    weights w = {memory, memory + BLOCKS * 17};
    printf("%d x %d weights, one core, mean of %d\n", N, K, REPEATS);
    int misses = measure("mxfp4_pack_weights", pack, w);
    misses += measure("mxfp4_unpack_weights", unpack, w);
    misses += measure("mxfp4_pack_gguf", pack_gguf, w);
    misses += measure("mxfp4_unpack_gguf", unpack_gguf, w);
    free(memory);
    return misses != 0;
}
