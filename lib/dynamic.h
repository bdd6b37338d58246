/* Finds a GPU runtime when it is first needed, so that nothing links against one. */
#ifndef MXFP4_DYNAMIC_H
#define MXFP4_DYNAMIC_H

#include <stdbool.h>
#include <stddef.h>

/* With a list macro of function names, these declare a struct `api` of pointers, typed by the vendor's
 * header, and the bindings that fill it. A name that the header redefines binds to its versioned symbol. */
#define DYNAMIC_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define DYNAMIC_QUOTE(name) #name
#define DYNAMIC_BINDING(name) {DYNAMIC_QUOTE(name), offsetof(struct api, name)},

typedef struct mxfp4_binding {
    const char *symbol;
    size_t offset;
} mxfp4_binding;

/* Prefers a library that the process has loaded already: a second copy would know none of the caller's
 * streams or memory. Then come LD_LIBRARY_PATH, TOOLKIT/lib and the system's folders. `names` ends with NULL,
 * and `toolkit` may be NULL. The library is never unloaded. */
void *mxfp4_find_library(const char *const *names, const char *toolkit);

bool mxfp4_bind(void *library, const mxfp4_binding *bindings, size_t count, void *api);

#endif
