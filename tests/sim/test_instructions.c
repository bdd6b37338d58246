/* Single instructions and their modifiers, against results worked out by hand from the ISA. */
#include <stdlib.h>

#include "support/testing.h"

/* v3, v4 and v5 hold a, b and c, as do s20, s21 and s22. v6 starts as 0xAABBCCDD, and is the result. */
typedef struct {
    const char *assembly;
    uint32_t a, b, c;
    unsigned lane;
    uint32_t expected;
} instruction_case;

#define ONE 0x3F800000
#define TWO 0x40000000
#define NAN_BITS 0x7FC00000
#define WAIT "; s_waitcnt vmcnt(0) lgkmcnt(0);"
#define SCALAR(text) text "; v_mov_b32 v6, s23"
#define SCC(text) text "; s_cselect_b32 s23, 1, 0; v_mov_b32 v6, s23"
#define VCC(text) text "; s_nop 1; v_cndmask_b32 v6, 0, 1, vcc"
#define HIGH(text) text "; v_mov_b32 v6, v7"
#define TWO_REGISTERS "v_mov_b32 v6, v0; v_add_u32 v7, 100, v0; s_nop 1;"

/* clang-format off */
static const instruction_case cases[] = {
    {SCC("s_add_u32 s23, s20, s21"), 0xFFFFFFFF, 1, 0, 0, 1},
    {SCC("s_add_i32 s23, s20, s21"), 0xFFFFFFFF, 1, 0, 0, 0},
    {SCC("s_sub_i32 s23, s20, s21"), 0x80000000, 1, 0, 0, 1},
    {SCC("s_lshl_b32 s23, s20, 1"), 0x80000000, 0, 0, 0, 0},
    {SCC("s_cmpk_gt_u32 s20, 0x8000"), 0x8001, 0, 0, 0, 1},
    {SCC("s_cmpk_gt_i32 s20, 0x8000"), 0, 0, 0, 0, 1},
    {SCC("s_bitcmp0_b32 s20, 3"), 0xF7, 0, 0, 0, 1},
    {SCALAR("s_movk_i32 s23, 0x8001"), 0, 0, 0, 0, 0xFFFF8001},
    {SCALAR("s_bfe_i32 s23, s20, 0x40004"), 0x90, 0, 0, 0, 0xFFFFFFF9},
    {SCALAR("s_lshl3_add_u32 s23, s20, s21"), 2, 5, 0, 0, 21},
    {SCALAR("s_mov_b64 s[22:23], -2"), 0, 0, 0, 0, 0xFFFFFFFF},
    {SCALAR("s_pack_lh_b32_b16 s23, s20, s21"), 0x11112222, 0x33334444, 0, 0, 0x33332222},
    {SCALAR("s_flbit_i32 s23, s20"), 0xFFFF0000, 0, 0, 0, 16},
    {SCALAR("s_mov_b64 s[24:25], 6; s_andn2_saveexec_b64 s[26:27], s[24:25]; s_mov_b32 s23, exec_lo; s_mov_b64 exec, s[26:27]"), 0, 0, 0, 0, 0},
    {SCALAR("s_mov_b32 s23, 1; s_getpc_b64 s[24:25]; s_add_u32 s24, s24, 16; s_addc_u32 s25, s25, 0; s_setpc_b64 s[24:25]; s_mov_b32 s23, 2"), 0, 0, 0, 0, 1},

    {"v_bitop3_b32 v6, v3, v4, v5 bitop3:0xCA", 0xF0, 0xCC, 0xAA, 0, 0xCA},
    {"v_perm_b32 v6, v3, v4, v5", 0x87654321, 0x11223344, 0x0C0B0401, 0, 0x00FF2133},
    {"v_alignbit_b32 v6, v3, v4, 8", 0x11223344, 0x55667788, 0, 0, 0x44556677},
    {"v_bfe_i32 v6, v3, 4, 8", 0x800, 0, 0, 0, 0xFFFFFF80},
    {"v_mbcnt_lo_u32_b32 v6, -1, 0; v_mbcnt_hi_u32_b32 v6, -1, v6", 0, 0, 0, 47, 47},
    {"v_sub_u32_e64 v6, v3, v4 clamp", 1, 2, 0, 0, 0},
    {"v_add_u16 v6, v3, v4", 0x1FFFF, 0x20002, 0, 0, 1},
    {"v_max3_u16 v6, v3, v4, v5 op_sel:[1,0,0,1]", 0x90001, 0xF0002, 3, 0, 0x0009CCDD},
    {"v_mad_u16 v6, v3, v4, v5", 2, 3, 4, 0, 0xAABB000A},
    {"v_pk_max_u16 v6, v3, v4", 0x00019000, 0x80000002, 0, 0, 0x80009000},
    {"v_pk_add_u16 v6, v3, v4 op_sel:[1,0] op_sel_hi:[0,1]", 0x00100020, 0x00010002, 0, 0, 0x00210012},
    {"v_pk_sub_u16 v6, v3, 2 op_sel_hi:[1,0] clamp", 0x00050001, 0, 0, 0, 0x00030000},
    {"v_add_u32_sdwa v6, sext(v3), v4 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:WORD_1", 0xFE00, 0x50000, 0, 0, 0x0003CCDD},
    {"v_mov_b32_sdwa v6, v3 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3", 0x81000000, 0, 0, 0, 0xFFFF8100},
    {"v_mov_b32_sdwa v6, v3 dst_sel:BYTE_2 dst_unused:UNUSED_PAD src0_sel:DWORD", 0x1FF, 0, 0, 0, 0x00FF0000},
    {HIGH("v_mad_u64_u32 v[6:7], vcc, v3, v3, v[4:5]"), 0x10000, 0, 7, 0, 8},
    {HIGH("v_lshl_add_u64 v[6:7], v[4:5], 2, -1"), 0, 0x40000000, 1, 0, 4},
    {HIGH("v_pk_mov_b32 v[6:7], v[4:5], v[4:5] op_sel:[1,0]"), 0, 8, 9, 0, 8},
    {VCC("v_sub_co_u32 v7, vcc, v3, v4"), 1, 2, 0, 0, 1},

    {"v_add_f32_e64 v6, -abs(v3), 0.5", 0xBF800000, 0, 0, 0, 0xBF000000},
    {"v_add_f32_e64 v6, v3, v3 clamp", ONE, 0, 0, 0, ONE},
    {"v_max_f32 v6, v3, v4", NAN_BITS, ONE, 0, 0, ONE},
    {"v_maximum3_f32 v6, v3, v4, v4", NAN_BITS, ONE, 0, 0, NAN_BITS},
    {"v_fmamk_f32 v6, v3, 0x40400000, v4", TWO, ONE, 0, 0, 0x40E00000},
    {"v_fma_mixhi_f16 v6, v3, v4, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 0x42000000, TWO, 0, 0, 0x4600CCDD},
    {HIGH("v_pk_mul_f32 v[6:7], v[4:5], 2.0 op_sel_hi:[1,0] neg_hi:[1,0]"), 0, ONE, TWO, 0, 0xC0800000},
    {VCC("v_cmp_nlt_f32 vcc, v3, v4"), NAN_BITS, ONE, 0, 0, 1},
    {VCC("v_cmp_class_f32 vcc, v3, v4"), 0x80000001, 1 << 4, 0, 0, 1},
    {VCC("v_cmp_class_f32 vcc, v3, v4"), 0x7F800000, 0x1FF, 0, 0, 0},

    {"v_cvt_u32_f32 v6, v3", 0x4F800000, 0, 0, 0, 0xFFFFFFFF},
    {"v_cvt_i32_f32 v6, v3", NAN_BITS, 0, 0, 0, 0},
    {"v_cvt_pk_bf16_f32 v6, v3, v4", 0x3F808000, 0x3F818000, 0, 0, 0x3F823F80},
    {"v_cvt_pk_f16_f32 v6, v3, v4", 0x477FF000, 0x33C00000, 0, 0, 0x00027C00}, /* 65520 and 1.5 * 2^-24 */
    {"v_cvt_f32_f16 v6, v3", 0x8001, 0, 0, 0, 0xB3800000},
    {"v_cvt_scalef32_pk_fp4_f32 v6, v3, v4, v5", 0x3E800000, 0x3F400000, ONE, 0, 0xAABBCC20}, /* ties: 0.25, 0.75 */
    {"v_cvt_scalef32_pk_fp4_f32 v6, v3, v4, v5 op_sel:[0,0,1,0]", 0x40A00000, 0xC0600000, ONE, 0, 0xAABBE6DD}, /* 5, -3.5 */
    {"v_cvt_scalef32_pk_fp4_bf16 v6, v3, v4 op_sel:[0,0,0,1]", 0x80004300, 0xC07FFFFF, 0, 0, 0xAA87CCDD}, /* 128, -0 */
    {"v_cvt_scalef32_pk_fp4_bf16 v6, v3, v4 op_sel:[0,0,1,1]", 0x40C04000, TWO, 0, 0, 0x52BBCCDD}, /* 2, 6 over 2 */
    {"v_cvt_scalef32_pk_bf16_fp4 v6, v3, v4 op_sel:[0,1,0]", 0x00F10000, TWO, 0, 0, 0xC1403F80},
    {"v_cvt_scalef32_pk_f32_fp4 v[6:7], v3, 0 op_sel:[1,0,0]", 0x0400, 0, 0, 0, 0x00800000},
    {"v_cvt_scalef32_pk_f32_fp4 v[6:7], v3, v4; v_and_b32 v6, v5, v6", 0, 0x7F800000, NAN_BITS, 0, NAN_BITS},
    {"v_cvt_scalef32_pk_fp8_bf16 v6, v3, v4 op_sel:[0,0,1]", 0xBB804460, TWO, 0, 0, 0x817ECCDD}, /* 896, -2^-8 */
    {"v_cvt_pk_bf8_f32 v6, v3, v4", 0x47600000, 0x3F900000, 0, 0, 0xAABB3C7B}, /* 57344, 1.125 */
    {"v_cvt_scalef32_pk_bf16_fp8 v6, v3, v4 op_sel:[1,0,0]", 0x017E0000, TWO, 0, 0, 0x3B804460},
    {HIGH("v_cvt_pk_f32_fp8_sdwa v[6:7], v3 src0_sel:WORD_1"), 0xB8000000, 0, 0, 0, 0xBF800000},
    {"v_cvt_f32_bf8_sdwa v6, v3 src0_sel:BYTE_2", 0x007C0000, 0, 0, 0, 0x7F800000},

    {"v_mov_b32_dpp v6, v0 quad_perm:[1,0,3,2]", 0, 0, 0, 6, 7},
    {"v_mov_b32_dpp v6, v0 row_shr:3", 0, 0, 0, 20, 17},
    {"v_mov_b32_dpp v6, v0 row_shr:3", 0, 0, 0, 18, 0xAABBCCDD},
    {"v_add_u32_dpp v6, v0, v3 row_shl:3 bound_ctrl:1", 100, 0, 0, 30, 100},
    {"v_mov_b32_dpp v6, v0 row_ror:4", 0, 0, 0, 17, 29},
    {"v_mov_b32_dpp v6, v0 row_half_mirror", 0, 0, 0, 9, 14},
    {"v_mov_b32_dpp v6, v0 row_mirror bank_mask:0xd", 0, 0, 0, 21, 0xAABBCCDD},
    {"v_mov_b32_dpp v6, v0 row_bcast:15 row_mask:0xa", 0, 0, 0, 50, 47},
    {"v_mov_b32_dpp v6, v0 row_bcast:31 row_mask:0xc", 0, 0, 0, 50, 31},
    {"v_mov_b32_dpp v6, v0 row_newbcast:5", 0, 0, 0, 33, 37},
    {"v_mov_b32_dpp v6, v0 wave_shr:1", 0, 0, 0, 16, 15},
    {TWO_REGISTERS "v_permlane16_swap_b32 v6, v7", 0, 0, 0, 49, 133},
    {HIGH(TWO_REGISTERS "v_permlane16_swap_b32 v6, v7"), 0, 0, 0, 2, 18},
    {TWO_REGISTERS "v_permlane32_swap_b32 v6, v7", 0, 0, 0, 33, 101},
    {TWO_REGISTERS "v_swap_b32 v6, v7", 0, 0, 0, 3, 103},
    {"v_readlane_b32 s23, v1, 9; s_nop 1; v_writelane_b32 v6, s23, 2", 0, 0, 0, 2, 36},
    {"v_xor_b32 v7, 0x84, v1; ds_bpermute_b32 v6, v7, v0" WAIT, 0, 0, 0, 2, 35},
    {"ds_permute_b32 v6, v1, v0 offset:4" WAIT, 0, 0, 0, 0, 63},
    {"ds_swizzle_b32 v6, v0 offset:swizzle(SWAP,16)" WAIT, 0, 0, 0, 33, 49},
    {"ds_swizzle_b32 v6, v0 offset:swizzle(QUAD_PERM,3,3,0,1)" WAIT, 0, 0, 0, 10, 8},

    {"ds_write2st64_b32 v1, v3, v4 offset0:1 offset1:3; ds_read_b32 v6, v1 offset:768" WAIT, 5, 6, 0, 9, 6},
    {"ds_write_b64 v2, v[4:5]; ds_read2_b32 v[6:7], v2 offset0:1" WAIT, 0, 5, 6, 9, 6},
    {"ds_write_b8_d16_hi v0, v3; ds_read_i8 v6, v0" WAIT, 0x00800000, 0, 0, 9, 0xFFFFFF80},
    {"s_mov_b32 m0, 64; s_nop 0; buffer_load_dwordx4 v2, s[12:15], 0 offen offset:32 lds" WAIT "ds_read_b32 v6, v1 offset:96" WAIT, 0, 0, 0, 9, 17},
    {"s_mov_b32 m0, 0; s_nop 0; global_load_lds_dword v2, s[4:5]" WAIT "ds_read_b32 v6, v1" WAIT, 0, 0, 0, 9, 36},
    {"s_mov_b32 m0, 0; s_nop 0; buffer_load_dword v3, s[12:15], 0 offen lds" WAIT "ds_read_b32 v6, v1" WAIT, BUFFER_BYTES, 0, 0, 9, 0},
    {"buffer_load_dwordx2 v[6:7], v3, s[12:15], 0 offen" WAIT "v_add_u32 v6, v6, v7", BUFFER_BYTES - 4, 0, 0, 0, BUFFER_BYTES / 4 - 1},
    {"buffer_load_sbyte v6, off, s[12:15], s20 offset:4", 4 * 0xFD, 0, 0, 0, 0xFFFFFFFE},
    {"global_load_dword v6, v3, s[4:5] offset:-2", 16, 0, 0, 0, 0x00040000},
    {SCALAR("s_load_dwordx2 s[22:23], s[4:5], s20 offset:8" WAIT), 40, 0, 0, 0, 13},
};
/* clang-format on */

static void instructions_give_their_documented_results(void **state) {
    (void)state;
    program p, body;
    body.stream = open_memstream(&body.text, &body.bytes);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const instruction_case *c = &cases[i];
        fprintf(
            body.stream,
            "s_mov_b32 s20, %u; s_mov_b32 s21, %u; s_mov_b32 s22, %u; v_mov_b32 v3, s20; v_mov_b32 v4, s21;"
            "v_mov_b32 v5, s22; v_mov_b32 v6, 0xAABBCCDD; s_nop 1; %s" WAIT
            "v_add_u32 v8, %zu, v1; global_store_dword v8, v6, s[6:7];",
            c->a, c->b, c->c, c->assembly, 256 * i);
    }
    fclose(body.stream);
    begin_program(&p);
    add_assembly(&p, "instructions", body.text);
    free(body.text);
    sim_module *module = load_program(&p, "");
    buffers b = new_buffers();
    assert_ran(run_kernel(module, "instructions", 1, 1, b, NULL));
    int wrong = 0;
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint32_t found = read_dword(b.out, 64 * i + cases[i].lane);
        if (found != cases[i].expected) {
            print_error("%s: 0x%08X, not 0x%08X\n", cases[i].assembly, found, cases[i].expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
    free_buffers(b);
    sim_unload(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_give_their_documented_results)};
    return cmocka_run_group_tests_name("instructions", tests, NULL, NULL);
}
