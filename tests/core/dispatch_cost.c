/* A benchmark: what mxfp4_gemm costs the host beyond the driver's calls, with a table of 1,500 rows.
 * The shapes come in random order, so that neither branches nor rows are predicted. */
#include "integers.h"
#include "recording_runtime.h"

#include <stdio.h>
#include <time.h>

/* The sm_90 table estimates no more than GENERALS kernels at any one M. */
enum { LAYERS = 100, ROWS_A_LAYER = 15, GENERALS = 58, SHAPES = 4096, ROUNDS = 200 };

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* The fastest round's mean, or a negative number if a call failed. */
static double cost_ns(mxfp4_context *context, int64_t k, bool repeat_shapes) {
    static struct {
        int32_t m, n;
    } shapes[SHAPES];
    for (uint64_t i = 0; i < SHAPES; i++) {
        shapes[i].m = 1 << scramble(i) % ROWS_A_LAYER;
        shapes[i].n = (int32_t)(256 * (1 + scramble(~i) % LAYERS));
    }
    mxfp4_gemm_args args = imaginary_call(1, 1, k);
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (size_t i = 0; i < SHAPES; i++) {
            args.m = shapes[i].m;
            args.n = shapes[i].n;
            args.k = repeat_shapes ? k : k + 32 * (int64_t)(i + round);
            if (mxfp4_gemm(context, &args) != MXFP4_OK)
                return -1;
        }
        double mean = (now_ns() - start) / SHAPES;
        best = round == 0 || mean < best ? mean : best;
    }
    return best;
}

int main(void) {
    static mxfp4_kernel kernels[GENERALS];
    static mxfp4_general generals[GENERALS];
    static mxfp4_row rows[LAYERS * ROWS_A_LAYER];
    for (uint32_t i = 0; i < GENERALS; i++) {
        kernels[i] = tiled_kernel("kernel", 2 << i % 8, 128, (float)(100 + 50 * i));
        kernels[i].workspace[0] = (mxfp4_extent){.scale = 17, .m = 1, .k = 32};
        generals[i] =
            (mxfp4_general){.operation = OP_W4A4, .kernel = i, .max_m = UINT32_MAX, .max_n = UINT32_MAX};
    }
    for (uint32_t i = 0; i < LAYERS * ROWS_A_LAYER; i++) {
        uint32_t m = 1U << i % ROWS_A_LAYER;
        rows[i] =
            (mxfp4_row){.shape = {.operation = OP_W4A4, .m = m, .n = 256 * (1 + i / ROWS_A_LAYER), .k = 4096},
                        .first_m = m / 2 + 1,
                        .last_m = m,
                        .kernel = i % GENERALS,
                        .device = ""};
    }
    const mxfp4_table table = {kernels, GENERALS, generals, GENERALS, rows, LAYERS * ROWS_A_LAYER, 0};
    mxfp4_context *context;
    if (mxfp4_open_table(0, &table, &context) != MXFP4_OK)
        return 1;
    double tuned = cost_ns(context, 4096, true), untuned = cost_ns(context, 8192, true);
    double unseen = cost_ns(context, 8192, false);
    printf(
        "Host cost of mxfp4_gemm beyond the driver, %d rows: %.0f ns in the table, %.0f ns outside it, and "
        "%.0f ns for a shape's first call, which estimates %d general kernels\n",
        LAYERS * ROWS_A_LAYER, tuned, untuned, unseen, GENERALS);
    mxfp4_close(context);
    return tuned < 0 || untuned < 0 || unseen < 0;
}
