/* Products that Triton compiled (triton/compile.py), from the folder that TRITON_KERNELS names, must be
 * exact. Their operands are plain rows, so the lane and scale layouts are Triton's knowledge alone. */
#include <math.h>
#include <stdlib.h>

#include "support/files.h"
#include "support/formats.h"
#include "support/testing.h"

enum { SIZE = 64, DEPTH = 256, BLOCKS = DEPTH / 32 };

typedef struct {
    const char *name;
    format formats[2];
} triton_case;

#define BOTH_TILES(name, a, b)                                                                               \
    {name "_16", {a, b}}, {                                                                                  \
        name "_32", {                                                                                        \
            a, b                                                                                             \
        }                                                                                                    \
    }

static const triton_case cases[] = {
    BOTH_TILES("e2m1_e2m1", FP4, FP4), BOTH_TILES("e4m3_e2m1", FP8, FP4),  BOTH_TILES("e2m1_e5m2", FP4, BF8),
    BOTH_TILES("e4m3_e4m3", FP8, FP8), BOTH_TILES("bf16_e2m1", BF16, FP4),
};

/* Leaves the addresses of the codes and of the scales in `arguments`. */
static void upload_operand(format type, double plain[SIZE][DEPTH], uint64_t arguments[2]) {
    uint32_t codes[SIZE * DEPTH / 2] = {0};
    uint8_t scales[SIZE * BLOCKS];
    for (size_t i = 0; i < COUNT(scales); i++)
        scales[i] = type == BF16 ? 127 : 126 + pick(3);
    for (unsigned i = 0, bit = 0; i < SIZE * DEPTH; i++, bit += bits_of(type)) {
        double value;
        codes[bit / 32] |= pick_number(type, &value) << bit % 32;
        plain[i / DEPTH][i % DEPTH] = ldexp(value, scales[i / 32] - 127);
    }
    size_t code_bytes = SIZE * DEPTH * bits_of(type) / 8;
    arguments[0] = sim_allocate(code_bytes, 0);
    arguments[1] = sim_allocate(sizeof scales, 0);
    assert_true(sim_write(arguments[0], codes, code_bytes) && sim_write(arguments[1], scales, sizeof scales));
}

static sim_module *load_case(const triton_case *c) {
    const char *folder = getenv("TRITON_KERNELS");
    if (!folder || !*folder) {
        if (c == cases)
            print_message("skipped: TRITON_KERNELS is not set; tests/sim/other-toolchains.sh runs these\n");
        skip();
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.co", folder, c->name);
    void *image = read_whole_file(path);
    if (!image)
        fail_msg("cannot read %s", path);
    sim_module *module = NULL;
    sim_status status = sim_load(image, 0, &module);
    free(image);
    assert_ran(status);
    return module;
}

static void is_exact(void **state) {
    enum { A, B = 2, C = 4, ARGUMENTS = 7 /* Triton adds two scratch pointers */ };
    const triton_case *c = *state;
    static double a[SIZE][DEPTH], b[SIZE][DEPTH];
    static float result[SIZE][SIZE];
    sim_module *module = load_case(c);
    uint64_t arguments[ARGUMENTS] = {[C] = sim_allocate(sizeof result, 0)};
    upload_operand(c->formats[0], a, arguments + A);
    upload_operand(c->formats[1], b, arguments + B);
    sim_launch launch = {.grid = {1, 1, 1},
                         .block = {256, 1, 1},
                         .dynamic_lds_bytes = SIM_LDS_BYTES,
                         .arguments = arguments,
                         .argument_bytes = sizeof arguments};
    sim_counts counts;
    assert_ran(sim_run(sim_find_kernel(module, "product"), &launch, &counts));
    assert_true(sim_read(result, arguments[C], sizeof result));
    for (int i = 0; i < SIZE * SIZE; i++) {
        double sum = 0;
        for (int k = 0; k < DEPTH; k++)
            sum += a[i / SIZE][k] * b[i % SIZE][k];
        if (result[i / SIZE][i % SIZE] != sum)
            fail_msg("row %d, column %d: %g, not %g", i / SIZE, i % SIZE, result[i / SIZE][i % SIZE], sum);
    }
    for (int i = A; i <= C; i++)
        assert_true(sim_free(arguments[i]));
    sim_unload(module);
}

int main(void) {
    struct CMUnitTest tests[COUNT(cases)];
    for (size_t i = 0; i < COUNT(cases); i++)
        tests[i] = TABLE_TEST(cases[i].name, is_exact, cases[i]);
    return cmocka_run_group_tests_name("triton", tests, NULL, NULL);
}
