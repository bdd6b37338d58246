"""What a checkpoint says about one layer, in terms that no longer depend on its writer."""

from typing import NamedTuple

import torch
from torch import Tensor

from .._operand import Precision, ScaleRule
from ._files import TensorFiles
from ._settings import CheckpointError

_PRECISIONS: dict[str, Precision] = {"bf16": "bf16", "fp8": "bf16", "mxfp8": "mxfp8", "mxfp4": "mxfp4"}


class Activations(NamedTuple):
    """How a layer's input is quantised."""

    format: str
    """bf16 (not at all), mxfp4, mxfp8, fp8 (under other scales), or the writer's name for another format."""
    scale_rule: ScaleRule = "even"

    def precision(self, layer: object) -> Precision:
        """The `quantize_a` that serves them. FP8 without MX scales gets bf16, which is finer."""
        if self.format not in _PRECISIONS:
            raise CheckpointError(
                f"{layer} has {self.format} activations, which are not supported; "
                'pass quantize_a="bf16" to leave them unquantised'
            )
        return _PRECISIONS[self.format]


class Transforms(NamedTuple):
    """What runs around the product. A matrix R of r rows turns each r consecutive values x into x R."""

    input_gain: Tensor | None = None
    """[K]; multiplies the input first."""
    input_matrix: Tensor | None = None
    """Acts before the input is quantised."""
    output_matrix: Tensor | None = None
    """Acts after the bias."""

    @property
    def empty(self) -> bool:
        return all(part is None for part in self)

    def same_as(self, other: "Transforms") -> bool:
        pairs = zip(self, other, strict=True)
        return all(a is b if a is None or b is None else torch.equal(a, b) for a, b in pairs)


class LinearWeights(NamedTuple):
    codes: Tensor
    """uint8 [N, K/2]"""
    scales: Tensor
    """uint8 [N, K/32]"""
    bias: Tensor | None
    activations: Activations
    transforms: Transforms


class LayerTensors:
    """The tensors under one layer's name. It records which were taken, so that none can be overlooked."""

    def __init__(self, files: TensorFiles, name: str) -> None:
        self.files, self.name = files, name
        self._left = set(files.starting_with(f"{name}."))
        self.taken: list[str] = []

    def __contains__(self, part: str) -> bool:
        return f"{self.name}.{part}" in self.files

    def skip(self, *parts: str) -> None:
        self._left -= {f"{self.name}.{part}" for part in parts}

    def take(self, part: str) -> Tensor:
        self.skip(part)
        self.taken.append(part)
        return self.files.read(f"{self.name}.{part}")

    def header(self, part: str) -> tuple[str, tuple[int, ...]]:
        return self.files.header(f"{self.name}.{part}")

    def error(self, message: str) -> CheckpointError:
        return CheckpointError(f"{self.files.path}: {self.name} {message}")

    def refuse_untaken(self) -> None:
        if self._left:
            parts = ", ".join(name.removeprefix(f"{self.name}.") for name in sorted(self._left))
            raise self.error(f"has {parts}, which no supported setting accounts for")

    def check_matrix(self, matrix: Tensor, part: str, size: int | None, *, orthogonal: bool) -> Tensor:
        """Returns it in fp32. Rows of length 1 show that a rotation was normalised exactly once."""
        shape = tuple(matrix.shape)
        if len(shape) != 2 or not 0 < shape[0] == shape[1] == (size or shape[0]):
            raise self.error(
                f"has a rotation {part} of shape {shape}; expected {size or 'r'} x {size or 'r'}"
            )
        matrix = matrix.to(torch.float32, copy=True)
        if orthogonal and not bool(((matrix.norm(dim=1) - 1).abs() < 0.05).all()):
            raise self.error(f"has a rotation {part} that is not orthogonal")
        return matrix


class Dialect:
    """One writer's conventions. This base is that of a writer which states nothing but MXFP4 weights."""

    unapplied: tuple[str, ...] = ()
    """Settings that act outside the linear layers and experts."""

    def activations(self, layer: LayerTensors) -> Activations:
        """For a layer that has quantised tensors. Refuses it unless its settings say that they are MXFP4."""
        return Activations("bf16")

    def transforms(self, layer: LayerTensors, n: int, k: int) -> Transforms:
        return Transforms()
