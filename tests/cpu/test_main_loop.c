/* The cpu main loop, on what the conformance cases seldom hold: blocks whose values lie any distance apart.
 * It is compiled for each type of A and each form of the loop. */
#ifndef OPERATION
#define OPERATION OP_W4A16
#endif
#define SIMD 1
#define TILE_M 11
#define A_BLOCK_BYTES sizeof(a_block)

#include "cpu/panel.h"
#include "reference.h"

enum { BLOCKS = 9, K = BLOCKS * BLOCK, COLUMNS = 2 * PANEL, TRIALS = 1500 };

typedef struct trial {
    uint16_t a[TILE_M][K];
    double a_values[TILE_M][K], weights[COLUMNS][K];
    a_block blocks[TILE_M][BLOCKS];
    unsigned char codes[COLUMNS * K / 2], scales[COLUMNS * 16];
    panel_task task;
} trial;

static trial now;

static void convert_a(unsigned rows) {
    now.task = (panel_task){
        .rows = rows, .codes = now.codes, .scales = now.scales, .blocks = BLOCKS, .end_block = BLOCKS};
    for (unsigned row = 0; row < rows; row++) {
        now.task.a[row] = now.blocks[row];
        for (int block = 0; block < BLOCKS; block++) {
            const uint16_t *values = &now.a[row][BLOCK * block];
            a_block_from_bf16(values, 0, &now.blocks[row][block]);
            rounded_values(OP_A_ROUNDS_TO(OPERATION), MXFP4_RULE_FLOOR, values,
                           &now.a_values[row][BLOCK * block]);
        }
    }
}

static void set_weights(int column, int block, const unsigned codes[BLOCK], unsigned scale) {
    now.scales[packed_scale_offset(column, block, BLOCKS)] = scale;
    for (int i = 0; i < BLOCK; i++) {
        store_element(TYPE_FP4, now.codes + packed_code_offset(column, block, BLOCKS), i, codes[i]);
        now.weights[column][BLOCK * block + i] =
            decode_number(TYPE_FP4, codes[i]) * decode_number(TYPE_E8M0, scale);
    }
}

/* Column c has one weight, at element c of `block`, so its sum shows whether that element kept every bit. */
static void pick_out_elements(int chosen_block, unsigned scale) {
    for (int column = 0; column < COLUMNS; column++)
        for (int block = 0; block < BLOCKS; block++) {
            unsigned codes[BLOCK] = {0};
            codes[column] = block == chosen_block ? 1 + random_below(15) : 0;
            set_weights(column, block, codes, block == chosen_block ? scale : random_below(255));
        }
}

static void fill_a(unsigned rows, int top, int most_spread) {
    for (unsigned row = 0; row < rows; row++)
        for (int block = 0; block < BLOCKS; block++)
            random_bf16_block(top, (int)random_below(most_spread + 1), &now.a[row][BLOCK * block]);
}

static bool is_normal_or_zero(double value) {
    return value == 0 || (fabs(value) >= 0x1p-126 && fabs(value) < 0x1p127);
}

/* `slack` is the share of sum |a b| that may be lost. Returns how many sums the contract covers. */
static int check_sums(double slack) {
    int covered = 0;
    for (unsigned first = 0; first < COLUMNS; first += PANEL) {
        float sums[TILE_M][PANEL], portable[TILE_M][PANEL] = {{0}};
        multiply_panel(&now.task, first, sums);
        add_panel_portable(&now.task, first, portable);
        for (unsigned i = 0; i < now.task.rows * PANEL; i++) {
            const double *a = now.a_values[i / PANEL], *weights = now.weights[first + i % PANEL];
            double exact = 0, magnitude = 0, sum = sums[i / PANEL][i % PANEL],
                   other = portable[i / PANEL][i % PANEL];
            bool in_range = true;
            for (int k = 0; k < K; k++) {
                exact += a[k] * weights[k];
                magnitude += fabs(a[k] * weights[k]);
                in_range &= is_normal_or_zero(a[k] * weights[k]) && is_normal_or_zero(weights[k]);
            }
            if (isfinite(exact) && !in_range)
                continue;
            covered++;
            if (isnan(exact) ? !isnan(sum) || !isnan(other)
                             : sum != other || (sum != exact &&
                                                !(fabs(sum - exact) <= slack * magnitude && isfinite(exact))))
                fail_msg("row %u, column %u: %a, or portably %a, not %a", i / PANEL, first + i % PANEL, sum,
                         other, exact);
        }
    }
    return covered;
}

static void every_element_keeps_every_bit_at_any_scale(void **state) {
    (void)state;
    int covered = 0;
    for (int i = 0; i < TRIALS; i++) {
        unsigned rows = 1 + random_below(3);
        fill_a(rows, (int)random_below(255), i % 8 ? 28 : 254);
        convert_a(rows);
        pick_out_elements(i % BLOCKS, random_below(255));
        covered += check_sums(0);
    }
    assert_true(covered > TRIALS * COLUMNS);
}

static void random_weights(void) {
    for (int i = 0; i < COLUMNS * BLOCKS; i++) {
        unsigned codes[BLOCK];
        for (int j = 0; j < BLOCK; j++)
            codes[j] = random_below(16);
        set_weights(i / BLOCKS, i % BLOCKS, codes, 120 + random_below(8));
    }
}

static void sums_meet_the_bound_and_ignore_the_other_rows(void **state) {
    (void)state;
    for (unsigned i = 0; i < 10 * TILE_M; i++) {
        unsigned rows = 1 + i % TILE_M;
        fill_a(rows, 130, 30);
        convert_a(rows);
        random_weights();
        assert_int_equal(check_sums(0x1p-18), rows * COLUMNS);
        float together[TILE_M][PANEL], alone[1][PANEL];
        multiply_panel(&now.task, 0, together);
        now.task.a[0] = now.task.a[rows - 1];
        now.task.rows = 1;
        multiply_panel(&now.task, 0, alone);
        assert_memory_equal(alone[0], together[rows - 1], sizeof alone);
    }
}

/* Every significand, with the largest weights of one sign, is the most that the 16-bit sums must hold. */
static void the_largest_digits_do_not_overflow(void **state) {
    (void)state;
    for (int i = 0; i < COLUMNS * BLOCKS; i++) {
        unsigned codes[BLOCK];
        for (int j = 0; j < BLOCK; j++)
            codes[j] = i / BLOCKS % 2 ? 7 : 15;
        set_weights(i / BLOCKS, i % BLOCKS, codes, 127);
    }
    for (unsigned significand = 0; significand < 128; significand++) {
        for (int i = 0; i < 4 * K; i++)
            now.a[i / K][i % K] =
                i / K % 2 << 15 | (i / K < 2 || i % BLOCK == 0 ? 127 : 120) << 7 | significand;
        convert_a(4);
        assert_int_equal(check_sums(0x1p-18), 4 * COLUMNS);
    }
}

static void infinities_and_nans_reach_their_own_sums(void **state) {
    (void)state;
    static const uint16_t special[] = {0x7F80, 0xFF80, 0x7FC0};
    for (unsigned i = 0; i < 24; i++) {
        unsigned rows = 1 + i % 4;
        fill_a(rows, 127, 10);
        now.a[random_below(rows)][random_below(K)] = special[i % 3];
        convert_a(rows);
        random_weights();
        set_weights((int)random_below(COLUMNS), (int)random_below(BLOCKS), (unsigned[BLOCK]){0}, NAN_SCALE);
        assert_int_equal(check_sums(0x1p-18), rows * COLUMNS);
    }
}

int main(void) {
    if (!has_avx2())
        printf("skipped: the AVX2 loop, which this processor cannot run\n");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_element_keeps_every_bit_at_any_scale),
        cmocka_unit_test(sums_meet_the_bound_and_ignore_the_other_rows),
        cmocka_unit_test(the_largest_digits_do_not_overflow),
        cmocka_unit_test(infinities_and_nans_reach_their_own_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
