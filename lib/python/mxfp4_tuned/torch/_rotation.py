"""The online rotations that some checkpoints put around a product."""

import contextlib

import torch
from torch import Tensor

_LARGEST_WHOLE, _INNER = 256, 128


def factor(matrix: Tensor) -> tuple[Tensor, Tensor | None]:
    """(inner, outer) such that the matrix is kron(outer, inner); or the matrix and None.

    Large Hadamard matrices are such products. Whole, one of size K would outweigh the layer's weights.
    """
    size = min(len(matrix) & -len(matrix), _INNER)
    if len(matrix) > _LARGEST_WHOLE and size > 1:
        inner, outer = matrix[:size, :size] / matrix[0, 0], matrix[::size, ::size]
        tiles = matrix.unflatten(1, (-1, size)).split(size)
        if all(
            torch.equal(tile, inner[:, None] * row[:, None]) for tile, row in zip(tiles, outer, strict=True)
        ):
            return inner.contiguous(), outer.contiguous()
    return matrix, None


def rotate(x: Tensor, inner: Tensor, outer: Tensor | None = None) -> Tensor:
    """Multiplies each run of x's last dimension by kron(outer, inner), in fp32."""
    if inner.device != x.device:
        raise ValueError(f"the rotation is on device {inner.device}, but the input is on {x.device}")
    with contextlib.nullcontext() if x.is_meta else torch.autocast(x.device.type, enabled=False):
        runs = x.float().unflatten(-1, (-1, inner.shape[0])) @ inner
        if outer is not None:
            runs = (outer.T @ runs.unflatten(-2, (-1, outer.shape[0]))).flatten(-3, -2)
    rotated: Tensor = runs.flatten(-2).to(x.dtype)
    return rotated
