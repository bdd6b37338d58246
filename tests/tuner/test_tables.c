/* Stale rows, merging, shards, the cache, and the report. */
#include "report/summary.h"
#include "scenario.h"

#define TUNE_TWO                                                                                             \
    "MOCK_TIMES='_t5_s1 8x32=1,_z1 8x64=1' tune tune few.lua --shape 8,32,64 --shape 8,64,64 --out out"
#define EMBED "tune embed --table out --out kernels.o"

static void write_config(void) {
    write_text("few.lua", "return { space = { toy = { tile = { 1, 5, 6 }, split = { 1 } }, other = {} } }");
}

static void a_changed_kernel_fails_the_build_and_only_its_rows_are_retuned(void **state) {
    (void)state;
    write_config();
    succeeds(TUNE_TWO ";" EMBED "; echo '__attribute__((weak)) int changed = 1;' >>root/kernels/cpu/toy.h");
    const char *printed = fails(EMBED);
    says(printed, "stale: 8x32x64 w4a4 on Mock: mxfp4_cpu_toy_w4a4_t5_s1: its machine code or launch");
    omits(printed, "8x64x64");
    says(printed, "tune --stale --out out");
    says(printed, "emit --demote-stale --out out");
    succeeds("MOCK_LOG=log tune tune few.lua --stale --out out;" EMBED);
    assert_int_equal(count_lines("log", "x64x64"), 0);
    assert_int_equal(count_lines("out/journal.csv", "^8,32,.*screen,.*_t5_s1"), 2);
    assert_int_equal(count_lines("out/journal.csv", "^8,32,.*screen,.*_z1"), 1);
}

static void comments_costs_and_other_values_outdate_nothing(void **state) {
    (void)state;
    write_config();
    succeeds(
        TUNE_TWO
        ";" EMBED "; touch -d 2001-01-01 kernels.o; cd root/kernels/cpu;"
        "sed -i 's|Stands for|Replaces|; s|) = 1;|)\\n  =1; // one|' toy.c; sed -i 's/1, 26/1, 27/' toy.lua");
    says(succeeds(EMBED "; date -r kernels.o +%%Y"), "2001");
    says(fails("sed -i s/9000/9001/ root/kernels/cpu/toy.lua;" EMBED),
         "not what its results and the kernels now give");
    succeeds("tune emit --out out;" EMBED);
    says(fails("sed -i 's/threads = 1/threads = 2/' root/kernels/cpu/toy.lua;" EMBED), "1 stale row");
}

static void stale_rows_can_be_demoted_without_a_device(void **state) {
    (void)state;
    write_config();
    succeeds(
        TUNE_TWO
        "; cd root/kernels/cpu; echo '__attribute__((weak)) int changed = 1;' >>toy.c; sed -i 's/\"z\"/\"y\"/' other.lua");
    says(fails("tune emit --out out"), "no family has a configuration of that name");
    succeeds("MOCK_DEVICES=0 tune emit --demote-stale --out out;" EMBED);
    assert_int_equal(row_in("out", 8, 32).origin, MXFP4_ORIGIN_STALE);
    assert_int_equal(row_in("out", 8, 64).origin, MXFP4_ORIGIN_DEFAULT);
    assert_int_equal(count_lines("out/dispatch_table.h", "MEASURED"), 0);
    succeeds(TUNE_TWO);
    assert_int_equal(count_lines("out/results.csv", "^1,"), 2);
    assert_int_equal(count_lines("out/dispatch_table.h", "MEASURED"), 2);
}

static void the_build_gates_tuned_kernels_and_only_warns_of_the_others(void **state) {
    (void)state;
    write_config();
    succeeds(TUNE_TWO "; tune emit plain.lua --shape 8,16,64 --out guessed;"
                      "sed -i 's/registers = 100/registers = 0.5/' root/kernels/cpu/target.lua");
    const char *printed = succeeds("tune embed --table guessed --out kernels.o");
    says(printed, "_t1_s1 may be slow: registers: 1");
    says(printed, "_t3_s1 may be slow: registers: 3");
    says(fails(EMBED), "_t5_s1 fails the resource gate");
    succeeds("MXFP4_UNVETTED_COMPILER=1 " EMBED "; tune emit --demote-stale --out out;" EMBED);
}

static void devices_coexist_and_other_architectures_are_never_emitted(void **state) {
    (void)state;
    write_config();
    succeeds(TUNE_TWO "; MOCK_UNITS=8 " TUNE_TWO "; sed -i '2,$s/20..-..-..T/2001-01-01T/' out/results.csv;"
                      "MOCK_NAME=Newer " TUNE_TWO);
    assert_int_equal(count_lines("out/results.csv", "measured"), 6);
    assert_int_equal(count_lines("out/dispatch_table.h", "}, 4, .*\"Newer\""), 2);
    assert_int_equal(count_lines("out/dispatch_table.h", "}, 8, .*\"Mock\""), 2);
    says(succeeds("sed -i '2,$s/,[^,]*\\(,[^,]*,[^,]*\\)$/,older\\1/' out/results.csv;" EMBED),
         "measured with another compiler (older)");
    says(succeeds("sed -i s/^1,cpu,/1,gfx1250,/ out/results.csv; tune emit --out out"), "has 0 rows");
}

static void emit_adds_default_rows_and_further_formats(void **state) {
    (void)state;
    write_text("more.lua", "return { shapes = { { m = { 4, 32, 48 }, n = 64, k = 128 } },\n"
                           "operations = { 'w4a4', 'bf16_by_bf16_e8m0_1x32' } }");
    succeeds("tune emit --out out");
    assert_int_equal(count_lines("out/dispatch_table.h", "^    op_"), 3);
    succeeds("tune emit more.lua --out out; cp out/dispatch_table.h first; rm out/dispatch_table.h;"
             "tune emit --out out; cmp first out/dispatch_table.h;" EMBED);
    assert_int_equal(count_lines("first", "^    op_"), 4);
    assert_int_equal(
        count_lines("first", "m = (4,.* 0, 1, 8|32,.* 0, 17, 32|48,.* 0, 33, 96), .*_t3_s1_index, .*DEFAULT"),
        6);
    says(fails("tune emit more.lua --operation w4a16 --out out"), "no general kernel for 4x64x128 w4a16");
}

static void merging_is_independent_of_order(void **state) {
    (void)state;
    write_config();
    succeeds(
        "t() { tune tune few.lua --shape 16,512,4096 --out $1; }; MOCK_TIMES=_t5_s1=3 t a; MOCK_TIMES=_t6_s1=2 t b;"
        "tail -1 a/results.csv | sed s/,cpu,/,gfx1250,/ >>a/results.csv;"
        "for time in -1 inf nan; do tail -1 b/results.csv | sed \"s/_t6_s1,2.000/_t1_s1,$time/\"; done >invalid;"
        "{ printf '\\xEF\\xBB\\xBF'; cat b/results.csv invalid | "
        "  sed -E 's/^([^,]*),([^,]*),(.*)/\\2,\\3,\\1\\r/'; } >b.csv;"
        "chmod a-w a/results.csv b.csv; cat a/results.csv b.csv >inputs");
    const char *printed = succeeds("tune merge a b.csv --out ab");
    says(printed,
         "conflict: 16x512x4096 w4a4 on cpu Mock: kept mxfp4_cpu_toy_w4a4_t6_s1 (measured, 2.000 us)");
    says(printed, "b.csv:5: left out");
    succeeds(
        "tune merge b.csv a --out ba; cmp ab/results.csv ba/results.csv; cat a/results.csv b.csv | cmp inputs");
    assert_int_equal(count_lines("ab/results.csv", "^1,"), 2);
    assert_int_equal(count_lines("ab/dispatch_table.h", "MEASURED"), 1);
    says(fails("sed s/^1,/2,/ a/results.csv >future.csv; tune merge future.csv --out ab"),
         "future.csv:2: the format is '2'");
}

static void a_current_row_beats_a_faster_outdated_one(void **state) {
    (void)state;
    write_config();
    succeeds(TUNE_TWO "; mv out old; echo '__attribute__((weak)) int changed = 1;' >>root/kernels/cpu/toy.c;"
                      "tune tune few.lua --shape 8,32,64 --out new; tune merge old new --out out");
    assert_true(row_in("out", 8, 32).median_us >= 10);
}

static void shards_merge_into_the_whole(void **state) {
    (void)state;
    write_config();
    succeeds("for n in 16 32 48 64 80; do echo 1,$n,64; echo 8,$n,64; done >shapes.csv;"
             "t() { tune tune few.lua --shapes shapes.csv \"$@\"; }; t --out whole;"
             "for i in 0 1 2; do t --shard $i/3 --out $i; done; cat [012]/results.csv >all;"
             "tune merge 2 0 1 --out out; cmp out/dispatch_table.h whole/dispatch_table.h");
    assert_int_equal(count_lines("all", "measured"), 10);
    assert_int_equal(count_lines("2/results.csv", "measured"), 2);
    succeeds("tune merge 0 1 2 --out out; cmp <(sort out/journal.csv) <(sort whole/journal.csv)");
}

static void a_cache_serves_another_checkout_but_no_other_flags(void **state) {
    (void)state;
    write_config();
    succeeds(
        "export MXFP4_CACHE=\"$PWD/a 'cache'\"; tune compile few.lua --shape 8,32,64; ls -i a\\ * >before;"
        "mv root moved; export MXFP4_ROOT=$PWD/moved; " TUNE_TWO ";" EMBED "; ls -i a\\ * | cmp before;"
        "tune kernel mxfp4_cpu_toy_w4a4_t5_s1 >plain;"
        "sed -i 's/order =/flags = { \"-DX=$(touch ran)\" }, order =/' moved/kernels/cpu/toy.lua;"
        "tune kernel mxfp4_cpu_toy_w4a4_t5_s1 >flagged; [ ! -e ran ]");
    fails("cmp plain flagged");
}

static void names_stay_text(void **state) {
    (void)state;
    write_config();
    succeeds(
        "export MOCK_WRONG=_t6_ MOCK_NAME='<b>\"A\", \\ */ ?\?/ %%s'; " TUNE_TWO "; tune report out;"
        "cc -std=c11 -Wall -Werror -fsyntax-only -I$SOURCE/lib -I$SOURCE/kernels -xc out/dispatch_table.h");
    assert_string_equal(row_in("out", 8, 32).device, "<b>\"A\", \\ */ ?\?/ %s");
    const char *page = succeeds("cat out/report.html");
    says(page, "&#60;b&#62;&#34;A&#34;");
    omits(page, "<1>");
    const char *printed =
        succeeds("export MOCK_NAME=$'  Two\\nlines\\xC2\\xA0 '; rm -r out;" TUNE_TWO ";" EMBED ";" TUNE_TWO);
    says(printed, "2 of 2 shapes are already tuned");
}

static void the_report_shows_the_work(void **state) {
    (void)state;
    write_config();
    succeeds("MOCK_TIMES=mxfp4=4 tune tune few.lua --shape 8,32,64 --out old; MOCK_ABORT=_t6_ " TUNE_TWO ";"
             "tune report out --compare old --out page.html");
    const char *page = succeeds("cat page.html");
    says(page, "<b>2 of 2</b>shapes measured");
    says(page, "3 TB/s, 1000 TFLOP/s");
    says(page, "<b>2</b> Fault");
    says(page, "<b>4.00&times;</b>speed-up");
    says(page, "<b>1</b>faster</div>\n<div><b>0</b>slower");
    omits(page, "No winner");
    omits(page, "<script");
    omits(page, "://");
    assert_int_equal(count_lines("page.html", "mxfp4_cpu_other_w4a4_z2.>other z2</code>"), 2);
    says(fails("tune report nowhere"), "there are no results in nowhere");
    fails("MOCK_WRONG=verify tune tune few.lua --shape 8,48,64 --out lost");
    page = succeeds("tune report lost --compare old; cat lost/report.html");
    says(page, "rejected every candidate: 8x48x64 w4a4.");
    says(page, "<b>5</b> Wrong result");
    says(page, "No shape was timed in both runs");
}

static void expert_layers_that_differ_in_one_size_keep_apart(void **state) {
    (void)state;
    const char *tune = "tune tune plain.lua --shape 8,32,64 --shape 8,32,64,16,2 --shape 8,32,64,16,4 "
                       "--shape 8,32,64,32,2 --trials 4";
    const char *printed = succeeds(
        "MOCK_TIMES='_t2 8x32x64x16x2=1,_t4 8x32x64x16x4=2,_t8 8x32x64x32x2=3' %s --out first", tune);
    says(printed, "tokens,intermediate,hidden,experts,top_k");
    succeeds("tune merge first --out out; cmp first/results.csv out/results.csv; tune report out;" EMBED);
    says(succeeds("%s --out out", tune), "4 of 4 shapes are already tuned");
    assert_int_equal(count_lines("out/results.csv", ",w4a4,0,8,32,64,,,measured"), 1);
    assert_int_equal(
        count_lines(
            "out/results.csv",
            ",moe_w4a16,0,8,32,64,(16,2,.*_t2|16,4,.*_t4|32,2,.*_t8),[123].000,.*,graph,uniform.skewed,"),
        3);
    assert_int_equal(count_lines("out/journal.csv", "screen,.*_layer_.*,16,4$"), 4);
    assert_int_equal(count_lines("out/dispatch_table.h", "experts = 16, .top_k = 4}, .*_t4_index"), 1);
    const char *page = succeeds("cat out/report.html");
    says(page, "moe_w4a16: tokens &times; intermediate &times; hidden &times; experts &times; top_k");
    says(page, "8 &times; 32 &times; 64 &times; 32 &times; 2</td><td class=\"n\">3.00");
    says(fails("sed -i 1s/top_k/topk/ out/results.csv; tune emit --out out"), "top_k must be from 1");
}

static double experts_in_floor(uint64_t tokens) {
    enum { INTERMEDIATE = 512, HIDDEN = 1024 };
    shape size;
    failure why;
    assert_true(make_shape_of_sizes((uint64_t[]){tokens, INTERMEDIATE, HIDDEN, 128, 4}, 5, &size, &why));
    assert_true(find_operation("moe_w4a16", &size.operation, &why));
    double x_and_y = 4.0 * (double)tokens * HIDDEN, expert = 3.0 * INTERMEDIATE * HIDDEN * 17 / 32;
    return (shape_bytes(&size) - x_and_y) / expert;
}

/* A uniform routing of 64 tokens reads 111 of the experts. Half the timed ones are skewed, and read fewer. */
static void a_floor_counts_the_experts_that_the_timed_routings_read(void **state) {
    (void)state;
    assert_true(experts_in_floor(1) == 4);
    assert_in_range(experts_in_floor(64), 85, 100);
    assert_true(experts_in_floor(100000) == 128);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_SCENARIO(a_changed_kernel_fails_the_build_and_only_its_rows_are_retuned),
        MOCK_SCENARIO(comments_costs_and_other_values_outdate_nothing),
        MOCK_SCENARIO(stale_rows_can_be_demoted_without_a_device),
        MOCK_SCENARIO(the_build_gates_tuned_kernels_and_only_warns_of_the_others),
        MOCK_SCENARIO(devices_coexist_and_other_architectures_are_never_emitted),
        MOCK_SCENARIO(emit_adds_default_rows_and_further_formats),
        MOCK_SCENARIO(merging_is_independent_of_order),
        MOCK_SCENARIO(a_current_row_beats_a_faster_outdated_one),
        MOCK_SCENARIO(shards_merge_into_the_whole),
        MOCK_SCENARIO(a_cache_serves_another_checkout_but_no_other_flags),
        MOCK_SCENARIO(names_stay_text),
        MOCK_SCENARIO(expert_layers_that_differ_in_one_size_keep_apart),
        MOCK_SCENARIO(the_report_shows_the_work),
        cmocka_unit_test(a_floor_counts_the_experts_that_the_timed_routings_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
