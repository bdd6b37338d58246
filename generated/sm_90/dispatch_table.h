/* The dispatch table for sm_90, generated from results.csv beside it and from kernels/sm_90. Do not edit it:
 *     build/sm_90/mxfp4-tune emit --out THIS_FOLDER */
/* clang-format off */
#include "abi.h"
#include "table.h"

enum {
    mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512_index,
    mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536_index,
    mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048_index,
    mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512_index,
    mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512_index,
    mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index,
    mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index,
    mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index,
    mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index,
    mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168_index,
    mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0_index,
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
    mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index,
    mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index,
    mxfp4_sm_90_quantize_w4a4_r4_t128_index,
};

#pragma GCC visibility push(hidden)
extern const unsigned char mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512_code[];
extern const unsigned char mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536_code[];
extern const unsigned char mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512_code[];
extern const unsigned char mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code[];
extern const unsigned char mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m128_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m64_n64_w16_g2_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m8_n192_w16_g1_s4_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a16_m8_n64_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n192_w16_g1_s4_p8_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m192_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n192_w16_g1_s4_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n192_w16_g1_s4_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m64_n64_w16_g2_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0_code[];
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
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_code[];
extern const unsigned char mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_code[];
extern const unsigned char mxfp4_sm_90_quantize_w4a4_r4_t128_code[];
#pragma GCC visibility pop

/* name; code; launch count; launches (symbol, grid, threads, shared bytes, persistent, overlaps);
 * workspace; costs. An extent is {scale, m, n, k, rows}. */
static const mxfp4_kernel builtin_kernels[] = {
    [mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512_index] = {
        "mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512",
        mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512_code,
        1,
        {{"mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512", {{2, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 19544, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 2, 256, 4, 0, 590, 2135.84F, 1.9780916F, 1.2314967F, 0.00025F, 0, 0}, {0}},
    [mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536_index] = {
        "mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536",
        mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536_code,
        1,
        {{"mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536", {{2, 0, 192, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 206072, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 192, 2, 256, 1, 0, 590, 2278.048F, 5.166992F, 5.15625F, 0.00025F, 0, 0}, {0}},
    [mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048_index] = {
        "mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048",
        mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048_code,
        1,
        {{"mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048", {{4, 0, 256, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 188680, 0, true}},
        {{0, 0, 0, 0, 0}},
        {64, 256, 4, 256, 1, 12, 590, 2536.096F, 6.5049343F, 6.5049343F, 0.00025F, 0, 0}, {0}},
    [mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512_index] = {
        "mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512",
        mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512", {{1, 0, 48, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 26632, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 48, 1, 512, 2, 0, 390, 1034.912F, 1.9726562F, 1.808F, 0.00025F, 0, 0}, {0}},
    [mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512_index] = {
        "mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512",
        mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512_code,
        1,
        {{"mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512", {{1, 0, 16, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 256, 5128, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 16, 1, 512, 4, 0, 390, 789.152F, 1.9726562F, 0.736F, 0.00025F, 0, 0}, {0}},
    [mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1",
        mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_prepare", {{1, 128, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8720, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1", {{1, 128, 96, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_down", {{1, 128, 0, 192, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{528, 128, 0, 0, 3}, {65536, 128, 0, 256, 3}, {65536, 128, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {128, 192, 1, 256, 1, 0, 2150, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0.00066F, 0.0011F},
        {128, 192, 1, 256, 1, 0, 4000, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        4,
        {{"mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 16, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 16, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{80, 16, 0, 0, 3}, {8192, 16, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 690, 1914.336F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F},
        {16, 128, 1, 256, 2, 0, 4000, 1914.336F, 2.7244F, 2.4742F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_prepare", {{1, 64, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8464, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 64, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 64, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{272, 64, 0, 0, 3}, {32768, 64, 0, 256, 3}, {32768, 64, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {64, 128, 1, 256, 2, 0, 2150, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0.00066F, 0.0011F},
        {64, 128, 1, 256, 2, 0, 4000, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 1, 64, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 1, 0, 128, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 128, 1, 256, 2, 0, 690, 1907.168F, 2.76948F, 2.51514F, 0.000233F, 0, 0.0011F},
        {8, 128, 1, 256, 2, 0, 1500, 1907.168F, 2.5872F, 2.3496F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index] = {
        "mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1",
        mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1", {{1, 1, 32, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_down", {{1, 1, 0, 64, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 64, 1, 256, 2, 0, 690, 1907.168F, 1.47588F, 1.34034F, 0.000233F, 0, 0.0011F},
        {8, 64, 1, 256, 2, 0, 1500, 1907.168F, 1.2936F, 1.1748F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1",
        mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_prepare", {{1, 128, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8720, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1", {{1, 128, 96, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_down", {{1, 128, 0, 192, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{528, 128, 0, 0, 3}, {65536, 128, 0, 256, 3}, {65536, 128, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {128, 192, 1, 256, 1, 0, 2150, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0.00066F, 0.0011F},
        {128, 192, 1, 256, 1, 0, 4000, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        4,
        {{"mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 16, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 16, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{80, 16, 0, 0, 3}, {8192, 16, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 690, 1914.336F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F},
        {16, 128, 1, 256, 2, 0, 4000, 1914.336F, 2.7244F, 2.4742F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_prepare", {{1, 64, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8464, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 64, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 64, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{272, 64, 0, 0, 3}, {32768, 64, 0, 256, 3}, {32768, 64, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {64, 128, 1, 256, 2, 0, 2150, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0.00066F, 0.0011F},
        {64, 128, 1, 256, 2, 0, 4000, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 1, 64, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 1, 0, 128, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 128, 1, 256, 2, 0, 690, 1907.168F, 2.76948F, 2.51514F, 0.000233F, 0, 0.0011F},
        {8, 128, 1, 256, 2, 0, 1500, 1907.168F, 2.5872F, 2.3496F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index] = {
        "mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1",
        mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1", {{1, 1, 32, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_down", {{1, 1, 0, 64, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 64, 1, 256, 2, 0, 690, 1907.168F, 1.47588F, 1.34034F, 0.000233F, 0, 0.0011F},
        {8, 64, 1, 256, 2, 0, 1500, 1907.168F, 1.2936F, 1.1748F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1",
        mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_prepare", {{1, 128, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8720, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1", {{1, 128, 96, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_down", {{1, 128, 0, 192, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 214912, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{528, 128, 0, 0, 3}, {65536, 128, 0, 256, 3}, {65536, 128, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {128, 192, 1, 256, 1, 0, 2150, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0.00066F, 0.0011F},
        {128, 192, 1, 256, 1, 0, 4000, 2072.032F, 6.5412F, 6.5412F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        4,
        {{"mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 16, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 16, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 113040, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{80, 16, 0, 0, 3}, {8192, 16, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {16, 128, 1, 256, 2, 0, 690, 1914.336F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F},
        {16, 128, 1, 256, 2, 0, 4000, 1914.336F, 2.7244F, 2.4742F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_code,
        5,
        {{"mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_sort", {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 1024, 8320, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_prepare", {{1, 64, 0, 256, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8464, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 64, 64, 0, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 64, 0, 128, 3}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 102848, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{272, 64, 0, 0, 3}, {32768, 64, 0, 256, 3}, {32768, 64, 256, 0, 3}, {64, 1, 0, 32, 1}},
        {64, 128, 1, 256, 2, 0, 2150, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0.00066F, 0.0011F},
        {64, 128, 1, 256, 2, 0, 4000, 1957.344F, 3.5476F, 3.2218F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index] = {
        "mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1",
        mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1", {{1, 1, 64, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_down", {{1, 1, 0, 128, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109120, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 128, 1, 256, 2, 0, 690, 1907.168F, 2.76948F, 2.51514F, 0.000233F, 0, 0.0011F},
        {8, 128, 1, 256, 2, 0, 1500, 1907.168F, 2.5872F, 2.3496F, 0.000233F, 0, 0.0011F}},
    [mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index] = {
        "mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1",
        mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_code,
        3,
        {{"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1", {{1, 1, 32, 0, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_down", {{1, 1, 0, 64, 1}, {1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 109248, 0, true},
         {"mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_combine", {{1, 0, 0, 1024, 0}, {1, 1, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, true}},
        {{4096, 1, 256, 0, 1}, {64, 1, 0, 32, 1}},
        {8, 64, 1, 256, 2, 0, 690, 1907.168F, 1.47588F, 1.34034F, 0.000233F, 0, 0.0011F},
        {8, 64, 1, 256, 2, 0, 1500, 1907.168F, 1.2936F, 1.1748F, 0.000233F, 0, 0.0011F}},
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
    [mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 189896, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 1, 0, 690, 2356.832F, 2.80528F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 132040, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 128, 2, 256, 1, 0, 690, 2168.416F, 2.51514F, 2.51514F, 0.000233F, 0, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 128, 2, 256, 1, 0, 2150, 3487.328F, 4.6452F, 4.6452F, 0.000233F, 0.00066F, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 768, 189896, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 1, 0, 690, 2356.832F, 2.80528F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111368, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1914.336F, 1.3622F, 1.2371F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168",
        mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168", {{3, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 768, 227912, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 64, 3, 256, 1, 15, 590, 2472.8853F, 1.56818F, 1.56818F, 0.000233F, 0, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 132040, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 128, 2, 256, 1, 0, 690, 2168.416F, 2.51514F, 2.51514F, 0.000233F, 0, 0.0011F}, {0}},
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
    [mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 128, 1, 256, 1, 0, 2150, 2014.688F, 4.6452F, 4.6452F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 64, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 64, 1, 256, 1, 0, 2150, 1957.344F, 2.7492F, 2.7968F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 115224, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 2, 0, 690, 2168.416F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0", {{8, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 112904, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 8, 256, 2, 12, 690, 2298.976F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 640, 167304, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 192, 4, 256, 1, 12, 690, 2393.184F, 4.17864F, 4.17864F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 115224, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1907.168F, 1.6124F, 1.3622F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 192, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 209144, 0, true}},
        {{98304, 192, 0, 256, 0}},
        {192, 128, 1, 256, 1, 0, 2150, 2072.032F, 6.1152F, 6.1152F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 200920, 0, true}},
        {{131072, 256, 0, 256, 0}},
        {256, 128, 1, 256, 1, 0, 2150, 2129.376F, 8.1536F, 8.1536F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 111304, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 128, 2, 256, 2, 0, 690, 2356.832F, 3.72792F, 3.38556F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 213320, 0, true}},
        {{0, 0, 0, 0, 0}},
        {32, 192, 4, 256, 1, 12, 690, 2806.368F, 4.90728F, 4.90728F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0", {{2, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111816, 0, true}},
        {{16384, 32, 0, 256, 0}},
        {32, 64, 2, 256, 2, 0, 2150, 2356.832F, 1.4994F, 1.3617F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 110776, 0, true}},
        {{24576, 48, 0, 256, 0}},
        {48, 64, 1, 256, 2, 0, 2150, 1921.504F, 1.9372F, 1.6366F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0", {{4, 0, 192, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 416, 226568, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 192, 4, 256, 1, 12, 2150, 3632.736F, 4.9956F, 4.9956F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 202952, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 1, 256, 1, 0, 2150, 1957.344F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 205000, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 2, 256, 1, 0, 2150, 2733.664F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0", {{4, 0, 192, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 512, 111496, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 192, 4, 256, 2, 12, 690, 2186.592F, 3.81432F, 3.56556F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0", {{2, 0, 64, 0, 0}, {1, 8, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 90952, 0, true}},
        {{0, 0, 0, 0, 0}},
        {8, 64, 2, 256, 1, 0, 690, 2074.208F, 1.47588F, 1.47588F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0", {{2, 0, 128, 0, 0}, {1, 96, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 209144, 0, true}},
        {{49152, 96, 0, 256, 0}},
        {96, 128, 2, 256, 1, 0, 2150, 3110.496F, 4.0964F, 4.0964F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0", {{1, 0, 64, 0, 0}, {1, 128, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 200920, 0, true}},
        {{65536, 128, 0, 256, 0}},
        {128, 64, 1, 256, 1, 0, 2150, 1957.344F, 2.7492F, 2.7968F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0", {{2, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 115224, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 2, 256, 2, 0, 690, 2168.416F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_code,
        1,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0", {{8, 0, 128, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 112904, 0, true}},
        {{0, 0, 0, 0, 0}},
        {16, 128, 8, 256, 2, 12, 690, 2298.976F, 3.08896F, 2.80528F, 0.000233F, 0, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 115224, 0, true}},
        {{8192, 16, 0, 256, 0}},
        {16, 64, 1, 256, 2, 0, 2150, 1907.168F, 1.6124F, 1.3622F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0", {{1, 0, 128, 0, 0}, {1, 256, 0, 0, 0}, {1, 0, 0, 0, 0}}, 384, 200920, 0, true}},
        {{131072, 256, 0, 256, 0}},
        {256, 128, 1, 256, 1, 0, 2150, 2129.376F, 8.1536F, 8.1536F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0", {{2, 0, 64, 0, 0}, {1, 32, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 111816, 0, true}},
        {{16384, 32, 0, 256, 0}},
        {32, 64, 2, 256, 2, 0, 2150, 2356.832F, 1.4994F, 1.3617F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0", {{1, 0, 64, 0, 0}, {1, 48, 0, 0, 0}, {1, 0, 0, 0, 0}}, 160, 110776, 0, true}},
        {{24576, 48, 0, 256, 0}},
        {48, 64, 1, 256, 2, 0, 2150, 1921.504F, 1.9372F, 1.6366F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index] = {
        "mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0",
        mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_code,
        2,
        {{"mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_prepare", {{1, 0, 0, 256, 0}, {1, 16, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 8192, 0, true},
         {"mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0", {{1, 0, 64, 0, 0}, {1, 64, 0, 0, 0}, {1, 0, 0, 0, 0}}, 288, 202952, 0, true}},
        {{32768, 64, 0, 256, 0}},
        {64, 64, 1, 256, 1, 0, 2150, 1957.344F, 1.7738F, 1.7738F, 0.000233F, 0.00066F, 0.0011F}, {0}},
    [mxfp4_sm_90_quantize_w4a4_r4_t128_index] = {
        "mxfp4_sm_90_quantize_w4a4_r4_t128",
        mxfp4_sm_90_quantize_w4a4_r4_t128_code,
        1,
        {{"mxfp4_sm_90_quantize_w4a4_r4_t128", {{1, 0, 0, 1024, 0}, {1, 4, 0, 0, 0}, {1, 0, 0, 0, 0}}, 128, 0, 0, false}},
        {{0, 0, 0, 0, 0}},
        {4, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0}, {0}},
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
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m16_n64_w16_g1_s1_p0_d4_r2_x0_index, 0, 64, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m16_n128_w16_g1_s8_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m32_n64_w16_g2_s2_p0_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m48_n64_w16_g1_s1_p0_d4_r2_x0_index, 25, 256, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s1_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m128_n64_w16_g1_s1_p0_d4_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m8_n64_w16_g2_s2_p4_d2_r1_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m8_n192_w16_g1_s4_p4_d2_r2_x0_index, 0, 16, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m64_n64_w16_g2_s2_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m128_n128_w16_g1_s1_p0_d2_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m16_n192_w16_g1_s4_p8_d2_r1_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m32_n128_w16_g1_s2_p4_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m32_n192_w16_g1_s4_p4_d2_r1_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m64_n192_w16_g1_s4_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m96_n128_w16_g1_s2_p0_d2_r1_x0_index, 65, 1024, 0, 4294967295, false, 0, 0},
    {op_w4a8, mxfp4_sm_90_pipeline_w4a8_m192_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m16_n64_w16_g1_s1_p0_d4_r2_x0_index, 0, 64, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m16_n128_w16_g1_s8_p4_d2_r2_x0_index, 0, 64, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m32_n64_w16_g2_s2_p0_d2_r2_x0_index, 17, 128, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m48_n64_w16_g1_s1_p0_d4_r2_x0_index, 25, 256, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m64_n64_w16_g2_s1_p0_d2_r1_x0_index, 33, 512, 0, 4294967295, false, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m128_n64_w16_g1_s1_p0_d4_r1_x0_index, 65, 4294967295, 0, 4294967295, true, 0, 0},
    {op_w4a8_prequant, mxfp4_sm_90_pipeline_w4a8_prequant_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, 129, 4294967295, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index, 0, 4, 0, 4294967295, false, 0, 0},
    {op_moe_w4a16, mxfp4_sm_90_experts_w4a16_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a16, mxfp4_sm_90_experts_w4a16_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 0, 12},
    {op_moe_w4a16, mxfp4_sm_90_experts_w4a16_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 13, 48},
    {op_moe_w4a16, mxfp4_sm_90_experts_w4a16_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 49, 0},
    {op_moe_w4a8, mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index, 0, 4, 0, 4294967295, false, 0, 0},
    {op_moe_w4a8, mxfp4_sm_90_experts_w4a8_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a8, mxfp4_sm_90_experts_w4a8_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 0, 12},
    {op_moe_w4a8, mxfp4_sm_90_experts_w4a8_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 13, 48},
    {op_moe_w4a8, mxfp4_sm_90_experts_w4a8_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 49, 0},
    {op_moe_w4a4, mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n64_g2_s1_dn64_dg2_ds1_index, 0, 4, 0, 4294967295, false, 0, 0},
    {op_moe_w4a4, mxfp4_sm_90_experts_w4a4_m8_w0_f0_o0_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 16, 0, 4294967295, true, 0, 0},
    {op_moe_w4a4, mxfp4_sm_90_experts_w4a4_m16_w0_f0_o1_p4_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 0, 12},
    {op_moe_w4a4, mxfp4_sm_90_experts_w4a4_m64_w0_f0_o1_p0_r2_n128_g1_s1_dn128_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 13, 48},
    {op_moe_w4a4, mxfp4_sm_90_experts_w4a4_m128_w0_f0_o1_p0_r1_n192_g1_s1_dn192_dg1_ds1_index, 0, 4294967295, 0, 4294967295, true, 49, 0},
};

/* shape, compute units, first M, last M, kernel, origin, microseconds, device */
static const mxfp4_row builtin_rows[] = {
    {{.operation = op_w4a16, .m = 1, .n = 8192, .k = 8192}, 132, 1, 2, mxfp4_sm_90_pipeline_w4a16_m8_n128_w16_g2_s2_p4_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a16, .m = 16, .n = 8192, .k = 28672}, 132, 1, 32, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g2_s2_p4_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a16, .m = 16, .n = 57344, .k = 8192}, 132, 1, 32, mxfp4_sm_90_pipeline_w4a16_m16_n128_w16_g1_s2_p4_d2_r2_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 16, .n = 2112, .k = 7168}, 132, 1, 32, mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g4_s3_p8_d3_r1_x1_n2112k7168_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 4, .n = 2880, .k = 512}, 132, 1, 8, mxfp4_sm_90_direct_w4a4_m8_n16_w8_v2_d1_s1_x1_n2880k512_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 32, .n = 2880, .k = 512}, 132, 17, 64, mxfp4_sm_90_direct_w4a4_m16_n48_w8_v2_d1_s1_x1_n2880k512_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 256, .n = 3072, .k = 1536}, 132, 129, 512, mxfp4_sm_90_burst_w4a4_m64_n192_s2_t4_c0_n3072k1536_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 32, .n = 4096, .k = 512}, 132, 17, 64, mxfp4_sm_90_burst_w4a4_m16_n64_s2_t0_c0_n4096k512_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 64, .n = 7168, .k = 2048}, 132, 33, 128, mxfp4_sm_90_burst_w4a4_m64_n256_s4_t4_c1_n7168k2048_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 128, .n = 7168, .k = 16384}, 132, 65, 256, mxfp4_sm_90_pipeline_w4a4_m128_n128_w16_g1_s2_p0_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 1, .n = 8192, .k = 8192}, 132, 1, 2, mxfp4_sm_90_pipeline_w4a4_m8_n128_w16_g2_s2_p4_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 4096, .n = 8192, .k = 8192}, 132, 2049, 8192, mxfp4_sm_90_pipeline_w4a4_m256_n128_w16_g1_s1_p0_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 16, .n = 8192, .k = 28672}, 132, 1, 32, mxfp4_sm_90_pipeline_w4a4_m16_n128_w16_g2_s2_p8_d2_r1_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
    {{.operation = op_w4a4, .m = 16, .n = 57344, .k = 8192}, 132, 1, 32, mxfp4_sm_90_pipeline_w4a4_m16_n64_w16_g2_s1_p0_d2_r2_x0_index, MXFP4_ORIGIN_STALE, 0.000F, "NVIDIA H100 80GB HBM3"},
};

const mxfp4_table mxfp4_builtin_table = {
    .kernels = builtin_kernels,
    .kernel_count = 92,
    .generals = builtin_generals,
    .general_count = 79,
    .rows = builtin_rows,
    .row_count = 14,
    .quantizer = mxfp4_sm_90_quantize_w4a4_r4_t128_index,
};
