"""bf16 to MXFP4, on the tensor's device."""

import ctypes

from . import _abi
from ._library import context_for
from ._operand import BLOCK, Layout, Operand, ScaleRule, packed_scale_shape, require_whole_blocks
from ._tensors import Tensor, address, allocator, as_matrix, signature, stream_getter, untraced
from ._weights import pack_weights

_SCALE_LAYOUTS = {"plain": _abi.LAYOUT_PLAIN, "packed_scales": _abi.LAYOUT_PACKED}


@untraced
def quantize(x: Tensor, *, scale_rule: ScaleRule = "even", layout: Layout = "plain") -> Operand:
    """Quantises bf16 x[..., K] into uint8 codes and scales, on the current stream.

    "plain" is how a checkpoint holds them, and "packed_scales" how aiter takes an A. "packed" gives weights
    for gemm(); it goes through the host, so it is for load time.
    """
    _abi.enum_value("layout", layout, {**_SCALE_LAYOUTS, "packed": 0})
    if layout == "packed":
        plain = quantize(x, scale_rule=scale_rule)
        return pack_weights(plain.values, plain.scales)
    like = signature("x", x)
    matrix = as_matrix("x", like)
    matrix.require_dtype("bfloat16")
    matrix.require_dense_rows()
    m, k, leading = matrix.rows, matrix.columns, matrix.shape[:-1]
    require_whole_blocks(matrix, k)
    codes = allocator(like, (*leading, k // 2), "uint8")()
    scales = allocator(
        like, (*leading, k // BLOCK) if layout == "plain" else packed_scale_shape(m, k), "uint8"
    )()
    args = _abi.QuantizeArgs(
        size=ctypes.sizeof(_abi.QuantizeArgs),
        m=m,
        k=k,
        x=address(x),
        codes=address(codes),
        scales=address(scales),
        stream=stream_getter(matrix.device)(),
        x_stride=matrix.row_stride,
        scale_rule=_abi.enum_value("scale_rule", scale_rule, _abi.SCALE_RULES),
        scale_layout=_SCALE_LAYOUTS[layout],
    )
    library, handle = context_for(matrix.device)
    library.check(library.functions.mxfp4_quantize(handle, args), f"quantize, M={m} K={k}")
    return Operand(codes, scales, layout=layout)
