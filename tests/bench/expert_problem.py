"""An expert layer to time: its weights, a routing for each call, and the checks of its result."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from contender import WrongResultError, require_near
from graphs import COLD_BYTES, DEVICE, copies_of, copy_count
from mx_values import Weights, dequantized, random_weights, rounded


class LayerSize(NamedTuple):
    experts: int
    top_k: int
    hidden: int
    intermediate: int


LAYERS = {"gpt-oss-120b": LayerSize(128, 4, 2880, 2880), "deepseek-tp8": LayerSize(256, 8, 7168, 256)}
TOKENS = [1, 4, 16, 64, 256, 1024, 8192]
# An expert's popularity falls as this power of its rank.
ROUTINGS = {"uniform": 0.0, "skewed": 1.01}
SAMPLED_TOKENS = 8
# Of a token's length. Ours is held to a reference that quantises alike, where a value of h near a tie may
# still round the other way. A peer quantises in its own way, so its reference does not.
OUR_LIMITS = {None: 0.01, "mxfp8": 0.035, "mxfp4": 0.1}
PEER_LIMITS = {"bf16": 0.02, "fp8": 0.1}


class Routing(NamedTuple):
    ids: torch.Tensor  # int32 [tokens, top_k]
    weights: torch.Tensor  # fp32 [tokens, top_k]
    chosen: torch.Tensor  # int32: the ids without repeats, for the read floor alone


class Layer:
    """Weights as a checkpoint holds them, with the gate's rows before up's. It has no biases."""

    def __init__(self, name: str, size: LayerSize, cold: bool) -> None:
        torch.manual_seed(0)
        self.name, self.size, self._prepared = name, size, {}
        self.gate_up = self._random_experts(2 * size.intermediate, size.hidden)
        self.down = self._random_experts(size.hidden, size.intermediate)
        self.copy_count = copy_count(self.gate_up.nbytes + self.down.nbytes, 4 * COLD_BYTES) if cold else 1

    def _random_experts(self, n: int, k: int) -> Weights:
        experts = [random_weights(n, k) for _ in range(self.size.experts)]
        return Weights(*map(torch.stack, zip(*experts, strict=True)))

    def copies(self, prepare: Callable[..., Any], *options: Any) -> list[Any]:
        """Copies of prepare(layer, *options), kept for the layer's other token counts."""
        if (prepare, options) not in self._prepared:
            self._prepared[prepare, options] = copies_of(prepare(self, *options), self.copy_count)
        return self._prepared[prepare, options]


def cold_routings(size: LayerSize, tokens: int, skew: float, copies: int) -> list[Routing]:
    """One for each call, where the calls take the copies of the layer in turn.

    A call's experts are renamed to those of its copy that were read longest ago, which leaves the number of
    tokens on each as it was drawn. So a few copies are enough to keep even one token's experts out of L2.
    """
    slots = tokens * size.top_k
    rounds = max(size.experts // slots, 4 if tokens <= 256 else 1)
    popularity = torch.arange(1.0, size.experts + 1, device=DEVICE).pow(-skew).expand(tokens, -1)
    queues, routings = [torch.randperm(size.experts, device=DEVICE).int() for _ in range(copies)], []
    for call in range(rounds * copies):
        drawn, ranks = torch.multinomial(popularity, size.top_k).unique(return_inverse=True)
        queue = queues[call % copies]
        queues[call % copies] = queue.roll(-len(drawn))
        weights = torch.rand(tokens, size.top_k, device=DEVICE).softmax(1)
        routings.append(Routing(queue[ranks], weights, queue[: len(drawn)].sort().values))
    return routings


class ExpertProblem:
    def __init__(self, layer: Layer, tokens: int, routing: str) -> None:
        torch.manual_seed(tokens)
        self.name, self.layer, self.size, self.tokens = f"{layer.name}, {tokens}", layer, layer.size, tokens
        self.x = torch.randn(tokens, layer.size.hidden, device=DEVICE, dtype=torch.bfloat16)
        self.routings = cold_routings(layer.size, tokens, ROUTINGS[routing], layer.copy_count)
        self.sample = torch.linspace(0, tokens - 1, min(tokens, SAMPLED_TOKENS)).round().int().tolist()
        self._references: dict[str | None, torch.Tensor] = {}

    def arguments(self, copies: Sequence[Any]) -> list[tuple[Any, ...]]:
        return [(copies[call % len(copies)], routing) for call, routing in enumerate(self.routings)]

    def _expert(self, expert: int, x: torch.Tensor, quantize_a: str | None) -> torch.Tensor:
        projections = self.layer.gate_up, self.layer.down
        gate_up, down = (dequantized(codes[expert], scales[expert]) for codes, scales in projections)
        gate, up = (rounded(x, quantize_a) @ gate_up.T).chunk(2, 1)
        return rounded((gate * gate.sigmoid() * up).bfloat16(), quantize_a) @ down.T

    def _reference(self, quantize_a: str | None) -> torch.Tensor:
        """The sampled tokens' results under the last routing, in float64."""
        if quantize_a not in self._references:
            last, x = self.routings[-1], self.x[self.sample]
            ids, weights = last.ids[self.sample], last.weights[self.sample]
            self._references[quantize_a] = sum(
                (weights * (ids == expert)).sum(1, True) * self._expert(expert, x, quantize_a)
                for expert in ids.unique().tolist()
            )
        return self._references[quantize_a]

    def _check(self, y: torch.Tensor, quantize_a: str | None, limit: float) -> None:
        if not y.isfinite().all():
            raise WrongResultError(f"{(~y.isfinite()).sum().item()} of {y.numel()} values are not finite")
        require_near(y[self.sample], self._reference(quantize_a), limit)

    def check_ours(self, quantize_a: str | None, y: torch.Tensor) -> None:
        self._check(y, quantize_a, OUR_LIMITS[quantize_a])

    def check_peer(self, activations: str, y: torch.Tensor) -> None:
        self._check(y, None, PEER_LIMITS[activations])
