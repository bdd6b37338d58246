"""bf16 to MXFP4 or MXFP8, on the tensor's device."""

import ctypes
import math
from typing import Any, Literal, TypeAlias

from . import _abi
from ._library import context_for
from ._operand import BLOCK, Layout, Operand, ScaleRule, packed_scale_shape, require_whole_blocks
from ._tensors import Matrix, Tensor, address, allocator, as_matrix, signature, stream_getter, untraced
from ._weights import pack_weights

QuantizedPrecision: TypeAlias = Literal["mxfp4", "mxfp8"]

_SCALE_LAYOUTS = {"plain": _abi.LAYOUT_PLAIN, "packed_scales": _abi.LAYOUT_PACKED}
_TYPES = {"mxfp4": _abi.TYPES["fp4"], "mxfp8": _abi.TYPES["fp8"]}


def bf16_rows(name: str, tensor: Tensor) -> Matrix:
    matrix = as_matrix(name, signature(name, tensor))
    matrix.require_dtype("bfloat16")
    matrix.require_dense_rows()
    return matrix


def quantized_arrays(
    shape: tuple[int, ...], precision: str, layout: str
) -> list[tuple[tuple[int, ...], str]]:
    """The shape and dtype of the codes, and of the scales, of values of that shape."""
    *leading, k = shape
    _abi.enum_value("precision", precision, _TYPES)
    _abi.enum_value("layout", layout, _SCALE_LAYOUTS)
    if precision == "mxfp8" and layout != "plain":
        raise ValueError(f"layout is {layout!r}, which is for MXFP4 alone")
    codes = ((*leading, k // 2), "uint8") if precision == "mxfp4" else ((*leading, k), "float8_e4m3fn")
    scales = (*leading, k // BLOCK) if layout == "plain" else packed_scale_shape(math.prod(leading), k)
    return [codes, (scales, "uint8")]


def run_quantizer(
    x: Tensor, matrix: Matrix, k: int, precision: str, scale_rule: ScaleRule, layout: Layout, /, **fields: Any
) -> Operand:
    """On the first k columns of x. `fields` are further ones of mxfp4_quantize_args."""
    require_whole_blocks(matrix, k)
    arrays = quantized_arrays((*matrix.shape[:-1], k), precision, layout)
    codes, scales = (allocator(signature(matrix.name, x), shape, dtype)() for shape, dtype in arrays)
    args = _abi.QuantizeArgs(
        size=ctypes.sizeof(_abi.QuantizeArgs),
        m=matrix.rows,
        k=k,
        x=address(x),
        codes=address(codes),
        scales=address(scales),
        stream=stream_getter(matrix.device)(),
        x_stride=matrix.row_stride,
        scale_rule=_abi.enum_value("scale_rule", scale_rule, _abi.SCALE_RULES),
        scale_layout=_SCALE_LAYOUTS[layout],
        type=_TYPES[precision],
        **fields,
    )
    library, handle = context_for(matrix.device)
    library.check(library.functions.mxfp4_quantize(handle, args), f"quantize, M={matrix.rows} K={k}")
    return Operand(codes, scales, layout=layout)


@untraced
def quantize(
    x: Tensor,
    *,
    precision: QuantizedPrecision = "mxfp4",
    scale_rule: ScaleRule = "even",
    layout: Layout = "plain",
) -> Operand:
    """Quantises bf16 x[..., K] on the current stream. Codes are uint8, or float8_e4m3fn for MXFP8.

    "plain" is how a checkpoint holds them, and "packed_scales" how aiter takes an A. "packed" gives weights
    for gemm(); it goes through the host, so it is for load time. Those two are for MXFP4 alone.
    """
    _abi.enum_value("layout", layout, {**_SCALE_LAYOUTS, "packed": 0})
    if layout == "packed":
        if precision != "mxfp4":
            raise ValueError(f"precision is {precision!r}; packed weights are mxfp4")
        plain = quantize(x, scale_rule=scale_rule)
        return pack_weights(plain.values, plain.scales)
    matrix = bf16_rows("x", x)
    return run_quantizer(x, matrix, matrix.columns, precision, scale_rule, layout)
