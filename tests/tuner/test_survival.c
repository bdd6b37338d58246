/* Faults, hangs, lost devices, interruptions, full disks and rival tuners. */
#include "scenario.h"
#include "search/progress.h"

#define TWENTY_FOUR "space = { toy = { tile = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 } } }"
#define FIVE_SHAPES "shapes = { {8,80,64}, {8,64,64}, {8,48,64}, {8,32,64}, {8,16,64} }"
#define THIRD_SHAPE "time mxfp4_cpu_toy_w4a4_t8_s1 8x48x64"

static void write_config(void) {
    write_text("five.lua", "return { " FIVE_SHAPES ", " TWENTY_FOUR " }");
}

static void a_fault_or_a_hang_costs_that_candidate_alone(void **state) {
    (void)state;
    write_text("two.lua", "return { shapes = { {8,64,64}, {8,32,64} }, " TWENTY_FOUR " }");
    const char *printed = succeeds("MOCK_DEVICES=2 MOCK_LOG=log MOCK_ABORT=_t2_s1 MOCK_HANG=_t4_s2 "
                                   "MOCK_SLOW='verify mxfp4_cpu_toy_w4a4_t5_s1' MOCK_TIMES=_t5_s1=50 "
                                   "tune tune two.lua --out out --timeout 2");
    says(printed, "_t2_s1: fault: the worker died of signal 6");
    says(printed, "_t4_s2: hang: no answer within 2 s");
    assert_int_equal(row_in("out", 8, 64).candidates, 22);
    assert_int_equal(row_in("out", 8, 32).candidates, 22);
    assert_int_equal(count_lines("out/journal.csv", ",(fault|hang|wrong|refused),"), 4);
    /* Each shape stays on one device, through three workers. */
    says(succeeds("grep prepare log | sort | uniq -c | awk '{ print $1, $2 }'"), "3 0\n3 1\n");
}

/* As after Ctrl-Z. The pause is longer than the timeout, and than the budget. */
static void a_pause_is_no_hang_and_costs_no_candidate(void **state) {
    (void)state;
    succeeds(
        "tune compile plain.lua --family toy --shape 8,64,64; set -m;"
        "MOCK_TIMES=_t3_s1=1 MOCK_PAUSE='time mxfp4_cpu_toy_w4a4_t3_s1' "
        "\"$TUNER\" tune plain.lua --family toy --shape 8,64,64 --timeout 2 --budget 3 --out out & tuner=$!; set +m;"
        "until [ -e paused ]; do kill -0 $tuner; sleep 0.05; done; sleep 3.5; kill -CONT -$tuner;"
        "while kill -0 $tuner; do sleep 0.05; done");
    result row = row_in("out", 8, 64);
    assert_string_equal(row.kernel, "mxfp4_cpu_toy_w4a4_t3_s1");
    assert_int_equal(row.candidates, 52);
}

static void a_lost_device_hands_its_shapes_to_another(void **state) {
    (void)state;
    write_config();
    const char *printed = succeeds("MOCK_DEVICES=2 MOCK_UNPLUG='0 time' tune tune five.lua --out out");
    says(printed, "going on without device 0");
    omits(printed, "rejected");
    assert_int_equal(count_lines("out/results.csv", ",measured,.*,24,"), 5);
    says(fails("rm unplugged-0; MOCK_UNPLUG='" THIRD_SHAPE "' tune tune five.lua --out alone"),
         "Every device was lost with 3 shapes to go");
    assert_int_equal(count_lines("alone/results.csv", ",measured,"), 2);
}

static void a_device_of_another_kind_is_left_out(void **state) {
    (void)state;
    write_config();
    says(succeeds("MOCK_DEVICES=2 MOCK_ODD_DEVICE=1 MOCK_LOG=log tune tune five.lua --out out"),
         "unlike the first");
    assert_int_equal(count_lines("log", "^1 "), 0);
    says(fails("tune tune five.lua --out out --devices 0,3"), "there is no device 3");
}

static void a_shape_that_does_not_fit_costs_only_itself(void **state) {
    (void)state;
    says(fails("MOCK_ABORT='prepare  128x' tune tune plain.lua --shape 64,32,64 --shape 8,32,64 --out out"),
         "not tuned: 64x32x64");
    assert_int_equal(count_lines("out/results.csv", ",measured,"), 1);
    assert_int_equal(count_lines("out/journal.csv", ",fault,"), 0);
}

static void a_device_without_memory_leaves_its_shapes_to_the_others(void **state) {
    (void)state;
    write_config();
    const char *printed = succeeds("MOCK_DEVICES=3 MOCK_ABORT='0 prepare,2 prepare' MOCK_SLOW='1 prepare' "
                                   "tune tune five.lua --out out");
    says(printed, "that it cannot set up, to the others");
    assert_int_equal(count_lines("out/results.csv", ",measured,.*,24,"), 5);
    printed = fails("MOCK_DEVICES=3 MOCK_LOG=log MOCK_ABORT='prepare  16x48x' tune tune five.lua --out none");
    says(printed, "1 shape could not be tuned");
    assert_string_equal(succeeds("grep 16x48x log | cut -c1 | sort -u"), "0\n1\n2\n");
    assert_int_equal(count_lines("none/results.csv", ",measured,"), 4);
}

static void resumes_as_if_unbroken(void) {
    succeeds("MOCK_LOG=log tune tune five.lua --out out; tune tune five.lua --out unbroken");
    succeeds("cmp out/dispatch_table.h unbroken/dispatch_table.h; [ ! -e out/finished.csv ]");
}

static void after_a_kill_the_same_command_resumes(void **state) {
    (void)state;
    write_config();
    succeeds("tune emit --out out; cp out/dispatch_table.h before");
    /* The worker inherits the lock on `alive`, so that is free only once it has died too. */
    fails("MOCK_KILL='" THIRD_SHAPE "' flock alive \"$TUNER\" tune five.lua --out out");
    succeeds("flock -w 30 alive true");
    succeeds("cmp before out/dispatch_table.h; truncate -s -40 out/journal.csv");
    long finished = count_lines("out/journal.csv", "^8,48,64,.*,[0-9a-f]{16},[0-9a-f]{16},4,,$");
    assert_in_range(finished, 5, 22);
    resumes_as_if_unbroken();
    assert_int_equal(count_lines("log", "x(80|64)x64"), 0);
    assert_int_equal(count_lines("out/journal.csv", "^8,48,64,w4a4,0,screen,"), 24);
    succeeds("cmp <(sort out/journal.csv) <(sort unbroken/journal.csv)");
}

static void an_interruption_saves_what_is_finished(void **state) {
    (void)state;
    write_config();
    says(succeeds("MOCK_INTERRUPT='" THIRD_SHAPE "' tune tune five.lua --out out || echo status $?"),
         "Interrupted with 3 shapes to go; the same command resumes\n3 of 5 shapes left untuned\nstatus 130");
    assert_int_equal(count_lines("out/dispatch_table.h", "ORIGIN_MEASURED"), 2);
    resumes_as_if_unbroken();
}

/* The compilers of those candidates then read a pipe, root/kernels/cpu/stall. */
static void stall_compilers(const char *condition) {
    write_config();
    succeeds(
        "mkfifo root/kernels/cpu/stall; printf '#if %s\\n#include STALL\\n#endif\\n' >stall.h;"
        "sed -i \"s|order =|flags = { '-include$PWD/stall.h', '-DSTALL=<cpu/stall>' }, &|\" root/kernels/cpu/toy.lua",
        condition);
}

static void one_failure_of_a_compiler_blames_no_candidate(void **state) {
    (void)state;
    stall_compilers("TILE == 5 && SPLIT == 1");
    const char *printed = succeeds(
        "MXFP4_CACHE=$PWD/cache \"$TUNER\" tune five.lua --out out & tuner=$!; cd root/kernels/cpu; touch empty;"
        "timeout 100 bash -c 'exec 3>stall; mv empty stall; echo \"#error this time\" >&3'; wait $tuner");
    omits(printed, "rejected");
    assert_int_equal(count_lines("out/results.csv", ",measured,.*,24,"), 5);
}

static void interrupt_a_stalled_compiler(const char *kill_arguments) {
    stall_compilers("TILE == 5");
    const char *printed = succeeds(
        "set -m; MXFP4_CACHE=$PWD/cache \"$TUNER\" tune five.lua --out out & tuner=$!;"
        "timeout 100 bash -c \"exec 3>root/kernels/cpu/stall; kill %s; tail --pid=$tuner -s 0.1 -f /dev/null\""
        " || echo stuck; kill -9 -$tuner 2>/dev/null || true; wait $tuner || echo status $?",
        kill_arguments);
    omits(printed, "stuck");
    says(printed, "Interrupted with 5 shapes to go");
    says(printed, "status 130");
    omits(printed, "rejected");
    assert_int_equal(count_lines("out/journal.csv", ",compile,"), 0);
}

/* A terminal's Ctrl-C goes to the compilers and the workers too. */
static void an_interruption_of_the_compilers_blames_no_candidate(void **state) {
    (void)state;
    interrupt_a_stalled_compiler("-INT -$tuner");
}

static void an_interrupted_tuner_waits_for_no_compiler(void **state) {
    (void)state;
    interrupt_a_stalled_compiler("-TERM $tuner");
}

static void a_resumed_tune_does_not_undo_a_demotion(void **state) {
    (void)state;
    write_config();
    fails("MOCK_INTERRUPT='" THIRD_SHAPE "' tune tune five.lua --out out");
    succeeds(
        "echo '__attribute__((weak)) int changed = 1;' >>root/kernels/cpu/toy.c; tune emit --demote-stale --out out;"
        "tune tune five.lua --shape 8,16,64 --trials 2 --out out");
    assert_int_equal(count_lines("out/results.csv", ",stale,"), 2);
}

/* Ctrl-C also ends the `tee` that keeps a tune's log. */
static void a_closed_log_does_not_end_the_tune(void **state) {
    (void)state;
    write_config();
    succeeds("MOCK_SLOW='prepare  16x80x' tune tune five.lua --out out 2>&1 | true");
    assert_int_equal(count_lines("out/dispatch_table.h", "ORIGIN_MEASURED"), 5);
}

static void a_full_disk_loses_nothing(void **state) {
    (void)state;
    write_config();
    succeeds("tune compile five.lua; tune emit --out out; cp out/dispatch_table.h before");
    says(fails("ulimit -f 12; tune tune five.lua --out out"), "cannot write out/journal.csv: File too large");
    succeeds("cmp before out/dispatch_table.h");
    resumes_as_if_unbroken();
    assert_int_equal(count_lines("log", "x80x64"), 0);
    succeeds("cp out/results.csv before");
    says(fails("ulimit -f 1; tune emit plain.lua --shape 1,16,32 --out out"), "cannot write out/results.csv");
    succeeds("cmp before out/results.csv; ! ls out | grep tmp");
}

static void a_second_tuner_is_kept_out(void **state) {
    (void)state;
    write_config();
    const char *printed =
        succeeds("MOCK_LOG=log MOCK_HANG=time \"$TUNER\" tune five.lua --out out & first=$!;"
                 "trap 'kill -9 $first' EXIT; until grep -qs time log; do kill -0 $first; sleep 0.05; done;"
                 "tune tune five.lua --out out || echo refused; tune emit --out out || echo too");
    says(printed,
         "another mxfp4-tune is writing to out: wait for it, or use another --out and merge\nrefused");
    says(printed, "merge\ntoo");
    succeeds("flock out/tune.lock true; tune tune five.lua --out out");
}

static void a_budget_that_is_too_short_ends_and_says_so(void **state) {
    (void)state;
    write_config();
    says(succeeds("MOCK_SLOW=prepare tune tune five.lua --out out --budget 0.1"),
         "The budget ran out with 4 shapes to go");
    assert_int_equal(count_lines("out/results.csv", ",measured,"), 1);
}

static void a_slow_first_shape_does_not_starve_the_second(void **state) {
    (void)state;
    progress clock = {
        .lock = PTHREAD_MUTEX_INITIALIZER, .start = seconds_now(), .budget = 1000, .total = 10, .devices = 1};
    allowance seconds;
    assert_true(progress_begin(&clock, &seconds) && seconds.search > 90 && seconds.search <= 100);
    progress_end(&clock, NULL, 200);
    assert_true(progress_begin(&clock, &seconds) && seconds.search == 0 && seconds.first_trials == 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_SCENARIO(a_fault_or_a_hang_costs_that_candidate_alone),
        MOCK_SCENARIO(a_pause_is_no_hang_and_costs_no_candidate),
        MOCK_SCENARIO(a_lost_device_hands_its_shapes_to_another),
        MOCK_SCENARIO(a_device_of_another_kind_is_left_out),
        MOCK_SCENARIO(a_shape_that_does_not_fit_costs_only_itself),
        MOCK_SCENARIO(a_device_without_memory_leaves_its_shapes_to_the_others),
        MOCK_SCENARIO(after_a_kill_the_same_command_resumes),
        MOCK_SCENARIO(an_interruption_saves_what_is_finished),
        MOCK_SCENARIO(one_failure_of_a_compiler_blames_no_candidate),
        MOCK_SCENARIO(an_interruption_of_the_compilers_blames_no_candidate),
        MOCK_SCENARIO(an_interrupted_tuner_waits_for_no_compiler),
        MOCK_SCENARIO(a_resumed_tune_does_not_undo_a_demotion),
        MOCK_SCENARIO(a_closed_log_does_not_end_the_tune),
        MOCK_SCENARIO(a_full_disk_loses_nothing),
        MOCK_SCENARIO(a_second_tuner_is_kept_out),
        MOCK_SCENARIO(a_budget_that_is_too_short_ends_and_says_so),
        cmocka_unit_test(a_slow_first_shape_does_not_starve_the_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
