"""The read floor: one launch that reads a call's MXFP4 codes and scales, and does nothing with them."""

import functools
from collections.abc import Iterator

import torch
import triton
import triton.language as tl
from contender import Variant, WrongResultError
from dense_problem import DenseProblem
from expert_problem import ExpertProblem, Layer, Routing

MARK = 0x5EED1E55
WORDS_AND_WARPS = [(1024, 4), (1024, 8), (2048, 8), (4096, 8), (8192, 16)]


@triton.jit
def _read(words, chosen, found, row_words, mark: tl.constexpr, block: tl.constexpr):
    """Copies to `found` only the words that are the mark, which keeps the loads alive."""
    index = tl.program_id(0) * block + tl.arange(0, block)
    if chosen is not None:
        words += tl.load(chosen + tl.program_id(1)).to(tl.int64) * row_words
    value = tl.load(words + index, index < row_words, 0)
    tl.store(found + index, value, value == mark)


def _marked_rows(*tensors: torch.Tensor) -> torch.Tensor:
    """A row of words for each expert. Row e holds the mark at e words from either end."""
    words = torch.cat([tensor.flatten(1) for tensor in tensors], 1).view(torch.int32)
    rows = torch.arange(len(words), device=words.device)
    words[rows, rows] = words[rows, -1 - rows] = MARK
    return words


def _variants(copies: list[torch.Tensor], read_rows: list[int]) -> Iterator[Variant]:
    found = torch.empty_like(copies[0][0])

    def call(block: int, warps: int, words: torch.Tensor, routing: Routing | None = None) -> torch.Tensor:
        chosen, rows = (routing.chosen, len(routing.chosen)) if routing else (None, 1)
        grid = triton.cdiv(len(found), block), rows
        _read[grid](words, chosen, found, len(found), MARK, block, num_warps=warps)
        return found

    def check(result: torch.Tensor) -> None:
        if not (result[read_rows + [-1 - row for row in read_rows]] == MARK).all():
            raise WrongResultError("the kernel does not read all of the weights")

    for block, warps in WORDS_AND_WARPS:
        yield Variant(f"{block} words, {warps} warps", functools.partial(call, block, warps), copies, check)


def dense(problem: DenseProblem) -> Iterator[Variant]:
    return _variants(problem.copies(_marked_rows(*(tensor[None] for tensor in problem.weights))), [0])


def _layer_words(layer: Layer) -> torch.Tensor:
    return _marked_rows(*layer.gate_up, *layer.down)


def experts(problem: ExpertProblem) -> Iterator[Variant]:
    return _variants(problem.layer.copies(_layer_words), problem.routings[-1].chosen.tolist())
