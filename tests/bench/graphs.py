"""Times calls on cold weights: one CUDA graph of back-to-back calls, each on weights that are not in L2."""

import copy
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

DEVICE = "cuda"
COLD_BYTES = 256 << 20
SAMPLE_MICROSECONDS = 1000  # long enough to hide the 2.5 us between two graphs


def copy_count(weight_bytes: int, total_bytes: int = COLD_BYTES) -> int:
    """How many copies of a call's weights are, together, several times the size of the L2 cache."""
    return max(2, -(-total_bytes // weight_bytes))


def copies_of(weights: Any, count: int) -> list[Any]:
    """The weights, and the same at other addresses. They may be any object that holds tensors."""
    return [weights, *(copy.deepcopy(weights) for _ in range(1, count))]


class Graph:
    """Passes over the tuples of arguments, with a call for each.

    The current stream must be other than the default one, and the only one that the process uses: kernels on
    a second stream add 0.3 us to every later launch.
    """

    def __init__(self, call: Callable[..., torch.Tensor], arguments: Sequence[tuple[Any, ...]]) -> None:
        self.memory = call, arguments  # the graph holds addresses alone
        call(*arguments[0])  # compiles and loads kernels, which a capture forbids
        self._capture(call, arguments)
        passes = int(SAMPLE_MICROSECONDS / (self.sample() * self.calls))
        if passes > 1:
            self._capture(call, list(arguments) * passes)

    def _capture(self, call: Callable[..., torch.Tensor], arguments: Sequence[tuple[Any, ...]]) -> None:
        self.graph, self.calls = torch.cuda.CUDAGraph(), len(arguments)
        self.graph.capture_begin()
        try:
            for earlier in arguments[:-1]:
                call(*earlier)
            self.last_output = call(*arguments[-1])
        finally:
            self.graph.capture_end()

    def result(self) -> torch.Tensor:
        """What a replay's last call writes, over a poisoned output."""
        self.last_output.view(torch.uint8).fill_(0xFF)
        self.graph.replay()
        return self.last_output

    def sample(self) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self.graph.replay()  # keeps the GPU busy while the timed replay is launched
        start.record()
        self.graph.replay()
        end.record()
        end.synchronize()
        milliseconds = start.elapsed_time(end)
        time.sleep(2 * milliseconds / 1000)  # without a rest, the power limit would lower the clock
        return 1000 * milliseconds / self.calls


def median_microseconds(graphs: dict[str, Graph], replays: int) -> dict[str, float]:
    """By name. The graphs take turns, so that each meets the same clocks."""
    samples = [{name: graph.sample() for name, graph in graphs.items()} for _ in range(replays)]
    return {name: statistics.median(sample[name] for sample in samples) for name in graphs}
