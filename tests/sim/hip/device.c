/* The simulated devices and their properties. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

#define DEVICE_NAME "AMD Instinct MI355X (simulated)"
enum { RUNTIME_VERSION = 70000000, NAME_BYTES = 256 };

static _Thread_local int current;

static int device_count(void) {
    long count = setting("MXFP4_SIM_DEVICES", 1);
    return count < MAX_DEVICES ? (int)count : MAX_DEVICES;
}

int current_device(void) {
    return current;
}

long compute_units(void) {
    long count = setting("MXFP4_SIM_CUS", 256);
    return count ? count : 1;
}

size_t memory_bytes(void) {
    return (size_t)setting("MXFP4_SIM_MEMORY_MIB", 288L << 10) << 20;
}

/* MXFP4_SIM_ARCH lists one for each device. The last serves for the rest. */
static void get_architecture(int device, char name[NAME_BYTES]) {
    const char *list = getenv("MXFP4_SIM_ARCH");
    if (!list || !*list)
        list = "gfx950";
    for (const char *comma; device > 0 && (comma = strchr(list, ',')); device--)
        list = comma + 1;
    snprintf(name, NAME_BYTES, "%.*s:sramecc+:xnack-", (int)strcspn(list, ",:"), list);
}

bool is_gfx950(int device) {
    char name[NAME_BYTES];
    get_architecture(device, name);
    return strncmp(name, "gfx950:", strlen("gfx950:")) == 0;
}

static hipError_t check_device(int device) {
    return device_count() == 0                      ? hipErrorNoDevice
           : device < 0 || device >= device_count() ? hipErrorInvalidDevice
                                                    : hipSuccess;
}

hipError_t hipInit(unsigned int flags) {
    ENTER();
    REQUIRE(flags == 0, hipErrorInvalidValue);
    TRY(check_device(0));
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion) {
    ENTER();
    REQUIRE(runtimeVersion, hipErrorInvalidValue);
    *runtimeVersion = RUNTIME_VERSION;
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
    ENTER();
    REQUIRE(count, hipErrorInvalidValue);
    *count = device_count();
    TRY(check_device(0));
    return hipSuccess;
}

hipError_t hipGetDevice(int *deviceId) {
    ENTER();
    REQUIRE(deviceId, hipErrorInvalidValue);
    TRY(check_device(current));
    *deviceId = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId) {
    ENTER();
    TRY(check_device(deviceId));
    current = deviceId;
    return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device) {
    ENTER();
    TRY(check_device(device));
    REQUIRE(name && len > 0, hipErrorInvalidValue);
    snprintf(name, len, DEVICE_NAME);
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId) {
    ENTER();
    TRY(check_device(deviceId));
    REQUIRE(pi, hipErrorInvalidValue);
    switch (attr) {
    case hipDeviceAttributeMultiprocessorCount: *pi = (int)compute_units(); break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: *pi = SIM_LDS_BYTES; break;
    case hipDeviceAttributeMaxThreadsPerBlock: *pi = SIM_MAX_THREADS; break;
    case hipDeviceAttributeL2CacheSize: *pi = 4 << 20; break;
    case hipDeviceAttributeWarpSize: *pi = 64; break;
    case hipDeviceAttributeClockRate: *pi = 2400000; break;
    default: return fail(hipErrorInvalidValue);
    }
    return hipSuccess;
}

/* A runtime serves two layouts of hipDeviceProp_t, but any one header describes only one: hence the offsets.
 */
typedef struct {
    size_t bytes, memory, wave_size, compute_units, architecture;
} properties_layout;

#define LAYOUT_BEFORE_6 792, 256, 276, 336, 396
#define LAYOUT_SINCE_6 1472, 288, 308, 388, 1160
#define CHECK_OFFSETS(bytes, memory, wave_size, compute_units, architecture)                                 \
    _Static_assert(sizeof(hipDeviceProp_t) == (bytes) &&                                                     \
                       offsetof(hipDeviceProp_t, totalGlobalMem) == (memory) &&                              \
                       offsetof(hipDeviceProp_t, warpSize) == (wave_size) &&                                 \
                       offsetof(hipDeviceProp_t, multiProcessorCount) == (compute_units) &&                  \
                       offsetof(hipDeviceProp_t, gcnArchName) == (architecture),                             \
                   "the layout agrees with the header")
#define CHECK_LAYOUT(layout) CHECK_OFFSETS(layout)

#if HIP_VERSION_MAJOR >= 6
CHECK_LAYOUT(LAYOUT_SINCE_6);
#undef hipGetDeviceProperties
#else
CHECK_LAYOUT(LAYOUT_BEFORE_6);
#endif

static hipError_t describe(char *properties, properties_layout layout, int device) {
    TRY(check_device(device));
    REQUIRE(properties, hipErrorInvalidValue);
    memset(properties, 0, layout.bytes);
    memcpy(properties, DEVICE_NAME, sizeof DEVICE_NAME);
    memcpy(properties + layout.memory, &(size_t){memory_bytes()}, sizeof(size_t));
    memcpy(properties + layout.wave_size, &(int){64}, sizeof(int));
    memcpy(properties + layout.compute_units, &(int){(int)compute_units()}, sizeof(int));
    get_architecture(device, properties + layout.architecture);
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId) {
    ENTER();
    return describe((char *)prop, (properties_layout){LAYOUT_BEFORE_6}, deviceId);
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *prop, int deviceId) {
    ENTER();
    return describe((char *)prop, (properties_layout){LAYOUT_SINCE_6}, deviceId);
}

hipError_t hipDeviceSynchronize(void) {
    ENTER();
    TRY(forbid_during_capture());
    TRY(synchronize_device(current));
    return hipSuccess;
}
