"""What a column of the benchmark is: variants of one call, of which the fastest correct one counts."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from graphs import Graph, median_microseconds

SCREENING_REPLAYS = 3


class WrongResultError(Exception):
    pass


class Variant(NamedTuple):
    name: str
    call: Callable[..., torch.Tensor]  # of a copy of the weights and, for an expert layer, a routing
    copies: Sequence[Any]
    check: Callable[[torch.Tensor], None]  # raises WrongResultError
    overlaps: bool = False  # whether a call may start while the one before it ends


class Problem(Protocol):
    name: str

    def arguments(self, copies: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Those of each call in the graph."""


class Entry(NamedTuple):
    variant: Variant
    graph: Graph


Column = Callable[[Any], Iterable[Variant]]


def describe(error: Exception) -> str:
    """On one line. A compiler's message ends with its cause, so a long one loses its middle."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text if len(text) <= 600 else f'{text[:300]} ... {text[-300:]}'}"


def enter(variant: Variant, problem: Problem) -> Entry:
    graph = Graph(variant.call, problem.arguments(variant.copies))
    variant.check(graph.result())
    return Entry(variant, graph)


def fastest(entries: list[Entry]) -> Entry:
    if len(entries) == 1:
        return entries[0]
    times = median_microseconds({entry.variant.name: entry.graph for entry in entries}, SCREENING_REPLAYS)
    return min(entries, key=lambda entry: times[entry.variant.name])


def require_near(result: torch.Tensor, exact: torch.Tensor, limit: float) -> None:
    """Each row's error, as a share of the row's length, is within the limit."""
    error = ((result - exact).norm(dim=1) / exact.norm(dim=1)).max().item()
    if not error <= limit:
        raise WrongResultError(f"a row is off by {error:.2%}, and {limit:.1%} is allowed")
