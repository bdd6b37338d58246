/* The part of device.h that is the same on every target. */
#include "device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local char last_error[256];

const char *device_error(void) {
    return last_error;
}

bool device_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return false;
}

void *host_allocate(size_t bytes) {
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        device_fail("no host memory for %zu bytes", bytes);
    return memory;
}

void *device_duplicate(const void *source, size_t bytes) {
    void *memory = device_allocate(bytes);
    if (!memory || device_upload(memory, source, bytes))
        return memory;
    device_free(memory);
    return NULL;
}

bool device_own_stream(void **stream) {
    static _Thread_local void *own;
    bool ok = own || device_stream_create(&own);
    *stream = own;
    return ok;
}

bool device_identify(int index, device_facts *facts) {
    *facts = (device_facts){0};
    mxfp4_runtime *runtime;
    mxfp4_status status = mxfp4_runtime_open(index, &runtime, &facts->info);
    if (status != MXFP4_OK)
        return device_fail("%s device %d: %s", mxfp4_target(), index, mxfp4_status_string(status));
    mxfp4_runtime_close(runtime);
    return true;
}
