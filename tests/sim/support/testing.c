#include "testing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "toolchain.h"

void begin_program(program *p) {
    p->stream = open_memstream(&p->text, &p->bytes);
    assert_non_null(p->stream);
    fputs("#define KERNEL extern \"C\" __attribute__((global)) void\n"
          "#define DEVICE static inline __attribute__((device))\n",
          p->stream);
}

void add_assembly(program *p, const char *name, const char *body) {
    fprintf(p->stream, "KERNEL %s(void *in, void *out) { asm volatile(R\"(\n", name);
    for (int i = 0; i < 2; i++)
        fprintf(p->stream, "s_mov_b64 s[%d:%d], s[%d:%d]\ns_mov_b32 s%d, %d\ns_mov_b32 s%d, 0x20000\n",
                12 + 4 * i, 13 + 4 * i, 4 + 2 * i, 5 + 2 * i, 14 + 4 * i, BUFFER_BYTES, 15 + 4 * i);
    fputs("v_lshlrev_b32 v1, 2, v0\nv_lshlrev_b32 v2, 4, v0\ns_nop 7\n", p->stream);
    for (const char *at = body; *at; at++)
        fputc(*at == ';' ? '\n' : *at, p->stream);
    fputs("\n)\" : : \"{s[4:5]}\"(in), \"{s[6:7]}\"(out), \"{s8}\"(__builtin_amdgcn_workgroup_id_x()),"
          "\"{v0}\"(__builtin_amdgcn_workitem_id_x()) : \"s39\", \"v63\", \"a15\", \"vcc\", \"memory\"); }\n",
          p->stream);
}

/* The source goes through a file because hipcc drops its architecture flag for standard input. */
void *compile_program(program *p, const char *flags) {
    static const char *const compiler[] = {KERNEL_CC, KERNEL_FLAGS};
    char source[] = P_tmpdir "/mxfp4-sim-XXXXXX", object[sizeof source + 3], command[2048];
    fclose(p->stream);
    int file = mkstemp(source);
    bool written = file >= 0 && write(file, p->text, p->bytes) == (ssize_t)p->bytes && close(file) == 0;
    free(p->text);
    snprintf(object, sizeof object, "%s.co", source);
    size_t used = 0;
    for (size_t i = 0; i < COUNT(compiler); i++)
        if (strncmp(compiler[i], "-Rpass", strlen("-Rpass")) != 0)
            used += snprintf(command + used, sizeof command - used, "'%s' ", compiler[i]);
    snprintf(command + used, sizeof command - used, "-w %s %s -o %s", flags, source, object);
    /* NOLINTNEXTLINE(bugprone-command-processor): it is the build's own compiler. */
    void *image = written && system(command) == 0 ? read_whole_file(object) : NULL;
    unlink(source);
    unlink(object);
    return image;
}

sim_module *load_program(program *p, const char *flags) {
    void *image = compile_program(p, flags);
    assert_non_null(image);
    sim_module *module = NULL;
    sim_status status = sim_load(image, 0, &module);
    free(image);
    assert_ran(status);
    return module;
}

buffers new_buffers(void) {
    static uint32_t counting[BUFFER_BYTES / 4];
    for (uint32_t i = 0; i < COUNT(counting); i++)
        counting[i] = i;
    buffers b = {sim_allocate(BUFFER_BYTES, 0), sim_allocate(BUFFER_BYTES, 0)};
    assert_true(sim_write(b.in, counting, sizeof counting));
    return b;
}

void free_buffers(buffers b) {
    assert_true(sim_free(b.in));
    assert_true(sim_free(b.out));
}

uint32_t read_dword(uint64_t address, size_t index) {
    uint32_t value = 0;
    assert_true(sim_read(&value, address + 4 * index, sizeof value));
    return value;
}

sim_status run_kernel(sim_module *module, const char *name, unsigned workgroups, unsigned waves, buffers b,
                      sim_counts *counts) {
    sim_kernel *kernel = sim_find_kernel(module, name);
    assert_non_null(kernel);
    sim_launch launch = {.grid = {workgroups, 1, 1},
                         .block = {64 * waves, 1, 1},
                         .dynamic_lds_bytes = TEST_LDS_BYTES,
                         .arguments = &b,
                         .argument_bytes = sizeof b,
                         .wave_instruction_limit = 100000};
    sim_counts unwanted;
    return sim_run(kernel, &launch, counts ? counts : &unwanted);
}

static bool compiler_is_vetted(void) {
    const char *version = KERNEL_COMPILER_VERSION;
    return !strstr(version, "AMD") &&
           (strstr(version, "clang version 20.") || strstr(version, "clang version 22."));
}

void assert_ran(sim_status status) {
    if (status == SIM_UNKNOWN_INSTRUCTION && !compiler_is_vetted()) {
        print_message("skipped, under %s: %s\n", KERNEL_COMPILER_VERSION, sim_message());
        skip();
    }
    if (status != SIM_OK)
        fail_msg("%s", sim_message());
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" is missing from \"%s\"", part, text);
}
