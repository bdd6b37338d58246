/* The clock, on kernels whose time can be worked out by hand. Most tests take the difference of two runs, so
 * that the launch and the kernel's first instructions cancel. */
#include <math.h>
#include <stdlib.h>

#include "clock/fit.h"
#include "support/testing.h"

enum { LARGE_BYTES = 1 << 30, KIB = 1024 };

#define STRING(text) #text
#define TIMES(count, body) ".rept " STRING(count) ";" body ";.endr;"
/* The first dword of `out`, which the test sets, says how often the body runs. */
#define LOOP(body)                                                                                           \
    "s_load_dword s20, s[6:7], 0; s_waitcnt lgkmcnt(0); 1:;" body                                            \
    ";s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 0; s_cbranch_scc1 1b;"
#define STORE "global_store_dword v1, v0, s[6:7] offset:256"
#define LOAD "global_load_dwordx4 v[4:7], v2, s[4:5];"
#define ADVANCE(bytes) "s_add_u32 s4, s4, " #bytes "; s_addc_u32 s5, s5, 0;"
#define WAIT "s_waitcnt vmcnt(0);"
/* Each of these gets a MiB of `in` to itself. */
#define EACH(index) index ";s_lshl_b32 s21, s21, 20;" ADVANCE(s21)
#define EACH_WORKGROUP EACH("s_mov_b32 s21, s8")
#define FP4_MFMA "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[4:7], a[0:3], v0, v0 cbsz:4 blgp:4"
#define FP8_MFMA "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:11], v[4:7], a[0:3], v0, v0 blgp:4"

static const char *const kernels[][2] = {
    {"fp4", LOOP(TIMES(64, FP4_MFMA))},
    {"fp8", LOOP(TIMES(64, FP8_MFMA))},
    {"hidden", LOOP(TIMES(64, FP4_MFMA ";v_mov_b32 v20, 0; s_mov_b32 s22, 0"))},
    {"exposed", LOOP(TIMES(64, FP4_MFMA ";" TIMES(6, "v_mov_b32 v20, 0")))},
    {"mixed", LOOP(TIMES(256, "v_mov_b32 v20, 0; s_mov_b32 s22, 0")) STORE},
    {"lds", "v_and_b32 v3, 1023, v2;" LOOP(TIMES(256, "ds_read_b128 v[4:7], v3")) STORE},
    {"conflicts",
     "v_and_b32 v3, 15, v0; v_lshlrev_b32 v3, 8, v3;" LOOP(TIMES(256, "ds_read_b128 v[4:7], v3")) STORE},
    {"turns", "v_readfirstlane_b32 s23, v0; s_nop 4;" LOOP(
                  "s_xor_b32 s23, s23, 64; s_cbranch_scc0 2f;" TIMES(256, "s_nop 0") "2:; s_barrier") STORE},
    {"chain", LOOP(LOAD WAIT ADVANCE(1024)) STORE},
    {"hits", LOOP(LOAD WAIT) STORE},
    {"shared", LOOP(LOAD ADVANCE(1024)) WAIT STORE},
    {"streams", EACH_WORKGROUP LOOP(LOAD ADVANCE(1024)) WAIT STORE},
    {"by_xcd", EACH("s_and_b32 s21, s8, 7") LOOP(LOAD ADVANCE(1024)) WAIT STORE},
    {"by_eighth", EACH("s_lshr_b32 s21, s8, 5") LOOP(LOAD ADVANCE(1024)) WAIT STORE},
    {"stores", EACH_WORKGROUP LOOP("global_store_dwordx4 v2, v[4:7], s[4:5];" ADVANCE(1024))},
    {"half_idle", "s_cmp_lt_u32 s8, 1024; s_cbranch_scc0 2f;" LOOP(TIMES(64, FP4_MFMA)) "2:"},
    /* Every fourth workgroup is idle, and the first does little. */
    {"uneven", "s_and_b32 s21, s8, 3; s_cmp_eq_u32 s21, 3; s_cbranch_scc1 2f;" FP4_MFMA
               ";s_cmp_eq_u32 s8, 0; s_cbranch_scc1 2f;" LOOP(TIMES(64, FP4_MFMA)) "2:"},
    /* Of every four workgroups one is idle, and one does a quarter of what the other two each do. */
    {"two_sizes",
     "s_and_b32 s21, s8, 3; s_cmp_eq_u32 s21, 3; s_cbranch_scc1 3f;" LOOP(
         TIMES(16, FP4_MFMA) ";s_cmp_eq_u32 s21, 0; s_cbranch_scc1 2f;" TIMES(48, FP4_MFMA) "2:") "3:"},
    /* The second wave tells the first, through LDS, where its workgroup reads. */
    {"told",
     "v_readfirstlane_b32 s23, v0; v_mov_b32 v3, 0; v_mov_b32 v8, s8; s_nop 4; s_cmp_eq_u32 s23, 0;"
     "s_cbranch_scc1 2f; ds_write_b32 v3, v8; s_waitcnt lgkmcnt(0); 2:; s_barrier; ds_read_b32 v8, v3;"
     "s_waitcnt lgkmcnt(0);" EACH("v_readfirstlane_b32 s21, v8") "s_nop 4;" LOAD WAIT FP4_MFMA ";" STORE},
    {"astray", ADVANCE(0x40000000) LOAD WAIT STORE},
};

static sim_module *module;
static buffers memory;

static int set_up(void **state) {
    (void)state;
    program p;
    begin_program(&p);
    for (size_t i = 0; i < COUNT(kernels); i++)
        add_assembly(&p, kernels[i][0], kernels[i][1]);
    module = load_program(&p, "");
    memory = (buffers){sim_allocate(LARGE_BYTES, 0), sim_allocate(BUFFER_BYTES, 0)};
    return !sim_fill(memory.in, 0, LARGE_BYTES);
}

static int tear_down(void **state) {
    (void)state;
    free_buffers(memory);
    sim_unload(module);
    return 0;
}

typedef struct {
    const char *kernel;
    uint32_t workgroups, waves;
    bool fills_lds; /* so that a CU holds one workgroup */
} run;

static sim_status try_profile(run what, uint32_t passes, launch_profile *profile) {
    assert_true(sim_write(memory.out, &passes, sizeof passes));
    sim_launch launch = {.grid = {what.workgroups, 1, 1},
                         .block = {64 * what.waves, 1, 1},
                         .dynamic_lds_bytes = what.fills_lds ? SIM_LDS_BYTES : TEST_LDS_BYTES,
                         .arguments = &memory,
                         .argument_bytes = sizeof memory};
    return profile_launch(sim_find_kernel(module, what.kernel), &launch, profile);
}

static launch_profile profile_of(run what, uint32_t passes) {
    launch_profile profile;
    assert_ran(try_profile(what, passes, &profile));
    return profile;
}

/* At 1 GHz whatever its load, so that a cycle is a nanosecond. */
static chip plain_chip(void) {
    chip model = mi355x();
    model.of[PEAK_GHZ] = 1;
    model.of[MFMA_SLOWDOWN] = model.of[QUEUEING] = 0;
    return model;
}

static void assert_near(double value, double expected, double share) {
    if (!(fabs(value - expected) <= share * expected))
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
}

/* Every estimate is also held to its own breakdown. */
static launch_estimate estimate_of(const chip *model, run what, uint32_t passes) {
    launch_profile profile = profile_of(what, passes);
    launch_estimate estimate;
    double ns = estimate_call(model, &profile, 1, COLD_BUFFERS, &estimate), spent = 0;
    for (int i = 0; i < SPENT_KINDS; i++)
        spent += estimate.spent_ns[i];
    assert_near(spent, ns, 1e-9);
    for (int i = 0; i < LIMIT_KINDS; i++)
        assert_true(estimate.limit_ns[i] < 1.01 * ns);
    profile_free(&profile);
    return estimate;
}

static double pass_ns(const chip *model, run what, uint32_t passes) {
    return (estimate_of(model, what, 2 * passes).ns - estimate_of(model, what, passes).ns) / passes;
}

static double pass_cycles(const char *kernel, uint32_t waves) {
    chip model = plain_chip();
    return pass_ns(&model, (run){kernel, 1, waves, false}, 8);
}

static void mfmas_run_at_the_rate_of_their_simd(void **state) {
    (void)state;
    assert_near(pass_cycles("fp4", 1), 64 * 16, 0.03);
    assert_near(pass_cycles("fp4", 4), 64 * 16, 0.03);
    assert_near(pass_cycles("fp4", 8), 2 * 64 * 16, 0.03);
    assert_near(pass_cycles("fp8", 4), 64 * 32, 0.03);
}

static void two_instructions_hide_behind_an_mfma_and_six_do_not(void **state) {
    (void)state;
    assert_near(pass_cycles("hidden", 4), 64 * 16, 0.03);
    assert_near(pass_cycles("exposed", 4), 64 * (8 + 6 * 4), 0.03);
}

static void two_waves_of_a_simd_overlap_scalar_and_vector_work(void **state) {
    (void)state;
    assert_near(pass_cycles("mixed", 4), 512 * 4, 0.03);
    assert_near(pass_cycles("mixed", 8), 512 * 4, 0.03);
    assert_near(pass_cycles("mixed", 16), 2 * 512 * 4, 0.03);
}

static void waves_share_lds_and_pay_for_bank_conflicts(void **state) {
    (void)state;
    assert_near(pass_cycles("lds", 4), 4 * 256 * 4, 0.03);
    assert_near(pass_cycles("conflicts", 4), 16 * 4 * 256 * 4, 0.03);
}

static void a_barrier_waits_for_the_slowest_wave(void **state) {
    (void)state;
    assert_near(pass_cycles("turns", 1), 256 * 4 / 2.0, 0.15);
    assert_near(pass_cycles("turns", 2), 256 * 4, 0.1);
}

static void a_load_takes_the_latency_of_where_its_lines_are(void **state) {
    (void)state;
    chip model = plain_chip();
    assert_near(pass_cycles("chain", 1) - pass_cycles("hits", 1),
                model.of[HBM_NS] - model.of[L1_LATENCY_CYCLES], 0.05);

    launch_profile twice[2] = {profile_of((run){"chain", 1, 1, false}, 16)};
    twice[1] = twice[0];
    launch_estimate estimates[2];
    double saved = 16 * (model.of[HBM_NS] - model.of[INFINITY_CACHE_NS]);
    estimate_call(&model, twice, 2, COLD_BUFFERS, estimates);
    assert_near(estimates[0].ns - estimates[1].ns, saved, 0.02);
    double cold = estimates[0].ns;
    assert_near(cold - estimate_call(&model, twice, 1, 2, estimates), saved, 0.02);
    assert_near(estimate_call(&model, twice, 1, 1000000, estimates), cold, 0.001);
    profile_free(twice);
}

static void a_compute_unit_has_an_l1_of_loads_in_flight(void **state) {
    (void)state;
    chip model = plain_chip();
    model.of[HBM_NS] = 4000;
    assert_near(pass_ns(&model, (run){"streams", 1, 1, false}, 512), 4000.0 * KIB / L1_BYTES, 0.03);
}

static void bandwidth_is_spent_once_on_what_workgroups_share(void **state) {
    (void)state;
    chip model = plain_chip();
    model.of[HBM_BYTES_PER_NS] = 1000;
    assert_near(pass_ns(&model, (run){"streams", CHIP_CUS, 1, false}, 256), CHIP_CUS * KIB / 1000.0, 0.01);
    model.of[HBM_BYTES_PER_NS] = 10;
    assert_near(pass_ns(&model, (run){"shared", CHIP_CUS, 1, false}, 256), KIB / 10.0, 0.01);

    /* Of eight streams, an XCD fetches those that its own workgroups read: one, or all. */
    model = plain_chip();
    model.of[FABRIC_BYTES_PER_NS] = 10;
    assert_near(pass_ns(&model, (run){"by_eighth", CHIP_CUS, 1, false}, 256), 8 * CHIP_XCDS * KIB / 10.0,
                0.01);
    assert_near(pass_ns(&model, (run){"by_xcd", CHIP_CUS, 1, false}, 256), CHIP_XCDS * KIB / 10.0, 0.01);

    model = plain_chip();
    assert_near(pass_ns(&model, (run){"stores", CHIP_CUS, 1, false}, 256),
                CHIP_CUS * KIB / model.of[STORE_BYTES_PER_NS], 0.01);
}

static void sharing_is_seen_where_one_wave_tells_another_its_address(void **state) {
    (void)state;
    launch_profile profile = profile_of((run){"told", 64, 2, false}, 1);
    assert_int_equal(profile.buffers[0].address, memory.in);
    assert_near(profile.buffers[0].chip_share, 1, 0);
    profile_free(&profile);
}

static void workgroups_run_in_rounds(void **state) {
    (void)state;
    chip model = plain_chip();
    double one = pass_ns(&model, (run){"fp4", CHIP_CUS, 1, true}, 4);
    assert_near(pass_ns(&model, (run){"fp4", CHIP_CUS + 1, 1, true}, 4), 2 * one, 0.01);
    assert_near(pass_ns(&model, (run){"fp4", 100 * CHIP_CUS, 1, true}, 4), 100 * one, 0.01);
    /* Given room, four of them take a SIMD each. */
    assert_near(pass_ns(&model, (run){"fp4", 4 * CHIP_CUS, 1, false}, 4), one, 0.01);
    assert_near(pass_ns(&model, (run){"half_idle", 8 * CHIP_CUS, 1, true}, 4), 4 * one, 0.01);
    assert_near(pass_ns(&model, (run){"uneven", 8 * CHIP_CUS, 1, true}, 4), 6 * one, 0.01);
    assert_near(pass_ns(&model, (run){"two_sizes", 8 * CHIP_CUS, 1, true}, 4), 4.5 * one, 0.05);
}

static void multiplying_lowers_the_clock(void **state) {
    (void)state;
    chip model = plain_chip();
    model.of[MFMA_SLOWDOWN] = 2; /* f = 1 / (1 + 2 f) */
    assert_near(pass_ns(&model, (run){"fp4", CHIP_CUS, 4, true}, 256), 2 * 64 * 16, 0.03);
    assert_near(pass_ns(&model, (run){"fp4", 1, 4, true}, 256), 64 * 16, 0.03);
}

static void profiling_stores_nothing_and_reports_a_stray_access(void **state) {
    (void)state;
    launch_profile profile;
    assert_true(sim_fill(memory.out, 0x55, BUFFER_BYTES));
    profile = profile_of((run){"hits", 1, 1, false}, 1);
    assert_int_equal(read_dword(memory.out, 65), 0x55555555);
    profile_free(&profile);
    assert_int_equal(try_profile((run){"astray", 1, 1, false}, 1, &profile), SIM_FAULT);
    assert_contains(sim_message(), "outside any allocation");
}

static void the_fit_finds_the_constants_that_made_its_times(void **state) {
    (void)state;
    static const run runs[] = {
        {"chain", 1, 1, false}, {"streams", CHIP_CUS, 1, false}, {"fp4", CHIP_CUS, 4, true}};
    const bool varied[CHIP_CONSTANTS] = {
        [LAUNCH_NS] = true, [HBM_NS] = true, [HBM_BYTES_PER_NS] = true, [MFMA_SLOWDOWN] = true};
    chip truth = mi355x(), model = truth;
    measured_launch launches[2 * COUNT(runs)];
    for (size_t i = 0; i < COUNT(launches); i++) {
        launches[i] = (measured_launch){.profile = profile_of(runs[i / 2], i % 2 ? 200 : 2)};
        launches[i].ns = estimate_call(&truth, &launches[i].profile, 1, COLD_BUFFERS, &(launch_estimate){0});
    }
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        model.of[i] *= varied[i] ? 0.6 : 1;
    for (int i = 0; i < 8; i++)
        improve_fit(&model, varied, launches, COUNT(launches));
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        assert_near(model.of[i], truth.of[i], 0.01);
    for (size_t i = 0; i < COUNT(launches); i++)
        profile_free(&launches[i].profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mfmas_run_at_the_rate_of_their_simd),
        cmocka_unit_test(two_instructions_hide_behind_an_mfma_and_six_do_not),
        cmocka_unit_test(two_waves_of_a_simd_overlap_scalar_and_vector_work),
        cmocka_unit_test(waves_share_lds_and_pay_for_bank_conflicts),
        cmocka_unit_test(a_barrier_waits_for_the_slowest_wave),
        cmocka_unit_test(a_load_takes_the_latency_of_where_its_lines_are),
        cmocka_unit_test(a_compute_unit_has_an_l1_of_loads_in_flight),
        cmocka_unit_test(bandwidth_is_spent_once_on_what_workgroups_share),
        cmocka_unit_test(sharing_is_seen_where_one_wave_tells_another_its_address),
        cmocka_unit_test(workgroups_run_in_rounds),
        cmocka_unit_test(multiplying_lowers_the_clock),
        cmocka_unit_test(profiling_stores_nothing_and_reports_a_stray_access),
        cmocka_unit_test(the_fit_finds_the_constants_that_made_its_times),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
