/* Each check stops a faulty kernel and names the instruction; the same kernel, minimally repaired, passes. */
#include <stdlib.h>
#include <string.h>

#include "core/module.h"
#include "hazards/scan.h"
#include "support/testing.h"

typedef struct {
    const char *name;
    const char *body;              /* in which '@' stands for one of the next two */
    const char *faulty, *repaired; /* a NULL repair adds one wait state */
    const char *instruction, *reason;
    unsigned workgroups, waves; /* 0 means 1 */
} check_case;

#define WAIT "s_waitcnt vmcnt(0) lgkmcnt(0);"
#define LOAD(reg) "global_load_dword " reg ", v1, s[4:5];"
#define STORE(reg) "global_store_dword v1, " reg ", s[6:7];"
#define LOAD_TO_LDS "s_mov_b32 m0, 0; s_nop 0; buffer_load_dword v1, s[12:15], 0 offen lds;"
#define OTHER_WAVE "v_xor_b32 v3, 256, v1;"
#define HALF_EXEC "s_mov_b32 exec_hi, 0;"
/* v[4:7] are fp4 ones, v[8:11] zeros, v[12:19] fp8 ones, and v20 a scale of one. */
#define OPERANDS                                                                                             \
    ".irp r,4,5,6,7; v_mov_b32 v\\r, 0x22222222; .endr; .irp r,8,9,10,11; v_mov_b32 v\\r, 0; .endr;"         \
    ".irp r,12,13,14,15,16,17,18,19; v_mov_b32 v\\r, 0x38383838; .endr; v_mov_b32 v20, 127; s_nop 1;"
#define FP4_MFMA(d, a, b, c, scales)                                                                         \
    "v_mfma_scale_f32_16x16x128_f8f6f4 " d ", " a ", " b ", " c ", " scales                                  \
    " op_sel_hi:[0,0,0] cbsz:4 blgp:4;"
#define MFMA FP4_MFMA("v[32:35]", "v[4:7]", "v[4:7]", "0", "v20, v20")
#define SETTLE "s_nop 7;"
#define PACK(x, scale) "v_mov_b32 v3, " x "; v_mov_b32 v4, " scale "; v_mov_b32 v5, 0;"
#define PACK_FP4 "v_cvt_scalef32_pk_fp4_f32 v5, v3, v3, v4; s_nop 0;"

/* clang-format off */
static const check_case cases[] = {
    {"load_past_the_end", "v_mov_b32 v3, @; global_load_dword v4, v3, s[4:5]",
     "65533", "65532", "global_load_dword", "offset 65533 of the 65536 bytes", 0, 0},
    {"store_before_the_start", "global_store_dword v1, v0, s[6:7] offset:@",
     "-4", "0", "global_store_dword", "offset -4 of", 0, 0},
    {"lost_carry", "s_add_u32 s4, s4, 40000; @;" LOAD("v3"),
     "", "s_addc_u32 s5, s5, 0", "global_load_dword", "outside any allocation", 0, 0},
    {"descriptor_larger_than_its_allocation", "s_mov_b32 s14, @; v_mov_b32 v3, 65536; buffer_load_dword v4, v3, s[12:15], 0 offen",
     "-1", "65536", "buffer_load_dword", "outside any allocation", 0, 0},
    {"descriptor_without_a_format", "s_mov_b32 s15, @; buffer_load_dword v4, v1, s[12:15], 0 offen",
     "0", "0x20000", "buffer_load_dword", "not a plain buffer", 0, 0},
    {"scalar_load_past_the_end", "s_load_dwordx2 s[20:21], s[4:5], @",
     "65532", "65528", "s_load_dwordx2", "outside any allocation", 0, 0},
    {"scalar_load_unaligned", "s_load_dword s20, s[4:5], @", "2", "4", "s_load_dword", "unaligned", 0, 0},
    {"past_the_end_of_lds", "ds_write_b32 v1, v0 offset:@", "7940", "7936", "ds_write_b32", "outside the 8192 bytes of LDS", 0, 0},
    {"register_not_allocated", "v_accvgpr_write_b32 @, v0", "a200", "a15", "v_accvgpr_write", "beyond those", 0, 0},
    {"endless_loop", "s_cmp_eq_u32 s8, @; s_cbranch_scc1 -1", "0", "1", "s_cbranch_scc1", "has not ended", 0, 0},
    {"trap", "@", "s_trap 2", "", "s_trap", "trapped", 0, 0},

    {"load_not_waited_for", LOAD("v3") LOAD("v4") "s_waitcnt vmcnt(@); v_mov_b32 v5, v3",
     "2", "1", "v_mov_b32", "v3 is read before any s_waitcnt", 0, 0},
    {"load_overwritten", LOAD("v3") "@ v_mov_b32 v3, 0", "", WAIT, "v_mov_b32", "v3 is overwritten before", 0, 0},
    {"wrong_counter", "ds_read_b32 v3, v1; s_waitcnt @; v_mov_b32 v4, v3",
     "vmcnt(0)", "lgkmcnt(0)", "v_mov_b32", "before any s_waitcnt", 0, 0},
    {"scalar_loads_return_in_any_order", "s_load_dword s20, s[4:5], 0; s_load_dword s21, s[4:5], 4; s_waitcnt lgkmcnt(@); s_mov_b32 s22, s20",
     "1", "0", "s_mov_b32", "s20 is read before", 0, 0},
    {"load_into_lds_not_waited_for", LOAD_TO_LDS "@ ds_read_b32 v3, v1", "", WAIT, "ds_read_b32", "load into LDS in flight", 0, 0},
    {"load_into_lds_over_a_read", "ds_read_b32 v3, v1; @" LOAD_TO_LDS, "", WAIT, "buffer_load_dword", "read in flight", 0, 0},

    {"race_without_a_barrier", OTHER_WAVE "ds_write_b32 v1, v0;" WAIT "@; ds_read_b32 v4, v3",
     "", "s_barrier", "ds_write_b32", "LDS race", 0, 2},
    {"race_without_a_wait", OTHER_WAVE "ds_write_b32 v1, v0; @ s_barrier; ds_read_b32 v4, v3",
     "", WAIT, "ds_read_b32", "LDS race", 0, 2},
    {"race_waiting_after_the_barrier", OTHER_WAVE "v_readfirstlane_b32 s20, v1; s_mov_b32 m0, s20; s_nop 0; buffer_load_dword v1, s[12:15], 0 offen lds; @ ds_read_b32 v4, v3",
     "s_barrier;" WAIT, WAIT "s_barrier;", "ds_read_b32", "wave 1's load into LDS", 0, 2},
    {"race_overwriting_what_is_being_read", OTHER_WAVE "ds_write_b32 v1, v0;" WAIT "s_barrier; ds_read_b32 v4, v3; @ s_barrier; ds_write_b32 v1, v1",
     "", WAIT, "ds_write_b32", "wave 1's read", 0, 2},
    {"race_between_writes", "v_and_b32 v3, 252, v1; ds_write_b32 v3, @", "v0", "v3", "ds_write_b32", "wave 0's write", 0, 2},
    {"race_on_one_byte", "v_lshrrev_b32 v3, 6, v0; @; ds_write_b8 v3, v0",
     "v_mov_b32 v3, 1", "", "ds_write_b8", "race on byte 1", 0, 2},

    {"workgroups_write_one_place", "v_mov_b32 v3, @;" STORE("v3"), "s8", "7", "global_store_dword", "workgroup order", 2, 0},
    {"waves_write_one_place", "v_and_b32 v1, 252, v1;" STORE("@"), "v0", "v1", "global_store_dword", "another wave writes", 0, 2},
    {"workgroup_reads_what_another_wrote", "s_cmp_eq_u32 s8, 0; s_cbranch_scc0 2;" STORE("v0") "global_load_dword v3, v1, s[6:7] offset:@",
     "252", "256", "global_load_dword", "another wave writes", 2, 0},
    {"workgroup_writes_what_another_read", "global_load_ubyte v3, v1, s[4:5]; s_cmp_eq_u32 s8, 0; s_cbranch_scc1 2; global_store_byte v1, v2, s[4:5] offset:@",
     "0", "1", "global_store_byte", "another wave reads", 2, 0},

    {"uninitialised_register", "v_add_u32 v3, @, v0;" STORE("v3"), "v40", "v1", "global_store_dword", "uninitialised register, met by `v_add_u32", 0, 0},
    {"uninitialised_scalar", "v_mov_b32 v3, @;" STORE("v3"), "s30", "s8", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_lanes", HALF_EXEC "v_mov_b32 v3, 1; @;" STORE("v3"), "s_mov_b32 exec_hi, 1", "", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_lds", "ds_write_b16 v1, v0; @ v3, v1;" WAIT STORE("v3"), "ds_read_b32", "ds_read_u16", "global_store_dword", "uninitialised LDS", 0, 0},
    {"uninitialised_through_lds", "ds_write_b32 v1, @; ds_read_b32 v3, v1;" WAIT STORE("v3"), "v40", "v0", "global_store_dword", "the stored value", 0, 0},
    {"uninitialised_memory", "global_load_dword v3, v1, @;" WAIT STORE("v3"), "s[6:7]", "s[4:5]", "global_store_dword", "uninitialised memory", 0, 0},
    {"uninitialised_address", "v_and_b32 v3, @, v40; global_load_dword v4, v3, s[4:5]", "4", "0", "global_load_dword", "the address", 0, 0},
    {"uninitialised_branch", "s_cmp_eq_u32 @, 0; s_cbranch_scc1 0", "s30", "s8", "s_cbranch_scc1", "the branch", 0, 0},
    {"uninitialised_exec", "v_cmp_eq_u32 vcc, @, v0; s_and_saveexec_b64 s[20:21], vcc", "v40", "v1", "s_and_saveexec_b64", "the branch", 0, 0},
    {"uninitialised_but_not_selected", "v_cmp_gt_u32 vcc, @, v0; s_nop 1; v_cndmask_b32 v3, v40, v0, vcc;" STORE("v3"),
     "63", "64", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_high_bits", "v_lshl_or_b32 v3, v40, 16, v0; v_add_u32 v3, v3, v0; @ v1, v3, s[6:7]",
     "global_store_dword", "global_store_short", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_bytes_beside_a_packed_one", "v_cvt_scalef32_pk_fp4_f32 v3, 1.0, 1.0, 1.0; @ v1, v3, s[6:7]",
     "global_store_short", "global_store_byte", "global_store_short", "uninitialised register", 0, 0},
    {"uninitialised_mfma_row", OPERANDS "v_writelane_b32 v4, s30, 1; s_nop 1;" FP4_MFMA("v[32:35]", "v[4:7]", "v[12:15]", "0", "v20, v20") SETTLE STORE("@"),
     "v33", "v32", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_mfma_column", OPERANDS "v_writelane_b32 v4, s30, 19; s_nop 1;" FP4_MFMA("v[32:35]", "v[12:15]", "v[4:7]", "0", "v20, v20") SETTLE "s_mov_b64 exec, @;" STORE("v32"),
     "8", "0xfff7", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_fp4_against_zeros", OPERANDS FP4_MFMA("v[32:35]", "v[40:43]", "@", "0", "v20, v20") SETTLE STORE("v32"),
     "v[4:7]", "v[8:11]", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_scale_against_zeros", OPERANDS FP4_MFMA("v[32:35]", "v[8:11]", "v[8:11]", "0", "@, v20") SETTLE STORE("v32"),
     "v40", "v20", "global_store_dword", "uninitialised register", 0, 0},
    {"uninitialised_codes_under_a_nan_scale", OPERANDS "v_mov_b32 v21, @; s_nop 1;" FP4_MFMA("v[32:35]", "v[40:43]", "v[4:7]", "0", "v21, v20") SETTLE STORE("v32"),
     "254", "255", "global_store_dword", "uninitialised register", 0, 0},

    {"valu_then_mfma", OPERANDS "v_mov_b32 v4, 0; @;" MFMA, "s_nop 0", NULL, "v_mfma_scale", "hazard on v4", 0, 0},
    {"short_mfma_then_valu", OPERANDS MFMA "@; v_mov_b32 v3, v35", "s_nop 6", NULL, "v_mov_b32", "hazard on v35", 0, 0},
    {"medium_mfma_then_store", OPERANDS "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[12:19], v[12:19], 0; @;" STORE("v32"),
     "s_nop 10", NULL, "global_store_dword", "hazard on v32", 0, 0},
    {"long_mfma_then_valu", OPERANDS "v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[12:19], v[12:19], 0; s_nop 15; @; v_accvgpr_read_b32 v3, a9",
     "s_nop 2", NULL, "v_accvgpr_read", "hazard on a9", 0, 0},
    {"mfma_then_mfma_operand", OPERANDS MFMA "@;" FP4_MFMA("v[36:39]", "v[32:35]", "v[4:7]", "0", "v20, v20"), "s_nop 6", NULL, "v_mfma_scale", "hazard on v32", 0, 0},
    {"mfma_accumulator_overwritten", OPERANDS FP4_MFMA("v[32:35]", "v[4:7]", "v[4:7]", "v[8:11]", "v20, v20") "@; v_mov_b32 v8, 1", "s_nop 1", NULL, "v_mov_b32", "hazard on v8", 0, 0},
    {"partial_convert_then_use", PACK("1.0", "1.0") "v_cvt_scalef32_pk_fp4_f32 v5, v3, v3, v4 op_sel:[0,0,1,0]; @; v_mov_b32 v6, v5", "", NULL, "v_mov_b32", "hazard on v5", 0, 0},
    {"valu_then_dpp", "v_mov_b32 v3, v0; @; v_mov_b32_dpp v4, v3 row_mirror", "s_nop 0", NULL, "v_mov_b32_dpp", "hazard on v3", 0, 0},
    {"valu_then_permlane", "v_mov_b32 v3, v0; @; v_permlane32_swap_b32 v1, v3", "s_nop 0", NULL, "v_permlane32_swap", "hazard on v3", 0, 0},
    {"valu_then_readlane", "v_mov_b32 v3, v0; @; v_readfirstlane_b32 s20, v3", "", NULL, "v_readfirstlane", "hazard on v3", 0, 0},
    {"transcendental_then_valu", "v_rcp_f32 v3, v0; @; v_mov_b32 v4, v3", "", NULL, "v_mov_b32", "hazard on v3", 0, 0},
    {"valu_sgpr_then_memory", "v_readfirstlane_b32 s20, v0; @; buffer_load_dword v3, v1, s[12:15], s20 offen", "s_nop 3", NULL, "buffer_load_dword", "hazard on s20", 0, 0},
    {"valu_sgpr_then_valu", "v_cmp_eq_u32 vcc, 0, v0; @; v_cndmask_b32 v3, v0, v1, vcc", "s_nop 0", NULL, "v_cndmask", "hazard on vcc", 0, 0},
    {"m0_then_load_into_lds", "s_mov_b32 m0, 0; @; buffer_load_dword v1, s[12:15], 0 offen lds", "", NULL, "buffer_load_dword", "hazard on m0", 0, 0},
    {"mfma_then_branch", OPERANDS MFMA "@; s_branch 1; s_nop 15; v_mov_b32 v3, v35", "s_nop 5", NULL, "v_mov_b32", "hazard on v35", 0, 0},
    {"mfma_then_back_edge", OPERANDS "v_mov_b32 v35, 0; s_mov_b32 s20, 1; 1: v_mov_b32 v3, v35; s_sub_u32 s20, s20, 1;" MFMA "@; s_cbranch_scc0 1b; s_nop 7",
     "s_nop 5", NULL, "v_mov_b32", "hazard on v35", 0, 0},
    {"mfma_then_far_branch", OPERANDS MFMA "@; s_getpc_b64 s[20:21]; s_add_u32 s20, s20, 16; s_addc_u32 s21, s21, 0; s_setpc_b64 s[20:21]; s_nop 15; v_mov_b32 v3, v35",
     "s_nop 2", NULL, "v_mov_b32", "hazard on v35", 0, 0},
    {"mfma_then_overlapping_accumulator", OPERANDS MFMA "@;" FP4_MFMA("v[40:43]", "v[4:7]", "v[4:7]", "v[34:37]", "v20, v20"), "s_nop 4", NULL, "v_mfma_scale", "hazard on v34", 0, 0},
    {"store_data_overwritten", OPERANDS "buffer_store_dwordx4 v[4:7], v2, s[16:19], 0 offen; @; v_mov_b32 v6, 0", "s_nop 0", NULL, "v_mov_b32", "hazard on v6", 0, 0},

    {"wide_store_with_sgpr_offset", OPERANDS "buffer_store_dwordx4 v[4:7], v2, s[16:19], @ offen", "s8", "0", "buffer_store_dwordx4", "unconfirmed", 0, 0},
    {"packing_nan", PACK("@", "1.0") PACK_FP4 STORE("v5"), "0x7fc00000", "0x7f800000", "global_store_dword", "unconfirmed conversion", 0, 0},
    {"packing_under_scale_0", PACK("1.0", "@") PACK_FP4 STORE("v5"), "0x400000", "0x800000", "global_store_dword", "met by `v_cvt_scalef32_pk_fp4_f32", 0, 0},
    {"packing_under_scale_255", PACK("1.0", "@") PACK_FP4 STORE("v5"), "0x7f800000", "0x7f000000", "global_store_dword", "unconfirmed conversion", 0, 0},
    {"packing_a_subnormal_that_counts", PACK("@", "0x800000") PACK_FP4 STORE("v5"), "0x400000", "0x100000", "global_store_dword", "unconfirmed conversion", 0, 0},
    {"packing_overflows_fp8", PACK("@", "0") "v_cvt_pk_fp8_f32 v5, v3, v3;" STORE("v5"), "465.0", "464.0", "global_store_dword", "unconfirmed conversion", 0, 0},
    {"load_bounded_by_the_scalar_offset", "s_mov_b32 s14, 512; s_mov_b32 s20, @; buffer_load_dword v3, v1, s[12:15], s20 offen;" WAIT STORE("v3"),
     "260", "256", "global_store_dword", "unconfirmed buffer bounds check", 0, 0},
    {"store_bounded_by_the_scalar_offset", "s_mov_b32 s18, 512; s_mov_b32 s20, @; buffer_store_dword v0, v1, s[16:19], s20 offen",
     "260", "256", "buffer_store_dword", "unconfirmed", 0, 0},
    {"load_whose_offset_wraps", "v_mov_b32 v3, @; buffer_load_dword v3, v3, s[12:15], 0 offen offset:16;" WAIT STORE("v3"),
     "-16", "-32", "global_store_dword", "unconfirmed buffer bounds check", 0, 0},
    {"load_bounded_within_a_dword", "s_mov_b32 s14, @; buffer_load_dword v3, v1, s[12:15], 0 offen;" WAIT STORE("v3"),
     "6", "8", "global_store_dword", "unconfirmed buffer bounds check", 0, 0},
    /* The assembler refuses a scale in an SGPR, so these are the words of MFMA, with s8 or v20 as its first scale. */
    {"mfma_scale_in_an_sgpr", OPERANDS ".long 0xd3ac0000, @, 0xd3ad0c20, 0x82020904", "0x22808", "0x22914", "v_mfma_scale", "not in a VGPR", 0, 0},
    {"load_into_lds_unaligned", "s_mov_b32 m0, @; s_nop 0; buffer_load_dword v1, s[12:15], 0 offen lds", "2", "4", "buffer_load_dword", "unaligned", 0, 0},
    {"mfma_in_a_divergent_branch", OPERANDS "@" MFMA, HALF_EXEC, "", "v_mfma_scale", "divergent", 0, 0},
    {"permlane_in_a_divergent_branch", "@ v_permlane16_swap_b32 v1, v2", HALF_EXEC, "", "v_permlane16_swap", "lanes inactive", 0, 0},
    {"packed_fma_with_op_sel", OPERANDS "v_pk_fma_f32 v[4:5], v[4:5], v[6:7], v[8:9] @", "op_sel:[0,1,0]", "", "v_pk_fma_f32", "unconfirmed", 0, 0},

    {"unknown_opcode", "@ v3, v0", "v_sin_f32", "v_mov_b32", "unknown instruction `v_sin_f32", "opcode is not implemented", 0, 0},
    {"unknown_modifier", "v_add_f32_e64 v3, v0, v0 @", "mul:2", "", "unknown instruction `v_add_f32", "modifier is not implemented", 0, 0},
    {"unknown_operand", "s_mov_b32 s20, @", "ttmp0", "s8", "unknown instruction `s_mov_b32", "operand is not implemented", 0, 0},
    {"unknown_only_if_reached", "s_cmp_eq_u32 s8, @; s_cbranch_scc1 1; v_sin_f32 v3, v0", "1", "0", "unknown instruction", "v_sin_f32", 0, 0},
};
/* clang-format on */

static sim_module *module;

static const char *kernel_name(const check_case *c, bool repaired) {
    static char name[96];
    snprintf(name, sizeof name, "%s_%s", c->name, repaired ? "repaired" : "faulty");
    return name;
}

static void add_variant(program *p, const check_case *c, bool repaired) {
    char body[2048];
    int before = (int)strcspn(c->body, "@");
    snprintf(body, sizeof body, "%.*s%s%s%s", before, c->body,
             repaired && c->repaired ? c->repaired : c->faulty, repaired && !c->repaired ? "; s_nop 0" : "",
             c->body + before + 1);
    add_assembly(p, kernel_name(c, repaired), body);
}

static int compile_cases(void **state) {
    (void)state;
    program p;
    begin_program(&p);
    for (size_t i = 0; i < 2 * COUNT(cases); i++)
        add_variant(&p, &cases[i / 2], i % 2);
    module = load_program(&p, "");
    return 0;
}

static sim_status run_variant(const check_case *c, bool repaired) {
    buffers b = new_buffers();
    sim_status status = run_kernel(module, kernel_name(c, repaired), c->workgroups ? c->workgroups : 1,
                                   c->waves ? c->waves : 1, b, NULL);
    free_buffers(b);
    return status;
}

/* The gate's scan reads the listing in its own way, and must come to the simulator's verdict. */
static bool passes_scan(const check_case *c, bool repaired, failure *why) {
    char label[128];
    snprintf(label, sizeof label, " <%s>:", kernel_name(c, repaired));
    const char *start = strstr(module->listing, label);
    assert_non_null(start);
    const char *end = strstr(start, "\n\n");
    char *listing = strndup(start, end ? (size_t)(end - start) : strlen(start));
    bool passed = scan_listing(listing, why);
    free(listing);
    return passed;
}

static void check(void **state) {
    const check_case *c = *state;
    bool unknown = strstr(c->instruction, "unknown instruction") != NULL;
    char named[96];
    snprintf(named, sizeof named, "%s%s", unknown ? "" : "fault in `", c->instruction);
    assert_int_equal(run_variant(c, false), unknown ? SIM_UNKNOWN_INSTRUCTION : SIM_FAULT);
    assert_contains(sim_message(), named);
    assert_contains(sim_message(), c->reason);
    assert_ran(run_variant(c, true));
    if (!strstr(c->reason, "hazard on"))
        return;
    failure why;
    assert_false(passes_scan(c, false, &why));
    assert_contains(why.message, c->reason);
    assert_contains(why.message, c->instruction);
    if (!passes_scan(c, true, &why))
        fail_msg("%s", why.message);
}

int main(void) {
    struct CMUnitTest tests[COUNT(cases)];
    for (size_t i = 0; i < COUNT(cases); i++)
        tests[i] = TABLE_TEST(cases[i].name, check, cases[i]);
    return cmocka_run_group_tests_name("checks", tests, compile_cases, NULL);
}
