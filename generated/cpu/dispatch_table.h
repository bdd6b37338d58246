/* The dispatch table for cpu, generated from results.csv beside it and from kernels/cpu. Do not edit it:
 *     build/cpu/mxfp4-tune emit --out THIS_FOLDER */
/* clang-format off */
#include "abi.h"
#include "table.h"

enum {
    mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_index,
    mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_index,
    mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_index,
    mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_index,
    mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_index,
    mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_index,
    mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_index,
    mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_index,
    mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_index,
    mxfp4_cpu_fma_w4a16_m48_n64_simd1_index,
    mxfp4_cpu_quantize_w4a4_r8_index,
};

#pragma GCC visibility push(hidden)
extern const unsigned char mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_code[];
extern const unsigned char mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_code[];
extern const unsigned char mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_code[];
extern const unsigned char mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_code[];
extern const unsigned char mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_code[];
extern const unsigned char mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_code[];
extern const unsigned char mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_code[];
extern const unsigned char mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_code[];
extern const unsigned char mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_code[];
extern const unsigned char mxfp4_cpu_fma_w4a16_m48_n64_simd1_code[];
extern const unsigned char mxfp4_cpu_quantize_w4a4_r8_code[];
#pragma GCC visibility pop

/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);
 * workspace; costs. An extent is {scale, m, n, k, rows}. */
static const mxfp4_kernel builtin_kernels[] = {
    [mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_index] = {
        "mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1",
        mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_code,
        2,
        {{"mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{152, 1, 0, 32, 0}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 26.88F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_index] = {
        "mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1",
        mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_code,
        2,
        {{"mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{44, 1, 0, 32, 0}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 13.568F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_index] = {
        "mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1",
        mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_code,
        2,
        {{"mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{44, 1, 0, 32, 0}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 13.568F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_index] = {
        "mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1",
        mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_code,
        2,
        {{"mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{116, 1, 0, 32, 0}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 21.76F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_index] = {
        "mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1",
        mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_code,
        2,
        {{"mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{116, 1, 0, 32, 0}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 21.76F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_index] = {
        "mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1",
        mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_code,
        4,
        {{"mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_down", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_combine", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{2, 1, 0, 1, 1}, {152, 1, 0, 32, 0}, {152, 1, 32, 0, 1}, {72, 16, 0, 0, 3}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 26.88F, 0, 0, 0, 0},
        {16, 256, 1, 32, 1, 0, 0, 0, 3000, 200, 107.52F, 0, 0, 0, 0}},
    [mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_index] = {
        "mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1",
        mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_code,
        4,
        {{"mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1", {{1, 0, 32, 0, 0}, {1, 48, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_down", {{1, 0, 0, 256, 0}, {1, 48, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_combine", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{2, 1, 0, 1, 1}, {128, 1, 0, 32, 0}, {128, 1, 32, 0, 1}, {200, 48, 0, 0, 3}},
        {48, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 24.32F, 0, 0, 0, 0},
        {48, 256, 1, 32, 1, 0, 0, 0, 3000, 200, 97.28F, 0, 0, 0, 0}},
    [mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_index] = {
        "mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1",
        mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_code,
        4,
        {{"mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_down", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_combine", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{2, 1, 0, 1, 1}, {44, 1, 0, 32, 0}, {44, 1, 32, 0, 1}, {72, 16, 0, 0, 3}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 13.568F, 0, 0, 0, 0},
        {16, 256, 1, 32, 1, 0, 0, 0, 3000, 200, 54.272F, 0, 0, 0, 0}},
    [mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_index] = {
        "mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1",
        mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_code,
        4,
        {{"mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_down", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 3}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_combine", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{2, 1, 0, 1, 1}, {116, 1, 0, 32, 0}, {116, 1, 32, 0, 1}, {72, 16, 0, 0, 3}},
        {16, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 21.76F, 0, 0, 0, 0},
        {16, 256, 1, 32, 1, 0, 0, 0, 3000, 200, 87.04F, 0, 0, 0, 0}},
    [mxfp4_cpu_fma_w4a16_m48_n64_simd1_index] = {
        "mxfp4_cpu_fma_w4a16_m48_n64_simd1",
        mxfp4_cpu_fma_w4a16_m48_n64_simd1_code,
        2,
        {{"mxfp4_cpu_fma_w4a16_m48_n64_simd1_prepare", {{1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_fma_w4a16_m48_n64_simd1", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{128, 1, 0, 32, 0}},
        {48, 64, 1, 32, 1, 0, 0, 0, 3000, 200, 24.32F, 0, 0, 0, 1}, {0}},
    [mxfp4_cpu_quantize_w4a4_r8_index] = {
        "mxfp4_cpu_quantize_w4a4_r8",
        mxfp4_cpu_quantize_w4a4_r8_code,
        3,
        {{"mxfp4_cpu_quantize_w4a4_r8", {{1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_quantize_w4a4_r8_gate", {{1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false},
         {"mxfp4_cpu_quantize_w4a4_r8_norm", {{1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {8, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, {0}},
};

enum {
    op_w4a4 = 0x3508401,
    op_w4a4_prequant = 0x1508484,
    op_w4a16 = 0x1508401,
    op_w4a8 = 0x5508401,
    op_w4a8_prequant = 0x1508485,
    op_moe_w4a16 = 0x9508401,
    op_moe_w4a8 = 0xd508401,
    op_moe_w4a4 = 0xb508401,
};

/* operation, kernel, min M, max M, min N, max N, batch-invariant, min rows, max rows */
static const mxfp4_general builtin_generals[] = {
    {op_w4a4, mxfp4_cpu_dot_w4a4_m16_n64_sk1_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_cpu_dot_w4a4_prequant_m16_n64_sk1_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_cpu_dot_w4a16_m16_n64_sk1_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_cpu_fma_w4a16_m48_n64_simd1_index, 12, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_cpu_dot_w4a8_m16_n64_sk1_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_cpu_dot_w4a8_prequant_m16_n64_sk1_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_cpu_experts_w4a16_m16_n32_dn256_f0_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_cpu_experts_w4a16_m48_n32_dn256_f1_simd1_index, 0, 4294967295, 0, 4294967295, false, 12, 0},
    {op_moe_w4a8, mxfp4_cpu_experts_w4a8_m16_n32_dn256_f0_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_cpu_experts_w4a4_m16_n32_dn256_f0_simd1_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
};

const mxfp4_table mxfp4_builtin_table = {
    .kernels = builtin_kernels,
    .kernel_count = 11,
    .generals = builtin_generals,
    .general_count = 10,
    .rows = NULL,
    .row_count = 0,
    .quantizer = mxfp4_cpu_quantize_w4a4_r8_index,
};
