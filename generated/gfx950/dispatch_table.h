/* The dispatch table for gfx950, generated from results.csv beside it and from kernels/gfx950. Do not edit it:
 *     build/gfx950/mxfp4-tune emit --out THIS_FOLDER */
/* clang-format off */
#include "abi.h"
#include "table.h"

enum {
    mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168_index,
    mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index,
    mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index,
    mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512_index,
    mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index,
    mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_index,
    mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_index,
    mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_index,
    mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_index,
    mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048_index,
    mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536_index,
    mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index,
    mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0_index,
    mxfp4_gfx950_quantize_w4a4_r16_index,
};

#pragma GCC visibility push(hidden)
extern const unsigned char mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_code[];
extern const unsigned char mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0_code[];
extern const unsigned char mxfp4_gfx950_quantize_w4a4_r16_code[];
#pragma GCC visibility pop

/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);
 * workspace; costs. An extent is {scale, m, n, k, rows}. */
static const mxfp4_kernel builtin_kernels[] = {
    [mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 4096, 1, 0, 0, 2650, 64, 0.7038303F, 0.5104167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 512, 6, 0, 0, 2650, 48, 2.234809F, 0.6875F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168",
        mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 896, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 7168, 1, 0, 0, 2600, 57.333332F, 0.7114645F, 0.5104167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 4096, 1, 0, 0, 2650, 64, 0.72661674F, 0.5104167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512",
        mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 512, 8, 0, 0, 2600, 24, 2.0099826F, 0.5104167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 512, 6, 0, 0, 2650, 48, 2.2087674F, 0.6875F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512",
        mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 512, 6, 0, 0, 2600, 48, 2.2087674F, 0.6875F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512",
        mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 512, 6, 0, 0, 2600, 48, 2.2087674F, 0.6875F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_code,
        2,
        {{"mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {4, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_reduce", {{1, 0, 256, 0, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{64, 1, 4, 0, 0}},
        {16, 64, 4, 2048, 2, 0, 0, 5700, 138.66667F, 1.6541884F, 1.0416666F, 8.854167e-05F, 0, 0.0056666667F}, {0}},
    [mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 2048, 6, 0, 0, 3085, 29.71F, 0.2499F, 0.2835F, 9.751e-05F, 0, 4.058e-05F}, {0}},
    [mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 2048, 4, 0, 0, 3010, 62.18F, 0.3235F, 0.4329F, 9.613e-05F, 0, 4.078e-05F}, {0}},
    [mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 512, 8, 0, 0, 2721, 83.03F, 0.8839F, 0.7592F, 9.682e-05F, 0, 3.708e-05F}, {0}},
    [mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 32, 1, 2048, 3, 0, 0, 2951, 123.5F, 0.3902F, 0.5756F, 8.791e-05F, 0, 4.16e-05F}, {0}},
    [mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 4096, 1, 0, 0, 2650, 64, 0.7320421F, 0.5104167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 32, 1, 512, 6, 0, 0, 2650, 48, 2.25217F, 0.6875F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_code,
        2,
        {{"mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {4, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_reduce", {{1, 0, 256, 0, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{64, 1, 4, 0, 0}},
        {16, 64, 4, 2048, 2, 0, 0, 5700, 138.66667F, 1.740994F, 1.0416666F, 8.854167e-05F, 0, 0.0056666667F}, {0}},
    [mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 16, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 16, 1, 8192, 1, 0, 0, 2650, 64, 0.43915474F, 0.34895834F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 32, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 32, 1, 2048, 3, 0, 0, 2650, 96, 1.1889106F, 0.6979167F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{512, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.3451606F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 512, 16, 0, 0, 0, 14, 2.0438368F, 0.21875F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{512, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.3451606F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 2048, 4, 0, 0, 0, 24, 0.6750217F, 0.21875F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{136, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.2149522F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 512, 24, 0, 0, 0, 14, 1.5444878F, 0.18815105F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{136, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.2149522F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 2048, 6, 0, 0, 0, 24, 0.52723527F, 0.18815105F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{264, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.258355F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 512, 20, 0, 0, 0, 14, 1.64171F, 0.1985677F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index] = {
        "mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0",
        mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_code,
        2,
        {{"mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0", {{1, 0, 32, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 512, 0, 0, false},
         {"mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_down", {{1, 0, 0, 16, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false}},
        {{264, 1, 256, 0, 1}},
        {16, 64, 1, 2048, 1, 0, 0, 6500, 149.33333F, 1.258355F, 0.75F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 16, 1, 2048, 5, 0, 0, 0, 24, 0.5593533F, 0.1985677F, 8.854167e-05F, 0, 0}},
    [mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_index] = {
        "mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0",
        mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_code,
        3,
        {{"mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0", {{1, 0, 64, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_down", {{1, 0, 0, 128, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{512, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 0, 9750, 735.3333F, 2.2222223F, 1.4583334F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 128, 1, 256, 2, 0, 0, 0, 735.3333F, 2.2222223F, 1.4583334F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_index] = {
        "mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0",
        mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_code,
        3,
        {{"mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0", {{1, 0, 64, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_down", {{1, 0, 0, 128, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{136, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 0, 9750, 735.3333F, 1.4583334F, 1.4583334F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 128, 1, 256, 4, 0, 0, 0, 735.3333F, 1.4277344F, 1.4277344F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_index] = {
        "mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0",
        mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_code,
        3,
        {{"mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0", {{1, 0, 64, 0, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_down", {{1, 0, 0, 128, 0}, {8, 0, 0, 0, 0}, {1, 8, 0, 0, 1}}, 128, 0, 0, false},
         {"mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{264, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 0, 9750, 735.3333F, 1.4583334F, 1.4583334F, 8.854167e-05F, 0, 0.00016666666F},
        {16, 128, 1, 256, 4, 0, 0, 0, 735.3333F, 1.438151F, 1.438151F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0",
        mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_code,
        4,
        {{"mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_down", {{1, 0, 0, 256, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{512, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 128, 0, 0, 3}, {8, 1, 0, 0, 1}},
        {128, 256, 1, 256, 1, 0, 0, 13000, 2015.3334F, 11.944445F, 11.944445F, 8.854167e-05F, 0, 0.00016666666F},
        {128, 256, 1, 256, 1, 0, 0, 0, 2015.3334F, 11.944445F, 11.944445F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_code,
        4,
        {{"mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{512, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 32, 0, 0, 3}, {8, 1, 0, 0, 1}},
        {32, 256, 1, 256, 2, 0, 0, 13000, 991.3333F, 3.6111112F, 3.6111112F, 8.854167e-05F, 0, 0.00016666666F},
        {32, 256, 1, 256, 2, 0, 0, 0, 991.3333F, 3.6111112F, 3.6111112F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_code,
        4,
        {{"mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 64, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 64, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{512, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 64, 0, 0, 3}, {8, 1, 0, 0, 1}},
        {64, 256, 1, 256, 1, 0, 0, 13000, 1332.6666F, 6.388889F, 6.388889F, 8.854167e-05F, 0, 0.00016666666F},
        {64, 256, 1, 256, 1, 0, 0, 0, 1332.6666F, 6.388889F, 6.388889F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{136, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 128, 0, 0, 3}, {8, 1, 0, 0, 1}, {136, 1, 0, 256, 0}},
        {128, 256, 1, 256, 1, 0, 0, 16250, 2015.3334F, 3.5416667F, 3.5416667F, 8.854167e-05F, 0, 0.00016666666F},
        {128, 256, 1, 256, 1, 0, 0, 0, 2015.3334F, 3.5416667F, 3.5416667F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 256, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{136, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 256, 0, 0, 3}, {8, 1, 0, 0, 1}, {136, 1, 0, 256, 0}},
        {256, 256, 1, 256, 1, 0, 0, 16250, 3380.6667F, 5.5555553F, 5.5555553F, 8.854167e-05F, 0, 0.00016666666F},
        {256, 256, 1, 256, 1, 0, 0, 0, 3380.6667F, 5.5555553F, 5.5555553F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{136, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 32, 0, 0, 3}, {8, 1, 0, 0, 1}, {136, 1, 0, 256, 0}},
        {32, 256, 1, 256, 2, 0, 0, 16250, 991.3333F, 3.0104167F, 3.0104167F, 8.854167e-05F, 0, 0.00016666666F},
        {32, 256, 1, 256, 2, 0, 0, 0, 991.3333F, 3.0104167F, 3.0104167F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 128, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{264, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 128, 0, 0, 3}, {8, 1, 0, 0, 1}, {264, 1, 0, 256, 0}},
        {128, 256, 1, 256, 1, 0, 0, 16250, 2015.3334F, 5.5555553F, 5.5555553F, 8.854167e-05F, 0, 0.00016666666F},
        {128, 256, 1, 256, 1, 0, 0, 0, 2015.3334F, 5.5555553F, 5.5555553F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0",
        mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_down", {{1, 0, 0, 256, 0}, {1, 256, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{264, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 256, 0, 0, 3}, {8, 1, 0, 0, 1}, {264, 1, 0, 256, 0}},
        {256, 256, 1, 256, 1, 0, 0, 16250, 3380.6667F, 11.111111F, 11.111111F, 8.854167e-05F, 0, 0.00016666666F},
        {256, 256, 1, 256, 1, 0, 0, 0, 3380.6667F, 11.111111F, 11.111111F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_index] = {
        "mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0",
        mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_code,
        5,
        {{"mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_sort", {{1, 1, 0, 0, 2}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_quantize", {{1, 0, 0, 256, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_down", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 3}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_combine", {{1, 0, 0, 512, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 64, 0, 0, false}},
        {{264, 1, 256, 0, 1}, {64, 1, 0, 32, 1}, {16, 32, 0, 0, 3}, {8, 1, 0, 0, 1}, {264, 1, 0, 256, 0}},
        {32, 256, 1, 256, 2, 0, 0, 16250, 991.3333F, 3.1770833F, 3.1770833F, 8.854167e-05F, 0, 0.00016666666F},
        {32, 256, 1, 256, 2, 0, 0, 0, 991.3333F, 3.1770833F, 3.1770833F, 8.854167e-05F, 0, 0.00066666666F}},
    [mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 256, 2, 0, 0, 2650, 692.6667F, 1.0416666F, 1.0416666F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 1, 256, 2, 0, 0, 2650, 820.6667F, 2.0833333F, 2.0833333F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048_index] = {
        "mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048",
        mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048", {{1, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 1, 256, 2, 0, 0, 2600, 735.3333F, 1.75F, 1.75F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 256, 2, 0, 0, 2650, 692.6667F, 1.0416666F, 1.0416666F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 1, 256, 2, 0, 0, 2650, 820.6667F, 2.0833333F, 2.0833333F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536_index] = {
        "mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536",
        mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 1, 256, 1, 0, 0, 2600, 820.6667F, 2.0833333F, 2.0833333F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 256, 3, 0, 0, 2187, 1298, 0.6895F, 0.7393F, 8.152e-05F, 0, 0.0003411F}, {0}},
    [mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 64, 1, 256, 3, 0, 0, 2209, 1120, 0.7611F, 0.9018F, 8.659e-05F, 0, 0.000254F}, {0}},
    [mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 128, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {64, 128, 1, 256, 2, 0, 0, 2094, 1762, 1.548F, 1.802F, 8.733e-05F, 0, 0.0002342F}, {0}},
    [mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 256, 2, 0, 0, 2650, 692.6667F, 1.0416666F, 1.0416666F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 1, 256, 2, 0, 0, 2650, 820.6667F, 2.0833333F, 2.0833333F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 1, 256, 2, 0, 0, 2650, 692.6667F, 0.8802083F, 0.8802083F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {128, 128, 1, 256, 1, 0, 0, 2650, 1332.6666F, 5.9722223F, 5.9722223F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {128, 256, 1, 256, 1, 0, 0, 2650, 2015.3334F, 11.944445F, 11.944445F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        2,
        {{"mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{4352, 32, 0, 256, 0}},
        {128, 128, 1, 256, 2, 0, 0, 5700, 1332.6666F, 2.125F, 2.125F, 8.854167e-05F, 0.000421875F, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        2,
        {{"mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{4352, 32, 0, 256, 0}},
        {256, 256, 1, 256, 1, 0, 0, 5700, 3380.6667F, 5.5555553F, 5.5555553F, 8.854167e-05F, 0.000421875F, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {128, 128, 1, 256, 2, 0, 0, 1639, 2713, 2.253F, 2.322F, 8.514e-05F, 0, 0.0003399F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {128, 256, 1, 256, 1, 0, 0, 2130, 3771, 3.562F, 3.69F, 7.601e-05F, 0, 0.0003136F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 160, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {160, 128, 1, 256, 2, 0, 0, 2839, 2516, 2.235F, 2.622F, 7.829e-05F, 0, 0.0003028F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 192, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {192, 128, 1, 256, 1, 0, 0, 1982, 3594, 2.651F, 2.875F, 7.749e-05F, 0, 0.0003566F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 192, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {192, 256, 1, 256, 1, 0, 0, 2609, 4588, 4.325F, 4.635F, 7.333e-05F, 0, 0.0003085F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 224, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {224, 256, 1, 256, 1, 0, 0, 2737, 5648, 4.945F, 5.14F, 7.272e-05F, 0, 0.0003146F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {256, 256, 1, 256, 1, 0, 0, 3098, 4922, 5.864F, 5.948F, 9.911e-05F, 0, 0.0002558F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {64, 64, 1, 256, 3, 0, 0, 1708, 1760, 1.121F, 1.206F, 8.461e-05F, 0, 0.0003847F}, {0}},
    [mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 96, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {96, 128, 1, 256, 2, 0, 0, 1783, 2079, 1.756F, 2.101F, 7.981e-05F, 0, 0.000363F}, {0}},
    [mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        2,
        {{"mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{8448, 32, 0, 256, 0}},
        {128, 128, 1, 256, 1, 0, 0, 5700, 1332.6666F, 2.7916667F, 2.7916667F, 8.854167e-05F, 0.0005052083F, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code,
        2,
        {{"mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_quantize", {{1, 0, 0, 256, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false},
         {"mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{8448, 32, 0, 256, 0}},
        {256, 256, 1, 256, 1, 0, 0, 5700, 3380.6667F, 11.111111F, 11.111111F, 8.854167e-05F, 0.0005052083F, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {128, 128, 1, 256, 1, 0, 0, 2650, 1332.6666F, 2.7916667F, 2.7916667F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 256, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {256, 256, 1, 256, 1, 0, 0, 2650, 3380.6667F, 11.111111F, 11.111111F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0_index] = {
        "mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0",
        mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0_code,
        1,
        {{"mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0", {{1, 0, 128, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {64, 128, 1, 256, 2, 0, 0, 2650, 991.3333F, 2.1041667F, 2.1041667F, 8.854167e-05F, 0, 0.00033333333F}, {0}},
    [mxfp4_gfx950_quantize_w4a4_r16_index] = {
        "mxfp4_gfx950_quantize_w4a4_r16",
        mxfp4_gfx950_quantize_w4a4_r16_code,
        1,
        {{"mxfp4_gfx950_quantize_w4a4_r16", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {16, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, {0}},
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
    {op_w4a4, mxfp4_gfx950_decode_w4a4_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a4, mxfp4_gfx950_middle_w4a4_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_gfx950_middle_w4a4_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_gfx950_prefill_w4a4_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 33, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_gfx950_prefill_w4a4_m256_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 33, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4, mxfp4_gfx950_decode_w4a4_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index, 0, 64, 0, 8192, false, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_decode_w4a4_prequant_m16_n16_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 255, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_decode_w4a4_prequant_m16_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 255, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_decode_w4a4_prequant_m16_n64_w2_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 255, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_decode_w4a4_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 1023, 0, 4294967295, false, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_middle_w4a4_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 639, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_middle_w4a4_prequant_m32_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 1279, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_middle_w4a4_prequant_m64_n128_w4_d3_s1_i16_nt0_wt0_x0_p0_f0_index, 21, 4095, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m64_n64_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index, 21, 3071, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m96_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 33, 8191, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 41, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m160_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 49, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m192_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 65, 16383, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m128_n256_w8_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 129, 16383, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m192_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 257, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m224_n256_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 257, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a4_prequant, mxfp4_gfx950_prefill_w4a4_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index, 257, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_gfx950_decode_w4a16_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_gfx950_decode_w4a16_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a16, mxfp4_gfx950_middle_w4a16_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_gfx950_middle_w4a16_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_gfx950_prefill_w4a16_m128_n128_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index, 1, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a16, mxfp4_gfx950_prefill_w4a16_m128_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index, 1, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_gfx950_decode_w4a8_m16_n16_w16_k256_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_gfx950_decode_w4a8_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_gfx950_middle_w4a8_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_gfx950_middle_w4a8_m32_n128_w4_d4_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_gfx950_prefill_w4a8_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 33, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_gfx950_prefill_w4a8_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index, 33, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_gfx950_decode_w4a8_m16_n64_w4_k512_l1_s4_i16_nt0_wt0_x0_p0_f0_index, 0, 64, 0, 8192, false, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_decode_w4a8_prequant_m16_n16_w16_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_decode_w4a8_prequant_m32_n32_w4_k512_l1_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_middle_w4a8_prequant_m16_n64_w4_d6_s1_i16_nt0_wt0_x0_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_prefill_w4a8_prequant_m64_n128_w4_d4_s1_i16_nt0_wt0_x4_p0_f0_index, 0, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_prefill_w4a8_prequant_m128_n128_w4_d3_s1_i16_nt0_wt0_x4_p0_f0_index, 1, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_gfx950_prefill_w4a8_prequant_m256_n256_w4_d2_s1_i16_nt0_wt0_x4_p0_f0_index, 1, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index, 0, 16, 0, 1024, false, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_decode_w4a16_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index, 0, 16, 1025, 4294967295, false, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_middle_w4a16_w2_dn128_d3_nt0_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_prefill_w4a16_m32_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_prefill_w4a16_m64_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_gfx950_experts_prefill_w4a16_m128_n256_w4_dn256_d2_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index, 0, 16, 0, 1024, false, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_decode_w4a8_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index, 0, 16, 1025, 4294967295, false, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_middle_w4a8_w2_dn128_d3_nt0_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_prefill_w4a8_m32_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_prefill_w4a8_m128_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a8, mxfp4_gfx950_experts_prefill_w4a8_m256_n256_w4_dn256_d2_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds1_dk512_c1_nt0_index, 0, 16, 0, 1024, false, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_decode_w4a4_t16_n64_w8_k256_dn16_ds4_dk512_c1_nt0_index, 0, 16, 1025, 4294967295, false, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_middle_w4a4_w2_dn128_d3_nt0_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_prefill_w4a4_m32_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_prefill_w4a4_m128_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_gfx950_experts_prefill_w4a4_m256_n256_w4_dn256_d3_nt0_index, 17, 4294967295, 0, 4294967295, true, 0, 0},
};

/* shape, compute units, first M, last M, kernel, origin, microseconds, device */
static const mxfp4_row builtin_rows[] = {
    {{.operation = op_w4a4, .m = 16, .n = 2112, .k = 7168}, 0, 1, 32, mxfp4_gfx950_decode_w4a4_m16_n16_w14_k512_l4_s1_i16_nt0_wt0_x0_p0_f1_n2112k7168_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {{.operation = op_w4a4, .m = 4, .n = 2880, .k = 512}, 0, 1, 8, mxfp4_gfx950_decode_w4a4_m16_n16_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {{.operation = op_w4a4, .m = 32, .n = 2880, .k = 512}, 0, 17, 64, mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n2880k512_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {{.operation = op_w4a4, .m = 256, .n = 3072, .k = 1536}, 0, 129, 512, mxfp4_gfx950_middle_w4a4_m32_n128_w8_d4_s1_i16_nt0_wt0_x0_p0_f1_n3072k1536_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {{.operation = op_w4a4, .m = 32, .n = 4096, .k = 512}, 0, 17, 64, mxfp4_gfx950_decode_w4a4_m16_n32_w4_k128_l1_s1_i16_nt0_wt0_x0_p0_f1_n4096k512_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
    {{.operation = op_w4a4, .m = 64, .n = 7168, .k = 2048}, 0, 33, 128, mxfp4_gfx950_middle_w4a4_m16_n128_w4_d6_s1_i16_nt0_wt0_x0_p0_f1_n7168k2048_index, MXFP4_ORIGIN_DEFAULT, 0.000F, ""},
};

const mxfp4_table mxfp4_builtin_table = {
    .kernels = builtin_kernels,
    .kernel_count = 67,
    .generals = builtin_generals,
    .general_count = 60,
    .rows = builtin_rows,
    .row_count = 6,
    .quantizer = mxfp4_gfx950_quantize_w4a4_r16_index,
};
