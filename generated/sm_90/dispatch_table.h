/* The dispatch table for sm_90, generated from results.csv beside it and from kernels/sm_90. Do not edit it:
 *     build/sm_90/mxfp4-tune emit --out THIS_FOLDER */
/* clang-format off */
#include "abi.h"
#include "table.h"

enum {
    mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0_index,
    mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_index,
    mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0_index,
    mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0_index,
    mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_quantize_w4a4_r4_t128_index,
};

#pragma GCC visibility push(hidden)
extern const unsigned char mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_quantize_w4a4_r4_t128_code[];
#pragma GCC visibility pop

/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);
 * workspace; cost. An extent is {scale, m, n, k}. */
static const mxfp4_kernel builtin_kernels[] = {
    [mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0_index] = {
        "mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0",
        mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0_code,
        1,
        {{"mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0", {{1, 0, 32, 0}, {1, 8, 0, 0}, {1, 0, 0, 0}}, 256, 9224, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {8, 32, 1, 512, 3, 1200, 700, 1.171875F, 0.624F, 0.0002F, 0, 0}},
    [mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_index] = {
        "mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0",
        mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0", {{2, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 64, 17416, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 2, 128, 4, 1200, 700, 2.34375F, 2.016F, 0.0002F, 0, 0}},
    [mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0_index] = {
        "mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0",
        mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0", {{4, 0, 64, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 512, 81928, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 64, 4, 1024, 1, 1200, 700, 0.5859375F, 1.248F, 0.0002F, 0, 0}},
    [mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0_index] = {
        "mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0",
        mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0", {{1, 0, 32, 0}, {1, 8, 0, 0}, {1, 0, 0, 0}}, 256, 9224, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {8, 32, 1, 512, 3, 1200, 700, 1.171875F, 0.624F, 0.0002F, 0, 0}},
    [mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0_index] = {
        "mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0",
        mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0", {{1, 0, 32, 0}, {1, 8, 0, 0}, {1, 0, 0, 0}}, 256, 9224, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {8, 32, 1, 512, 3, 1200, 700, 1.171875F, 0.624F, 0.0002F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0", {{1, 0, 256, 0}, {1, 128, 0, 0}, {1, 0, 0, 0}}, 384, 200904, 0, true}},
        {{65536, 128, 0, 256}, {0, 0, 0, 0}},
        {128, 256, 1, 256, 1, 2500, 1200, 9.411765F, 9.411765F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0", {{1, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 180936, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 1, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0", {{2, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 181192, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 2, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 128, 0}, {1, 64, 0, 0}, {1, 0, 0, 0}}, 288, 205128, 0, true}},
        {{32768, 64, 0, 256}, {0, 0, 0, 0}},
        {64, 128, 1, 256, 1, 2500, 1200, 2.3529413F, 2.3529413F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0", {{1, 0, 256, 0}, {1, 128, 0, 0}, {1, 0, 0, 0}}, 384, 200904, 0, true}},
        {{65536, 128, 0, 256}, {0, 0, 0, 0}},
        {128, 256, 1, 256, 1, 2500, 1200, 9.411765F, 9.411765F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0", {{1, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 180936, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 1, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0", {{2, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 181192, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 2, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 128, 0}, {1, 64, 0, 0}, {1, 0, 0, 0}}, 288, 205128, 0, true}},
        {{32768, 64, 0, 256}, {0, 0, 0, 0}},
        {64, 128, 1, 256, 1, 2500, 1200, 2.3529413F, 2.3529413F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0", {{2, 0, 192, 0}, {1, 64, 0, 0}, {1, 0, 0, 0}}, 512, 212232, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {64, 192, 2, 256, 1, 1200, 1200, 4.809412F, 4.809412F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0", {{4, 0, 256, 0}, {1, 64, 0, 0}, {1, 0, 0, 0}}, 640, 224568, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {64, 256, 4, 256, 1, 1200, 1200, 5.9858823F, 5.9858823F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0", {{1, 0, 256, 0}, {1, 128, 0, 0}, {1, 0, 0, 0}}, 384, 200904, 0, true}},
        {{65536, 128, 0, 256}, {0, 0, 0, 0}},
        {128, 256, 1, 256, 1, 2500, 1200, 9.411765F, 9.411765F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0", {{1, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 180936, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 1, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0", {{2, 0, 128, 0}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 384, 181192, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {16, 128, 2, 256, 1, 1200, 1200, 1.7905883F, 1.7905883F, 0.00018F, 0, 0}},
    [mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256}, {1, 16, 0, 0}, {1, 0, 0, 0}}, 128, 8192, 0, false},
         {"mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 128, 0}, {1, 64, 0, 0}, {1, 0, 0, 0}}, 288, 205128, 0, true}},
        {{32768, 64, 0, 256}, {0, 0, 0, 0}},
        {64, 128, 1, 256, 1, 2500, 1200, 2.3529413F, 2.3529413F, 0.00018F, 0.0014F, 0}},
    [mxfp4_sm_90_quantize_w4a4_r4_t128_index] = {
        "mxfp4_sm_90_quantize_w4a4_r4_t128",
        mxfp4_sm_90_quantize_w4a4_r4_t128_code,
        1,
        {{"mxfp4_sm_90_quantize_w4a4_r4_t128", {{1, 0, 0, 1024}, {1, 4, 0, 0}, {1, 0, 0, 0}}, 128, 0, 0, false}},
        {{0, 0, 0, 0}, {0, 0, 0, 0}},
        {4, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0}},
};

enum {
    op_w4a4 = 0x3508401,
    op_w4a4_prequant = 0x1508484,
    op_w4a16 = 0x1508401,
};

/* operation, kernel, min M, max M, min N, max N, batch-invariant */
static const mxfp4_general builtin_generals[] = {
    {op_w4a4, mxfp4_sm_90_direct_w4a4_m8_n32_w8_v2_d1_s1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s1_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m64_n128_w16_g1_s1_p0_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a4, mxfp4_sm_90_pipeline_w4a4_m128_n256_w32_g1_s1_p0_d2_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a4_prequant, mxfp4_sm_90_direct_w4a4_prequant_m8_n32_w8_v2_d1_s1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s1_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m16_n128_w16_g1_s2_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m64_n128_w16_g1_s1_p0_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a4_prequant, mxfp4_sm_90_pipeline_w4a4_prequant_m128_n256_w32_g1_s1_p0_d2_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a16, mxfp4_sm_90_direct_w4a16_m8_n32_w8_v2_d1_s1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s1_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, false},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m64_n128_w16_g1_s1_p0_d4_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
    {op_w4a16, mxfp4_sm_90_pipeline_w4a16_m128_n256_w32_g1_s1_p0_d2_r1_x0_index, 0, 4294967295, 0, 4294967295, true},
};

/* operation, batch-invariant, N, K, compute units, first M, last M, tuned M, kernel, origin,
 * microseconds, device */
static const mxfp4_row builtin_rows[] = {
    {op_w4a4, false,   2112,   7168,   0,     1,    32,    16, mxfp4_sm_90_direct_w4a4_m16_n64_w16_v2_d1_s4_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {op_w4a4, false,   2880,    512,   0,     1,     8,     4, mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {op_w4a4, false,   2880,    512,   0,    17,    64,    32, mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {op_w4a4, false,   3072,   1536,   0,   129,   512,   256, mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s2_p4_d2_r1_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {op_w4a4, false,   4096,    512,   0,    17,    64,    32, mxfp4_sm_90_direct_w4a4_m16_n128_w2_v2_d2_s2_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {op_w4a4, false,   7168,   2048,   0,    33,   128,    64, mxfp4_sm_90_pipeline_w4a4_m64_n256_w16_g1_s4_p4_d2_r1_x0_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
};

const mxfp4_table mxfp4_builtin_table = {
    .kernels = builtin_kernels,
    .kernel_count = 20,
    .generals = builtin_generals,
    .general_count = 15,
    .rows = builtin_rows,
    .row_count = 6,
    .quantizer = mxfp4_sm_90_quantize_w4a4_r4_t128_index,
};
