/* A libcuda.so.1 over the emulator, for one thread. Its modules are what the nvcc beside this file makes:
 * shared objects for the host. It refuses to capture or time anything, since its times would mean nothing. */
#include "machine.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <deque>
#include <dlfcn.h>
#include <elf.h>
#include <map>
#include <span>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

struct CUfunc_st {
    emulator::entry_point entry;
    unsigned shared_limit;
    bool first; /* of its module, and so of its call */
};

struct CUmod_st {
    int file; /* open while loaded, so that no other module gets its path */
    void *library;
    std::deque<CUfunc_st> functions;
};

struct CUctx_st {};

/* So few that a persistent workgroup meets several tiles in a small case. They come in pairs. */
constexpr int MULTIPROCESSORS = 4;

static CUctx_st primary_context;
static CUcontext current_context;
static std::map<uintptr_t, size_t> allocations;

void emulator::check_allocated(const void *address, unsigned bytes, unsigned alignment) {
    auto first = (uintptr_t)address;
    auto after = allocations.upper_bound(first);
    if (after == allocations.begin() || first + bytes > std::prev(after)->first + std::prev(after)->second)
        fault("a read lies outside every allocation");
    if (first % alignment)
        fault("a read is misaligned");
}

static void *host_address(CUdeviceptr address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

template <typename T> static CUresult answer(T *result, T value) {
    *result = value;
    return CUDA_SUCCESS;
}

#define ALWAYS(status, function, ...)                                                                        \
    CUresult function(__VA_ARGS__) {                                                                         \
        return status;                                                                                       \
    }
ALWAYS(CUDA_SUCCESS, cuInit, unsigned)
ALWAYS(CUDA_SUCCESS, cuDevicePrimaryCtxRelease, CUdevice)
ALWAYS(CUDA_SUCCESS, cuStreamCreate, CUstream *, unsigned)
ALWAYS(CUDA_SUCCESS, cuStreamDestroy, CUstream)
ALWAYS(CUDA_SUCCESS, cuStreamSynchronize, CUstream)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuStreamBeginCapture, CUstream, CUstreamCaptureMode)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuStreamEndCapture, CUstream, CUgraph *)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuGraphInstantiateWithFlags, CUgraphExec *, CUgraph, unsigned long long)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuGraphLaunch, CUgraphExec, CUstream)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuGraphDestroy, CUgraph)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuGraphExecDestroy, CUgraphExec)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuEventCreate, CUevent *, unsigned)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuEventRecord, CUevent, CUstream)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuEventSynchronize, CUevent)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuEventElapsedTime, float *, CUevent, CUevent)
ALWAYS(CUDA_ERROR_NOT_SUPPORTED, cuEventDestroy, CUevent)

CUresult cuDriverGetVersion(int *version) {
    return answer(version, CUDA_VERSION);
}
CUresult cuGetErrorString(CUresult, const char **text) {
    return answer(text, "the emulator does not do this");
}
CUresult cuDeviceGetCount(int *count) {
    return answer(count, 1);
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return ordinal ? CUDA_ERROR_INVALID_DEVICE : answer(device, 0);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
    return answer(context, &primary_context);
}
CUresult cuCtxGetCurrent(CUcontext *context) {
    return answer(context, current_context);
}
CUresult cuCtxSetCurrent(CUcontext context) {
    return answer(&current_context, context);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice) {
    snprintf(name, length, "emulated sm_90");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return answer(value, MULTIPROCESSORS);
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return answer(value, 50 << 20);
    default: return CUDA_ERROR_NOT_SUPPORTED;
    }
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    void *memory = nullptr;
    if (posix_memalign(&memory, 256, bytes) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    allocations[(uintptr_t)memory] = bytes;
    return answer(address, (CUdeviceptr)memory);
}

CUresult cuMemFree(CUdeviceptr address) {
    allocations.erase(address);
    free(host_address(address));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
    memcpy(host_address(to), host_address(from), bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream) {
    memset(host_address(to), byte, bytes);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    auto bytes = (ssize_t)(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize);
    int file = memfd_create("kernel", MFD_CLOEXEC);
    std::string path = "/proc/self/fd/" + std::to_string(file);
    void *library = write(file, image, bytes) == bytes ? dlopen(path.c_str(), RTLD_NOW) : nullptr;
    return library ? answer(module, new CUmod_st{file, library, {}}) : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule module) {
    dlclose(module->library);
    close(module->file);
    delete module;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    const auto *entry = (const emulator::entry_point *)dlsym(module->library, name);
    if (!entry)
        return CUDA_ERROR_NOT_FOUND;
    module->functions.push_back({*entry, 48 << 10, module->functions.empty()});
    return answer(function, &module->functions.back());
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
    if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return CUDA_SUCCESS;
    return value > 227 << 10 ? CUDA_ERROR_INVALID_VALUE : answer(&function->shared_limit, (unsigned)value);
}

/* The allocation that a call's workspace lies in; empty where it has none. */
static std::span<const unsigned char> workspace_of(CUfunction function, const void *args) {
    if (function->entry.workspace_offset < 0)
        return {};
    uintptr_t address;
    memcpy(&address, (const char *)args + function->entry.workspace_offset, sizeof address);
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin() || address >= std::prev(after)->first + std::prev(after)->second)
        return {};
    return {(const unsigned char *)host_address(std::prev(after)->first), std::prev(after)->second};
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **) {
    if (!current_context)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (config->sharedMemBytes > function->shared_limit || config->gridDimZ != 1)
        return CUDA_ERROR_INVALID_VALUE;
    static std::vector<unsigned char> settled;
    std::span<const unsigned char> workspace = workspace_of(function, parameters[0]);
    std::vector<unsigned char> before(workspace.begin(), workspace.end());
    emulator::unfinished_writes unfinished = {};
    if (config->numAttrs)
        unfinished = {function->first, workspace.data(), settled.data(),
                      function->first ? 0 : settled.size()};
    bool started_next_early =
        emulator::run({function->entry, parameters[0], config->gridDimX, config->gridDimY, config->blockDimX,
                       config->sharedMemBytes, unfinished});
    if (!started_next_early || !config->numAttrs)
        settled = before;
    return CUDA_SUCCESS;
}
