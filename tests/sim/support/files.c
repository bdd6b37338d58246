#include "files.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/message.h"

void *read_whole_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long bytes = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *contents = bytes >= 0 && fseek(file, 0, SEEK_SET) == 0 ? zeroed(bytes + 1, 1) : NULL;
    if (contents && fread(contents, 1, bytes, file) != (size_t)bytes) {
        free(contents);
        contents = NULL;
    }
    fclose(file);
    return contents;
}
