/* Queued work, and the order in which it runs. */
#include <stdlib.h>
#include <string.h>

#include "core/message.h"
#include "runtime.h"

enum { COPY_NANOSECONDS = 2000, BYTES_PER_NANOSECOND = 4000 };

static struct ihipStream_t null_streams[MAX_DEVICES];

void append_work(work_list *list, const work *item) {
    list->items = resize(list->items, list->count + 1, sizeof *item);
    work *copy = &list->items[list->count++];
    size_t bytes = item->launch.argument_bytes;
    *copy = *item;
    copy->launch.arguments = bytes ? memcpy(zeroed(bytes, 1), item->launch.arguments, bytes) : NULL;
}

void clear_work(work_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free((void *)list->items[i].launch.arguments);
    free(list->items);
    *list = (work_list){0};
}

hipError_t resolve_stream(hipStream_t *stream) {
    if (*stream)
        return is_handle(HANDLE_STREAM, *stream) ? hipSuccess : hipErrorInvalidHandle;
    *stream = &null_streams[current_device()];
    (*stream)->device = current_device();
    return hipSuccess;
}

static void run_work(hipStream_t stream, const work *item) {
    if (item->kind == WORK_KERNEL) {
        uint64_t nanoseconds = run_kernel(item);
        stream->hung = nanoseconds == 0;
        stream->nanoseconds += nanoseconds;
    } else if (item->kind == WORK_EVENT) {
        item->event->stream = NULL;
        item->event->reached = true;
        item->event->nanoseconds = stream->nanoseconds;
    } else {
        if (item->kind == WORK_FILL ? !sim_fill(item->destination, item->value, item->bytes)
                                    : !sim_copy(item->destination, item->source, item->bytes))
            kill_device("a graph fills or copies memory that has been freed");
        stream->nanoseconds += COPY_NANOSECONDS + item->bytes / BYTES_PER_NANOSECOND;
    }
}

void drain(hipStream_t stream) {
    for (size_t i = 0; i < stream->queue.count && !stream->hung && device_health() == hipSuccess; i++)
        run_work(stream, &stream->queue.items[i]);
    clear_work(&stream->queue);
}

static void wait_for(hipStream_t stream, hipStream_t earlier) {
    drain(earlier);
    stream->hung |= earlier->hung;
}

/* The null stream and the blocking streams of its device wait for each other. */
static hipError_t order_with_null_stream(hipStream_t stream) {
    hipStream_t null_stream = &null_streams[stream->device];
    if (stream->joins_null_stream)
        wait_for(stream, null_stream);
    for (hipStream_t other = NULL; stream == null_stream && (other = next_handle(HANDLE_STREAM, other));) {
        if (other->device != stream->device || !other->joins_null_stream)
            continue;
        if (forbid_if_capturing(other) != hipSuccess)
            return hipErrorStreamCaptureImplicit;
        wait_for(stream, other);
    }
    return hipSuccess;
}

hipError_t enqueue(hipStream_t stream, const work *item) {
    if (stream->capture) {
        REQUIRE(!stream->capture->invalidated, hipErrorStreamCaptureInvalidated);
        append_work(&stream->capture->nodes, item);
        return hipSuccess;
    }
    TRY(order_with_null_stream(stream));
    append_work(&stream->queue, item);
    return hipSuccess;
}

static hipError_t finish(hipStream_t stream) {
    drain(stream);
    if (stream->hung)
        wait_for_ever();
    return device_health();
}

hipError_t synchronize_stream(hipStream_t stream) {
    TRY(forbid_if_capturing(stream));
    TRY(order_with_null_stream(stream));
    return finish(stream);
}

/* Streams that nothing orders run newest first, which is the order least likely to hide a missing wait. */
static void finish_streams_after(hipStream_t previous, int device) {
    hipStream_t stream = next_handle(HANDLE_STREAM, previous);
    if (!stream)
        return;
    finish_streams_after(stream, device);
    if (stream->device == device)
        (void)finish(stream);
}

hipError_t synchronize_device(int device) {
    finish_streams_after(NULL, device);
    return finish(&null_streams[device]);
}
