/* Pointers by name, on the C library's balanced tree. Zero is the empty map. It copies its keys. */
#ifndef TUNER_MAP_H
#define TUNER_MAP_H

typedef struct map {
    void *root;
} map;

void *map_get(const map *from, const char *key); /* NULL where there is none */
void map_put(map *into, const char *key, void *value);

/* `free_value` may be NULL. */
void map_free(map *whole, void (*free_value)(void *));

/* One copy of each string, which lasts as long as the program. Any thread may call it. */
const char *keep_string(const char *string);

#endif
