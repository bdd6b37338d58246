#include "module.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "message.h"

enum { MACHINE_AMDGPU = 224, FLAGS_MACHINE = 0xFF, FLAGS_GFX950 = 0x4F, NOTE_METADATA = 32 };

static uint64_t read_u64(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* The gfx950 entry of a Clang offload bundle (NULL if it has none), or the image itself if it is no bundle.
 */
static const uint8_t *unbundle(const uint8_t *image) {
    static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
    if (strncmp((const char *)image, magic, strlen(magic)) != 0)
        return image;
    const uint8_t *entry = image + strlen(magic) + 8;
    for (uint64_t left = read_u64(entry - 8); left; left--) {
        uint64_t name_bytes = read_u64(entry + 16);
        if (memmem(entry + 24, name_bytes, "gfx950", strlen("gfx950")))
            return image + read_u64(entry);
        entry += 24 + name_bytes;
    }
    return NULL;
}

static const Elf64_Ehdr *header_of(const sim_module *module) {
    return (const Elf64_Ehdr *)module->elf;
}

static const Elf64_Shdr *section_of(const sim_module *module, size_t index) {
    return (const Elf64_Shdr *)(module->elf + header_of(module)->e_shoff) + index;
}

static bool sections_fit(const sim_module *module) {
    for (size_t i = 0; i < header_of(module)->e_shnum; i++) {
        const Elf64_Shdr *section = section_of(module, i);
        if (section->sh_type != SHT_NOBITS && section->sh_offset + section->sh_size > module->elf_bytes)
            return false;
    }
    return true;
}

static uint64_t end_of_code(const sim_module *module, uint64_t entry) {
    for (size_t i = 0; i < header_of(module)->e_shnum; i++) {
        const Elf64_Shdr *section = section_of(module, i);
        if (section->sh_flags & SHF_EXECINSTR && entry - section->sh_addr < section->sh_size)
            return section->sh_addr + section->sh_size;
    }
    return entry;
}

static void add_kernel(sim_module *module, const Elf64_Sym *symbol, const char *name, size_t name_bytes) {
    const Elf64_Shdr *section = section_of(module, symbol->st_shndx);
    sim_kernel kernel = {.module = module};
    const kernel_descriptor *descriptor = &kernel.descriptor;
    memcpy(&kernel.descriptor, module->elf + section->sh_offset + (symbol->st_value - section->sh_addr),
           sizeof kernel.descriptor);
    kernel.entry = symbol->st_value + descriptor->entry_offset;
    kernel.end = end_of_code(module, kernel.entry);
    unsigned registers = ((descriptor->rsrc1 & 63) + 1) * 8;
    kernel.vgprs = ((descriptor->rsrc3 & 63) + 1) * 4;
    kernel.agprs = registers > kernel.vgprs ? registers - kernel.vgprs : 0;
    kernel.info = (sim_kernel_info){.name = memcpy(zeroed(name_bytes + 1, 1), name, name_bytes),
                                    .max_threads = SIM_MAX_THREADS,
                                    .lds_bytes = descriptor->lds_bytes,
                                    .scratch_bytes = descriptor->scratch_bytes,
                                    .registers = registers};
    module->kernels = resize(module->kernels, module->kernel_count + 1, sizeof kernel);
    module->kernels[module->kernel_count++] = kernel;
}

static void find_kernels(sim_module *module, const Elf64_Shdr *table) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(module->elf + table->sh_offset);
    const char *names = (const char *)module->elf + section_of(module, table->sh_link)->sh_offset;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = names + symbols[i].st_name;
        size_t length = strlen(name);
        if (length > 3 && strcmp(name + length - 3, ".kd") == 0)
            add_kernel(module, &symbols[i], name, length - 3);
    }
    for (sim_kernel *kernel = module->kernels; kernel < module->kernels + module->kernel_count; kernel++)
        for (size_t i = 0; i < module->kernel_count; i++)
            if (module->kernels[i].entry > kernel->entry && module->kernels[i].entry < kernel->end)
                kernel->end = module->kernels[i].entry;
}

static bool read_notes(sim_module *module, const Elf64_Shdr *section) {
    const uint8_t *at = module->elf + section->sh_offset, *end = at + section->sh_size;
    while (at + sizeof(Elf64_Nhdr) <= end) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        const uint8_t *body = at + sizeof *note + ((note->n_namesz + 3) & ~3U);
        at = body + ((note->n_descsz + 3) & ~3U);
        if (at > end || (note->n_type == NOTE_METADATA && !read_metadata(module, body, note->n_descsz)))
            return false;
    }
    return true;
}

static bool copy_to_device(sim_module *module) {
    uint64_t bytes = 1;
    for (size_t i = 0; i < header_of(module)->e_shnum; i++) {
        const Elf64_Shdr *section = section_of(module, i);
        if (section->sh_flags & SHF_ALLOC && section->sh_addr + section->sh_size > bytes)
            bytes = section->sh_addr + section->sh_size;
    }
    module->address = sim_allocate(bytes, module->device);
    for (size_t i = 0; i < header_of(module)->e_shnum; i++) {
        const Elf64_Shdr *section = section_of(module, i);
        if (section->sh_type == SHT_PROGBITS &&
            (section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
            sim_write(module->address + section->sh_addr, module->elf + section->sh_offset, section->sh_size);
    }
    return module->address != 0;
}

static bool read_sections(sim_module *module) {
    size_t count = header_of(module)->e_shnum;
    if (!sections_fit(module))
        return false;
    for (size_t i = 0; i < count; i++)
        if (section_of(module, i)->sh_type == SHT_DYNSYM)
            find_kernels(module, section_of(module, i));
    for (size_t i = 0; i < count; i++)
        if (section_of(module, i)->sh_type == SHT_NOTE && !read_notes(module, section_of(module, i)))
            return false;
    return copy_to_device(module);
}

sim_status sim_load(const void *image, int device, sim_module **loaded) {
    const uint8_t *elf = unbundle(image);
    if (!elf)
        return report(SIM_REFUSED, "the offload bundle has no gfx950 code");
    if (strncmp((const char *)elf, ELFMAG, SELFMAG) != 0)
        return report(SIM_REFUSED, "the image is neither ELF nor an uncompressed offload bundle");
    Elf64_Ehdr header;
    memcpy(&header, elf, sizeof header);
    if (header.e_machine != MACHINE_AMDGPU || (header.e_flags & FLAGS_MACHINE) != FLAGS_GFX950)
        return report(SIM_REFUSED, "the code object is not for gfx950");
    if (header.e_type != ET_DYN)
        return report(SIM_REFUSED, "the code object is not linked");

    sim_module *module = zeroed(1, sizeof *module);
    module->device = device;
    module->elf_bytes = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
    module->elf = memcpy(zeroed(module->elf_bytes, 1), elf, module->elf_bytes);
    if (!read_sections(module)) {
        sim_unload(module);
        return report(SIM_REFUSED, "the code object is damaged");
    }
    *loaded = module;
    return SIM_OK;
}

void sim_unload(sim_module *module) {
    for (size_t i = 0; i < module->kernel_count; i++) {
        sim_kernel *kernel = &module->kernels[i];
        forget_launches(kernel);
        free(kernel->code);
        free((void *)kernel->info.name);
    }
    sim_free(module->address);
    free(module->kernels);
    free(module->listing);
    free(module->elf);
    free(module);
}

sim_kernel *sim_find_kernel(sim_module *module, const char *name) {
    for (size_t i = 0; i < module->kernel_count; i++)
        if (!name || strcmp(module->kernels[i].info.name, name) == 0)
            return &module->kernels[i];
    return NULL;
}

const sim_kernel_info *sim_describe(const sim_kernel *kernel) {
    return &kernel->info;
}
