/* aiter's assembly kernels, from the folder that AITER_KERNELS names, must be bit-exact on the simulator. */
#include <stdlib.h>

#include "aiter/aiter.h"
#include "support/testing.h"

static sim_counts assert_exact(aiter_gemm gemm) {
    const char *folder = getenv("AITER_KERNELS");
    if (!folder || !*folder) {
        print_message("skipped: AITER_KERNELS does not name the folder of aiter's kernels\n");
        skip();
    }
    aiter_outcome outcome;
    if (aiter_run(folder, &gemm, &outcome) != SIM_OK)
        fail_msg("%s", sim_message());
    assert_int_equal(outcome.wrong, 0);
    return outcome.counts;
}

static void fp4_32x128(void **state) {
    (void)state;
    assert_exact((aiter_gemm){AITER_FP4, 32, 128, 4, 2880, 512});
    assert_exact((aiter_gemm){AITER_FP4, 32, 128, 70, 256, 2304});
}

static void fp4_64x128(void **state) {
    (void)state;
    assert_exact((aiter_gemm){AITER_FP4, 64, 128, 130, 288, 1792});
}

static void fp4_256x256(void **state) {
    (void)state;
    sim_counts counts = assert_exact((aiter_gemm){AITER_FP4, 256, 256, 300, 512, 2048});
    /* Counted apart from this simulator: 1,824 instructions for 1,024 MFMAs, within a branch or two a pass.
     */
    assert_in_range(counts.loop_instructions * 1024 / counts.loop_mfmas, 1816, 1832);
    assert_int_equal(counts.loop_lds_conflicts, 0);
}

static void fp8_32x128(void **state) {
    (void)state;
    assert_exact((aiter_gemm){AITER_FP8, 32, 128, 64, 256, 1024});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fp4_32x128), cmocka_unit_test(fp4_64x128),
                                       cmocka_unit_test(fp4_256x256), cmocka_unit_test(fp8_32x128)};
    return cmocka_run_group_tests_name("aiter", tests, NULL, NULL);
}
