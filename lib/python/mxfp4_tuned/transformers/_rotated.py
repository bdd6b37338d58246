"""Online rotations around a module whose weights stay in floats."""

from typing import Any

from torch import Tensor, nn

from ..checkpoint import Transforms
from ..torch._rotation import factor, rotate

_BUFFERS = ("input_gain", "input_matrix", "input_outer_matrix", "output_matrix")


def _before(module: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    x, *others = arguments
    if module.input_gain is not None:
        x = x * module.input_gain.to(x.dtype)
    if module.input_matrix is not None:
        x = rotate(x, module.input_matrix, module.input_outer_matrix)
    return x, *others


def _after(module: Any, _arguments: Any, output: Tensor) -> Tensor:
    return rotate(output, module.output_matrix)


def add_transforms(module: nn.Module, transforms: Transforms, device: Any) -> None:
    """The buffers have the names that they have in Linear."""
    gain, input_matrix, output_matrix = transforms
    factors = (None, None) if input_matrix is None else factor(input_matrix)
    for name, tensor in zip(_BUFFERS, (gain, *factors, output_matrix), strict=True):
        module.register_buffer(name, None if tensor is None else tensor.to(device), persistent=False)
    module.register_forward_pre_hook(_before)
    if output_matrix is not None:
        module.register_forward_hook(_after)
