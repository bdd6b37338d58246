"""Times calls on cold weights: one CUDA graph of back-to-back calls, each on its own copy of them."""

import statistics

import torch

COLD_BYTES = 256 << 20


def cold_copies(*tensors):
    """Copies of a call's weights that together are several times the size of the L2 cache."""
    count = max(2, -(-COLD_BYTES // sum(tensor.nbytes for tensor in tensors)))
    stacks = [tensor.expand(count, *tensor.shape).contiguous().unbind() for tensor in tensors]
    return list(zip(*stacks, strict=True))


class Graph:
    """Needs a current stream other than the default one, and a call that has run before."""

    def __init__(self, call, copies):
        self.graph, self.calls = torch.cuda.CUDAGraph(), len(copies)
        self.memory = call, copies  # the graph holds addresses alone
        self.graph.capture_begin()
        for copy in copies:
            call(*copy)
        self.graph.capture_end()

    def sample(self):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self.graph.replay()  # keeps the GPU busy while the timed replay is launched
        start.record()
        self.graph.replay()
        end.record()
        end.synchronize()
        return 1000 * start.elapsed_time(end) / self.calls


def median_microseconds(graphs, replays):
    """By name. The graphs take turns, so that each meets the same clocks."""
    samples = [{name: graph.sample() for name, graph in graphs.items()} for _ in range(replays)]
    return {name: statistics.median(sample[name] for sample in samples) for name in graphs}
