/* Errors, memory, text and hashing for the whole tuner. Running out of memory ends the program. */
#ifndef TUNER_SUPPORT_H
#define TUNER_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Both write one line to stderr. Workers die with the tuner, and its files are whole at every moment. */
__attribute__((noreturn)) void fatal(const char *format, ...) PRINTF_LIKE(1);
void note(const char *format, ...) PRINTF_LIKE(1);

typedef struct failure {
    char message[1024];
} failure;

/* Returns false, for `return refuse(why, ...)`. */
bool refuse(failure *why, const char *format, ...) PRINTF_LIKE(2);

__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size); /* zeroed */
__attribute__((returns_nonnull)) char *copy_string(const char *string);
__attribute__((returns_nonnull)) char *format_string(const char *format, ...) PRINTF_LIKE(1);

/* Cuts what does not fit. */
void format_into(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* A growing array; zero is the empty one. */
#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
#define APPEND(array, ...)                                                                                   \
    do {                                                                                                     \
        (array)->items = make_room((array)->items, (array)->count + 1, &(array)->capacity,                   \
                                   sizeof(__typeof__(*(array)->items)));                                     \
        (array)->items[(array)->count] = __VA_ARGS__;                                                        \
        (array)->count++;                                                                                    \
    } while (0)
#define SORT(array, compare)                                                                                 \
    sort_items((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)

__attribute__((returns_nonnull)) void *make_room(void *items, size_t count, size_t *capacity, size_t size);
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* The index of the first of the sorted items that is not less than the key. */
size_t lower_bound(const void *key, const void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *));

/* Owns its strings. */
typedef ARRAY_OF(char *) strings;
void strings_free(strings *list);

/* NUL-terminated once anything has been added. */
typedef ARRAY_OF(char) text;
void text_add(text *out, const char *bytes, size_t count);
void text_printf(text *out, const char *format, ...) PRINTF_LIKE(2);

/* The ending of a noun that counts so many. */
const char *plural(size_t count);

/* Plain decimal digits, and nothing else. */
bool parse_integer(const char *digits, uint64_t minimum, uint64_t maximum, uint64_t *value);

/* 64-bit FNV-1a. Results store these hashes, so they may never change. */
#define HASH_START UINT64_C(0xCBF29CE484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);
uint64_t hash_string(uint64_t hash, const char *string);
uint64_t hash_integer(uint64_t hash, uint64_t value);

/* A monotonic clock that stands still while the process is stopped, as by Ctrl-Z or a batch scheduler. */
double seconds_now(void);

/* How long it has stood still so far. */
double seconds_paused(void);

#endif
