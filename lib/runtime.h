/* What the library needs of a target. Each has one runtime_TARGET.c. */
#ifndef MXFP4_RUNTIME_H
#define MXFP4_RUNTIME_H

#include "abi.h"
#include "table.h"

typedef struct mxfp4_runtime mxfp4_runtime;

typedef struct mxfp4_device_info {
    char name[256];
    uint32_t compute_units;                     /* on the cpu target, its threads */
    void (*use_openmp)(mxfp4_runtime *runtime); /* set by the cpu target alone */
} mxfp4_device_info;

typedef struct mxfp4_module {
    void *handle;
    void *functions[MXFP4_MAX_LAUNCHES];
} mxfp4_module;

/* The GPU targets' runtime library, as a dlopen handle; NULL where there is none. */
void *mxfp4_runtime_library(void);

/* None of these changes the calling thread's current device. */
mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info);
void mxfp4_runtime_close(mxfp4_runtime *runtime);

/* Unload the module even where loading failed. */
mxfp4_status mxfp4_runtime_load(mxfp4_runtime *runtime, const mxfp4_kernel *kernel, mxfp4_module *module);
void mxfp4_runtime_unload(mxfp4_runtime *runtime, mxfp4_module *module);

bool mxfp4_runtime_can_launch(const mxfp4_launch *launch, const uint64_t grid[3]);

/* `args` is the struct that the kernel takes by value. */
mxfp4_status mxfp4_runtime_launch(mxfp4_runtime *runtime, void *function, const mxfp4_launch *launch,
                                  const uint64_t grid[3], const void *args, size_t args_bytes, void *stream);

#endif
