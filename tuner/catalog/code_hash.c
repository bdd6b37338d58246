#include "code_hash.h"

#include <elf.h>
#include <string.h>

/* An AMD kernel descriptor, NAME.kd, holds the distance to its code in these bytes. That depends on the size
 * of the symbol table, in which clang puts a hash of the source's path. */
enum { ENTRY_OFFSET_START = 16, ENTRY_OFFSET_END = 24, DESCRIPTOR_BYTES = 64 };

typedef struct elf_file {
    const text *image;
    Elf64_Ehdr header;
    bool damaged; /* something that it points to is not in it */
} elf_file;

static const char *bytes_at(elf_file *file, uint64_t offset, uint64_t count) {
    file->damaged |= offset > file->image->count || count > file->image->count - offset;
    return file->damaged ? NULL : file->image->items + offset;
}

static void read_at(elf_file *file, uint64_t offset, void *into, size_t count) {
    const char *bytes = bytes_at(file, offset, count);
    if (bytes)
        memcpy(into, bytes, count);
}

static Elf64_Shdr section_at(elf_file *file, uint64_t index) {
    Elf64_Shdr section = {0};
    if (index < file->header.e_shnum)
        read_at(file, file->header.e_shoff + index * sizeof section, &section, sizeof section);
    return section;
}

/* The image ends with a NUL, as any text does. */
static const char *string_at(elf_file *file, uint64_t table, uint64_t offset) {
    const char *string = bytes_at(file, section_at(file, table).sh_offset + offset, 1);
    return string ? string : "";
}

static const char *section_name(elf_file *file, const Elf64_Shdr *section) {
    return string_at(file, file->header.e_shstrndx, section->sh_name);
}

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static bool affects_running(elf_file *file, const Elf64_Shdr *section) {
    const char *name = section_name(file, section);
    if (starts_with(name, ".nv.info")) /* a cubin's register counts, parameters and cluster sizes */
        return true;
    if (section->sh_type == SHT_NOTE) /* AMD's counterpart */
        return file->header.e_machine == EM_AMDGPU;
    if (strcmp(name, ".eh_frame") == 0 || strcmp(name, ".relro_padding") == 0)
        return false;
    return section->sh_flags & SHF_ALLOC &&
           (section->sh_type == SHT_PROGBITS || section->sh_type == SHT_NOBITS);
}

/* Where a symbol is; or, if it is not in this file, what it is called. */
static uint64_t hash_symbol(elf_file *file, uint64_t hash, const Elf64_Shdr *table, const Elf64_Sym *symbol) {
    if (symbol->st_shndx == SHN_UNDEF)
        return hash_string(hash, string_at(file, table->sh_link, symbol->st_name));
    Elf64_Shdr home = section_at(file, symbol->st_shndx);
    return hash_integer(hash_string(hash, section_name(file, &home)), symbol->st_value - home.sh_addr);
}

static Elf64_Sym symbol_at(elf_file *file, const Elf64_Shdr *table, uint64_t index) {
    Elf64_Sym symbol = {0};
    read_at(file, table->sh_offset + index * sizeof symbol, &symbol, sizeof symbol);
    return symbol;
}

static uint64_t hash_entry_points(elf_file *file, uint64_t hash, const Elf64_Shdr *table) {
    for (uint64_t i = 0; i < table->sh_size / sizeof(Elf64_Sym) && !file->damaged; i++) {
        Elf64_Sym symbol = symbol_at(file, table, i);
        if (ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
            hash = hash_symbol(file, hash_string(hash, string_at(file, table->sh_link, symbol.st_name)),
                               table, &symbol);
    }
    return hash;
}

static uint64_t hash_relocations(elf_file *file, uint64_t hash, const Elf64_Shdr *section) {
    Elf64_Shdr patched = section_at(file, section->sh_info), table = section_at(file, section->sh_link);
    if (!affects_running(file, &patched))
        return hash;
    size_t size = section->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (uint64_t at = 0; at < section->sh_size && !file->damaged; at += size) {
        Elf64_Rela entry = {0};
        read_at(file, section->sh_offset + at, &entry, size);
        Elf64_Sym symbol = symbol_at(file, &table, ELF64_R_SYM(entry.r_info));
        hash = hash_integer(hash_integer(hash, entry.r_offset), ELF64_R_TYPE(entry.r_info));
        hash = hash_symbol(file, hash_integer(hash, (uint64_t)entry.r_addend), &table, &symbol);
    }
    return hash;
}

static void clear_entry_offsets(elf_file *file, const Elf64_Shdr *table) {
    for (uint64_t i = 0; i < table->sh_size / sizeof(Elf64_Sym) && !file->damaged; i++) {
        Elf64_Sym symbol = symbol_at(file, table, i);
        const char *ending = strrchr(string_at(file, table->sh_link, symbol.st_name), '.');
        Elf64_Shdr home = section_at(file, symbol.st_shndx);
        uint64_t offset = home.sh_offset + symbol.st_value - home.sh_addr;
        if (ending && strcmp(ending, ".kd") == 0 && bytes_at(file, offset, DESCRIPTOR_BYTES))
            memset(file->image->items + offset + ENTRY_OFFSET_START, 0,
                   ENTRY_OFFSET_END - ENTRY_OFFSET_START);
    }
}

static uint64_t hash_contents(elf_file *file, uint64_t hash, const Elf64_Shdr *section) {
    hash = hash_string(hash, section_name(file, section));
    hash = hash_integer(hash_integer(hash, section->sh_size), section->sh_addralign);
    const char *bytes =
        section->sh_type == SHT_NOBITS ? NULL : bytes_at(file, section->sh_offset, section->sh_size);
    return bytes ? hash_bytes(hash, bytes, section->sh_size) : hash;
}

bool hash_machine_code(text *image, uint64_t *hash, failure *why) {
    elf_file file = {.image = image};
    read_at(&file, 0, &file.header, sizeof file.header);
    if (memcmp(file.header.e_ident, ELFMAG, SELFMAG) != 0 || file.header.e_ident[EI_CLASS] != ELFCLASS64)
        return refuse(why, "the compiler's output is not a 64-bit ELF file");
    for (uint64_t i = 0; i < file.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&file, i);
        if (section.sh_type == SHT_DYNSYM)
            clear_entry_offsets(&file, &section);
    }
    *hash = hash_integer(HASH_START, (uint64_t)file.header.e_machine << 32 | file.header.e_flags);
    for (uint64_t i = 0; i < file.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&file, i);
        if (section.sh_type == SHT_SYMTAB)
            *hash = hash_entry_points(&file, *hash, &section);
        else if (section.sh_type == SHT_RELA || section.sh_type == SHT_REL)
            *hash = hash_relocations(&file, *hash, &section);
        else if (affects_running(&file, &section))
            *hash = hash_contents(&file, *hash, &section);
    }
    return !file.damaged || refuse(why, "the compiler's output is a damaged ELF file");
}
