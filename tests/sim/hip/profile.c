#include "clock/queued.h"
#include "core/message.h"
#include "runtime.h"

sim_profile_queued_function mxfp4_sim_profile_queued;

static sim_status profile_work(const work *item, launch_profile *profile, bool *routes) {
    if (item->kind != WORK_KERNEL)
        return report(SIM_REFUSED, "the clock estimates kernels alone, and the stream holds other work");
    sim_status status = profile_launch(item->function->kernel, &item->launch, profile);
    *routes = *routes && status == SIM_OK && !profile->multiplies;
    return *routes ? sim_run(item->function->kernel, &item->launch, &(sim_counts){0}) : status;
}

int mxfp4_sim_profile_queued(launch_profile *profiles, int capacity, bool routes) {
    __attribute__((cleanup(leave))) hipError_t error = enter(__func__);
    hipStream_t stream = NULL;
    if (error != hipSuccess || resolve_stream(&stream) != hipSuccess)
        return -1;
    int count = (int)stream->queue.count;
    sim_status status =
        count > capacity ? report(SIM_REFUSED, "%d launches are too many to estimate", count) : SIM_OK;
    for (int i = 0; i < count && status == SIM_OK; i++)
        status = profile_work(&stream->queue.items[i], &profiles[i], &routes);
    clear_work(&stream->queue);
    if (status == SIM_OK)
        return count;
    (void)refuse(hipErrorLaunchFailure);
    return -1;
}
