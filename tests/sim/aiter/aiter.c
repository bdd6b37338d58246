#include "aiter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/message.h"
#include "support/files.h"

enum { SLOT_A = 2, SLOT_A_SCALE = 17 }; /* of an fp4 kernel */
enum { MAX_SLOTS = 24, MAX_BUFFERS = 6, PADDED_ROWS = 256 };

/* Each argument takes 16 bytes. */
typedef struct {
    uint64_t value, padding;
} slot;

/* A or B: as the kernel reads it, and as plain numbers. */
typedef struct {
    uint8_t *codes, *scales;
    size_t code_bytes, scale_bytes;
    float *values; /* [row][k] */
} matrix;

typedef struct {
    uint64_t addresses[MAX_BUFFERS];
    int count;
} buffers;

static unsigned random_below(unsigned limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(state >> 33) % limit;
}

static size_t round_up(size_t value, size_t step) {
    return (value + step - 1) / step * step;
}

/* aiter's weight shuffle: 16 rows of 16 bytes make one tile. */
static size_t byte_offset(size_t row, size_t byte, size_t row_bytes, bool shuffled) {
    return shuffled ? row / 16 * 16 * row_bytes + byte / 16 * 256 + row % 16 * 16 + byte % 16
                    : row * row_bytes + byte;
}

static size_t scale_offset(size_t row, size_t block, size_t blocks) {
    return row / 32 * 32 * blocks + block / 8 * 256 + block % 4 * 64 + row % 16 * 4 + block / 4 % 2 * 2 +
           row / 16 % 2;
}

static matrix new_matrix(size_t rows, size_t k, size_t code_bytes, size_t scale_bytes) {
    return (matrix){zeroed(code_bytes, 1), zeroed(scale_bytes, 1), code_bytes, scale_bytes,
                    zeroed(rows * k, sizeof(float))};
}

/* The scales vary within a range narrow enough for every sum to be exact in fp32. */
static matrix random_fp4(size_t rows, size_t k, bool is_weights) {
    static const float magnitudes[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
    matrix made = new_matrix(rows, k, rows * k / 2, round_up(rows, PADDED_ROWS) * k / 32);
    for (size_t row = 0; row < rows; row++)
        for (size_t block = 0; block < k / 32; block++) {
            int exponent = (int)(random_below(3) + row % 5) - 3;
            made.scales[scale_offset(row, block, k / 32)] = 127 + exponent;
            for (size_t i = 32 * block; i < 32 * block + 32; i++) {
                unsigned code = random_below(16);
                made.codes[byte_offset(row, i / 2, k / 2, is_weights)] |= code << i % 2 * 4;
                made.values[row * k + i] =
                    ldexpf(code & 8 ? -magnitudes[code & 7] : magnitudes[code], exponent);
            }
        }
    return made;
}

/* E4M3 numbers from 0.5 to 3.75. An fp32 scale serves 128 k of one row of A, or of 128 rows of B. */
static matrix random_fp8(size_t rows, size_t k, bool is_weights) {
    size_t blocks = k / 128, scale_count = is_weights ? rows / 128 * blocks : rows * blocks + PADDED_ROWS;
    matrix made = new_matrix(rows, k, rows * k, scale_count * sizeof(float));
    float *scales = (float *)made.scales;
    for (size_t i = 0; i < scale_count; i++)
        scales[i] = (float)(1U << random_below(2));
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < k; i++) {
            unsigned negative = random_below(2), exponent = 6 + random_below(3), mantissa = random_below(8);
            float scale = scales[is_weights ? row / 128 * blocks + i / 128 : i / 128 * rows + row];
            made.codes[byte_offset(row, i, k, is_weights)] = negative << 7 | exponent << 3 | mantissa;
            made.values[row * k + i] =
                ldexpf((float)(8 + mantissa), (int)exponent - 10) * (negative ? -scale : scale);
        }
    return made;
}

static void free_matrix(matrix *m) {
    free(m->codes);
    free(m->scales);
    free(m->values);
}

/* `slack` is for kernels that prefetch past the end without a bound, which a real allocator's rounding
 * forgives. */
static uint64_t upload(buffers *all, const void *data, size_t bytes, size_t slack) {
    uint64_t address = all->addresses[all->count++] = sim_allocate(bytes + slack, 0);
    if (data)
        sim_write(address, data, bytes);
    else
        sim_fill(address, 0, bytes);
    return address;
}

static size_t fp4_arguments(const aiter_gemm *g, const matrix *a, const matrix *b, uint64_t c, buffers *all,
                            slot *slots) {
    enum {
        D,
        A = SLOT_A,
        B,
        ALPHA,
        BETA,
        C_STRIDE = 8,
        A_STRIDE = 10,
        B_STRIDE = 12,
        M = 14,
        N,
        K,
        A_SCALE = SLOT_A_SCALE,
        B_SCALE,
        A_SCALE_STRIDE,
        B_SCALE_STRIDE = 21,
        LOG2_SPLITS = 23,
        SLOTS,
        ONE = 0x3F800000
    };
    const uint64_t values[SLOTS] = {[D] = c,
                                    [A] = upload(all, a->codes, a->code_bytes, 0),
                                    [B] = upload(all, b->codes, b->code_bytes, 0),
                                    [ALPHA] = ONE,
                                    [C_STRIDE] = g->n,
                                    [A_STRIDE] = g->k,
                                    [B_STRIDE] = g->k,
                                    [M] = g->m,
                                    [N] = g->n,
                                    [K] = g->k,
                                    [A_SCALE] = upload(all, a->scales, a->scale_bytes, 0),
                                    [B_SCALE] = upload(all, b->scales, b->scale_bytes, 0),
                                    [A_SCALE_STRIDE] = g->k / 32,
                                    [B_SCALE_STRIDE] = g->k / 32};
    for (int i = 0; i < SLOTS; i++)
        slots[i].value = values[i];
    return SLOTS;
}

static size_t fp8_arguments(const aiter_gemm *g, const matrix *a, const matrix *b, uint64_t c, buffers *all,
                            slot *slots) {
    enum { SLACK = 1 << 20, SPLITS = 1 };
    const uint64_t values[] = {c,
                               upload(all, a->codes, a->code_bytes, SLACK),
                               upload(all, b->codes, b->code_bytes, SLACK),
                               upload(all, a->scales, a->scale_bytes, SLACK),
                               upload(all, b->scales, b->scale_bytes, SLACK),
                               upload(all, NULL, g->n * sizeof(float), 0), /* the bias */
                               g->m,
                               g->n,
                               g->k,
                               g->k,
                               g->k,
                               g->n * sizeof(uint16_t),
                               SPLITS,
                               g->m,
                               g->n / 128,
                               g->k / 128};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        slots[i].value = values[i];
    return sizeof values / sizeof *values;
}

/* The fp4 kernels round to nearest even, and the fp8 ones truncate. */
static size_t count_wrong(const aiter_gemm *g, const matrix *a, const matrix *b, uint64_t c) {
    uint16_t *results = zeroed((size_t)g->m * g->n, sizeof *results);
    size_t wrong = 0;
    sim_read(results, c, (size_t)g->m * g->n * sizeof *results);
    for (size_t row = 0; row < g->m; row++)
        for (size_t column = 0; column < g->n; column++) {
            double partial[8] = {0};
            for (size_t i = 0; i < g->k; i += 8)
                for (size_t j = 0; j < 8; j++)
                    partial[j] += (double)a->values[row * g->k + i + j] * b->values[column * g->k + i + j];
            for (size_t j = 1; j < 8; j++)
                partial[0] += partial[j];
            uint32_t bits;
            memcpy(&bits, &(float){(float)partial[0]}, sizeof bits);
            bits += g->format == AITER_FP4 ? 0x7FFF + (bits >> 16 & 1) : 0;
            wrong += results[row * g->n + column] != bits >> 16;
        }
    free(results);
    return wrong;
}

static sim_launch prepare_launch(const aiter_gemm *g, const matrix *a, const matrix *b, buffers *all,
                                 slot *slots) {
    bool fp4 = g->format == AITER_FP4;
    uint64_t c = upload(all, NULL, round_up(g->m, 32) * g->n * sizeof(uint16_t), 0);
    return (sim_launch){
        .grid = {(g->n + g->tile_n - 1) / g->tile_n, (g->m + g->tile_m - 1) / g->tile_m, 1},
        .block = {256, 1, 1},
        .arguments = slots,
        .argument_bytes = (fp4 ? fp4_arguments : fp8_arguments)(g, a, b, c, all, slots) * sizeof *slots,
        .waived = SIM_WAIVE_UNCONFIRMED | (fp4 ? SIM_WAIVE_M0_WAIT_STATE : SIM_WAIVE_WAIT_STATES)};
}

static void free_buffers(buffers *all) {
    while (all->count)
        sim_free(all->addresses[--all->count]);
}

static sim_status run_kernel(sim_kernel *kernel, const aiter_gemm *g, aiter_outcome *outcome) {
    bool fp4 = g->format == AITER_FP4;
    matrix a = (fp4 ? random_fp4 : random_fp8)(g->m, g->k, false),
           b = (fp4 ? random_fp4 : random_fp8)(g->n, g->k, true);
    buffers all = {0};
    slot slots[MAX_SLOTS] = {{0}};
    sim_launch launch = prepare_launch(g, &a, &b, &all, slots);
    sim_status status = sim_run(kernel, &launch, &outcome->counts);
    outcome->wrong = count_wrong(g, &a, &b, all.addresses[0]);
    free_buffers(&all);
    free_matrix(&a);
    free_matrix(&b);
    return status;
}

sim_status aiter_load(const char *folder, const aiter_gemm *gemm, sim_module **module) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_BpreShuffle_%ux%u.co", folder,
             gemm->format == AITER_FP4 ? "f4gemm_bf16_per1x32Fp4" : "fp8gemm_bf16_blockscale", gemm->tile_m,
             gemm->tile_n);
    void *image = read_whole_file(path);
    if (!image)
        return report(SIM_REFUSED, "cannot read %s", path);
    sim_status status = sim_load(image, 0, module);
    free(image);
    if (status != SIM_OK || sim_find_kernel(*module, NULL))
        return status;
    sim_unload(*module);
    return report(SIM_REFUSED, "%s holds no kernel", path);
}

static sim_status check_shape(const aiter_gemm *gemm) {
    if (!gemm->m || !gemm->n || !gemm->k || !gemm->tile_m || !gemm->tile_n || gemm->k % 256 ||
        gemm->n % (gemm->format == AITER_FP4 ? 32 : 128))
        return report(SIM_REFUSED, "aiter's kernel cannot do M=%u, N=%u, K=%u", gemm->m, gemm->n, gemm->k);
    return SIM_OK;
}

sim_status aiter_run(const char *folder, const aiter_gemm *gemm, aiter_outcome *outcome) {
    sim_module *module = NULL;
    sim_status status = check_shape(gemm);
    if (status == SIM_OK)
        status = aiter_load(folder, gemm, &module);
    if (status != SIM_OK)
        return status;
    status = run_kernel(sim_find_kernel(module, NULL), gemm, outcome);
    sim_unload(module);
    return status;
}

static matrix blank_fp4(size_t rows, size_t k) {
    return (matrix){.code_bytes = rows * k / 2, .scale_bytes = round_up(rows, PADDED_ROWS) * k / 32};
}

sim_status aiter_profile(sim_module *module, const aiter_gemm *gemm, bool a_is_cached,
                         launch_profile *profile) {
    if (check_shape(gemm) != SIM_OK)
        return SIM_REFUSED;
    matrix a = blank_fp4(gemm->m, gemm->k), b = blank_fp4(gemm->n, gemm->k);
    buffers all = {0};
    slot slots[MAX_SLOTS] = {{0}};
    sim_launch launch = prepare_launch(gemm, &a, &b, &all, slots);
    sim_status status = profile_launch(sim_find_kernel(module, NULL), &launch, profile);
    for (buffer_use *buffer = profile->buffers; buffer < profile->buffers + profile->buffer_count; buffer++)
        buffer->cached = a_is_cached && (buffer->address == slots[SLOT_A].value ||
                                         buffer->address == slots[SLOT_A_SCALE].value);
    free_buffers(&all);
    return status;
}
