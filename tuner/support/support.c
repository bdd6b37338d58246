#include "support.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void print_line(const char *prefix, const char *format, va_list arguments) {
    (void)fflush(stdout);
    flockfile(stderr);
    (void)fputs(prefix, stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    funlockfile(stderr);
}

void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("mxfp4-tune: ", format, arguments);
    va_end(arguments);
    _exit(1); /* other threads are still running, so exit handlers must not */
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

bool refuse(failure *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why->message, sizeof why->message, format, arguments);
    va_end(arguments);
    return false;
}

static void *or_fail(void *memory) {
    if (!memory)
        fatal("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_fail(calloc(count ? count : 1, size));
}

char *copy_string(const char *string) {
    return or_fail(strdup(string));
}

static char *format_list(const char *format, va_list arguments) {
    char *string = NULL;
    return or_fail(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *format_string(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = format_list(format, arguments);
    va_end(arguments);
    return string;
}

void format_into(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
}

void *make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count <= *capacity)
        return items;
    *capacity = count + count / 2 + 4;
    return or_fail(reallocarray(items, *capacity, size));
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

size_t lower_bound(const void *key, const void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *)) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void strings_free(strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}

void text_add(text *out, const char *bytes, size_t count) {
    out->items = make_room(out->items, out->count + count + 1, &out->capacity, 1);
    memcpy(out->items + out->count, bytes, count);
    out->count += count;
    out->items[out->count] = '\0';
}

void text_printf(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = format_list(format, arguments);
    va_end(arguments);
    text_add(out, string, strlen(string));
    free(string);
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

bool parse_integer(const char *digits, uint64_t minimum, uint64_t maximum, uint64_t *value) {
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > 19 || digits[length])
        return false;
    *value = strtoull(digits, NULL, 10);
    return *value >= minimum && *value <= maximum;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *string) {
    return hash_bytes(hash, string, strlen(string) + 1);
}

uint64_t hash_integer(uint64_t hash, uint64_t value) {
    return hash_bytes(hash, &value, sizeof value);
}

/* A thread reads the clock at every tick, so a gap this long means that the process was stopped. That also
 * holds for a frozen container, which gets no signal. */
static const double SHORTEST_PAUSE = 0.5;
static const struct timespec TICK = {.tv_nsec = 100000000};

static void *keep_reading_clock(void *unused) {
    for (;; nanosleep(&TICK, NULL))
        seconds_now();
    return unused;
}

static void read_clock(double *running, double *paused) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static double last_reading, pauses;
    pthread_mutex_lock(&lock);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double reading = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    pthread_t ticker;
    if (last_reading == 0 && pthread_create(&ticker, NULL, keep_reading_clock, NULL) == 0)
        pthread_detach(ticker);
    if (last_reading > 0 && reading - last_reading > SHORTEST_PAUSE)
        pauses += reading - last_reading;
    last_reading = reading;
    *running = reading - pauses;
    *paused = pauses;
    pthread_mutex_unlock(&lock);
}

double seconds_now(void) {
    double running = 0;
    read_clock(&running, &(double){0});
    return running;
}

double seconds_paused(void) {
    double paused = 0;
    read_clock(&(double){0}, &paused);
    return paused;
}
