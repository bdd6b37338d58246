/* Files of shapes that other programs write: aiter's tables and logs, and the library's record of misses. */
#include "input/shape_file.h"
#include "scenario.h"

#include <stdlib.h>

/* The shapes by name, or the error. It lasts until the next call. */
static const char *read_back(const char *file) {
    static text listing;
    text contents = {0};
    shape_list shapes = {0};
    failure why;
    char name[SHAPE_NAME_BYTES];
    text_add(&contents, file, strlen(file));
    listing.count = 0;
    text_printf(&listing, "%s", parse_shape_file(&contents, "f", &shapes, &why) ? "" : why.message);
    for (size_t i = 0; i < shapes.count; i++)
        text_printf(&listing, "%s;", shape_name(&shapes.items[i], name));
    free(shapes.items);
    free(contents.items);
    return listing.items;
}

#define AITER_HEADER                                                                                         \
    "cu_num,token,model_dim,inter_dim,expert,topk,act_type,dtype,q_dtype_a,q_dtype_w,q_type,use_g1u1,"       \
    "doweight_stage1,us,_tag\n"
#define FP4 "torch.float4_e2m1fn_x2"
#define AITER_ROW(sizes, a, w, rest)                                                                         \
    "256," sizes ",ActivationType.Silu,torch.bfloat16," a "," w ",QuantType." rest "\n"

static void aiters_expert_tables_are_read_by_their_columns(void **state) {
    (void)state;
    /* clang-format off */
    static const char table[] = AITER_HEADER
        AITER_ROW("1,7168,256,257,9", FP4, FP4, "per_1x32,1,0,18.9,")
        AITER_ROW("2,7168,256,257,9", "torch.float8_e4m3fn", FP4, "per_1x32,1,0")
        AITER_ROW("3,7168,256,257,9", "torch.int8", "torch.int8", "per_Token,1,0,5,")
        AITER_ROW("4,7168,256,257,9", FP4, FP4, "per_1x32,0,0,5,")
        AITER_ROW("5,3072,512,128,4", "torch.bfloat16", FP4, "per_1x32,True,0,5,fallback");
    /* clang-format on */
    assert_string_equal(read_back(table),
                        "1x256x7168x257x9 moe_w4a4;2x256x7168x257x9 moe_w4a8;5x512x3072x128x4 moe_w4a16;");
    says(read_back(AITER_HEADER AITER_ROW("3,7168,256,8,2", "torch.bfloat16", "torch.bfloat16", "No,1,0")),
         "none of its shapes is an MXFP4");
    says(read_back(AITER_HEADER AITER_ROW("1,7168,250,8,2", FP4, FP4, "per_1x32,1")),
         "f:2: intermediate must be a multiple of 32");
    says(read_back(AITER_HEADER "256,1,7168,256,8,2\n"), "f:2: q_dtype_a is empty");
}

#define MISS(sizes, file)                                                                                    \
    "[aiter] shape is " sizes ", not found tuned config in " file ", will use default config!\n"

static void aiters_log_gives_its_mxfp4_shapes_once(void **state) {
    (void)state;
    /* clang-format off */
    static const char log[] =
        "INFO 10-01 12:00:00 [core.py:77] \"Starting, 1 2 32\n"
        "(Worker_TP0 pid=888) " MISS("M:8192, N:1024, K:3072", "a4w4_blockscale_tuned_gemm.csv")
        "\033[1;36m(Worker_TP1 pid=889)\033[0m "
        MISS("M:8192, N:1024, K:3072", "/tmp/aiter_configs/a4w4_blockscale_tuned_gemm.csv")
        MISS("M:16, N:512, K:7168", "/a4w4/a8w8_blockscale_tuned_gemm.csv")
        MISS("M:16, N:256, K:7168 dtype='torch.bfloat16' bias=False", "bf16_tuned_gemm.csv")
        "[aiter] shape is B:16, M:4, N:128, K:512, not found tuned config in CKGEMM\n"
        "[aiter] shape is M:7, N:64, K:256, found padded_M: 16, N:64, K:256 is tuned on cu_num = 256 in "
            "a4w4_blockscale_tuned_gemm.csv, kernel name is k, splitK is 0!\r\n"
        "[aiter] shape is M:9, N:64, K:2[aiter] import [module_gemm]\n"
        "[aiter] [fused_moe] using 2stage default for ('gfx950', 256, 16, 7168, 256, 257, 9, "
            "<ActivationType.Silu: 0>, 'torch.bfloat16', '" FP4 "', '" FP4 "', "
            "'QuantType.per_1x32', True, False) \n"
        "[aiter] [fused_moe] using 2stage (kernelName1='a', kernelName2='b') for (256, 32, 3072, 512, 128, "
            "4, 'ActivationType.Swiglu', 'torch.bfloat16', 'torch.bfloat16', '" FP4 "', "
            "'QuantType.per_1x32', True, False) \n";
    /* clang-format on */
    assert_string_equal(
        read_back(log),
        "8192x1024x3072 w4a4;7x64x256 w4a4;16x256x7168x257x9 moe_w4a4;32x512x3072x128x4 moe_w4a16;");
    says(read_back(MISS("M:16, N:512, K:7168", "a8w8_tuned_gemm.csv")), "none of its shapes is an MXFP4");
    says(read_back("\n" MISS("M:16, N:512, K:48", "a4w4.csv")), "f:2: K must be a multiple of 32");
}

static void layers_are_read_only_where_their_sizes_are_plain(void **state) {
    (void)state;
    assert_string_equal(read_back("Hidden;Intermediate;Experts;top_k;Tokens\n2880;384;128;4;16\n"),
                        "16x384x2880x128x4;");
    assert_string_equal(
        read_back("M,N,K,experts,top_k,operation,batch_invariant,count\n1,64,32,0,0,w4a4,0,7\n"
                  "2,64,32,,,w4a8,0,7\n16,384,2880,128,4,moe_w4a8,1,9\n"),
        "1x64x32 w4a4;2x64x32 w4a8;16x384x2880x128x4 moe_w4a8 batch-invariant;");
    static const char *const refused[][2] = {
        {"M,N,K,experts,top_k\n16,768,2880,128,4\n", "f:2: an expert layer needs columns tokens"},
        {"M,N,K,E,topk\n16,768,2880,128,4\n", "f:1: it has a column E, and N may mean"},
        {"M,N,K,operation\n16,768,2880,moe_w4a4\n", "f:2: experts must be from 1"},
        {"tokens,hidden,intermediate,experts,top_k\n16,64,64,0,0\n", "f:2: an expert layer needs"},
        {"tokens,hidden,intermediate\n16,64,64\n", "f:1: the header row must name"},
        {"16,384,2880,128,4\n", "f:1: it has 5 cells where 3 were expected"},
        {"transA,transB,grouped_gemm,batch_count,m,n,k,alpha\nT,N,0,1,4096,16,8192,1\n", "column-major"},
        {"B,M,N,K\n16,1,1280,8192\n", "batched products cannot be tuned"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        says(read_back(refused[i][0]), refused[i][1]);
}

static bool is_served(const shape_list *tuned, uint32_t m) {
    for (size_t i = 0; i < tuned->count; i++)
        if (m <= tuned->items[i].m && 2 * m > tuned->items[i].m)
            return true;
    return false;
}

/* M = 2 to 5000 once each, and then 1 and 300 a thousand times. */
static void neighbouring_ms_share_a_search(void **state) {
    (void)state;
    text log = {0}, record = {0}, list = {0};
    text_printf(&record, "M,N,K,count\n1,64,32,1000\n300,64,32,1000\n");
    for (int i = 2; i < 7001; i++) {
        int m = i <= 5000 ? i : i % 2 ? 1 : 300;
        text_printf(&log, MISS("M:%d, N:64, K:32", "a4w4.csv"), m);
        text_printf(&list, "%d,64,32\n", m);
        if (i <= 5000)
            text_printf(&record, "%d,64,32,1\n", m);
    }
    text *files[] = {&log, &record, &list};
    for (size_t i = 0; i < COUNT(files); i++) {
        shape_list shapes = {0};
        failure why;
        assert_true(parse_shape_file(files[i], "f", &shapes, &why));
        remove_repeated_shapes(&shapes);
        assert_int_equal(shapes.count, files[i] == &list ? 128 + 7 : 8 + 11);
        size_t busy = 0;
        for (size_t j = 0; j < shapes.count; j++)
            busy += shapes.items[j].m == 1 || shapes.items[j].m == 300;
        assert_int_equal(busy, 2);
        for (uint32_t m = 1; m <= 5000; m++)
            assert_true(is_served(&shapes, m));
        free(shapes.items);
        free(files[i]->items);
    }
}

static void expert_presets_split_layers_as_servers_do(void **state) {
    (void)state;
    write_text("c.lua", "local experts = require('presets').experts return { shapes = {\n"
                        "experts { model = 'gpt-oss-120b', tp = { 1, 4, 8 }, tokens = 1 },\n"
                        "experts { model = 'deepseek-r1', tp = 8, tokens = 2, shared_expert = true },\n"
                        "experts { model = 'kimi-k3', tp = 2, ep = 3, tokens = 3 } } }");
    assert_string_equal(
        succeeds("tune shapes c.lua"),
        "1,2880,2880,128,4\n1,736,2880,128,4\n1,672,2880,128,4\n1,384,2880,128,4\n1,192,2880,128,4\n"
        "2,256,7168,257,9\n3,1536,3584,299,16\n3,1536,3584,298,16\n");
    static const char *const cases[][2] = {
        {"model = 'gpt-oss'", "c.lua:1: unknown model 'gpt-oss'; there are: deepseek-r1"},
        {"model = 'gpt-oss-20b', ep = 64", "c.lua:1: ep = 64 leaves a rank without"},
        {"model = 'gpt-oss-20b', tp = 16", "c.lua:1: tp = 16 leaves a rank without"},
        {"model = 'gpt-oss-20b', tp = 0", "tp must be a positive integer"},
        {"model = 'gpt-oss-20b', shared_expert = true", "no shared expert"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char script[128];
        format_into(script, sizeof script, "require('presets').experts { %s }", cases[i][0]);
        write_text("c.lua", script);
        says(fails("tune shapes c.lua"), cases[i][1]);
    }
    says(succeeds("tune shapes root/configs/gpt_oss.lua"), "1,2880,2880,32,4\n");
}

static void a_simulator_tunes_the_small_part_of_a_preset(void **state) {
    (void)state;
    const char *printed = succeeds(
        "MOCK_SIMULATED=1 tune tune plain.lua --shape 16,4096,4096 --shape 4096,8192,8192 --budget 60 --out out");
    says(printed, "Leaving out 1 shape, too large to simulate");
    says(printed, "1 of 2 shapes left untuned");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(aiters_expert_tables_are_read_by_their_columns),
                                       cmocka_unit_test(aiters_log_gives_its_mxfp4_shapes_once),
                                       cmocka_unit_test(layers_are_read_only_where_their_sizes_are_plain),
                                       cmocka_unit_test(neighbouring_ms_share_a_search),
                                       MOCK_SCENARIO(expert_presets_split_layers_as_servers_do),
                                       MOCK_SCENARIO(a_simulator_tunes_the_small_part_of_a_preset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
