#include "probe.h"

bool probe_leave_device(int device) {
    (void)device;
    return false;
}

uintptr_t probe_current_device(void) {
    return 0;
}

int64_t probe_free_device_bytes(void) {
    return 0;
}
