/* A tuning is never lost: to a starved search, to git, a spreadsheet or an editor, or to a later make. */
#include "scenario.h"

#define TOY "mxfp4_cpu_toy_w4a4_"
#define TUNE "tune tune plain.lua --out out "
#define TUNE_ONE TUNE "--shape 4,256,512 "
#define STARVED "--budget 1e-9 "

static void a_starved_search_keeps_the_better_row_and_goes_on_later(void **state) {
    (void)state;
    succeeds("MOCK_TIMES=_t20_s1=3 " TUNE_ONE "; rm out/journal.csv");
    assert_int_equal(row_in("out", 4, 256).search, EXTENT_WHOLE);
    says(succeeds("MOCK_TIMES=_t20_s1=3 " TUNE_ONE STARVED "--retune"),
         "0 of 1 shape left untuned; 1 search was cut short");
    result row = row_in("out", 4, 256);
    assert_string_equal(row.kernel, TOY "t20_s1");
    assert_true(row.candidates == 2 && row.search == EXTENT_CUT_SHORT);
    assert_int_equal(count_lines("out/journal.csv", "final," TOY "t(1|20)_s1,ok"), 2);

    omits(succeeds("MOCK_TIMES=_t20_s1=3,_t21_s2=2 " TUNE_ONE "--budget 600"), "already tuned");
    assert_string_equal(row_in("out", 4, 256).kernel, TOY "t21_s2");
    says(succeeds(TUNE_ONE "--budget 600"), "1 of 1 shapes are already tuned");
}

static void whatever_served_a_shape_is_in_its_final(void **state) {
    (void)state;
    succeeds("MOCK_TIMES=_t20_s1=3 " TUNE_ONE "; rm out/journal.csv; mv out first");
    static const char *const later[] = {
        TUNE_ONE "--retune --family other",
        TUNE_ONE STARVED "--timing flush",
        "echo '__attribute__((weak)) int changed = 1;' >>root/kernels/cpu/toy.c;" TUNE_ONE STARVED,
        "tune emit --demote-stale --out out; MOCK_NAME=Twin " TUNE_ONE STARVED,
        "tune emit --demote-stale --out out;" TUNE "--shape 2,256,512 " STARVED,
    };
    for (size_t i = 0; i < COUNT(later); i++) {
        succeeds("rm -rf out; cp -r first out; export MOCK_TIMES=_t20_s1=2; %s", later[i]);
        assert_int_equal(count_lines("out/results.csv", TOY "t20_s1,2.000"), 1);
    }
    succeeds(
        "rm -r out; tune emit plain.lua --shape 4,256,512 --out out; MOCK_TIMES=_t3_s1=2 " TUNE_ONE STARVED);
    assert_string_equal(row_in("out", 4, 256).kernel, TOY "t3_s1");
}

static void a_search_goes_on_with_more_trials_or_a_wider_space(void **state) {
    (void)state;
    says(succeeds(TUNE_ONE "--trials 8;" TUNE_ONE "--trials 8"), "already tuned");
    succeeds(TUNE_ONE "--trials 12");
    assert_in_range(row_in("out", 4, 256).candidates, 12, 20);
    says(succeeds("rm -r out;" TUNE_ONE "--family other;" TUNE_ONE "--family other"), "already tuned");
    succeeds(TUNE_ONE);
    assert_int_equal(row_in("out", 4, 256).candidates, 54);
}

static void repeating_a_short_budget_reaches_every_shape(void **state) {
    (void)state;
    const char *three = TUNE STARVED "--shape 1,16,64 --shape 8,16,64 --shape 8,32,64";
    says(succeeds("%s", three), "2 of 3 shapes left untuned");
    says(succeeds("%s", three), "1 of 3 shapes left untuned");
    says(succeeds("%s", three), "0 of 3 shapes left untuned; 3 searches were cut short");
}

static void a_short_budget_goes_to_the_small_m(void **state) {
    (void)state;
    const char *three = TUNE "--shape 1,16,64 --shape 8,16,64 --shape 512,16,64 ";
    says(succeeds("%s" STARVED, three), "2 of 3 shapes left untuned");
    assert_int_equal(row_in("out", 1, 16).origin, MXFP4_ORIGIN_MEASURED);
    succeeds("rm -r out; MOCK_LOG=log %s --budget 600 --trials 2", three);
    assert_int_equal(count_lines("log", "prepare"), 1);
    says(fails("rm -r out; MOCK_ABORT=1024x16x64 %s --budget 600 --trials 2", three),
         "1 of 3 shapes left untuned");
}

static void a_deleted_row_stays_deleted(void **state) {
    (void)state;
    for (int retune = 0; retune < 2; retune++) {
        says(succeeds(TUNE STARVED "--shape 8,16,64 --shape 8,32,64 %s", retune ? "--retune" : ""),
             "ran out");
        succeeds("sed -i /,8,32,64,/d out/results.csv;" TUNE_ONE "--trials 2");
        assert_int_equal(count_lines("out/results.csv", ",8,32,64,"), 0);
    }
}

static void an_unfinished_retune_resumes(void **state) {
    (void)state;
    const char *two = TUNE "--shape 8,16,64 --shape 8,32,64";
    says(succeeds("%s; %s --retune " STARVED "; %s --retune", two, two, two),
         "1 of 2 shapes are already tuned");
    omits(succeeds("%s --retune", two), "already tuned");
}

static void merge_resolves_a_git_conflict(void **state) {
    (void)state;
    succeeds(
        "t() { " TUNE "--family toy \"$@\"; git add out/results.csv out/*.h; git commit -qm tuned; };"
        "export GIT_CONFIG_GLOBAL=$PWD/config; git config --global user.name T; git config --global user.email t@t;"
        "git init -q -b ours; MOCK_TIMES=_t4_s1=1 t --shape 8,16,64; git branch theirs;"
        "rm out/journal.csv; MOCK_TIMES=_t5_s1=3 t --retune --shape 8,16,64 --shape 8,32,64;"
        "git checkout -q theirs; rm out/journal.csv; MOCK_TIMES=_t6_s1=2 t --retune --shape 8,16,64;"
        "! git -c merge.conflictStyle=diff3 merge ours; grep -q '^|||||||' out/results.csv");
    says(fails("tune emit --out out"), "has a git conflict; `mxfp4-tune merge out/results.csv --out out`");
    succeeds("tune merge out/results.csv --out out; tune embed --table out --out kernels.o");
    assert_string_equal(row_in("out", 8, 16).kernel,
                        TOY "t6_s1"); /* not the ancestor's, which both replaced */
    assert_string_equal(row_in("out", 8, 32).kernel, TOY "t5_s1");
}

static void a_spreadsheet_or_an_editor_changes_nothing(void **state) {
    (void)state;
    succeeds(TUNE_ONE "--shape 8,32,64 --trials 9; cp out/results.csv clean");
    static const char *const edits[] = {
        "tr , ';' <clean",
        "sed -E 's/,/;/g; s/([0-9])\\.([0-9]{3};)/\\1,\\2/g; s/$/\\r/' clean",
        "tr , '\\t' <clean | iconv -t UTF-16",
        "sed -E 's/[^,]+/\"&\"/g; s/,/;/g; s/$/;;/' clean",
        "head -2 clean; echo; sed 2d clean | tr , ';' | head -c -1",
    };
    for (size_t i = 0; i < COUNT(edits); i++)
        succeeds(
            "{ %s; } >out/results.csv; tune emit --out out; tune merge out --out out; cmp clean out/results.csv",
            edits[i]);
    says(fails("sed -E 's/,[0-9a-f]{16},/,1.23457E+15,/' clean >out/results.csv; tune emit --out out"),
         "a spreadsheet must import that column as text");
}

static void added_columns_and_comments_stay(void **state) {
    (void)state;
    succeeds(
        TUNE_ONE
        "--trials 2; sed -i '1s/^/layer,/; 2s/^/\"q, k\",/; 2s/$/,stray/; 2i# ours' out/results.csv;"
        "MOCK_TIMES=toy=1 tune tune plain.lua --shape 4,256,512 --shape 8,32,64 --trials 2 --out faster;" TUNE_ONE
        "--retune --trials 2; tune merge faster --out out; tune emit plain.lua --shape 1,16,32 --out out");
    assert_int_equal(count_lines("out/results.csv", "^format,.*,layer,column_[0-9]+$"), 1);
    assert_int_equal(count_lines("out/results.csv", ",4,256,512,.*,1.000,.*,\"q, k\",stray$"), 1);
    assert_int_equal(count_lines("out/results.csv", ",,$"), 2);
    assert_int_equal(count_lines("out/results.csv", "^# ours$"), 1);
}

static void a_file_without_the_search_column_opens_and_its_starved_rows_go_on(void **state) {
    (void)state;
    succeeds(TUNE_ONE STARVED ";" TUNE
                              "--shape 8,32,64; sed -i -E 's/,(search|whole|cut short),/,/' out/results.csv;"
                              "head -1 out/results.csv >out/finished.csv");
    says(fails("MOCK_KILL=16x64 " TUNE_ONE "--shape 8,32,64 --shape 8,48,64 --shape 8,16,64"),
         "1 of 4 shapes are already tuned");
    says(succeeds(TUNE_ONE "--shape 8,32,64 --shape 8,48,64"), "2 of 3 shapes are already tuned");
    assert_int_equal(count_lines("out/results.csv", ",whole,"), 2);
}

/* Without a compiler's run: -n prints the commands. */
static void a_build_folder_remembers_its_table(void **state) {
    (void)state;
    const char *make = "env -u MAKEFLAGS -u TABLE make -s -C $SOURCE TARGET=cpu BUILD=$PWD/build";
    succeeds("mkdir mine; %s configure TABLE=$PWD/mine", make);
    static const char *const goals[] = {"lib", "install", "check", "bench", "tune"};
    for (size_t i = 0; i < COUNT(goals); i++)
        succeeds("%s -n %s | grep \"detect-toolchain.sh .*/mine$\"", make, goals[i]);
    says(fails("rmdir mine; %s install PREFIX=$PWD/prefix", make),
         "mine is missing; TABLE=generated/cpu is the committed one");
    succeeds("%s configure TABLE=generated/cpu; %s -n install | grep 'detect-toolchain.sh .* generated/cpu$'",
             make, make);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_SCENARIO(a_starved_search_keeps_the_better_row_and_goes_on_later),
        MOCK_SCENARIO(whatever_served_a_shape_is_in_its_final),
        MOCK_SCENARIO(a_search_goes_on_with_more_trials_or_a_wider_space),
        MOCK_SCENARIO(repeating_a_short_budget_reaches_every_shape),
        MOCK_SCENARIO(a_short_budget_goes_to_the_small_m),
        MOCK_SCENARIO(a_deleted_row_stays_deleted),
        MOCK_SCENARIO(an_unfinished_retune_resumes),
        MOCK_SCENARIO(merge_resolves_a_git_conflict),
        MOCK_SCENARIO(a_spreadsheet_or_an_editor_changes_nothing),
        MOCK_SCENARIO(added_columns_and_comments_stay),
        MOCK_SCENARIO(a_file_without_the_search_column_opens_and_its_starved_rows_go_on),
        MOCK_SCENARIO(a_build_folder_remembers_its_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
