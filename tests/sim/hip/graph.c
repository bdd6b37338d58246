/* Stream capture, and graphs. A graph is the list of work that one stream captured. */
#include "runtime.h"

struct hipGraphExec {
    work_list nodes;
};

hipError_t forbid_if_capturing(hipStream_t stream) {
    if (!stream->capture)
        return hipSuccess;
    stream->capture->invalidated = true;
    return hipErrorStreamCaptureUnsupported;
}

hipError_t forbid_during_capture(void) {
    hipError_t error = hipSuccess;
    for (hipStream_t stream = NULL; (stream = next_handle(HANDLE_STREAM, stream));) {
        const struct ihipGraph *graph = stream->capture;
        if (graph && graph->mode != hipStreamCaptureModeRelaxed &&
            (graph->mode == hipStreamCaptureModeGlobal || pthread_equal(graph->thread, pthread_self())))
            error = forbid_if_capturing(stream);
    }
    return error;
}

static void delete_graph(hipGraph_t graph) {
    clear_work(&graph->nodes);
    delete_handle(graph);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    ENTER();
    REQUIRE(stream, hipErrorStreamCaptureUnsupported);
    TRY(resolve_stream(&stream));
    REQUIRE((unsigned)mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
    REQUIRE(!stream->capture, hipErrorIllegalState);
    stream->capture = new_handle(HANDLE_GRAPH, sizeof *stream->capture);
    stream->capture->thread = pthread_self();
    stream->capture->mode = mode;
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph) {
    ENTER();
    TRY(resolve_stream(&stream));
    REQUIRE(pGraph, hipErrorInvalidValue);
    hipGraph_t graph = stream->capture;
    REQUIRE(graph, hipErrorIllegalState);
    REQUIRE(graph->mode == hipStreamCaptureModeRelaxed || pthread_equal(graph->thread, pthread_self()),
            hipErrorStreamCaptureWrongThread);
    stream->capture = NULL;
    *pGraph = graph->invalidated ? NULL : graph;
    if (*pGraph)
        return hipSuccess;
    delete_graph(graph);
    return fail(hipErrorStreamCaptureInvalidated);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus) {
    ENTER();
    TRY(resolve_stream(&stream));
    REQUIRE(pCaptureStatus, hipErrorInvalidValue);
    *pCaptureStatus = !stream->capture               ? hipStreamCaptureStatusNone
                      : stream->capture->invalidated ? hipStreamCaptureStatusInvalidated
                                                     : hipStreamCaptureStatusActive;
    return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *numNodes) {
    ENTER();
    REQUIRE(is_handle(HANDLE_GRAPH, graph) && numNodes, hipErrorInvalidValue);
    for (size_t i = 0; nodes && i < *numNodes; i++)
        nodes[i] = i < graph->nodes.count ? (hipGraphNode_t)&graph->nodes.items[i] : NULL;
    if (!nodes || *numNodes > graph->nodes.count)
        *numNodes = graph->nodes.count;
    return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    ENTER();
    REQUIRE(is_handle(HANDLE_GRAPH, graph), hipErrorInvalidValue);
    delete_graph(graph);
    return hipSuccess;
}

static hipError_t instantiate(hipGraphExec_t *executable, hipGraph_t graph) {
    REQUIRE(executable && is_handle(HANDLE_GRAPH, graph), hipErrorInvalidValue);
    *executable = new_handle(HANDLE_EXECUTABLE, sizeof **executable);
    for (size_t i = 0; i < graph->nodes.count; i++)
        append_work(&(*executable)->nodes, &graph->nodes.items[i]);
    return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t *pGraphExec, hipGraph_t graph, hipGraphNode_t *pErrorNode,
                               char *pLogBuffer, size_t bufferSize) {
    ENTER();
    (void)pErrorNode, (void)pLogBuffer, (void)bufferSize;
    return instantiate(pGraphExec, graph);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *pGraphExec, hipGraph_t graph,
                                        unsigned long long flags) {
    ENTER();
    REQUIRE(flags == 0, hipErrorNotSupported);
    return instantiate(pGraphExec, graph);
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream) {
    ENTER();
    REQUIRE(is_handle(HANDLE_EXECUTABLE, graphExec), hipErrorInvalidValue);
    TRY(resolve_stream(&stream));
    for (size_t i = 0; i < graphExec->nodes.count; i++)
        TRY(enqueue(stream, &graphExec->nodes.items[i]));
    return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec) {
    ENTER();
    REQUIRE(is_handle(HANDLE_EXECUTABLE, graphExec), hipErrorInvalidValue);
    clear_work(&graphExec->nodes);
    delete_handle(graphExec);
    return hipSuccess;
}
