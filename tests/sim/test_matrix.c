/* Each form of MFMA against a plain product, with operands laid out element by element as the ISA describes.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/formats.h"
#include "support/testing.h"

typedef struct {
    const char *mnemonic;
    unsigned tile, depth;
    format formats[2];
} matrix_case;

static const matrix_case cases[] = {
    {"v_mfma_scale_f32_16x16x128_f8f6f4", 16, 128, {FP4, FP4}},
    {"v_mfma_scale_f32_16x16x128_f8f6f4", 16, 128, {FP8, FP4}},
    {"v_mfma_scale_f32_16x16x128_f8f6f4", 16, 128, {BF8, FP8}},
    {"v_mfma_scale_f32_32x32x64_f8f6f4", 32, 64, {FP4, FP4}},
    {"v_mfma_scale_f32_32x32x64_f8f6f4", 32, 64, {FP4, BF8}},
    {"v_mfma_f32_16x16x128_f8f6f4", 16, 128, {FP4, FP8}},
    {"v_mfma_f32_32x32x64_f8f6f4", 32, 64, {FP8, FP8}},
    {"v_mfma_f32_16x16x32_bf16", 16, 32, {BF16, BF16}},
    {"v_mfma_f32_32x32x16_bf16", 32, 16, {BF16, BF16}},
    {"v_mfma_f32_16x16x16_bf16", 16, 16, {BF16, BF16}},
    {"v_mfma_f32_16x16x32_f16", 16, 32, {F16, F16}},
    {"v_mfma_f32_16x16x32_fp8_bf8", 16, 32, {FP8, BF8}},
    {"v_mfma_f32_32x32x16_bf8_fp8", 32, 16, {BF8, FP8}},
};

/* The kernel loads v8 to v41 from this, and stores v24 to v39. A's scale is byte 1, and B's byte 2. */
enum { FIRST_REGISTER = 8, OPERAND_REGISTERS = 8, ACCUMULATOR = 16, SCALES = 32, USED_REGISTERS = 34 };
typedef uint32_t register_file[USED_REGISTERS][64];

static bool is_scaled(const matrix_case *c) {
    return strstr(c->mnemonic, "scale") != NULL;
}

static sim_module *compile_case(const matrix_case *c) {
    char body[1024], formats[32] = "";
    unsigned last = FIRST_REGISTER + ACCUMULATOR + c->tile * c->tile / 64 - 1, counts[2];
    for (int side = 0; side < 2; side++)
        counts[side] = c->tile * c->depth * bits_of(c->formats[side]) / (64 * 32);
    if (strstr(c->mnemonic, "f8f6f4"))
        snprintf(formats, sizeof formats, "cbsz:%d blgp:%d", c->formats[0], c->formats[1]);
    snprintf(
        body, sizeof body,
        "v_mov_b32 v3, v1; .set r, 8; .rept 34; global_load_dword v[r], v3, s[4:5]; v_add_u32 v3, 256, v3;"
        ".set r, r+1; .endr; s_waitcnt vmcnt(0); %s v[24:%u], v[8:%u], v[16:%u], v[24:%u]%s %s; s_nop 15; s_nop 3;"
        ".set r, 24; .rept 16; global_store_dword v1, v[r], s[6:7] offset:(r-24)*256; .set r, r+1; .endr",
        c->mnemonic, last, 7 + counts[0], 15 + counts[1], last,
        is_scaled(c) ? ", v40, v41 op_sel:[1,0,0] op_sel_hi:[0,1,0]" : "", formats);
    program p;
    begin_program(&p);
    add_assembly(&p, "product", body);
    return load_program(&p, "");
}

static void fill_operand(const matrix_case *c, int side, register_file file, double plain[32][128]) {
    format type = c->formats[side];
    unsigned bits = bits_of(type), per_lane = c->depth * c->tile / 64;
    unsigned halves = per_lane * bits > 128 ? 2 : 1, run = per_lane / halves;
    for (unsigned line = 0; line < c->tile; line++)
        for (unsigned k = 0, scale = 127; k < c->depth; k++) {
            if (is_scaled(c) && k % 32 == 0) {
                scale = 125 + pick(4);
                file[SCALES + side][k / 32 * c->tile + line] = scale << 8 * (1 + side);
            }
            unsigned half = k / (c->depth / halves), group = k % (c->depth / halves) / run;
            unsigned bit = (half * run + k % run) * bits;
            double value;
            file[side * OPERAND_REGISTERS + bit / 32][group * c->tile + line] |= pick_number(type, &value)
                                                                                 << bit % 32;
            plain[line][k] = ldexp(value, (int)scale - 127);
        }
}

static void multiplies(void **state) {
    const matrix_case *c = *state;
    static double a[32][128], b[32][128];
    register_file file = {{0}};
    float start[16][64], result[16][64];
    fill_operand(c, 0, file, a);
    fill_operand(c, 1, file, b);
    for (int i = 0; i < 16 * 64; i++)
        start[i / 64][i % 64] = (float)pick(100);
    memcpy(file[ACCUMULATOR], start, sizeof start);

    sim_module *module = compile_case(c);
    buffers memory = new_buffers();
    assert_true(sim_write(memory.in, file, sizeof file));
    assert_ran(run_kernel(module, "product", 1, 1, memory, NULL));
    assert_true(sim_read(result, memory.out, sizeof result));
    for (unsigned row = 0; row < c->tile; row++)
        for (unsigned column = 0; column < c->tile; column++) {
            unsigned groups = 64 / c->tile, lane = row / 4 % groups * c->tile + column;
            unsigned element = row / 4 / groups * 4 + row % 4;
            double sum = start[element][lane];
            for (unsigned k = 0; k < c->depth; k++)
                sum += a[row][k] * b[column][k];
            if (result[element][lane] != sum)
                fail_msg("row %u, column %u: %g, not %g", row, column, result[element][lane], sum);
        }
    free_buffers(memory);
    sim_unload(module);
}

int main(void) {
    struct CMUnitTest tests[COUNT(cases)];
    for (size_t i = 0; i < COUNT(cases); i++)
        tests[i] = TABLE_TEST(cases[i].mnemonic, multiplies, cases[i]);
    return cmocka_run_group_tests_name("matrix", tests, NULL, NULL);
}
