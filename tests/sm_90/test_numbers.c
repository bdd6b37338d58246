/* The kernels round and dequantise by tricks that depend on the exponent. A product with an identity matrix
 * shows each value that the tensor cores were given, so these tests compare those, over every scale. */
#include "../core/testing.h"

#include "abi.h"
#include "numbers.h"

#include <float.h>
#include <math.h>

enum { BLOCK = 32, CODE_BYTES = 16, SCALES = 256, MOST_ROWS = 4096, FEW_ROWS = 8 };

typedef struct blocks {
    size_t count;
    uint8_t codes[MOST_ROWS][CODE_BYTES], scales[MOST_ROWS];
} blocks;

static mxfp4_context *context;
static blocks identity, expected;
static uint16_t values[MOST_ROWS][BLOCK];
static float product[MOST_ROWS * BLOCK];

static void *uploaded(const void *source, size_t bytes) {
    void *memory = device_allocate(bytes);
    assert_true(memory && device_upload(memory, source, bytes));
    return memory;
}

/* A is `a_rows` of `values`, unless it is given as `a`. Short calls reach other kernels than a tall one. */
static void multiply(mxfp4_gemm_args args, size_t a_rows, const blocks *a, const blocks *b,
                     size_t call_rows) {
    static uint8_t codes[SCALES * CODE_BYTES], scales[SCALES * 8];
    assert_status(mxfp4_pack_weights(b->count, BLOCK, b->codes, b->scales, codes, scales), MXFP4_OK);
    args.size = sizeof args;
    args.m = call_rows;
    args.n = b->count;
    args.k = BLOCK;
    args.c_type = MXFP4_TYPE_FP32;
    args.a_format.type = a ? MXFP4_TYPE_FP4 : MXFP4_TYPE_BF16;
    assert_status(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes), MXFP4_OK);
    size_t row_bytes = a ? CODE_BYTES : sizeof *values, c_bytes = a_rows * b->count * sizeof *product;
    uint8_t *memory[] = {uploaded(a ? (const void *)a->codes : values, a_rows * row_bytes),
                         a ? uploaded(a->scales, a_rows) : NULL,
                         uploaded(codes, sizeof codes),
                         uploaded(scales, sizeof scales),
                         device_allocate(c_bytes),
                         device_allocate(args.workspace_bytes)};
    args.b = memory[2];
    args.b_scale = memory[3];
    args.workspace = memory[5];
    for (size_t row = 0; row < a_rows; row += call_rows) {
        args.m = a_rows - row < call_rows ? a_rows - row : call_rows;
        args.a = memory[0] + row * row_bytes;
        args.a_scale = a ? memory[1] + row : NULL;
        args.c = memory[4] + row * b->count * sizeof *product;
        assert_status(mxfp4_gemm(context, &args), MXFP4_OK);
    }
    assert_true(device_wait(NULL) && device_download(product, memory[4], c_bytes));
    for (size_t i = 0; i < COUNT(memory); i++)
        device_free(memory[i]);
}

static double value_of(const blocks *from, size_t row, size_t k) {
    return decode_number(TYPE_E8M0, from->scales[row]) *
           decode_number(TYPE_FP4, load_element(TYPE_FP4, from->codes[row], k));
}

/* The contract leaves out subnormal values, and blocks with one that overflows. */
static void assert_row_shows(const double *wanted, size_t row, const float *shown, size_t k_stride) {
    bool overflows = false;
    for (size_t k = 0; k < BLOCK; k++)
        overflows |= fabs(wanted[k]) > FLT_MAX;
    for (size_t k = 0; k < BLOCK && !overflows; k++) {
        double right = wanted[k], got = shown[k * k_stride];
        bool subnormal = right != 0 && fabs(right) < FLT_MIN;
        if (!subnormal && (isnan(right) ? !isnan(got) : got != right))
            fail_msg("row %zu, k %zu: %a, not %a", row, k, got, right);
    }
}

static void assert_product_shows(const blocks *wanted, size_t row_stride, size_t k_stride) {
    for (size_t row = 0; row < wanted->count; row++) {
        double block[BLOCK];
        for (size_t k = 0; k < BLOCK; k++)
            block[k] = value_of(wanted, row, k);
        assert_row_shows(block, row, product + row * row_stride, k_stride);
    }
}

static void fill_with_every_code(blocks *all) {
    all->count = SCALES;
    for (uint32_t scale = 0; scale < SCALES; scale++) {
        uint32_t finite = scale == 253 ? 6 : scale == 254 ? 4 : 8;
        all->scales[scale] = scale;
        for (uint32_t k = 0; k < BLOCK; k++)
            store_element(TYPE_FP4, all->codes[scale], k, (k + k / 16 + scale) % 8 % finite | (k & 8));
    }
}

static void every_code_under_every_scale(void **state) {
    (void)state;
    fill_with_every_code(&expected);
    memset(values, 0, sizeof values);
    for (size_t k = 0; k < BLOCK; k++)
        values[k][k] = encode_number(TYPE_BF16, 1);
    for (int invariant = 0; invariant < 2; invariant++) {
        mxfp4_gemm_args args = {.keep_a = 1, .batch_invariant = invariant};
        multiply(args, BLOCK, NULL, &expected, invariant ? BLOCK : FEW_ROWS);
        assert_product_shows(&expected, 1, SCALES);
        args.keep_a = 0;
        multiply(args, SCALES, &expected, &identity, invariant ? SCALES : FEW_ROWS);
        assert_product_shows(&expected, BLOCK, 1);
    }
}

/* Each row has a peak, and 31 of the values below it. At the exponents where something changes they cover
 * six binades, from `skipped` binades below the peak; at the others, one row samples those. Returns the
 * number of rows. */
static size_t fill_with_peaks(uint32_t skipped) {
    static const uint16_t mantissas[] = {0x00, 0x40, 0x5F, 0x60, 0x7F};
    size_t rows = 0;
    for (uint32_t exponent = 0; exponent < 256; exponent++) {
        bool edge = exponent <= 4 || exponent == 127 || exponent == 239 || exponent == 240 || exponent == 254;
        for (size_t i = 0; i < COUNT(mantissas); i++) {
            uint32_t peak = exponent << 7 | mantissas[i];
            for (uint32_t pass = 0; pass < (edge ? 25U : 1U); pass++, rows++)
                for (uint32_t k = 0; k < BLOCK; k++) {
                    uint32_t below = k ? 128 * skipped + 25 * k - (pass + exponent) % 25 : 0,
                             sign = (k + pass) % 3 ? 0 : 0x8000;
                    values[rows][(k + rows) % BLOCK] = (below < peak ? peak - below : 0) | sign;
                }
        }
    }
    return rows;
}

static void quantising_at_every_exponent(void **state) {
    (void)state;
    expected.count = fill_with_peaks(0);
    for (mxfp4_scale_rule rule = MXFP4_RULE_EVEN; rule <= MXFP4_RULE_CEIL; rule++) {
        for (size_t row = 0; row < expected.count; row++)
            expected.scales[row] = reference_quantize(TYPE_FP4, values[row], rule, expected.codes[row]);
        for (int invariant = 0; invariant < 2; invariant++) {
            multiply((mxfp4_gemm_args){.scale_rule = rule, .batch_invariant = invariant}, expected.count,
                     NULL, &identity, invariant ? expected.count : FEW_ROWS);
            assert_product_shows(&expected, BLOCK, 1);
        }
    }
}

static void rounding_to_mxfp8_at_every_exponent(void **state) {
    (void)state;
    for (uint32_t skipped = 0; skipped <= 18; skipped += 6) {
        size_t rows = fill_with_peaks(skipped);
        for (mxfp4_scale_rule rule = MXFP4_RULE_EVEN; rule <= MXFP4_RULE_CEIL; rule++) {
            multiply((mxfp4_gemm_args){.scale_rule = rule, .quantize_a = MXFP4_TYPE_FP8}, rows, NULL,
                     &identity, rows);
            for (size_t row = 0; row < rows; row++) {
                double block[BLOCK];
                for (size_t k = 0; k < BLOCK; k++)
                    block[k] = decode_number(TYPE_BF16, values[row][k]);
                round_block(TYPE_FP8, rule, block);
                assert_row_shows(block, row, product + row * BLOCK, 1);
            }
        }
    }
}

static int set_up(void **state) {
    (void)state;
    identity.count = BLOCK;
    for (size_t row = 0; row < BLOCK; row++) {
        identity.scales[row] = encode_number(TYPE_E8M0, 1);
        store_element(TYPE_FP4, identity.codes[row], row, encode_number(TYPE_FP4, 1));
    }
    device_facts facts;
    if (!device_open(0, &facts))
        print_error("%s\n", device_error());
    return mxfp4_open(0, &context) != MXFP4_OK;
}

static int tear_down(void **state) {
    (void)state;
    mxfp4_close(context);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_code_under_every_scale),
                                       cmocka_unit_test(quantising_at_every_exponent),
                                       cmocka_unit_test(rounding_to_mxfp8_at_every_exponent)};
    return cmocka_run_group_tests_name("sm_90 numbers", tests, set_up, tear_down);
}
