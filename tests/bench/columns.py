"""The columns of the dense table and of the expert layer's, in order."""

import functools
from collections.abc import Callable, Iterable

import cublas_peer
import ours
import read_floor
from contender import Column, Variant
from other_build import OtherBuild

# The operation of each of our columns, and whether a call may overlap the one before.
OURS = {
    f"{operation}_overlapped" if overlap else operation: (operation, overlap)
    for operation in ours.QUANTIZE_A
    for overlap in (False, True)
}
NAMES = [*OURS, "floor", "cublas_bf16", "cublaslt_fp8"]


def _operations(variants: Callable[..., Iterable[Variant]]) -> dict[str, Column]:
    return {name: functools.partial(variants, *options) for name, options in OURS.items()}


def dense(names: list[str], beside: OtherBuild | None) -> dict[str, Column]:
    columns = _operations(ours.dense)
    columns |= {"floor": read_floor.dense, "cublas_bf16": cublas_peer.bf16, "cublaslt_fp8": cublas_peer.fp8}
    chosen = {name: column for name, column in columns.items() if name in names}
    if beside:
        chosen |= {
            f"beside_{name}": column for name, column in _operations(beside.dense).items() if name in names
        }
    return chosen


def experts(names: list[str]) -> dict[str, Column]:
    columns = _operations(ours.experts) | {"floor": read_floor.experts}
    return {name: column for name, column in columns.items() if name in names}
