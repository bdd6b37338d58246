/* Allocation, copies and fills. */
#include <string.h>

#include "runtime.h"

static size_t free_bytes(void) {
    size_t used = sim_allocated_bytes(current_device());
    return used < memory_bytes() ? memory_bytes() - used : 0;
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) {
    ENTER();
    REQUIRE(free && total, hipErrorInvalidValue);
    *free = free_bytes();
    *total = memory_bytes();
    return hipSuccess;
}

hipError_t hipMalloc(void **ptr, size_t size) {
    ENTER();
    REQUIRE(ptr, hipErrorInvalidValue);
    TRY(forbid_during_capture());
    uint64_t address = size <= free_bytes() ? sim_allocate(size, current_device()) : 0;
    memcpy((void *)ptr, &address, sizeof address);
    REQUIRE(address || size == 0, hipErrorOutOfMemory);
    return hipSuccess;
}

hipError_t hipFree(void *ptr) {
    ENTER();
    if (!ptr)
        return hipSuccess;
    TRY(forbid_during_capture());
    int device = sim_device_of((uintptr_t)ptr, 1);
    REQUIRE(device >= 0, hipErrorInvalidValue);
    TRY(synchronize_device(device));
    REQUIRE(sim_free((uintptr_t)ptr), hipErrorInvalidValue);
    return hipSuccess;
}

/* Host memory counts as pageable, so a copy that involves it has finished when the call returns. */
static hipError_t copy(void *destination, const void *source, size_t bytes, hipMemcpyKind kind,
                       hipStream_t stream) {
    TRY(resolve_stream(&stream));
    if (bytes == 0)
        return hipSuccess;
    uint64_t to = (uintptr_t)destination, from = (uintptr_t)source;
    bool to_device = sim_device_of(to, 1) >= 0, from_device = sim_device_of(from, 1) >= 0;
    REQUIRE(to && from && sim_is_device_address(to) == to_device &&
                sim_is_device_address(from) == from_device,
            hipErrorInvalidValue);
    REQUIRE((!to_device || sim_device_of(to, bytes) >= 0) &&
                (!from_device || sim_device_of(from, bytes) >= 0),
            hipErrorInvalidValue);
    hipMemcpyKind actual = from_device ? to_device ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost
                           : to_device ? hipMemcpyHostToDevice
                                       : hipMemcpyHostToHost;
    REQUIRE(kind == actual || kind == hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
    if (actual == hipMemcpyDeviceToDevice) {
        TRY(enqueue(stream, &(work){.kind = WORK_COPY, .destination = to, .source = from, .bytes = bytes}));
        return hipSuccess;
    }
    TRY(synchronize_stream(stream));
    if (to_device)
        sim_write(to, source, bytes);
    else if (from_device)
        sim_read(destination, from, bytes);
    else
        memmove(destination, source, bytes);
    return hipSuccess;
}

hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind) {
    ENTER();
    TRY(forbid_during_capture());
    return copy(dst, src, sizeBytes, kind, NULL);
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    ENTER();
    return copy(dst, src, sizeBytes, kind, stream);
}

static hipError_t fill(void *destination, int value, size_t bytes, hipStream_t stream) {
    TRY(resolve_stream(&stream));
    if (bytes == 0)
        return hipSuccess;
    work item = {.kind = WORK_FILL, .destination = (uintptr_t)destination, .value = value, .bytes = bytes};
    REQUIRE(sim_device_of(item.destination, bytes) >= 0, hipErrorInvalidValue);
    TRY(enqueue(stream, &item));
    return hipSuccess;
}

/* Like the real one, it does not wait. */
hipError_t hipMemset(void *dst, int value, size_t sizeBytes) {
    ENTER();
    TRY(forbid_during_capture());
    return fill(dst, value, sizeBytes, NULL);
}

hipError_t hipMemsetAsync(void *dst, int value, size_t sizeBytes, hipStream_t stream) {
    ENTER();
    return fill(dst, value, sizeBytes, stream);
}
