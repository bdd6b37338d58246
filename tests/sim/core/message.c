#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char message[1024];

const char *sim_message(void) {
    return message;
}

sim_status report(sim_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

static void *required(void *block) {
    if (!block) {
        fputs("gfx950 simulator: the host is out of memory\n", stderr);
        abort();
    }
    return block;
}

void *resize(void *block, size_t count, size_t size) {
    return required(realloc(block, count ? count * size : 1));
}

void *zeroed(size_t count, size_t size) {
    return required(calloc(count ? count : 1, size));
}
