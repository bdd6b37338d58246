"""cuBLAS, through PyTorch. It reads wider weights than ours, and quantises nothing."""

from collections.abc import Iterator

import torch
from contender import Variant
from dense_problem import NARROW_SUMS, DenseProblem, require_product


def bf16(problem: DenseProblem) -> Iterator[Variant]:
    b = problem.b.bfloat16()
    yield Variant(
        "torch.mm",
        lambda weights: torch.mm(problem.a, weights.T, out=problem.c),
        problem.copies(b, b.nbytes),
        lambda c: require_product(c, problem.a.double(), problem.b, NARROW_SUMS),
    )


def fp8(problem: DenseProblem) -> Iterator[Variant]:
    """With one scale a tensor."""
    a = problem.a.to(torch.float8_e4m3fn)
    b = (problem.b * (448 / problem.b.abs().max())).to(torch.float8_e4m3fn)
    one = torch.ones((), device=a.device)
    yield Variant(
        "torch._scaled_mm",
        lambda weights: torch._scaled_mm(a, weights.T, one, one, out_dtype=torch.bfloat16, out=problem.c),
        problem.copies(b, b.nbytes),
        lambda c: require_product(c, a.double(), b.double(), NARROW_SUMS),
    )
