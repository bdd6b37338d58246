"""Checks of the memory that a call writes."""

import numpy as np

from ._tensors import Matrix, Tensor, address, as_matrix, signature


def check_workspace(tensor: Tensor, needed: int, beside: Matrix) -> Matrix:
    workspace = as_matrix("workspace", signature("workspace", tensor))
    workspace.require_dense()
    workspace.require_device_of(beside)
    if workspace.span_bytes < needed:
        raise ValueError(f"workspace has {workspace.span_bytes} bytes; this call needs {needed}")
    return workspace


def check_written(written: Matrix, tensor: Tensor, others: list[tuple[Matrix | None, int]]) -> None:
    """Refuses a read-only or overlapping destination. `others` pairs each buffer with its address."""
    if isinstance(tensor, np.ndarray) and not tensor.flags.writeable:
        raise ValueError(f"{written.name} is read-only")
    start = address(tensor)
    for other, other_start in others:
        if other is not None and other is not written and written.may_overlap(other, other_start - start):
            raise ValueError(f"{written.name} overlaps {other.name}")
