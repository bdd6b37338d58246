/* Shape files, configs and the command line, well and badly written. */
#include "catalog/source_hash.h"
#include "input/shape_file.h"
#include "scenario.h"
#include "support/script.h"
#include "support/system.h"

#include <stdlib.h>
#include <unistd.h>

static bool parse(const char *bytes, size_t count, text *listing, failure *why) {
    text contents = {0};
    shape_list shapes = {0};
    text_add(&contents, bytes, count);
    bool valid = parse_shape_file(&contents, "f.csv", &shapes, why);
    text_add(listing, "", 0);
    for (size_t i = 0; i < shapes.count; i++)
        text_printf(listing, "%ux%ux%u ", shapes.items[i].m, shapes.items[i].n, shapes.items[i].k);
    free(shapes.items);
    free(contents.items);
    return valid;
}

static void expect_shapes(const char *bytes, size_t count) {
    text listing = {0};
    failure why;
    if (!parse(bytes, count, &listing, &why))
        fail_msg("%s, in:\n%s", why.message, bytes);
    assert_string_equal(listing.items, "1x2880x512 16x40x7168 ");
    free(listing.items);
}

static void shape_files_are_read_as_people_save_them(void **state) {
    (void)state;
    static const char *const files[] = {
        "M,N,K\n1, 2880, 512\n\n16, 40, 7168\n",
        "1,2880,512\n16,40,7168",
        "1x2880x512\n16x40x7168\n",
        "\xEF\xBB\xBFk;m;n\r\n512;1;2880\r\n7168;16;40\r\n;;\r\n",
        "M,N,K\r1,2880,512\r16,40,7168\r",
        "Our \"shapes\n2026 run,,\n\nN\tK\tM\n2880\t512\t1\n40\t7168\t16\n",
        "gfx,cu_num,M,N,K,us,name\ngfx950,256,1,2880,512,5.4,\"a,\nb\"\ngfx950,256,16,40,7168,8.5,c\n",
        "  M    N     K\n  1  2880   512\n 16    40  7168\n",
        "# M,N,K\n\"M\",\"N\",\"K\"\n\"1\",\"2,880\",\"512.0\"\nK,N,M\n7168,40,16\n# 3 further calls\n",
        "1.0,2880.0,512.0\n16.0,40.0,7168.0\n",
        "1;2 880;512\n16;40;7 168\n",
        "1.000000000000000000e+00 2.880000000000000000e+03 5.12E+02\n1.6E+01 4.0e1 7.168E+03\n",
        "M,N,K,batch_invariant\n1E+00,2880,512,0.0\n16,40,7168,1.0\n",
        "Run,2026,12\nM,N,K\n1,2880,512\n16,40,7168\n",
        "| M | N | K |\n|---|---|---|\n| 1 | 2880 | 512 |\n| 16 | 40 | 7168 |\n",
    };
    for (size_t i = 0; i < COUNT(files); i++)
        expect_shapes(files[i], strlen(files[i]));
    char wide[128] = "\xFF\xFE";
    for (size_t i = 0; files[0][i]; i++)
        wide[2 + 2 * i] = files[0][i];
    expect_shapes(wide, 2 + 2 * strlen(files[0]));
}

static void a_bad_line_gets_its_file_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"M,N,K\n\n1,16,48\n", "f.csv:3: K must be a multiple of 32"},
        {"M,N,K\n0,16,32\n", "f.csv:2: M must be from 1"},
        {"M,N,K\n1,-16,32\n", "f.csv:2: N must be a whole number in plain digits, not '-16'"},
        {"M,N,K\n1.5,16,32\n", "f.csv:2: M must be a whole number"},
        {"M;N;K\n4.000;16;32\n", "f.csv:2: M must be a whole number in plain digits, not '4.000'"},
        {"M,N,K\n#N/A,16,32\n", "f.csv:2: M must be a whole number in plain digits, not '#N/A'"},
        {"layer,M,N,K\nq,1,16,32\nTotal,1,16,32\n", "f.csv:3: this row is a total"},
        {"M,N,K\n1,16\n", "f.csv:2: K must be a whole number"},
        {"M,N,K\n1,4,096,32\n", "f.csv:2: it has 4 cells where 3 were expected"},
        {"M,N,K\n1,4294967312,32\n", "f.csv:2: N must be from 1 to 4194304"},
        {"M,N,K,m\n1,16,32,2\n", "f.csv:1: more than one column is called M"},
        {"M,N,K,note\n1,16,32,\"a\n2,16,32,b\n", "f.csv:2: a quotation mark is never closed"},
        {"M,N,K,operation\n1,16,32,w8a8\n", "f.csv:2: unknown operation 'w8a8'"},
        {"M,N,K,batch_invariant\n1,16,32,2\n", "f.csv:2: batch_invariant must be 0 or 1"},
        {"1,1b,32\n2,16,32\n", "f.csv:1: N must be a whole number"},
        {"N,K,tokens\n64,64,32\n", "f.csv:1: the header row must name M, N and K"},
        {"M,N\n64,64\n", "f.csv: found no header row that names M, N and K"},
        {"NaN,16,32\n2,16,32\n", "f.csv:1: M must be a whole number in plain digits, not 'NaN'"},
        {"1,16,\n2,16,32\n", "f.csv:1: K must be a whole number"},
        {"M,N,K\n1,1.06E+05,32\n", "f.csv:2: N must be a whole number in plain digits, not '1.06E+05'"},
        {"M,N,K\n1.55E+01,16,32\n", "f.csv:2: M must be a whole number"},
        {"", "f.csv: found no header row"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        text listing = {0};
        failure why = {"it was accepted"};
        parse(cases[i][0], strlen(cases[i][0]), &listing, &why);
        free(listing.items);
        says(why.message, cases[i][1]);
    }
}

static bool mean_the_same(const char *a, const char *b) {
    text left = {0}, right = {0};
    normalize_source(a, &left);
    normalize_source(b, &right);
    bool same = strcmp(left.items, right.items) == 0;
    free(left.items);
    free(right.items);
    return same;
}

static void a_source_hash_ignores_only_what_a_compiler_does(void **state) {
    (void)state;
    assert_true(mean_the_same("int a = 1; /* one */\nint b;", "int  a=1;// uno\r\n\n  int\nb ;"));
    assert_true(mean_the_same("#define F(x) x + \\\n  1\nint a;", "  # define F( x ) x+1 // sum\nint a;"));
    assert_false(mean_the_same("#define F(x) x", "#define F (x) x"));
    assert_false(mean_the_same("#define A\nint a;", "#define A int a;"));
    assert_false(mean_the_same("a + +b", "a++b"));
    assert_false(mean_the_same("int a", "inta"));
    assert_false(mean_the_same("asm(\"a // b\")", "asm(\"a // c\")"));
    assert_false(mean_the_same("\"\\\" /* a */\"", "\"\\\" /* b */\""));
}

static void a_bad_config_is_an_error_that_names_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"return { shaps = {} }", "c.lua: unknown key 'shaps' in the config"},
        {"return { shapes = { { m = 1, n = 1, kk = 32 } } }", "unknown key 'kk' in a shape"},
        {"return { shapes = { { 1, 1, 48 } } }", "the shape 1,1,48: K must be a multiple of 32"},
        {"return { shapes = { { 1.5, 1, 32 } } }", "'M' must be an integer"},
        {"local s = {} s[1] = s return { shapes = s }", "nest more than 8 deep"},
        {"return { limits = { spill = 0 } }", "unknown key 'spill' in limits"},
        {"return { limits = { registers = 101 } }", "can only be tighter"},
        {"return { space = { ['toy; rm x'] = {} } }", "unknown key 'toy; rm x' in space"},
        {"return { space = { toy = { tiles = { 1 } } } }", "unknown key 'tiles'"},
        {"return { space = { toy = { tile = { 99 } } } }", "does not take the value 99"},
        {"return { budget = 'long' }", "'budget' must be a number"},
        {"return { search = 'random' }", "exhaustive or guided, not 'random'"},
        {"return {", "c.lua:1:"},
        {"shapes = {}", "must return a table"},
        {"\033Lua", "attempt to load a binary chunk"},
        {"io.open 'f'", "global 'io'"},
        {"os.exit(0)", "global 'os'"},
        {"load 'return 1'", "global 'load'"},
        {"dofile 'plain.lua'", "global 'dofile'"},
        {"loadfile 'plain.lua'", "global 'loadfile'"},
        {"debug.sethook()", "global 'debug'"},
        {"package.loadlib('libc.so.6', 'abort')", "global 'package'"},
        {"require '../plain'", "only letters, digits and underscores"},
        {"while true do pcall(function() while true do end end) end",
         "c.lua:1: the script ran past its limit of"},
        {"local s = ('x'):rep(1 << 30)", "limit of 256 MiB"},
        {"require('presets').shapes { model = 'llama' }",
         "c.lua:1: unknown model 'llama'; there are: deepseek-r1"},
        {"require('presets').shapes { model = 'deepseek-r1', TP = 8 }", "unknown key 'TP'"},
        {"require('presets').shapes { model = 'deepseek-r1', tp = 3 }", "unknown tensor-parallel degree '3'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_text("c.lua", cases[i][0]);
        says(fails("tune shapes c.lua"), cases[i][1]);
    }
}

static void backtrack(lua_State *lua, void *unused) {
    (void)unused;
    (void)luaL_dostring(lua, "local s = ('a'):rep(60) s:find(('a*'):rep(60) .. 'b')");
}

/* One instruction that never ends. The limit here is a second, where a config's is 21. */
static void a_script_cannot_hide_its_time_in_a_library_call(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        script_run(script_open(".", 100000), "pattern", backtrack, NULL);
        _exit(0);
    }
    failure why;
    finish_process(child, &why);
    assert_string_equal(why.message, "exited with status 1");
}

static void presets_split_layers_as_servers_do(void **state) {
    (void)state;
    write_text("c.lua", "local shapes = require('presets').shapes return { shapes = {\n"
                        "shapes { model = 'llama-3.1-405b', tp = 4, m = 1 },\n"
                        "shapes { model = 'deepseek-r1', tp = 8, m = 2 } } }");
    assert_string_equal(succeeds("tune shapes c.lua"),
                        "1,4608,16384\n1,16384,4096\n1,26624,16384\n1,16384,13312\n2,2112,7168\n2,3072,1536\n"
                        "2,4096,512\n2,7168,2048\n2,4608,7168\n2,7168,2304\n2,512,7168\n2,7168,256\n");
    assert_true(strtol(succeeds("tune shapes root/configs/models.lua | sort -u | wc -l"), NULL, 10) >= 100);
}

static void a_bad_command_line_writes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--budjet 5", "no option --budjet"},
        {"--budget soon", "--budget takes a positive number"},
        {"--shard 2/2", "counts from 0"},
        {"--shape 1,2", "--shape takes M,N,K"},
        {"--family nobody", "no family 'nobody'"},
        {"--timing wall", "graph or flush"},
        {"--shapes missing.csv", "cannot read missing.csv"},
        {"--shapes /dev/zero", "larger than the limit of 64 MiB"},
        {"shapes.csv", "pass it with --shapes"},
        {"plain.lua", "plain.lua has no shapes"},
        {"--jobs", "--jobs takes N"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        says(fails("tune tune --out out %s", cases[i][0]), cases[i][1]);
    succeeds("[ ! -e out ]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shape_files_are_read_as_people_save_them),
        cmocka_unit_test(a_bad_line_gets_its_file_line_and_cause),
        cmocka_unit_test(a_source_hash_ignores_only_what_a_compiler_does),
        MOCK_SCENARIO(a_bad_config_is_an_error_that_names_the_cause),
        cmocka_unit_test(a_script_cannot_hide_its_time_in_a_library_call),
        MOCK_SCENARIO(presets_split_layers_as_servers_do),
        MOCK_SCENARIO(a_bad_command_line_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
