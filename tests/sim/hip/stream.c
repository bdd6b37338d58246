/* Streams and events. */
#include "runtime.h"

static hipError_t create_stream(hipStream_t *stream, unsigned flags) {
    REQUIRE(stream && (flags == hipStreamDefault || flags == hipStreamNonBlocking), hipErrorInvalidValue);
    *stream = new_handle(HANDLE_STREAM, sizeof **stream);
    (*stream)->device = current_device();
    (*stream)->joins_null_stream = flags == hipStreamDefault;
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t *stream) {
    ENTER();
    return create_stream(stream, hipStreamDefault);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags) {
    ENTER();
    return create_stream(stream, flags);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    ENTER();
    REQUIRE(is_handle(HANDLE_STREAM, stream), hipErrorInvalidHandle);
    TRY(synchronize_stream(stream));
    delete_handle(stream);
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    ENTER();
    TRY(resolve_stream(&stream));
    TRY(synchronize_stream(stream));
    return hipSuccess;
}

static hipError_t poll_stream(hipStream_t stream) {
    drain(stream);
    TRY(device_health());
    return stream->hung ? hipErrorNotReady : hipSuccess;
}

hipError_t hipStreamQuery(hipStream_t stream) {
    ENTER();
    TRY(resolve_stream(&stream));
    TRY(forbid_if_capturing(stream));
    return poll_stream(stream);
}

static hipError_t create_event(hipEvent_t *event, unsigned flags) {
    REQUIRE(event, hipErrorInvalidValue);
    *event = new_handle(HANDLE_EVENT, sizeof **event);
    (*event)->device = current_device();
    (*event)->timed = !(flags & hipEventDisableTiming);
    return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t *event) {
    ENTER();
    return create_event(event, hipEventDefault);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    ENTER();
    return create_event(event, flags);
}

/* Runs the stream that the event waits in, if any. True unless it hangs first. */
static bool reach(hipEvent_t event) {
    if (event->stream)
        drain(event->stream);
    return !event->stream;
}

static hipError_t check_event(hipEvent_t event) {
    return !is_handle(HANDLE_EVENT, event) ? hipErrorInvalidHandle
           : event->captured               ? hipErrorCapturedEvent
                                           : hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
    ENTER();
    REQUIRE(is_handle(HANDLE_EVENT, event), hipErrorInvalidHandle);
    reach(event);
    delete_handle(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    ENTER();
    TRY(resolve_stream(&stream));
    REQUIRE(is_handle(HANDLE_EVENT, event) && event->device == stream->device, hipErrorInvalidHandle);
    reach(event);
    event->captured = stream->capture != NULL;
    if (event->captured)
        return hipSuccess;
    TRY(enqueue(stream, &(work){.kind = WORK_EVENT, .event = event}));
    event->stream = stream;
    return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    ENTER();
    TRY(check_event(event));
    if (!reach(event) && device_health() == hipSuccess)
        wait_for_ever();
    TRY(device_health());
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) {
    ENTER();
    TRY(check_event(event));
    bool reached = reach(event);
    TRY(device_health());
    return reached ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) {
    ENTER();
    REQUIRE(ms, hipErrorInvalidValue);
    TRY(check_event(start));
    TRY(check_event(stop));
    REQUIRE(start->timed && stop->timed && start->device == stop->device, hipErrorInvalidHandle);
    REQUIRE(!start->stream && !stop->stream, hipErrorNotReady);
    REQUIRE(start->reached && stop->reached, hipErrorInvalidHandle);
    *ms = (float)((double)(int64_t)(stop->nanoseconds - start->nanoseconds) * 1e-6);
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags) {
    ENTER();
    TRY(resolve_stream(&stream));
    REQUIRE(flags == 0, hipErrorInvalidValue);
    REQUIRE(!stream->capture, hipErrorNotSupported);
    TRY(check_event(event));
    if (!reach(event)) {
        drain(stream);
        stream->hung = true;
    }
    return hipSuccess;
}
