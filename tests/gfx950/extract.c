/* extract FOLDER: writes each code object that the archive embeds to FOLDER/NAME.co. */
#include "table.h"

#include <elf.h>
#include <stdio.h>

static bool write_code(const char *folder, const mxfp4_kernel *kernel) {
    const Elf64_Ehdr *header = kernel->code; /* the section headers come last */
    size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.co", folder, kernel->name);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(header, 1, bytes, file) == bytes;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        perror(path);
    return written;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: extract FOLDER\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < mxfp4_builtin_table.kernel_count; i++)
        if (!write_code(argv[1], &mxfp4_builtin_table.kernels[i]))
            return 1;
    return 0;
}
