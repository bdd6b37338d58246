"""The columns of the dense table and of the expert layer's, in order."""

import functools
import importlib
import importlib.util
from collections.abc import Callable, Iterable

import cublas_peer
import ours
import read_floor
from contender import Column, Problem, Variant
from other_build import OtherBuild

# The operation of each of our columns, and whether a call may overlap the one before.
OURS = {
    f"{operation}_overlapped" if overlap else operation: (operation, overlap)
    for operation in ours.QUANTIZE_A
    for overlap in (False, True)
}
# The package that each needs, and its options. PACKAGE_peer.py calls it.
OPTIONAL = {
    "humming_w4a16": ("humming", "bf16"),
    "triton_kernels": ("triton_kernels",),
    "humming_w4a8": ("humming", "fp8"),
}
COMPILED = ["floor", *OPTIONAL]  # on first use
NAMES = [*OURS, *COMPILED, "cublas_bf16", "cublaslt_fp8"]


def installed(names: list[str]) -> list[str]:
    missing = [name for name in names if name in OPTIONAL and not importlib.util.find_spec(OPTIONAL[name][0])]
    for name in missing:
        print(f"skipped: {name}, since {OPTIONAL[name][0]} is not installed")
    return [name for name in names if name not in missing]


def _operations(variants: Callable[..., Iterable[Variant]]) -> dict[str, Column]:
    return {name: functools.partial(variants, *options) for name, options in OURS.items()}


def _optional_peers(table: str) -> dict[str, Column]:
    def variants(name: str, problem: Problem) -> Iterable[Variant]:
        """Imports the peer only now, so that a broken one fails in its own column."""
        package, *options = OPTIONAL[name]
        return getattr(importlib.import_module(f"{package}_peer"), table)(*options, problem)

    return {name: functools.partial(variants, name) for name in OPTIONAL}


def dense(names: list[str], beside: OtherBuild | None = None) -> dict[str, Column]:
    columns = _operations(ours.dense) | {"floor": read_floor.dense} | _optional_peers("dense")
    columns |= {"cublas_bf16": cublas_peer.bf16, "cublaslt_fp8": cublas_peer.fp8}
    chosen = {name: column for name, column in columns.items() if name in names}
    if beside:
        others = _operations(beside.dense)
        chosen |= {f"beside_{name}": column for name, column in others.items() if name in names}
    return chosen


def experts(names: list[str]) -> dict[str, Column]:
    columns = _operations(ours.experts) | {"floor": read_floor.experts} | _optional_peers("experts")
    return {name: column for name, column in columns.items() if name in names}
