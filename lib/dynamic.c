#include "dynamic.h"

#include <dlfcn.h>
#include <string.h>

void *mxfp4_find_library(const char *const *names) {
    const int searches[] = {RTLD_NOLOAD, 0};
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        for (const char *const *name = names; *name; name++) {
            void *library = dlopen(*name, RTLD_NOW | RTLD_LOCAL | searches[i]);
            if (library)
                return library;
        }
    return NULL;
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
