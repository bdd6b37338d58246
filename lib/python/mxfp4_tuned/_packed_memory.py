"""Remembers which memory holds packed weights, so that they are not packed again.

For most shapes the plain and the packed layout have the same size and dtype, so a tensor cannot tell.
"""

import weakref
from typing import Any

import numpy as np

from ._tensors import Tensor, address

# By (first address, bytes). A value is the owner of that memory, so an entry ends when the memory is freed.
_owners: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()


def _owner(tensor: Tensor) -> Any:
    """The NumPy array, or the PyTorch storage, that a view looks into."""
    while isinstance(tensor, np.ndarray) and hasattr(tensor.base, "dtype"):
        tensor = tensor.base
    return tensor if isinstance(tensor, np.ndarray) else tensor.untyped_storage()


def _extent(memory: Any) -> tuple[int, int]:
    return address(memory), memory.nbytes() if callable(memory.nbytes) else memory.nbytes


def mark_packed(tensor: Tensor) -> None:
    _owners[_extent(tensor)] = _owner(tensor)


def is_packed(tensor: Tensor) -> bool:
    for start, size in (_extent(tensor), _extent(_owner(tensor))):
        if (owner := _owners.get((start, size))) is not None:
            owner_start, owner_size = _extent(owner)  # a storage can move, as into shared memory
            if owner_start <= start < owner_start + owner_size:
                return True
    return False
