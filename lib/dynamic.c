#include "dynamic.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Opens the first of the names that is in FOLDER + SUBFOLDER, where the folder has `length` characters. */
static void *open_in(const char *folder, size_t length, const char *subfolder, const char *const *names,
                     int flags) {
    void *library = NULL;
    for (char path[PATH_MAX]; !library && *names; names++)
        if ((size_t)snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, subfolder, *names) <
            sizeof path)
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    return library;
}

/* The loader would try the system's folders straight after LD_LIBRARY_PATH, and the toolkit belongs between
 * them. */
static void *open_in_toolkit(const char *toolkit, const char *const *names) {
    void *library = NULL;
    for (const char *folder = secure_getenv("LD_LIBRARY_PATH"); !library && folder && *folder;) {
        size_t length = strcspn(folder, ":");
        library = length ? open_in(folder, length, "/", names, 0) : NULL;
        folder += length + (folder[length] == ':');
    }
    return library ? library : open_in(toolkit, strlen(toolkit), "/lib/", names, 0);
}

void *mxfp4_find_library(const char *const *names, const char *toolkit) {
    void *library = open_in("", 0, "", names, RTLD_NOLOAD);
    if (!library && toolkit && *toolkit)
        library = open_in_toolkit(toolkit, names);
    return library ? library : open_in("", 0, "", names, 0);
}

bool mxfp4_bind(void *library, const mxfp4_binding *bindings, size_t count, void *api) {
    for (size_t i = 0; i < count; i++) {
        void *function = library ? dlsym(library, bindings[i].symbol) : NULL;
        if (!function)
            return false;
        memcpy((char *)api + bindings[i].offset, &function, sizeof function);
    }
    return true;
}
