/* Device memory and error handling for the examples. */
#ifndef EXAMPLES_DEVICE_H
#define EXAMPLES_DEVICE_H

#include <mxfp4.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(USE_HIP)
#include <hip/hip_runtime_api.h>
#define ALLOCATE(pointer, bytes) (hipMalloc(pointer, bytes) == hipSuccess)
#define COPY(to, from, bytes) (hipMemcpy(to, from, bytes, hipMemcpyDefault) == hipSuccess)
#elif defined(USE_CUDA)
#include <cuda_runtime_api.h>
#define ALLOCATE(pointer, bytes) (cudaMalloc(pointer, bytes) == cudaSuccess)
#define COPY(to, from, bytes) (cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess)
#else
#define ALLOCATE(pointer, bytes) ((*(pointer) = malloc(bytes)) != NULL)
#define COPY(to, from, bytes) (memcpy(to, from, bytes) != NULL)
#endif

static void require(int condition, const char *failure) {
    if (!condition) {
        fprintf(stderr, "error: %s\n", failure);
        exit(1);
    }
}

static void check(mxfp4_status status) {
    require(status == MXFP4_OK, mxfp4_status_string(status));
}

static void *to_device(const void *host, size_t bytes) {
    void *device;
    require(ALLOCATE(&device, bytes + 1) && (!host || COPY(device, host, bytes)), "no device memory");
    return device;
}

#endif
