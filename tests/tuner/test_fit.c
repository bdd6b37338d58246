/* survey and fit, on a mock device whose kernels are not as fast as their family says. */
#include "scenario.h"

#include <math.h>
#include <stdlib.h>

#define SURVEY "MOCK_MODEL=1 tune survey layers.lua --trials 12 "
#define TILED "mxfp4_cpu_tiled_w4a4_"

static void write_families(void) {
    write_text(
        "root/kernels/cpu/tiled.lua",
        "return { source = 'other.c',\n"
        "  parameters = { { name = 'tile_m', tag = 'm', values = { 4, 16, 64 } },\n"
        "    { name = 'tile_n', tag = 'n', values = { 32, 128 } },\n"
        "    { name = 'split', tag = 's', values = { 1, 2, 4 } } },\n"
        "  describe = function(p) return { launches = { { threads = 1 } }, order = 'split' .. p.split,\n"
        "    partial_sums = p.split > 1 and { scale = 4 * p.split, m = 1, n = 1 } or nil,\n"
        "    cost = { tile_m = p.tile_m, tile_n = p.tile_n, split_k = p.split, fixed_ns = 500 * p.split,\n"
        "      tile_ns = 100, k_latency_ns = (p.tile_m + 8) * (p.tile_n + 16) / 1000 } } end }");
    succeeds(
        "cd root/kernels/cpu; sed 's/return { source/return { kind = \"experts\", source/' tiled.lua >layer.lua;"
        "sed -i -E 's/\"toy\", \"other\",/\"tiled\",/; s/\"toy\"/\"tiled\"/;"
        "s/tile = 1(, split = 1)?/tile_m = 16, tile_n = 128, split = 1/' target.lua");
    write_text(
        "layers.lua",
        "local shapes = {}\n"
        "for i = 1, 20 do\n"
        "  local m, n, k = { 1 + i % 4, 8 + i, 40 + 3 * i, 256 + 20 * i }, 32 * i, 256 * (1 + i * 7 % 9)\n"
        "  table.insert(shapes, { m = m, n = n, k = k })\n"
        "  table.insert(shapes, { m = m, n = n, k = k, experts = 4 << i % 3, top_k = 2 })\n"
        "end\n"
        "return { shapes = shapes }");
}

/* Of their tuned speed, in the geometric mean, at shapes that the survey did not have. */
static double untuned_speed(const char *folder, const char *layer) {
    succeeds("rm -f %s/results.csv; MOCK_MODEL=1 tune tune plain.lua --out %s $(for m in 2 20 70 900; do "
             "for n in 96 224 544; do echo --shape $m,$n,1376%s; done; done)",
             folder, folder, layer);
    result_list rows = load_results(folder);
    assert_int_equal(rows.count, 12);
    double log_sum = 0;
    for (size_t i = 0; i < rows.count; i++)
        log_sum += log(rows.items[i].median_us / rows.items[i].default_us);
    free(rows.items);
    return exp(log_sum / 12);
}

static void a_fit_brings_unseen_shapes_near_their_tuned_speed(void **state) {
    (void)state;
    write_families();
    const char *printed = succeeds("MOCK_NOISE=1 " SURVEY "--out out; tune fit --out out");
    says(printed, "now, on unseen layers");
    says(printed, "moe_w4a16: ");
    succeeds(
        "tune embed --table out --out kernels.o; tune fit out --out again; cmp out/general.csv again/general.csv");
    static const char *const layers[] = {"", ",8,2"};
    for (size_t i = 0; i < COUNT(layers); i++) {
        assert_true(untuned_speed("unfitted", layers[i]) < 0.9);
        assert_true(untuned_speed("out", layers[i]) > 0.96);
    }
}

static void a_fit_keeps_what_calls_rely_on(void **state) {
    (void)state;
    write_families();
    succeeds("tune tune plain.lua --shape 8,64,64 --batch-invariant --out out;"
             "MOCK_TIMES=_m4_n32_s2=0.1 MOCK_WRONG='verify " TILED "m4_n32_s2' " SURVEY
             "--out out; tune fit --out out;"
             "tune emit plain.lua --batch-invariant --shape 16000000,32,32 --shape 1,32,32,1024,1 --out out");
    assert_int_equal(row_in("out", 8, 64).origin, MXFP4_ORIGIN_MEASURED);
    assert_int_equal(count_lines("out/general.csv", TILED "m4_n32_s2"), 0);
    assert_int_equal(count_lines("out/general.csv", "_s[24],1,|_s1,0,"), 0);
    long split = count_lines("out/general.csv", "_s[24],0,");
    assert_true(split > 0);
    assert_int_equal(count_lines("out/general.csv", "_s[24],0,[0-9]*,[0-9]+,[0-9]+,"), split);
}

static void general_kernels_stay_within_their_room(void **state) {
    (void)state;
    write_families();
    succeeds("echo '__attribute__((weak)) char padding[150000] = {1};' >>root/kernels/cpu/other.c;" SURVEY
             "--out out; tune fit --operation w4a4 --out out");
    assert_int_equal(count_lines("out/general.csv", "^w4a4,"), 3);
    assert_int_equal(count_lines("out/general.csv", "^moe_"), 0);
    succeeds("tune fit --operation w4a4 --room 400 --out out");
    assert_int_equal(count_lines("out/general.csv", "^w4a4,"), 2);
    assert_int_equal(count_lines("out/general.csv", "^w4a4,.*_m16_n32_s1,1,[0-9]*,,"), 0);
    succeeds("tune fit --operation w4a4 --room 400 --largest _m16_n32_ --out out");
    assert_int_equal(count_lines("out/general.csv", "^w4a4,.*_m16_n32_s1,1,[0-9]*,,"), 1);
    says(fails("tune fit --operation w4a4 --largest _m17_ --out out"), "that --largest names");
}

static void a_table_without_a_fit_gets_the_shipped_one(void **state) {
    (void)state;
    write_families();
    succeeds(SURVEY
             "--out out; tune fit --out out; mv out/general.csv root/kernels/cpu; tune emit --out other;"
             "cmp out/dispatch_table.h other/dispatch_table.h");
    says(
        succeeds(
            "sed 's/_n128_/_n128_q1_/' root/kernels/cpu/general.csv >other/general.csv; tune emit --out other;"
            "cmp out/dispatch_table.h other/dispatch_table.h"),
        "other/general.csv is not used for w4a4");
    says(
        fails(
            "grep -v '_s1,1,[0-9]*,,' root/kernels/cpu/general.csv >other/general.csv; tune emit --out other"),
        "without a kernel");
    says(
        fails(
            "sed 's/_s1,1,/_s1,yes,/' root/kernels/cpu/general.csv >other/general.csv; tune emit --out other"),
        "'yes' is not a valid batch_invariant");
}

static void an_operation_can_borrow_anothers_survey(void **state) {
    (void)state;
    write_families();
    const char *printed = succeeds(
        SURVEY
        "--operation w4a4 --out out; cd root/kernels/cpu;"
        "printf '#if OPERATION != %u && TILE_M == 4\\n#pragma message \"registers=999\"\\n#endif\\n' >>other.c;"
        "cd -; tune fit --like w4a4_prequant:w4a4 --out out; tune embed --table out --out kernels.o",
        OP_W4A4);
    says(printed, "all borrowed, so their own speed is not known");
    assert_true(count_lines("out/general.csv", "^w4a4,.*_m4_") > 0);
    assert_true(count_lines("out/general.csv", "^w4a4_prequant,mxfp4_cpu_tiled_w4a4_prequant_") > 2);
    assert_int_equal(count_lines("out/general.csv", "^w4a4_prequant,.*_m4_"), 0);
    says(fails("tune fit --like moe_w4a4:w4a4 --out out"), "only one of them is an expert layer");
}

/* The k_latency_ns of the folder's general kernel for the largest M. */
static double latency_ns(const char *folder) {
    return strtod(succeeds("awk -F, '$3 == 1 && $5 == \"\" { print $11; exit }' %s/general.csv", folder),
                  NULL);
}

static void a_short_survey_builds_on_a_prior_one(void **state) {
    (void)state;
    write_families();
    succeeds(SURVEY "--operation w4a4 --out old; tune fit --out old;"
                    "MOCK_NAME=Slower MOCK_MODEL=3 tune survey plain.lua --prior old --out new "
                    "--shape 3,64,512 --shape 50,320,1024 --shape 400,512,768");
    says(fails("tune fit --out new"), "a fit needs 10 layers");
    succeeds("tune fit --prior old --out new");
    assert_true(untuned_speed("new", "") > 0.96);
    /* Three shapes have told it that this device is three times as slow, at the others too. */
    double slowdown = latency_ns("new") / latency_ns("old");
    assert_true(slowdown > 2.7 && slowdown < 3.3);
}

static void a_narrow_journal_is_refused(void **state) {
    (void)state;
    says(fails("tune fit --out out"), "there is no out/journal.csv");
    says(fails("tune tune plain.lua --shape 8,64,64 --trials 3 --out out; tune fit --out out"),
         "w4a4 keeps its general kernels: it was timed on 1 layer at M from 8 to 8");
    fails("test -e out/general.csv");
    says(fails("MOCK_SIMULATED=1 tune survey --out out"), "a survey needs real times");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_SCENARIO(a_fit_brings_unseen_shapes_near_their_tuned_speed),
        MOCK_SCENARIO(a_fit_keeps_what_calls_rely_on),
        MOCK_SCENARIO(general_kernels_stay_within_their_room),
        MOCK_SCENARIO(a_table_without_a_fit_gets_the_shipped_one),
        MOCK_SCENARIO(an_operation_can_borrow_anothers_survey),
        MOCK_SCENARIO(a_short_survey_builds_on_a_prior_one),
        MOCK_SCENARIO(a_narrow_journal_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
