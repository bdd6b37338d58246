"""Reads an expert layer, or one rank's part of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .._operand import BLOCK, ceil_div
from ._files import TensorFiles
from ._layer import Activations, Dialect, LayerTensors, LinearWeights, Transforms
from ._linear import linear_size, quantized_parts, read_linear, take_bias, take_mxfp4

EXPERT_NAME = re.compile(
    r"(?P<layer>.*experts)\.(?:(?P<number>\d+)\.|(?:gate_up|down)_proj_(?:blocks|scales)$)"
)
# The linear layers of one expert. gate_up_proj has alternating rows, which only gpt-oss is known to write.
_SPELLINGS = (("gate_proj", "up_proj", "down_proj"), ("w1", "w3", "w2"), ("gate_up_proj", "down_proj"))


class ExpertWeights(NamedTuple):
    """The arguments of pack_experts(), with the gate's rows before up's; and how the inputs are quantised."""

    gate_up_codes: Tensor
    gate_up_scales: Tensor
    down_codes: Tensor
    down_scales: Tensor
    gate_up_bias: Tensor | None
    down_bias: Tensor | None
    activations: Activations


def rank_blocks(intermediate: int, rank: int, ranks: int) -> range:
    """Each rank takes its share of whole blocks, rounded up, while that leaves one for each later rank."""
    blocks = intermediate // BLOCK
    if not 0 <= rank < ranks <= blocks:
        raise ValueError(
            f"there is no rank {rank} of {ranks} for an intermediate size of {blocks} blocks of 32"
        )
    start, stop = (min(r * ceil_div(blocks, ranks), blocks - (ranks - r)) for r in (rank, rank + 1))
    return range(start, stop)


def _rows(weights: LinearWeights, rows: slice | int) -> LinearWeights:
    bias = None if weights.bias is None else weights.bias[rows]
    return weights._replace(codes=weights.codes[rows], scales=weights.scales[rows], bias=bias)


def _gate_and_up(alternating: LinearWeights) -> list[LinearWeights]:
    return [_rows(alternating, slice(first, None, 2)) for first in (0, 1)]


class ExpertLayer:
    """One layer's experts: stacked, as gpt-oss has them, or as linear layers of their own."""

    def __init__(self, files: TensorFiles, dialect: Dialect, name: str, is_gpt_oss: bool) -> None:
        self._files, self._dialect, self.name = files, dialect, name
        self._layer = layer = LayerTensors(files, name)
        matches = list(filter(None, map(EXPERT_NAME.match, files.starting_with(f"{name}."))))
        if not matches:
            raise KeyError(f"{files.path} has no MXFP4 experts under {name}")
        self.stacked = any(match["number"] is None for match in matches)
        if self.stacked:
            if len(shape := layer.header("down_proj_scales")[1]) != 3:
                raise layer.error(f"has down_proj_scales of shape {shape}; expected [E, H, I/32]")
            self.count, self.hidden, self.intermediate = shape[0], shape[1], shape[2] * BLOCK
            return
        self.count = 1 + max(int(match["number"]) for match in matches)
        known = _SPELLINGS if is_gpt_oss else _SPELLINGS[:2]
        self.spelling = next((s for s in known if files.starting_with(f"{name}.0.{s[0]}.")), ())
        if not self.spelling:
            raise layer.error(f"has no expert 0 of {' or '.join('+'.join(names) for names in known)}")
        accounted = re.compile(rf"{re.escape(name)}\.\d+\.(?:{'|'.join(self.spelling)})\.")
        if strays := [tensor for tensor in files.starting_with(f"{name}.") if not accounted.match(tensor)]:
            raise layer.error(f"has {strays[0]}, which no supported setting accounts for")
        self.hidden, self.intermediate = linear_size(LayerTensors(files, self.linear_names(0)[-1]))

    def linear_names(self, expert: int) -> list[str]:
        return [f"{self.name}.{expert}.{part}" for part in self.spelling]

    def activations(self) -> Activations:
        """Those of the first expert, without reading its weights."""
        if self.stacked:
            return self._dialect.activations(self._layer)
        first = LayerTensors(self._files, self.linear_names(0)[0])
        quantized_parts(first)
        return self._dialect.activations(first)

    def fits_one_kernel(self) -> bool:
        """False if the experts have online rotations, or quantise their two inputs differently."""
        if self.stacked:
            return True
        parts = self._read_separate(0)
        return all(part.transforms.empty and part.activations == parts[0].activations for part in parts)

    def read(self, tp_rank: int, tp_size: int, expert_map: Sequence[int] | None) -> ExpertWeights:
        chosen = range(self.count) if expert_map is None else self._local_experts(expert_map)
        blocks = rank_blocks(self.intermediate, tp_rank, tp_size)
        rows, columns = (slice(blocks.start * size, blocks.stop * size) for size in (BLOCK, BLOCK // 2))
        count, hidden, width = len(chosen), self.hidden, len(blocks) * BLOCK
        shapes = [
            (count, n, k // per) for n, k in ((2 * width, hidden), (hidden, width)) for per in (2, BLOCK)
        ]
        tensors = [torch.empty(shape, dtype=torch.uint8, device="cpu") for shape in shapes]
        biases = [torch.zeros(count, n, dtype=torch.float32, device="cpu") for n in (2 * width, hidden)]
        activations, biased = self.activations(), set()
        stack = self._read_stack() if self.stacked else None
        for index, expert in enumerate(chosen):
            if stack:
                parts = [*_gate_and_up(_rows(stack[0], expert)), _rows(stack[1], expert)]
            else:
                parts = self._read_separate(expert)
            self._check(expert, parts, activations)
            biased.add(tuple(part.bias is not None for part in parts))
            if len(biased) > 1:
                raise self._layer.error(f"has other biases in expert {expert} than in those before it")
            for half, part in enumerate(parts[:2]):
                for whole, piece in zip((*tensors[:2], biases[0]), _rows(part, rows)[:3], strict=True):
                    if piece is not None:
                        whole[index, half * width : (half + 1) * width] = piece
            down = parts[2]
            tensors[2][index] = down.codes[:, columns]
            tensors[3][index] = down.scales[:, blocks.start : blocks.stop]
            if down.bias is not None and tp_rank == 0:  # the ranks' outputs are added up
                biases[1][index] = down.bias
        return ExpertWeights._make((*tensors, *(biases if any(biased.pop()) else (None, None)), activations))

    def _local_experts(self, expert_map: Sequence[int]) -> list[int]:
        local = sorted((index, expert) for expert, index in enumerate(expert_map) if index >= 0)
        if len(expert_map) != self.count:
            raise ValueError(
                f"expert_map has {len(expert_map)} entries, but {self.name} {self.count} experts"
            )
        if not local or [index for index, _ in local] != list(range(len(local))):
            raise ValueError("expert_map must give the experts here the indices 0, 1, ..., and the others -1")
        return [expert for _, expert in local]

    def _read_stack(self) -> list[LinearWeights]:
        layer, stack = self._layer, []
        for name in ("gate_up_proj", "down_proj"):
            codes, scales = take_mxfp4(layer, f"{name}_blocks", f"{name}_scales")
            if codes.dim() != 3 or len(codes) != self.count:
                raise layer.error(f"has {name}_blocks of shape {tuple(codes.shape)} for {self.count} experts")
            bias = take_bias(layer, f"{name}_bias", codes.shape[:2])
            stack.append(LinearWeights(codes, scales, bias, self.activations(), Transforms()))
        layer.refuse_untaken()
        return stack

    def _read_separate(self, expert: int) -> list[LinearWeights]:
        parts = [
            read_linear(LayerTensors(self._files, name), self._dialect) for name in self.linear_names(expert)
        ]
        return parts if len(parts) == 3 else [*_gate_and_up(parts[0]), parts[1]]

    def _check(self, expert: int, parts: list[LinearWeights], activations: Activations) -> None:
        sizes = [(len(part.codes), 2 * part.codes.shape[1]) for part in parts]
        expected = [(self.intermediate, self.hidden)] * 2 + [(self.hidden, self.intermediate)]
        if sizes != expected:
            raise self._layer.error(f"has an expert {expert} of sizes {sizes}; expected {expected}")
        if not all(part.transforms.empty for part in parts):
            raise self._layer.error(
                f"has an online rotation in expert {expert}, which one kernel cannot apply"
            )
        if any(part.activations != activations for part in parts):
            raise self._layer.error(f"quantises the activations of expert {expert} in more than one way")
