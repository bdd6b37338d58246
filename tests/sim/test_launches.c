/* Loading, launching, memory, and what a launch counts. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/testing.h"

#define WAIT "s_waitcnt vmcnt(0) lgkmcnt(0);"
#define LOAD "global_load_dword v3, v1, s[4:5];"

static const char compiled_kernels[] =
    "static const __attribute__((constant)) unsigned table[4] = {11, 22, 33, 44};\n"
    "KERNEL __attribute__((amdgpu_flat_work_group_size(1, 128))) geometry(void *in, unsigned *out) {\n"
    "    if (__builtin_amdgcn_workgroup_id_z() != 3 || __builtin_amdgcn_workgroup_id_y() != 2 ||\n"
    "        __builtin_amdgcn_workgroup_id_x() != 1 || __builtin_amdgcn_workitem_id_x() != 4) return;\n"
    "    unsigned y = __builtin_amdgcn_workitem_id_y(), z = __builtin_amdgcn_workitem_id_z();\n"
    "    const unsigned *hidden = (const unsigned *)__builtin_amdgcn_implicitarg_ptr();\n"
    "    out[4 * z + y] = table[y] + 100 * z + 1000 * hidden[1] + 10000 * __builtin_amdgcn_workgroup_size_x();\n"
    "}\n"
    "KERNEL far_store(void *in, unsigned *out) { out[(1UL << 30) + __builtin_amdgcn_workitem_id_x()] = 7; }\n";

static const char *const assembly[][2] = {
    {"copy", LOAD WAIT "global_store_dword v1, v3, s[6:7]"},
    {"increment", LOAD WAIT "v_add_u32 v3, 1, v3; global_store_dword v1, v3, s[4:5]"},
    {"parallel_loads", LOAD LOAD LOAD "s_waitcnt vmcnt(2); s_waitcnt vmcnt(1);" WAIT},
    {"serial_loads", LOAD WAIT "s_load_dword s20, s[4:5], 0;" WAIT LOAD WAIT},
    {"relay", "v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0; s_cbranch_scc0 3;" LOAD WAIT
              "s_barrier; s_cbranch_scc1 3;" LOAD WAIT},
    {"loop",
     "s_mov_b32 s20, 5; 1: v_mfma_f32_16x16x32_bf16 a[0:3], v[4:7], v[4:7], a[0:3];"
     "v_mfma_f32_16x16x32_bf16 a[4:7], v[4:7], v[4:7], a[4:7]; s_sub_u32 s20, s20, 1; s_cmp_lg_u32 s20, 0;"
     "s_cbranch_scc1 1b"},
    {"linear_lds", "ds_write_b128 v2, v[4:7]; ds_read_b128 v[8:11], v2; ds_read_b32 v12, v1"},
    {"broadcast_lds", "v_mov_b32 v3, 0; ds_read_b128 v[8:11], v3"},
    {"strided_lds", "v_lshlrev_b32 v3, 5, v0; ds_read_b128 v[8:11], v3"},
    /* Conflict-free in groups of 16 consecutive lanes, but not in the chip's groups. */
    {"crossed_lds",
     "v_and_b32 v3, 16, v0; v_lshlrev_b32 v3, 2, v3; v_xor_b32 v3, v3, v2; ds_read_b128 v[8:11], v3"},
};

static sim_module *module;

static sim_module *build(const char *flags) {
    program p;
    begin_program(&p);
    fputs(compiled_kernels, p.stream);
    for (size_t i = 0; i < COUNT(assembly); i++)
        add_assembly(&p, assembly[i][0], assembly[i][1]);
    return load_program(&p, flags);
}

static int compile_kernels(void **state) {
    (void)state;
    module = build("");
    return 0;
}

static sim_counts counts_of(const char *kernel, unsigned workgroups, unsigned waves) {
    buffers b = new_buffers();
    sim_counts counts;
    assert_ran(run_kernel(module, kernel, workgroups, waves, b, &counts));
    free_buffers(b);
    return counts;
}

static void instructions_and_bytes_are_counted(void **state) {
    (void)state;
    sim_counts counts = counts_of("copy", 3, 2);
    assert_int_equal(counts.workgroups, 3);
    assert_int_equal(counts.waves, 6);
    assert_int_equal(counts.instructions[SIM_VMEM], 12);
    assert_int_equal(counts.bytes_loaded, 6 * 256);
    assert_int_equal(counts.bytes_stored, 6 * 256);
    uint64_t total = 0;
    for (int unit = 0; unit < SIM_UNITS; unit++)
        total += counts.instructions[unit];
    assert_int_equal(total, 6 * counts.longest_wave);
}

static void only_dependent_trips_add_up(void **state) {
    (void)state;
    assert_int_equal(counts_of("parallel_loads", 1, 1).round_trips, 1);
    assert_int_equal(counts_of("parallel_loads", 1, 1).argument_trips, 1);
    assert_int_equal(counts_of("serial_loads", 1, 1).round_trips, 3);
    assert_int_equal(counts_of("relay", 1, 2).round_trips, 2);
}

static void the_hottest_loop_is_counted_by_the_pass(void **state) {
    (void)state;
    sim_counts counts = counts_of("loop", 2, 2);
    assert_int_equal(counts.loop_instructions, 5);
    assert_int_equal(counts.loop_mfmas, 2);
    assert_int_equal(counts.mfma_cycles, 4 * 10 * 16);
    assert_int_equal(counts_of("copy", 2, 1).loop_instructions, 0);
}

static void bank_conflicts_follow_the_lane_groups(void **state) {
    (void)state;
    assert_int_equal(counts_of("linear_lds", 1, 1).lds_conflicts, 0);
    assert_int_equal(counts_of("linear_lds", 1, 1).lds_bytes, 64 * 36);
    assert_int_equal(counts_of("broadcast_lds", 1, 1).lds_conflicts, 0);
    assert_int_equal(counts_of("strided_lds", 1, 1).lds_conflicts, 4);
    assert_int_equal(counts_of("crossed_lds", 1, 1).lds_conflicts, 4);
}

static void each_launch_appends_a_line_of_counts(void **state) {
    (void)state;
    char path[] = P_tmpdir "/mxfp4-counts-XXXXXX";
    close(mkstemp(path));
    setenv("MXFP4_SIM_COUNTS", path, 1);
    counts_of("copy", 3, 1);
    counts_of("loop", 1, 1);
    unsetenv("MXFP4_SIM_COUNTS");
    char *text = read_whole_file(path);
    unlink(path);
    assert_contains(text, "kernel=copy workgroups=3 waves=3 ");
    assert_contains(text, "\nkernel=loop ");
    assert_contains(text, " loop_instructions=5 loop_mfmas=2 ");
    free(text);
}

static void a_repeated_launch_sees_changed_memory(void **state) {
    (void)state;
    buffers b = new_buffers();
    for (uint32_t round = 1; round <= 3; round++) {
        assert_ran(run_kernel(module, "increment", 1, 1, b, NULL));
        for (int repeat = 0; repeat < 3; repeat++) {
            assert_ran(run_kernel(module, "copy", 1, 1, b, NULL));
            assert_int_equal(read_dword(b.out, 5), 5 + round);
            if (repeat == 1)
                assert_true(sim_fill(b.out, 0, BUFFER_BYTES));
        }
    }
    assert_true(sim_free(b.in));
    assert_int_equal(run_kernel(module, "copy", 1, 1, b, NULL), SIM_FAULT);
    assert_true(sim_free(b.out));
}

static void memory_past_4_gib_is_addressed_and_costs_nothing(void **state) {
    (void)state;
    const size_t bytes = 5ULL << 30, far = 1 << 30;
    buffers b = {0, sim_allocate(bytes, 0)};
    assert_true(sim_fill(b.out, 0x11, bytes));
    assert_ran(run_kernel(module, "far_store", 1, 1, b, NULL));
    assert_int_equal(read_dword(b.out, far + 63), 7);
    assert_int_equal(read_dword(b.out, far + 64), 0x11111111);
    assert_int_equal(read_dword(b.out, 63), 0x11111111);
    assert_false(sim_fill(b.out + 1, 0, bytes));
    assert_true(sim_free(b.out));
}

static void addresses_are_reused_only_when_free(void **state) {
    (void)state;
    buffers kept = new_buffers();
    for (int i = 0; i < 12000; i++) {
        uint64_t address = sim_allocate(16, 0);
        assert_true(address && (address >> 32) + 1 - (kept.in >> 32) > 2);
        assert_true(sim_free(address));
    }
    assert_int_equal(read_dword(kept.in, 9), 9);
    free_buffers(kept);
}

static void assert_geometry(sim_module *code, uint64_t argument_trips) {
    buffers b = new_buffers();
    sim_launch launch = {.grid = {2, 3, 4}, .block = {5, 4, 6}, .arguments = &b, .argument_bytes = sizeof b};
    sim_counts counts;
    assert_ran(sim_run(sim_find_kernel(code, "geometry"), &launch, &counts));
    assert_int_equal(read_dword(b.out, 0), 53011);
    assert_int_equal(read_dword(b.out, 4 * 5 + 3), 53544);
    assert_ran(run_kernel(code, "copy", 1, 1, b, &counts));
    assert_int_equal(counts.argument_trips, argument_trips);
    free_buffers(b);
}

static void ids_hidden_arguments_and_tables_reach_the_kernel(void **state) {
    (void)state;
    assert_geometry(module, 1);
}

static void preloaded_arguments_save_a_trip(void **state) {
    (void)state;
    sim_module *preloading = build("-mllvm -amdgpu-kernarg-preload-count=16");
    assert_geometry(preloading, 0);
    sim_unload(preloading);
}

static void an_offload_bundle_is_unpacked(void **state) {
    (void)state;
    program p;
    begin_program(&p);
    fputs("KERNEL seven(void *in, unsigned *out) { *out = 7; }", p.stream);
    void *image = compile_program(&p, "--gpu-bundle-output");
    if (!image) {
        print_message("skipped: this compiler cannot make an offload bundle\n");
        skip();
    }
    sim_module *bundle = NULL;
    buffers b = new_buffers();
    assert_ran(sim_load(image, 0, &bundle));
    free(image);
    assert_ran(run_kernel(bundle, "seven", 1, 1, b, NULL));
    assert_int_equal(read_dword(b.out, 0), 7);
    free_buffers(b);
    sim_unload(bundle);
}

static void assert_refused(sim_launch launch, const char *reason) {
    assert_int_equal(sim_validate(sim_find_kernel(module, "geometry"), &launch), SIM_REFUSED);
    assert_contains(sim_message(), reason);
}

static void impossible_launches_are_refused(void **state) {
    (void)state;
    assert_refused((sim_launch){.grid = {1, 0, 1}, .block = {64, 1, 1}}, "axis 1");
    assert_refused((sim_launch){.grid = {1U << 26, 1, 1}, .block = {64, 1, 1}}, "axis 0");
    assert_refused((sim_launch){.grid = {1, 1, 1}, .block = {65, 2, 1}}, "launch bound of 128");
    assert_refused(
        (sim_launch){.grid = {1, 1, 1}, .block = {64, 1, 1}, .dynamic_lds_bytes = SIM_LDS_BYTES + 1}, "LDS");
}

static void foreign_images_are_refused(void **state) {
    (void)state;
    enum { GFX942 = 0x4C };
    sim_module *other;
    assert_int_equal(sim_load("text", 0, &other), SIM_REFUSED);
    assert_contains(sim_message(), "neither ELF");
    program p;
    begin_program(&p);
    fputs("KERNEL nothing() {}", p.stream);
    void *image = compile_program(&p, "");
    assert_non_null(image);
    if (image)
        ((Elf64_Ehdr *)image)->e_flags = GFX942;
    assert_int_equal(sim_load(image, 0, &other), SIM_REFUSED);
    assert_contains(sim_message(), "not for gfx950");
    free(image);
}

static void a_missing_disassembler_is_named(void **state) {
    (void)state;
    const char *chosen = getenv("MXFP4_SIM_OBJDUMP");
    char *kept = strdup(chosen ? chosen : "");
    sim_module *fresh = build("");
    setenv("MXFP4_SIM_OBJDUMP", "/no/such/objdump", 1);
    sim_status status = run_kernel(fresh, "copy", 1, 1, (buffers){0, 0}, NULL);
    setenv("MXFP4_SIM_OBJDUMP", kept ? kept : "", 1);
    free(kept);
    assert_int_equal(status, SIM_REFUSED);
    assert_contains(sim_message(), "MXFP4_SIM_OBJDUMP");
    sim_unload(fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_and_bytes_are_counted),
        cmocka_unit_test(only_dependent_trips_add_up),
        cmocka_unit_test(the_hottest_loop_is_counted_by_the_pass),
        cmocka_unit_test(bank_conflicts_follow_the_lane_groups),
        cmocka_unit_test(each_launch_appends_a_line_of_counts),
        cmocka_unit_test(a_repeated_launch_sees_changed_memory),
        cmocka_unit_test(memory_past_4_gib_is_addressed_and_costs_nothing),
        cmocka_unit_test(addresses_are_reused_only_when_free),
        cmocka_unit_test(ids_hidden_arguments_and_tables_reach_the_kernel),
        cmocka_unit_test(preloaded_arguments_save_a_trip),
        cmocka_unit_test(an_offload_bundle_is_unpacked),
        cmocka_unit_test(impossible_launches_are_refused),
        cmocka_unit_test(foreign_images_are_refused),
        cmocka_unit_test(a_missing_disassembler_is_named),
    };
    return cmocka_run_group_tests_name("launches", tests, compile_kernels, NULL);
}
