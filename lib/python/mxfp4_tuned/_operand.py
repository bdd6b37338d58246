"""Quantised operands, and the checks of their types, shapes and strides."""

from typing import Literal, NamedTuple, TypeAlias

from . import _abi
from ._tensors import Matrix, Signature, Tensor, as_matrix, signature

Layout: TypeAlias = Literal["plain", "packed", "packed_scales"]
ScaleRule: TypeAlias = Literal["even", "floor", "round-up", "ceil"]
Precision: TypeAlias = Literal["bf16", "mxfp8", "mxfp4"]
"""What activations are rounded to: W4A16, W4A8 or W4A4."""

BLOCK = 32
CODE_TILE_ROWS, SCALE_TILE_ROWS, SCALE_TILE_BLOCKS = 16, 32, 8

# Each type's own dtype, then the unsigned one that may hold its bits.
DTYPES = {
    "bf16": ("bfloat16", "uint16"),
    "fp16": ("float16",),
    "fp32": ("float32",),
    "fp4": ("float4_e2m1fn_x2", "uint8"),
    "fp8": ("float8_e4m3fn", "uint8"),
    "bf8": ("float8_e5m2", "uint8"),
    "int4": ("uint8",),
    "e8m0": ("float8_e8m0fnu", "uint8"),
}
_VALUE_TYPES = ("bf16", "fp4", "fp8", "bf8", "int4")
_SCALE_TYPES = ("e8m0", "fp32", "fp8", "bf8")


class Operand(NamedTuple):
    """Rows of K elements, and the scales that groups of them share."""

    values: Tensor
    """[rows, K]; or [rows, K/2] bytes for a 4-bit type. A may have more leading dimensions."""
    scales: Tensor | None = None
    """[ceil(rows / group rows), ceil(K / group K)], by rows or by columns, unless they are packed."""
    type: str | None = None
    """bf16, fp4, fp8, bf8 or int4. By default the dtype's, and fp4 for uint8."""
    scale_type: str | None = None
    """e8m0, fp32, fp8 or bf8. By default the dtype's, and e8m0 for uint8."""
    group: tuple[int, int] | None = None
    """The rows and the k that share a scale. By default (1, 32) under e8m0, else (1, 128)."""
    layout: Layout = "plain"
    """For MXFP4: "packed" weights, or an A with "packed_scales". Both are aiter's preshuffled order."""
    rows: int | None = None
    """N, where packed values have been padded with further rows."""


def operand_signature(name: str, operand: Operand) -> tuple[object, ...]:
    """The operand's fields, with signatures in place of tensors."""
    values, scales, value_type, scale_type, group, layout, rows = operand
    if scales is not None:
        scales = signature(f"{name}.scales", scales)
    return signature(name, values), scales, value_type, scale_type, group and tuple(group), layout, rows


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def packed_scale_shape(rows: int, k: int) -> tuple[int, int]:
    return round_up(rows, SCALE_TILE_ROWS), round_up(k // BLOCK, SCALE_TILE_BLOCKS)


def require_whole_blocks(matrix: Matrix, k: int) -> None:
    if k < 1 or k % BLOCK:
        raise ValueError(f"{matrix.name} has shape {matrix.shape}; K = {k} is not a positive multiple of 32")


def type_of(matrix: Matrix, stated: str | None, choices: tuple[str, ...]) -> str:
    """The stated type, if the dtype can hold it; else the first of `choices` that the dtype stands for."""
    if stated is not None:
        if stated not in choices:
            raise ValueError(f"{matrix.name} has type {stated!r}; expected one of {', '.join(choices)}")
        matrix.require_dtype(*DTYPES[stated])
        return stated
    # uint16 is as likely to be fp16's bits as bf16's, so its type is never guessed.
    dtypes = [(dtype, choice) for choice in choices for dtype in DTYPES[choice] if dtype != "uint16"]
    matrix.require_dtype(*dict(dtypes))
    return next(choice for dtype, choice in dtypes if dtype == matrix.dtype)


class CheckedOperand:
    """What an operand's signature says about it, once its parts are known to agree."""

    def __init__(self, name: str, operand: Operand, packed_layout: Layout) -> None:
        if operand.layout not in ("plain", packed_layout):
            raise ValueError(f"{name} has layout {operand.layout!r}; expected 'plain' or {packed_layout!r}")
        self.values = as_matrix(name, operand.values)
        self.type = type_of(self.values, operand.type, _VALUE_TYPES)
        self.values.require_dense_rows()
        per_item = 2 if self.type in ("fp4", "int4") else 1
        self.k = self.values.columns * per_item
        self.stride = self.values.row_stride * per_item
        require_whole_blocks(self.values, self.k)
        self.packed = operand.layout != "plain"
        self.rows = self._count_rows(operand)
        self.format = _abi.Format(type=_abi.TYPES[self.type])
        self.scales: Matrix | None = None
        self.scale_type = ""
        self.scale_strides = (0, 0)
        self.scale_bytes = 0
        if operand.scales is not None:
            self._check_scales(operand.scales, operand)
        elif self.type == "fp4" or self.packed or operand.scale_type or operand.group:
            raise ValueError(f"{name} has no scales; pass Operand(values, scales)")

    def _count_rows(self, operand: Operand) -> int:
        values = self.values
        if operand.layout == "packed":
            values.require_dense()
            values.require_shape((round_up(values.rows, CODE_TILE_ROWS), values.columns), "when packed")
        if operand.rows is None or operand.rows == values.rows:
            return values.rows
        if operand.layout != "packed" or not 0 < operand.rows < values.rows:
            raise ValueError(
                f"{values.name}.rows is {operand.rows}, but its values have shape {values.shape}"
            )
        return operand.rows

    def _check_scales(self, tensor: Signature, operand: Operand) -> None:
        scales = self.scales = as_matrix(f"{self.values.name}.scales", tensor)
        scales.require_device_of(self.values)
        scale_type = self.scale_type = type_of(scales, operand.scale_type, _SCALE_TYPES)
        group = operand.group or (1, BLOCK if scale_type == "e8m0" else 128)
        if len(group) != 2 or not all(0 < size < 2**31 for size in group):
            raise ValueError(f"{self.values.name}.group is {group}; expected (rows, k), both positive")
        self.format.scale_type = _abi.TYPES[scale_type]
        self.format.group_rows, self.format.group_k = group
        self.scale_bytes = scales.span_bytes
        if self.packed:
            if (self.type, scale_type, group) != ("fp4", "e8m0", (1, BLOCK)):
                raise ValueError(
                    f"{self.values.name} has layout {operand.layout!r}, which is for MXFP4 alone"
                )
            rows, columns = packed_scale_shape(self.rows, self.k)
            scales.require_shape((max(rows, scales.rows), columns), f"when packed for {self.rows} x {self.k}")
            scales.require_dense()
        else:
            leading = self.values.shape[:-1] if group[0] == 1 else (ceil_div(self.rows, group[0]),)
            reason = f"for {self.rows} x {self.k} in groups of {group[0]} x {group[1]}"
            scales.require_shape((*leading, ceil_div(self.k, group[1])), reason)
            self.scale_strides = (scales.row_stride, scales.column_stride)
