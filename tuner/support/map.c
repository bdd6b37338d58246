#include "map.h"

#include "support.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    const char *key;
    void *value;
    char storage[];
} node;

static int compare_nodes(const void *a, const void *b) {
    return strcmp(((const node *)a)->key, ((const node *)b)->key);
}

static node *find(const map *from, const char *key) {
    node **found = tfind(&(node){.key = key}, &from->root, compare_nodes);
    return found ? *found : NULL;
}

void *map_get(const map *from, const char *key) {
    const node *found = find(from, key);
    return found ? found->value : NULL;
}

static node *find_or_add(map *into, const char *key) {
    node *slot = find(into, key);
    if (!slot) {
        size_t bytes = strlen(key) + 1;
        slot = allocate(1, sizeof *slot + bytes);
        slot->key = memcpy(slot->storage, key, bytes);
        if (!tsearch(slot, &into->root, compare_nodes))
            fatal("out of memory");
    }
    return slot;
}

void map_put(map *into, const char *key, void *value) {
    find_or_add(into, key)->value = value;
}

void map_free(map *whole, void (*free_value)(void *)) {
    while (whole->root) {
        node *top = *(node **)whole->root;
        tdelete(top, &whole->root, compare_nodes);
        if (free_value)
            free_value(top->value);
        free(top);
    }
}

const char *keep_string(const char *string) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static map kept;
    pthread_mutex_lock(&lock);
    const char *copy = find_or_add(&kept, string)->key;
    pthread_mutex_unlock(&lock);
    return copy;
}
