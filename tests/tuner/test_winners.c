/* Who wins, on a mock timer: noise, gates, checks, searches and batch invariance. */
#include "scenario.h"

#define TOY "mxfp4_cpu_toy_w4a4_"
#define TUNE_ONE "tune tune plain.lua --family toy --shape 32,64,64"

static void noise_never_unseats_the_default_and_a_real_gain_always_does(void **state) {
    (void)state;
    succeeds("for seed in $(seq 20); do export MOCK_NOISE=$seed;"
             "MOCK_TIMES=_t1_s1=10,_t9_s2=8,toy=10.1 " TUNE_ONE " --operation w4a4 --out fast$seed;"
             "MOCK_TIMES=_t1_s1=10,toy=10.1 " TUNE_ONE " --out close$seed; done;"
             "cat close*/results.csv >close; cat fast*/results.csv >fast");
    assert_int_equal(count_lines("close", "measured," TOY "t1_s1,"), 20);
    assert_int_equal(count_lines("fast", "measured," TOY "t9_s2,"), 20);
    result row = row_in("fast1", 32, 64);
    assert_true(row.spread_us > 0.1 && row.spread_us < 0.7 && row.default_us > 9.6 && row.default_us < 10.4);
}

static void losers_get_one_sample_and_finalists_alternate(void **state) {
    (void)state;
    succeeds("MOCK_LOG=log MOCK_TIMES=_t1_s1=10,_t3_s1=9,toy=30 " TUNE_ONE " --out out");
    assert_int_equal(count_lines("log", "time .*_t20_s1"), 1);
    /* ABBA: each is first as often as second. */
    assert_string_equal(succeeds("grep time log | tail -42 | grep -o '_t[13]_' | tr -dc 13"),
                        "311331133113311331133113311331133113311331");
    says(succeeds("grep -m1 _t20_s1 log"), "verify");
}

static void among_equals_a_kernel_of_the_archive_wins(void **state) {
    (void)state;
    succeeds("MOCK_TIMES=_t20_s1=5,toy=10 tune tune plain.lua --shape 8,16,64 --out out;"
             "export MOCK_TIMES=_t1_s1=10,_t20_s1=5.02,toy=5;" TUNE_ONE " --out out;" TUNE_ONE
             " --out empty");
    assert_string_equal(row_in("out", 32, 64).kernel, TOY "t20_s1");
    assert_string_not_equal(row_in("empty", 32, 64).kernel, TOY "t20_s1");
}

static void a_winner_must_be_right_over_its_whole_range(void **state) {
    (void)state;
    const char *printed =
        succeeds("MOCK_TIMES=_t2_s1=1,_t3_s1=2,_t4_s1=3,_t5_s1=4,_t7_s1=4.5,_t6_s1=5 "
                 "MOCK_WRONG='t2_s1 17x,t3_s1 64x,t4_s1 33x,t7_s1 32x64x64; twice,conform " TOY
                 "t5_s1' " TUNE_ONE " --out out");
    says(printed, "t2_s1: wrong: at M = 17");
    says(printed, "t3_s1: wrong: at M = 64");
    says(printed, "t4_s1: wrong: at M = 33");
    says(printed, "t5_s1: wrong");
    says(printed, "t7_s1: wrong");
    assert_string_equal(row_in("out", 32, 64).kernel, TOY "t6_s1");
    succeeds("MOCK_TIMES=_t2_s1=1 " TUNE_ONE " --out out --retune");
    assert_string_equal(row_in("out", 32, 64).kernel, TOY "t6_s1");
}

static void a_large_output_is_checked_whole_for_finalists(void **state) {
    (void)state;
    succeeds("MOCK_LOG=log MOCK_TIMES=_t2_s1=1,_t3_s1=2 MOCK_WRONG='verify " TOY "t2_s1 20480x' "
             "tune tune plain.lua --shape 20480,106496,256 --out out");
    assert_string_equal(row_in("out", 20480, 106496).kernel, TOY "t3_s1");
    assert_int_equal(count_lines("log", "verify .*_t20_s1 261x"), 1);
    assert_int_equal(count_lines("out/journal.csv", "final," TOY "t2_s1,ok"), 0);
}

static void times_that_are_no_times_never_win(void **state) {
    (void)state;
    succeeds("MOCK_TIMES=_t2_s1=-1,_t3_s1=nan,_t4_s1=inf,_t5_s1=0,toy=10 " TUNE_ONE " --out out");
    assert_string_equal(row_in("out", 32, 64).kernel, TOY "t1_s1");
    assert_int_equal(count_lines("out/journal.csv", "fault,.*not positive and finite"), 4);
}

static void a_wrong_default_fails_the_tune(void **state) {
    (void)state;
    says(fails("MOCK_WRONG=_t1_s1 " TUNE_ONE " --out out"), "general kernel was rejected");
    assert_string_not_equal(row_in("out", 32, 64).kernel, TOY "t1_s1");
}

static void the_gate_gives_each_rejection_its_reason(void **state) {
    (void)state;
    write_text("tight.lua", "return { limits = { registers = 24, partial_sums_bytes = 20000 } }");
    succeeds(
        "printf '#if SIZE == 2\\n#error unlucky\\n#endif\\n' >>root/kernels/cpu/other.c;"
        "MOCK_LOG=log MOCK_TIMES=_t25_=1,_t2_s2=2 tune tune tight.lua --shape 32,64,64 --shape 32,128,64 --out out");
    assert_int_equal(
        count_lines("out/journal.csv", "^32,64,.*_t25_s1,gate,.*registers: 25, over the limit of 24"), 1);
    assert_int_equal(
        count_lines("out/journal.csv", "^32,128,.*partial_sums_bytes: 32768, over the limit of 20000"), 26);
    assert_int_equal(count_lines("out/journal.csv", "_z2,compile,.*error.*unlucky"), 2);
    assert_int_equal(count_lines("log", "_t25_|_z2|_s2 32x128"), 0);
    /* 8 bytes for each of 64 columns: 39 rows fit. */
    assert_int_equal(count_lines("out/dispatch_table.h", "m = 32,.* 17, 39, " TOY "t2_s2"), 1);
}

static void batch_invariance_keeps_one_order_and_reports_its_cost(void **state) {
    (void)state;
    const char *printed = succeeds("export MOCK_TIMES=_t2_s2=4,_t3_s1=5,_t4_s1=6;" TUNE_ONE " --out out;"
                                   "MOCK_OTHER_BITS=_t3_s1 " TUNE_ONE " --out out --batch-invariant");
    says(printed, "t3_s1: wrong: its bits differ");
    says(printed, "Batch invariance costs 1.50x");
    omits(printed, "understates");
    says(succeeds(TUNE_ONE " --trials 2 --out alone --batch-invariant"), "the ordinary call is untuned");
    assert_int_equal(count_lines("out/dispatch_table.h", "w4a4, .m = .*_t2_s2_index"), 1);
    assert_int_equal(count_lines("out/dispatch_table.h", "invariant = 1, .*_t4_s1_index"), 1);
    assert_int_equal(count_lines("out/journal.csv", "w4a4,1,screen,.*_s2,"), 0);
    says(
        fails(
            "sed -i 's/\"split\" .. p.split/\"tile\" .. p.tile/' root/kernels/cpu/toy.lua; tune emit --out out"),
        "its order of summation is no longer");
}

static void a_simulated_device_measures_nothing(void **state) {
    (void)state;
    says(succeeds("MOCK_SIMULATED=1 " TUNE_ONE " --out out"), "nothing was measured");
    result row = row_in("out", 32, 64);
    assert_true(row.origin == MXFP4_ORIGIN_SIMULATED && row.median_us == 0 && row.default_us == 0);
    succeeds("MOCK_TIMES=_t7_s1=2 " TUNE_ONE " --out out; MOCK_SIMULATED=1 " TUNE_ONE " --out out");
    row = row_in("out", 32, 64);
    assert_true(row.origin == MXFP4_ORIGIN_MEASURED && row.median_us == 2);
}

static void trials_bound_a_search(void **state) {
    (void)state;
    succeeds(TUNE_ONE " --trials 9 --out guided;" TUNE_ONE " --search exhaustive --trials 3 --out first");
    assert_int_equal(row_in("guided", 32, 64).candidates, 9);
    assert_int_equal(count_lines("first/journal.csv", "screen"), 3);
    assert_int_equal(count_lines("first/journal.csv", "screen,.*_(t1_s1|t3_s1|t3_s2),"), 3);
}

static void a_config_can_constrain_and_replace_the_search(void **state) {
    (void)state;
    write_text("own.lua", "return { shapes = { { 32, 64, 64 } },\n"
                          "accept = function(c, shape) return c.parameters.split == shape.m // 16 end,\n"
                          "search = function(candidates, measure)\n"
                          "  measure { candidates[1], candidates[2] }\n"
                          "  measure { candidates[1] }\n"
                          "  print(#candidates, candidates[1].microseconds, candidates[2].rejected)\n"
                          "  measure { candidates[#candidates] }\n"
                          "end }");
    says(succeeds("MOCK_TIMES=_t3_s2=7.5,_t26_s2=3 MOCK_WRONG=_t2_s2 tune tune own.lua --out out"),
         "26\t7.5\twrong");
    assert_int_equal(count_lines("out/journal.csv", "screen"), 4);
    assert_string_equal(row_in("out", 32, 64).kernel, TOY "t26_s2");
    write_text("bad.lua", "return { search = function(_, measure) measure { {} } end }");
    says(fails("tune tune bad.lua --shape 1,1,32 --out bad"), "measure takes a list of the candidates");
}

static void a_config_can_keep_to_the_general_kernels(void **state) {
    (void)state;
    write_text("general.lua", "return { shapes = { { 32, 64, 64 } }, accept = function(c)\n"
                              "  if c.general then print('general:', c.name) end\n"
                              "  return c.general end }");
    says(succeeds("MOCK_TIMES=_t26_s2=3 tune tune general.lua --out out"), "general:\t" TOY);
    assert_string_not_equal(row_in("out", 32, 64).kernel, TOY "t26_s2");
}

static void a_kernel_with_a_fixed_shape_serves_only_that_shape(void **state) {
    (void)state;
    succeeds("MOCK_TIMES=_z1_n=1 tune tune plain.lua --family other --shape 16,48,96 --out out");
    assert_string_equal(row_in("out", 16, 48).kernel, "mxfp4_cpu_other_w4a4_z1_n48k96");
    says(fails("sed -i s/,16,48,96,/,16,48,64,/ out/results.csv; tune emit --out out"), "another N and K");
}

static void a_sweep_covers_every_value_and_names_failures(void **state) {
    (void)state;
    succeeds("tune sweep --family toy --operation w4a4 --sample 3 --list >sample");
    assert_int_equal(count_lines("sample", ""), 26);
    says(succeeds("cut -d_ -f5 sample | sort -u | wc -l"), "26");
    assert_in_range(count_lines("sample", "_s2"), 1, 25);
    const char *printed = fails("MOCK_UNKNOWN_INSTRUCTION=_z1_n MOCK_WRONG=_z2_n tune sweep --family other");
    says(printed, "unknown instruction v_mock");
    says(printed, "3 passed, 2 failed, 0 skipped");
    says(succeeds("MXFP4_UNVETTED_COMPILER=1 MOCK_UNKNOWN_INSTRUCTION=_z1_n tune sweep --family other"),
         "4 passed, 0 failed, 1 skipped");
    says(fails("tune sweep --match nothing"), "no legal configuration matches");
    says(fails("tune kernel mxfp4_cpu_other_w4a4_z3"), "three is a crowd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_SCENARIO(noise_never_unseats_the_default_and_a_real_gain_always_does),
        MOCK_SCENARIO(losers_get_one_sample_and_finalists_alternate),
        MOCK_SCENARIO(among_equals_a_kernel_of_the_archive_wins),
        MOCK_SCENARIO(a_winner_must_be_right_over_its_whole_range),
        MOCK_SCENARIO(a_large_output_is_checked_whole_for_finalists),
        MOCK_SCENARIO(times_that_are_no_times_never_win),
        MOCK_SCENARIO(a_wrong_default_fails_the_tune),
        MOCK_SCENARIO(the_gate_gives_each_rejection_its_reason),
        MOCK_SCENARIO(batch_invariance_keeps_one_order_and_reports_its_cost),
        MOCK_SCENARIO(a_simulated_device_measures_nothing),
        MOCK_SCENARIO(trials_bound_a_search),
        MOCK_SCENARIO(a_config_can_constrain_and_replace_the_search),
        MOCK_SCENARIO(a_config_can_keep_to_the_general_kernels),
        MOCK_SCENARIO(a_kernel_with_a_fixed_shape_serves_only_that_shape),
        MOCK_SCENARIO(a_sweep_covers_every_value_and_names_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
