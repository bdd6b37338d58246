/* The dispatch table for sm_90, generated from results.csv beside it and from kernels/sm_90. Do not edit it:
 *     build/sm_90/mxfp4-tune emit --out THIS_FOLDER */
/* clang-format off */
#include "abi.h"
#include "table.h"

enum {
    mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_quantize_w4a4_r4_t128_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_index,
    mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0_index,
};

#pragma GCC visibility push(hidden)
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_quantize_w4a4_r4_t128_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_code[];
extern const unsigned char mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0_code[];
#pragma GCC visibility pop

/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);
 * workspace; costs. An extent is {scale, m, n, k, rows}. */
static const mxfp4_kernel builtin_kernels[] = {
    [mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 128, 1, 256, 1, 0, 2150, 2014.688F, 4.6452F, 4.6452F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 64, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 64, 1, 256, 1, 0, 2150, 1957.344F, 2.7492F, 2.7968F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 115224, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 2, 0, 690, 2168.416F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0", {{8, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 112904, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 8, 256, 2, 12, 690, 2298.976F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 115224, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1907.168F, 1.6124F, 1.3622F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 200920, 0, true}},
        {{131072, 256, 0, 256, 0}},
        {256, 128, 1, 256, 1, 0, 2150, 2129.376F, 8.1536F, 8.1536F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0", {{2, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111816, 0, true}},
        {{16384, 32, 0, 256, 0}},
        {32, 64, 2, 256, 2, 0, 2150, 2356.832F, 1.4994F, 1.3617F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 110776, 0, true}},
        {{24576, 48, 0, 256, 0}},
        {48, 64, 1, 256, 2, 0, 2150, 1921.504F, 1.9372F, 1.6366F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 202952, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 1, 256, 1, 0, 2150, 1957.344F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 205000, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 2, 256, 1, 0, 2150, 2733.664F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0", {{4, 0, 192, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 111496, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 192, 4, 256, 2, 12, 690, 2186.592F, 3.81432F, 3.56556F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 90952, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 2, 256, 1, 0, 690, 2074.208F, 1.47588F, 1.47588F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 128, 1, 256, 1, 0, 2150, 2014.688F, 4.6452F, 4.6452F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 64, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 64, 1, 256, 1, 0, 2150, 1957.344F, 2.7492F, 2.7968F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 115224, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 2, 0, 690, 2168.416F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0", {{8, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 112904, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 8, 256, 2, 12, 690, 2298.976F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 167304, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 192, 4, 256, 1, 12, 690, 2393.184F, 4.17864F, 4.17864F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 115224, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1907.168F, 1.6124F, 1.3622F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 192, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 209144, 0, true}},
        {{98304, 192, 0, 256, 0}},
        {192, 128, 1, 256, 1, 0, 2150, 2072.032F, 6.1152F, 6.1152F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 200920, 0, true}},
        {{131072, 256, 0, 256, 0}},
        {256, 128, 1, 256, 1, 0, 2150, 2129.376F, 8.1536F, 8.1536F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 111304, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 2, 256, 2, 0, 690, 2356.832F, 3.72792F, 3.38556F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 213320, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 192, 4, 256, 1, 12, 690, 2806.368F, 4.90728F, 4.90728F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0", {{2, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111816, 0, true}},
        {{16384, 32, 0, 256, 0}},
        {32, 64, 2, 256, 2, 0, 2150, 2356.832F, 1.4994F, 1.3617F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 110776, 0, true}},
        {{24576, 48, 0, 256, 0}},
        {48, 64, 1, 256, 2, 0, 2150, 1921.504F, 1.9372F, 1.6366F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 416, 226568, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 192, 4, 256, 1, 12, 2150, 3632.736F, 4.9956F, 4.9956F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 202952, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 1, 256, 1, 0, 2150, 1957.344F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 205000, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 2, 256, 1, 0, 2150, 2733.664F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0", {{4, 0, 192, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 111496, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 192, 4, 256, 2, 12, 690, 2186.592F, 3.81432F, 3.56556F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 90952, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 2, 256, 1, 0, 690, 2074.208F, 1.47588F, 1.47588F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 96, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 209144, 0, true}},
        {{49152, 96, 0, 256, 0}},
        {96, 128, 2, 256, 1, 0, 2150, 3110.496F, 4.0964F, 4.0964F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 64, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 64, 1, 256, 1, 0, 2150, 1957.344F, 2.7492F, 2.7968F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 115224, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 2, 0, 690, 2168.416F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0", {{8, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 112904, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 8, 256, 2, 12, 690, 2298.976F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 115224, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1907.168F, 1.6124F, 1.3622F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 200920, 0, true}},
        {{131072, 256, 0, 256, 0}},
        {256, 128, 1, 256, 1, 0, 2150, 2129.376F, 8.1536F, 8.1536F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0", {{2, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111816, 0, true}},
        {{16384, 32, 0, 256, 0}},
        {32, 64, 2, 256, 2, 0, 2150, 2356.832F, 1.4994F, 1.3617F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 110776, 0, true}},
        {{24576, 48, 0, 256, 0}},
        {48, 64, 1, 256, 2, 0, 2150, 1921.504F, 1.9372F, 1.6366F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 202952, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 1, 256, 1, 0, 2150, 1957.344F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_quantize_w4a4_r4_t128_index] = {
        "mxfp4_sm_90_quantize_w4a4_r4_t128",
        mxfp4_sm_90_quantize_w4a4_r4_t128_code,
        1,
        {{"mxfp4_sm_90_quantize_w4a4_r4_t128", {{1, 0, 0, 1024, 0}, {1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {4, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 202856, 0, true}},
        {{0, 0, 0, 0, 0}},
        {128, 128, 1, 128, 1, 0, 1900, 1119.2F, 3, 4.266667F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1", {{1, 128, 128, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 202856, 1, true}},
        {{0, 0, 0, 0, 0}},
        {128, 128, 1, 128, 1, 0, 1900, 1119.2F, 3, 4.266667F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1", {{1, 128, 256, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 202824, 1, true}},
        {{0, 0, 0, 0, 0}},
        {128, 256, 1, 128, 1, 0, 1900, 1938.4F, 3, 6.4F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0", {{4, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 108584, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 4, 128, 2, 12, 2200, 325.6F, 0.625F, 0.8F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 175368, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 128, 1, 0, 1900, 325.6F, 0.3125F, 0.8F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0", {{2, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 175368, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 2, 128, 1, 0, 2200, 325.6F, 0.3125F, 0.8F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 105768, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 128, 2, 0, 1900, 351.2F, 1.25F, 1.3333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 177416, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 128, 1, 0, 1900, 351.2F, 0.625F, 1.3333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 185608, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 128, 1, 0, 1900, 351.2F, 0.3125F, 1.3333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0", {{1, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 114200, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 64, 1, 128, 2, 0, 1900, 402.4F, 1.5F, 1.6F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0", {{6, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 221448, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 64, 6, 128, 1, 30, 2200, 402.4F, 0.75F, 1.6F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 185032, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 64, 1, 128, 1, 0, 1900, 402.4F, 0.375F, 1.6F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0", {{3, 0, 128, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 211320, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 128, 3, 128, 1, 15, 2200, 709.6F, 2, 3.2F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 101480, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 64, 1, 128, 2, 0, 1900, 504.8F, 2, 2.1333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0", {{4, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 100952, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 64, 4, 128, 2, 12, 2200, 504.8F, 2, 2.1333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 201896, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 64, 1, 128, 1, 0, 1900, 504.8F, 1, 2.1333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0", {{3, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 202920, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 64, 3, 128, 1, 15, 2200, 504.8F, 1, 2.1333334F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0", {{1, 0, 32, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 154376, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 32, 1, 128, 1, 0, 1900, 312.8F, 0.28125F, 0.6666667F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0", {{2, 0, 32, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 154376, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 32, 2, 128, 1, 0, 2200, 312.8F, 0.28125F, 0.6666667F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0", {{6, 0, 32, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 162568, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 32, 6, 128, 1, 30, 2200, 312.8F, 0.28125F, 0.6666667F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 156424, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 1, 128, 1, 0, 1900, 325.6F, 0.5625F, 1.2F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0", {{1, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 160520, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 1, 128, 1, 0, 1900, 325.6F, 0.28125F, 1.2F, 0.0003448276F, 0, 0}, {0}},
    [mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0_index] = {
        "mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0",
        mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0_code,
        1,
        {{"mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0", {{6, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 164616, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 6, 128, 1, 30, 2200, 325.6F, 0.28125F, 1.2F, 0.0003448276F, 0, 0}, {0}},
};

enum {
    op_w4a4 = 0x3508401,
    op_w4a4_prequant = 0x1508484,
    op_w4a16 = 0x1508401,
    op_fp8_fp32_1x128_by_fp8_fp32_128x128 = 0x773535,
};

/* operation, kernel, min M, max M, min N, max N, batch-invariant, min rows, max rows */
static const mxfp4_general builtin_generals[] = {
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_index, 0, 64, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_index, 25, 256, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m8_n64_w16_g2_s2_p4_d2_r1_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m8_n192_w16_g1_s4_p4_d2_r2_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m96_n128_w16_g1_s2_p0_d2_r1_x0_index, 65, 1024, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index, 0, 64, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index, 25, 256, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_index, 0, 64, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_index, 25, 256, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_fp8_fp32_1x128_by_fp8_fp32_128x128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl2_sk4_r2_p0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_fp8_fp32_1x128_by_fp8_fp32_128x128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl1_sk1_r2_p0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_fp8_fp32_1x128_by_fp8_fp32_128x128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk4_r2_p0_index, 0, 256, 0, 4294967295, false, 0, 0},
    {op_fp8_fp32_1x128_by_fp8_fp32_128x128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl1_sk1_r2_p0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_fp8_fp32_1x128_by_fp8_fp32_128x128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
};

/* shape, compute units, first M, last M, kernel, origin, microseconds, device */
static const mxfp4_row builtin_rows[] = {
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 512, .k = 7168}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk6_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.683F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 512, .k = 7168}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk6_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.837F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 512, .k = 7168}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl2_sk6_r1_p0_index, MXFP4_ORIGIN_MEASURED, 4.657F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 512, .k = 7168}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 38.954F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 2112, .k = 7168}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk2_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.082F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 2112, .k = 7168}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk2_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.653F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 2112, .k = 7168}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk3_r1_p0_index, MXFP4_ORIGIN_MEASURED, 9.392F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 2112, .k = 7168}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n128_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 188.352F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 3072, .k = 1536}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.735F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 3072, .k = 1536}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.837F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 3072, .k = 1536}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 4.736F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 3072, .k = 1536}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 51.526F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 4096, .k = 512}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n32_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 2.842F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 4096, .k = 512}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n32_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.254F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 4096, .k = 512}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.866F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 4096, .k = 512}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 32.676F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 4608, .k = 7168}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 13.252F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 4608, .k = 7168}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 13.107F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 4608, .k = 7168}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n128_sl1_sk3_r1_p0_index, MXFP4_ORIGIN_MEASURED, 16.362F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 4608, .k = 7168}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 330.509F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 7168, .k = 256}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl2_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.007F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 7168, .k = 256}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl2_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 3.041F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 7168, .k = 256}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m32_n64_sl1_sk1_r2_p0_index, MXFP4_ORIGIN_MEASURED, 3.489F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 7168, .k = 256}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 37.565F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 7168, .k = 2048}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.083F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 7168, .k = 2048}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.225F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 7168, .k = 2048}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 8.192F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 7168, .k = 2048}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 147.293F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 1, .n = 7168, .k = 2304}, 132, 1, 1, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m8_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.735F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 16, .n = 7168, .k = 2304}, 132, 2, 32, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m16_n64_sl4_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 7.864F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 64, .n = 7168, .k = 2304}, 132, 33, 128, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m64_n64_sl2_sk1_r1_p0_index, MXFP4_ORIGIN_MEASURED, 8.932F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_fp8_fp32_1x128_by_fp8_fp32_128x128, .m = 4096, .n = 7168, .k = 2304}, 132, 2049, 8192, mxfp4_sm_90_scaled_fp8_fp32_1x128_by_fp8_fp32_128x128_m128_n256_sl1_sk1_r1_p1_index, MXFP4_ORIGIN_MEASURED, 163.044F, "NVIDIA H100 80GB HBM3"},
};

const mxfp4_table mxfp4_builtin_table = {
    .kernels = builtin_kernels,
    .kernel_count = 62,
    .generals = builtin_generals,
    .general_count = 43,
    .rows = builtin_rows,
    .row_count = 32,
    .quantizer = mxfp4_sm_90_quantize_w4a4_r4_t128_index,
};
