"""Quantised operands back to floats, on their own device, in operations that NumPy and PyTorch share."""

import functools
from typing import Any

import numpy as np

from ._operand import (
    BLOCK,
    CODE_TILE_ROWS,
    DTYPES,
    SCALE_TILE_BLOCKS,
    SCALE_TILE_ROWS,
    CheckedOperand,
    Operand,
    operand_signature,
)
from ._tensors import Tensor, cast, constant, dtype_name, reinterpret, untraced

_FLOAT_DTYPES = ("bfloat16", "float16", "float32", "float64")


@functools.cache
def _table(type_name: str, device: Any) -> Tensor:
    """What each of the 256 bytes holds: one value, or two in the order of k."""
    byte = np.arange(256, dtype=np.uint8)
    if type_name == "fp4":
        values = np.stack([byte & 15, byte >> 4], axis=1).view("float4_e2m1fn")
    elif type_name == "int4":
        values = np.stack([byte >> 4, byte & 15], axis=1).astype(np.int8) - 8
    else:
        values = byte.view(DTYPES[type_name][0])
    return constant(values.astype(np.float32), device)


def decode(tensor: Tensor, type_name: str) -> Tensor:
    """The elements of a tensor as float32, without any scale."""
    if type_name in ("bf16", "fp32"):
        return cast(reinterpret(tensor, DTYPES[type_name][0]), "float32")
    table = _table(type_name, None if isinstance(tensor, np.ndarray) else tensor.device)
    values = table[cast(reinterpret(tensor, "uint8"), "int32")]
    return values.reshape(*tensor.shape[:-1], tensor.shape[-1] * table.ndim)


def _permute(tensor: Tensor, *axes: int) -> Tensor:
    return tensor.transpose(axes) if isinstance(tensor, np.ndarray) else tensor.permute(axes)


def _plain_codes(codes: Tensor) -> Tensor:
    rows, columns = codes.shape
    tiles = reinterpret(codes, "uint8").reshape(rows // CODE_TILE_ROWS, -1, CODE_TILE_ROWS, BLOCK // 2)
    return _permute(tiles, 0, 2, 1, 3).reshape(rows, columns)


def _plain_scales(scales: Tensor) -> Tensor:
    row_tiles, columns = len(scales) // SCALE_TILE_ROWS, scales.shape[1]
    whole_tiles = reinterpret(scales, "uint8")[: row_tiles * SCALE_TILE_ROWS]
    tiles = whole_tiles.reshape(row_tiles, columns // SCALE_TILE_BLOCKS, 4, 16, 2, 2)
    return _permute(tiles, 0, 5, 3, 1, 4, 2).reshape(-1, columns)


@untraced
def dequantize(operand: Operand, *, dtype: Any = "bfloat16") -> Tensor:
    """The [rows, K] values of an Operand of any format and layout. bfloat16 holds MXFP4 exactly."""
    if not isinstance(operand, Operand):
        raise TypeError(f"operand is a {type(operand).__name__}; expected an Operand")
    if dtype_name(dtype) not in _FLOAT_DTYPES:
        raise TypeError(f"dtype is {dtype_name(dtype)}; expected {' or '.join(_FLOAT_DTYPES)}")
    packed_layout = operand.layout if operand.layout == "packed_scales" else "packed"
    checked = CheckedOperand("operand", Operand._make(operand_signature("operand", operand)), packed_layout)
    rows, k, codes, scales = checked.rows, checked.k, operand.values, operand.scales
    if operand.layout == "packed":
        codes = _plain_codes(codes)[:rows]
    values = decode(codes, checked.type).reshape(rows, k)
    if scales is not None and rows:
        if checked.packed:
            scales = _plain_scales(scales)[:rows, : k // BLOCK]
        factors = decode(scales, checked.scale_type).reshape(-1, scales.shape[-1])
        group_rows, group_k = checked.format.group_rows, checked.format.group_k
        if group_rows > 1:
            factors = factors[[row // group_rows for row in range(rows)]]
        with np.errstate(over="ignore", invalid="ignore"):
            if k % group_k:
                values = values * factors[:, [column // group_k for column in range(k)]]
            else:
                values = values.reshape(rows, -1, group_k) * factors[:, :, None]
    return cast(values.reshape(*codes.shape[:-1], k), dtype_name(dtype))
