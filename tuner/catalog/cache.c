#include "cache.h"

#include "code_hash.h"
#include "compiler.h"
#include "support/csv.h"
#include "support/system.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_ENDING ".log"
#define HASH_ENDING ".hash"

enum { FILE_MIB = 256 };

static char *folder;

static void make_cache_folder(void) {
    const char *chosen = getenv("MXFP4_CACHE");
    char *path = chosen && *chosen ? copy_string(chosen) : beside_executable("../cache");
    make_folders(path);
    folder = realpath(path, NULL);
    if (!folder)
        fatal("cannot use %s as the cache: %s", path, strerror(errno));
    free(path);
}

const char *cache_folder(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_cache_folder);
    return folder;
}

char *cache_path(const configuration *kernel) {
    uint64_t key = hash_integer(compiler_hash(), kernel->source_hash);
    return format_string("%s/%s-%016llx.o", cache_folder(), kernel->name, (unsigned long long)key);
}

/* The hash is written last, so whoever finds it finds the rest. */
bool cache_has(const char *path) {
    char *hash_path = format_string("%s" HASH_ENDING, path);
    bool present = file_exists(hash_path) && file_exists(path);
    free(hash_path);
    return present;
}

static void write_part(const char *path, const char *ending, const text *contents) {
    char *part = format_string("%s%s", path, ending);
    replace_file(part, contents);
    free(part);
}

static text read_part(const char *path, const char *ending) {
    char *part = format_string("%s%s", path, ending);
    text contents = {0};
    failure why;
    if (!read_file(part, (size_t)FILE_MIB << 20, &contents, &why))
        fatal("%s; the cache is damaged, so delete %s", why.message, cache_folder());
    free(part);
    return contents;
}

text cached_compiler_output(const char *path) {
    return read_part(path, LOG_ENDING);
}

uint64_t cached_code_hash(const char *path) {
    text digits = read_part(path, HASH_ENDING);
    uint64_t hash = 0;
    if (!parse_hash(digits.items, &hash))
        fatal("%s" HASH_ENDING " holds no hash; the cache is damaged, so delete %s", path, cache_folder());
    free(digits.items);
    return hash;
}

static void publish(const char *temporary, const char *path) {
    if (rename(temporary, path) != 0)
        fatal("cannot write %s: %s", path, strerror(errno));
}

static bool link_loadable(const char *object, const char *path, text *output, failure *why) {
    char *loadable = format_string("%s" LOADABLE_ENDING, path), *temporary = temporary_name(loadable);
    const char *const words[] = {"-shared", "-o", temporary, object, "-lm"};
    strings command = host_compiler_command();
    for (size_t i = 0; i < COUNT_OF(words); i++)
        APPEND(&command, copy_string(words[i]));
    bool linked = run_command(&command, output, why);
    if (linked)
        publish(temporary, loadable);
    strings_free(&command);
    free(temporary);
    free(loadable);
    return linked;
}

/* It takes two failures to blame a candidate. Ctrl-C may end a compiler before the tuner has seen the signal,
 * but ends a second one only afterwards. */
static bool run_compiler(const strings *command, const char *object, const char *path, text *output,
                         failure *why) {
    for (int attempt = 0; attempt < 2; attempt++) {
        output->count = 0;
        if (run_command(command, output, why) &&
            (!target_is_host() || link_loadable(object, path, output, why)))
            return true;
    }
    return false;
}

static strings list_files(const char *scratch) {
    strings files = {0};
    DIR *listing = opendir(scratch);
    if (!listing)
        fatal("cannot read %s: %s", scratch, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            APPEND(&files, format_string("%s/%s", scratch, entry->d_name));
    closedir(listing);
    return files;
}

/* nvcc's fatbin is compressed, so its machine code is read from the cubin that it was made of. */
static bool hash_compiled(const strings *files, const char *object, uint64_t *hash, failure *why) {
    const char *elf = object;
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(strrchr(files->items[i], '.'), ".cubin") == 0)
            elf = files->items[i];
    text image = {0};
    bool hashed = read_file(elf, (size_t)FILE_MIB << 20, &image, why) && hash_machine_code(&image, hash, why);
    free(image.items);
    return hashed;
}

bool cache_compile(strings *command, const char *path, text *output, failure *why) {
    char *scratch = temporary_name(path), *object = format_string("%s/kernel.o", scratch);
    make_folders(scratch);
    if (strcmp(target_name(), "sm_90") == 0) {
        APPEND(command, copy_string("--keep"));
        APPEND(command, format_string("--keep-dir=%s", scratch));
    }
    APPEND(command, copy_string("-o"));
    APPEND(command, copy_string(object));
    bool made = run_compiler(command, object, path, output, why);
    strings files = list_files(scratch);
    uint64_t hash = 0;
    made = made && hash_compiled(&files, object, &hash, why);
    if (made) {
        text digits = {0};
        text_printf(&digits, "%016llx", (unsigned long long)hash);
        write_part(path, LOG_ENDING, output);
        publish(object, path);
        write_part(path, HASH_ENDING, &digits);
        free(digits.items);
    }
    for (size_t i = 0; i < files.count; i++)
        unlink(files.items[i]);
    rmdir(scratch);
    if (!made && strstr(output->items, strerror(ENOSPC)))
        fatal("cannot compile into %s: %s", cache_folder(), strerror(ENOSPC));
    strings_free(&files);
    free(object);
    free(scratch);
    return made;
}
