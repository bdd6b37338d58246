"""A dense product to time: its operands, and the checks of its result."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from contender import WrongResultError, require_near
from graphs import DEVICE, copies_of, copy_count
from mx_values import dequantized, random_weights, rounded

CONTEST = [
    (4, 2880, 512),
    (16, 2112, 7168),
    (32, 4096, 512),
    (32, 2880, 512),
    (64, 7168, 2048),
    (256, 3072, 1536),
]
LARGE = [(1, 8192, 8192), (16, 57344, 8192), (16, 8192, 28672), (128, 7168, 16384), (4096, 8192, 8192)]
MODELS = [(1, 6144, 4096), (16, 4096, 14336), (64, 28672, 4096), (512, 4096, 4096)]
SHAPES = CONTEST + LARGE + MODELS
# Hopper's FP8 tensor cores keep fewer bits of a sum than fp32 has, and cuBLAS may round partial sums to bf16.
NARROW_SUMS = 2**-10
# Of a row's length, by a peer's activations. Rounding A to FP8 alone costs 2.7%.
PEER_LIMITS = {"bf16": 0.02, "fp8": 0.05}


def name_of(shape: tuple[int, ...]) -> str:
    return ",".join(map(str, shape))


def require_product(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor, slack: float) -> None:
    """Every element of c is that of a x b^T, within its rounding to bf16 and slack times sum|a b|."""
    exact = a @ b.T
    right = (c - exact).abs() <= 2**-8 * exact.abs() + slack * (a.abs() @ b.abs().T)
    if not right.all():
        wrong = (~right).nonzero()
        raise WrongResultError(f"{len(wrong)} of {c.numel()} elements are wrong, from {wrong[0].tolist()}")


class DenseProblem:
    def __init__(self, shape: tuple[int, ...], scale_rule: str, scale_offset: int, cold: bool) -> None:
        torch.manual_seed(0)
        self.name, self.scale_rule, self.cold = name_of(shape), scale_rule, cold
        self.m, self.n, self.k = shape
        self.a = torch.randn(self.m, self.k, device=DEVICE, dtype=torch.bfloat16)
        self.c = self.a.new_empty(self.m, self.n)
        self.weights = random_weights(self.n, self.k)
        self.weights.scales.add_(scale_offset)
        self._prepared: dict[Callable[..., Any], list[Any]] = {}

    @functools.cached_property
    def b(self) -> torch.Tensor:
        return dequantized(*self.weights)

    def copies(self, weights: Any, weight_bytes: int | None = None) -> list[Any]:
        return copies_of(weights, copy_count(weight_bytes or self.weights.nbytes) if self.cold else 1)

    def shared_copies(self, prepare: Callable[..., Any]) -> list[Any]:
        """Copies of prepare(codes, scales), kept for other columns."""
        if prepare not in self._prepared:
            self._prepared[prepare] = self.copies(prepare(*self.weights))
        return self._prepared[prepare]

    def arguments(self, copies: Sequence[Any]) -> list[tuple[Any, ...]]:
        return [(copy,) for copy in copies]

    def check_ours(self, quantize_a: str | None, c: torch.Tensor) -> None:
        slack = NARROW_SUMS if quantize_a == "mxfp8" else max(2**-18, self.k * 2**-27)
        require_product(c, rounded(self.a, quantize_a, self.scale_rule), self.b, slack)

    def check_peer(self, activations: str, c: torch.Tensor) -> None:
        require_near(c, self.a.double() @ self.b.T, PEER_LIMITS[activations])
