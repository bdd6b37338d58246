/* One call of the library with one kernel, on blank operands, as the simulator's clock estimates it. */
#ifndef ESTIMATED_CALL_H
#define ESTIMATED_CALL_H

#include "catalog/family.h"
#include "clock/estimate.h"

enum { MOST_ESTIMATED_LAUNCHES = 256 };

typedef struct {
    const configuration *kernel;
    double ns;
    int launch_count; /* of all slabs; those of the first are described */
    struct {
        uint64_t workgroups, idle_workgroups;
        uint32_t waves, resident;
        launch_estimate estimate;
    } launches[MXFP4_MAX_LAUNCHES];
} estimated_call;

/* The kernel has compiled, and may be the quantiser. For `copies`, see estimate_call. */
estimated_call estimate_kernel(configuration *kernel, const shape *size, unsigned copies);

#endif
